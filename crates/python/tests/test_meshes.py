import gc
import logging
import pathlib
import pickle
import re

import numpy as np
import pytest
from cages import CORNERS, JUG, RIM, SIDES, cube, pyramid
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Sdf, Usd, UsdGeom

import planish
from planish import _options


@pytest.mark.parametrize(
    "vertices",
    [
        CORNERS.tolist(),
        CORNERS.astype(np.float16),
        CORNERS.astype(">f4"),
        CORNERS.astype(np.longdouble),
        CORNERS.astype(np.int8),
        np.asfortranarray(CORNERS, np.float32),
        np.repeat(CORNERS, 2, axis=1)[:, ::2],
        np.frombuffer(b"x" + CORNERS.astype(np.float32).tobytes(), np.float32, offset=1).reshape(8, 3),
    ],
)
@pytest.mark.parametrize("faces", [SIDES.astype(np.uint8), SIDES.astype(">u8"), SIDES.T.copy().T, list(SIDES)])
def test_cube_corners_move_to_five_ninths_from_any_kind_of_array(vertices, faces):
    smooth = planish.Mesh(vertices, faces).subdivide()
    assert_allclose(smooth.vertices[:8], CORNERS * 5 / 9, atol=1e-6)
    assert (smooth.vertices.dtype, smooth.faces.shape, smooth.triangles.shape) == (np.float32, (24, 4), (48, 3))


def test_ragged_faces_come_back_as_they_went_in():
    assert [face.tolist() for face in pyramid().faces][:2] == [[3, 2, 1, 0], [0, 1, 4]]
    assert pyramid().subdivide(2).faces.shape == (64, 4)
    assert len(pyramid().triangles) == 6


def test_options_have_the_effects_of_their_flags():
    assert_allclose(cube().subdivide(1, limit=True).vertices[:8], CORNERS / 2, atol=1e-6)
    assert_allclose(cube().subdivide(1, limit=True, interpolate=True).vertices[:8], CORNERS, atol=1e-4)
    assert_array_equal(cube().subdivide(2, scheme="bilinear").vertices[:8], CORNERS)
    with pytest.warns(planish.MeshWarning, match="no edge is left smooth"):
        assert_array_equal(cube().subdivide(2, sharpen_angle=np.float32(40)).vertices[:8], CORNERS)
    creased = cube(creases=RIM, sharpness=2.5, corners=[7]).subdivide(1)
    assert_allclose(creased.vertices[[0, 7]], [[-1, -0.75, -0.75], [1, 1, 1]])
    assert (creased.sharpness.tolist(), creased.corners.tolist()) == ([1.5] * 8, [7])
    assert len(cube(holes=[2]).subdivide(1).faces) == 20
    assert len(cube().subdivide(triangles=500).triangles) in range(400, 501)
    assert_allclose(cube().subdivide(1, backend="gpu").vertices[:8], CORNERS * 5 / 9, atol=1e-6)
    loose = planish.Mesh(CORNERS[cube().triangles].reshape(-1, 3), np.arange(36).reshape(-1, 3), weld=True, quads=True)
    assert (len(loose.vertices), loose.faces.shape) == (8, (6, 4))


def test_normals_are_made_when_wanted_or_as_chosen(tmp_path):
    smooth = cube().subdivide(2)
    assert_allclose(smooth.normals[:8], CORNERS / 3**0.5, atol=1e-5)
    assert_array_equal(smooth.normal_faces, smooth.faces)
    assert_allclose(cube().subdivide(2, normals="generate-flipped").normals[:8], -CORNERS / 3**0.5, atol=1e-5)
    flat = cube().buffers()
    assert (len(flat.vertices), flat.uvs) == (24, None)
    assert_array_equal(np.sum(flat.normals * flat.vertices, axis=1), 1)
    assert_array_equal(CORNERS[flat.sources], flat.vertices)
    for mesh, has_normals in [(smooth, True), (cube().subdivide(2, normals="none"), False)]:
        mesh.write(tmp_path / "out.obj")
        assert ("vn " in (tmp_path / "out.obj").read_text()) == has_normals


def test_uvs_keep_their_seams_and_colours_blend():
    square = [[0, 0], [1, 0], [1, 1], [0, 1]]
    smooth = cube(uvs=square, uv_faces=[[0, 1, 2, 3]] * 6, colors=(CORNERS + 1) / 2).subdivide(1, uv_linear="all")
    assert_allclose(np.ptp(smooth.uvs[smooth.uv_faces], axis=1), 0.5)
    assert_allclose(smooth.colors, (smooth.vertices + 1) / 2, atol=1e-6)


