//! The first two levels by tables, for a cage that is refined again and again.
//!
//! At level 1 or 2 there is hardly a grid, and the time goes to finding each point's neighbours. So a *stencil* lists
//! them, once, for each face, edge and vertex that follows the plain smooth rule. Any other has a stencil that points
//! outside the array, and so the bounds check, which there must be anyway, hands it to `general.rs` or `skeleton.rs`.
//! The sums are those files' own, in their order, so the bits are the same.

use glam::Vec4;
use planish_parallel::{OutOfMemory, fill, filled, join};

use crate::grid::general::{Step, face_point};
use crate::grid::quad_block::{smallest, smallest_of};
use crate::grid::skeleton::Skeleton;
use crate::plan::channel::Channel;
use crate::rules::point::{cubic, edge_point, fill_points, midpoint, smooth_vertex, store};
use crate::rules::ruled_net::RuledNet;
use crate::topology::numbering::Shape;

/// The numbers of four points.
type Four = [u32; 4];
const IRREGULAR: Four = [u32::MAX; 4];

/// The stencils of a channel's general steps, and of its second level if that is its last.
#[derive(Debug, Default)]
pub(crate) struct Stencils {
    pub opening: Option<First>,
    pub first: Option<First>,
    pub second: Option<Second>,
}

impl Stencils {
    pub(crate) fn new(channel: &Channel) -> Result<Self, OutOfMemory> {
        // Further down, these levels are a small part of the work.
        if channel.shape != Shape::Quad || channel.depth > 2 {
            return Ok(Self::default());
        }
        Ok(Self {
            opening: channel.opening.as_ref().map(First::new).transpose()?,
            first: (channel.depth > 0).then(|| First::new(&channel.grids)).transpose()?,
            second: (channel.depth == 2).then(|| Second::new(&channel.grids)).transpose()?,
        })
    }
}

/// Points that are read four numbers at a time, whatever their width. What comes along of the next point stays in
/// lanes that are never stored.
#[derive(Clone, Copy)]
struct Wide<'a, const N: usize>(&'a [[f32; N]]);

impl<const N: usize> Wide<'_, N> {
    /// `None` past the end, and so near it that there are no four numbers.
    #[inline(always)]
    fn one(self, point: u32) -> Option<Vec4> {
        let start = (point as usize).wrapping_mul(N);
        self.0.as_flattened().get(start..start.wrapping_add(4)).map(Vec4::from_slice)
    }

    #[inline(always)]
    fn sum(self, [a, b, c, d]: Four) -> Option<Vec4> {
        Some(Vec4::ZERO + self.one(a)? + self.one(b)? + self.one(c)? + self.one(d)?)
    }
}

/// Keeps the plain form out of the loops.
#[cold]
#[inline(never)]
fn seldom<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The four corners at a vertex, if that is smooth in the step from a level.
fn smooth_ring(ruled: &RuledNet, vertex: usize, level: u32) -> Option<[usize; 4]> {
    let ring: Four = ruled.net.adjacency.rings.at(vertex).try_into().ok()?;
    (ruled.masks.at(vertex, level).smooth() == 1.0).then(|| ring.map(|corner| corner as usize))
}

/// The two sides of an edge, if that is smooth.
fn smooth_sides(ruled: &RuledNet, edge: usize) -> Option<[usize; 2]> {
    let adjacency = &ruled.net.adjacency;
    let corner = adjacency.edges[edge] as usize;
    let is_smooth = ruled.creases.of(edge) == 0.0 && !ruled.smooth_triangles;
    is_smooth.then(|| [corner, adjacency.twins[corner] as usize])
}

/// For the general step.
#[derive(Debug)]
pub(crate) struct First {
    /// A quad's vertices.
    faces: Vec<Four>,
    /// An edge's ends, and then its faces.
    edges: Vec<Four>,
    /// A vertex's neighbours.
    neighbors: Vec<Four>,
    /// Its faces, in the same order.
    rings: Vec<Four>,
}

impl First {
    fn new(ruled: &RuledNet) -> Result<Self, OutOfMemory> {
        let net = &ruled.net;
        let face_of = |corner: usize| net.faces.face_of(corner) as u32;
        let ahead = |corner: usize| net.indices[net.faces.next(corner)];
        let of_face = |face| net.indices[net.faces.corners(face)].try_into().unwrap_or(IRREGULAR);
        let of_edge =
            |[side, twin]: [usize; 2]| [net.indices[side], ahead(side), face_of(side), face_of(twin)];
        let ring = |vertex| smooth_ring(ruled, vertex, 0);
        Ok(Self {
            faces: filled(net.face_count(), of_face)?,
            edges: filled(net.edge_count(), |edge| smooth_sides(ruled, edge).map_or(IRREGULAR, of_edge))?,
            neighbors: filled(net.vertex_count(), |vertex| {
                ring(vertex).map_or(IRREGULAR, |ring| ring.map(ahead))
            })?,
            rings: filled(net.vertex_count(), |vertex| {
                net.adjacency
                    .rings
                    .at(vertex)
                    .try_into()
                    .map_or(IRREGULAR, |ring: Four| ring.map(|corner| face_of(corner as usize)))
            })?,
        })
    }

