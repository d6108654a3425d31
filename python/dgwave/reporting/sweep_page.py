from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..stored import read_summary
from ..sweeps import FIGURES, parameters_of, read_members
from ..traces import Floats, fields_of
from .page import Page, label, new_figure
from .port_sections import members_figure
from .run_page import add_provenance
from .signals import legend_beside, spread, thinned

MOST_LINES, MOST_BANDS = 200, 6
MOST_PARAMETERS, MOST_RECEIVERS, MOST_CURVES, MOST_ROWS, MOST_ALERTS = 6, 3, 10, 1000, 20


def sweep_page(directory: Path) -> Page:
    members = read_members(directory)
    parameters = parameters_of(members)
    counts = Counter(members["status"].values.tolist())
    completed = members.isel(member=members["status"].values == "completed")
    page = Page(directory.name)
    page.text(
        f"A sweep of {counts.total()} members: " + ", ".join(f"{n} {status}" for status, n in counts.items()) + "."
    )
    add_warnings(page, directory, members)

    if completed.sizes["member"]:
        varying = [key for key in parameters if len(set(members[key].values.tolist())) > 1] or ["member"]
        strongest = strongest_field(completed)
        page.heading("Results against the parameters")
        for key in varying[:MOST_PARAMETERS]:
            others = [other for other in varying if other != key]
            lines = lines_of(completed, key, others)
            joined = 1 < len(lines) <= MOST_LINES and any(len(line) > 1 for line in lines.values())
            page.figure(
                response_figure(completed, measures_of(completed, strongest), key, others, lines),
                f"Against {key}." + " A line joins members that differ in nothing else." * joined,
            )
        if "s" in completed:
            page.heading("S-parameters")
            page.figure(members_figure(completed["s"], settings_of(completed, varying)), "From port 1.")
        if strongest is not None:
            page.heading("Traces")
            page.figure(
                overlay_figure(strongest, varying), f"Up to {MOST_CURVES} members, at up to {MOST_RECEIVERS} receivers."
            )

    page.heading("Members")
    columns = ["member", "status", *parameters, *(key for key in FIGURES if key in members and key != "energy.initial")]
    cells = (values_of(members, key) if key in parameters else members[key].values.tolist() for key in columns)
    page.table(list(zip(*cells, strict=True))[:MOST_ROWS], columns)
    page.text("sweep.csv has every member, with each receiver's peak and RMS.")
    for first in (member_directory(directory, member) for member in completed["member"].values[:1]):
        if first.exists():
            add_provenance(page, first, read_summary(first))
    return page


def member_directory(directory: Path, member: int) -> Path:
    return directory / "members" / f"{member:04}"


def add_warnings(page: Page, directory: Path, members: xr.Dataset) -> None:
    sufferers: dict[str, list[int]] = {}
    for member, status in enumerate(members["status"].values):
        own = member_directory(directory, member)
        messages = []
        if status == "completed" and own.exists():
            messages = read_summary(own)["warnings"]
        elif status == "failed" and (own / "log.txt").exists():
            log = (own / "log.txt").read_text(encoding="utf-8", errors="replace").splitlines()
            messages = [line for line in log if line.startswith("error: ")][-1:]
        for message in messages:
            sufferers.setdefault(message, []).append(member)
    page.heading("Warnings")
    for message in sorted(sufferers, key=lambda each: not each.startswith("error: "))[:MOST_ALERTS]:
        first, *more = sufferers[message]
        page.alert(f"Member {first}{f' and {len(more)} more' if more else ''}: {message}")
    if len(sufferers) > MOST_ALERTS:
        page.text(f"The members' logs hold {len(sufferers) - MOST_ALERTS} more.")
    if not sufferers:
        page.text("None.")


def strongest_field(members: xr.Dataset) -> xr.DataArray | None:
    """Of the first quantity, at a few receivers, and of a survey's first shot."""
    names = fields_of(members)
    if not names:
        return None
    few = members.isel(receiver=spread(members.sizes["receiver"], MOST_RECEIVERS), shot=0, missing_dims="ignore")
    return max((few[name] for name in names if name[0] == names[0][0]), key=lambda field: float(abs(field).max()))


