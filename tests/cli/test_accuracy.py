"""`accuracy`, and the sizes by region and at places that it records."""

import copy
import json
import math

import exact
import numpy as np
import pytest
import yaml
from driver import RHO, ROOT, C, assert_same_results, box, long_test, misfit, ricker, small_case
from known_answers import KNOWN_ANSWERS
from shapes import OCC, medium
from test_orders import halves, orders_of
from test_restart import resume, stop_a_few_times

SLOW = (
    "hertz",
    "force",
    "moment",
    "lamb",
    "shoebox 2, long",
    "shoebox 3, near",
    "ball acoustics 3",
    "ball maxwell 3",
    "ball elastic 3",
    "mode elastic 3",
    "mode maxwell 3",
)


def work(found):
    """Node updates, from a summary or a check."""
    stepped = sum(level["substeps"] * (level["elements"] + level["overlap"]) for level in found["levels"])
    return found["nodes"] / found["elements"] * found["steps"] * stepped


def recorded(result):
    return yaml.safe_load((result.directory / "case.yaml").read_text())


@pytest.mark.heavy
@pytest.mark.parametrize("error", [1e-2, 1e-3])
@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_it_meets_its_error(anywhere, name, error, record_property):
    long_test(name in SLOW or (error < 1e-2 and name not in ("shoebox 2, box", "graded", "weak_tone")))
    case, error_of = KNOWN_ANSWERS[name](anywhere)
    found = error_of(anywhere.run(case | {"accuracy": {"error": error}}))
    record_property("share", found / error)
    assert found < error


@pytest.mark.heavy
@pytest.mark.parametrize("signal", [ricker(1.3), {"type": "step", "width": 0.15}], ids=["pulse", "step"])
def test_it_meets_its_error_in_a_moments_row_of_bricks(anywhere, signal):
    """Triangles have no rows, so they give the expected trace."""
    corners = {"min": [-1.5, -1.5], "max": [2, 2]}
    case = {
        "equation": "elastic",
        "precision": "single",
        "materials": {"default": {"density": 2, "vp": 5.2, "vs": 3}},
        "boundaries": {"default": "absorbing"},
        "sources": [{"type": "moment", "position": [0, 0.09], "tensor": {"xx": 1, "xy": 0.6}, "signal": signal}],
        "receivers": [{"name": "a", "position": [0.8, 0.09]}],
        "time": {"end": 4},
        "output": {"receivers": {"rate": 40}},
    }
    found = anywhere.run(case | {"accuracy": {}, "mesh": {"box": corners}})
    expected = anywhere.run(case | {"order": 4, "mesh": {"box": corners | {"cells": [22, 22]}}})
    assert misfit(found.vector("a", "v"), expected.vector("a", "v")) < 0.01


def test_it_meets_its_error_in_a_mediums_slow_place(anywhere):
    """With an impedance that does not vary, a pulse keeps its shape in time."""
    slowness = "(1 + exp(-((x - 3) / 1.2)^2))"
    case = {
        "accuracy": {},
        "mesh": {"box": {"min": [0, 0], "max": [80, 0.2]}},
        "materials": {"default": {"density": slowness, "speed": f"1 / {slowness}"}},
        "boundaries": {"default": "rigid", "xmin": {"type": "velocity", "signal": ricker(1)}},
        "receivers": [{"name": "a", "position": [3.6, 0.1]}],
        "time": {"end": 8},
    }
    trace = anywhere.run(case).trace()
    delay = 3.6 + 0.6 * math.sqrt(math.pi) * (math.erf(0.5) + math.erf(2.5))
    assert misfit(trace["p"], exact.ricker(1, 1.5)(trace["t"] - delay)) < 0.01


def by_hand(case, order, size):
    case = copy.deepcopy(case) | {"order": order}
    if corners := case["mesh"].get("box"):
        corners["cells"] = [max(1, round(width / size)) for width in np.subtract(corners["max"], corners["min"])]
    else:
        case["mesh"] |= {"size": size, "order": 4}
    return case


OVER_TWICE = pytest.mark.xfail(strict=True, reason="order 4 takes 0.28 of the work; see docs/verification.md")


@pytest.mark.heavy
@pytest.mark.parametrize(
    "name", ["shoebox 2, box", "graded", "lamb", "plate", pytest.param("ball maxwell 3", marks=OVER_TWICE)]
)
def test_no_order_meets_it_with_half_the_work(dg, name):
    long_test(name != "shoebox 2, box")
    case, error_of = KNOWN_ANSWERS[name](dg)
    chosen = dg.check(case | {"accuracy": {}})
    for order in (3, 4, 6, 8):
        size = 0.15 * order * (chosen["measure"] / chosen["elements"]) ** (1 / chosen["dimension"])
        while work(dg.check(by_hand(case, order, size))) > work(chosen) / 2 and size < chosen["measure"]:
            size *= 1.15 if "box" in name else 1.07
        result = dg.run(by_hand(case, order, size))
        assert work(result.summary) > work(chosen) / 2 or error_of(result) > 0.01


