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
    let mut fixture = Fixture::new(&text(&planish_cages::cylinder(8)), |settings| {
        settings.subdivision.level = 2;
        settings.watch = true;
    });
    let edge = Handle::new(fixture.id(), 0, [9, 8]);
    fixture.run(Command::SelectLoop(edge)).unwrap();
    assert_eq!(fixture.scene.selection().len(), 8);
    (fixture, edge)
}

fn is_unsaved(fixture: &Fixture) -> bool {
    fixture.scene.objects().any(|object| object.1.has_unsaved_creases())
}

#[test]
#[ignore = "needs an adapter"]
fn each_change_of_sharpness_is_one_step_and_shows() {
    let (mut fixture, edge) = barrel();
    let smooth = fixture.picture();
    let drag = [1.0, 2.0, 4.0].map(Command::DragSharpness).into_iter().chain([Command::SetSharpness(3.0)]);
    drag.for_each(|command| fixture.scene.apply(command));
    let steps = [
        (Command::StepSharpness(0.5), 3.5),
        (Command::ToggleSharp, 10.0),
        (Command::StepSharpness(0.5), 10.0),
        (Command::ToggleSharp, 0.0),
    ];
    let undone = [10.0, 3.5, 3.0, 0.0, 0.0].map(|value| (Command::Undo, value));
    for (command, expected) in steps.into_iter().chain(undone) {
        fixture.run(command).unwrap();
        assert_eq!(fixture.scene.sharpness(&[edge]), [expected]);
        assert_eq!(fixture.picture() == smooth, expected == 0.0);
    }
    assert!(!is_unsaved(&fixture) && fixture.scene.steps() == [0, 4]);
    fixture.run(Command::Redo).and(fixture.run(Command::SetSharpness(f32::NAN))).unwrap();
    assert!(
        is_unsaved(&fixture) && fixture.scene.steps() == [2, 0] && fixture.scene.sharpness(&[edge]) == [0.0]
    );
}

