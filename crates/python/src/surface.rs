//! The limit surface of one pose.

use planish::{Budget, Model, Problem, grouped};
use planish_surface::{Error, LimitSurface, Place};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::{Array, Matrix, items, matrix};
use crate::job::run;
use crate::mesh::Mesh;
use crate::plan::rules;

#[pyclass(frozen, module = "planish._native")]
pub struct Surface {
    surface: LimitSurface,
    model: Model,
    budget: Budget,
}

impl Surface {
    /// Runs work on `count` points that takes so many `bytes` for each.
    fn work<T: Send>(
        &self,
        py: Python,
        count: usize,
        bytes: u64,
        work: impl FnOnce(&LimitSurface) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        run(py, |_| {
            self.budget.check(
                &format!("sampling {} points", grouped(count as u64)),
                bytes.saturating_mul(count as u64),
            )?;
            work(&self.surface).map_err(Problem::from)
        })
    }

    fn at<T: Send>(
        &self,
        places: &Bound<PyAny>,
        bytes: u64,
        work: impl FnOnce(&LimitSurface, &[Place]) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let typed = items::<u32, Place>(places)?;
        self.work(places.py(), typed.len(), bytes, |surface| work(surface, &typed))
    }
}

#[pymethods]
impl Surface {
    #[new]
    fn new(py: Python, cage: &Mesh, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let (rules, model) = rules(cage, keywords)?;
        run(py, |journal| {
            let bytes = planish::one_surface_bytes(&model, &rules);
            model.budget().check("its limit surface", bytes)?;
            let budget = model.budget().taking(bytes);
            let surface = LimitSurface::new(&planish::own_cage(&model, &rules, journal)?)?;
            // The other half is for the points that it is asked about.
            let kept = budget.bytes / 2;
            Ok(Self { surface: surface.keeping_at_most(kept), model, budget: budget.taking(kept) })
        })
    }

    /// With its rules and creases as they were chosen.
    fn cage(&self) -> Mesh {
        Mesh(self.model.with_one_mesh(self.surface.cage().clone()))
    }

    fn origin(&self) -> [f64; 3] {
        self.surface.cage().origin()
    }

    fn with_vertices(&self, py: Python, vertices: &Bound<PyAny>) -> PyResult<Self> {
        let positions = items::<f32, _>(vertices)?;
        let surface = self.work(py, 0, 0, |surface| surface.with_positions(positions))?;
        Ok(Self { model: self.model.with_one_mesh(surface.cage().clone()), surface, budget: self.budget })
    }

    fn points(&self, places: &Bound<PyAny>) -> PyResult<[Array; 2]> {
        self.at(places, 56, LimitSurface::points)
            .map(|points| [points.positions, points.normals].map(Into::into))
    }

    fn derivatives(&self, places: &Bound<PyAny>) -> PyResult<[Array; 5]> {
        self.at(places, 92, LimitSurface::derivatives)
            .map(|found| [found.du, found.dv, found.duu, found.duv, found.dvv].map(Into::into))
    }

    fn uvs(&self, places: &Bound<PyAny>) -> PyResult<Option<Array>> {
        Ok(self.at(places, 40, LimitSurface::uvs)?.map(Into::into))
    }

    fn colors(&self, places: &Bound<PyAny>) -> PyResult<Option<Array>> {
        Ok(self.at(places, 44, LimitSurface::colors)?.map(Into::into))
    }

    fn matrices(&self, places: &Bound<PyAny>) -> PyResult<[Matrix; 3]> {
        Ok(self.at(places, 640, LimitSurface::matrices)?.map(matrix))
    }

    /// Places and distances.
    fn closest(&self, py: Python, points: &Bound<PyAny>) -> PyResult<(Array, Array)> {
        let points = items::<f32, _>(points)?;
        self.work(py, points.len(), 80, |surface| surface.closest(&points))
            .map(|closest| (closest.places.into(), closest.distances.into()))
    }

    fn scatter(&self, py: Python, count: usize, seed: u64) -> PyResult<Array> {
        Ok(self.work(py, count, 80, |surface| surface.scatter(count, seed))?.into())
    }
}
