"""`accuracy` with initial fields that are rough, that do not fit the walls, or that lie in a dispersive medium."""

import laws
import numpy as np
import pytest
from driver import misfit
from exact import C0
from known_answers import seats
from scipy import fft, signal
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


def test_a_jump_is_refused_unless_it_is_at_a_wall_and_a_band_is_given(dg):
    cause = "do not fit the boundary or the interface at (0, "
    for wall in ("soft", "absorbing"):
        dg.refuses(room(ROUGH["at a wall"], boundaries={"default": wall}), "initial", cause, "accuracy.max_frequency")
    dg.refuses(room("1", boundaries={"default": "soft"}), "initial", "do not fit the boundary")
    banded = room(ROUGH["at a wall"], boundaries={"default": "soft"}, accuracy={"max_frequency": 3})
    assert dg.check(banded)["elements"] < 500
    step = room("x < 1.05 ? 1 : 0")
    for accuracy in ({}, {"max_frequency": 3}):
        dg.refuses(step | {"accuracy": accuracy}, "initial", "jump, or have very fine details, at (1.0")


def low_passed(trace, frequency, rate=20):
    return signal.fftconvolve(trace, signal.firwin(41, 0.7 * frequency, fs=rate), "valid")


def test_details_above_the_band_do_not_pass_for_long_waves(dg):
    pressure = f"exp(-{R2} / 0.01)"
    result = dg.run(room(pressure, accuracy={"max_frequency": 1.2}, time={"end": 5}))
    for i, seat in enumerate(SEATS):
        trace = result.trace(f"r{i}")
        expected = sum_of_modes(pressure, seat, trace["t"])
        assert misfit(low_passed(trace["p"], 1.2), low_passed(expected, 1.2)) < 0.01


def from_laplace(transform, times, count=4096):
    """Of a function that starts from zero."""
    period = 8 * times[-1]
    s = (12 + 2j * np.pi * np.arange(count)) / period
    terms = transform(s) * np.where(s.imag > 0, 2, 1) / period
    return (np.exp(np.outer(times, s)) @ terms).real


def odd_modes(seat, count=20):
    """The wavenumbers of a pulse between walls that hold it at zero, and their amplitudes at a seat."""
    kx, ky = (k.ravel() for k in np.meshgrid(*(np.arange(1, count) * np.pi / side for side in SIZE)))
    amplitudes = 4 * np.pi * 0.1 / np.prod(SIZE) * np.exp(-(kx**2 + ky**2) / 40) * np.sin(1.1 * kx) * np.sin(ky)
    return np.hypot(kx, ky)[:, None], amplitudes * np.sin(kx * seat[0]) * np.sin(ky * seat[1])


RINGING = {
    "plasma": {"drude": [{"frequency": 4 * C0, "damping": 0.02 * C0}]},
    "dense plasma": {"drude": [{"frequency": 25 * C0, "damping": 0.1 * C0}]},
    "resonance": {"lorentz": [{"strength": 1.5, "frequency": 2 * C0, "damping": 0.05 * C0}]},
    "far resonance": {"lorentz": [{"strength": 1.1, "frequency": 12 * C0, "damping": 0}]},
}


@pytest.mark.parametrize("name", RINGING)
def test_a_medium_rings_at_its_own_frequency(anywhere, name):
    case = room("", equation="maxwell", materials={"default": RINGING[name]})
    case |= {"initial": {"Ez": f"exp(-{R2} / 0.1)"}, "boundaries": {"default": "pec"}}
    result = anywhere.run(case | {"time": {"end": 3 / C0}, "output": {}})
    for i, seat in enumerate(SEATS):
        trace = result.trace(f"r{i}")[::3]
        k, amplitudes = odd_modes(seat)

        def change(s, k=k, amplitudes=amplitudes):
            return amplitudes @ (s / (s * s * laws.permittivity(RINGING[name], C0 * s / (2j * np.pi)) + k * k) - 1 / s)

        assert misfit(trace["Ez"], amplitudes.sum() + from_laplace(change, C0 * trace["t"])) < 0.01


def test_a_pulse_across_a_plasmas_surface_meets_the_error(dg):
    case = layers(dg, "") | {"equation": "maxwell", "initial": {"Ez": "exp(-(y / 0.3)^2)"}}
    case |= {"materials": {"m0": RINGING["plasma"], "m1": {}}, "boundaries": {"default": "pmc"}}
    case |= {"receivers": seats([0.05, -0.2]), "time": {"end": 3 / C0}, "output": {"receivers": {"rate": 30 * C0}}}
    fine = case | {"accuracy": {"error": 1e-3}, "precision": "double"}
    assert misfit(*(dg.run(each).trace("r0")["Ez"] for each in (case, fine))) < 0.01


def test_a_field_that_fits_a_perfect_wall_may_not_fit_a_metal(dg):
    def tiny(wall):
        case = room("", equation="maxwell", polarization="te", materials={"default": {}}, boundaries={"default": wall})
        case |= {"mesh": {"box": {"min": [0, 0], "max": [1e-6, 1e-6]}}, "initial": {"Hz": "cos(3e6 * pi * x)"}}
        return case | {"receivers": seats([2e-7, 3e-7]), "time": {"end": 1e-14}, "output": {}}

    assert dg.check(tiny("pec"))["elements"] < 20
    dg.refuses(tiny({"type": "metal", "conductivity": 1e7}), "initial", "do not fit the boundary")


def test_a_face_without_a_wall_is_still_named(dg):
    mesh = {"box": {"min": [0, 0], "max": SIZE, "cells": [9, 9]}}
    dg.refuses(room(ROUGH["bump"], mesh=mesh, boundaries={"xmin": "rigid"}), "boundaries", "xmax")
