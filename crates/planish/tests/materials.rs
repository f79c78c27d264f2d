//! What becomes of real materials in the files that are written. GLB is read back by the `gltf` crate.

mod folder;

use std::path::Path;

use gltf::material::AlphaMode;
use planish::Model;
use planish_cages::{cube, mesh};
use planish_mesh::{Attribute, Scheme, TextureSlot};

use self::folder::{Folder, level, read};

fn case(name: &str) -> Model {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name))
}

fn glb(model: &Model) -> gltf::Gltf {
    let folder = Folder::new();
    folder.save(model, "a.glb", 0);
    gltf::Gltf::open(folder.path("a.glb")).unwrap()
}

fn codes(model: &Model) -> Vec<&str> {
    model.journal().warnings.iter().map(|warning| warning.code.name()).collect()
}

fn primitives(glb: &gltf::Gltf) -> Vec<gltf::Primitive<'_>> {
    glb.meshes().flat_map(|mesh| mesh.primitives()).collect()
}

#[test]
fn an_invisible_material_is_solid_with_a_warning() {
    let model = case("27-tr-one.obj");
    assert_eq!(codes(&model), ["invisible-material"]);
    assert!(
        glb(&model)
            .materials()
            .map(|own| (own.pbr_metallic_roughness().base_color_factor()[3], own.alpha_mode()))
            .eq([(1.0, AlphaMode::Opaque); 2])
    );
}

#[test]
fn soft_alpha_blends_and_hard_alpha_cuts() {
    assert_eq!(glb(&case("28-soft-alpha.obj")).materials().next().unwrap().alpha_mode(), AlphaMode::Blend);
    let folder = Folder::new();
    image::RgbaImage::from_fn(4, 4, |x, _| [9, 99, 9, 255 * (x % 2) as u8].into())
        .save(folder.path("bars.png"))
        .unwrap();
    std::fs::write(folder.path("a.mtl"), "newmtl fence\nmap_Kd bars.png\nKe 4 2 0\n").unwrap();
    let glb = glb(&folder
        .model("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl fence\nf 1/1 2/1 3/1\n"));
    let material = glb.materials().next().unwrap();
    assert_eq!((material.alpha_mode(), material.emissive_factor()), (AlphaMode::Mask, [1.0, 0.5, 0.0]));
    assert_eq!(material.extension_value("KHR_materials_emissive_strength").unwrap()["emissiveStrength"], 4.0);
}

#[test]
fn each_primitive_holds_only_its_own_vertices() {
    let count = |primitive: &gltf::Primitive| primitive.get(&gltf::Semantic::Positions).unwrap().count();
    assert_eq!(
        primitives(&glb(&case("33-many-objects.obj"))).iter().map(count).collect::<Vec<_>>(),
        [24; 10]
    );
    let cloud = glb(&case("30-point-cloud.obj"));
    assert_eq!(
        primitives(&cloud).iter().map(|own| (own.mode(), count(own))).collect::<Vec<_>>(),
        [(gltf::mesh::Mode::Points, 200)]
    );
}

#[test]
fn a_mesh_with_no_material_gets_a_plain_one() {
    for (name, color, is_open) in [("34-colours-no-material.obj", 1.0, false), ("16-concave.obj", 0.8, true)]
    {
        let glb = glb(&case(name));
        let material = primitives(&glb)[0].material();
        let pbr = material.pbr_metallic_roughness();
        assert_eq!(
            (pbr.metallic_factor(), pbr.base_color_factor()[0], material.double_sided()),
            (0.0, color, is_open)
        );
    }
}

#[test]
fn a_normal_map_keeps_its_strength() {
    assert!(
        glb(&case("35-bump-multiplier.obj"))
            .materials()
            .map(|own| own.normal_texture().unwrap().scale())
            .eq([0.25; 2])
    );
}

