//! Models of several cages, from one format to another.

mod folder;

use planish::{Fineness, Journal, Model, Places, Reading, SampleFormat, Sampling, Tolerance};
use planish_cages::{Near, Trouble, assert_near, cube, files, random};
use planish_export::{Loss, UsdForm, write_usd};
use planish_mesh::{Asset, Axis, Labels, Material, Part, Report, Scheme, Texture, TextureSlot};
use planish_subdiv::{subdivide, subdivide_to_limit};

use self::folder::{Folder, level};

fn said(journal: &Journal) -> String {
    journal.notes.iter().cloned().chain(journal.warnings.iter().map(ToString::to_string)).collect()
}

fn sides(model: &Model) -> [f32; 3] {
    let [low, high] = model.asset().bounds().unwrap();
    [0, 1, 2].map(|axis| (high[axis] - low[axis]) as f32)
}

/// The cube as a cage, and beside it as plain polygons.
fn mixed_stage() -> String {
    let moved =
        "double3 xformOp:translate = (5, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]";
    format!(
        "#usda 1.0\ndef Mesh \"soft\" {{\n{0}}}\ndef Mesh \"hard\" {{\n{0}uniform token subdivisionScheme = \"none\"\n{moved}\n}}",
        files::usd_mesh()
    )
}

#[test]
fn instances_stay_instances_in_glb_and_usd_and_are_merged_elsewhere() {
    let folder = Folder::new();
    let model = folder.model("stage.usda", files::usda());
    for (name, meshes, instances) in [
        ("a.glb", 1, 2),
        ("a.usda", 1, 2),
        ("a.usdc", 1, 2),
        ("a.usdz", 1, 2),
        ("a.obj", 1, 1),
        ("a.stl", 1, 1),
        ("a.ply", 1, 1),
    ] {
        let saved = folder.save(&model, name, 0).0;
        let asset = saved.asset();
        let unit = match name {
            "a.glb" => 0.01f64,
            "a.stl" => 10.0,
            _ => 1.0,
        };
        assert_eq!((asset.prototypes.len(), asset.instances().count()), (meshes, instances), "{name}");
        assert_near([(Report::of_asset(asset).unwrap().volume / unit.powi(3)) as f32], [72.0], 1e-3);
    }
}

#[test]
fn glb_is_in_metres_with_y_up_and_stl_in_millimetres() {
    let folder = Folder::new();
    let model = folder.model("tall.usda", files::usda().replace("-2, 2, 2", "1, 1, 10"));
    assert_near(sides(&folder.save(&model, "a.glb", 0).0), [0.08, 0.2, 0.02], 1e-6);
    assert_near(sides(&folder.save(&model, "a.stl", 0).0), [80.0, 20.0, 200.0], 1e-6);
    let usd = folder.save(&model, "a.usdc", 0).0;
    assert_eq!(
        (sides(&usd), usd.asset().up, usd.asset().meters_per_unit),
        ([8.0, 2.0, 20.0], Some(Axis::Z), Some(0.01))
    );
    let mut asked = level(0);
    asked.writing.output_up = Some(Axis::Y);
    assert_near(sides(&folder.save_as(&model, "a.obj", &asked).0), [8.0, 20.0, 2.0], 1e-6);
}

#[test]
fn usd_keeps_a_cage_and_says_what_remains_of_a_level() {
    let folder = Folder::new();
    let mut continued = 0;
    for seed in 0..12 {
        let cage = random(seed, [Scheme::CatmullClark, Scheme::Loop][seed as usize % 2], Trouble::Sharp);
        let mut rules = cage.rules();
        rules.crease_method = Default::default();
        let cage = cage.with_rules(rules);
        let name = ["a.usda", "a.usdc", "a.usdz"][seed as usize % 3];
        let model = Model::new("cage", cage.clone(), &Default::default());
        let expected = subdivide(&cage, 3).unwrap();
        let saved = folder.save(&model, name, 0).0;
        let saved = &saved.asset().prototypes[0].mesh;
        assert_eq!((saved.rules(), subdivide(saved, 3).unwrap().positions()), (rules, expected.positions()));
        let halfway = folder.save(&model, name, 1).0.asset().prototypes[0].clone();
        if !halfway.is_polygonal {
            let rest = subdivide(&halfway.mesh, 2).unwrap();
            let near = Near::new(&expected, 1e-3);
            assert!(
                rest.topology()
                    .indices()
                    .iter()
                    .all(|&vertex| near.distance(rest.positions()[vertex as usize]) < 1e-5),
                "seed {seed}"
            );
            continued += 1;
        }
    }
    assert!(continued >= 3, "{continued}");
    let model = Model::new("cube", cube(), &Default::default());
    let mut limit = level(1);
    limit.refining.limit = true;
    let done = folder.save_as(&model, "a.usda", &limit).0.asset().prototypes[0].clone();
    assert!(done.is_polygonal && done.mesh.normals().is_some());
}

