"""The step's error in long runs; and signals that start early, jump, or hold more than a step can follow."""

import re

import numpy as np
import pytest
from dgwave.vtu import read_arrays
from driver import assert_same_results, box, misfit, ricker, small_case
from scipy.io import wavfile
from scipy.special import erf
from shapes import medium, point_source, refined, scene
from test_restart import resume, stop_a_few_times
from test_rooms import hall, wav


@pytest.mark.heavy
@pytest.mark.parametrize("order", [8, 7])
def test_a_long_run_takes_steps_short_enough_for_its_length(dg, order, record_property):
    shape, omega = "cos(2*pi*x) * cos(2*pi*y)", 2 * np.sqrt(2) * np.pi
    case = medium("acoustics 2")[0] | {
        "order": order,
        "mesh": box([1, 1], [2, 2]),
        "boundaries": {"default": "rigid"},
        "initial": {"p": shape},
        "exact": {"p": f"{shape} * cos({omega} * t)"},
    }
    end = 300.125 * 2 * np.pi / omega
    automatic, short = (dg.run(case | {"time": {"end": end, "cfl": cfl}}).summary["error"] for cfl in (1, 0.4))
    record_property("added", automatic["relative_l2"] - short["relative_l2"])
    assert automatic["relative_l2"] < short["relative_l2"] + max(short["relative_l2"], 1e-3)


def cavity_of_few_modes():
    case = medium("tm 2")[0] | {"boundaries": {"default": "pec"}, "time": {"end": 1e-6}}
    return case | {"sources": [point_source("tm 2", [0.31, 0.42], 1.5e8)]}, "Ez"


def periodic_p_wave():
    pairs = {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in "xy"}
    case = medium("elastic 2")[0] | {"boundaries": pairs, "time": {"end": 100}}
    return case | {"initial": {"vx": "sin(2 * pi * x)"}}, "vx"


@pytest.mark.heavy
@pytest.mark.parametrize("make", [cavity_of_few_modes, periodic_p_wave])
def test_the_step_adds_under_a_thousandth_to_a_long_trace(dg, make, record_property):
    case, field = make()
    end = case["time"]["end"]
    case |= {"order": 7, "mesh": box([1, 1], [2, 2]), "receivers": [{"name": "a", "position": [0.8, 0.63]}]}
    case["output"] = {"receivers": {"rate": 3000 / end}}
    found, expected = (dg.run(case | {"time": {"end": end, "cfl": cfl}}).trace()[field] for cfl in (1, 0.3))
    record_property("misfit", misfit(found, expected))
    assert misfit(found, expected) < 1e-3


@pytest.mark.parametrize("field", ["exp(-((x - 0.2)^2 + (y - 0.1)^2) / 0.01^2)", "1e-2 * (abs(x - 0.2) < 0.01)"])
def test_initial_fields_limit_local_steps(dg, field):
    case = small_case(2, order=4, mesh=refined(dg, [1, 1], 0.1, 0.004, growth=0.3), sources=[])
    case |= {
        "initial": {"p": field},
        "receivers": [{"name": "a", "position": [0.22, 0.1]}],
        "output": {"receivers": {"rate": 5e5}},
    }
    found, expected = (dg.run(case | {"time": {"end": 3e-4, "local": local}}).trace()["p"] for local in ("auto", "off"))
    assert misfit(found, expected) < 2e-3


def with_signal(signal, **changes):
    case = small_case(2, order=4, mesh=box([1, 1], [4, 4]), boundaries={"default": "absorbing"}, **changes)
    case["sources"][0]["signal"] = signal
    return case


def as_file(dg, times, values):
    np.savetxt(dg.folder / "s.csv", np.c_[times, values], delimiter=",")
    return {"type": "file", "file": "s.csv"}


@pytest.mark.parametrize("end", [2e-3, 30])
def test_a_signal_has_one_band_however_it_is_given(dg, end):
    width, times = 2e-5, np.linspace(0, 3e-4, 200)
    x, text = (times - 6 * width) / width, f"((t - {6 * width}) / {width})"
    tail = np.linspace(4e-4, 40, 50)
    shapes = [
        ({"type": "gaussian", "width": width}, f"exp(-{text}^2 / 2)", times, np.exp(-x * x / 2)),
        (
            {"type": "step", "width": width},
            f"(1 + erf({text} / sqrt(2))) / 2",
            np.r_[times, tail],
            np.r_[(1 + erf(x / np.sqrt(2))) / 2, np.ones(50)],
        ),
    ]
    for formula, expression, *samples in shapes:
        for signal in (formula, {"type": "expression", "value": expression}, as_file(dg, *samples)):
            (warning,) = dg.check(with_signal(signal, time={"end": end}))["warnings"]
            assert float(re.search(r"reaches (\S+) Hz", warning)[1]) == pytest.approx(0.42 / width, rel=0.03)


