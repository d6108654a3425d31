"""`accuracy` with initial fields that are rough, or that do not fit the walls and interfaces."""

import numpy as np
import pytest
from driver import misfit
from known_answers import seats
from scipy import fft
from shapes import strata

SIZE, SEATS = [2.4, 2], [(1.9, 1.02), (0.4, 1.7), (1.3, 0.6)]
R2 = "((x - 1.1)^2 + (y - 1)^2)"
ROUGH = {
    "at a wall": "exp(-((x - 0.4)^2 + (y - 1)^2) / 0.16)",
    "kinked": "max(0, 1 - abs(x - 1.1) / 0.7)",
    "bump": f"cos(pi / 2 * min(1, sqrt({R2}) / 0.7))^2",
    "two scales": f"exp(-{R2} / 0.12) + 0.1 * exp(-{R2} / 0.005)",
}


def room(pressure, **changes):
    return {
        "accuracy": {},
        "precision": "single",
        "mesh": {"box": {"min": [0, 0], "max": SIZE}},
        "materials": {"default": {"density": 1, "speed": 1}},
        "boundaries": {"default": "rigid"},
        "initial": {"p": pressure},
        "receivers": seats(*SEATS),
        "time": {"end": 3},
        "output": {"receivers": {"rate": 20}},
    } | changes


def sum_of_modes(pressure, seat, times, count=256):
    x, y = np.meshgrid(*((np.arange(count) + 0.5) / count * side for side in SIZE), indexing="ij")
    field = eval(pressure.replace("^", "**"), vars(np) | {"x": x, "y": y, "min": np.minimum, "max": np.maximum})
    kx, ky = np.meshgrid(*(np.arange(count) * np.pi / side for side in SIZE), indexing="ij")
    modes = fft.dctn(field, norm="forward") * (1 + (kx > 0)) * (1 + (ky > 0))
    modes *= np.cos(kx * seat[0]) * np.cos(ky * seat[1])
    return [np.sum(modes * np.cos(np.hypot(kx, ky) * time)) for time in times]


@pytest.mark.parametrize("name", ROUGH)
def test_a_rough_field_meets_the_error(anywhere, name):
    result = anywhere.run(room(ROUGH[name]))
    for i, seat in enumerate(SEATS):
        trace = result.trace(f"r{i}")
        assert misfit(trace["p"], sum_of_modes(ROUGH[name], seat, trace["t"])) < 0.01


def layers(dg, pressure):
    """They meet at y = 0, and have the same speed."""
    materials = {"m0": {"density": 1, "speed": 1}, "m1": {"density": 4, "speed": 1}}
    mesh = {"file": strata(dg, [0.2, 2], 1, [0])["file"]}
    return room(pressure, mesh=mesh, materials=materials, receivers=seats([0.05, 0.9]), time={"end": 1.6})


def test_a_pulse_across_an_interface_meets_the_error(dg):
    def pulse(y):
        return np.exp(-(((y - 0.15) / 0.3) ** 2))

    trace = dg.run(layers(dg, "exp(-((y - 0.15) / 0.3)^2)")).trace("r0")
    start = 0.9 - trace["t"]
    rising = np.where(start > 0, pulse(start), 1.6 * pulse(start) - 0.6 * pulse(-start))
    assert misfit(trace["p"], (rising + pulse(0.9 + trace["t"])) / 2) < 0.01


def test_a_kink_that_fits_its_interface_costs_nothing(dg):
    fitting, smooth = (dg.check(layers(dg, f"sin(1.25 * pi * y) * (y > 0 ? {above} : 1)")) for above in (4, 1))
    assert fitting["nodes"] < smooth["nodes"] / 2


def test_a_jump_is_refused_unless_a_band_is_given(dg):
    cause = "do not fit the wall or the interface at (0, "
    for wall in ("soft", "absorbing"):
        dg.refuses(room(ROUGH["at a wall"], boundaries={"default": wall}), "initial", cause, "accuracy.max_frequency")
    step = room("x < 1.03 ? 1 : 0")
    dg.refuses(step, "initial", "too rough at (1.0")
    assert dg.check(step | {"accuracy": {"max_frequency": 3}})["elements"] < 500
