//! Getting close, creasing and comparing, with no window.

mod fixture;

use std::fs;

use glam::DVec3;
use planish_render::{Style, View};
use planish_scene::{Command, Handle};

use self::fixture::Fixture;

const SIZE: [u32; 2] = [320, 180];

fn text(mesh: &planish_mesh::Mesh) -> String {
    let mut text = Vec::new();
    planish_obj::write(mesh, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// A barrel of eight sides at level 2, with the rim at z = 1 selected, and one edge of that.
fn barrel() -> (Fixture, Handle) {
    let mut own = Fixture::new(&text(&planish_cages::cylinder(8)), |settings| {
        settings.subdivision.level = 2;
        settings.watch = true;
    });
    let edge = Handle::new(own.id(), 0, [9, 8]);
    own.run(Command::SelectLoop(edge)).unwrap();
    assert_eq!(own.scene.selection().len(), 8);
    (own, edge)
}

fn is_unsaved(own: &Fixture) -> bool {
    own.scene.objects().any(|object| object.1.has_unsaved_creases())
}

#[test]
#[ignore = "needs an adapter"]
fn each_change_of_sharpness_is_one_step_and_shows() {
    let (mut own, edge) = barrel();
    let smooth = own.picture();
    let drag = [1.0, 2.0, 4.0].map(Command::DragSharpness).into_iter().chain([Command::SetSharpness(3.0)]);
    drag.for_each(|command| own.scene.apply(command));
    let steps = [
        (Command::StepSharpness(0.5), 3.5),
        (Command::ToggleSharp, 10.0),
        (Command::StepSharpness(0.5), 10.0),
        (Command::ToggleSharp, 0.0),
    ];
    let undone = [10.0, 3.5, 3.0, 0.0, 0.0].map(|value| (Command::Undo, value));
    for (command, expected) in steps.into_iter().chain(undone) {
        own.run(command).unwrap();
        assert_eq!(own.scene.sharpness(&[edge]), [expected]);
        assert_eq!(own.picture() == smooth, expected == 0.0);
    }
    assert!(!is_unsaved(&own) && own.scene.steps() == [0, 4]);
    own.run(Command::Redo).and(own.run(Command::SetSharpness(f32::NAN))).unwrap();
    assert!(is_unsaved(&own) && own.scene.steps() == [2, 0] && own.scene.sharpness(&[edge]) == [0.0]);
}

#[test]
#[ignore = "needs an adapter"]
fn creases_are_saved_exported_and_carried_to_the_next_save() {
    let (mut own, edge) = barrel();
    own.run(Command::ToggleSharp).unwrap();
    let [cage, stage, smooth, refused] =
        ["a.obj", "a.usdc", "b.obj", "a.glb"].map(|name| own.folder.path().join(name));
    assert_eq!(own.run(Command::SaveCage(own.id(), refused)), Err("bad-format"));
    assert!(is_unsaved(&own));
    for path in [cage, stage] {
        own.run(Command::SaveCage(own.id(), path.clone())).unwrap();
        let saved = planish::read(&path, &Default::default()).unwrap();
        let creases = saved.mesh().unwrap().topology().creases();
        assert!(
            creases.len() == 8
                && creases
                    .iter()
                    .all(|crease| crease.sharpness == 10.0 && crease.vertices.iter().all(|&end| end >= 8))
        );
    }
    // A sharp rim keeps its cap where it is.
    own.run(Command::Export(own.id(), smooth.clone(), Default::default())).unwrap();
    assert!(
        (planish_obj::read(smooth).unwrap().mesh.bounds().unwrap()[1][2] - 1.0).abs() < 1e-6
            && !is_unsaved(&own)
    );

    // The next save has a new first vertex, so that every index has moved, and lacks one corner of the rim.
    let old = planish_cages::cylinder(8);
    let faces = old
        .topology()
        .faces()
        .map(|face| Vec::from_iter(face.iter().filter(|&&vertex| vertex != 12).map(|vertex| vertex + 1)));
    fs::write(&own.path, text(&planish_cages::mesh([&[[0.0; 3]], old.positions()].concat(), faces))).unwrap();
    let moved = Handle::new(own.id(), 0, [9, 10]);
    own.until(|scene| scene.selection().len() == 6 && !scene.is_busy());
    assert_eq!(own.scene.sharpness(&[edge, moved]), [0.0, 10.0]);
    assert!(
        own.scene
            .take_news()
            .warnings
            .iter()
            .any(|warning| (warning.code.name(), warning.count) == ("creases-lost", 2))
    );
    for (command, expected) in [(Command::Undo, 0.0), (Command::Redo, 10.0)] {
        own.run(command).unwrap();
        assert_eq!(own.scene.sharpness(&[moved]), [expected]);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn what_is_on_no_cage_is_not_selected() {
    let (mut own, edge) = barrel();
    let others =
        [(0, [0, 4]), (0, [0, 99]), (3, [0, 1])].map(|(cage, ends)| Handle::new(own.id(), cage, ends));
    own.run(Command::Select([&others[..], &[edge]].concat())).unwrap();
    assert_eq!(Vec::from_iter(own.scene.selection()), [&edge]);
    own.run(Command::SelectAll).and(own.run(Command::ToggleSelected(edge))).unwrap();
    assert_eq!(own.scene.selection().len(), 23);
}

#[test]
#[ignore = "needs an adapter"]
fn pointing_finds_the_near_side_and_zooming_never_passes_it() {
    for is_orthographic in [false, true] {
        let mut own = Fixture::new(&text(&planish_cages::cube()), |_| ());
        own.scene.camera.orthographic = is_orthographic;
        own.run(Command::Look(View::Front)).unwrap();
        let at = |point| {
            own.scene.handle_at(own.scene.camera.project(point, SIZE), SIZE).map(|handle| handle.vertices)
        };
        assert_eq!(
            [[1.0, 1.0, 1.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0]].map(at),
            [Some([7, 7]), Some([6, 7]), None]
        );
        assert_eq!(at([0.0, 1.0, -1.0]), is_orthographic.then_some([6, 7]));

        let point = [0.6, -0.3, 1.0];
        let place = own.scene.camera.project(point, SIZE);
        let first = own.scene.camera.distance;
        for _ in 0..40 {
            own.scene.zoom_at(place, SIZE, 1.6).unwrap();
            let found = own.scene.point_at(place, SIZE).unwrap().unwrap();
            assert!(DVec3::from(found).distance(point.into()) < 1e-3, "{found:?}");
        }
        assert!(own.scene.camera.distance < first / 1000.0);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn problems_are_listed_and_looked_at_from_outside() {
    let (mut own, _) = barrel();
    let flaws = own.scene.objects().next().unwrap().1.flaws().to_vec();
    assert_eq!(
        Vec::from_iter(flaws.iter().map(|own| (&*own.kind, own.places.len()))),
        [("Poles of 3 edges", 16), ("N-gons", 2)]
    );
    for &(cage, vertices) in &flaws[0].places {
        let handle = Handle::new(own.id(), cage, vertices);
        own.scene.camera = own.scene.camera_at(handle).unwrap();
        assert_eq!(
            (own.scene.handle_at([160.0, 90.0], SIZE), own.scene.valence(handle)),
            (Some(handle), Some([3; 2]))
        );
    }
}

#[test]
#[ignore = "needs an adapter"]
fn versions_have_their_own_colours_and_are_measured_from_one_another() {
    let sheet = |z: f32| format!("v -1 -1 {z}\nv 1 -1 {z}\nv 1 1 {z}\nv -1 1 {z}\nf 1 2 3 4\n");
    let mut own = Fixture::new(&sheet(0.0), |settings| settings.subdivision.level = 1);
    let other = own.folder.path().join("other.obj");
    fs::write(&other, sheet(0.25)).unwrap();
    own.run(Command::Open(vec![own.path.clone(), other.clone()]))
        .and(own.run(Command::Look(View::Front)))
        .unwrap();
    // In a smaller picture, the legend would cover the middle.
    let middle = |own: &mut Fixture, command| {
        own.run(command).map(|()| own.scene.picture(SIZE).unwrap()).unwrap()[90 * 320 + 160]
    };
    let camera = own.scene.camera;
    let [first, second, again] = [(); 3].map(|()| middle(&mut own, Command::NextAlone));
    assert!(
        first[0] > first[2] + 40
            && second[2] > second[0] + 40
            && again == first
            && own.scene.camera == camera
    );

    let mut settings = own.scene.settings().clone();
    settings.display.style = Style::Distance;
    settings.reference = Some(other);
    let [behind, same] =
        [Command::Set(Box::new(settings)), Command::NextAlone].map(|command| middle(&mut own, command));
    assert!(
        own.scene.range() == Some(0.3) && behind[2] > behind[0] + 100 && same[0].abs_diff(same[2]) < 12,
        "{behind:?} {same:?}"
    );
}

#[test]
#[ignore = "needs an adapter"]
fn a_dense_cage_that_is_small_on_screen_looks_as_its_level_does() {
    let dense = planish_subdiv::subdivide(&planish_cages::cube(), 7).unwrap();
    let mut own = Fixture::new(&text(&dense), |settings| settings.subdivision.level = 1);
    let coarse = own.picture();
    let counts = own.scene.statistics().unwrap();
    let mut settings = own.scene.settings().clone();
    settings.detail = planish_scene::Detail::Full;
    own.run(Command::Set(Box::new(settings))).unwrap();
    let full = own.picture();
    let all = own.scene.statistics().unwrap();
    let error: u32 = coarse.iter().zip(&full).map(|(a, b)| u32::from(a[1].abs_diff(b[1]))).sum();
    assert!(error < 64 * 36 / 3 && counts.faces == all.faces && 3 * counts.bytes < all.bytes, "{error}");
}

#[test]
#[ignore = "needs an adapter"]
fn the_edits_outlive_a_lost_device() {
    let (mut own, edge) = barrel();
    own.run(Command::SelectLoop(edge)).and(own.run(Command::ToggleSharp)).unwrap();
    let before = own.picture();
    own.scene.gpu().device().destroy();
    assert!(own.scene.picture([64, 36]).is_err_and(|problem| problem.code.name() == "gpu"));
    assert_eq!(own.run(Command::StepLevel(1)), Err("gpu"));
    own.scene.move_to(planish_gpu::Gpu::open().unwrap());
    assert!(own.scene.wait().is_ok() && own.picture() == before && own.scene.sharpness(&[edge]) == [10.0]);
}
