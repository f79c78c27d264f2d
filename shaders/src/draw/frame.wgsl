// What every draw knows. View space is scaled so that the camera's target is at z = -1.

struct Draw {
    // The projection times `model_view`.
    model_clip: mat4x4f,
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
    // Undoes the scale of `model_view`.
    normal_scale: f32,
    // If edges have their own spacings: what turns one into a multiple of the least that is drawn, at w = 1.
    spacing_scale: f32,
}

const UNLIT = 1u;
const TWO_SIDED_LINES = 2u;
const ENCODE_SRGB = 4u;

@group(0) @binding(0) var<uniform> draw: Draw;

fn has(flag: u32) -> bool {
    return (draw.flags & flag) != 0u;
}

fn to_clip(position: vec3f) -> vec4f {
    return draw.model_clip * vec4f(position, 1.0);
}

// Models are only ever scaled evenly, so the same matrix turns normals.
fn turn_normal(normal: vec3f) -> vec3f {
    return mat3x3f(draw.model_view[0].xyz, draw.model_view[1].xyz, draw.model_view[2].xyz) * normal * draw.normal_scale;
}

// A corner of one triangle that covers the screen, in front of everything.
fn whole_screen(corner: u32) -> vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 1.0, 1.0);
}

// A linear colour as the target wants it, multiplied by its alpha.
fn output(color: vec3f, alpha: f32) -> vec4f {
    var value = saturate(color);
    if has(ENCODE_SRGB) {
        value = select(1.055 * pow(value, vec3f(1.0 / 2.4)) - 0.055, 12.92 * value, value < vec3f(0.0031308));
    }
    return vec4f(value * alpha, alpha);
}
