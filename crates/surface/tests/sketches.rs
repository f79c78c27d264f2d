//! What a picture gets of a level, against that level itself.

#[allow(dead_code, reason = "other tests use the rest")]
mod cages;

use cages::cages;
use glam::{Affine3A, Vec2, Vec3};
use planish_cages::{Near, Trouble, distance};
use planish_mesh::{CreaseMethod, Mesh, Report, Scheme};
use planish_subdiv::{subdivide, subdivide_to_limit};
use planish_surface::{Level, LimitSurface, Needs, Sight, Sketch, sketch};

/// In parallel projection, with all of a box 20 wide in view.
fn sight(pixel: f32, edges: bool) -> Sight {
    let needs = Needs { finish: None, uvs: true, edges };
    Sight {
        view: Affine3A::IDENTITY,
        spread: Vec2::splat(10.0),
        height: 20.0 / pixel,
        near: None,
        coarsest: f32::MAX,
        needs,
    }
}

fn sketched(cage: &Mesh, number: u32, is_limit: bool, sight: &Sight) -> Sketch {
    let level = Level { number, is_limit };
    sketch(&LimitSurface::new(&level.cage(cage).unwrap()).unwrap(), level, sight, u64::MAX).unwrap()
}

/// Chaikin's rule is left out: there a crease that outlasts the level also changes those that it touches.
fn uniform_cages(count: u64) -> impl Iterator<Item = (String, Mesh)> {
    cages(count, Trouble::Sharp).filter(|(name, _)| name != "pillow").map(|(name, cage)| {
        let mut rules = cage.rules();
        rules.crease_method = CreaseMethod::Uniform;
        (name, cage.with_rules(rules))
    })
}

#[test]
fn seen_from_close_enough_a_sketch_is_the_level() {
    for (name, cage) in uniform_cages(15) {
        let level = subdivide(&cage, 3).unwrap();
        let made = sketched(&cage, 3, false, &sight(1e-5, true));
        let counts = [
            level.topology().face_count(),
            level.topology().triangle_count(),
            level.topology().edges().count(),
        ];
        assert_eq!(
            [made.faces as usize, made.mesh.topology().face_count(), made.lines.len()],
            counts,
            "{name}"
        );
        assert!(!made.scope.hides_edges, "{name}");
        // A triangle's middle is on the level only if its corners are the level's and it is cut the same way.
        let tolerance = if cage.rules().scheme == Scheme::Loop { 1e-3 } else { 2e-6 };
        let near = Near::new(&level, 0.01);
        let middles = made.mesh.topology().faces().map(|face| {
            face.iter().map(|&vertex| Vec3::from(made.mesh.positions()[vertex as usize])).sum::<Vec3>() / 3.0
        });
        let astray = middles.filter(|&middle| near.distance(middle.into()) > tolerance).count();
        assert!(astray <= counts[1] / 50, "{name}: {astray} of {}", counts[1]);
        let worst =
            level.topology().indices().iter().filter(|&&vertex| (vertex as usize) < cage.positions().len());
        let worst = worst.map(|&vertex| {
            distance(level.positions()[vertex as usize], made.mesh.positions()[vertex as usize])
        });
        assert!(worst.fold(0.0, f32::max) <= tolerance, "{name}");
    }
}

#[test]
fn a_sketch_is_within_a_quarter_of_a_pixel_of_the_level_and_has_no_cracks() {
    for ((name, cage), is_limit) in uniform_cages(15).zip([false, true, false].into_iter().cycle()) {
        let level = if is_limit { subdivide_to_limit(&cage, 4) } else { subdivide(&cage, 4) }.unwrap();
        let made = sketched(&cage, 4, is_limit, &sight(0.02, false));
        let near = Near::new(&made.mesh, 0.02);
        let corners = level.topology().indices().iter().step_by(7);
        let worst =
            corners.map(|&vertex| near.distance(level.positions()[vertex as usize])).fold(0.0, f32::max);
        assert!(worst <= 0.02 / 4.0, "{name}: {worst}");
        let [of_sketch, of_level] = [&made.mesh, &level].map(|mesh| Report::new(mesh).unwrap());
        assert_eq!(
            (of_sketch.euler_characteristic, of_sketch.watertight),
            (of_level.euler_characteristic, of_level.watertight),
            "{name}"
        );
    }
}

#[test]
fn its_size_follows_the_picture_and_not_the_level() {
    let cube = planish_cages::cube();
    let [low, high, near] = [(7, 0.01), (15, 0.01), (15, 0.005)]
        .map(|(level, pixel)| sketched(&cube, level, false, &sight(pixel, true)));
    let count = |made: &Sketch| made.mesh.topology().face_count() as f32;
    assert_eq!((high.faces, count(&high), high.scope.hides_edges), (6 << 30, count(&low), true));
    assert!((1.5..=4.5).contains(&(count(&near) / count(&high))));
    let suits = [0.009, 0.012, 0.005, 0.05].map(|pixel| high.scope.suits(&sight(pixel, true)));
    assert_eq!(suits, [true, true, false, false]);
}
