"""Nodes, attributes, weights and targets as arrays, and poses."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import planish

CASES = Path(__file__).parents[2] / "viewer/tests/cases"


@pytest.fixture
def arm():
    return planish.read(CASES / "93-arm.usda")


def level(name):
    return planish.read(CASES / name).subdivide(2).vertices


def test_a_rig_is_arrays(arm):
    nodes = arm.nodes
    assert [nodes.names[joint] for joint in arm.joints] == ["Shoulder", "Elbow", "Wrist"]
    assert nodes.parents[arm.joints[2]] == arm.joints[1]
    np.testing.assert_allclose(nodes.local[arm.joints[2], :3, 3], [0, 0.8, 0])
    np.testing.assert_allclose(nodes.world[arm.joints[2], :3, 3], [0, 2, 0])
    np.testing.assert_allclose(arm.weights.sum(axis=1), 1, atol=1e-6)
    assert arm.clips == {"Bend": 1}
    assert arm.attributes["uv"].values.shape[1] == 2


def test_weights_and_targets_are_refined_as_positions_are(arm):
    fine = arm.subdivide(2)
    np.testing.assert_allclose(fine.weights, planish.Plan(arm, 2)(arm.weights), atol=1e-6)
    np.testing.assert_allclose(fine.vertices + fine.targets["Bulge"], level("93-arm-bulged.obj"), atol=1e-5)


def test_a_pose_comes_before_the_subdivision_and_survives_a_pickle(arm):
    for mesh in arm, pickle.loads(pickle.dumps(arm)):
        bent = mesh.pose(1, "Bend", targets={"Bulge": 0})
        np.testing.assert_allclose(bent.subdivide(2).vertices, level("93-arm-bent.obj"), atol=1e-5)
        np.testing.assert_allclose(mesh.subdivide(2, time=1).vertices, level("93-arm-bent-bulged.obj"), atol=1e-5)
        assert (len(bent.clips), len(bent.targets), bent.weights.shape[1]) == (0, 0, 0)
    with pytest.raises(ValueError, match="no morph target"):
        arm.pose(targets={"Smile": 1})


def test_a_pickle_writes_the_same_file(tmp_path):
    for name in "92-second-uvs.glb", "93-arm.glb", "88-door.glb":
        mesh = planish.read(CASES / name)
        mesh.write(tmp_path / "a.glb", level=1)
        pickle.loads(pickle.dumps(mesh)).write(tmp_path / "b.glb", level=1)
        assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_several_budgets_write_several_files(arm, tmp_path):
    arm.write(tmp_path / "arm.glb", triangles=[90, 900], compress=True)
    counts = [len(planish.read(tmp_path / f"arm-lod{number}.glb").faces) for number in range(2)]
    assert counts[0] <= 90 < counts[1] <= 900
