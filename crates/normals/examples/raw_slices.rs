//! Normals for an engine's own arrays, smooth across the vertices that it has split.

use planish_normals::{Smoother, Weight};

fn main() -> Result<(), planish_mesh::Error> {
    // A roof, with the two ends of its ridge stored once for each slope.
    let positions = [[0., 1., 0.], [-1., 0., 0.], [0., 1., 1.], [0., 1., 0.], [0., 1., 1.], [1., 0., 0.]];
    let indices = [0, 1, 2, 3, 4, 5];

    let smoother = Smoother::from_triangles(positions.len(), &indices, Weight::Angle)?.welded(&positions)?;
    for (position, normal) in positions.iter().zip(smoother.into_normals(&positions)?) {
        println!("{position:?}: {normal:.3?}");
    }
    Ok(())
}
