"""Results in real ParaView."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from driver import box, pvbatch, small_case
from matplotlib.image import imread

both_dimensions = pytest.mark.parametrize("dim", [2, 3])


@both_dimensions
@pytest.mark.parametrize(("form", "name"), [("vtu", "fields.pvd"), ("vtkhdf", "fields.vtkhdf")])
def test_its_probe_finds_what_the_receivers_recorded(dg, dim, form, name):
    command = [pvbatch(), Path(__file__).with_name("paraview_probe.py")]
    case = small_case(dim, order=5, output={"receivers": {"rate": 400}, "snapshots": {"every": 0.0025, "format": form}})
    result = dg.run(case)
    point = [*case["receivers"][0]["position"], 0][:3]
    printed = subprocess.run([*command, result.directory / name, *map(str, point)], capture_output=True, check=True)
    probed, trace = np.array(json.loads(printed.stdout.splitlines()[-1])), result.trace()
    assert np.allclose(probed[:, 0], trace["t"])
    assert np.abs(probed[:, 1] - trace["p"]).max() < 1e-5 * np.abs(trace["p"]).max()
    assert np.abs(probed[:, 2] - trace["vx"]).max() < 1e-5 * np.abs(trace["vx"]).max()


def picture_of(dg, case):
    """How many pixels of the script's picture are red, blue, yellow and green, but for the axes and the colour bar."""
    program = pvbatch()
    moved = dg.run(case).directory.rename(dg.folder / 'it\'s "moved" é')
    said = subprocess.run([program, moved / "open_in_paraview.py", dg.folder / "a.png"], capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    assert "ERR" not in said.stderr
    r, g, b = np.moveaxis(imread(dg.folder / "a.png")[:, 200:-200, :3], 2, 0)
    tests = [(r > 2 * g) & (r > 2 * b), (b > 2 * r) & (b > 1.4 * g), (r > g) & (g > 4 * b + 0.2), g > 4 * r + 0.2]
    return [int(found.sum()) for found in tests]


@both_dimensions
@pytest.mark.parametrize("snapshots", [{"every": 1e-4}, {"every": 1, "format": "vtkhdf", "fields": ["v"]}])
def test_the_script_shows_fields_and_markers(dg, dim, snapshots):
    case = small_case(
        dim, initial={"p": "cos(2*pi*x)", "vy": "1e-6*cos(2*pi*x)"}, time={"end": 2e-4}, output={"snapshots": snapshots}
    )
    case["sources"][0]["amplitude"] = 0
    case["receivers"][0]["position"][2:] = [0.9][: dim - 2]
    red, blue, yellow, green = picture_of(dg, case)
    assert min(red, blue) > 10_000
    assert min(yellow, green) > 20


@both_dimensions
def test_map_coordinates_give_the_same_picture(dg, dim):
    def counts(east, north):
        low = [east, north, 0][:dim]
        case = small_case(
            dim, mesh=box([x + 1 for x in low], [3] * dim, low), sources=[], receivers=[], time={"end": 1e-5}
        )
        case |= {"initial": {"p": f"cos(9*(x - {east})) * cos(9*(y - {north}))"}, "output": {"snapshots": {"every": 1}}}
        found = picture_of(dg, case)
        shutil.rmtree(next(dg.folder.glob("it*")))
        return found

    assert counts(500_000, 5_400_000) == pytest.approx(counts(0, 0), rel=0.01)


def test_the_script_shows_a_bare_set_up(dg):
    red, blue, yellow, green = picture_of(dg, small_case(sources=[], initial={"p": "1"}))
    assert red == blue == yellow == 0
    assert green > 20
