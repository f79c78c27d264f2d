//! Gives each vertex of a smoothed skin a few joints, so that it moves as if the cage had been posed first.
//!
//! Subdivision is linear and skinning is not. A film renderer poses the cage and subdivides that; an engine can only
//! pose the fine mesh, with about four joints to a vertex. Refined weights spread over more joints than that, and even
//! all of them give another surface where a limb bends.
//!
//! So the cage is put in the most different poses of its own clips, and those positions go through the smoothing as one
//! more attribute. Each fine vertex then knows where it should be in each pose, and its weights are solved for that.

mod poses;
mod solve;

use glam::Vec3A;
use planish_mesh::{Asset, Blend, Error, Kind, Mesh, Problem, Prototype, Role, Values};
use planish_parallel::gathered;

use self::poses::{MOST_POSES, Posture, postures};
use self::solve::Vertex;
use crate::budget::Budget;
use crate::journal::rounded_up;

/// The attribute of a skin's positions: in its bind pose, and then in each posture.
fn kind() -> Kind {
    Kind::new("postures", Role::Posed, Blend::AsPositions)
}

/// What is known of an asset's skins before they are smoothed.
pub(crate) struct Fitting {
    /// For each prototype. One that has no skin, or that no clip moves, has none.
    postures: Vec<Vec<Posture>>,
    influences: usize,
}

/// The greatest distances from posing the cage first: with the weights that were chosen, and with the largest.
#[derive(Clone, Copy, Default)]
struct Misses {
    chosen: f32,
    cut: f32,
}

fn has_more_than(weights: &Values, influences: usize) -> bool {
    weights
        .numbers()
        .chunks_exact(weights.width())
        .any(|row| row.iter().filter(|&&weight| weight > 0.0).count() > influences)
}

impl Fitting {
    /// Gives the skins of some cages, which are in their bind pose, the attribute that [`Self::finish`] needs.
    pub(crate) fn start(
        cages: &mut Asset,
        influences: usize,
        is_smoothed: bool,
        budget: &Budget,
    ) -> Result<Self, Problem> {
        let will_change = |mesh: &Mesh| {
            mesh.joint_weights().is_some_and(|weights| is_smoothed || has_more_than(weights, influences))
        };
        let vertices =
            cages.each_once(|mesh| if will_change(mesh) { mesh.positions().len() as u64 } else { 0 });
        budget.check("posing it", vertices * 2 * size_of::<[[f32; 3]; MOST_POSES + 1]>() as u64)?;

        let mut all = Vec::new();
        for cage in &mut cages.prototypes {
            let (postures, positions): (Vec<_>, Vec<_>) = if will_change(&cage.mesh) {
                postures(cage, &cages.clips)?.into_iter().unzip()
            } else {
                Default::default()
            };
            if !postures.is_empty() {
                let bound = cage.mesh.positions();
                let of_vertex = |vertex: usize| {
                    [bound[vertex]].into_iter().chain(positions.iter().map(move |pose: &Vec<_>| pose[vertex]))
                };
                let numbers = (0..bound.len()).flat_map(of_vertex).flatten().collect();
                cage.mesh = cage
                    .mesh
                    .clone()
                    .with_attribute(kind(), Some(Values::new(3 * (1 + postures.len()), numbers, None)?))?;
            }
            all.push(postures);
        }
        Ok(Self { postures: all, influences })
    }

    /// Leaves each vertex of the smoothed meshes few enough joints. It says how far that is from the truth, if it knows.
    pub(crate) fn finish(&self, meshes: &mut Asset) -> Result<Option<String>, Error> {
        let mut worst: Option<[f64; 2]> = None;
        for (prototype, postures) in meshes.prototypes.iter_mut().zip(&self.postures) {
            let Some(weights) = prototype.mesh.joint_weights() else { continue };
            if postures.is_empty() && !has_more_than(weights, self.influences) {
                continue;
            }
            let (weights, misses) = self.fitted(prototype, weights, postures)?;
            prototype.mesh = prototype
                .mesh
                .clone()
                .with_attribute(Kind::joint_weights(), Some(weights))?
                .with_attribute(kind(), None)?;
            if !postures.is_empty() {
                let [chosen, cut] = worst.get_or_insert_default();
                *chosen = chosen.max(f64::from(misses.chosen) * prototype.stretch());
                *cut = cut.max(f64::from(misses.cut) * prototype.stretch());
            }
        }
        Ok(worst.map(|distances| distances.map(rounded_up)).map(|[chosen, cut]| {
            format!(
                "with at most {} joints to a vertex, its skin is within {chosen} of posing the cage first over its clips, where the largest weights would give {cut}",
                self.influences
            )
        }))
    }

    fn fitted(
        &self,
        prototype: &Prototype,
        weights: &Values,
        postures: &[Posture],
    ) -> Result<(Values, Misses), Error> {
        /// How many vertices one job takes.
        const JOB: usize = 1024;
        let mesh = &prototype.mesh;
        let targets: Vec<&[[f32; 3]]> = mesh.morph_targets().map(|(_, offsets)| offsets).collect();
        let posed = mesh.attribute(&kind());
        let joints = weights.width();

        let mut numbers = weights.numbers().to_vec();
        let misses = gathered(numbers.chunks_mut(JOB * joints).enumerate(), |(job, rows), found| {
            let mut solver = Vertex::default();
            let mut misses = Misses::default();
            for (row, vertex) in rows.chunks_exact_mut(joints).zip(job * JOB..) {
                solver.start(row);
                let places: &[[f32; 3]] =
                    posed.and_then(|posed| posed.get(vertex as u32)).unwrap_or_default().as_chunks().0;
                if let Some((&interpolated, places)) = places.split_first() {
                    // A finished model's attributes stay on its flat triangles, and its vertices bulge out from those.
                    let position = Vec3A::from(mesh.positions()[vertex]);
                    let bulge = position - Vec3A::from(interpolated);
                    for (posture, &place) in postures.iter().zip(places) {
                        let offsets = posture
                            .targets
                            .iter()
                            .map(|&(target, weight)| weight * Vec3A::from(targets[target][vertex]));
                        solver.add_pose(
                            &posture.joints,
                            position + offsets.sum::<Vec3A>(),
                            place.into(),
                            bulge,
                        );
                    }
                }
                let [chosen, cut] = solver.choose(self.influences, row);
                misses = Misses { chosen: misses.chosen.max(chosen), cut: misses.cut.max(cut) };
            }
            found.push(misses);
        });
        let worst = |all: Misses, one: Misses| Misses {
            chosen: all.chosen.max(one.chosen),
            cut: all.cut.max(one.cut),
        };
        Ok((Values::new(joints, numbers, None)?, misses.into_iter().fold(Misses::default(), worst)))
    }
}

/// Meshes in which each vertex follows at most so many joints: those that it follows most.
pub fn with_influences(mut meshes: Asset, influences: usize) -> Result<Asset, Problem> {
    let postures = meshes.prototypes.iter().map(|_| Vec::new()).collect();
    Fitting { postures, influences }.finish(&mut meshes)?;
    Ok(meshes)
}
