//! Takes a connected mesh up one level.

use std::sync::Arc;

use glam::Vec3A;
use planish_mesh::{INFINITELY_SHARP, Scheme, Topology};
use planish_parallel::filled;

use super::creases::Trouble;
use super::rounding::Rounding;
use super::rows::Rows;
use super::split::Split;
use super::step::{Step, Tags};
use crate::Error;

/// With more vertices than this that do not fit, and hardly any that do, a mesh is taken to be sculpted.
const MOST_TROUBLED: usize = 4000;

/// A mesh on the way from the input to its cage.
#[derive(Clone)]
pub(super) struct Level {
    pub topology: Arc<Topology>,
    pub points: Vec<Vec3A>,
    pub tags: Tags,
    /// For each corner, the input's corner that is at its vertex and in its face.
    pub corners: Vec<u32>,
    /// Whether its tags say all that is still sharp. Those of an input that is not on the limit do not.
    pub knows_tags: bool,
}

/// One way to take a level up, with a first guess at its vertices.
pub(super) struct Attempt<'a> {
    step: Step<'a>,
    split: &'a Split,
    level: &'a Level,
    /// The level's points, in the step's order.
    fine: Vec<Vec3A>,
    known: Tags,
    pub tags: Tags,
    /// The vertices, and then any [centres](Step::centres).
    coarse: Vec<Vec3A>,
    /// How far each fine point is from where it should be.
    errors: Vec<f32>,
}

/// What is sharp in a level was sharper by one in the level above.
fn tags_above(step: Step, split: &Split, level: &Level) -> Result<Tags, Error> {
    let sharper =
        |sharpness: f32| if sharpness > 0.0 { (sharpness + 1.0).min(INFINITELY_SHARP) } else { 0.0 };
    let fine = level.topology.adjacency()?;
    let of_edge = |&corner: &u32| {
        let [first, second] = split.halves(level, fine, corner).map(|edge| level.tags.edges[edge]);
        sharper(if first == 0.0 || second == 0.0 {
            // Where a half is flat, its sharpness does not show.
            first.max(second)
        } else if first.max(second) < INFINITELY_SHARP {
            first.midpoint(second)
        } else {
            // A half is taken to be infinitely sharp wherever nothing shows that it ends.
            first.min(second)
        })
    };
    let vertices = split.points[..step.topology.vertex_count()]
        .iter()
        .map(|&point| sharper(level.tags.vertices[point as usize]));
    Ok(Tags { edges: step.adjacency.edges.iter().map(of_edge).collect(), vertices: vertices.collect() })
}

impl Split {
    /// The fine edges on the side that leaves a coarse corner.
    fn halves(&self, level: &Level, fine: &planish_mesh::Adjacency, corner: u32) -> [usize; 2] {
        let [start, end] = [corner as usize, self.coarse.layout().next(corner as usize)]
            .map(|end| self.children[end] as usize);
        [start, level.topology.layout().previous(end)].map(|side| fine.edge_of(side))
    }
}

impl<'a> Attempt<'a> {
    pub(super) fn new(scheme: Scheme, split: &'a Split, level: &'a Level) -> Result<Self, Error> {
        let step = Step::new(scheme, &split.coarse)?;
        let fine = filled(split.points.len(), |point| level.points[split.points[point] as usize])?;
        let known = tags_above(step, split, level)?;
        let mut coarse = filled(split.coarse.vertex_count(), |vertex| step.guess(vertex, &known, &fine))?;
        coarse.extend(step.centres(&fine));
        let mut attempt =
            Self { step, split, level, fine, tags: known.clone(), known, coarse, errors: Vec::new() };
        attempt.measure()?;
        Ok(attempt)
    }

    fn measure(&mut self) -> Result<(), Error> {
        self.errors = filled(self.fine.len(), |point| {
            self.fine[point].distance(self.step.point(point, &self.tags, &self.coarse))
        })?;
        Ok(())
    }

    pub(super) fn total_error(&self) -> f64 {
        self.errors.iter().map(|&error| f64::from(error)).sum()
    }

    pub(super) fn greatest_error(&self) -> f32 {
        self.errors
            .iter()
            .fold(0.0, |most, &error| if error <= most { most } else { error.min(f32::INFINITY) })
    }

    pub(super) fn odd_faces(&self) -> usize {
        self.step.topology.faces().filter(|face| face.len() != 4).count()
    }

    pub(super) fn new_tags(&self) -> usize {
        self.tags.count().saturating_sub(self.known.count())
    }

