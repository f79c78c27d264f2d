//! Runs a channel's steps in order, in scratch memory that is kept from one call to the next.

use fearless_simd::Level;
use glam::Vec4;
use planish_parallel::{OutOfMemory, stage, thread_count, zeroed};

use crate::grid::block::{fill_blocks, scratch_size};
use crate::grid::general;
use crate::grid::skeleton::Skeleton;
use crate::grid::stencils::{First, Stencils};
use crate::plan::channel::Channel;
use crate::rules::ruled_net::RuledNet;
use crate::topology::numbering::Shape;

#[derive(Clone, Debug)]
pub(crate) struct Refiner {
    pub simd: Level,
    opened: Vec<f32>,
    skeletons: Vec<Vec<f32>>,
    sums: [Vec<f32>; 2],
    run_workers: Vec<Vec<Vec4>>,
    block_workers: Vec<Vec<f32>>,
}

/// The first `count` values of a buffer, which is replaced if it is too small.
pub(crate) fn sized<const N: usize>(
    buffer: &mut Vec<f32>,
    count: usize,
) -> Result<&mut [[f32; N]], OutOfMemory> {
    if buffer.len() < count * N {
        *buffer = zeroed(count * N)?;
    }
    Ok(buffer[..count * N].as_chunks_mut().0)
}

impl Refiner {
    pub(crate) fn new() -> Self {
        Self {
            simd: Level::new(),
            opened: Vec::new(),
            skeletons: Vec::new(),
            sums: Default::default(),
            run_workers: Vec::new(),
            block_workers: Vec::new(),
        }
    }

    /// Refines values of one to four numbers.
    pub(crate) fn refine<const N: usize>(
        &mut self,
        channel: &Channel,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), OutOfMemory> {
        self.refine_by(channel, &Stencils::default(), cage, out)
    }

    /// The same, through whichever of the channel's stencils there are.
    pub(crate) fn refine_by<const N: usize>(
        &mut self,
        channel: &Channel,
        stencils: &Stencils,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), OutOfMemory> {
        stage(out.len(), || self.refine_in_pool(channel, stencils, cage, out))
    }

    fn refine_in_pool<const N: usize>(
        &mut self,
        channel: &Channel,
        stencils: &Stencils,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), OutOfMemory> {
        let depth = channel.depth;
        let is_quad = channel.shape == Shape::Quad;
        let mut top = cage;
        if let Some(opening) = &channel.opening {
            if depth == 0 {
                general_step(opening, stencils.opening.as_ref(), cage, out);
                return Ok(());
            }
            let opened = sized(&mut self.opened, channel.grids.net.vertex_count())?;
            general_step(opening, stencils.opening.as_ref(), cage, opened);
            top = opened;
        } else if depth == 0 {
            out.copy_from_slice(cage);
            return Ok(());
        }
        self.skeletons.resize_with(self.skeletons.len().max(depth as usize), Vec::new);
        if let Some((first, second)) = stencils.first.as_ref().zip(stencils.second.as_ref()) {
            let numbering = channel.numbering_at(1);
            let points = sized(&mut self.skeletons[0], numbering.point_count())?;
            first.step(&channel.grids, top, points);
            second.step(first, &Skeleton { channel, level: 1, numbering, points, sums: &[] }, out);
            return Ok(());
        }
        self.run_workers.resize_with(thread_count(), Vec::new);
        self.run_workers.iter_mut().for_each(|rows| rows.resize((1 << depth) + 2, Vec4::ZERO));

        for level in 0..depth {
            let next = channel.numbering_at(level + 1);
            let is_last = level + 1 == depth;
            let (done, rest) = self.skeletons.split_at_mut(level as usize);
            let is_general = is_quad && level == 0;
            let count = if is_general { next.point_count() } else { next.first_block };
            let new = if is_last { &mut out[..count] } else { sized(&mut rest[0], count)? };
            if is_general {
                general_step(&channel.grids, stencils.first.as_ref(), top, new);
                continue;
            }
            self.sums.swap(0, 1);
            let [old_sums, new_sums] = &mut self.sums;
            let new_sums = sized(new_sums, if is_last { 0 } else { count })?;
            let points = done.last().map_or(top, |points| points.as_chunks().0);
            let numbering = channel.numbering_at(level);
            let skeleton = Skeleton { channel, level, numbering, points, sums: old_sums.as_chunks().0 };
            skeleton.step(new, new_sums, &mut self.run_workers);
        }
        // Each buffer then has the same job in the next call, and is already large enough for it.
        if (depth - u32::from(is_quad)) % 2 == 1 {
            self.sums.swap(0, 1);
        }

        if depth > 1 {
            self.block_workers.resize_with(thread_count(), Vec::new);
            for scratch in &mut self.block_workers {
                sized::<1>(scratch, scratch_size(channel, N))?;
            }
            let blocks = &mut out[channel.numbering().first_block..];
            fill_blocks(channel, &self.skeletons, blocks, &mut self.block_workers, self.simd);
        }
        Ok(())
    }
}

fn general_step<const N: usize>(
    ruled: &RuledNet,
    stencils: Option<&First>,
    old: &[[f32; N]],
    new: &mut [[f32; N]],
) {
    match stencils {
        Some(stencils) => stencils.step(ruled, old, new),
        None => general::step(ruled, old, new),
    }
}
