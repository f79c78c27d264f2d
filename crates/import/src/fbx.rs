//! FBX, as text or binary, through ufbx.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use planish_mesh::{
    Assembly, Axis, Boundary, Crease, Material, Mesh, Problem, Prototype, SharpVertex, Texture, TextureSlot,
};
use ufbx::{CoordinateAxis, ErrorType, MaterialMap, Node, SubdivisionBoundary, SubdivisionDisplayMode};

use crate::context::{Context, MAX_DEPTH, malformed};
use crate::polygons::{Polygons, with_material};

/// FBX's creases go from 0 to 1.
const SHARPNESS_PER_CREASE: f64 = 10.0;

struct Reader<'a> {
    context: &'a mut Context,
    /// By the number of their element.
    materials: HashMap<u32, Material>,
    /// By the number of their file.
    images: HashMap<u32, Arc<[u8]>>,
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Assembly, Problem> {
    let scene = load(bytes, context)?;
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
    let mut assembly = Assembly::default();
    assembly.meters_per_unit =
        Some(scene.settings.unit_meters).filter(|unit| unit.is_normal() && *unit > 0.0);
    assembly.up = match scene.settings.axes.up {
        CoordinateAxis::PositiveX => Some(Axis::X),
        CoordinateAxis::NegativeX => Some(Axis::MinusX),
        CoordinateAxis::PositiveY => Some(Axis::Y),
        CoordinateAxis::NegativeY => Some(Axis::MinusY),
        CoordinateAxis::PositiveZ => Some(Axis::Z),
        CoordinateAxis::NegativeZ => Some(Axis::MinusZ),
        CoordinateAxis::Unknown => None,
    };
    let (mut reader, mut numbers) =
        (Reader { context, materials: HashMap::new(), images: HashMap::new() }, HashMap::new());
    for node in &scene.nodes {
        let chain: Vec<&Node> = std::iter::successors(Some(node), |node| node.parent.as_deref())
            .filter(|node| !node.is_root)
            .collect();
        let Some(mesh) = node
            .mesh
            .as_deref()
            .filter(|mesh| mesh.num_vertices > 0 && chain.iter().all(|node| node.visible))
        else {
            continue;
        };
        let path: String = chain.iter().rev().flat_map(|node| ["/", &*node.element.name]).collect();
        // Materials belong to the node, so two nodes may give one mesh different ones.
        let key = (
            mesh.element.element_id,
            Vec::from_iter(node.materials.iter().map(|material| material.element.element_id)),
        );
        let number = *numbers.entry(key).or_insert(assembly.prototypes.len());
        if number == assembly.prototypes.len() {
            let mut prototype = Prototype::new(reader.mesh(mesh, node, &path)?, Vec::new());
            let is_smooth = matches!(
                mesh.subdivision_display_mode,
                SubdivisionDisplayMode::Smooth | SubdivisionDisplayMode::HullAndSmooth
            );
            prototype.level = if is_smooth { mesh.subdivision_preview_levels } else { 0 };
            assembly.prototypes.push(prototype);
        }
        let m = &node.geometry_to_world;
        let matrix = DAffine3::from_cols_array(&[
            m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
        ]);
        assembly.prototypes[number].instances.push(reader.context.instance(path, matrix)?);
    }
    Ok(assembly)
}

fn load(bytes: &[u8], context: &mut Context) -> Result<ufbx::SceneRoot, Problem> {
    let is_binary = bytes.starts_with(b"Kaydara FBX");
    context.spend(if is_binary { 0 } else { 2 * bytes.len() as u64 })?;
    let text =
        (!is_binary).then(|| encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n"));
    // Text that stops between two nodes parses, and has no meshes for want of the connections at its end.
    if text.as_ref().is_some_and(|text| {
        !text.trim_end_matches(|c: char| c != '}' && c != '{').ends_with('}')
            || !text.contains("Connections:")
    }) {
        return Err(malformed("this FBX file is cut off, or is not FBX"));
    }
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: (context.left() / 2).max(1) as usize, ..Default::default() };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        node_depth_limit: MAX_DEPTH as u32,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        skip_skin_vertices: true,
        ..Default::default()
    };
    let scene =
        ufbx::load_memory(text.as_ref().map_or(bytes, |text| text.as_bytes()), options).map_err(|error| {
            if matches!(error.type_, ErrorType::MemoryLimit | ErrorType::OutOfMemory) {
                Problem::new(
                    "too-large",
                    format!(
                        "reading it needs more than the {:.1} MB that is allowed",
                        context.left() as f64 / 1e6
                    ),
                )
            } else {
                malformed(format!(
                    "this FBX file is damaged or cut off: {}",
                    error.description.to_lowercase()
                ))
            }
        })?;
    context.spend(scene.metadata.result_memory_used as u64).map(|()| scene)
}

