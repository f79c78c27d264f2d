//! The cage of one connected mesh.

use glam::Vec3A;
use planish_mesh::{
    Boundary, Crease, EdgeKind, INFINITELY_SHARP, Mesh, Rules, Scheme, SharpVertex, Topology,
};
use planish_subdiv::{MAX_LEVEL, Shape, subdivide, subdivide_to_limit};

use super::attributes::with_attributes;
use super::level::{Attempt, Level};
use super::limit::{Folds, is_fold, off_limit};
use super::rounding::Rounding;
use super::split::{Split, same_corners, splits};
use super::step::{Step, Tags};
use crate::{Distances, Error, Found, Origin};

/// Up to this many faces, every way of splitting is tried for the one that takes the fewest creases.
pub(super) const SMALL: usize = 2000;
/// A sculpted mesh is taken no further up than leaves it within this share of its size.
const SCULPTED: f64 = 0.02;
/// How often the creases that reach the limit are guessed.
const GUESSES: usize = 6;

pub(super) fn refined(cage: &Mesh, levels: u32, is_on_limit: bool) -> Result<Mesh, Error> {
    Ok(if is_on_limit { subdivide_to_limit(cage, levels) } else { subdivide(cage, levels) }?)
}

/// A connected mesh, measured from its middle with its diagonal for the unit.
pub(super) struct Piece<'a> {
    mesh: &'a Mesh,
    middle: Vec3A,
    size: f32,
    input: Level,
    /// The ways to take that up, which are the same however it is tried.
    first_splits: Vec<Split>,
    shape: Shape,
    /// Those to try, the finest first.
    roundings: Vec<Rounding>,
}

/// Some levels up from a piece, the cage last.
pub(super) struct Way {
    scheme: Scheme,
    is_on_limit: bool,
    pub levels: Vec<Level>,
    /// Whether the faces alone would allow no more.
    is_at_top: bool,
}

