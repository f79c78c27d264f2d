// What every draw knows. View space is scaled so that the camera's target is at z = -1.

struct Draw {
    projection: mat4x4f,
    model_view: mat4x4f,
    // Linear, with opacity.
    color: vec4f,
    emissive: vec3f,
    roughness: f32,
    // Scale, then offset.
    uv_transform: vec4f,
    viewport: vec2f,
    // In pixels.
    line_width: f32,
    // The typical distance between lines, in pixels at w = 1.
    spacing: f32,
    // A lit line is the surface's colour times `y`, plus `x`.
    ink: vec2f,
    metallic: f32,
    flags: u32,
}

const UNLIT = 1u;
const TWO_SIDED_LINES = 2u;
const ENCODE_SRGB = 4u;

@group(0) @binding(0) var<uniform> draw: Draw;

fn has(flag: u32) -> bool {
    return (draw.flags & flag) != 0u;
}

fn to_view(position: vec3f) -> vec4f {
    return draw.model_view * vec4f(position, 1.0);
}

// Models are only ever scaled evenly, so the same matrix turns normals.
fn turn_normal(normal: vec3f) -> vec3f {
    let turn = draw.model_view;
    let scale = max(abs(turn[0].x), max(abs(turn[0].y), abs(turn[0].z)));
    return (turn * vec4f(normal, 0.0)).xyz / scale;
}

// A linear colour as the target wants it, multiplied by its alpha.
fn output(color: vec3f, alpha: f32) -> vec4f {
    var value = saturate(color);
    if has(ENCODE_SRGB) {
        value = select(1.055 * pow(value, vec3f(1.0 / 2.4)) - 0.055, 12.92 * value, value < vec3f(0.0031308));
    }
    return vec4f(value * alpha, alpha);
}
