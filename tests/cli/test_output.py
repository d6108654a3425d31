"""What a run writes, and what survives when it goes wrong."""

import json
import os
import random
import resource
import shutil
import signal
import time
from xml.etree import ElementTree

import dgwave
import h5py
import numpy as np
import pytest
from driver import Result, box, small_case

ENDLESS = small_case(time={"end": 1000})


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_rows(directory):
    file = directory / "receivers" / "a.csv"
    return file.exists() and file.stat().st_size > 100


def test_the_files_agree_with_each_other(anywhere):
    line = {"name": "aisle", "from": [0, 0, 0], "to": [1, 1, 0.5], "count": 11}
    result = anywhere.run(small_case(receivers=[line]))
    summary = result.summary
    expected = {
        "format_version": 1,
        "status": "completed",
        "equation": "acoustics",
        "order": 3,
        "precision": "double",
        "ranks": 1,
    }
    assert summary.items() >= (expected | {"elements": 162, "nodes": 3240}).items()
    assert summary["device"].startswith(anywhere.device)
    assert summary["steps"] * summary["time_step"] == pytest.approx(0.015, rel=1e-14)
    assert summary["node_stages_per_second"] == pytest.approx(
        3240 * summary["steps"] * summary["stages"] / summary["seconds"]["stepping"]
    )
    assert summary["seconds"].keys() == {"setup", "tuning", "stepping", "output"}
    assert summary["energy"] == {"initial": 0, "final": result.energy[-1]}
    with h5py.File(result.directory / "results.h5") as file:
        assert file.attrs["format_version"] == 1
        assert list(file["receivers/name"].asstr()) == [f"aisle_{i:02}" for i in range(11)]
        assert np.allclose(file["receivers/position"], np.linspace([0, 0, 0], [1, 1, 0.5], 11))
        assert (file["receivers/p"].attrs["units"], file["energy/value"].attrs["units"]) == ("Pa", "J")
        assert file["receivers/time"][-1] == file["energy/time"][-1] == 0.015
        trace = result.trace("aisle_07")
        assert trace.dtype.names == ("t", "p", "vx", "vy", "vz")
        assert np.array_equal(trace["t"], file["receivers/time"])
        assert len(trace) == summary["steps"] + 1
        for field in trace.dtype.names[1:]:
            assert np.array_equal(trace[field], file["receivers"][field][7])


@pytest.mark.heavy
def test_the_stored_case_runs_as_it_stands_and_gives_the_same_bits(anywhere):
    anywhere.write("no.csv", "name,x,y,z\na,0.5,0.5,0.5\n")
    case = small_case(receivers=[{"file": "no.csv"}, {"name": "007", "position": [0, 0, 1e-5]}])
    first = anywhere.run(case, "--set", "time.step=2e-5", "--threads", "3")
    stored = first.directory / "case.yaml"
    assert "delay: 0.01" in stored.read_text()
    second = anywhere.run(stored, "--threads", "1")
    assert first.summary["steps"] == 750
    for name in ("a", "007"):
        assert np.array_equal(first.trace(name), second.trace(name))
    assert np.array_equal(first.energy, second.energy)
    anywhere.call("run", stored, "--overwrite", "--device", anywhere.device)


