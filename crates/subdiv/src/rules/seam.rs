//! Cuts the cage along its UV seams, so that UVs refine by the same code as positions.
//!
//! The cut net has a vertex for each pair of a cage vertex and a UV index. A seam becomes one boundary edge
//! for each of its faces. The six modes differ only in which vertices they pin.

use std::sync::Arc;

use planish_mesh::{Adjacency, EdgeKind, INFINITELY_SHARP, Rings, Rules, Scheme, UvLinear};
use planish_parallel::{OutOfMemory, zeroed};

use crate::rules::crease::is_semi_sharp;
use crate::rules::sharpness::{Follower, Sharpness};
use crate::topology::neighborhood::Neighborhood;
use crate::topology::net::Net;

/// The cage, cut along its seams.
pub(crate) struct Cut {
    pub net: Net,
    /// The UV index of each of its vertices.
    pub uvs: Vec<u32>,
    /// Cage vertex `v` became the vertices `starts[v]..starts[v + 1]`.
    starts: Vec<u32>,
    /// The cage's edge for each edge that is no seam.
    sources: Vec<Option<u32>>,
}

/// What decides whether one UV at a split vertex is pinned.
#[derive(Clone, Copy, Default)]
struct Sector {
    faces: usize,
    /// It has several fans, or an infinite crease inside one.
    is_broken: bool,
    has_semi_sharp_edge: bool,
}

impl Cut {
    /// `corner_uvs` has the UV index of each corner.
    pub(crate) fn new(cage: &Net, corner_uvs: &[u32]) -> Result<Self, OutOfMemory> {
        let old = &*cage.adjacency;
        let mut rings = Rings { starts: Vec::new(), corners: old.rings.corners.clone() };
        let mut indices = zeroed::<u32>(corner_uvs.len())?;
        let mut uvs = Vec::new();
        let mut starts = vec![0];
        for vertex in 0..cage.vertex_count() {
            let range = old.rings.range(vertex);
            let uv = |corner: &u32| corner_uvs[*corner as usize];
            let mut start = range.start as u32;
            let ring = &mut rings.corners[range];
            ring.sort_by_key(uv);
            for corners in ring.chunk_by(|a, b| uv(a) == uv(b)) {
                corners.iter().for_each(|&corner| indices[corner as usize] = uvs.len() as u32);
                uvs.push(uv(&corners[0]));
                rings.starts.push(start);
                start += corners.len() as u32;
            }
            starts.push(uvs.len() as u32);
        }
        rings.starts.push(corner_uvs.len() as u32);

        let mut spokes = old.spokes.clone();
        let mut twins = old.twins.clone();
        let mut edges = old.edges.clone();
        let mut kinds = old.kinds.clone();
        let mut sources: Vec<_> = (0..edges.len() as u32).map(Some).collect();
        let ends = |corner: usize| {
            let [from, to] = [corner, cage.faces.next(corner)].map(|corner| indices[corner]);
            if old.spokes[corner].is_multiple_of(2) { [from, to] } else { [to, from] }
        };
        for (edge, &first) in old.edges.iter().enumerate() {
            if old.sides(edge).skip(1).any(|corner| ends(corner) != ends(first as usize)) {
                kinds[edge] = EdgeKind::Boundary;
                sources[edge] = None;
                twins[first as usize] = first;
                for corner in old.sides(edge).skip(1) {
                    spokes[corner] = 2 * edges.len() as u32;
                    twins[corner] = corner as u32;
                    edges.push(corner as u32);
                    kinds.push(EdgeKind::Boundary);
                    sources.push(None);
                }
            }
        }
        let adjacency = Arc::new(Adjacency { rings, spokes, twins, edges, kinds });
        Ok(Self {
            net: Net { faces: cage.faces.clone(), indices: Arc::new(indices), adjacency },
            uvs,
            starts,
            sources,
        })
    }