def measures_of(members: xr.Dataset, field: xr.DataArray | None) -> dict[tuple[str, str], Floats]:
    """By their title and their axis' label."""
    measures = {}
    if field is not None:
        for name in ("peak", "RMS"):
            values = members[f"{field.name}.{name.lower()}"].sel(receiver=field["receiver"].values)
            for receiver in values.transpose("receiver", ...):
                quantity = label(f"{name} {field.name}", field.attrs["units"])
                measures[label(receiver["receiver"].item()), quantity] = receiver.values
    if "T20" in members:
        means = (
            members["T20"]
            .mean({"receiver", "shot"} & set(members.dims))
            .dropna("band", how="all")
            .transpose("band", ...)
        )
        for band in means.isel(band=spread(len(means), MOST_BANDS)):
            measures[f"{band['band'].item():g} Hz, the mean of the receivers", "T20 (s)"] = band.values
    if members.sizes.get("resonance"):
        strongest = members["resonance_amplitude"].fillna(-1).argmax("resonance")
        for name, quantity in (("frequency", "frequency (Hz)"), ("q", "Q")):
            found = members[f"resonance_{name}"].isel(resonance=strongest).values
            measures["the strongest resonance", quantity] = np.where(np.isfinite(found), found, np.nan)
    for key in ("error.relative_l2", "energy.final", "seconds.stepping"):
        if key in members:
            measures["", label(key, members[key].attrs.get("units", ""))] = members[key].values
    return measures


def values_of(members: xr.Dataset | xr.DataArray, key: str) -> list[str]:
    """Numbers have digits enough to tell them apart."""
    values = np.asarray(members[key]).tolist()
    numbers = {value for value in values if isinstance(value, float)}
    digits = next(n for n in range(8, 18) if len({f"{value:.{n}g}" for value in numbers}) == len(numbers))
    return [f"{value:.{digits}g}" if value in numbers else str(value) or "as in the case" for value in values]


def settings_of(members: xr.Dataset | xr.DataArray, keys: list[str]) -> list[str]:
    columns = [values_of(members, key) for key in keys]
    return [", ".join(column[i] for column in columns) for i in range(members.sizes["member"])]


def lines_of(members: xr.Dataset, key: str, others: list[str]) -> dict[str, list[int]]:
    """The members that share each setting of the other parameters, along the key."""
    x, settings = members[key].values, settings_of(members, others)
    lines: dict[str, list[int]] = {}
    for member in np.argsort(x, kind="stable").tolist() if x.dtype.kind in "fi" else range(len(x)):
        lines.setdefault(settings[member], []).append(member)
    return lines


def fit_scales(axes: Axes, **data: Floats) -> None:
    for axis, values in data.items():
        if values.dtype.kind == "f" and 0 < 50 * np.fmin.reduce(values) < np.fmax.reduce(values):
            axes.set(**{f"{axis}scale": "log"})


def response_figure(
    members: xr.Dataset,
    measures: dict[tuple[str, str], Floats],
    key: str,
    others: list[str],
    lines: dict[str, list[int]],
) -> Figure:
    x = members[key].values
    if x.dtype.kind not in "fi":
        x = np.array([label(value) for value in values_of(members, key)])
    named = len(lines) <= MOST_CURVES
    columns = min(3, len(measures))
    rows = -(-len(measures) // columns)
    figure = new_figure(2.3 * rows + 0.3)
    for number, ((title, quantity), y) in enumerate(measures.items()):
        axes = figure.add_subplot(rows, columns, number + 1)
        if len(lines) > MOST_LINES:
            axes.plot(x, y, "o", markersize=2, rasterized=True)
        else:
            style: dict[str, Any] = {} if named else {"color": "C0", "alpha": 0.5, "linewidth": 0.6}
            for name, line in lines.items():
                axes.plot(x[line], y[line], "o-", markersize=3.5, label=label(name), rasterized=len(x) > 2000, **style)
        axes.set(title=title, xlabel=label(key, members[key].attrs.get("units", "")), ylabel=quantity)
        fit_scales(axes, x=x, y=y)
        if number == columns - 1 and others and named:
            legend_beside(axes, "\n".join(map(label, others)))
    return figure


def overlay_figure(field: xr.DataArray, parameters: list[str]) -> Figure:
    field = field.isel(member=spread(field.sizes["member"], MOST_CURVES))
    figure = new_figure(2 * field.sizes["receiver"] + 0.6)
    panels = figure.subplots(field.sizes["receiver"], sharex=True, squeeze=False)[:, 0]
    for axes, traces in zip(panels, field.transpose("receiver", "member", "time"), strict=True):
        for name, values in zip(settings_of(field, parameters), traces.values, strict=True):
            axes.plot(*thinned(field["time"].values, values), label=label(name))
        axes.set(title=label(traces["receiver"].item()), ylabel=label(field.name, field.attrs["units"]))
        axes.margins(x=0)
    panels[-1].set_xlabel("t (s)")
    legend_beside(panels[0], "\n".join(map(label, parameters)))
    return figure
