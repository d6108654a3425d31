"""Media that depend on direction, against Christoffel's waves."""

import laws
import numpy as np
import pytest
from driver import box, long_test, misfit
from exact import C0
from shapes import assert_no_growth, block, noise, point_source

SHALE = {"density": 2, "vp": 2, "vs": 1}
THOMSEN = {"epsilon": 0.25, "delta": -0.05, "gamma": 0.15}
# Becache, Fauqueux and Joly's media III, IV and V, in which a plain PML grows.
UNSTABLE = {
    "III": {"c11": 4, "c22": 20, "c66": 2, "c12": 7.5},
    "IV": {"c11": 10, "c22": 20, "c66": 6, "c12": 2.5},
    "V": {"c11": 30, "c22": 6, "c66": 1.5, "c12": 9.9},
}
CRYSTAL = {"xx": 2, "yy": 3, "zz": 2.4, "xy": 0.8}


def periodic_box(dim, shape):
    mesh = box([1] * dim, [2] * dim) | {"shape": shape}
    pairs = {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in "xyz"[:dim]}
    return {"mesh": mesh, "boundaries": pairs, "order": 7 if shape == "hex" or dim == 2 else 6}


def standing(field, vector, omega):
    """Each mode of the wave vector 2 pi (1, -1, 0) starts with its part of `vector`."""
    shape = "cos(2 * pi * (x - y))"
    names = [field + axis for axis in "xyz"[: len(vector)]]
    return {
        "initial": {name: f"{sum(row)} * {shape}" for name, row in zip(names, vector, strict=True)},
        "exact": {
            name: shape + " * (" + " + ".join(f"{a} * cos({w} * t)" for a, w in zip(row, omega, strict=True)) + ")"
            for name, row in zip(names, vector, strict=True)
        },
    }


@pytest.mark.parametrize(
    ("dim", "shape", "given"),
    [(2, "simplex", "thomsen"), (2, "hex", "graded"), (3, "hex", "thomsen"), (3, "simplex", "stiffness")],
)
@pytest.mark.heavy
def test_christoffels_waves_in_a_tilted_solid(anywhere, dim, shape, given, record_property):
    material = SHALE | {"thomsen": THOMSEN | {"axis": [1, 2, 1.5][:dim]}}
    tensor, k = laws.thomsen_tensor(material), 2 * np.pi * np.array([1, -1, 0])
    squares, modes = np.linalg.eigh(np.einsum("ijkl,j,l->ik", tensor, k, k)[:dim, :dim] / 2)
    if given == "stiffness":
        pairs = [(0, 0), (1, 1), (2, 2), (1, 2), (0, 2), (0, 1)]
        entries = {f"c{i + 1}{j + 1}": tensor[pairs[i] + pairs[j]] for i in range(6) for j in range(i, 6)}
        material = {"density": 2, "stiffness": entries}
    if given == "graded":
        material["thomsen"]["epsilon"] = "0.25 + 0 * x"
    case = periodic_box(dim, shape) | standing("v", modes, np.sqrt(squares))
    result = anywhere.run(case | {"equation": "elastic", "materials": {"default": material}, "time": {"end": 0.5}})
    record_property("error", result.summary["error"]["relative_l2"])
    assert result.summary["error"]["relative_l2"] < 2e-3
    assert result.energy[-1] == pytest.approx(result.energy[0], rel=1e-3)
    assert result.energy[0] == pytest.approx(dim / 2, rel=1e-3)


@pytest.mark.parametrize(("dim", "shape"), [(2, "simplex"), (3, "hex")])
def test_the_two_waves_of_a_crystal(anywhere, dim, shape):
    given = CRYSTAL | ({"xz": 0.3, "yz": -0.5} if dim == 3 else {})
    matrix = np.array([[given.get("".join(sorted(a + b)), 0) for a in "xyz"] for b in "xyz"])[:dim, :dim]
    k = 2 * np.pi * np.array([1, -1, 0][:dim])
    squares, modes = np.linalg.eig(np.linalg.solve(matrix, k @ k * np.eye(dim) - np.outer(k, k)))
    case = periodic_box(dim, shape) | standing("E", modes.real, C0 * np.sqrt(abs(squares)))
    case |= {"equation": "maxwell", "materials": {"default": {"permittivity": given}}, "time": {"end": 1.3 / C0}}
    assert anywhere.run(case | ({"polarization": "te"} if dim == 2 else {})).summary["error"]["relative_l2"] < 1e-3


