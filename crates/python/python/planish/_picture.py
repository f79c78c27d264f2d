"""Pictures, with no display."""

import functools
import os
import pathlib
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _native, _options

if TYPE_CHECKING:
    from ._mesh import Mesh


@functools.cache
def _device_of(process: int) -> _native.Device:
    return _native.Device()


def _device() -> _native.Device:
    """A forked process cannot use its parent's."""
    return _device_of(os.getpid())


def _natives(meshes: "Mesh | Iterable[Mesh]") -> list[_native.Mesh]:
    natives = [getattr(mesh, "_own", None) for mesh in (meshes if isinstance(meshes, Iterable) else [meshes])]
    drawn = [own for own in natives if isinstance(own, _native.Mesh)]
    if len(drawn) < len(natives):
        raise TypeError("only a Mesh, or a list of them, can be drawn")
    if not drawn or any(own.counts()[0] == 0 for own in drawn):
        raise ValueError("there is nothing to draw: it has no vertices")
    return drawn


def render(meshes: "Mesh | Iterable[Mesh]", **options: Unpack[_options.Drawing]) -> NDArray[np.uint8]:
    """Draws a mesh, or several, as (height, width, 4) sRGB with alpha. With `level`, a cage is smoothed first.

    It needs a Vulkan, Metal or DirectX 12 driver, which may be a software one.
    """
    _arrays.refuse_others(options, _options.Drawing)
    pixels, (width, height) = _native.pixels(_natives(meshes), _device, options)
    return np.asarray(pixels).reshape(height, width, 4)


def save_picture(
    path: _options.Path, meshes: "Mesh | Iterable[Mesh]", **options: Unpack[_options.SavingPicture]
) -> None:
    """Saves that picture as PNG, its lines as SVG, which needs no driver, or a `turntable` as GIF or PNG."""
    _native.save_picture(path, _natives(meshes), _device, options)


def for_notebook(mesh: "Mesh") -> dict[str, str | bytes]:
    """A shaded picture, or with no driver a line drawing."""
    vertices, faces = mesh._own.counts()
    if vertices == 0:
        return {}
    size, is_coarse = (560, 400), faces <= 4000
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "picture")
        try:
            save_picture(path, mesh, level=0, resolution=size, background="white", edges=is_coarse)
            return {"image/png": path.read_bytes()}
        except OSError:
            save_picture(
                path,
                mesh,
                level=0,
                resolution=size,
                background="white",
                format="svg",
                mode="line" if is_coarse else "outline",
            )
            return {"image/svg+xml": path.read_text(encoding="utf-8")}