#[test]
fn a_mesh_with_no_scheme_is_left_unless_one_is_given() {
    let folder = Folder::new();
    let model = folder.model("mixed.usda", mixed_stage());
    let mut forced = level(2);
    let (saved, journal) = folder.save(&model, "a.obj", 2);
    assert!(
        saved.mesh().unwrap().topology().face_count() == 96 + 6
            && said(&journal).contains("--scheme")
            && journal.warnings.is_empty()
    );
    forced.rules.scheme = Some(Scheme::CatmullClark);
    assert_eq!(folder.save_as(&model, "a.obj", &forced).0.mesh().unwrap().topology().face_count(), 2 * 96);

    // The flat top of the one, and the middle of the other's.
    std::fs::write(folder.path("near.csv"), "x,y,z\n5.5,0.5,3\n").unwrap();
    let sampling =
        Sampling::new(Places::ClosestTo(folder.path("near.csv")), folder.path("out.ply"), SampleFormat::Ply);
    planish::sample(&model, &sampling, &Default::default(), &mut Journal::default())
        .unwrap()
        .commit()
        .unwrap();
    assert_near(folder::read(&sampling.path).mesh().unwrap().positions()[0], [5.5, 0.5, 1.0], 1e-4);
}

#[test]
fn a_tolerance_and_a_budget_hold_in_the_world() {
    let folder = Folder::new();
    let model = folder.model("stage.usda", files::usda().replace("[2.5]", "[10]"));
    let saved = folder.save_as(&model, "a.ply", &Fineness::Tolerance(Tolerance::Distance(0.01)).into()).0;
    let near = Near::new(saved.mesh().unwrap(), 0.05);
    let limit = subdivide_to_limit(model.mesh().unwrap(), 4).unwrap();
    let worst = limit.positions().iter().map(|&point| near.distance(point)).fold(0.0, f32::max);
    assert!((0.003..=0.01).contains(&worst), "{worst}");
    for model in [model, folder.model("mixed.usda", mixed_stage())] {
        let count = folder
            .save_as(&model, "a.ply", &Fineness::Triangles(5000).into())
            .0
            .mesh()
            .unwrap()
            .topology()
            .face_count();
        assert!((4750..=5000).contains(&count), "{count}");
    }
}

#[test]
fn objects_are_chosen_by_name_or_path() {
    let folder = Folder::new();
    folder.model("stage.usda", files::usda());
    folder.model(
        "two.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 9\no lid\nf 1 2 3\no pot\nf 4 2 1\nt crease 2/1/0 1 3 2\n",
    );
    let chosen = |name: &str, pattern: &str| {
        let mut reading = Reading::default();
        reading.object.push(pattern.to_owned());
        planish::read(folder.path(name), &reading)
    };
    for (pattern, count) in [("left", 1), ("/right/cube", 1), ("cube", 2), ("R*T", 1)] {
        assert_eq!(chosen("stage.usda", pattern).unwrap().asset().instances().count(), count, "{pattern}");
    }
    assert_eq!(chosen("stage.usda", "lef").unwrap_err().code.name(), "empty");
    let pot = chosen("two.obj", "pot").unwrap();
    assert_eq!(
        (
            pot.mesh().unwrap().positions().len(),
            sides(&pot),
            pot.mesh().unwrap().topology().creases()[0].vertices
        ),
        (3, [1.0, 0.0, 9.0], [1, 0])
    );
}

