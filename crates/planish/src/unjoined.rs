//! Remembers the triangles that `--quads` has joined, since an edge that is creased later may be a quad's diagonal.

use std::collections::HashMap;
use std::sync::Arc;

use planish_mesh::{Error, Mesh, Topology, join_quads};

/// Meshes of triangles, by the address of the indices that they became. Those are held too, so no other has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unjoined(HashMap<usize, (Arc<Vec<u32>>, Mesh)>);

fn address(mesh: &Mesh) -> usize {
    Arc::as_ptr(mesh.topology().shared_indices()).addr()
}

impl Unjoined {
    pub(crate) fn join(&mut self, triangles: &Mesh) -> Result<Mesh, Error> {
        let quads = join_quads(triangles)?;
        self.0.insert(address(&quads), (quads.topology().shared_indices().clone(), triangles.clone()));
        Ok(quads)
    }

    /// A mesh that was joined, as triangles again, with all that has been done to it since.
    pub(crate) fn undo(&self, quads: &Mesh) -> Result<Option<Mesh>, Error> {
        let Some((_, triangles)) = self.0.get(&address(quads)) else { return Ok(None) };
        let topology = Topology::clone(triangles.topology())
            .with_creases(quads.topology().creases().to_vec())?
            .with_sharp_vertices(quads.topology().sharp_vertices().to_vec())?;
        let mesh = triangles.clone().with_topology(topology)?.with_positions(quads.positions().to_vec())?;
        Ok(Some(
            mesh.with_origin(quads.origin())
                .with_rules(quads.rules())
                .with_materials(quads.materials().to_vec())?,
        ))
    }
}
