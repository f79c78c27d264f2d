// Writes the last level's tiles into the renderer's buffers, with normals, on the limit surface if asked.
//
// Normals are the angle-weighted mean of the faces', split at creases, or else exact ones from the limit's tangents.

@group(1) @binding(2) var<storage, read_write> normals: array<f32>;

const PI = 3.14159265;
// The marks in the last of a corner's three fan entries.
const OPEN_FAN = 1u;
const BESIDE_HOLE = 2u;
const FIRST_SIDE = 4u;
const ON_CAGE = 8u;

struct Sample {
    position: vec3f,
    normal: vec3f,
}

fn marks_of(corner: u32) -> u32 {
    return table[params.fans + 3u * corner + 2u];
}

// A vector of about unit length, whatever the model's scale.
fn tamed(vector: vec3f) -> vec3f {
    return vector / max(max(abs(vector.x), abs(vector.y)), max(abs(vector.z), 1e-36));
}

// The unit cross product, or zero if the two are nearly parallel.
fn unit_cross(u: vec3f, v: vec3f) -> vec3f {
    let product = cross(tamed(u), tamed(v));
    let square = dot(product, product);
    return select(vec3f(), product * inverseSqrt(square), square > 1e-10);
}

// A quad's normal times its angle at the corner from which its other three are measured.
fn weighted_normal(first: vec3f, diagonal: vec3f, last: vec3f) -> vec3f {
    let a = tamed(first);
    let b = tamed(last);
    return unit_cross(diagonal, last - first) * atan2(length(cross(a, b)), dot(a, b) + 1e-30);
}

fn either(wanted: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, wanted, dot(wanted, wanted) > 1e-12);
}

// A point with four quads round it, or on a crease only the two on its left. Each row runs from behind it to ahead.
fn regular(left_row: mat3x3f, own_row: mat3x3f, right_row: mat3x3f, is_sharp: bool, is_split: bool) -> Sample {
    let point = own_row[1];
    let origin = mat3x3f(point, point, point);
    let left = left_row - origin;
    let own = own_row - origin;
    let right = right_row - origin;
    var mean = weighted_normal(own[2], left[2], left[1]) + weighted_normal(left[1], left[0], own[0]);
    if !is_split {
        mean += weighted_normal(own[0], right[0], right[1]) + weighted_normal(right[1], right[2], own[2]);
    }
    if !has(LIMIT) {
        return Sample(point, mean);
    }
    let level = vec3f(1.0, 4.0, 1.0) / 6.0;
    let slope = vec3f(-1.0, 0.0, 1.0);
    if is_sharp {
        return Sample(point + own * level, either(unit_cross(own * slope, (left - own) * level), mean));
    }
    let rows = left + 4.0 * own + right;
    return Sample(point + rows * level / 6.0, either(unit_cross(rows * slope, (left - right) * level), mean));
}

fn inside(place: Place) -> Sample {
    var rows: array<mat3x3f, 3>;
    for (var row = 0u; row < 3u; row++) {
        for (var i = 0u; i < 3u; i++) {
            rows[row][i] = tile_point(place.tile, params.n, place.i + i - 1u, place.j + row - 1u);
        }
    }
    return regular(rows[2], rows[1], rows[0], false, false);
}

fn on_run(corner: u32, k: u32) -> Sample {
    let spoke = spoke_of(corner);
    let is_sharp = crease_weight(spoke / 2u, select(k, params.n - k, (spoke & 1u) == 1u)) > 0.0;
    var rows: array<mat3x3f, 3>;
    for (var i = 0u; i < 3u; i++) {
        rows[0][i] = beside(twin_of(corner), params.n - (k + i - 1u));
        rows[1][i] = side(corner, k + i - 1u);
        rows[2][i] = beside(corner, k + i - 1u);
    }
    return regular(rows[2], rows[1], rows[0], is_sharp, is_sharp || (marks_of(corner) & BESIDE_HOLE) != 0u);
}

