// Writes the edges of tiles once for a plan, and their triangles for each pose.
//
// A side that belongs to the tile across it keeps its place in the list, as an edge with both ends at one point.

@group(1) @binding(3) var<storage, read_write> triangles: array<u32>;
@group(1) @binding(4) var<storage, read_write> edge_list: array<vec2u>;
@group(1) @binding(5) var<storage, read_write> isoline_list: array<vec2u>;

// The edge, if the side that leaves `corner` has all these marks.
fn marked(edge: vec2u, corner: u32, marks: u32) -> vec2u {
    return select(edge.xx, edge, (marks_of(corner) & marks) == marks);
}

// The vertices of one of the tiles' faces.
fn quad_of(face: u32) -> vec4u {
    let n = params.n;
    let height = params.row_count - 1u;
    let a = (face / (n * height) * params.row_count + face / n % height) * (n + 1u) + face % n;
    return vec4u(a, a + 1u, a + n + 2u, a + n + 1u);
}

// How nearly the two halves of a quad face the same way, when it is cut from a to c.
fn agreement(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> f32 {
    return dot(cross(b - a, c - a), cross(c - a, d - a));
}

// The twin of `is_cut_across` in `planish-mesh`.
fn is_cut_across(p: vec3f, q: vec3f, r: vec3f, s: vec3f) -> bool {
    let usual = agreement(p, q, r, s);
    return usual < 0.0 && agreement(q, r, s, p) > usual;
}

// A triangle starts at its quad's first vertex if it has that, which is the one with the flat normal.
@compute @workgroup_size(WORKGROUP)
fn write_triangles(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let face = thread(id, groups);
    if face >= params.count {
        return;
    }
    let quad = quad_of(face);
    let is_across = is_cut_across(finished(quad.x), finished(quad.y), finished(quad.z), finished(quad.w));
    let halves = array(select(quad.xyz, quad.yzw, is_across), select(quad.xzw, quad.xyw, is_across));
    for (var k = 0u; k < 6u; k++) {
        triangles[6u * face + k] = halves[k / 3u][k % 3u];
    }
}

@compute @workgroup_size(WORKGROUP)
fn write_edges(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let face = thread(id, groups);
    if face >= params.count {
        return;
    }
    let n = params.n;
    let height = params.row_count - 1u;
    let tile = face / (n * height);
    let row = face / n % height;
    let i = face % n;
    let j = params.first_row + row;
    let quad = quad_of(face);

    // Each quad has its bottom and left edges, and after those come the tile's right and top.
    let corner = 4u * (params.first_grid + tile);
    let own = tile * (2u * n * height + height + n) + 2u * (row * n + i);
    let rim = tile * (2u * n * height + height + n) + 2u * n * height;
    let isolines = tile * 2u * (n + height);
    edge_list[own] = select(quad.xy, marked(quad.xy, corner, FIRST_SIDE), j == 0u);
    edge_list[own + 1u] = select(quad.wx, marked(quad.wx, corner + 3u, FIRST_SIDE), i == 0u);
    if row == 0u {
        isoline_list[isolines + i] = select(quad.xx, marked(quad.xy, corner, FIRST_SIDE | ON_CAGE), j == 0u);
    }
    if row + 1u == height {
        let top = select(quad.zz, quad.zw, j + 1u == n);
        edge_list[rim + height + i] = marked(top, corner + 2u, FIRST_SIDE);
        isoline_list[isolines + n + i] = marked(top, corner + 2u, FIRST_SIDE | ON_CAGE);
    }
    if i == 0u {
        isoline_list[isolines + 2u * n + row] = marked(quad.wx, corner + 3u, FIRST_SIDE | ON_CAGE);
    }
    if i + 1u == n {
        edge_list[rim + row] = marked(quad.yz, corner + 1u, FIRST_SIDE);
        isoline_list[isolines + 2u * n + height + row] = marked(quad.yz, corner + 1u, FIRST_SIDE | ON_CAGE);
    }
}
