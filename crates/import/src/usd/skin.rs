//! The pose of a skinned mesh while its skeleton is at rest.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::transform::{Transform, affine};
use super::values::{Timed, numbers};
use crate::pose::{blended, size_of_points, snapped};

/// By their names, the joints' ways from the bound mesh to the skeleton at rest.
fn joints_at_rest(skeleton: &Timed) -> Result<HashMap<String, DAffine3>> {
    let binds = skeleton.vectors::<16>("bindTransforms")?;
    let rests = skeleton.vectors::<16>("restTransforms")?;
    let (mut places, mut joints) = (HashMap::<String, DAffine3>::new(), HashMap::new());
    for ((name, bind), rest) in skeleton.words("joints")?.into_iter().zip(binds).zip(rests) {
        // A joint's name is its path, and its parent comes before it.
        let parent = name.rmatch_indices('/').find_map(|(slash, _)| places.get(&name[..slash]));
        let place = parent.copied().unwrap_or_default() * affine(rest);
        joints.insert(name.clone(), place * affine(bind).inverse());
        places.insert(name, place);
    }
    Ok(joints)
}

/// What its joints do to each of a mesh's points, in its own space. `None` if it has no skin that can be used.
pub(super) fn matrices(mesh: &Timed, skeleton: &Timed, points: &[DVec3]) -> Result<Option<Vec<DAffine3>>> {
    const INDICES: &str = "primvars:skel:jointIndices";
    let indices = mesh.indices(INDICES)?;
    let weights = mesh.numbers("primvars:skel:jointWeights")?;
    let width = mesh.note(INDICES, "elementSize")?.map(numbers).and_then(|size| size.first().copied());
    let width = width.map_or(1, |width| width as usize).max(1);
    let stride = if mesh.interpolation(INDICES)?.as_deref() == Some("vertex") { width } else { 0 };
    let needed = stride.saturating_mul(points.len()).max(width);
    if indices.len().min(weights.len()) < needed {
        return Ok(None);
    }
    let bind = mesh.vectors::<16>("primvars:skel:geomBindTransform")?.first().copied().map(affine);
    let to_mesh = Transform::to_world(mesh)?.inverse() * Transform::to_world(skeleton)?;
    let (at_rest, size) = (joints_at_rest(skeleton)?, size_of_points(points.iter().copied()));
    let mut names = mesh.words("skel:joints")?;
    if names.is_empty() {
        names = skeleton.words("joints")?;
    }
    let joint = |name: &String| Some(snapped(to_mesh * *at_rest.get(name)? * bind.unwrap_or_default(), size));
    let joints: Vec<_> = names.iter().map(|name| joint(name).filter(DAffine3::is_finite)).collect();
    let matrix = |vertex: usize| {
        let slots = vertex * stride..vertex * stride + width;
        let influences =
            slots.filter_map(|slot| Some(((*joints.get(indices[slot] as usize)?)?, weights[slot])));
        snapped(blended(influences), size)
    };
    Ok(Some((0..points.len()).map(matrix).collect()))
}
