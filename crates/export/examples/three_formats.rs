//! Writes a pyramid in each format, and prints what each has to leave out.

use planish_export::{write_glb, write_ply, write_stl};
use planish_mesh::{Mesh, Topology};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let corners = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    let topology = Topology::from_faces(4, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;
    let mesh = Mesh::new(corners.clone(), topology)?.with_colors(Some(corners))?;

    let [mut stl, mut ply, mut glb] = [const { Vec::new() }; 3];
    let losses = [
        write_stl(&mesh, &mut stl)?,
        write_ply(&mesh, &mut ply)?,
        write_glb(&mesh.clone().into(), Default::default(), |_| None, &mut glb)?,
    ];
    for ((format, bytes), losses) in [("STL", stl), ("PLY", ply), ("GLB", glb)].into_iter().zip(losses) {
        println!("{format}: {} bytes", bytes.len());
        losses.iter().for_each(|loss| println!("  {loss}"));
    }
    Ok(())
}
