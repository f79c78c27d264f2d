//! The surface of one pose, and its values at given places.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec3A, Vec4};
use planish_mesh::{Blend, Kind, Mesh};
use planish_parallel::{for_each, join, zeroed};
use planish_subdiv::{Endless, Shape, check_finite};

use crate::cell::inside;
use crate::field::Field;
use crate::index::Index;
use crate::ledger::Ledger;
use crate::lookup::{BATCH, Lookup};
use crate::patch::Jet;
use crate::tree::{Node, normal_of};
use crate::{Error, Place};

/// How many places one job takes.
const JOB: usize = 2048;
/// How far outside its domain a place may be, from having been printed and read again.
const ROUNDING: f32 = 1e-6;

/// The limit surface of a cage: where endless subdivision by its own rules would take it.
///
/// Making one only classifies the cage. Each face's patches are worked out when it is first asked about, and kept.
#[derive(Debug)]
pub struct LimitSurface {
    pub(crate) cage: Mesh,
    /// The positions times `unit`.
    pub(crate) positions: Field,
    /// A power of two that brings the cage near size one, so that squares of lengths stay in range.
    pub(crate) unit: f32,
    /// The largest coordinate of a vertex of any face.
    pub(crate) reach: f32,
    /// The diagonal of the box round those vertices, times `unit`.
    size: f32,
    /// These do not depend on the pose, so all poses share them.
    attributes: Arc<Attributes>,
    pub(crate) index: OnceLock<Index>,
    /// The most that the index may take.
    pub(crate) index_limit: u64,
}

/// For each of the cage's attributes, a field for every four numbers of its values.
type Attributes = [OnceLock<Vec<Field>>];

/// Points of the surface, in the order of their places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Points {
    /// Measured from the cage's [`origin`](Mesh::origin), as its own positions are.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length. On a sharp crease, that of the place's own face.
    pub normals: Vec<[f32; 3]>,
}

/// Derivatives of the position by a place's `u` and `v`. A pole has none, and gets those of a place just beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its derivative")]
pub struct Derivatives {
    pub du: Vec<[f32; 3]>,
    pub dv: Vec<[f32; 3]>,
    pub duu: Vec<[f32; 3]>,
    pub duv: Vec<[f32; 3]>,
    pub dvv: Vec<[f32; 3]>,
}

impl LimitSurface {
    /// The surface of a cage, by its own [`rules`](Mesh::rules).
    pub fn new(cage: &Mesh) -> Result<Self, Error> {
        let attributes = cage.attributes().iter().map(|_| OnceLock::new()).collect();
        Self::of_pose(cage.clone(), &Arc::new(Endless::of_positions(cage)?), attributes)
    }

    /// The surface of the same cage in another pose. All that follows from the topology is shared.
    pub fn with_positions(&self, positions: Vec<[f32; 3]>) -> Result<Self, Error> {
        Self::of_pose(
            self.cage.clone().with_positions(positions)?,
            &self.positions.rules,
            self.attributes.clone(),
        )
        .map(|moved| {
            moved.positions.ledger.set_limit(self.positions.ledger.limit());
            Self { index_limit: self.index_limit, ..moved }
        })
    }

    /// Holds what it keeps between calls to about so many bytes. A quarter is for patches, of which any more are
    /// made again each time. The rest is for the index of [`closest`](Self::closest), which fails if that is too little.
    pub fn keeping_at_most(self, bytes: u64) -> Self {
        self.positions.ledger.set_limit(bytes / 4);
        Self { index_limit: bytes - self.positions.ledger.limit(), ..self }
    }

    /// Holds the patches alone to about so many bytes.
    pub fn keeping_patches(self, bytes: u64) -> Self {
        self.positions.ledger.set_limit(bytes);
        self
    }

    /// The memory of the patches that it has kept.
    pub fn kept_bytes(&self) -> u64 {
        self.positions.ledger.kept()
    }

    fn of_pose(cage: Mesh, rules: &Arc<Endless>, attributes: Arc<Attributes>) -> Result<Self, Error> {
        check_finite(&cage)?;
        let used =
            (0..cage.positions().len()).filter(|&vertex| !rules.net().adjacency.rings.at(vertex).is_empty());
        let points = used.map(|vertex| [Vec3::from(cage.positions()[vertex]); 2]);
        let [low, high] = points.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let reach = low.abs().max(high.abs()).max_element();
        let unit = (-reach.log2().round().clamp(-126.0, 126.0)).exp2();
        let positions = Field::new(rules, &Arc::new(Ledger::new(u64::MAX)), |vertex| {
            Vec3::from(cage.positions()[vertex]).extend(0.0) * unit
        })?;
        Ok(Self {
            cage,
            positions,
            unit,
            reach,
            size: (high * unit).distance(low * unit),
            attributes,
            index: OnceLock::new(),
            index_limit: u64::MAX,
        })
    }

