"""Small cages, and where the repository's own are."""

import pathlib

import numpy as np

import planish

ROOT = pathlib.Path(__file__).parents[3]
JUG = ROOT / "assets/cages/jug.obj"
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float64)
SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
RIM = [[0, 1], [1, 3], [3, 2], [2, 0]]


def cube(**extra):
    return planish.Mesh(CORNERS, SIDES, **extra)


def pyramid(**extra):
    points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, 1]]
    return planish.Mesh(points, [[3, 2, 1, 0], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]], **extra)
