//! An asset's tree as prims.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4};
use openusd::gf::Matrix4d;
use openusd::sdf::Value;
use planish_mesh::{Asset, Mesh, Node, NodeId, Visibility};

use super::layer::{Layer, token};

/// The prim that everything is under.
pub(super) const ROOT: &str = "Model";

pub(super) struct Tree {
    root: String,
    /// The nodes that have children.
    parents: HashSet<NodeId>,
    /// The path of each of those, once it is needed.
    paths: HashMap<NodeId, String>,
}

fn set_matrix(layer: &mut Layer, prim: &str, matrix: DAffine3) {
    if matrix != DAffine3::IDENTITY {
        layer.attribute(prim, "matrix4d", "xformOp:transform", Matrix4d(DMat4::from(matrix).to_cols_array()));
        layer.attribute(
            prim,
            "uniform token[]",
            "xformOpOrder",
            Value::TokenVec(vec!["xformOp:transform".into()]),
        );
    }
}

impl Tree {
    pub(super) fn new(asset: &Asset, root: &str) -> Self {
        let parents = asset.nodes().into_iter().filter_map(Node::parent).map(Node::id).collect();
        Self { root: root.to_owned(), parents, paths: HashMap::new() }
    }

    /// The prim that a node's goes under, and its matrix there.
    fn position(&mut self, layer: &mut Layer, node: &Node) -> (String, DAffine3) {
        match node.parent().filter(|parent| node.local().is_finite() && parent.world().is_finite()) {
            Some(parent) => (self.group(layer, parent), node.local()),
            None => (self.root.clone(), node.world()),
        }
    }

    /// The prim of a node that has children.
    fn group(&mut self, layer: &mut Layer, node: &Node) -> String {
        // A stage of our own gains no level each time that it is written.
        if node.name() == ROOT && node.parent().is_none() && node.local() == DAffine3::IDENTITY {
            return self.root.clone();
        }
        if let Some(known) = self.paths.get(&node.id()) {
            return known.clone();
        }
        let (parent, matrix) = self.position(layer, node);
        let prim = layer.prim(&parent, if node.name().is_empty() { "node" } else { node.name() }, "Xform");
        set_matrix(layer, &prim, matrix);
        self.paths.insert(node.id(), prim.clone());
        prim
    }

    /// Defines the prim of a mesh at a node. Such a prim may have no children, so a node that has some gets it as one more.
    pub(super) fn add(&mut self, layer: &mut Layer, node: &Node, mesh: &Mesh, kind: &str) -> String {
        let (parent, matrix) = if self.parents.contains(&node.id()) {
            (self.group(layer, node), DAffine3::IDENTITY)
        } else {
            self.position(layer, node)
        };
        let prim = layer.prim(&parent, name_of(node), kind);
        match node.visibility() {
            Visibility::Shown => {}
            Visibility::Hidden => _ = layer.attribute(&prim, "token", "visibility", token("invisible")),
            Visibility::Guide => _ = layer.attribute(&prim, "uniform token", "purpose", token("guide")),
            Visibility::Proxy => _ = layer.attribute(&prim, "uniform token", "purpose", token("proxy")),
        }
        set_matrix(layer, &prim, matrix * DAffine3::from_translation(mesh.origin().into()));
        prim
    }
}

/// That of a mesh at a node.
pub(super) fn name_of(node: &Node) -> &str {
    if node.name().is_empty() { "mesh" } else { node.name() }
}
