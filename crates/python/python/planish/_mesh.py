"""Meshes: from arrays and files, smoothed, and back."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native, _options, _picture
from ._arrays import Faces, FacesLike, Floats, Indices, Positions, as_faces, as_floats, as_indices


class Cage(NamedTuple):
    """The cage of a dense mesh, and how well it gives that back."""

    mesh: "Mesh"
    """With its scheme and creases, so `mesh.subdivide(levels, limit=limit)` gives the dense mesh."""
    levels: int
    """0 for a cage that was fitted."""
    scheme: str
    limit: bool
    """Whether the dense mesh lies on the limit surface."""
    max_distance: float
    mean_distance: float
    rms_distance: float


class Buffers(NamedTuple):
    """A mesh as engines and trimesh want it: triangles, and one normal and one UV for each vertex."""

    vertices: Positions
    """The mesh's own come first. One is repeated only where its corners differ."""
    triangles: Indices
    normals: Floats | None
    uvs: Floats | None
    sources: Indices
    """The mesh's vertex that each came from."""


class Nodes(NamedTuple):
    """The tree of a file. Each node comes after its parent."""

    names: list[str]
    parents: Indices
    """It is -1 for a node at the top."""
    local: NDArray[np.float64]
    """(k, 4, 4): from each node to its parent, for points that are columns."""
    world: NDArray[np.float64]


class Attribute(NamedTuple):
    """Values that lie on a mesh."""

    values: Floats
    """(k, width)"""
    faces: Faces | None
    """Like the mesh's `faces`, but into `values`. With none, each vertex has a value."""


