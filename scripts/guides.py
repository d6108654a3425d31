#!/usr/bin/env python3
"""Prints how fast a PML amplifies the waves of a soft layer. The damping in solver/pml/guides.cpp must outweigh that.

A uniform PML turns a real wavenumber k into k exp(i angle). The layer, whose thickness, density and shear speed are
one, lies on a half-space. Both are spectral elements in depth, and the half-space ends in a PML of the same angle.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import eval_legendre, roots_jacobi

Array = NDArray[Any]

LAYER_ORDER = 12
RATES = np.array([0.15, 0.3, 0.6, 1.2, 2.5, 5])  # of the PML, over its shift
ANGLES = np.arcsin(RATES / (RATES + 2))

# Its order, thickness, density, vp and vs.
Element = tuple[int, complex, float, float, float]


def lobatto(order: int) -> tuple[Array, Array]:
    """The weights, and the matrix of derivatives."""
    x = np.r_[-1, roots_jacobi(order - 1, 1, 1)[0], 1]
    top = eval_legendre(order, x)
    derivative = top[:, None] / top / (x[:, None] - x + np.eye(order + 1))
    return 2 / (order * (order + 1) * top**2), derivative - np.diag(derivative.sum(1))


def stiffness_over_mass(elements: list[Element]) -> Array:
    """By power of the wavenumber. The unknowns are the horizontal displacements, then the vertical ones."""
    nodes = sum(element[0] for element in elements) + 1
    mass, stiffness, first = np.zeros(2 * nodes, complex), np.zeros((3, 2 * nodes, 2 * nodes), complex), 0
    for order, thickness, density, vp, vs in elements:
        weights, derivative = lobatto(order)
        w, d = np.diag(weights * thickness / 2), derivative * 2 / thickness
        shear, normal = density * vs**2, density * vp**2
        x, z = (slice(start, start + order + 1) for start in (first, nodes + first))
        for part, across, along in ((x, shear, normal), (z, normal, shear)):
            mass[part] += density * w.diagonal()
            stiffness[0, part, part] += across * d.T @ w @ d
            stiffness[2, part, part] += along * w
        coupling = (normal - 2 * shear) * w @ d - shear * d.T @ w
        stiffness[1, x, z] += coupling
        stiffness[1, z, x] += coupling.T
        first += order
    stiffness /= mass[:, None]
    return stiffness


def growth(operator: Array, angle: float) -> float:
    """The fastest among the modes that lie in the layer, as far as they are resolved."""
    fastest = 0.0
    for k in np.geomspace(0.25, 7, 22) * np.exp(1j * angle):
        squares, modes = np.linalg.eig(operator[0] + k * operator[1] + k * k * operator[2])
        frequencies, sizes = np.sqrt(squares), abs(modes).reshape(2, -1, len(squares)).max(0)
        in_layer = sizes[:LAYER_ORDER].max(0) > sizes[LAYER_ORDER:].max(0)
        counts = in_layer & (abs(frequencies) < 25) & (np.angle(frequencies) > -angle - 0.3)
        fastest = max([fastest, *-frequencies[counts].imag])
    return fastest


def main() -> None:
    np.set_printoptions(formatter={"float": "{:.3f}".format})
    print("At rates over the shift of", RATES)
    for vs, density in itertools.product((1.5, 2, 3, 4, 6, 10, 20), (1, 1.5)):
        leak = np.arctanh(1 / (density * vs))
        found = np.zeros(len(ANGLES))
        for vp in (1.5, 1.8, 2, 2.5, 3, 4, 6, 10):
            rock = (density, max(1.8 * vs, vp), vs)
            for i, angle in enumerate(ANGLES):
                corner = (11, 5 * vs * np.exp(-1j * angle), *rock)
                operator = stiffness_over_mass([(LAYER_ORDER, 1, 1, vp, 1), (7, 1.5, *rock), corner])
                found[i] = max(found[i], growth(operator, angle))
        print(f"vs {vs:4}, density {density:3}, leak {leak:.2f}: growth {found}")


if __name__ == "__main__":
    main()
