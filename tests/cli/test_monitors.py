"""Spectra, peak maps, power and radiation patterns; and all of it under MPI and across a restart."""

import dgwave
import numpy as np
import pytest
from dgwave.vtu import read_arrays
from driver import assert_same_results, both_precisions, box, misfit, ricker, small_case
from exact import C0, MU0
from exact import ricker as pulse
from scipy import special
from shapes import far_field, medium, point_source, scene
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

SOURCE = [0.11, -0.07]


def radiating(dg, physics, **output):
    case, speed = medium(physics)
    return case | {
        "mesh": scene(dg, 2, 0.4, 0.8, 2, 0.3, 4, solid=True),
        "pml": {"thickness": 0.9},
        "sources": [point_source(physics, SOURCE, 0.5 * speed)],
        "time": {"end": 11 / speed},
        "output": output,
    }


@pytest.mark.heavy
@both_precisions
def test_the_monitors_of_a_line_source(anywhere, precision):
    case = radiating(
        anywhere,
        "acoustics 2",
        spectra={"frequencies": [0.7, 0.4]},
        peak={"fields": ["p", "v"]},
        flux={"surfaces": ["huygens", "skin"]},
        far_field={"surface": "huygens", "frequencies": [0.5]},
    )
    case |= {"precision": precision, "receivers": [{"name": "a", "position": [0.8, 0.8]}]}
    result = anywhere.run(case)
    assert not result.summary["warnings"]

    arrays = read_arrays(result.directory / "spectra" / "000001.vtu")
    distance = np.linalg.norm(arrays["Points"][:, :2] - SOURCE, axis=1)
    clear = (distance > 0.6) & (abs(arrays["Points"]).max(1) < 1.05)
    k = 2 * np.pi * 0.7
    assert (
        misfit((arrays["p_re"] + 1j * arrays["p_im"])[clear, 0], k / 2 * special.hankel2(0, k * distance[clear])) < 1e-3
    )

    peaks, trace = read_arrays(result.directory / "peak.vtu"), result.trace()
    corner = np.linalg.norm(peaks["Points"][:, :2] - 0.8, axis=1) < 1e-6
    assert peaks["p"][corner].mean() == pytest.approx(abs(trace["p"]).max(), rel=2e-2)
    assert peaks["v"][corner].mean() == pytest.approx(np.hypot(trace["vx"], trace["vy"]).max(), rel=2e-2)

    run = dgwave.load(result.directory)
    times = np.arange(4096) / 64
    omega, spectrum = 2 * np.pi * np.fft.rfftfreq(4096, 1 / 64), np.fft.rfft(pulse(0.5, 3)(times)) / 64
    radiated = np.sum(omega / 2 * abs(spectrum) ** 2) * omega[1] / np.pi
    assert run["power"].sel(surface="huygens").integrate("power_time") == pytest.approx(radiated, rel=1e-3)
    assert run["power"].sel(surface="skin").integrate("power_time") == pytest.approx(radiated, rel=1e-2)

    angles, k = np.radians(run["phi"].values), np.pi
    lead = SOURCE[0] * np.cos(angles) + SOURCE[1] * np.sin(angles)
    assert misfit(run["amplitude"].values.ravel(), np.sqrt(1j * k / (2 * np.pi)) * np.exp(1j * k * lead)) < 1e-3

    picture = dgwave.load_slice(result.directory, monitor="spectra", pixels=50)
    distance = np.hypot(picture["x"] - SOURCE[0], picture["y"] - SOURCE[1]).transpose("y", "x").values
    ring, k = abs(distance - 0.8) < 0.1, 2 * np.pi * 0.4
    assert misfit(picture["p"].sel(frequency=0.4).values[ring], k / 2 * special.hankel2(0, k * distance[ring])) < 1e-3
    page = dgwave.report(result.directory).read_text()
    assert all(f"<h2>{title}</h2>" in page for title in ("Far field", "Power", "Spectra of the field", "Peaks"))


@pytest.mark.heavy
def test_the_patterns_of_a_current_and_a_force(anywhere):
    found = far_field(
        anywhere.run(radiating(anywhere, "te 2", far_field={"surface": "huygens", "frequencies": [C0 / 2]}))
    )
    angles = np.radians(found["phi"])
    along, across = np.cos(angles) + np.sin(angles), np.cos(angles) - np.sin(angles)
    lead = SOURCE[0] * np.cos(angles) + SOURCE[1] * np.sin(angles)

    def line(k):
        return np.sqrt(1j * k / (8 * np.pi)) * np.exp(1j * k * lead)

    assert misfit(found["re_phi"] + 1j * found["im_phi"], -MU0 * C0 * across * line(np.pi)) < 1e-3
    found = far_field(
        anywhere.run(radiating(anywhere, "elastic 2", far_field={"surface": "huygens", "frequencies": [0.5]}))
    )
    assert misfit(found["re_r"] + 1j * found["im_r"], along * line(np.pi / 1.8) / 3.6) < 2e-3
    assert misfit(found["re_phi"] + 1j * found["im_phi"], across * line(np.pi) / 2) < 2e-3


@pytest.mark.heavy
def test_transforms_count_what_a_step_leaves_behind(anywhere):
    case = radiating(anywhere, "acoustics 2", far_field={"surface": "huygens", "frequencies": [0.5]})
    case["sources"][0]["signal"] = {"type": "step", "width": 0.3}
    found = far_field(anywhere.run(case))
    angles = np.radians(found["phi"])
    lead = SOURCE[0] * np.cos(angles) + SOURCE[1] * np.sin(angles)
    assert misfit(found["re"] + 1j * found["im"], np.sqrt(0.5j) * np.exp(1j * np.pi * lead)) < 5e-3


