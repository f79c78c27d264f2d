//! Refines a whole mesh: positions, attributes and labels.

use glam::Vec3;
use planish_mesh::{Attribute, Blend, Kind, Mesh, NO_INDEX, Part, Values, bounds};
use planish_parallel::{filled, join, stage, zeroed};

use crate::error::check_finite;
use crate::grid::indices::face_indices;
use crate::grid::refiner::Refiner;
use crate::limit::normals::{limit_normals, project_with_normals};
use crate::limit::project::{Refined, can_move_in_place, projected};
use crate::plan::channel::Channel;
use crate::plan::uv::UvPlan;
use crate::rules::point::store;
use crate::{Error, Plan, Size};

/// Sums of coordinates this large could overflow. They are divided by `ROOM` first, which as a power of two is exact.
const HUGE: f32 = 1e30;
const ROOM: f32 = (1u64 << 32) as f32;

/// Subdivides a cage `level` times by its own [`rules`](Mesh::rules).
///
/// Each attribute is refined as its [`Blend`] says, labels pass to each face's children, and normals are dropped.
/// Level 0 gives the cage back.
pub fn subdivide(cage: &Mesh, level: u32) -> Result<Mesh, Error> {
    if level == 0 { Ok(cage.clone()) } else { in_pool(cage, level, false) }
}

/// Like [`subdivide`], and then moves the positions and attributes onto the limit surface.
///
/// The result has the surface's exact normals, one for each side of a crease.
pub fn subdivide_to_limit(cage: &Mesh, level: u32) -> Result<Mesh, Error> {
    if level == 0 { Err(Error::LimitAtLevelZero) } else { in_pool(cage, level, true) }
}

/// Takes each set of a cage's values to a level.
pub trait Engine: Send {
    /// Why it could not.
    type Error: From<Error> + Send;

    /// Refines values by `channel`, which is the plan's own or that of the cage's UVs.
    fn run<const N: usize>(
        &mut self,
        plan: &Plan,
        channel: &Channel,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), Self::Error>;
}

impl Engine for Refiner {
    type Error = Error;

    fn run<const N: usize>(
        &mut self,
        _: &Plan,
        channel: &Channel,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), Error> {
        Ok(self.refine(channel, cage, out)?)
    }
}

fn in_pool(cage: &Mesh, level: u32, limit: bool) -> Result<Mesh, Error> {
    let faces = cage.topology().face_count().saturating_mul(4usize.saturating_pow(level));
    stage(faces, || subdivide_by(Refiner::new(), cage, level, limit))
}

/// Subdivides to a level above 0, with all the values from `engine`.
pub fn subdivide_by<E: Engine>(
    mut engine: E,
    cage: &Mesh,
    level: u32,
    limit: bool,
) -> Result<Mesh, E::Error> {
    // Not finite is past any size too, so most cages are looked through only once.
    if !cage.positions().as_flattened().iter().fold(true, |all, x| all & (x.abs() < HUGE)) {
        check_finite(cage)?;
        let scaled = |mesh: Mesh, factor: f32| -> Result<Mesh, Error> {
            let point =
                |vertex: usize| mesh.positions()[vertex].map(|x| (x * factor).clamp(f32::MIN, f32::MAX));
            let positions = filled(mesh.positions().len(), point)?;
            Ok(mesh.with_positions(positions)?)
        };
        return Ok(scaled(subdivide_by(engine, &scaled(cage.clone(), ROOM.recip())?, level, limit)?, ROOM)?);
    }
    let carried =
        cage.attributes().iter().filter(|(kind, _)| matches!(kind.blend, Blend::AsPositions | Blend::AsUvs));
    let size = Size::of_topology(cage.topology(), &cage.rules(), level)?;
    let plan = || {
        Plan::with_extra(cage.topology(), &cage.rules(), level, |net, sharpness| {
            let seam_plan = |(kind, values): &(Kind, Values)| {
                (kind.blend == Blend::AsUvs)
                    .then(|| UvPlan::new(cage, values, net, sharpness, level, limit))
                    .transpose()
            };
            carried.clone().map(seam_plan).collect::<Result<Vec<_>, _>>()
        })
    };
    // Much of planning is on one thread, so another finds the memory for the positions.
    let (plan, positions) =
        join(plan, || zeroed(if size.fits_indices() && !limit { size.vertices as usize } else { 0 }));
    let (plan, seam_plans) = plan?;
    let values = || -> Result<_, E::Error> {
        let mut attributes = Vec::new();
        let positions = if limit {
            let (positions, normals) = on_limit(&mut engine, &plan, cage.positions())?;
            attributes.push((Kind::normals(), normals.into()));
            positions
        } else {
            let mut positions = positions.map_err(Error::from)?;
            engine.run(&plan, plan.channel(), cage.positions(), &mut positions)?;
            positions
        };
        for ((kind, values), seams) in carried.clone().zip(seam_plans.map_err(Error::from)?) {
            let carry = if values.width() == 2 { carry::<2, E> } else { carry::<3, E> };
            attributes.push((kind.clone(), carry(values, seams.as_ref(), &mut engine, &plan, limit)?));
        }
        Ok((positions, attributes))
    };
    // Side by side, each fills the time that the other spends on one thread.
    let (values, topology) = join(values, || plan.topology());
    let (positions, mut attributes) = values?;
    for (kind, values) in cage.attributes().iter().filter(|(kind, _)| kind.blend == Blend::Inherited) {
        let first_corner = |face: usize| plan.first_child(face) * plan.channel().shape.sides();
        attributes.push((kind.clone(), values.inherited(cage.topology(), first_corner)));
    }
    let children = |part: &Part| plan.first_child(part.faces.start)..plan.first_child(part.faces.end);
    let assemble = || -> Result<Mesh, Error> {
        Ok(Mesh::new(positions, topology?)?
            .with_origin(cage.origin())
            .with_rules(cage.rules())
            .with_attributes(attributes)?
            .with_materials(cage.materials().to_vec())?
            .with_parts(
                cage.parts().iter().map(|part| Part::new(children(part), part.labels.clone())).collect(),
            )?
            .with_elements(cage.elements().to_vec())?)
    };
    log::debug!("level {level}: {} vertices, {} faces", plan.vertex_count(), plan.face_count());
    Ok(assemble()?)
}

