"""Pickles that earlier releases wrote, and what pickles must keep."""

import json
import pathlib
import pickle
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import planish

CORNERS = [[(i & 1) * 2 - 1, (i & 2) - 1, (i >> 2) * 2 - 1] for i in range(8)]
SIDES = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]


def stored(name):
    return pickle.loads((pathlib.Path(__file__).parent / "stored/56da23b" / name).read_bytes())


def box():
    """What was stored, made afresh."""
    tags = {"creases": [[0, 1], [1, 3]], "sharpness": [2.5, 10], "corners": [7], "corner_sharpness": 1.5, "holes": [5]}
    return planish.Mesh(CORNERS, SIDES, **tags)


def json_of(glb):
    data = glb.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


@pytest.mark.parametrize("is_stored_again", [False, True])
def test_a_stored_mesh_has_its_instances_and_materials(tmp_path, is_stored_again):
    mesh = pickle.loads(pickle.dumps(stored("mesh.pickle"))) if is_stored_again else stored("mesh.pickle")
    assert_array_equal(mesh.vertices, np.concatenate([CORNERS, np.add(CORNERS, [5, 0, 0])]))
    assert_array_equal(mesh.sharpness, [2.5, 10] * 2)
    assert_array_equal(mesh.holes, [5, 11])
    mesh.write(tmp_path / "out.glb", level=1)
    root = json_of(tmp_path / "out.glb")
    nodes = root["nodes"]
    top = nodes[root["scenes"][0]["nodes"][0]]
    boxes = [nodes[child] for child in top["children"]]
    left, right = (nodes[box["children"][0]] for box in boxes)
    assert [node["name"] for node in [top, *boxes, left, right]] == ["Model", "left_box", "right_box", "mesh", "mesh"]
    assert (left["mesh"], right["mesh"]) == (0, 0)
    assert_allclose(right["translation"], [0.05, 0, 0])
    glaze, clay = root["materials"]
    assert glaze["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 1, 0.5]
    assert (glaze["alphaMode"], glaze["normalTexture"]["scale"], clay["name"]) == ("BLEND", 0.5, "clay")
    mesh.write(tmp_path / "out.obj")
    lines = (tmp_path / "out.mtl").read_text().splitlines()
    assert "map_Kd -o 0.25 0.5 0 -s 2 3 1 -clamp on out-texture1.png" in lines
    assert "map_Pr -imfchan b out-texture1.png" in lines
    assert (tmp_path / "out-texture1.png").read_bytes().startswith(b"\x89PNG")


def test_a_stored_plan_and_surface_give_what_new_ones_do():
    assert_array_equal(stored("plan.pickle")(CORNERS), planish.Plan(box(), 2, limit=True)(CORNERS))
    place = {"face": [0, 2, 4], "corner": 0, "uv": [[0.25, 0.5]] * 3}
    points = stored("surface.pickle").evaluate(**place)
    assert_array_equal(points.positions, planish.LimitSurface(box()).evaluate(**place).positions)


def test_a_pickle_is_no_way_round_the_models_folder(tmp_path):
    for folder in ["model", "private"]:
        (tmp_path / folder).mkdir()
    (tmp_path / "private/paint.mtl").write_text("newmtl secret\nKd 1 0 0\n")
    (tmp_path / "model/a.obj").write_text("mtllib ../private/paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    mesh = pickle.loads(pickle.dumps(planish.read(tmp_path / "model/a.obj").subdivide(1)))
    with pytest.raises(ValueError, match="--allow-path"):
        mesh.write(tmp_path / "out.obj")
    mesh.write(tmp_path / "out.obj", allow_path=tmp_path / "private")
    assert "newmtl secret" in (tmp_path / "out.mtl").read_text()


def test_a_far_mesh_keeps_its_detail_beside_an_unused_vertex():
    points = np.concatenate([[[0, 0, 0]], np.add(CORNERS, [500000.1, 5400000.1, 0])])
    mesh = planish.Mesh(points, np.add(SIDES, 1))
    assert_allclose(pickle.loads(pickle.dumps(mesh)).vertices, points, rtol=0, atol=1e-6)
    with pytest.raises(ValueError, match="spreads too far"):
        planish.Mesh(points, [*np.add(SIDES, 1).tolist(), [0, 1, 2]])
