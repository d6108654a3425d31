"""Surface models, from a modeller's file to a mesh."""

import json
import re

import numpy as np
import pytest
import soups
from driver import AIR, assert_same_results, box, long_test, misfit, ricker, shared
from soups import SIZE, block, dirtied, furnished, moved, obj, rectangle, shoebox
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

SOURCE, SEAT = np.array([0.5, 0.4, 1.3]), np.array([3.4, 2.2, 1.1])
AREAS = {"wall": 35.0, "floor": 12.0, "ceiling": 12.0}
# Of `furnished`, as far as they face the air.
FURNISHED_AREAS = {
    "wall": 35 - 1.9 * 1.7,
    "floor": 12 - 0.84 - 2.4,
    "ceiling": 12,
    "cupboard": 0.84 + 1.9 * 1.7,
    "rug": 2.4,
    "screen": 3 * np.hypot(0.9, 0.6),
    "table": 1.6 + 0.108,
}


def room(dg, soup, name="room.obj", matrix=None, **mesh):
    dg.write(name, soups.FORMATS[name](soup if matrix is None else moved(soup, matrix)))
    source, seat = ((each if matrix is None else matrix @ each).tolist() for each in (SOURCE, SEAT))
    return {
        "order": 3,
        "mesh": {"file": name, "size": 0.8} | mesh,
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": source, "signal": ricker(70)}],
        "receivers": [{"name": "a", "position": seat}],
        "time": {"end": 0.05},
        "output": {"receivers": {"rate": 2000}},
    }


def areas_of(found, key="mesh_area"):
    return {row["name"]: row[key] for row in found["model"]["materials"]}


@pytest.mark.parametrize("name", soups.FORMATS)
def test_every_format_gives_the_room_in_its_own_axes_and_in_metres(dg, name):
    found = dg.check(room(dg, shoebox(), name) | {"order": 1})
    assert found["bounding_box"] == {"min": pytest.approx([0] * 3, abs=1e-5), "max": pytest.approx(SIZE, abs=1e-5)}
    assert found["measure"] == pytest.approx(30, rel=1e-5)
    assert areas_of(found) == pytest.approx({"surface": 59} if name.startswith("plain") else AREAS, rel=1e-5)


@pytest.mark.parametrize("shape", ["simplex", "mixed"])
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.heavy
def test_a_dirty_room_keeps_its_volume_and_areas_and_a_long_step(dg, seed, shape):
    long_test(seed > 1)
    case = room(dg, dirtied(furnished(), seed), matrix=soups.turn(seed) if seed % 2 else None, size=0.55, shape=shape)
    found = dg.check(case | {"order": 1, "time": {"end": 0.05, "local": "off"}})
    assert found["measure"] == pytest.approx(30 - 0.84 * 1.7 - 0.024, rel=0.005)
    assert areas_of(found) == pytest.approx(FURNISHED_AREAS, rel=0.05)
    assert found["limiting_element"]["step_ratio"] < 6


@pytest.mark.parametrize("shape", ["simplex", "mixed"])
@pytest.mark.heavy
def test_a_turned_dirty_shoebox_sounds_as_the_box(anywhere, shape):
    case = room(anywhere, dirtied(shoebox(), 3, 0.002), matrix=soups.turn(5), shape=shape) | {"order": 4}
    found = anywhere.run(case)
    plain = room(anywhere, shoebox()) | {"order": 5, "mesh": box(SIZE.tolist(), [4, 3, 3]) | {"shape": "hex"}}
    assert misfit(found.trace()["p"], anywhere.run(plain).trace()["p"]) < 0.01
    assert {each["shape"] for each in found.summary["blocks"]} == {"hex" if shape == "mixed" else "simplex"}


@pytest.mark.heavy
def test_a_sheet_is_a_wall_on_both_sides_and_a_saved_mesh_repeats_the_run(dg):
    case = room(dg, shoebox() + rectangle("screen", [2, 0, 0], [2, 2.1, 2.5]), shape="mixed") | {"order": 4}
    geometry = 'SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 4, 3, 2.5};\nRectangle(9) = {-2.5, 0, 2, 2.5, 2.1};\n'
    geometry += "Rotate {{0, 1, 0}, {0, 0, 0}, Pi / 2} { Surface{9}; }\n"
    geometry += 'BooleanFragments{ Volume{1}; Delete; }{ Surface{9}; Delete; }\nPhysical Surface("screen") = {9};\n'
    walls = {"boundaries": {"default": "rigid", "screen": "rigid"}}
    expected = dg.run(case | walls | {"mesh": {"file": dg.write("screen.geo", geometry).name, "size": 0.7}})
    found = dg.run(case)
    assert misfit(found.trace()["p"], expected.trace()["p"]) < 0.03
    dg.check(case, "--save-mesh", "saved.msh")
    assert misfit(dg.run(case | {"mesh": {"file": "saved.msh"}}).trace()["p"], found.trace()["p"]) < 1e-9


