//! Bends a mesh by its morph targets and its joints.

use std::collections::BTreeMap;

use glam::{Affine3A, DAffine3, DMat3, Mat3A, Vec3, Vec3A};

use crate::{Attribute, Blend, Error, Kind, Mesh, NO_INDEX, Node, Prototype, Role, Values};

/// A matrix that is this near the identity is the rounding of a file that is in its bind pose.
const UNMOVED: f64 = 1e-5;

/// The nodes that a mesh follows. The mesh has a weight for each, at each vertex.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// No node comes twice.
    pub joints: Vec<Node>,
    /// For each joint, from the mesh in its bind pose to the joint's own space.
    pub inverse_binds: Vec<DAffine3>,
}

fn size_of_mesh(mesh: &Mesh) -> f32 {
    let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
    (high - low).max_element()
}

impl Mesh {
    /// The name of each morph target, and its offsets.
    pub fn morph_targets(&self) -> impl Iterator<Item = (&str, &[[f32; 3]])> {
        let targets = self.attributes().iter().filter(|(kind, _)| kind.role == Role::Morph);
        targets.filter_map(|(kind, offsets)| Some((&*kind.name, offsets.of_width()?.values())))
    }

    /// For each vertex, a weight for each joint of its skin. They add up to one.
    pub fn joint_weights(&self) -> Option<&Values> {
        self.attribute(&Kind::joint_weights())
    }

    /// Whether it has morph targets or joint weights.
    pub fn can_bend(&self) -> bool {
        self.attributes().iter().any(|(kind, _)| matches!(kind.role, Role::Morph | Role::JointWeights))
    }

    /// As it is before anything bends it.
    pub fn in_bind_pose(&self) -> Result<Self, Error> {
        let Some(positions) = self.attribute(&Kind::bind_positions()).and_then(Values::of_width) else {
            return Ok(self.clone());
        };
        self.clone()
            .with_positions(positions.values().to_vec())?
            .with_attribute(Kind::normals(), self.attribute(&Kind::bind_normals()).cloned())?
            .with_attribute(Kind::bind_positions(), None)?
            .with_attribute(Kind::bind_normals(), None)
    }
}

/// Tells whether two vertices at one place stay together in every pose. Closed lips do not.
pub(crate) fn move_alike(mesh: &Mesh, distance: f32) -> impl Fn(u32, u32) -> bool {
    /// A little more than rounding to eight bits does to a weight.
    const WEIGHT_SLACK: f32 = 0.01;
    /// As a share of the mesh's size.
    const OFFSET_SLACK: f32 = 1e-4;
    let moving: Vec<&(Kind, Values)> = mesh
        .attributes()
        .iter()
        .filter(|(kind, _)| kind.role.is_of_rig() && kind.blend == Blend::AsPositions)
        .collect();
    let offset_slack = if moving.is_empty() { 0.0 } else { distance + OFFSET_SLACK * size_of_mesh(mesh) };
    move |a, b| {
        moving.iter().all(|(kind, values)| {
            let slack = if kind.role == Role::JointWeights { WEIGHT_SLACK } else { offset_slack };
            let [a, b] = [a, b].map(|vertex| values.get(vertex).unwrap_or_default());
            a.iter().zip(b).all(|(a, b)| (a - b).abs() <= slack)
        })
    }
}

/// The sum of the joints' matrices by one vertex's weights.
#[inline]
fn blended(weights: &[f32], joints: &[Affine3A]) -> Affine3A {
    /// Most weights are zero, and so many are tested at once.
    const RUN: usize = 8;
    let mut sum = Affine3A::ZERO;
    for (weights, joints) in weights.chunks(RUN).zip(joints.chunks(RUN)) {
        if weights.iter().fold(0, |bits, weight| bits | weight.to_bits()) == 0 {
            continue;
        }
        for (&weight, joint) in weights.iter().zip(joints).filter(|(weight, _)| **weight != 0.0) {
            sum.matrix3 += joint.matrix3 * weight;
            sum.translation += joint.translation * weight;
        }
    }
    sum
}

