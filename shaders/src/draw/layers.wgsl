// See-through surfaces, a layer at a time from the front. Depth is reversed, so nearer is greater.

@group(2) @binding(0) var solids: texture_depth_multisampled_2d;
@group(2) @binding(1) var layer_before: texture_depth_multisampled_2d;

// Depths that differ by less than this share are one.
const TIE = 2e-6;

// What is wholly clear need not use up a layer, and what is solid has been drawn.
fn is_see_through(alpha: f32) -> bool {
    return alpha > 0.002 && (alpha < SOLID || draw.color.a < 1.0);
}

fn is_between(place: vec4f, sample: u32) -> bool {
    let pixel = vec2u(place.xy);
    return place.z >= textureLoad(solids, pixel, sample) * (1.0 - TIE)
        && place.z < textureLoad(layer_before, pixel, sample) * (1.0 - TIE);
}

@fragment
fn next_layer_fragment(in: Full, @builtin(sample_index) sample: u32) {
    if !is_see_through(draw.color.a * base_color(in.uv).a) || !is_between(in.clip, sample) {
        discard;
    }
}

@fragment
fn layer_fragment(in: Full, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = paint(in, is_front);
    return output(color.rgb, color.a * f32(is_see_through(color.a)));
}

@fragment
fn last_layers_fragment(
    in: Full,
    @builtin(front_facing) is_front: bool,
    @builtin(sample_index) sample: u32,
) -> @location(0) vec4f {
    let color = paint(in, is_front);
    return output(color.rgb, color.a * f32(is_see_through(color.a) && is_between(in.clip, sample)));
}
