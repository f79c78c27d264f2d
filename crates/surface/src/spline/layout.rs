//! Packs a cage's quads into rectangles.
//!
//! Creases, boundaries and the borders of materials are *cuts* from the start. Every edge at a pole is cut too, and each
//! cut runs straight on until it meets another: a motorcycle graph (Eppstein and others 2008). What lies between the cuts
//! then has no pole and no inward corner, so it is a rectangle, or a band that one more cut opens.

use std::collections::VecDeque;

use planish_mesh::EdgeKind;
use planish_subdiv::Endless;
use rustc_hash::FxHashMap;

use super::precise::View;

/// Domains in rows, all seen from their lower left corners.
pub(super) struct Rectangle {
    pub views: Vec<View>,
    pub width: usize,
}

/// Half an edge of the cage, or the line from the middle of a side to the centre of its face.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    /// The same from both sides.
    pub number: usize,
    /// Where it starts: at a vertex, at the middle of an edge or at a face's centre, which are numbered in that order.
    pub node: usize,
    /// The side of the rectangle, counter-clockwise from the bottom.
    pub side: usize,
    /// Where it starts and ends along that side, in the rectangle's own `u` or `v`.
    pub range: [f64; 2],
}

impl Rectangle {
    pub(super) fn height(&self) -> usize {
        self.views.len() / self.width
    }

    /// The segments round it, counter-clockwise.
    pub(super) fn outline(&self, rules: &Endless) -> Vec<Segment> {
        let net = rules.net();
        let spoke = |corner: usize| net.adjacency.spokes[corner] as usize;
        let middle = |corner: usize| net.vertex_count() + spoke(corner) / 2;
        let first = self.views[0].domain;
        let face = net.faces.face_of(first);
        if net.faces.corners(face).len() != 4 {
            let previous = net.faces.previous(first);
            let inner = 2 * net.edge_count();
            let centre = net.vertex_count() + net.edge_count() + face;
            let sides = [
                (spoke(first), net.indices[first] as usize),
                (inner + first, middle(first)),
                (inner + previous, centre),
                (spoke(previous) ^ 1, middle(previous)),
            ];
            let segment = |(side, (number, node))| Segment {
                number,
                node,
                side,
                range: if side < 2 { [0.0, 1.0] } else { [1.0, 0.0] },
            };
            return sides.into_iter().enumerate().map(segment).collect();
        }
        let [width, height] = [self.width, self.height()];
        let mut outline = Vec::new();
        for (side, length) in [width, height, width, height].into_iter().enumerate() {
            for step in 0..length {
                let back = length - 1 - step;
                let [i, j] = [[step, 0], [width - 1, step], [back, height - 1], [0, back]][side];
                let view = self.views[j * width + i];
                let corner = view.domain + (view.turn + side) % 4;
                let at = |way: f64| if side < 2 { step as f64 + way } else { (back + 1) as f64 - way };
                outline.push(Segment {
                    number: spoke(corner),
                    node: net.indices[corner] as usize,
                    side,
                    range: [at(0.0), at(0.5)],
                });
                outline.push(Segment {
                    number: spoke(corner) ^ 1,
                    node: middle(corner),
                    side,
                    range: [at(0.5), at(1.0)],
                });
            }
        }
        outline
    }

    /// Adds it to a list, in pieces if it touches itself: a face may not be its own neighbour.
    fn add_to(self, rules: &Endless, all: &mut Vec<Self>) {
        let [width, height] = [self.width, self.height()];
        let place = |segment: &Segment| {
            let along = segment.range[0];
            [[along, 0.0], [width as f64, along], [along, height as f64], [0.0, along]][segment.side]
        };
        let mut places = FxHashMap::default();
        let touch = self
            .outline(rules)
            .iter()
            .find_map(|segment| Some([places.insert(segment.node, place(segment))?, place(segment)]));
        let Some([a, b]) = touch.filter(|_| self.views.len() > 1) else { return all.push(self) };
        let (first, second) = if height == 1 || width > 1 && (a[0] - b[0]).abs() >= (a[1] - b[1]).abs() {
            let columns = |range: std::ops::Range<usize>| Self {
                views: self.views.chunks(width).flat_map(|row| &row[range.clone()]).copied().collect(),
                width: range.len(),
            };
            (columns(0..width / 2), columns(width / 2..width))
        } else {
            let (low, high) = self.views.split_at(height / 2 * width);
            (Self { views: low.to_vec(), width }, Self { views: high.to_vec(), width })
        };
        first.add_to(rules, all);
        second.add_to(rules, all);
    }
}

