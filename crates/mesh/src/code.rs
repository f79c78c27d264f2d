use strum::{Display, IntoStaticStr, VariantNames};

/// The kind of a [`Problem`](crate::Problem).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A file cannot be read or written.
    Io,
    /// The file is in no format that is read.
    NotObj,
    /// A limit is passed, such as that of memory.
    TooLarge,
    /// One object spreads too far for 32-bit positions to keep its detail.
    TooSpread,
    /// A part lies too far from the origin for STL.
    TooFar,
    /// The file is damaged or cut off, or a statement cannot be understood.
    Malformed,
    /// A face, line or point uses a vertex that does not exist.
    BadIndex,
    /// A corner uses a UV or a normal that does not exist, and is left without one.
    MissingAttribute,
    /// A position is NaN or infinite.
    NonFinitePosition,
    /// A UV, normal or colour is NaN or infinite, and is read as zero.
    NonFiniteAttribute,
    /// Numbers have decimal commas.
    DecimalComma,
    /// A face has fewer than three corners, and is left out.
    ShortFace,
    /// Something is not read, and is skipped.
    Unsupported,
    /// A tag names a vertex or a face that does not exist, and is skipped.
    BadTag,
    /// An MTL file cannot be found or read.
    MissingLibrary,
    /// A layer of a USD stage cannot be found or read.
    MissingLayer,
    /// No file defines a material that is used.
    MissingMaterial,
    /// A texture cannot be found.
    MissingTexture,
    /// The model names a file that no output may take in.
    OutsideFolder,
    /// There is nothing to draw, write or sample.
    Empty,
    /// A tolerance is finer than 32-bit positions hold.
    TooFine,
    /// A budget of triangles is under the coarsest mesh.
    TooFew,
    /// A row of a table is not numbers, or not on the surface.
    BadRow,
    /// A fault in Planish itself stopped the work.
    Internal,
    /// An option is out of its range, or does not go with another.
    Misuse,
    /// Faces touch without sharing vertices.
    SplitVertices,
    /// A closed mesh is wound clockwise.
    InsideOut,
    /// Most normals point out of their faces' backs.
    OpposedNormals,
    /// A material that would be invisible is made solid.
    InvisibleMaterial,
    /// Colours that differ at a vertex are averaged, since the output has one there.
    MixedColors,
    /// Smoothing has turned some faces over.
    FoldedFaces,
    /// No surface passes through all of a cage's vertices.
    NotInterpolated,
    /// A rule for creasing chose no edge.
    SharpenedNone,
    /// A rule for creasing chose every edge.
    SharpenedAll,
    /// Creases that were carried over found no edge or vertex.
    CreasesLost,
    /// An output's name gives no format that would do.
    BadFormat,
    /// A model cannot be scaled as was asked.
    BadScale,
    /// An output would replace an input.
    ReplacesInput,
    /// The output's format loses something.
    NotCarried,
    /// An STL file is not closed.
    NotWatertight,
    /// Textures are drawn smaller, to fit in memory.
    TexturesScaled,
    /// Some arrays do not make a mesh.
    BadMesh,
    /// Loop's scheme is asked of other faces than triangles.
    NotTriangles,
    /// A texture cannot be read.
    BadTexture,
    /// A texture cannot be placed, since the mesh has no UVs.
    NoUvs,
    /// The file has no normals that fit, so they were generated.
    NormalsGenerated,
    /// The graphics device failed.
    Gpu,
    /// A file cannot be watched.
    Watch,
    /// Faces cannot be parted into shells.
    NonManifold,
    /// A mesh is no subdivision of any cage.
    NotSubdivided,
    /// The file has no clip, morph target or variant of that name.
    NoSuchName,
    /// One surface is needed, and the cages' rules cannot be those of one.
    MixedRules,
}

impl Code {
    /// Its name for scripts, which never changes.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
