use std::sync::Arc;

use planish_mesh::{Attribute, Mesh};
use planish_parallel::{fill, stage, zeroed};

use crate::grid::refiner::{Refiner, sized};
use crate::grid::stencils::Stencils;
use crate::limit::project::Refined;
use crate::plan::uv::UvPlan;
use crate::subdivide::{refined_uvs, with_limit_normals};
use crate::{Error, Plan};

/// Refines values with a [`Plan`], and owns the scratch memory for that.
///
/// The first call sizes the scratch. Later calls with values of the same width allocate nothing.
#[derive(Clone, Debug)]
pub struct Evaluator {
    plan: Plan,
    pub(crate) refiner: Refiner,
    /// Made at the first call.
    stencils: Option<Arc<Stencils>>,
    before_limit: Vec<f32>,
    /// Four of the numbers of each wide value, before and after.
    slices: [Vec<f32>; 2],
}

impl Plan {
    /// Something to evaluate this plan with. Make one for each thread that evaluates.
    pub fn evaluator(&self) -> Evaluator {
        Evaluator {
            plan: self.clone(),
            refiner: Refiner::new(),
            stencils: None,
            before_limit: Vec::new(),
            slices: Default::default(),
        }
    }
}

impl Evaluator {
    /// Refines one value for each cage vertex into one for each refined vertex. The values may be positions,
    /// or anything else that blends: colours, say, or skin weights.
    pub fn evaluate<const N: usize>(&mut self, cage: &[[f32; N]], out: &mut [[f32; N]]) -> Result<(), Error> {
        self.check_counts(cage.len(), out.len())?;
        self.run(N, cage.as_flattened(), out.as_flattened_mut(), false)
    }

    /// Like [`evaluate`](Self::evaluate), and then moves each value onto the limit surface.
    pub fn evaluate_limit<const N: usize>(
        &mut self,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), Error> {
        self.check_counts(cage.len(), out.len())?;
        self.run(N, cage.as_flattened(), out.as_flattened_mut(), true)
    }

    /// The exact normals at the points that [`evaluate_limit`](Self::evaluate_limit) gives for a pose, with one for
    /// each side of a crease. Their indices are the same for every pose. Unlike those points, they are allocated anew.
    pub fn limit_normals(&mut self, cage: &[[f32; 3]]) -> Result<Attribute<3>, Error> {
        self.check_counts(cage.len(), self.plan.vertex_count())?;
        if self.plan.level() == 0 {
            return Err(Error::LimitAtLevelZero);
        }
        stage(self.plan.vertex_count(), || Ok(with_limit_normals(&mut self.refiner, &self.plan, cage)?.1))
    }

    /// The cage's UVs for the refined faces, with their seams. They are the same for every pose, so once is enough.
    pub fn uvs(&mut self, cage: &Attribute<2>) -> Result<Attribute<2>, Error> {
        self.refined_uvs(cage, false)
    }

    /// Like [`uvs`](Self::uvs), for the points on the limit surface.
    pub fn limit_uvs(&mut self, cage: &Attribute<2>) -> Result<Attribute<2>, Error> {
        self.refined_uvs(cage, true)
    }

    fn refined_uvs(&mut self, uvs: &Attribute<2>, limit: bool) -> Result<Attribute<2>, Error> {
        let topology = self.plan.cage();
        let rules = self.plan.rules();
        let level = self.plan.level();
        let cage = Mesh::new(zeroed(topology.vertex_count())?, topology.clone())?
            .with_rules(rules)
            .with_uvs(Some(uvs.clone()))?;
        if level == 0 {
            return if limit { Err(Error::LimitAtLevelZero) } else { Ok(uvs.clone()) };
        }
        let (plan, uv_plan) = Plan::with_extra(topology, &rules, level, |net, sharpness| {
            UvPlan::new(&cage, uvs.as_ref(), net, sharpness, level, limit)
        })?;
        refined_uvs(uvs, &uv_plan?, &mut self.refiner, &plan, limit)
    }

