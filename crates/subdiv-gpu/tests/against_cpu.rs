//! The real shaders, against their CPU twins.

use planish_cages::{
    Trouble, assert_draws, assert_near, cube, distance, random, single_fan_is_open, spindle,
};
use planish_gpu::Gpu;
use planish_mesh::{Mesh, Scheme};
use planish_normals::Source;
use planish_subdiv::{subdivide, subdivide_to_limit};
use planish_subdiv_gpu::{Error, GpuEvaluator, Kernels, Options};

#[derive(Debug, Default)]
struct Compared {
    chunks: usize,
    corners: usize,
    normals: usize,
    /// Quads that are cut along their second diagonal.
    folded: usize,
}

/// Plans with the cage collapsed, so that only the pose that is uploaded later can give the right answer.
fn check(gpu: &Gpu, cage: &Mesh, level: u32, limit: bool) -> Compared {
    let device = gpu.device();
    let queue = gpu.queue();
    let collapsed = cage.clone().with_positions(vec![[0.0; 3]; cage.positions().len()]).unwrap();
    let evaluator =
        GpuEvaluator::new(device, queue, &collapsed, level, &Options::default().limit(limit)).unwrap();
    evaluator.set_positions(queue, cage.positions()).unwrap();
    let mut encoder = device.create_command_encoder(&Default::default());
    evaluator.record(&mut encoder, None);
    queue.submit([encoder.finish()]);

    let on_cpu = |cage: &Mesh| {
        let refined = if limit { subdivide_to_limit(cage, level) } else { subdivide(cage, level) }.unwrap();
        Source::Auto.apply(&refined, &Default::default()).unwrap()
    };
    let shake = |(point, i): (&[f32; 3], u32)| {
        [0, 1, 2].map(|axis| point[axis as usize] + 1e-6 * ((3 * i + axis).pow(2) as f32).sin())
    };
    let shaken = cage.clone().with_positions(cage.positions().iter().zip(0..).map(shake).collect()).unwrap();
    let expected = on_cpu(cage);
    let shaken = on_cpu(&shaken);
    let blank = expected.clone().with_positions(vec![[9.0; 3]; expected.positions().len()]).unwrap();
    let blank = blank.with_normals(expected.normals().map(|normals| normals.map(|_| [9.0; 3]))).unwrap();
    let found = evaluator.read_back(device, queue, blank).unwrap();
    let mut compared = Compared { chunks: evaluator.mesh().chunks.len(), ..Compared::default() };
    compared.folded = assert_draws(&found, &evaluator.read_indices(device, queue).unwrap());
    // Where fans touch with no tagged crease between them, the CPU's mean spans them and the GPU's does not.
    let topology = expected.topology();
    let adjacency = expected.topology().adjacency().unwrap();
    let is_pinched = |vertex| !limit && single_fan_is_open(topology, adjacency, vertex).is_none();
    let mut is_excused: Vec<bool> = (0..expected.positions().len()).map(is_pinched).collect();
    // A face that repeats a vertex lies on itself. Its normals cancel, and each side has its own fallback.
    let is_degenerate = |face: &[u32]| (1..face.len()).any(|k| face[k..].contains(&face[k - 1]));
    for (face, vertices) in topology.faces().enumerate() {
        let is_degenerate = is_degenerate(cage.topology().face(evaluator.plan().cage_face(face).unwrap()));
        vertices.iter().for_each(|&v| is_excused[v as usize] |= is_degenerate);
    }
    for (corner, &vertex) in expected.topology().indices().iter().enumerate() {
        assert_near(found.positions()[vertex as usize], expected.positions()[vertex as usize], 3e-6);
        let [found, expected, shaken] = [&found, &expected, &shaken]
            .map(|mesh| mesh.normals().unwrap().at(mesh.topology(), corner).unwrap());
        assert_near([distance(found, [0.0; 3])], [1.0], 1e-4);
        // A normal that a rounding error can turn is no reference.
        let is_sound = distance(expected, shaken) < 1e-3 && !is_excused[vertex as usize];
        compared.corners += 1;
        compared.normals += usize::from(is_sound);
        assert!(!is_sound || distance(found, expected) < 2e-3, "vertex {vertex}: {found:?}, {expected:?}");
    }
    compared
}

