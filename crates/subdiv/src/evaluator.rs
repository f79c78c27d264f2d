use planish_mesh::internal::fill;

use crate::grid::refiner::{Refiner, sized};
use crate::limit::project::Refined;
use crate::{Error, Plan};

/// Refines values with a [`Plan`], and owns the scratch memory for that.
///
/// The first call sizes the scratch. Later calls with values of the same width allocate nothing.
#[derive(Clone, Debug)]
pub struct Evaluator {
    plan: Plan,
    pub(crate) refiner: Refiner,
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
            before_limit: Vec::new(),
            slices: Default::default(),
        }
    }
}

impl Evaluator {
    /// Refines one value for each cage vertex into one for each refined vertex. The values may be positions,
    /// or anything else that blends: colours, say, or skin weights.
    pub fn evaluate<const N: usize>(&mut self, cage: &[[f32; N]], out: &mut [[f32; N]]) -> Result<(), Error> {
        self.run(cage, out, false)
    }

    /// Like [`evaluate`](Self::evaluate), and then moves each value onto the limit surface.
    pub fn evaluate_limit<const N: usize>(
        &mut self,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), Error> {
        if self.plan.level() == 0 {
            return Err(Error::LimitAtLevelZero);
        }
        self.run(cage, out, true)
    }

    fn run<const N: usize>(
        &mut self,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
        limit: bool,
    ) -> Result<(), Error> {
        let counts = [
            ("cage values", cage.len(), self.plan.cage().vertex_count()),
            ("places for refined values", out.len(), self.plan.vertex_count()),
        ];
        if let Some(&(what, found, expected)) = counts.iter().find(|count| count.1 != count.2) {
            return Err(planish_mesh::Error::WrongCount { what, found, expected }.into());
        }
        let (flat_cage, flat_out) = (cage.as_flattened(), out.as_flattened_mut());
        match N {
            0 => Ok(()),
            1..=4 => self.run_narrow(N, flat_cage, flat_out, limit),
            _ => self.run_wide(N, flat_cage, flat_out, limit),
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
        let (channel, cage, out) = (self.plan.channel(), cage.as_chunks::<N>().0, out.as_chunks_mut::<N>().0);
        if limit {
            let refined = sized(&mut self.before_limit, out.len())?;
            self.refiner.refine(channel, cage, refined)?;
            Refined::new(channel, refined).project(out);
            return Ok(());
        }
        Ok(self.refiner.refine(channel, cage, out)?)
    }

    fn run_wide(&mut self, width: usize, cage: &[f32], out: &mut [f32], limit: bool) -> Result<(), Error> {
        let mut slices = std::mem::take(&mut self.slices);
        let [before, after] = &mut slices;
        let (before, after) =
            (sized::<4>(before, cage.len() / width)?, sized::<4>(after, out.len() / width)?);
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
