"""The PML's echo where plates bend or ring, and where a mirror image weakens the direct wave."""

import exact
import pytest
from driver import misfit, ricker
from test_restart import resume

pytestmark = pytest.mark.heavy


def plate(half, frequency, end, force):
    return {
        "equation": "elastic",
        "precision": "single",
        "mesh": {"layers": {"min": [-half], "max": [half], "top": 0, "regions": [{"name": "all", "bottom": -1}]}},
        "materials": {"default": {"density": 2, "vp": 1.85, "vs": 1}},
        "boundaries": {"default": "free"},
        "sources": [{"type": "force", "position": [0, -0.5], "force": force, "signal": ricker(frequency)}],
        "receivers": [{"name": "a", "position": [half / 2, 0]}],
        "time": {"end": end},
        "output": {"receivers": {"rate": 12 * frequency}},
    }


@pytest.mark.parametrize(
    ("half", "frequency", "end", "force", "far", "size"),
    [(16, 0.05, 200, [0, 1], 100, 2), (3, 0.5, 36, [1, 1], 34, 0.75)],
    ids=["bending", "ringing"],
)
def test_a_plate_is_that_of_a_long_one(anywhere, half, frequency, end, force, far, size):
    case = plate(half, frequency, end, force) | {"order": 6}
    case["mesh"]["size"] = size
    found = anywhere.run(case | {"pml": {"thickness": half / 4, "sides": ["xmin", "xmax"]}})
    reach = half + size * round((far - half) / size)
    case["mesh"]["layers"] |= {"min": [-reach], "max": [reach]}
    assert misfit(found.vector("a", "v"), anywhere.run(case).vector("a", "v")) < 0.01


def test_a_plate_gets_room_for_as_long_as_it_rings(dg):
    def added(end, **solid):
        case = plate(3, 0.5, end, [1, 1]) | {"order": 5, "pml": {"thickness": 0.7, "sides": ["xmin", "xmax"]}}
        case["mesh"]["size"] = 0.5
        case["materials"]["default"] |= solid
        return dg.check(case | {"accuracy": {"error": 0.1}})["added_elements"]

    assert added(200) > 2 * added(20)
    assert added(200, qp=10, qs=10, frequency=0.5) < added(200) / 2


def test_a_ringing_plate_warns_of_a_later_end_and_refuses_one_too_late(dg):
    case = plate(3, 0.5, 4, [1, 1]) | {"order": 4, "pml": {"thickness": 0.7, "sides": ["xmin", "xmax"]}}
    case["mesh"]["size"] = 0.5
    case["checkpoint"] = {"every": 1e6}
    dg.call("run", dg.case(case), "--device", "cpu", "--output", "out")
    assert "rings" not in resume(dg, case, "--set", "time.end=4.5").process.stderr
    assert "only until 4 s" in resume(dg, case, "--set", "time.end=8").process.stderr
    case["time"]["end"] = 1e4
    assert "rings at 'xmin'" in dg.call("check", dg.case(case)).stderr
    dg.refuses(case | {"accuracy": {}, "order": 8, "mesh": case["mesh"] | {"size": 0.25}}, "rings there for long")


def test_a_shallow_source_and_receiver_under_the_seas_surface(anywhere):
    """The surface's image cancels nine tenths of the direct wave, but not of the echo from below."""
    case = {
        "accuracy": {},
        "mesh": {"box": {"min": [0, -150], "max": [700, 0]}},
        "materials": {"default": {"density": 1000, "speed": 1500}},
        "boundaries": {"ymax": "soft"},
        "pml": {"thickness": 40, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [{"type": "monopole", "position": [100, -10], "signal": ricker(20)}],
        "receivers": [{"name": "a", "position": [300, -10]}, {"name": "b", "position": [600, -60]}],
        "time": {"end": 0.7},
        "output": {"receivers": {"rate": 400}},
    }
    result = anywhere.run(case)
    for receiver in case["receivers"]:
        trace = result.trace(receiver["name"])
        direct, image = (
            exact.monopole_2d(receiver["position"], trace["t"], [100, y], exact.ricker(20, 0.075), 1000, 1500)[0]
            for y in (-10, 10)
        )
        assert misfit(trace["p"], direct - image) < 0.01
