use std::io::Write;

use glam::{DVec3, Vec3};
use planish_mesh::{Asset, Mesh, Triangulator, vector_area};

use crate::blocks::{push_floats, write_blocks};
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// Rounding may move a vertex by this share of the model's longest side.
const HELD_SHARE: f64 = 1e-4;
/// And by this share of its own object's, which may be a screw in a building.
const HELD_SHARE_OF_OBJECT: f64 = 1e-2;

/// A normal, three points, and two bytes that we leave at zero.
const TRIANGLE_BYTES: u64 = 50;

/// The most that [`write_stl`] holds at once: the part of the file that is on its way out.
pub fn stl_bytes(mesh: &planish_mesh::Counts) -> u64 {
    planish_parallel::buffer_bytes(mesh.corners.saturating_mul(TRIANGLE_BYTES))
}

/// Fails if a model lies so far from zero, for its size, that STL's 32-bit numbers would lose its detail.
pub fn check_stl_precision(model: &Asset) -> Result<(), Error> {
    let stands_as_stored = |(mesh, instance): (&Mesh, &planish_mesh::Node)| {
        !mesh.is_far() && instance.world() == glam::DAffine3::IDENTITY
    };
    if model.instances().all(stands_as_stored) {
        return Ok(());
    }
    let Some([low, high]) = model.bounds().map(|corners| corners.map(DVec3::from)) else { return Ok(()) };
    let mut is_spread = false;
    for (mesh, instance) in model.instances() {
        let matrix = instance.to_world(mesh);
        let mut error: f64 = 0.0;
        let [mut own_low, mut own_high] = [DVec3::MAX, DVec3::MIN];
        for &vertex in mesh.topology().indices() {
            let point = matrix.transform_point3(Vec3::from(mesh.positions()[vertex as usize]).as_dvec3());
            error = error.max((point.as_vec3().as_dvec3() - point).abs().max_element());
            own_low = own_low.min(point);
            own_high = own_high.max(point);
        }
        if error > HELD_SHARE * (high - low).max_element() {
            return Err(Error::TooFar { error: error as f32 });
        }
        let size = (own_high - own_low).max_element();
        is_spread |= size > 0.0 && error > HELD_SHARE_OF_OBJECT * size;
    }
    if is_spread { Err(Error::TooSpread) } else { Ok(()) }
}

/// Writes binary STL: triangles where they stand, each with its own normal, and nothing else.
pub fn write_stl(mesh: &Mesh, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(mesh, &mut out)
}

fn write(mesh: &Mesh, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    let topology = mesh.topology();
    let count = mesh.topology().triangle_count();
    if count == 0 {
        return Err(Error::Empty { format: "STL", needs: "a face" });
    }
    check_limit("STL", "triangles", count as u64, u32::MAX.into())?;
    check_finite(mesh)?;
    if mesh.exact_positions().is_none() {
        check_stl_precision(&mesh.clone().into())?;
    }
    let is_far = mesh.is_far();
    let position = |vertex: u32| {
        if is_far {
            mesh.world_position(vertex as usize).map(|x| x as f32)
        } else {
            mesh.positions()[vertex as usize]
        }
    };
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
                vertices.iter().for_each(|&vertex| push_floats(position(vertex), bytes));
                bytes.extend_from_slice(&[0; 2]);
            });
        }
    })?;
    out.flush()?;
    Ok(loss::of(
        mesh,
        &[Loss::Uvs, Loss::Colors, Loss::Attributes, Loss::Materials, Loss::Elements, Loss::Tags],
    ))
}
