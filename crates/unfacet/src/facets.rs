//! Groups triangles into *facets*: runs that lie in one plane.
//!
//! A facet grows from its largest triangle, whose plane is the surest. A neighbour joins if its far vertex is on that
//! plane. Comparing normals would fail on slivers, whose normals are mostly rounding.

use glam::DVec3;
use planish_mesh::NO_INDEX;

use crate::net::{Net, corners, previous};

#[derive(Debug)]
pub(crate) struct Facet {
    /// Zero if it has no area.
    pub normal: DVec3,
    pub area: f64,
    /// Where its faces lie among those of all facets.
    faces: std::ops::Range<u32>,
}

#[derive(Debug)]
pub(crate) struct Facets {
    pub all: Vec<Facet>,
    of_face: Vec<u32>,
    faces: Vec<u32>,
}

impl Facets {
    pub(crate) fn new(net: &Net) -> Self {
        let mut seeds: Vec<(f32, u32)> =
            (0..net.face_count()).map(|face| (net.area(face).length() as f32, face as u32)).collect();
        // Sizes within a factor of two count alike, so that most faces keep their order and stay in the cache.
        seeds.sort_by_key(|(area, _)| std::cmp::Reverse(area.to_bits() >> 23));
        let mut facets =
            Self { all: Vec::new(), of_face: vec![NO_INDEX; net.face_count()], faces: Vec::new() };
        for (_, seed) in seeds {
            if facets.of_face[seed as usize] == NO_INDEX {
                facets.grow(net, seed as usize);
            }
        }
        facets
    }

    fn grow(&mut self, net: &Net, seed: usize) {
        let number = self.all.len() as u32;
        let start = self.faces.len();
        let origin = net.point(3 * seed);
        let mut sum = net.area(seed);
        self.of_face[seed] = number;
        self.faces.push(seed as u32);
        let mut done = start;
        while let Some(&face) = self.faces.get(done) {
            done += 1;
            for twin in corners(face as usize).into_iter().filter_map(|corner| net.across(corner)) {
                let other = twin / 3;
                if self.of_face[other] != NO_INDEX {
                    continue;
                }
                let normal = sum.normalize_or_zero();
                let area = net.area(other);
                let is_on_plane = normal.dot(net.point(previous(twin)) - origin).abs() <= net.noise;
                let is_folded_back = normal.dot(area) < -net.noise * net.side(twin).length();
                if is_on_plane && !is_folded_back && normal != DVec3::ZERO {
                    sum += area;
                    self.of_face[other] = number;
                    self.faces.push(other as u32);
                }
            }
        }
        let faces = start as u32..self.faces.len() as u32;
        self.all.push(Facet { normal: sum.normalize_or_zero(), area: sum.length(), faces });
    }

    /// The number of the facet that a corner is in.
    pub(crate) fn number(&self, corner: usize) -> usize {
        self.of_face[corner / 3] as usize
    }

    pub(crate) fn at(&self, corner: usize) -> &Facet {
        &self.all[self.number(corner)]
    }

    pub(crate) fn faces(&self, facet: &Facet) -> &[u32] {
        &self.faces[facet.faces.start as usize..facet.faces.end as usize]
    }

    pub(crate) fn corners(&self, facet: &Facet) -> impl Iterator<Item = usize> + Clone {
        self.faces(facet).iter().flat_map(|&face| corners(face as usize))
    }

    /// Whether a side has its own facet across it too.
    pub(crate) fn is_inside(&self, net: &Net, corner: usize) -> bool {
        net.across(corner).is_some_and(|twin| self.number(twin) == self.number(corner))
    }

    /// The sides round a facet.
    pub(crate) fn border(&self, net: &Net, facet: &Facet) -> impl Iterator<Item = usize> + Clone {
        self.corners(facet).filter(|&corner| !self.is_inside(net, corner))
    }
}
