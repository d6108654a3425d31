"""VTK's Lagrange cells: where their points lie, their basis, and the place of a point in one.

A place is a point's coordinates in the unit simplex or the unit cube.
"""

import itertools
from typing import NamedTuple

import numpy as np

from .traces import Floats, Indices


class CellKind(NamedTuple):
    hexahedral: bool
    order: int

    def heights(self, places: Floats) -> Floats:
        """Above each face, [place, face]. All are positive inside the cell."""
        return np.column_stack([places, 1 - (places if self.hexahedral else places.sum(1))])

    def weights(self, nodes: Floats, places: Floats) -> Floats:
        """Silvester's form of the basis at equispaced `nodes`: [place, node]."""
        heights = self.heights(places)
        factors = np.ones((*heights.shape, self.order + 1))
        for degree in range(self.order):
            factors[..., degree + 1] = factors[..., degree] * (self.order * heights - degree) / (degree + 1)
        weights = np.ones((len(places), len(nodes)))
        for face, degrees in enumerate(np.rint(self.order * self.heights(nodes)).astype(int).T):
            weights *= factors[:, face, degrees]
        return weights

    def nodes(self, points: Floats) -> Floats:
        """The places of a cell's points. `points` are those of some cells, [cell, point, axis]."""
        if self.hexahedral:
            return cube_nodes(points.shape[2], self.order)
        # Any straight simplex would show them, but all may be curved.
        found = (points - points[:, :1]) @ np.linalg.inv(points[:, 1 : points.shape[2] + 1] - points[:, :1])
        nodes: Floats = np.rint(self.order * np.median(found, 0)) / self.order
        return nodes


def cube_nodes(dimension: int, order: int) -> Floats:
    """Corners, edges, faces and the inside, each with the first axis running fastest. A star runs along its axis."""
    parts = (
        "00 10 11 01 *0 1* *1 0* **"
        if dimension == 2
        else "000 100 110 010 001 101 111 011 *00 1*0 *10 0*0 *01 1*1 *11 0*1 00* 10* 11* 01* "
        "0** 1** *0* *1* **0 **1 ***"
    )
    steps = {"0": [0], "1": [order], "*": list(range(1, order))}
    nodes = [at[::-1] for part in parts.split() for at in itertools.product(*(steps[mark] for mark in part[::-1]))]
    return np.array(nodes) / order


class CellMaps:
    """Of cells of one kind, whose `points` are [cell, point, axis]."""

    def __init__(self, kind: CellKind, nodes: Floats, points: Floats) -> None:
        self._kind, self._nodes, self._points = kind, nodes, points
        design = np.column_stack([np.ones(len(nodes)), nodes])
        affine = np.linalg.pinv(design) @ points
        self._origins, self._inverses = affine[:, 0], np.linalg.inv(affine[:, 1:])
        bulges = np.abs(points - design @ affine).max((1, 2))
        #: How far each departs from an affine map; zero if by rounding alone.
        self.bulges: Floats = np.where(bulges > 1e-6 * np.ptp(points, 1).max(1), bulges, 0)

    def places(self, cells: Indices, positions: Floats) -> Floats:
        """Of each position in its cell; or -1 if none is found."""
        places: Floats = np.einsum("pa,pac->pc", positions - self._origins[cells], self._inverses[cells])
        near = np.flatnonzero((self.bulges[cells] > 0) & (self._kind.heights(places).min(1) > -0.5))
        for piece in np.array_split(near, 1 + len(near) * len(self._nodes) // 2_000_000):
            places[piece] = self._newton(cells[piece], positions[piece], places[piece])
        return places

    def _newton(self, cells: Indices, positions: Floats, places: Floats) -> Floats:
        own, nudge = self._points[cells] - positions[:, None], 1e-6
        found, left = np.full_like(places, -1), np.arange(len(places))
        for _ in range(12):
            reached = np.stack(
                [
                    np.einsum("pn,pna->pa", self._kind.weights(self._nodes, places + shift), own)
                    for shift in nudge * np.eye(places.shape[1] + 1, places.shape[1], -1)
                ],
                1,
            )
            steps = (reached[:, :1] @ np.linalg.pinv((reached[:, 1:] - reached[:, :1]) / nudge))[:, 0]
            done = np.abs(steps).max(1) < 1e-6
            found[left[done]] = (places - steps)[done]
            left, own, places = left[~done], own[~done], np.clip(places - steps, -0.1, 1.1)[~done]
        return found
