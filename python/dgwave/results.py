import time
from contextlib import suppress
from pathlib import Path

import xarray as xr

from .errors import InputError
from .monitors import read_far_field, read_ground_motion, read_power, read_power_spectrum, read_resonances
from .ports import read_port_traces, read_s_parameters
from .rooms import read_room
from .stored import AnyPath, common_times, flattened, is_sweep, open_hdf5, read_summary
from .sweeps import by_parameters, read_members
from .traces import of_completed, read_traces, shot_dimension

TRIES_WHILE_RUNNING = 10


def load(directory: AnyPath) -> xr.Dataset:
    """A run's or a sweep's output directory.

    Each field is a variable over `receiver` and `time`, with a `units` attribute. A run also has its `energy`, and
    its summary as attributes. A sweep has a dimension for each parameter, and each member's `status` and figures.
    With `output.room`, both have the ISO 3382 figures over `receiver` and `band`, and a run its `response` and `decay`.
    With `output.far_field`, both have `rcs` and amplitudes over `frequency`, `phi` and `theta`; with `output.flux`, a
    run has `power`, and with its `frequencies` both have `mean_power`. With `output.resonances`, both have
    `resonance_receiver`, `resonance_frequency`, `resonance_q` and `resonance_amplitude`. With ports, a run has
    `port_voltage` and `port_current`, and both have `s` and `port_impedance`, and with a far field `gain`,
    `realized_gain`, `directivity` and `efficiency`. With `output.ground_motion`, a run has `pgv` and `pga` over `map_y`
    and `map_x`. With `shots`, the fields, the energy and a room's figures also have the dimension `shot`.
    """
    path = Path(directory).absolute()
    dataset = by_parameters(read_members(path)) if is_sweep(path) else read_run(path)
    dataset.attrs["directory"] = str(path)
    return dataset


def read_run(directory: Path) -> xr.Dataset:
    for _ in range(TRIES_WHILE_RUNNING):
        if read_summary(directory)["status"] != "interrupted":
            break
        # A running job may write between our opening a file and reading it.
        with suppress(InputError):
            return read_run_once(directory)
        time.sleep(0.05)
    return read_run_once(directory)


def read_run_once(directory: Path) -> xr.Dataset:
    summary = read_summary(directory)
    if summary.get("shots_completed") == 0:
        raise InputError(f"the survey in {directory} has not completed a shot yet.")
    with open_hdf5(directory / "results.h5") as file:
        run = read_traces(file)
        times, energy = common_times(file["energy"], ["value"]), file["energy/value"]
        run.coords["energy_time"] = ("energy_time", times, {"units": "s"})
        values = of_completed(file, energy[()][..., : len(times)])
        run["energy"] = ((*shot_dimension(file), "energy_time"), values, {"units": energy.attrs["units"]})
        run.update(read_ground_motion(file))
        run.update(read_room(file))
        run.update(read_power(file))
        run.update(read_port_traces(file))
    run.update(read_s_parameters(directory))
    run.update(read_far_field(directory))
    if spectrum := read_power_spectrum(directory):
        # The file marks a name that a spreadsheet would take for a formula.
        run.update(spectrum.assign_coords(surface=run["surface"]))
    run.update(read_resonances(directory))
    run.attrs = flattened(summary)
    return run
