use std::path::PathBuf;

use planish_mesh::{ElementKind, Mesh};

/// Something that a mesh has and the written file does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it is")]
pub enum Loss {
    #[error("the UVs are left out")]
    Uvs,
    #[error("the vertex colours are left out")]
    Colors,
    #[error("colours that differ at one vertex are averaged there, so that the cage stays in one piece")]
    ColorSeams,
    #[error("further sets of UVs or colours, vertex opacity and other attributes are left out")]
    Attributes,
    #[error("the materials are left out")]
    Materials,
    #[error("of the materials, only colours and their textures are kept")]
    AllButColors,
    #[error("the lines and points are left out")]
    Elements,
    #[error("loose points become vertices that no face uses")]
    Points,
    #[error("the crease, corner and hole tags are left out")]
    Tags,
    #[error("a vertex has one normal, so hard edges are shaded smooth")]
    SplitNormals,
    #[error(
        "the skins, morph targets and clips are left out, and it stands as it does at rest; --time gives another pose"
    )]
    Rig,
    #[error("a node that is sheared, or lies under one, loses its motion")]
    Motion,
    #[error("the extensions of glTF's materials, such as sheen and transmission, are left out")]
    MaterialExtensions,
    #[error("hidden objects are left out")]
    Hidden,
    #[error(
        "the texture {path:?} lies differently, since it cannot be turned, mirrored, or clamped along one axis"
    )]
    Wrap { path: PathBuf },
    #[error("vertex colours do not tint the texture of the material {material:?}")]
    TintedTexture { material: String },
    #[error("the texture {path:?} is left out: {cause}")]
    Texture { path: PathBuf, cause: String },
    #[error("creases decay uniformly, since there is no word for Chaikin's rule")]
    Chaikin,
}

impl Loss {
    /// Whether the format can never hold such a thing, so that nobody who chose it could expect otherwise.
    pub fn is_inherent(&self) -> bool {
        !matches!(
            self,
            Self::Texture { .. }
                | Self::Wrap { .. }
                | Self::TintedTexture { .. }
                | Self::Motion
                | Self::ColorSeams
        )
    }
}

/// Those of `candidates` that the mesh has.
pub(crate) fn of(mesh: &Mesh, candidates: &[Loss]) -> Vec<Loss> {
    let topology = mesh.topology();
    let has = |loss: &&Loss| match loss {
        Loss::Uvs => mesh.uvs().is_some(),
        Loss::Colors => mesh.colors().is_some(),
        Loss::ColorSeams => mesh.corner_colors().is_some(),
        Loss::Attributes => mesh.attributes().iter().any(|(kind, _)| kind.is_further()),
        Loss::Materials | Loss::AllButColors => mesh.labels().any(|labels| labels.material.is_some()),
        Loss::Elements => !mesh.elements().is_empty(),
        Loss::Points => mesh.elements().iter().any(|element| element.kind == ElementKind::Points),
        // Once a cage is refined, its tags have done their work.
        Loss::Tags => !topology.is_refined() && topology.has_tags(),
        Loss::SplitNormals
        | Loss::Rig
        | Loss::Motion
        | Loss::MaterialExtensions
        | Loss::Hidden
        | Loss::Wrap { .. }
        | Loss::TintedTexture { .. }
        | Loss::Texture { .. }
        | Loss::Chaikin => false,
    };
    candidates.iter().filter(has).cloned().collect()
}

/// What is lost where cages become the solids of CAD, which have only colours.
pub fn losses_as_solids(cages: &planish_mesh::Asset) -> Vec<Loss> {
    let mut losses = vec![Loss::Uvs, Loss::Attributes, Loss::Elements];
    losses.retain(|loss| {
        cages.prototypes.iter().any(|cage| !of(&cage.mesh, std::slice::from_ref(loss)).is_empty())
    });
    losses
}