    /// For values whose `width` is known only when the program runs. It gives the refined ones in a new array.
    pub fn evaluate_flat(&mut self, width: usize, cage: &[f32], limit: bool) -> Result<Vec<f32>, Error> {
        let count = cage.len().checked_div(width).unwrap_or(self.plan.cage().vertex_count());
        self.check_counts(count, self.plan.vertex_count())?;
        stage(self.plan.vertex_count(), || {
            let mut out = zeroed(width.saturating_mul(self.plan.vertex_count()))?;
            self.run(width, &cage[..count * width], &mut out, limit).map(|()| out)
        })
    }

    /// The same into an array that there is already.
    pub fn evaluate_flat_into(
        &mut self,
        width: usize,
        cage: &[f32],
        out: &mut [f32],
        limit: bool,
    ) -> Result<(), Error> {
        self.check_counts(
            cage.len().checked_div(width).unwrap_or(self.plan.cage().vertex_count()),
            out.len().checked_div(width).unwrap_or(self.plan.vertex_count()),
        )?;
        let cage = &cage[..width * self.plan.cage().vertex_count()];
        self.run(width, cage, &mut out[..width * self.plan.vertex_count()], limit)
    }

    fn check_counts(&self, cage: usize, out: usize) -> Result<(), Error> {
        let counts = [
            ("cage values", cage, self.plan.cage().vertex_count()),
            ("places for refined values", out, self.plan.vertex_count()),
        ];
        match counts.into_iter().find(|count| count.1 != count.2) {
            Some((what, found, expected)) => {
                Err(planish_mesh::Error::WrongCount { what, found, expected }.into())
            }
            None => Ok(()),
        }
    }

    pub(crate) fn run(
        &mut self,
        width: usize,
        cage: &[f32],
        out: &mut [f32],
        limit: bool,
    ) -> Result<(), Error> {
        match width {
            _ if limit && self.plan.level() == 0 => Err(Error::LimitAtLevelZero),
            0 => Ok(()),
            1..=4 => self.run_narrow(width, cage, out, limit),
            _ => self.run_wide(width, cage, out, limit),
        }
    }

    /// Not generic, so that the kernels are compiled here, with this crate's optimisation, and only once.
    fn run_narrow(&mut self, width: usize, cage: &[f32], out: &mut [f32], limit: bool) -> Result<(), Error> {
        match width {
            1 => self.run_width::<1>(cage, out, limit),
            2 => self.run_width::<2>(cage, out, limit),
            3 => self.run_width::<3>(cage, out, limit),
            _ => self.run_width::<4>(cage, out, limit),
        }
    }

    fn run_width<const N: usize>(&mut self, cage: &[f32], out: &mut [f32], limit: bool) -> Result<(), Error> {
        let channel = self.plan.channel();
        let cage = cage.as_chunks::<N>().0;
        let out = out.as_chunks_mut::<N>().0;
        let stencils = match &self.stencils {
            Some(stencils) => stencils,
            None => self.stencils.insert(Arc::new(Stencils::new(channel)?)),
        };
        if limit {
            let refined = sized(&mut self.before_limit, out.len())?;
            self.refiner.refine_by(channel, stencils, cage, refined)?;
            Refined::new(channel, refined).project(out);
            return Ok(());
        }
        Ok(self.refiner.refine_by(channel, stencils, cage, out)?)
    }

    fn run_wide(&mut self, width: usize, cage: &[f32], out: &mut [f32], limit: bool) -> Result<(), Error> {
        let mut slices = std::mem::take(&mut self.slices);
        let [before, after] = &mut slices;
        let before = sized::<4>(before, cage.len() / width)?;
        let after = sized::<4>(after, out.len() / width)?;
        for first in (0..width).step_by(4).map(|first| first.min(width - 4)) {
            fill(before, |vertex| std::array::from_fn(|lane| cage[vertex * width + first + lane]));
            self.run_narrow(4, before.as_flattened(), after.as_flattened_mut(), limit)?;
            out.chunks_mut(width)
                .zip(&*after)
                .for_each(|(out, slice)| out[first..first + 4].copy_from_slice(slice));
        }
        self.slices = slices;
        Ok(())
    }
}
