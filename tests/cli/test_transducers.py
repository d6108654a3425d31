"""Transducers, steady sines, and results on a grid."""

import xml.etree.ElementTree as ElementTree

import dgwave
import exact
import h5py
import numpy as np
import pytest
from driver import assert_same_results, both_precisions, box, datasets_of, misfit, ricker, small_case
from scipy.special import hankel2
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

WATER = {"density": 1000, "speed": 1500}
F = 5e5
K = 2 * np.pi * F / 1500
SINE = {"type": "sine", "frequency": F}


def tank(low, high, cells, source, **changes):
    return {
        "order": 6,
        "mesh": box(high, cells, low) | {"shape": "hex"},
        "materials": {"default": WATER},
        "pml": {"thickness": 0.006},
        "sources": [{"type": "transducer", "amplitude": 6e4, "signal": SINE} | source],
        "time": {"decay": 50},
    } | changes


@pytest.mark.heavy
def test_a_bowl_against_oneil(anywhere, record_property):
    radius, half = 0.008, 0.004
    bowl = {"shape": "bowl", "position": [0, 0, 0], "direction": [0, 0, 1], "diameter": 2 * half, "radius": radius}
    axis = {"min": [0, 0, 0.0045], "max": [0, 0, 0.0095], "spacing": 5e-4}
    case = tank(
        [-0.0092, -0.0092, -0.0053],
        [0.0092, 0.0092, 0.0154],
        [8, 8, 9],
        bowl,
        precision="single",
        output={"grid": axis},
    )
    case["pml"]["thickness"] = 0.0046
    result = anywhere.run(case)
    found = dgwave.load_grid(result.directory)["p_amplitude"].squeeze()
    z = found["z"].values + 1e-9
    depth = radius - np.sqrt(radius**2 - half**2)
    expected = 6e4 / (1 - z / radius) * (np.exp(-1j * K * z) - np.exp(-1j * K * np.hypot(z - depth, half)))
    record_property("error", float(np.abs(found - expected).max() / np.abs(expected).max()))
    assert np.abs(found - expected).max() < 0.01 * np.abs(expected).max()
    assert result.summary["time"] < 30 / F
    assert result.process.stderr == ""


def rayleigh_2d(points, elements, half):
    """Elements are a position, a unit direction, a delay and a weight."""
    u, weights = np.polynomial.legendre.leggauss(40)
    total = 0
    for position, (nx, ny), delay, weight in elements:
        sheet = np.array(position) + np.outer(half * u, [ny, -nx])
        green = hankel2(0, K * np.linalg.norm(points[:, None] - sheet, axis=2)) @ weights
        total = total + 6e4 * K / 2 * half * weight * np.exp(-2j * np.pi * F * delay) * green
    return total


@pytest.mark.parametrize(("shape", "equation"), [("hex", "acoustics"), ("simplex", "elastic")])
def test_a_slanted_array_from_a_table(anywhere, shape, equation, record_property):
    elements = [((0.002 * i - 0.003, 3e-4 * i), (0.6, 0.8), 4.3e-7 * i, 1 - 0.2 * i) for i in range(4)]
    rows = [
        f"{1e3 * x};{1e3 * y};{3 * nx};{3 * ny};{1e6 * delay};{weight}" for (x, y), (nx, ny), delay, weight in elements
    ]
    anywhere.write("array.csv", "\n".join(["X (mm);Y (mm);nx;ny;Delay (us);Weight", *rows]).replace(".", ","))
    line = {"min": [-0.005, 0.007], "max": [0.005, 0.007], "spacing": 1e-3}
    case = tank(
        [-0.012, -0.008],
        [0.012, 0.014],
        [12, 11],
        {"shape": "rectangle", "size": 0.0016, "file": "array.csv"},
        output={"grid": line},
    )
    case["mesh"]["shape"] = shape
    if equation == "elastic":
        case |= {"equation": equation, "materials": {"default": {"density": 1000, "vp": 1500, "vs": 0}}}
    grid = dgwave.load_grid(anywhere.run(case).directory).squeeze()
    found = grid["p_amplitude"] if equation == "acoustics" else -grid["stress_amplitude"].sel(tensor_component="xx")
    error = misfit(found, rayleigh_2d(np.stack([grid["x"], 0.007 + 0 * grid["x"]], 1), elements, 0.0008))
    record_property("error", error)
    assert error < 0.01


def plate(**changes):
    """6.5 mm of cortical bone across a duct, and a transducer that spans it."""
    bone = {"density": 1850, "speed": 2800, "attenuation": 400, "frequency": F}
    regions = [
        {"name": "after", "bottom": 0.0165},
        {"name": "bone", "bottom": 0.01},
        {"name": "before", "bottom": -0.005},
    ]
    return {
        "order": 6,
        "mesh": {"layers": {"min": [0], "max": [0.002], "top": 0.021, "regions": regions}, "size": 0.002},
        "materials": {"bone": bone, "default": WATER},
        "boundaries": {"default": "rigid", "ymin": "absorbing", "ymax": "absorbing"},
        "sources": [
            {
                "type": "transducer",
                "shape": "disc",
                "position": [0.001, 3e-4],
                "direction": [0, 1],
                "diameter": 0.002,
                "amplitude": 6e4,
                "signal": SINE,
            }
        ],
        "time": {"decay": 60},
        "output": {"grid": {"min": [7e-4, 0.004], "max": [7e-4, 0.022], "spacing": 1e-4}},
    } | changes