@pytest.mark.parametrize("shape", ["simplex", "mixed"])
@pytest.mark.heavy
def test_a_thin_panel_keeps_the_material_of_each_side(dg, shape):
    """It spans the room but for a far corner, so the early sound meets only its near side."""
    panel = block(["near", "far", "far", "far", "far", "far"], [2, 0, 0], [2.004, 2.4, 2.5])
    case = room(dg, shoebox() + panel, shape=shape) | {"time": {"end": 0.018}}
    case["sources"][0]["signal"] = ricker(140)
    case["receivers"][0]["position"] = [1.7, 0.5, 1.2]
    areas = areas_of(dg.check(case, "--save-mesh", "saved.msh"))
    assert (areas["near"], areas["far"]) == pytest.approx((6, 6), rel=0.01)

    def heard(near, far, **changes):
        return dg.run(case | {"boundaries": {"default": "rigid", "near": near, "far": far}} | changes).trace()["p"]

    found = heard("soft", "rigid")
    assert misfit(found, heard("soft", "soft")) < 0.01 < 0.5 < misfit(found, heard("rigid", "rigid"))
    assert misfit(heard("soft", "rigid", mesh={"file": "saved.msh"}), found) < 1e-9


def test_the_tolerance_falls_until_the_volume_is_kept(dg):
    case = room(dg, shoebox() + block("lining", [0.5, 0, 0.3], [3.5, 0.07, 2.3]), size=2) | {"order": 1}
    case["sources"][0]["signal"] = ricker(4) | {"delay": 0}
    volume = 30 - 6 * 0.07
    assert dg.check(case)["measure"] == pytest.approx(volume, rel=0.005)
    coarse = dg.check(case, "--set", "mesh.tolerance=0.4")
    assert coarse["model"]["model_volume"] == pytest.approx(volume, rel=1e-3)
    assert any("changes the volume from 29.58 to" in warning for warning in coarse["warnings"])


@pytest.mark.heavy
def test_a_vaults_step_hardly_changes_with_the_size(dg, record_property):
    turns = np.linspace(0, np.pi, 25)
    rim = np.array([[0, 0, 0], [6, 0, 0], *np.c_[3 + 3 * np.cos(turns), 0 * turns, 2 + 1.5 * np.sin(turns)]])
    soup = soups.polygon("end", *rim) + soups.polygon("end", *(rim + [0, 4, 0]))
    for a, b in zip(rim, np.roll(rim, 1, 0), strict=True):
        soup += soups.polygon("vault", a, b, b + [0, 4, 0], a + [0, 4, 0])
    case = room(dg, soup) | {"order": 1, "time": {"end": 1, "local": "off"}}
    steps = [dg.check(case, "--set", f"mesh.size={size}")["time_step"] for size in (0.999, 1, 1.001, 1.002)]
    record_property("spread", spread := max(steps) / min(steps))
    assert spread < 1.3


@pytest.mark.heavy
def test_the_mesh_does_not_depend_on_the_threads(dg, monkeypatch):
    case = room(dg, dirtied(furnished(), 1)) | {"order": 1}
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        dg.check(case, "--save-mesh", f"{threads}.msh")
    assert (dg.folder / "1.msh").read_bytes() == (dg.folder / "3.msh").read_bytes()


@pytest.mark.heavy
def test_a_round_column_and_small_things(dg):
    studs = [each for i in range(12) for each in block("stud", [0, 0.2 * i + 0.3, 1], [0.02, 0.2 * i + 0.32, 1.02])]
    soup = shoebox() + soups.column("column", [2, 1.5], 0.4, 2.5, 96) + studs
    found = dg.check(room(dg, soup, size=0.5) | {"order": 1})
    assert found["measure"] == pytest.approx(30 - 0.4 * np.pi, rel=0.005)
    assert areas_of(found)["column"] == pytest.approx(2 * np.pi, rel=0.05)
    assert found["limiting_element"]["step_ratio"] < 6


@pytest.mark.heavy
def test_ranks_a_restart_and_the_report(dg, mpi):
    case = room(dg, furnished(), shape="mixed", size=1.2) | {"order": 2, "time": {"end": 0.03}}
    whole = dg.run(case)
    stop_a_few_times(dg, case, 1)
    resumed = resume(dg, case)
    assert_same_results(resumed, whole)
    assert resumed.summary["model"] == whole.summary["model"]
    dg.call("report", whole.directory)
    assert "cupboard</td>" in (whole.directory / "report.html").read_text()
    assert misfit(on_ranks(dg, 2).run(case).trace()["p"], whole.trace()["p"]) < 1e-9


@pytest.mark.heavy
def test_accuracy_and_a_room_size_a_model_and_choose_bricks(dg):
    case = {key: value for key, value in room(dg, shoebox()).items() if key != "order"} | {"mesh": {"file": "room.obj"}}
    found = dg.run(case | {"accuracy": {"error": 0.01}})
    exact = dg.run(case | {"order": 6, "mesh": box(SIZE.tolist(), [4, 3, 3]) | {"shape": "hex"}})
    assert misfit(found.trace()["p"], exact.trace()["p"]) < 0.01
    for blocks in (
        found.summary["blocks"],
        dg.check(case | {"time": {"end": 1}, "output": {"room": {"max_frequency": 500}}})["blocks"],
    ):
        assert {each["shape"] for each in blocks} == {"hex"}