def test_a_crystal_with_poles_and_conduction(anywhere):
    """Along its axes it is three isotropic media."""
    losses = {"conductivity": 2e-3, "debye": {"strength": 0.5, "time": 0.2 / C0}}
    case = periodic_box(2, "hex") | {"equation": "maxwell", "polarization": "te", "initial": {"Ey": "cos(2*pi*x)"}}
    case["mesh"]["box"]["cells"] = [5, 1]
    case |= {"receivers": [{"name": "a", "position": [0.1, 0.2]}], "time": {"end": 3 / C0, "step": 0.02 / C0}}
    found, expected = (
        anywhere.run(case | {"materials": {"default": losses | {"permittivity": each}}}).trace()["Ey"]
        for each in ({"xx": 1.5, "yy": 3}, 3)
    )
    assert misfit(found, expected) < 1e-9


def test_a_stiffness_that_is_isotropic_has_the_same_q(anywhere):
    losses = {"density": 2, "qp": 30, "qs": 15, "frequency": 1}
    case = {"equation": "elastic", "mesh": block(anywhere, [1, 1], 0.3), "boundaries": {"default": "absorbing"}}
    case |= {"sources": [point_source("elastic 2", [0.1, 0.2], 0.6)], "time": {"end": 5, "step": 0.01}}
    case |= {"receivers": [{"name": "a", "position": [-0.6, 0.4]}]}
    found, expected = (
        anywhere.run(case | {"materials": {"default": losses | each}}).vector("a", "v")
        for each in ({"stiffness": {"c11": 8, "c22": 8, "c12": 4, "c66": 2}}, {"vp": 2, "vs": 1})
    )
    assert misfit(found, expected) < 1e-6


def open_square(material, shape, half=1.5):
    electric = "permittivity" in material
    speed, physics = (C0, "te 2") if electric else (1, "elastic 2")
    return ({"equation": "maxwell", "polarization": "te"} if electric else {"equation": "elastic"}) | {
        "order": 4,
        "mesh": box([half] * 2, [round(half / 0.15)] * 2, [-half] * 2) | {"shape": shape},
        "materials": {"default": material},
        "pml": {"thickness": 0.6},
        "sources": [point_source(physics, [0.1, 0.2], 0.6 * speed)],
        "receivers": [{"name": "a", "position": [-0.6, 0.5]}],
        "time": {"end": 5 / speed},
        "output": {"receivers": {"rate": 20 * speed}},
    }


MEDIA = {name: {"density": 4, "stiffness": entries} for name, entries in UNSTABLE.items()}
MEDIA |= {"tilted": SHALE | {"thomsen": THOMSEN | {"axis": [1, 1]}}, "crystal": {"permittivity": CRYSTAL | {"xy": 1.8}}}


@pytest.mark.parametrize("shape", ["hex", "simplex"])
@pytest.mark.parametrize("name", MEDIA)
@pytest.mark.heavy
def test_the_pml_does_not_echo(anywhere, name, shape, record_property):
    long_test((name, shape) != ("tilted", "hex"))
    case, field = open_square(MEDIA[name], shape), "E" if name == "crystal" else "v"
    wide = open_square(MEDIA[name], shape, 5.1) | {"pml": None, "boundaries": {"default": "absorbing"}}
    record_property("echo", echo := misfit(*(anywhere.run(each).vector("a", field) for each in (case, wide))))
    assert echo < 0.01


@pytest.mark.parametrize("crossings", [10, 300])
@pytest.mark.parametrize("shape", ["hex", "simplex"])
@pytest.mark.parametrize("name", MEDIA)
@pytest.mark.heavy
def test_the_pml_does_not_grow(anywhere, name, shape, crossings):
    long_test(crossings > 10 or (name, shape) not in (("III", "hex"), ("crystal", "hex")))
    electric = name == "crystal"
    case = open_square(MEDIA[name], shape, 1.2) | {"order": 3, "precision": "single", "sources": [], "output": {}}
    case |= {
        "initial": noise("te 2" if electric else "elastic 2"),
        "time": {"end": 2 * crossings / (C0 if electric else 1)},
    }
    assert_no_growth(anywhere.run(case))


@pytest.mark.parametrize(
    ("material", "key", "phrase"),
    [
        ({"density": 1, "stiffness": {"c11": 8.7e10, "c12": 7e9}}, "stiffness", "would give energy"),
        ({"density": 1, "vp": 2, "stiffness": UNSTABLE["III"]}, "vp", "either"),
        (SHALE | {"thomsen": {"delta": 2}}, "thomsen", "would give energy"),
        (SHALE | {"thomsen": THOMSEN | {"axis": [1, 0, 1]}}, "thomsen", "out of it"),
        (SHALE | {"vs": 0, "thomsen": THOMSEN}, "thomsen", "a fluid"),
        ({"permittivity": CRYSTAL | {"xy": 3}}, "permittivity", "would give energy"),
        ({"permittivity": CRYSTAL | {"xz": 0.1}}, "permittivity", "couple"),
    ],
)
def test_mistakes(dg, material, key, phrase):
    dg.refuses(open_square(material, "hex"), f"materials.default.{key}", phrase)
