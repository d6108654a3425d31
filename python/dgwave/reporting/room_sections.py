"""Impedance walls against their targets, and a room's responses."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ..rooms import ROOM_FIGURES
from .page import Page, label, new_figure
from .signals import legend_beside, spread, thinned

MOST_WALLS, MOST_RECEIVERS, MOST_TABLES, MOST_BANDS = 36, 4, 24, 10
COLUMNS = 3


def frequency_axis(axes: Axes, low: float, high: float) -> None:
    axes.set(xscale="log", xlim=(low, high), xlabel="frequency (Hz)")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)


def add_model(page: Page, model: dict[str, Any] | None) -> None:
    if not model:
        return
    page.heading("The model and its mesh")
    page.text(
        "Of {triangles:,} triangles, {dropped_triangles:,} were too narrow to keep. Features under {tolerance:.3g} m "
        "went, {closed_area:.3g} m² of gaps were closed, and no vertex of a wall lies over {largest_shift:.2g} m from "
        "the model. The volume is {mesh_volume:.5g} m³, and {model_volume:.5g} m³ in the model.".format(**model)
    )
    keys = ("drawn_area", "model_area", "mesh_area")
    rows = [(row["name"], *(round(row[key], 3) for key in keys)) for row in model["materials"]]
    page.table(rows, ("material", "drawn (m²)", "facing the space (m²)", "in the mesh (m²)"))


def add_walls(page: Page, walls: list[dict[str, Any]]) -> None:
    if not walls:
        return
    page.heading("Impedance walls")
    page.figure(
        wall_figure(walls[:MOST_WALLS]),
        "Random-incidence absorption: what the case asks for, and the passive wall that ran.",
    )
    rows = [(w["group"], w["material"], w["poles"], f"{np.abs(w['fit'] - w['target']).max():.1e}") for w in walls]
    page.table(rows, ("wall", "fluid", "poles", "largest error of the reflection coefficient"))


def wall_figure(walls: list[dict[str, Any]]) -> Figure:
    rows = -(-len(walls) // COLUMNS)
    figure = new_figure(2.1 * rows + 0.2)
    for number, wall in enumerate(walls):
        axes = figure.add_subplot(rows, COLUMNS, number + 1)
        frequencies = wall["frequency"]
        if "table" in wall:
            axes.plot(*wall["table"].T, "o", color="C1", markersize=4, label="table")
        else:
            axes.plot(frequencies, wall["target_absorption"], color="C1", linewidth=3, alpha=0.6, label="target")
        axes.plot(frequencies, wall["fit_absorption"], color="C0", label="fit")
        frequency_axis(axes, frequencies[-1] / 50, frequencies[-1])
        axes.set(title=label(wall["group"]), ylim=(0, 1.05))
        axes.legend(fontsize=8)
    return figure


def add_room(page: Page, run: xr.Dataset) -> None:
    if "response" not in run:
        return
    few = run.isel(receiver=spread(run.sizes["receiver"], MOST_RECEIVERS))
    page.heading("Room")
    page.figure(response_figure(few["response"]), "Impulse responses, relative to the source's free field at 1 m.")
    if few["response"].values.any():
        page.figure(transfer_figure(few["response"]), "Transfer functions: the Fourier transforms of those responses.")
    if "decay" not in run:
        return
    page.figure(decay_figure(few["decay"]), "Decay curves: the energy still to come in each band.")
    names = [name for name in ROOM_FIGURES if name in run]
    header = ["band (Hz)", *(label(name, run[name].attrs["units"].strip("1")) for name in names)]
    tables = [(f"At {name}:", run[names].sel(receiver=name)) for name in run["receiver"].values[:MOST_TABLES]]
    if run.sizes["receiver"] > 1:
        tables.insert(0, ("The mean over the receivers:", run[names].mean("receiver")))
    for title, figures in tables:
        columns = [figures[name].values.round(3).tolist() for name in names]
        page.text(title)
        page.table(zip(run["band"].values.tolist(), *columns, strict=True), header)
    page.text("room/metrics.csv has every receiver. The warnings say why a cell is empty.")


def response_figure(responses: xr.DataArray) -> Figure:
    figure = new_figure(1.3 * len(responses) + 0.6)
    panels = figure.subplots(len(responses), sharex=True, squeeze=False)[:, 0]
    for axes, response in zip(panels, responses, strict=True):
        axes.plot(*thinned(response["response_time"].values, response.values), linewidth=0.6)
        axes.set(title=label(response["receiver"].item()))
        axes.margins(x=0)
    panels[-1].set_xlabel("t (s)")
    return figure


def transfer_figure(responses: xr.DataArray) -> Figure:
    times = responses["response_time"].values
    frequencies = np.fft.rfftfreq(4 * len(times), times[1])
    levels = 20 * np.log10(np.maximum(np.abs(np.fft.rfft(responses.values, 4 * len(times))), 1e-30))
    floor = levels.max() - 60
    end = max(np.flatnonzero(levels.max(0) > floor)[-1], 100)
    band = slice(end // 100, end)
    figure = new_figure(3.2)
    axes = figure.subplots()
    for name, level in zip(responses["receiver"].values, levels, strict=True):
        axes.plot(*thinned(frequencies[band], level[band]), linewidth=0.7, label=label(name))
    frequency_axis(axes, *frequencies[band][[0, -1]])
    axes.set(ylabel="dB re the free field at 1 m", ylim=(floor, floor + 63))
    legend_beside(axes)
    return figure


def decay_figure(decays: xr.DataArray) -> Figure:
    decays = decays.isel(band=spread(decays.sizes["band"], MOST_BANDS))
    figure = new_figure(3.2)
    panels = figure.subplots(1, len(decays), sharey=True, squeeze=False)[0]
    for axes, curves in zip(panels, decays, strict=True):
        for curve in curves:
            axes.plot(curve["decay_time"].values, curve.values, label=f"{curve['band'].item():g} Hz")
        axes.set(title=label(curves["receiver"].item()), xlabel="t (s)", ylim=(-70, 2))
        axes.margins(x=0)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("dB")
    legend_beside(panels[-1])
    return figure
