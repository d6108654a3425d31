"""Writes the files that seismologists have, without any of dgwave's code."""

import numpy as np
import pyproj
import segyio
import tifffile
from scipy.io import netcdf_file

ORIGIN = {"latitude": 46.0, "longitude": 7.0}
LOCAL = pyproj.Proj("+proj=aeqd +lat_0=46 +lon_0=7 +datum=WGS84")


def long_lat(x, y):
    return LOCAL(x, y, inverse=True)


def cmt_text(place, depth, m, shift=0.0, half=0.3, second=7.25):
    """The tensor is along east, north and up, in N m."""
    harvard = {"rr": m[2, 2], "tt": m[1, 1], "pp": m[0, 0], "rt": -m[1, 2], "rp": m[0, 2], "tp": -m[0, 1]}
    return (
        f" PDEW2024  2 29 23 59 {second:5.2f}  46.0000    7.0000  10.0 5.1 5.3 SOMEWHERE\n"
        "event name:     202402292359A\n"
        f"time shift:  {shift:10.4f}\nhalf duration: {half:8.4f}\n"
        f"latitude:  {place[1]:.8f}\nlongitude: {place[0]:.8f}\n"
        f"depth:  {depth / 1e3:.6f}\n" + "".join(f"M{name}: {1e7 * value:18.6e}\n" for name, value in harvard.items())
    )


def srf_text(points, version=2):
    """Each point is a dict in SI units. Its `rates` are up to three arrays."""
    lines = [f"{version}.0", *["# a comment"] * (version == 2), "PLANE 1"]
    lines += [f" 7.0 46.0 {len(points)} 1 1.0 1.0", " 0 90 1.0 0.0 0.5", f"POINTS {len(points)}"]
    for p in points:
        rates = [100 * np.asarray(each) for each in [*p["rates"], [], []][:3]]
        first = [*long_lat(*p["at"]), p["depth"] / 1e3, p["strike"], p["dip"], 1e4 * p["area"], p["start"], p["dt"]]
        first += [100 * p["vs"], p["density"] / 1e3] if "vs" in p else [-1, -1] * (version == 2)
        lines.append(" ".join(f"{value:.10g}" for value in first))
        lines.append(f"{p['rake']} " + " ".join(f"{each.sum() * p['dt']:.2f} {len(each)}" for each in rates))
        lines += ["".join(f"{v:13.5e}" for v in each[i : i + 6]) for each in rates for i in range(0, len(each), 6)]
    return "\n".join(lines) + "\n"


def stations_text(stations):
    """From {NETWORK.STATION: (x, y, burial)}."""
    return "".join(
        "{1} {0} ".format(*name.split(".")) + "{1:.8f} {0:.8f} 1234.5 ".format(*long_lat(x, y)) + f"{burial}\n"
        for name, (x, y, burial) in stations.items()
    )


def write_geotiff(file, heights, west, north, step, epsg, *, points=False, nodata=None, **options):
    """`west` and `north` are those of the first pixel's centre."""
    is_geographic, half = epsg == 4326, 0 if points else step / 2
    keys = [1, 1, 0, 3, 1024, 0, 1, 1 + is_geographic, 1025, 0, 1, 1 + points, 2048 if is_geographic else 3072, 0, 1]
    tags = [(33550, "d", 3, (step, step, 0)), (33922, "d", 6, (0, 0, 0, west - half, north + half, 0))]
    tags += [(34735, "H", 16, [*keys, epsg]), *([(42113, "s", 0, str(nodata))] if nodata else [])]
    tifffile.imwrite(file, heights, extratags=tags, **options)


def write_netcdf(file, axes, variables):
    """Each axis and variable is (values, attributes)."""
    with netcdf_file(file, "w") as out:
        for name, (values, _) in axes.items():
            out.createDimension(name, len(values))
        for name, (values, attributes) in (axes | variables).items():
            variable = out.createVariable(name, "d", (name,) if name in axes else tuple(axes))
            variable[:] = values
            for key, value in attributes.items():
                setattr(variable, key, value)


def write_segy(file, traces, headers, interval, form=1, endian="big"):
    spec = segyio.spec()
    spec.format, spec.tracecount, spec.samples, spec.endian = form, len(traces), range(traces.shape[1]), endian
    with segyio.create(file, spec) as out:
        out.bin.update(hdt=interval)
        for number, (trace, header) in enumerate(zip(traces, headers, strict=True)):
            out.header[number], out.trace[number] = header, trace.astype(out.dtype)
    if form == 3:
        # segyio 1.8 writes short integers as if they had four bytes.
        stored = file.read_bytes()
        starts = range(3600, len(stored), 240 + 2 * traces.shape[1])
        parts = [
            stored[at : at + 240] + trace.astype(">i2").tobytes() for at, trace in zip(starts, traces, strict=True)
        ]
        file.write_bytes(stored[:3600] + b"".join(parts))
