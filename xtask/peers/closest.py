"""Times libigl's closest points, with building its tree: `closest.py MESH POINTS.csv`."""

import sys
import timeit

import igl
import numpy as np


def main(mesh: str, table: str) -> None:
    vertices, triangles = igl.read_triangle_mesh(mesh)
    points = np.loadtxt(table, delimiter=",", skiprows=1)
    seconds = timeit.repeat(lambda: igl.point_mesh_squared_distance(points, vertices, triangles), number=1, repeat=3)
    print(f"ms {1e3 * min(seconds)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
