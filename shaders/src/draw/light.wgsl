// Studio lighting: a warm key, a cool fill, a rim and a sky, all fixed to the camera.
//
// The lights and the eye are infinitely far away, so a polygon with one normal has one colour.

const KEY = vec3f(-0.4508, 0.6011, 0.6599);
const KEY_HALFWAY = vec3f(-0.2474, 0.3299, 0.9110);
const FILL = vec3f(0.7861, -0.1048, 0.6092);
const RIM = vec3f(0.6121, 0.5629, -0.5554);

// What multiplies the surface's colour, and the highlight.
fn light(any_normal: vec3f, roughness: f32) -> vec4f {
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
    let width = max(roughness * roughness, 0.04);
    let cosine = max(dot(normal, KEY_HALFWAY), 0.0);
    let spread = cosine * cosine * (width * width - 1.0) + 1.0;
    return vec4f(diffuse, min(key * width * width / (4.0 * spread * spread), 20.0));
}

// The studio as a mirror shows it: a soft box for each light over a sky and a floor, all blurred by roughness.
fn studio(normal: vec3f, roughness: f32) -> vec3f {
    let mirror = reflect(vec3f(0.0, 0.0, -1.0), normal);
    let blur = 0.03 + 0.9 * roughness * roughness;
    let boxes = smoothstep(vec3f(0.87 - 1.3 * blur), vec3f(0.87 + 0.13 * blur + 0.03), mirror * mat3x3f(KEY, FILL, RIM));
    return mix(vec3f(0.10, 0.09, 0.08), vec3f(0.42, 0.45, 0.50), smoothstep(-0.1 - blur, 0.25 + blur, mirror.y))
        + mat3x3f(vec3f(1.0, 0.95, 0.88), vec3f(0.30, 0.34, 0.42), vec3f(0.4)) * boxes * (1.5 - blur);
}

// A metal has no colour of its own, but tints what it mirrors.
fn shade(color: vec3f, lit: vec4f, normal: vec3f, roughness: f32, metallic: f32) -> vec3f {
    let matte = color * lit.rgb + 0.04 * lit.a;
    if metallic <= 0.0 || has(UNLIT) {
        return matte;
    }
    return mix(matte, color * (studio(normal, roughness) + 0.05 * lit.a), metallic);
}
