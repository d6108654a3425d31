"""A run's S-parameters, and its ports' voltages and currents."""

import re
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

from .stored import common_times, read_summary, reading


def read_s_parameters(directory: Path) -> xr.Dataset:
    count = len(read_summary(directory).get("ports", [])) if (directory / "summary.json").exists() else 0
    file = directory / f"ports.s{count}p"
    if not file.exists():
        return xr.Dataset()
    with reading(file):
        text = file.read_text()
        rows = np.array(re.sub("[!#].*", "", text).split(), float).reshape(-1, 1 + 2 * count**2)
        s = rows[:, 1:].copy().view(complex).reshape(-1, count, count)
        given = np.array(" ".join(re.findall("! Port Impedance(.*)", text)).split(), float).view(complex)
        common = float(re.findall("# Hz S RI R (.*)", text)[0])
        impedances = given.reshape(-1, count) if given.size else np.full((len(rows), count), common + 0j)
    numbers = np.arange(1, count + 1)
    return xr.Dataset(
        {
            # Touchstone lists two ports by columns, and any other number by rows.
            "s": (("port_frequency", "to_port", "from_port"), s.swapaxes(1, 2) if count == 2 else s),
            "port_impedance": (("port_frequency", "port"), impedances),
        },
        {"port_frequency": ("port_frequency", rows[:, 0], {"units": "Hz"}), "port": numbers}
        | dict.fromkeys(("to_port", "from_port"), numbers),
    )


def read_port_traces(results: h5py.Group) -> xr.Dataset:
    if "ports" not in results:
        return xr.Dataset()
    group = results["ports"]
    times = common_times(group, ["voltage", "current"], axis=0)
    numbers, first = np.unique(group["port"][()], return_index=True)
    return xr.Dataset(
        {
            f"port_{name}": (
                ("port", "port_time"),
                group[name][: len(times)].T[first],
                {"units": group[name].attrs["units"]},
            )
            for name in ("voltage", "current")
        },
        {"port": numbers, "port_time": ("port_time", times, {"units": "s"})},
    )
