//! FBX, as text or binary, through ufbx.

mod material;
mod nodes;
mod rig;
mod smoothing;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use planish_mesh::{
    Asset, Axis, Blend, Boundary, Code, Crease, Kind, Material, Mesh, Problem, Property, Prototype, Role,
    SharpVertex,
};
use ufbx::{CoordinateAxis, ErrorType, Node, SubdivisionBoundary, SubdivisionDisplayMode};

use self::nodes::Tree;
use self::rig::Takes;
use crate::context::{Context, MAX_DEPTH, malformed};
use crate::polygons::{Other, Polygons, with_material};
use crate::rig::set_clips;

/// FBX's creases go from 0 to 1.
const SHARPNESS_PER_CREASE: f64 = 10.0;

struct Reader<'a> {
    context: &'a mut Context,
    /// By the number of their element.
    materials: HashMap<u32, Material>,
    /// By the number of their file.
    images: HashMap<u32, Arc<[u8]>>,
    /// Each face's mask of smoothing groups, by the number of its mesh's element.
    masks: HashMap<u32, Vec<u32>>,
}

fn axis(axis: CoordinateAxis) -> Option<Axis> {
    match axis {
        CoordinateAxis::PositiveX => Some(Axis::X),
        CoordinateAxis::NegativeX => Some(Axis::MinusX),
        CoordinateAxis::PositiveY => Some(Axis::Y),
        CoordinateAxis::NegativeY => Some(Axis::MinusY),
        CoordinateAxis::PositiveZ => Some(Axis::Z),
        CoordinateAxis::NegativeZ => Some(Axis::MinusZ),
        CoordinateAxis::Unknown => None,
    }
}

fn direction(named: CoordinateAxis) -> DVec3 {
    axis(named).map_or(DVec3::ZERO, |axis| axis.basis()[1].into())
}