#[test]
#[ignore = "needs an adapter"]
fn creases_are_saved_exported_and_carried_to_the_next_save() {
    let (mut fixture, edge) = barrel();
    fixture.run(Command::ToggleSharp).unwrap();
    let [cage, stage, smooth, refused] =
        ["a.obj", "a.usdc", "b.obj", "a.glb"].map(|name| fixture.folder.path().join(name));
    assert_eq!(fixture.run(Command::SaveCage(fixture.id(), refused)), Err("bad-format"));
    assert!(is_unsaved(&fixture));
    for path in [cage, stage] {
        fixture.run(Command::SaveCage(fixture.id(), path.clone())).unwrap();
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
    fixture.run(Command::Export(fixture.id(), smooth.clone(), Default::default())).unwrap();
    assert!(
        (planish_obj::read(smooth).unwrap().mesh.bounds().unwrap()[1][2] - 1.0).abs() < 1e-6
            && !is_unsaved(&fixture)
    );

    // The next save has a new first vertex, so that every index has moved, and lacks one corner of the rim.
    let old = planish_cages::cylinder(8);
    let faces = old
        .topology()
        .faces()
        .map(|face| Vec::from_iter(face.iter().filter(|&&vertex| vertex != 12).map(|vertex| vertex + 1)));
    fs::write(&fixture.path, text(&planish_cages::mesh([&[[0.0; 3]], old.positions()].concat(), faces)))
        .unwrap();
    let moved = Handle::new(fixture.id(), 0, [9, 10]);
    fixture.until(|scene| scene.selection().len() == 6 && !scene.is_busy());
    assert_eq!(fixture.scene.sharpness(&[edge, moved]), [0.0, 10.0]);
    assert!(
        fixture
            .scene
            .take_news()
            .warnings
            .iter()
            .any(|warning| (warning.code.name(), warning.count) == ("creases-lost", 2))
    );
    for (command, expected) in [(Command::Undo, 0.0), (Command::Redo, 10.0)] {
        fixture.run(command).unwrap();
        assert_eq!(fixture.scene.sharpness(&[moved]), [expected]);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn what_is_on_no_cage_is_not_selected() {
    let (mut fixture, edge) = barrel();
    let others =
        [(0, [0, 4]), (0, [0, 99]), (3, [0, 1])].map(|(cage, ends)| Handle::new(fixture.id(), cage, ends));
    fixture.run(Command::Select([&others[..], &[edge]].concat())).unwrap();
    assert_eq!(Vec::from_iter(fixture.scene.selection()), [&edge]);
    fixture.run(Command::SelectAll).and(fixture.run(Command::ToggleSelected(edge))).unwrap();
    assert_eq!(fixture.scene.selection().len(), 23);
}

#[test]
#[ignore = "needs an adapter"]
fn pointing_finds_the_near_side_and_zooming_never_passes_it() {
    for is_orthographic in [false, true] {
        let mut fixture = Fixture::new(&text(&planish_cages::cube()), |_| ());
        fixture.scene.camera.orthographic = is_orthographic;
        fixture.run(Command::Look(View::Front)).unwrap();
        let at = |point| {
            fixture
                .scene
                .handle_at(fixture.scene.camera.project(point, SIZE), SIZE)
                .map(|handle| handle.vertices)
        };
        assert_eq!(
            [[1.0, 1.0, 1.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0]].map(at),
            [Some([7, 7]), Some([6, 7]), None]
        );
        assert_eq!(at([0.0, 1.0, -1.0]), is_orthographic.then_some([6, 7]));

        let point = [0.6, -0.3, 1.0];
        let place = fixture.scene.camera.project(point, SIZE);
        let first = fixture.scene.camera.distance;
        for _ in 0..40 {
            fixture.scene.zoom_at(place, SIZE, 1.6).unwrap();
            let found = fixture.scene.point_at(place, SIZE).unwrap().unwrap();
            assert!(DVec3::from(found).distance(point.into()) < 1e-3, "{found:?}");
        }
        assert!(fixture.scene.camera.distance < first / 1000.0);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn problems_are_listed_and_looked_at_from_outside() {
    let (mut fixture, _) = barrel();
    let flaws = fixture.scene.objects().next().unwrap().1.flaws().to_vec();
    assert_eq!(
        Vec::from_iter(flaws.iter().map(|fixture| (&*fixture.kind, fixture.places.len()))),
        [("Poles of 3 edges", 16), ("N-gons", 2)]
    );
    for &(cage, vertices) in &flaws[0].places {
        let handle = Handle::new(fixture.id(), cage, vertices);
        fixture.scene.camera = fixture.scene.camera_at(handle).unwrap();
        assert_eq!(
            (fixture.scene.handle_at([160.0, 90.0], SIZE), fixture.scene.valence(handle)),
            (Some(handle), Some([3; 2]))
        );
    }
}

#[test]
#[ignore = "needs an adapter"]
fn versions_have_their_own_colours_and_are_measured_from_one_another() {
    let sheet = |z: f32| format!("v -1 -1 {z}\nv 1 -1 {z}\nv 1 1 {z}\nv -1 1 {z}\nf 1 2 3 4\n");
    let mut fixture = Fixture::new(&sheet(0.0), |settings| settings.subdivision.level = 1);
    let other = fixture.folder.path().join("other.obj");
    fs::write(&other, sheet(0.25)).unwrap();
    fixture
        .run(Command::Open(vec![fixture.path.clone(), other.clone()]))
        .and(fixture.run(Command::Look(View::Front)))
        .unwrap();
    // In a smaller picture, the legend would cover the middle.
    let middle = |fixture: &mut Fixture, command| {
        fixture.run(command).map(|()| fixture.scene.picture(SIZE).unwrap()).unwrap()[90 * 320 + 160]
    };
    let camera = fixture.scene.camera;
    let [first, second, again] = [(); 3].map(|()| middle(&mut fixture, Command::NextAlone));
    assert!(
        first[0] > first[2] + 40
            && second[2] > second[0] + 40
            && again == first
            && fixture.scene.camera == camera
    );

    let mut settings = fixture.scene.settings().clone();
    settings.display.style = Style::Distance;
    settings.reference = Some(other);
    let [behind, same] =
        [Command::Set(Box::new(settings)), Command::NextAlone].map(|command| middle(&mut fixture, command));
    assert!(
        fixture.scene.range() == Some(0.3) && behind[2] > behind[0] + 100 && same[0].abs_diff(same[2]) < 12,
        "{behind:?} {same:?}"
    );
}

#[test]
#[ignore = "needs an adapter"]
fn a_dense_cage_that_is_small_on_screen_looks_as_its_level_does() {
    let dense = planish_subdiv::subdivide(&planish_cages::cube(), 7).unwrap();
    let mut fixture = Fixture::new(&text(&dense), |settings| settings.subdivision.level = 1);
    let coarse = fixture.picture();
    let counts = fixture.scene.statistics().unwrap();
    let mut settings = fixture.scene.settings().clone();
    settings.detail = planish_scene::Detail::Full;
    fixture.run(Command::Set(Box::new(settings))).unwrap();
    let full = fixture.picture();
    let all = fixture.scene.statistics().unwrap();
    let error: u32 = coarse.iter().zip(&full).map(|(a, b)| u32::from(a[1].abs_diff(b[1]))).sum();
    assert!(error < 64 * 36 / 3 && counts.faces == all.faces && 3 * counts.bytes < all.bytes, "{error}");
}

#[test]
#[ignore = "needs an adapter"]
fn the_edits_outlive_a_lost_device() {
    let (mut fixture, edge) = barrel();
    fixture.run(Command::SelectLoop(edge)).and(fixture.run(Command::ToggleSharp)).unwrap();
    let before = fixture.picture();
    fixture.scene.gpu().device().destroy();
    assert!(fixture.scene.picture([64, 36]).is_err_and(|problem| problem.code.name() == "gpu"));
    assert_eq!(fixture.run(Command::StepLevel(1)), Err("gpu"));
    fixture.scene.move_to(planish_gpu::Gpu::open().unwrap());
    assert!(
        fixture.scene.wait().is_ok()
            && fixture.picture() == before
            && fixture.scene.sharpness(&[edge]) == [10.0]
    );
}
