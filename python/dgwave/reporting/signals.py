"""Pictures in time and frequency."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..traces import Floats, evenly_sampled
from .page import label, new_figure

MOST_ROWS, MOST_SPECTRA, MOST_IMAGE_ROWS = 24, 8, 1000
SPECTRUM_RANGE = 70  # dB


def spread(count: int, most: int) -> list[int]:
    """Up to `most` of range(count), evenly, with both ends."""
    return sorted({round(place) for place in np.linspace(0, count - 1, min(count, most))})


def legend_beside(axes: Axes, title: str | None = None) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), title=title, fontsize=8)


def thinned(x: Floats, y: Floats, bins: int = 2000) -> tuple[Floats, Floats]:
    """A long curve's lowest and highest point in each bin, which draw the same picture."""
    width = len(x) // bins
    if width < 4:
        return x, y
    binned = np.pad(y, (0, -len(y) % width), "edge").reshape(-1, width)
    starts = width * np.arange(len(binned))
    kept = np.unique(np.minimum([starts + binned.argmin(1), starts + binned.argmax(1)], len(x) - 1))
    return x[kept], y[kept]


def trace_figure(traces: xr.Dataset) -> Figure:
    """One quantity's components, each receiver scaled to its own peak."""
    names = [str(name) for name in traces.data_vars]
    peaks = np.max([np.abs(traces[name].values).max(1) for name in names], axis=0)
    scaled = {name: traces[name].values / np.where(peaks > 0, peaks, 1)[:, None] for name in names}
    times, receivers = traces["time"].values, [label(name) for name in traces["receiver"].values]
    if len(receivers) > MOST_ROWS:
        return section_figure(times, scaled, receivers)
    figure = new_figure(1 + max(0.42 * len(receivers), 1.6))
    axes = figure.subplots()
    rows = -np.arange(len(receivers))
    for colour, (name, values) in enumerate(scaled.items()):
        for row, trace in zip(rows, values, strict=True):
            axes.plot(*thinned(times, row + 0.48 * trace), color=f"C{colour}", label=None if row else name)
    axes.set(xlabel="t (s)", xlim=times[[0, -1]], ylim=(rows[-1] - 0.6, 0.6), yticks=rows, yticklabels=receivers)
    for row, peak in zip(rows, peaks, strict=True):
        axes.text(
            1.01,
            row,
            f"{peak:.3g} {traces[names[0]].attrs['units']}",
            transform=axes.get_yaxis_transform(),
            va="center",
        )
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=len(names))
    return figure


def section_figure(times: Floats, scaled: dict[str, Floats], receivers: list[str]) -> Figure:
    figure = new_figure(4.5)
    panels = figure.subplots(1, len(scaled), sharey=True, squeeze=False)[0]
    rows, ticks = spread(len(receivers), MOST_IMAGE_ROWS), spread(len(receivers), 12)
    for axes, (name, values) in zip(panels, scaled.items(), strict=True):
        extent = (times[0], times[-1], len(receivers) - 0.5, -0.5)
        axes.imshow(values[rows], cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", extent=extent)
        axes.set(title=name, xlabel="t (s)")
    panels[0].set(yticks=ticks, yticklabels=[receivers[tick] for tick in ticks])
    return figure


def peak_figure(traces: xr.Dataset) -> Figure:
    figure = new_figure(2.4)
    axes = figure.subplots()
    for name, field in traces.data_vars.items():
        axes.plot(*thinned(np.arange(len(field), dtype=float), np.abs(field.values).max(1)), label=name)
    ticks = spread(traces.sizes["receiver"], 8)
    axes.set(xticks=ticks, xticklabels=[label(name) for name in traces["receiver"].values[ticks]])
    axes.set(ylabel=label("peak", field.attrs["units"]), ylim=(0, 1.05 * axes.get_ylim()[1]))
    legend_beside(axes)
    return figure


def spectra(traces: xr.Dataset) -> tuple[Floats, Floats]:
    """Frequencies, and the magnitude [receiver, frequency] of the Fourier transform over all components."""
    even = evenly_sampled(traces)
    count, step = even.sizes["time"], float(even["time"][1] - even["time"][0])
    # A trace that ends before it has died away would smear over all frequencies.
    taper = np.sin(np.pi / 2 * np.minimum(np.linspace(10, 0, count), 1)) ** 2
    power = sum(np.abs(step * np.fft.rfft(even[name].values * taper, 4 * count)) ** 2 for name in even.data_vars)
    return np.fft.rfftfreq(4 * count, step), np.sqrt(power)


def spectrum_figure(traces: xr.Dataset) -> Figure:
    traces = traces.isel(receiver=spread(traces.sizes["receiver"], MOST_SPECTRA))
    frequencies, magnitudes = spectra(traces)
    levels = 20 * np.log10(np.maximum(magnitudes, 1e-300))
    floor = levels.max() - SPECTRUM_RANGE
    band = slice(max(np.flatnonzero(levels.max(0) > floor + 15)[-1] * 5 // 4, 8))
    figure = new_figure(3.2)
    axes = figure.subplots()
    for name, level in zip(traces["receiver"].values, levels, strict=True):
        axes.plot(*thinned(frequencies[band], level[band]), label=label(name))
    unit = next(iter(traces.data_vars.values())).attrs["units"]
    axes.set(xlabel="frequency (Hz)", ylabel=f"dB re 1 {unit} per Hz", ylim=(floor, floor + SPECTRUM_RANGE + 3))
    axes.margins(x=0)
    axes.grid(alpha=0.25)
    legend_beside(axes)
    return figure


def energy_figure(energy: xr.DataArray) -> Figure:
    figure = new_figure(2.6)
    times, values = thinned(energy["energy_time"].values, energy.values)
    linear, logarithmic = figure.subplots(1, 2)
    linear.plot(times, values)
    linear.set(xlabel="t (s)", ylabel=label("energy", energy.attrs["units"]), ylim=(0, 1.05 * values.max()))
    logarithmic.plot(times, 10 * np.log10(np.maximum(values / values.max(), 1e-10)))
    logarithmic.set(xlabel="t (s)", ylabel="dB re its peak")
    return figure
