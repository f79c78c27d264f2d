"""Subdivision as a linear map, planned once for a topology."""

import math
import operator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native, _options
from ._mesh import Mesh

if TYPE_CHECKING:
    import scipy.sparse


class Plan:
    """How to take one cage's faces to a level. Call it with values for the cage's vertices, in any pose.

    With `limit`, the values are moved onto the limit surface.
    """

    def __init__(self, cage: Mesh, level: int, *, limit: bool = False, **options: Unpack[_options.Rules]) -> None:
        self._own = _native.Plan(cage._own, operator.index(level), bool(limit), options)
        self._again = partial(Plan, cage, level, limit=limit, **options)

    def __call__(self, values: ArrayLike, out: _arrays.Floats | None = None) -> _arrays.Floats:
        """Refines (n, ...) values of any kind that blends, such as positions, colours or skin weights, as float32.

        `out` takes the result in place of a new array, which is faster for a cage that moves.
        """
        array = _arrays.floats("values", values)
        after, before = self.shape
        if array.shape[:1] != (before,):
            raise ValueError(f"values must have a row for each of {before} vertices, not the shape {array.shape}")
        shape = (after, *array.shape[1:])
        width = math.prod(shape[1:])
        if out is None:
            return _arrays.as_floats(self._own.evaluate(array, width)).reshape(shape)
        if not isinstance(out, np.ndarray) or out.dtype != np.float32 or out.shape != shape:
            raise ValueError(f"out must be a float32 array of the shape {shape}")
        self._own.evaluate_into(array, width, out)
        return out

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of refined vertices and of the cage's, which is the shape of the matrix."""
        return self._own.shape()

    @cached_property
    def faces(self) -> _arrays.Faces:
        """The refined faces."""
        return _arrays.as_faces(*self._own.faces())

    def matrix(self) -> "scipy.sparse.csr_array":
        """The weights: `plan.matrix() @ values` is `plan(values)`, and the transpose takes a gradient back."""
        return _arrays.as_matrix(self._own.matrix())

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()
