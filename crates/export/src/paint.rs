//! A surface's colour, for formats that have less than a whole material.

#[cfg(any(feature = "usd", feature = "3mf"))]
use planish_mesh::Attribute;
use planish_mesh::{Material, Mesh, Part, Texture, TextureSlot};

pub(crate) fn material_of<'a>(mesh: &'a Mesh, part: &Part) -> Option<&'a Material> {
    part.labels.material.map(|number| &mesh.materials()[number as usize])
}

/// The number of the part that a face is in.
pub(crate) fn part_of(mesh: &Mesh, face: usize) -> usize {
    mesh.parts().partition_point(|part| part.faces.end <= face)
}

/// The texture that gives some faces their colour, if it lies on the mesh's main UVs.
pub fn color_texture<'a>(mesh: &'a Mesh, part: &Part) -> Option<&'a Texture> {
    let texture = material_of(mesh, part)?.textures.get(&TextureSlot::Diffuse)?;
    (texture.uv_set.is_empty() && mesh.uvs().is_some()).then_some(texture)
}

/// The vertex colours as linear light, times those of their materials.
#[cfg(any(feature = "usd", feature = "3mf"))]
pub(crate) fn tinted_colors(mesh: &Mesh, colors: &[[f32; 3]]) -> Attribute<3> {
    use glam::Vec3;
    use planish_mesh::linear_color;
    let tint_of =
        |part: &Part| Vec3::from(material_of(mesh, part).map_or([1.0; 3], |material| material.tint(true)));
    let tinted = |color: [f32; 3], tint: Vec3| (Vec3::from(linear_color(color)) * tint).to_array();
    let first = mesh.parts().first().map_or(Vec3::ONE, tint_of);
    if mesh.parts().iter().all(|part| tint_of(part) == first) {
        return match mesh.corner_colors() {
            Some(colors) => colors.map(|color| tinted(color, first)),
            None => Attribute::per_vertex(colors.iter().map(|&color| tinted(color, first)).collect()),
        };
    }
    let topology = mesh.topology();
    let color = |corner: usize| mesh.color_at(corner).unwrap_or_default();
    let mut values = Vec::new();
    for part in mesh.parts() {
        let corners = part.faces.clone().flat_map(|face| topology.face_corners(face));
        let tint = tint_of(part);
        values.extend(corners.map(|corner| tinted(color(corner), tint)));
    }
    let indices = (0..values.len() as u32).collect();
    Attribute::trusted(values, indices)
}