@pytest.mark.heavy
def test_its_choices_are_recorded_and_survive_a_restart(dg):
    case = KNOWN_ANSWERS["corner"](dg)[0] | {"accuracy": {}, "checkpoint": {"every": 1e6}}
    whole = dg.run(case)
    assert {"size", "refine", "order"} <= set(recorded(whole)["mesh"])
    assert len(orders_of(whole.summary)) > 1
    assert np.array_equal(dg.run(whole.directory / "case.yaml").trace("r0"), whole.trace("r0"))
    stop_a_few_times(dg, case, 2)
    assert_same_results(resume(dg, case), whole)
    # A later end would choose a finer mesh.
    assert resume(dg, case, "--set", "time.end=16").summary["blocks"] == whole.summary["blocks"]


@pytest.mark.heavy
def test_a_large_mesh_takes_no_second_order_that_would_slow_a_gpu(dg):
    case = yaml.safe_load((ROOT / "configs" / "lounge.yaml").read_text())
    del case["order"]
    case["mesh"] = {"file": str(ROOT / "configs" / "lounge.geo"), "parameters": {"board": 0.03}}
    assert orders_of(dg.check(case)) == {7}


@pytest.mark.heavy
def test_a_straight_edge_is_refined_as_one_line(dg):
    notch = "Box(2) = {1, 1, 0, 1, 1, 2};\nBooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }\n"
    dg.write("l.geo", f"{OCC}Box(1) = {{0, 0, 0, 2, 2, 2}};\n{notch}")
    case = small_case(mesh={"file": "l.geo"}, order=3, accuracy={"max_frequency": 60}, receivers=[])
    (line,) = dg.check(case | {"time": {"end": 0.03}})["chosen_mesh"]["refine"]
    assert (line["position"], line["to"]) == ([1, 1, 0], [1, 1, 2])


def test_bricks_are_larger_for_a_diagonal_receiver_and_take_the_order_that_fits(dg):
    def cells(seat):
        case = small_case(mesh={"box": {"min": [0, 0, 0], "max": [1, 1, 1]}}, accuracy={}, time={"end": 0.01})
        del case["order"]
        case["receivers"][0]["position"] = np.add(case["sources"][0]["position"], seat).tolist()
        return dg.check(case)["chosen_mesh"]["box"]["cells"][0]

    assert cells([0.25] * 3) < cells([0.25 * np.sqrt(3), 0, 0])
    assert orders_of(dg.check(KNOWN_ANSWERS["piston"](dg)[0] | {"accuracy": {}})) == {8}


def test_a_thin_box_takes_a_lower_order_and_a_small_ball_few_elements(dg):
    plate = small_case(2, mesh={"box": {"min": [0, 0.41], "max": [30, 0.43]}}, accuracy={})
    plate["receivers"][0]["position"] = [25, 0.42]
    del plate["order"]
    assert work(dg.check(plate)) < 0.7 * work(dg.check(plate | {"order": 7}))
    assert dg.check(KNOWN_ANSWERS["ball maxwell 3"](dg)[0] | {"accuracy": {}})["elements"] < 200


@pytest.mark.parametrize("order", [4, 5])
def test_it_meets_its_error_along_a_duct_of_a_low_order(dg, order):
    corners = {"min": [0, 0], "max": [7.263, 0.341]}
    case = {
        "mesh": {"box": corners, "shape": "hex"},
        "materials": {"default": {"density": 2, "speed": 1}},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": [0.404, 0.341], "signal": ricker(0.441)}],
        "receivers": [{"name": "a", "position": [5.25, 0.131]}, {"name": "b", "position": [4.751, 0.084]}],
        "time": {"end": 28},
        "output": {"receivers": {"rate": 5}},
    }
    found = dg.run(case | {"order": order, "accuracy": {"error": 1e-3}})
    expected = dg.run(case | {"order": 8, "mesh": {"box": corners | {"cells": [16, 1]}, "shape": "hex"}})
    for name in "ab":
        assert misfit(found.vector(name, "v"), expected.vector(name, "v")) < 1e-3


