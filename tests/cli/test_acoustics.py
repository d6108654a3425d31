"""Acoustics against exact solutions."""

import exact
import numpy as np
import pytest
from driver import AIR, RHO, C, both_precisions, box, misfit, ricker, small_case
from scipy import special
from scipy.io import wavfile

pytestmark = pytest.mark.heavy


@both_precisions
@pytest.mark.parametrize("dim", [2, 3])
def test_monopole_matches_image_sources(anywhere, dim, precision, record_property):
    size, source, seat = [2.4, 2.0, 1.6][:dim], [0.71, 0.83, 0.57][:dim], [1.8, 1.33, 1.1][:dim]
    case = small_case(
        dim,
        order=4,
        precision=precision,
        mesh=box(size, [7, 6, 5][:dim]),
        sources=[{"type": "monopole", "position": source, "amplitude": 2e-3, "signal": ricker(130)}],
        receivers=[{"name": "a", "position": seat}],
        time={"end": 0.03},
        output={"receivers": {"rate": 7000}},
    )
    result = anywhere.run(case)
    t = result.trace()["t"]
    assert np.array_equal(t, np.arange(211) / 7000)
    p, v = exact.shoebox(seat, t, source, exact.ricker(130, 1.5 / 130), size, RHO, C)
    record_property("misfit", misfit(result.trace()["p"], 2e-3 * p))
    assert misfit(result.trace()["p"], 2e-3 * p) < 1e-3
    assert misfit(result.vector("a", "v"), 2e-3 * v) < 2e-3


@pytest.mark.parametrize(
    "source",
    [[1, 1, 1], [1.125, 1, 1], [1.1, 1.05, 1], [0, 0.9, 1.1], [0, 0, 0]],
    ids=["vertex", "edge", "face", "wall", "corner"],
)
def test_points_on_the_mesh_skeleton_count_once(dg, source):
    seats = {"vertex": [2, 1.5, 1.5], "inside": [1.83, 0.31, 1.62], "corner": [2, 2, 2]}
    case = small_case(
        mesh=box([2, 2, 2], [4, 4, 4]),
        order=6,
        sources=[{"type": "monopole", "position": source, "signal": ricker(110)}],
        receivers=[{"name": name, "position": at} for name, at in seats.items()],
        time={"end": 0.028},
    )
    result = dg.run(case)
    for name, at in seats.items():
        trace = result.trace(name)
        assert (
            misfit(
                trace["p"], exact.shoebox(at, trace["t"], source, exact.ricker(110, 1.5 / 110), [2, 2, 2], RHO, C)[0]
            )
            < 1e-3
        )


def test_dipole_is_the_gradient_of_a_monopole(anywhere):
    size, source, seat = [2.0, 2.0, 2.0], np.array([0.62, 0.7, 0.81]), [1.7, 1.55, 1.6]
    force = np.array([0.3, -1.0, 0.5])
    case = small_case(
        mesh=box(size, [5, 5, 5]),
        order=4,
        sources=[{"type": "dipole", "position": list(source), "force": list(force), "signal": ricker(100)}],
        receivers=[{"name": "a", "position": seat}],
        time={"end": 0.03},
    )
    trace = anywhere.run(case).trace()
    # A force F s(t) radiates as monopoles of volume velocity (integral of s) / rho, displaced along F.
    wavelet = exact.ricker(100, 0.015)
    integral = exact.Wavelet(wavelet.width, wavelet.delay, wavelet.base - 1, wavelet.scale / RHO)
    ahead, behind = (
        exact.shoebox(seat, trace["t"], source + h * force, integral, size, RHO, C)[0] for h in (1e-4, -1e-4)
    )
    assert misfit(trace["p"], (ahead - behind) / 2e-4) < 3e-3


def duct(dg, right, **changes):
    """A plane pulse in air, on its way to the plane x = 0."""
    pulse = "exp(-((x + 3) / 0.5)^2 / 2)"
    return (
        dg.duct()
        | {
            "materials": {"left": AIR, "right": {"density": right[0], "speed": right[1]}},
            "boundaries": {"default": "rigid", "ends": "absorbing"},
            "initial": {"p": pulse, "vx": f"{pulse} / {RHO * C}"},
            "time": {"end": 0.02},
        }
        | changes
    )


PULSE = exact.gaussian(0.5 / C, 3 / C)


@both_precisions
@pytest.mark.parametrize("right", [(3.0, 500.0), (1000.0, 1500.0)])
def test_two_fluid_interface(anywhere, right, precision, record_property):
    case = duct(anywhere, right, precision=precision)
    result = anywhere.run(case)
    for receiver in case["receivers"]:
        trace = result.trace(receiver["name"])
        p, v = exact.interface(receiver["position"], trace["t"], PULSE, (RHO, C), right)
        record_property("misfit", misfit(trace["p"], p))
        assert misfit(trace["p"], p) < 1e-3
        assert misfit(trace["vx"], v[:, 0]) < 1e-3


@pytest.mark.parametrize(("wall", "reflection"), [("rigid", 1), ("soft", -1), ("absorbing", 0)])
def test_thin_walls_reflect_and_let_nothing_through(dg, wall, reflection):
    result = dg.run(duct(dg, (RHO, C)), "--set", f"boundaries.middle={wall}")
    t = result.trace("before")["t"]
    assert misfit(result.trace("before")["p"], PULSE(t + 1.3 / C) + reflection * PULSE(t - 1.3 / C)) < 1e-3
    assert np.abs(result.trace("after")["p"]).max() < 1e-7


