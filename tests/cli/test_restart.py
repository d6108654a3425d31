"""Checkpoints, and runs that go on from them."""

import random
import resource
import shutil
import signal
import time

import h5py
import numpy as np
import pytest
from driver import Result, assert_same_results, both_precisions, box, long_test, misfit, small_case, wait_for

STOP_AT_ONCE = ("--set", "checkpoint.walltime=1e-6")


def busy_case(form="vtu", **changes):
    """With everything that a checkpoint must account for."""
    return (
        small_case(
            order=2,
            initial={"p": "x * y"},
            exact={"p": "0.25"},
            receivers=[{"name": "a", "position": [0.8, 0.63, 0.25]}, {"name": "b", "position": [0.1, 0.2, 0.3]}],
            output={"receivers": {"rate": 7000}, "snapshots": {"every": 0.0031, "format": form}},
        )
        | changes
    )


def resume(driver, case, *words, status=0, **options):
    process = driver.call(
        "run", driver.case(case), "--device", driver.device, "--output", "out", "--resume", *words,
        status=status, **options,
    )  # fmt: skip
    return Result(driver.folder / "out", process)


def stop_a_few_times(driver, case, times=3):
    return [resume(driver, case, *STOP_AT_ONCE, status=75) for _ in range(times)][-1]


@both_precisions
@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
@pytest.mark.heavy
def test_a_resumed_run_repeats_an_unbroken_one_to_the_bit(anywhere, form, precision):
    case = busy_case(form, precision=precision, time={"end": 0.007})
    stopped = stop_a_few_times(anywhere, case, 9 if anywhere.device == "cpu" else 2)
    assert stopped.summary["status"] == "interrupted"
    assert "walltime" in stopped.process.stderr
    resumed = resume(anywhere, case)
    assert resumed.summary["resumed_at_step"] == stopped.summary["steps"] > 1
    assert_same_results(resumed, anywhere.run(case))
    assert "Nothing to do" in resume(anywhere, case).process.stdout


@pytest.mark.heavy
@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
@pytest.mark.parametrize("count", [5, 50])
def test_random_kills(dg, form, count):
    long_test(count > 5)
    case = busy_case(form, time={"end": 2}, checkpoint={"every": 0.005})
    case["output"]["snapshots"]["every"] = 0.02
    unbroken, chance, kills = dg.run(case), random.Random(1), 0
    while kills < count:
        process = dg.start(case, "--resume")
        assert "Device:" in process.stdout.readline() + process.stdout.readline(), process.stderr.read()
        time.sleep(chance.uniform(0, 0.08))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL
        assert process.returncode in (0, -signal.SIGKILL)
        summary = dg.folder / "out/summary.json"
        if summary.exists() and '"completed"' in summary.read_text():
            assert_same_results(Result(dg.folder / "out"), unbroken)
            shutil.rmtree(dg.folder / "out")
    assert_same_results(resume(dg, case), unbroken)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_leaves_a_checkpoint(dg, number):
    case = small_case(time={"end": 1e4})
    process = dg.start(case)
    wait_for(lambda: (dg.folder / "out/results.h5").exists())
    process.send_signal(number)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 75
    stopped = Result(dg.folder / "out").summary
    assert "--resume" in dg.call("run", dg.case(case), "--output", "out", status=2).stderr
    resumed = resume(dg, case, "--set", f"time.end={stopped['time'] + 1e-3}")
    assert resumed.summary["resumed_at_step"] == stopped["steps"]
    assert len(resumed.trace()) == resumed.summary["steps"] + 1


@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
def test_a_finished_run_is_extended(dg, form):
    case = busy_case(form, order=3, initial={}, checkpoint={"every": 1000})
    first = resume(dg, case, "--set", "time.end=0.0087")
    longer, unbroken = resume(dg, case), dg.run(case)
    assert longer.summary["resumed_at_step"] == first.summary["steps"]
    assert longer.summary["time"] == 0.015
    assert np.array_equal(longer.trace()["t"], unbroken.trace()["t"])
    dg.call("compare", longer.directory, unbroken.directory, "--tolerance", "2e-3")
    assert misfit(longer.trace()["p"], unbroken.trace()["p"]) < 1e-5
    assert "already at t = 0.015" in resume(dg, case, "--set", "time.end=0.01", status=2).process.stderr