@both_precisions
def test_an_absorbing_bone_plate_against_its_plane_wave_sum(anywhere, precision, record_property):
    result = anywhere.run(plate(precision=precision))
    grid = dgwave.load_grid(result.directory).squeeze()
    y = grid["y"].values
    gamma = 400 * np.log(10) / 20 + 2j * np.pi * F / 2800
    ratio = 2j * np.pi * F * 1850 / gamma / 1.5e6
    r, echo = (ratio - 1) / (ratio + 1), np.exp(-2 * gamma * 0.0065)
    inside = (1 + r) / (1 - r**2 * echo)
    expected = (
        6e4
        * np.exp(-1j * K * 0.0097)
        * np.select(
            [y < 0.01, y < 0.0165],
            [
                np.exp(-1j * K * (y - 0.01)) + (inside * (1 - r * echo) - 1) * np.exp(1j * K * (y - 0.01)),
                inside * (np.exp(-gamma * (y - 0.01)) - r * echo * np.exp(gamma * (y - 0.01))),
            ],
            inside * (1 - r) * np.exp(-gamma * 0.0065 - 1j * K * (y - 0.0165)),
        )
    )
    within = y < 0.02101
    assert np.isnan(grid["p_abs"][~within]).all()
    record_property("error", misfit(grid["p_amplitude"][within], expected[within]))
    assert misfit(grid["p_amplitude"][within], expected[within]) < 0.002
    flow = grid["intensity"].sel(component="y").values
    assert flow[150] == pytest.approx(abs(expected[150]) ** 2 / 3e6, rel=0.003)
    assert np.nansum(grid["heating"]) * 1e-4 == pytest.approx(flow[30] - flow[150], rel=0.02)
    assert result.process.stderr == ""
    assert "largest heating" in dgwave.report(result.directory).read_text()


def test_a_transducer_on_a_wall_is_a_baffled_piston_and_lets_echoes_through(dg):
    case = plate(
        materials={"default": WATER},
        receivers=[{"name": "a", "position": [0.001, 0.012]}],
        output={},
        time={"end": 3.5e-5},
    )
    case["sources"][0]["signal"] = ricker(2e5)
    wave = exact.ricker(2e5, 7.5e-6)
    for y, paths in ((-0.005, [0.017]), (3e-4, [0.0117, 0.0223])):
        case["sources"][0]["position"] = [0.001, y]
        trace = dg.run(case | {"boundaries": {"default": "rigid", "ymax": "absorbing"}}).trace()
        assert misfit(trace["p"], sum(6e4 * wave(trace["t"] - path / 1500) for path in paths)) < 1e-3


@pytest.mark.parametrize(
    ("equation", "wall", "field", "sign"),
    [("acoustics", "soft", "p", 1), ("elastic", "free", "syy", -1), ("elastic", "fixed", "syy", -1)],
)
def test_a_transducer_sends_its_amplitude_from_any_wall(dg, equation, wall, field, sign):
    case = plate(equation=equation, receivers=[{"name": "a", "position": [0.001, 0.012]}], output={})
    case["materials"] = {"default": WATER if equation == "acoustics" else {"density": 1000, "vp": 1500, "vs": 700}}
    case["boundaries"] = {"xmin": {"type": "periodic", "with": "xmax"}, "ymin": wall, "ymax": "absorbing"}
    case["sources"][0] |= {"signal": ricker(2e5), "position": [0.001, -0.005]}
    trace = dg.run(case | {"time": {"end": 2.6e-5}}).trace()
    assert misfit(sign * trace[field], 6e4 * exact.ricker(2e5, 7.5e-6)(trace["t"] - 0.017 / 1500)) < 1e-3


def test_an_arrays_table_in_other_words(dg):
    def field(table):
        dg.write("array.csv", table)
        case = plate(materials={"default": WATER}, order=3)
        case["sources"][0]["file"] = "array.csv"
        return dgwave.load_grid(dg.run(case).directory).dropna("y")["p_amplitude"].values

    clean = field("x,y,delay,weight\n0,0,0,0.5\n0,0.001,3e-7,1\n")
    assert misfit(field("Element,y_mm,Phase (deg),Apodization\n1,0,0,0.5\n2,1,-54,1\n"), clean) < 1e-9


def gridded(dim, shape, **changes):
    grid = {"min": [0.05, 0.1, 0.2][:dim], "max": [1.25, 0.7, 0.5][:dim], "spacing": 0.3}
    output = {"grid": grid | {"frequencies": [90, 200]}, "snapshots": {"every": 0.005}, "receivers": {"rate": 2e4}}
    case = small_case(dim, output=output, receivers=[{"name": "a", "position": [0.95, 0.4, 0.5][:dim]}], **changes)
    case["mesh"]["shape"] = shape
    return case


