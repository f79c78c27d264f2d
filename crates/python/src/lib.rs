//! `planish._native`. The package in `python/planish` checks shapes and types, and this hands arrays to the crates.

mod array;
mod job;
mod keywords;
mod mesh;
mod picture;
mod plan;
mod rig;
mod state;
mod stored;
mod surface;

use pyo3::prelude::*;

#[pyfunction]
fn after_fork() {
    planish_parallel::after_fork();
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<array::Array>()?;
    module.add_class::<mesh::Mesh>()?;
    module.add_class::<picture::Device>()?;
    module.add_class::<plan::Plan>()?;
    module.add_class::<surface::Surface>()?;
    module.add_function(wrap_pyfunction!(after_fork, module)?)?;
    module.add_function(wrap_pyfunction!(picture::pixels, module)?)?;
    module.add_function(wrap_pyfunction!(picture::save_picture, module)?)
}
