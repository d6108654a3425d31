#!/usr/bin/env python3
"""Draws the pictures of docs/performance.md: plot.py BENCH.json ACCURACY.jsonl FOLDER.

The inputs are from `dgwave bench --json` and `measure.py accuracy`.
"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

WAVELENGTHS, PERIODS = 10, 10  # the job that the wall time is for: a cube of this edge, and this duration


def error_against_time(bench: dict[str, Any], runs: list[dict[str, Any]]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for row in bench["results"]:
        if (row["equation"], row["dimension"], row["precision"]) != ("acoustics", 3, "double"):
            continue
        own = [run for run in runs if (run["shape"], run["order"]) == (row["shape"], row["order"])]
        own = [run for run in own if all(run["waves"])]  # the oblique waves
        work = [WAVELENGTHS**3 * PERIODS * run["node_stages_a_cubic_wavelength_and_period"] for run in own]
        seconds = [each / row["node_stages_per_second"] for each in work]
        axes.loglog(seconds, [run["error"] for run in own], "o-", markersize=4, label=f"{row['shape']} {row['order']}")
    axes.set(xlabel=f"wall time for ({WAVELENGTHS} wavelengths)³ and {PERIODS} periods (s)", ylabel="relative L2 error")
    axes.set_title(bench["device"], fontsize=10)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, ncol=2)
    return figure


def roofline(bench: dict[str, Any]) -> Figure:
    figure = Figure((7, 3.6), layout="constrained")
    panels = figure.subplots(1, len(bench["ceilings"]), sharey=True, squeeze=False)[0]
    for axes, (precision, ceiling) in zip(panels, bench["ceilings"].items(), strict=True):
        bandwidth, peak = ceiling["bytes_per_second"] / 1e9, ceiling["flops_per_second"] / 1e9
        axes.loglog([0.5, peak / bandwidth, 100], [0.5 * bandwidth, peak, peak], "k", linewidth=1)
        for equation in dict.fromkeys(row["equation"] for row in bench["results"]):
            rows = [row for row in bench["results"] if (row["equation"], row["precision"]) == (equation, precision)]
            intensities = [row["flops_a_node_stage"] / row["bytes_a_node_stage"] for row in rows]
            rates = [row["flops_a_node_stage"] * row["node_stages_per_second"] / 1e9 for row in rows]
            axes.plot(intensities, rates, "o", markersize=4, alpha=0.7, label=equation)
        axes.set(title=precision, xlabel="flops a byte")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("GFLOP/s")
    panels[0].legend(frameon=False, loc="lower right")
    figure.suptitle(bench["device"], fontsize=10)
    return figure


def main(bench_file: Path, accuracy_file: Path, folder: Path) -> None:
    bench = json.loads(bench_file.read_text())
    runs = [json.loads(line) for line in accuracy_file.read_text().splitlines()]
    error_against_time(bench, runs).savefig(folder / "error.png", dpi=110)
    roofline(bench).savefig(folder / "roofline.png", dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
