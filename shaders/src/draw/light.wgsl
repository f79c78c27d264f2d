// Studio lighting: a warm key, a cool fill, a rim and a sky, all fixed to the camera.
//
// The lights and the eye are infinitely far away, so a polygon with one normal has one colour.

const KEY = vec3f(-0.4508, 0.6011, 0.6599);
const KEY_HALFWAY = vec3f(-0.2474, 0.3299, 0.9110);
const FILL = vec3f(0.7861, -0.1048, 0.6092);
const RIM = vec3f(0.6121, 0.5629, -0.5554);

// What multiplies the surface's colour, and the highlight.
fn light(any_normal: vec3f) -> vec4f {
    let square = dot(any_normal, any_normal);
    if has(UNLIT) || square < 1e-12 {
        return vec4f(0.75, 0.75, 0.75, 0.0);
    }
    let normal = any_normal * inverseSqrt(square);
    let key = max(dot(normal, KEY), 0.0);
    let diffuse = mix(vec3f(0.045, 0.04, 0.04), vec3f(0.11, 0.12, 0.14), 0.5 + 0.5 * normal.y)
        + key * vec3f(0.86, 0.82, 0.76)
        + max(dot(normal, FILL), 0.0) * vec3f(0.17, 0.20, 0.25)
        + max(dot(normal, RIM), 0.0) * vec3f(0.28, 0.30, 0.33);
    // The GGX distribution (Walter and others 2007), for the key light alone.
    let width = max(draw.roughness * draw.roughness, 0.04);
    let cosine = max(dot(normal, KEY_HALFWAY), 0.0);
    let spread = cosine * cosine * (width * width - 1.0) + 1.0;
    return vec4f(diffuse, min(key * width * width / (4.0 * spread * spread), 20.0));
}

fn shade(color: vec3f, lit: vec4f) -> vec3f {
    let reflected = mix(vec3f(0.04), 0.3 * color, draw.metallic);
    return color * lit.rgb * (1.0 - 0.4 * draw.metallic) + reflected * lit.a + draw.emissive;
}