#[test]
fn packed_images_go_from_format_to_format() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(2, 2, [200, 9, 9].into()).save(folder.path("red.png")).unwrap();
    let mut model = folder.model("nodes.glb", files::glb());
    let png = std::fs::read(folder.path("red.png")).unwrap();
    let mut options = level(0);
    options.writing.texture = Some(folder.path("red.png"));
    model = folder.save_as(&model, "a.glb", &options).0;
    std::fs::remove_file(folder.path("red.png")).unwrap();
    for name in ["b.usdz", "c.obj", "d.glb", "e.usda", "f.glb"] {
        let (saved, journal) = folder.save(&model, name, 0);
        let texture = &saved.asset().prototypes[0].mesh.materials()[0].textures[&TextureSlot::Diffuse];
        assert_eq!(
            texture
                .packed
                .first()
                .map_or_else(|| std::fs::read(&texture.path).unwrap(), |tile| tile.bytes.to_vec()),
            png,
            "{name}"
        );
        assert!(journal.warnings.is_empty() && saved.journal().warnings.is_empty(), "{name}: {journal:?}");
        model = saved;
    }
}

#[test]
fn an_archive_counts_against_the_limit_before_it_is_unpacked() {
    let folder = Folder::new();
    folder.save(&folder.model("stage.usda", files::usda()), "a.usdz", 0);
    let mut bytes = std::fs::read(folder.path("a.usdz")).unwrap();
    // The size when unpacked, in the archive's directory.
    let at = bytes.windows(4).rposition(|word| word == b"PK\x01\x02").unwrap() + 24;
    bytes[at..at + 4].copy_from_slice(&2_000_000_000u32.to_le_bytes());
    std::fs::write(folder.path("a.usdz"), bytes).unwrap();
    let mut reading = Reading::default();
    reading.max_memory = Some(100 << 20);
    assert_eq!(planish::read(folder.path("a.usdz"), &reading).unwrap_err().code.name(), "too-large");
}

#[test]
fn interpolating_puts_the_surface_through_the_vertices() {
    let folder = Folder::new();
    let mut subdivision = level(0);
    subdivision.rules.interpolate = true;
    let moved = |cage| {
        let model = Model::new("cage", cage, &Default::default());
        folder.save_as(&model, "a.obj", &subdivision)
    };
    // A cube's corners have their limits at half their distance.
    assert_near(moved(cube()).0.mesh().unwrap().positions()[7], [2.0; 3], 1e-5);
    let jug = planish_obj::parse(planish_assets::JUG.as_bytes(), None).unwrap().mesh;
    let (cage, journal) = moved(jug.clone());
    let limit = subdivide_to_limit(cage.mesh().unwrap(), 4).unwrap();
    jug.positions()
        .iter()
        .zip(limit.positions())
        .for_each(|(&wanted, &found)| assert_near(found, wanted, 1e-4));
    assert!(journal.warnings.is_empty());
    let mut bent = cube().positions().to_vec();
    bent[0][0] = -2.0;
    assert_eq!(moved(cube().with_positions(bent).unwrap()).1.warnings[0].code.name(), "not-interpolated");
}

#[test]
fn a_printer_is_told_of_shrinking_of_quads_and_of_rounding() {
    let folder = Folder::new();
    let mut as_it_is = level(1);
    as_it_is.rules.scheme = Some(planish_mesh::Scheme::CatmullClark);
    let (_, journal) = folder.save_as(&folder.model("cube.stl", files::stl_binary()), "a.stl", &as_it_is);
    assert!(
        said(&journal).contains("--quads")
            && said(&journal).contains("less than the cage's; --interpolate")
            && journal.warnings.is_empty()
    );

    let rounded = folder.model("cad.stl", files::stl_text().replacen("1.000000e0", "1.000003e0", 1));
    assert_eq!(planish::closing_distance(rounded.asset()), Some(1e-5));
    assert!(said(&folder.save(&rounded, "a.stl", 0).1).contains("--weld-distance 0.00001"));
    let open = files::stl_text().replacen("1.000000e0", "1.1", 1);
    assert_eq!(planish::closing_distance(folder.model("open.stl", open).asset()), None);
}

