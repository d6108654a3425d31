"""`output.room`: responses and their figures."""

import csv
import itertools

import dgwave
import numpy as np
import pytest
from driver import C, assert_same_results, both_precisions, box, misfit, ricker, small_case
from scipy import signal, special
from scipy.io import wavfile
from test_ranks import on_ranks
from test_report import ODD, Report
from test_restart import resume, stop_a_few_times
from test_sweep import sweep, table
from test_walls import CARPET

pytestmark = pytest.mark.filterwarnings("ignore:Chunk")  # libsndfile pads its header
FIGURES = ["EDT", "T20", "T30", "C80", "D50"]
SIZE, SOURCE, SEAT = [2.4, 2.0, 1.6], [0.71, 0.83, 0.57], [1.8, 1.33, 1.1]
PLASTER = {"type": "impedance", "absorption": {"63": 0.3, "125": 0.25, "250": 0.3}}


def hall(room=(), **changes):
    """In 2D, which is quick."""
    return (
        small_case(
            2,
            order=4,
            mesh=box([7.3, 5.1], [9, 6]),
            boundaries={"default": PLASTER, "xmin": CARPET},
            sources=[{"type": "monopole", "position": [1.3, 1.7]}],
            receivers=[{"name": "a", "position": [5.2, 3.9]}, {"name": "b", "position": [6.1, 0.8]}],
            time={"end": 1},
            output={"room": {"max_frequency": 180, "rate": 8000} | dict(room)},
        )
        | changes
    )


def wav(result, name="a"):
    rate, samples = wavfile.read(result.directory / "room" / f"{name}.wav")
    assert samples.dtype == np.float32
    return rate, samples.astype(float)


def metrics(result):
    with (result.directory / "room/metrics.csv").open(newline="") as file:
        rows = csv.DictReader(file)
        assert rows.fieldnames == ["receiver", "band", *FIGURES, "C50", "Ts", "G", "LF"]
        return {(row["receiver"], row["band"]): [float(row[name] or "nan") for name in FIGURES] for row in rows}


def from_images(count, rate, top, axis):
    """The rigid box's W, Y, Z and X, through the filters that docs/rooms.md gives. `axis` is a cardioid's."""
    damping = 2 * rate / count
    f = np.fft.rfftfreq(8 * count, 1 / rate)[: int(2 * top * 8 * count / rate)]
    s = damping + 2j * np.pi * f
    channels = np.zeros((4, len(f)), complex)
    for cell, mirror in itertools.product(
        itertools.product(range(-7, 8), repeat=3), itertools.product([1, -1], repeat=3)
    ):
        ray = 2 * np.multiply(cell, SIZE) + np.multiply(mirror, SOURCE) - SEAT
        r = np.linalg.norm(ray)
        if r < C * count / rate:
            near = 1 + C / (s * r)
            pattern = 1 if axis is None else (1 - near * (np.multiply(mirror, axis) @ ray) / r) / 2
            channels += np.exp(-s * r / C) / r * pattern * [near**0, *np.outer(ray[[1, 2, 0]] / r, near)]
    x = s / (2 * np.pi * min(20, top / 40))
    channels *= special.erfc((f / top - 1.2) / 0.1) / 2 * x**3 / ((x + 1) * (x * x + x + 1))
    return (np.fft.irfft(channels, 8 * count)[:, :count] * np.exp(damping * np.arange(count) / rate)).T


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("precision", "source"),
    [
        ("double", {"type": "monopole"}),
        ("single", {"type": "monopole", "amplitude": 3e-4, "signal": ricker(200)}),
        ("single", {"type": "cardioid", "direction": [3, 0, 4]}),
    ],
    ids=["chosen signal", "own signal", "cardioid"],
)
def test_the_response_is_that_of_image_sources(anywhere, precision, source, record_property):
    """So it has their delays and levels, and neither the source's spectrum nor the static pressure that it leaves."""
    case = small_case(
        order=5,
        precision=precision,
        mesh=box(SIZE, [6, 5, 4]),
        sources=[source | {"position": SOURCE}],
        receivers=[{"name": "a", "position": SEAT}],
        time={"end": 0.07},
        output={"room": {"max_frequency": 250, "rate": 8000, "ambisonics": True}},
    )
    result = anywhere.run(case)
    rate, found = wav(result, "ambix/a")
    assert (rate, found.shape) == (8000, (560, 4))
    assert np.array_equal(found[:, 0], wav(result)[1])
    axis = np.divide(source["direction"], 5) if "direction" in source else None
    expected = from_images(560, rate, 250, axis)
    errors = [misfit(found[:280, channel], expected[:280, channel]) for channel in range(4 if axis is None else 1)]
    record_property("misfit", float(max(errors)))
    assert max(errors) < 5e-3


