//! Normals by face, by vertex and by corner.

use glam::Vec3A;
use planish_mesh::{Attribute, Error, Mesh};
use planish_parallel::{filled, stage};

use crate::face::{Geometry, direction};
use crate::grid::{LEAST_SIDE, grid_normals};
use crate::split::{Smooth, split, zeros_among};
use crate::sums::Sums;
use crate::{Options, Shading, Smoother, Weight};

/// Each face's unit normal, by Newell's method: a bent polygon has one, however it is triangulated.
pub fn face_normals(mesh: &Mesh) -> Result<Vec<[f32; 3]>, Error> {
    let geometry = Geometry::new(mesh.topology(), mesh.positions());
    let or_up = |normal: Vec3A| if normal == Vec3A::ZERO { Vec3A::Z } else { normal };
    Ok(filled(mesh.topology().face_count(), |face| or_up(geometry.normal(face)).into())?)
}

/// Each vertex's unit normal: the weighted average of its faces'.
pub fn vertex_normals(mesh: &Mesh, weight: Weight) -> Result<Vec<[f32; 3]>, Error> {
    Smoother::new(mesh.topology(), weight).into_normals(mesh.positions())
}

/// Each corner's unit normal. The result is [per vertex](Attribute::is_per_vertex) if nothing splits.
pub fn corner_normals(mesh: &Mesh, options: &Options) -> Result<Attribute<3>, Error> {
    let topology = mesh.topology();
    if options.shading == Shading::Flat {
        let faces = filled(topology.indices().len(), |corner| topology.layout().face_of(corner) as u32)?;
        return Ok(Attribute::trusted(face_normals(mesh)?, faces));
    }
    let smooth = || -> Result<_, Error> {
        let geometry = Geometry::new(topology, mesh.positions());
        let mut sums = Sums::default();
        if let Some(side) = topology.grid_side().filter(|&side| options.by_grid && side >= LEAST_SIDE) {
            return grid_normals(&geometry, side);
        }
        sums.compute(&geometry, options.weight)?;
        let normals =
            filled(sums.totals.len(), |vertex| direction(sums.totals[vertex]).unwrap_or_default().into())?;
        Ok(Smooth { zeros: zeros_among(&normals), normals })
    };
    stage(topology.indices().len(), || split(mesh, options, smooth()?))
}
