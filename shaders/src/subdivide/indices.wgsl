// Writes the triangles and edges of tiles, which are a formula. It runs once for a plan.
//
// A side that belongs to the tile across it keeps its place in the list, as an edge with both ends at one point.

@group(1) @binding(3) var<storage, read_write> triangles: array<u32>;
@group(1) @binding(4) var<storage, read_write> edge_list: array<vec2u>;
@group(1) @binding(5) var<storage, read_write> isoline_list: array<vec2u>;

// The edge, if the side that leaves `corner` has all these marks.
fn marked(edge: vec2u, corner: u32, marks: u32) -> vec2u {
    return select(edge.xx, edge, (marks_of(corner) & marks) == marks);
}

@compute @workgroup_size(WORKGROUP)
fn write_indices(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let face = thread(id, groups);
    if face >= job.count {
        return;
    }
    let n = job.n;
    let height = job.row_count - 1u;
    let tile = face / (n * height);
    let row = face / n % height;
    let i = face % n;
    let j = job.first_row + row;
    let a = (tile * job.row_count + row) * (n + 1u) + i;
    let quad = vec4u(a, a + 1u, a + n + 2u, a + n + 1u);
    let indices = array(quad.x, quad.y, quad.z, quad.x, quad.z, quad.w);
    for (var k = 0u; k < 6u; k++) {
        triangles[6u * face + k] = indices[k];
    }

    // Each quad has its bottom and left edges, and after those come the tile's right and top.
    let corner = 4u * (job.first_grid + tile);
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
