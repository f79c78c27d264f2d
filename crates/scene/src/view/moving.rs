//! Refines a cage that is in another pose at each frame.

use std::sync::{Mutex, PoisonError};

use planish_mesh::{Mesh, Problem};
use planish_subdiv::{Evaluator, Plan, subdivide};

/// All of a cage's level that no pose changes.
pub(crate) struct Moving {
    evaluator: Mutex<Evaluator>,
    /// The level in some pose, for its faces, UVs and colours.
    level: Mesh,
}

impl Moving {
    pub(crate) fn new(cage: &Mesh, level: u32) -> Result<Self, Problem> {
        let evaluator = Plan::new(cage.topology(), &cage.rules(), level)?.evaluator().into();
        Ok(Self { evaluator, level: subdivide(cage, level)? })
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.level.bytes()
    }

    /// The level of the same cage in another pose.
    pub(crate) fn refined(&self, cage: &Mesh) -> Result<Mesh, Problem> {
        planish_subdiv::check_finite(cage)?;
        let mut positions = vec![[0.0; 3]; self.level.positions().len()];
        self.evaluator
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .evaluate(cage.positions(), &mut positions)?;
        Ok(self.level.clone().with_positions(positions)?)
    }
}
