"""A run's snapshots, in either format, or the maps of a monitor."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from . import vtu
from .stored import open_hdf5, read_summary, reading
from .traces import Floats, Indices

COMPONENTS = {"p": ["p"], "stress": ["sxx", "syy", "szz", "sxy", "syz", "sxz"]} | {
    name: [name + axis for axis in "xyz"] for name in "vEH"
}


class Snapshots:
    def __init__(self, directory: Path, monitor: str | None = None) -> None:
        """The `times` of the monitor "spectra" are its frequencies; "peak" has one."""
        self._monitor = monitor
        summary = read_summary(directory)
        self.dimension: int = summary["dimension"]
        self._highest_order: int = summary["order"]
        self._vtkhdf, listing = directory / "fields.vtkhdf", directory / f"{monitor or 'fields'}.pvd"
        self._files: list[Path] = []
        self.times: Floats = np.empty(0)
        if listing.exists():
            with reading(listing):
                entries = [entry.attrib for entry in ElementTree.parse(listing).iter("DataSet")]
                self._files = [directory / entry["file"] for entry in entries]
                self.times = np.array([float(entry["timestep"]) for entry in entries])
        elif monitor == "peak" and (directory / "peak.vtu").exists():
            self._files, self.times = [directory / "peak.vtu"], np.array([summary["time"]])
        elif not monitor and self._vtkhdf.exists():
            with open_hdf5(self._vtkhdf) as file:
                steps = file["VTKHDF/Steps"]
                self.times = steps["Values"][: int(steps.attrs["NSteps"])]

    def cells(self) -> tuple[Floats, dict[int, Indices]]:
        """The points, [point, axis], and by order the numbers of those in each cell. Its corners come first."""
        if self._files:
            arrays = vtu.read_arrays(self._files[0], {"Points", "offsets"})
            points, ends = arrays["Points"], arrays["offsets"][:, 0].astype(int)
        else:
            with open_hdf5(self._vtkhdf) as file:
                points, ends = file["VTKHDF/Points"][()], file["VTKHDF/Offsets"][1:]
        sizes = np.diff(ends, prepend=0)
        counts = {order: math.comb(order + self.dimension, order) for order in range(1, self._highest_order + 1)}
        by_order = {order: (ends - sizes)[sizes == count, None] + np.arange(count) for order, count in counts.items()}
        return points[:, : self.dimension], {order: cells for order, cells in by_order.items() if len(cells)}

    def fields(self, number: int) -> dict[str, Floats]:
        """[point], by field."""
        if self._monitor == "peak":
            peaks = vtu.read_arrays(self._files[0], set(COMPONENTS).union(*COMPONENTS.values()))
            return {name: values[:, 0] for name, values in peaks.items()}
        if self._monitor == "spectra":
            parts = vtu.read_arrays(
                self._files[number], {f"{name}_{end}" for name in COMPONENTS for end in ("re", "im")}
            )
            arrays = {
                name: parts[name + "_re"] + 1j * parts[name + "_im"] for name in COMPONENTS if name + "_re" in parts
            }
        elif self._files:
            arrays = vtu.read_arrays(self._files[number], set(COMPONENTS))
        else:
            with open_hdf5(self._vtkhdf) as file:
                size = len(file["VTKHDF/Points"])
                arrays = {
                    name: data[number * size : (number + 1) * size] for name, data in file["VTKHDF/PointData"].items()
                }
        return {
            field: values.reshape(len(values), -1)[:, component]
            for name, values in arrays.items()
            for component, field in enumerate(COMPONENTS[name])
        }