#[test]
fn folds_in_a_flat_creased_face_are_counted() {
    let folder = Folder::new();
    let mut subdivision = level(3);
    subdivision.rules.sharpen_angle = Some(30.0);
    // A bracket in the shape of an L, with arms of some length, whose ends are a fan or one polygon.
    let fan: &[&[u32]] = &[&[0, 1, 2], &[0, 2, 3], &[0, 3, 4], &[0, 4, 5]];
    let [stubby, fanned, ngon] =
        [(2.0, fan), (10.0, fan), (10.0, &[&[0, 1, 2, 3, 4, 5]])].map(|(arm, end)| {
            let outline = [[0., 0.], [arm, 0.], [arm, 1.], [1., 1.], [1., arm], [0., arm]];
            let points = Vec::from_iter([0., 1.].into_iter().flat_map(|z| outline.map(|[x, y]| [x, y, z])));
            let sides = (0..6).map(|i| vec![i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6]);
            let both = end.iter().flat_map(|face| {
                [face.iter().map(|i| i + 6).collect(), face.iter().rev().copied().collect()]
            });
            let cage = planish_cages::mesh(points, sides.chain(both));
            let model = Model::new("cage", cage, &Default::default());
            folder.save_as(&model, "a.obj", &subdivision)
        });
    let folds = |(model, journal): (Model, Journal)| {
        let mesh = model.mesh().unwrap();
        let is_folded = |face: &&[u32]| {
            let heights = Vec::from_iter(face.iter().map(|&vertex| mesh.positions()[vertex as usize][2]));
            heights.iter().all(|height| (height - heights[0]).abs() < 1e-5)
                && (planish_mesh::vector_area(mesh.positions(), face).z > 0.0) != (heights[0] > 0.5)
        };
        let count = mesh.topology().faces().filter(is_folded).count();
        let told = Vec::from_iter(
            journal
                .warnings
                .iter()
                .filter(|warning| warning.code.name() == "folded-faces")
                .map(|warning| warning.count),
        );
        assert_eq!(told, Vec::from_iter((count > 0).then_some(count)));
        count
    };
    assert_eq!(folds(stubby), 0);
    assert!(folds(fanned) > 0 && folds(ngon) > 0);
}

#[test]
fn names_stay_text_in_usd() {
    let folder = Folder::new();
    let deep = "(".repeat(2000);
    // Each name, and what USD's grammar asks for between the quotes.
    let names = [
        ("lid (left)", "lid (left)"),
        ("C:\\new\\", r"C:\134new\134"),
        ("it's 2\"", r"it's 2\042"),
        ("a\"\"\"\n'''\0b", r"a\042\042\042 ''' b"),
        ("</a}>", "</a}>"),
        (&deep, &deep),
    ];
    for (name, written) in names {
        let mut asset = Asset::from(cube());
        asset.prototypes[0].instances[0] =
            planish_mesh::Node::new(None, &name.replace('/', "."), Default::default());
        let mesh = &mut asset.prototypes[0].mesh;
        let mut labels = Labels::default();
        labels.material = Some(0);
        let mut material = Material::new(name);
        material.textures.insert(TextureSlot::Diffuse, Texture::new(folder.path("a\0@@@.png")));
        *mesh =
            cube().with_materials(vec![material]).unwrap().with_parts(vec![Part::new(0..6, labels)]).unwrap();
        for (file, form) in
            [("a.usda", UsdForm::Text(folder.0.path())), ("a.usdc", UsdForm::Binary(folder.0.path()))]
        {
            let mut bytes = Vec::new();
            let losses = write_usd(&asset, form, &mut bytes).unwrap();
            assert!(matches!(losses[..], [Loss::Texture { .. }]), "{losses:?}");
            let line = format!("displayName = \"{written}\"\n");
            assert!(file == "a.usdc" || str::from_utf8(&bytes).unwrap().contains(&line), "{name}");
            let read = folder.model(file, bytes);
            assert_eq!(
                (read.mesh().unwrap().positions(), read.mesh().unwrap().materials().len()),
                (cube().positions(), 1),
                "{name}"
            );
        }
    }
}
