//! A mesh's lines and points, or a cloud, as `BasisCurves` and `Points` prims.

use std::collections::BTreeMap;

use planish_mesh::{ElementKind, Mesh, bounds, linear_color};

use super::layer::{Layer, token};
use super::material::Materials;
use super::mesh::{integers, vectors};

/// What becomes one prim: all the lines or all the points of one material.
#[derive(Default)]
pub(super) struct Strands {
    material: Option<u32>,
    vertices: Vec<u32>,
    /// Of each line. Points have none.
    lengths: Vec<u32>,
}

impl Strands {
    pub(super) fn of(mesh: &Mesh) -> Vec<Self> {
        if mesh.is_cloud() && !mesh.positions().is_empty() {
            return vec![Self { vertices: (0..mesh.positions().len() as u32).collect(), ..Self::default() }];
        }
        let mut all = BTreeMap::<_, Self>::new();
        for element in mesh.elements().iter().filter(|element| !element.vertices.is_empty()) {
            let is_line = element.kind == ElementKind::Line && element.vertices.len() > 1;
            let strands = all.entry((is_line, element.labels.material)).or_default();
            strands.material = element.labels.material;
            strands.vertices.extend(&element.vertices);
            strands.lengths.extend(is_line.then_some(element.vertices.len() as u32));
        }
        all.into_values().collect()
    }

    /// The type of its prim.
    pub(super) fn kind(&self) -> &'static str {
        if self.lengths.is_empty() { "Points" } else { "BasisCurves" }
    }

    pub(super) fn add(&self, layer: &mut Layer, prim: &str, mesh: &Mesh, materials: &mut Materials) {
        let picked =
            |values: &[[f32; 3]]| Vec::from_iter(self.vertices.iter().map(|&vertex| values[vertex as usize]));
        let points = picked(mesh.positions());
        layer.attribute(prim, "float3[]", "extent", vectors(bounds(&points).unwrap_or_default()));
        layer.attribute(prim, "point3f[]", "points", vectors(points));
        if !self.lengths.is_empty() {
            layer.attribute(prim, "uniform token", "type", token("linear"));
            layer.attribute(prim, "int[]", "curveVertexCounts", integers(self.lengths.iter().copied()));
        }
        if let Some(normals) = mesh.normals().filter(|normals| mesh.is_cloud() && normals.is_per_vertex()) {
            layer.attribute(prim, "normal3f[]", "normals", vectors(picked(normals.values())));
        }
        if let Some(colors) = mesh.colors() {
            let colors = vectors(picked(colors).into_iter().map(linear_color));
            layer
                .attribute(prim, "color3f[]", "primvars:displayColor", colors)
                .add("interpolation", token("vertex"));
        }
        if let Some(number) = self.material {
            let path =
                materials.path(layer, &mesh.materials()[number as usize], [false, mesh.colors().is_some()]);
            layer.bind(prim, &path);
        }
    }
}
