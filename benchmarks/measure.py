#!/usr/bin/env python3
"""Measures what docs/performance.md reports beyond `dgwave bench`, from whole runs. Prints a line of JSON each.

The program is $DGWAVE, or else the one on the path.
"""

import argparse
import csv
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROGRAM = os.environ.get("DGWAVE", "dgwave")
CUBE = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
MeshSize{ PointsOf{ Volume{1}; } } = 1;
"""
# A room with three things of a few centimetres in it.
DETAILED_ROOM = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 8.4 * scale, 5.8 * scale, 3 * scale};
Box(2) = {2, 1.5, 0, 0.04, 0.04, 0.02};
Box(3) = {0, 4, 1.1, 0.01, 0.03, 0.03};
Box(4) = {6, 3, 3 * scale - 0.03, 0.03, 0.05, 0.03};
BooleanDifference(5) = { Volume{1}; Delete; }{ Volume{2:4}; Delete; };
MeshSize{ PointsOf{ Volume{5}; } } = 9;
Mesh.MeshSizeExtendFromBoundary = 0;
"""
PULSE = {"type": "ricker", "frequency": 1}
PERIODS = 10
SMALL_BOX = {"box": {"min": [0, 0, 0], "max": [1.2, 1, 0.8], "cells": [12, 10, 7]}}


class Bench:
    def __init__(self, folder: Path, device: str, nodes: float) -> None:
        self.folder, self.device, self.nodes = folder, device, nodes
        (folder / "cube.geo").write_text(CUBE)

    def call(self, *words: str, ranks: int = 1, wrapper: tuple[str, ...] = ()) -> str:
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, *wrapper, PROGRAM, *words, "--device", self.device, "--quiet"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    def run(self, case: Json) -> Json:
        (self.folder / "case.yaml").write_text(json.dumps(case))
        return self.run_file("case.yaml")

    def run_file(self, name: str) -> Json:
        start = time.monotonic()
        summary: Json = json.loads(self.call("run", name, "--overwrite", "--json"))
        return summary | {"wall": time.monotonic() - start}

    def case(self, steps: int, nodes: float | None = None) -> Json:
        """Order-4 acoustics in a box, with fields that are nowhere zero, a source and eight receivers."""
        cells = round(((nodes or self.nodes) / 35 / 6) ** (1 / 3))
        step = 0.05 / cells
        return {
            "mesh": {"box": {"min": [0, 0, 0], "max": [1, 1, 1], "cells": [cells] * 3}},
            "materials": {"default": {"density": 1, "speed": 1}},
            "boundaries": {"default": "rigid"},
            "initial": {"p": "1 + x * y - z * z"},
            "sources": [{"type": "monopole", "position": [0.43] * 3, "signal": PULSE}],
            "receivers": [{"name": "r", "from": [0.1, 0.2, 0.3], "to": [0.9, 0.8, 0.7], "count": 8}],
            "time": {"end": steps * step, "step": step},
        }


def figures(summary: Json) -> Json:
    return {key: summary[key] for key in ("elements", "steps", "node_stages_per_second", "seconds", "wall")}


def start_up(bench: Bench) -> Iterator[Json]:
    """With an empty tuning cache, and again."""
    cache = os.environ.get("DGWAVE_CACHE")
    os.environ["DGWAVE_CACHE"] = str(bench.folder / "cache")
    for state in ("cold", "warm"):
        yield {"cache": state} | figures(bench.run(bench.case(1, nodes=176_000)))
    os.environ["DGWAVE_CACHE"] = cache or ""


def small(bench: Bench) -> Iterator[Json]:
    summary = bench.run(bench.case(5000 if bench.device != "cpu" else 20, nodes=176_000) | {"mesh": SMALL_BOX})
    yield {"microseconds_a_stage": 1e6 * summary["nodes"] / summary["node_stages_per_second"]} | figures(summary)


