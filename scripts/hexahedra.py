"""The constants of quadrilaterals and hexahedra, by Bloch analysis of a lattice of unit bricks with c = 1.

    penalties   the work that each pair of penalties takes, for solver/element/hex_element.cpp
    rates       the stable steps with the chosen pairs, for the same file
    errors      the errors along an axis, for solver/element/error_model.cpp
    polynomials the most that a polynomial of its own could lengthen each equation's step
    shifts      the least shifts at which nothing grows in a solid's PML, for solver/pml/profile.hpp

Work is node-stages a cubic wavelength and period, for an error of 0.5% after ten periods along an axis.
"""

import sys
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import interpolate, linalg, optimize, special

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Penalties = tuple[float, float]  # on the jumps of forces and of flows, as parts of the upwind flux's

# Polynomial::hex in solver/time/runge_kutta.cpp, and RungeKutta::real_radius.
FACTORS = [
    (0.28103658137466647, 0.030699385849637453),
    (-0.10741794962734366, 0.016928924791913363),
    (0.14017120459757249, 0.007526974746946271),
    (0.23695123437891508, 0.009791881667054393),
    (0.07555538379963449, 0.02510378581970932),
    (0.12486769589142704, 0.003915595357422386),
    (0.11464343085803425, 0.010227385162397212),
    (0.13419241872709492, 0.005188721117920525),
]
RADIUS = 16.5
CHOSEN = {"acoustics": (0.6, 1.6), "maxwell": (1.0, 1.0), "elastic": (1.15, 0.9)}


@dataclass
class Equation:
    """Q q_t + A_d dq/dx_d = 0. Along each axis A pairs forces with flows: (force, flow, sign, impedance)."""

    inverse_q: Floats
    pairs: list[list[tuple[int, int, int, float]]]
    odd: list[list[bool]]  # [field][axis]: whether a mirror across that axis changes its sign


def equation_of(name: str, dim: int, shear_speed: float = 0.577) -> Equation:
    axes = range(dim)
    vector = [[axis == i for axis in axes] for i in axes]
    if name == "acoustics":
        return Equation(np.eye(dim + 1), [[(0, 1 + axis, 1, 1.0)] for axis in axes], [[False] * dim, *vector])
    if name == "maxwell":
        pairs = [[((a + 1) % 3, 3 + (a + 2) % 3, 1, 1.0), ((a + 2) % 3, 3 + (a + 1) % 3, -1, 1.0)] for a in axes]
        return Equation(np.eye(6), pairs, vector + [[not each for each in row] for row in vector])
    stresses = [(i, i) for i in axes] + [(i, j) for i in axes for j in range(i + 1, dim)]
    mu = shear_speed**2
    inverse_q = np.diag([1] * dim + [2 * mu if i == j else mu for i, j in stresses])
    inverse_q[dim : 2 * dim, dim : 2 * dim] += 1 - 2 * mu
    pairs = [
        [(dim + stresses.index((min(a, i), max(a, i))), i, -1, 1.0 if i == a else shear_speed) for i in axes]
        for a in axes
    ]
    return Equation(inverse_q, pairs, vector + [[(a == i) != (a == j) for a in axes] for i, j in stresses])


def lagrange(nodes: Floats, at: Floats, derivative: int = 0) -> Floats:
    return np.asarray(interpolate.KroghInterpolator(nodes, np.eye(len(nodes))).derivative(at, derivative))


@cache
def lobatto(order: int) -> tuple[Floats, Floats]:
    """The nodes on [0, 1], and the roots of their weights."""
    nodes = np.r_[-1, special.roots_jacobi(order - 1, 1, 1)[0] if order > 1 else [], 1]
    return (nodes + 1) / 2, 1 / np.abs(special.eval_legendre(order, nodes)) / np.sqrt(order * (order + 1))


def line(order: int, phase: complex) -> tuple[Complexes, Complexes]:
    """The central derivative and half the squared jump, where the next brick has `phase` times the fields."""
    nodes, roots = lobatto(order)
    derivative = roots[:, None] * lagrange(nodes, nodes, 1) / roots
    first, last = np.eye(order + 1)[[0, -1]] / roots
    jump, across = last - phase * first, phase * np.outer(last, first) / 2
    central = (derivative - derivative.T) / 2 + across - across.conj().T
    return central, np.asarray(np.outer(jump.conj(), jump) / 2, np.complex128)


