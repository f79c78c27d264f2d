//! The real shaders, against their CPU twins.

use planish_cages::{Trouble, assert_near, cube, distance, random, spindle};
use planish_gpu::Gpu;
use planish_mesh::{Mesh, Scheme};
use planish_normals::Source;
use planish_subdiv::{subdivide, subdivide_to_limit};
use planish_subdiv_gpu::{Error, GpuEvaluator, Options};

/// Plans with the cage collapsed, so that only the pose that is uploaded later can give the right answer.
fn check(gpu: &Gpu, cage: &Mesh, level: u32, limit: bool, checks_normals: bool) -> usize {
    let (device, queue) = (gpu.device(), gpu.queue());
    let collapsed = cage.clone().with_positions(vec![[0.0; 3]; cage.positions().len()]).unwrap();
    let evaluator =
        GpuEvaluator::new(device, queue, &collapsed, level, &Options::default().limit(limit)).unwrap();
    evaluator.set_positions(queue, cage.positions()).unwrap();
    let mut encoder = device.create_command_encoder(&Default::default());
    evaluator.record(&mut encoder, None);
    queue.submit([encoder.finish()]);

    let expected = if limit { subdivide_to_limit(cage, level) } else { subdivide(cage, level) }.unwrap();
    let expected = Source::Auto.apply(&expected, &Default::default()).unwrap();
    let blank = expected.clone().with_positions(vec![[9.0; 3]; expected.positions().len()]).unwrap();
    let blank = blank.with_normals(expected.normals().map(|normals| normals.map(|_| [9.0; 3]))).unwrap();
    let found = evaluator.read_back(device, queue, blank).unwrap();
    for (corner, &vertex) in expected.topology().indices().iter().enumerate() {
        assert_near(found.positions()[vertex as usize], expected.positions()[vertex as usize], 3e-6);
        let [found, expected] =
            [&found, &expected].map(|mesh| mesh.normals().unwrap().at(mesh.topology(), corner).unwrap());
        assert!(!limit || (distance(found, [0.0; 3]) - 1.0).abs() < 1e-4);
        assert!(
            !checks_normals || distance(found, expected) < 2e-3,
            "vertex {vertex}: {found:?}, {expected:?}"
        );
    }
    evaluator.mesh().chunks.len()
}

#[test]
#[ignore = "needs an adapter"]
fn random_cages_match_the_cpu() {
    let gpu = Gpu::open().unwrap();
    for seed in 0..24 {
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let cage = random(seed.into(), Scheme::CatmullClark, trouble);
        check(&gpu, &cage, 1 + seed % 4, seed % 8 < 4, trouble == Trouble::Sharp);
    }
    check(&gpu, &spindle(360), 2, true, true);
}

#[test]
#[ignore = "needs an adapter"]
fn low_limits_give_chunks_and_then_an_error() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 128 << 10,
        max_compute_workgroups_per_dimension: 16,
        ..Default::default()
    };
    let gpu = Gpu::open().unwrap().with_limits(limits).unwrap();
    // Whole grids in each chunk, and then some rows of one grid.
    assert!(check(&gpu, &random(3, Scheme::CatmullClark, Trouble::Sharp), 4, false, true) > 1);
    assert!(check(&gpu, &cube(), 7, true, true) > 6);
    let refusal = GpuEvaluator::new(gpu.device(), gpu.queue(), &cube(), 11, &Options::default());
    assert!(matches!(refusal, Err(Error::Gpu(planish_gpu::Error::PastLimit { .. }))));
    let triangles = random(0, Scheme::Loop, Trouble::Smooth);
    let refusal = GpuEvaluator::new(gpu.device(), gpu.queue(), &triangles, 1, &Options::default());
    assert!(matches!(refusal, Err(Error::Unsupported(_))));
}