/// The mirror from front to back that left-handed axes need, or else the identity.
fn to_right_handed(axes: ufbx::CoordinateAxes) -> DAffine3 {
    let [right, up, front] = [axes.right, axes.up, axes.front].map(direction);
    if right.cross(up).dot(front) < 0.0 {
        DAffine3::from_scale(1.0 - 2.0 * front.abs())
    } else {
        DAffine3::IDENTITY
    }
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// A mesh's sets of UVs and colours after the first, and the alpha of its first colours.
fn further_sets(mesh: &ufbx::Mesh) -> Vec<Other> {
    let mut others = Vec::new();
    let mut add = |name: &str, role: Role, numbers: Vec<f64>, indices: &[u32]| {
        let numbers = numbers.into_iter().map(|x| x as f32).collect();
        let width = role.width().unwrap_or(1);
        others.push(Other {
            kind: Kind::new(name, role, Blend::AsUvs),
            width,
            numbers,
            indices: Some(indices.to_vec()),
        });
    };
    let name = |name: &str, number: usize| if name.is_empty() { number.to_string() } else { name.to_owned() };
    for (number, set) in mesh.uv_sets.iter().enumerate().skip(1).filter(|(_, set)| set.vertex_uv.exists) {
        let numbers = set.vertex_uv.values.iter().flat_map(|uv| [uv.x, uv.y]).collect();
        add(&name(&set.name, number), Role::Uv, numbers, &set.vertex_uv.indices);
    }
    for (number, set) in mesh.color_sets.iter().enumerate().skip(1).filter(|(_, set)| set.vertex_color.exists)
    {
        let numbers = set.vertex_color.values.iter().flat_map(|color| [color.x, color.y, color.z]).collect();
        add(&name(&set.name, number), Role::Color, numbers, &set.vertex_color.indices);
    }
    // Some exporters write zero for the alpha of every colour.
    let alphas: Vec<f64> = mesh.vertex_color.values.iter().map(|color| color.w).collect();
    if alphas.iter().any(|&alpha| alpha < 1.0) && alphas.iter().any(|&alpha| alpha > 0.0) {
        add("", Role::Opacity, alphas, &mesh.vertex_color.indices);
    }
    others
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    let bytes = as_ufbx_takes_it(bytes, context)?;
    let scene = load(&bytes, false, context)?;
    context.spend(scene.metadata.result_memory_used as u64)?;
    context.skip("point caches, which are files of their own,", scene.cache_deformers.len());
    context.skip(
        "curves and NURBS",
        scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len(),
    );
    let mut asset = Asset::default();
    asset.meters_per_unit = Some(scene.settings.unit_meters).filter(|unit| unit.is_normal() && *unit > 0.0);
    asset.up = axis(scene.settings.axes.up);
    let takes = Takes::read(&scene, context)?;
    let tree = Tree::read(&scene, takes.tracks, context)?;
    let masks = smoothing::masks(&bytes, &scene, context)?;
    let mut reader = Reader { context, materials: HashMap::new(), images: HashMap::new(), masks };
    let mut numbers = HashMap::new();
    for node in &scene.nodes {
        let (Some(here), Some(mesh)) = (tree.place(node), node.mesh.as_deref()) else { continue };
        let is_apart = !mesh.skin_deformers.is_empty()
            || here.details().tracks.iter().any(|track| track.property() == Property::Weights);
        // Materials belong to the node, so two nodes may give one mesh different ones. A rig bends it for one node.
        let key = (
            mesh.element.element_id,
            is_apart.then_some(node.element.element_id),
            Vec::from_iter(node.materials.iter().map(|material| material.element.element_id)),
        );
        let number = *numbers.entry(key).or_insert(asset.prototypes.len());
        if number == asset.prototypes.len() {
            let (skin, weights) = rig::skin(mesh, here, &tree, reader.context)?.unzip();
            let mut prototype = Prototype::new(reader.mesh(mesh, node, weights, &here.path())?, Vec::new());
            prototype.skin = skin;
            prototype.name = (!mesh.element.name.is_empty()).then(|| (*mesh.element.name).into());
            prototype.extras = nodes::extras(&mesh.element);
            let is_smooth = matches!(
                mesh.subdivision_display_mode,
                SubdivisionDisplayMode::Smooth | SubdivisionDisplayMode::HullAndSmooth
            );
            prototype.level = if is_smooth { mesh.subdivision_preview_levels } else { 0 };
            asset.prototypes.push(prototype);
        }
        asset.prototypes[number].instances.push(reader.context.instance(here)?);
    }
    asset.markers = tree.markers;
    set_clips(&mut asset, takes.clips);
    Ok(asset.moved(to_right_handed(scene.settings.axes)))
}

/// A binary file as it is, and text as UTF-8 with plain line ends.
fn as_ufbx_takes_it<'a>(bytes: &'a [u8], context: &mut Context) -> Result<Cow<'a, [u8]>, Problem> {
    if bytes.starts_with(b"Kaydara FBX") {
        return Ok(bytes.into());
    }
    context.spend(2 * bytes.len() as u64)?;
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    // Text that stops between two nodes parses, and has no meshes for want of the connections at its end.
    if !text.trim_end_matches(|c: char| c != '}' && c != '{').ends_with('}') || !text.contains("Connections:")
    {
        return Err(malformed("this FBX file is cut off, or is not FBX"));
    }
    Ok(text.into_bytes().into())
}

/// With `retain_dom`, the scene has the file's own tree of nodes too.
fn load(bytes: &[u8], retain_dom: bool, context: &Context) -> Result<ufbx::SceneRoot, Problem> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: allowance(context),
        result_allocator: allowance(context),
        // Then each node's place follows from its parent's alone, as in every other format.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        scale_helper_name: ufbx::StringOpt::Ref("scale"),
        node_depth_limit: MAX_DEPTH as u32,
        // Exporters write -1 for a corner that has no UV.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        retain_dom,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| failure(&error, context))
}

/// For each of the two allocators of one call.
fn allowance(context: &Context) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: (context.left() / 2).max(1) as usize, ..Default::default() }
}

fn failure(error: &ufbx::Error, context: &Context) -> Problem {
    if matches!(error.type_, ErrorType::MemoryLimit | ErrorType::OutOfMemory) {
        let message =
            format!("reading it needs more than the {:.1} MB that is allowed", context.left() as f64 / 1e6);
        Problem::new(Code::TooLarge, message)
    } else if error.type_ == ErrorType::TruncatedFile {
        malformed("this FBX file is cut off")
    } else {
        malformed(format!("this FBX file cannot be read: {}", error.description.to_lowercase()))
    }
}

