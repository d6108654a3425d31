"""A run's far field, its power through surfaces and its resonances."""

import csv
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

from .stored import common_times, read_summary, reading, texts_of

FAR_AXES = {"frequency": "Hz", "phi": "degrees", "theta": "degrees"}


def read_power(results: h5py.Group) -> xr.Dataset:
    if "flux" not in results:
        return xr.Dataset()
    group = results["flux"]
    times, power = common_times(group, ["power"]), group["power"]
    return xr.Dataset(
        {"power": (("surface", "power_time"), power[:, : len(times)], {"units": power.attrs["units"]})},
        {"surface": np.array(texts_of(group["name"]), dtype=str), "power_time": ("power_time", times, {"units": "s"})},
    )


def read_by_direction(file: Path) -> xr.Dataset:
    if not file.exists():
        return xr.Dataset()
    with reading(file):
        names = file.read_text().partition("\n")[0].split(",")
        columns = dict(zip(names, np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2).T, strict=True))
        axes = {name: np.unique(columns.pop(name), return_inverse=True) for name in FAR_AXES}
    found = xr.Dataset(coords={name: (name, axes[name][0], {"units": unit}) for name, unit in FAR_AXES.items()})
    for name, column in columns.items():
        grid = np.full([found.sizes[axis] for axis in FAR_AXES], np.nan)
        grid[tuple(places for _, places in axes.values())] = column
        found[name] = (tuple(FAR_AXES), grid)
    return found


def read_far_field(directory: Path) -> xr.Dataset:
    """`rcs`, the complex `amplitude` or its components, such as `amplitude_theta`, and an antenna's gains."""
    far = read_by_direction(directory / "far_field.csv")
    if not far:
        return far
    for suffix in [str(name)[2:] for name in far if str(name).startswith("re")]:
        far[f"amplitude{suffix}"] = far[f"re{suffix}"] + 1j * far[f"im{suffix}"]
        far = far.drop_vars([f"re{suffix}", f"im{suffix}"])
    far["rcs"].attrs["units"] = "m2" if read_summary(directory)["dimension"] == 3 else "m"
    if antenna := read_by_direction(directory / "antenna.csv"):
        far.update(antenna.assign(efficiency=antenna["efficiency"].isel(phi=0, theta=0, drop=True)))
    return far


def read_power_spectrum(directory: Path) -> xr.Dataset:
    file = directory / "flux_spectrum.csv"
    if not file.exists():
        return xr.Dataset()
    unit = "W" if read_summary(directory)["dimension"] == 3 else "W/m"
    with reading(file), file.open(newline="", encoding="utf-8") as text:
        heading, *rows = csv.reader(text)
        table = np.array(rows, float)
        return xr.Dataset(
            {"mean_power": (("surface", "power_frequency"), table[:, 1:].T, {"units": unit})},
            {"surface": heading[1:], "power_frequency": ("power_frequency", table[:, 0], {"units": "Hz"})},
        )


def read_resonances(directory: Path) -> xr.Dataset:
    file = directory / "resonances.csv"
    if not file.exists():
        return xr.Dataset()
    with reading(file), file.open(newline="", encoding="utf-8") as text:
        rows = list(csv.DictReader(text))
        found = xr.Dataset(
            {
                f"resonance_{name}": ("resonance", np.array([row[name] for row in rows], kind))
                for name, kind in (("receiver", str), ("frequency", float), ("q", float), ("amplitude", float))
            }
        )
    found.coords["resonance"] = np.arange(len(rows))
    found["resonance_frequency"].attrs["units"] = "Hz"
    return found


def read_ground_motion(results: h5py.Group) -> xr.Dataset:
    """Empty unless the run had `output.ground_motion`, and has completed."""
    found = xr.Dataset()
    for name, values in results.get("ground_motion", {}).items():
        dimensions = ("map_" + name,) if name in "xy" else ("map_y", "map_x")[-values.ndim :]
        variable = (dimensions, values[()], dict(values.attrs))
        if name.startswith("pg"):
            found[name] = variable
        else:
            found.coords["map_" + name] = variable
    return found
