"""Water over rock in one material; and the models of materials across a restart."""

import h5py
import numpy as np
import pytest
from driver import box, misfit, ricker
from shapes import OCC, assert_no_growth
from test_restart import resume

WATER, ROCK = {"density": 1020, "vp": 1500, "vs": 0}, {"density": 2500, "vp": 3400, "vs": 1963}


def sea(floor="0", dim=2, **changes):
    tensor = dict.fromkeys(["xx", "yy", "zz"][:dim], 1e9)
    return {
        "equation": "elastic",
        "order": 4,
        "mesh": box([800, 240], [10, 6], [0, -240]),
        "materials": {"domain": {key: f"y > {floor} ? {WATER[key]} : {ROCK[key]}" for key in ROCK}},
        "boundaries": {"default": "absorbing"},
        "sources": [{"type": "moment", "position": [150, 130, 90][:dim], "tensor": tensor, "signal": ricker(4)}],
        "receivers": [{"name": "a", "position": [650, 50, 90][:dim]}],
        "time": {"end": 1.1},
        "output": {"receivers": {"rate": 100}},
    } | changes


def blended(share_of_rock):
    return {"domain": {key: f"{WATER[key]} + {ROCK[key] - WATER[key]} * {share_of_rock}" for key in ROCK}}


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("first", "spacing", "interpolation"), [(-252.5, 5, "linear"), (-270, 20, "cubic"), (-250, 2, "linear")]
)
def test_a_grid_of_water_over_rock_gives_the_meshed_floor(anywhere, first, spacing, interpolation):
    """The last has samples on the floor itself."""
    y = np.arange(first, 280, spacing)
    with h5py.File(anywhere.folder / "sea.h5", "w") as file:
        for key in ROCK:
            file[key] = np.where(y > 0, WATER[key], ROCK[key])[None]
    grid = {"file": "sea.h5", "origin": [0, first], "spacing": [1, spacing], "interpolation": interpolation}
    gridded = anywhere.run(sea(materials={"domain": {key: grid | {"dataset": key} for key in ROCK}}))
    anywhere.write(
        "sea.geo",
        OCC + "Rectangle(1) = {0, 0, 0, 800, 240};\nRectangle(2) = {0, -240, 0, 800, 240};\n"
        "BooleanFragments{ Surface{:}; Delete; }{}\n"
        'Physical Surface("water") = {1};\nPhysical Surface("rock") = {2};\n',
    )
    meshed = anywhere.run(sea(mesh={"file": "sea.geo", "size": 70}, materials={"water": WATER, "rock": ROCK}))
    assert misfit(gridded.vector("a", "v"), meshed.vector("a", "v")) < 0.03


@pytest.mark.heavy
@pytest.mark.parametrize(("floor", "dim"), [("30", 2), ("0.15 * x - 70", 2), ("0.1 * x - 0.2 * z", 3)])
def test_a_floor_that_cuts_elements_is_stable(anywhere, floor, dim):
    mesh = box([800, 240, 200][:dim], [6, 4, 1][:dim], [0, -240, 0][:dim])
    result = anywhere.run(sea(floor, dim, order=6 - dim, mesh=mesh, time={"end": 5}))
    assert_no_growth(result)
    assert result.energy[-1] < 0.02 * result.energy.max()


@pytest.mark.heavy
@pytest.mark.parametrize("share", ["(1 - tanh(y / 2)) / 2", "erfc(y / 2) / 2"])
def test_a_steep_but_smooth_floor_is_the_sharp_one(anywhere, share):
    found, expected = (anywhere.run(case).vector("a", "v") for case in (sea(materials=blended(share)), sea()))
    assert misfit(found, expected) < 0.03


@pytest.mark.heavy
@pytest.mark.parametrize("width", [5, 30])
def test_rock_that_fades_into_water_is_stable(anywhere, width):
    assert_no_growth(anywhere.run(sea(materials=blended(f"erfc(y / {width}) / 2"), time={"end": 5})))


@pytest.mark.heavy
@pytest.mark.parametrize("order", [2, 4])
def test_soft_soil_on_rock_is_stable_where_it_cuts_elements(anywhere, order):
    layers = {"vp": "1500 + 2500 * (y < 37)", "vs": "150 + 2150 * (y < 37)", "density": "1600 + 1000 * (y < 37)"}
    mesh = box([800, 240], [5, 4], [0, -240])
    assert_no_growth(anywhere.run(sea(order=order, mesh=mesh, materials={"domain": layers}, time={"end": 2})))


def test_air_over_water_as_a_grid_gives_the_sharp_surface_at_its_step(dg):
    y, values = np.arange(-252.5, 280, 5), {"density": (1.2, 1020), "speed": (343, 1500)}
    with h5py.File(dg.folder / "air.h5", "w") as file:
        for key, (air, water) in values.items():
            file[key] = np.where(y > 0, air, water)[None]
    grid = {"file": "air.h5", "origin": [0, y[0]], "spacing": [1, 5]}
    case = sea(
        equation="acoustics",
        sources=[{"type": "monopole", "position": [150, -130], "signal": ricker(2)}],
        receivers=[{"name": "a", "position": [650, -50]}],
        time={"end": 1.8},
    )
    gridded, sharp = (
        dg.run(case | {"materials": {"domain": material}})
        for material in (
            {key: grid | {"dataset": key} for key in values},
            {key: f"y > 0 ? {air} : {water}" for key, (air, water) in values.items()},
        )
    )
    assert misfit(gridded.trace()["p"], sharp.trace()["p"]) < 0.01
    assert gridded.summary["steps"] < 1.5 * sharp.summary["steps"]


def test_a_resumed_run_keeps_a_metal_as_it_was_modelled(anywhere):
    anywhere.write(
        "metal.geo",
        OCC + "Rectangle(1) = {0, 0, 0, 0.1, 0.1};\nRectangle(2) = {0.1, 0, 0, 0.025, 0.1};\n"
        "BooleanFragments{ Surface{:}; Delete; }{}\nMeshSize{:} = 0.025;\n"
        'Physical Surface("air") = {1};\nPhysical Surface("wall") = {2};\n',
    )
    case = {
        "equation": "maxwell",
        "order": 3,
        "mesh": {"file": "metal.geo"},
        "materials": {"air": {}, "wall": {"conductivity": 1e5}},
        "boundaries": {"default": "pec"},
        "initial": {"Ez": "(x < 0.1) * sin(pi * x / 0.1) * sin(pi * y / 0.1)"},
        "checkpoint": {"every": 100},
    }
    for end in (2e-8, 6e-8, 7e-8):
        energy = resume(anywhere, case | {"time": {"end": end}}).energy
    assert energy[-1] == pytest.approx(energy[0], rel=0.01)