def test_what_a_step_cannot_follow_is_not_aliased(anywhere):
    rate, case = 192_000, with_signal({"type": "file", "file": "s.wav"}, time={"end": 0.03, "step": 1e-4})
    t = np.arange(rate // 50) / rate
    pulse = 0.1 * np.exp(-(((t - 0.01) / 0.002) ** 2))
    traces = []
    for tones in ([], [20_100, 50_050, 80_150]):
        hiss = sum(0.25 * np.cos(2 * np.pi * tone * t) for tone in tones) * np.sin(50 * np.pi * t) ** 4
        wavfile.write(anywhere.folder / "s.wav", rate, (pulse + hiss).astype(np.float32))
        traces.append(anywhere.run(case).trace()["p"])
    assert misfit(traces[1], traces[0]) < 1e-3


def test_a_jump_counts_where_it_lies_within_a_step(dg):
    def volume(stop):
        case = with_signal({"type": "expression", "value": f"t < {stop}"}, time={"end": 0.1, "step": 1e-4})
        return np.mean(dg.run(case | {"boundaries": {"default": "rigid"}}).trace()["p"][200:])

    assert volume(0.00203) / volume(0.002) == pytest.approx(1.015, abs=1e-3)


@pytest.mark.parametrize("rate", [{}, {"rate": 5000}])
@pytest.mark.parametrize("form", ["formula", "expression", "file"])
def test_a_run_starts_with_its_first_source_and_its_outputs_at_zero(anywhere, form, rate):
    times = np.linspace(-0.012, 0.012, 400)
    square = (150 * np.pi * times) ** 2
    signal = {
        "formula": ricker(150) | {"delay": 0},
        "expression": {"type": "expression", "value": "(1 - 2 * (150*pi*t)^2) * exp(-(150*pi*t)^2)"},
        "file": as_file(anywhere, times, (1 - 2 * square) * np.exp(-square)),
    }[form]
    output = {"receivers": rate, "spectra": {"frequencies": [150]}, "snapshots": {"every": 0.01}}
    early = anywhere.run(with_signal(signal, time={"end": 0.02, "step": 1e-4}, output=output))
    late = anywhere.run(with_signal(ricker(150), time={"end": 0.03, "step": 1e-4}, output=output))
    count = len(early.trace())
    assert count == (101 if rate else 201)
    assert early.trace()["t"] == pytest.approx(late.trace()["t"][:count], abs=1e-15)
    assert misfit(early.trace()["p"], late.trace()["p"][-count:]) < 1e-5
    for one, other, name in (("spectra/000000", "spectra/000000", "p_re"), ("fields/000000", "fields/000001", "p")):
        found, expected = read_arrays(early.directory / f"{one}.vtu"), read_arrays(late.directory / f"{other}.vtu")
        assert misfit(found[name], expected[name]) < 1e-3


@pytest.mark.parametrize("centre", [-0.007, -0.01, -0.06])
def test_an_expression_that_is_over_by_zero_is_still_emitted(dg, centre):
    found, expected = (
        dg.run(with_signal(signal, time={"end": 0.04, "step": 1e-4}) | {"boundaries": {"default": "rigid"}}).trace()
        for signal in (
            {"type": "expression", "value": f"exp(-((t - ({centre})) / 0.001)^2 / 2)"},
            {"type": "gaussian", "width": 0.001, "delay": centre},
        )
    )
    assert misfit(found["p"], expected["p"]) < 1e-5


def test_a_long_sweep_has_the_band_of_its_end(dg):
    sweep = {"type": "expression", "value": "sin(2 * pi * (20 * t + 200 * t^2)) * (t < 10)"}
    (warning,) = dg.check(with_signal(sweep, time={"end": 10.5}))["warnings"]
    assert float(re.search(r"reaches (\S+) Hz", warning)[1]) == pytest.approx(4020, rel=0.05)


def test_an_expression_that_rises_from_rest_at_zero_starts_there(dg):
    value = "(t / 0.003)^2 * exp(-(t / 0.003)^2)"
    found, expected = (
        dg.run(with_signal({"type": "expression", "value": text})).trace()["p"]
        for text in (value, f"(t > 0) * {value}")
    )
    assert misfit(found, expected) < 1e-6


def test_initial_fields_join_an_early_source_at_zero_also_across_a_restart(anywhere):
    both = with_signal(ricker(150) | {"delay": 0}, initial={"p": "50 * x * y"}, time={"end": 0.004, "step": 1e-4})
    both["output"] = {"snapshots": {"every": 0.002, "format": "vtkhdf"}}
    whole, source, initial = (anywhere.run(both | change) for change in ({}, {"initial": {}}, {"sources": []}))
    assert misfit(whole.trace()["p"], source.trace()["p"] + initial.trace()["p"]) < 1e-12
    stop_a_few_times(anywhere, both)
    assert_same_results(resume(anywhere, both), whole)


def test_a_plane_wave_starts_before_it_meets_a_body(dg):
    def echo(origin, end):
        case = medium("acoustics 2")[0] | {
            "mesh": scene(dg, 2, 0.3, 0.6, 2, 0.4, 2),
            "boundaries": {"skin": "rigid"},
            "pml": {"thickness": 1},
            "sources": [{"type": "plane_wave", "direction": [1, 0], "origin": [origin, 0], "signal": ricker(0.6)}],
            "receivers": [{"name": "a", "position": [-0.7, 0.1]}],
            "time": {"end": end},
            "output": {"receivers": {"rate": 10}},
        }
        return dg.run(case).trace()["p"]

    assert misfit(echo(3, 2), echo(-1, 6)[-21:]) < 1e-3


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore:Chunk")
def test_a_rooms_response_does_not_depend_on_when_its_source_starts(dg):
    early = hall(time={"end": 0.2})
    early["sources"][0]["signal"] = {"type": "gaussian", "width": 0.25 / 180, "delay": 0}
    stop_a_few_times(dg, early)
    found, expected = wav(resume(dg, early))[1], wav(dg.run(hall(time={"end": 0.2})))[1]
    assert misfit(found[:1200], expected[:1200]) < 1e-3
