"""Array-likes to the exact types that the native code takes, and its memory back to arrays."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

if TYPE_CHECKING:
    import scipy.sparse

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int32]
Positions: TypeAlias = NDArray[np.floating[Any]]
Faces: TypeAlias = Indices | list[Indices]
FacesLike: TypeAlias = ArrayLike | Iterable[Sequence[int]]
Origin: TypeAlias = Sequence[float]

# Most meshes have no creases, corners or holes, and each call into NumPy counts beside a few milliseconds of work.
_NO_INDICES, _NO_FLOATS = np.empty(0, np.uint32), np.empty(0, np.float32)


def refuse_others(options: Mapping[str, object], kind: type) -> None:
    """Fails on a keyword that the native code knows, but that has no meaning for this call."""
    for name in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"there is no keyword {name!r} here; there are: {', '.join(kind.__annotations__)}")


def numbers(name: str, values: object, width: int | None = None, kinds: str = "fiub") -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be an array with rows of one length") from error
    if array.size == 0 and array.ndim == 1 and width:
        array = array.reshape(0, width)
    if array.dtype.kind not in kinds and array.size > 0:
        raise ValueError(f"{name} must be {'real numbers' if 'f' in kinds else 'integers'}, not {array.dtype}")
    if width and (array.ndim != 2 or array.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {array.shape}")
    return array


def floats(name: str, values: object, width: int | None = None) -> Floats:
    with np.errstate(over="ignore"):
        return np.require(numbers(name, values, width), np.float32, ["C", "A"])


def finite(name: str, values: object, width: int | None = None) -> Floats:
    array = floats(name, values, width)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def indices(name: str, values: object, width: int | None = None, least: int = 0) -> NDArray[np.uint32]:
    if isinstance(values, tuple) and not values:
        return _NO_INDICES
    array = numbers(name, values, width, "iu")
    for index in (int(array.min()), int(array.max())) if array.size else ():
        if not least <= index < 2**31:
            raise ValueError(f"{name} has the index {index}, and they count up from 0")
    return np.require(array, np.uint32, ["C", "A"])


def polygons(name: str, faces: Any, least: int = 0) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """All the indices, and the size of each face."""
    if hasattr(faces, "__array__") and np.asarray(faces).dtype != object:
        rows = indices(name, faces, least=least)
        if rows.ndim != 2 and rows.size > 0:
            raise ValueError(f"{name} must have a row for each face, not the shape {rows.shape}")
        return rows, np.full(len(rows), rows.shape[-1], np.uint32)
    try:
        lists = list(faces)
        sizes = np.fromiter(map(len, lists), np.uint32, len(lists))
    except TypeError as error:
        raise ValueError(f"{name} must have a list of indices for each face") from error
    return indices(name, list(chain.from_iterable(lists)), least=least), sizes


def each(name: str, values: ArrayLike, count: int) -> Floats:
    """A sharpness for each of `count` things, from as many or from one for all."""
    if count == 0 and isinstance(values, int) and values >= 0:
        return _NO_FLOATS
    array = floats(name, values)
    if array.shape not in ((), (count,)) or not (array >= 0).all():
        raise ValueError(f"{name} must be 0 or more, and one number or {count}")
    return np.full(count, array, np.float32)


def exact(points: NDArray[Any]) -> NDArray[np.float64] | None:
    """The points as float64, if they have more digits than float32 and some are far enough off to need them."""
    is_far = points.itemsize > 4 and points.size > 0 and max(points.max(), -float(points.min())) > 100
    return np.require(points, np.float64, ["C", "A"]) if is_far else None


def from_origin(name: str, points: object, origin: Origin) -> Floats:
    return floats(name, numbers(name, points, 3) - np.array(origin) if any(origin) else points, 3)


def as_floats(memory: _native.Array, *width: int) -> Floats:
    return np.asarray(memory).view(np.float32).reshape(-1, *width)


def as_indices(memory: _native.Array, *width: int) -> Indices:
    return np.asarray(memory).view(np.int32).reshape(-1, *width)


def as_positions(memory: _native.Array, origin: Origin) -> Positions:
    return as_floats(memory, 3) + np.array(origin) if any(origin) else as_floats(memory, 3)


def as_faces(memory: _native.Array, size: int, starts: _native.Array | None) -> Faces:
    if starts is None:
        return as_indices(memory, size)
    flat, ends = as_indices(memory), as_indices(starts)
    sizes = np.diff(ends)
    if (sizes == sizes[0]).all():
        return flat.reshape(len(sizes), -1)
    return [flat[start:end] for start, end in pairwise(ends.tolist())]


def as_matrix(parts: "_native.Matrix") -> "scipy.sparse.csr_array":
    try:
        import scipy.sparse
    except ImportError as error:
        raise ImportError("matrices need SciPy: pip install scipy") from error
    weights, columns, memory, width = parts
    starts = np.asarray(memory).view(np.intp)
    # With both kinds of index as one type, SciPy copies neither.
    narrow = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    return scipy.sparse.csr_array((as_floats(weights), as_indices(columns), narrow), shape=(len(starts) - 1, width))
