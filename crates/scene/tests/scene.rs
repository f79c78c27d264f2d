//! The application, driven by commands with no window.

mod fixture;

use std::fs;

use planish::{Backend, Normals};
use planish_assets::{CUBE, JUG, STAR};
use planish_mesh::{Axis, Scheme};
use planish_normals::Source;
use planish_render::{Mode, Style, View};
use planish_scene::{Command, Detail, Scene};

use self::fixture::Fixture;

#[test]
#[ignore = "needs an adapter"]
fn the_old_level_stays_the_latest_request_wins_and_made_levels_return_at_once() {
    let mut fixture = Fixture::new(CUBE, |_| ());
    [1, 1, 1, 1, -1].into_iter().for_each(|step| fixture.scene.apply(Command::StepLevel(step)));
    assert_eq!(fixture.scene.title(), "cage.obj - level 0 - 6 faces - planish");
    fixture.scene.wait().unwrap();
    assert_eq!(fixture.scene.title(), "cage.obj - level 3 - 384 faces - planish");
    for level in [0, 3] {
        fixture.scene.apply(Command::SetLevel(level));
        assert_eq!((fixture.scene.is_busy(), fixture.scene.statistics().unwrap().level), (false, level));
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_request_that_fails_leaves_the_level_on_screen() {
    let mut fixture = Fixture::new(CUBE, |settings| {
        settings.reading.max_memory = Some(20 << 20);
        settings.detail = Detail::Full;
    });
    fixture.run(Command::SetLevel(2)).unwrap();
    assert_eq!(fixture.run(Command::SetLevel(10)), Err("too-large"));
    let mut settings = fixture.scene.settings().clone();
    settings.subdivision.rules.scheme = Some(Scheme::Loop);
    assert_eq!(fixture.run(Command::Set(settings.into())), Err("not-triangles"));
    assert_eq!(fixture.run(Command::Open(vec!["missing.obj".into()])), Err("io"));
    fixture.run(Command::StepLevel(1)).unwrap();
    assert_eq!(fixture.scene.title(), "cage.obj - level 3 - 384 faces - planish");
}

#[test]
#[ignore = "needs an adapter"]
fn the_gpu_backend_refuses_loop_and_says_so() {
    let mut fixture =
        Fixture::new(STAR, |settings| settings.subdivision.refining.backend = Some(Backend::Gpu));
    fixture.run(Command::SetLevel(1)).unwrap();
    assert!(fixture.scene.statistics().unwrap().is_from_gpu);
    let mut settings = fixture.scene.settings().clone();
    settings.subdivision.rules.scheme = Some(Scheme::Loop);
    assert_eq!(fixture.run(Command::Set(settings.into())), Err("gpu"));
}

#[test]
#[ignore = "needs an adapter"]
fn watching_follows_good_saves_and_outlives_bad_ones() {
    let mut fixture = Fixture::new(CUBE, |settings| (settings.watch, settings.subdivision.level) = (true, 1));
    fixture.scene.camera.orbit(10.0, 5.0);
    let camera = fixture.scene.camera;
    let other = fixture.folder.path().join("cage.tmp");
    let has_faces = |faces| move |scene: &Scene| scene.statistics().unwrap().faces == faces;
    fs::write(&other, STAR).and_then(|()| fs::rename(&other, &fixture.path)).unwrap();
    fixture.until(has_faces(180));
    for (text, code) in [("v 0 0 0\nf 1 2 3\n", "bad-index"), ("", "empty")] {
        fs::write(&fixture.path, text).unwrap();
        fixture.until(|scene| scene.error().is_some_and(|error| error.code.name() == code));
        assert!(has_faces(180)(&fixture.scene));
    }
    fs::write(&fixture.path, CUBE).unwrap();
    fixture.until(has_faces(24));
    assert_eq!((fixture.scene.error(), fixture.scene.camera), (None, camera));
}

#[test]
#[ignore = "needs an adapter"]
fn exports_and_screenshots_spare_what_is_there() {
    let mut fixture = Fixture::new(CUBE, |settings| settings.subdivision.level = 3);
    let name = fixture.scene.export_name(fixture.id()).unwrap();
    assert_eq!(name, fixture.folder.path().join("cage-level3.obj"));
    let sized = planish_scene::Export { fineness: None, size: Some((2.0, 0.0254)) };
    let printed = fixture.folder.path().join("two-inches.3mf");
    fixture.run(Command::Export(fixture.id(), printed.clone(), sized)).unwrap();
    let longest = planish::read(printed, &Default::default()).unwrap().asset().sides().max_element();
    assert!((longest - 50.8).abs() < 1e-4, "{longest}");
    let solid = fixture.folder.path().join("solid.step");
    fixture.run(Command::Export(fixture.id(), solid.clone(), Default::default())).unwrap();
    assert_eq!(std::fs::read_to_string(solid).unwrap().matches("ADVANCED_FACE").count(), 6);
    fixture.run(Command::Export(fixture.id(), name.clone(), Default::default())).unwrap();
    assert_eq!(planish_obj::read(name).unwrap().mesh.topology().face_count(), 384);
    assert_eq!(
        fixture.run(Command::Export(fixture.id(), fixture.path.clone(), Default::default())),
        Err("replaces-input")
    );
    for name in ["cage-001.png", "cage-002.png"] {
        assert!(fixture.scene.screenshot(fixture.folder.path(), [8, 8]).unwrap().ends_with(name));
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_group_can_be_hidden_and_an_object_can_have_its_own_normals() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\ng left\nf 1 2 3\ng right\nf 2 4 3\n";
    let mut fixture = Fixture::new(text, |settings| settings.display.background = [0.0; 4]);
    let mut covered = Vec::new();
    for (group, is_visible) in [("left", false), ("right", false), ("left", true), ("right", true)] {
        fixture.run(Command::SetVisible(fixture.id(), Some(group.into()), is_visible)).unwrap();
        covered.push(fixture.picture().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>());
    }
    assert!(covered[1] == 0.0 && covered[0] > 100.0 && (covered[0] + covered[2] - covered[3]).abs() < 1.0);

    let lit = fixture.picture()[18 * 64 + 32];
    let mut unlit = Normals::default();
    unlit.source = Source::None;
    fixture.run(Command::SetNormals(fixture.id(), Some(unlit))).unwrap();
    // Three quarters of the clay's red, in sRGB.
    assert!(fixture.picture()[18 * 64 + 32][0].abs_diff(194) <= 1 && lit[0].abs_diff(194) > 3);
}

#[test]
#[ignore = "needs an adapter"]
fn a_new_up_axis_is_framed_afresh() {
    let mut fixture = Fixture::new("v 0 0 0\nv 1 0 0\nv 0 0 9\nf 1 2 3\n", |_| ());
    fixture.run(Command::Look(View::Front)).unwrap();
    let end_on = fixture.scene.camera.distance;
    fixture.run(Command::SetUp(Axis::Z)).unwrap();
    // Standing nine units tall, it needs more room than it did lying toward the camera.
    assert!(fixture.scene.camera.distance > 1.5 * end_on);
}

#[test]
#[ignore = "needs an adapter"]
fn auto_detail_looks_like_every_face_whole_or_zoomed_in() {
    for (style, most) in [(Style::Material, 0.3), (Style::UvChecker, 0.3), (Style::Zebra, 0.7)] {
        let mut fixtures = [Detail::Auto, Detail::Full].map(|detail| {
            Fixture::new(JUG, |settings| {
                settings.detail = detail;
                settings.subdivision.level = 5;
                settings.display.style = style;
            })
        });
        for zoom in [1.0, 6.0] {
            let [auto, full] = fixtures.each_mut().map(|fixture| {
                fixture.scene.camera.zoom(zoom);
                fixture.scene.picture([640, 360]).unwrap().into_flattened()
            });
            let sum: u64 = auto.iter().zip(&full).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
            let mean = sum as f64 / (640.0 * 360.0 * 3.0);
            assert!(0.0 < mean && mean < most, "{style:?} at {zoom}: {mean}");
        }
        let [auto, full] = fixtures.map(|fixture| fixture.scene.statistics().unwrap());
        assert_eq!((auto.faces, auto.vertices), (full.faces, full.vertices));
    }
}

#[test]
#[ignore = "needs an adapter"]
fn any_level_is_drawn_and_a_window_never_waits_for_detail() {
    let mut fixture =
        Fixture::new(CUBE, |settings| (settings.interactive, settings.display.mode) = (true, Mode::Line));
    fixture.run(Command::SetLevel(15)).unwrap();
    assert_eq!(fixture.scene.title(), "cage.obj - level 15 - 6,442,450,944 faces - planish");
    assert!(fixture.scene.statistics().unwrap().hides_edges);
    assert_eq!(
        fixture.run(Command::Export(fixture.id(), fixture.folder.path().join("a.ply"), Default::default())),
        Err("too-large")
    );

    fixture.run(Command::SetLevel(7)).unwrap();
    let target = fixture.scene.target([1280, 720]).unwrap();
    let gpu = fixture.scene.gpu().clone();
    let mut frame = |change: fn(&mut Scene)| {
        change(&mut fixture.scene);
        fixture.scene.draw(&mut gpu.device().create_command_encoder(&Default::default()), &target).unwrap();
        let is_busy = fixture.scene.is_busy();
        fixture.scene.wait().unwrap();
        (is_busy, fixture.scene.statistics().unwrap().hides_edges)
    };
    assert_eq!(frame(|scene| scene.camera.orbit(5.0, 0.0)), (false, true));
    let close = |scene: &mut Scene| {
        scene.camera.orthographic = true;
        scene.camera.zoom(20.0)
    };
    assert_eq!([frame(close), frame(|_| ())], [(true, false), (false, false)]);
}

#[test]
#[ignore = "needs an adapter"]
fn a_stage_opens_at_its_own_level_and_axis_and_its_layers_are_watched() {
    let mut fixture = Fixture::new(CUBE, |settings| {
        settings.takes_level = true;
        settings.takes_up = true;
        settings.watch = true;
    });
    let root = fixture.folder.path().join("root.usda");
    let layer = fixture.folder.path().join("layer.usda");
    fs::write(&root, "#usda 1.0\n(\nupAxis = \"Z\"\nsubLayers = [@layer.usda@]\n)\n").unwrap();
    fs::write(&layer, planish_cages::files::usda()).unwrap();
    fixture.run(Command::Open(vec![root])).unwrap();
    assert_eq!(
        (&*fixture.scene.title(), fixture.scene.camera.up),
        ("root.usda - level 2 - 192 faces - planish", Axis::Z)
    );
    assert_eq!(
        Vec::from_iter(fixture.scene.objects().flat_map(|(_, object)| object.groups())),
        ["left/cube", "right/cube"]
    );
    fs::write(&layer, planish_cages::files::usda().replace("def Xform \"left", "over \"left")).unwrap();
    fixture.until(|scene| scene.statistics().unwrap().faces == 96);
}

#[test]
#[ignore = "needs an adapter"]
fn an_export_is_turned_from_the_chosen_up_axis() {
    let mut fixture = Fixture::new("v 0 0 0\nv 1 0 0\nv 0 0 5\nf 1 2 3\n", |_| ());
    let out = fixture.folder.path().join("out.obj");
    fixture.run(Command::SetUp(Axis::Z)).unwrap();
    fixture.run(Command::Export(fixture.id(), out.clone(), Default::default())).unwrap();
    assert_eq!(planish_obj::read(out).unwrap().mesh.positions()[2], [0.0, 5.0, 0.0]);
}
