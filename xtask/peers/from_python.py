"""Times one way to subdivide in Python, from arrays to arrays: `from_python.py WAY CAGE LEVEL RUNS`."""

import statistics
import sys
import time
from typing import Any

import lagrange
import numpy as np
import trimesh

import planish


def subdivide(way: str, vertices: Any, faces: Any, level: int) -> tuple[Any, Any]:
    if way == "trimesh":
        points, triangles = trimesh.remesh.subdivide_loop(vertices, faces, level)
        return points, triangles
    if way == "lagrange":
        cage = lagrange.SurfaceMesh()
        cage.add_vertices(vertices)
        cage.add_polygons(faces)
        fine = lagrange.subdivision.subdivide_mesh(cage, level)
        return fine.vertices, fine.facets
    smooth = planish.Mesh(vertices, faces).subdivide(level, scheme="loop" if way == "loop" else "catmull-clark")
    return smooth.vertices, smooth.faces


def main(way: str, path: str, level: str, runs: str) -> None:
    cage = planish.read(path)
    vertices, faces, times = np.array(cage.vertices, np.float64), np.array(cage.faces, np.uint32), []
    given = faces.astype(np.int64) if way == "trimesh" else faces
    for _ in range(int(runs)):
        start = time.perf_counter()
        result = subdivide(way, vertices, given, int(level))
        times.append(1e3 * (time.perf_counter() - start))
        count = len(result[1])
        del result
    print(f"ms {statistics.median(times)}\nfaces {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
