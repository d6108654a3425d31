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
    directory: AnyPath,
    *,
    times: Sequence[float] | float | None = None,
    pixels: int = 300,
    monitor: str | None = None,
    **plane: float,
) -> xr.Dataset:
    """The stored fields over `time` and a plane's two axes, with NaN outside the mesh.

    A 3D run needs the plane, such as `z=1.2`. `times` picks the nearest snapshots; by default, all. The longer side
    gets `pixels` points, and the shorter at least an eighth as many.

    With `monitor="spectra"` the fields are complex and over `frequency`, which `times` then picks. With
    `monitor="peak"` they are the largest magnitudes, at one `time`.
    """
    if is_sweep(Path(directory)):
        raise InputError(f"{directory} holds a sweep. Name one member, such as {Path(directory) / 'members/0000'}.")
    if monitor not in (None, "spectra", "peak"):
        raise InputError(f"there is no monitor '{monitor}' to slice. Name 'spectra' or 'peak'.")
    snapshots, kind = Snapshots(Path(directory), monitor), monitor or "snapshots"
    if not len(snapshots.times):
        raise InputError(f"{directory} has no {kind}. The case's `output.{kind}` asks for them.")
    if len(plane) != snapshots.dimension - 2 or not set(plane) <= set("xyz"):
        raise InputError("a 3D run needs one of x, y and z to place the plane, such as z=1.2, and a 2D run none.")
    wanted = snapshots.times if times is None else np.atleast_1d(times)
    run = read_run(Path(directory))
    end = max(run.attrs["time"], snapshots.times[-1])
    if outside := [time for time in wanted if not monitor and not 0 <= time <= end * (1 + 1e-6)]:
        raise InputError(f"t = {outside[0]:g} s lies outside the run, which goes from 0 to {end:g} s.")
    numbers = [int(np.abs(snapshots.times - time).argmin()) for time in wanted]
    grid = PlaneGrid(snapshots.points(), snapshots.order, plane, pixels)
    frames: dict[str, list[Floats]] = {} if monitor == "peak" else {name: [] for name in fields_of(run)}
    for number in numbers:
        for name, values in snapshots.fields(number).items():
            if name in frames or monitor == "peak":
                frames.setdefault(name, []).append(grid.sample(values))
    along, unit = ("frequency", "Hz") if monitor == "spectra" else ("time", "s")
    dimensions = (along, *reversed(grid.axes))
    # A vector's norm has the unit of its components.
    attributes = {name[0]: run[name].attrs for name in fields_of(run)}
    return xr.Dataset(
        {name: (dimensions, np.array(found), attributes[name[0]]) for name, found in frames.items() if found},
        {along: (along, snapshots.times[numbers], {"units": unit})}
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


def unbent(points: Floats, nodes: Floats, order: int, cells: Indices, straight: Floats) -> Floats:
    """The places in curved cells that lie where these would in straight ones; or -1 if none is found."""
    corners, own, places = points[:, : straight.shape[1]], points[cells], straight
    for _ in range(30):
        reached = np.einsum("pn,pna->pa", lagrange_weights(nodes, order, places), own)
        missing = straight - barycentric(corners, cells, reached)
        places = np.clip(places + missing, -0.2, 1.2)
        places[:, 0] = 1 - places[:, 1:].sum(1)
    return np.where(np.abs(missing).max(1, keepdims=True, initial=0) < 1e-5, places, -1)


class PlaneGrid:
    """Pixels' centres, each with its cell and the weights of that cell's points."""

    def __init__(self, points: Floats, order: int, plane: dict[str, float], pixels: int) -> None:
        dimension = points.shape[2]
        corners = points[:, : dimension + 1]
        # Any straight cell would show how the points are laid out, but all may be curved.
        some = np.arange(min(len(points), 100)).repeat(points.shape[1])
        found = barycentric(corners[:100], some, points[:100].reshape(-1, dimension))
        nodes = np.rint(order * np.median(found.reshape(-1, points.shape[1], dimension + 1), 0)) / order
        low, high = points.min(1), points.max(1)
        bulges = np.abs(points - nodes @ corners).max((1, 2))
        curved = bulges > 1e-4 * (high - low).max(1)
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

        reach = (bulges * curved)[cut, None]
        cells, indices = self._pixels_in_boxes(
            (low[:, free] - reach - origin) / spacing, (high[:, free] + reach - origin) / spacing
        )
        centres = np.full((len(cells), dimension), sum(plane.values()), dtype=float)
        centres[:, free] = origin + spacing * (indices + 0.5)
        places = barycentric(corners, cells, centres)
        bent = np.flatnonzero(curved[cut][cells] & (places.min(1) > -0.5))
        places[bent] = unbent(points[cut], nodes, order, cells[bent], places[bent])
        inside = np.flatnonzero((places.min(1) > -1e-8) & ((indices >= 0) & (indices < self.counts)).all(1))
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
        picture = np.full(self.counts.prod(), np.nan, np.result_type(values, float))
        picture[self._pixels] = np.einsum("pn,pn->p", self._weights, values[self._cells])
        return picture.reshape(self.counts[::-1])
