// An engine's own shaders: two bones bend the cage, and a plain light shades the result.

struct Frame {
    to_clip: mat4x4f,
    upper_bone: mat4x4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// Each vertex at rest, with the upper bone's weight in `w`.
@group(0) @binding(1) var<storage> rest: array<vec4f>;
// Not `vec3f`, which an array would pad to 16 bytes.
@group(0) @binding(2) var<storage, read_write> pose: array<array<f32, 3>>;

@compute @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&rest) {
        let own = rest[id.x];
        let moved = mix(own.xyz, (frame.upper_bone * vec4f(own.xyz, 1.0)).xyz, own.w);
        pose[id.x] = array(moved.x, moved.y, moved.z);
    }
}

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Corner {
    return Corner(frame.to_clip * vec4f(position, 1.0), normal);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let light = 0.55 + 0.45 * dot(normalize(corner.normal), vec3f(-0.4, 0.5, 0.77));
    return vec4f(light * vec3f(0.9, 0.6, 0.4), 1.0);
}
