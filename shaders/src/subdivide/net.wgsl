// The plan, as one table of integers, and the points of the skeleton. The terms are those of `planish-subdiv`.

struct Parameters {
    // The number of threads that have work.
    count: u32,
    // The level that is read, and the number of segments on a side there.
    level: u32,
    n: u32,
    flags: u32,
    vertex_count: u32,
    edge_count: u32,
    // Where the points that are read and written start.
    source: u32,
    destination: u32,
    // Where each of the net's lists starts in the table.
    vertices: u32,
    ring_corners: u32,
    edges: u32,
    corners: u32,
    face_starts: u32,
    corner_faces: u32,
    fans: u32,
    // The grids and rows of the tiles that are written, and the rows of those that are read.
    first_grid: u32,
    first_row: u32,
    row_count: u32,
    source_first_row: u32,
    source_row_count: u32,
}

const NONE = 0xffffffffu;
const ALL_QUADS = 1u;
const SMOOTH_TRIANGLES = 2u;
const LIMIT = 4u;
const INFINITELY_SHARP = 10.0;
const WORKGROUP = 64u;

@group(0) @binding(0) var<uniform> params: Parameters;
@group(0) @binding(1) var<storage> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> points: array<f32>;

// Dispatches are two-dimensional, to get past the limit on one dimension.
fn thread(id: vec3u, groups: vec3u) -> u32 {
    return id.x + id.y * groups.x * WORKGROUP;
}

fn has(flag: u32) -> bool {
    return (params.flags & flag) != 0u;
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(table[at]);
}

fn point_at(index: u32) -> vec3f {
    return vec3f(points[3u * index], points[3u * index + 1u], points[3u * index + 2u]);
}

fn old_point(index: u32) -> vec3f {
    return point_at(params.source + index);
}

fn set_point(index: u32, value: vec3f) {
    let at = 3u * (params.destination + index);
    points[at] = value.x;
    points[at + 1u] = value.y;
    points[at + 2u] = value.z;
}

// A corner is its vertex, its spoke and its twin.
fn vertex_of(corner: u32) -> u32 {
    return table[params.corners + 3u * corner];
}

fn spoke_of(corner: u32) -> u32 {
    return table[params.corners + 3u * corner + 1u];
}

fn twin_of(corner: u32) -> u32 {
    return table[params.corners + 3u * corner + 2u];
}

fn face_of(corner: u32) -> u32 {
    if has(ALL_QUADS) {
        return corner / 4u;
    }
    return table[params.corner_faces + corner];
}

fn corners_of(face: u32) -> vec2u {
    if has(ALL_QUADS) {
        return vec2u(4u * face, 4u * face + 4u);
    }
    return vec2u(table[params.face_starts + face], table[params.face_starts + face + 1u]);
}

fn next(corner: u32) -> u32 {
    let corners = corners_of(face_of(corner));
    return select(corner + 1u, corners.x, corner + 1u == corners.y);
}

// A vertex is the start of its ring and the start of its masks.
fn ring_of(vertex: u32) -> vec2u {
    return params.ring_corners + vec2u(table[params.vertices + 2u * vertex], table[params.vertices + 2u * vertex + 2u]);
}

struct Mask {
    corner: f32,
    crease: f32,
    spokes: vec2u,
}

fn mask_of(vertex: u32) -> Mask {
    let at = table[params.vertices + 2u * vertex + 1u] + 4u * params.level;
    return Mask(number(at), number(at + 1u), vec2u(table[at + 2u], table[at + 3u]));
}

// An edge is its first corner, its sharpness and, if that varies along it, the start of its weights.
fn corner_of(edge: u32) -> u32 {
    return table[params.edges + 3u * edge];
}

// How much of the crease rule point k of the next level takes. At the last level: whether point k is on a crease.
fn crease_weight(edge: u32, k: u32) -> f32 {
    let weights = table[params.edges + 3u * edge + 2u];
    if weights != NONE {
        return number(weights + 2u * params.n + k);
    }
    let sharpness = number(params.edges + 3u * edge + 1u);
    return select(saturate(sharpness - f32(params.level)), 1.0, sharpness >= INFINITELY_SHARP);
}

// Point k, from 0 to n, of the side that leaves a corner.
fn side(corner: u32, k: u32) -> vec3f {
    if k == 0u || k == params.n {
        return old_point(vertex_of(select(next(corner), corner, k == 0u)));
    }
    let spoke = spoke_of(corner);
    return old_point(params.vertex_count + (spoke / 2u) * (params.n - 1u) + select(k, params.n - k, (spoke & 1u) == 1u) - 1u);
}

// Point k of the row beside that side, in a quad. At level 1 a quad's four rows share one point.
fn beside(corner: u32, k: u32) -> vec3f {
    if k == 0u {
        return side((corner & ~3u) | ((corner + 3u) & 3u), params.n - 1u);
    }
    if k == params.n {
        return side(next(corner), 1u);
    }
    let rows = params.vertex_count + params.edge_count * (params.n - 1u);
    return old_point(rows + select(corner * (params.n - 1u) + k - 1u, corner / 4u, params.n == 2u));
}

// The first point along a spoke.
fn neighbor(spoke: u32) -> vec3f {
    return side(corner_of(spoke / 2u), select(1u, params.n - 1u, (spoke & 1u) == 1u));
}
