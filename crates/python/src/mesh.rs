//! A model: made from arrays or a file, smoothed, written, and given back as arrays.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use planish::{Model, Normals, Options, Problem, Reading};
use planish_mesh::{Attribute, Choice, Code, Crease, Faces, SharpVertex, Topology, VertexBuffer};

use planish_scene::on_backend;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::{Array, items};
use crate::job::{raised, run};
use crate::keywords::Keywords;
use crate::rig;

/// What messages call a model that came from no file.
pub const NAME: &str = "mesh";

/// An attribute's name, width and values, and its indices unless it has a value for each vertex.
type NamedValues = (String, usize, Array, Option<Array>);

fn reading(keywords: &Bound<PyDict>) -> PyResult<Reading> {
    let mut keywords = Keywords::new(keywords)?;
    let reading = keywords.group()?;
    keywords.finish().map(|()| reading)
}

/// The arrays of the Python constructor, with their shapes checked.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Given<'py> {
    vertices: Bound<'py, PyAny>,
    /// The same as float64, if they are that and lie far from zero.
    exact: Option<Bound<'py, PyAny>>,
    indices: Bound<'py, PyAny>,
    sizes: Bound<'py, PyAny>,
    creases: Bound<'py, PyAny>,
    sharpness: Bound<'py, PyAny>,
    corners: Bound<'py, PyAny>,
    corner_sharpness: Bound<'py, PyAny>,
    holes: Bound<'py, PyAny>,
    uvs: Option<(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>)>,
    normals: Option<(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>)>,
    colors: Option<Bound<'py, PyAny>>,
}

fn invalid(error: impl std::fmt::Display) -> Problem {
    Problem::new(Code::BadMesh, error)
}

/// A mesh with the origin that its exact positions call for, if it has some.
fn placed(mesh: planish_mesh::Mesh, exact: Option<Vec<[f64; 3]>>) -> Result<planish_mesh::Mesh, Problem> {
    Ok(match exact {
        Some(points) => mesh.with_exact_positions(&points)?,
        None => mesh.with_origin([0.0; 3]),
    })
}

fn attribute<const N: usize>(
    given: Option<(Bound<PyAny>, Option<Bound<PyAny>>)>,
) -> PyResult<Option<Attribute<N>>> {
    let Some((values, indices)) = given else { return Ok(None) };
    let values = items::<f32, _>(&values)?;
    Ok(Some(match indices {
        Some(indices) => {
            Attribute::indexed(values, items::<u32, _>(&indices)?).map_err(|error| raised(error.into()))?
        }
        None => Attribute::per_vertex(values),
    }))
}

/// The indices of some faces, how many each has or else 0, and in that case where each starts.
pub fn faces(topology: &Arc<Topology>) -> (Array, usize, Option<Array>) {
    let indices = Array::within(topology.clone(), |held| held.indices());
    match topology.layout() {
        Faces::Triangles => (indices, 3, None),
        Faces::Quads => (indices, 4, None),
        Faces::Mixed { starts, .. } => (indices, 0, Some(Array::within(starts.clone(), |held| &held[..]))),
    }
}

fn values_and_indices<const N: usize>(attribute: &Attribute<N>, topology: &Arc<Topology>) -> (Array, Array) {
    (
        Array::within(attribute.clone(), Attribute::values),
        Array::within((attribute.clone(), topology.clone()), |both| both.0.indices(&both.1)),
    )
}

#[pyclass(frozen, module = "planish._native")]
pub struct Mesh(pub Model);

impl Mesh {
    /// All its instances as one mesh.
    fn merged(&self, py: Python) -> PyResult<&planish_mesh::Mesh> {
        match self.0.asset().sole_mesh() {
            Some(mesh) => Ok(mesh),
            None => run(py, |_| self.0.mesh()),
        }
    }

    /// A copy for one job, under its own limits, and in its pose if it has one.
    pub fn model(&self, limits: &Reading) -> PyResult<Model> {
        planish::pose_as_read(self.rigged(limits)?, limits).map_err(raised)
    }

    /// The same with its rig, whatever the pose.
    pub fn rigged(&self, limits: &Reading) -> PyResult<Model> {
        planish::mend(&self.0, limits).map_err(raised)
    }

    fn check(&self, what: &str, bytes_per_corner: u64) -> Result<(), Problem> {
        let corners = self.0.asset().total(|mesh| mesh.topology().indices().len() as u64);
        self.0.budget().check(what, corners.saturating_mul(bytes_per_corner))
    }
}

