"""The package among other things: threads, processes, notebooks, and machines that lack something."""

import doctest
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from cages import JUG, ROOT, cube
from numpy.testing import assert_array_equal

import planish


def test_the_examples_run_and_the_fit_improves_tenfold(tmp_path, monkeypatch):
    assert "site-packages" in planish.__file__
    shutil.copytree(ROOT / "assets/cages", tmp_path / "assets/cages")
    monkeypatch.chdir(tmp_path)
    names = {}
    pages = (ROOT / "README.md").read_text() + (ROOT / "docs/python.md").read_text()
    for code in re.findall(r"```python\n(.*?)```", pages, re.DOTALL):
        exec(code, names)
    assert names["errors"][-1] < names["errors"][0] / 10
    assert {path.name for path in tmp_path.glob("*.*")} >= {"jug.glb", "print.stl", "fitted.usda", "jug.svg"}
    assert tuple(doctest.testmod(planish)) == (0, 3)


def test_a_picture_has_the_cube_where_the_camera_says():
    camera = (0, 0, 8, 0, 0, 0)
    picture = planish.render(cube(), camera=camera, resolution=(120, 80), color="red", no_background=True)
    assert (picture.shape, picture.dtype, picture[0, 0, 3]) == ((80, 120, 4), np.uint8, 0)
    rows, columns = np.nonzero(picture[..., 3])
    assert (rows.mean(), columns.mean(), np.ptp(rows)) == (39.5, 59.5, np.ptp(columns))
    assert picture[40, 60, 0] > 2 * int(picture[40, 60, 2])
    assert cube()._repr_mimebundle_(include=None)["image/png"].startswith(b"\x89PNG")


def test_a_turntable_is_saved(tmp_path):
    planish.save_picture(tmp_path / "turn.gif", [cube()], level=2, turntable=3, resolution=(32, 32))
    assert (tmp_path / "turn.gif").read_bytes().startswith(b"GIF89a")


def test_only_pixels_need_a_driver_and_only_matrices_need_scipy():
    code = f"""
import sys; sys.modules["scipy"] = None
import planish
smooth = planish.read({str(JUG)!r}).subdivide(1)
print(*smooth._repr_mimebundle_())
for call in (lambda: planish.render(smooth), planish.Plan(smooth, 1).matrix):
    try: call()
    except (OSError, ImportError) as error: print(error)
"""
    bare = {**os.environ, "WGPU_BACKEND": "noop"}
    lines = subprocess.check_output([sys.executable, "-c", code], env=bare, text=True).splitlines()
    assert [line[:13] for line in lines] == ["image/svg+xml", "no graphics a", "matrices need"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_the_gil_is_released_during_work(tmp_path):
    # The reader waits in native code for what only another thread of Python can write.
    os.mkfifo(tmp_path / "pipe.obj")
    code = f"""
import planish, threading, time
def write():
    time.sleep(0.2)
    with open("pipe.obj", "w") as pipe: pipe.write(open({str(JUG)!r}).read())
threading.Thread(target=write).start()
print(len(planish.read("pipe.obj").vertices))
"""
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code], cwd=tmp_path, timeout=120)
    assert int(printed) == len(planish.read(JUG).vertices)


def test_threads_share_a_plan():
    plan, results = planish.Plan(cube(), 6), {}
    threads = [threading.Thread(target=lambda k=k: results.update({k: plan(np.full(8, k))})) for k in range(6)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert [round(float(results[k].mean()), 3) for k in range(6)] == list(range(6))


def work(cage):
    smooth, picture = cage.subdivide(4), planish.render(cage, level=2, resolution=(48, 48))
    return smooth, planish.LimitSurface(cage).closest(smooth.vertices[:5000]).distance, picture


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_work_goes_on_in_another_process_after_it_has_begun_in_this(method):
    cage = planish.read(JUG)
    here = work(cage)
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.apply_async(work, [cage]).get(timeout=300)
    assert_array_equal(there[0].vertices, here[0].vertices)
    assert_array_equal(there[1], here[1])
    assert_array_equal(there[2], here[2])
