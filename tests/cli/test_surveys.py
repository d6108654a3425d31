"""Shots: against single runs, side by side, dealt out and resumed; and SEG-Y both ways."""

import json
import signal

import dgwave
import numpy as np
import pytest
import segyio
from driver import (
    AIR,
    ROOT,
    Result,
    assert_same_results,
    both_precisions,
    box,
    datasets_of,
    misfit,
    ricker,
    small_case,
    wait_for,
)
from seismic_files import write_segy

FIELD = segyio.TraceField


def survey(**changes):
    return {
        "order": 4,
        "mesh": box([1200, 0], [12, 5], [0, -500]) | {"shape": "hex"},
        "materials": {"default": {"density": "1000 - y", "speed": "1500 - 1.5 * y + 0.2 * x"}},
        "boundaries": {"ymax": "soft"},
        "pml": {"thickness": 100, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [{"type": "monopole", "position": [230.5], "depth": 40, "signal": ricker(5)}],
        "receivers": [{"name": "g", "from": [380.25, -60], "to": [580.25, -60], "count": 3}],
        "shots": {"count": 5, "step": [110, 0], "move": ["sources", "receivers"]},
        "time": {"end": 0.6},
        "output": {"receivers": {"fields": ["p"], "formats": ["segy"], "rate": 250}},
    } | changes


def traces_of(result, field="p"):
    return datasets_of(result.directory / "results.h5")["receivers/" + field]


@both_precisions
def test_each_shot_is_its_own_run_and_comes_back_through_segyio(anywhere, precision):
    dg = anywhere
    # Under a soft wall the PML would follow each case's offsets more closely, and so differ more.
    common = {"precision": precision, "boundaries": {"ymax": "rigid"}}
    result = dg.run(survey(**common), "--threads", 2)
    assert result.summary["shots_at_once"] > 1
    files = {str(file.relative_to(result.directory)) for file in result.directory.rglob("*") if file.is_file()}
    assert files == {
        ".lock",
        "case.yaml",
        "open_in_paraview.py",
        "receivers/p.sgy",
        "results.h5",
        "setup.vtu",
        "summary.json",
    }
    traces = traces_of(result)
    assert traces.shape == (5, 3, 151)
    alone = survey(**common, shots=None)
    alone["sources"][0]["position"] = [230.5 + 440]
    alone["receivers"][0] |= {"from": [820.25, -60], "to": [1020.25, -60]}
    # The PML is planned for all shots, and so differs a little.
    assert misfit(traces[4], traces_of(dg.run(alone))) < 2e-3
    with segyio.open(result.directory / "receivers" / "p.sgy", ignore_geometry=True) as file:
        np.testing.assert_array_equal(file.trace.raw[:], traces.reshape(15, -1).astype("f4"))
        assert (segyio.tools.dt(file), file.bin[segyio.BinField.Format]) == (4000, 5)
        assert (result.directory / "receivers" / "p.sgy").read_bytes()[3500:3502] == b"\1\0"
        header = file.header[7]
        metres = {name: header[name] / -header[FIELD.SourceGroupScalar] for name in (73, 81, 41, 45, 49)}
        assert metres == {73: 450.5, 81: 700.25, 41: -60, 45: 0, 49: 40}
        assert (header[FIELD.FieldRecord], header[FIELD.TraceNumber], header[FIELD.offset]) == (3, 2, 250)


def test_shots_are_reciprocal_and_load_with_their_geometry(dg):
    places = [[310, -90], [640, -330], [905, -45]]
    sources = [{"type": "monopole", "position": place, "signal": ricker(4)} for place in places]
    receivers = [{"name": f"r{i}", "position": place} for i, place in enumerate(places)]
    output = {"receivers": {"formats": ["csv", "mseed"]}}
    case = survey(sources=sources, receivers=receivers, shots="each_source", output=output, order=6, time={"end": 0.9})
    result = dg.run(case)
    run = dgwave.load(result.directory)
    assert run["p"].dims == ("shot", "receiver", "time")
    assert run["source_x"].values.tolist() == [310, 640, 905]
    for a, b in ((0, 1), (0, 2), (1, 2)):
        assert misfit(run["p"][a, b], run["p"][b, a].values) < 2e-3
    np.testing.assert_array_equal(result.trace("shot_2/r1")["vy"], run["vy"][2, 1])
    assert "Gathers" in dgwave.report(result.directory).read_text()
    obspy = pytest.importorskip("obspy")
    stream = obspy.read(result.directory / "receivers" / "shot_1" / "p.mseed")
    assert misfit(stream.select(station="r2")[0].data, dgwave.to_obspy(run.isel(shot=1), "p")[2].data) < 1e-6
    dg.call("run", dg.case(survey()), "--device", "cpu", "--output", result.directory, "--overwrite")
    assert [file.name for file in (result.directory / "receivers").iterdir()] == ["p.sgy"]


def test_a_radar_b_scan_moves_over_a_pipe(dg):
    case = {
        "equation": "maxwell",
        "order": 4,
        "mesh": box([1.2, 0.6], [12, 6]) | {"shape": "hex"},
        "materials": {"default": {"permittivity": "4 + 5 * exp(-((x - 0.6)^2 + (y - 0.2)^2) / 0.01)"}},
        "boundaries": {"default": "absorbing"},
        "sources": [{"type": "dipole", "position": [0.25, 0.45], "current": [0, 0, 1], "signal": ricker(3e8)}],
        "receivers": [{"name": "rx", "position": [0.35, 0.45]}],
        "shots": {"count": 3, "step": [0.3, 0], "move": ["sources", "receivers"]},
        "time": {"end": 1e-8},
        "output": {"receivers": {"fields": ["Ez"], "formats": ["segy"]}},
    }
    with segyio.open(dg.run(case).directory / "receivers" / "Ez.sgy", ignore_geometry=True) as file:
        assert file.bin[segyio.BinField.Interval] == 100
        assert b"picoseconds" in file.text[0]
        assert misfit(file.trace[0], file.trace[2]) < 2e-3 < misfit(file.trace[0], file.trace[1]) / 5


def test_with_a_decay_the_latest_source_decides_how_long_shots_are(dg):
    sources = [
        {"type": "monopole", "position": [300, -90], "signal": ricker(4) | {"delay": delay}} for delay in (0.4, 2)
    ]
    traces = traces_of(dg.run(survey(sources=sources, shots="each_source", time={"decay": 20})))
    assert misfit(traces[1, :, 400:], traces[0, :, :-400]) < 1e-3


def test_a_shot_that_decays_more_slowly_is_not_cut_short(dg):
    dg.write(
        "cells.geo",
        """SetFactory("OpenCASCADE"); Rectangle(1) = {0, 0, 0, 1, 1}; Rectangle(2) = {2, 0, 0, 1, 1};
        Physical Surface("air") = {1, 2}; Physical Curve("soft") = {1:4}; Physical Curve("hard") = {5:8};\n""",
    )
    case = small_case(
        2,
        mesh={"file": "cells.geo", "size": 0.4},
        boundaries={"soft": "absorbing", "hard": {"type": "impedance", "absorption": 0.3}},
        sources=[{"type": "monopole", "position": [x, 0.4], "signal": ricker(150)} for x in (0.3, 2.3)],
        shots="each_source",
        time={"decay": 40},
    )
    said = dg.call("run", dg.case(case), "--device", "cpu", status=1).stderr
    needed = float(said.split("in shot 1, the waves take ")[1].split()[0])
    energy = dg.run(case | {"time": {"end": needed}}).energy[1]
    assert energy[-1] < 1e-4 * energy.max() < 10 * energy[-1]


def summary_of(directory):
    return json.loads((directory / "summary.json").read_text()) if (directory / "summary.json").exists() else {}


def test_a_killed_survey_resumes_at_its_next_shot(dg):
    case, out = survey(shots={"count": 14, "step": [40, 0]}), dg.folder / "out"
    whole = dg.run(case)
    for how, done in ((signal.SIGKILL, 2), (signal.SIGTERM, 5)):
        process = dg.start(case, "--resume")
        wait_for(lambda done=done: summary_of(out).get("shots_completed", 0) >= done)
        process.send_signal(how)
        assert process.wait() == (75 if how == signal.SIGTERM else -how)
        assert dgwave.load(out)["p"].notnull().all(("receiver", "time")).sum() in range(done, 14)
    words = ("run", dg.case(case), "--device", "cpu", "--output", out)
    assert "--resume" in dg.call(*words, status=2).stderr
    assert "survey may change only" in dg.call(*words, "--resume", "--set", "time.end=1", status=2).stderr
    dg.call(*words, "--resume", "--threads", 2)
    resumed = Result(out)
    assert resumed.summary["resumed_at_shot"] >= 5
    assert_same_results(resumed, whole)


def test_ranks_take_whole_shots_unless_there_are_too_few(dg, mpi):
    case = survey(shots={"count": 24, "step": [25, 0]})
    whole = dg.run(case)
    dg.launcher = ["mpirun", "-n", "2"]
    dealt = dg.run(case)
    assert dealt.summary["shots_by_helpers"] > 0
    assert dealt.process.stderr == whole.process.stderr
    assert_same_results(dealt, whole)
    dg.launcher = ["mpirun", "-n", "3"]
    parted = dg.run(survey(shots={"count": 2, "step": [25, 0]}))
    assert "halo_bytes" in parted.summary["plan"]
    assert misfit(traces_of(parted), traces_of(whole)[:2]) < 2e-3


def test_a_sweep_deals_shots_out_to_its_idle_jobs(dg):
    dg.case(survey(shots={"count": 30, "step": [20, 0]}))
    dg.write("sweep.yaml", json.dumps({"case": "case_in.yaml", "parameters": {"shots.count": [2, 30]}}))
    dg.call("sweep", "sweep.yaml", "--device", "cpu", "--jobs", 2, "--threads", 1)
    assert summary_of(dg.folder / "sweep.out" / "members" / "0001")["shots_by_helpers"] > 0
    members = dgwave.load(dg.folder / "sweep.out")
    assert members["p"].notnull().all(("receiver", "time")).sum("shot").values.tolist() == [2, 30]
    table = np.genfromtxt(dg.folder / "sweep.out" / "sweep.csv", delimiter=",", names=True)
    np.testing.assert_allclose(table["g_01ppeak"], members["p.peak"].sel(receiver="g_01"))
    assert "Traces" in dgwave.report(dg.folder / "sweep.out").read_text()


def test_each_source_of_a_room_has_its_own_responses(dg):
    sources = [
        {"type": "monopole", "position": [0.8, 0.7]},
        {"type": "monopole", "position": [3.1, 1.9], "amplitude": 3},
    ]
    case = {
        "mesh": {"box": {"min": [0, 0], "max": [4.3, 3.1]}},
        "materials": {"default": AIR},
        "boundaries": {"default": {"type": "impedance", "absorption": 0.3}},
        "sources": sources,
        "receivers": [{"name": "a", "position": [2.2, 2.4]}, {"name": "b", "position": [3.7, 0.6]}],
        "time": {"decay": 50},
        "output": {"room": {"max_frequency": 180, "rate": 2000}},
    }
    both = dg.run(case | {"shots": "each_source"})
    run = dgwave.load(both.directory)
    alone = dg.run(case | {"sources": sources[1:], "time": {"end": both.summary["time"]}})
    expected = dgwave.load(alone.directory)
    np.testing.assert_allclose(run["C80"][1], expected["C80"], atol=0.01)
    assert misfit(run["response"][1, :, :400], expected["response"].values[:, :400]) < 1e-3
    assert misfit(run["response"][0], run["response"].values[1]) > 0.3
    assert (both.directory / "room" / "shot_1" / "b.wav").exists()
    rows = (both.directory / "room" / "metrics.csv").read_text().splitlines()
    assert rows[0].startswith("shot,receiver,band,EDT")
    assert rows[-1].startswith("1,b,125,")


def test_segy_models_in_their_formats(dg):
    x, depth = np.meshgrid(np.arange(0, 1201, 50), np.arange(0, 501, 12.5), indexing="ij")
    speeds = 1500 + 0.2 * x + 2 * depth

    def traces_with(speed):
        return traces_of(dg.run(survey(shots=None, materials={"default": {"density": 1000, "speed": speed}})))

    expected = traces_with("1500 + 0.2 * x - 2 * y")
    placed = [{FIELD.CDP_X: 100 * each, FIELD.SourceGroupScalar: -100} for each in x[:, 0].astype(int)]
    write_segy(dg.folder / "ibm.sgy", speeds, placed, 12500)
    write_segy(dg.folder / "short.segy", speeds[::-1], placed[::-1], 12500, 3)
    write_segy(dg.folder / "bare.SGY", speeds / 1e3, [{}] * len(x), 4000, 5, "little")
    for grid in (
        {"file": "ibm.sgy"},
        {"file": "short.segy"},
        {"file": "bare.SGY", "spacing": [50, -12.5], "units": "km/s"},
    ):
        assert misfit(traces_with(grid), expected) < 1e-5
    dg.write("cut.sgy", (dg.folder / "ibm.sgy").read_bytes()[:-500])
    for grid, phrase in (
        ({"file": "cut.sgy"}, "cut short in trace 24"),
        ({"file": "bare.SGY"}, "give no coordinates"),
        ({"file": "bare.SGY", "spacing": [50, -12.5]}, "km/s"),
    ):
        dg.refuses(survey(materials={"default": {"density": 1000, "speed": grid}}), phrase)


def test_a_segy_volume_whose_lines_run_along_x(dg):
    y, x, depth = np.meshgrid(np.arange(0, 301, 100), np.arange(0, 401, 100), np.arange(0, 201, 20), indexing="ij")
    places = zip(x[..., 0].ravel().tolist(), y[..., 0].ravel().tolist(), strict=True)
    headers = [{FIELD.CDP_X: a, FIELD.CDP_Y: b, FIELD.INLINE_3D: b, FIELD.CROSSLINE_3D: a} for a, b in places]
    write_segy(dg.folder / "cube.sgy", (1500 + x + 2 * y + 3 * depth).reshape(20, -1), headers, 20000)
    case = survey(shots=None, pml=None, order=2, mesh=box([400, 300, 0], [3, 2, 2], [0, 0, -200]) | {"shape": "hex"})
    case |= {"boundaries": {"default": "rigid"}, "receivers": [{"name": "a", "position": [330, 240, -50]}]}
    case["sources"][0]["position"] = [60, 70]
    found, expected = (
        traces_of(dg.run(case | {"materials": {"default": {"density": 1000, "speed": speed}}}))
        for speed in ({"file": "cube.sgy"}, "1500 + x + 2 * y - 3 * z")
    )
    assert misfit(found, expected) < 1e-6


def test_what_cannot_go_with_shots_is_refused_by_name(dg):
    dg.refuses(survey(shots={"count": 9, "step": [150, 0]}), "shots", "in shot 7", "outside the mesh")
    dg.refuses(survey(output={"snapshots": {"every": 0.1}}), "output.snapshots", "`shots`")
    dg.refuses(survey(initial={"p": "x"}), "initial", "`shots`")
    dg.refuses(survey(output={"receivers": {"formats": ["segy"], "rate": 300}}), "whole number of microseconds")
    dg.refuses(survey(output={"receivers": {"formats": ["segy"], "rate": 1e5}}), "32767")


@pytest.mark.heavy
def test_the_example_survey(anywhere):
    """The direct wave reaches the nearest hydrophone, 150 m off, through water."""
    few = ("--set", "shots.count=1", "--set", "time.end=0.4") * (anywhere.device == "cpu")
    result = anywhere.run(ROOT / "configs" / "survey.yaml", *few)
    assert result.process.stderr == ""
    assert np.abs(traces_of(result)[0, 0]).argmax() / 250 == pytest.approx(1.5 / 8 + 150 / 1500, abs=0.03)