@pytest.mark.heavy
def test_air_absorbs_as_in_iso_9613(dg):
    def spectrum(**air):
        case = hall(
            {"max_frequency": 4000, "rate": 16000} | air,
            mesh=box([10, 0.02], [200, 1]),
            boundaries={"default": "rigid", "xmin": "absorbing", "xmax": "absorbing"},
            sources=[{"type": "monopole", "position": [1, 0.01]}],
            receivers=[{"name": "a", "position": [9, 0.01]}],
            time={"end": 0.03},
        )
        samples = wav(dg.run(case))[1]
        t = np.arange(len(samples)) / 16000
        return np.abs(
            np.exp(-2j * np.pi * np.outer([1000, 1995, 3981], t)) @ (samples * np.exp(-(((t - 8 / C) / 0.002) ** 2)))
        )

    plain = spectrum()
    # The standard's table, in dB a kilometre.
    for air, expected in (({}, [4.66, 9.86, 29.4]), ({"temperature": 10, "humidity": 70}, [3.66, 9.66, 32.8])):
        assert 20 * np.log10(plain / spectrum(air=air)) / 8e-3 == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(("bands", "count"), [("octave", 1), ("third", 3)])
@pytest.mark.heavy
def test_the_figures_agree_with_pyroomacoustics(anywhere, bands, count, record_property):
    peer = pytest.importorskip("pyroomacoustics")
    result = anywhere.run(hall({"bands": bands}, time={"end": 2}))
    found, worst = metrics(result), 0
    assert [band for name, band in found if name == "a"] == (
        ["63", "125"] if count == 1 else ["50", "63", "80", "100", "125", "160"]
    )
    for (name, band), (edt, t20, t30, c80, d50) in found.items():
        rate, samples = wav(result, name)
        edges = 10 ** (round(10 * np.log10(float(band))) / 10 + np.array([-0.15, 0.15]) / count)
        band_pass = peer.acoustics.bandpass_filterbank([edges], rate, 6)[0]
        heard = signal.sosfilt(band_pass, samples)
        times = [peer.experimental.measure_rt60(heard, rate, decay) for decay in (20, 30)]
        for i, decay in enumerate((20, 30)):
            if times[i] * np.ptp(edges) <= 16:
                times[i] = peer.experimental.measure_rt60(signal.sosfilt(band_pass, samples[::-1])[::-1], rate, decay)
        # It has none of the other three.
        energy = np.cumsum(heard[::-1] ** 2)[::-1][np.argmax(np.abs(heard) > np.abs(heard).max() / 10) :]
        early = 10 * np.log10(energy[energy > 0.1 * energy[0]])
        slope = np.polyfit(np.arange(len(early)) / rate, early, 1)[0]
        since_onset = np.arange(len(samples)) - np.argmax(np.abs(samples) > np.abs(samples).max() / 10)
        (before_80, after_80), (before_50, after_50) = (
            [np.sum(signal.sosfilt(band_pass, samples * part) ** 2) for part in (since_onset < at, since_onset >= at)]
            for at in (640, 400)
        )
        expected = [-60 / slope, *times, before_80 / after_80, before_50 / (before_50 + after_50)]
        errors = np.abs(np.divide([edt, t20, t30, 10 ** (c80 / 10), d50], expected) - 1)
        assert np.isfinite(errors[1:]).all()
        assert np.isfinite(edt) == (-60 / slope * np.ptp(edges) > 16)
        worst = max(worst, np.nanmax(errors))
    record_property("misfit", float(worst))
    assert worst < 0.02