    /// Writes the new vertex, edge and face points, in that order.
    pub(crate) fn step<const N: usize>(&self, ruled: &RuledNet, old: &[[f32; N]], new: &mut [[f32; N]]) {
        let (new_vertices, rest) = new.split_at_mut(old.len());
        let (new_edges, new_faces) = rest.split_at_mut(self.edges.len());
        let faces = &ruled.net.faces;
        let points = Wide(old);
        let stencils = &self.faces[..];
        fill_points(new_faces, move |face| match points.sum(stencils[face]) {
            Some(sum) => sum * 0.25,
            None => seldom(move || face_point(ruled, faces, old, face)),
        });

        let plain = &Step { ruled, old, new_faces };
        let centres = Wide(new_faces);
        let [edges, neighbors, rings] = [&self.edges[..], &self.neighbors, &self.rings];
        let edge = move |edge: usize| {
            let [from, to, left, right] = edges[edge];
            let middle = midpoint(points.one(from)?, points.one(to)?);
            Some(edge_point(middle, [centres.one(left)?, centres.one(right)?], 0.5))
        };
        let vertex = move |vertex: usize| {
            let mut sum = Vec4::ZERO;
            for (&neighbor, &face) in neighbors[vertex].iter().zip(&rings[vertex]) {
                sum += points.one(neighbor)? + centres.one(face)?;
            }
            Some(smooth_vertex(points.one(vertex as u32)?, sum, 4))
        };
        join(
            || {
                fill_points(new_edges, move |number| {
                    edge(number).unwrap_or_else(move || seldom(move || plain.edge(faces, number)))
                })
            },
            || {
                fill_points(new_vertices, move |number| {
                    vertex(number).unwrap_or_else(move || seldom(move || plain.vertex(faces, number)))
                })
            },
        );
    }
}

/// Sets each item to what `value` makes of its number and its stencil.
#[inline(always)]
fn fill_by<T: Send>(items: &mut [T], stencils: &[Four], value: impl Fn(usize, &Four) -> T + Sync) {
    fill(items, move |number| value(number, &stencils[number]));
}

/// For the step from level 1 to level 2 of a net of quads. Each lists edges of the net, whose middles level 1 has.
#[derive(Debug)]
pub(crate) struct Second {
    /// Those at a vertex.
    spokes: Vec<Four>,
    /// Those beside an edge in its two faces: a pair at its start, and a pair at its end.
    wings: Vec<Four>,
}

impl Second {
    fn new(ruled: &RuledNet) -> Result<Self, OutOfMemory> {
        let net = &ruled.net;
        let edge_of = |corner: usize| net.adjacency.edge_of(corner) as u32;
        let wings = |[side, twin]: [usize; 2]| {
            [net.faces.previous(side), net.faces.next(twin), net.faces.previous(twin), net.faces.next(side)]
                .map(edge_of)
        };
        Ok(Self {
            spokes: filled(net.vertex_count(), |vertex| {
                smooth_ring(ruled, vertex, 1).map_or(IRREGULAR, |ring| ring.map(edge_of))
            })?,
            wings: filled(net.edge_count(), |edge| smooth_sides(ruled, edge).map_or(IRREGULAR, wings))?,
        })
    }

    /// Writes all of level 2, from the skeleton of level 1.
    pub(crate) fn step<const N: usize>(&self, first: &First, plain: &Skeleton<N>, out: &mut [[f32; N]]) {
        let numbering = &plain.numbering;
        let vertices = Wide(plain.points);
        let middles = Wide(&plain.points[numbering.first_run..]);
        let centres = Wide(&plain.points[numbering.first_block..]);

        let vertex = move |vertex: usize, spokes: Four| {
            let point = vertices.one(vertex as u32)?;
            let neighbors = middles.sum(spokes)?;
            let faces = (point * 4.0 + neighbors * 2.0 + centres.sum(first.rings[vertex])?) * 0.25;
            Some(store(smooth_vertex(point, neighbors + faces, 4)))
        };
        let run = move |edge: usize, [a, b, c, d]: Four| {
            let [from, to, left, right] = first.edges[edge];
            let across = |on: Vec4, beside: Vec4| on * 0.75 + beside * 0.125;
            let start = across(vertices.one(from)?, middles.one(a)? + middles.one(b)?);
            let middle = across(middles.one(edge as u32)?, centres.one(left)? + centres.one(right)?);
            let end = across(vertices.one(to)?, middles.one(c)? + middles.one(d)?);
            Some([
                store(midpoint(start, middle)),
                store(cubic(start, middle, end)),
                store(midpoint(middle, end)),
            ])
        };
        let sides = numbering.spokes.as_chunks::<4>().0;
        let block = move |face: usize, [a, b, c, d]: Four| {
            let [bottom, right, top, left] = sides[face];
            Some(smallest_of([
                [vertices.one(a)?, middles.one(bottom / 2)?, vertices.one(b)?],
                [middles.one(left / 2)?, centres.one(face as u32)?, middles.one(right / 2)?],
                [vertices.one(d)?, middles.one(top / 2)?, vertices.one(c)?],
            ]))
        };

        let (new_vertices, rest) = out.split_at_mut(self.spokes.len());
        let (runs, blocks) = rest.split_at_mut(3 * self.wings.len());
        let fill_skeleton = || {
            fill_by(new_vertices, &self.spokes, move |number, &stencil| {
                vertex(number, stencil).unwrap_or_else(|| seldom(|| store(plain.step_vertex(number).0)))
            });
            fill_by(runs.as_chunks_mut::<3>().0, &self.wings, move |number, &stencil| {
                run(number, stencil).unwrap_or_else(|| seldom(|| plain.shortest_run(number)))
            });
        };
        let fill_blocks = || {
            fill_by(blocks.as_chunks_mut::<9>().0, &first.faces, move |number, &stencil| {
                block(number, stencil).unwrap_or_else(|| seldom(|| smallest(numbering, plain.points, number)))
            });
        };
        join(fill_skeleton, fill_blocks);
    }
}
