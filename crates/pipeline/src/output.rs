use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3, Vec3};
use planish_mesh::{Assembly, Axis, Choice, Problem, Prototype};

/// A file format that meshes are saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its extension")]
pub enum Format {
    Obj,
    Stl,
    Ply,
    Glb,
    Usda,
    Usdc,
    Usdz,
}

planish_mesh::choices! {
    Format { Obj: "obj", Stl: "stl", Ply: "ply", Glb: "glb", Usda: "usda", Usdc: "usdc" | "usd", Usdz: "usdz" }
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    #[doc(hidden)]
    pub fn is_usd(self) -> bool {
        matches!(self, Self::Usda | Self::Usdc | Self::Usdz)
    }

    /// Whether it has words for creases, holes and rules.
    pub(crate) fn holds_cages(self) -> bool {
        self == Self::Obj || self.is_usd()
    }

    /// The unit that its readers take it to be in, if there is one.
    fn meters_per_unit(self) -> Option<f64> {
        match self {
            Self::Glb => Some(1.0),
            Self::Stl => Some(0.001),
            Self::Obj | Self::Ply | Self::Usda | Self::Usdc | Self::Usdz => None,
        }
    }

    /// Whether a mesh that is placed many times is written once.
    pub(crate) fn has_instances(self) -> bool {
        self == Self::Glb || self.is_usd()
    }
}

/// How close a mesh keeps to the limit surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Accuracy {
    /// Within this distance, in the output's unit.
    Tolerance(f64),
    /// Within this share of the diagonal of the cage's bounds.
    Share(f64),
    /// As close as this many triangles can.
    Triangles(usize),
}

impl Accuracy {
    /// Reads a tolerance as people write it: `0.02`, or `0.01%`.
    pub fn tolerance(text: &str) -> Option<Self> {
        let number = |text: &str| text.trim().parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0);
        match text.trim().strip_suffix('%') {
            Some(percent) => number(percent).map(|percent| Self::Share(percent / 100.0)),
            None => number(text).map(Self::Tolerance),
        }
    }
}

/// The sides of the box round what is used of some meshes.
pub(crate) fn sides(assembly: &Assembly) -> DVec3 {
    assembly.bounds().map_or(DVec3::ZERO, |[low, high]| DVec3::from(high) - DVec3::from(low))
}

/// Moves the middle of a model's bounds to the origin.
pub(crate) fn center(model: &mut Assembly) -> Result<(), Problem> {
    let Some([low, high]) = model.bounds() else { return Ok(()) };
    let middle = DVec3::from(low).midpoint(high.into());
    for Prototype { mesh, instances, .. } in &mut model.prototypes {
        // A mesh that stands as it is stored goes on doing so.
        if matches!(&instances[..], [only] if only.affine() == DAffine3::IDENTITY) {
            let moved = |vertex| (DVec3::from(mesh.world_position(vertex)) - middle).to_array();
            let points: Vec<[f64; 3]> = (0..mesh.positions().len()).map(moved).collect();
            *mesh = mesh.clone().with_exact_positions(&points)?;
            continue;
        }
        for instance in instances {
            instance.matrix[3] = (DVec3::from(instance.matrix[3]) - middle).into();
        }
    }
    Ok(())
}

/// Where and how a mesh is saved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The file, or `-` for standard output.
    pub path: PathBuf,
    /// Its format.
    pub format: Format,
    /// Multiplies the size.
    pub scale: f64,
    /// Makes the longest side this long, whatever the scale.
    pub fit: Option<f64>,
    /// Turns the model from the first up axis to the second.
    pub turn: [Axis; 2],
    /// Moves the middle of its bounds to the origin.
    pub center: bool,
    /// Allows the file to replace an input.
    pub force: bool,
    /// In place of a level: triangles that keep this close to the limit surface.
    pub accuracy: Option<Accuracy>,
    /// With an accuracy: no edge is longer, in the output's unit.
    pub max_edge: Option<f64>,
    /// An image for the faces whose material names none.
    pub texture: Option<PathBuf>,
}

impl Output {
    /// The mesh as it is, to a file that is none of the inputs.
    pub fn new(path: impl Into<PathBuf>, format: Format) -> Self {
        Self {
            path: path.into(),
            format,
            scale: 1.0,
            fit: None,
            turn: [Axis::Y; 2],
            center: false,
            force: false,
            accuracy: None,
            max_edge: None,
            texture: None,
        }
    }

    /// Decides the [`turn`](Self::turn) for a model. Each axis is `None` if nobody has chosen it.
    ///
    /// A model's own axis stays up, but where that has to be corrected, or the format needs another.
    pub fn turning(self, model: &Assembly, up: Option<Axis>, output_up: Option<Axis>) -> Self {
        let from = up.or(model.up).unwrap_or(Axis::Y);
        let stays = up.is_none() && self.format != Format::Glb && (!self.format.is_usd() || from == Axis::Z);
        Self { turn: [from, output_up.unwrap_or(if stays { from } else { Axis::Y })], ..self }
    }

    /// What a model whose longest side is `longest()` is multiplied by. GLB is in metres, and STL in millimetres.
    pub(crate) fn scale_for(
        &self,
        model: &Assembly,
        longest: impl FnOnce() -> Result<f64, Problem>,
    ) -> Result<f64, Problem> {
        let unit =
            model.meters_per_unit.zip(self.format.meters_per_unit()).map_or(1.0, |(from, to)| from / to);
        let scale = self.fit.map_or(Ok(self.scale * unit), |fit| longest().map(|longest| fit / longest))?;
        if scale.is_finite() {
            Ok(scale)
        } else {
            Err(Problem::new("bad-scale", "the model has no size, so it cannot be fitted"))
        }
    }

    /// Scales and turns a model about the origin of its file. The meshes take that, and their instances stay as plain as they were.
    pub(crate) fn transform(&self, model: &mut Assembly, scale: f64) -> Result<(), Problem> {
        model.up = Some(self.turn[1]);
        if scale == 1.0 && self.turn[0] == self.turn[1] {
            return Ok(());
        }
        let turn = self.turn[0].turn_onto(self.turn[1]);
        let moved = |point: [f32; 3], scale: f64| {
            (turn * Vec3::from(point).as_dvec3() * scale + 0.0).as_vec3().to_array()
        };
        for Prototype { mesh, instances, .. } in &mut model.prototypes {
            let positions = planish_mesh::internal::filled(mesh.positions().len(), |vertex| {
                moved(mesh.positions()[vertex], scale)
            });
            let normals = mesh.normals().map(|normals| normals.map(|normal| moved(normal, 1.0)));
            let origin = turn * DVec3::from(mesh.origin()) * scale + 0.0;
            *mesh = mesh
                .clone()
                .with_positions(positions.map_err(planish_mesh::Error::from)?)?
                .with_normals(normals)?
                .with_origin(origin.into());
            if mesh.first_non_finite().is_some() {
                return Err(Problem::new("bad-scale", "the scaled model is too large for 32-bit numbers"));
            }
            for instance in instances {
                let DAffine3 { matrix3, translation } = instance.affine();
                instance.matrix = DAffine3::from_mat3_translation(
                    turn * matrix3 * turn.transpose(),
                    turn * translation * scale,
                )
                .to_cols_array_2d();
            }
        }
        Ok(())
    }
}
