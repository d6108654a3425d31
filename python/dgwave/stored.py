"""Opens the files of an output directory, even while a run writes them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .errors import InputError

FORMAT_VERSION = 1

AnyPath = str | os.PathLike[str]


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Turns what a missing or damaged file raises into a message that names it."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{file} is missing. Copy the output directory whole.") from error
    except (OSError, LookupError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot read {file}, which may be damaged: {error}") from error


def require_known_format(version: int, file: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{file} has format_version {version}, and this dgwave reads up to {FORMAT_VERSION}. Upgrade it."
        )


@contextmanager
def open_hdf5(file: Path) -> Iterator[h5py.File]:
    with reading(file), h5py.File(file, "r", locking=False) as opened:
        require_known_format(int(opened.attrs["format_version"]), file)
        yield opened


def texts_of(dataset: h5py.Dataset) -> list[str]:
    return [text.decode(errors="replace") for text in dataset[()]]


def read_summary(directory: Path) -> dict[str, Any]:
    file = directory / "summary.json"
    if not file.exists():
        raise InputError(f"{directory} holds no run and no sweep. Name an output directory.")
    with reading(file):
        summary: dict[str, Any] = json.loads(file.read_bytes())
        require_known_format(summary["format_version"], file)
    return summary


def is_sweep(directory: Path) -> bool:
    return (directory / "sweep.json").exists() or (directory / "sweep.h5").exists()


def flattened(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted keys, and with only what netCDF can store."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, list):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        elif value is not None:
            flat[f"{prefix}{key}"] = int(value) if isinstance(value, bool) else value
    return flat


def common_times(group: h5py.Group, series: list[str], axis: int = -1) -> NDArray[np.float64]:
    """A running or killed job may have added to only some of a group's series. This is what all of them have."""
    return np.asarray(group["time"][()][: min(group[name].shape[axis] for name in series)])