def test_a_tube_decays_at_the_rate_that_its_end_sets(dg):
    """Each trip there and back, it keeps a part R of its amplitude."""
    case = hall(
        mesh=box([4, 0.4], [10, 1]),
        boundaries={"default": "rigid", "xmax": {"type": "impedance", "value": 9 * 1.2 * C}},
        sources=[{"type": "monopole", "position": [0.1, 0.2]}],
        receivers=[{"name": "a", "position": [3.9, 0.2]}],
    )
    for _, t20, t30, _, _ in metrics(dg.run(case)).values():
        assert [t20, t30] == pytest.approx([8 / C * -3 / np.log10(0.8)] * 2, rel=0.02)


@pytest.mark.heavy
def test_a_short_decay_gives_a_warning_and_no_figure(dg):
    whole, short = dg.run(hall()), dg.run(hall(time={"end": 0.5}))
    assert whole.process.stderr == ""
    assert "too short" in short.process.stderr
    for key, figures in metrics(short).items():
        assert np.isnan(figures[2])
        assert figures[0] == pytest.approx(metrics(whole)[key][0], rel=0.02)


@pytest.mark.heavy
def test_a_lull_between_beats_is_not_taken_for_the_end(dg):
    seats = [{"name": f"r{i}", "position": [0.4 + 0.55 * i, 0.3 + 1.7 * i % 4.5]} for i in range(12)]
    whole, *cut = (
        np.array(list(metrics(dg.run(hall({"bands": "third"}, receivers=seats, time={"end": end}))).values()))[:, :3]
        for end in (1.5, 0.15, 0.2, 0.5, 0.8)
    )
    assert np.nanmax(np.abs(cut / whole - 1)) < 0.05


@pytest.mark.heavy
def test_a_run_may_end_at_a_decay(anywhere):
    long, stopped = anywhere.run(hall(time={"end": 1.5})), anywhere.run(hall(time={"decay": 50}))
    assert (stopped.summary["status"], stopped.process.stderr) == ("completed", "")
    curves = dgwave.load(long.directory)["decay"]
    needed = curves["decay_time"].where(curves > -50).max().item()
    assert needed < stopped.summary["time"] < 1.3 * needed + 0.05
    assert np.array(list(metrics(stopped).values())) == pytest.approx(np.array(list(metrics(long).values())), rel=0.01)
    capped = anywhere.run(hall(time={"decay": 100, "end": 0.8}))
    assert capped.summary["time"] == 0.8
    assert "cap" in capped.process.stderr


@pytest.mark.heavy
def test_the_size_is_chosen_for_the_frequency(dg):
    dg.write("a.geo", 'SetFactory("OpenCASCADE");\nRectangle(1) = {0, 0, 0, 7.3, 5.1};\n')
    case = hall({"max_frequency": 355}, mesh={"file": "a.geo"}, boundaries={"default": PLASTER})
    chosen, finer = dg.run(case), dg.run(case, "--set", "order=6", "--set", "mesh.size=0.4")
    assert chosen.process.stderr == ""
    assert ("a", "250") in metrics(chosen)
    for key, figures in metrics(chosen).items():
        assert figures[:3] == pytest.approx(metrics(finer)[key][:3], rel=0.05)
    assert dg.check(case, "--set", "mesh.size=1.2")["room_bands"] == [63, 125]


@both_precisions
@pytest.mark.heavy
def test_a_restart_gives_the_same_files(anywhere, precision):
    case = hall({"ambisonics": True}, precision=precision, time={"decay": 25})
    stop_a_few_times(anywhere, case)
    assert not (anywhere.folder / "out/room").exists()
    resumed, unbroken = resume(anywhere, case), anywhere.run(case)
    assert_same_results(resumed, unbroken)
    assert np.array_equal(wav(resumed, "ambix/b")[1], wav(unbroken, "ambix/b")[1])


@pytest.mark.heavy
def test_a_run_that_was_too_short_is_extended(dg):
    case = hall(checkpoint={"every": 1000})
    resume(dg, case, "--set", "time.end=0.25")
    assert misfit(wav(resume(dg, case))[1], wav(dg.run(case))[1]) < 1e-4