def test_a_frequency_that_the_signal_lacks_gives_no_number(dg):
    case = small_case(2, boundaries={"default": "absorbing"}, time={"end": 0.04})
    result = dg.run(case | {"output": {"spectra": {"frequencies": [150, 900]}}})
    held, lacking = (read_arrays(result.directory / "spectra" / f"00000{i}.vtu")["p_abs"] for i in (0, 1))
    assert np.isfinite(held).all()
    assert np.isnan(lacking).all()
    assert "Spectra of the field" in dgwave.report(result.directory).read_text()


def everything(dg):
    return {
        "order": 2,
        "mesh": scene(dg, 2, 0.4, 0.8, 2.2, 0.4, 2, solid=True),
        "materials": {"air": {"density": 1.2, "speed": 343}, "body": {"density": 2, "speed": "300 + 50 * x"}},
        "boundaries": {"skin": {"type": "impedance", "porous": {"flow_resistivity": 20000, "thickness": 0.05}}},
        "pml": {"thickness": 0.8},
        "sources": [
            {"type": "plane_wave", "direction": [1, 1], "origin": [0, 0], "signal": ricker(200)},
            {"type": "monopole", "position": [0.3, 0.2], "amplitude": 1e-3, "signal": ricker(200)},
        ],
        "receivers": [{"name": "a", "position": [0.6, 0.1]}],
        "time": {"end": 0.015},
        "output": {
            "snapshots": {"every": 0.004},
            "spectra": {"frequencies": [100]},
            "peak": {},
            "flux": {"surfaces": ["huygens"]},
            "far_field": {"surface": "huygens", "frequencies": [100], "phi": [0, 45]},
        },
    }


@pytest.mark.parametrize(("first", "then"), [(0.8, 0.4), (0.8, 0.1), (0.3, 0.8), (0.8, 0.7)])
def test_transforms_go_on_across_a_change_of_step(anywhere, first, then):
    def case(end, cfl):
        return small_case(
            2,
            mesh=box([1, 1], [4, 4]),
            boundaries={"default": "absorbing"},
            output={"spectra": {"frequencies": [100, 300]}},
            time={"end": end, "cfl": cfl},
            checkpoint={"every": 600},
        )

    resume(anywhere, case(0.0095, first))
    stop_a_few_times(anywhere, case(0.04, then), 2)
    resumed, unbroken = resume(anywhere, case(0.04, then)), anywhere.run(case(0.04, then))
    said = anywhere.call("compare", resumed.directory, unbroken.directory, "--tolerance", "1e-3").stdout
    assert "spectra" in said


def test_a_resumed_run_keeps_them_to_the_bit(anywhere):
    case = everything(anywhere)
    stop_a_few_times(anywhere, case, 3)
    assert_same_results(resume(anywhere, case), anywhere.run(case))


@pytest.mark.usefixtures("mpi")
@pytest.mark.heavy
def test_ranks_agree_and_hand_over_a_checkpoint(anywhere):
    case = everything(anywhere)
    serial = anywhere.run(case)
    stop_a_few_times(on_ranks(anywhere, 3), case, 1)
    parallel = resume(on_ranks(anywhere, 2), case)
    said = on_ranks(anywhere, 1).call("compare", serial.directory, parallel.directory, "--tolerance", "1e-11").stdout
    assert all(name in said for name in ("far field", "flux", "spectra p_re", "peak p"))


@pytest.mark.heavy
def test_a_sweep_gathers_the_far_fields(dg):
    dg.case(everything(dg))
    dg.write("sweep.yaml", "case: case_in.yaml\nparameters: {sources.1.amplitude: [0, 1]}\n")
    dg.call("sweep", "sweep.yaml", "--device", "cpu")
    found = dgwave.load(dg.folder / "sweep.out")["rcs"].sel({"sources.1.amplitude": 1})
    assert (
        found.values.ravel().tolist()
        == dgwave.load(dg.folder / "sweep.out/members/0001")["rcs"].values.ravel().tolist()
    )


@pytest.mark.heavy
def test_compare_sees_a_changed_far_field(dg):
    first, second = (dg.run(everything(dg)) for _ in range(2))
    file = second.directory / "far_field.csv"
    header, row, *rest = file.read_text().splitlines()
    file.write_text("\n".join([header, row[: row.rindex(",")] + ",7", *rest]))
    assert "far field" in dg.call("compare", first.directory, second.directory, status=1).stdout


@pytest.mark.heavy
def test_monitors_that_cannot_work_are_refused(dg):
    def asking(**output):
        return everything(dg) | {"output": output}

    dg.refuses(asking(spectra={"frequencies": [1e6]}), "output.spectra.frequencies", "Check the unit")
    dg.refuses(asking(peak={"fields": ["vz"]}), "output.peak.fields")
    dg.refuses(asking(flux={"surfaces": ["hygens"]}), "no boundary group 'hygens'", "huygens")
    dg.refuses(asking(far_field={"surface": "huygens", "frequencies": [100], "theta": [0]}), "`phi`")
    request = {"far_field": {"surface": "xmin", "frequencies": [100]}}
    dg.refuses(small_case(2, output=request), "closed domain")
    dg.refuses(small_case(2, output=request, boundaries={"default": "absorbing"}), "not closed")
