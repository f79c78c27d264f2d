// Finds silhouettes in a depth image that is finer than the target.
//
// Reversed depth is linear across a plane on the screen, so its second difference is zero on flat surfaces,
// small on curved ones, and large where one surface passes in front of another.

@group(1) @binding(0) var depths: texture_depth_2d;

@vertex
fn silhouette_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_screen(index);
}

fn depth_at(texel: vec2i) -> f32 {
    return textureLoad(depths, clamp(texel, vec2i(), vec2i(textureDimensions(depths)) - 1), 0);
}

@fragment
fn silhouette_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let fineness = f32(textureDimensions(depths).x) / draw.viewport.x;
    let reach = max(i32(round(0.5 * draw.line_width * fineness)), 1);
    let is_perspective = draw.model_clip[3].w == 0.0;
    var coverage = 0.0;
    for (var sample = 0; sample < 4; sample++) {
        let texel = vec2i((pixel.xy + vec2f(f32(sample & 1), f32(sample >> 1u)) * 0.5 - 0.25) * fineness);
        let own = depth_at(texel);
        let near = vec4f(
            depth_at(texel - vec2i(reach, 0)),
            depth_at(texel + vec2i(reach, 0)),
            depth_at(texel - vec2i(0, reach)),
            depth_at(texel + vec2i(0, reach)),
        );
        let bend = abs(near.xz + near.yw - 2.0 * own);
        // How much depth changes over a step into the screen as long as the screen is high.
        let nearest = max(max(own, max(near.x, near.y)), max(near.z, near.w));
        let unit = select(draw.model_clip[2].z, nearest, is_perspective) * 2.0 / draw.model_clip[1].y;
        coverage += 0.25 * f32(max(bend.x, bend.y) > unit * 12.0 * f32(reach) / (fineness * draw.viewport.y));
    }
    return output(draw.color.rgb, coverage);
}