@pytest.mark.usefixtures("mpi")
@pytest.mark.heavy
def test_ranks_give_the_same_response(dg):
    case = hall(time={"decay": 20})
    assert misfit(wav(on_ranks(dg, 1).run(case))[1], wav(on_ranks(dg, 2).run(case))[1]) < 1e-7


@pytest.mark.heavy
def test_a_sweep_collects_the_figures(dg):
    sweep(
        dg,
        {"parameters": {"boundaries.default.absorption.125": [0.25, 0.4], "output.room.bands": ["octave", "third"]}},
        case=hall(),
    )
    alone = metrics(dg.run(hall()))
    assert float(table(dg)[0]["b.T30.125"]) == alone["b", "125"][2]
    found = dgwave.load(dg.folder / "sweep.out")["T30"].sel({"receiver": "b", "output.room.bands": "octave"})
    assert found.sel(band=125)[0] == pytest.approx(alone["b", "125"][2], rel=1e-4)
    assert found.sel(band=125)[1] < 0.8 * found.sel(band=125)[0]
    assert found.sel(band=80).isnull().all()
    assert "T20 (s)" in Report(dgwave.report(dg.folder / "sweep.out")).figures[0]


@pytest.mark.heavy
def test_python_and_the_report(dg):
    result = dg.run(hall(receivers=[{"name": name, "position": [5, 1 + i]} for i, name in enumerate(ODD)]))
    run = dgwave.load(result.directory).sel(receiver=ODD[2])
    assert np.array_equal(run["response"], wav(result, ODD[2])[1])
    assert run["response_time"][8].item() == 1e-3
    assert [run[name].sel(band=63).item() for name in FIGURES] == pytest.approx(metrics(result)[ODD[2], "63"], rel=1e-4)
    page = Report(dgwave.report(result.directory))
    assert page.headings[2:4] == ["Impedance walls", "Room"]
    assert {"xmin", "table", "fit"} <= set(page.figures[1])
    assert {*ODD, "dB re the free field at 1 m"} <= set(page.figures[3])
    assert {*ODD, "125 Hz"} <= set(page.figures[4])
    dg.call("run", dg.case(small_case(2)), "--output", result.directory, "--overwrite")
    assert not (result.directory / "room").exists()


@pytest.mark.heavy
def test_a_room_with_no_band_or_no_sound(dg):
    low = dg.run(hall({"max_frequency": 40}))
    assert "no figures" in low.process.stderr
    assert metrics(low) == {}
    assert "Room" in Report(dgwave.report(low.directory)).headings
    case = small_case(sources=[{"type": "monopole", "position": [-1, 0.2, 0.2]}], output=hall()["output"]) | dg.duct()
    sealed = dg.run(case | {"order": 2, "boundaries": {"default": "rigid", "middle": "rigid"}, "time": {"end": 0.05}})
    assert not wav(sealed, "after")[1].any()
    assert np.isnan(metrics(sealed)["after", "63"]).all()
    assert "Room" in Report(dgwave.report(sealed.directory)).headings


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"receivers": []}, "no `receivers`"),
        ({"initial": {"p": "x"}}, "at rest"),
        ({"time": {"cfl": 1}}, "time.end"),
        ({"time": {"end": 0.01}}, "no time for a response"),
        ({"time": {"end": 1000}}, "the limit is"),
        ({"output": {"room": {"max_frequency": 180, "rate": 400}}}, "540 Hz"),
        ({"output": {"room": {"max_frequency": 180}, "receivers": {"rate": 500}}}, "1440 Hz"),
        ({"output": {"room": {"max_frequency": 180, "air": {"temperature": 293}}}}, "temperature"),
        ({"output": {}}, "sources.0.signal"),
        ({"sources": [{"type": "monopole", "position": [1, 1], "amplitude": 0}]}, "silent"),
        ({"sources": [{"type": "cardioid", "position": [1, 1], "direction": [0, 0]}]}, "direction"),
    ],
)
def test_bad_rooms_are_refused(dg, changes, phrase):
    dg.refuses(hall(**changes), phrase)
