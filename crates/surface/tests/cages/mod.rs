//! What the tests of the surface share.

use planish_cages::{Trouble, cube, cylinder, icosahedron, pillow, random, spindle, with_scheme};
use planish_mesh::{Mesh, Scheme};
use planish_subdiv::Plan;
use planish_surface::Place;

/// Some cages with known troubles, and `count` random ones of every scheme.
pub fn cages(count: u64, most: Trouble) -> impl Iterator<Item = (String, Mesh)> {
    let known = [
        ("cube", cube()),
        ("pillow", pillow()),
        ("cylinder", cylinder(24)),
        ("spindle", spindle(40)),
        ("spindle, Loop", with_scheme(spindle(20), Scheme::Loop)),
        ("icosahedron, Loop", with_scheme(icosahedron(), Scheme::Loop)),
    ];
    let schemes =
        [Scheme::CatmullClark, Scheme::Loop, Scheme::CatmullClark, Scheme::Bilinear, Scheme::CatmullClark];
    let random = (0..count).map(move |seed| {
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3].min(most);
        (format!("seed {seed}, {trouble:?}"), random(seed, schemes[seed as usize % 5], trouble))
    });
    known
        .into_iter()
        .map(|(name, cage)| (name.to_owned(), cage))
        .chain(random)
        .filter(|(_, cage)| !faces(cage).is_empty())
}

/// The faces that are not holes.
pub fn faces(cage: &Mesh) -> Vec<usize> {
    let plan = Plan::new(cage.topology(), &cage.rules(), 1).unwrap();
    let mut faces: Vec<usize> = (0..plan.face_count()).filter_map(|face| plan.cage_face(face)).collect();
    faces.dedup();
    faces
}

/// Places in every domain, down to a millionth from its sides.
pub fn places(cage: &Mesh, each: usize) -> Vec<Place> {
    let places = planish_cages::places(cage, faces(cage).into_iter(), each, 1e-6);
    places.into_iter().map(|(face, corner, uv)| Place::new(face, corner, uv)).collect()
}
