"""A run's snapshots, in either format, or the maps of a monitor."""

import itertools
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from . import vtu
from .cells import CellKind
from .stored import open_hdf5, read_summary, reading
from .traces import Floats, Indices

HEXAHEDRAL_TYPES = (70, 72)  # VTK's Lagrange quadrilateral and hexahedron
COMPONENTS = {"p": ["p"], "stress": ["sxx", "syy", "szz", "sxy", "syz", "sxz"]} | {
    name: [name + axis for axis in "xyz"] for name in "vEH"
}


class Snapshots:
    def __init__(self, directory: Path, monitor: str | None = None) -> None:
        """The `times` of the monitor "spectra" are its frequencies; "peak" has one."""
        self._monitor = monitor
        summary = read_summary(directory)
        self.dimension: int = summary["dimension"]
        # Surfaces are seen from above.
        self.is_surface = not monitor and "snapshot_surfaces" in summary
        self.dimension -= self.is_surface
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

    def cells(self) -> tuple[Floats, dict[CellKind, Indices]]:
        """The points, [point, axis], and by kind the numbers of those in each cell. Its corners come first."""
        if self._files:
            arrays = vtu.read_arrays(self._files[0], {"Points", "offsets", "types"})
            points, ends, types = arrays["Points"], arrays["offsets"][:, 0].astype(int), arrays["types"][:, 0]
        else:
            with open_hdf5(self._vtkhdf) as file:
                points, ends, types = file["VTKHDF/Points"][()], file["VTKHDF/Offsets"][1:], file["VTKHDF/Types"][()]
        sizes, by_kind = np.diff(ends, prepend=0), {}
        for hexahedral, order in itertools.product((False, True), range(1, self._highest_order + 1)):
            count = (order + 1) ** self.dimension if hexahedral else math.comb(order + self.dimension, order)
            if (chosen := (sizes == count) & (np.isin(types, HEXAHEDRAL_TYPES) == hexahedral)).any():
                cells = (ends - sizes)[chosen, None] + np.arange(count)
                if self.is_surface:
                    normals = np.cross(*(points[cells[:, corner]] - points[cells[:, 0]] for corner in (1, 2)))
                    cells = cells[np.abs(normals[:, 2]) > 0.01 * np.linalg.norm(normals, axis=1)]
                by_kind[CellKind(hexahedral, order)] = cells
        return points[:, : self.dimension], by_kind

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
