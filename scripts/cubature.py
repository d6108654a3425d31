"""Write solver/element/cubature_table.hpp: positive, interior cubature rules of degree 2N on simplices.

The method is node elimination, after H. Xiao and Z. Gimbutas, "A numerical algorithm for the construction of efficient
quadrature rules in two and higher dimensions", Comput. Math. Appl. 59 (2010): from a rule with points to spare, drop
one that matters little, solve the moment equations of an orthonormal basis again (here by Levenberg-Marquardt), and
repeat while that succeeds. The start is random, and the rule is kept invariant under a group of vertex permutations,
which divides the equations and unknowns by the group's order. Elimination then goes on under ever smaller groups.

A rule is an array with a row s for each orbit: |s|^2 is the orbit's weight and s^2 / |s|^2, shrunk by MARGIN, the
barycentric coordinates of one of its points. So weights are positive and points are inside without any constraint.

It takes no arguments and a few minutes. The search amplifies rounding, so another BLAS may need other seeds in PLAN
to reach the same counts.
"""

from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special

Array = NDArray[np.float64]

MARGIN = 2e-4  # The least barycentric coordinate.
TRIES = 12  # Failed eliminations in a row that end the search under one group.

# (dim, order): the orders of the groups to go through, and the seed that gave the fewest points.
PLAN: dict[tuple[int, int], tuple[tuple[int, ...], int]] = {
    (2, 1): ((3, 1), 0),
    (2, 2): ((3, 1), 0),
    (2, 3): ((3, 1), 0),
    (2, 4): ((3, 1), 0),
    (2, 5): ((3, 1), 0),
    (2, 6): ((3, 1), 0),
    (2, 7): ((3,), 1),
    (2, 8): ((3,), 5),
    (3, 1): ((1,), 0),
    (3, 2): ((1,), 0),
    (3, 3): ((3, 1), 3),
    (3, 4): ((3,), 0),
    (3, 5): ((3,), 1),
    (3, 6): ((3,), 0),
    (3, 7): ((12, 3), 0),
    (3, 8): ((12, 3), 2),
}

HEADER = """\
// Written by scripts/cubature.py; do not edit.
// Cubature rules on the triangle (dim 2) and the tetrahedron (dim 3), exact to degree 2 * order.
// The weights of a rule are positive and sum to 1, and its points are strictly inside.
#pragma once

// clang-format off
namespace dgwave {

// x, y, z: barycentric coordinates 1..dim (z = 0 in 2D).
struct CubaturePoint { int dim, order; double weight, x, y, z; };

// Sorted by dim, then order.
inline constexpr CubaturePoint cubature_table[] = {
"""
FOOTER = "};\n\n}  // namespace dgwave\n// clang-format on\n"


def group(dim: int, size: int) -> NDArray[np.int64]:
    """The group of `size` (1, 3 or 12) rotations of the simplex, as permutations of its vertices."""
    every = permutations(range(dim + 1))
    even = [p for p in every if sum(a > b for i, a in enumerate(p) for b in p[i:]) % 2 == 0]
    return np.array(even[:size])  # The identity comes first, then the other two that fix vertex 0.


@cache
def levels(dim: int, degree: int) -> list[tuple[NDArray[np.int64], ...]]:
    """Index tables for each factor of the Dubiner basis, whose functions are sorted by total degree."""
    tables: list[tuple[NDArray[np.int64], ...]] = []
    totals = [0]
    for k in range(dim):
        rows = sorted((t + n, i, t, n) for i, t in enumerate(totals) for n in range(degree + 1 - t))
        totals = [row[0] for row in rows]
        total, parent, before, own = np.array(rows).T
        (n, alpha), factor = np.unique([own, 2 * before + k], axis=1, return_inverse=True)
        tables.append((total, parent, factor.ravel(), n[:, None], alpha[:, None]))
    return tables


