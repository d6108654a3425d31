"""Pictures in space: the set-up, and slices of the fields."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .. import vtu
from ..traces import Floats, Indices, fields_of
from .page import WIDTH, label, new_figure

INTERFACE, SOURCE, RECEIVER = -1, -2, -3  # of the cell array `part`; a wall has its place in the summary's `walls`
MARKERS: dict[int, dict[str, Any]] = {
    SOURCE: {"marker": "*", "markersize": 13, "markerfacecolor": "#ffbf00", "label": "source"},
    RECEIVER: {"marker": "v", "markersize": 6, "markerfacecolor": "#00a050", "label": "receiver"},
}
MARKER_EDGE: dict[str, Any] = {"linestyle": "", "markeredgecolor": "black", "markeredgewidth": 0.4}
MOST_MARKERS, MOST_NAMES, MOST_LEGEND_ENTRIES = 2000, 16, 20
SHARP = np.cos(np.radians(25))
THINNEST = 1 / 8  # a picture's sides are stretched to at least this ratio
OBLIQUE = np.array([[0.87, -0.5, 0], [0.27, 0.47, 0.84]])


def sharp_edges(points: Floats, triangles: Indices) -> Indices:
    """The pairs of points along which a surface ends, branches or bends."""
    corners = points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    edges = np.sort(triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
    keys = edges[:, 0] * len(points) + edges[:, 1]
    order = np.argsort(keys)
    _, first, count = np.unique(keys[order], return_index=True, return_counts=True)
    one, other = order[first], order[first + count - 1]
    bent = np.abs((normals[one // 3] * normals[other // 3]).sum(1)) < SHARP
    sharp: Indices = edges[one[bent | (count != 2)]]
    return sharp


def aspect_of(width: float, height: float) -> float:
    """The stretch of the upright axis that keeps a thin domain visible."""
    return float(np.clip(height / width, THINNEST, 1 / THINNEST) * width / height)


class Scene:
    """What setup.vtu holds."""

    def __init__(self, directory: Path, summary: dict[str, Any]) -> None:
        arrays = vtu.read_arrays(directory / "setup.vtu")
        self.dimension: int = summary["dimension"]
        self.points = arrays["Points"][:, : self.dimension]
        self.low, self.high = self.points.min(0), self.points.max(0)
        parts, ends, corners = (arrays[name][:, 0] for name in ("part", "offsets", "connectivity"))
        self.markers = {part: self.points[corners[ends[parts == part] - 1]] for part in MARKERS}
        self.faces = {
            part: corners[ends[parts == part, None] - np.arange(self.dimension, 0, -1)]
            for part in np.unique(parts[parts >= INTERFACE]).tolist()
        }
        self.names = {INTERFACE: "material interface"} | {
            part: f"{wall['group']}: {wall['type']}" for part, wall in enumerate(summary["walls"])
        }

    def planes(self) -> list[dict[str, float]]:
        """Through the first source, or else the middle."""
        point = self.markers[SOURCE][0] if len(self.markers[SOURCE]) else (self.low + self.high) / 2
        return [{"z": point[2]}, {"y": point[1]}] if self.dimension == 3 else [{}]

    def is_thin(self) -> bool:
        extent = self.high - self.low
        return bool(extent.min() < THINNEST * extent.max())

    def figure(self, receivers: list[str]) -> Figure:
        extent = self.high - self.low
        if self.dimension == 2:
            figure = new_figure(np.clip(0.75 * WIDTH * extent[1] / extent[0], 1.5, 5.5) + 0.6)
            views = {"xy": figure.subplots()}
        else:
            figure = new_figure(5.6)
            views = figure.subplot_mosaic([["oblique", "xy"], ["oblique", "xz"]], gridspec_kw={"width_ratios": [3, 2]})
        for name, axes in views.items():
            view = OBLIQUE if name == "oblique" else np.eye(self.dimension)[["xyz".index(axis) for axis in name]]
            self._draw_faces(axes, self.points @ view.T)
            self.draw_markers(axes, view)
            axes.set_aspect(1 if name == "oblique" else aspect_of(*view @ extent))
            axes.autoscale_view()
            if name == "oblique":
                axes.set_axis_off()
            else:
                axes.set(xlabel=f"{name[0]} (m)", ylabel=f"{name[1]} (m)")
        if len(receivers) <= MOST_NAMES:
            for number, (receiver, at) in enumerate(zip(receivers, self.markers[RECEIVER], strict=False)):
                # Of a line's points, only the ends are named.
                stems = [each.rpartition("_")[0] for each in receivers[max(number - 1, 0) : number + 2]]
                if len(stems) < 3 or len(set(stems)) > 1 or not stems[0]:
                    views["xy"].annotate(label(receiver), at[:2], xytext=(3, 5), textcoords="offset points", size=7)
        handles = [Line2D([], [], color=self._colour(part), label=label(self.names[part])) for part in self.faces]
        markers = [Line2D([], [], **MARKERS[part], **MARKER_EDGE) for part in MARKERS if len(self.markers[part])]
        views["xy"].legend(handles=markers + handles[:MOST_LEGEND_ENTRIES], loc="upper left", bbox_to_anchor=(1.02, 1))
        return figure

    @staticmethod
    def _colour(part: int) -> str:
        return "0.45" if part == INTERFACE else f"C{part % 10}"

    def _draw_faces(self, axes: Axes, projected: Floats) -> None:
        # Named groups go over the default wall, whose edges they share.
        for part, faces in sorted(self.faces.items(), key=lambda each: not self.names[each[0]].startswith("default:")):
            colour = self._colour(part)
            if self.dimension == 3:
                axes.add_collection(
                    PolyCollection(
                        list(projected[faces]),
                        facecolors=colour,
                        linewidths=0,
                        alpha=0.08,
                        antialiaseds=False,
                        rasterized=True,
                    )
                )
            edges = sharp_edges(self.points, faces) if self.dimension == 3 else faces
            axes.add_collection(
                LineCollection(list(projected[edges]), colors=colour, linewidths=1.2, rasterized=len(edges) > 3000)
            )

    def draw_markers(self, axes: Axes, view: Floats, scale: float = 1, plane: dict[str, float] | None = None) -> None:
        """With a plane, only those that lie near it."""
        for part, points in self.markers.items():
            for name, value in (plane or {}).items():
                axis = "xyz".index(name)
                points = points[np.abs(points[:, axis] - value) < 0.02 * (self.high - self.low)[axis]]
            size = MARKERS[part]["markersize"] * scale * (1 if len(points) < 50 else 0.4)
            drawn = points[:: len(points) // MOST_MARKERS + 1] @ view.T
            axes.plot(*drawn.T, **(MARKERS[part] | {"markersize": size}), **MARKER_EDGE)

    def slice_figure(self, cut: xr.Dataset, plane: dict[str, float]) -> Figure:
        """The strongest component of the first quantity, at each of the cut's times."""
        names = fields_of(cut)
        name = max((each for each in names if each[0] == names[0][0]), key=lambda each: float(abs(cut[each]).max()))
        return self._pictures({f"t = {float(frame['time']):.4g} s": frame for frame in cut[name]}, plane, signed=True)

    def map_figure(self, cut: xr.Dataset, plane: dict[str, float]) -> Figure:
        """The magnitude of the first quantity at each frequency, or each of the peaks."""
        if "frequency" not in cut.dims:
            return self._pictures({str(name): frames[0] for name, frames in cut.items()}, plane, signed=False)
        first = str(next(iter(cut)))
        parts = cut[[name for name in cut if str(name)[0] == first[0]]].to_array()
        norms = ((abs(parts) ** 2).sum("variable", skipna=False) ** 0.5).rename(first[0]).assign_attrs(cut[first].attrs)
        return self._pictures({f"{float(frame['frequency']):.6g} Hz": frame for frame in norms}, plane, signed=False)

    def _pictures(self, frames: dict[str, xr.DataArray], plane: dict[str, float], signed: bool) -> Figure:
        first = next(iter(frames.values()))
        up, across = (first[axis] for axis in first.dims)
        bounds = [edge for x in (across.values, up.values) for edge in (1.5 * x[0] - x[1] / 2, 1.5 * x[-1] - x[-2] / 2)]
        aspect = aspect_of(bounds[1] - bounds[0], bounds[3] - bounds[2])
        ratio = aspect * (bounds[3] - bounds[2]) / (bounds[1] - bounds[0])
        columns = min(3 if ratio > 0.3 else 2, len(frames))
        rows = -(-len(frames) // columns)
        figure = new_figure(rows * (np.clip(0.72 * WIDTH / columns * ratio, 0.6, 4) + 0.65))
        view = np.eye(self.dimension)[["xyz".index(str(axis.name)) for axis in (across, up)]]
        for number, (title, frame) in enumerate(frames.items()):
            axes = figure.add_subplot(rows, columns, number + 1, facecolor="0.8")
            sizes = np.abs(frame.values[np.isfinite(frame.values)])
            limit = (np.percentile(sizes, 99.5) if sizes.size else 0) or 1
            colours, least = ("RdBu_r", -limit) if signed else ("magma", 0)
            image = axes.imshow(
                frame.values, cmap=colours, vmin=least, vmax=limit, origin="lower", extent=tuple(bounds)
            )
            axes.set_aspect(aspect)
            axes.autoscale(False)
            if self.dimension == 2 and INTERFACE in self.faces:
                lines = list(self.points[self.faces[INTERFACE]])
                axes.add_collection(LineCollection(lines, colors="0.3", linewidths=0.5, rasterized=True))
            self.draw_markers(axes, view, 0.7, plane)
            axes.set(title=title, xlabel=f"{across.name} (m)", ylabel=f"{up.name} (m)")
            bar = axes.inset_axes((1.03, 0, 0.04, 1))
            figure.colorbar(image, cax=bar, label=label(frame.name, frame.attrs["units"]))
        return figure