@pytest.mark.parametrize(("wall", "pressure"), [("velocity", 0.5 * RHO * C), ("pressure", 0.5)])
def test_a_driven_thin_wall_radiates_both_ways(anywhere, wall, pressure):
    case = duct(anywhere, (RHO, C), initial={})
    case["boundaries"]["middle"] = {"type": wall, "amplitude": 0.5, "signal": {"type": "gaussian", "width": 0.0015}}
    result = anywhere.run(case)
    for name, distance in (("before", 1.3), ("after", 0.9)):
        trace = result.trace(name)
        assert misfit(trace["p"], pressure * exact.gaussian(0.0015, 0.009)(trace["t"] - distance / C)) < 1e-3


def burst(t):
    return np.where((t > 0) & (t < 0.015), np.sin(400 * np.pi * t) * np.sin(200 * np.pi * t / 3) ** 2, 0)


@pytest.mark.parametrize(
    ("signal", "formula"),
    [
        ({"type": "ricker", "frequency": 200, "delay": 0.009}, exact.ricker(200, 0.009)),
        ({"type": "gaussian", "width": 0.001}, exact.gaussian(0.001, 0.006)),
        ({"type": "step", "width": 0.001}, lambda t: special.ndtr((t - 0.006) / 0.001)),
        ({"type": "burst", "frequency": 200, "cycles": 3}, burst),
        (
            {"type": "expression", "value": "3 * exp(-((t - 0.006) / 0.001)^2 / 2)"},
            lambda t: 3 * exact.gaussian(0.001, 0.006)(t),
        ),
        ({"type": "file", "file": "s.csv"}, burst),
        ({"type": "file", "file": "s.wav"}, burst),
    ],
    ids=["ricker", "gaussian", "step", "burst", "expression", "csv", "wav"],
)
def test_a_piston_sends_each_signal_down_a_duct(dg, signal, formula):
    t = np.arange(160) / 8000
    dg.write("s.csv", "t,value\n" + "".join(f"{a},{b}\n" for a, b in zip(t, burst(t), strict=True)))
    wavfile.write(dg.folder / "s.wav", 8000, np.round(32767 * burst(t)).astype(np.int16))
    case = small_case(
        2,
        order=6,
        mesh=box([3, 0.25], [12, 1]),
        boundaries={"default": "rigid", "xmin": {"type": "velocity", "signal": signal}, "xmax": "absorbing"},
        sources=[],
        receivers=[{"name": "a", "position": [1.1, 0.1]}],
        time={"end": 0.02},
    )
    result = dg.run(case)
    assert misfit(result.trace()["p"], RHO * C * formula(result.trace()["t"] - 1.1 / C)) < 2e-4
    assert result.process.stderr == ""


def test_fourth_order_in_time_with_a_source(dg):
    case = small_case(2, order=2, output={"receivers": {"rate": 3000}})
    p = [dg.run(case, "--set", f"time.cfl={cfl}").trace()["p"] for cfl in (0.5, 0.25, 0.02)]
    assert np.log2(misfit(p[0], p[2]) / misfit(p[1], p[2])) > 3.8


@pytest.mark.parametrize("order", [1, 4, 8])
def test_precisions_and_devices_agree(anywhere, order, record_property):
    case = small_case(order=order, mesh=box([1, 1, 1], [2, 2, 2]), time={"end": 0.012})
    double, single = (anywhere.run(case, "--set", f"precision={name}").trace()["p"] for name in ("double", "single"))
    record_property("misfit", misfit(single, double))
    assert misfit(single, double) < 1e-4
    if order < 8:
        assert misfit(double, anywhere.run(case, device="reference").trace()["p"]) < 1e-11


def test_single_precision_survives_map_coordinates_and_huge_sources(anywhere):
    def at(origin, precision):
        place = lambda *offset: list(np.add(origin, offset))  # noqa: E731
        case = small_case(
            precision=precision,
            mesh=box(place(1, 1, 1), [3, 3, 3], place(0, 0, 0)),
            materials={"default": {"density": 2700, "speed": 600}},
            sources=[{"type": "monopole", "position": place(0.3, 0.4, 0.6), "amplitude": 1e18, "signal": ricker(200)}],
            receivers=[{"name": "a", "position": place(1, 0.7, 0.2)}],
            output={"receivers": {"rate": 5000}},  # rounding reorders the cells, which may move the step
        )
        return anywhere.run(case)

    far, near = at([4.1e6, 5e5, 0], "single"), at([0.0, 0, 0], "double")
    assert misfit(far.trace()["p"], near.trace()["p"]) < 1e-4
    assert far.summary["energy"]["final"] == pytest.approx(near.summary["energy"]["final"], rel=1e-4)


@both_precisions
@pytest.mark.parametrize("wall", ["rigid", "soft", "absorbing"])
@pytest.mark.parametrize("field", ["sin(5000*x*y + 7000*z)", "sin(pi*x)*sin(pi*y)*sin(pi*z)"], ids=["rough", "smooth"])
def test_energy_never_exceeds_its_start(anywhere, field, wall, precision):
    case = small_case(order=4, precision=precision, boundaries={"default": wall}, initial={"p": field}, sources=[])
    energy = anywhere.run(case).energy
    assert energy.max() <= energy[0] * (1 + (1e-13 if precision == "double" else 1e-6))
    assert 0 < energy[-1] < energy[0]


def test_energy_and_error_are_in_si_units(dg):
    case = small_case(
        mesh=box([2, 3, 5], [1, 1, 1]),
        initial={"p": "7", "vy": "x"},
        exact={"p": "7 + 2"},
        sources=[],
        time={"end": 1e-12},
    )
    summary = dg.run(case).summary
    assert summary["measure"] == pytest.approx(30)
    assert summary["energy"]["initial"] == pytest.approx(30 * 49 / (2 * RHO * C * C) + RHO / 2 * 15 * 8 / 3)
    assert summary["error"] == pytest.approx({"l2": 2 * 30**0.5, "relative_l2": 2 / 9})