@pytest.mark.heavy
def test_it_meets_its_error_in_a_narrow_pipe(anywhere):
    """The waves would allow elements of twelve radii. They are plane at the receiver."""
    anywhere.write("pipe.geo", f"{OCC}Cylinder(1) = {{0, 0, 0, 0.6, 0.3, 0.6, 0.1}};\n")
    case = small_case(mesh={"file": "pipe.geo"}, accuracy={}, precision="single", time={"end": 0.014})
    del case["order"]
    case["sources"][0]["position"], case["receivers"][0]["position"] = [0.1, 0.05, 0.1], [0.5, 0.25, 0.5]
    result = anywhere.run(case)
    assert result.summary["elements"] < 600
    assert all("to" not in near for near in recorded(result)["mesh"].get("refine", []))
    trace, pulse = result.trace(), exact.ricker(150, 0.01)
    paths = [abs(0.75 - side * 0.15 - 1.8 * turn) for side in (1, -1) for turn in range(-4, 5)]
    assert misfit(trace["p"], RHO * C / (0.02 * np.pi) * sum(pulse(trace["t"] - path / C) for path in paths)) < 0.01


@pytest.mark.heavy
@pytest.mark.parametrize(("length", "radius"), [(4, 0.1), (2, 0.02)])
def test_a_long_pipe_is_meshed_without_false_edges_or_counts(dg, length, radius):
    long_test()
    dg.write("pipe.geo", f"{OCC}Cylinder(1) = {{0, 0, 0, 0, 0, {length}, {radius}}};\n")
    case = small_case(mesh={"file": "pipe.geo"}, accuracy={}, receivers=[])
    case["sources"][0]["position"] = [0, 0, 0.4]
    found = dg.check(case)
    assert found["elements"] < 40 * length / radius
    assert "refine" not in found["chosen_mesh"]


@pytest.mark.heavy
def test_a_pipe_of_four_quarters_is_meshed_and_a_cones_point_ends_the_search(dg):
    rim = [(0, 0), (0.12, 0), (0, 0.12), (-0.12, 0), (0, -0.12)]
    script = "".join(f"Point({i}) = {{{x}, {y}, 0}};\n" for i, (x, y) in enumerate(rim, 1))
    script += "".join(f"Circle({i}) = {{{i + 1}, 1, {i % 4 + 2}}};\n" for i in range(1, 5))
    dg.write("pipe.geo", script + "Curve Loop(1) = {1:4}; Plane Surface(1) = {1};\nExtrude{0, 0, 4}{Surface{1};}\n")
    case = small_case(mesh={"file": "pipe.geo"}, accuracy={}, receivers=[])
    case["sources"][0]["position"] = [0, 0, 0.4]
    assert dg.check(case, "--set", "order=5")["elements"] < 1500
    dg.write("cone.geo", f"{OCC}Cone(1) = {{0, 0, -1, 0, 0, 2, 0.6, 0}};\n")
    dg.refuses(case | {"mesh": {"file": "cone.geo"}}, "tangled", "lower its order")


CURVED_WALLS = {
    "a thin ring": ("Disk(1) = {0, 0, 0, 1.172}; Disk(2) = {0, 0, 0, 1};", "elastic 2", 0.15, [1.037, 0.321], "s"),
    "a small hole": (
        "Rectangle(1) = {-1.5, -1, 0, 3, 2.2}; Disk(2) = {0, 0, 0, 0.093};",
        "te 2",
        0.15,
        [0.067, 0.078],
        "E",
    ),
}


@pytest.mark.heavy
@pytest.mark.parametrize("name", CURVED_WALLS)
def test_it_meets_its_error_where_bends_set_the_sizes(anywhere, name):
    disks, physics, frequency, seat, field = CURVED_WALLS[name]
    anywhere.write(
        "cut.geo", f"{OCC}{disks}\nBooleanDifference{{ Surface{{1}}; Delete; }}{{ Surface{{2}}; Delete; }}\n"
    )
    case, speed = medium(physics)
    source = {"type": "force", "force": [1, 0.5]} if field == "s" else {"type": "dipole", "current": [1, 0.5, 0]}
    case |= {
        "accuracy": {"error": 0.003},
        "mesh": {"file": "cut.geo"},
        "boundaries": {"default": "free" if field == "s" else "pec"},
        "sources": [
            source | {"position": [-1.057, 0] if field == "s" else [-1, 0.2], "signal": ricker(frequency * speed)}
        ],
        "receivers": [{"name": "a", "position": seat}],
        "time": {"end": 24 / speed},
        "output": {"receivers": {"rate": 5 * speed}},
    }
    traces = anywhere.run(case).trace(), anywhere.run(case | {"order": 6, "accuracy": {"error": 0.001}}).trace()
    assert misfit(*([trace[key] for key in trace.dtype.names if key[0] == field] for trace in traces)) < 0.003


