"""Runs that end when they have decayed, resonances, flux spectra, and currents along lines and over sheets."""

import json

import dgwave
import exact
import numpy as np
import pytest
from driver import AIR, RHO, C, assert_same_results, both_precisions, box, misfit, ricker, small_case
from exact import C0, MU0
from shapes import OCC, medium
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

Z0 = MU0 * C0
FREQUENCY = C0 / 1.5


def guide(dim, source, shape="hex", **changes):
    """Parallel plates along x, with E along z in 3D and TM, and open ends."""
    mesh = box([4, 0.5, 0.5][:dim], [12, 1, 1][:dim], [-2, 0, 0][:dim]) | {"shape": shape}
    mesh["box"]["max"][0] = 2
    walls = {"default": "pmc", "xmin": "absorbing", "xmax": "absorbing"}
    return {
        "equation": "maxwell",
        "order": 5,
        "mesh": mesh,
        "materials": {"default": {}},
        "boundaries": walls | ({"zmin": "pec", "zmax": "pec"} if dim == 3 else {}),
        "sources": [{"type": "current", "current": [0, 0, 3], "signal": ricker(FREQUENCY)} | source],
        "receivers": [{"name": "a", "position": [1.3, 0.2, 0.1][:dim]}],
        "time": {"decay": 60},
    } | changes


def sheet_misfit(result, name, distance):
    trace = result.trace(name)
    return misfit(trace["Ez"], -1.5 * Z0 * exact.ricker(FREQUENCY, 1.5 / FREQUENCY)(trace["t"] - distance / C0))


@pytest.mark.parametrize(
    ("dim", "shape", "x"), [(2, "hex", 0.1), (2, "simplex", 0), (3, "hex", 0), (3, "simplex", 0.1)]
)
def test_a_sheet_sends_a_plane_wave_and_the_run_ends_when_it_has_left(anywhere, dim, shape, x):
    found = anywhere.run(guide(dim, {"from": [x, 0, 0][:dim], "to": [x, 0.5, 0.5][:dim]}, shape))
    assert sheet_misfit(found, "a", 1.3 - x) < 2e-3
    assert found.energy[-1] < 1e-6 * found.energy.max()
    assert found.summary["time"] < 8 / FREQUENCY
    assert found.process.stderr == ""


def slab(dg, **changes):
    """A guide with a slab of index 4, half a metre thick, and surfaces before and after it."""
    script = OCC + "".join(f"Rectangle({i}) = {{{x}, 0, 0, {w}, 0.4}};\n" for i, x, w in SEGMENTS)
    script += 'BooleanFragments{ Surface{:}; Delete; }{}\nPhysical Surface("slab") = {4};\n'
    script += 'Physical Surface("air") = {1, 2, 3, 5, 6};\n'
    for name, x in (("xmin", -2), ("feed", -1.5), ("before", -0.5), ("after", 1), ("xmax", 1.5)):
        script += f'Physical Curve("{name}") = Curve In BoundingBox{{{x - 0.01}, -1, -1, {x + 0.01}, 1, 1}};\n'
    output = {"flux": {"surfaces": ["before", "after"], "frequencies": {"from": 1e8, "to": 3e8, "count": 9}}}
    return (
        guide(2, {"surface": "feed"}, output=output)
        | {
            "mesh": {"file": dg.write("slab.geo", script).name, "size": {"air": 0.4, "slab": 0.12}},
            "materials": {"air": {}, "slab": {"permittivity": 16}},
            "receivers": [{"name": "a", "position": [-1.49, 0.1]}, {"name": "b", "position": [0.1, 0.2]}],
        }
        | changes
    )


SEGMENTS = [(1, -2, 0.5), (2, -1.5, 1), (3, -0.5, 0.5), (4, 0, 0.5), (5, 0.5, 0.5), (6, 1, 0.5)]


def test_a_meshed_sheet_is_right_beside_itself(anywhere):
    assert sheet_misfit(anywhere.run(slab(anywhere, materials={"default": {}})), "a", 0.01) < 2e-3


