"""The library inside other people's programs. Each test runs a new interpreter."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import irisfuse

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


@pytest.fixture
def script(eyes, tmp_path):
    """Write a program beside two images of one eye, and give its command."""
    for name, image in zip("ab", eyes.images, strict=False):
        Image.fromarray(image).save(tmp_path / f"{name}.png")

    def write(code):
        (tmp_path / "program.py").write_text(code)
        return {"args": [sys.executable, "program.py"], "cwd": tmp_path, "text": True}

    return write


def test_importing_loads_nothing_heavy_and_comparing_needs_no_extra(script):
    code = """
import sys, irisfuse
assert not {"numpy", "sklearn", "numba", "cv2"} & set(sys.modules)
assert irisfuse.compare("a.png", "b.png")
assert not {"torch", "matplotlib", "xgboost", "distributed", "optuna"} & set(sys.modules)
"""
    subprocess.run(**script(code), check=True)


def test_no_global_state_changes(script):
    # The dependencies come first, since their own habits are not ours to test.
    code = """
import logging, os, random, signal, warnings
import cv2, joblib, numba, numpy, onnxruntime, pywt, scipy.fft, scipy.stats, skimage, sklearn.ensemble
from PIL import Image, ImageFile

def state():
    return (
        dict(os.environ), list(warnings.filters), logging.root.level, list(logging.root.handlers),
        signal.getsignal(signal.SIGINT), random.getstate(), numpy.random.get_state()[1].tolist(),
        numpy.geterr(), numpy.get_printoptions(), sklearn.get_config(), cv2.getNumThreads(),
        Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES,
    )

before = state()
import irisfuse
irisfuse.recipes.meemd_fusion(), irisfuse.Gallery, irisfuse.evaluate
assert irisfuse.compare("a.png", "b.png")
assert [(one, other) for one, other in zip(before, state()) if one != other] == []
"""
    subprocess.run(**script(code), check=True)


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=posix_only)])
def test_a_child_process_gives_the_parents_result(script, method):
    code = f"""
import multiprocessing, irisfuse

if __name__ == "__main__":
    model, images = irisfuse.recipes.default().set_params(n_jobs=2), ["a.png", "b.png"] * 2
    expected = model.distances(images)
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        assert (pool.apply_async(model.distances, [images]).get(120) == expected).all()
"""
    subprocess.run(**script(code), check=True)


@posix_only
def test_it_runs_with_nowhere_to_write(script, tmp_path):
    # A file where each cache folder belongs stops even root, whom permissions would not.
    package = tmp_path / "irisfuse"
    shutil.copytree(Path(irisfuse.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_"))}
    code = f"""
import irisfuse
assert irisfuse.__file__.startswith({str(package)!r})
assert irisfuse.compare("a.png", "b.png")
"""
    subprocess.run(**script(code), env=env | {"HOME": os.devnull}, check=True)


@posix_only
def test_an_interrupt_stops_work_that_would_take_hours(script):
    code = """
import signal, irisfuse
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.

class Announce(irisfuse.ImageStage):
    def apply(self, sample):
        print("started", flush=True)
        return sample

irisfuse.make_pipeline(Announce(), irisfuse.recipes.default()[:-1], n_jobs=2).transform(["a.png"] * 10**6)
"""
    with subprocess.Popen(**script(code), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert "KeyboardInterrupt" in process.communicate(timeout=120)[1]
        finally:
            process.kill()
