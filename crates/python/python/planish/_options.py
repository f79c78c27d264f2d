"""The keyword options, for editors and type checkers. Each is the command line's flag of the same name."""

import os
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Color: TypeAlias = str | Sequence[float]
Axis: TypeAlias = Literal["X", "Y", "Z", "+X", "+Y", "+Z", "-X", "-Y", "-Z"]


class Memory(TypedDict, total=False):
    max_memory: int | str | None


class Mending(Memory, total=False):
    weld: bool
    weld_distance: float | None
    quads: bool


class Access(TypedDict, total=False):
    allow_path: Path | Sequence[Path] | None


class Posing(TypedDict, total=False):
    time: float | None
    clip: str | None


class Reading(Mending, Access, Posing, total=False):
    variant: str | Sequence[str] | None
    object: str | Sequence[str] | None
    creases: Path | None
    no_uvs: bool


class Rules(Memory, total=False):
    as_: Literal["auto", "cage", "surface"] | None
    scheme: Literal["catmull-clark", "loop", "bilinear"] | None
    boundary: Literal["edge-only", "edge-and-corner", "none"] | None
    crease_method: Literal["uniform", "chaikin"] | None
    uv_linear: Literal["boundaries", "none", "corners-only", "corners-plus1", "corners-plus2", "all"] | None
    sharpen_angle: float | None
    sharpen_groups: bool
    sharpen_normals: bool
    sharpness: float | None
    interpolate: bool


class Normals(Memory, total=False):
    normals: Literal["auto", "none", "original", "reversed", "generate", "generate-flipped"]
    shading: Literal["smooth", "flat"]
    weight: Literal["angle", "uniform", "area", "max"] | None
    split_deviation: float | None
    smooth_angle: float | None
    smoothing_groups: bool


class Subdivision(Rules, Normals, Posing, total=False):
    limit: bool
    backend: Literal["cpu", "gpu"] | None


class Fineness(TypedDict, total=False):
    tolerance: float | str | None
    triangles: int | Sequence[int] | None
    max_edge: float | None


class Smoothing(Subdivision, Fineness, total=False):
    pass


class Tessellating(Normals, Fineness, total=False):
    pass


class Writing(Smoothing, Access, total=False):
    level: int | None
    format: Literal["obj", "stl", "3mf", "ply", "glb", "usda", "usdc", "usdz", "step"] | None
    scale: float | None
    fit: float | None
    center: bool
    up: Axis | None
    output_up: Axis | None
    texture: Path | None
    no_uvs: bool
    influences: int | None
    compress: bool
    force: bool


class Drawing(Subdivision, total=False):
    level: int | None
    mode: Literal["solid", "wire", "line", "outline"]
    detail: Literal["auto", "full"]
    lighting: Literal["pixel", "vertex"]
    style: Literal["material", "matcap", "zebra", "curvature", "gaussian", "distance", "normals", "uv-checker"]
    reference: Path | None
    range: float | None
    stripes: float | None
    stripe_angle: float
    ambient_occlusion: bool
    shadow: bool
    color: Color | None
    line_color: Color | None
    hidden: Literal["none", "dashed"]
    edges: bool
    isolines: bool
    cage: bool
    features: bool
    show_normals: bool
    grid: bool
    texture: Path | None
    background: Color | None
    no_background: bool
    line_width: float | None
    resolution: tuple[int, int]
    view: Literal["three-quarter", "front", "back", "left", "right", "top", "bottom"]
    camera: Sequence[float] | None
    ortho: bool
    up: Axis | None
    arrange: bool


class SavingPicture(Drawing, total=False):
    format: Literal["png", "svg", "gif"] | None
    turntable: int | None
    frames: int | None
    force: bool
