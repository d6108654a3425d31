"""A sweep's collected results."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr

from .errors import InputError
from .monitors import read_far_field, read_power_spectrum, read_resonances
from .ports import read_s_parameters
from .rooms import read_room
from .stored import open_hdf5, texts_of
from .traces import Floats, fields_of, read_traces, resampled

# What sweep.h5 takes from a member's summary.
FIGURES = {
    "elements": "",
    "nodes": "",
    "time_step": "s",
    "steps": "",
    "seconds.stepping": "s",
    "node_stages_per_second": "1/s",
    "energy.initial": "J",
    "energy.final": "J",
    "error.l2": "",
    "error.relative_l2": "",
}
OWN_NAMES = {"member", "entry", "status", "receiver", "time", "shot", *FIGURES}


def read_members(directory: Path) -> xr.Dataset:
    """Everything along one dimension, `member`, whose coordinates are the parameters."""
    if not (directory / "sweep.h5").exists():
        raise InputError(f"{directory} has no sweep.h5 yet. `dgwave sweep --collect` gathers the results so far.")
    with open_hdf5(directory / "sweep.h5") as file:
        statuses = texts_of(file["status"])
        runs = {int(name): read_traces(run) for name, run in file["members"].items()}
        energy_unit = next((run["energy/value"].attrs["units"] for run in file["members"].values()), "J")
        members = stack_traces(runs, len(statuses))
        members.coords["member"] = np.arange(len(statuses))
        members["status"] = ("member", statuses)
        members.coords.update(read_parameters(file["parameters"]))
        for key in (key for key in FIGURES if key in file["figures"]):
            unit = energy_unit if FIGURES[key] == "J" else FIGURES[key]
            members[key] = ("member", file["figures"][key][()], units_attribute(unit))
        rooms = {int(name): read_room(run, curves=False) for name, run in file["members"].items() if "room" in run}
    add_stacked(members, rooms)
    for read in (read_far_field, read_power_spectrum, read_resonances, read_s_parameters):
        add_stacked(members, {member: read(directory / "members" / f"{member:04}") for member in runs})
    return members


def add_stacked(members: xr.Dataset, parts: dict[int, xr.Dataset]) -> None:
    if parts := {member: part for member, part in parts.items() if part}:
        stacked = xr.concat(list(parts.values()), "member", join="outer").assign_coords(member=list(parts))
        shared = [name for name in ("member", "shot", "receiver") if name in stacked.dims]
        members.update(stacked.reindex({name: members[name].values for name in shared}))


def units_attribute(unit: str) -> dict[str, str]:
    return {"units": unit} if unit else {}


def read_parameters(group: h5py.Group) -> dict[str, Any]:
    coordinates = {}
    for key, unit in zip(texts_of(group["key"]), texts_of(group["units"]), strict=True):
        stored = group[key.replace("/", "|")]
        values = stored[()] if stored.dtype.kind == "f" else np.array(texts_of(stored))
        coordinates[key + "_" * (key in OWN_NAMES)] = ("member", values, units_attribute(unit))
    return coordinates


def parameters_of(members: xr.Dataset) -> list[str]:
    return [str(name) for name, values in members.coords.items() if values.dims == ("member",) and name != "member"]


def common_times(all_times: list[Floats]) -> Floats:
    """The longest member's where the others' begin it; else the shortest step, up to the latest end."""
    longest: Floats = max(all_times, key=len, default=np.empty(0))
    if all(np.array_equal(times, longest[: len(times)]) for times in all_times):
        return longest
    end = max(times[-1] for times in all_times)
    step = min(times[-1] / (len(times) - 1) for times in all_times if len(times) > 1)
    return np.linspace(0, float(end), int(np.ceil(end / step - 1e-6)) + 1)


def stack_traces(runs: dict[int, xr.Dataset], count: int) -> xr.Dataset:
    """NaN stands for what a member lacks."""
    runs = {member: run for member, run in runs.items() if run.sizes["time"]}
    if any("shot" in run.dims for run in runs.values()):
        return stack_surveys(runs, count)
    times = common_times([run["time"].values for run in runs.values()])
    names = list(dict.fromkeys(name for run in runs.values() for name in run["receiver"].values))
    places = {name: place for place, name in enumerate(names)}
    stacked = xr.Dataset(coords={"receiver": np.array(names, dtype=str), "time": ("time", times, {"units": "s"})})
    if len(origins := {run["time"].attrs.get("origin") for run in runs.values()}) == 1 and None not in origins:
        stacked["time"].attrs["origin"] = origins.pop()
    positions: dict[str, Floats] = {}
    units = {}
    for member, run in runs.items():
        rows = [places[name] for name in run["receiver"].values]
        aligned = resampled(run, times)
        for name in fields_of(run):
            if name not in stacked:
                blank = np.full((count, len(names), len(times)), np.nan)
                stacked[name] = (("member", "receiver", "time"), blank, run[name].attrs)
                for measure in (f"{name}.peak", f"{name}.rms"):
                    stacked[measure] = (("member", "receiver"), np.full(blank.shape[:2], np.nan), run[name].attrs)
            stacked[name].values[member, rows] = aligned[name].values
            stacked[f"{name}.peak"].values[member, rows] = np.abs(run[name].values).max(1)
            stacked[f"{name}.rms"].values[member, rows] = np.sqrt(np.mean(run[name].values ** 2, 1))
        for axis in (axis for axis in (*"xyz", "longitude", "latitude", "north") if axis in run.coords):
            units[axis] = run[axis].attrs
            if axis not in positions:
                positions[axis] = np.full((count, len(names)), np.nan)
            positions[axis][member, rows] = run[axis].values
    for axis, values in positions.items():
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        fixed = np.array_equal(low, high, equal_nan=True)
        stacked.coords[axis] = (
            ("receiver", low, units[axis]) if fixed else (("member", "receiver"), values, units[axis])
        )
    return stacked


def stack_surveys(runs: dict[int, xr.Dataset], count: int) -> xr.Dataset:
    """Peaks and root mean squares are over all shots."""
    times = common_times([run["time"].values for run in runs.values()])
    parts = []
    for run in runs.values():
        survey = run if "shot" in run.dims else run.expand_dims(shot=[0])
        part = resampled(survey, times).copy()
        for name in fields_of(survey):
            part[f"{name}.peak"] = abs(survey[name]).max(("shot", "time")).assign_attrs(survey[name].attrs)
            part[f"{name}.rms"] = ((survey[name] ** 2).mean(("shot", "time")) ** 0.5).assign_attrs(survey[name].attrs)
        parts.append(part.reset_coords())
    places = [name for name in parts[0].data_vars if str(name).split(".")[0] not in fields_of(parts[0])]
    stacked = xr.concat(parts, "member", join="outer").assign_coords(member=list(runs))
    return stacked.reindex(member=np.arange(count)).set_coords(places)


def by_parameters(members: xr.Dataset) -> xr.Dataset:
    """Each parameter whose every value meets every combination of the others becomes a dimension."""
    columns = {key: members[key].values.tolist() for key in parameters_of(members)}
    count = members.sizes["member"]

    def rows_of(keys: list[str]) -> list[tuple[Any, ...]]:
        return [tuple(columns[key][member] for key in keys) for member in range(count)]

    def is_crossed(key: str) -> bool:
        others = set(rows_of([other for other in columns if other != key]))
        return len(set(columns[key])) * len(others) == count

    crossed = [key for key in columns if is_crossed(key)]
    if not crossed or len(set(rows_of(list(columns)))) < count:
        return members
    tied = [key for key in columns if key not in crossed]
    axes = ({"entry": tied} if tied else {}) | {key: [key] for key in crossed}
    labels, places = {}, []
    for name, keys in axes.items():
        labels[name] = {row: place for place, row in enumerate(dict.fromkeys(rows_of(keys)))}
        places.append([labels[name][row] for row in rows_of(keys)])
    grid = np.empty([len(found) for found in labels.values()], dtype=int)
    grid[tuple(places)] = np.arange(count)

    shaped = members.drop_vars(list(columns)).isel(member=xr.DataArray(grid, dims=list(axes)))
    for name, keys in axes.items():
        for place, key in enumerate(keys):
            shaped.coords[key] = (name, [row[place] for row in labels[name]], members[key].attrs)
    return shaped