@pytest.mark.parametrize(("dim", "shape"), [(2, "hex"), (2, "simplex"), (3, "hex"), (3, "simplex")])
def test_a_grids_point_holds_what_a_receiver_there_does(anywhere, dim, shape):
    case = gridded(dim, shape, boundaries={"default": "absorbing"}, time={"end": 0.04, "step": 1e-4})
    case["output"]["snapshots"]["precision"] = "single" if dim == 2 else "double"
    result = anywhere.run(case)
    grid, trace = dgwave.load_grid(result.directory), result.trace()
    assert np.isnan(grid["p_peak"].sel(x=1.25, method="nearest")).all()
    point = grid.sel(dict(zip("xyz", [0.95, 0.4, 0.5][:dim], strict=False)), method="nearest")
    peak = np.abs(trace["p"]).max()
    assert point["p_peak"].item() == pytest.approx(peak, rel=2e-3)
    assert point["p"].values == pytest.approx(trace["p"][::100], abs=2e-4 * peak)
    phases = np.exp(-2j * np.pi * np.outer(trace["t"], [90, 200]))
    signal = exact.ricker(150, 0.01)(trace["t"]) @ phases
    assert point["v_amplitude"].sel(component="y").values == pytest.approx(trace["vy"] @ phases / signal, rel=2e-3)
    with h5py.File(result.directory / "grid.h5") as file:
        for name, count in (("grid.xdmf", 2), ("grid_snapshots.xdmf", 9)):
            tree = ElementTree.parse(result.directory / name)
            assert len(tree.findall(".//Time")) == count
            for item in tree.findall(".//Attribute/DataItem"):
                array = file[item.text.partition(":")[2]]
                assert " ".join(map(str, array.shape)) == item.get("Dimensions")
                assert array.dtype.itemsize == int(item.get("Precision"))
    assert not (result.directory / "grid").exists()
    assert "grid" in dgwave.report(result.directory).read_text()


def test_a_sine_gives_what_a_pulse_does_at_its_frequency(dg):
    def flux(signal):
        case = small_case(2, boundaries={"default": "rigid", "xmax": "absorbing"}, time={"decay": 70})
        case["sources"][0]["signal"] = signal
        result = dg.run(
            case | {"output": {"flux": {"surfaces": ["xmax"], "frequencies": [120]}, "spectra": {"frequencies": [120]}}}
        )
        return dgwave.load(result.directory)["mean_power"].item(), dgwave.load_slice(
            result.directory, monitor="spectra", pixels=9
        )["p"].values

    steady, pulsed = flux({"type": "sine", "frequency": 120}), flux({"type": "burst", "frequency": 120, "cycles": 12})
    assert steady[0] == pytest.approx(pulsed[0], rel=2e-3)
    assert misfit(steady[1], pulsed[1]) < 2e-3


@pytest.mark.heavy
def test_a_restart_an_extension_and_ranks(anywhere, mpi):
    case = plate(checkpoint={"every": 100})
    case["output"] |= {"peak": {"fields": ["p"]}, "snapshots": {"every": 1e-5}}
    whole = anywhere.run(case)
    stop_a_few_times(anywhere, case, 2)
    resumed = resume(anywhere, case)
    assert_same_results(resumed, whole)
    np.testing.assert_equal(datasets_of(resumed.directory / "grid.h5"), datasets_of(whole.directory / "grid.h5"))
    expected = dgwave.load_grid(whole.directory).dropna("y")
    for other in (
        on_ranks(anywhere, 2).run(case),
        resume(anywhere, case | {"time": {"end": 1.23 * whole.summary["time"]}}),
    ):
        found = dgwave.load_grid(other.directory).dropna("y")
        for name in ("p_amplitude", "p_peak"):
            assert misfit(found[name], expected[name].values) < 2e-3


def test_mistakes(dg):
    def changed(**keys):
        case = plate()
        case["sources"][0] |= keys
        return case

    dg.refuses(changed(diameter=0.003), "sources.0", "transducer", "outside the mesh")
    dg.refuses(changed(shape="bowl"), "sources.0.radius", "missing")
    dg.refuses(changed(shape="bowl", radius=5e-4), "sources.0.radius", "half of `diameter`")
    dg.write("array.csv", "x,y\n0,0\n0,1\n")
    dg.refuses(changed(file="array.csv"), "sources.0.file", "line 3")
    dg.refuses(plate(output={"spectra": {"frequencies": [4e5]}}), "sources.0.signal", "steady amplitudes")
    dg.refuses(
        plate(output={"grid": {"min": [1, 1], "max": [2, 2], "spacing": 0.5}}), "output.grid", "none of its points"
    )
    dg.refuses(plate(output={"grid": {"min": [0, 0], "max": [2, 2], "spacing": 1e-9}}), "output.grid.spacing", "limit")
    assert "before the sine was steady" in dg.run(plate(time={"end": 1.5e-5})).process.stderr
