//! An asset's tree as prims.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4, DQuat};
use openusd::gf::{Matrix4d, quatf, vec3d, vec3f};
use openusd::sdf::Value;
use planish_mesh::{Asset, Mesh, Node, NodeId, Parts, Property, Visibility};

use super::clock::Clock;
use super::details::{self, NODE_EXTRAS};
use super::layer::{Layer, token};

/// The prim that everything is under.
pub(super) const ROOT: &str = "Model";

pub(super) struct Tree<'a> {
    root: String,
    clock: &'a Clock,
    meters_per_unit: f64,
    /// Those of each node that has some.
    children: HashMap<NodeId, Vec<NodeId>>,
    /// The nodes that have a mesh, a camera or a light.
    taken: HashSet<NodeId>,
    /// The path of each node that is a prim of its own, once it is needed.
    paths: HashMap<NodeId, String>,
}

pub(super) fn matrix(matrix: DAffine3) -> Matrix4d {
    Matrix4d(DMat4::from(matrix).to_cols_array())
}

fn set_order(layer: &mut Layer, prim: &str, operations: &[&str]) {
    let names = operations.iter().map(|&name| name.into()).collect();
    layer.attribute(prim, "uniform token[]", "xformOpOrder", Value::TokenVec(names));
}

fn set_matrix(layer: &mut Layer, prim: &str, transform: DAffine3) {
    if transform != DAffine3::IDENTITY {
        layer.attribute(prim, "matrix4d", "xformOp:transform", matrix(transform));
        set_order(layer, prim, &["xformOp:transform"]);
    }
}

fn is_seen(node: &Node) -> bool {
    node.details().camera.is_some() || node.details().light.is_some()
}

impl<'a> Tree<'a> {
    pub(super) fn new(asset: &Asset, root: &str, clock: &'a Clock) -> Self {
        let mut children: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        for (parent, node) in asset.nodes().into_iter().filter_map(|node| Some((node.parent()?, node))) {
            children.entry(parent.id()).or_default().push(node.id());
        }
        let instances =
            asset.instances().map(|(_, node)| node).filter(|node| children.contains_key(&node.id()));
        let taken =
            instances.chain(asset.markers.iter().filter(|marker| is_seen(marker))).map(Node::id).collect();
        let meters_per_unit = asset.meters_per_unit.unwrap_or(1.0);
        Self { root: root.to_owned(), clock, meters_per_unit, children, taken, paths: HashMap::new() }
    }

    /// Defines the prim of a node, with a further move `inside` it. One that has tracks can have no such move.
    fn define(&mut self, layer: &mut Layer, node: &Node, name: &str, kind: &str, inside: DAffine3) -> String {
        let (parent, transform) =
            match node.parent().filter(|parent| node.local().is_finite() && parent.world().is_finite()) {
                Some(parent) => (self.group(layer, parent), node.local()),
                None => (self.root.clone(), node.world()),
            };
        let prim = layer.prim(&parent, name, kind);
        if node.is_moved_by_tracks() {
            self.set_motion(layer, &prim, node);
        } else {
            set_matrix(layer, &prim, transform * inside);
        }
        details::add_extras(layer, &prim, NODE_EXTRAS, node.details().extras.as_deref());
        prim
    }

    fn set_motion(&self, layer: &mut Layer, prim: &str, node: &Node) {
        const OPERATIONS: [&str; 3] = ["xformOp:translate", "xformOp:orient", "xformOp:scale"];
        let mut add = |property: Property, kind: &str, name: &str, value: fn(Parts) -> Value| {
            let moments =
                self.clock.moments(node.details().tracks.iter().filter(|track| track.property() == property));
            let samples = moments.into_iter().map(|moment| (moment.code, value(moment.of(node).0))).collect();
            layer.sampled(prim, kind, name, value(node.parts()), samples);
        };
        add(Property::Translation, "double3", OPERATIONS[0], |Parts { translation: to, .. }| {
            vec3d(to.x, to.y, to.z).into()
        });
        add(Property::Rotation, "quatf", OPERATIONS[1], |parts| {
            let turn = parts.rotation.as_quat();
            quatf(turn.w, turn.x, turn.y, turn.z).into()
        });
        add(Property::Scale, "float3", OPERATIONS[2], |parts| {
            let scale = parts.scale.as_vec3();
            vec3f(scale.x, scale.y, scale.z).into()
        });
        set_order(layer, prim, &OPERATIONS);
    }