def spectrum(
    equation: Equation,
    order: int,
    penalties: Penalties,
    slopes: tuple[float, ...],
    pml: tuple[float, float] | None = None,
) -> Complexes:
    """At phases of 0 and pi, which also stand for mirroring walls. There even and odd fields separate.

    `pml` is the rate and the shift of a stretch along the first axis.
    """
    eye, fields = np.eye(order + 1), range(len(equation.odd))
    halves, root = [linalg.orth(eye + eye[::-1]), linalg.orth(eye - eye[::-1])], linalg.sqrtm(equation.inverse_q).real
    found = []
    for choice in product(*[product((1, -1), (0, 1)) if slope else [(1, 0)] for slope in slopes]):
        if all(slopes) and not pml and list(choice) != sorted(choice):
            continue  # the axes are alike
        bases = [
            [
                halves[parity ^ odd] if slope else eye[:, :1]
                for (_, parity), odd, slope in zip(choice, row, slopes, strict=True)
            ]
            for row in equation.odd
        ]
        starts = np.cumsum([0] + [np.prod([each.shape[1] for each in row]) for row in bases])
        terms = np.zeros((len(slopes), starts[-1], starts[-1]))
        for axis, ((phase, _), slope) in enumerate(zip(choice, slopes, strict=True)):
            central, jumps = (slope * part.real for part in line(order, phase))
            coupling, penalty = np.zeros((2, len(fields), len(fields)))
            for force, flow, sign, impedance in equation.pairs[axis]:
                coupling[force, flow] = coupling[flow, force] = sign
                penalty[force, force], penalty[flow, flow] = penalties[0] / impedance, penalties[1] * impedance
            coupling, penalty = root @ coupling @ root, root @ penalty @ root
            for i, j in product(fields, fields):
                along = coupling[i, j] * central + penalty[i, j] * jumps
                factors = [
                    a.T @ (along if k == axis else eye) @ b
                    for k, (a, b) in enumerate(zip(bases[i], bases[j], strict=True))
                ]
                terms[axis, starts[i] : starts[i + 1], starts[j] : starts[j + 1]] = -reduce(np.kron, factors)
        matrix, identity = terms.sum(0), np.eye(starts[-1])
        if pml:
            matrix = np.block([[matrix, -identity], [pml[0] * terms[0], -sum(pml) * identity]])
        found.append(np.linalg.eigvals(matrix))
    return np.concatenate(found)


def stable_step(eigenvalues: Complexes) -> float:
    low, high = 0.0, 50 / np.abs(eigenvalues).max()
    for _ in range(20):
        z = (step := (low + high) / 2) * eigenvalues
        gain = np.abs(np.prod([1 + b * z + c * z * z for b, c in FACTORS], axis=0)).max()
        low, high = (step, high) if gain <= 1 + 1e-7 else (low, step)
    return low


def axis_error(order: int, penalties: Penalties, size: float, periods: float) -> float:
    """Of a travelling wave, on bricks of `size` wavelengths, with no error in time."""
    wavenumber, (nodes, roots) = 2 * np.pi * size, lobatto(order)
    central, jumps = line(order, np.exp(1j * wavenumber))
    rates = -np.block([[penalties[0] * jumps, central], [central, penalties[1] * jumps]])
    wave = linalg.expm(rates * periods / size) @ np.tile(roots * np.exp(1j * wavenumber * nodes), 2)
    points, weights = special.roots_legendre(order + 4)
    found = lagrange(nodes, (points + 1) / 2) @ (wave.reshape(2, -1) / roots).T
    exact = np.exp(1j * (wavenumber * (points + 1) / 2 - 2 * np.pi * periods))
    return float(np.sqrt(weights @ (np.abs(found - exact[:, None]) ** 2).mean(1) / 2))


def size_for(error: float, order: int, penalties: Penalties, periods: float) -> float:
    return float(
        optimize.brentq(
            lambda size: np.log(axis_error(order, penalties, size, periods) / error), 2e-4 * order**3, order / 3
        )
    )


