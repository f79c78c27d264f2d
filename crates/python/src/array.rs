//! Arrays to and from NumPy, through its array interface and the buffer protocol, so that nothing is linked to it.

use std::any::Any;

use bytemuck::Pod;
use planish_subdiv::SparseMatrix;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Memory that `numpy.asarray` wraps without a copy, and keeps alive. It is bytes until Python views it as a type.
#[pyclass(frozen, module = "planish._native")]
pub struct Array {
    address: usize,
    bytes: usize,
    is_read_only: bool,
    _owner: Box<dyn Any + Send + Sync>,
}

impl Array {
    /// A part of something that never changes.
    pub fn within<O: Any + Send + Sync, T: Pod>(owner: O, part: impl FnOnce(&O) -> &[T]) -> Self {
        let owner = Box::new(owner);
        let items = part(&owner);
        Self {
            address: items.as_ptr().expose_provenance(),
            bytes: size_of_val(items),
            is_read_only: true,
            _owner: owner,
        }
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Array {
    fn from(mut items: Vec<T>) -> Self {
        let (address, bytes) = (items.as_mut_ptr().expose_provenance(), size_of_val(&items[..]));
        Self { address, bytes, is_read_only: false, _owner: Box::new(items) }
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", (self.bytes,))?;
        interface.set_item("data", (self.address, self.is_read_only))?;
        Ok(interface)
    }
}

/// A matrix's weights, columns and starts of rows, and its width.
pub type Matrix = (Array, Array, Array, usize);

pub fn matrix(SparseMatrix { weights, columns, starts, width, .. }: SparseMatrix) -> Matrix {
    (weights.into(), columns.into(), starts.into(), width)
}

/// A copy of a NumPy array of `T`, as items that are each some of those.
pub fn items<T: Element + Pod, Item: Pod>(array: &Bound<PyAny>) -> PyResult<Vec<Item>> {
    let buffer = PyBuffer::<T>::get(array)?;
    let items = planish_parallel::zeroed(buffer.len_bytes() / size_of::<Item>());
    let mut items = items.map_err(|error| crate::job::raised(planish_mesh::Error::from(error).into()))?;
    if !items.is_empty() {
        buffer.copy_to_slice(
            array.py(),
            bytemuck::try_cast_slice_mut(&mut items)
                .map_err(|error| PyValueError::new_err(error.to_string()))?,
        )?;
    }
    Ok(items)
}