#[pymethods]
impl Mesh {
    #[new]
    fn new(py: Python, given: Given, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let positions = items::<f32, [f32; 3]>(&given.vertices)?;
        let indices = items::<u32, _>(&given.indices)?;
        let sizes = items::<u32, _>(&given.sizes)?;
        let creases =
            items::<u32, [u32; 2]>(&given.creases)?.into_iter().zip(items::<f32, _>(&given.sharpness)?);
        let corners =
            items::<u32, _>(&given.corners)?.into_iter().zip(items::<f32, _>(&given.corner_sharpness)?);
        let holes = items::<u32, _>(&given.holes)?;
        let uvs = attribute(given.uvs)?;
        let normals = attribute(given.normals)?;
        let colors = given.colors.as_ref().map(items::<f32, _>).transpose()?;
        let exact = given.exact.as_ref().map(items::<f64, _>).transpose()?;
        let reading = reading(keywords)?;
        run(py, |journal| {
            let topology = Topology::new(positions.len(), indices, &sizes)?
                .with_creases(
                    creases.map(|([from, to], sharpness)| Crease::new(from, to, sharpness)).collect(),
                )?
                .with_sharp_vertices(
                    corners.map(|(vertex, sharpness)| SharpVertex::new(vertex, sharpness)).collect(),
                )?
                .with_holes(holes)?;
            let mesh = planish_mesh::Mesh::new(positions, topology)?
                .with_uvs(uvs)?
                .with_normals(normals)?
                .with_colors(colors)?;
            planish_subdiv::check_finite(&mesh).map_err(invalid)?;
            let model = planish::mend(&Model::new(NAME, placed(mesh, exact)?, &reading), &reading)?;
            journal.merge(model.journal());
            Ok(Self(model))
        })
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let reading = reading(keywords)?;
        run(py, |journal| {
            planish::read(&path, &reading).inspect(|model| journal.merge(model.journal())).map(Self)
        })
    }

    #[staticmethod]
    fn restore(py: Python, state: &[u8]) -> PyResult<Self> {
        run(py, |_| crate::state::restore(state).map(Self))
    }

    fn state(&self, py: Python) -> PyResult<Vec<u8>> {
        run(py, |_| crate::state::store(&self.0))
    }

    /// Also says whether normals were chosen. If not, they are left until they are wanted.
    fn smooth(&self, py: Python, keywords: &Bound<PyDict>) -> PyResult<(Self, bool)> {
        let mut keywords = Keywords::new(keywords)?;
        let mut options = keywords.smoothing()?;
        let model = self.model(&keywords.limits(&["max_memory", "time", "clip"])?)?;
        keywords.finish()?;
        let has_normals = options.normals != Normals::default();
        if !has_normals {
            options.keeps_normals = true;
        }
        let smooth = run(py, |journal| {
            planish::smooth_by(&model, &options, &on_backend())
                .inspect(|smooth| journal.merge(smooth.journal()))
        })?;
        Ok((Self(smooth), has_normals))
    }

    fn with_normals(&self, py: Python) -> PyResult<Self> {
        run(py, |journal| {
            planish::smooth(&self.0, &Options::default())
                .inspect(|smooth| journal.merge(smooth.journal()))
                .map(Self)
        })
    }

    fn with_vertices(
        &self,
        py: Python,
        vertices: &Bound<PyAny>,
        exact: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let exact = exact.map(items::<f64, _>).transpose()?;
        let positions = items::<f32, _>(vertices)?;
        let mesh = self.merged(py)?.clone();
        run(py, |_| {
            let mesh = placed(mesh.with_positions(positions)?.with_normals(None)?, exact)?;
            planish_subdiv::check_finite(&mesh).map_err(invalid)?;
            Ok(Self(self.0.with_one_mesh(mesh)))
        })
    }

    fn write(&self, py: Python, path: PathBuf, keywords: &Bound<PyDict>) -> PyResult<()> {
        let mut keywords = Keywords::new(keywords)?;
        let mut options = keywords.smoothing()?;
        options.writing = keywords.group()?;
        let model =
            self.model(&keywords.limits(&["max_memory", "allow_path", "no_uvs", "time", "clip"])?)?;
        keywords.finish()?;
        let saved = run(py, |journal| planish::write_by(&model, &path, &options, &on_backend(), journal))?;
        // A warning that has been made an error leaves no file.
        run(py, |_| saved.commit())
    }

    /// Also gives the levels, the scheme, whether it lay on the limit, and the greatest, mean and root mean square distances.
    fn cage(
        &self,
        py: Python,
        keywords: &Bound<PyDict>,
    ) -> PyResult<(Self, u32, &'static str, bool, [f64; 3])> {
        let mut keywords = Keywords::new(keywords)?;
        let caging: planish::Caging = keywords.group()?;
        let model = self.model(&keywords.limits(&["max_memory"])?)?;
        keywords.finish()?;
        let found = run(py, |journal| {
            planish::cage(&model, &caging, &|_| ()).inspect(|found| journal.merge(found.model.journal()))
        })?;
        let distances = [found.distances.greatest(), found.distances.mean(), found.distances.rms()];
        Ok((Self(found.model), found.levels, found.scheme.name(), found.is_on_limit, distances))
    }