    /// The sharpness of the cut net, given the cage's.
    pub(crate) fn sharpness(
        &self,
        cage: &Net,
        positions: &Sharpness,
        rules: &Rules,
        levels: u32,
    ) -> Result<Sharpness, OutOfMemory> {
        let mode = rules.uv_linear;
        if mode == UvLinear::All {
            return Sharpness::linear(&self.net);
        }
        let mut sharpness = Sharpness {
            creases: positions.creases.copied(&self.sources)?,
            vertices: zeroed(self.uvs.len())?,
            followers: Vec::new(),
            is_linear: false,
        };
        for vertex in 0..cage.vertex_count() {
            let values = self.starts[vertex] as usize..self.starts[vertex + 1] as usize;
            sharpness.vertices[values.clone()].fill(positions.vertices[vertex]);
            let ring = cage.adjacency.rings.at(vertex);
            let mut edges =
                ring.iter().flat_map(|&c| self.net.spokes_at(c as usize)).map(|spoke| spoke as usize / 2);
            let is_border = |edge: usize| {
                self.net.adjacency.twins[self.net.adjacency.edges[edge] as usize]
                    == self.net.adjacency.edges[edge]
            };
            let is_split = values.len() > 1
                || ring.len() == 1 && mode != UvLinear::None
                || edges.any(|edge| {
                    self.sources[edge].is_none() || mode == UvLinear::Boundaries && is_border(edge)
                });
            if is_split {
                self.pin(cage, positions, vertex, mode, levels, &mut sharpness);
            } else if rules.scheme == Scheme::Bilinear {
                sharpness.vertices[values].fill(INFINITELY_SHARP);
            }
        }
        Ok(sharpness)
    }

    /// Pins those UVs of a split vertex that may not slide along their seam.
    fn pin(
        &self,
        cage: &Net,
        positions: &Sharpness,
        vertex: usize,
        mode: UvLinear,
        levels: u32,
        out: &mut Sharpness,
    ) {
        let values = self.starts[vertex] as usize..self.starts[vertex + 1] as usize;
        let neighborhood = Neighborhood::of(cage, vertex);
        if mode == UvLinear::Boundaries || matches!(neighborhood, Neighborhood::Spine | Neighborhood::Knot) {
            return out.vertices[values].fill(INFINITELY_SHARP);
        }
        let sectors: Vec<Sector> = values.clone().map(|value| self.sector(value, out)).collect();
        let is_plus_2 = mode == UvLinear::CornersPlus2;
        let is_plus = is_plus_2 || mode == UvLinear::CornersPlus1;
        let is_seam_end = sectors.len() == 1 && neighborhood == Neighborhood::Interior;
        let pins_all = is_plus && (sectors.len() > 2 || sectors.iter().any(|sector| sector.is_broken))
            || is_plus_2 && (is_seam_end || sectors.iter().any(|sector| sector.faces == 1));
        for (value, sector) in values.clone().zip(&sectors) {
            if pins_all || sector.is_broken || sector.faces == 1 && mode != UvLinear::None {
                out.vertices[value] = INFINITELY_SHARP;
            }
        }

        let [a, b] = sectors[..] else { return };
        let [follower, leader] = if a.has_semi_sharp_edge {
            [values.start + 1, values.start]
        } else {
            [values.start, values.start + 1]
        };
        if is_plus && a.has_semi_sharp_edge != b.has_semi_sharp_edge && out.vertices[follower] == 0.0 {
            let is_sharp = |net: &Net, sharpness: &Sharpness, vertex: usize, level: u32| {
                let spokes = net.adjacency.rings.at(vertex).iter().map(|&c| net.adjacency.spokes[c as usize]);
                spokes.map(|spoke| sharpness.creases.at_start(spoke, level)).any(is_semi_sharp)
            };
            // It is released a level late while any semi-sharp edge remains, the seam itself included.
            let is_held = |&level: &u32| {
                is_sharp(&self.net, out, leader, level) && is_sharp(cage, positions, vertex, level + 1)
            };
            let held = (0..levels).filter(is_held).map(|level| 1 << level).sum();
            out.followers.push(Follower { vertex: follower, leader, held });
        }
    }

    fn sector(&self, value: usize, sharpness: &Sharpness) -> Sector {
        let adjacency = &self.net.adjacency;
        let mut sector = Sector::default();
        let mut fans = 0;
        for corner in adjacency.rings.at(value).iter().map(|&corner| corner as usize) {
            sector.faces += 1;
            if adjacency.across(corner).is_some() {
                let edge = sharpness.creases.of(adjacency.edge_of(corner));
                sector.is_broken |= edge >= INFINITELY_SHARP;
                sector.has_semi_sharp_edge |= is_semi_sharp(edge);
            } else {
                fans += 1;
            }
        }
        Sector { is_broken: sector.is_broken || fans > 1, ..sector }
    }
}