def test_a_geometry_with_an_initial_field_may_get_bricks(dg):
    case = KNOWN_ANSWERS["mode acoustics 3"](dg)[0] | {"accuracy": {}}
    assert {block["shape"] for block in dg.check(case)["blocks"]} == {"hex"}


def test_what_the_case_gives_holds(dg):
    case = small_case(2, mesh=halves(dg, 2, {"core": 0.05}), order={"rest": 5}, accuracy={}, receivers=[])
    found = dg.check(case)
    assert 5 in orders_of(found) != {5}
    assert found["chosen_mesh"]["size"]["default"] > 0.2
    core = next(region for region in found["regions"] if region["name"] == "core")
    assert core["elements"] == pytest.approx(0.5 / (0.433 * 0.05**2), rel=0.25)
    assert dg.check(case | {"mesh": halves(dg, 2, 0.3)})["chosen_mesh"] == {}


@pytest.mark.parametrize("in_layers", [False, True])
def test_a_given_size_holds_however_its_region_is_named(dg, in_layers):
    regions = [{"name": "core", "bottom": 0.5}, {"name": "rest", "bottom": 0}]
    layers = {"layers": {"min": [0], "max": [1], "top": "1 + 0.05 * sin(20 * x)", "regions": regions}}
    case = small_case(2, order=8, accuracy={}, receivers=[])
    case["materials"]["core"] = case["materials"]["default"]
    mesh = layers if in_layers else halves(dg, 2, 1)
    free = dg.check(case | {"mesh": mesh | {"size": {"rest": 0.3}}})["chosen_mesh"]["size"]["core"]
    found = [
        dg.check(case | {"mesh": mesh | {"size": {name: 1.2 * free, "rest": 0.3}}})["chosen_mesh"]["size"]
        for name in ("core", "CORE", "1")
    ]
    assert [sorted(sizes.values()) for sizes in found] == [sorted(found[0].values())] * 3
    assert found[0]["core"] == 1.2 * free


def test_a_bare_key_takes_the_defaults_and_a_wider_band_a_finer_mesh(dg):
    case = small_case(2, mesh={"box": {"min": [0, 0], "max": [4, 4]}}, receivers=[])
    del case["order"]
    plain = dg.check(case | {"accuracy": {"error": 0.01}})
    assert dg.check(yaml.safe_dump(case) + "accuracy:\n")["blocks"] == plain["blocks"]
    assert dg.check(case | {"accuracy": {"max_frequency": 900}})["nodes"] > 3 * plain["nodes"]


def test_a_sweep_chooses_for_each_member(dg):
    case = small_case(2, mesh={"box": {"min": [0, 0], "max": [2, 2]}}, accuracy={})
    dg.write("sweep.yaml", json.dumps({"case": dg.case(case).name, "parameters": {"accuracy.error": [0.1, 0.001]}}))
    dg.call("sweep", "sweep.yaml", "--device", "cpu")
    loose, tight = (json.loads(path.read_text())["nodes"] for path in sorted(dg.folder.rglob("summary.json")))
    assert tight > 2 * loose


def test_mistakes(dg):
    case = small_case(2, accuracy={})
    dg.refuses(case | {"mesh": box([9, 9], [2, 2])}, "accuracy", "too coarse")
    dg.refuses(case | {"receivers": [{"name": "a", "position": [0.32, 0.42]}], "order": 6}, "a receiver lies 0.01 m")
    dg.refuses(case | {"precision": "single", "accuracy": {"error": 1e-5}}, "accuracy.error", "single precision")
    dg.refuses(case | {"mesh": {"box": {"min": [0, 0], "max": [1e6, 1e6]}}, "time": {"end": 9}}, "accuracy", "it needs")
    dg.refuses(small_case(2, mesh={"box": {"min": [0, 0], "max": [1, 1]}}), "mesh.box.cells", "accuracy")
    dg.refuses(small_case(2, mesh=halves(dg, 2, {"cor": 0.1})), "mesh.size.cor", "core")
    for height, cells in ((1, 8), (3, 12)):
        ripple = {"default": {"density": f"1.2 * exp({height} * sin(60 * x))", "speed": 343}}
        dg.refuses(case | {"materials": ripple, "mesh": box([1, 1], [cells, cells])}, "changes too abruptly")
    dense = {"refine": [{"position": [0.5, 0.5], "size": 1e-5, "radius": 1}]}
    dg.refuses(small_case(2, mesh=halves(dg, 2, 0.3) | dense), "mesh.refine", "limit")
    wedge = KNOWN_ANSWERS["corner"](dg)[0]
    dg.refuses(wedge | {"mesh": wedge["mesh"] | {"size": 0.8}, "accuracy": {"error": 1e-3}}, "sharp edge at (2, 2)")
