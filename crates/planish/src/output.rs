//! A file that is to be written, and what its format asks of the job.

use std::collections::BTreeSet;
use std::path::PathBuf;

use planish_export::Map;
use planish_mesh::{Asset, Axis, Code, Counts, Material, Mesh, Problem, Report, Role, Texture};

use crate::companions::needs_file;
use crate::options::{Format, Writing};

#[derive(Clone, Debug)]
pub(crate) struct Output {
    /// `-` is standard output.
    pub path: PathBuf,
    pub format: Format,
    pub writing: Writing,
    pub packing: planish_export::Packing,
    /// Whether the model has a rig that the format has no words for.
    pub loses_rig: bool,
}

/// How much larger than the model a mesh is made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scale {
    By(f64),
    /// Its longest side becomes this long.
    ToFit(f64),
}

impl Scale {
    /// What a mesh is multiplied by. It is measured only if that is needed.
    pub(crate) fn factor(self, longest_side: impl FnOnce() -> Result<f64, Problem>) -> Result<f64, Problem> {
        let factor = match self {
            Self::By(factor) => factor,
            Self::ToFit(length) => length / longest_side()?,
        };
        if !factor.is_finite() {
            return Err(Problem::new(Code::BadScale, "the model has no size, so it cannot be fitted"));
        }
        Ok(factor)
    }
}

fn color_textures(mesh: &Mesh) -> impl Iterator<Item = &Texture> {
    mesh.parts().iter().filter_map(|part| planish_export::color_texture(mesh, part))
}

impl Output {
    /// Whether the file gets anything from a model's materials. PLY has textures, and colours where those differ.
    pub(crate) fn takes_materials(&self, model: &Asset) -> bool {
        let has_looks = || {
            model.each_once(|mesh| mesh.parts().len() as u64) > 1
                || model.prototypes.iter().any(|cage| color_textures(&cage.mesh).next().is_some())
        };
        self.format != Format::Stl && (self.format != Format::Ply || has_looks())
    }

    /// GLB is in metres, and STL and 3MF in millimetres.
    pub(crate) fn scale(&self, model: &Asset) -> Scale {
        let units = model.meters_per_unit.zip(self.format.meters_per_unit());
        let unit = units.map_or(1.0, |(from, to)| from / to);
        self.writing.fit.map_or(Scale::By(self.writing.scale.unwrap_or(1.0) * unit), Scale::ToFit)
    }

    /// The up axis before and after. A model's own stays up, but where that is corrected, or the format needs another.
    pub(crate) fn turn(&self, model: &Asset) -> [Axis; 2] {
        // A printer's bed has Z for up. A model that states no axis is taken to lie on it already.
        if self.format == Format::ThreeMf && self.writing.output_up.is_none() {
            return [self.writing.up.or(model.up).unwrap_or(Axis::Z), Axis::Z];
        }
        let from = self.writing.up.or(model.up).unwrap_or(Axis::Y);
        let format_takes_it = self.format != Format::Glb && (!self.format.is_usd() || from == Axis::Z);
        let stays = self.writing.up.is_none() && format_takes_it;
        [from, self.writing.output_up.unwrap_or(if stays { from } else { Axis::Y })]
    }

    /// The textures of a mesh whose bytes go into the file, or beside it.
    pub(crate) fn textures_taken<'a>(&self, mesh: &'a Mesh) -> Vec<&'a Texture> {
        match self.format {
            Format::Stl | Format::Step => Vec::new(),
            Format::ThreeMf => color_textures(mesh).collect(),
            Format::Ply => color_textures(mesh).filter(|texture| needs_file(texture, self.format)).collect(),
            Format::Glb | Format::Usdz if mesh.attributes().iter().all(|(kind, _)| kind.role != Role::Uv) => {
                Vec::new()
            }
            Format::Glb | Format::Usdz => {
                let used: BTreeSet<u32> = mesh.labels().filter_map(|labels| labels.material).collect();
                let of_material = |material: &'a Material| -> Vec<&'a Texture> {
                    if material.gltf.is_some() && self.format == Format::Glb {
                        return material.images().collect();
                    }
                    material
                        .textures
                        .iter()
                        .filter(|(slot, _)| Map::takes(**slot))
                        .map(|(_, texture)| texture)
                        .collect()
                };
                used.into_iter().flat_map(|number| of_material(&mesh.materials()[number as usize])).collect()
            }
            Format::Obj | Format::Usda | Format::Usdc => {
                let textures = mesh.materials().iter().flat_map(|material| material.textures.values());
                textures.filter(|texture| needs_file(texture, self.format)).collect()
            }
        }
    }

    /// What the writer takes for the names, materials and images of some cages, however fine their meshes are.
    pub(crate) fn label_bytes(&self, cages: &Asset) -> u64 {
        let texture = self.writing.texture.as_ref().map(Texture::new);
        match self.format {
            Format::Obj | Format::Ply | Format::Step => 0,
            // The cages are checked for being watertight.
            Format::Stl => cages.each_once(Report::peak_bytes),
            Format::ThreeMf => {
                cages.each_once(|cage| Report::peak_bytes(cage) + crate::select::by_object_bytes(cage))
                    + planish_export::three_mf_image_bytes(cages, texture.as_ref())
            }
            Format::Glb => planish_export::glb_label_bytes(cages, texture.as_ref()),
            #[cfg(feature = "usd")]
            Format::Usda | Format::Usdc | Format::Usdz => {
                planish_export::usd_label_bytes(cages, texture.as_ref(), self.format == Format::Usdz)
            }
            #[cfg(not(feature = "usd"))]
            Format::Usda | Format::Usdc | Format::Usdz => 0,
        }
    }

    /// What the writer takes for one mesh.
    pub(crate) fn mesh_bytes(&self, counts: &Counts) -> u64 {
        match self.format {
            Format::Obj | Format::Step => 0,
            Format::Stl => planish_export::stl_bytes(counts),
            // Its objects are copied apart.
            Format::ThreeMf => 2 * counts.bytes,
            Format::Ply => planish_export::ply_bytes(counts),
            Format::Glb => planish_export::glb_bytes(counts, self.packing),
            #[cfg(feature = "usd")]
            Format::Usda | Format::Usdc | Format::Usdz => {
                planish_export::usd_bytes(counts, self.format == Format::Usda)
            }
            #[cfg(not(feature = "usd"))]
            Format::Usda | Format::Usdc | Format::Usdz => 0,
        }
    }
}