#[test]
fn roughness_and_metal_are_packed_and_heights_become_normals() {
    let folder = Folder::new();
    image::GrayImage::from_pixel(2, 2, [50].into()).save(folder.path("rough.png")).unwrap();
    image::GrayImage::from_fn(256, 4, |x, _| [x as u8].into()).save(folder.path("ramp.png")).unwrap();
    std::fs::write(folder.path("a.mtl"), "newmtl m\nmap_Pr rough.png\nmap_Pm ramp.png\nbump ramp.png\n")
        .unwrap();
    let model =
        folder.model("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
    let (saved, journal) = folder.save(&model, "a.glb", 0);
    let material = &saved.asset().prototypes[0].mesh.materials()[0];
    let pixel = |slot| {
        image::load_from_memory(&material.textures[&slot].packed[0].bytes).unwrap().into_rgb8()[(100, 1)].0
    };
    assert_eq!(
        (&pixel(TextureSlot::Roughness)[1..], material.roughness, material.metallic),
        (&[50, 100][..], Some(1.0), Some(1.0))
    );
    // The ramp rises by a hundredth of its width, toward +u.
    assert!(pixel(TextureSlot::Normal) == [126, 128, 255] && journal.warnings.is_empty());
}

#[test]
fn a_sheet_that_is_written_twice_is_one_sided_twice() {
    let folder = Folder::new();
    std::fs::write(folder.path("a.mtl"), "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n").unwrap();
    let model = folder.model("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl red\nf 1 2 3\nf 1 4 2\nusemtl blue\nf 3 2 1\n");
    let glb = glb(&model);
    let mut sides = Vec::from_iter(primitives(&glb).iter().map(|primitive| {
        (
            primitive.material().pbr_metallic_roughness().base_color_factor()[0] > 0.5,
            primitive.material().double_sided(),
        )
    }));
    sides.sort();
    assert_eq!(sides, [(false, false), (true, false), (true, true)]);
}

#[test]
fn equal_uvs_are_no_seam_where_every_corner_has_its_own() {
    let folder = Folder::new();
    let model = case("55-uv-per-corner.obj");
    let cage = model.mesh().unwrap();
    let topology = model.mesh().unwrap().topology();
    let mut by_vertex = vec![[0.0; 2]; cage.positions().len()];
    topology.indices().iter().enumerate().for_each(|(corner, &vertex)| {
        by_vertex[vertex as usize] = cage.uvs().unwrap().at(topology, corner).unwrap()
    });
    let expected =
        planish_subdiv::subdivide(&cage.clone().with_uvs(Some(Attribute::per_vertex(by_vertex))).unwrap(), 2)
            .unwrap();
    let by_index = planish_subdiv::subdivide(cage, 2).unwrap();
    let saved = folder.save(&model, "a.obj", 2).0;
    let [found, expected, by_index] = [saved.mesh().unwrap(), &expected, &by_index].map(|mesh| {
        Vec::from_iter(
            (0..mesh.topology().indices().len())
                .map(|corner| mesh.uvs().unwrap().at(mesh.topology(), corner)),
        )
    });
    assert!(found == expected && found != by_index);
}

#[test]
fn obj_keeps_its_scheme_smoothing_and_every_map() {
    let folder = Folder::new();
    let mut subdivision = level(0);
    subdivision.rules.scheme = Some(Scheme::Loop);
    let maps = "newmtl m\nbump -bm 0.5 a.png\nmap_bump a.png\nrefl -type cube_top a.png\nrefl -type cube_left b.png\n";
    std::fs::write(folder.path("in.mtl"), maps).unwrap();
    let model = folder.model(
        "in.obj",
        "mtllib in.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\ns 1\no a\nf 1 2 3\no b\nf 1 2 3\n",
    );
    assert_eq!(
        folder.save_as(&model, "out.obj", &subdivision).0.mesh().unwrap().rules().scheme,
        Scheme::Loop
    );
    let [obj, mtl] = ["out.obj", "out.mtl"].map(|name| std::fs::read_to_string(folder.path(name)).unwrap());
    assert!(obj.contains("o b\ns 1\n"), "{obj}");
    assert!(
        ["-bm 0.5 a.png", "cube_top a.png", "cube_left b.png"].iter().all(|line| mtl.contains(line)),
        "{mtl}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart_and_find_their_files() {
    use std::os::unix::ffi::OsStrExt;
    let colors = |model: &Model| {
        Vec::from_iter(model.mesh().unwrap().parts().iter().map(|part| {
            model.mesh().unwrap().materials()[part.labels.material.unwrap() as usize].diffuse.unwrap()
        }))
    };
    let folder = Folder::new();
    let model = case("37-gbk-names.obj");
    assert_eq!(
        [colors(&model), colors(&folder.save(&model, "a.obj", 0).0)],
        [[[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]; 2]
    );

    let write = |name: &[u8], bytes: &[u8]| {
        std::fs::write(folder.0.path().join(std::ffi::OsStr::from_bytes(name)), bytes).unwrap()
    };
    write(b"\xba\xec.png", b"red");
    write(b"\xc0\xb6.png", b"blue");
    write(b"caf\xe9.mtl", b"newmtl \xc0\xb6\nmap_Kd \xc0\xb6.png\n");
    let model =
        folder.model("in.obj", b"mtllib caf\xe9.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl \xc0\xb6\nf 1 2 3\n");
    assert_eq!(
        std::fs::read(&model.mesh().unwrap().materials()[0].textures[&TextureSlot::Diffuse].path).unwrap(),
        b"blue"
    );
    folder.save(&model, "out.obj", 0);
    assert_eq!(std::fs::read(folder.path("out.mtl")).unwrap(), b"newmtl \xc0\xb6\nmap_Kd \xc0\xb6.png\n\n");
}

#[test]
fn what_faces_the_wrong_way_gets_a_warning() {
    let folder = Folder::new();
    let cube = cube();
    let codes_of = |mesh| {
        planish_obj::write(&mesh, std::fs::File::create(folder.path("a.obj")).unwrap()).unwrap();
        codes(&read(&folder.path("a.obj"))).join(" ")
    };
    let normals = |sign: f32| {
        Some(Attribute::per_vertex(cube.positions().iter().map(|point| point.map(|x| sign * x)).collect()))
    };
    assert_eq!(codes_of(cube.clone().with_normals(normals(1.0)).unwrap()), "");
    assert_eq!(codes_of(cube.clone().with_normals(normals(-1.0)).unwrap()), "opposed-normals");
    let reversed = Vec::from_iter(cube.topology().faces().map(|face| [face[3], face[2], face[1], face[0]]));
    assert_eq!(codes_of(mesh(cube.positions().to_vec(), &reversed)), "inside-out");
    assert_eq!(codes_of(mesh(cube.positions().to_vec(), &reversed[1..])), "");
}

#[test]
fn fitting_ignores_vertices_that_nothing_uses() {
    let folder = Folder::new();
    let model = folder.model("in.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 900 0 0\nf 1 2 3\n");
    let mut options = level(0);
    options.writing.fit = Some(80.0);
    assert_eq!(
        folder.save_as(&model, "a.stl", &options).0.mesh().unwrap().bounds(),
        Some([[0.0; 3], [80.0, 40.0, 0.0]])
    );
}
