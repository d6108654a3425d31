"""Materials that vary inside elements."""

import h5py
import numpy as np
import pytest
from driver import box, misfit, small_case
from exact import C0, EPS0, MU0
from shapes import block

# With an impedance that does not vary, f(t - the travel time) solves each equation.
SLOWNESS, TRAVEL = "(1 + 0.4 * sin(2 * x))", "(x - 0.2 * cos(2 * x))"


def manufactured(physics, dg, size):
    kind, dim = physics.split()[0], int(physics[-1])
    speed = C0 if kind in ("maxwell", "tm") else 1
    wave = f"exp(-(({TRAVEL} + 0.25 - {speed} * t) / 0.2)^2)"
    material, wall, shares = {
        "acoustics": ({"density": f"2 * {SLOWNESS}", "speed": f"1 / {SLOWNESS}"}, "rigid", {"p": 2, "vx": 1}),
        "elastic": (
            {"density": SLOWNESS, "vp": f"1 / {SLOWNESS}", "vs": f"{0.5**0.5} / {SLOWNESS}"},
            "free",
            {"vx": 1, "sxx": -1},
        ),
    }.get(kind, ({"permittivity": SLOWNESS, "permeability": SLOWNESS}, "pmc", {"Ez": (MU0 / EPS0) ** 0.5, "Hy": -1}))
    exact = {field: f"{share} * {wave}" for field, share in shares.items()}
    half = [1.5, size, size][:dim]
    mesh = block(dg, half, size) if kind != "maxwell" else box(half, [round(3 / size), 1, 1], [-each for each in half])
    walls = {"default": wall} | ({"zmin": "pec", "zmax": "pec"} if kind == "maxwell" else {})
    return {
        "equation": "maxwell" if kind == "tm" else kind,
        "mesh": mesh,
        "materials": {"default": material},
        "boundaries": walls,
        "initial": {field: value.replace(" * t)", " * 0)") for field, value in exact.items()},
        "exact": exact,
        "time": {"end": 0.15 / speed, "cfl": 0.3},
    }


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("physics", "order"),
    [("acoustics 2", 2), ("acoustics 2", 5), ("tm 2", 4), ("elastic 2", 3), ("acoustics 3", 3), ("maxwell 3", 3)],
)
def test_a_smooth_medium_keeps_the_order(anywhere, physics, order):
    coarse, fine = (
        anywhere.run(manufactured(physics, anywhere, size) | {"order": order}).summary["error"]["relative_l2"]
        for size in (0.125, 0.0625)
    )
    assert np.log2(coarse / fine) >= order + 0.5


def gridded(dg, samples, **changes):
    with h5py.File(dg.folder / "model.h5", "w") as file:
        file["speed"] = samples
    grid = {"file": "model.h5", "dataset": "speed", "origin": [0, 0], "spacing": [0.25, 0.5]} | changes
    return small_case(2, materials={"default": {"density": 1.2, "speed": grid}})


X, Y = np.meshgrid(np.linspace(0, 1, 5), np.linspace(0, 1, 3), indexing="ij")
SPEEDS = 300 + 80 * X - 40 * X * Y


@pytest.mark.heavy
def test_a_grid_gives_what_its_formula_does(dg):
    expected = dg.run(small_case(2, materials={"default": {"density": 1.2, "speed": "300 + 80*x - 40*x*y"}})).trace()
    for samples, changes in (
        (SPEEDS, {}),
        (SPEEDS.T.astype(">f4"), {"indices": "zyx", "interpolation": "cubic"}),
        (SPEEDS[:, ::-1].astype("i2"), {"origin": [0, 1], "spacing": [0.25, -0.5]}),
    ):
        assert misfit(dg.run(gridded(dg, samples, **changes)).trace()["p"], expected["p"]) < 1e-9


@pytest.mark.heavy
def test_a_formula_that_is_constant_gives_what_its_number_does(anywhere):
    case = small_case(2, equation="maxwell", boundaries={"default": "absorbing"}, time={"end": 1.5e-8, "step": 5e-11})
    case["sources"] = [
        case["sources"][0] | {"type": "dipole", "current": [0, 0, 1], "signal": {"type": "ricker", "frequency": 2e8}}
    ]
    plain, graded = (
        anywhere.run(case | {"materials": {"default": {"permittivity": a, "conductivity": b}}})
        for a, b in ((2, 0.01), ("2 + 0*x", "0.01 + 0*y"))
    )
    assert misfit(graded.trace()["Ez"], plain.trace()["Ez"]) < 1e-10
    assert misfit(graded.energy, plain.energy) < 1e-10


def test_bad_media_are_refused_with_a_place(dg):
    dg.refuses(
        small_case(2, materials={"default": {"density": 1, "speed": "343 * (x - 0.5)"}}), "speed", "at (", "positive"
    )
    dg.refuses(small_case(2, materials={"default": {"density": "1 + t", "speed": 343}}), "density")
    dg.refuses(gridded(dg, SPEEDS, spacing=[0.2, 0.5]), "the grid spans only")
    dg.refuses(gridded(dg, SPEEDS, dataset="sped"), "no dataset 'sped'", "speed")
    dg.refuses(gridded(dg, SPEEDS[:, :, None]), "3 indices")
    dg.refuses(gridded(dg, np.where(X > 0.6, np.nan, SPEEDS)), "speed", "at (")
    dg.refuses(gridded(dg, SPEEDS, file="case_in.yaml"), "not an HDF5 file")