def test_displacement_goes_on_across_a_change_of_step(dg):
    case = small_case(
        2,
        equation="elastic",
        materials={"default": {"density": 1, "vp": 300, "vs": 150}},
        boundaries={"default": "free"},
        sources=[{"type": "force", "position": [0.3, 0.4], "force": [1, 2], "signal": {"type": "step", "width": 2e-3}}],
        output={"receivers": {"rate": 5000, "displacement": True}},
        time={"end": 0.03},
        checkpoint={"every": 1000},
    )
    resume(dg, case, "--set", "time.end=0.0163")
    finer = resume(dg, case, "--set", "time.cfl=0.6")
    assert misfit(finer.vector("a", "u"), dg.run(case).vector("a", "u")) < 1e-5


def test_it_resumes_on_another_device_and_never_remeshes(anywhere):
    case = small_case(order=2, time={"end": 0.012}) | anywhere.duct()
    case["sources"][0]["position"] = [0.3, 0.2, 0.3]
    case["mesh"]["size"] = 0.5
    unbroken = anywhere.run(case)
    for device in (anywhere.device, "reference"):
        anywhere.call(
            "run", anywhere.case(case), "--device", device, "--output", "out", "--resume", *STOP_AT_ONCE, status=75
        )
    (anywhere.folder / "duct.geo").unlink()
    assert misfit(resume(anywhere, case).trace("after")["p"], unbroken.trace("after")["p"]) < 1e-11


@pytest.mark.gpu
def test_the_plan_outlives_the_cache(gpu, monkeypatch):
    case = small_case(time={"end": 0.002})
    monkeypatch.setenv("DGWAVE_TUNING_SECONDS", "2")
    first = resume(gpu, case, *STOP_AT_ONCE, status=75)
    monkeypatch.setenv("DGWAVE_TUNING_SECONDS", "0")
    monkeypatch.setenv("DGWAVE_CACHE", str(gpu.folder / "cache"))
    assert resume(gpu, case).summary["plan"] == first.summary["plan"]


@pytest.mark.parametrize(
    ("setting", "phrases"),
    [
        ("materials.default.speed=340", ["materials.default.speed", "340.0", "343.0"]),
        ("order=3", ["order", "was 2"]),
        ("mesh.box.cells=[3,3,4]", ["mesh.box.cells"]),
        ("boundaries.xmin=soft", ["boundaries.xmin", "absent"]),
        ("sources.0.signal.frequency=100", ["sources.0.signal"]),
        ("receivers.1=null", ["receivers.1"]),
    ],
)
def test_a_changed_case_is_refused_by_name(dg, setting, phrases):
    case = busy_case()
    before = stop_a_few_times(dg, case, 1)
    refused = resume(dg, case, "--set", setting, status=2)
    assert all(phrase in refused.process.stderr for phrase in phrases), refused.process.stderr
    assert refused.summary == before.summary


def test_a_changed_file_is_refused_even_behind_an_include(dg):
    case = small_case(order=1) | dg.duct()
    case["mesh"]["file"] = dg.write("outer.geo", 'Include "duct.geo";\n').name
    case["sources"][0]["position"] = [0.3, 0.2, 0.3]
    stop_a_few_times(dg, case, 1)
    dg.write("duct.geo", (dg.folder / "duct.geo").read_text().replace("3, 0.5, 0.5", "2.95, 0.5, 0.5"))
    assert "mesh.file: the file has changed" in resume(dg, case, status=2).process.stderr


def test_finished_results_of_another_case_are_kept(dg):
    resume(dg, small_case())
    assert "`checkpoint`" in resume(dg, small_case(time={"end": 0.02}), status=2).process.stderr
    assert resume(dg, small_case(time={"end": 0.02}), "--overwrite").summary["time"] == 0.02