def test_results_are_views_that_outlive_their_mesh():
    smooth = cube().subdivide(6)
    vertices, faces, copy = smooth.vertices, smooth.faces, smooth.vertices.copy()
    assert np.shares_memory(smooth.subdivide(0).vertices, vertices)
    del smooth
    gc.collect()
    planish.Mesh(CORNERS + 5, SIDES).subdivide(6)
    assert_array_equal(vertices, copy)
    assert faces.max() == len(vertices) - 1
    with pytest.raises(ValueError, match="read-only"):
        faces[0] = 7
    with pytest.raises(ValueError, match="WRITEABLE"):
        faces.flags.writeable = True


def test_a_model_far_from_zero_keeps_its_detail():
    far = [5e5, 4e6, 100]
    cage = planish.Mesh(CORNERS / 100 + far, SIDES)
    assert_allclose(cage.subdivide(1).vertices[:8] - far, CORNERS / 180, atol=1e-7)
    assert_allclose(planish.LimitSurface(cage).closest(CORNERS + far).positions - far, CORNERS / 200, atol=1e-5)


@pytest.mark.parametrize("ending", ["obj", "stl", "ply", "glb", "usda", "usdc", "usdz"])
def test_every_format_gives_back_the_same_points(tmp_path, ending):
    smooth = cube().subdivide(2)
    smooth.write(tmp_path / f"out.{ending}", scale=2)
    again = planish.read(tmp_path / f"out.{ending}")
    assert len(again.triangles) == 192
    assert_array_equal(np.unique(again.vertices, axis=0), np.unique(2 * smooth.vertices, axis=0))


@pytest.mark.parametrize("ending", ["usda", "usdc", "usdz"])
def test_pixars_library_reads_our_cage(tmp_path, ending):
    cube(creases=RIM, sharpness=2.5, corners=[7], holes=[2]).write(tmp_path / f"cage.{ending}")
    stage = Usd.Stage.Open(str(tmp_path / f"cage.{ending}"))
    (mesh,) = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    assert_array_equal(mesh.GetPointsAttr().Get(), CORNERS)
    assert_array_equal(mesh.GetFaceVertexIndicesAttr().Get(), SIDES.flat)
    assert (set(mesh.GetCreaseIndicesAttr().Get()), set(mesh.GetCreaseSharpnessesAttr().Get())) == ({0, 1, 2, 3}, {2.5})
    assert (list(mesh.GetCornerIndicesAttr().Get()), list(mesh.GetHoleIndicesAttr().Get())) == ([7], [2])
    assert mesh.GetSubdivisionSchemeAttr().Get() == "catmullClark"


def usd_values(path):
    stage = Usd.Stage.Open(str(path))
    return {str(value.GetPath()): str(value.Get()) for prim in stage.Traverse() for value in prim.GetAttributes()}


@pytest.mark.parametrize("level", [0, 1, 7])
def test_pixars_library_finds_the_same_values_in_binary_as_in_text(tmp_path, level):
    # At level 7, neighbouring indices differ by numbers of one, two and four bytes.
    mesh = cube(creases=RIM, sharpness=9).subdivide(level)
    mesh.write(tmp_path / "out.usda")
    mesh.write(tmp_path / "out.usdc")
    assert usd_values(tmp_path / "out.usdc") == usd_values(tmp_path / "out.usda")


def test_a_binary_stage_stays_whole_when_pixars_library_saves_an_edit_to_it(tmp_path):
    path = tmp_path / "cage.usdc"
    cube(creases=RIM, sharpness=2.5, corners=[7], holes=[2]).write(path)
    before = usd_values(path)
    stage = Usd.Stage.Open(str(path))
    weights = stage.DefinePrim("/added").CreateAttribute("weights", Sdf.ValueTypeNames.FloatArray)
    weights.Set(np.sqrt(np.arange(5000, dtype=np.float32)))
    expected = before | {"/added.weights": str(weights.Get())}
    stage.Save()
    del stage, weights
    assert usd_values(path) == expected


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda: planish.Mesh(CORNERS[:, :2], SIDES), ValueError, "shape"),
        (lambda: planish.Mesh(CORNERS * 1j, SIDES), ValueError, "real numbers"),
        (lambda: planish.Mesh([[0, 0, 0], [1, 1]]), ValueError, "one length"),
        (lambda: planish.Mesh(CORNERS * np.nan, SIDES), ValueError, "vertex 0 is not finite"),
        (lambda: planish.Mesh(CORNERS * 1e300, SIDES), ValueError, "not finite"),
        (lambda: planish.Mesh(CORNERS, SIDES + 1), ValueError, "8"),
        (lambda: planish.Mesh(CORNERS, SIDES - 1), ValueError, "index -1"),
        (lambda: planish.Mesh(CORNERS, SIDES + 2**32), ValueError, "index"),
        (lambda: planish.Mesh(CORNERS, SIDES / 1), ValueError, "integers"),
        (lambda: planish.Mesh(CORNERS, SIDES.ravel()), ValueError, "row for each face"),
        (lambda: planish.Mesh(CORNERS, [0, 1, 2]), ValueError, "for each face"),
        (lambda: planish.Mesh(CORNERS, [[0, 1]]), ValueError, "corners"),
        (lambda: cube(creases=RIM, sharpness=[1, 2]), ValueError, "one number or 4"),
        (lambda: cube(uvs=[[0, 0]]), ValueError, "UVs"),
        (lambda: cube().subdivide(16), ValueError, "16"),
        (lambda: cube().subdivide(-1), ValueError, "-1"),
        (lambda: cube().subdivide(2, tolerance=0.1), ValueError, "tolerance"),
        (lambda: cube().subdivide(scheme="loop"), ValueError, "only triangles"),
        (lambda: cube().subdivide(scheme="butterfly"), ValueError, "catmull-clark, loop, bilinear"),
        (lambda: cube().subdivide(sheme="loop"), TypeError, "sheme"),
        (lambda: cube().subdivide(15), MemoryError, "fits"),
        (lambda: cube(max_memory="1MB").subdivide(8), MemoryError, "1.0 MB is allowed"),
        (lambda: cube().write("out.xyz"), ValueError, "must end in"),
        (lambda: cube().write("no/such/folder.obj"), FileNotFoundError, "cannot write"),
        (lambda: planish.read("no-such.obj"), FileNotFoundError, "no-such.obj"),
        (lambda: planish.read(JUG).write(JUG), ValueError, "input"),
    ],
)
def test_bad_input_raises_with_our_message(call, kind, text):
    with pytest.raises(kind, match=text):
        call()