impl Reader<'_> {
    fn mesh(&mut self, mesh: &ufbx::Mesh, node: &Node, path: &str) -> Result<Mesh, Problem> {
        let faces = mesh.faces.iter();
        let mut polygons = Polygons {
            indices: mesh.vertex_indices.to_vec(),
            sizes: faces.map(|face| face.num_indices).collect(),
            ..Polygons::default()
        };
        polygons
            .set_positions(mesh.vertices.as_ref().iter().map(|point| DVec3::new(point.x, point.y, point.z)));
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
        // Each material, and then none, has labels for flat faces and for smooth ones.
        let count = polygons.materials.len() as u32;
        for number in 0..2 * (count + 1) {
            polygons.labels.push(with_material(Some(number / 2).filter(|&material| material < count)));
            polygons.labels[number as usize].smoothing_group = number % 2;
        }
        let labels = |face: usize| {
            2 * mesh.face_material.get(face).map_or(0, |&own| own.min(count))
                + u32::from(mesh.face_smoothing.get(face) == Some(&true))
        };
        polygons.face_labels = (0..mesh.faces.len()).map(labels).collect();
        polygons.finish(path, self.context)
    }

    fn material(&mut self, source: &ufbx::Material) -> Material {
        if let Some(known) = self.materials.get(&source.element.element_id) {
            return known.clone();
        }
        let (pbr, mut material) = (&source.pbr, Material::new(&*source.element.name));
        let number =
            |map: &MaterialMap| map.has_value.then_some(map.value_vec4.x as f32).filter(|x| x.is_finite());
        let color = |map: &MaterialMap, factor: &MaterialMap| {
            let color = DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
            // A texture takes the place of its colour.
            let color = if map.texture.is_some() { Some(Vec3::ONE) } else { map.has_value.then_some(color) };
            color.map(|color| color * number(factor).unwrap_or(1.0)).filter(|color| color.is_finite())
        };
        material.diffuse = color(&pbr.base_color, &pbr.base_factor).map(Into::into);
        material.emissive = color(&pbr.emission_color, &pbr.emission_factor)
            .filter(|&color| color != Vec3::ZERO)
            .map(Into::into);
        [material.roughness, material.metallic] =
            [&pbr.roughness, &pbr.metalness].map(|map| number(map).filter(|_| map.texture.is_none()));
        let clear = &source.fbx.transparency_color;
        let clearness = color(clear, &source.fbx.transparency_factor)
            .filter(|_| clear.texture.is_none())
            .map(|color| color.element_sum() / 3.0);
        let stated = source.element.props.find_prop("Opacity").map(|opacity| opacity.value_vec4.x as f32);
        material.opacity = number(&pbr.opacity)
            .or(stated)
            .or(clearness.map(|clearness| 1.0 - clearness))
            .filter(|&opacity| opacity < 1.0);
        let maps = [
            (TextureSlot::Diffuse, &pbr.base_color),
            (TextureSlot::Emissive, &pbr.emission_color),
            (TextureSlot::Roughness, &pbr.roughness),
            (TextureSlot::Metallic, &pbr.metalness),
            (TextureSlot::Opacity, clear),
            (TextureSlot::Opacity, &pbr.opacity),
            (TextureSlot::Normal, &pbr.normal_map),
            (TextureSlot::Bump, &source.fbx.bump),
            (TextureSlot::Occlusion, &pbr.ambient_occlusion),
        ];
        for (slot, map) in maps {
            let Some(texture) = map.texture.as_deref().and_then(|texture| self.texture(texture)) else {
                continue;
            };
            let is_relief = matches!(slot, TextureSlot::Normal | TextureSlot::Bump);
            material.textures.insert(
                slot,
                texture.with_strength(
                    number(&source.fbx.bump_factor)
                        .filter(|&factor| is_relief && factor != 0.0)
                        .unwrap_or(1.0),
                ),
            );
        }
        self.materials.entry(source.element.element_id).or_insert(material).clone()
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Option<Texture> {
        let file = source.file_textures.iter().next()?;
        let names =
            [&*file.relative_filename, &*file.absolute_filename].into_iter().filter(|name| !name.is_empty());
        let name = names.min_by_key(|name| self.context.find(name).is_err())?;
        let mut texture = if file.content.is_empty() {
            self.context.texture(name)
        } else {
            self.context.packed_texture(
                name,
                self.images.entry(file.file_index).or_insert_with(|| file.content[..].into()).clone(),
            )
        };
        let ufbx::Transform { translation, rotation, scale } = file.uv_transform;
        if file.has_uv_transform {
            (texture.offset, texture.scale) =
                ([translation.x as f32, translation.y as f32], [scale.x as f32, scale.y as f32]);
            texture.rotation = (DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w) * DVec3::X)
                .truncate()
                .to_angle() as f32;
        }
        texture.clamp = file.wrap_u == ufbx::WrapMode::Clamp;
        Some(texture)
    }
}
