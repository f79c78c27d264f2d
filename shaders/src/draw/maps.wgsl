// A material's images.

const COLOR_MAP = 0u;
const EMISSIVE_MAP = 1u;
const NORMAL_MAP = 2u;
const FINISH_MAP = 3u;
const OCCLUSION_MAP = 4u;

@group(1) @binding(0) var color_map: texture_2d<f32>;
@group(1) @binding(1) var emissive_map: texture_2d<f32>;
@group(1) @binding(2) var normal_map: texture_2d<f32>;
@group(1) @binding(3) var finish_map: texture_2d<f32>;
@group(1) @binding(4) var occlusion_map: texture_2d<f32>;
@group(1) @binding(5) var map_sampler: sampler;

fn has_map(map: u32) -> bool {
    return (MAPS >> map & 1u) != 0u;
}

// An image's rows go down, and v up.
fn on_map(map: u32, uv: vec2f) -> vec2f {
    let own = draw.maps[map];
    let place = uv.x * own.axes.xy + uv.y * own.axes.zw + own.offset;
    return vec2f(place.x, 1.0 - place.y);
}

// From near, a cut-out has an edge one pixel wide. From afar it covers as much of a pixel as it does of the image.
fn base_color(uv: vec2f) -> vec4f {
    if !has_map(COLOR_MAP) {
        return vec4f(1.0);
    }
    let place = on_map(COLOR_MAP, uv);
    let texel = textureSample(color_map, map_sampler, place);
    if !HAS_HOLES {
        return vec4f(texel.rgb, 1.0);
    }
    let texels = fwidth(place) * vec2f(textureDimensions(color_map));
    let sharpened = saturate(0.5 + (texel.a - 0.5) / clamp(max(texels.x, texels.y), 1e-3, 1.0));
    return vec4f(texel.rgb / max(texel.a, 1e-4), select(sharpened, texel.a, has(BLENDS)));
}

// The frame of the UVs comes from how they change across the screen (Schueler 2013), so the mesh needs no tangents.
fn mapped_normal(normal: vec3f, view: vec3f, uv: vec2f) -> vec3f {
    let place = on_map(NORMAL_MAP, uv);
    let texel = 2.0 * textureSample(normal_map, map_sampler, place).xyz - 1.0;
    let across = dpdx(place);
    let down = dpdy(place);
    let way = sign(across.x * down.y - across.y * down.x);
    let along_u = way * (dpdx(view) * down.y - dpdy(view) * across.y);
    let along_v = way * (dpdx(view) * down.x - dpdy(view) * across.x);
    let level = along_u - normal * dot(normal, along_u);
    let tangent = level / max(length(level), 1e-18);
    let bitangent = cross(normal, tangent) * sign(dot(cross(normal, tangent), along_v));
    let bent = draw.maps[NORMAL_MAP].strength * (texel.x * tangent + texel.y * bitangent) + max(texel.z, 0.01) * normal;
    return bent * inverseSqrt(max(dot(bent, bent), 1e-20));
}
