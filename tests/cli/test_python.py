"""The Python package."""

import json
import os
from pathlib import Path

import dgwave
import numpy as np
import pytest
from driver import Result, box, misfit, ricker, small_case, wait_for
from test_ranks import case_for
from test_sweep import table, write_sweep

pytestmark = pytest.mark.filterwarnings("ignore:.*the mesh resolves only")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_is_driven_and_loaded(anywhere, capsys):
    changes = {"order": np.int64(2), "receivers.1": {"name": 'é "b": #1', "position": np.array([0.1, 0.2, 0.3])}}
    run = dgwave.run(anywhere.case(small_case()), set=changes, device=anywhere.device, quiet=False)
    stored = Result(anywhere.folder / "case_in.out")
    assert capsys.readouterr().out.endswith("case_in.out\n")
    assert (run.attrs["order"], run.attrs["directory"]) == (2, str(stored.directory))
    assert run.attrs["seconds.stepping"] == stored.summary["seconds"]["stepping"]
    assert run["receiver"].values.tolist() == ["a", 'é "b": #1']
    assert run["z"].values.tolist() == [0.25, 0.3]
    assert {name: run[name].units for name in ("p", "vx", "time", "x", "energy")} == {
        "p": "Pa",
        "vx": "m/s",
        "time": "s",
        "x": "m",
        "energy": "J",
    }
    for name, values in (("t", run["time"]), ("p", run["p"].sel(receiver="a")), ("vz", run["vz"].sel(receiver="a"))):
        assert np.array_equal(values, stored.trace()[name])
    assert np.array_equal(run["energy"], stored.energy)
    run.to_netcdf("run.nc")


def test_a_dict_is_a_case_in_the_working_directory(dg):
    dg.write("seats.csv", "name,x,y\nb,0.5,0.5\n")
    case = small_case(2, receivers=[{"file": Path("seats.csv")}], output={"directory": "here"})
    assert dgwave.check(case, set={"order": 1})["nodes"] == 54
    assert dgwave.run(case)["receiver"].values.tolist() == ["b"]
    assert dgwave.run(case, resume=True).attrs["status"] == "completed"
    assert dict(dgwave.run(case, "-", set={"receivers": None})["p"].sizes) == {"receiver": 0, "time": 0}
    assert sorted(os.listdir()) == ["-", "here", "seats.csv"]


def test_errors_and_warnings_are_pythons(dg, monkeypatch):
    case = small_case(2, initial={"p": "x"})
    with pytest.raises(dgwave.InputError, match="Did you mean 'order'"):
        dgwave.run(case | {"ordre": 1}, "out")
    with pytest.raises(dgwave.InputError, match="Pass `output`"):
        dgwave.run(case)
    with pytest.raises(dgwave.InputError, match="cannot hold 1j"):
        dgwave.run(case, "out", set={"order": 1j})
    dgwave.run(case, "done")
    with pytest.raises(dgwave.InputError, match=r"Pass overwrite=True .* with `output`"):
        dgwave.run(case, "done")
    with pytest.raises(dgwave.RunFailed, match="blew up"), pytest.warns(UserWarning, match="stable"):
        dgwave.run(case, "out", set={"time.cfl": 1.6, "time.end": 1})
    assert dgwave.load("out").attrs["status"] == "failed"
    with pytest.raises(dgwave.Stopped):
        dgwave.run(case, "out", set={"time.end": 1e4, "checkpoint.walltime": 0.01})
    monkeypatch.setenv("DGWAVE", "no-such-program")
    with pytest.raises(dgwave.Error, match="on the path"):
        dgwave.check(case)