def test_damage_anywhere_is_noticed_or_harmless(dg, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # HDF5's own, where a header fails its checksum
    case = busy_case(mesh=box([1, 1, 1], [2, 2, 2]), time={"end": 0.004})
    stop_a_few_times(dg, case)
    shutil.copytree(dg.folder / "out", dg.folder / "saved")
    unbroken, whole, refusals = dg.run(case), (dg.folder / "out/checkpoint.h5").read_bytes(), 0
    places = random.Random(2).sample([at for at, byte in enumerate(whole) if byte], 12)
    for damaged in [b"", whole[:-100], *(whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :] for at in places)]:
        shutil.rmtree(dg.folder / "out")
        shutil.copytree(dg.folder / "saved", dg.folder / "out")
        dg.write("out/checkpoint.h5", damaged)
        process = dg.start(case, "--resume")
        message = process.communicate()[1]
        if process.returncode == 0:
            assert_same_results(Result(dg.folder / "out"), unbroken)
            continue
        refusals += 1
        assert (process.returncode, "damaged" in message) == (2, True), message
        assert (dg.folder / "out/results.h5").read_bytes() == (dg.folder / "saved/results.h5").read_bytes()
    assert refusals > 8


@pytest.mark.parametrize("lost", ["receivers/b.csv", "fields/000000.vtu"])
def test_lost_results_are_named(dg, lost):
    stop_a_few_times(dg, busy_case(), 1)
    (dg.folder / "out" / lost).unlink()
    assert lost in resume(dg, busy_case(), status=2).process.stderr


@pytest.mark.parametrize("polynomial", ["accurate", "longest"])
def test_a_run_keeps_its_polynomial_even_if_it_was_stored_without_one(dg, polynomial):
    case = small_case(time={"end": 0.015, "cfl": 0.5})
    stopped = stop_a_few_times(dg, case, 1)
    if polynomial == "longest":
        with h5py.File(stopped.directory / "checkpoint.h5", "r+") as file:
            del file["polynomials"]
    summary = resume(dg, case).summary
    assert (summary["polynomial"], summary["resumed_at_step"]) == (polynomial, stopped.summary["steps"])


@pytest.mark.parametrize("local", ["on", "off"])
def test_a_step_that_was_shortened_for_accuracy_is_shortened_once(dg, local):
    case = small_case(order=5, initial={"p": "cos(pi * x)"}, sources=[], time={"end": 0.06, "local": local})
    stop_a_few_times(dg, case, 2)
    unbroken = dg.run(case)
    assert unbroken.summary["polynomial"] == "accurate"
    assert_same_results(resume(dg, case), unbroken)


def test_an_extended_run_takes_the_step_of_a_fresh_one(dg):
    case = small_case(order=5, initial={"p": "100 + cos(pi * x)"}, sources=[], checkpoint={"every": 600})
    assert resume(dg, case | {"time": {"end": 0.001}}).summary["polynomial"] == "longest"
    longer = case | {"time": {"end": 0.06}}
    extended, fresh = resume(dg, longer).summary, dg.check(longer)
    assert extended["polynomial"] == fresh["polynomial"] == "accurate"
    assert extended["time_step"] == pytest.approx(fresh["time_step"], rel=0.01)


def test_a_newer_format_is_refused(dg):
    stop_a_few_times(dg, small_case(), 1)
    with h5py.File(dg.folder / "out/checkpoint.h5", "r+") as file:
        file.attrs["format_version"] = 99
    assert "newer dgwave" in resume(dg, small_case(), status=2).process.stderr


def test_a_checkpoint_that_cannot_be_written_leaves_the_last(dg):
    case = small_case(order=4)
    stop_a_few_times(dg, case, 1)
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (205_000, 205_000))}
    failed = resume(dg, case, "--set", "checkpoint.every=1e-6", status=1, **full)
    assert "checkpoint.h5: File too large" in failed.process.stderr
    resumed = resume(dg, case)
    assert resumed.summary["resumed_at_step"] == 1
    assert_same_results(resumed, dg.run(case))
