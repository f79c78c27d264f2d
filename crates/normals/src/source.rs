use planish_mesh::{Attribute, Error, Mesh};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::{Options, Shading, Weight, corner_normals};

/// The angle at which [`Source::Auto`] splits a cage that says nothing about its smoothing.
const AUTO_ANGLE: f32 = 30.0;

/// Where a mesh's normals come from. The five after `Auto` are Aleph One's `norm_type` 0 to 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Source {
    /// The mesh's own. Failing those, a refined mesh splits at its creases, and a cage by its smoothing groups
    /// or else at 30°. Options that split override all that.
    #[default]
    Auto,
    /// No normals.
    #[strum(to_string = "none", serialize = "0")]
    None,
    /// The file's. A mesh that is refined, or has none, gets generated ones.
    #[strum(to_string = "original", serialize = "1")]
    Original,
    /// Like `Original`, but pointing the other way.
    #[strum(to_string = "reversed", serialize = "2")]
    Reversed,
    /// Generated, pointing out of a counter-clockwise face.
    #[strum(to_string = "generate", serialize = "3")]
    Generate,
    /// Generated, pointing the other way.
    #[strum(to_string = "generate-flipped", serialize = "4")]
    GenerateFlipped,
}

impl Source {
    /// Whether this asks for the file's normals of a mesh that is refined or has none.
    pub fn falls_back(self, mesh: &Mesh) -> bool {
        matches!(self, Self::Original | Self::Reversed)
            && (mesh.normals().is_none() || mesh.topology().is_refined())
    }

    /// The mesh with these normals at every corner.
    pub fn apply(self, mesh: &Mesh, options: &Options) -> Result<Mesh, Error> {
        let is_auto = self == Self::Auto && !options.splits_anywhere();
        let options = if !is_auto {
            *options
        } else if mesh.topology().is_refined() {
            Options { by_grid: !options.is_exact && options.weight == Weight::Angle, ..options.creases(true) }
        } else if mesh.parts().iter().any(|part| part.labels.smoothing_group != 0) {
            options.smoothing_groups(true)
        } else {
            options.smooth_angle(Some(AUTO_ANGLE))
        };
        let wants_own = is_auto || matches!(self, Self::Original | Self::Reversed) && !self.falls_back(mesh);
        let normals = match mesh.normals().filter(|_| wants_own && options.shading == Shading::Smooth) {
            _ if self == Self::None => return mesh.clone().with_normals(None),
            Some(given) => completed(mesh, given, &options)?,
            None => corner_normals(mesh, &options)?,
        };
        let is_flipped = matches!(self, Self::Reversed | Self::GenerateFlipped);
        mesh.clone().with_normals(Some(if is_flipped {
            normals.map(|normal| normal.map(|x| 0.0 - x))
        } else {
            normals
        }))
    }
}

/// Generates a normal for each corner that has none, or a zero one.
fn completed(mesh: &Mesh, given: &Attribute<3>, options: &Options) -> Result<Attribute<3>, Error> {
    let topology = mesh.topology();
    let is_usable =
        |&index: &u32| given.values().get(index as usize).is_some_and(|normal| *normal != [0.0; 3]);
    if topology.is_refined() || given.indices(topology).iter().all(is_usable) {
        return Ok(given.clone());
    }
    let generated = corner_normals(mesh, options)?;
    let pairs = given.indices(topology).iter().zip(generated.indices(topology));
    let indices =
        pairs.map(|(old, new)| if is_usable(old) { *old } else { given.values().len() as u32 + new });
    let kept = given.values().iter().map(|&normal| if normal == [0.0; 3] { [0.0, 0.0, 1.0] } else { normal });
    Attribute::indexed(kept.chain(generated.values().iter().copied()).collect(), indices.collect())
}
