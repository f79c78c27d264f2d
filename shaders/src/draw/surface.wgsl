// Shaded triangles. A front face is lit with the normal that it is given, and a back face with its opposite.

const MATERIAL = 0u;
const MATCAP = 1u;
const ZEBRA = 2u;
const CURVATURE = 3u;
const NORMALS = 5u;
const UV_CHECKER = 6u;

override STYLE: u32 = MATERIAL;
override LIT_PER_VERTEX: bool = false;
override FACETED: bool = false;
// A bit for each map that there is.
override MAPS: u32 = 0u;
override HAS_HOLES: bool = false;
override COLORED: bool = false;

// Alpha from here up is drawn with the solids.
const SOLID = 0.995;

@vertex
fn depth_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return to_clip(position);
}

@fragment
fn depth_fragment() -> @location(0) vec4f {
    return vec4f();
}

// The usual case passes on only a normal, which matters when triangles are smaller than pixels.
struct Plain {
    @builtin(position) @invariant clip: vec4f,
    @location(0) normal: vec3f,
}

@vertex
fn plain_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Plain {
    return Plain(to_clip(position), turn_normal(normal));
}

@fragment
fn plain_fragment(in: Plain, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let given = select(-in.normal, in.normal, is_front != has(MIRRORED));
    let normal = given * inverseSqrt(max(dot(given, given), 1e-20));
    return output(shade(draw.color.rgb, light(normal, draw.roughness), normal, draw.roughness, draw.metallic) + draw.emissive, 1.0);
}

struct Full {
    @builtin(position) @invariant clip: vec4f,
    // The normal and the place in view, or else the light on the front and on the back.
    @location(0) first: vec4f,
    @location(1) second: vec4f,
    @location(2) @interpolate(flat) facet: vec3f,
    @location(3) uv: vec2f,
    @location(4) color: vec3f,
}

@vertex
fn full_vertex(
    @location(0) position: vec3f,
    @location(1) model_normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
) -> Full {
    let view = draw.model_view * vec4f(position, 1.0);
    let normal = turn_normal(model_normal);
    var out = Full(to_clip(position), vec4f(normal, 0.0), view, normal, uv, color);
    if LIT_PER_VERTEX {
        out.first = light(normal, draw.roughness);
        out.second = light(-normal, draw.roughness);
    }
    return out;
}

// The linear colour of a point, and its opacity.
fn paint(in: Full, winds_forward: bool) -> vec4f {
    let is_front = winds_forward != has(MIRRORED);
    var given = select(in.first.xyz, in.facet, FACETED || LIT_PER_VERTEX);
    given *= inverseSqrt(max(dot(given, given), 1e-20));
    if has_map(NORMAL_MAP) && !LIT_PER_VERTEX {
        given = mapped_normal(given, in.second.xyz, in.uv);
    }
    let normal = select(-given, given, is_front);
    var finish = vec2f(draw.roughness, draw.metallic);
    if has_map(FINISH_MAP) {
        finish *= textureSample(finish_map, map_sampler, on_map(FINISH_MAP, in.uv)).gb;
    }
    var lit = select(in.second, in.first, is_front);
    if !LIT_PER_VERTEX {
        lit = light(normal, finish.x);
    }
    var color = draw.color * base_color(in.uv);
    switch STYLE {
        case MATCAP: {
            return vec4f(matcap(normal), 1.0);
        }
        case ZEBRA: {
            return vec4f(zebra(normal, in.second.xyz), 1.0);
        }
        case CURVATURE: {
            return vec4f(in.color * (0.45 + 0.6 * lit.g), 1.0);
        }
        case NORMALS: {
            // The model's own axes, and no flip, so that a wrongly wound face stands out.
            let own = (vec4f(given, 0.0) * draw.model_view).xyz;
            let unit = normalize(own / max(max(abs(own.x), abs(own.y)), max(abs(own.z), 1e-30)) + 1e-9);
            return vec4f(pow(0.5 + 0.5 * unit, vec3f(2.2)), 1.0);
        }
        case UV_CHECKER: {
            color = vec4f(checker(in.uv), 1.0);
        }
        default: {}
    }
    if COLORED {
        color *= vec4f(in.color, 1.0);
    }
    var shaded = shade(color.rgb, lit, normal, finish.x, finish.y);
    if has_map(OCCLUSION_MAP) {
        // The lights are soft, so much of theirs is held back too.
        let open = textureSample(occlusion_map, map_sampler, on_map(OCCLUSION_MAP, in.uv)).r;
        shaded *= mix(1.0, open, 0.7 * saturate(draw.maps[OCCLUSION_MAP].strength));
    }
    var glow = draw.emissive;
    if has_map(EMISSIVE_MAP) {
        glow *= textureSample(emissive_map, map_sampler, on_map(EMISSIVE_MAP, in.uv)).rgb;
    }
    return vec4f(shaded + glow, color.a);
}

@fragment
fn full_fragment(in: Full, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = paint(in, is_front);
    if HAS_HOLES && color.a < SOLID {
        discard;
    }
    return output(color.rgb, 1.0);
}

// Polished red wax under two soft boxes: a colour for each direction, which shows every dent.
fn matcap(normal: vec3f) -> vec3f {
    let mirror = reflect(vec3f(0.0, 0.0, -1.0), normal);
    let body = mix(vec3f(0.035, 0.005, 0.004), vec3f(0.56, 0.13, 0.055), smoothstep(-0.1, 1.1, dot(normal, KEY)));
    let boxes = 0.55 * smoothstep(0.9, 0.96, dot(mirror, KEY)) + 0.16 * smoothstep(0.9, 0.97, dot(mirror, FILL));
    let edge = pow(1.0 - saturate(normal.z), 3.0);
    return body + boxes * vec3f(1.0, 0.92, 0.84) + edge * vec3f(0.22, 0.2, 0.24);
}

// The reflection of parallel tubes of light. A stripe breaks where the normal does, and kinks where curvature does.
fn zebra(normal: vec3f, view: vec3f) -> vec3f {
    let phase = length(draw.stripes) * asin(clamp(dot(reflect(normalize(view), normal).xy, normalize(draw.stripes)), -1.0, 1.0));
    let blur = max(fwidth(phase), 1e-4);
    let stripe = saturate(0.5 + (abs(fract(phase) - 0.5) - 0.25) / blur);
    return vec3f(mix(0.015, 0.85, mix(stripe, 0.5, saturate(2.0 * blur - 0.5))) * (0.7 + 0.3 * abs(normal.z)));
}

// Sixteen squares to a unit, redder along u and greener along v.
fn checker(uv: vec2f) -> vec3f {
    let blur = max(fwidth(8.0 * uv), vec2f(1e-5));
    let wave = clamp((abs(fract(8.0 * uv + 0.25) - 0.5) - 0.25) * 2.0 / blur, vec2f(-1.0), vec2f(1.0));
    let square = wave.x * wave.y * saturate(2.0 - 4.0 * max(blur.x, blur.y));
    return vec3f(0.25 + 0.7 * fract(uv), 0.7) * (0.6 + 0.38 * square);
}
