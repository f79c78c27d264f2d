//! Lays a plan out as one array of integers, for `net.wgsl` and `finish.wgsl` to read.

use planish_mesh::Faces;
use planish_subdiv::{Plan, RuledNet};

use crate::parameters::{ALL_QUADS, Parameters, SMOOTH_TRIANGLES};

const NONE: u32 = u32::MAX;
const OPEN_FAN: u32 = 1;
const BESIDE_HOLE: u32 = 2;
const FIRST_SIDE: u32 = 4;
const ON_CAGE: u32 = 8;

#[derive(Debug, Default)]
pub(crate) struct Table(pub Vec<u32>);

impl Table {
    fn push(&mut self, items: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(items);
        start
    }

    /// Adds a net that takes `levels` steps, and returns parameters that say where its lists are.
    pub(crate) fn add_net(&mut self, ruled: &RuledNet, levels: u32) -> Parameters {
        let net = &ruled.net;
        let creases = &ruled.creases;
        let adjacency = &ruled.net.adjacency;
        let masks = self.push(bytemuck::cast_slice(&ruled.masks.table).iter().copied());
        let mask_starts = ruled.masks.starts.iter().map(|start| masks + 4 * start).chain([NONE]);
        let edges: Vec<[u32; 3]> = (0..net.edge_count())
            .map(|edge| {
                // Level `l` has its weights at `2^(l + 1) + k`.
                let weights = (0..=levels).flat_map(|level| {
                    (0..2 << level).map(move |k| match k {
                        0 => 0.0,
                        _ if level < levels => creases.weight(edge, level, k),
                        _ => f32::from(k < 1 << level && creases.passes_through(edge, level, k)),
                    })
                });
                let weights = creases
                    .varies(edge)
                    .then(|| self.push([0, 0].into_iter().chain(weights.map(f32::to_bits))));
                [adjacency.edges[edge], creases.of(edge).to_bits(), weights.unwrap_or(NONE)]
            })
            .collect();
        let corners = 0..net.indices.len();
        let mut params = Parameters {
            n: 1,
            flags: if ruled.smooth_triangles { SMOOTH_TRIANGLES } else { 0 },
            vertex_count: net.vertex_count() as u32,
            edge_count: net.edge_count() as u32,
            vertices: self.push(
                adjacency.rings.starts.iter().zip(mask_starts).flat_map(|(&ring, masks)| [ring, masks]),
            ),
            ring_corners: self.push(adjacency.rings.corners.iter().copied()),
            edges: self.push(edges.into_flattened()),
            corners: self.push(
                corners.clone().flat_map(|c| [net.indices[c], adjacency.spokes[c], adjacency.twins[c]]),
            ),
            ..Parameters::default()
        };
        if let Faces::Quads = net.faces {
            params.flags |= ALL_QUADS;
        } else {
            params.face_starts = self.push((0..=net.face_count()).map(|face| net.faces.start(face) as u32));
            params.corner_faces = self.push(corners.map(|corner| net.faces.face_of(corner) as u32));
        }
        params
    }

    /// Adds, for each corner of the grids, the fan that shares its normal and the marks of its side.
    pub(crate) fn add_fans(&mut self, plan: &Plan, is_limit: bool) -> u32 {
        let ruled = &plan.channel().grids;
        let depth = plan.channel().depth;
        let net = &ruled.net;
        let adjacency = &ruled.net.adjacency;
        let mut fans = vec![[NONE, NONE, 0]; net.indices.len()];
        let mut is_visible = vec![false; net.face_count()];
        for (&grid, marks) in plan.visible_grids().iter().zip(plan.edge_marks().chunks(4)) {
            is_visible[grid as usize] = true;
            for (fan, marks) in fans[4 * grid as usize..].iter_mut().zip(marks) {
                fan[2] = u32::from(marks.first) * FIRST_SIDE + u32::from(marks.on_cage) * ON_CAGE;
            }
        }
        // A hole shapes the limit surface, but has no faces to count toward a mean of normals.
        let meets_hole =
            |edge: usize| !is_limit && adjacency.sides(edge).any(|corner| !is_visible[corner / 4]);
        let stops = |corner: usize, spoke: u32| {
            if is_limit {
                ruled.parts_normals(corner, spoke, depth)
            } else {
                ruled.creases.at_start(spoke, depth) > 0.0 || meets_hole(spoke as usize / 2)
            }
        };
        net.each_fan(stops, |first, is_open, corners| {
            for (slot, &corner) in corners.iter().enumerate() {
                let is_beside_hole =
                    adjacency.across(corner).is_some() && meets_hole(adjacency.edge_of(corner));
                let marks =
                    fans[corner][2] + u32::from(is_open) * OPEN_FAN + u32::from(is_beside_hole) * BESIDE_HOLE;
                fans[corner] = [first as u32, corners.get(slot + 1).map_or(NONE, |&next| next as u32), marks];
            }
        });
        self.push(fans.into_flattened())
    }
}
