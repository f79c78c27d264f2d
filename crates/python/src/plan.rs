//! One topology's way to a level, for any values.

use std::sync::Mutex;

use planish::{Budget, Model, Rules};
use planish_subdiv::Evaluator;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::{Array, Matrix, in_place, items, matrix};
use crate::job::run;
use crate::keywords::Keywords;
use crate::mesh::{Mesh, faces};

/// The rules that some keywords choose, and the model under their limit on memory.
pub fn rules(cage: &Mesh, keywords: &Bound<PyDict>) -> PyResult<(Rules, Model)> {
    let mut keywords = Keywords::new(keywords)?;
    let rules: Rules = keywords.group()?;
    let model = cage.model(&keywords.limits(&["max_memory"])?)?;
    keywords.finish()?;
    Ok((rules, model))
}

#[pyclass(frozen, module = "planish._native")]
pub struct Plan {
    plan: planish_subdiv::Plan,
    limit: bool,
    budget: Budget,
    /// Keeps its scratch memory from call to call.
    evaluator: Mutex<Evaluator>,
}

impl Plan {
    fn with_evaluator<T>(&self, work: impl FnOnce(&mut Evaluator) -> T) -> T {
        // Another thread may have it, or may have had it when this process was forked.
        match self.evaluator.try_lock() {
            Ok(mut kept) => work(&mut kept),
            Err(_) => work(&mut self.plan.evaluator()),
        }
    }
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, cage: &Mesh, level: i64, limit: bool, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let (rules, model) = rules(cage, keywords)?;
        run(py, |journal| {
            let plan = planish::plan(&model, level, limit, &rules, journal)?;
            Ok(Self { evaluator: plan.evaluator().into(), plan, limit, budget: model.budget() })
        })
    }

    /// The number of vertices after and before.
    fn shape(&self) -> (usize, usize) {
        (self.plan.vertex_count(), self.plan.cage().vertex_count())
    }

    fn evaluate(&self, py: Python, values: &Bound<PyAny>, width: usize) -> PyResult<Array> {
        let values = items::<f32, _>(values)?;
        run(py, |_| {
            self.budget.check(
                "the result",
                (4 * self.plan.vertex_count() as u64).saturating_mul(width as u64 + 8),
            )?;
            Ok(self.with_evaluator(|evaluator| evaluator.evaluate_flat(width, &values, self.limit))?.into())
        })
    }

    fn evaluate_into(
        &self,
        py: Python,
        values: &Bound<PyAny>,
        width: usize,
        out: &Bound<PyAny>,
    ) -> PyResult<()> {
        in_place(values, out, |values, out| {
            run(py, |_| {
                Ok(self.with_evaluator(|evaluator| {
                    evaluator.evaluate_flat_into(width, values, out, self.limit)
                })?)
            })
        })
    }

    fn faces(&self, py: Python) -> PyResult<(Array, usize, Option<Array>)> {
        run(py, |_| {
            self.budget.check("the faces", 16 * self.plan.face_count() as u64)?;
            Ok(faces(&self.plan.topology()?.into()))
        })
    }

    fn matrix(&self, py: Python) -> PyResult<Matrix> {
        run(py, |_| Ok(matrix(self.plan.matrix_within(self.limit, self.budget.bytes)?)))
    }
}