    /// Solves for the vertices round the points that do not fit, and if that is not enough for their tags too.
    pub(super) fn mend(&mut self, rounding: Rounding) -> Result<(), Error> {
        let step = self.step;
        let mut is_troubled = vec![false; self.coarse.len()];
        // A first guess makes rounding several times larger.
        for point in (0..self.fine.len()).filter(|&point| self.errors[point] > 3.0 * rounding.noise) {
            step.add_point(point, &self.tags, &mut |(vertex, _)| is_troubled[vertex as usize] = true);
        }
        let vertices = step.topology.vertex_count();
        is_troubled[vertices..].fill(false);
        let count = is_troubled.iter().filter(|&&is_troubled| is_troubled).count();
        if count == 0 || count > MOST_TROUBLED.max(vertices - vertices / 32) {
            return Ok(());
        }
        let full = if self.level.knows_tags { 1.0 } else { INFINITELY_SHARP };
        let trouble =
            Trouble::new(step, &self.fine, &self.known, &step.widened(&is_troubled), full, rounding.noise);
        if trouble.settle(&self.tags, &mut self.coarse) > 3.0 * rounding.noise
            && step.scheme != Scheme::Bilinear
        {
            trouble.mend(&mut self.tags, &mut self.coarse);
        }
        self.measure()
    }

    /// Moves all vertices toward their least squares, which averages the rounding out.
    pub(super) fn polish(&mut self, slack: f32, most_rounds: usize) -> Result<(), Error> {
        let rows = Rows::new(self.fine.len(), |point, terms| {
            self.step.add_point(point, &self.tags, &mut |term| terms.push(term))
        });
        let lacks = filled(self.fine.len(), |point| self.fine[point] - rows.sum(point, &self.coarse))?;
        let changes = rows.least_squares(self.coarse.len(), &lacks, |_, error| error, slack, most_rounds);
        for (vertex, change) in self.coarse.iter_mut().zip(changes) {
            *vertex += change;
        }
        self.errors =
            filled(self.fine.len(), |point| self.fine[point].distance(rows.sum(point, &self.coarse)))?;
        Ok(())
    }

    /// The level's own tags, if all that is sharper here than this step can make it is still sharp there.
    ///
    /// Taking a crease off the limit by the smooth rule overshoots, and that is how it shows.
    pub(super) fn still_sharp(&self, rounding: Rounding) -> Result<Tags, Error> {
        let step = self.step;
        let fine_edges = self.level.topology.adjacency()?;
        let mut tags = Tags::smooth(&self.level.topology)?;
        let stays = |point: usize, [smooth, sharp]: [Vec3A; 2], was_sharp: bool| {
            let beyond = (self.fine[point] - sharp).dot((sharp - smooth).normalize_or_zero());
            let length = sharp.distance(smooth);
            if was_sharp {
                beyond > -0.4 * length
            } else {
                beyond > (0.15 * length).max(3.0 * rounding.noise)
            }
        };
        let mut coarse_tags = Tags::smooth(step.topology)?;
        for (edge, &corner) in step.adjacency.edges.iter().enumerate() {
            if coarse_tags.edges[edge] == 0.0
                && stays(
                    step.edge_point(edge),
                    step.edge_line(edge, &self.coarse),
                    self.known.edges[edge] > 0.0,
                )
            {
                coarse_tags.edges[edge] = INFINITELY_SHARP;
                for half in self.split.halves(self.level, fine_edges, corner) {
                    tags.edges[half] = INFINITELY_SHARP;
                }
            }
        }
        for (vertex, &point) in self.coarse[..step.topology.vertex_count()].iter().enumerate() {
            let mask = step.mask(vertex, 0.0, &coarse_tags);
            // A corner is looked for only once the creases round it are known.
            let has_its_edges =
                step.edges_at(vertex).all(|edge| coarse_tags.edges[edge] == self.known.edges[edge]);
            let line = [step.moved_vertex(vertex, mask, &self.coarse), point];
            if mask.corner < 1.0 && has_its_edges && stays(vertex, line, self.known.vertices[vertex] > 0.0) {
                tags.vertices[self.split.points[vertex] as usize] = INFINITELY_SHARP;
            }
        }
        Ok(tags)
    }

    /// The level's own tags, if all that is mostly sharp in this step is still sharp there.
    pub(super) fn mostly_sharp(&self) -> Result<Tags, Error> {
        const MOSTLY: f32 = 0.6;
        let mut tags = Tags::smooth(&self.level.topology)?;
        for (&corner, _) in self
            .step
            .adjacency
            .edges
            .iter()
            .zip(&self.tags.edges)
            .filter(|(_, sharpness)| **sharpness > MOSTLY)
        {
            for half in self.split.halves(self.level, self.level.topology.adjacency()?, corner) {
                tags.edges[half] = INFINITELY_SHARP;
            }
        }
        for (&point, _) in
            self.split.points.iter().zip(&self.tags.vertices).filter(|(_, sharpness)| **sharpness > MOSTLY)
        {
            tags.vertices[point as usize] = INFINITELY_SHARP;
        }
        Ok(tags)
    }

    pub(super) fn into_level(mut self) -> Level {
        self.coarse.truncate(self.split.coarse.vertex_count());
        let corners = self.split.children.iter().map(|&child| self.level.corners[child as usize]).collect();
        Level {
            topology: self.split.coarse.clone(),
            points: self.coarse,
            tags: self.tags,
            corners,
            knows_tags: true,
        }
    }
}
