"""Scales a room's absorption until its decay times are the measured ones."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError, RunFailed
from .program import Document, check, run

# Far beyond what a data sheet can be wrong by.
LARGEST_FACTOR = 10.0


def calibrate(
    case: Document,
    measured: Mapping[float, float],
    *,
    figure: str = "T20",
    tolerance: float = 0.02,
    most_runs: int = 8,
    set: Mapping[str, Any] | None = None,
    device: str | None = None,
) -> dict[float, float]:
    """Gives the `absorption_factors` with which the mean of `figure` over the receivers is the `measured` one.

    `measured` maps bands of the case, in Hz, to seconds. The case runs until every band is within `tolerance`, which
    usually takes three or four runs. `set` and `device` are as for `run`.
    """
    if figure not in ("EDT", "T20", "T30"):
        raise InputError(f"'{figure}' is no decay time. Valid: EDT, T20, T30.")
    bands, wanted = np.array(sorted(measured), float), np.array([measured[band] for band in sorted(measured)], float)
    known = check(case, set=set).get("room_bands", [])
    if not len(bands) or not np.isin(bands, known).all() or not (wanted > 0).all():
        raise InputError(f"`measured` must give positive times for some of the bands of `output.room`: {known} Hz.")
    logs, slopes, before = np.zeros(len(bands)), -np.ones(len(bands)), None
    with tempfile.TemporaryDirectory() as folder:
        for number in range(most_runs):
            factors = {float(band): float(f"{np.exp(log):.4g}") for band, log in zip(bands, logs, strict=True)}
            changes = {**(set or {}), "absorption_factors": {f"{band:g}": value for band, value in factors.items()}}
            times = run(case, Path(folder) / str(number), set=changes, device=device)[figure].sel(band=bands).values
            if (missing := np.isnan(times).all(0)).any():
                raise RunFailed(f"no receiver has a {figure} at {bands[missing].tolist()} Hz. The warnings say why.")
            misses = np.log(np.nanmean(times, 0) / wanted)
            if np.abs(misses).max() < tolerance:
                return factors
            if before is not None:
                moved = np.abs(logs - before[0]) > tolerance
                slopes[moved] = np.clip((misses - before[1])[moved] / (logs - before[0])[moved], -1.5, -0.4)
            before = logs, misses
            logs = np.clip(logs - misses / slopes, -np.log(LARGEST_FACTOR), np.log(LARGEST_FACTOR))
    worst = np.abs(misses).argmax()
    raise RunFailed(
        f"after {most_runs} runs, {figure} at {bands[worst]:g} Hz is still {np.exp(misses[worst]):.3g} times the "
        f"measured one, with the factors {factors}. Only walls that are given by their absorption are scaled."
    )
