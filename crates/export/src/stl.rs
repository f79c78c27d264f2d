use std::io::Write;

use planish_mesh::Mesh;
use planish_mesh::internal::{Triangulator, vector_area};

use crate::blocks::{push_floats, write_blocks};
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// Writes binary STL: triangles, each with its own normal, and nothing else.
pub fn write_stl(mesh: &Mesh, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(mesh, &mut out)
}

fn write(mesh: &Mesh, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    let (topology, count) = (mesh.topology(), mesh.topology().triangle_count());
    if count == 0 {
        return Err(Error::Empty { format: "STL", needs: "a face" });
    }
    check_limit("STL", "triangles", count as u64, u32::MAX.into())?;
    check_finite(mesh)?;
    write!(out, "{:80}", "Binary STL from Planish")?;
    out.write_all(&(count as u32).to_le_bytes())?;
    write_blocks(topology.face_count(), out, |faces, bytes| {
        let mut triangulator = Triangulator::default();
        for face in faces {
            triangulator.split(topology, mesh.positions(), face, |corners| {
                let vertices = corners.map(|corner| topology.indices()[corner]);
                push_floats(
                    vector_area(mesh.positions(), &vertices).normalize_or_zero().as_vec3().into(),
                    bytes,
                );
                vertices.iter().for_each(|&vertex| push_floats(mesh.positions()[vertex as usize], bytes));
                bytes.extend_from_slice(&[0; 2]);
            });
        }
    })?;
    out.flush()?;
    let mut losses = loss::of(mesh, &[Loss::Uvs, Loss::Colors, Loss::Materials, Loss::Elements, Loss::Tags]);
    losses
        .extend((mesh.origin() != [0.0; 3]).then(|| Loss::Origin { origin: format!("{:?}", mesh.origin()) }));
    Ok(losses)
}
