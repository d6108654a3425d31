"""Times a 2D survey on a model of Marmousi's size, beside one large run of the same kind.

python3 benchmarks/survey.py [dgwave's options, such as --set shots.count=10]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np

WIDTH, DEPTH, SPACING = 9200, 3000, 12.5


def write_model(file: Path, width: float, depth: float) -> None:
    """Folded layers from 1,500 to 5,500 m/s, which repeat beyond Marmousi's depth."""
    x, z = np.meshgrid(np.arange(0, width + 1, SPACING), np.arange(0, depth + 1, SPACING), indexing="ij")
    share = np.sin(np.pi / 2 * z / DEPTH) ** 2
    folded = z + 250 * share * np.sin(x / 900)
    with h5py.File(file, "w") as out:
        out["speed"] = 1500 + share * (3600 + 400 * np.sin(folded / 40))


def case_of(width: float, depth: float, model: Path) -> dict[str, Any]:
    speed = {"file": str(model), "dataset": "speed", "origin": [0, 0], "spacing": [SPACING, -SPACING]}
    cells = [round(width / 75), round(depth / 75)]
    return {
        "precision": "single",
        "order": 7,
        "mesh": {"shape": "hex", "box": {"min": [0, -depth], "max": [width, 0], "cells": cells}},
        "materials": {"default": {"density": 1000, "speed": speed}},
        "boundaries": {"ymax": "soft"},
        "pml": {"thickness": 225, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [{"type": "monopole", "position": [640, -10], "signal": {"type": "ricker", "frequency": 10}}],
        "receivers": [{"name": "g", "from": [300, -15], "to": [8900, -15], "count": 345}],
        "time": {"end": 3},
        "output": {"receivers": {"fields": ["p"], "formats": ["segy"], "rate": 250}},
    }


def measure(name: str, case: dict[str, Any], folder: Path, words: list[str]) -> float:
    (folder / "case.yaml").write_text(json.dumps(case))
    command = [os.environ.get("DGWAVE", "dgwave"), "run", str(folder / "case.yaml"), "--quiet", "--json"]
    command += ["--output", str(folder / name)]
    start = time.monotonic()
    summary = json.loads(subprocess.run([*command, *words], stdout=subprocess.PIPE, check=True).stdout)
    wall, seconds, rate = time.monotonic() - start, summary["seconds"], float(summary["node_stages_per_second"])
    parts = ", ".join(f"{part} {value:.2f}" for part, value in seconds.items())
    print(
        f"{name}: {summary['nodes']:,} nodes, {summary['steps']} steps, {summary.get('shots_at_once', 1)} at once; "
        f"{wall:.2f} s ({parts}); {seconds['stepping'] / wall:.1%} stepping at {rate / 1e9:.1f} Gnode-stages/s"
    )
    return rate


def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model(folder / "small.h5", WIDTH, DEPTH)
        write_model(folder / "large.h5", 4 * WIDTH, 12 * DEPTH)
        survey = case_of(WIDTH, DEPTH, folder / "small.h5") | {"shots": {"count": 100, "step": [80, 0]}}
        large = case_of(4 * WIDTH, 12 * DEPTH, folder / "large.h5") | {"time": {"end": 1}}
        rate = [measure(title, survey, folder, words) for title in ("survey", "again")][-1]
        print(f"That is {rate / measure('one large run', large, folder, []):.0%} of the large run's rate.")


if __name__ == "__main__":
    main(sys.argv[1:])