#[test]
#[ignore = "needs an adapter"]
fn random_cages_match_the_cpu() {
    let gpu = Gpu::open().unwrap();
    let [mut folded, mut normals, mut corners] = [0; 3];
    for seed in 0..24 {
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let compared =
            check(&gpu, &random(seed.into(), Scheme::CatmullClark, trouble), 1 + seed % 4, seed % 8 < 4);
        assert!(trouble > Trouble::Sharp || compared.normals >= compared.corners * 99 / 100, "seed {seed}");
        [folded, normals, corners] =
            [folded + compared.folded, normals + compared.normals, corners + compared.corners];
    }
    assert!(folded > 20 && normals > corners * 95 / 100, "{folded} folded, {normals} of {corners} normals");
    let compared = check(&gpu, &spindle(360), 2, true);
    assert!(compared.normals >= compared.corners * 9 / 10, "{compared:?}");
}

#[test]
#[ignore = "needs an adapter"]
fn low_limits_give_chunks_and_then_an_error() {
    // The cube's borders at level 7 take 104.7 KiB in one binding, and the longest dispatch has 72 workgroups, more
    // than 8 by 8. So neither limit can be lower.
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 105 << 10,
        max_compute_workgroups_per_dimension: 9,
        ..Default::default()
    };
    let gpu = Gpu::open().unwrap().with_limits(limits).unwrap();
    // Whole grids in each chunk, and then some rows of one grid.
    assert!(check(&gpu, &random(3, Scheme::CatmullClark, Trouble::Sharp), 4, false).chunks > 1);
    assert!(check(&gpu, &cube(), 7, true).chunks > 6);
    let refusal = GpuEvaluator::new(gpu.device(), gpu.queue(), &cube(), 11, &Options::default());
    assert!(matches!(refusal, Err(Error::Gpu(planish_gpu::Error::PastLimit { .. }))));
    let triangles = random(0, Scheme::Loop, Trouble::Smooth);
    let refusal = GpuEvaluator::new(gpu.device(), gpu.queue(), &triangles, 1, &Options::default());
    assert!(matches!(refusal, Err(Error::Unsupported(_))));
}

#[test]
#[ignore = "needs an adapter"]
fn whole_meshes_match_the_cpu_with_their_uvs_and_colours() {
    let gpu = Gpu::open().unwrap();
    let mut uv_count = 0;
    let kernels = Kernels::new(gpu.device());
    for seed in 0..24 {
        let cage =
            random(seed.into(), Scheme::CatmullClark, [Trouble::Sharp, Trouble::Messy][seed as usize % 2]);
        let cage = cage.clone().with_colors(Some(cage.positions().iter().rev().copied().collect())).unwrap();
        let level = 1 + seed % 3;
        let limit = seed % 8 < 4;
        let expected =
            if limit { subdivide_to_limit(&cage, level) } else { subdivide(&cage, level) }.unwrap();
        let found = kernels.subdivide(gpu.queue(), &cage, level, limit).unwrap();
        assert_eq!(found.topology().indices(), expected.topology().indices());
        let [found, expected] = [&found, &expected].map(|mesh| {
            let uvs = mesh.uvs().map_or(&[][..], |uvs| uvs.values().as_flattened());
            uv_count += uvs.len();
            [mesh.positions().as_flattened(), mesh.colors().unwrap().as_flattened(), uvs].concat()
        });
        assert_eq!(found.len(), expected.len());
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_near([found], [expected], 3e-6));
    }
    assert!(uv_count > 10_000, "{uv_count}");
}
