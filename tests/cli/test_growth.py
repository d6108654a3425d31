"""Growth ends a run as failed, long before it has swamped the results."""

import pytest
from driver import box, small_case
from shapes import medium
from test_ranks import on_ranks

TONE = {"type": "expression", "value": "sin(2000 * t) * (1 - exp(-(300 * t)^2))"}
DRIVES = {
    "initial": {"sources": [], "initial": {"p": "cos(pi * x)"}},
    "pulse": {},
    "tone": {"sources": [{"type": "monopole", "position": [0.31, 0.42], "signal": TONE}]},
    "wall": {"sources": [], "boundaries": {"default": "absorbing", "xmin": {"type": "velocity", "signal": TONE}}},
}


def assert_stopped_in_time(driver, case):
    stable = driver.run(case | {"time": {"end": 0.3}})
    failed = driver.run(case | {"time": {"end": 0.3, "cfl": 1.7}}, status=1)
    assert failed.summary["status"] == "failed"
    assert "more energy than its sources put in" in failed.process.stderr
    assert failed.energy.max() < 10 * stable.energy.max()


@pytest.mark.parametrize("drive", DRIVES)
def test_too_long_a_step_is_stopped_while_the_energy_is_still_of_the_right_size(anywhere, drive):
    assert_stopped_in_time(anywhere, small_case(2, boundaries={"default": "absorbing"}) | DRIVES[drive])


@pytest.mark.usefixtures("mpi")
def test_ranks_sum_the_work_of_their_sources(dg):
    case = small_case(2, mesh=box([1, 1], [4, 4]), boundaries={"default": "absorbing"}) | DRIVES["wall"]
    assert_stopped_in_time(on_ranks(dg, 2), case)


@pytest.mark.parametrize(("speed", "margin"), [(343, 1.001), ("343 + 30 * x", 1.05)])
def test_a_run_that_ends_just_before_it_would_be_stopped_has_not_grown(dg, speed, margin):
    case = small_case(2, materials={"default": {"density": 1.2, "speed": speed}}) | DRIVES["initial"]
    failed = dg.run(case | {"time": {"end": 1, "cfl": 1.5}}, status=1).summary
    energy = dg.run(case | {"time": {"end": failed["time"], "step": failed["time_step"]}}).energy
    assert energy.max() < margin * energy[0]


@pytest.mark.parametrize("height", [0.36, 0.44])
def test_a_source_in_an_element_of_both_air_and_water_is_not_taken_for_growth(dg, height):
    both = {"density": "y > 0.47 ? 1.2 : 1000", "speed": "y > 0.47 ? 343 : 1500"}
    source = {"type": "monopole", "position": [0.45, height], "signal": {"type": "ricker", "frequency": 150}}
    case = small_case(2, materials={"default": both}, sources=[source], time={"end": 2e-4})
    assert dg.run(case).summary["status"] == "completed"


@pytest.mark.heavy
def test_growth_in_a_layer_is_stopped_long_before_it_returns_to_the_peak(anywhere):
    case = medium("elastic 2")[0] | {
        "order": 3,
        "mesh": box([4, 0.6], [14, 2]),
        "boundaries": {"default": "free"},
        "pml": {"thickness": 1.15, "sides": ["xmin", "xmax"], "damping": 0},
        "sources": [
            {"type": "force", "position": [2, 0.2], "force": [1, 1], "signal": {"type": "ricker", "frequency": 0.5}}
        ],
        "time": {"end": 2000},
    }
    energy = anywhere.run(case, status=1).energy
    assert energy[-1] < 0.1 * energy.max()
