"""Every field at receivers all around a point source, within a wavelength of it."""

import dataclasses

import exact
import h5py
import numpy as np
import pytest
from driver import box, long_test, misfit, ricker, small_case
from shapes import OCC, medium
from test_restart import resume

STEP = 1e-4  # of the differences that give a derivative
TENSOR = np.array([[0.4, 1, -0.3], [1, -0.7, 0.6], [-0.3, 0.6, 0.2]])
PAIRS = [(i, j) for i in range(3) for j in range(i, 3)]
SOURCE, PUSH = np.array([0.13, -0.08, 0.17]), np.array([0.3, -0.5, 1])


def integral(pulse):
    return dataclasses.replace(pulse, base=pulse.base - 1)


def monopole(x, t, pulse):
    return exact.monopole_2d(x, t, SOURCE[:2], pulse, 2, 1)


def dipole(x, t, pulse):
    behind, ahead = (monopole(x + sign * STEP * PUSH[:2], t, integral(pulse)) for sign in (-1, 1))
    return [(a - b) / (4 * STEP) for a, b in zip(behind, ahead, strict=True)]


def moment(x, t, pulse):
    def field(x, signal):
        return exact.elastic_moment(x, t, SOURCE, TENSOR, signal, 2, 1.8, 1)

    slopes = np.stack(
        [field(x + way, integral(pulse)) - field(x - way, integral(pulse)) for way in STEP * np.eye(3)], 2
    )
    strain = (slopes + slopes.transpose(0, 2, 1)) / (4 * STEP)
    stress = 4 * strain + 2 * (1.8**2 - 2) * np.einsum("tii,jk->tjk", strain, np.eye(3))
    return field(x, pulse), np.stack([stress[:, i, j] for i, j in PAIRS], 1)


COMPONENTS = {"xyz"[i] + "xyz"[j]: TENSOR[i, j] for i, j in PAIRS}
KINDS = {
    "monopole": ("acoustics 2", {"type": "monopole"}, (["p"], ["vx", "vy"]), monopole),
    "dipole": ("acoustics 2", {"type": "dipole", "force": list(PUSH[:2])}, (["p"], ["vx", "vy"]), dipole),
    "current": (
        "maxwell 3",
        {"type": "dipole", "current": list(PUSH)},
        (["Ex", "Ey", "Ez"], ["Hx", "Hy", "Hz"]),
        lambda x, t, pulse: exact.hertzian_dipole(x, t, SOURCE, PUSH, pulse),
    ),
    "moment": (
        "elastic 3",
        {"type": "moment", "tensor": COMPONENTS},
        (["vx", "vy", "vz"], ["s" + name for name in COMPONENTS]),
        moment,
    ),
}


def around(dim):
    """Half of them lie near an axis or its planes, and so in the source's rows of bricks."""
    random = np.random.default_rng(1)
    ways = random.normal(size=(30, dim))
    ways[:15] *= random.uniform(size=(15, dim)) ** 3
    return SOURCE[:dim] + ways / np.linalg.norm(ways, axis=1)[:, None] * random.uniform(1, 1.15, (30, 1))


def worst_error(dg, kind, wavelength, keys, points=None):
    """Where a field nearly vanishes, it is measured against 0.3 of its strongest trace."""
    physics, source, fields, solution = KINDS[kind]
    (case, speed), dim = medium(physics), int(physics[-1])
    frequency, points = speed / wavelength, around(dim) if points is None else points
    case |= {
        "precision": "single",
        "mesh": {"box": {"min": [-1.5] * dim, "max": [1.5] * dim}},
        "pml": {"thickness": 0.04},
        "sources": [source | {"position": list(SOURCE[:dim]), "signal": ricker(frequency)}],
        "receivers": [{"name": f"r{i}", "position": list(at)} for i, at in enumerate(points)],
        "time": {"end": 3 / frequency + 1.2 / speed},
        "output": {"receivers": {"rate": 12 * frequency}},
    }
    with h5py.File(dg.run(case | keys).directory / "results.h5") as file:
        found = [np.stack([file["receivers"][name] for name in names], 2).squeeze() for names in fields]
        times = file["receivers/time"][:]
    expected = zip(*(solution(at, times, exact.ricker(frequency, 1.5 / frequency)) for at in points), strict=True)
    return max(
        misfit(trace, wanted) * min(1, np.linalg.norm(wanted) / (0.3 * max(map(np.linalg.norm, all_wanted))))
        for traces, all_wanted in zip(found, expected, strict=True)
        for trace, wanted in zip(traces, all_wanted, strict=True)
    )


@pytest.mark.heavy
@pytest.mark.parametrize(("kind", "order"), [("dipole", None), ("dipole", 4), ("current", None), ("moment", None)])
def test_accuracy_meets_its_error_on_bricks(anywhere, kind, order):
    long_test(kind != "dipole" and anywhere.device == "cpu")
    assert worst_error(anywhere, kind, 4, {"accuracy": {}} | ({"order": order} if order else {})) < 0.01


def test_a_receiver_in_a_dipoles_row_of_given_bricks(anywhere):
    mesh = box([1.5, 1.5], [12, 12], [-1.5, -1.5]) | {"shape": "hex"}
    assert worst_error(anywhere, "dipole", 5, {"order": 7, "mesh": mesh}) < 0.01


def test_accuracy_meets_its_error_at_the_corners_of_triangles(anywhere):
    points = SOURCE[:2] + 1.1 * np.array([[np.cos(angle), np.sin(angle)] for angle in range(6)])
    inside = points + 0.004  # on a vertex, several cells would share a receiver
    marks = "".join(f"Point({i + 9}) = {{{x}, {y}, 0}};\n" for i, (x, y) in enumerate(points))
    anywhere.write("m.geo", f"{OCC}Rectangle(1) = {{-1.5, -1.5, 0, 3, 3}};\n{marks}Point{{9:14}} In Surface{{1}};\n")
    assert worst_error(anywhere, "monopole", 1.5, {"accuracy": {}, "mesh": {"file": "m.geo"}}, inside) < 0.01


def test_a_resumed_run_keeps_the_degrees_of_its_points(dg):
    """A tone that starts after the first end would ask for all of them."""
    signal = {
        "type": "expression",
        "value": "exp(-((t - 0.01) / 0.002)^2) + sin(9500 * t) * exp(-((t - 0.04) / 0.003)^2)",
    }
    mesh = box([1, 1], [8, 8]) | {"shape": "hex"}
    case = small_case(2, order=6, mesh=mesh, accuracy={}, checkpoint={"every": 1e6}, time={"end": 0.02})
    case["sources"][0]["signal"] = signal

    def degrees(directory):
        with h5py.File(directory / "checkpoint.h5") as file:
            return set(file["point_degrees"][:])

    dg.call("run", dg.case(case), "--device", "cpu", "--output", "out")
    assert degrees(resume(dg, case, "--set", "time.end=0.05").directory) == {4}
    assert degrees(dg.run(case | {"time": {"end": 0.05}}).directory) == {6}