fn vertex_limit(vertex: u32) -> vec3f {
    let point = old_point(vertex);
    let mask = mask_of(vertex);
    let ring = ring_of(vertex);
    let valence = f32(ring.y - ring.x);
    if mask.crease > 0.0 {
        return (4.0 * point + neighbor(mask.spokes.x) + neighbor(mask.spokes.y)) / 6.0;
    } else if mask.corner > 0.0 || valence == 2.0 {
        return point;
    }
    var sum = vec3f();
    for (var slot = ring.x; slot < ring.y; slot++) {
        sum += 4.0 * (side(table[slot], 1u) - point) + beside(table[slot], 1u) - point;
    }
    return point + sum / (valence * (valence + 5.0));
}

// A corner's fan entries are the first corner of its fan, the next one counter-clockwise, and its marks.
fn at_vertex(own_corner: u32) -> Sample {
    let point = side(own_corner, 0u);
    let first = table[params.fans + 3u * own_corner];
    let is_open = (marks_of(own_corner) & OPEN_FAN) != 0u;
    var count = 0.0;
    for (var corner = first; corner != NONE; corner = table[params.fans + 3u * corner + 1u]) {
        count += 1.0;
    }
    let angle = select(2.0 * PI, PI, is_open) / count;
    let eigenvalue = (5.0 + cos(angle) + cos(0.5 * angle) * sqrt(2.0 * (9.0 + cos(angle)))) / 16.0;
    let diagonal_weight = select(0.25 / (4.0 * eigenvalue - 1.0), 0.25, is_open);
    var mean = vec3f();
    var cosines = vec3f();
    var sines = vec3f();
    var last = vec3f();
    var turn = 0.0;
    for (var corner = first; corner != NONE; corner = table[params.fans + 3u * corner + 1u]) {
        let edge = side(corner, 1u) - point;
        let diagonal = beside(corner, 1u) - point;
        last = beside(corner, 0u) - point;
        mean += weighted_normal(edge, diagonal, last);
        cosines += edge * cos(turn) + diagonal * diagonal_weight * (cos(turn) + cos(turn + angle));
        sines += edge * sin(turn) + diagonal * diagonal_weight * (sin(turn) + sin(turn + angle));
        turn += angle;
    }
    if !has(LIMIT) {
        return Sample(point, mean);
    }
    var exact = select(vec3f(), unit_cross(cosines, sines), count > 2.0);
    if is_open {
        let start = side(first, 1u) - point;
        let across = 4.0 * sines - (start + last) * (1.0 + cos(angle)) / sin(angle) * (1.0 + 2.0 * cos(angle));
        exact = unit_cross(start - last, select(across, start + last, count == 1.0));
    }
    return Sample(vertex_limit(vertex_of(own_corner)), either(exact, mean));
}

fn set_normal(index: u32, direction: vec3f) {
    let normal = normalize(either(direction, vec3f(0.0, 0.0, 1.0)));
    normals[3u * index] = normal.x;
    normals[3u * index + 1u] = normal.y;
    normals[3u * index + 2u] = normal.z;
}

@compute @workgroup_size(WORKGROUP)
fn finish(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread(id, groups);
    if index >= params.count {
        return;
    }
    let place = place_of(index);
    let border = on_border(place);
    var sample: Sample;
    if border.x == NONE {
        sample = inside(place);
    } else if border.y == 0u {
        sample = at_vertex(border.x);
    } else {
        sample = on_run(border.x, border.y);
    }
    set_fine(index, sample.position);
    set_normal(index, sample.normal);
}

fn finished(index: u32) -> vec3f {
    return vec3f(fine[3u * index], fine[3u * index + 1u], fine[3u * index + 2u]);
}

// For flat shading each point takes the normal of the quad that starts at it, or of the nearest one.
@compute @workgroup_size(WORKGROUP)
fn facet(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread(id, groups);
    if index >= params.count {
        return;
    }
    let place = place_of(index);
    let up = params.n + 1u;
    let first = index - u32(place.i == params.n) - up * u32(place.j + 1u == params.first_row + params.row_count);
    set_normal(index, unit_cross(finished(first + up + 1u) - finished(first), finished(first + up) - finished(first + 1u)));
}
