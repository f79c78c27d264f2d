use glam::Vec3;
use planish_mesh::{Attribute, Error, Mesh, Values};

use crate::assemble::Assembler;
use crate::borders::Border;
use crate::curves::{self, Curve};
use crate::edges::Edges;
use crate::facets::Facets;
use crate::flat::may_be_cut_anew;
use crate::net::{Net, next};
use crate::normals::estimate;
use crate::split::{MOST_HALVINGS, Rule};

/// The most that making a mesh takes for each of its triangles.
pub const BYTES_PER_TRIANGLE: u64 = 130;

/// A patch is at most this many times as far from its triangle as its sides are from theirs. It is 4/3 for a quadratic.
const INSIDE_OVER_SIDES: f32 = 1.5;

/// The smooth shape that a finished model stands for.
#[derive(Debug)]
pub struct Shape {
    net: Net,
    facets: Facets,
    curves: Vec<Curve>,
    /// For each facet, whether it is a flat face that may be cut anew.
    is_free: Vec<bool>,
    /// What is interpolated for shading.
    normals: Values,
}

/// How fine a mesh of a shape is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Each curved edge is halved this many times.
    Level(u32),
    /// No point of the shape is further than `tolerance` from the mesh, and no edge is longer than `max_edge`.
    #[allow(missing_docs, reason = "the variant says what they are")]
    Within { tolerance: f32, max_edge: Option<f32> },
}

impl Shape {
    /// The most that [`Self::new`] holds at once.
    pub fn peak_bytes(model: &Mesh) -> u64 {
        /// Its edges, its facet, its normals and its curves.
        const PER_TRIANGLE: u64 = 320;
        model.bytes() + PER_TRIANGLE * model.topology().triangle_count() as u64
    }

    /// Finds the shape of a model whose positions are finite. Other faces than triangles are cut into some, and its
    /// creases are hard edges.
    pub fn new(model: &Mesh) -> Result<Self, Error> {
        let net = Net::new(model)?;
        let facets = Facets::new(&net);
        let edges = Edges::new(&net, &facets);
        let normals = estimate(&net, &edges, &facets);
        let is_level = |corner: usize| normals[corner].as_dvec3().distance(facets.at(corner).normal) < 1e-4;
        let is_flat: Vec<bool> = facets.all.iter().map(|facet| facets.corners(facet).all(is_level)).collect();
        let is_free = facets
            .all
            .iter()
            .zip(&is_flat)
            .map(|(facet, &is_flat)| is_flat && may_be_cut_anew(&net, &facets, facet));
        let is_free: Vec<bool> = is_free.collect();
        let mut curves = curves::bend(&net, &facets, &edges, &normals, &is_flat);
        let settle = |curves: &mut [Curve], is_fixed: &dyn Fn(usize) -> bool| {
            curves::follow_sides(&net, &facets, curves);
            for facet in
                facets.all.iter().zip(&is_free).filter_map(|(facet, is_free)| is_free.then_some(facet))
            {
                for side in facets.corners(facet).filter(|&side| facets.is_inside(&net, side)) {
                    curves[net.edge(side)] = Curve::default();
                }
            }
            curves::unfold(&net, curves, |face| is_free[facets.number(3 * face)], is_fixed);
        };
        settle(&mut curves, &|_| false);
        // The other open edges must stay as they would be with none held, since another model may match them.
        let held = net.held_edges();
        if !held.is_empty() {
            for edge in held {
                curves[edge] = Curve::default();
            }
            settle(&mut curves, &|edge| net.is_open(edge));
        }

        // The file's own shading is kept, since its maker chose it, and its normal maps were made for it.
        let shading = |(corner, estimate): (usize, &Vec3)| {
            let given = net
                .mesh
                .normals()
                .filter(|_| edges.has_smooth_normals)
                .and_then(|normals| normals.at(net.mesh.topology(), corner));
            given.unwrap_or(estimate.to_array())
        };
        let normals = Attribute::trusted(
            normals.iter().enumerate().map(shading).collect(),
            (0..normals.len() as u32).collect(),
        )
        .into();
        Ok(Self { net, facets, curves, is_free, normals })
    }

    /// Its open edges.
    pub fn borders(&self) -> impl Iterator<Item = Border> {
        (0..self.curves.len()).filter(|&edge| self.net.is_open(edge)).map(|edge| {
            let side = self.net.start_of(edge);
            let ends = [side, next(side)].map(|corner| self.net.point(corner).as_vec3());
            Border { ends, offsets: self.curves[edge].0 }
        })
    }

    fn assembler(&self, target: Target) -> Assembler<'_> {
        /// Each edge's tolerance is lowered by up to this share, so that equal edges do not all split at once.
        const SPREAD: f32 = 0.05;
        let rule = match target {
            Target::Level(level) => Rule::Level(level.min(MOST_HALVINGS)),
            Target::Within { tolerance, max_edge } => {
                Rule::Within { sag: tolerance / INSIDE_OVER_SIDES, length: max_edge.unwrap_or(f32::INFINITY) }
            }
        };
        let mut halvings = vec![0; self.curves.len()];
        planish_parallel::fill(&mut halvings, |edge| {
            let chord = self.net.side(self.net.start_of(edge)).as_vec3();
            // Another model may have the same open edge, and must split it alike.
            let chance =
                if self.net.is_open(edge) { 0.0 } else { fastrand::Rng::with_seed(edge as u64).f32() };
            rule.halvings(self.curves[edge].sag(chord) * (1.0 + SPREAD * chance), chord.length()) as u8
        });
        Assembler {
            net: &self.net,
            facets: &self.facets,
            curves: &self.curves,
            is_free: &self.is_free,
            rule,
            halvings,
        }
    }

    /// Triangles on the shape, with normals and all the model's attributes and labels.
    pub fn mesh(&self, target: Target) -> Result<Mesh, Error> {
        self.assembler(target).mesh(&self.normals)
    }

    /// The mesh in which each curved edge is halved so many times.
    pub fn at_level(&self, level: u32) -> Result<Mesh, Error> {
        self.mesh(Target::Level(level))
    }

    /// About how many triangles a mesh will have, in time that follows only the model. At a level it has no more.
    pub fn about_triangles(&self, target: Target) -> u64 {
        self.assembler(target).about_triangles()
    }

    /// A closer guess, for a model of many faces, in a thirtieth of the time that its mesh would take.
    pub fn sampled_triangles(&self, target: Target) -> f64 {
        self.assembler(target).sampled_triangles()
    }

    /// Just how many triangles a mesh will have.
    pub fn triangle_count(&self, target: Target) -> Result<u64, Error> {
        self.assembler(target).triangle_count()
    }

    /// The least tolerance that the model's own triangles keep to.
    pub fn facet_error(&self) -> f32 {
        let sag = |edge: usize| self.curves[edge].sag(self.net.side(self.net.start_of(edge)).as_vec3());
        INSIDE_OVER_SIDES * (0..self.curves.len()).map(sag).fold(0.0, f32::max)
    }
}
