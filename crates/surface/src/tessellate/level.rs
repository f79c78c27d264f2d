//! The vertices of a uniform level, one at a time.
//!
//! A B-spline's limit mask is `1 + h²/6 ∂²` along each axis, where `h` is the spacing of its points. On a cubic the
//! inverse of that is exactly `1 - h²/6 ∂²`. So a level's vertex is its limit, moved by its second derivatives.

use glam::{Vec2, Vec3A, Vec4};
use planish_mesh::{Error, INFINITELY_SHARP, Mesh, Topology};
use planish_subdiv::{Endless, Shape};

use crate::tiling::tile::ONE;
use crate::tree::Node;

/// A uniform level, from 2 up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Which.
    pub number: u32,
    /// Whether its vertices are moved onto the limit surface.
    pub is_limit: bool,
}

impl Level {
    /// The cage whose surface this level is sketched from. What is still sharp at the level stays so for ever.
    pub fn cage(self, cage: &Mesh) -> Result<Mesh, Error> {
        let lasting = |sharpness: &mut f32| {
            *sharpness = if *sharpness > self.number as f32 { INFINITELY_SHARP } else { *sharpness }
        };
        let topology = cage.topology();
        let mut creases = topology.creases().to_vec();
        let mut corners = topology.sharp_vertices().to_vec();
        creases.iter_mut().for_each(|crease| lasting(&mut crease.sharpness));
        corners.iter_mut().for_each(|corner| lasting(&mut corner.sharpness));
        cage.clone()
            .with_topology(Topology::clone(topology).with_creases(creases)?.with_sharp_vertices(corners)?)
    }

    /// The side of one of its faces, in a domain of a face of the cage.
    #[inline]
    pub(crate) fn step(self, rules: &Endless, face: usize) -> i32 {
        ONE >> (self.number - u32::from(rules.domain_count(face) > 1))
    }

    /// Its value at a place that is a multiple of `step`, and the normal of the surface there.
    #[inline(always)]
    pub(crate) fn point(self, rules: &Endless, tree: &Node, step: i32, place: Vec2) -> (Vec4, Vec3A) {
        let (limit, normal) = tree.point(rules, place);
        if self.is_limit {
            return (limit, normal);
        }
        let Some((patch, place, rate)) = tree.find(rules, rules.shape, place) else {
            return (tree.pole_at_level(rules, place, self.number).unwrap_or(limit), normal);
        };
        let spacing = rate * (step as f32 / ONE as f32);
        let shift = match rules.shape {
            Shape::Quad => {
                let [.., duu, _, dvv] = patch.jet(Shape::Quad, place, spacing);
                (duu + dvv) / 6.0 - patch.duuvv(place, spacing) / 36.0
            }
            // A box spline's mask is the same along its three directions, but for terms in the fourth power.
            Shape::Triangle => {
                let [.., duu, duv, dvv] = patch.jet(Shape::Triangle, place, spacing);
                (duu + dvv - duv) / 6.0
            }
        };
        (limit - shift, normal)
    }
}