const DOWN: usize = 0;
const RIGHT: usize = 1;
const UP: usize = 2;
const LEFT: usize = 3;

struct Cuts<'a> {
    rules: &'a Endless,
    is_cut: Vec<bool>,
    /// The vertices that a cut has come to, in the order in which it did.
    reached: VecDeque<usize>,
}

impl Cuts<'_> {
    fn cut(&mut self, edge: usize) {
        if !std::mem::replace(&mut self.is_cut[edge], true) {
            self.reached.extend(self.rules.net().ends(edge));
        }
    }

    /// Takes each cut on until none ends in the open, or at an inward corner.
    fn run_on(&mut self) {
        let net = self.rules.net();
        while let Some(vertex) = self.reached.pop_front() {
            let &[first, _, _, _] = net.adjacency.rings.at(vertex) else { continue };
            let edges: Vec<usize> =
                net.fan(first as usize, |_| false).map(|corner| net.adjacency.edge_of(corner)).collect();
            if edges.len() < 4 || edges.iter().any(|&edge| net.adjacency.kinds[edge] != EdgeKind::Interior) {
                continue;
            }
            let is_cut = |k: usize| self.is_cut[edges[k % 4]];
            let is_crossed = (0..2).any(|k| is_cut(k) && is_cut(k + 2));
            if let Some(k) = (0..4).find(|&k| is_cut(k) && !is_crossed) {
                self.cut(edges[(k + 2) % 4]);
            }
        }
    }

    fn edge(&self, view: View, side: usize) -> usize {
        self.rules.net().adjacency.edge_of(view.domain + (view.turn + side) % 4)
    }

    /// The quad beyond a side, seen the same way up, unless that side is cut.
    fn beyond(&self, view: View, side: usize) -> Option<View> {
        let twin = self.rules.net().adjacency.twins[view.domain + (view.turn + side) % 4];
        let next = View::at_corner(self.rules, twin as usize);
        (!self.is_cut[self.edge(view, side)]).then_some(View { turn: (next.turn + 6 - side) % 4, ..next })
    }

    fn line(&self, start: View, side: usize) -> impl Iterator<Item = View> {
        std::iter::successors(Some(start), move |&view| {
            self.beyond(view, side).filter(|next| next.domain != start.domain)
        })
    }

    /// The rectangle that a quad is in. A band is cut open first.
    fn rectangle(&mut self, quad: View) -> Rectangle {
        for side in [LEFT, DOWN] {
            if self.line(quad, side).last().is_some_and(|last| self.beyond(last, side).is_some()) {
                self.cut(self.edge(quad, side));
                self.run_on();
            }
        }
        let leftmost = self.line(quad, LEFT).last().unwrap_or(quad);
        let first = self.line(leftmost, DOWN).last().unwrap_or(leftmost);
        let views = self.line(first, UP).flat_map(|start| self.line(start, RIGHT)).collect();
        Rectangle { views, width: self.line(first, RIGHT).count() }
    }
}

/// All the faces that are not holes. Two faces may be in one rectangle only if they are of one `kind`.
pub(super) fn rectangles(rules: &Endless, is_pole: &[bool], kinds: &[usize]) -> Vec<Rectangle> {
    let net = rules.net();
    let is_quad = |face: usize| net.faces.corners(face).len() == 4;
    let mut cuts = Cuts { rules, is_cut: vec![false; net.edge_count()], reached: VecDeque::new() };
    for (edge, &corner) in net.adjacency.edges.iter().enumerate() {
        let faces =
            [corner, net.adjacency.twins[corner as usize]].map(|side| net.faces.face_of(side as usize));
        if rules.ruled.creases.of(edge) > 0.0
            || faces.iter().any(|&face| !is_quad(face) || rules.is_hole[face])
            || kinds[faces[0]] != kinds[faces[1]]
            || net.ends(edge).iter().any(|&end| is_pole[end])
        {
            cuts.cut(edge);
        }
    }
    cuts.run_on();

    let mut is_done = rules.is_hole.clone();
    let mut all = Vec::new();
    for face in 0..net.face_count() {
        if is_done[face] {
            continue;
        } else if !is_quad(face) {
            all.extend(
                net.faces
                    .corners(face)
                    .map(|domain| Rectangle { views: vec![View { domain, turn: 0 }], width: 1 }),
            );
            continue;
        }
        let rectangle = cuts.rectangle(View { domain: net.faces.start(face), turn: 0 });
        for view in &rectangle.views {
            is_done[net.faces.face_of(view.domain)] = true;
        }
        rectangle.add_to(rules, &mut all);
    }
    all
}