@pytest.mark.parametrize("width", [0.03, 0.4])
def test_a_narrow_hole_is_closed_and_a_wide_one_is_refused_with_its_place(dg, width):
    soup = block(["wall", None, "wall", "wall", "floor", "ceiling"], [0, 0, 0], SIZE)
    soup += rectangle("wall", [4, 0, 0], [4, 2, 2.5]) + rectangle("wall", [4, 2 + width, 0], [4, 3, 2.5])
    soup += rectangle("wall", [4, 2, 0], [4, 2 + width, 1]) + rectangle("wall", [4, 2, 1.5], [4, 2 + width, 2.5])
    case = room(dg, soup) | {"order": 1}
    if width < 0.1:
        assert areas_of(dg.check(case)) == pytest.approx(AREAS, rel=1e-5)
        return
    message = dg.call("check", dg.case(case), status=2).stderr
    place = json.loads("[" + re.search(r"leaks near \((.*?)\)", message)[1] + "]")
    assert place == pytest.approx([4, 2.2, 1.25], abs=0.3)


def test_a_slot_that_is_closed_is_reported(dg):
    soup = block(["wall", None, "wall", "wall", "floor", "ceiling"], [0, 0, 0], SIZE)
    soup += rectangle("wall", [4, 0, 0], [4, 3, 1.1]) + rectangle("wall", [4, 0, 1.25], [4, 3, 2.5])
    found = dg.check(room(dg, soup, tolerance=0.2, shape="mixed") | {"order": 1})
    assert found["model"]["closed_area"] == pytest.approx(0.45, rel=0.3)


def test_a_byte_order_mark_and_an_unlikely_vertical(dg):
    case = room(dg, shoebox([4, 3, 2]), matrix=np.eye(3)[[0, 2, 1]], size=1.5)
    case |= {"order": 1, "time": {"end": 0.3}, "output": {"room": {"max_frequency": 90}}}
    dg.write("room.obj", "\ufeff" + (dg.folder / "room.obj").read_text().split("\n", 1)[1])
    found = dg.check(case)
    assert found["measure"] == pytest.approx(24)
    assert any("lowest along y" in warning for warning in found["warnings"])
    assert not any("lowest" in each for each in dg.check(case, "--set", "output.room.up=y")["warnings"])


def test_mistakes(dg):
    case = room(dg, shoebox())
    for mesh, *phrases in [
        ({"inside": [5, 1, 1]}, "mesh.inside", "no surfaces enclose (5, 1, 1)"),
        ({"scale": 1000}, "mesh.size", "scale: 0.001"),
        ({"scale": 0.001}, "Check `scale`"),
        ({"shape": "hex"}, "mesh.shape", "`mixed`"),
        ({"order": 2}, "mesh.order"),
        ({"tolerance": 0.5}, "mesh.tolerance", "half of the size"),
        ({"file": dg.write("far.obj", obj(moved(shoebox(), np.eye(3), 4e6))).name}, "Move it to the origin"),
        ({"file": dg.write("nan.obj", obj(shoebox()) + "v nan 0 0\nf 1 2 -1\n").name}, "not a usable position"),
        ({"file": dg.write("lines.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n").name}, "has no faces"),
        ({"file": dg.write("cut.stl", soups.binary_stl(shoebox())[:300]).name}, "cannot read"),
        ({"file": dg.write("cut.glb", soups.gltf(shoebox(), True)[:900]).name}, "cannot read"),
        ({"file": dg.write("empty.dae", "").name}, "cannot read"),
    ]:
        dg.refuses(case | {"mesh": case["mesh"] | mesh}, *phrases)
    dg.refuses(case | {"mesh": {"file": "room.obj"}}, "mesh.size", "missing")
    dg.refuses(case | {"boundaries": {"walls": "rigid"}}, "Did you mean 'wall'")
    dg.refuses(case | {"mesh": box([1, 1], [1, 1]) | {"inside": [0, 0, 0]}}, "only a surface model")


@pytest.mark.heavy
def test_a_header_that_claims_billions_is_refused(dg):
    case = room(dg, shoebox())
    dg.write("huge.ply", soups.ply(shoebox()).replace("vertex 36", "vertex 2000000000"))
    dg.refuses(case | {"mesh": {"file": "huge.ply", "size": 1}}, "cannot read")


@pytest.mark.heavy
def test_the_church(dg, record_property):
    long_test()
    case = room(dg, shoebox()) | {"order": 1, "mesh": {"file": str(shared("meshes/pffdtd_church.obj")), "size": 0.7}}
    case["sources"][0]["position"] = [8, 3.65, 1.5]
    found = dg.check(case)
    assert found["measure"] == pytest.approx(1541, rel=0.005)
    assert areas_of(found) == pytest.approx(areas_of(found, "drawn_area"), rel=0.05)
