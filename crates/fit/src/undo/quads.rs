//! Finds the quads of a level that has been cut into triangles.
//!
//! Two opposite corners of each quad are middles of old edges, and the other two are not. So marking the middles finds the quads: a
//! diagonal joins two vertices of one kind. No triangle has three of a kind, and a middle has just four neighbours of the other. Those
//! rules decide most vertices from the ones beside them. The rest go by which quad goes on better from the one before, the plainest cases first.

use std::collections::BinaryHeap;

use glam::Vec3A;
use planish_mesh::{Adjacency, Faces, Mesh, join_across, join_quads, joining_costs};

use crate::Error;

struct Marking<'a> {
    positions: &'a [[f32; 3]],
    vertices: &'a [u32],
    adjacency: &'a Adjacency,
    costs: &'a [f32],
    is_middle: Vec<Option<bool>>,
    /// The vertices that are marked, in order.
    marked: Vec<u32>,
}

fn next(corner: usize) -> usize {
    Faces::Triangles.next(corner)
}

fn previous(corner: usize) -> usize {
    Faces::Triangles.previous(corner)
}

impl Marking<'_> {
    fn at(&self, corner: usize) -> Option<bool> {
        self.is_middle[self.vertices[corner] as usize]
    }

    fn cost(&self, side: usize) -> f32 {
        /// For an open edge or a seam, which is seldom if ever a diagonal.
        const WORST: f32 = 20.0;
        self.costs[self.adjacency.edge_of(side)].min(WORST)
    }

    /// For a corner across from a side of a quad: above zero if its diagonal seems to be the side that leaves it, and below if the one
    /// that comes to it. The further from zero, the plainer that is.
    fn leaning(&self, corner: usize) -> f32 {
        /// How much a radian by which a quad is off square counts.
        const SQUARENESS: f32 = 0.05;
        let point = |corner: usize| Vec3A::from(self.positions[self.vertices[corner] as usize]);
        let by_shape = SQUARENESS * (self.cost(previous(corner)) - self.cost(corner));
        let [from, to] = [next(corner), previous(corner)];
        let Some(behind) =
            self.adjacency.across(from).map(previous).filter(|&behind| self.at(behind).is_some())
        else {
            return by_shape;
        };
        // The side of the quad behind that leads here.
        let onward = point(if self.at(behind) == self.at(from) { to } else { from }) - point(behind);
        let [near_from, near_to] = [from, to].map(|end| point(corner).distance(point(end) + onward));
        by_shape + (near_from - near_to) / (near_from + near_to).max(f32::MIN_POSITIVE)
    }

    /// `None` if it is marked the other way already.
    fn mark(&mut self, vertex: u32, is_middle: bool) -> Option<()> {
        let known = self.is_middle[vertex as usize].get_or_insert_with(|| {
            self.marked.push(vertex);
            is_middle
        });
        (*known == is_middle).then_some(())
    }

    /// Holds a middle to its four edges, or to three on a boundary.
    fn count_edges(&mut self, vertex: u32) -> Option<()> {
        if self.is_middle[vertex as usize] != Some(true) {
            return Some(());
        }
        let ring = self.adjacency.rings.at(vertex as usize).iter().map(|&corner| corner as usize);
        let adjacency = self.adjacency;
        let last = ring.clone().map(previous).find(|&side| adjacency.across(side).is_none());
        let neighbors = ring.map(next).chain(last);
        let wanted = if last.is_some() { 3 } else { 4 };
        let [others, open] = [Some(false), None]
            .map(|kind| neighbors.clone().filter(|&corner| self.at(corner) == kind).count());
        if others > wanted || others + open < wanted {
            return None;
        }
        for corner in neighbors.filter(|_| others == wanted || others + open == wanted) {
            if self.at(corner).is_none() {
                self.mark(self.vertices[corner], others == wanted)?;
            }
        }
        Some(())
    }

    /// Marks all that follows from those marks that are past the first so many. `None` if they break a rule.
    fn follow(&mut self, mut done: usize) -> Option<()> {
        while let Some(&vertex) = self.marked.get(done) {
            done += 1;
            let kind = self.is_middle[vertex as usize]?;
            self.count_edges(vertex)?;
            for corner in self.adjacency.rings.at(vertex as usize).iter().map(|&corner| corner as usize) {
                for (side, near, far) in [
                    (corner, next(corner), previous(corner)),
                    (previous(corner), previous(corner), next(corner)),
                ] {
                    if self.at(far) == Some(kind) || self.adjacency.across(side).is_none() {
                        self.mark(self.vertices[near], !kind)?;
                    }
                    if side == corner || self.adjacency.across(side).is_none() {
                        self.count_edges(self.vertices[near])?;
                    }
                }
            }
        }
        Some(())
    }

    /// Marks a vertex and all that follows, or else leaves all as it was.
    fn try_marking(&mut self, vertex: u32, is_middle: bool) -> Option<()> {
        let before = self.marked.len();
        let result = self.mark(vertex, is_middle).and_then(|()| self.follow(before));
        for vertex in self.marked.drain(if result.is_some() { self.marked.len() } else { before }..) {
            self.is_middle[vertex as usize] = None;
        }
        result
    }

    /// The diagonal of each triangle, given that of one, and whether that one joins two middles.
    fn diagonals(&mut self, first: usize, is_between_middles: bool) -> Option<Vec<Option<usize>>> {
        self.try_marking(self.vertices[first], is_between_middles)?;
        self.try_marking(self.vertices[next(first)], is_between_middles)?;
        // The corners that are not marked though the other two of their triangles are, by how plain the choice is.
        let mut choices = BinaryHeap::new();
        let mut done = 0;
        loop {
            for &vertex in &self.marked[done..] {
                for &corner in self.adjacency.rings.at(vertex as usize) {
                    let ends = [next(corner as usize), previous(corner as usize)];
                    if let [(open, None), (_, Some(_))] | [(_, Some(_)), (open, None)] =
                        ends.map(|end| (end, self.at(end)))
                    {
                        choices.push((self.leaning(open).abs().to_bits(), open));
                    }
                }
            }
            done = self.marked.len();
            let Some((_, corner)) =
                std::iter::from_fn(|| choices.pop()).find(|&(_, corner)| self.at(corner).is_none())
            else {
                break;
            };
            let likely = self.at(if self.leaning(corner) > 0.0 { next(corner) } else { previous(corner) })?;
            self.try_marking(self.vertices[corner], likely)
                .or_else(|| self.try_marking(self.vertices[corner], !likely))?;
        }
        let diagonal =
            |first: usize| (0..3).find(|&side| self.at(first + side) == self.at(next(first + side)));
        Some((0..self.vertices.len()).step_by(3).map(diagonal).collect())
    }
}

