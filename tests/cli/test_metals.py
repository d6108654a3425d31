"""The skin effect: walls of `type: metal`, and regions that become them."""

import h5py
import laws
import numpy as np
import pytest
import yaml
from driver import ROOT, assert_same_results, box, long_test, misfit
from exact import C0, MU0
from shapes import OCC, assert_no_growth, ball, cavity, far_field, point_source, round_mode
from test_restart import resume, stop_a_few_times

ETA = MU0 * C0


def decay_rate(result):
    """Of the energy, after the wall's memory has settled."""
    with h5py.File(result.directory / "results.h5") as file:
        times = file["energy/time"][:]
    settled = slice(len(times) // 4, None)
    return float(-np.polyfit(times[settled], np.log(result.energy[settled]), 1)[0])


@pytest.mark.parametrize(
    ("physics", "shape", "conductivity", "precision"),
    [("tm 2", "hex", 5.8e7, "double"), ("te 2", "simplex", 1e4, "single"), ("maxwell 3", "hex", 1e5, "double")],
)
@pytest.mark.heavy
def test_a_cavitys_q_from_its_walls(anywhere, physics, shape, conductivity, precision, record_property):
    dim = int(physics[-1])
    case = cavity(physics, 1)[0] | {"order": 7, "precision": precision, "time": {"end": 40 / C0}}
    case["mesh"] = box([1] * dim, [2] * dim) | {"shape": shape}
    case["boundaries"] = {"default": {"type": "metal", "conductivity": conductivity}}
    # The walls' integral of H^2 over the volume's, in a unit square or cube.
    ratio = {"tm 2": 4, "te 2": 8, "maxwell 3": 8}[physics]
    expected = ratio * laws.surface_resistance(conductivity, C0 * dim**0.5 / 2) / MU0
    record_property("error", error := float(decay_rate(anywhere.run(case)) / expected - 1))
    assert abs(error) < 0.01


@pytest.mark.parametrize("physics", ["tm 2", "maxwell 3"])
@pytest.mark.heavy
def test_a_round_cavitys_q(anywhere, physics):
    dim = int(physics[-1])
    long_test(dim == 3 and anywhere.device == "cpu")
    case = round_mode(physics) | {"order": 6, "mesh": ball(anywhere, dim, 0.4, 4), "time": {"end": 25 / C0}}
    case["boundaries"] = {"default": {"type": "metal", "conductivity": 1e3}}
    frequency = (2.404826 if dim == 2 else 4.493409) * C0 / (2 * np.pi)
    assert decay_rate(anywhere.run(case)) == pytest.approx(2 * laws.surface_resistance(1e3, frequency) / MU0, rel=0.01)


def lined(dg, conductivity):
    """A square of 0.1 m, one of whose walls is a region."""
    dg.write(
        "metal.geo",
        OCC + "Rectangle(1) = {0, 0, 0, 0.1, 0.1};\nRectangle(2) = {0.1, 0, 0, 0.025, 0.1};\n"
        "BooleanFragments{ Surface{:}; Delete; }{}\nMeshSize{:} = 0.025;\n"
        'Physical Surface("air") = {1};\nPhysical Surface("wall") = {2};\n',
    )
    return {
        "equation": "maxwell",
        "order": 5,
        "mesh": {"file": "metal.geo"},
        "materials": {"air": {}, "wall": {"conductivity": conductivity}},
        "boundaries": {"default": "pec"},
        "initial": {"Ez": "(x < 0.1) * sin(pi * x / 0.1) * sin(pi * y / 0.1)"},
        "receivers": [{"name": "a", "position": [0.05, 0.05]}],
        "time": {"end": 1e-8},
    }


@pytest.mark.parametrize("conductivity", [0.5, 3, 10, 30, 300, 3e4, 5.8e7])
def test_no_conductivity_shortens_the_step_or_loses_its_loss(anywhere, conductivity):
    result = anywhere.run(lined(anywhere, conductivity))
    assert result.summary["time_step"] > 0.8 * anywhere.check(lined(anywhere, 0))["time_step"]
    # The mode of a cavity with a lossy slab, by Newton's method on the match of the two sides.
    across = (np.pi / 0.1) ** 2

    def mismatch(s):
        air, slab = (np.sqrt(across + (s / C0) ** 2 + s * MU0 * each) for each in (0, conductivity))
        return np.tanh(0.1 * air) / air + np.tanh(0.025 * slab) / slab

    s = 1j * C0 * np.sqrt(2 * across)
    for _ in range(30):
        s -= mismatch(s) * 1e-6 * s / (mismatch(s * (1 + 1e-6)) - mismatch(s))
    assert decay_rate(result) == pytest.approx(-2 * s.real, rel=0.01)


def test_a_resumed_run_keeps_its_metal(anywhere):
    case = lined(anywhere, 1e5)
    stop_a_few_times(anywhere, case, 2)
    assert_same_results(resume(anywhere, case), anywhere.run(case))


def test_a_poor_conductor_is_no_metal_wall(dg):
    case = lined(dg, 0) | {"boundaries": {"default": {"type": "metal", "conductivity": 0.1}}}
    dg.refuses(case, "boundaries.default.conductivity", "Mesh it as a region")


def test_a_gold_sphere_against_mies_series(anywhere, record_property):
    long_test(anywhere.device == "cpu")
    gold = yaml.safe_load((ROOT / "configs" / "gold.yaml").read_text().replace("e12", "e+12"))["materials"]["ball"]
    found = far_field(anywhere.run(ROOT / "configs" / "gold.yaml"))
    for frequency in np.unique(found["frequency"]):
        rows, k = found[found["frequency"] == frequency], 2 * np.pi * frequency / C0
        s1, s2 = laws.mie(np.sqrt(laws.permittivity(gold, frequency)), k * 6e-8, np.radians(rows["theta"]))
        phi = np.radians(rows["phi"])
        expected = 4 * np.pi / k**2 * (abs(s1 * np.sin(phi)) ** 2 + abs(s2 * np.cos(phi)) ** 2)
        record_property("misfit", error := misfit(rows["rcs"], expected))
        assert error < 0.01


def test_a_conductor_that_holds_a_receiver_keeps_its_field(dg):
    case = lined(dg, 100) | {"receivers": [{"name": "a", "position": [0.1005, 0.05]}], "time": {"end": 1e-9}}
    assert abs(dg.run(case).trace()["Ez"]).max() > 1e-3


@pytest.mark.heavy
def test_a_silver_film_may_run_into_the_pml(anywhere):
    """Its plasmons run backwards, and a plain layer amplifies them."""
    regions = [{"name": name, "bottom": at} for name, at in (("air", 0), ("film", -3e-8), ("air", -3e-7))]
    case = {"equation": "maxwell", "polarization": "te", "order": 3, "precision": "single", "time": {"end": 1.2e-13}}
    case["mesh"] = {"layers": {"min": [-3e-7], "max": [3e-7], "top": 3e-7, "regions": regions}, "size": 7.5e-8}
    case["materials"] = {"air": {}, "film": {"permittivity": 3.7, "drude": {"frequency": 2.2e15, "damping": 4.4e12}}}
    case |= {"pml": {"thickness": 1.5e-7, "sides": ["xmin", "xmax"]}, "boundaries": {"default": "absorbing"}}
    assert_no_growth(anywhere.run(case | {"sources": [point_source("te 2", [0, 5e-8], 6e14)]}))


def test_copper_in_an_expression_leaves_the_step_as_it_is(dg):
    case = lined(dg, 0) | {"mesh": box([0.125, 0.1], [5, 4])}
    steps = [
        dg.check(case | {"materials": {"default": {"conductivity": each}}})["steps"]
        for each in ("5.8e7 * (x + 0.1 * y > 0.115)", 0)
    ]
    assert steps[0] < 3 * steps[1]
