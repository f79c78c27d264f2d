// How much of the sky a point sees. `sky.rs` explains the method.
//
// Here `model_view` leads to the sky's space, in which y is up and all the objects lie in the unit ball.

@group(1) @binding(0) var atlas: texture_depth_2d;
@group(1) @binding(1) var is_nearer: sampler_comparison;
@group(1) @binding(0) var shadow: texture_2d<f32>;
@group(1) @binding(1) var shadow_sampler: sampler;

// The atlas has this many tiles on a side.
const TILES = 8u;
const DIRECTIONS = TILES * TILES;
// Half the side of the ground.
const GROUND = 1.7;

// The axes of a tile, of which the last is its direction. They spiral down from the top, where they are closest together.
fn tile_axes(tile: u32) -> mat3x3f {
    let share = (f32(tile) + 0.5) / f32(DIRECTIONS);
    let height = 1.0 - 2.0 * share * sqrt(share);
    let turn = vec2f(cos(2.399963 * f32(tile)), sin(2.399963 * f32(tile)));
    let direction = vec3f(turn * sqrt(1.0 - height * height), height).xzy;
    let side = vec3f(-turn.y, 0.0, turn.x);
    return mat3x3f(side, cross(direction, side), direction);
}

// From a tile's axes to the atlas, with nearer depths greater.
fn in_atlas(tile: u32, point: vec3f) -> vec3f {
    let unit = 0.5 + 0.49 * point;
    return vec3f((vec2f(vec2u(tile % TILES, tile / TILES)) + unit.xy) / f32(TILES), unit.z);
}

@vertex
fn atlas_vertex(@location(0) position: vec3f, @builtin(instance_index) tile: u32) -> @builtin(position) vec4f {
    let place = in_atlas(tile, (draw.model_view * vec4f(position, 1.0)).xyz * tile_axes(tile));
    return vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, place.z, 1.0);
}

// 1 if nothing lies between a point and the sky in a tile's direction, and otherwise 0.
fn sees(tile: u32, point: vec3f) -> f32 {
    let place = in_atlas(tile, vec3f(clamp(point.xy, vec2f(-1.01), vec2f(1.01)), max(point.z, -1.0)));
    return textureSampleCompareLevel(atlas, is_nearer, place.xy, place.z);
}

struct Shaded {
    @builtin(position) @invariant clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn occlusion_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Shaded {
    return Shaded(to_clip(position), (draw.model_view * vec4f(position, 1.0)).xyz, turn_normal(normal));
}

// What the shaded surface is multiplied by.
@fragment
fn occlusion_fragment(in: Shaded) -> @location(0) vec4f {
    // The triangle's own normal faces the eye whatever the mesh's say, and keeps a coarse one from shading itself.
    let facet = normalize(cross(dpdy(in.point), dpdx(in.point)));
    let given = in.normal * sign(dot(in.normal, facet));
    let normal = select(facet, normalize(given), dot(given, given) > 0.1);
    let texel = 2.0 * f32(TILES) / f32(textureDimensions(atlas).x);
    let point = in.point + 1.4 * texel * facet;
    var sums = vec2f(1e-4);
    for (var tile = 0u; tile < DIRECTIONS; tile++) {
        let axes = tile_axes(tile);
        let weight = saturate(dot(normal, axes[2])) * saturate(5.0 * dot(facet, axes[2]));
        if weight > 0.0 {
            sums += weight * vec2f(sees(tile, point * axes), 1.0);
        }
    }
    return output(vec3f(mix(0.06, 1.0, pow(sums.x / sums.y, 1.3))), 1.0);
}

// The ground's height is in `spacing`.
fn on_ground(share: vec2f) -> vec3f {
    return vec3f(GROUND * (2.0 * share - 1.0), draw.spacing).xzy;
}

@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_screen(index);
}

// The image of the shadow. Light from overhead counts most.
@fragment
fn shadow_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let point = on_ground(pixel.xy / draw.viewport);
    var sums = vec2f();
    for (var tile = 0u; tile < DIRECTIONS; tile++) {
        let axes = tile_axes(tile);
        let height = saturate(axes[2].y);
        sums += height * height * vec2f(1.0 - sees(tile, point * axes), 1.0);
    }
    return vec4f(sums.x / sums.y);
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) share: vec2f,
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Ground {
    let share = vec2f(f32((0x34u >> index) & 1u), f32((0x16u >> index) & 1u));
    return Ground(to_clip(on_ground(share)), share);
}

@fragment
fn ground_fragment(in: Ground, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    // Far from the objects, where the directions' own shadows part, it is blurred more.
    let radius = 0.008 + 0.03 * (1.0 - sqrt(textureSampleLevel(shadow, shadow_sampler, in.share, 0.0).r));
    var dark = 0.0;
    for (var tap = 0.5; tap < 16.0; tap += 1.0) {
        let offset = radius * sqrt(tap / 16.0) * vec2f(cos(2.399963 * tap), sin(2.399963 * tap));
        dark += textureSampleLevel(shadow, shadow_sampler, in.share + offset, 0.0).r / 16.0;
    }
    return vec4f(0.0, 0.0, 0.0, f32(is_front) * 0.8 * dark * (1.0 - smoothstep(0.2, 0.5, distance(in.share, vec2f(0.5)))));
}
