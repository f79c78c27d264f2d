//! Display colours and opacities, which a mesh may take from the prims above it.

use anyhow::Result;
use planish_mesh::{Alpha, Error, Material, Mesh};

use super::values::Timed;

/// A display colour and an opacity, each if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Paint {
    pub color: Option<[f32; 3]>,
    pub opacity: Option<f32>,
}

/// Equal paints have the same.
pub(super) type PaintBits = (Option<[u32; 3]>, Option<u32>);

/// The display colours and opacities of a prim.
pub(super) struct Palette {
    colors: Vec<[f32; 3]>,
    opacities: Vec<[f32; 1]>,
}

/// A primvar's values, in the order of its indices if it has some.
fn primvar<const N: usize>(prim: &Timed, name: &str) -> Result<Vec<[f32; N]>> {
    let values: Vec<[f32; N]> =
        prim.vectors(name)?.into_iter().map(|value| value.map(|x| x as f32)).collect();
    let indices = prim.indices(&format!("{name}:indices"))?;
    if indices.is_empty() {
        return Ok(values);
    }
    Ok(indices.into_iter().map_while(|index| values.get(index as usize).copied()).collect())
}

impl Palette {
    pub(super) fn of(prim: &Timed) -> Result<Self> {
        Ok(Self {
            colors: primvar(prim, "primvars:displayColor")?,
            opacities: primvar(prim, "primvars:displayOpacity")?,
        })
    }

    /// That of one of a point instancer's points. A single value is for all.
    pub(super) fn at(&self, point: usize) -> Paint {
        Paint {
            color: self.colors.get(point).or(self.colors.first()).copied(),
            opacity: self.opacities.get(point).or(self.opacities.first()).map(|opacity| opacity[0]),
        }
    }
}

impl Paint {
    /// What it has, and the rest as the paint above it has.
    pub(super) fn or(self, above: Self) -> Self {
        Self { color: self.color.or(above.color), opacity: self.opacity.or(above.opacity) }
    }

    pub(super) fn bits(self) -> PaintBits {
        (self.color.map(|color| color.map(f32::to_bits)), self.opacity.map(f32::to_bits))
    }
}

/// A mesh, and how it takes paint.
pub(super) struct Unpainted {
    pub mesh: Mesh,
    /// What it has of its own, where that is one value.
    pub paint: Paint,
    /// It has a colour for each vertex or face, and takes none.
    pub has_colors: bool,
    /// The materials that show the display colour.
    pub painted: Vec<String>,
    /// It needs a material to say that its backs show.
    pub is_two_sided: bool,
}

impl Unpainted {
    /// The paint that counts for it, under some that it inherits.
    pub(super) fn paint_under(&self, above: Paint) -> Paint {
        let is_bare = self.mesh.parts().iter().any(|part| part.labels.material.is_none());
        let paint = self.paint.or(above);
        Paint {
            color: paint.color.filter(|_| !self.has_colors && (is_bare || !self.painted.is_empty())),
            opacity: paint.opacity.filter(|&opacity| is_bare && opacity < 1.0),
        }
    }

    /// The mesh with that paint, as a material for the faces that have none.
    pub(super) fn with(&self, paint: Paint) -> Result<Mesh, Error> {
        if paint == Paint::default() && !self.is_two_sided {
            return Ok(self.mesh.clone());
        }
        let mut materials = self.mesh.materials().to_vec();
        let mut parts = self.mesh.parts().to_vec();
        for material in materials.iter_mut().filter(|material| self.painted.contains(&material.name)) {
            material.diffuse = paint.color.or(material.diffuse);
        }
        if parts.iter().any(|part| part.labels.material.is_none()) {
            for part in &mut parts {
                part.labels.material.get_or_insert(materials.len() as u32);
            }
            let mut plain = Material::new("displayColor");
            plain.diffuse = paint.color.or(self.has_colors.then_some([1.0; 3]));
            plain.opacity = paint.opacity;
            let has_opacities =
                self.mesh.attributes().iter().any(|(kind, _)| kind.role == planish_mesh::Role::Opacity);
            plain.alpha = (paint.opacity.is_some() || has_opacities).then_some(Alpha::Blend);
            plain.is_literal = true;
            materials.push(plain);
        }
        for material in materials.iter_mut().filter(|_| self.is_two_sided) {
            material.two_sided = Some(true);
        }
        self.mesh.clone().with_materials(materials)?.with_parts(parts)
    }
}
