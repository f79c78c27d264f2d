// What every draw knows. View space is scaled so that the camera's target is at z = -1.

// How an image lies on the UVs.
struct Map {
    // Where u goes, and then v.
    axes: vec4f,
    offset: vec2f,
    strength: f32,
}

struct Draw {
    // The projection times `model_view`.
    model_clip: mat4x4f,
    model_view: mat4x4f,
    normal_view: mat3x3f,
    maps: array<Map, 5>,
    // Linear, with opacity.
    color: vec4f,
    emissive: vec3f,
    roughness: f32,
    viewport: vec2f,
    // In pixels.
    line_width: f32,
    // The typical distance between lines, in pixels at w = 1.
    spacing: f32,
    // A line's colour is multiplied by `x`, plus `y` times the light on it.
    line_tone: vec2f,
    // The way across the zebra's stripes, times their number to a radian.
    stripes: vec2f,
    // The top left corner of a label, in pixels.
    corner: vec2f,
    metallic: f32,
    flags: u32,
    // If edges have their own spacings: what turns one into a multiple of the least that is drawn, at w = 1.
    spacing_scale: f32,
}

const UNLIT = 1u;
const TWO_SIDED_LINES = 2u;
const ENCODE_SRGB = 4u;
const MIRRORED = 8u;
const BLENDS = 16u;
const ONE_COLOR = 32u;

@group(0) @binding(0) var<uniform> draw: Draw;

fn has(flag: u32) -> bool {
    return (draw.flags & flag) != 0u;
}

fn to_clip(position: vec3f) -> vec4f {
    return draw.model_clip * vec4f(position, 1.0);
}

fn turn_normal(normal: vec3f) -> vec3f {
    let turned = draw.normal_view * normal;
    return turned * inverseSqrt(max(dot(turned, turned), 1e-30));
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
