"""Traces as an ObsPy stream."""

import re
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import xarray as xr

from .errors import Error, InputError
from .traces import evenly_sampled

if TYPE_CHECKING:
    import obspy

# The component that each of x, y, z gives, and its sign.
COMPONENTS = {
    None: (("X", 1), ("Y", 1), ("Z", 1)),
    "enu": (("E", 1), ("N", 1), ("Z", 1)),
    "ned": (("N", 1), ("E", 1), ("Z", -1)),
}
# SEED's band codes, by their lowest sample rate.
BANDS = ((1000, "F"), (250, "C"), (80, "H"), (10, "B"), (1.5, "M"), (0, "L"))


def turned_to_north(run: xr.Dataset, quantity: str) -> xr.Dataset:
    x, y = quantity + "x", quantity + "y"
    if (x in run) != (y in run):
        raise InputError(f"east and north each need both {x} and {y}, and the run has only one.")
    if x not in run:
        return run
    cosine, sine = np.cos(np.radians(run["north"])), np.sin(np.radians(run["north"]))
    east, north = run[x] * cosine - run[y] * sine, run[x] * sine + run[y] * cosine
    return run.assign({x: east.assign_attrs(run[x].attrs), y: north.assign_attrs(run[y].attrs)})


def to_obspy(
    run: xr.Dataset,
    quantity: Literal["v", "u", "p"] = "v",
    *,
    axes: Literal["enu", "ned"] | None = None,
    start: Any = None,
) -> "obspy.Stream":
    """A run's velocity, displacement or pressure: a trace for each receiver and component, in SI units.

    With `axes`, which says where the mesh's x, y and z point, the components are E, N and Z (up); without, X, Y and
    Z. A run with `geography` gives true east and north, and `stats.coordinates`. `start` is the time of t = 0, as
    obspy.UTCDateTime takes it; by default it is the run's origin time, or 1970. A name such as CH.DAVOX gives the
    network and the station. miniSEED cuts those to two and five characters, so unless all names fit, the stations are
    numbered from 00000. `stats.receiver` always has the name.
    """
    try:
        import obspy
    except ImportError as error:
        raise Error("seismograms need ObsPy: pip install obspy") from error
    if not isinstance(run, xr.Dataset):
        raise InputError("give the whole Dataset, as `load` returns it, and choose the field with `quantity`.")
    if quantity not in ("v", "u", "p"):
        raise InputError(f"`quantity` is {quantity!r}. Give 'v', 'u' or 'p'; the stream holds all components.")
    if axes not in COMPONENTS:
        raise InputError(f"`axes` is {axes!r}. Give 'enu', 'ned' or None.")
    if "north" in run.coords and axes != "ned":
        run, axes = turned_to_north(run, quantity), "enu"
    if axes and "z" not in run.coords:
        raise InputError("a 2D run has only X and Y. Leave `axes` out.")
    channels = {quantity + axis: component for axis, component in zip("xyz", COMPONENTS[axes], strict=True)}
    channels = {name: component for name, component in (channels | {quantity: ("H", 1)}).items() if name in run}
    if not channels:
        remedy = " Set `output.receivers.displacement: true`." if quantity == "u" and "sxx" in run else ""
        raise InputError(f"the run has no '{quantity}'.{remedy}")
    start = run["time"].attrs.get("origin", 0) if start is None else start
    traces = run[list(channels)]
    traces = traces.isel({name: 0 for name, size in traces.sizes.items() if size == 1 and name != "time"})
    if others := set(map(str, traces.dims)) - {"receiver", "time"}:
        raise InputError(f"select one member or shot first: the data also vary with {', '.join(sorted(others))}.")
    traces = (traces if "receiver" in traces.dims else traces.expand_dims("receiver")).dropna("time", how="all")
    traces = traces.dropna("receiver", how="all")  # those of a sweep's other members
    if traces.sizes["time"] < 2:
        raise InputError("there are no traces: the run has no receivers, or did not get far.")
    traces = evenly_sampled(traces)

    times = traces["time"].values
    delta = (times[-1] - times[0]) / (len(times) - 1)
    band = next(code for lowest, code in BANDS if 1 / delta >= lowest * (1 - 1e-9))
    names = [str(name) for name in traces["receiver"].values]
    codes = [re.fullmatch(r"(?:(\w{1,2})\.)?([\w-]{1,5})", name, re.ASCII) for name in names]
    codes = codes if all(codes) else [None] * len(names)
    stream = obspy.Stream()
    for number, (name, code) in enumerate(zip(names, codes, strict=True)):
        receiver = traces.isel(receiver=number)
        for field, (component, sign) in channels.items():
            stats = {
                "network": (code and code[1]) or "XX",
                "station": code[2] if code else f"{number:05}",
                "channel": f"{band}X{component}",  # X marks a synthetic
                "delta": delta,
                "starttime": obspy.UTCDateTime(start) + times[0],
                "receiver": name,
                "position": [float(receiver[axis]) for axis in "xyz" if axis in receiver.coords],
                "units": receiver[field].attrs["units"],
            }
            if "latitude" in receiver.coords:
                places = {"latitude": "latitude", "longitude": "longitude", "elevation": "z"}
                stats["coordinates"] = {key: float(receiver[own]) for key, own in places.items()}
            stream.append(obspy.Trace(np.ascontiguousarray(sign * receiver[field].values), stats))
    return stream
