"""Drives the dgwave program: $DGWAVE, or else the one on the path."""

import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from .errors import Error, InputError, RunFailed, Stopped
from .results import load
from .stored import AnyPath

Document = AnyPath | Mapping[str, Any]


def run(
    case: Document,
    output: AnyPath | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    device: str | None = None,
    threads: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = True,
) -> xr.Dataset:
    """Solves a case, and loads its results. The arguments are those of `dgwave run`.

    `case` is a file, or a dict of the same keys whose paths are relative to the working directory. `set` maps dotted
    keys to values, and None removes a key.
    """
    if isinstance(case, Mapping) and output is None and "directory" not in (case.get("output") or {}):
        raise InputError("a case given as a dict has no name for its results. Pass `output`.")
    words = options(output=output, device=device, threads=threads, resume=resume, overwrite=overwrite, quiet=quiet)
    with file_of(case) as file:
        printed = call(["run", file, "--json", *words, *settings(set)], echo=not quiet)
    return load(json.loads(printed[-1])["directory"])


def check(case: Document, *, set: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What `dgwave check --json` prints: size, resolved frequency, time step, memory and more."""
    with file_of(case) as file:
        found: dict[str, Any] = json.loads("".join(call(["check", file, "--json", *settings(set)])))
    return found


def sweep(
    file: Document,
    output: AnyPath | None = None,
    *,
    jobs: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    quiet: bool = True,
) -> xr.Dataset:
    """Runs on this machine what is unfinished of a sweep, a file or a dict, and loads it.

    Members that failed give a warning and NaN, unless all did.
    """
    if output is None:
        if isinstance(file, Mapping):
            raise InputError("a sweep given as a dict has no name for its results. Pass `output`.")
        output = Path(file).with_suffix(".out")
    words = options(output=output, jobs=jobs, device=device, threads=threads, overwrite=overwrite, quiet=quiet)
    try:
        with file_of(file) as path:
            call(["sweep", path, *words], echo=not quiet)
    except RunFailed as error:
        # Any other failure may have left an earlier table.
        if not str(error).startswith("member ") or not ((found := load(output))["status"] == "completed").any():
            raise
        warnings.warn(str(error), stacklevel=2)
        return found
    return load(output)


def as_yaml(value: Any, indent: int | None = None) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        if isinstance(other, xr.DataArray):
            return other.values.tolist()
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Iterable):
            return dict(other) if isinstance(other, Mapping) else list(other)
        raise InputError(f"a case cannot hold {other!r}. Give a number, a text, a list or a dict.")

    return json.dumps(value, ensure_ascii=False, indent=indent, default=plain)


def settings(changes: Mapping[str, Any] | None) -> list[str]:
    return [f"--set={key}={as_yaml(value)}" for key, value in (changes or {}).items()]


def options(**values: AnyPath | int | None) -> list[str]:
    given = {name: value for name, value in values.items() if value is not None and value is not False}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


@contextmanager
def file_of(document: Document) -> Iterator[str]:
    if not isinstance(document, Mapping):
        yield str(Path(document).absolute())
        return
    # It lies in the working directory, so that relative paths start there.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=".", prefix=".dgwave-", suffix=".yaml") as file:
        file.write(as_yaml(document, indent=1))
        file.flush()
        yield file.name


def call(words: list[str], echo: bool = False) -> list[str]:
    """Gives the lines that the program printed. Its warnings and errors become Python's."""
    program = os.environ.get("DGWAVE", "dgwave")
    printed = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
        try:
            process = subprocess.Popen(
                [program, *words], stdout=subprocess.PIPE, stderr=errors, encoding="utf-8", errors="replace"
            )
        except OSError as error:
            raise Error(f"cannot start {program}: {error.strerror}. Put dgwave on the path, or in $DGWAVE.") from error
        with process:
            try:
                for line in process.stdout or []:
                    printed.append(line)
                    if echo and not line.startswith("{"):
                        print(line, end="", flush=True)
            except KeyboardInterrupt:
                # It writes a checkpoint before it ends.
                process.terminate()
                process.communicate()
                raise
        errors.seek(0)
        complaints = errors.read().splitlines()
    for line in complaints:
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=3)
    if process.returncode != 0:
        message = "\n".join(line.removeprefix("error: ") for line in complaints if not line.startswith("warning: "))
        message = re.sub(r"(?<= )--(overwrite|resume)\b", r"\1=True", re.sub(r"(?<= )--output\b", "`output`", message))
        kind = {2: InputError, 75: Stopped}.get(process.returncode, RunFailed)
        raise kind(message or f"{program} ended with status {process.returncode}")
    return printed
