//! FBX's tree of nodes, with their cameras, lights and properties.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use planish_mesh::{Beam, Camera, Details, Lens, Light, Node, Parts, Problem, Property, Track, Visibility};
use serde_json::json;
use ufbx::{LightType, PropFlags, PropType};

use super::{affine, direction, rig};
use crate::context::Context;

/// The nodes, by the numbers of their elements.
#[derive(Default)]
pub(super) struct Tree {
    nodes: HashMap<u32, Node>,
    /// Where each node's mesh stands. FBX can move a mesh without its node's children.
    places: HashMap<u32, Node>,
    pub markers: Vec<Node>,
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

/// Whether a node is switched off, or is one of the coarser levels of a group of levels of detail.
fn is_hidden(node: &ufbx::Node) -> bool {
    let group = node.parent.as_deref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    let finest = group.and_then(|group| group.children.iter().next());
    !node.visible || finest.is_some_and(|finest| finest.element.element_id != node.element.element_id)
}

/// The properties that a user has added, as JSON.
pub(super) fn extras(element: &ufbx::Element) -> Option<Arc<str>> {
    let mut members = serde_json::Map::new();
    for property in
        element.props.props.iter().filter(|property| property.flags.has_any(PropFlags::USER_DEFINED))
    {
        let ufbx::Vec4 { x, y, z, .. } = property.value_vec4;
        let value = match property.type_ {
            PropType::Boolean => json!(property.value_int != 0),
            PropType::Integer => json!(property.value_int),
            PropType::Number | PropType::Distance => json!(x),
            PropType::Vector | PropType::Color | PropType::ColorWithAlpha => json!([x, y, z]),
            PropType::Translation | PropType::Rotation | PropType::Scaling => json!([x, y, z]),
            PropType::String | PropType::DateTime => json!(&*property.value_str),
            PropType::Unknown | PropType::Compound | PropType::Blob | PropType::Reference => continue,
        };
        members.insert(property.name.to_string(), value);
    }
    (!members.is_empty()).then(|| json!(members).to_string().into())
}

fn camera(source: &ufbx::Camera) -> Camera {
    Camera {
        name: source.element.name.to_string(),
        lens: match source.projection_mode {
            ufbx::ProjectionMode::Perspective => Lens::Perspective(source.field_of_view_deg.y.to_radians()),
            ufbx::ProjectionMode::Orthographic => Lens::Orthographic(source.orthographic_size.y),
        },
        aspect: Some(source.aspect_ratio),
        near: source.near_plane,
        far: Some(source.far_plane),
    }
}

fn light(source: &ufbx::Light) -> Light {
    Light {
        name: source.element.name.to_string(),
        beam: match source.type_ {
            LightType::Point | LightType::Volume => Beam::Point,
            LightType::Directional => Beam::Distant,
            LightType::Spot => {
                Beam::Spot([source.inner_angle, source.outer_angle].map(|opening| opening.to_radians() / 2.0))
            }
            LightType::Area => Beam::Panel([1.0; 2]),
        },
        color: vector(source.color).into(),
        intensity: source.intensity,
        range: None,
    }
}

/// From looking along -Z to the way that a node's camera or light looks.
fn aim(node: &ufbx::Node) -> DQuat {
    if let Some(camera) = &node.camera {
        let [up, back] = [camera.projection_axes.up, camera.projection_axes.front].map(direction);
        let turn = DMat3::from_cols(up.cross(back), up, back);
        return if turn.determinant() > 0.5 { DQuat::from_mat3(&turn) } else { DQuat::IDENTITY };
    }
    let forward = node.light.as_ref().and_then(|light| vector(light.local_direction).try_normalize());
    forward.map_or(DQuat::IDENTITY, |forward| DQuat::from_rotation_arc(DVec3::NEG_Z, forward))
}

impl Tree {
    pub(super) fn read(
        scene: &ufbx::Scene,
        mut tracks: HashMap<u32, Vec<Track>>,
        context: &mut Context,
    ) -> Result<Self, Problem> {
        let bones = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref());
        let bones: HashSet<u32> = bones.map(|bone| bone.element.element_id).collect();
        let mut tree = Self::default();
        // ufbx lists each node after its parent. The cameras of Autodesk's viewports are no part of a model.
        for node in scene.nodes.iter().filter(|node| !node.is_root) {
            if node.camera.is_some() && node.element.name.starts_with("Producer ") {
                continue;
            }
            let id = node.element.element_id;
            let (of_mesh, tracks): (Vec<Track>, Vec<Track>) = tracks
                .remove(&id)
                .unwrap_or_default()
                .into_iter()
                .partition(|track| track.property() == Property::Weights);
            let ufbx::Transform { translation, rotation, scale } = node.local_transform;
            let rotation = DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
            let details = Details {
                parts: (!tracks.is_empty()).then(|| Parts {
                    translation: vector(translation),
                    rotation,
                    scale: vector(scale),
                }),
                tracks,
                weights: Vec::new(),
                is_joint: node.bone.is_some() || bones.contains(&id),
                camera: node.camera.as_deref().map(camera),
                light: node.light.as_deref().map(light),
                aim: aim(node),
                extras: extras(&node.element),
            };
            tree.add(node, details, of_mesh, context)?;
        }
        Ok(tree)
    }

    fn add(
        &mut self,
        node: &ufbx::Node,
        mut details: Details,
        of_mesh: Vec<Track>,
        context: &mut Context,
    ) -> Result<(), Problem> {
        let id = node.element.element_id;
        let parent = node.parent.as_deref().and_then(|parent| self.node(parent));
        let visibility = if is_hidden(node) {
            Visibility::Hidden
        } else {
            parent.map(Node::visibility).unwrap_or_default()
        };
        let at = |parent, local, details| {
            Node::new(parent, &node.element.name, local).with_visibility(visibility).with_details(details)
        };
        let local = affine(&node.node_to_parent);
        let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_vertices > 0) else {
            let here = context.node(at(parent, local, details))?;
            self.markers.push(here.clone());
            self.nodes.insert(id, here);
            return Ok(());
        };

        let weights = rig::target_weights(mesh, |channel| channel.weight);
        let inside = affine(&node.geometry_to_node);
        let is_leaf = node.children.is_empty() && details.tracks.is_empty() && !details.is_joint;
        let (here, place) = if node.has_geometry_transform && !is_leaf {
            let here = at(parent, local, details);
            let place = at(Some(&here), inside, Details { weights, tracks: of_mesh, ..Details::default() });
            (here, place)
        } else {
            details.weights = weights;
            details.tracks.extend(of_mesh);
            let here = at(parent, if node.has_geometry_transform { local * inside } else { local }, details);
            (here.clone(), here)
        };
        self.nodes.insert(id, context.node(here)?);
        self.places.insert(id, place);
        Ok(())
    }

    pub(super) fn node(&self, node: &ufbx::Node) -> Option<&Node> {
        self.nodes.get(&node.element.element_id)
    }

    /// That of a node's mesh.
    pub(super) fn place(&self, node: &ufbx::Node) -> Option<&Node> {
        self.places.get(&node.element.element_id)
    }
}