impl Reader<'_> {
    fn mesh(
        &mut self,
        mesh: &ufbx::Mesh,
        node: &Node,
        weights: Option<Other>,
        path: &str,
    ) -> Result<Mesh, Problem> {
        let faces = mesh.faces.iter();
        let mut polygons = Polygons {
            indices: mesh.vertex_indices.to_vec(),
            sizes: faces.map(|face| face.num_indices).collect(),
            ..Polygons::default()
        };

        let uvs = &mesh.vertex_uv;
        let normals = &mesh.vertex_normal;
        let colors = &mesh.vertex_color;
        polygons.uvs = uvs.exists.then(|| {
            (uvs.values.iter().map(|uv| [uv.x as f32, uv.y as f32]).collect(), uvs.indices.to_vec())
        });
        // The normals that ufbx makes follow the file's hard edges. With none marked, ours are better.
        let has_normals = normals.exists
            && (!mesh.generated_normals || mesh.edge_smoothing.len() + mesh.face_smoothing.len() > 0);
        polygons.normals = has_normals.then(|| {
            (
                normals.values.iter().map(|n| [n.x, n.y, n.z].map(|x| x as f32)).collect(),
                normals.indices.to_vec(),
            )
        });
        polygons.colors = colors.exists.then(|| {
            (
                colors.values.iter().map(|c| [c.x, c.y, c.z].map(|x| x as f32)).collect(),
                colors.indices.to_vec(),
            )
        });
        polygons.set_positions(mesh.vertices.iter().map(|point| DVec3::new(point.x, point.y, point.z)));
        polygons.others = further_sets(mesh);
        polygons.others.extend(rig::morph_targets(mesh, self.context)?.into_iter().chain(weights));

        let sharpness = |crease: f64| (SHARPNESS_PER_CREASE * crease) as f32;
        let vertex = |corner: u32| mesh.vertex_indices[corner as usize];
        let creases = mesh.edges.iter().zip(&mesh.edge_crease).filter(|edge| *edge.1 > 0.0);
        polygons.creases = creases
            .map(|(edge, &crease)| Crease::new(vertex(edge.a), vertex(edge.b), sharpness(crease)))
            .collect();
        for (&corner, vertex) in mesh.vertex_first_index.iter().zip(0..) {
            let crease = mesh
                .vertex_crease
                .indices
                .get(corner as usize)
                .and_then(|&index| mesh.vertex_crease.values.get(index as usize));
            polygons.sharp_vertices.extend(
                crease
                    .filter(|&&crease| crease > 0.0)
                    .map(|&crease| SharpVertex::new(vertex, sharpness(crease))),
            );
        }
        polygons.holes = mesh.face_hole.iter().zip(0..).filter(|face| *face.0).map(|face| face.1).collect();
        if mesh.subdivision_boundary == SubdivisionBoundary::SharpCorners {
            polygons.rules.boundary = Boundary::EdgeAndCorner;
        }

        polygons.materials = node.materials.iter().map(|material| self.material(material)).collect();
        let is_further = |name: &str| mesh.uv_sets.iter().skip(1).any(|set| &*set.name == name);
        for texture in polygons.materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            if !is_further(&texture.uv_set) {
                texture.uv_set = Arc::default();
            }
        }
        let groups = match self.masks.get(&mesh.element.element_id) {
            Some(masks) => smoothing::groups(masks, &polygons),
            None => mesh.face_smoothing.iter().map(|&is_smooth| is_smooth.into()).collect(),
        };
        let mut numbers = HashMap::new();
        for face in 0..mesh.faces.len() {
            let material = mesh.face_material.get(face).copied().unwrap_or(0);
            let mut labels =
                with_material(Some(material).filter(|&number| (number as usize) < polygons.materials.len()));
            labels.smoothing_group = groups.get(face).copied().unwrap_or(0);
            let number = *numbers.entry((labels.material, labels.smoothing_group)).or_insert_with(|| {
                polygons.labels.push(labels);
                polygons.labels.len() as u32 - 1
            });
            polygons.face_labels.push(number);
        }
        polygons.finish(path, self.context)
    }
}
