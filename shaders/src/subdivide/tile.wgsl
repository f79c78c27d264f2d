// A tile is some rows of one grid, with its own copy of the border. Tiles go down a level side by side.

@group(1) @binding(0) var<storage> coarse: array<f32>;
@group(1) @binding(1) var<storage, read_write> fine: array<f32>;

struct Place {
    // The tile's number in its chunk.
    tile: u32,
    i: u32,
    j: u32,
}

fn place_of(index: u32) -> Place {
    let row = index / (params.n + 1u);
    return Place(row / params.row_count, index % (params.n + 1u), params.first_row + row % params.row_count);
}

// A point of the tiles that are read, which have `n` segments on a side.
fn tile_point(tile: u32, n: u32, i: u32, j: u32) -> vec3f {
    let at = 3u * ((tile * params.source_row_count + j - params.source_first_row) * (n + 1u) + i);
    return vec3f(coarse[at], coarse[at + 1u], coarse[at + 2u]);
}

fn set_fine(index: u32, value: vec3f) {
    fine[3u * index] = value.x;
    fine[3u * index + 1u] = value.y;
    fine[3u * index + 2u] = value.z;
}

// The corner whose side a point is on and the way along it, below n; or NONE for a point inside the grid.
fn on_border(place: Place) -> vec2u {
    let first = 4u * (params.first_grid + place.tile);
    if place.j == 0u && place.i < params.n {
        return vec2u(first, place.i);
    } else if place.i == params.n && place.j < params.n {
        return vec2u(first + 1u, place.j);
    } else if place.j == params.n && place.i > 0u {
        return vec2u(first + 2u, params.n - place.i);
    } else if place.i == 0u {
        return vec2u(first + 3u, params.n - place.j);
    }
    return vec2u(NONE);
}

// Makes the tiles of the dispatch's level: the border from the skeleton, and the inside from the level above.
@compute @workgroup_size(WORKGROUP)
fn tile_step(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread(id, groups);
    if index >= params.count {
        return;
    }
    let place = place_of(index);
    let border = on_border(place);
    if border.x != NONE {
        set_fine(index, side(border.x, border.y));
    } else if params.n == 2u {
        set_fine(index, beside(4u * (params.first_grid + place.tile), 1u));
    } else {
        let j = spline_points(place.j);
        let rows = mat3x3f(widened(place, j.x), widened(place, j.y), widened(place, j.z));
        set_fine(index, rows * spline_weights(place.j));
    }
}

fn widened(place: Place, j: u32) -> vec3f {
    let i = spline_points(place.i);
    let n = params.n / 2u;
    let row = mat3x3f(tile_point(place.tile, n, i.x, j), tile_point(place.tile, n, i.y, j), tile_point(place.tile, n, i.z, j));
    return row * spline_weights(place.i);
}
