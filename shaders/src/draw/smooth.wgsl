// Antialiases a picture of one sample a pixel, by averaging along each sharp edge in it (after Lottes 2009).

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

const LEAST_CONTRAST = 0.12;

@vertex
fn smooth_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_screen(index);
}

// Alpha counts, so that a dark shape on a transparent background has an edge too.
fn brightness(pixel: vec2f) -> f32 {
    return dot(textureLoad(picture, vec2i(clamp(pixel, vec2f(), draw.viewport - 1.0)), 0), vec4f(0.3, 0.6, 0.1, 0.5));
}

@fragment
fn smooth_fragment(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = place.xy;
    let falling = brightness(pixel + 1.0) - brightness(pixel - 1.0);
    let rising = brightness(pixel + vec2f(1.0, -1.0)) - brightness(pixel + vec2f(-1.0, 1.0));
    if max(abs(falling), abs(rising)) < LEAST_CONTRAST {
        return textureLoad(picture, vec2i(pixel), 0);
    }
    let along = normalize(vec2f(rising - falling, rising + falling));
    var sum = vec4f();
    for (var step = -1.5; step < 2.0; step += 1.0) {
        sum += textureSampleLevel(picture, picture_sampler, (pixel + along * step) / draw.viewport, 0.0);
    }
    return 0.25 * sum;
}

// The image as it is, to be blended over the picture.
@fragment
fn cover_fragment(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return textureLoad(picture, vec2u(place.xy), 0);
}

// A smaller image, whose top left corner goes at `corner`.
@fragment
fn label_fragment(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let pixel = place.xy - draw.corner;
    if any(pixel < vec2f()) || any(pixel >= vec2f(textureDimensions(picture))) {
        discard;
    }
    let color = textureLoad(picture, vec2u(pixel), 0);
    return output(color.rgb / max(color.a, 1e-6), color.a);
}
