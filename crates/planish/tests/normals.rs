//! The quick normals of a fine level, against the angle-weighted ones that they stand for.

use planish_cages::{Trouble, distance, random};
use planish_mesh::Scheme;
use planish_normals::{Options, Source};
use planish_subdiv::subdivide;

#[test]
fn auto_normals_on_grids_are_within_a_degree_of_the_exact_ones() {
    let mut greatest = 0.0f32;
    let mut different = 0;
    for seed in 0..16 {
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let scheme = if seed % 8 == 7 { Scheme::Bilinear } else { Scheme::CatmullClark };
        let mesh = subdivide(&random(seed, scheme, trouble), 6).unwrap();
        let [quick, exact] = [false, true]
            .map(|is_exact| Source::Auto.apply(&mesh, &Options::default().exact(is_exact)).unwrap());
        let named = Source::Generate.apply(&mesh, &Options::default().creases(true)).unwrap();
        assert_eq!(exact.normals(), named.normals());
        for corner in 0..mesh.topology().indices().len() {
            let [quick, exact] =
                [&quick, &exact].map(|mesh| mesh.normals().unwrap().at(mesh.topology(), corner).unwrap());
            assert!(distance(quick, exact) < 1f32.to_radians(), "seed {seed}: {quick:?}, {exact:?}");
            greatest = greatest.max(distance(quick, exact));
            different += usize::from(quick != exact);
        }
    }
    println!("{different} differ, by at most {} degrees", greatest.to_degrees());
    assert!(different > 100_000);
}
