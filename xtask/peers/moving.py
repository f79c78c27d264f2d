"""Times a kept plan from Python, at its best: `moving.py CAGE LEVEL`."""

import sys
import timeit

import numpy as np

import planish


def main(path: str, level: str) -> None:
    cage = planish.read(path)
    plan = planish.Plan(cage, int(level))
    vertices = np.array(cage.vertices)
    out = plan(vertices)
    print(f"ms {1e3 * min(timeit.repeat(lambda: plan(vertices, out=out), number=1, repeat=100))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