def features(bench: Bench) -> Iterator[Json]:
    """What each costs beside the plain box."""
    case = bench.case(1600)
    size = 0.9 / case["mesh"]["box"]["cells"][0]
    snapshots = {"every": 200 * case["time"]["step"], "fields": ["p"], "format": "vtkhdf", "precision": "single"}
    changes: dict[str, Json] = {
        "plain": {},
        "single": {"precision": "single"},
        "unstructured": {"mesh": {"file": "cube.geo", "size": size}, "time": {"end": case["time"]["end"] / 2}},
        "1000 receivers": {"receivers": [case["receivers"][0] | {"count": 1000}]},
        "snapshots": {"output": {"snapshots": snapshots}},
    }
    for name, change in changes.items():
        yield {"with": name} | figures(bench.run(case | change))


def fault(bench: Bench) -> Iterator[Json]:
    case = bench.case(100, nodes=bench.nodes / 2)
    case |= {"equation": "elastic", "initial": {"vx": "1 + x"}, "boundaries": {"default": "free"}}
    case["materials"] = {"default": {"density": 1, "vp": 1, "vs": 0.5}}
    case["sources"] = [{"type": "fault", "file": "fault.csv", "signal": PULSE}]
    uniform = random.Random(1).uniform
    for points in (1, 100_000):
        places = [(uniform(0.25, 0.75), uniform(0.25, 0.75)) for _ in range(points)]
        rows = "".join(f"{x},0.51,{z},{x / 10},0,90,0,1e-6\n" for x, z in places)
        (bench.folder / "fault.csv").write_text("x,y,z,delay,strike,dip,rake,moment\n" + rows)
        yield {"points": points} | figures(bench.run(case))


MEDIA: dict[str, tuple[Json, str, float]] = {
    "acoustics": ({"density": 1, "speed": 1}, "p", 1),
    "maxwell": ({"permittivity": 1}, "Ez", 299792458),
    "elastic": ({"density": 1, "vp": 1, "vs": 0.5}, "vx", 1),
}