    fn pose(
        &self,
        py: Python,
        time: Option<f32>,
        clip: Option<&str>,
        weights: BTreeMap<String, f32>,
    ) -> PyResult<Self> {
        run(py, |_| {
            planish::options::values::check_range("time", time, 0.0..=f32::MAX)?;
            let pose = planish::Pose { weights, ..planish::pose_named(self.0.asset(), clip, time)? };
            planish::pose(&self.0, &pose).map(Self)
        })
    }

    fn nodes(&self) -> rig::Nodes {
        rig::nodes(self.0.asset())
    }

    fn clips(&self) -> Vec<(&str, f32)> {
        self.0.asset().clips.iter().map(|clip| (&*clip.name, clip.seconds)).collect()
    }

    fn skin(&self, py: Python) -> PyResult<Option<(Array, Array)>> {
        run(py, |_| rig::skin(&self.0))
    }

    fn targets(&self, py: Python) -> PyResult<Vec<(String, Array)>> {
        run(py, |_| rig::targets(&self.0))
    }

    fn attributes(&self, py: Python) -> PyResult<Vec<NamedValues>> {
        let mesh = self.merged(py)?;
        let of_attribute = |(kind, values): &(planish_mesh::Kind, planish_mesh::Values)| {
            let both = (values.clone(), mesh.topology().clone());
            let indices = (!values.is_per_vertex())
                .then(|| Array::within(both, |(values, topology)| values.indices(topology)));
            (kind.label(), values.width(), Array::within(values.clone(), |values| values.numbers()), indices)
        };
        Ok(mesh.attributes().iter().filter(|(kind, _)| !kind.role.is_of_rig()).map(of_attribute).collect())
    }

    fn is_refined(&self) -> bool {
        self.0.asset().prototypes.iter().any(|prototype| prototype.mesh.topology().is_refined())
    }

    /// Of vertices and faces.
    fn counts(&self) -> (u64, u64) {
        let total =
            |count: fn(&Topology) -> usize| self.0.asset().total(|mesh| count(mesh.topology()) as u64);
        (total(Topology::vertex_count), total(Topology::face_count))
    }

    /// As float32; or as float64, which it then says, for a mesh that is far from zero.
    fn vertices(&self, py: Python) -> PyResult<(Array, bool)> {
        let mesh = self.merged(py)?;
        if !mesh.is_far() {
            return Ok((Array::within(mesh.clone(), |held| held.positions()), false));
        }
        Ok((
            Vec::from_iter((0..mesh.positions().len()).map(|vertex| mesh.world_position(vertex))).into(),
            true,
        ))
    }

    fn faces(&self, py: Python) -> PyResult<(Array, usize, Option<Array>)> {
        Ok(faces(self.merged(py)?.topology()))
    }

    fn triangles(&self, py: Python) -> PyResult<Array> {
        let mesh = self.merged(py)?;
        if let Faces::Triangles = mesh.topology().layout() {
            return Ok(faces(mesh.topology()).0);
        }
        run(py, |_| {
            self.check("cutting it into triangles", 12)?;
            Ok(Array::within(VertexBuffer::triangles_of(mesh)?, |triangles| &triangles[..]))
        })
    }

    fn uvs(&self, py: Python) -> PyResult<Option<(Array, Array)>> {
        self.merged(py).map(|mesh| mesh.uvs().map(|uvs| values_and_indices(uvs, mesh.topology())))
    }

    fn normals(&self, py: Python) -> PyResult<Option<(Array, Array)>> {
        self.merged(py).map(|mesh| mesh.normals().map(|normals| values_and_indices(normals, mesh.topology())))
    }

    fn colors(&self, py: Python) -> PyResult<Option<Array>> {
        self.merged(py).map(|mesh| {
            mesh.colors().map(|_| Array::within(mesh.clone(), |held| held.colors().unwrap_or_default()))
        })
    }

    /// Creases and their sharpness, corners and theirs, and holes.
    fn tags(&self, py: Python) -> PyResult<[Array; 5]> {
        let topology = self.merged(py)?.topology();
        let creases: (Vec<_>, Vec<_>) =
            topology.creases().iter().map(|crease| (crease.vertices, crease.sharpness)).unzip();
        let corners: (Vec<_>, Vec<_>) =
            topology.sharp_vertices().iter().map(|sharp| (sharp.vertex, sharp.sharpness)).unzip();
        Ok([
            creases.0.into(),
            creases.1.into(),
            corners.0.into(),
            corners.1.into(),
            topology.holes().to_vec().into(),
        ])
    }

    /// Sources, positions, triangles, normals and UVs.
    fn buffers(&self, py: Python) -> PyResult<[Array; 5]> {
        let mesh = self.merged(py)?;
        let buffer =
            run(py, |_| self.check("giving each vertex one normal", 48).map(|()| VertexBuffer::new(mesh)))?;
        Ok([
            buffer.sources.into(),
            buffer.positions.into(),
            buffer.triangles.into(),
            buffer.normals.into(),
            buffer.uvs.into(),
        ])
    }
}
