"""Input past a limit is refused by name, in little memory. The docs give the times."""

import json
import resource

import pytest
from driver import box, build_has, ricker, small_case
from test_sweep import write_sweep

MEMORY = 1 << 30  # of address space, of which the libraries take nearly half
ENDLESS = "While (1) EndWhile\n"  # a limit that needs no mesh must not wait for one


def capped():
    if not build_has("__asan_init"):  # which reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def refusal(dg, command, file):
    message = dg.call(
        command, file, "--device", "cpu", "--output", "out", status=2, preexec_fn=capped, timeout=120
    ).stderr
    assert not (dg.folder / "out").exists()
    return message


def unmeshable(**changes):
    return small_case(mesh={"file": "endless.geo"}, **changes)


def line(name, count):
    return {"name": name, "from": [0, 0, 0], "to": [1, 1, 1], "count": count}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))
CASES = {
    "bytes": ("#" * 5_000_000, "the limit is 4 MB"),
    "brackets": ("a: " + "[" * 3_900_000, "too deep"),
    "braces": ("{a: " * 900_000, "too deep"),
    "dashes": ("- " * 900_000, "too deep"),
    "values": ("a: [" + "1," * 1_900_000 + "]", "a million values"),
    "aliases": (BOMB, "aliases"),
    "long aliases": (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 10_000}]", "aliases"),
    "elements": (small_case(mesh=box([1] * 3, [100_000] * 3)), "the limit is"),
    "memory": (small_case(mesh=box([1] * 3, [430] * 3), order=8), "of memory"),
    "generated elements": (small_case(mesh={"file": "cube.geo", "size": 1e-4}), "elements"),
    "receivers": (unmeshable(receivers=[line(f"r{i}", 60_000) for i in range(2000)]), "the limit is 100000"),
    "snapshots": (unmeshable(output={"snapshots": {"every": 1e-12}}), "snapshots; the limit"),
    "samples": (unmeshable(output={"receivers": {"rate": 1e15}}), "samples a receiver; the limit"),
    "disk": (small_case(receivers=[line("r", 10_000)], output={"receivers": {"rate": 6e10}}), "of disk space"),
    "expression": (small_case(initial={"p": "(" * 3_000_000}), "initial.p"),
}


@pytest.mark.parametrize("name", CASES)
def test_cases(dg, name):
    dg.write("endless.geo", ENDLESS)
    dg.write("cube.geo", 'SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 1, 1, 1};\n')
    case, phrase = CASES[name]
    assert phrase in refusal(dg, "run", dg.case(json.dumps(case) if isinstance(case, dict) else case))


SEATS = small_case(receivers=[{"file": "t.csv"}])
SIGNAL = small_case(sources=[{"type": "monopole", "position": [0, 0, 0], "signal": {"type": "file", "file": "t.csv"}}])
FAULT = small_case(
    2,
    equation="elastic",
    materials={"default": {"density": 1, "vp": 2, "vs": 1}},
    boundaries={"default": "free"},
    sources=[{"type": "fault", "file": "t.csv", "signal": ricker(1)}],
)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("case", "header", "piece", "count", "phrase"),
    [
        (SEATS, "name,x,y,z\n", "\n", 100_000_000, "the limit is 100 MB"),
        (SEATS, "name,x,y,z\n", ",", 99_000_000, "t.csv:2: the row is too long"),
        (SEATS, "name,x,y,z\n", '"\n",', 20_000_000, "t.csv:2: the row is too long"),
        (SEATS, "", "x", 99_000_000, "no header row"),
        (SEATS, "name,x,y,z\n", "a,0,0,0\n", 12_000_000, "too many rows; the limit is 100000"),
        (SIGNAL, "", "0,0\n", 24_000_000, "too many rows; the limit is 10000000"),
        (FAULT, "x,y,delay,xx,yy,xy\n", "0,0,0,1,1,1\n", 8_000_000, "too many rows; the limit is 2000000"),
    ],
)
def test_tables(dg, case, header, piece, count, phrase):
    table = dg.write("t.csv", header + piece * count)
    assert phrase in refusal(dg, "run", dg.case(case))
    table.unlink()


def test_one_row_too_many(dg):
    rows = [f"r{i},0.5,0.5,0.5\n" for i in range(100_001)]
    dg.write("t.csv", "name,x,y,z\n" + "".join(rows))
    assert "too many rows" in refusal(dg, "run", dg.case(SEATS))


def test_sweeps(dg):
    parameters = {f"mesh.parameters.a{i}": {"from": 0, "to": 1, "count": 100_000} for i in range(900)}
    assert "the limit is 100000" in refusal(dg, "sweep", write_sweep(dg, {"parameters": parameters}))
    wide = {"a": {"from": [0] * 100_000, "to": [1] * 100_000, "count": 100_000}}
    assert "parameters.a.from" in refusal(dg, "sweep", write_sweep(dg, {"parameters": wide}))