@pytest.mark.parametrize("dim", [2, 3])
def test_snapshots_are_interpolated_and_leave_the_steps_alone(anywhere, dim):
    case = small_case(dim, receivers=[{"name": "a", "position": [0] * dim}], time={"end": 0.012, "cfl": 0.3})
    case["mesh"]["box"]["min"][0], case["mesh"]["box"]["max"][0] = -1, 0  # one triangle alone has this corner
    case["sources"][0]["position"][0] = -0.3
    plain = anywhere.run(case | {"output": {"receivers": {"rate": 1000}}})
    result = anywhere.run(
        case | {"output": {"receivers": {"rate": 1000}, "snapshots": {"every": 0.001, "format": "vtkhdf"}}}
    )
    assert np.array_equal(plain.trace(), result.trace())
    with h5py.File(result.directory / "fields.vtkhdf") as file:
        grid = file["VTKHDF"]
        assert grid["Steps"].attrs["NSteps"] == 13
        assert np.allclose(grid["Steps/Values"], np.arange(13) / 1000)
        assert set(grid["Types"]) == {69 if dim == 2 else 71}
        assert set(grid["CellData/region"]) == {1}
        points = grid["Points"][:]
        corners = points.reshape(result.summary["elements"], -1, 3)[:, : dim + 1, :dim]
        assert (np.linalg.det(corners[:, 1:] - corners[:, :1]) > 0).all()
        here = np.abs(points).max(1) < 1e-12
        p = grid["PointData/p"][:].reshape(13, -1)[:, here].mean(1)
        v = grid["PointData/v"][:].reshape(13, -1, 3)[:, here, :dim].mean(1)
    assert np.abs(p - result.trace()["p"]).max() < 1e-6 * np.abs(p).max()
    assert np.abs(v - result.vector("a", "v")).max() < 1e-6 * np.abs(p).max() / 400


def test_finished_results_are_replaced_only_on_request(dg):
    case = dg.case(small_case(output={"snapshots": {"every": 0.005}}))
    dg.call("run", case, "--device", "cpu")
    directory = dg.folder / "case_in.out"
    (directory / "notes.txt").write_text("mine")
    before = (directory / "summary.json").read_bytes()
    assert "--overwrite" in dg.call("run", case, status=2).stderr
    dg.call("run", case, "--overwrite", "--set", "receivers.0.position=[9, 9, 9]", status=2)
    assert (directory / "summary.json").read_bytes() == before
    with h5py.File(directory / "results.h5") as held:
        dg.call(
            "run",
            case,
            "--overwrite",
            "--device",
            "cpu",
            "--set",
            "receivers.0.name=b",
            "--set",
            "output.snapshots=null",
        )
        assert list(held["receivers/name"].asstr()) == ["a"]
    found = {str(path.relative_to(directory)) for path in directory.rglob("*")}
    always = {".lock", "case.yaml", "open_in_paraview.py", "receivers", "results.h5", "setup.vtu", "summary.json"}
    assert found == always | {"notes.txt", "receivers/b.csv"}


def test_a_run_never_replaces_its_own_input(dg):
    text = json.dumps(small_case())
    dg.write("case.yaml", text)
    assert "would replace the input" in dg.call("run", "case.yaml", "--output", ".", "--overwrite", status=2).stderr
    assert "belongs to no run" in dg.call("run", dg.case(text), "--output", ".", status=2).stderr
    assert "is a file" in dg.call("run", "case.yaml", "--output", "case.yaml/out", status=2).stderr
    assert (dg.folder / "case.yaml").read_text() == text


def test_a_second_run_is_refused_and_a_signal_stops_the_first(anywhere):
    with anywhere.start(ENDLESS) as first:
        try:
            wait_for(lambda: has_rows(anywhere.folder / "out"))
            second = anywhere.call("run", "case_in.yaml", "--output", "out", "--overwrite", "--device", "cpu", status=2)
            assert "another run" in second.stderr
        finally:
            first.send_signal(signal.SIGTERM)
        assert first.wait() == 75
    result = Result(anywhere.folder / "out")
    assert result.summary["status"] == "interrupted"
    assert len(result.trace()) == result.summary["steps"] + 1


