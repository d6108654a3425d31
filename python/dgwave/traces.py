"""Receivers' traces, as results.h5 holds them."""

from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .stored import common_times, texts_of

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.int64]

# A vector's or tensor's fields share the first letter of their names.
QUANTITIES = {
    "p": "pressure",
    "E": "electric field",
    "H": "magnetic field",
    "v": "velocity",
    "u": "displacement",
    "s": "stress",
}


def read_traces(results: h5py.Group) -> xr.Dataset:
    """A survey's have a first dimension `shot`, with NaN for those that are not completed."""
    receivers = results["receivers"]
    fields = sorted(
        set(receivers) - {"name", "position", "time"}, key=lambda name: (list(QUANTITIES).index(name[0]), name)
    )
    times = common_times(receivers, fields)
    traces = xr.Dataset(
        coords={"receiver": np.array(texts_of(receivers["name"]), dtype=str), "time": ("time", times, {"units": "s"})}
    )
    shots = shot_dimension(results)
    places = {axis: (values, "m") for axis, values in zip("xyz", receivers["position"][()].T, strict=False)}
    places |= {name: (values[()].T, values.attrs["units"]) for name, values in results.get("stations", {}).items()}
    for name, (values, unit) in places.items():
        moves = bool(shots) and bool(np.ptp(values, 1).any())
        kept = values.T if moves or not shots else values[:, 0]
        traces.coords[name] = ((*shots, "receiver") if moves else "receiver", kept, {"units": unit})
    for name in fields:
        values = receivers[name][..., : len(times)] if len(times) else np.empty((traces.sizes["receiver"], 0))
        traces[name] = ((*shots, "receiver", "time"), of_completed(results, values), dict(receivers[name].attrs))
    if shots:
        traces.coords["shot"] = np.arange(len(results["shots/completed"]))
        for axis, values in zip("xyz", results["shots/source_position"][()].T, strict=False):
            traces.coords["source_" + axis] = ("shot", values, {"units": "m"})
    if "origin_time" in results.attrs:
        traces["time"].attrs["origin"] = results.attrs["origin_time"]
    return traces


def shot_dimension(results: h5py.Group) -> tuple[str, ...]:
    return ("shot",) if "shots" in results else ()


def of_completed(results: h5py.Group, values: Floats) -> Floats:
    if "shots" in results:
        values[results["shots/completed"][()] == 0] = np.nan
    return values


def fields_of(dataset: xr.Dataset) -> list[str]:
    return [str(name) for name, variable in dataset.data_vars.items() if "time" in variable.dims]


def interpolated(times: Floats, values: Floats, wanted: Floats) -> Floats:
    """Along the last axis, through the eight nearest samples, as the solver does. NaN past the last."""
    width = min(8, len(times))
    first = np.clip(np.searchsorted(times, wanted) - width // 2, 0, len(times) - width)
    result = np.zeros((*values.shape[:-1], len(wanted)))
    for own in range(width):
        weight = np.ones(len(wanted))
        for other in set(range(width)) - {own}:
            weight *= (wanted - times[first + other]) / (times[first + own] - times[first + other])
        result += weight * values[..., first + own]
    result[..., wanted > times[-1] * (1 + 1e-12)] = np.nan
    return result


def resampled(traces: xr.Dataset, times: Floats) -> xr.Dataset:
    if np.array_equal(traces["time"].values, times):
        return traces
    result = traces.drop_dims("time").assign_coords(time=("time", times, traces["time"].attrs))
    for name in fields_of(traces):
        field = traces[name].transpose(..., "time")
        result[name] = (field.dims, interpolated(traces["time"].values, field.values, times), field.attrs)
    return result


def evenly_sampled(traces: xr.Dataset) -> xr.Dataset:
    """A run that was extended may have changed its step."""
    times = traces["time"].values
    even = np.linspace(times[0], times[-1], len(times))
    return traces if np.allclose(times, even, rtol=1e-12, atol=0) else resampled(traces, even)
