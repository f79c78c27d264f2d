//! The renderer inside another program, and on a device that fails.

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3};
use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_render::{Camera, Display, Frame, Look, Matrices, Mode, Object, Renderer};

fn cube(gpu: &Gpu) -> GpuMesh {
    GpuMesh::upload(gpu.device(), &planish_cages::cube(), Edges::With).unwrap()
}

#[test]
#[ignore = "needs an adapter"]
fn a_callers_matrices_put_things_where_they_say_and_hide_the_far_side() {
    let gpu = Gpu::open().unwrap();
    let size = [300, 200];
    let mesh = cube(&gpu);
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    let view = Mat4::from_rotation_z(0.4)
        * look_at_mat4(Vec3::new(3.0, 4.0, 6.0), Vec3::new(0.5, 0.0, 0.0), Vec3::Y);
    let projections = [
        directx::perspective(0.8, 1.5, 0.1, 50.0),
        directx::perspective_infinite_reverse(0.6, 1.5, 0.1),
        directx::orthographic(-4.0, 2.0, -2.0, 2.0, 1.0, 20.0),
    ];
    for projection in projections {
        let mut frame = Frame::new(Camera::default(), Display::default());
        frame.display.mode = Mode::Line;
        frame.display.background = [0.0; 4];
        frame.objects = vec![Object::new(&mesh)];
        frame.matrices = Some(Matrices::new(view.to_cols_array_2d(), projection.to_cols_array_2d()));
        let pixels = renderer.image(&frame, size).unwrap();
        let place = |point: [f32; 3]| {
            let clip = (projection * view).project_point3(point.into());
            [150.0 * (1.0 + clip.x), 100.0 * (1.0 - clip.y)].map(f64::from)
        };
        let ink = |point| pixels[place(point)[1] as usize * 300 + place(point)[0] as usize][3];
        assert!(ink([0.2, 1.0, 1.0]) > 80 && ink([1.0, -0.3, 1.0]) > 80 && ink([-0.4, -1.0, -1.0]) == 0);
        let found = renderer.point_at(&frame, size, place([0.3, 0.4, 1.0])).unwrap().unwrap();
        planish_cages::assert_near(found.map(|x| x as f32), [0.3, 0.4, 1.0], 1e-2);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_frame_that_is_cut_into_submissions_is_the_same_picture() {
    let gpu = Gpu::open().unwrap();
    let mesh = cube(&gpu);
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    let mut frame = Frame::new(Camera::default(), Display::default());
    let mut glass = Object::new(&mesh);
    let mut look = Look::default();
    look.opacity = 0.5;
    glass.placement = glam::DAffine3::from_translation([0.6, 0.4, 1.2].into())
        * glam::DAffine3::from_scale([0.5; 3].into());
    glass.looks = vec![Some(look)];
    frame.camera.distance = 9.0;
    frame.objects = vec![Object::new(&mesh), glass];
    frame.ordered_layers = 2;
    frame.display.edges = true;
    frame.display.shadow = true;
    let reference = renderer.image(&frame, [96, 64]).unwrap();
    frame.most_per_submission = Some(7);
    assert!(
        renderer.image(&frame, [96, 64]).unwrap() == reference && reference[32 * 96 + 48] != reference[0]
    );
}

#[test]
#[ignore = "needs an adapter"]
fn a_lost_device_is_an_error() {
    let gpu = Gpu::open().unwrap();
    let mesh = cube(&gpu);
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    let mut frame = Frame::new(Camera::default(), Display::default());
    frame.objects.push(Object::new(&mesh));
    assert!(renderer.image(&frame, [8, 8]).is_ok() && gpu.check().is_ok());
    gpu.device().destroy();
    assert!(
        renderer.image(&frame, [16, 16]).is_err() && renderer.point_at(&frame, [8, 8], [4.0; 2]).is_err()
    );
    assert!(GpuMesh::upload(gpu.device(), &planish_cages::cube(), Edges::With).is_err());
    // What waits for no answer may seem to succeed, but must not panic.
    let _ = planish_render::Texture::new(gpu.device(), gpu.queue(), [200, 200], &vec![[0; 4]; 40_000]);
    assert!(gpu.check().unwrap_err().to_string().contains("lost"));
}
