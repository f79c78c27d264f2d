//! Where the vertices of a uniform level lie on the surface.

use glam::Vec2;
use planish_mesh::{Mesh, Scheme, Topology};
use planish_subdiv::{Plan, Shape};

use crate::cell::corner_place;
use crate::{Error, Place};

/// The place of each vertex that a face of `refined` uses, which is the cage at a level above 0. Those that may be
/// poles are moved toward the middle of one of their faces, by the share `inset`.
pub fn level_places(
    cage: &Mesh,
    refined: &Topology,
    level: u32,
    inset: f32,
) -> Result<Vec<Option<Place>>, Error> {
    let plan = Plan::new(cage.topology(), &cage.rules(), level)?;
    let is_loop = cage.rules().scheme == Scheme::Loop;
    let is_opened = !is_loop && cage.topology().faces().any(|face| face.len() != 4);
    let n = 1 << (level - u32::from(is_opened));
    let mut places = vec![None; refined.vertex_count()];
    let mut turn = 0;
    // The corners of a grid's faces, in their order.
    let mut cells = Vec::<Vec2>::new();
    for (i, j) in (0..n).flat_map(|j| (0..if is_loop { n - j } else { n }).map(move |i| (i, j))) {
        let [a, b, c, d] = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]]
            .map(|point| Vec2::from(point.map(|x| x as f32)) / n as f32);
        if is_loop {
            cells.extend(&[a, b, d, b, c, d][..if i + j + 1 < n { 6 } else { 3 }])
        } else {
            cells.extend([a, b, c, d])
        }
    }
    let sides = if is_loop { 3 } else { 4 };
    for (grid, vertices) in refined.indices().chunks(cells.len()).enumerate() {
        let Some(face) = plan.cage_face(grid * n * n) else { continue };
        turn = if grid > 0 && plan.cage_face(grid * n * n - 1) == Some(face) { turn + 1 } else { 0 };
        let is_quarter = is_opened && cage.topology().face(face).len() == 4;
        let [here, next, previous] = [0, 1, 3].map(|step| corner_place(Shape::Quad, (turn + step) % 4));
        for (vertices, points) in vertices.chunks(sides).zip(cells.chunks(sides)) {
            for (&vertex, &(mut point)) in vertices.iter().zip(points) {
                if point.fract() == Vec2::ZERO {
                    point = point.lerp(points.iter().sum::<Vec2>() / sides as f32, inset);
                }
                let quarter = here + (point.x * (next - here) + point.y * (previous - here)) / 2.0;
                let (corner, uv) = if is_quarter { (0, quarter) } else { (turn as u32, point) };
                places[vertex as usize] = Some(Place::new(face as u32, corner, uv.into()));
            }
        }
    }
    Ok(places)
}

#[test]
fn the_surface_at_those_places_is_the_level_at_its_limit() {
    let mut by_loop = planish_cages::spindle(5).rules();
    by_loop.scheme = Scheme::Loop;
    for cage in
        [planish_cages::cube(), planish_cages::cylinder(5), planish_cages::spindle(5).with_rules(by_loop)]
    {
        for level in 1..4 {
            let refined = planish_subdiv::subdivide_to_limit(&cage, level).unwrap();
            let places = level_places(&cage, refined.topology(), level, 0.0).unwrap();
            let points = crate::LimitSurface::new(&cage)
                .unwrap()
                .points(&Vec::from_iter(places.into_iter().map(Option::unwrap)))
                .unwrap();
            points
                .positions
                .iter()
                .zip(refined.positions())
                .for_each(|(&found, &wanted)| planish_cages::assert_near(found, wanted, 1e-5));
        }
    }
}