/// Takes an attribute of any width to a level, `N` numbers at a time.
fn carry<const N: usize, E: Engine>(
    values: &Values,
    seams: Option<&UvPlan>,
    engine: &mut E,
    plan: &Plan,
    limit: bool,
) -> Result<Values, E::Error> {
    values.by_slices::<N, _>(|slice| match seams {
        Some(seams) => refined_uvs(slice, seams, engine, plan, limit),
        None => refined(engine, plan, plan.channel(), slice.values(), limit).map(Attribute::per_vertex),
    })
}

/// The limit's positions and normals.
fn on_limit<E: Engine>(
    engine: &mut E,
    plan: &Plan,
    cage: &[[f32; 3]],
) -> Result<(Vec<[f32; 3]>, Attribute<3>), E::Error> {
    let is_far = middle_if_far(cage).is_some();
    if !is_far && can_move_in_place(plan.channel()) {
        let mut points = refined(engine, plan, plan.channel(), cage, false)?;
        let normals =
            project_with_normals(plan.channel(), &mut points, plan.visible_grids()).map_err(Error::from)?;
        return Ok((points, normals));
    }
    let (mut points, normals) = with_limit_normals(engine, plan, cage)?;
    if is_far {
        engine.run(plan, plan.channel(), cage, &mut points)?;
    }
    Ok((projected(plan.channel(), points).map_err(Error::from)?, normals))
}

/// The middle of a cage that reaches well further from the origin than it is long.
fn middle_if_far(cage: &[[f32; 3]]) -> Option<Vec3> {
    /// A model that stands on the origin reaches about its own length, and is not worth refining twice.
    const FAR: f32 = 1.25;
    let [low, high] = bounds(cage)?.map(Vec3::from);
    (low.abs().max(high.abs()).max_element() > FAR * (high - low).max_element()).then(|| low.midpoint(high))
}

/// The refined points, and the limit's normals. Tangents are small differences of positions, and `f32` is finest near zero,
/// so the points of a cage that is far from there are measured from its middle.
pub(crate) fn with_limit_normals<E: Engine>(
    engine: &mut E,
    plan: &Plan,
    cage: &[[f32; 3]],
) -> Result<(Vec<[f32; 3]>, Attribute<3>), E::Error> {
    let centred = middle_if_far(cage)
        .map(|middle| filled(cage.len(), |vertex| (Vec3::from(cage[vertex]) - middle).to_array()));
    let centred = centred.transpose().map_err(Error::from)?;
    let points = refined(engine, plan, plan.channel(), centred.as_deref().unwrap_or(cage), false)?;
    let normals =
        limit_normals(&Refined::new(plan.channel(), &points), plan.visible_grids()).map_err(Error::from)?;
    Ok((points, normals))
}

fn refined<const N: usize, E: Engine>(
    engine: &mut E,
    plan: &Plan,
    channel: &Channel,
    cage: &[[f32; N]],
    limit: bool,
) -> Result<Vec<[f32; N]>, E::Error> {
    let mut values = zeroed(channel.numbering().point_count()).map_err(Error::from)?;
    engine.run(plan, channel, cage, &mut values)?;
    Ok(if limit { projected(channel, values).map_err(Error::from)? } else { values })
}

pub(crate) fn refined_uvs<const N: usize, E: Engine>(
    cage: &Attribute<N>,
    uvs: &UvPlan,
    engine: &mut E,
    plan: &Plan,
    limit: bool,
) -> Result<Attribute<N>, E::Error> {
    let value = |&source: &u32| cage.values().get(source as usize).copied().unwrap_or([0.0; N]);
    let cut: Vec<[f32; N]> = uvs.sources.iter().map(value).collect();
    let mut values = refined(engine, plan, &uvs.channel, &cut, limit && uvs.sliding.is_none())?;
    if let Some(sliding) = &uvs.sliding {
        let points = Refined::new(sliding, &values);
        let slid = filled(cut.len(), |vertex| store(points.vertex_limit(vertex))).map_err(Error::from)?;
        values[..slid.len()].copy_from_slice(&slid);
    }
    let mut indices = face_indices(&uvs.channel.numbering(), plan.visible_grids()).map_err(Error::from)?;
    let first_corner = |face: usize| plan.first_child(face) * uvs.channel.shape.sides();
    for face in (0..uvs.is_bare.len()).filter(|&face| uvs.is_bare[face]) {
        indices[first_corner(face)..first_corner(face + 1)].fill(NO_INDEX);
    }
    Ok(Attribute::trusted(values, indices))
}