def print_penalties() -> None:
    order, tried = 5, (0.4, 0.6, 0.8, 0.9, 1.0, 1.15, 1.3, 1.6)
    for name in CHOSEN:
        for penalties in product(tried, tried):
            step = stable_step(spectrum(equation_of(name, 3), order, penalties, (1, 1, 1)))
            size = size_for(0.005, order, penalties, 10)
            work = (order + 1) ** 3 * 2 * len(FACTORS) / step / size**4
            print(f"{name} {penalties}: step {step:.4f}, size {size:.3f}, work {work:.0f}", flush=True)


def print_rates() -> None:
    """Over order x (order + 1), with one, two and three axes equally stiff."""
    for name, penalties in CHOSEN.items():
        equation = equation_of(name, 3)
        for order in range(1, 11):
            slopes = [(1, 0, 0), (1, 1, 0), (1, 1, 1)]
            steps = (stable_step(spectrum(equation, order, penalties, each)) for each in slopes)
            print(name, *(f"{RADIUS / step / order / (order + 1):.3f}" for step in steps), flush=True)


def print_errors() -> None:
    """Order x wavelength / size for 1e-3 after one period, and for 1e-2 after a thousand, with the powers."""
    for name, penalties in CHOSEN.items():
        for order in range(1, 11):
            row = []
            for error, periods in (1e-3, 1), (1e-2, 1000):
                size = size_for(error, order, penalties, periods)
                power = np.log(
                    axis_error(order, penalties, 1.1 * size, periods)
                    / axis_error(order, penalties, size / 1.1, periods)
                )
                row += [order / size, power / np.log(1.21)]
            print(name, order, *(f"{value:.3g}" for value in row), flush=True)


def longest_step(eigenvalues: Complexes) -> float:
    """Of any polynomial of order 4 and that degree, whatever its error, by linear programming."""
    points = np.unique(np.round(eigenvalues[eigenvalues.imag >= 0] / np.abs(eigenvalues).max(), 2))
    turns = np.exp(2j * np.pi * np.arange(16) / 16)[:, None]
    low = high = stable_step(eigenvalues) * np.abs(eigenvalues).max()
    high *= 2
    for _ in range(7):
        z = (step := (low + high) / 2) * points
        taylor = (turns * (1 + z + z**2 / 2 + z**3 / 6 + z**4 / 24)).real.ravel()
        free = np.polynomial.chebyshev.chebvander(1 + 2 * points, 2 * len(FACTORS) - 5) * points[:, None] ** 5  # type: ignore[no-untyped-call]
        basis = linalg.orth(np.vstack([free.real, free.imag]), rcond=1e-15)
        rows = (turns[:, :, None] * (basis[: len(z)] + 1j * basis[len(z) :])).real.reshape(len(taylor), -1)
        found = optimize.linprog(np.zeros(rows.shape[1]), rows, 1.001 - taylor, bounds=(None, None))
        low, high = (step, high) if found.success else (low, step)
    return float(low / np.abs(eigenvalues).max())


def print_polynomials() -> None:
    for name, penalties in CHOSEN.items():
        eigenvalues = spectrum(equation_of(name, 3), 5, penalties, (1, 1, 1))
        print(name, f"{longest_step(eigenvalues) / stable_step(eigenvalues):.2f}", flush=True)


def print_shifts() -> None:
    """As parts of the rate, in 2D, for each rate in P speeds over the edge."""

    def grows(order: int, rate: float, share: float) -> bool:
        found = spectrum(equation_of("elastic", 2), order, CHOSEN["elastic"], (1, 1), (rate, share * rate))
        return bool(found.real.max() > 1e-4)

    for order, rate in product(range(1, 11), (1, 2.5, 5, 12, 30)):
        shares = (0.08, 0.11, 0.14, 0.17, 0.2, 0.25, 0.3, 0.4)
        print(order, rate, next((each for each in shares if not grows(order, rate, each)), "more"), flush=True)


if __name__ == "__main__":
    {
        "penalties": print_penalties,
        "rates": print_rates,
        "errors": print_errors,
        "polynomials": print_polynomials,
        "shifts": print_shifts,
    }[sys.argv[1]]()
