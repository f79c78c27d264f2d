//! Which edges are inked, against what rays through the geometry say.

use glam::{DAffine3, DVec3};
use planish_cages::{cube, mesh};
use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_render::{Camera, Display, Frame, Mode, Object, Renderer};

const SIZE: [u32; 2] = [400, 300];

/// Two cubes that overlap on screen from most sides.
fn placements(scale: f64) -> [DAffine3; 2] {
    let first = DAffine3::from_scale(DVec3::splat(scale));
    [
        first,
        first
            * DAffine3::from_translation(DVec3::new(1.1, 0.6, 1.9))
            * DAffine3::from_scale(DVec3::splat(0.7)),
    ]
}

/// Whether the way from a point to the eye passes through the inside of a cube.
fn is_hidden(point: DVec3, camera: &Camera, cubes: &[DAffine3]) -> bool {
    let azimuth = camera.azimuth.to_radians();
    let elevation = camera.elevation.to_radians();
    let back = DVec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos());
    let way = back * camera.distance
        + if camera.orthographic { DVec3::ZERO } else { DVec3::from(camera.target) - point };
    cubes.iter().any(|cube| {
        let [a, b] = [-0.9999, 0.9999].map(|side| (cube.transform_point3(DVec3::splat(side)) - point) / way);
        a.min(b).max_element().max(0.0) < a.max(b).min_element()
    })
}

/// Places in the picture all along the edges, each with whether it is hidden.
fn samples(camera: &Camera, cubes: &[DAffine3]) -> Vec<([f64; 2], bool)> {
    let cube = cube();
    let ends = cubes.iter().flat_map(|place| {
        cube.topology().edges().map(|edge| {
            edge.vertices.map(|v| {
                DVec3::from(
                    place
                        .transform_point3(glam::Vec3::from(cube.positions()[v as usize]).as_dvec3())
                        .to_array(),
                )
            })
        })
    });
    let points = ends.flat_map(|[a, b]| (0..=200).map(move |step| a.lerp(b, f64::from(step) / 200.0)));
    points.map(|point| (camera.project(point.into(), SIZE), is_hidden(point, camera, cubes))).collect()
}

fn alpha(pixels: &[[u8; 4]], [x, y]: [f64; 2]) -> u8 {
    pixels[y as usize * SIZE[0] as usize + x as usize][3]
}

fn transparent(mode: Mode) -> Display {
    let mut display = Display::default();
    display.mode = mode;
    display.background = [0.0; 4];
    display
}

#[test]
#[ignore = "needs an adapter"]
fn visible_edges_are_inked_and_hidden_ones_are_not_in_either_order() {
    let gpu = Gpu::open().unwrap();
    let on_gpu = GpuMesh::upload(gpu.device(), &cube(), Edges::With).unwrap();
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    for view in 0..18 {
        let cubes = placements([1.0, 1e-4, 1e5][view % 3]);
        let mut camera = Camera::default();
        camera.azimuth = 13.0 + 41.0 * view as f64;
        camera.elevation = [24.0, -35.0, 7.0, 62.0][view % 4];
        camera.orthographic = view % 5 == 0;
        let corners = cubes.map(|place| {
            cube()
                .positions()
                .iter()
                .map(|&p| place.transform_point3(glam::Vec3::from(p).as_dvec3()).to_array())
                .collect::<Vec<_>>()
        });
        let camera = camera.framing(corners.concat().into_iter(), 4.0 / 3.0);
        let mut picture = |mode, order: [usize; 2]| {
            let mut frame = Frame::new(camera, transparent(mode));
            frame.objects = vec![Object::new(&on_gpu); 2];
            frame.objects[0].placement = cubes[order[0]];
            frame.objects[1].placement = cubes[order[1]];
            renderer.image(&frame, SIZE).unwrap()
        };
        let lines = [[0, 1], [1, 0]].map(|order| picture(Mode::Line, order));
        let wire = picture(Mode::Wire, [0, 1]);

        let samples = samples(&camera, &cubes);
        let mut checked = [0, 0];
        for &(place, hidden) in &samples {
            assert!(alpha(&wire, place) > 80, "view {view}: the wire is broken at {place:?}");
            // Where a hidden edge meets a visible one, a pixel shows both.
            if samples
                .iter()
                .any(|other| other.1 != hidden && (other.0[0] - place[0]).hypot(other.0[1] - place[1]) < 4.0)
            {
                continue;
            }
            checked[usize::from(hidden)] += 1;
            for alpha in lines.iter().map(|pixels| alpha(pixels, place)) {
                assert!(if hidden { alpha == 0 } else { alpha > 80 }, "view {view}: {alpha} at {place:?}");
            }
        }
        assert!(checked.iter().all(|&count| count > 200), "view {view}: {checked:?}");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_quad_shows_no_diagonal_and_is_lit_from_behind_too() {
    let gpu = Gpu::open().unwrap();
    let normals = planish_mesh::Attribute::per_vertex(vec![[0.0, 0.0, 1.0]; 4]);
    let bent = mesh(vec![[-1., -1., 0.], [1., -1., 0.3], [1., 1., 0.], [-1., 1., 0.3]], [[0, 1, 2, 3]]);
    let on_gpu =
        GpuMesh::upload(gpu.device(), &bent.with_normals(Some(normals)).unwrap(), Edges::With).unwrap();
    let middle = |mode, azimuth| {
        let mut frame = Frame::new(Camera::default(), transparent(mode));
        frame.camera.azimuth = azimuth;
        frame.camera.elevation = 0.0;
        frame.objects = vec![Object::new(&on_gpu)];
        Renderer::new(gpu.device(), gpu.queue()).image(&frame, SIZE).unwrap()[150 * 400 + 200]
    };
    assert_eq!(middle(Mode::Wire, 0.0), [0; 4]);
    assert_eq!(middle(Mode::Solid, 180.0), middle(Mode::Solid, 0.0));
    assert!(middle(Mode::Solid, 0.0)[0] > 128);
}

#[test]
fn framing_centres_the_points_and_nearly_fills_the_picture() {
    let points = placements(3.0)
        .map(|place| {
            cube()
                .positions()
                .iter()
                .map(|&p| place.transform_point3(glam::Vec3::from(p).as_dvec3()).to_array())
                .collect::<Vec<_>>()
        })
        .concat();
    let camera = Camera::default().framing(points.iter().copied(), 4.0 / 3.0);
    let places = points.iter().map(|&point| glam::DVec2::from(camera.project(point, SIZE)));
    let low = places.clone().reduce(glam::DVec2::min).unwrap();
    let high = places.reduce(glam::DVec2::max).unwrap();
    assert!(low.midpoint(high).distance([200.0, 150.0].into()) < 1.0, "{low} to {high}");
    assert!((((high - low) / glam::DVec2::new(400.0, 300.0)).max_element() - 0.9).abs() < 0.01);
}