    /// The cage, in this pose.
    pub fn cage(&self) -> &Mesh {
        &self.cage
    }

    /// The positions and normals at some places.
    pub fn points(&self, places: &[Place]) -> Result<Points, Error> {
        let rules = self.rules();
        let scale = self.unit.recip();
        let arrays =
            |(position, normal): (Vec4, Vec3A)| [(position * scale).truncate().into(), normal.into()];
        let [positions, normals] = self.at_places(
            &self.positions,
            places,
            |[position, du, dv, ..]| Some(arrays((position, normal_of(du, dv)?))),
            |tree, uv| arrays(tree.point(rules, uv)),
        )?;
        Ok(Points { positions, normals })
    }

    /// The first and second derivatives at some places.
    pub fn derivatives(&self, places: &[Place]) -> Result<Derivatives, Error> {
        let arrays = |[_, derivatives @ ..]: Jet| {
            derivatives.map(|derivative| (derivative / self.unit).truncate().into())
        };
        let [du, dv, duu, duv, dvv] = self.at_places(
            &self.positions,
            places,
            |jet| Some(arrays(jet)),
            |tree, uv| arrays(tree.jet(self.rules(), uv)),
        )?;
        Ok(Derivatives { du, dv, duu, duv, dvv })
    }

    /// The UVs at some places, if the cage has any. They are NaN on a face that lacks one at some corner.
    pub fn uvs(&self, places: &[Place]) -> Result<Option<Vec<[f32; 2]>>, Error> {
        let Some(field) = self.field(&Kind::uvs())? else { return Ok(None) };
        let mut uvs = self.values(field, places, |value| [value.x, value.y])?;
        let bare = uvs.iter_mut().zip(places).filter(|(_, place)| field.rules.is_bare[place.face as usize]);
        bare.for_each(|(uv, _)| *uv = [f32::NAN; 2]);
        Ok(Some(uvs))
    }

    /// The vertex colours at some places, if the cage has any.
    pub fn colors(&self, places: &[Place]) -> Result<Option<Vec<[f32; 3]>>, Error> {
        let Some(field) = self.field(&Kind::colors())? else { return Ok(None) };
        Ok(Some(self.values(field, places, |value| value.truncate().into())?))
    }

