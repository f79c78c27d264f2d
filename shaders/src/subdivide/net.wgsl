// The plan, as one table of integers, and the points of the skeleton. The terms are those of `planish-subdiv`.

struct Job {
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

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage> table: array<u32>;
@group(0) @binding(2) var<storage, read_write> points: array<f32>;

// Dispatches are two-dimensional, to get past the limit on one dimension.
fn thread(id: vec3u, groups: vec3u) -> u32 {
    return id.x + id.y * groups.x * WORKGROUP;
}

fn has(flag: u32) -> bool {
    return (job.flags & flag) != 0u;
}

fn number(at: u32) -> f32 {
    return bitcast<f32>(table[at]);
}

fn point_at(index: u32) -> vec3f {
    return vec3f(points[3u * index], points[3u * index + 1u], points[3u * index + 2u]);
}

fn old_point(index: u32) -> vec3f {
    return point_at(job.source + index);
}

fn set_point(index: u32, value: vec3f) {
    let at = 3u * (job.destination + index);
    points[at] = value.x;
    points[at + 1u] = value.y;
    points[at + 2u] = value.z;
}

// A corner is its vertex, its spoke and its twin.
fn vertex_of(corner: u32) -> u32 {
    return table[job.corners + 3u * corner];
}

fn spoke_of(corner: u32) -> u32 {
    return table[job.corners + 3u * corner + 1u];
}

fn twin_of(corner: u32) -> u32 {
    return table[job.corners + 3u * corner + 2u];
}

fn face_of(corner: u32) -> u32 {
    if has(ALL_QUADS) {
        return corner / 4u;
    }
    return table[job.corner_faces + corner];
}

fn corners_of(face: u32) -> vec2u {
    if has(ALL_QUADS) {
        return vec2u(4u * face, 4u * face + 4u);
    }
    return vec2u(table[job.face_starts + face], table[job.face_starts + face + 1u]);
}

fn next(corner: u32) -> u32 {
    let corners = corners_of(face_of(corner));
    return select(corner + 1u, corners.x, corner + 1u == corners.y);
}

// A vertex is the start of its ring and the start of its masks.
fn ring_of(vertex: u32) -> vec2u {
    return job.ring_corners + vec2u(table[job.vertices + 2u * vertex], table[job.vertices + 2u * vertex + 2u]);
}

struct Mask {
    corner: f32,
    crease: f32,
    spokes: vec2u,
}

fn mask_of(vertex: u32) -> Mask {
    let at = table[job.vertices + 2u * vertex + 1u] + 4u * job.level;
    return Mask(number(at), number(at + 1u), vec2u(table[at + 2u], table[at + 3u]));
}

// An edge is its first corner, its sharpness and, if that varies along it, the start of its weights.
fn corner_of(edge: u32) -> u32 {
    return table[job.edges + 3u * edge];
}

// How much of the crease rule point k of the next level takes. At the last level: whether point k is on a crease.
fn crease_weight(edge: u32, k: u32) -> f32 {
    let weights = table[job.edges + 3u * edge + 2u];
    if weights != NONE {
        return number(weights + 2u * job.n + k);
    }
    let sharpness = number(job.edges + 3u * edge + 1u);
    return select(saturate(sharpness - f32(job.level)), 1.0, sharpness >= INFINITELY_SHARP);
}

// Point k, from 0 to n, of the side that leaves a corner.
fn side(corner: u32, k: u32) -> vec3f {
    if k == 0u || k == job.n {
        return old_point(vertex_of(select(next(corner), corner, k == 0u)));
    }
    let spoke = spoke_of(corner);
    return old_point(job.vertex_count + (spoke / 2u) * (job.n - 1u) + select(k, job.n - k, (spoke & 1u) == 1u) - 1u);
}

// Point k of the row beside that side, in a quad. At level 1 a quad's four rows share one point.
fn beside(corner: u32, k: u32) -> vec3f {
    if k == 0u {
        return side((corner & ~3u) | ((corner + 3u) & 3u), job.n - 1u);
    }
    if k == job.n {
        return side(next(corner), 1u);
    }
    let rows = job.vertex_count + job.edge_count * (job.n - 1u);
    return old_point(rows + select(corner * (job.n - 1u) + k - 1u, corner / 4u, job.n == 2u));
}

// The first point along a spoke.
fn neighbor(spoke: u32) -> vec3f {
    return side(corner_of(spoke / 2u), select(1u, job.n - 1u, (spoke & 1u) == 1u));
}
