"""The exact limit surface."""

import operator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native, _options
from ._arrays import Floats, Indices, Positions, as_floats
from ._mesh import Mesh

if TYPE_CHECKING:
    import scipy.sparse


class Points:
    """Points of a limit surface, with a row for each. All but positions and normals is worked out when first wanted."""

    positions: Positions
    normals: Floats
    """Of unit length. On a sharp crease, that of the point's own face."""

    def __init__(self, surface: "LimitSurface", places: NDArray[np.uint32]) -> None:
        positions, normals = surface._own.points(places)
        self.positions, self.normals = _arrays.as_positions(positions, surface._own.origin()), as_floats(normals, 3)
        self._surface, self._places = surface, places

    def __len__(self) -> int:
        return len(self._places)

    @property
    def face(self) -> Indices:
        """The cage's face that each lies on."""
        return self._places.view(np.int32)[:, 0]

    @property
    def corner(self) -> Indices:
        """Which corner's part of that face, or 0 if the face is one patch."""
        return self._places.view(np.int32)[:, 1]

    @property
    def uv(self) -> Floats:
        """Where in that patch. The texture's coordinates are `texture_uvs`."""
        return self._places.view(np.float32)[:, 2:]

    @cached_property
    def _derivatives(self) -> list[Floats]:
        return [as_floats(memory, 3) for memory in self._surface._own.derivatives(self._places)]

    @property
    def du(self) -> Floats:
        """The derivative of the position by u. A pole has none, and gets that of a place just beside it."""
        return self._derivatives[0]

    @property
    def dv(self) -> Floats:
        """By v."""
        return self._derivatives[1]

    @property
    def duu(self) -> Floats:
        """Twice by u."""
        return self._derivatives[2]

    @property
    def duv(self) -> Floats:
        """By u and by v."""
        return self._derivatives[3]

    @property
    def dvv(self) -> Floats:
        """Twice by v."""
        return self._derivatives[4]

    @cached_property
    def texture_uvs(self) -> Floats | None:
        """The cage's UVs at each point, if it has any."""
        memory = self._surface._own.uvs(self._places)
        return as_floats(memory, 2) if memory else None

    @cached_property
    def colors(self) -> Floats | None:
        """The cage's vertex colours at each point, if it has any."""
        memory = self._surface._own.colors(self._places)
        return as_floats(memory, 3) if memory else None

    def matrix(self, of: Literal["positions", "du", "dv"] = "positions") -> "scipy.sparse.csr_array":
        """The weights on the cage's vertices, in any pose: `points.matrix() @ cage.vertices` is `points.positions`."""
        names = ["positions", "du", "dv"]
        if of not in names:
            raise ValueError(f"there is no matrix of {of!r}; there are: {', '.join(names)}")
        return _arrays.as_matrix(self._surface._own.matrices(self._places)[names.index(of)])


class ClosestPoints(Points):
    """The points of a surface that are closest to some others."""

    distance: Floats


class LimitSurface:
    """Where endless subdivision would take a cage. It is exact, also at poles and creases."""

    def __init__(self, cage: Mesh, **options: Unpack[_options.Rules]) -> None:
        self._own = _native.Surface(cage._own, options)

    @cached_property
    def cage(self) -> Mesh:
        """The cage with the options applied. Its vertices are those that the weights are for."""
        return Mesh._of(self._own.cage())

    def with_vertices(self, vertices: ArrayLike) -> Self:
        """The surface of another pose. All that follows from the topology is shared."""
        moved = type(self).__new__(type(self))
        moved._own = self._own.with_vertices(_arrays.from_origin("vertices", vertices, self._own.origin()))
        return moved

    def evaluate(self, face: ArrayLike, corner: ArrayLike, uv: ArrayLike) -> Points:
        """The points at some places. Each argument is for all of them, or has a row for each.

        A quad, or under Loop a triangle, is one patch, and its `corner` is 0. Its first corner is at `uv` (0, 0), its
        second at (1, 0) and its last at (0, 1). Any other face has a patch at each corner, which reaches the middles
        of the two edges there and the face's centre.
        """
        pairs = _arrays.floats("uv", uv)
        if pairs.shape[-1:] != (2,):
            raise ValueError(f"uv must have the shape (n, 2), not {pairs.shape}")
        bits = pairs.view(np.uint32)
        columns = _arrays.indices("face", face), _arrays.indices("corner", corner), bits[..., 0], bits[..., 1]
        return Points(self, np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, 4))

    def closest(self, points: ArrayLike | Mesh) -> ClosestPoints:
        """The closest point of the whole surface to each of (n, 3) points, or to each vertex of a mesh."""
        given = points.vertices if isinstance(points, Mesh) else np.atleast_2d(_arrays.numbers("points", points))
        places, distances = self._own.closest(_arrays.from_origin("points", given, self._own.origin()))
        found = ClosestPoints(self, np.asarray(places).view(np.uint32).reshape(-1, 4))
        found.distance = as_floats(distances)
        return found

    def sample(self, count: int, seed: int = 0) -> Points:
        """So many points, spread evenly by area."""
        if not all(0 <= operator.index(number) < 2**63 for number in (count, seed)):
            raise ValueError("count and seed must be 0 or more, and fit 63 bits")
        return Points(self, np.asarray(self._own.scatter(count, seed)).view(np.uint32).reshape(-1, 4))

    def tessellate(self, **options: Unpack[_options.Tessellating]) -> Mesh:
        """Triangles that are nowhere further than `tolerance` from the surface, or the best `triangles` of them."""
        _arrays.refuse_others(options, _options.Tessellating)
        if options.get("tolerance") is None and options.get("triangles") is None:
            raise ValueError("give a tolerance, or a number of triangles")
        return Mesh._of(*self.cage._own.smooth(options))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cage,)
