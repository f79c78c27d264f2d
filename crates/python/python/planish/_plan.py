"""Subdivision as a linear map, planned once for a topology."""

import math
import operator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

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

    def __call__(self, values: ArrayLike) -> _arrays.Floats:
        """Refines (n, ...) values of any kind that blends, such as positions, colours or skin weights, as float32."""
        array, (after, before) = _arrays.floats("values", values), self.shape
        if array.shape[:1] != (before,):
            raise ValueError(f"values must have a row for each of {before} vertices, not the shape {array.shape}")
        return _arrays.as_floats(self._own.evaluate(array, math.prod(array.shape[1:]))).reshape(after, *array.shape[1:])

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
