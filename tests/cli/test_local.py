"""Local time stepping, beside global."""

import numpy as np
import pytest
from driver import ROOT, assert_same_results, both_precisions, box, long_test, misfit, ricker, small_case
from shapes import PHYSICS, assert_no_growth, far_field, medium, noise, point_source, refined, scene
from test_ranks import on_ranks
from test_report import Report
from test_restart import resume, stop_a_few_times

POINTS = ([0.21, 0.11, 0.04], [0.5, 0.3, 0.2], [-0.8, 0.6, 0.5])


def graded(dg, physics="acoustics 2", order=3, **changes):
    """The receivers lie in the finest level, near a border and in the coarsest."""
    (case, speed), dim = medium(physics), int(physics[-1])
    frequency = 0.1 * order * speed
    mesh = refined(dg, [1.5, 1.2], 0.25, 0.03) if dim == 2 else refined(dg, [1.2, 1, 0.9], 0.45, 0.04)
    case |= {
        "order": order,
        "mesh": mesh,
        "boundaries": {"default": "absorbing"},
        "sources": [point_source(physics, [-0.05, 0.08, 0][:dim], frequency)],
        "receivers": [{"name": str(i), "position": at[:dim]} for i, at in enumerate(POINTS)],
        "time": {"end": 2.5 / frequency, "local": "on"},
        "output": {"receivers": {"rate": 30 * frequency}},
    }
    return case | changes


def timed(case, **time):
    return case | {"time": case["time"] | time}


def beside_global(dg, case):
    local, plain = dg.run(case), dg.run(timed(case, local="off"))
    assert len(local.summary["levels"]) > 1 == len(plain.summary["levels"])
    assert local.summary["steps"] < plain.summary["steps"]
    dg.call("compare", local.directory, plain.directory, "--tolerance", "1e-3")
    return local, plain


@pytest.mark.heavy
@both_precisions
@pytest.mark.parametrize("physics", PHYSICS)
def test_traces_are_those_of_global_steps(anywhere, physics, precision):
    long_test((physics, precision) not in (("acoustics 3", "single"), ("elastic 2", "double"), ("te 2", "double")))
    local, plain = beside_global(anywhere, graded(anywhere, physics, 5 - int(physics[-1]), precision=precision))
    field = {"acoustics": "p", "tm": "Ez", "elastic": "vx"}.get(physics.split()[0], "Ex")
    for name in "012":
        assert misfit(local.trace(name)[field], plain.trace(name)[field]) < 1e-3
    assert local.energy[-1] == pytest.approx(plain.energy[-1], rel=1e-2)


@pytest.mark.heavy
def test_fourth_order_across_borders(dg):
    case = graded(dg, boundaries={"default": "rigid"}, initial={"p": "exp(-4 * (x^2 + y^2))"})
    case["mesh"] = refined(dg, [1.5, 1.2], 0.25, 0.01)
    step = dg.check(case)["time_step"]
    runs = [dg.run(timed(case, end=40 * step, step=step / parts)) for parts in (4, 8, 16, 64)]
    assert all(len(run.summary["levels"]) > 2 for run in runs)
    ends = np.array([[run.trace(name)["p"][-1] for name in "012"] for run in runs])
    errors = np.linalg.norm(ends[:-1] - ends[-1], axis=1)
    assert (np.log2(errors[:-1] / errors[1:]) > 3.8).all()


def crowded(dg, precision="double"):
    """Borders cross curved walls with memory, straight ones, a graded medium and the PML."""
    mesh = scene(dg, 2, 0.3, 0.7, 1.6, 0.3, 3)
    fine = 'Field[1] = MathEval;\nField[1].F = "0.05 + 0.4 * Abs(y - 0.25) + 0.1 * Abs(x)";\nBackground Field = 1;\n'
    dg.write("scene.geo", (dg.folder / "scene.geo").read_text() + fine + "Mesh.MeshSizeExtendFromBoundary = 0;\n")
    wall = {"type": "impedance", "porous": {"flow_resistivity": 20, "thickness": 0.2}}
    return graded(dg) | {
        "precision": precision,
        "mesh": mesh,
        "pml": {"thickness": 0.7, "sides": ["xmin"]},
        "boundaries": {"default": wall},
        "sources": [point_source("acoustics 2", [0.1, -0.5], 0.4)],
        "receivers": [{"name": "a", "from": [-0.5, 0.25], "to": [-0.5, -1.4], "count": 4}],
        "output": {
            "receivers": {"rate": 9},
            "snapshots": {"every": 2.3, "format": "vtkhdf"},
            "spectra": {"frequencies": [0.3]},
            "peak": {"fields": ["p"]},
            "flux": {"surfaces": ["huygens"]},
        },
    }


@pytest.mark.heavy
def test_walls_layers_curves_and_monitors(anywhere):
    beside_global(anywhere, timed(crowded(anywhere), end=30))


@pytest.mark.heavy
def test_a_medium_that_varies(dg):
    beside_global(dg, graded(dg, materials={"default": {"density": "2 + 0.3 * y", "speed": "1 + 0.2 * x"}}))


@pytest.mark.heavy
def test_a_plane_wave_and_its_far_field(dg):
    case = crowded(dg) | {
        "pml": {"thickness": 0.7},
        "boundaries": {"skin": "rigid"},
        "time": {"end": 12, "local": "on"},
    }
    case["sources"] = [{"type": "plane_wave", "direction": [1, 0], "signal": ricker(0.4)}]
    case["output"] = {"receivers": {"rate": 9}, "far_field": {"surface": "huygens", "frequencies": [0.4]}}
    local, plain = beside_global(dg, case)
    assert misfit(far_field(local)["rcs"], far_field(plain)["rcs"]) < 1e-3


