"""Geometries with a core of bricks, repaired meshes, and assemblies."""

import numpy as np
import pytest
from driver import AIR, long_test, misfit, needs_gmsh, ricker
from shapes import OCC, assert_no_growth, medium, noise, point_source

pytestmark = pytest.mark.heavy

BODY = {2: "Rectangle(1) = {0, 0, 0, 4, 3};\n", 3: "Box(1) = {0, 0, 0, 4, 3, 2};\n"}
INSERTS = {
    ("wedge", 2): "Rectangle(2) = {2.6, 0.4, 0, 0.7, 0.8};\nRotate {{0, 0, 1}, {3, 1, 0}, 0.4} { Surface{2}; }\n",
    ("round", 2): "Disk(2) = {3, 1, 0, 0.45};\n",
    ("wedge", 3): "Box(2) = {2.7, 0.5, 0, 0.7, 0.7, 0.8};\nRotate {{0, 0, 1}, {3, 1, 0}, 0.4} { Volume{2}; }\n",
    ("round", 3): "Sphere(2) = {3, 1, 1, 0.5};\n",
}
OTHER = {"acoustics": {"density": 1.5, "speed": 0.8}, "elastic": {"density": 1.7, "vp": 1.6, "vs": 0.9}}


def with_insert(dg, physics, insert):
    case, speed = medium(physics)
    dim = int(physics[-1])
    kind = {2: "Surface", 3: "Volume"}[dim]
    script = OCC + BODY[dim] + INSERTS[insert, dim] + f"BooleanFragments{{ {kind}{{:}}; Delete; }}{{}}\n"
    script += f'Physical {kind}("insert") = {{2}};\nPhysical {kind}("rest") = {{3}};\n'
    case["materials"]["insert"] = OTHER.get(physics.split()[0], {"permittivity": 2})
    return case | {
        "order": 4 if dim == 2 else 3,
        "mesh": {"file": dg.write("two.geo", script).name, "size": 0.35 if dim == 2 else 0.6, "order": 3},
        "boundaries": {"default": {"acoustics": "rigid", "elastic": "free"}.get(physics.split()[0], "pec")},
        "sources": [point_source(physics, [0.8, 1.9, 0.9][:dim], (0.4 if dim == 2 else 0.2) * speed)],
        "receivers": [{"name": "a", "position": [3.4, 2.3, 1.2][:dim]}],
        "time": {"end": (9 if dim == 2 else 10) / speed},
        "output": {"receivers": {"rate": 10 * speed}},
    }


def mixed(case):
    return case | {"mesh": case["mesh"] | {"shape": "mixed"}}


def all_fields(run):
    trace = run.trace()
    return np.stack([trace[name] for name in trace.dtype.names[1:3]])


@pytest.mark.parametrize("insert", ["wedge", "round"])
@pytest.mark.parametrize("physics", ["acoustics 2", "te 2", "elastic 2", "acoustics 3"])
def test_a_mixed_mesh_gives_what_simplices_do(anywhere, physics, insert, record_property):
    long_test(physics == "te 2" or (physics == "acoustics 3" and insert == "wedge"))
    case = with_insert(anywhere, physics, insert)
    found, expected = anywhere.run(mixed(case)), anywhere.run(case)
    assert {each["shape"] for each in found.summary["blocks"]} == {"hex", "simplex"}
    assert found.summary["measure"] == pytest.approx(expected.summary["measure"], rel=1e-9)
    record_property("misfit", error := misfit(all_fields(found), all_fields(expected)))
    assert error < 0.01


@pytest.mark.parametrize("physics", ["acoustics 2", "elastic 2"])
def test_the_pml_of_a_mixed_mesh_is_of_bricks_and_nothing_grows(anywhere, physics):
    long_test(physics == "elastic 2")
    case = mixed(with_insert(anywhere, physics, "round")) | {"order": 3, "boundaries": {}, "sources": []}
    case["mesh"]["size"] = 0.25
    found = anywhere.run(case | {"pml": {"thickness": 0.25}, "initial": noise(physics), "time": {"end": 40}})
    assert {each["shape"] for each in found.summary["blocks"] if each["kind"] == "pml"} == {"hex"}
    assert_no_growth(found)


def empty_room(dg, **mesh):
    return {
        "mesh": {"file": dg.write("box.geo", OCC + "Box(1) = {0, 0, 0, 7.6, 6.2, 3.25};\n").name} | mesh,
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": [1, 1, 1], "signal": ricker(20)}],
        "receivers": [{"name": "a", "position": [3, 2, 1]}],
        "time": {"end": 1, "local": "off"},
    }


def test_the_step_hardly_changes_with_the_size(dg, record_property):
    sizes = 0.6 * (1 + 0.013 * np.arange(6))
    steps = [dg.check(empty_room(dg, size=size) | {"order": 2})["time_step"] / size for size in sizes]
    record_property("spread", spread := float(max(steps) / min(steps)))
    assert spread < 1.15


def test_a_room_gets_bricks_where_they_fill_it(dg):
    found = dg.check(empty_room(dg) | {"output": {"room": {"max_frequency": 200}}})
    assert [(each["shape"], each["order"]) for each in found["blocks"]] == [("hex", 7)]
    assert found["resolved_frequency"] > 200


@needs_gmsh
@pytest.mark.parametrize("apart", [0, 1e-5, -0.004])
def test_the_solids_of_an_assembly_are_fused_and_its_slivers_go(dg, apart):
    """The second is a hair taller, which leaves a face 2 mm wide."""
    dg.write(
        "parts.geo",
        OCC + f"Box(1) = {{0, 0, 0, 2000, 2000, 2000}};\nBox(2) = {{{2000 + 1e3 * apart}, 0, 0, 2000, 2000, 2002}};\n",
    )
    dg.gmsh("parts.geo", "-0", "-o", "parts.step")
    case = empty_room(dg) | {"order": 2, "mesh": {"file": "parts.step", "size": 0.5}}
    found = dg.check(case)
    assert found["measure"] == pytest.approx(16.008 + 4 * apart, rel=1e-3)
    assert len(found["regions"]) == 2
    assert found["limiting_element"]["step_ratio"] < 3
    assert not found["warnings"]


@needs_gmsh
def test_a_thin_coating_is_no_overlap(dg):
    dg.write("coat.geo", OCC + "Box(1) = {0, 0, 0, 2000, 2000, 2004};\nBox(2) = {0, 0, 0, 2000, 2000, 2000};\n")
    dg.gmsh("coat.geo", "-0", "-o", "coat.step")
    found = dg.check(empty_room(dg) | {"order": 1, "receivers": [], "mesh": {"file": "coat.step", "size": 1}})
    assert len(found["regions"]) == 2
