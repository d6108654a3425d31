"""A room's responses and figures, and the fits of impedance walls, as results.h5 holds them."""

from typing import Any

import h5py
import numpy as np
import xarray as xr

from .stored import texts_of
from .traces import of_completed, shot_dimension

ROOM_FIGURES = ("EDT", "T20", "T30", "C80", "D50", "C50", "Ts", "G", "LF")


def read_room(results: h5py.Group, curves: bool = True) -> xr.Dataset:
    """Empty unless the run had `output.room`, and has completed."""
    room = xr.Dataset()
    group, names = results.get("room", {}), texts_of(results["receivers/name"])
    dimensions: dict[str, tuple[str, ...]] = dict.fromkeys(ROOM_FIGURES, ("receiver", "band"))
    if curves:
        dimensions |= {"response": ("receiver", "response_time"), "decay": ("receiver", "band", "decay_time")}
    for name, dims in dimensions.items():
        if name in group and group[name].shape[-len(dims)] == len(names):
            values = of_completed(results, group[name][()])
            room[name] = ((*shot_dimension(results), *dims), values, {"units": group[name].attrs["units"]})
    for name in ("band", "decay_time"):
        if name in room.dims:
            room.coords[name] = (name, group[name][()], {"units": group[name].attrs["units"]})
    if "response" in room:
        times = np.arange(room.sizes["response_time"]) / group.attrs["rate"]
        room.coords["response_time"] = ("response_time", times, {"units": "s"})
    if "shot" in room.dims:
        room.coords["shot"] = np.arange(room.sizes["shot"])
    return room.assign_coords(receiver=np.array(names, dtype=str)) if room else room


def read_walls(results: h5py.Group) -> list[dict[str, Any]]:
    """For each impedance wall and each fluid that it meets, its attributes and datasets."""
    walls = results.get("walls", {})
    found = []
    for group in (walls[str(number)] for number in range(len(walls))):
        wall = dict(group.attrs) | {name: values[()] for name, values in group.items()}
        found.append(wall | {name: wall[name] @ [1, 1j] for name in ("target", "fit")})
    return found