class Mesh:
    """Polygons, with their creases, UVs, materials and whatever else their file had. It never changes.

    Its arrays are read-only views of its own memory, which they keep alive.
    """

    _own: _native.Mesh
    # Normals are made when they are first wanted, unless they have been chosen.
    _has_chosen_normals = False

    def __init__(
        self,
        vertices: ArrayLike,
        faces: FacesLike = (),
        *,
        creases: ArrayLike = (),
        sharpness: ArrayLike = 10,
        corners: ArrayLike = (),
        corner_sharpness: ArrayLike = 10,
        holes: ArrayLike = (),
        uvs: ArrayLike | None = None,
        uv_faces: FacesLike | None = None,
        normals: ArrayLike | None = None,
        normal_faces: FacesLike | None = None,
        colors: ArrayLike | None = None,
        **options: Unpack[_options.Mending],
    ) -> None:
        """Copies some arrays.

        Args:
            vertices: (n, 3), of any real type and layout.
            faces: (m, k) of any integer type, or a list of lists. The front is the counter-clockwise side.
            creases: (c, 2), the ends of the sharp edges.
            sharpness: For how many levels they stay sharp: one number, or one for each. 10 is for ever.
            corners: The vertices that hold their places, with `corner_sharpness` likewise.
            holes: The faces that shape their neighbours but are left out.
            uvs: One for each vertex, or any number with `uv_faces`, which indexes them as `faces` does vertices.
            normals: Likewise, with `normal_faces`.
            colors: (n, 3), sRGB from 0 to 1.
        """
        _arrays.refuse_others(options, _options.Mending)
        points = _arrays.numbers("vertices", vertices, 3)
        indices, sizes = _arrays.polygons("faces", faces)
        edges, sharp = _arrays.indices("creases", creases, 2), _arrays.indices("corners", corners).reshape(-1)

        def attribute(name: str, values: ArrayLike | None, own: FacesLike | None, width: int) -> object:
            if values is None and own is not None:
                raise ValueError(f"{name}_faces needs {name}s")
            listed = None if own is None else _arrays.polygons(f"{name}_faces", own, least=-1)
            if listed and (listed[1].shape != sizes.shape or (listed[1] != sizes).any()):
                raise ValueError(f"{name}_faces must have the shape of faces")
            return None if values is None else (_arrays.finite(f"{name}s", values, width), listed and listed[0])

        given = {
            "vertices": _arrays.floats("vertices", points, 3),
            "exact": _arrays.exact(points),
            "indices": indices,
            "sizes": sizes,
            "creases": edges,
            "sharpness": _arrays.each("sharpness", sharpness, len(edges)),
            "corners": sharp,
            "corner_sharpness": _arrays.each("corner_sharpness", corner_sharpness, len(sharp)),
            "holes": _arrays.indices("holes", holes).reshape(-1),
            "uvs": attribute("uv", uvs, uv_faces, 2),
            "normals": attribute("normal", normals, normal_faces, 3),
            "colors": None if colors is None else _arrays.finite("colors", colors, 3),
        }
        self._own = _native.Mesh(given, options)

    @classmethod
    def _of(cls, own: _native.Mesh, has_chosen_normals: bool = False) -> Self:
        mesh = cls.__new__(cls)
        mesh._own, mesh._has_chosen_normals = own, has_chosen_normals
        return mesh

    def subdivide(self, level: int | None = None, **options: Unpack[_options.Smoothing]) -> Self:
        """The mesh at a level, or in place of that to a `tolerance` or a budget of `triangles`.

        With none of the three it is level 1. Level 0 only applies the options: `subdivide(0, smooth_angle=40)`.
        """
        if level is None and options.get("tolerance") is None and options.get("triangles") is None:
            level = 1
        return self._of(*self._own.smooth({"level": level, **options}))

    def with_vertices(self, vertices: ArrayLike) -> Self:
        """The same faces, creases, UVs and materials in another pose. Instances become one mesh."""
        points = _arrays.numbers("vertices", vertices, 3)
        return self._of(self._own.with_vertices(_arrays.floats("vertices", points, 3), _arrays.exact(points)))

    def pose(
        self, time: float | None = None, clip: str | None = None, *, targets: Mapping[str, float] | None = None
    ) -> Self:
        """The mesh at some seconds of a clip, or of the first, and with these weights for morph targets. It has no rig.

        Subdividing that gives what a film renderer shows.
        """
        return self._of(self._own.pose(time, clip, dict(targets or {})))

    def cage(
        self, *, faces: int | None = None, tolerance: float | str | None = None, max_memory: int | str | None = None
    ) -> Cage:
        """The coarsest cage that it is a subdivision of. With `faces` or `tolerance`, a fitted Loop cage."""
        own, levels, scheme, limit, distances = self._own.cage(
            {"faces": faces, "tolerance": tolerance, "max_memory": max_memory}
        )
        return Cage(self._of(own), levels, scheme, limit, *distances)

    def write(self, path: _options.Path, **options: Unpack[_options.Writing]) -> None:
        """Saves it as OBJ, STL, 3MF, PLY, GLB, USD or STEP, by the name's ending. It appears whole or not at all."""
        is_bare = self._has_chosen_normals and self.normals is None
        self._own.write(path, {"normals": "none" if is_bare else None, **options})

    @cached_property
    def vertices(self) -> Positions:
        """(n, 3) float32. For a model so far from zero that this would lose its detail, it is a float64 copy."""
        memory, is_far = self._own.vertices()
        return np.asarray(memory).view(np.float64).reshape(-1, 3) if is_far else as_floats(memory, 3)

    @cached_property
    def faces(self) -> Faces:
        """(m, k) int32 if all faces have k corners, as all do once subdivided. Otherwise a list of arrays."""
        return as_faces(*self._own.faces())

    @cached_property
    def triangles(self) -> Indices:
        """(t, 3) int32: the faces cut into triangles, in order."""
        return as_indices(self._own.triangles(), 3)

    @property
    def uvs(self) -> Floats | None:
        """(k, 2) float32. A vertex on a seam has several, so `uv_faces` says which each corner takes."""
        both = self._own.uvs()
        return as_floats(both[0], 2) if both else None

    @cached_property
    def uv_faces(self) -> Faces | None:
        """Like `faces`, but into `uvs`. A corner that has none has -1."""
        return self._like_faces(self._own.uvs())

    @property
    def normals(self) -> Floats | None:
        """(k, 3) float32. A vertex on a hard edge has several, so `normal_faces` says which each corner takes."""
        both = self._lit.normals()
        return as_floats(both[0], 3) if both else None

    @cached_property
    def normal_faces(self) -> Faces | None:
        """Like `faces`, but into `normals`."""
        return self._like_faces(self._lit.normals())

    @property
    def colors(self) -> Floats | None:
        """(n, 3) float32, sRGB from 0 to 1."""
        memory = self._own.colors()
        return as_floats(memory, 3) if memory else None

    @property
    def creases(self) -> Indices:
        """(c, 2) int32: the ends of the edges that are still sharp."""
        return as_indices(self._own.tags()[0], 2)

    @property
    def sharpness(self) -> Floats:
        """Of each crease."""
        return as_floats(self._own.tags()[1])

    @property
    def corners(self) -> Indices:
        """The vertices that are still sharp."""
        return as_indices(self._own.tags()[2])

    @property
    def corner_sharpness(self) -> Floats:
        """Of each corner."""
        return as_floats(self._own.tags()[3])

    @property
    def holes(self) -> Indices:
        """The faces that subdivision leaves out."""
        return as_indices(self._own.tags()[4])

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        """Each by its name. The main UVs, normals and colours are `uv`, `normal` and `color`."""
        return {
            name: Attribute(
                as_floats(values).reshape(-1, width), self._like_faces((values, indices)) if indices else None
            )
            for name, width, values, indices in self._own.attributes()
        }

    @cached_property
    def nodes(self) -> Nodes:
        """The tree that its meshes stand in, with its joints, cameras and lights."""
        names, parents, *matrices = self._own.nodes()
        local, world = (np.asarray(memory).view(np.float64).reshape(-1, 4, 4) for memory in matrices)
        return Nodes(names, as_indices(parents), local, world)

    @property
    def joints(self) -> Indices:
        """The nodes that its skins follow."""
        return self._skin[0]

    @property
    def weights(self) -> Floats:
        """(n, j) float32: how much each vertex follows each of the `joints`. A row of a skin adds up to 1."""
        return self._skin[1]

    @cached_property
    def targets(self) -> dict[str, Floats]:
        """(n, 3) float32 for each morph target: what it adds to the vertices at weight 1, before any joint moves."""
        return {name: as_floats(offsets, 3) for name, offsets in self._own.targets()}

    @property
    def clips(self) -> dict[str, float]:
        """How many seconds each lasts."""
        return dict(self._own.clips())

    @cached_property
    def _skin(self) -> tuple[Indices, Floats]:
        if both := self._own.skin():
            joints = as_indices(both[0])
            return joints, as_floats(both[1]).reshape(-1, len(joints))
        return np.zeros(0, np.int32), np.zeros((self._own.counts()[0], 0), np.float32)

    def buffers(self) -> Buffers:
        """Triangles with one index for position, normal and UV."""
        sources, positions, triangles, normals, uvs = self._lit.buffers()
        return Buffers(
            as_floats(positions, 3) if self.vertices.dtype == np.float32 else self.vertices[as_indices(sources)],
            as_indices(triangles, 3),
            None if self.normals is None else as_floats(normals, 3),
            None if self.uvs is None else as_floats(uvs, 2),
            as_indices(sources),
        )

    @cached_property
    def _lit(self) -> _native.Mesh:
        return self._own if self._has_chosen_normals else self._own.with_normals()

    def _like_faces(self, both: tuple[_native.Array, _native.Array] | None) -> Faces | None:
        return as_faces(both[1], *self._own.faces()[1:]) if both else None

    def __getstate__(self) -> dict[str, Any]:
        # The way that subdivision made a mesh is not stored, and its normals go by that.
        own = self._lit if self._own.is_refined() else self._own
        return {"model": own.state(), "has_chosen_normals": self._has_chosen_normals}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._own, self._has_chosen_normals = _native.Mesh.restore(state["model"]), state["has_chosen_normals"]

    def __repr__(self) -> str:
        return "<planish.Mesh of {:,} vertices and {:,} faces>".format(*self._own.counts())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str | bytes]:
        return _picture.for_notebook(self)


def read(path: _options.Path, **options: Unpack[_options.Reading]) -> Mesh:
    """Reads OBJ, USD, FBX, glTF, STL or PLY. The arrays have all its instances, in the file's own space and unit."""
    return Mesh._of(_native.Mesh.read(path, options))