@pytest.mark.heavy
@both_precisions
def test_a_resumed_run_repeats_an_unbroken_one(anywhere, precision):
    long_test(precision == "single")
    case = timed(crowded(anywhere, precision), end=2.5)
    stop_a_few_times(anywhere, case, 2)
    assert_same_results(resume(anywhere, case), anywhere.run(case))


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("first", "then", "is_local"), [("on", "off", False), ("off", "on", True), ("off", "auto", False)]
)
def test_a_resumed_run_may_change_its_mind(dg, first, then, is_local):
    case = graded(dg, order=2)
    stop_a_few_times(dg, timed(case, local=first))
    resumed = resume(dg, timed(case, local=then))
    assert (len(resumed.summary["levels"]) > 1) == is_local
    assert misfit(resumed.trace("1")["p"], dg.run(case).trace("1")["p"]) < 1e-3


@pytest.mark.heavy
@pytest.mark.usefixtures("mpi")
@pytest.mark.parametrize("ranks", [2, 5])
def test_ranks_agree(anywhere, ranks):
    long_test(ranks > 2)
    case = timed(crowded(anywhere), end=4)
    serial, parallel = anywhere.run(case), on_ranks(anywhere, ranks).run(case)
    assert parallel.summary["levels"] == serial.summary["levels"]
    on_ranks(anywhere, 1).call("compare", serial.directory, parallel.directory, "--tolerance", "1e-11")


@pytest.mark.heavy
@both_precisions
@pytest.mark.parametrize(("physics", "wall"), [("acoustics 2", "rigid"), ("te 2", "pec"), ("elastic 2", "free")])
@pytest.mark.parametrize("steps", [2000, 1_000_000])
def test_many_finest_steps(dg, physics, wall, precision, steps):
    long_test(steps > 2000 or precision == "double")
    smooth = dict.fromkeys(noise(physics), "cos(2 * x + y)")  # noise itself would call for global steps
    case = graded(dg, physics, 2, precision=precision, boundaries={"default": wall}, initial=smooth)
    case |= {"mesh": refined(dg, [1, 0.8], 0.4, 0.01, growth=1), "sources": [], "receivers": [], "output": {}}
    result = dg.run(timed(case, end=steps * dg.check(case)["levels"][-1]["time_step"]))
    assert 1 < result.summary["levels"][-1]["substeps"] > 0.99 * steps / result.summary["steps"]
    assert_no_growth(result)


def test_check_shows_the_levels_and_a_run_counts_their_work(dg):
    case = timed(graded(dg, order=1), local="auto", end=0.5) | {"mesh": refined(dg, [2, 2], 0.2, 0.01)}
    found = dg.check(case)
    levels = found["levels"]
    assert sum(level["elements"] for level in levels) == found["elements"]
    assert levels[0]["time_step"] == found["time_step"] > 2 * dg.check(timed(case, local="off"))["time_step"]
    assert found["predicted_gain"]["counted"] > found["predicted_gain"]["cpu"] > 1.15
    assert "times as fast as global" in dg.call("check", dg.case(case)).stdout
    summary = dg.run(case).summary
    updates = sum(level["substeps"] * (level["elements"] + level["overlap"]) for level in levels)
    rate = summary["node_stages_per_second"]
    assert rate * summary["seconds"]["stepping"] == pytest.approx(updates * 3 * 12 * summary["steps"])


@pytest.mark.heavy
def test_the_report_lists_the_levels(dg):
    result = dg.run(timed(graded(dg, order=1), end=0.5))
    dg.call("report", result.directory)
    finest = result.summary["levels"][-1]
    text = " ".join(Report(result.directory / "report.html").text.split())
    assert "local step (s)" in text
    assert f" {finest['substeps']} {finest['elements']} 0 Provenance" in text


def test_a_tiny_mesh_is_planned_for_a_cpu_and_a_gpu_is_told_so(anywhere):
    case = timed(graded(anywhere, "elastic 2", 2), local="auto", end=0.5)
    case["mesh"] = refined(anywhere, [2, 2], 0.2, 0.01)
    gain = anywhere.check(case)["predicted_gain"]
    assert gain["cpu"] > 3 > 1 > gain["gpu"]
    advice = "`time.local: off` should be"
    assert advice in anywhere.call("check", anywhere.case(case)).stdout
    assert (advice in anywhere.run(case).process.stdout) == (anywhere.device != "cpu")
    assert advice not in anywhere.call("check", anywhere.case(timed(case, local="off"))).stdout


@pytest.mark.heavy
def test_the_lounge_has_levels_once_its_table_has_legs(dg):
    def gain(board):
        sets = (f"mesh.parameters.board={board}", "order=3", "output.room.max_frequency=250")
        words = [word for each in sets for word in ("--set", each)]
        return dg.check(ROOT / "configs" / "lounge.yaml", *words)["predicted_gain"]["cpu"]

    assert gain(0) == 1 < 2 < gain(0.03)


def test_steps_stay_global_where_levels_would_not_help(dg):
    def count(case):
        return len(dg.check(case)["levels"])

    assert count(small_case(2, mesh=box([1, 1], [20, 20]))) == 1
    case = timed(graded(dg, order=1), local="auto") | {"mesh": refined(dg, [2, 2], 0.2, 0.01)}
    assert count(case) > 1
    assert count(timed(case, local=False)) == 1
    assert count(timed(case, step=1e-3)) == 1 < count(timed(case, step=1e-3, local=True))
    assert count(case | {"sources": [point_source("acoustics 2", [0, 0], 5)]}) == 1
    dg.refuses(timed(case, local="always"), "time.local", "auto")