/// Takes the normals of a surface to those of the surface that a matrix makes of it, but for their lengths.
fn for_normals(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> Mat3A {
    let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    cofactors * cofactors.x_axis.dot(x_axis).signum()
}

impl Prototype {
    /// The weight of each morph target: the one `chosen` for its name, or else that of its first node.
    pub fn target_weights(&self, chosen: &BTreeMap<String, f32>) -> Vec<f32> {
        let of_node = self.instances.first().map_or(&[][..], |node| &node.details().weights);
        let weight =
            |(number, (name, _)): (usize, (&str, _))| chosen.get(name).or(of_node.get(number)).copied();
        self.mesh.morph_targets().enumerate().map(|target| weight(target).unwrap_or(0.0)).collect()
    }

    /// What each joint does to its positions, as the nodes now stand. It is empty if they do nothing.
    pub fn joint_matrices(&self) -> Vec<Affine3A> {
        let (Some(skin), Some(node)) = (&self.skin, self.instances.first()) else { return Vec::new() };
        let back = node.to_world(&self.mesh).inverse();
        let origin = DAffine3::from_translation(self.mesh.origin().into());
        let matrices: Vec<DAffine3> = skin
            .joints
            .iter()
            .zip(&skin.inverse_binds)
            .map(|(joint, bind)| back * joint.world() * *bind * origin)
            .collect();

        let is_unmoved = matrices.iter().all(|matrix| matrix.matrix3.abs_diff_eq(DMat3::IDENTITY, UNMOVED))
            && {
                let slack = UNMOVED * f64::from(size_of_mesh(&self.mesh));
                matrices.iter().all(|matrix| matrix.translation.abs().max_element() <= slack)
            };
        if is_unmoved || !back.is_finite() {
            return Vec::new();
        }
        matrices.iter().map(DAffine3::as_affine3a).collect()
    }

    /// Its mesh as its node's weights and its joints bend it. Those of its targets that are `chosen` get other weights.
    pub fn bent(&self, chosen: &BTreeMap<String, f32>) -> Result<Mesh, Error> {
        if !self.mesh.can_bend() {
            return Ok(self.mesh.clone());
        }
        let bound = self.mesh.in_bind_pose()?;
        let weights = self.target_weights(chosen);
        let targets: Vec<_> =
            bound.morph_targets().zip(weights).filter(|(_, weight)| *weight != 0.0).collect();
        let joints = self.joint_matrices();
        let joint_weights = bound.joint_weights().filter(|weights| weights.width() == joints.len());
        if targets.is_empty() && joint_weights.is_none() {
            return Ok(bound);
        }

        let mut positions = bound.positions().to_vec();
        for &((_, offsets), weight) in &targets {
            for (number, offset) in positions.as_flattened_mut().iter_mut().zip(offsets.as_flattened()) {
                *number += weight * offset;
            }
        }
        let mut turns = Vec::new();
        if let Some(weights) = joint_weights {
            for (position, weights) in
                positions.iter_mut().zip(weights.numbers().chunks_exact(weights.width()))
            {
                let matrix = blended(weights, &joints);
                *position = matrix.transform_point3a((*position).into()).into();
                if bound.normals().is_some() {
                    turns.push(for_normals(matrix.matrix3));
                }
            }
        }

        let of_target = |&((name, _), weight): &((&str, _), f32)| {
            Some((bound.attribute(&Kind::morph_normals(name))?.of_width()?, weight))
        };
        let normal_offsets: Vec<_> = targets.iter().filter_map(of_target).collect();
        let normals = bound.normals().map(|normals| bent_normals(&bound, normals, &normal_offsets, &turns));
        let bind_positions = Attribute::per_vertex(bound.positions().to_vec());
        let bind_normals = bound.attribute(&Kind::normals()).cloned();
        bound
            .clone()
            .with_positions(positions)?
            .with_normals(normals)?
            .with_attribute(Kind::bind_positions(), Some(bind_positions.into()))?
            .with_attribute(Kind::bind_normals(), bind_normals)
    }
}

/// `turns` has a matrix for each vertex, or none.
fn bent_normals(
    mesh: &Mesh,
    normals: &Attribute<3>,
    offsets: &[(&Attribute<3>, f32)],
    turns: &[Mat3A],
) -> Attribute<3> {
    let topology = mesh.topology();
    let mut values: Vec<[f32; 3]> = Vec::new();
    // Each vertex's latest normal. Its corners mostly have the same, and go on sharing it.
    let mut latest = vec![NO_INDEX; topology.vertex_count()];
    let mut indices = Vec::with_capacity(topology.indices().len());
    for (corner, &vertex) in topology.indices().iter().enumerate() {
        let Some(normal) = normals.at(topology, corner) else {
            indices.push(NO_INDEX);
            continue;
        };
        let mut normal = Vec3A::from(normal);
        for (offsets, weight) in offsets {
            normal += weight * Vec3A::from(offsets.at(topology, corner).unwrap_or_default());
        }
        let normal =
            turns.get(vertex as usize).map_or(normal, |turn| *turn * normal).normalize_or_zero().into();
        let index = &mut latest[vertex as usize];
        if values.get(*index as usize) != Some(&normal) {
            *index = values.len() as u32;
            values.push(normal);
        }
        indices.push(*index);
    }
    Attribute::trusted(values, indices)
}
