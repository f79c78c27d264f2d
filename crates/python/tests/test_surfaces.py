import pickle

import numpy as np
import pytest
from cages import CORNERS, JUG, RIM, cube, pyramid
from numpy.testing import assert_allclose, assert_array_equal

import planish


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3,), (7,), (2, 5)])
def test_a_plan_and_its_matrix_take_any_number_of_columns(shape):
    plan = planish.Plan(pyramid(creases=[[0, 4]], sharpness=1.5), 3)
    values = np.random.default_rng(0).random((5, *shape))
    assert_allclose(plan(values), np.tensordot(plan.matrix().toarray(), values, 1), atol=1e-6)


@pytest.mark.parametrize("limit", [False, True])
def test_a_plan_gives_what_subdivide_does(limit):
    cage = planish.read(JUG)
    plan, smooth = pickle.loads(pickle.dumps(planish.Plan(cage, 2, limit=limit))), cage.subdivide(2, limit=limit)
    assert_array_equal(plan(cage.vertices), smooth.vertices)
    assert_array_equal(plan.faces, smooth.faces)
    assert_allclose(plan.matrix() @ cage.vertices, smooth.vertices, atol=1e-5)
    assert plan.matrix().has_canonical_format


def test_a_cubes_corner_has_the_weights_of_catmull_and_clark():
    row = planish.Plan(cube(), 1).matrix().toarray()[0]
    assert_allclose(row, np.array([15, 6, 6, 1, 6, 1, 1, 0]) / 36, atol=1e-6)


def test_a_flat_grid_is_its_own_surface():
    points = [[x, y, 0] for y in range(4) for x in range(4)]
    faces = [[4 * y + x, 4 * y + x + 1, 4 * y + x + 5, 4 * y + x + 4] for y in range(3) for x in range(3)]
    surface = planish.LimitSurface(planish.Mesh(points, faces))
    middle = surface.evaluate(4, 0, [[0.25, 0.5], [1, 0]])
    assert_allclose(middle.positions, [[1.25, 1.5, 0], [2, 1, 0]], atol=1e-6)
    assert_allclose([middle.du[0], middle.dv[0], middle.normals[0], middle.duv[0]], np.eye(4, 3), atol=1e-5)
    near = pickle.loads(pickle.dumps(surface.closest([1.25, 1.5, 2])))
    assert (near.face.tolist(), near.corner.tolist(), len(near)) == ([4], [0], 1)
    assert_allclose([*near.uv[0], *near.distance], [0.25, 0.5, 2], atol=1e-3)


def test_the_weights_of_points_hold_for_another_pose():
    surface = planish.LimitSurface(pyramid(creases=[[0, 1]], sharpness=1.5))
    points, pose = surface.sample(500, seed=3), np.random.default_rng(1).random((5, 3))
    moved = surface.with_vertices(pose).evaluate(points.face, points.corner, points.uv)
    for name in ["positions", "du", "dv"]:
        assert_allclose(points.matrix(name) @ pose, getattr(moved, name), atol=1e-4)


def test_a_mesh_keeps_to_its_tolerance():
    surface = planish.LimitSurface(cube(creases=RIM, sharpness=2))
    mesh = surface.tessellate(tolerance=0.01)
    assert 0.003 < surface.closest(mesh.vertices[mesh.triangles].mean(axis=1)).distance.max() <= 0.01
    assert surface.closest(mesh).distance.max() < 1e-5


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda: planish.Plan(cube(), 2)(CORNERS[:7]), ValueError, "each of 8"),
        (lambda: planish.Plan(cube(), -1), ValueError, "from 0 to 15"),
        (lambda: planish.Plan(cube(), 0, limit=True), ValueError, "from 1 to 15"),
        (lambda: planish.Plan(cube(), 9, max_memory="9MB")(CORNERS), MemoryError, "allowed"),
        (lambda: planish.Plan(cube(), 7, max_memory="6MB").matrix(), MemoryError, "lower level"),
        (lambda: planish.LimitSurface(cube()).evaluate(6, 0, [0, 0]), ValueError, "no face 6"),
        (lambda: planish.LimitSurface(cube()).evaluate(0, 0, [2, np.nan]), ValueError, "from 0 to 1"),
        (lambda: planish.LimitSurface(cube()).closest([[np.inf, 0, 0]]), ValueError, "finite"),
        (lambda: planish.LimitSurface(cube()).sample(10**15), MemoryError, "points"),
        (lambda: planish.LimitSurface(cube()).tessellate(), ValueError, "tolerance"),
        (lambda: planish.LimitSurface(planish.Mesh(CORNERS)).closest(CORNERS), ValueError, "surface|faces"),
    ],
)
def test_bad_input_raises_with_our_message(call, kind, text):
    with pytest.raises(kind, match=text):
        call()


def test_a_plan_fills_the_array_that_it_is_given():
    cage = planish.Mesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 2]], [[0, 1, 2, 3]])
    plan = planish.Plan(cage, 1)
    out = np.zeros((9, 3), np.float32)
    assert plan(cage.vertices, out=out) is out
    assert out[8].tolist() == [0.5, 0.5, 0.5]
    assert np.array_equal(out, cage.subdivide(1).vertices)

    frozen = np.zeros((9, 3), np.float32)
    frozen.flags.writeable = False
    for bad in (np.zeros((9, 3)), np.zeros((8, 3), np.float32), np.zeros((9, 6), np.float32)[:, ::2], frozen):
        with pytest.raises(ValueError, match="out must"):
            plan(cage.vertices, out=bad)
    with pytest.raises(ValueError, match="share no memory"):
        plan(out[:4], out=out)


def test_a_dense_mesh_gives_its_cage_and_that_a_solid(tmp_path):
    corners = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [1, 0.4, 3]]
    cage = planish.Mesh(
        corners, [[3, 2, 1, 0], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]], creases=[[0, 1]], sharpness=1.5
    )
    dense = cage.subdivide(3)
    found = planish.Mesh(dense.vertices, dense.triangles).cage()
    assert (found.levels, found.scheme, found.mesh.sharpness.tolist()) == (3, "catmull-clark", [1.5])
    assert np.allclose(sorted(found.mesh.vertices.round(3).tolist()), sorted(corners), atol=1e-3)
    assert len(dense.cage(faces=40).mesh.faces) <= 40
    with pytest.raises(ValueError, match="not those of a subdivision"):
        cage.cage()

    found.mesh.write(tmp_path / "solid.step")
    assert (tmp_path / "solid.step").read_text().count("MANIFOLD_SOLID_BREP") == 1
