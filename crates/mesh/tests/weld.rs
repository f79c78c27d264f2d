//! Welding, against a twin that compares every pair.

use glam::Vec3;
use planish_mesh::weld_positions;

fn by_brute_force(points: &[[f32; 3]], distance: f32) -> Vec<u32> {
    let mut leaders = Vec::new();
    let mut numbers = Vec::new();
    for point in points.iter().map(|&point| Vec3::from(point).as_dvec3()) {
        let near = leaders.iter().position(|&leader| point.distance(leader) <= distance.into());
        numbers.push(near.unwrap_or(leaders.len()) as u32);
        if near.is_none() {
            leaders.push(point);
        }
    }
    numbers
}

#[test]
fn points_either_side_of_zero_are_joined() {
    let points =
        [[0.0, 0.0, -1e-20], [0.0; 3], [1.0, 0.0, 1.0], [2.0, 1.0, 1.0], [3.0, 2.0, 1.0], [4.0, 3.0, 1.0]];
    assert_eq!(weld_positions(&points, 0.001), [0, 0, 1, 2, 3, 4]);
}

#[test]
fn welding_joins_just_what_comparing_every_pair_does() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let distance = [0.0, 1e-30, 1e-3, 0.25, 1.0][random.usize(..5)];
        // Most lie on the walls of cells, or a hair to either side.
        let mut coordinate = || {
            let wall = random.i32(-9..9) as f32 * distance * [1.0, 1.0, 0.0, 1e9][random.usize(..4)];
            wall + [0.0, -0.0, 1e-20, -1e-20, distance * random.f32()][random.usize(..5)]
        };
        let points: Vec<[f32; 3]> = (0..10 + seed).map(|_| [0; 3].map(|_| coordinate())).collect();
        assert_eq!(weld_positions(&points, distance), by_brute_force(&points, distance), "seed {seed}");
    }
}