impl<'a> Piece<'a> {
    pub(super) fn new(mesh: &'a Mesh, shape: Shape, roundings: &[Rounding]) -> Result<Self, Error> {
        let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3A::from);
        let middle = low.midpoint(high);
        let size = (low.as_dvec3().distance(high.as_dvec3()) as f32).max(f32::MIN_POSITIVE);
        let input = Level {
            topology: mesh.topology().clone(),
            points: mesh.positions().iter().map(|&point| (Vec3A::from(point) - middle) / size).collect(),
            tags: Tags::smooth(mesh.topology())?,
            corners: (0..mesh.topology().indices().len() as u32).collect(),
            knows_tags: false,
        };
        Ok(Self {
            mesh,
            middle,
            size,
            input,
            first_splits: splits(shape, mesh.topology())?,
            shape,
            roundings: roundings.iter().map(|rounding| rounding.times(1.0 / size)).collect(),
        })
    }

    /// The attempts at a level, the likeliest first.
    fn attempts<'b>(
        scheme: Scheme,
        splits: &'b [Split],
        level: &'b Level,
    ) -> Result<Vec<Attempt<'b>>, Error> {
        let mut attempts =
            splits.iter().map(|split| Attempt::new(scheme, split, level)).collect::<Result<Vec<_>, _>>()?;
        attempts.sort_by(|a, b| a.total_error().total_cmp(&b.total_error()));
        Ok(attempts)
    }

    /// Whether an attempt can be made to give its level back.
    fn make_exact(attempt: &mut Attempt, rounding: Rounding) -> Result<bool, Error> {
        attempt.mend(rounding)?;
        if attempt.greatest_error() > rounding.tolerance + 6.0 * rounding.noise {
            return Ok(false);
        }
        attempt.polish(0.01 * rounding.noise, 30)?;
        Ok(attempt.greatest_error() <= rounding.tolerance)
    }

    fn exactly_up(
        scheme: Scheme,
        splits: &[Split],
        level: &Level,
        rounding: Rounding,
    ) -> Result<Option<Level>, Error> {
        let mut best: Option<Attempt> = None;
        for mut attempt in Self::attempts(scheme, splits, level)? {
            if Self::make_exact(&mut attempt, rounding)?
                && best.as_ref().is_none_or(|best| attempt.new_tags() < best.new_tags())
            {
                best = Some(attempt);
            }
            if best.as_ref().is_some_and(|best| best.new_tags() == 0 || level.topology.face_count() > SMALL) {
                break;
            }
        }
        Ok(best.map(Attempt::into_level))
    }

    /// Which of the input's vertices programs disagree on the limit of.
    fn folds(&self, scheme: Scheme) -> Result<Vec<bool>, Error> {
        let step = Step::new(scheme, &self.input.topology)?;
        Ok((0..self.input.points.len()).map(|vertex| is_fold(step, vertex)).collect())
    }

    /// The level above an input that lies on the limit. What is still sharp there is guessed, and guessed again by how that fails.
    fn up_from_limit(
        &self,
        scheme: Scheme,
        folds: Folds,
        rounding: Rounding,
    ) -> Result<Option<Level>, Error> {
        // Coming off the limit makes rounding larger.
        let rounding = Rounding {
            noise: 4.0 * rounding.noise,
            tolerance: rounding.tolerance.max(12.0 * rounding.noise),
        };
        let off = |tags: Tags| off_limit(scheme, &self.input, tags, folds, 0.02 * rounding.noise);
        let smooth = off(self.input.tags.clone())?;
        if let Some(level) = Self::exactly_up(scheme, &self.first_splits, &smooth, rounding)? {
            return Ok(Some(level));
        }
        for (split, starts_sharp) in [false, true]
            .into_iter()
            .flat_map(|start| self.first_splits.iter().map(move |split| (split, start)))
        {
            let mut level = smooth.clone();
            if starts_sharp {
                // A crease on the limit looks much like one at a level.
                let mut attempt = Attempt::new(scheme, split, &self.input)?;
                attempt.mend(rounding)?;
                let tags = attempt.mostly_sharp()?;
                if tags == level.tags {
                    continue;
                }
                level = off(tags)?;
            }
            for guess in 0..GUESSES {
                let mut attempt = Attempt::new(scheme, split, &level)?;
                if Self::make_exact(&mut attempt, rounding)? {
                    return Ok(Some(attempt.into_level()));
                }
                let tags = attempt.still_sharp(rounding)?;
                if tags == level.tags || guess + 1 == GUESSES {
                    break;
                }
                level = off(tags)?;
            }
        }
        Ok(None)
    }

    fn exact_way(&self, scheme: Scheme, is_on_limit: bool, rounding: Rounding) -> Result<Way, Error> {
        let mut way = Way { scheme, is_on_limit, levels: Vec::new(), is_at_top: false };
        let mut next = if is_on_limit {
            match self.up_from_limit(scheme, Folds::Left, rounding)? {
                None if self.folds(scheme)?.contains(&true) => {
                    self.up_from_limit(scheme, Folds::Moved, rounding)
                }
                level => Ok(level),
            }
        } else {
            Self::exactly_up(scheme, &self.first_splits, &self.input, rounding)
        }?;
        while let Some(level) = next {
            let splits = if way.levels.len() + 1 < MAX_LEVEL as usize {
                splits(self.shape, &level.topology)?
            } else {
                Vec::new()
            };
            // A level that has been solved for is less sure than the input. The cage is held to that in the end.
            let rounding = rounding.times(if is_on_limit { 2.5 } else { 1.6 });
            next = Self::exactly_up(scheme, &splits, &level, rounding)?;
            way.is_at_top = splits.is_empty();
            way.levels.push(level);
        }
        Ok(way)
    }

    /// As far up as the faces allow, with no creases, each level as near as it can be to the one below.
    fn nearest_way(&self, scheme: Scheme) -> Result<Way, Error> {
        let mut levels: Vec<Level> = Vec::new();
        while levels.len() < MAX_LEVEL as usize {
            let level = levels.last().unwrap_or(&self.input);
            let splits = splits(self.shape, &level.topology)?;
            let mut attempts = Self::attempts(scheme, &splits, level)?;
            // A sculptor's marks hide which way is right, but a cage's poles are likelier to be vertices than faces.
            attempts.sort_by_key(|attempt| attempt.odd_faces());
            let Some(mut attempt) = attempts.into_iter().next() else { break };
            attempt.polish(0.1 * self.roundings[0].noise, 40)?;
            levels.push(attempt.into_level());
        }
        Ok(Way { scheme, is_on_limit: false, levels, is_at_top: true })
    }

    /// The last level of a way, with its tags and rules.
    fn cage(&self, way: &Way, level: &Level) -> Result<Mesh, Error> {
        let step = Step::new(way.scheme, &level.topology)?;
        let is_tagged =
            |&edge: &usize| level.tags.edges[edge] > 0.0 && step.adjacency.kinds[edge] == EdgeKind::Interior;
        let crease =
            |edge: usize| Crease::new(step.ends(edge)[0], step.ends(edge)[1], level.tags.edges[edge]);
        let creases = (0..level.tags.edges.len()).filter(is_tagged).map(crease).collect();

        let vertices = 0..level.points.len();
        let is_tip = |&vertex: &usize| step.ring(vertex).len() == 1;
        let mut tips = vertices.clone().filter(is_tip).peekable();
        let pins_tips =
            tips.peek().is_some() && tips.all(|vertex| level.tags.vertices[vertex] == INFINITELY_SHARP);
        let corners =
            vertices.filter(|vertex| level.tags.vertices[*vertex] > 0.0 && !(pins_tips && is_tip(vertex)));
        let corners =
            corners.map(|vertex| SharpVertex::new(vertex as u32, level.tags.vertices[vertex])).collect();
        let mut rules = Rules::default();
        rules.scheme = way.scheme;
        rules.boundary = if pins_tips { Boundary::EdgeAndCorner } else { Boundary::EdgeOnly };

        let topology =
            Topology::clone(&level.topology).with_creases(creases)?.with_sharp_vertices(corners)?;
        let positions = level.points.iter().map(|&point| (point * self.size + self.middle).into()).collect();
        Ok(Mesh::new(positions, topology)?.with_rules(rules).with_origin(self.mesh.origin()))
    }

    /// Subdivides a way's cage, and goes back down the way until that is within a distance of the piece.
    fn measured(&self, mut way: Way, most: f64) -> Result<Option<Measured>, Error> {
        while let Some(level) = way.levels.last() {
            let cage = self.cage(&way, level)?;
            let fine = refined(&cage, way.levels.len() as u32, way.is_on_limit)?;
            let same = same_corners(fine.topology(), self.mesh.topology(), level.corners[0])?;
            let rings = &fine.topology().adjacency()?.rings;
            let theirs = |vertex: usize| {
                self.mesh.topology().indices()[same[rings.at(vertex)[0] as usize] as usize] as usize
            };
            let distance = |vertex: usize| {
                let gap = Vec3A::from(fine.positions()[vertex])
                    - Vec3A::from(self.mesh.positions()[theirs(vertex)]);
                gap.as_dvec3().length() as f32
            };
            let vertices = 0..fine.positions().len();
            let distances: Distances = vertices.clone().map(distance).collect();
            let mut miss = distances.greatest();
            if way.is_on_limit && miss > most {
                let is_fold = self.folds(way.scheme)?;
                miss = vertices
                    .filter(|&vertex| !is_fold[theirs(vertex)])
                    .map(distance)
                    .fold(0.0, f32::max)
                    .into();
            }
            if miss <= most || way.levels.len() == 1 {
                return Ok(Some(Measured { way, cage, same, distances, miss }));
            }
            way.levels.pop();
            way.is_at_top = false;
        }
        Ok(None)
    }

    /// The coarsest cage that gives it back.
    pub(super) fn exact(&self) -> Result<Option<Found>, Error> {
        let tries: &[(Scheme, bool)] = match self.shape {
            _ if self.first_splits.is_empty() => &[],
            Shape::Quad => {
                &[(Scheme::CatmullClark, false), (Scheme::Bilinear, false), (Scheme::CatmullClark, true)]
            }
            Shape::Triangle => &[(Scheme::Loop, false), (Scheme::Loop, true)],
        };
        let rank = |found: &Measured| (found.way.levels.len(), std::cmp::Reverse(found.tag_count()));
        let mut best: Option<Measured> = None;
        for (&(scheme, is_on_limit), &rounding) in
            tries.iter().flat_map(|way| self.roundings.iter().map(move |rounding| (way, rounding)))
        {
            let tolerance = f64::from(rounding.tolerance * self.size);
            let way = self.exact_way(scheme, is_on_limit, rounding)?;
            let found = self.measured(way, tolerance)?.filter(|found| found.miss <= tolerance);
            if found.as_ref().map(rank) > best.as_ref().map(rank) {
                best = found;
            }
            // One level of anything can nearly be told by creases, so there a plainer way is looked for.
            if best.as_ref().is_some_and(|best| {
                best.way.is_at_top && (best.tag_count() == 0 || self.mesh.topology().face_count() > SMALL)
            }) {
                break;
            }
        }
        best.map(|best| self.found(best, Origin::Exact)).transpose()
    }

    /// The best cage, for a mesh that has a level's faces but is not one.
    pub(super) fn nearest(&self) -> Result<Option<Found>, Error> {
        let way =
            self.nearest_way(if self.shape == Shape::Quad { Scheme::CatmullClark } else { Scheme::Loop })?;
        let Some(found) = self.measured(way, SCULPTED * f64::from(self.size))? else { return Ok(None) };
        let is_exact = self
            .roundings
            .iter()
            .any(|rounding| found.distances.greatest() <= f64::from(rounding.tolerance * self.size));
        self.found(found, if is_exact { Origin::Exact } else { Origin::Sculpted }).map(Some)
    }

    fn found(
        &self,
        Measured { way, cage, same, distances, .. }: Measured,
        origin: Origin,
    ) -> Result<Found, Error> {
        let levels = way.levels.len() as u32;
        let found =
            Found { cage, origin, levels, is_on_limit: way.is_on_limit, distances, changed: Vec::new() };
        with_attributes(found, self.mesh, &way.levels, &same)
    }
}

struct Measured {
    way: Way,
    cage: Mesh,
    /// For each corner of its subdivision, that of the piece.
    same: Vec<u32>,
    distances: Distances,
    /// The greatest of those, but for vertices that programs disagree on.
    miss: f64,
}

impl Measured {
    fn tag_count(&self) -> usize {
        self.cage.topology().creases().len() + self.cage.topology().sharp_vertices().len()
    }
}
