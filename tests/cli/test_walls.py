"""Impedance walls."""

import csv

import exact
import numpy as np
import pytest
from driver import (
    AIR,
    RHO,
    C,
    assert_same_results,
    both_precisions,
    box,
    long_test,
    misfit,
    ricker,
    shared,
    small_case,
)
from test_ranks import assert_agreement, case_for
from test_restart import resume, stop_a_few_times

CARPET = {"type": "impedance", "absorption": {"125": 0.08, "250": 0.24, "500": 0.57, "1000": 0.69}}
FOAM = {"type": "impedance", "porous": {"flow_resistivity": 20000, "thickness": 0.1}}


def panel(f):
    """A mass on a spring, which resonates at 200 Hz."""
    return exact.rational(f, 300, [0], [0.3 * (400 * np.pi) ** 2], 0.3)


def foam(f, gap=0):
    if not gap:
        return exact.miki_layer(f, 20000, 0.1, RHO, C)
    own, k = exact.miki_medium(f, 20000, RHO, C)
    behind, tangent = -1j * RHO * C / np.tan(2 * np.pi * f / C * gap), 1j * np.tan(k * 0.1)
    return own * (behind + own * tangent) / (own + behind * tangent)


def tabled(driver, impedance, name="z.csv", top=1500):
    rows = "".join(f"{f},{impedance(f).real},{impedance(f).imag}\n" for f in np.linspace(0, top, 301)[1:])
    driver.write(name, "frequency,real,imag\n" + rows)
    return {"type": "impedance", "file": name}


def wall_named(driver, kind):
    """The case's entry, and its impedance."""
    return {
        "value": ({"type": "impedance", "value": 1200}, lambda f: 1200 + 0 * f),
        "rational": (tabled(driver, panel), panel),
        "miki": (FOAM, foam),
        "gap": (FOAM | {"porous": FOAM["porous"] | {"air_gap": 0.15}}, lambda f: foam(f, 0.15)),
    }[kind]


def tube(wall, dim=2, **changes):
    """A Ricker pulse of 150 Hz on its way from x = -4 to the wall at x = 0."""
    phase = f"(pi * 150 * (x + 4) / {C})^2"
    pulse = f"(1 - 2 * {phase}) * exp(-{phase})"
    return {
        "order": 5,
        "mesh": box([0, 0.4, 0.4][:dim], [20, 1, 1][:dim], [-8, 0, 0][:dim]),
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid", "xmin": "absorbing", "xmax": wall},
        "initial": {"p": pulse, "vx": f"{pulse} / {RHO * C}"},
        "receivers": [{"name": "a", "position": [-1.1, 0.1, 0.3][:dim]}],
        "time": {"end": 0.04},
    } | changes


@pytest.mark.heavy
@pytest.mark.parametrize(("dim", "precision"), [(2, "single"), (3, "double"), (3, "single")])
@pytest.mark.parametrize("kind", ["value", "rational", "miki", "gap"])
def test_echo(anywhere, kind, dim, precision, record_property):
    wall, impedance = wall_named(anywhere, kind)
    result = anywhere.run(tube(wall, dim, precision=precision))
    t, pulse = result.trace()["t"], exact.ricker(150, 4 / C)
    incident = pulse(t + 1.1 / C)
    error = misfit(
        result.trace()["p"] - incident, exact.wall_reflection(-1.1, t, pulse, impedance, RHO, C)[0] - incident
    )
    record_property("misfit", error)
    assert error < 5e-3
    assert result.energy.max() <= result.energy[0] * (1 + 1e-6)


@pytest.mark.parametrize("kind", ["value", "rational", "miki"])
@pytest.mark.heavy
def test_oblique_incidence(anywhere, kind, record_property):
    """A duct's first cross mode is two plane waves, at sin(angle) = 150 Hz / f. A rigid end doubles the pressure."""
    wall, impedance = wall_named(anywhere, kind)
    height = C / 300

    def at_the_wall(end):
        case = tube(
            end,
            mesh=box([0, height], [36, 3], [-12, 0]),
            initial={"p": f"exp(-((x + 2) / 0.4)^2) * cos(pi * y / {height})"},
            receivers=[{"name": "a", "position": [0, 0]}],
            time={"end": 0.06},
        )
        trace = anywhere.run(case).trace()
        return np.exp(-2j * np.pi * np.outer(f, trace["t"])) @ trace["p"]

    # Off the real axis, so that the end of the trace does not count.
    f = 150 / np.sin(np.radians([20, 30, 45, 60, 75])) - 25j
    cosine = np.sqrt(1 - (150 / f) ** 2)
    s = 2j * np.pi * f
    own, k = (
        RHO * C * (1 + (5.5 - 8.43j) * (f / 20) ** -0.632),
        -1j * s / C * (1 + (7.81 - 11.41j) * (f / 20) ** -0.618),
    )
    z = {"value": 1200, "rational": 300 + 0.3 * (s + (400 * np.pi) ** 2 / s), "miki": -1j * own / np.tan(0.1 * k)}[kind]
    error = np.abs(2 * at_the_wall(wall) / at_the_wall("rigid") - 1 - (z * cosine - RHO * C) / (z * cosine + RHO * C))
    record_property("misfit", float(error.max()))
    assert error.max() < 5e-3


