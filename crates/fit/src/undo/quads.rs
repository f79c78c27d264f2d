//! Finds the quads of a level that has been cut into triangles.

use planish_mesh::{Mesh, join_quads};

use crate::Error;

/// The ways to join all of a connected mesh's triangles into quads that are worth trying.
pub(super) fn joinings(mesh: &Mesh) -> Result<Vec<Mesh>, Error> {
    let joined = join_quads(mesh)?;
    Ok(Vec::from_iter(joined.topology().faces().all(|face| face.len() == 4).then_some(joined.clone())))
}