@both_precisions
def test_a_slabs_transmission_and_resonances(anywhere, precision):
    case = slab(anywhere, precision=precision, time={"decay": 90})
    case["output"]["resonances"] = {"from": 2e8, "to": 2.6e8}
    run = dgwave.load(anywhere.run(case).directory)
    passed = 1 / (1 + (15 / 8 * np.sin(4 * np.pi * run["power_frequency"].values / C0)) ** 2)
    incident = 0.4 * (1.5 * Z0) ** 2 / (2 * Z0)
    for surface in ("before", "after"):
        assert run["mean_power"].sel(surface=surface).values / incident == pytest.approx(passed, abs=2e-3)
    # The third mode of a slab whose faces reflect three fifths.
    (found,) = np.flatnonzero(run["resonance_receiver"] == "b")
    assert run["resonance_frequency"][found].item() == pytest.approx(0.75 * C0, rel=1e-3)
    assert run["resonance_q"][found].item() == pytest.approx(1.5 * np.pi / np.log(5 / 3), rel=0.01)


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_a_sheet_goes_on_into_the_pml(anywhere, shape):
    case = guide(2, {"from": [0.1, 0], "to": [0.1, 0.5]}, shape, order=4, boundaries={}, pml={"thickness": 0.2})
    assert sheet_misfit(anywhere.run(case | {"time": {"end": 4 / FREQUENCY}}), "a", 1.2) < 5e-3


def test_a_sweep_gathers_resonances_and_spectra(dg):
    case = lossy_box(order=5, time={"end": 6e-8})
    case["output"] = {"resonances": {"from": 2e8, "to": 3e8}, "flux": {"surfaces": ["xmin"], "frequencies": [2e8]}}
    sweep = {"case": dg.case(case).name, "parameters": {"materials.default.conductivity": [1e-4, 2e-4]}}
    dg.call("sweep", dg.write("sweep.yaml", json.dumps(sweep)), "--device", "cpu")
    found = dgwave.load(dg.folder / "sweep.out")
    assert found["resonance_q"][0, 0] / found["resonance_q"][1, 0] == pytest.approx(2, rel=0.01)
    assert found["mean_power"].shape == (2, 1, 1)


def test_a_step_moment_settles(dg):
    case = medium("elastic 2")[0] | {"order": 3, "mesh": box([2, 2], [4, 4]), "boundaries": {"default": "absorbing"}}
    moment = {"type": "moment", "position": [0.9, 1.1], "tensor": {"xy": 1}, "signal": {"type": "step", "width": 0.3}}
    found = dg.run(
        case | {"sources": [moment], "receivers": [{"name": "a", "position": [1.6, 0.5]}], "time": {"decay": 40}}
    )
    speeds = np.linalg.norm(found.vector("a", "v"), axis=1)
    assert found.summary["time"] < 60
    assert speeds[-1] < 0.01 * speeds.max()
    assert "cap" not in found.process.stderr


def test_a_wire_is_the_sum_of_its_dipoles(dg):
    ends, signal = np.array([[-0.3, 0.1, 0.1], [0.1, 0.4, 0.35]]), ricker(FREQUENCY)
    way, time = ends[1] - ends[0], {"end": 4 / FREQUENCY}
    wire = {"from": ends[0].tolist(), "to": ends[1].tolist(), "current": (way / np.linalg.norm(way)).tolist()}
    dipoles = [
        {"type": "dipole", "position": (ends.mean(0) + at * way / 2).tolist(), "current": list(weight * way / 2)}
        for at, weight in zip(*np.polynomial.legendre.leggauss(8), strict=True)
    ]
    expected = dg.run(guide(3, {}, time=time, sources=[each | {"signal": signal} for each in dipoles]))
    assert misfit(dg.run(guide(3, wire, time=time)).vector("a", "E"), expected.vector("a", "E")) < 5e-3


def lossy_box(**changes):
    return (
        medium("tm 2")[0]
        | {
            "order": 7,
            "mesh": box([1, 0.8], [3, 3]) | {"shape": "hex"},
            "materials": {"default": {"conductivity": 1e-4}},
            "boundaries": {"default": "pec"},
            "sources": [{"type": "dipole", "position": [0.21, 0.27], "current": [0, 0, 1], "signal": ricker(3e8)}],
            "receivers": [{"name": "a", "position": [0.83, 0.58]}],
            "time": {"end": 1e-7},
            "output": {"resonances": {"from": 1e8, "to": 5.2e8}},
        }
        | changes
    )


