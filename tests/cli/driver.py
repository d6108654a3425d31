import functools
import itertools
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("DGWAVE", str(ROOT / "build" / "dgwave"))
# The same program, with Gmsh opened only when it is needed. That is slower when it is.
QUICK_PROGRAM = os.environ.get("DGWAVE_QUICK", PROGRAM)
COMMANDS = "run check tune sweep devices verify bench report compare init keys schema completion".split()  # noqa: SIM905
RHO, C = 1.2, 343.0
AIR = {"density": RHO, "speed": C}

DUCT = """SetFactory("OpenCASCADE");
Box(1) = {-6, 0, 0, 6, 0.5, 0.5};
Box(2) = {0, 0, 0, 3, 0.5, 0.5};
BooleanFragments{ Volume{1, 2}; Delete; }{}
Physical Volume("left") = {1};
Physical Volume("right") = {2};
Physical Surface("ends") = Surface In BoundingBox{-7, -1, -1, -5.9, 1, 1};
Physical Surface("ends") += Surface In BoundingBox{2.9, -1, -1, 4, 1, 1};
Physical Surface("middle") = Surface In BoundingBox{-0.1, -1, -1, 0.1, 1, 1};
Physical Surface("plates") = Surface In BoundingBox{-7, -0.1, -1, 4, 0.1, 1};
Physical Surface("plates") += Surface In BoundingBox{-7, 0.4, -1, 4, 0.6, 1};
"""

both_precisions = pytest.mark.parametrize("precision", ["double", "single"])


def long_test(condition=True):
    """For the longest variants of a test whose others always run."""
    if condition and not os.environ.get("DGWAVE_LONG_TESTS"):
        pytest.skip("`make test-long` runs it")


needs_gmsh = pytest.mark.skipif(not shutil.which("gmsh"), reason="no gmsh program")


def shared(name):
    """Other people's data, which is not part of the project."""
    path = Path(os.environ.get("DGWAVE_SHARED", ROOT.parent / "shared")).resolve() / name
    if not path.exists():
        pytest.skip(f"no {path}")
    return path


@functools.cache
def has_gpu():
    listing = subprocess.run([PROGRAM, "devices", "--json"], capture_output=True, check=True).stdout
    return json.loads(listing)[0]["device"].startswith("cuda")


def build_has(word):
    """Whether the program links a library or holds a symbol of that name."""
    return word.encode() in Path(PROGRAM).read_bytes()


def pvbatch():
    return os.environ.get("PVBATCH") or shutil.which("pvbatch") or pytest.skip("no pvbatch (ParaView 6); set PVBATCH")


def misfit(found, expected):
    return float(np.linalg.norm(np.asarray(found) - expected) / np.linalg.norm(expected))


def box(size, cells, low=None):
    return {"box": {"min": low or [0] * len(size), "max": size, "cells": cells}}


def ricker(frequency):
    return {"type": "ricker", "frequency": frequency}


def small_case(dim=3, **changes):
    """A pulse in a unit box of air, which takes a moment."""
    return {
        "order": 3,
        "mesh": box([1] * dim, [3] * dim),
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": [0.31, 0.42, 0.57][:dim], "signal": ricker(150)}],
        "receivers": [{"name": "a", "position": [0.8, 0.63, 0.25][:dim]}],
        "time": {"end": 0.015},
    } | changes


class Result:
    def __init__(self, directory, process=None):
        self.directory, self.process = directory, process
        self.summary = json.loads((directory / "summary.json").read_text())
        with h5py.File(directory / "results.h5") as file:
            self.energy = file["energy/value"][:]

    def trace(self, name="a"):
        """A receiver's columns, by their headings."""
        return np.atleast_1d(np.genfromtxt(self.directory / "receivers" / f"{name}.csv", delimiter=",", names=True))

    def vector(self, name, field):
        trace = self.trace(name)
        return np.stack([trace[field + axis] for axis in "xyz" if field + axis in trace.dtype.names], 1)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def datasets_of(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found


def assert_same_results(found, expected):
    """The same files, and every number in them to the bit."""
    names, wanted = (
        sorted(path.relative_to(run.directory) for path in run.directory.rglob("*.*")) for run in (found, expected)
    )
    assert names == wanted
    for name in names:
        a, b = found.directory / name, expected.directory / name
        if name.suffix in (".csv", ".vtu", ".pvd", ".sgy"):
            assert a.read_bytes() == b.read_bytes(), name
        elif name.stem in ("results", "fields"):
            np.testing.assert_equal(datasets_of(a), datasets_of(b))
    for key in ("status", "steps", "time", "time_step", "energy", "error"):
        assert found.summary.get(key) == expected.summary.get(key)


class Driver:
    def __init__(self, folder, device="cpu"):
        self.folder, self.device = folder, device
        self.launcher = []
        self.numbers = itertools.count()

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def case(self, case):
        if isinstance(case, Path):
            return case
        return self.write("case_in.yaml", json.dumps(case, indent=1) if isinstance(case, dict) else case)

    def program(self):
        needs_gmsh = any(file.suffix in (".geo", ".msh", ".step", ".brep") for file in self.folder.iterdir())
        return PROGRAM if needs_gmsh else QUICK_PROGRAM

    def call(self, *words, status=0, **options):
        process = subprocess.run(
            [*self.launcher, self.program(), *map(str, words)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            **options,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    def start(self, case, *words):
        words = ["run", self.case(case), "--device", self.device, "--output", "out", *words]
        command = [*self.launcher, self.program(), *words]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, case, *words, status=0, device=None, **options):
        output = self.folder / f"run{next(self.numbers)}"
        words = ("run", self.case(case), "--device", device or self.device, "--output", output, *words)
        return Result(output, self.call(*words, status=status, **options))

    def check(self, case, *words):
        return json.loads(self.call("check", self.case(case), "--json", *words).stdout)

    def refuses(self, case, *phrases, words=()):
        """Bad input exits 2, says why, and writes nothing."""
        message = self.call(
            "run", self.case(case), "--device", self.device, "--output", "refused", *words, status=2
        ).stderr
        for phrase in phrases:
            assert phrase in message
        assert not (self.folder / "refused").exists()

    def duct(self):
        """Two regions that meet at x = 0, with a receiver in each."""
        self.write("duct.geo", DUCT)
        return {
            "mesh": {"file": "duct.geo", "size": 0.3},
            "receivers": [
                {"name": "before", "position": [-1.3, 0.2, 0.3]},
                {"name": "after", "position": [0.9, 0.3, 0.1]},
            ],
        }

    def gmsh(self, *words):
        subprocess.run(["gmsh", *map(str, words)], cwd=self.folder, capture_output=True, check=True)
