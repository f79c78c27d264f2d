use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3, Vec3};
use planish_mesh::{Axis, Choice, Mesh, Problem};

/// A file format that meshes are saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its extension")]
pub enum Format {
    Obj,
    Stl,
    Ply,
    Glb,
}

planish_mesh::choices! {
    Format { Obj: "obj", Stl: "stl", Ply: "ply", Glb: "glb" }
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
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

/// The longest side of a mesh's bounds.
pub(crate) fn longest_side(mesh: &Mesh) -> f64 {
    mesh.bounds()
        .map_or(0.0, |[low, high]| (Vec3::from(high).as_dvec3() - Vec3::from(low).as_dvec3()).max_element())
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
    /// Allows the file to replace an input.
    pub force: bool,
    /// In place of a level: triangles that keep this close to the limit surface.
    pub accuracy: Option<Accuracy>,
    /// With an accuracy: no edge is longer, in the output's unit.
    pub max_edge: Option<f64>,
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
            force: false,
            accuracy: None,
            max_edge: None,
        }
    }

    /// What a mesh whose longest side is `longest()` is multiplied by.
    pub(crate) fn scale_for(&self, longest: impl FnOnce() -> Result<f64, Problem>) -> Result<f64, Problem> {
        let scale = self.fit.map_or(Ok(self.scale), |fit| longest().map(|longest| fit / longest))?;
        if scale.is_finite() {
            Ok(scale)
        } else {
            Err(Problem::new("bad-scale", "the model has no size, so it cannot be fitted"))
        }
    }

    /// Scales and turns a mesh about the origin of its file.
    pub(crate) fn transformed(&self, mesh: Mesh) -> Result<Mesh, Problem> {
        let scale = self.scale_for(|| Ok(longest_side(&mesh)))?;
        if scale == 1.0 && self.turn[0] == self.turn[1] {
            return Ok(mesh);
        }
        let [from, to] = self.turn.map(|axis| DMat3::from_cols_array_2d(&axis.basis()));
        let turn = to * from.transpose();
        let moved = |point: [f32; 3], scale: f64| {
            (turn * Vec3::from(point).as_dvec3() * scale + 0.0).as_vec3().to_array()
        };
        let positions = planish_mesh::internal::filled(mesh.positions().len(), |vertex| {
            moved(mesh.positions()[vertex], scale)
        });
        let mesh = mesh.with_positions(positions.map_err(planish_mesh::Error::from)?)?;
        if mesh.first_non_finite().is_some() {
            return Err(Problem::new("bad-scale", "the scaled model is too large for 32-bit numbers"));
        }
        let normals = mesh.normals().map(|normals| normals.map(|normal| moved(normal, 1.0)));
        let origin = turn * DVec3::from(mesh.origin()) * scale + 0.0;
        Ok(mesh.with_normals(normals)?.with_origin(origin.into()))
    }
}