@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
def test_everything_written_survives_kill(dg, form):
    directory, chance = dg.folder / "out", random.Random(5)
    for _ in range(int(os.environ.get("DGWAVE_KILLS", 5))):
        shutil.rmtree(directory, ignore_errors=True)
        with dg.start(
            ENDLESS | {"time": {"end": 20}, "output": {"snapshots": {"every": 3e-4, "format": form}}}
        ) as process:
            try:
                wait_for(lambda: has_rows(directory) and any(directory.glob("fields.*")))
                time.sleep(chance.uniform(0, 0.15))
            finally:
                process.kill()
        result = Result(directory)
        assert result.summary["status"] == "interrupted"
        with h5py.File(directory / "results.h5") as file:
            assert len(file["receivers/p"]) == 1
            assert len(file["receivers/time"]) >= len(result.trace()) > 0
            assert np.array_equal(file["receivers/p"][0, : len(result.trace())], result.trace()["p"])
        if form == "vtu":
            for entry in ElementTree.parse(directory / "fields.pvd").iter("DataSet"):
                assert ElementTree.parse(directory / entry.get("file")).find(".//Piece").get("NumberOfPoints") == "3240"
        else:
            with h5py.File(directory / "fields.vtkhdf") as file:
                steps = file["VTKHDF/Steps"].attrs["NSteps"]
                assert np.isfinite(file["VTKHDF/PointData/v"][: steps * 3240]).sum() == 3 * steps * 3240 > 0


@pytest.mark.parametrize("group", ["receivers", "energy", "flux"])
def test_a_kill_between_two_series_leaves_what_all_have(dg, group):
    case = small_case(2, output={"flux": {"surfaces": ["xmax"]}}, boundaries={"default": "absorbing"})
    case["receivers"].append({"name": "b", "position": [0.1, 0.2]})
    whole = dg.run(case).directory
    series = {"receivers": "p", "energy": "value", "flux": "power"}[group]
    for name in (series, "time"):
        cut = shutil.copytree(whole, dg.folder / name)
        with h5py.File(cut / "results.h5", "r+") as file:
            dataset = file[group][name]
            dataset.resize(dataset.shape[-1] - 1, dataset.ndim - 1)
        assert "is incomplete" in dg.call("compare", whole, cut, status=1).stderr
        (cut / "summary.json").write_text(json.dumps(Result(whole).summary | {"status": "interrupted"}))
        expected, found = dgwave.load(whole), dgwave.load(cut)
        axis = {"receivers": "time", "energy": "energy_time", "flux": "power_time"}[group]
        assert found.equals(expected.isel({axis: slice(-1)}))
        said = dg.call("compare", whole, cut, status=1).stdout
        assert "the runs differ in status." in said
        assert "The largest, 0," in said


@pytest.mark.parametrize("precision", ["double", "single"])
def test_an_unstable_step_stops_early(anywhere, precision):
    result = anywhere.run(
        small_case(precision=precision, initial={"p": "1 + x"}, sources=[], time={"end": 1, "cfl": 1.5}), status=1
    )
    assert "largest known to be stable" in result.process.stderr
    assert "blew up" in result.process.stderr
    assert result.summary["status"] == "failed"
    assert 0 < result.summary["steps"] < 50
    assert np.isfinite(result.trace()["p"]).all()
    assert np.isfinite(result.energy).all()


@pytest.mark.parametrize(
    "output", [{}, *({"snapshots": {"every": 0.01, "format": form}} for form in ("vtu", "vtkhdf"))]
)
def test_a_write_that_fails_is_reported(dg, output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    case = dg.case(small_case(mesh=box([1, 1, 1], [4, 4, 4]), time={"end": 0.2}, output=output))
    assert (
        "error: cannot" in dg.call("run", case, "--device", "cpu", "--output", "out", status=1, preexec_fn=limit).stderr
    )
    assert json.loads((dg.folder / "out" / "summary.json").read_text())["status"] == "failed"


@pytest.mark.heavy
def test_results_that_cannot_fit_the_disk_are_refused(dg):
    case = small_case(order=8, mesh=box([1, 1, 1], [30, 30, 30]), output={"snapshots": {"every": 2e-7}})
    dg.refuses(case, "TB of disk space")