def write_wavy_cube(file: Path, cells: int) -> None:
    """Of quadratic tetrahedra, all curved."""
    side = 2 * cells + 1
    grid = list(itertools.product(range(side), repeat=3))
    nodes: list[str] = []
    elements: list[str] = []
    for number, place in enumerate(grid, 1):
        x, y, z = (index / (side - 1) for index in place)
        nodes.append(f"{number} {x + 0.02 * math.sin(9 * y)} {y + 0.02 * math.sin(9 * z)} {z + 0.02 * math.sin(9 * x)}")
    for first in (number for number, place in enumerate(grid, 1) if all(i % 2 == 0 and i < side - 1 for i in place)):
        for strides in itertools.permutations((2, 2 * side, 2 * side * side)):
            corners = list(itertools.accumulate(strides, initial=first))
            middles = [(corners[a] + corners[b]) // 2 for a, b in ((0, 1), (1, 2), (0, 2), (0, 3), (2, 3), (1, 3))]
            elements.append(f"{len(elements) + 1} 11 2 1 1 " + " ".join(map(str, corners + middles)))
    sections = {
        "MeshFormat": ["2.2 0 8"],
        "Nodes": [str(len(nodes)), *nodes],
        "Elements": [str(len(elements)), *elements],
    }
    file.write_text("".join("\n".join([f"${name}", *lines, f"$End{name}\n"]) for name, lines in sections.items()))


def hex_cube(cells: int) -> Json:
    return {"box": {"min": [0, 0, 0], "max": [1, 1, 1], "cells": [cells] * 3}, "shape": "hex"}


def costs_of(bench: Bench, case: Json, changes: dict[str, tuple[Json, float]]) -> Json:
    """Each change comes with the share of the elements that it touches."""
    plain = bench.run(case)["node_stages_per_second"]
    return {"node_stages_per_second": plain} | {
        kind: 1 + (plain / bench.run(case | change)["node_stages_per_second"] - 1) / share
        for kind, (change, share) in changes.items()
    }


def special(bench: Bench) -> Iterator[Json]:
    """What an element of each kind costs, in ordinary ones. The PML is four cells thick, with its edges and corners."""
    for (equation, (material, field, speed)), precision in itertools.product(MEDIA.items(), ("double", "single")):
        case = bench.case(48, bench.nodes / 4)
        cells = case["mesh"]["box"]["cells"][0]
        if not (bench.folder / "wavy.msh").exists():
            write_wavy_cube(bench.folder / "wavy.msh", cells)
        case |= {"equation": equation, "precision": precision, "materials": {"default": material}, "sources": []}
        case |= {"boundaries": {"default": "absorbing"}, "initial": {field: "1 + x * y - z * z"}}
        case["time"] = {name: seconds / speed for name, seconds in case["time"].items()}
        name, value = next(iter(material.items()))
        changes: dict[str, tuple[Json, float]] = {
            "pml": ({"pml": {"thickness": 4 / cells}}, 1 - (1 - 8 / cells) ** 3),
            "graded": ({"materials": {"default": material | {name: f"{value} + 0.1 * x"}}}, 1),
            "curved": ({"mesh": {"file": "wavy.msh"}}, 1),
        }
        yield {"equation": equation, "precision": precision} | costs_of(bench, case, changes)


def special_hexahedra(bench: Bench, order: int = 7) -> Iterator[Json]:
    """As `special`, beside bricks. Layers between two bent surfaces make the general hexahedra."""
    cells = round(bench.nodes ** (1 / 3) / (order + 1))
    bend = "0.15 * sin(5 * x + 1) * cos(4 * y + 1)"
    layers = {"min": [0, 0], "max": [1, 1], "top": f"1 + {bend}", "regions": [{"name": "all", "bottom": bend}]}
    for (equation, (material, field, speed)), precision in itertools.product(MEDIA.items(), ("double", "single")):
        case = {
            "equation": equation,
            "order": order,
            "precision": precision,
            "mesh": hex_cube(cells),
            "materials": {"default": material},
            "boundaries": {"default": "absorbing"},
            "initial": {field: "1 + x * y - z * z"},
            "time": {"end": 48 * 0.05 / cells / speed, "step": 0.05 / cells / speed},
        }
        name, value = next(iter(material.items()))
        changes: dict[str, tuple[Json, float]] = {
            "pml": ({"pml": {"thickness": 4 / cells}}, 1 - (1 - 8 / cells) ** 3),
            "graded": ({"materials": {"default": material | {name: f"{value} + 0.1 * x"}}}, 1),
            "trilinear": ({"mesh": {"layers": layers, "size": 1 / cells, "order": 1}}, 1),
            "curved": ({"mesh": {"layers": layers, "size": 1 / cells, "order": 2}}, 1),
        }
        yield {"equation": equation, "precision": precision} | costs_of(bench, case, changes)


def lossy(bench: Bench) -> Iterator[Json]:
    """Elements with memory, and the bandwidth that their fields and memory variables take.

    Each is moved 2.5 times in a stage.
    """
    losses: dict[str, tuple[Json, int, int]] = {
        "acoustics": ({"q": 50, "frequency": 1}, 4, 1),
        "maxwell": ({"loss_tangent": 0.02, "frequency": 3e8}, 6, 3),
        "elastic": ({"qp": 80, "qs": 50, "frequency": 1}, 9, 6),
    }
    for equation, precision, order in itertools.product(MEDIA, ("double", "single"), (4, 7)):
        (material, field, speed), (loss, fields, forces) = MEDIA[equation], losses[equation]
        case = bench.case(64, bench.nodes / forces**0.5)
        if order == 7:
            cells = round((bench.nodes / forces**0.5) ** (1 / 3) / 8)
            case |= {"mesh": hex_cube(cells), "time": {"end": 64 * 0.05 / cells, "step": 0.05 / cells}}
        case |= {"equation": equation, "precision": precision, "order": order, "sources": []}
        case |= {"boundaries": {"default": "absorbing"}, "initial": {field: "1 + x * y - z * z"}}
        case |= {"materials": {"default": material | loss}, "loss_fit": {"from": 0.1 * speed, "to": 2 * speed}}
        case["time"] = {name: seconds / speed for name, seconds in case["time"].items()}
        summary = bench.run(case)
        poles = summary["media"][0]["poles"]
        node_bytes = 2.5 * (fields + poles * forces) * (8 if precision == "double" else 4)
        yield {
            "equation": equation,
            "precision": precision,
            "shape": "hex" if order == 7 else "simplex",
            "poles": poles,
            "node_stages_per_second": summary["node_stages_per_second"],
            "gigabytes_per_second": summary["node_stages_per_second"] * node_bytes / 1e9,
        }


def wall_groups(bench: Bench) -> Iterator[Json]:
    """Set-up with many groups of impedance walls, as a model from CAD has."""
    for groups in (60, 600, 1800):
        script = f"""For i In {{1:{groups}}}
Point(i) = {{Cos(2 * Pi * i / {groups}), Sin(2 * Pi * i / {groups}), 0}};
EndFor
For i In {{1:{groups}}}
Line(i) = {{i, i % {groups} + 1}};
Physical Curve(Sprintf("w%g", i)) = {{i}};
EndFor
Curve Loop(1) = {{1:{groups}}};
Plane Surface(1) = {{1}};
Mesh.MeshSizeExtendFromBoundary = 0;
"""
        (bench.folder / "walls.geo").write_text(script)
        wall = {"type": "impedance", "absorption": {"125": 0.1, "250": 0.3, "500": 0.5}}
        case = {
            "mesh": {"file": "walls.geo", "size": 0.1},
            "materials": {"default": {"density": 1.2, "speed": 343}},
            "boundaries": {f"w{i + 1}": wall for i in range(groups)},
            "initial": {"p": "1"},
            "time": {"end": 1e-6},
        }
        yield {"groups": groups} | figures(bench.run(case))


def halos(bench: Bench) -> Iterator[Json]:
    """One rank of a large run, beside the same elements alone."""
    for shape, order in (("hex", "7"), ("simplex", "4")):
        for precision, network in itertools.product(("double", "single"), (None, "50", "25", "12.5")):
            words = ["--equation", "acoustics", "--shape", shape, "--order", order, "--precision", precision]
            words += [
                "--device",
                bench.device,
                "--nodes",
                str(bench.nodes),
                *(["--network", network] if network else []),
            ]
            (row,) = json.loads(subprocess.check_output([PROGRAM, "bench", "--json", *words]))["results"]
            yield {"network": network, "halo_bytes": row["plan"].get("halo_bytes", 0)} | {
                key: row[key] for key in ("shape", "precision", "nodes", "node_stages_per_second")
            }


# Runs a command, and appends its peak of resident memory and its processor time to a file.
USAGE_OF = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([1024 * usage.ru_maxrss, usage.ru_utime + usage.ru_stime], file=open("usage", "a"))"""


def rank_memory(bench: Bench) -> Iterator[Json]:
    """What a run of one step takes by itself, and the most that any of six ranks takes."""
    case = bench.case(1)
    cells = round((bench.nodes / 512) ** (1 / 3))
    bricks = {"box": case["mesh"]["box"] | {"cells": [cells] * 3}, "shape": "hex"}
    written = {"output": {"snapshots": {"every": 1, "fields": ["p"]}}, "checkpoint": {"every": 1000}}
    graded = {"materials": {"default": {"density": 1, "speed": "1 + x / 2"}}, "pml": {"thickness": 3 / cells}}
    changes: dict[str, Json] = {
        "tetrahedra": {},
        "a snapshot and a checkpoint": written,
        "graded bricks and a PML": graded | {"mesh": bricks, "order": 7, "time": {"end": 1e-4}},
        "order 2": bench.case(1, bench.nodes * 35 / 10) | {"order": 2},
        "order 1": bench.case(1, bench.nodes * 35 / 4) | {"order": 1},
    }
    for name, change in changes.items():
        (bench.folder / "case.yaml").write_text(json.dumps(case | change))
        found: Json = {"with": name}
        for way, ranks, in_parts in [("serial", 1, "off"), ("in parts", 6, "on"), ("on rank 0", 6, "off")]:
            (bench.folder / "usage").write_text("")
            wrapper = ("env", f"DGWAVE_MESH_IN_PARTS={in_parts}", sys.executable, "-c", USAGE_OF)
            bench.call("run", "case.yaml", "--overwrite", "--threads", "1", ranks=ranks, wrapper=wrapper)
            peaks, seconds = zip(*map(json.loads, (bench.folder / "usage").read_text().splitlines()), strict=True)
            found[way] = {"bytes": max(peaks), "processor_seconds": max(seconds)}
        yield found


def sweep(bench: Bench, members: int = 100, seconds: float = 2) -> Iterator[Json]:
    nodes = min(bench.nodes, 1e6)
    trial = bench.run(bench.case(200, nodes))
    (bench.folder / "case.yaml").write_text(
        json.dumps(bench.case(int(200 * seconds / trial["seconds"]["stepping"]), nodes))
    )
    parameters = {"sources.0.amplitude": {"from": 1, "to": 2, "count": members}}
    (bench.folder / "sweep.yaml").write_text(json.dumps({"case": "case.yaml", "parameters": parameters}))
    start = time.monotonic()
    bench.call("sweep", "sweep.yaml", "--jobs", "1")
    wall = time.monotonic() - start
    summaries = [json.loads(file.read_text()) for file in bench.folder.glob("sweep.out/members/*/summary.json")]
    yield {"members": members, "wall": wall, "stepping": sum(each["seconds"]["stepping"] for each in summaries)}


def cavity_mode(waves: tuple[int, int, int]) -> Json:
    """The standing wave with these numbers of half waves, for a speed of 1."""
    frequency = math.hypot(*waves) / 2

    def shape(sine: str = "") -> str:
        return "*".join(f"{'sin' if x == sine else 'cos'}({n}*pi*{x})" for n, x in zip(waves, "xyz", strict=True))

    exact = {"p": f"{shape()} * cos({2 * frequency}*pi*t)"}
    for n, x in zip(waves, "xyz", strict=True):
        exact["v" + x] = f"{n / (2 * frequency)} * {shape(x)} * sin({2 * frequency}*pi*t)"
    return {"initial": {"p": shape()}, "exact": exact, "time": {"end": PERIODS / frequency}}


def error_and_work(bench: Bench, waves: tuple[int, int, int], order: int, mesh: Json, size: float) -> Json:
    wavelength = 2 / math.hypot(*waves)
    case = bench.case(1) | cavity_mode(waves) | {"order": order, "mesh": mesh, "sources": [], "receivers": []}
    summary = bench.run(case)
    work = summary["nodes"] * summary["steps"] * summary["stages"] * wavelength**3 / PERIODS
    return {
        "shape": summary["blocks"][0]["shape"],
        "waves": waves,
        "order": order,
        "elements_a_cubic_wavelength": summary["elements"] * wavelength**3,
        "size_in_wavelengths": size / wavelength,
        "error": summary["error"]["relative_l2"],
        "node_stages_a_cubic_wavelength_and_period": work,
    }


def accuracy(bench: Bench) -> Iterator[Json]:
    """The error after ten periods, and the work, at each order and size, on Gmsh's tetrahedra and on bricks."""
    for order in range(1, 9):
        # Shorter waves rather than finer meshes give the high orders elements enough to be typical.
        waves = (1, 1, 1) if order < 3 else (3, 2, 1) if order < 4 else (5, 3, 2) if order < 6 else (7, 5, 3)
        for points in (7, 12, 20) if order == 1 else (5, 7, 10, 14) if order < 4 else (4, 5.5, 7, 9):
            size = order * 2 / math.hypot(*waves) / points
            yield error_and_work(bench, waves, order, {"file": "cube.geo", "size": size}, size)
    yield from brick_accuracy(bench)


def brick_accuracy(bench: Bench) -> Iterator[Json]:
    """An oblique wave, and one along an axis."""
    for order, waves in itertools.product(range(3, 11), ((7, 5, 3), (9, 0, 0))):
        for cells in sorted({round(4.5 * points / order) for points in (3, 3.5, 4, 4.5, 5, 6, 8)}):
            yield error_and_work(bench, waves, order, hex_cube(cells), 1 / cells)


def local(bench: Bench) -> Iterator[Json]:
    """Local steps beside global ones, at order 4, in a room of 146 m3 and in halls twice and three times as long."""
    for scale in (1, 2, 3):
        (bench.folder / "room.geo").write_text(f"scale = {scale};\n{DETAILED_ROOM}")
        size = scale * (4.7 * 146 * 35 / bench.nodes) ** (1 / 3)
        case = {
            "mesh": {"file": "room.geo", "size": size},
            "materials": {"default": {"density": 1.2, "speed": 343}},
            "boundaries": {"default": "rigid"},
            "initial": {"p": "1 + sin(x) * cos(y + z)"},
            "receivers": [{"name": "r", "from": [1, 1, 1], "to": [7, 5, 2], "count": 8}],
        }
        plain, found = (bench.run(case | {"time": {"end": 8 * size / 343, "local": each}}) for each in ("off", "auto"))
        updates = found["steps"] * sum(level["substeps"] * level["elements"] for level in found["levels"])
        yield {
            "volume": found["measure"],
            "elements": found["elements"],
            "levels": found["levels"],
            "counted_gain": plain["steps"] * plain["elements"] / updates,
            "gain": plain["seconds"]["stepping"] / found["seconds"]["stepping"],
            "seconds": [plain["seconds"], found["seconds"]],
        }


def peers(bench: Bench) -> Iterator[Json]:
    """Our side of the comparisons with SPECFEM3D, PFFDTD and libParanumal. Each is the second of two runs."""

    def again(case: Json) -> Json:
        bench.run(case)
        return figures(bench.run(case))

    subprocess.run([PROGRAM, "init", "loh1"], cwd=bench.folder, capture_output=True, check=True)
    bench.run_file("loh1.yaml")
    yield {"case": "loh1"} | figures(bench.run_file("loh1.yaml"))

    box = {"min": [0, 0, 0], "max": [7.6, 6.2, 3.25]}
    room = {
        "precision": "single",
        "materials": {"default": {"density": 1.2, "speed": 343}},
        "receivers": [{"name": "r", "position": [5.3, 0, 1.2]}],
        "time": {"end": 1},
    }
    response = {
        "mesh": {"box": box},
        "boundaries": {"default": {"type": "impedance", "absorption": {"125": 0.1, "250": 0.2, "1000": 0.3}}},
        "sources": [{"type": "monopole", "position": [1.9, 2.3, 1.5]}],
        "output": {"room": {"max_frequency": 1000}},
    }
    yield {"case": "room"} | again(room | response)
    mode = {
        "order": 7,
        "mesh": {"box": box | {"cells": [20, 16, 9]}, "shape": "hex"},  # as chosen for the response
        "boundaries": {"default": "rigid"},
        "initial": {"p": "cos(36 * pi * y / 6.2)"},
        "time": {"end": 0.2, "step": json.loads((bench.folder / "case.out/summary.json").read_text())["time_step"]},
        "output": {"resonances": {"from": 950, "to": 1050}},
    }
    bench.run(room | mode)
    with (bench.folder / "case.out/resonances.csv").open() as file:
        frequency = float(max(csv.DictReader(file), key=lambda row: float(row["amplitude"]))["frequency"])
    yield {"case": "mode", "phase_error": frequency / (18 * 343 / 6.2) - 1}

    cube = bench.case(1) | {"sources": [], "receivers": [], "time": {"end": 0.3}}
    cube["mesh"]["box"]["cells"] = [30] * 3
    for order in (3, 4, 5):
        yield {"case": "tetrahedra", "order": order} | again(cube | {"order": order})


MEASUREMENTS: dict[str, Callable[[Bench], Iterator[Json]]] = {
    each.__name__: each
    for each in (
        start_up,
        small,
        features,
        fault,
        special,
        special_hexahedra,
        lossy,
        wall_groups,
        halos,
        rank_memory,
        sweep,
        accuracy,
        brick_accuracy,
        local,
        peers,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", nargs="+", choices=MEASUREMENTS)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--nodes", type=float, default=2e7, help="of the large cases")
    arguments = parser.parse_args()
    for name in arguments.measurements:
        with tempfile.TemporaryDirectory() as folder:
            for found in MEASUREMENTS[name](Bench(Path(folder), arguments.device, arguments.nodes)):
                print(json.dumps({"measurement": name} | found), flush=True)


if __name__ == "__main__":
    main()
