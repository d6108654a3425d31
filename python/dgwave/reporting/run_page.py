from pathlib import Path
from typing import Any

import xarray as xr

from ..results import read_run
from ..rooms import read_walls
from ..slices import load_slice
from ..snapshots import Snapshots
from ..stored import flattened, open_hdf5, read_summary, reading
from ..traces import QUANTITIES, fields_of
from .media_section import add_media
from .monitor_sections import add_monitors
from .page import Page
from .port_sections import add_ports
from .room_sections import add_model, add_room, add_walls
from .scene import Scene
from .seismic_sections import add_gathers, add_ground_motion
from .signals import MOST_ROWS, energy_figure, peak_figure, spectrum_figure, spread, trace_figure

SLICES = 6
STRETCHED = " Thin directions are stretched."


def run_page(directory: Path) -> Page:
    summary, run = read_summary(directory), read_run(directory)
    page = Page(directory.name)
    page.text(
        "{dimension}D {equation}, order {order}, {precision} precision: {elements:,} elements, {nodes:,} nodes, "
        "{steps:,} steps to t = {time:.6g} s. Status: {status}.".format(**summary)
    )
    if summary["status"] != "completed":
        page.alert(summary.get("failure", "The run has not reached its end. These are its results so far."))
    page.heading("Warnings")
    for warning in summary["warnings"]:
        page.alert(warning)
    if not summary["warnings"]:
        page.text("None.")

    scene = Scene(directory, summary)
    page.heading("Set-up")
    page.figure(
        scene.figure(run["receiver"].values.tolist()), "Walls, sources and receivers." + STRETCHED * scene.is_thin()
    )
    add_model(page, summary.get("model"))
    with open_hdf5(directory / "results.h5") as results:
        add_walls(page, read_walls(results))
        add_media(page, results)
    if "shot" in run.dims:
        add_gathers(page, run)
        shot = int(run["energy"].notnull().any("energy_time").values.argmax())
        page.text(
            f"{summary['shots_completed']} of {summary['shots']} shots are completed. What follows is shot {shot}."
        )
        run = run.isel(shot=shot)
    add_room(page, run)
    add_ground_motion(page, run, scene)
    add_ports(page, run, summary.get("ports", []))
    add_fields(page, directory, scene)
    add_monitors(page, directory, run, scene)
    add_traces(page, run)
    page.heading("Energy")
    if run["energy"].values.any():
        page.figure(energy_figure(run["energy"]), "The energy in the mesh. Only sources and driven walls can raise it.")
    else:
        page.text("It is zero so far.")
    if "error" in summary:
        page.table(flattened(summary["error"], "error.").items())
    add_timing(page, summary)
    add_provenance(page, directory, summary)
    return page


def add_fields(page: Page, directory: Path, scene: Scene) -> None:
    page.heading("Fields")
    snapshots = Snapshots(directory)
    times = snapshots.times
    if not len(times):
        page.text("There are no snapshots. The case's output.snapshots asks for them.")
        return
    # The first is usually all zero.
    chosen = times[spread(len(times), SLICES + 1)][-SLICES:].tolist()
    if snapshots.is_surface and (snapshots.dimension == 1 or not any(map(len, snapshots.cells()[1].values()))):
        page.text("The snapshots are of surfaces, which ParaView shows.")
        return
    for plane in [{}] if snapshots.is_surface else scene.planes():
        place = "".join(f"The plane {axis} = {value:.6g} m. " for axis, value in plane.items())
        cut = load_slice(directory, times=chosen, pixels=300, monitor=None, **plane)
        page.figure(
            scene.slice_figure(cut, plane),
            place + "Each picture has its own colour scale." + STRETCHED * scene.is_thin(),
        )


def add_traces(page: Page, run: xr.Dataset) -> None:
    page.heading("Traces")
    quantities = {title: [name for name in fields_of(run) if name[0] == letter] for letter, title in QUANTITIES.items()}
    recorded = {
        title: run[names] for title, names in quantities.items() if any(run[name].values.any() for name in names)
    }
    if not recorded or run.sizes["time"] < 2:
        page.text("The receivers have recorded only zeros." if run.sizes["receiver"] else "There are no receivers.")
        return
    for title, traces in recorded.items():
        page.figure(trace_figure(traces), f"The {title}. Each receiver is scaled to its own peak.")
        if run.sizes["receiver"] > MOST_ROWS:
            page.figure(peak_figure(traces), "Those peaks.")
    page.heading("Spectra")
    title, traces = next(iter(recorded.items()))
    page.figure(
        spectrum_figure(traces),
        f"The Fourier transform of the {title}, with each trace's last tenth tapered. It holds the source's spectrum.",
    )


def add_timing(page: Page, summary: dict[str, Any]) -> None:
    page.heading("Timing")
    rows = [(part, f"{seconds:.3g} s") for part, seconds in summary["seconds"].items()]
    page.table([*rows, ("rate", f"{summary['node_stages_per_second'] / 1e9:.3g} giga node-stages/s")])
    levels = summary.get("levels", [])  # older results have none
    if len(levels) > 1:
        keys = ("time_step", "substeps", "elements", "overlap")
        header = ("local step (s)", "substeps", "elements", "overlap with finer levels")
        page.table([[level[key] for key in keys] for level in levels], header)


def add_provenance(page: Page, directory: Path, summary: dict[str, Any]) -> None:
    page.heading("Provenance")
    keys = ("device", "ranks", "time_step", "resumed_at_step", "case_digest", "plan", "versions")
    page.table([("directory", directory), *flattened({key: summary[key] for key in keys}).items()])
    with reading(directory / "case.yaml"):
        page.listing("The case, as it ran", (directory / "case.yaml").read_text(encoding="utf-8", errors="replace"))
