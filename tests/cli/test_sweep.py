"""Sweeps on this machine, and the scripts for Slurm."""

import csv
import itertools
import json
import signal
import subprocess

import h5py
import numpy as np
import pytest
from driver import PROGRAM, Result, small_case, wait_for

SQUARE = """DefineConstant[width = 1];
System "echo made >> FOLDER/meshings";
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, width, 1};
"""


def write_sweep(driver, sweep, case=None):
    driver.case(case or small_case(2, order=2))
    return driver.write("sweep.yaml", json.dumps({"case": "case_in.yaml"} | sweep, indent=1))


def sweep(driver, content, *words, case=None, status=0):
    return driver.call("sweep", write_sweep(driver, content, case), "--device", driver.device, *words, status=status)


def table(driver, folder="sweep.out"):
    with (driver.folder / folder / "sweep.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def stamps(driver):
    return {path.stat().st_mtime_ns for path in driver.folder.glob("sweep.out/members/*/summary.json")}


def test_a_product_is_run_and_collected(anywhere):
    parameters = {"materials.default.speed": [340, 350], "sources.0.amplitude": {"from": 0.1, "to": 0.3, "count": 3}}
    sweep(anywhere, {"parameters": parameters})
    rows = table(anywhere)
    assert [(row["materials.default.speed"], row["sources.0.amplitude"]) for row in rows] == list(
        itertools.product(["340", "350"], ["0.1", "0.2", "0.3"])
    )
    assert [(row["member"], row["status"]) for row in rows] == [(str(i), "completed") for i in range(6)]
    alone = anywhere.run(
        small_case(2, order=2), "--set", "materials.default.speed=350", "--set", "sources.0.amplitude=0.2"
    )
    p = alone.trace()["p"]
    assert np.array_equal(Result(anywhere.folder / "sweep.out/members/0004").trace()["p"], p)
    assert float(rows[4]["a.p.peak"]) == np.abs(p).max()
    assert float(rows[4]["a.p.rms"]) == pytest.approx(np.sqrt(np.mean(p**2)), rel=1e-12)
    assert int(rows[4]["steps"]) == alone.summary["steps"]
    with h5py.File(anywhere.folder / "sweep.out/sweep.h5") as file:
        assert np.array_equal(file["members/0004/receivers/p"][0], p)
        assert file["parameters/materials.default.speed"][4] == 350


def test_lists_and_ranges_expand(dg):
    content = {
        "members": [{"order": 1}, {"precision": "single", "boundaries": {"default": "soft"}}],
        "parameters": {
            "sources.0.amplitude": {"from": 1e-3, "to": 10, "count": 5, "spacing": "log"},
            "sources.0.position": {"from": [0.1, 0.2], "to": [0.5, 0.2], "count": 3},
        },
    }
    lines = sweep(dg, content, "--dry-run").stdout.splitlines()
    assert lines[4] == "0004  order = 1, sources.0.amplitude = 0.01, sources.0.position = [0.3, 0.2]"
    assert lines[29].startswith("0029  precision = single, boundaries = {default: soft}, sources.0.amplitude = 10,")
    assert not (dg.folder / "sweep.out").exists()


def test_only_what_is_unfinished_or_changed_runs_again(dg):
    parameters = {"order": [1, 2], "time.cfl": [1, 0.5]}
    sweep(dg, {"parameters": parameters})
    first = stamps(dg)
    assert "0 of 4" in sweep(dg, {"parameters": parameters}).stdout
    assert "2 of 6" in sweep(dg, {"parameters": parameters | {"time.cfl": [0.5, 0.7, 1]}}).stdout
    assert first < stamps(dg)
    for row in table(dg):
        stored = (dg.folder / f"sweep.out/members/{int(row['member']):04}/case.yaml").read_text()
        assert f"order: {row['order']}\n" in stored
        assert f"cfl: {float(row['time.cfl'])}\n" in stored
    steps = [int(row["steps"]) for row in table(dg)]
    assert steps[:3] == sorted(steps[:3], reverse=True)
    assert "4 of 4" in sweep(dg, {"parameters": parameters}, case=small_case(2, time={"end": 0.01})).stdout


def test_a_failed_member_stops_no_other(dg):
    content = {"members": [{"time.cfl": 4}, {"initial.p": "1/(x - x)"}, {"order": 1}]}
    said = sweep(dg, content, "--jobs", "1", status=1).stderr
    assert "member 0000 (time.cfl = 4) failed: the solution blew up" in said
    assert "member 0001" in said
    assert [row["status"] for row in table(dg)] == ["failed", "failed", "completed"]
    assert "3 members: 1 completed, 2 failed" in sweep(dg, content, "--status").stdout
    assert "2 of 3" in sweep(dg, content, status=1).stdout


def test_a_shared_mesh_is_made_once(dg):
    dg.write("square.geo", SQUARE.replace("FOLDER", str(dg.folder)))
    case = small_case(2, mesh={"file": "square.geo", "size": 0.3})
    dg.call("check", dg.case(case), "--set", "mesh.parameters.width=1")
    each = len((dg.folder / "meshings").read_text())
    sweep(dg, {"parameters": {"order": [1, 2, 3], "mesh.parameters.width": [1, 1.5]}}, case=case)
    assert len((dg.folder / "meshings").read_text()) == 3 * each
    assert Result(dg.folder / "sweep.out/members/0005").summary["measure"] == pytest.approx(1.5)


def test_members_whose_errors_curve_a_mesh_differently_do_not_share_it(dg):
    dg.write("disc.geo", 'SetFactory("OpenCASCADE");\nDisk(1) = {0.5, 0.5, 0, 1};\nMeshSize{:} = 9;\n')
    case = small_case(2, mesh={"file": "disc.geo", "size": 0.5}, accuracy={}, receivers=[], time={"end": 1e-4})
    case["sources"][0]["signal"]["frequency"] = 30
    sweep(dg, {"parameters": {"accuracy.error": [0.01, 0.0005]}}, case=case)
    coarse, fine = (abs(Result(dg.folder / f"sweep.out/members/000{i}").summary["measure"] - np.pi) for i in (0, 1))
    assert fine < 0.1 * coarse < 1e-5


@pytest.mark.parametrize(
    ("content", "phrases"),
    [
        ({"parameters": {"order": [2, 9]}}, ["sweep.yaml:6", "member 1", "order"]),
        ({"parameters": {"materials.default.sped": [1]}}, ["unknown key", "speed"]),
        ({"parameters": {"receivers.0.position.0": [0.5, 7]}}, ["member 1", "outside the mesh"]),
        ({"members": [{}, {"boundaries.door": "soft"}]}, ["member 1", "door"]),
        ({"members": [{"initial.p": "sin("}]}, ["member 0", "initial.p"]),
        ({"parameters": {"order": []}}, ["parameters.order"]),
        ({"parameters": {"order": {"from": 1, "to": 3}}}, ["parameters.order.count"]),
        ({"parameters": {"time.end": {"from": 0, "to": 3, "count": 2, "spacing": "log"}}}, ["zero"]),
        ({"parameters": {key: {"from": 1, "to": 2, "count": 99} for key in "abcdefghijkl"}}, ["limit is 100000"]),
        ({"parameters": {"output.directory": ["a"]}}, ["own directory"]),
        ({"parameter": {}}, ["unknown key", "parameters"]),
        ({}, ["parameters"]),
        ({"case": "absent.yaml", "members": [{}]}, ["absent.yaml"]),
    ],
)
def test_bad_sweeps_are_refused_before_any_member_starts(dg, content, phrases):
    said = sweep(dg, content, status=2).stderr
    assert all(phrase in said for phrase in phrases), said
    assert not (dg.folder / "sweep.out").exists()


def test_other_results_are_not_replaced(dg):
    run = dg.run(small_case(2))
    assert "no sweep" in sweep(dg, {"members": [{}]}, "--output", run.directory, status=2).stderr


def test_a_signal_stops_members_with_checkpoints(dg):
    content = {"parameters": {"time.end": [1e4, 2e4, 3e4]}}
    command = [PROGRAM, "sweep", write_sweep(dg, content), "--device", "cpu", "--jobs", "2"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    wait_for(lambda: len(list(dg.folder.glob("sweep.out/members/*/results.h5"))) == 2)
    assert "1 pending, 2 running" in sweep(dg, content, "--status").stdout
    assert "another run" in sweep(dg, content, status=2).stderr
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 75
    assert [row["status"] for row in table(dg)] == ["interrupted", "interrupted", "pending"]
    assert len(list(dg.folder.glob("sweep.out/members/*/checkpoint.h5"))) == 2


def test_texts_stay_texts(dg):
    folder, names = 'it\'s $(touch a) "out" 100%', ["=1+1", "$(touch b)", "a 'b', c"]
    signals = [dg.write(f"{name}.csv", "t,value\n0,0\n0.001,1\n0.002,0\n").name for name in names]
    content = {"parameters": {"sources.0.signal.file": signals}, "slurm": {"partition": 'a "b" $(touch c)'}}
    case = small_case(2, sources=[{"type": "monopole", "position": [0.3, 0.4], "signal": {"type": "file"}}])
    script = dg.write("script.sh", sweep(dg, content, "--slurm", "--dry-run", "--output", folder, case=case).stdout)
    sweep(dg, content, "--output", folder, case=case)
    assert [row["sources.0.signal.file"] for row in table(dg, folder)] == ["'=1+1.csv", *signals[1:]]
    (dg.folder / folder / "members/0001/summary.json").unlink()
    subprocess.run(["env", "SLURM_ARRAY_TASK_ID=1", "bash", script], cwd=dg.folder, check=True)
    assert Result(dg.folder / folder / "members/0001").summary["status"] == "completed"
    assert not any((dg.folder / name).exists() for name in "abc")


@pytest.mark.parametrize(("tasks", "asked"), [(1, "--gres=gpu:4"), (4, "--gpus-per-task=1"), (8, "--gpus=4")])
def test_slurm_pairs_ranks_with_cards(dg, tasks, asked):
    content = {"members": [{}], "slurm": {"tasks": tasks, "gpus": 4}}
    assert f"#SBATCH {asked}\n" in sweep(dg, content, "--slurm", "--dry-run").stdout


@pytest.mark.parametrize("slurm", [{"partition": "a\ntouch b"}, {"time": "1h"}, {"options": ["touch b"]}])
def test_bad_slurm_options(dg, slurm):
    assert f"slurm.{next(iter(slurm))}" in sweep(dg, {"members": [{}], "slurm": slurm}, "--slurm", status=2).stderr


@pytest.mark.heavy
def test_ten_thousand_members(dg):
    ranges = {key: {"from": 300, "to": 400, "count": 100} for key in ("materials.default.speed", "sources.0.amplitude")}
    said = sweep(dg, {"parameters": ranges, "slurm": {"max_parallel": 16}}, "--slurm", "--dry-run").stdout
    assert "10000 of 10000 members" in said
    assert said.count("--array=0-1000%16") == 9
