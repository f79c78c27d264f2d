//! Smoothing groups. A face has a bit for each group that it is in, and two faces that share a bit meet smoothly.
//!
//! ufbx keeps only whether a face has any bit. It does keep the whole numbers of a layer that it does not know, if
//! they are called `TextureId`. So a file that has smoothing groups is parsed once more, with those two names changed.
//! Each is as long as before, so the offsets of a binary file hold.

use std::collections::HashMap;

use planish_mesh::{Problem, Sets};

use crate::context::Context;
use crate::polygons::Polygons;

const LAYER: [&str; 2] = ["LayerElementSmoothing", "LayerElementSmoothinG"];
const ARRAY: [&str; 2] = ["Smoothing", "TextureId"];

/// Each face's bits, by the number of its mesh's element.
pub(super) fn masks(
    bytes: &[u8],
    scene: &ufbx::Scene,
    context: &mut Context,
) -> Result<HashMap<u32, Vec<u32>>, Problem> {
    if scene.meshes.iter().all(|mesh| !mesh.face_smoothing.contains(&true)) {
        return Ok(HashMap::new());
    }
    context.spend(bytes.len() as u64)?;
    let mut renamed = bytes.to_vec();
    for [old, new] in [LAYER, ARRAY] {
        for start in Vec::from_iter(memchr::memmem::find_iter(&renamed, old)) {
            renamed[start..][..new.len()].copy_from_slice(new.as_bytes());
        }
    }
    let again = super::load(&renamed, true, context)?;
    let of_mesh = |mesh: &ufbx::Mesh| {
        let layer = ufbx::dom_find(mesh.element.dom_node.as_deref()?, LAYER[1])?;
        let array = ufbx::dom_find(layer, ARRAY[1]).filter(|array| ufbx::dom_array_size(array) > 0)?;
        Some(ufbx::dom_as_int32_list(array).iter().map(|&bits| bits as u32).collect())
    };
    let by_face = scene.meshes.iter().zip(&again.meshes).filter(|(mesh, _)| !mesh.face_smoothing.is_empty());
    Ok(by_face.filter_map(|(mesh, twin)| Some((mesh.element.element_id, of_mesh(twin)?))).collect())
}

/// One group for each face, or zero for none. Where faces have several bits, a group is a patch that hangs together
/// by smooth edges.
pub(super) fn groups(masks: &[u32], polygons: &Polygons) -> Vec<u32> {
    if masks.iter().all(|mask| mask.count_ones() <= 1) {
        return masks.iter().map(|mask| u32::BITS - mask.leading_zeros()).collect();
    }
    let mut patches = Sets::new(masks.len());
    let mut neighbours = HashMap::new();
    let mut rest = &polygons.indices[..];
    for ((&size, &mask), face) in polygons.sizes.iter().zip(masks).zip(0..) {
        let vertices = rest.split_off(..size as usize).unwrap_or_default();
        for (&from, &to) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
            let other = *neighbours.entry([from.min(to), from.max(to)]).or_insert(face);
            if masks[other as usize] & mask != 0 {
                patches.join(face, other);
            }
        }
    }
    masks.iter().zip(0..).map(|(&mask, face)| if mask == 0 { 0 } else { patches.leader(face) + 1 }).collect()
}
