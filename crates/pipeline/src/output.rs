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
}

impl Output {
    /// The mesh as it is, to a file that is none of the inputs.
    pub fn new(path: impl Into<PathBuf>, format: Format) -> Self {
        Self { path: path.into(), format, scale: 1.0, fit: None, turn: [Axis::Y; 2], force: false }
    }

    /// Scales and turns a mesh about the origin of its file.
    pub(crate) fn transformed(&self, mesh: Mesh) -> Result<Mesh, Problem> {
        let longest = || {
            mesh.bounds().map_or(0.0, |[low, high]| {
                (Vec3::from(high).as_dvec3() - Vec3::from(low).as_dvec3()).max_element()
            })
        };
        let scale = self.fit.map_or(self.scale, |fit| fit / longest());
        if !scale.is_finite() {
            return Err(Problem::new("bad-scale", "the model has no size, so it cannot be fitted"));
        } else if scale == 1.0 && self.turn[0] == self.turn[1] {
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
