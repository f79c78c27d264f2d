// Lines as ribbons: two triangles facing the screen, a pixel wider than the line, with the coverage worked out
// for each pixel. They test depth and never write it.

@group(1) @binding(0) var<storage> edges: array<vec2u>;
@group(1) @binding(1) var<storage> positions: array<f32>;
@group(1) @binding(2) var<storage> normals: array<f32>;

// Lines closer together than this many widths fade, so that a dense mesh settles at a tone and not at solid ink.
const CLOSEST = 4.0;

struct Ribbon {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // In pixels: along the line from its start, across it, its length and its width.
    @location(1) place: vec4f,
    // The axis of the screen that it runs most nearly along.
    @location(2) @interpolate(flat) axis: vec2f,
}

// Which end each of a ribbon's six vertices is at, and which side.
fn ribbon_corner(vertex: u32) -> vec2f {
    return vec2f(f32((0x16u >> vertex) & 1u), f32((0x34u >> vertex) & 1u) * 2.0 - 1.0);
}

fn ribbon(start: vec4f, end: vec4f, corner: vec2f, width: f32, color: vec4f) -> Ribbon {
    // With reversed depth the near plane is z = w.
    let inside = vec2f(start.w - start.z, end.w - end.z);
    if all(inside < vec2f()) {
        return Ribbon();
    }
    let cut = mix(start, end, inside.x / (inside.x - inside.y));
    let a = select(start, cut, inside.x < 0.0);
    let b = select(end, cut, inside.y < 0.0);
    let half = 0.5 * draw.viewport;
    let span = (b.xy / b.w - a.xy / a.w) * half;
    let size = length(span);
    let along = select(vec2f(1.0, 0.0), span / size, size > 1e-4);
    let reach = 0.5 * width + 0.5;
    // The round ends of short lines in a row would overlap as beads, so only long lines and dots have them.
    let caps = f32(size > 6.0 * reach || all(start == end));
    let past = (2.0 * corner.x - 1.0) * reach * caps;
    let point = select(a, b, corner.x > 0.5);
    let offset = (along * past + vec2f(-along.y, along.x) * corner.y * reach) / half;
    // With w = 1 the pixel distances interpolate on the screen, and so does depth, as it should.
    let clip = vec4f(point.xy / point.w + offset, min(point.z / point.w, 1.0), 1.0);
    return Ribbon(clip, color, vec4f(corner.x * size + past, corner.y * reach, size, width), select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), abs(along.x) > abs(along.y)));
}

fn covered(in: Ribbon) -> vec4f {
    let distance = length(vec2f(max(max(-in.place.x, in.place.x - in.place.z), 0.0), in.place.y));
    return in.color * saturate(0.5 * in.place.w + 0.5 - distance);
}

@fragment
fn ribbon_fragment(in: Ribbon) -> @location(0) vec4f {
    return covered(in);
}

// Dashes are counted off along an axis of the screen, so that they run on from one short line to the next.
@fragment
fn dashes_fragment(in: Ribbon) -> @location(0) vec4f {
    let period = 5.0 * max(draw.line_width, 1.0);
    let along = abs(fract(dot(in.clip.xy, in.axis) / period) - 0.5) * period;
    return covered(in) * saturate(0.3 * period - along + 0.5);
}

fn edge_color(model_normal: vec3f, w: f32, width: f32) -> vec4f {
    var normal = turn_normal(model_normal);
    if has(TWO_SIDED_LINES) && normal.z < 0.0 {
        normal = -normal;
    }
    let fade = saturate(draw.spacing / (max(w, 1e-6) * CLOSEST * width));
    return output(draw.color.rgb * (draw.line_tone.x + draw.line_tone.y * light(normal, 1.0).rgb), draw.color.a * max(fade, 0.02));
}

fn position_of(vertex: u32) -> vec4f {
    let at = 3u * vertex;
    return to_clip(vec3f(positions[at], positions[at + 1u], positions[at + 2u]));
}

@vertex
fn edge_vertex(@builtin(vertex_index) index: u32) -> Ribbon {
    let packed = edges[index / 6u];
    // An edge with a spacing of its own has the upper half of that number in the top bytes of its indices.
    let edge = select(packed, packed & vec2u(0xffffffu), draw.spacing_scale > 0.0);
    let spacing = bitcast<f32>((packed.x ^ edge.x) | ((packed.y ^ edge.y) >> 8u));
    if edge.x == edge.y {
        return Ribbon();
    }
    let corner = ribbon_corner(index % 6u);
    let start = position_of(edge.x);
    let end = position_of(edge.y);
    let at = 3u * select(edge.x, edge.y, corner.x > 0.5);
    let normal = vec3f(normals[at], normals[at + 1u], normals[at + 2u]);
    let w = max(select(start.w, end.w, corner.x > 0.5), 1e-6);
    let fade = select(1.0, saturate(2.0 * (spacing * draw.spacing_scale / w - 1.0)), spacing > 0.0);
    let color = fade * edge_color(normal, w, draw.line_width);
    return ribbon(start, end, corner, draw.line_width, color);
}

// Edges a pixel or two long are drawn as the hardware's own lines, at a sixth of the vertices. They are lit by
// pixel, since there are fewer of those.
struct Hairline {
    @builtin(position) clip: vec4f,
    @location(0) model_normal: vec3f,
}

@vertex
fn hairline_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Hairline {
    return Hairline(to_clip(position), normal);
}

@fragment
fn hairline_fragment(in: Hairline) -> @location(0) vec4f {
    return edge_color(in.model_normal, 1.0 / in.clip.w, 1.0);
}

@vertex
fn segment_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
) -> Ribbon {
    let a = to_clip(start);
    let b = to_clip(end);
    let own = output(select(color.rgb, draw.color.rgb, has(ONE_COLOR)), color.a * draw.color.a);
    return ribbon(a, b, ribbon_corner(index), width * draw.line_width, own);
}