    /// The prim of a node that others may go under.
    fn group(&mut self, layer: &mut Layer, node: &Node) -> String {
        // A stage of our own gains no level each time that it is written.
        if node.name() == ROOT
            && node.parent().is_none()
            && node.local() == DAffine3::IDENTITY
            && !node.has_details()
        {
            return self.root.clone();
        }
        if let Some(known) = self.paths.get(&node.id()) {
            return known.clone();
        }
        let name = if node.name().is_empty() { "node" } else { node.name() };
        let prim = self.define(layer, node, name, "Xform", DAffine3::IDENTITY);
        self.paths.insert(node.id(), prim.clone());
        if is_seen(node) {
            self.add_seen(layer, node, Some(&prim));
        }
        prim
    }

    /// Defines a node's camera and light, under its prim or else as that.
    fn add_seen(&mut self, layer: &mut Layer, node: &Node, under: Option<&str>) {
        let details = node.details();
        let aim = DAffine3::from_quat(details.aim);
        let meters_per_unit = self.meters_per_unit;
        let mut define = |layer: &mut Layer, kind: &str| {
            let prim = match under {
                Some(group) => {
                    let prim = layer.prim(group, node.name(), kind);
                    set_matrix(layer, &prim, aim);
                    prim
                }
                None => self.define(layer, node, node.name(), kind, aim),
            };
            set_visibility(layer, &prim, node);
            prim
        };
        if let Some(camera) = &details.camera {
            let prim = define(layer, "Camera");
            details::add_camera(layer, &prim, camera, meters_per_unit);
        }
        if let Some(light) = &details.light {
            let prim = define(layer, details::kind_of(light));
            details::add_light(layer, &prim, light, meters_per_unit);
        }
    }

    pub(super) fn add_marker(&mut self, layer: &mut Layer, node: &Node) {
        let details = node.details();
        let is_one_prim = details.camera.is_some() != details.light.is_some()
            && !self.children.contains_key(&node.id())
            && (details.aim == DQuat::IDENTITY || !node.is_moved_by_tracks());
        if is_one_prim {
            self.add_seen(layer, node, None);
        } else if node.visibility() == Visibility::Shown || is_seen(node) {
            self.group(layer, node);
        }
    }

    /// Defines the prim of a skeleton under a node. If that has nothing else, it becomes the skeleton itself.
    pub(super) fn add_skeleton(
        &mut self,
        layer: &mut Layer,
        top: Option<&Node>,
        is_joint: impl Fn(NodeId) -> bool,
    ) -> String {
        let Some(top) = top else { return layer.prim(&self.root, "Skeleton", "Skeleton") };
        let group = self.group(layer, top);
        let has_only_joints =
            self.children.get(&top.id()).into_iter().flatten().all(|&child| is_joint(child));
        if has_only_joints && group != self.root && self.taken.insert(top.id()) {
            layer.set(&group, "typeName", token("Skeleton"));
            return group;
        }
        layer.prim(&group, "Skeleton", "Skeleton")
    }

    /// Defines the prim of a mesh at a node. Such a prim may have no children, so a node that has some gets it as one more.
    pub(super) fn add(&mut self, layer: &mut Layer, node: &Node, mesh: &Mesh, kind: &str) -> String {
        let origin = DAffine3::from_translation(mesh.origin().into());
        let is_group = self.children.contains_key(&node.id())
            || is_seen(node)
            || node.is_moved_by_tracks() && mesh.is_far();
        let prim = if is_group {
            let group = self.group(layer, node);
            let prim = layer.prim(&group, name_of(node), kind);
            set_matrix(layer, &prim, origin);
            prim
        } else {
            self.define(layer, node, name_of(node), kind, origin)
        };
        set_visibility(layer, &prim, node);
        prim
    }
}

fn set_visibility(layer: &mut Layer, prim: &str, node: &Node) {
    match node.visibility() {
        Visibility::Shown => {}
        Visibility::Hidden => _ = layer.attribute(prim, "token", "visibility", token("invisible")),
        Visibility::Guide => _ = layer.attribute(prim, "uniform token", "purpose", token("guide")),
        Visibility::Proxy => _ = layer.attribute(prim, "uniform token", "purpose", token("proxy")),
    }
}

/// That of a mesh at a node.
pub(super) fn name_of(node: &Node) -> &str {
    if node.name().is_empty() { "mesh" } else { node.name() }
}