/// The ways to join all of a connected mesh's triangles into quads that are worth trying, the likeliest first.
pub(super) fn joinings(mesh: &Mesh) -> Result<impl Iterator<Item = Result<Mesh, Error>>, Error> {
    let triangles = mesh.triangulated()?;
    let costs = joining_costs(&triangles)?;
    let starts = [0, 1, 2].into_iter().flat_map(|turn| [(turn, true), (turn, false)]);
    let by_marks = starts.filter_map(move |(turn, is_between_middles)| {
        let topology = triangles.topology();
        let mut marking = Marking {
            positions: triangles.positions(),
            vertices: topology.indices(),
            adjacency: topology.adjacency().ok()?,
            costs: &costs,
            is_middle: vec![None; topology.vertex_count()],
            marked: Vec::new(),
        };
        let lead = |side: usize| {
            marking.cost(next(side)).min(marking.cost(previous(side))).min(3.0) - marking.cost(side)
        };
        let first = (0..topology.indices().len()).max_by(|&a, &b| lead(a).total_cmp(&lead(b)))?;
        Some(join_across(
            &triangles,
            &marking.diagonals(first - first % 3 + (first + turn) % 3, is_between_middles)?,
        ))
    });
    // This also goes by the order in which exporters write a quad's halves.
    Ok(by_marks.chain(std::iter::once_with(|| join_quads(mesh))).map(|quads| Ok(quads?)))
}