def test_what_cannot_be_loaded_is_named(dg):
    with pytest.raises(dgwave.InputError, match="holds no run"):
        dgwave.load(".")
    directory = dg.run(small_case(2)).directory
    (directory / "results.h5").write_bytes((directory / "results.h5").read_bytes()[:3000])
    with pytest.raises(dgwave.InputError, match=r"results\.h5, which may be damaged"):
        dgwave.load(directory)
    (directory / "summary.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(dgwave.InputError, match="format_version 2"):
        dgwave.load(directory)


def test_a_run_can_be_loaded_as_it_goes(dg):
    with dg.start(small_case(time={"end": 1e3})) as process:
        try:
            wait_for(lambda: (dg.folder / "out/results.h5").exists() and dgwave.load("out").sizes["time"] > 0)
            assert dgwave.load("out").attrs["status"] == "interrupted"
        finally:
            process.terminate()


@pytest.mark.heavy
def test_parameters_become_dimensions(dg):
    parameters = {
        "sources.0.amplitude": [2, 1, -3],
        "materials.default.speed": [343, 300],
        "boundaries.default": ["soft", "rigid"],
    }
    found = dgwave.sweep(write_sweep(dg, {"parameters": parameters}, small_case(2, order=5)), device="cpu")
    assert found["p"].dims == (*parameters, "receiver", "time")
    assert {key: found[key].values.tolist() for key in parameters} == parameters
    assert [found[key].attrs.get("units") for key in (*parameters, "p", "energy.final")] == [
        "m³/s",
        "m/s",
        None,
        "Pa",
        "J/m",
    ]
    assert found["x"].dims == ("receiver",)

    # Its step is longer than the others', so it was interpolated.
    one = found.sel(dict(zip(parameters, (-3, 300, "soft"), strict=True)))
    assert (one["member"], one["status"]) == (10, "completed")
    assert one["steps"] < found["steps"].max()
    rate = 1 / float(found["time"][1])
    direct = dg.run(dg.folder / "sweep.out/cases/0010.yaml", "--set", f"output.receivers.rate={rate}").trace()["p"]
    assert misfit(one["p"].sel(receiver="a"), direct) < 1e-5
    row = table(dg)[10]
    for measure in ("peak", "rms"):
        assert one[f"p.{measure}"].item() == pytest.approx(float(row[f"a.p.{measure}"]), rel=1e-12)

    (dg.folder / "copy").mkdir()
    (dg.folder / "sweep.out/sweep.h5").rename(dg.folder / "copy/sweep.h5")
    assert dgwave.load("copy").equals(found)


@pytest.mark.heavy
def test_listed_members_failures_and_unequal_members(dg):
    members = [
        {"time.end": 0.01, "receivers.0.position": [0.1, 0.1]},
        {"time.cfl": 4, "initial.p": "x"},
        {"receivers.0.name": "b"},
    ]
    case = small_case(2, output={"receivers": {"rate": 1000}})
    with pytest.warns(UserWarning, match="member 0001 .* blew up"):
        listed = dgwave.sweep(write_sweep(dg, {"members": members}, case))
    with pytest.raises(dgwave.RunFailed, match="blew up"):
        dgwave.sweep({"case": "case_in.yaml", "members": members[1:2]}, "none")
    with pytest.raises(dgwave.InputError, match="members/0000"):
        dgwave.load_slice("sweep.out")
    assert listed["steps"].isnull().values.tolist() == [False, True, False]
    assert listed["p"].dims == ("member", "receiver", "time")
    assert listed["status"].values.tolist() == ["completed", "failed", "completed"]
    assert listed["p"].count("time").values.tolist() == [[11, 0], [0, 0], [0, 16]]
    assert listed["time.cfl"].values.tolist() == ["", "4", ""]
    assert np.array_equal(listed["p"][0, 0, :11], Result(dg.folder / "sweep.out/members/0000").trace()["p"])

    members[1] = {"receivers.0.position": [0.9, 0.9]}
    mixed = dgwave.sweep({"case": "case_in.yaml", "members": members, "parameters": {"order": range(1, 3)}}, "mixed")
    assert mixed["p"].dims == ("entry", "order", "receiver", "time")
    assert mixed["member"].values.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert mixed["x"].sel(order=2, receiver="a").values[:2].tolist() == [0.1, 0.9]


@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
@pytest.mark.parametrize(("dim", "order"), [(2, 1), (2, 8), (3, 3), (3, 6)])
@pytest.mark.heavy
def test_slices_hold_the_elements_polynomials(dg, dim, order, form):
    def field(x, y, z):
        return (1 + x - 2 * y + 3 * z) ** order

    shape = "Sphere(1) = {0, 0, 0, 1};" if dim == 3 else "Disk(1) = {0, 0, 0, 1};"
    dg.write("round.geo", f'SetFactory("OpenCASCADE");\n{shape}\n')
    case = case_for("elastic", dim) | {
        "order": order,
        "mesh": {"file": "round.geo", "size": 0.4},
        "time": {"end": 1e-9},
    }
    case |= {"initial": {"sxy": f"(1 + x - 2*y + 3*z)^{order}"}, "sources": [], "receivers": []}
    directory = dg.run(case | {"output": {"snapshots": {"every": 1e-9, "format": form}}}).directory
    for plane in [{"x": 0.3}, {"y": 0}, {"z": -0.2}] if dim == 3 else [{}]:
        cut = dgwave.load_slice(directory, times=[0], pixels=60, **plane).isel(time=0)
        z = cut["z"] if dim == 3 else 0
        expected = field(cut["x"], cut["y"], z)
        assert float(abs(cut["sxy"] - expected).max()) < 1e-11 * float(abs(expected).max())
        radius = (cut["x"] ** 2 + cut["y"] ** 2 + z**2) ** 0.5
        assert cut["sxy"].where(radius < 0.9).count() == (radius < 0.9).sum()
        assert cut["sxy"].where(radius > 1).count() == 0
        assert (cut["sxy"].units, "szz" in cut) == ("Pa", dim == 3)
    with pytest.raises(dgwave.InputError, match="misses the mesh" if dim == 3 else "a 2D run none"):
        dgwave.load_slice(directory, z=2)


def test_a_slice_along_faces_and_in_time_meets_the_receiver(dg):
    case = small_case(mesh=box([1] * 3, [2] * 3), output={"receivers": {"rate": 400}, "snapshots": {"every": 0.0025}})
    case["receivers"][0]["position"] = [0.85, 0.15, 1]
    result = dg.run(case)
    cut = dgwave.load_slice(result.directory, z=1, pixels=10)
    assert not cut["p"].isnull().any()
    assert misfit(cut["vx"].sel(x=0.85, y=0.15, method="nearest"), result.trace()["vx"]) < 1e-3
    assert dgwave.load_slice(result.directory, times=0.0049, z=1)["time"].values.tolist() == [0.005]
    with pytest.raises(dgwave.InputError, match="t = 5 s lies outside"):
        dgwave.load_slice(result.directory, times=[0, 5], z=1)


def test_seismograms(dg):
    obspy = pytest.importorskip("obspy")
    case = case_for("elastic", cells=2) | {"output": {"receivers": {"rate": 2000, "displacement": True}}}
    case["sources"] = [{"type": "force", "position": [0.3] * 3, "force": [1, 2, 3], "signal": ricker(150)}]
    case["receivers"] = [{"name": "borehole", "from": [0.1, 0.2, 0], "to": [0.1, 0.2, 1], "count": 2}]
    run = dgwave.run(case, "out")
    stream = dgwave.to_obspy(run, "u", axes="ned", start="2020-01-02")
    assert [trace.id for trace in stream] == [f"XX.0000{i}..FX{letter}" for i in (0, 1) for letter in "NEZ"]
    assert (stream[5].stats.receiver, stream[5].stats.units, stream[5].stats.position) == (
        "borehole_01",
        "m",
        [0.1, 0.2, 1],
    )
    stream.write("all.mseed")
    stream[5].write("z.sac")
    for back in (obspy.read("all.mseed").select(station="00001", component="Z")[0], obspy.read("z.sac")[0]):
        assert (back.stats.starttime, back.stats.sampling_rate) == (obspy.UTCDateTime(2020, 1, 2), pytest.approx(2000))
        assert misfit(back.data, -run["uz"].values[1]) < 1e-7

    short = dgwave.to_obspy(run.assign_coords(receiver=["top", "low"]).sel(receiver="low"))
    assert [trace.id for trace in short] == ["XX.low..FXX", "XX.low..FXY", "XX.low..FXZ"]
    assert np.array_equal(short[1].data, run["vy"][1])
    with pytest.raises(dgwave.InputError, match="select one member"):
        dgwave.to_obspy(run.expand_dims(order=[1, 2]))
    assert len(dgwave.to_obspy(run.expand_dims(order=[1]).where(run["z"] > 0.5))) == 3
    for arguments, phrase in [((run, "vz"), "Give 'v'"), ((run["vz"],), "whole Dataset"), ((run, "p"), "no 'p'.$")]:
        with pytest.raises(dgwave.InputError, match=phrase):
            dgwave.to_obspy(*arguments)