def test_a_files_problems_are_warnings_at_the_callers_line_or_errors(tmp_path, caplog):
    path = tmp_path / "cage.obj"
    path.write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(planish.MeshWarning, match="gone.mtl") as caught, caplog.at_level(logging.INFO, "planish"):
        planish.read(path, weld=True)
    assert (caught[0].message.code, caught[0].filename) == ("missing-library", __file__)
    assert "welded 3 vertices into 3" in caplog.text
    path.write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match=r"cage\.obj:2:"):
        planish.read(path)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda **own: planish.read(JUG, **own), _options.Reading),
        (lambda **own: cube().write("out.obj", **own), _options.Writing),
        (lambda **own: planish.LimitSurface(cube(), **own), _options.Rules),
        (lambda **own: planish.save_picture("out.png", cube(), **own), _options.SavingPicture),
    ],
)
def test_the_typed_keywords_are_just_the_flags(call, kind):
    with pytest.raises(TypeError) as caught:
        call(unknown=1)
    assert set(re.split("there are: |, ", str(caught.value))[1:]) == set(kind.__annotations__)


def painted(folder):
    (folder / "cage.mtl").write_text("newmtl red\nKd 1 0 0\nd 0.5\n")
    lines = ["mtllib cage.mtl", "o lid", "v 0 0 0 1 0 0", "v 1 0 0 0 1 0", "v 0 1 0 0 0 1", "v 1 1 1 1 1 1", "vt 0.5 1"]
    lines += ["usemtl red", "f 1/1 2/1 3/1", "g back", "f 3/1 2/1 4/1", "l 1 4", "t crease 2/1/0 1 2 1.5"]
    (folder / "cage.obj").write_text("\n".join(lines))
    return planish.read(folder / "cage.obj")


@pytest.mark.parametrize("stored", [None, "stored/56da23b/painted.pickle"])
def test_a_pickle_holds_all_that_is_written(tmp_path, stored):
    mesh = painted(tmp_path)
    again = pickle.loads((pathlib.Path(__file__).parent / stored).read_bytes() if stored else pickle.dumps(mesh))
    for name, own in [("before", mesh), ("after", again)]:
        (tmp_path / name).mkdir()
        own.write(tmp_path / name / "out.obj", level=1)
    for file in ["out.obj", "out.mtl"]:
        assert (tmp_path / "after" / file).read_text() == (tmp_path / "before" / file).read_text()
    assert "Kd 1" in (tmp_path / "after/out.mtl").read_text()


def test_a_pickled_smooth_mesh_keeps_its_normals():
    smooth = planish.read(JUG).subdivide(2)
    again = pickle.loads(pickle.dumps(smooth))
    for name in ["vertices", "faces", "uvs", "uv_faces", "normals", "normal_faces", "creases"]:
        assert_array_equal(getattr(again, name), getattr(smooth, name))


def test_triangles_from_a_file_are_a_finished_model(tmp_path):
    cube().write(tmp_path / "cube.stl")
    model = pickle.loads(pickle.dumps(planish.read(tmp_path / "cube.stl")))
    assert_array_equal(np.abs(model.subdivide(2).vertices), np.ones((8, 3)))
    assert_allclose(np.abs(model.subdivide(1, as_="cage").vertices[:8]), 5 / 9, atol=1e-6)