@both_precisions
def test_a_cavitys_modes_with_their_q_and_the_report(anywhere, precision):
    result = anywhere.run(lossy_box(precision=precision))
    run = dgwave.load(result.directory)
    modes = np.sort([C0 / 2 * np.hypot(m, n / 0.8) for m in range(1, 4) for n in range(1, 3)])
    modes = modes[modes < 5.2e8]
    assert run["resonance_frequency"].values == pytest.approx(modes, rel=1e-4)
    assert run["resonance_q"].values == pytest.approx(2 * np.pi * modes / (1e-4 * Z0 * C0), rel=5e-3)
    assert result.process.stderr == ""
    if precision == "double":
        assert "Resonances" in dgwave.report(result.directory).read_text()


@pytest.mark.parametrize("physics", ["acoustics 2", "elastic 2"])
def test_every_equation_decays_and_a_cap_warns(dg, physics):
    case = medium(physics)[0] | {"order": 3, "mesh": box([2, 2], [4, 4]), "boundaries": {"default": "absorbing"}}
    force = {"type": "dipole" if physics[0] == "a" else "force", "position": [0.9, 1.1], "force": [1, 0]}
    # The second comes when the first has long gone.
    case["sources"] = [force | {"signal": ricker(0.7) | {"delay": delay}} for delay in (2, 30)]
    found = dg.run(case | {"time": {"decay": 30}})
    assert 31 < found.summary["time"] < 45
    assert found.energy[-1] < 1e-3 * found.energy.max()
    assert "fallen by only" in dg.run(case | {"time": {"decay": 30, "end": 30.5}}).process.stderr


def test_the_mean_power_of_sound_at_a_boundary(dg):
    walls = {"default": "rigid", "xmin": {"type": "velocity", "signal": ricker(150)}, "xmax": "absorbing"}
    case = small_case(2, order=4, materials={"default": AIR}, boundaries=walls, sources=[], time={"decay": 70})
    found = dg.run(case | {"output": {"flux": {"surfaces": ["xmin", "xmax"], "frequencies": [140]}}})
    assert dgwave.load(found.directory)["mean_power"].values[:, 0] == pytest.approx([-RHO * C / 2, RHO * C / 2], 2e-3)


@pytest.mark.heavy
def test_a_restart_and_ranks(dg, mpi):
    case = slab(dg, order=4)
    case["output"]["resonances"] = {"from": 1e8, "to": 3.5e8}
    whole = dg.run(case)
    stop_a_few_times(dg, case, 2)
    assert_same_results(resume(dg, case), whole)
    shared = dgwave.load(on_ranks(dg, 2).run(case).directory)
    for name in ("mean_power", "resonance_frequency"):
        assert shared[name].values == pytest.approx(dgwave.load(whole.directory)[name].values, rel=1e-4)


def test_mistakes(dg):
    line = {"from": [0, 0], "to": [0, 0.5]}
    for case, *phrases in [
        (guide(2, {"from": [0, 0]}), "either `from` and `to`, or `surface`"),
        (guide(2, line | {"to": [0, 0]}), "type: dipole"),
        (guide(2, line | {"to": [0, 0.7]}), "an end of the source", "outside the mesh"),
        (guide(2, {"surface": "xmim"}), "sources.0.surface", "Did you mean"),
        (guide(3, {"from": [0, 0, 0], "to": [1, 0.5, 0.5]}), "rectangle across an axis"),
        (guide(2, line | {"signal": {"type": "expression", "value": "t"}}), "time.end", "`frequency` or a `width`"),
        (guide(3, {"from": [0, 0, 0], "to": [0, 0.5, 0.5], "current": [0, 1, 1]}), "sources.0.shape", "say which"),
        (guide(2, {"surface": "xmin"}, output={"flux": {"surfaces": ["xmin"]}}), "carries a current"),
        (lossy_box(output={"resonances": {"from": 0.1, "to": 0.2}}), "Check the unit"),
        (lossy_box(receivers=[]), "no `receivers`"),
        (lossy_box(time={"end": 1e-8}), "time.end", "emit until"),
        (lossy_box(output={"resonances": {"from": 2e8, "to": 1e8}}), "above `from`"),
        (lossy_box(output={"resonances": {"from": 1e8, "to": 5e8}, "receivers": {"rate": 1e9}}), "four samples"),
    ]:
        dg.refuses(case, *phrases)
