//! FBX, as text or binary, through ufbx.

mod material;
mod smoothing;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use planish_mesh::{
    Asset, Axis, Boundary, Code, Crease, Material, Mesh, Problem, Prototype, SharpVertex, Visibility,
};
use ufbx::{CoordinateAxis, ErrorType, Node, SubdivisionBoundary, SubdivisionDisplayMode};

use crate::context::{Context, MAX_DEPTH, malformed};
use crate::polygons::{Polygons, with_material};
use crate::pose::{size_of_points, snapped};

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

/// The mirror from front to back that left-handed axes need, or else the identity.
fn to_right_handed(axes: ufbx::CoordinateAxes) -> DAffine3 {
    let direction = |own| axis(own).map_or(DVec3::ZERO, |axis| axis.basis()[1].into());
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

/// Whether a node is switched off, or is one of the coarser levels of a group of levels of detail.
fn is_hidden(node: &Node) -> bool {
    let group = node.parent.as_deref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    let finest = group.and_then(|group| group.children.iter().next());
    !node.visible || finest.is_some_and(|finest| finest.element.element_id != node.element.element_id)
}

/// Gives `polygons` a mesh's positions as its blend shapes and its skin are set in the file.
fn set_posed_positions(polygons: &mut Polygons, mesh: &ufbx::Mesh, node: &Node) {
    let mut points = mesh.vertices.to_vec();
    for blend in &mesh.blend_deformers {
        ufbx::add_blend_vertex_offsets(blend, &mut points, 1.0);
    }
    let points: Vec<DVec3> = points.iter().map(|point| DVec3::new(point.x, point.y, point.z)).collect();
    let back = affine(&node.geometry_to_world).inverse();
    let Some(skin) = mesh
        .skin_deformers
        .iter()
        .next()
        .filter(|skin| back.is_finite() && skin.vertices.len() >= points.len())
    else {
        return polygons.set_positions(points.iter().copied());
    };
    let size = size_of_points(points.iter().copied());
    let matrix =
        |vertex| snapped(back * affine(&skin.get_skin_vertex_matrix(vertex, &node.geometry_to_world)), size);
    polygons.set_skinned_positions(&points, &Vec::from_iter((0..points.len()).map(matrix)));
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    let bytes = as_ufbx_takes_it(bytes, context)?;
    let scene = load(&bytes, false, context)?;
    context.spend(scene.metadata.result_memory_used as u64)?;
    let skipped = [
        ("skins", scene.skin_deformers.len()),
        ("blend shapes", scene.blend_deformers.len()),
        ("animations", scene.anim_curves.len() + scene.cache_deformers.len()),
        ("curves and NURBS", scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len()),
        (
            "cameras",
            scene.cameras.iter().filter(|camera| !camera.element.name.starts_with("Producer")).count(),
        ),
        ("lights", scene.lights.len()),
    ];
    skipped.into_iter().for_each(|(kind, count)| context.skip(kind, count));
    let mut asset = Asset::default();
    asset.meters_per_unit = Some(scene.settings.unit_meters).filter(|unit| unit.is_normal() && *unit > 0.0);
    asset.up = axis(scene.settings.axes.up);
    let mirror = to_right_handed(scene.settings.axes);
    let masks = smoothing::masks(&bytes, &scene, context)?;
    let mut reader = Reader { context, materials: HashMap::new(), images: HashMap::new(), masks };
    let mut numbers = HashMap::new();
    // ufbx lists each node after its parent.
    let mut tree: HashMap<u32, planish_mesh::Node> = HashMap::new();
    for node in scene.nodes.iter().filter(|node| !node.is_root) {
        let parent = node.parent.as_deref().and_then(|parent| tree.get(&parent.element.element_id)).cloned();

        let above = parent.as_ref().map(planish_mesh::Node::visibility).unwrap_or_default();
        let visibility = if is_hidden(node) { Visibility::Hidden } else { above };
        let at = |world| {
            planish_mesh::Node::in_world(parent.as_ref(), &node.element.name, mirror * world)
                .with_visibility(visibility)
        };
        let mut here = reader.context.node(at(affine(&node.node_to_world)))?;
        tree.insert(node.element.element_id, here.clone());
        let Some(mesh) = node.mesh.as_deref().filter(|mesh| mesh.num_vertices > 0) else { continue };
        // This moves the mesh, and not the node's children.
        if node.has_geometry_transform {
            here = at(affine(&node.geometry_to_world));
        }
        // Materials belong to the node, so two nodes may give one mesh different ones. A skin poses it for one node.
        let key = (
            mesh.element.element_id,
            (!mesh.skin_deformers.is_empty()).then_some(node.element.element_id),
            Vec::from_iter(node.materials.iter().map(|material| material.element.element_id)),
        );
        let number = *numbers.entry(key).or_insert(asset.prototypes.len());
        if number == asset.prototypes.len() {
            let mut prototype = Prototype::new(reader.mesh(mesh, node, &here.path())?, Vec::new());
            let is_smooth = matches!(
                mesh.subdivision_display_mode,
                SubdivisionDisplayMode::Smooth | SubdivisionDisplayMode::HullAndSmooth
            );
            prototype.level = if is_smooth { mesh.subdivision_preview_levels } else { 0 };
            asset.prototypes.push(prototype);
        }
        asset.prototypes[number].instances.push(reader.context.instance(&here)?);
    }
    Ok(asset)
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
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: (context.left() / 2).max(1) as usize, ..Default::default() };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        node_depth_limit: MAX_DEPTH as u32,
        // Exporters write -1 for a corner that has no UV.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        retain_dom,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        if matches!(error.type_, ErrorType::MemoryLimit | ErrorType::OutOfMemory) {
            let message = format!(
                "reading it needs more than the {:.1} MB that is allowed",
                context.left() as f64 / 1e6
            );
            Problem::new(Code::TooLarge, message)
        } else if error.type_ == ErrorType::TruncatedFile {
            malformed("this FBX file is cut off")
        } else {
            malformed(format!("this FBX file cannot be read: {}", error.description.to_lowercase()))
        }
    })
}

impl Reader<'_> {
    fn mesh(&mut self, mesh: &ufbx::Mesh, node: &Node, path: &str) -> Result<Mesh, Problem> {
        let faces = mesh.faces.iter();
        let mut polygons = Polygons {
            indices: mesh.vertex_indices.to_vec(),
            sizes: faces.map(|face| face.num_indices).collect(),
            ..Polygons::default()
        };

        let (uvs, normals, colors) = (&mesh.vertex_uv, &mesh.vertex_normal, &mesh.vertex_color);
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
        set_posed_positions(&mut polygons, mesh, node);
        self.context.skip("UV sets after the first", usize::from(mesh.uv_sets.len() > 1));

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
