//! What is written reads back, here and in obj-rs.

use planish_cages::{Trouble, cube, mesh, random};
use planish_mesh::{Labels, Material, Mesh, Part, Scheme};

fn text(mesh: &Mesh) -> Vec<u8> {
    let mut text = Vec::new();
    planish_obj::write(mesh, &mut text).unwrap();
    text
}

fn reread(mesh: &Mesh) -> Mesh {
    planish_obj::parse(&text(mesh), None).unwrap().mesh
}

#[test]
fn any_cage_reads_back_with_its_uvs_tags_and_rules() {
    for seed in 0..100 {
        let cage = random(seed, Scheme::CatmullClark, Trouble::Degenerate);
        let [before, after] = [&cage, &reread(&cage)].map(|mesh| {
            let topology = mesh.topology();
            let tags = (topology.creases(), topology.sharp_vertices(), topology.holes(), mesh.rules());
            format!("{:?}", (mesh.positions(), Vec::from_iter(topology.faces()), mesh.uvs(), tags))
        });
        assert_eq!(before, after);
    }
}

#[test]
fn every_float_and_index_reads_back_exactly() {
    let mut rng = fastrand::Rng::with_seed(1);
    let floats = std::iter::repeat_with(|| f32::from_bits(rng.u32(..))).filter(|x| x.is_finite());
    let positions = floats.take(360_000).collect::<Vec<_>>().as_chunks().0.to_vec();
    let written = mesh(positions, (0..40_000).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]));
    let read = reread(&written);
    assert!(
        read.positions() == written.positions() && read.topology().indices() == written.topology().indices()
    );
}

#[test]
fn names_cannot_become_statements() {
    let name = "a\nv 9 9 9\r\x1b[2J \\";
    let mut labels = Labels::default();
    labels.object = Some(name.into());
    labels.group = Some(name.into());
    labels.material = Some(0);
    let named = cube().with_materials(vec![Material::new(name)]).unwrap();
    let read = reread(&named.with_parts(vec![Part::new(0..6, labels)]).unwrap());
    assert_eq!((read.positions().len(), read.topology().face_count()), (8, 6));
    assert_eq!(read.materials()[0].name, "a_v 9 9 9__[2J _");
}

#[cfg(feature = "obj-rs")]
#[test]
fn obj_rs_reads_the_same_and_converts_both_ways() {
    use obj::raw::object::Polygon;
    use planish_obj::obj_rs::{from_raw, to_raw};

    for seed in 0..30 {
        let text = String::from_utf8(text(&random(seed, Scheme::CatmullClark, Trouble::Messy))).unwrap();
        let untagged = text.lines().filter(|line| !line.starts_with('t')).collect::<Vec<_>>().join("\n");
        let theirs = obj::raw::parse_obj(untagged.as_bytes()).unwrap();
        let ours = planish_obj::parse(untagged.as_bytes(), None).unwrap().mesh;
        let topology = ours.topology();
        let uvs = ours.uvs().unwrap();
        assert!(theirs.positions.iter().map(|&(x, y, z, _)| [x, y, z]).eq(ours.positions().iter().copied()));
        assert!(theirs.tex_coords.iter().map(|&(u, v, _)| [u, v]).eq(uvs.values().iter().copied()));
        let corner = |c: usize| (topology.indices()[c] as usize, uvs.indices(topology)[c] as usize);
        let faces =
            (0..topology.face_count()).map(|f| Polygon::PT(topology.face_corners(f).map(corner).collect()));
        assert_eq!(theirs.polygons, faces.collect::<Vec<_>>());

        let converted = from_raw(&theirs).unwrap();
        assert_eq!((converted.positions(), converted.uvs()), (ours.positions(), ours.uvs()));
        assert_eq!(to_raw(&ours).unwrap().polygons, theirs.polygons);
    }
}
