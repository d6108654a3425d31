"""Cavity modes of every equation: spatial convergence on unstructured meshes, and energy."""

import numpy as np
import pytest
from driver import both_precisions, box, long_test
from shapes import PHYSICS, cavity

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("order", range(1, 9))
@pytest.mark.parametrize("physics", PHYSICS)
def test_convergence_on_unstructured_meshes(dg, physics, order, record_property):
    long_test(physics.endswith("3") and order > (5 if physics == "acoustics 3" else 3))
    dim = int(physics[-1])
    shape = "Box(1) = {0, 0, 0, 1, 1, 1};" if dim == 3 else "Rectangle(1) = {0, 0, 0, 1, 1};"
    dg.write("unit.geo", f'SetFactory("OpenCASCADE");\n{shape}\nMeshSize{{ PointsOf{{ Surface{{:}}; }} }} = 1;\n')
    case, speed = cavity(physics, 1 if order < 5 else 2)
    case |= {
        "order": order,
        "time": {"end": (0.1 if order < 5 else 0.03) / speed, "cfl": 1 if order < 6 else 0.2 if dim == 2 else 0.7},
    }
    # Below some 700 tetrahedra, the constant of a high order's error varies severalfold from mesh to mesh.
    sizes = (0.25, 0.125) if dim == 2 or order < 4 else (0.2, 0.1)
    coarse, fine = (dg.run(case | {"mesh": {"file": "unit.geo", "size": size}}).summary for size in sizes)
    rate = dim * np.log(coarse["error"]["l2"] / fine["error"]["l2"]) / np.log(fine["elements"] / coarse["elements"])
    record_property("rate", float(rate))
    assert rate >= order + 0.5


@both_precisions
@pytest.mark.parametrize("physics", PHYSICS)
def test_energy_never_exceeds_its_start(anywhere, physics, precision):
    dim = int(physics[-1])
    case, speed = cavity(physics, 1)
    energy = anywhere.run(
        case | {"order": 4, "precision": precision, "mesh": box([1] * dim, [2] * dim), "time": {"end": 3 / speed}}
    ).energy
    assert energy.max() <= energy[0] * (1 + (1e-13 if precision == "double" else 1e-6))
    assert 0.95 * energy[0] < energy[-1] < energy[0]


@pytest.mark.parametrize(
    ("order", "waves", "periods", "polynomial"),
    [(2, 1, 10, "longest"), (4, 2, 1, "longest"), (3, 1, 10, "accurate"), (6, 2, 10, "accurate")],
)
def test_the_automatic_step_adds_under_a_tenth_to_the_error(dg, order, waves, periods, polynomial, record_property):
    dg.write(
        "unit.geo",
        'SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 1, 1, 1};\nMeshSize{ PointsOf{ Volume{1}; } } = 1;\n',
    )
    case = cavity("acoustics 3", waves)[0] | {"order": order, "mesh": {"file": "unit.geo", "size": 0.25}}
    end = (periods + 0.125) * 2 / (waves * np.sqrt(3))
    automatic, short = (dg.run(case | {"time": {"end": end, "cfl": cfl}}).summary for cfl in (1, 0.5))
    assert (automatic["polynomial"], short["polynomial"]) == (polynomial, "accurate")
    record_property("added", automatic["error"]["l2"] / short["error"]["l2"] - 1)
    assert automatic["error"]["l2"] < 1.1 * short["error"]["l2"]
    assert automatic["time_step"] == pytest.approx(2 * short["time_step"], rel=0.05)
