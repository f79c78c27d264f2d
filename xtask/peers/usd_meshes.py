"""Makes a stage of many small meshes, or opens it and fetches their points: `usd_meshes.py make|fetch STAGE COUNT`."""

import sys

from pxr import Usd, UsdGeom

SIDES = [0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3]


def make(path: str, count: int) -> None:
    stage = Usd.Stage.CreateNew(path)
    UsdGeom.Xform.Define(stage, "/all")
    for number in range(count):
        mesh = UsdGeom.Mesh.Define(stage, f"/all/box{number}")
        size = 1 + number / count
        mesh.CreatePointsAttr([(x, y, z) for x in (0, size) for y in (0, 1) for z in (0, 1)])
        mesh.CreateFaceVertexCountsAttr([4] * 6)
        mesh.CreateFaceVertexIndicesAttr(SIDES)
        mesh.AddTranslateOp().Set((3 * (number % 200), 0, 3 * (number // 200)))
    stage.Save()


def fetch(path: str, count: int) -> None:
    stage = Usd.Stage.Open(path)
    points = [UsdGeom.Mesh(prim).GetPointsAttr().Get() for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    if len(points) != count:
        sys.exit(f"found {len(points)} meshes")


if __name__ == "__main__":
    {"make": make, "fetch": fetch}[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
