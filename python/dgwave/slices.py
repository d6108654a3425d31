"""Snapshots on a regular grid in a plane, evaluated from the elements' own polynomials."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from .errors import InputError
from .results import read_run
from .snapshots import Snapshots
from .stored import AnyPath, is_sweep
from .traces import Floats, Indices, fields_of


def load_slice(
    directory: AnyPath, *, times: Sequence[float] | float | None = None, pixels: int = 300, **plane: float
) -> xr.Dataset:
    """The stored fields over `time` and a plane's two axes, with NaN outside the mesh.

    A 3D run needs the plane, such as `z=1.2`. `times` picks the nearest snapshots; by default, all. The longer side
    gets `pixels` points, and the shorter at least an eighth as many.
    """
    if is_sweep(Path(directory)):
        raise InputError(f"{directory} holds a sweep. Name one member, such as {Path(directory) / 'members/0000'}.")
    snapshots = Snapshots(Path(directory))
    if not len(snapshots.times):
        raise InputError(f"{directory} has no snapshots. The case's `output.snapshots` asks for them.")
    if len(plane) != snapshots.dimension - 2 or not set(plane) <= set("xyz"):
        raise InputError("a 3D run needs one of x, y and z to place the plane, such as z=1.2, and a 2D run none.")
    wanted = snapshots.times if times is None else np.atleast_1d(times)
    run = read_run(Path(directory))
    end = max(run.attrs["time"], snapshots.times[-1])
    if outside := [time for time in wanted if not 0 <= time <= end * (1 + 1e-6)]:
        raise InputError(f"t = {outside[0]:g} s lies outside the run, which goes from 0 to {end:g} s.")
    numbers = [int(np.abs(snapshots.times - time).argmin()) for time in wanted]
    grid = PlaneGrid(snapshots.points(), snapshots.order, plane, pixels)
    frames: dict[str, list[Floats]] = {name: [] for name in fields_of(run)}
    for number in numbers:
        for name, values in snapshots.fields(number).items():
            if name in frames:
                frames[name].append(grid.sample(values))
    dimensions = ("time", *reversed(grid.axes))
    return xr.Dataset(
        {name: (dimensions, np.array(found), run[name].attrs) for name, found in frames.items() if found},
        {"time": ("time", snapshots.times[numbers], {"units": "s"})}
        | {axis: (axis, values, {"units": "m"}) for axis, values in grid.axes.items()}
        | {axis: ((), value, {"units": "m"}) for axis, value in plane.items()},
    )


def barycentric(corners: Floats, cells: Indices, points: Floats) -> Floats:
    """Of each point in its cell, [point, corner]. `corners` is [cell, corner, axis]."""
    inverses = np.linalg.inv(corners[:, 1:] - corners[:, :1])
    rest = np.einsum("pa,pac->pc", points - corners[cells, 0], inverses[cells])
    return np.column_stack([1 - rest.sum(1), rest])


def lagrange_weights(nodes: Floats, order: int, places: Floats) -> Floats:
    """Silvester's form of the basis at equispaced `nodes`: [place, node]. Both are barycentric."""
    factors = np.ones((*places.shape, order + 1))
    for degree in range(order):
        factors[..., degree + 1] = factors[..., degree] * (order * places - degree) / (degree + 1)
    weights = np.ones((len(places), len(nodes)))
    for corner, degrees in enumerate(np.rint(order * nodes).astype(int).T):
        weights *= factors[:, corner, degrees]
    return weights


class PlaneGrid:
    """Pixels' centres, each with its cell and the weights of that cell's points."""

    def __init__(self, points: Floats, order: int, plane: dict[str, float], pixels: int) -> None:
        dimension = points.shape[2]
        corners = points[:, : dimension + 1]
        nodes = barycentric(corners[:1], np.zeros(points.shape[1], dtype=int), points[0])
        low, high = corners.min(1), corners.max(1)
        cut = np.ones(len(corners), dtype=bool)
        for name, value in plane.items():
            axis = "xyz".index(name)
            slack = 1e-9 * (high[:, axis] - low[:, axis])
            cut = (low[:, axis] - slack <= value) & (value <= high[:, axis] + slack)
            if not cut.any():
                raise InputError(
                    f"{name} = {value} misses the mesh: {low[:, axis].min():g} to {high[:, axis].max():g}."
                )
        corners, low, high = corners[cut], low[cut], high[cut]

        free = [axis for axis in range(dimension) if "xyz"[axis] not in plane]
        origin, extent = low.min(0)[free], (high.max(0) - low.min(0))[free]
        self.counts = np.maximum(np.rint(pixels * extent / extent.max()).astype(int), max(pixels // 8, 2))
        spacing = extent / self.counts
        self.axes = {
            "xyz"[axis]: origin[i] + spacing[i] * (np.arange(self.counts[i]) + 0.5) for i, axis in enumerate(free)
        }

        cells, indices = self._pixels_in_boxes((low[:, free] - origin) / spacing, (high[:, free] - origin) / spacing)
        centres = np.full((len(cells), dimension), sum(plane.values()), dtype=float)
        centres[:, free] = origin + spacing * (indices + 0.5)
        places = barycentric(corners, cells, centres)
        inside = np.flatnonzero(places.min(1) > -1e-8)
        self._pixels, first = np.unique(indices[inside] @ [1, self.counts[0]], return_index=True)
        self._cells = np.flatnonzero(cut)[cells[inside[first]]]
        self._weights = lagrange_weights(nodes, order, places[inside[first]])

    @staticmethod
    def _pixels_in_boxes(low: Floats, high: Floats) -> tuple[Indices, Indices]:
        """Every pair of a box and a pixel whose centre lies in it."""
        first = np.ceil(low - 0.5 - 1e-6).astype(int)
        spans = np.floor(high - 0.5 + 1e-6).astype(int) - first + 1
        sizes = spans.prod(1)
        boxes = np.repeat(np.arange(len(sizes)), sizes)
        row, column = np.divmod(np.arange(len(boxes)) - (sizes.cumsum() - sizes)[boxes], spans[boxes, 0])
        return boxes, first[boxes] + np.column_stack([column, row])

    def sample(self, values: Floats) -> Floats:
        """From [cell, point] to [row, column]."""
        picture = np.full(self.counts.prod(), np.nan)
        picture[self._pixels] = np.einsum("pn,pn->p", self._weights, values[self._cells])
        return picture.reshape(self.counts[::-1])
