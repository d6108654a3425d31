"""Snapshots on a regular grid in a plane, evaluated from the elements' own polynomials."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from .cells import CellKind, CellMaps
from .errors import InputError
from .results import read_run
from .snapshots import Snapshots
from .stored import AnyPath, is_sweep, read_summary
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

    A 3D run needs the plane, such as `z=1.2`. Snapshots of surfaces need none: they are seen from above. `times` picks
    the nearest snapshots; by default, all. The longer side gets `pixels` points,
    and the shorter at least an eighth as many.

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
    if snapshots.is_surface and (plane or snapshots.dimension == 1):
        raise InputError("these snapshots are of surfaces. Those of a 3D run are seen from above, and take no plane.")
    if len(plane) != snapshots.dimension - 2 or not set(plane) <= set("xyz"):
        raise InputError("a 3D run needs one of x, y and z to place the plane, such as z=1.2, and a 2D run none.")
    wanted = snapshots.times if times is None else np.atleast_1d(times)
    run = read_run(Path(directory))
    end = max(run.attrs["time"], snapshots.times[-1])
    if outside := [time for time in wanted if not monitor and not 0 <= time <= end * (1 + 1e-6)]:
        raise InputError(f"t = {outside[0]:g} s lies outside the run, which goes from 0 to {end:g} s.")
    numbers = [int(np.abs(snapshots.times - time).argmin()) for time in wanted]
    grid = PlaneGrid(*snapshots.cells(), plane, pixels)
    # The receivers may have recorded only some. Results that lack the list have all.
    units = read_summary(Path(directory)).get("fields") or {name: run[name].attrs["units"] for name in fields_of(run)}
    frames: dict[str, list[Floats]] = {} if monitor == "peak" else {name: [] for name in units}
    for number in numbers:
        for name, values in snapshots.fields(number).items():
            if name in frames or monitor == "peak":
                frames.setdefault(name, []).append(grid.sample(values))
    along, unit = ("frequency", "Hz") if monitor == "spectra" else ("time", "s")
    dimensions = (along, *reversed(grid.axes))
    # A vector's norm has the unit of its components.
    attributes = {name[0]: {"units": own} for name, own in units.items()}
    return xr.Dataset(
        {name: (dimensions, np.array(found), attributes[name[0]]) for name, found in frames.items() if found},
        {along: (along, snapshots.times[numbers], {"units": unit})}
        | {axis: (axis, values, {"units": "m"}) for axis, values in grid.axes.items()}
        | {axis: ((), value, {"units": "m"}) for axis, value in plane.items()},
    )


def pixels_in_boxes(low: Floats, high: Floats) -> tuple[Indices, Indices]:
    """Every pair of a box and a pixel whose centre lies in it."""
    first = np.ceil(low - 0.5 - 1e-6).astype(int)
    spans = np.floor(high - 0.5 + 1e-6).astype(int) - first + 1
    sizes = spans.prod(1)
    boxes = np.repeat(np.arange(len(sizes)), sizes)
    row, column = np.divmod(np.arange(len(boxes)) - (sizes.cumsum() - sizes)[boxes], spans[boxes, 0])
    return boxes, first[boxes] + np.column_stack([column, row])


def cut_by(plane: dict[str, float], points: Floats, cells: Indices) -> Indices:
    for name, value in plane.items():
        along = points[cells, "xyz".index(name)]
        low, high = along.min(1), along.max(1)
        cells = cells[(low - 1e-9 * (high - low) <= value) & (value <= high + 1e-9 * (high - low))]
    return cells


class PlaneGrid:
    """Pixels' centres, each with its cell's points and their weights."""

    def __init__(self, points: Floats, cells: dict[CellKind, Indices], plane: dict[str, float], pixels: int) -> None:
        cut = {kind: cut_by(plane, points, some) for kind, some in cells.items()}
        self._free = [axis for axis in range(points.shape[1]) if "xyz"[axis] not in plane]
        seen = np.concatenate([points[some.ravel()] for some in cut.values()])[:, self._free]
        if not len(seen) and not plane:
            raise InputError("the snapshots' surfaces are upright, so nothing of them is seen from above.")
        if not len(seen):
            ((name, value),) = plane.items()
            along = points[:, "xyz".index(name)]
            raise InputError(f"{name} = {value} misses the mesh: {along.min():g} to {along.max():g}.")
        self._origin, extent = seen.min(0), np.ptp(seen, 0)
        self.counts = np.maximum(np.rint(pixels * extent / extent.max()).astype(int), max(pixels // 8, 2))
        self._spacing = extent / self.counts
        self.axes = {
            "xyz"[axis]: self._origin[i] + self._spacing[i] * (np.arange(self.counts[i]) + 0.5)
            for i, axis in enumerate(self._free)
        }
        self._parts: list[tuple[Indices, Indices, Floats]] = []
        for kind, some in cut.items():
            if len(some):
                nodes = kind.nodes(points[cells[kind][:100]])
                found, owners, places = self._locate(points[some], nodes, kind, sum(plane.values()))
                self._parts.append((found, some[owners], kind.weights(nodes, places)))

    def _locate(self, points: Floats, nodes: Floats, kind: CellKind, level: float) -> tuple[Indices, Indices, Floats]:
        """The pixels in these cells, [cell, point, axis], each with its cell and its place there."""
        maps, low, high = CellMaps(kind, nodes, points), points.min(1), points.max(1)
        reach = maps.bulges[:, None]
        cells, indices = pixels_in_boxes(
            (low[:, self._free] - reach - self._origin) / self._spacing,
            (high[:, self._free] + reach - self._origin) / self._spacing,
        )
        centres = np.full((len(cells), points.shape[2]), level, dtype=float)
        centres[:, self._free] = self._origin + self._spacing * (indices + 0.5)
        places = maps.places(cells, centres)
        shown = ((indices >= 0) & (indices < self.counts)).all(1)
        inside = np.flatnonzero((kind.heights(places).min(1) > -1e-6) & shown)
        pixels, first = np.unique(indices[inside] @ [1, self.counts[0]], return_index=True)
        return pixels, cells[inside[first]], places[inside[first]]

    def sample(self, values: Floats) -> Floats:
        """From [point] to [row, column]."""
        picture = np.full(self.counts.prod(), np.nan, np.result_type(values, float))
        for pixels, points, weights in self._parts:
            picture[pixels] = np.einsum("pn,pn->p", weights, values[points])
        return picture.reshape(self.counts[::-1])
