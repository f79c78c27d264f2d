"""Subdivision surfaces for NumPy: Catmull-Clark and Loop with creases, the exact limit surface, and pictures.

>>> import planish
>>> corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
>>> planish.Mesh(corners, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]).subdivide(3)
<planish.Mesh of 194 vertices and 192 faces>

Keyword options are the flags of the `planish` command, with underscores for hyphens.
"""

import os

from . import _native
from ._mesh import Attribute, Buffers, Cage, Mesh, Nodes, read
from ._messages import MeshWarning
from ._picture import render, save_picture
from ._plan import Plan
from ._surface import ClosestPoints, LimitSurface, Points

__all__ = [
    "Attribute",
    "Buffers",
    "Cage",
    "ClosestPoints",
    "LimitSurface",
    "Mesh",
    "MeshWarning",
    "Nodes",
    "Plan",
    "Points",
    "read",
    "render",
    "save_picture",
]
__version__ = _native.VERSION

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)
