"""Tuning and its cache, on a real card."""

import json
import os
import subprocess

import numpy as np
import pytest
from driver import PROGRAM, assert_same_results, box, misfit, small_case

pytestmark = pytest.mark.gpu
CASE = small_case(order=2)


def cached_in(directory, **more):
    return {"env": os.environ | {"DGWAVE_CACHE": str(directory)} | more}


def test_the_cache_is_used_and_survives_damage(gpu):
    cache = gpu.folder / "cache"
    first, second = (gpu.run(CASE, **cached_in(cache)) for _ in range(2))
    assert "Tuning" in first.process.stdout
    assert "Tuning" not in second.process.stdout
    assert first.summary["plan"] == second.summary["plan"]
    assert {"driver", "kernel_compiler"} <= first.summary["versions"].keys()
    (entry,) = cache.glob("*.kernel")
    entry.write_bytes(entry.read_bytes()[:-999] + bytes(999))
    third = gpu.run(CASE, **cached_in(cache))
    assert "Tuning" in third.process.stdout
    assert np.array_equal(first.trace(), second.trace())
    # Timing may choose another plan, which rounds in another way.
    gpu.call("compare", first.directory, third.directory, "--tolerance", "1e-12")


def test_a_recorded_plan_repeats_a_run_to_the_bit(gpu):
    tuned = gpu.run(CASE, **cached_in(gpu.folder / "a", DGWAVE_TUNING_SECONDS="6"))
    again = gpu.run(CASE, "--plan", tuned.summary["plan"]["description"], **cached_in(gpu.folder / "b"))
    assert again.summary["plan"] == tuned.summary["plan"]
    assert_same_results(again, tuned)


def test_a_cache_that_cannot_be_written_costs_only_a_warning(gpu):
    assert "DGWAVE_CACHE" in gpu.run(CASE, **cached_in(gpu.write("file", "") / "cache")).process.stderr


def test_runs_that_tune_at_once(gpu):
    cache, case = gpu.folder / "cache", gpu.case(CASE)
    runs = [
        subprocess.Popen([PROGRAM, "run", case, "--quiet", "--output", gpu.folder / str(i)], **cached_in(cache))
        for i in range(4)
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert "Tuning" not in gpu.run(CASE, **cached_in(cache)).process.stdout


def test_tune_explains_itself(gpu):
    said = gpu.call("tune", gpu.case(CASE), "--explain", **cached_in(gpu.folder / "cache", DGWAVE_TUNING_SECONDS="1"))
    assert said.stdout.count("Gnode-stages/s") >= 2
    assert "rejected" not in said.stderr


@pytest.mark.parametrize("family", ["fma", "tensor"])
def test_many_microblocks_agree_with_the_cpu_and_repeat_to_the_bit(gpu, family):
    case = small_case(
        mesh=box([1, 1, 1], [23, 19, 17]), precision="single", initial={"p": "sin(9*x*y + 5*z)"}, time={"end": 2e-4}
    )
    case["pml"] = {"thickness": 0.15, "sides": ["xmin"]}
    first, second = (gpu.run(case, "--kernels", family) for _ in range(2))
    assert first.summary["plan"]["family"] == family
    assert np.array_equal(first.trace(), second.trace())
    assert np.array_equal(first.energy, second.energy)
    assert misfit(first.trace()["p"], gpu.run(case, device="cpu").trace()["p"]) < 1e-4


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-11), ("single", 1e-4)])
@pytest.mark.parametrize("speed", [343, "343 + 200 * x * y"], ids=["uniform", "graded"])
def test_many_batches_in_a_pml_agree_with_the_cpu_and_repeat_to_the_bit(gpu, speed, precision, tolerance):
    """Each block of threads takes several in turn."""
    case = small_case(
        order=3,
        precision=precision,
        mesh=box([1, 1, 1], [27, 25, 23]),
        materials={"default": {"density": 1.2, "speed": speed}},
        boundaries={"default": "absorbing"},
        pml={"thickness": 0.09},
        initial={"p": "sin(9*x*y + 5*z)"},
        time={"end": 1e-4},
        output={"snapshots": {"every": 1e-4}},
    )
    first, second, host = gpu.run(case), gpu.run(case), gpu.run(case, device="cpu")
    assert_same_results(first, second)
    gpu.call("compare", first.directory, host.directory, "--tolerance", str(tolerance))


@pytest.mark.parametrize("precision", ["double", "single"])
def test_no_growth_in_a_long_run(gpu, precision):
    case = small_case(
        mesh=box([1, 1, 1], [2, 2, 2]),
        precision=precision,
        initial={"p": "1 + x"},
        sources=[],
        receivers=[],
        time={"end": 4},
    )
    energy = gpu.run(case).energy
    assert energy.max() <= energy[0] * (1 + 1e-6)


def test_more_than_2_to_the_31_values(gpu):
    """The box is symmetric about its centre, so its last elements must do what its first do."""
    if json.loads(gpu.call("devices", "--json").stdout)[0]["memory_bytes"] < 30e9:
        pytest.skip("the GPU has under 30 GB")
    signal = {"type": "burst", "frequency": 1e5, "cycles": 1}
    case = small_case(
        order=8,
        precision="single",
        mesh=box([1, 1, 1], [84, 84, 84]),
        sources=[
            {"type": "monopole", "position": at, "signal": signal}
            for at in ([0.013, 0.017, 0.021], [0.987, 0.983, 0.979])
        ],
        receivers=[{"name": "a", "position": [0.011, 0.016, 0.025]}, {"name": "b", "position": [0.989, 0.984, 0.975]}],
        time={"end": 2e-5},
    )
    result = gpu.run(case)
    assert 4 * result.summary["nodes"] > 2**31
    assert misfit(result.trace("b")["p"], result.trace("a")["p"]) < 1e-4
