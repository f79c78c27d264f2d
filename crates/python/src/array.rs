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
        let address = items.as_mut_ptr().expose_provenance();
        let bytes = size_of_val(&items[..]);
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

/// Runs some work on one float32 array's numbers and another's, with no copy. Each must be in one piece.
#[allow(unsafe_code)]
pub fn in_place<T>(
    given: &Bound<PyAny>,
    out: &Bound<PyAny>,
    work: impl FnOnce(&[f32], &mut [f32]) -> PyResult<T>,
) -> PyResult<T> {
    let given = PyBuffer::<f32>::get(given)?;
    let out = PyBuffer::<f32>::get(out)?;
    if !given.is_c_contiguous() || !out.is_c_contiguous() || out.readonly() {
        return Err(PyValueError::new_err("out must be writable, and in C's order with no gaps"));
    }
    if given.item_count() == 0 || out.item_count() == 0 {
        return work(&[], &mut []);
    }
    let span = |buffer: &PyBuffer<f32>| buffer.buf_ptr().addr()..buffer.buf_ptr().addr() + buffer.len_bytes();
    if span(&given).start < span(&out).end && span(&out).start < span(&given).end {
        return Err(PyValueError::new_err("out must share no memory with the values"));
    }
    // SAFETY: `PyBuffer` has checked the type and the alignment, and keeps the memory in place while it lives. Both are in
    // one piece, they do not overlap, and `out` is writable. As in NumPy's own calls, no other thread may write to them meanwhile.
    let (numbers, results) = unsafe {
        (
            std::slice::from_raw_parts(given.buf_ptr().cast(), given.item_count()),
            std::slice::from_raw_parts_mut(out.buf_ptr().cast(), out.item_count()),
        )
    };
    work(numbers, results)
}
