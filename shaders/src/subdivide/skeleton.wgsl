// Takes the vertices, the runs and the rows beside them down one level. Every thread gathers one point.

// Point k of a cubic B-spline's step takes these weights of the old points at `spline_points(k)`.
fn spline_weights(k: u32) -> vec3f {
    return select(vec3f(0.125, 0.75, 0.125), vec3f(0.0, 0.5, 0.5), (k & 1u) == 1u);
}

fn spline_points(k: u32) -> vec3u {
    return vec3u((k - 1u) / 2u, k / 2u, k / 2u + 1u);
}

fn spline_on_side(corner: u32, k: u32) -> vec3f {
    let at = spline_points(k);
    return mat3x3f(side(corner, at.x), side(corner, at.y), side(corner, at.z)) * spline_weights(k);
}

fn spline_beside(corner: u32, k: u32) -> vec3f {
    let at = spline_points(k);
    return mat3x3f(beside(corner, at.x), beside(corner, at.y), beside(corner, at.z)) * spline_weights(k);
}

// Blends the three vertex rules. `around` is the sum of the vertex's neighbours and of its faces' new points.
fn move_vertex(vertex: u32, around: vec3f) -> vec3f {
    let mask = mask_of(vertex);
    let point = old_point(vertex);
    var sum = point * mask.corner;
    if mask.crease > 0.0 {
        sum += (0.75 * point + 0.125 * (neighbor(mask.spokes.x) + neighbor(mask.spokes.y))) * mask.crease;
    }
    let ring = ring_of(vertex);
    let share = 1.0 / f32(max(ring.y - ring.x, 1u));
    return sum + (point * (1.0 - 2.0 * share) + around * share * share) * (1.0 - mask.corner - mask.crease);
}

// The first half of the general step.
@compute @workgroup_size(WORKGROUP)
fn face_points(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let face = thread(id, groups);
    if face >= params.count {
        return;
    }
    let corners = corners_of(face);
    var sum = vec3f();
    for (var corner = corners.x; corner < corners.y; corner++) {
        sum += old_point(vertex_of(corner));
    }
    set_point(params.vertex_count + params.edge_count + face, sum / f32(corners.y - corners.x));
}

fn face_point(corner: u32) -> vec3f {
    return point_at(params.destination + params.vertex_count + params.edge_count + face_of(corner));
}

fn face_weight(corner: u32) -> f32 {
    let corners = corners_of(face_of(corner));
    return select(0.25, 0.47, has(SMOOTH_TRIANGLES) && corners.y - corners.x == 3u);
}

// The second half of the general step.
@compute @workgroup_size(WORKGROUP)
fn vertex_and_edge_points(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread(id, groups);
    if index < params.vertex_count {
        let ring = ring_of(index);
        var around = vec3f();
        for (var slot = ring.x; slot < ring.y; slot++) {
            around += side(table[slot], 1u) + face_point(table[slot]);
        }
        set_point(index, move_vertex(index, around));
    } else if index < params.count {
        let edge = index - params.vertex_count;
        let corner = corner_of(edge);
        let twin = twin_of(corner);
        let middle = 0.5 * (side(corner, 0u) + side(corner, 1u));
        let pull = (face_weight(corner) + face_weight(twin)) * (1.0 - crease_weight(edge, 1u));
        set_point(index, middle + (0.5 * (face_point(corner) + face_point(twin)) - middle) * pull);
    }
}

@compute @workgroup_size(WORKGROUP)
fn skeleton_step(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread(id, groups);
    if index < params.vertex_count {
        let ring = ring_of(index);
        var around = vec3f();
        for (var slot = ring.x; slot < ring.y; slot++) {
            around += 1.5 * side(table[slot], 1u) + 0.25 * (old_point(index) + beside(table[slot], 1u));
        }
        set_point(index, move_vertex(index, around));
    } else if index < params.count {
        let run = 2u * params.n - 1u;
        let row = (index - params.vertex_count) / run;
        let k = (index - params.vertex_count) % run + 1u;
        let is_run = row < params.edge_count;
        let corner = select(row - params.edge_count, corner_of(min(row, params.edge_count - 1u)), is_run);
        let own = spline_on_side(corner, k);
        let near = spline_beside(corner, k);
        if is_run {
            let far = spline_beside(twin_of(corner), 2u * params.n - k);
            set_point(index, own + (near + far - 2.0 * own) * 0.125 * (1.0 - crease_weight(row, k)));
        } else {
            set_point(index, 0.5 * (own + near));
        }
    }
}
