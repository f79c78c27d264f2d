//! Colours that tell apart files which would otherwise look alike.

use std::collections::HashMap;

use planish_mesh::linear_color;

use crate::ObjectId;
use crate::document::Document;

/// In sRGB. They stay apart under the common kinds of colour blindness.
const TINTS: [[f32; 3]; 6] = [
    [0.95, 0.68, 0.32],
    [0.42, 0.70, 0.93],
    [0.36, 0.76, 0.60],
    [0.86, 0.56, 0.74],
    [0.93, 0.89, 0.44],
    [0.64, 0.60, 0.92],
];

/// The linear colour of each file that has just the materials of another, or like another has none.
pub(crate) fn tints(document: &Document) -> HashMap<ObjectId, [f32; 3]> {
    if document.order.len() < 2 || document.settings.color.is_some() {
        return HashMap::new();
    }
    let mut alike = HashMap::<Vec<_>, Vec<_>>::new();
    for (slot, (id, object)) in document.objects().enumerate() {
        let meshes = || object.model.asset().prototypes.iter().map(|prototype| &prototype.mesh);
        let materials = meshes().flat_map(|mesh| mesh.materials()).take(64);
        let looks = materials.map(|material| {
            (
                material.diffuse.map(|color| color.map(f32::to_bits)),
                material.textures.values().next().map(|texture| &texture.path),
            )
        });
        if meshes().all(|mesh| mesh.colors().is_none()) {
            alike
                .entry(looks.filter(|look| *look != (None, None)).collect())
                .or_default()
                .push((id, linear_color(TINTS[slot % TINTS.len()])));
        }
    }
    alike.into_values().filter(|files| files.len() > 1).flatten().collect()
}