    /// A field's values at some places.
    fn values<T: bytemuck::Pod + Send>(
        &self,
        field: &Field,
        places: &[Place],
        cut: impl Fn(Vec4) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let [values] = self.at_places(
            field,
            places,
            |[value, ..]| Some([cut(value)]),
            |tree, uv| [cut(tree.value(&field.rules, uv))],
        )?;
        Ok(values)
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> &Endless {
        &self.positions.rules
    }

    pub(crate) fn size(&self) -> f32 {
        self.size
    }

    /// The fields of one of the cage's attributes, by its number among those.
    pub(crate) fn fields(&self, number: usize) -> Result<&[Field], Error> {
        let (kind, values) = &self.cage.attributes()[number];
        let make = || {
            let mut rules = self.positions.rules.clone();
            let mut sources = None;
            if kind.blend == Blend::AsUvs {
                let (cut, indices) = Endless::of_uvs(&self.cage, values)?;
                rules = Arc::new(cut);
                sources = Some(indices);
            }
            let field = |first: usize| {
                Field::new(&rules, &self.positions.ledger, |vertex| {
                    let value = values
                        .get(sources.as_ref().map_or(vertex as u32, |sources| sources[vertex]))
                        .unwrap_or_default();
                    Vec4::from(std::array::from_fn(|lane| value.get(first + lane).copied().unwrap_or(0.0)))
                })
            };
            Ok((0..values.width()).step_by(4).map(field).collect::<Result<_, _>>()?)
        };
        Ok(once(&self.attributes[number], make)?)
    }

    /// The field of an attribute that has only one.
    fn field(&self, kind: &Kind) -> Result<Option<&Field>, Error> {
        let number = self.cage.attributes().iter().position(|(known, _)| known == kind);
        number.map(|number| Ok(&self.fields(number)?[0])).transpose()
    }

    /// A place's coordinates, or why it is not on the surface.
    #[inline(always)]
    pub(crate) fn check(&self, place: &Place) -> Result<Vec2, fn(&Self, &Place) -> String> {
        let rules = self.rules();
        let face = place.face as usize;
        let uv = Vec2::from(place.uv);
        let nearest = inside(rules.shape, uv);
        match rules.is_hole.get(face) {
            None => Err(|surface, place| {
                format!(
                    "there is no face {}: the {} faces are counted from 0",
                    place.face,
                    surface.rules().is_hole.len()
                )
            }),
            Some(true) => Err(|_, place| format!("face {} is a hole", place.face)),
            _ if place.corner != 0 && place.corner as usize >= rules.domain_count(face) => {
                Err(|surface, place| match surface.rules().domain_count(place.face as usize) {
                    1 => format!("face {} is one patch, so its corner must be 0", place.face),
                    count => format!("face {} has only the corners 0 to {}", place.face, count - 1),
                })
            }
            _ if (nearest - uv).abs().cmple(Vec2::splat(ROUNDING)).all() => Ok(nearest),
            _ if rules.shape == Shape::Quad => Err(|_, _| "u and v must be from 0 to 1".to_owned()),
            _ => Err(|_, _| "u and v must be 0 or more, and add up to at most 1".to_owned()),
        }
    }

    pub(crate) fn refusal(&self, places: &[Place], index: usize) -> Result<(), Error> {
        let Some(place) = places.get(index) else { return Ok(()) };
        self.check(place).map(drop).map_err(|cause| Error::BadPlace { index, cause: cause(self, place) })
    }

    /// `COUNT` arrays, each with a value for each place. Those come from `of_jet` where a kept patch has the place and that
    /// will do, and otherwise from `of_tree`, which would give the same.
    #[inline(always)]
    fn at_places<T: bytemuck::Pod + Send, const COUNT: usize>(
        &self,
        field: &Field,
        places: &[Place],
        of_jet: impl Fn(Jet) -> Option<[T; COUNT]> + Sync,
        of_tree: impl Fn(&Node, Vec2) -> [T; COUNT] + Sync,
    ) -> Result<[Vec<T>; COUNT], Error> {
        let mut arrays = std::array::from_fn(|_| Vec::new());
        let shape = field.rules.shape;
        let first_bad = AtomicUsize::new(usize::MAX);
        let mut work = || {
            arrays.iter_mut().try_for_each(|array| zeroed(places.len()).map(|zeros| *array = zeros))?;
            let mut chunks = arrays.each_mut().map(|array| array.chunks_mut(JOB));
            let jobs = places
                .chunks(JOB)
                .enumerate()
                .map(|job| (job, chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default())));
            for_each(jobs, |((job, places), mut outs)| {
                // A tree that is not kept serves all the places in a row that are in it.
                let mut passing = None;
                let mut lookup = Lookup::default();
                let mut uvs = [Vec2::ZERO; BATCH];
                for (batch, first) in places.chunks(BATCH).zip((0..).step_by(BATCH)) {
                    for (slot, place) in batch.iter().enumerate() {
                        let Ok(uv) = self.check(place) else {
                            first_bad.fetch_min(job * JOB + first + slot, Relaxed);
                            return;
                        };
                        uvs[slot] = uv;
                        lookup.add(field.slot(place.face as usize, place.corner as usize), uv);
                    }
                    for (slot, found) in lookup.finish(shape).iter().enumerate() {
                        let quick = found.and_then(|(patch, uv, rate)| of_jet(patch.jet(shape, uv, rate)));
                        let values = quick.unwrap_or_else(|| {
                            let Place { face, corner, .. } = batch[slot];
                            of_tree(field.tree_after(face as usize, corner as usize, &mut passing), uvs[slot])
                        });
                        outs.iter_mut().zip(values).for_each(|(out, value)| out[first + slot] = value);
                    }
                }
            });
            Ok::<_, Error>(())
        };
        (if places.len() > JOB { in_pool(work) } else { work() })?;
        self.refusal(places, first_bad.into_inner())?;
        Ok(arrays)
    }
}

/// Entering the thread pool once saves waking it for every pass.
pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    join(work, || ()).0
}

/// Makes the value outside the lock, which a thread of the pool could otherwise meet again while it steals work.
pub(crate) fn once<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    slot.get().map_or_else(|| make().map(|value| slot.get_or_init(|| value)), Ok)
}
