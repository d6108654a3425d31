"""Maxwell's equations against exact solutions."""

import exact
import numpy as np
import pytest
from driver import both_precisions, box, long_test, misfit, ricker
from exact import C0, EPS0, MU0

ETA = MU0 * C0


def dipole_case(dim, current, **changes):
    """A 300 MHz pulse that ends before its echo from the walls is heard."""
    return {
        "equation": "maxwell",
        "mesh": box([1.75] * dim, [10] * dim, [-1.75] * dim),
        "materials": {"default": {}},
        "boundaries": {"default": "absorbing"},
        "sources": [
            {"type": "dipole", "position": [-0.31, -0.22, -0.13][:dim], "current": current, "signal": ricker(2e8)}
        ],
        "receivers": [{"name": "a", "position": [0.42, 0.33, 0.3][:dim]}],
        "time": {"end": 1.5e-8},
    } | changes


@pytest.mark.heavy
@both_precisions
def test_hertzian_dipole(anywhere, precision, record_property):
    long_test(precision == "double" and anywhere.device == "cpu")
    case = dipole_case(3, [0.3, -0.5, 1], precision=precision, mesh=box([2.2] * 3, [11] * 3, [-2.2] * 3))
    result = anywhere.run(case)
    source, seat = case["sources"][0]["position"], case["receivers"][0]["position"]
    e, h = exact.hertzian_dipole(seat, result.trace()["t"], source, [0.3, -0.5, 1], exact.ricker(2e8, 7.5e-9))
    worst = max(misfit(result.vector("a", "E"), e), misfit(result.vector("a", "H"), h))
    record_property("misfit", worst)
    assert worst < 0.01


def test_line_current_in_a_magnetic_dielectric(anywhere):
    case = dipole_case(2, [0, 0, 2], order=6, materials={"default": {"permittivity": 1.5, "permeability": 2}})
    trace = anywhere.run(case).trace()
    assert trace.dtype.names == ("t", "Ez", "Hx", "Hy")
    p, v = exact.monopole_2d([0.42, 0.33], trace["t"], [-0.31, -0.22], exact.ricker(2e8, 7.5e-9), 2 * MU0, C0 / 3**0.5)
    assert misfit(trace["Ez"], -2 * p) < 1e-3
    assert misfit(trace["Hy"], 2 * v[:, 0]) < 1e-3


@pytest.mark.heavy
def test_current_in_the_plane(anywhere):
    case = dipole_case(2, [1, 0, 0], order=6, polarization="te", mesh=box([3, 3], [20, 20], [-3, -3]))
    trace = anywhere.run(case).trace()
    assert trace.dtype.names == ("t", "Ex", "Ey", "Hz")
    # Hz = -dA/dy / mu, and minus the gradient of A / mu is the velocity of a line monopole.
    v = exact.monopole_2d([0.42, 0.33], trace["t"], [-0.31, -0.22], exact.ricker(2e8, 7.5e-9), MU0, C0)[1]
    assert misfit(trace["Hz"], v[:, 1]) < 1e-3


PULSE = exact.gaussian(0.5 / C0, 3 / C0)


def guide(dg, right, **changes):
    """A plane pulse with Ey and Hz, on its way to the plane x = 0."""
    pulse = "exp(-((x + 3) / 0.5)^2 / 2)"
    return (
        dg.duct()
        | {
            "equation": "maxwell",
            "materials": {"left": {}, "right": right},
            "boundaries": {"default": "pmc", "plates": "pec", "ends": "absorbing"},
            "initial": {"Ey": pulse, "Hz": f"{pulse} / {ETA}"},
            "time": {"end": 7 / C0},
        }
        | changes
    )


@pytest.mark.heavy
def test_an_interface_between_unequal_media(anywhere):
    case = guide(anywhere, {"permittivity": 2.5, "permeability": 1.3})
    result = anywhere.run(case)
    for receiver in case["receivers"]:
        trace = result.trace(receiver["name"])
        e, h = exact.interface(receiver["position"], trace["t"], PULSE, (MU0, C0), (1.3 * MU0, C0 / 3.25**0.5))
        assert max(misfit(trace["Ey"], e), misfit(trace["Hz"], h[:, 0])) < 1e-3


@pytest.mark.heavy
@pytest.mark.parametrize("mirror", ["sheet", "copper"])
def test_a_thin_sheet_and_a_metal_reflect_at_no_cost(anywhere, mirror):
    case = guide(anywhere, {"conductivity": 5.8e7 if mirror == "copper" else 0}, precision="single")
    steps = anywhere.check(guide(anywhere, {}))["steps"]
    if mirror == "sheet":
        case["boundaries"]["middle"] = "pec"
    result = anywhere.run(case)
    t = result.trace("before")["t"]
    assert misfit(result.trace("before")["Ey"], PULSE(t + 1.3 / C0) - PULSE(t - 1.3 / C0)) < 1e-3
    assert np.abs(result.trace("after")["Ey"]).max() < 1e-7
    assert result.summary["steps"] < 1.2 * steps
    assert ("solved as a `metal` wall" in result.process.stderr) == (mirror == "copper")


@pytest.mark.parametrize(("dim", "conductivity"), [(2, 0.002), (3, 0.002), (2, 5)])
@pytest.mark.heavy
def test_a_lossy_cavity_rings_down(anywhere, dim, conductivity):
    damping, omega = conductivity / EPS0, C0 * np.pi * 2**0.5
    case = dipole_case(
        dim, [0, 0, 0], sources=[], order=5, mesh=box([1] * dim, [3, 3, 1][:dim]), boundaries={"default": "pec"}
    )
    case |= {"materials": {"default": {"conductivity": conductivity}}, "initial": {"Ez": "sin(pi*x) * sin(pi*y)"}}
    result = anywhere.run(case | {"time": {"end": 1e-8, "cfl": 1 if conductivity < 1 else 0.1}})
    a, b = np.roots([1, damping, omega**2]).astype(complex)
    t = result.trace()["t"]
    expected = np.sin(0.42 * np.pi) * np.sin(0.33 * np.pi) * ((a * np.exp(a * t) - b * np.exp(b * t)) / (a - b)).real
    assert misfit(result.trace()["Ez"], expected) < 1e-3
    assert ("divides the time step by" in result.process.stderr) == (conductivity > 1)


def test_mistakes(dg):
    case = dipole_case(2, [0, 0, 1])
    for key, value in (("permittivity", 0), ("permeability", -1), ("conductivity", -1), ("density", 1)):
        dg.refuses(case | {"materials": {"default": {key: value}}}, f"materials.default.{key}")
    dg.refuses(dipole_case(2, [1, 0, 1]), "sources.0.current", "polarization: te")
    dg.refuses(dipole_case(2, [0, 1]), "sources.0.current", "list of 3")
    dg.refuses(dipole_case(3, [0, 0, 1], polarization="te"), "polarization", "3D")
    dg.refuses(case | {"boundaries": {"default": "rigid"}}, "Valid: pec, pmc, absorbing")
    dg.refuses(case | {"initial": {"Ex": "1"}}, "Valid: Ez, Hx, Hy")
