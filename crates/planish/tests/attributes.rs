//! An attribute that no code knows of goes through every step, by its blend alone.

use planish::{Fineness, Model, Options, Reading, Tolerance};
use planish_cages::{Trouble, random};
use planish_mesh::{Asset, Blend, Kind, Mesh, Node, Role, Scheme, Values};

/// Seven numbers that are linear in three.
fn mixed([x, y, z]: [f32; 3]) -> [f32; 7] {
    [x, y, z, x + y, 2.0 * z, 1.0, x - z]
}

/// A cage with one such attribute of its positions, and one of its UVs.
fn cage(seed: u64, scheme: Scheme) -> Mesh {
    let cage = random(seed, scheme, Trouble::Sharp);
    let uvs = cage.uvs().unwrap();
    let of_positions = cage.positions().iter().copied().flat_map(mixed).collect();
    let of_uvs = uvs.values().iter().flat_map(|&[u, v]| mixed([u, v, 0.0])).collect();
    let attributes = [
        (Kind::new("smooth", Role::Other, Blend::AsPositions), Values::new(7, of_positions, None).unwrap()),
        (
            Kind::new("seamed", Role::Other, Blend::AsUvs),
            Values::new(7, of_uvs, Some(uvs.indices(cage.topology()).to_vec())).unwrap(),
        ),
    ];
    cage.with_attributes(attributes).unwrap()
}

/// Subdivision is linear, so they must still be the same mixtures.
fn assert_follows(mesh: &Mesh, case: &str) {
    let topology = mesh.topology();
    for name in ["smooth", "seamed"] {
        let (_, values) = mesh.attributes().iter().find(|(kind, _)| &*kind.name == name).expect(case);
        for (corner, &index) in values.indices(topology).iter().enumerate() {
            let source = if name == "smooth" {
                Some(mesh.positions()[topology.indices()[corner] as usize])
            } else {
                mesh.uvs().unwrap().at(topology, corner).map(|[u, v]| [u, v, 0.0])
            };
            assert_eq!(values.get(index).is_some(), source.is_some(), "{case}");
            for (found, expected) in
                values.get(index).into_iter().flatten().zip(source.into_iter().flat_map(mixed))
            {
                assert!((found - expected).abs() < 1e-4, "{case}: {name} is {found}, not {expected}");
            }
        }
    }
}

#[test]
fn a_wide_attribute_is_carried_to_a_level_the_limit_and_a_tolerance() {
    let mut limit = Options::from(Fineness::Level(1));
    limit.refining.limit = true;
    let ways = [Fineness::Level(2).into(), limit, Fineness::Tolerance(Tolerance::Share(0.01)).into()];
    for (seed, scheme) in (0..6).zip([Scheme::CatmullClark, Scheme::Loop].into_iter().cycle()) {
        let model = Model::new("cage", cage(seed, scheme), &Reading::default());
        for options in &ways {
            let smooth = planish::smooth(&model, options).unwrap();
            assert_follows(smooth.mesh().unwrap(), &format!("seed {seed}, {:?}", options.fineness));
        }
    }
}

#[test]
fn it_is_kept_by_merging_welding_joining_quads_and_taking_a_part() {
    let mut asset = Asset::from(cage(1, Scheme::Loop));
    asset.prototypes[0].instances = ["a", "b"].map(|name| Node::new(None, name, Default::default())).into();
    let merged = asset.merged().unwrap();
    let welded = planish_mesh::weld(&merged, 0.0).unwrap().mesh;
    assert_eq!(2 * welded.positions().len(), merged.positions().len());
    let part = planish_mesh::Excerpts::new(&merged).of(&[&merged.parts()[1]], &[]).unwrap();
    let quads = planish_mesh::join_quads(&part).unwrap();
    assert!(quads.topology().face_count() < part.topology().face_count());
    for (mesh, case) in [(merged, "merged"), (welded, "welded"), (part, "a part"), (quads, "quads")] {
        assert_follows(&mesh, case);
    }
}
