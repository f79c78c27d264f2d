//! Holds the grid path to the general step, at every vector width that this machine can run.

use fearless_simd::Level;
use planish_cages::{Trouble, assert_near, cube, random, spindle};
use planish_mesh::{Mesh, Scheme};

use crate::Plan;
use crate::grid::general;
use crate::rules::classify;
use crate::rules::ruled_net::RuledNet;
use crate::topology::net::Net;

pub(crate) fn vector_widths() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut, reason = "only x86 has more levels")]
    let mut levels = vec![Level::fallback(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}

/// The position at each corner after `level` general steps.
fn by_general_steps(cage: &Mesh, level: u32) -> Vec<[f32; 3]> {
    let topology = cage.topology();
    let rules = cage.rules();
    let mut net = Net::new(topology).unwrap();
    let mut points = cage.positions().to_vec();
    let tags = classify::tagged_edges(topology, &net).unwrap();
    let pinned = classify::pinned_vertices(&net, &rules).unwrap();
    let mut sharpness = classify::sharpness(topology, &net, tags, pinned, &rules, level).unwrap();
    for _ in 0..level {
        let child = net.refined().unwrap();
        let child_sharpness = sharpness.refined(&child).unwrap();
        let mut new = vec![[0.0; 3]; child.vertex_count()];
        general::step(&RuledNet::new(net, sharpness, 1, &rules).unwrap(), &points, &mut new);
        net = child;
        sharpness = child_sharpness;
        points = new;
    }
    net.indices.iter().map(|&vertex| points[vertex as usize]).collect()
}

/// The grid coordinates of a corner that `depth` general steps made in a quad. Each step makes quad `c` at
/// corner `c`, turned so that it starts there.
fn place(corner: usize, depth: u32) -> [usize; 2] {
    let [mut i, mut j] = [[0, 0], [1, 0], [1, 1], [0, 1]][corner % 4];
    for step in 1..=depth {
        let n = 1 << step;
        [i, j] = [[i, j], [n - j, i], [n - i, n - j], [j, n - i]][corner >> (2 * step) & 3];
    }
    [i, j]
}

#[test]
fn grids_equal_general_steps_at_every_vector_width() {
    let random =
        (0..80).map(|seed| (random(seed, Scheme::CatmullClark, Trouble::Degenerate), 1 + seed as u32 % 5));
    for (cage, level) in random.chain([(cube(), 8), (spindle(360), 3)]) {
        let plan = Plan::new(cage.topology(), &cage.rules(), level).unwrap();
        let results = vector_widths().into_iter().map(|simd| {
            let mut evaluator = plan.evaluator();
            let mut points = vec![[0.0; 3]; plan.vertex_count()];
            evaluator.refiner.simd = simd;
            evaluator.evaluate(cage.positions(), &mut points).unwrap();
            points
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|points| *points == results[0]), "the widths differ");

        let numbering = plan.channel().numbering();
        let depth = plan.channel().depth;
        for (corner, expected) in by_general_steps(&cage, level).into_iter().enumerate() {
            let [i, j] = place(corner, depth);
            assert_near(results[0][numbering.point(corner >> (2 * depth) & !3, i, j)], expected, 2e-6);
        }
    }
}