def basis(x: Array, degree: int) -> Array:
    """The orthonormal basis at barycentric points, as [function, value or derivative by a coordinate, point]."""
    jet = np.zeros((1, x.shape[1] + 1, len(x)))
    jet[:, 0] = 1
    for k, (_, parent, factor, n, alpha) in enumerate(levels(x.shape[1] - 1, degree), 1):
        t = x[:, : k + 1].sum(1)
        z = 2 * x[:, k] / t - 1
        scale = np.sqrt((2 * n + alpha + 1) / k) * t ** (n - 1)
        p = scale * special.eval_jacobi(n, alpha, 0, z)
        dp = scale * special.eval_jacobi(np.maximum(n - 1, 0), alpha + 1, 1, z) * (n > 0) * (n + alpha + 1) / 2
        value, jet = jet[parent, 0], jet[parent]
        jet *= (t * p)[factor, None]
        jet[:, 1 : k + 2] += (value * (n * p - (z + 1) * dp)[factor])[:, None]
        jet[:, k + 1] += value * (2 * dp)[factor]
    return jet


def coordinates(s: Array) -> Array:
    return np.asarray(MARGIN + (1 - s.shape[1] * MARGIN) * s**2 / (s**2).sum(1, keepdims=True))


class Moments:
    """The moment equations of the polynomials that a group leaves invariant."""

    def __init__(self, dim: int, degree: int, size: int) -> None:
        self.degree, self.group = degree, group(dim, size)
        total = levels(dim, degree)[-1][0]
        x = np.random.default_rng(0).dirichlet(np.full(dim + 1, 0.7), 2 * (total == degree).sum() // size + 20)
        mean = np.mean([basis(x[:, g], degree)[:, 0] for g in self.group], axis=0)
        blocks = [linalg.svd(mean[total == d], full_matrices=False) for d in range(degree + 1)]
        self.invariants = sparse.block_diag([u[:, sigma > 1e-8].T for u, sigma, _ in blocks], "csr")
        if size == 1:
            self.invariants = sparse.identity(len(total), format="csr")
        self.exact = self.invariants @ (total == 0).astype(float)
        # Projectors on the axes of the rotations and on the centroid, where orbits are shorter.
        turns = np.eye(dim + 1)[self.group[1:]]
        axes = [np.mean([np.linalg.matrix_power(g, k) for k in range(6)], axis=0) for g in turns]
        self.axes = np.unique(axes + [np.eye(dim + 1)[self.group].mean(0)], axis=0)

    def stabilisers(self, s: Array) -> NDArray[np.bool_]:
        return np.asarray(np.abs(s[:, self.group] - s[:, None]).max(2) < 1e-11)

    def projectors(self, s: Array) -> Array:
        """For each orbit, the projector on the changes that keep its length."""
        fixed = self.stabilisers(s)
        turns = np.eye(s.shape[1])[self.group]
        return np.asarray(np.einsum("ng,gij->nij", fixed / fixed.sum(1, keepdims=True), turns))

    def count(self, s: Array) -> int:
        return int((len(self.group) // self.stabilisers(s).sum(1)).sum())

    def expand(self, s: Array, subgroup: NDArray[np.int64]) -> Array:
        """The same rule as orbits of a subgroup."""
        rows = []
        for row in s:
            orbits = [max(map(tuple, image[subgroup].round(12))) for image in row[self.group]]
            _, first, repeats = np.unique(orbits, axis=0, return_index=True, return_counts=True)
            rows.append(row[self.group[first]] * np.sqrt(repeats / len(self.group))[:, None])
        return np.concatenate(rows)

    def evaluate(self, s: Array) -> tuple[Array, Array]:
        """The residual, and its Jacobian as [equation, column of s, orbit]."""
        weight = (s**2).sum(1)
        jet = basis(coordinates(s), self.degree)
        jet = (self.invariants @ jet.reshape(len(jet), -1)).reshape(-1, *jet.shape[1:])
        value, slope = jet[:, :1], (1 - s.shape[1] * MARGIN) * jet[:, 1:]
        radial = (slope * (s.T**2 / weight)).sum(1, keepdims=True)
        return value[:, 0] @ weight - self.exact, 2 * s.T * (value + slope - radial)

    def solve(self, s: Array, tolerance: float = 1e-11) -> tuple[Array, float]:
        """Levenberg-Marquardt until the residual is below `tolerance` or stalls; returns the rule and that norm."""
        keep = self.projectors(s)
        r, jacobian = self.evaluate(s)
        damping, history = 3.0, [float(np.linalg.norm(r))]
        while history[-1] > tolerance and (len(history) < 16 or history[-1] < 0.8 * history[-16]):
            flat = jacobian.reshape(len(r), -1)
            gram = linalg.blas.dsyrk(1.0, np.asfortranarray(flat))
            gram[np.diag_indices(len(r))] += damping * history[-1] + 1e-10
            step = linalg.cho_solve(linalg.cho_factor(gram, check_finite=False), r) @ flat
            trial = np.einsum("nij,nj->ni", keep, s - step.reshape(-1, len(s)).T)
            new = self.evaluate(trial)
            if np.linalg.norm(new[0]) < history[-1]:
                s, (r, jacobian), damping = trial, new, damping / 2
            else:
                damping *= 5
            history.append(float(np.linalg.norm(r)))
        return np.abs(s), history[-1]

    def start(self, rng: np.random.Generator) -> Array:
        """An exact rule with points to spare."""
        width, orbits = self.group.shape[1], 1.5 * len(self.exact) / self.group.shape[1] + 1
        while True:
            s = np.sqrt(rng.dirichlet(np.full(width, 0.9), int(orbits)) / orbits)
            s, error = self.solve(s)
            if error < 1e-11:
                return np.asarray(s)
            orbits *= 1.1

    def eliminate(self, s: Array, rng: np.random.Generator) -> Array:
        """Drop orbits, or shorten them by a move to an axis, least disturbance first, while the rule can be mended."""
        while True:
            count, trials = self.count(s), []
            value = self.invariants @ basis(coordinates(s), self.degree)[:, 0] * (s**2).sum(1)
            for axis in [None, *self.axes] if len(self.group) > 1 else [None]:
                moved = s if axis is None else np.sqrt(s**2 @ axis)
                after = self.invariants @ basis(coordinates(moved), self.degree)[:, 0] * (s**2).sum(1)
                change = np.linalg.norm(value if axis is None else value - after, axis=0)
                trials += [(c * rng.lognormal(0, 0.2), i, axis is None, moved[i]) for i, c in enumerate(change)]
            tries = 0
            for _, i, drop, row in sorted(trials, key=lambda trial: trial[0]):
                trial = np.delete(s, i, 0) if drop else np.vstack([np.delete(s, i, 0), row])
                unknowns = np.einsum("nii", self.projectors(trial)).sum() if len(trial) else 0
                if unknowns < len(self.exact) - 0.5 or self.count(trial) >= count:
                    continue
                trial, error = self.solve(trial)
                if error < 1e-11:
                    s = trial
                    break
                tries += 1
                if tries == TRIES:
                    return s
            else:
                return s


def rule(dim: int, order: int, sizes: tuple[int, ...], seed: int) -> Array:
    """A row for each point: its weight and its barycentric coordinates 1..dim."""
    rng = np.random.default_rng(seed)
    moments = Moments(dim, 2 * order, sizes[0])
    s = moments.eliminate(moments.start(rng), rng)
    for size in sizes[1:]:
        s, moments = moments.expand(s, group(dim, size)), Moments(dim, 2 * order, size)
        s = moments.eliminate(s, rng)
    s, error = moments.solve(s, 0.0)
    if error > 5e-14:
        raise RuntimeError(f"dim {dim}, order {order}: the residual stays at {error:.1e}")
    s = moments.expand(s, group(dim, 1))
    return np.column_stack([(s**2).sum(1) / (s**2).sum(), coordinates(s)[:, 1:]])


def write(rules: dict[tuple[int, int], Array]) -> None:
    lines = [
        f"    {{{dim}, {order}, {', '.join(f'{v:.16e}' for v in [*row, 0.0][:4])}}},\n"
        for (dim, order), rows in sorted(rules.items())
        for row in rows
    ]
    path = Path(__file__).resolve().parent.parent / "solver" / "element" / "cubature_table.hpp"
    partial = path.with_suffix(".partial")
    partial.write_text(HEADER + "".join(lines) + FOOTER)
    partial.replace(path)


def main() -> None:
    rules = {}
    for (dim, order), (sizes, seed) in PLAN.items():
        rules[dim, order] = rule(dim, order, sizes, seed)
        print(f"dim {dim}, order {order}: {len(rules[dim, order])} points", flush=True)
    write(rules)


if __name__ == "__main__":
    main()