@pytest.mark.heavy
def test_walls_are_stepped_at_fourth_order(dg):
    case = tube(tabled(dg, panel), order=2, output={"receivers": {"rate": 2000}}, time={"end": 0.02})
    coarse, fine, finest = (dg.run(case, "--set", f"time.step={5e-4 / parts}").trace()["p"] for parts in (4, 8, 64))
    assert np.log2(misfit(coarse, finest) / misfit(fine, finest)) > 3.8


@pytest.mark.heavy
def test_a_stiff_wall_leaves_the_step_alone_and_says_so(dg):
    def stiff(f):
        return exact.rational(f, 20, [0], [0.01 * (2e4 * np.pi) ** 2], 0.01)

    rigid = dg.check(tube("rigid"))["time_step"]
    assert dg.check(tube(tabled(dg, stiff, top=2e4)))["time_step"] == rigid
    assert dg.check(tube({"type": "impedance", "value": 1e-3}))["time_step"] == rigid
    assert "not causal" in dg.run(tube(tabled(dg, lambda f: panel(f).conjugate()))).process.stderr


@pytest.mark.heavy
def test_each_wall_and_each_side_of_a_thin_one_has_its_own_impedance(anywhere):
    case = tube(None, 3, order=4) | anywhere.duct()
    case["boundaries"] = {"default": "rigid", "ends": {"type": "impedance", "value": RHO * C}, "middle": FOAM}
    case["materials"] = {"left": AIR, "right": {"density": 1000, "speed": 300}}
    case["initial"] = {
        name: text.replace("x + 4", "x + 3") + " * (x < -0.01)" for name, text in case["initial"].items()
    }
    result = anywhere.run(case)
    trace = result.trace("before")
    assert misfit(trace["p"], exact.wall_reflection(-1.3, trace["t"], exact.ricker(150, 3 / C), foam, RHO, C)[0]) < 5e-3
    assert not result.trace("after")["p"].any()


