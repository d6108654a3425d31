"""Orders that differ by region."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from dgwave import load_slice
from driver import assert_same_results, both_precisions, misfit, pvbatch
from shapes import OCC, cavity, medium, noise, point_source, scene
from test_local import beside_global, crowded, timed
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

pytestmark = pytest.mark.heavy


def halves(dg, dim, size):
    """The unit box, whose `core` is a slanted slab."""
    box, region = ("Box({}) = {{{}, {}, {}, {}, {}, {}}};\n", "Volume")
    if dim == 2:
        box, region = ("Rectangle({0}) = {{{1}, {2}, 0, {4}, {5}}};\n", "Surface")
    dg.write(
        "halves.geo",
        f"{OCC}{box.format(1, 0, 0, 0, 1, 1, 1)}{box.format(2, 0.5, -1, -1, 2, 3, 3)}"
        f"Rotate{{ {{0, 0, 1}}, {{0.5, 0.5, 0}}, 0.3 }}{{ {region}{{2}}; }}\n"
        f"BooleanIntersection(3) = {{ {region}{{1}}; }}{{ {region}{{2}}; Delete; }};\n"
        f"BooleanFragments{{ {region}{{1, 3}}; Delete; }}{{}}\nrest() = {region}{{:}};\nrest() -= 3;\n"
        f'Physical {region}("core") = {{3}};\nPhysical {region}("rest") = {{rest()}};\nMeshSize{{:}} = 9;\n',
    )
    return {"file": "halves.geo", "size": size}


def orders_of(summary):
    return {block["order"] for block in summary["blocks"]}


@both_precisions
def test_a_rough_field_only_loses_energy(anywhere, precision):
    case = medium("elastic 3")[0] | {"order": {"default": 1, "core": 4}, "precision": precision}
    case |= {"mesh": halves(anywhere, 3, 0.5), "boundaries": {"default": "free"}, "initial": noise("elastic 3")}
    energy = anywhere.run(case | {"time": {"end": 3}}).energy
    assert (np.diff(energy) <= 0).all()


def mixed(dg):
    """The orders meet in the PML, at walls with memory, at curved cells and across time levels."""
    case = timed(crowded(dg), end=7) | {"order": {"default": 4, "low": 2}}
    script = (dg.folder / "scene.geo").read_text()
    inner = 'Physical Surface("low") = Surface In BoundingBox{-0.71, -0.71, -1, 0.71, 0.71, 1};\n'
    dg.write("scene.geo", script + inner)
    return case


def test_with_local_steps_a_pml_and_monitors(anywhere):
    case = timed(mixed(anywhere), end=30)
    local, _ = beside_global(anywhere, case)
    assert orders_of(local.summary) >= {2, 4}
    assert {block["kind"] for block in local.summary["blocks"]} >= {"plain", "curved", "pml"}
    assert misfit(local.trace("a_03")["p"], anywhere.run(case | {"order": 4}).trace("a_03")["p"]) < 2e-3


def test_a_resumed_run_repeats_an_unbroken_one(anywhere):
    case = mixed(anywhere)
    stop_a_few_times(anywhere, case, 2)
    assert_same_results(resume(anywhere, case), anywhere.run(case))


@pytest.mark.usefixtures("mpi")
def test_ranks_give_what_one_does(anywhere):
    case = mixed(anywhere)
    serial, spread = anywhere.run(case), on_ranks(anywhere, 3).run(case)
    on_ranks(anywhere, 1).call("compare", spread.directory, serial.directory, "--tolerance", "1e-11")


def test_the_summary_has_each_orders_elements(dg):
    summary = pictured(dg, 2, "vtu").summary
    assert (orders_of(summary), summary["order"]) == ({4, 6}, 6)
    assert sum(block["elements"] for block in summary["blocks"]) == summary["elements"]


def pictured(dg, dim, form):
    case = cavity(f"acoustics {dim}", 1)[0] | {"order": {"default": 6, "core": 4}, "mesh": halves(dg, dim, 0.3)}
    return dg.run(case | {"time": {"end": 0.01}, "output": {"snapshots": {"every": 1, "format": form}}})


@pytest.mark.parametrize("form", ["vtu", "vtkhdf"])
def test_slices_hold_each_cell_at_its_order(dg, form):
    picture = load_slice(pictured(dg, 2, form).directory, pixels=50)["p"][0]
    assert float(abs(picture - np.cos(np.pi * picture["x"]) * np.cos(np.pi * picture["y"])).max()) < 2e-4


@pytest.mark.parametrize(("form", "name"), [("vtu", "fields.pvd"), ("vtkhdf", "fields.vtkhdf")])
def test_paraview_probes_each_cell_at_its_order(dg, form, name):
    command = [pvbatch(), Path(__file__).with_name("paraview_probe.py"), pictured(dg, 3, form).directory / name]
    for point in ([0.13, 0.21, 0.33], [0.87, 0.71, 0.15]):
        printed = subprocess.run([*command, *map(str, point)], capture_output=True, check=True).stdout
        assert json.loads(printed.splitlines()[-1])[0][1] == pytest.approx(
            np.cos(np.pi * np.array(point)).prod(), abs=1e-3
        )


def test_slices_leave_out_the_cells_added_for_a_pml(dg):
    case = medium("acoustics 2")[0] | {
        "order": {"default": 3, "body": 5},
        "mesh": scene(dg, 2, 0.3, 0.5, 1, 0.4, 1, True),
    }
    case |= {"pml": {"thickness": 0.3}, "sources": [point_source("acoustics 2", [0, 0], 0.1)], "initial": {"p": "x"}}
    case |= {"time": {"end": 20}, "output": {"snapshots": {"every": 30}}}
    assert dg.check(case)["added_elements"] > 0
    picture = load_slice(dg.run(case).directory, pixels=30)["p"][0]
    assert float(abs(picture - picture["x"]).where(np.hypot(picture["x"], picture["y"]) < 0.6).max()) < 1e-9


def test_mistakes(dg):
    case = cavity("acoustics 2", 1)[0] | {"mesh": halves(dg, 2, 0.5), "time": {"end": 0.1}}
    dg.refuses(case | {"order": {"cor": 3}}, "order.cor", "core")
    dg.refuses(case | {"order": {"core": 9}}, "order", "1 to 8", "element")
    dg.refuses(case | {"order": {"core": 11}}, "order.core", "1 to 10")
    assert orders_of(dg.check(case | {"order": {"Core": 2}})) == {2, 4}
