"""A survey's gathers, and maps of ground motion."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..traces import fields_of
from .page import Page, label, new_figure
from .scene import Scene
from .signals import MOST_IMAGE_ROWS, spread

MOST_GATHERS, FEW_RECEIVERS = 4, 8


def add_gathers(page: Page, survey: xr.Dataset) -> None:
    names = fields_of(survey)
    field = max((survey[name] for name in names if name[0] == names[0][0]), key=lambda each: float(abs(each).max()))
    page.heading("Gathers")
    scale = " Each trace is scaled to its own peak, and the colours are clipped at a third of that."
    if survey.sizes["receiver"] > FEW_RECEIVERS:
        page.figure(gather_figure(field, "shot", "receiver"), f"Shot gathers of {field.name}." + scale)
    page.figure(
        gather_figure(field, "receiver", "shot"),
        f"{field.name} at a few receivers, over the shots. Where they move with the source, that is a common-offset "
        "section or a B-scan." + scale,
    )


def gather_figure(field: xr.DataArray, fixed: str, along: str) -> Figure:
    chosen = field.isel({fixed: spread(field.sizes[fixed], MOST_GATHERS)}).transpose(fixed, "time", along)
    figure = new_figure(4.5)
    panels = figure.subplots(1, len(chosen), sharey=True, squeeze=False)[0]
    for axes, gather in zip(panels, chosen, strict=True):
        draw_gather(axes, gather, along)
        axes.set(title=f"{fixed} {label(gather[fixed].item())}", xlabel=along)
    panels[0].set_ylabel("t (s)")
    return figure


def draw_gather(axes: Axes, gather: xr.DataArray, along: str) -> None:
    values, times, count = gather.values, gather["time"].values, gather.sizes[along]
    values = values[:, spread(count, MOST_IMAGE_ROWS)]
    peaks = np.abs(values).max(0)
    extent = (-0.5, count - 0.5, times[-1], times[0])
    axes.imshow(
        values / np.where(peaks > 0, peaks, 1), cmap="Greys", vmin=-0.33, vmax=0.33, aspect="auto", extent=extent
    )
    ticks = spread(count, 3)
    axes.set(xticks=ticks, xticklabels=[label(name) for name in gather[along].values[ticks].tolist()])


def add_ground_motion(page: Page, run: xr.Dataset, scene: Scene) -> None:
    if "pgv" not in run:
        return
    page.heading("Ground motion")
    figure = new_figure(4.2 if "map_y" in run.dims else 2.6)
    for axes, name in zip(figure.subplots(1, 2), ("pgv", "pga"), strict=True):
        peaks, title = run[name + "_horizontal"], label(name.upper(), run[name].attrs["units"])
        axes.set_xlabel("x (m)")
        if "map_y" not in run.dims:
            axes.plot(run["map_x"], peaks)
            axes.set_ylabel(title)
            continue
        image = axes.pcolormesh(run["map_x"], run["map_y"], peaks, cmap="magma", shading="nearest", rasterized=True)
        heights = run["map_elevation"]
        if min(heights.shape) > 1 and heights.max() - heights.min() > 1e-4 * np.ptp(run["map_x"].values):
            axes.contour(run["map_x"], run["map_y"], heights, colors="white", linewidths=0.4, alpha=0.6)
        scene.draw_markers(axes, np.eye(3)[:2], 0.8)
        axes.set(ylabel="y (m)", aspect=1)
        figure.colorbar(image, label=title)
    page.figure(figure, "The peaks of the ground's horizontal velocity and acceleration. Lines show any terrain.")