@pytest.mark.heavy
def test_all_published_materials_fit(dg, record_property):
    with shared("reference/public/absorption_tables/absorption.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 90
    cosines = (np.arange(4000) + 0.5) / 4000
    worst = 0
    for first in range(0, 90, 6):
        tables = [{f: float(a) for f, a in row.items() if f.isdigit() and a} for row in rows[first : first + 6]]
        sides = [axis + end for axis in "xyz" for end in ("min", "max")]
        case = small_case(
            mesh=box([0.02] * 3, [2] * 3),
            boundaries={side: {"type": "impedance", "absorption": t} for side, t in zip(sides, tables, strict=True)},
            sources=[{"type": "monopole", "position": [0.01] * 3, "signal": ricker(4000)}],
            receivers=[],
        )
        walls = {wall["group"]: wall["rows"] for wall in dg.check(case)["impedance_walls"]}
        for side, table in zip(sides, tables, strict=True):
            for row, wanted in zip(walls[side], table.values(), strict=True):
                fit = complex(*row["fit"])
                z = (1 + fit) / (1 - fit) * cosines
                found = np.mean((1 - np.abs((z - 1) / (z + 1)) ** 2) * 2 * cosines)
                assert abs(fit) < 1
                worst = max(worst, abs(found - min(wanted, 0.951)))
    record_property("misfit", float(worst))
    assert worst < 0.03


def test_check_shows_the_fit_and_clips(dg):
    said = dg.call("check", dg.case(tube({"type": "impedance", "absorption": {"125": 0.5, "250": 1.05}})))
    assert "at most 0.951" in said.stderr
    assert "1.05 at 250 Hz" in said.stderr
    assert "Impedance" in said.stdout
    assert "0.95" in said.stdout


@pytest.mark.heavy
@both_precisions
@pytest.mark.parametrize("steps", [10_000, 1_000_000])
def test_no_growth_in_many_steps(anywhere, precision, steps):
    """The walls hardly absorb. The energy falls until only rounding is left."""
    long_test(steps > 10_000)
    hard = {"type": "impedance", "absorption": {"63": 0.002, "125": 0.001}}
    case = small_case(
        2,
        order=1,
        precision=precision,
        mesh=box([1, 1], [2, 1]),
        boundaries={"default": "rigid", "xmax": hard, "ymin": FOAM | {"porous": FOAM["porous"] | {"thickness": 0.002}}},
        initial={"p": "1 + x * y"},
        sources=[],
        receivers=[],
    )
    step = anywhere.check(case | {"time": {"end": 1e3}})["time_step"]
    result = anywhere.run(case | {"time": {"end": 1.001 * steps * step}})
    assert result.summary["steps"] >= steps
    assert result.energy.max() == result.energy[0]
    # The energy of what is left flickers in its last digits: any drift beyond that is growth.
    tenths = np.array_split(result.energy, 10)
    assert tenths[-1].min() <= tenths[5].max()


@pytest.mark.heavy
def test_two_resolutions_of_a_published_room_agree(anywhere, record_property):
    long_test(anywhere.device == "cpu")
    folder = shared("reference/public/room_edg_scenario1")

    def wall(name):
        poles, residues = (np.loadtxt(folder / f"{name}_poles.csv", delimiter=",", skiprows=1).view(complex)).T

        def impedance(f):
            reflection = exact.rational(f, 0, poles, residues)
            return 1.213 * C * (1 + reflection) / (1 - reflection)

        return tabled(anywhere, impedance, f"{name}.csv", 3000)

    case = {
        "materials": {"default": {"density": 1.213, "speed": C}},
        "boundaries": {"11": "rigid", "13": wall("carpet"), "14": wall("panel")},
        "initial": {"p": "exp(-ln(2) * ((x - 3.04)^2 + (y - 2.59)^2 + (z - 1.62)^2) / 0.471^2)"},
        "receivers": [{"name": "a", "position": [4.26, 1.76, 1.62]}],
        "time": {"end": 0.05 if anywhere.device == "cpu" else 0.5},
        "output": {"receivers": {"rate": 4000}},
    }
    coarse, fine = (
        anywhere.run(case | {"order": order, "mesh": {"file": str(folder / f"scenario1_{name}.msh")}}).trace()["p"]
        for name, order in (("coarser", 8), ("coarse", 5))
    )
    record_property("misfit", misfit(coarse, fine))
    assert misfit(coarse, fine) < 0.02


@both_precisions
def test_a_restart_keeps_the_walls_memory(anywhere, precision):
    case = small_case(order=2, precision=precision, boundaries={"default": CARPET, "zmax": FOAM}, initial={"p": "x"})
    assert stop_a_few_times(anywhere, case).summary["steps"] > 1
    changed = resume(anywhere, case, "--set", "boundaries.zmax.porous.thickness=0.2", status=2)
    assert "thickness" in changed.process.stderr
    assert_same_results(resume(anywhere, case), anywhere.run(case))


@pytest.mark.heavy
@pytest.mark.usefixtures("mpi")
def test_ranks_agree_and_may_change_at_a_restart(anywhere):
    case = case_for("acoustics") | {"boundaries": {"default": CARPET, "zmax": FOAM, "xmin": "rigid"}}
    unbroken = assert_agreement(anywhere, case, [3])
    for launcher in (["mpirun", "-n", "2"], []):
        anywhere.launcher = launcher
        stop_a_few_times(anywhere, case, 1)
    anywhere.launcher = ["mpirun", "-n", "3"]
    resumed = resume(anywhere, case)
    anywhere.launcher = []
    anywhere.call("compare", unbroken.directory, resumed.directory, "--tolerance", "1e-11")


@pytest.mark.parametrize(
    "text",
    [
        "frequency,absorption\n125,0.08\n250,0.24\n500,0.57\n1000,0.69\n",
        "Carpet on concrete\r\n\r\nFrequency (Hz);Alpha\r\n1000;0,69\r\n500;0,57\r\n250;0,24\r\n125;0,08\r\n",
        {"125 Hz": 0.08, "250": 0.24, "1k": 0.69, "500": 0.57},
    ],
    ids=["clean", "spreadsheet", "typed"],
)
def test_absorption_as_people_write_it(dg, text):
    entry = {"absorption": text} if isinstance(text, dict) else {"file": dg.write("a.csv", text).name}
    assert dg.check(tube({"type": "impedance"} | entry))["impedance_walls"] == dg.check(tube(CARPET))["impedance_walls"]


@pytest.mark.parametrize(
    ("entry", "phrase"),
    [
        ({}, "just one of"),
        ({"value": 400, "absorption": {"125": 0.1}}, "just one of"),
        ({"value": -400}, "value"),
        ({"absorption": {}}, "at least one band"),
        ({"absorption": {"125": 24}}, "percent"),
        ({"absorption": {"125": -0.1}}, "absorption.125"),
        ({"absorption": {"low": 0.1}}, "not a band's centre"),
        ({"absorption": {"1k": 0.1, "1000": 0.2}}, "twice"),
        ({"absorption": {str(f): 0.1 for f in range(1, 99)}}, "the limit is 64"),
        ({"porous": {"thickness": 0.1}}, "flow_resistivity"),
        ({"file": "none.csv"}, "none.csv"),
        ("frequency,real\n1,2\n3,4\n", "imag"),
        ("frequency,real,imag\n100,400,0\n", "two rows"),
        ("frequency,real,imag\n100,400,0\n100,500,0\n", "z.csv:3"),
    ],
)
def test_bad_walls_are_refused(dg, entry, phrase):
    if isinstance(entry, str):
        entry = {"file": dg.write("z.csv", entry).name}
    dg.refuses(tube({"type": "impedance"} | entry), "boundaries.xmax", phrase)


def test_only_acoustics_has_them(dg):
    dg.refuses(case_for("elastic", 2) | {"boundaries": {"default": CARPET}}, "impedance", "free")
