//! Plans once, and then refines a new pose for each frame with no allocation.

use std::time::Instant;

use planish_subdiv::Plan;

const FRAMES: u32 = 60;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cage = planish_obj::parse(planish_assets::JUG.as_bytes(), None)?.mesh;
    let plan = Plan::new(cage.topology(), &cage.rules(), 5)?;
    let mut evaluator = plan.evaluator();
    let mut pose = cage.positions().to_vec();
    let mut refined = vec![[0.0; 3]; plan.vertex_count()];

    let start = Instant::now();
    for frame in 0..FRAMES {
        for (point, rest) in pose.iter_mut().zip(cage.positions()) {
            point[0] = rest[0] + 0.1 * (3.0 * rest[1] + frame as f32 / 10.0).sin();
        }
        evaluator.evaluate(&pose, &mut refined)?;
    }
    println!("{} vertices in {:.2?} a frame", refined.len(), start.elapsed() / FRAMES);
    Ok(())
}
