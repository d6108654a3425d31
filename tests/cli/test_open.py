"""Open boundaries with no key but `thickness`: whatever runs into them, and however long or grazing the waves."""

import numpy as np
import pytest
from dgwave.vtu import read_arrays
from driver import AIR, C, assert_same_results, both_precisions, box, long_test, misfit
from exact import elastic_force, monopole_2d, monopole_3d, ricker
from shapes import OCC, assert_no_growth, medium, noise, point_source, scene
from test_pml import centred
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

ROCK = {"density": 2.5, "vp": 3.2, "vs": 1.85}
UPPER = {
    "sea": {"density": 1, "vp": 1.5, "vs": 0},
    "soil": {"density": 1.8, "vp": 1, "vs": 0.4},
    "mud": {"density": 1.5, "vp": 1.6, "vs": 0.3},
    "rock": ROCK,
}


def ground(dg, upper, dip=0, dim=2, half=0.8, depth=1, size=0.2):
    """A layer on rock, whose `floor` lies 0.3 below the `top` at x = 0."""
    rise = half * np.tan(np.radians(dip))
    script = ""
    for i, (left, right) in enumerate([(0, 0), (-0.3 - rise, -0.3 + rise), (-depth, -depth)]):
        script += f"Point({2 * i + 1}) = {{{-half}, {left}, 0}}; Point({2 * i + 2}) = {{{half}, {right}, 0}};\n"
        script += f"Line({i + 1}) = {{{2 * i + 1}, {2 * i + 2}}};\n"
    for i, name in enumerate(["upper", "rock"]):
        script += f"Line({10 + i}) = {{{2 * i + 1}, {2 * i + 3}}}; Line({20 + i}) = {{{2 * i + 2}, {2 * i + 4}}};\n"
        script += f"Curve Loop({i + 1}) = {{{i + 1}, {20 + i}, {-i - 2}, {-10 - i}}};\n"
        script += f"Plane Surface({i + 1}) = {{{i + 1}}};\n"
        face = "top" if i == 0 else "floor"
        if dim == 2:
            script += f'Physical Surface("{name}") = {{{i + 1}}}; Physical Curve("{face}") = {{{i + 1}}};\n'
        else:
            script += f"e() = Extrude{{0, 0, 0.5}}{{ Surface{{{i + 1}}}; }};\n"
            script += f'Physical Volume("{name}") = {{e(1)}}; Physical Surface("{face}") = {{e(2)}};\n'
    name = f"ground{half}.geo"
    dg.write(name, script + "MeshSize{:} = 99;\n")
    return {
        "equation": "elastic",
        "order": 3 if dim == 2 else 2,
        "mesh": {"file": name, "size": size},
        "materials": {"upper": UPPER[upper], "rock": ROCK},
        "boundaries": {"top": "free"} | ({} if dim == 2 else {"default": "free"}),
        "pml": {"thickness": 0.4, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [point_source(f"elastic {dim}", [0.03, -0.12, 0.2][:dim], 0.5 if upper in ("soil", "mud") else 1.2)],
        "receivers": [{"name": "a", "position": [0.3, 0, 0.3][:dim]}],
    }


def horn(dg, physics, flare=20):
    """Its walls run at a slant through the layer."""
    mouth = 0.3 + 2 * np.tan(np.radians(flare))
    corners = [(0, -0.3), (2, -mouth), (2, mouth), (0, 0.3)]
    script = "".join(f"Point({i}) = {{{x}, {y}, 0, 0.3}};\n" for i, (x, y) in enumerate(corners, 1))
    script += "".join(f"Line({i}) = {{{i}, {i % 4 + 1}}};\n" for i in range(1, 5))
    dg.write("horn.geo", script + "Curve Loop(1) = {1:4}; Plane Surface(1) = {1};\n")
    case, speed = medium(physics)
    return case | {
        "order": 3,
        "mesh": {"file": "horn.geo"},
        "boundaries": {"default": {"acoustics": "rigid", "elastic": "free"}.get(physics.split()[0], "pec")},
        "pml": {"thickness": 0.8, "sides": ["xmax"]},
        "sources": [point_source(physics, [0.7, 0.2], 0.6 * speed)],
    }


def crack(dg):
    case = ground(dg, "rock")
    return case | {"boundaries": {"top": "free", "floor": "free"}}


UNTIDY = {
    "sea floor at 2 degrees": lambda dg: ground(dg, "sea", 2),
    "sea floor at 15 degrees": lambda dg: ground(dg, "sea", 15),
    "dipping mud": lambda dg: ground(dg, "mud", 8),
    "crack": crack,
    "acoustic horn": lambda dg: horn(dg, "acoustics 2"),
    "metal horn": lambda dg: horn(dg, "te 2", 35),
    "elastic horn": lambda dg: horn(dg, "elastic 2"),
    "sea floor in 3D": lambda dg: ground(dg, "sea", 8, 3, depth=0.8, size=0.5),
    "dipping soil in 3D": lambda dg: ground(dg, "soil", 8, 3, depth=0.8, size=0.5),
}


def for_steps(dg, case, steps):
    speed = medium("te 2")[1] if case.get("equation") == "maxwell" else 1
    step = dg.check(case | {"time": {"end": 1e3 / speed, "local": "off"}})["time_step"]
    return case | {"time": {"end": steps * step, "local": "off"}}


@pytest.mark.heavy
@pytest.mark.parametrize("steps", [1200, 100_000])
@pytest.mark.parametrize("name", UNTIDY)
def test_whatever_runs_into_the_layer_decays(anywhere, name, steps):
    long_test(steps > 1200 or name == "dipping soil in 3D")
    shortened = steps == 1200 and name == "sea floor in 3D"
    # A receiver would get a ringing layer undamped slabs, which hold its energy for longer than the short run.
    case = UNTIDY[name](anywhere) | ({"receivers": []} if steps == 1200 else {})
    result = anywhere.run(for_steps(anywhere, case, 120 if shortened else steps))
    assert_no_growth(result)
    assert result.energy[-1] < (0.1 if steps == 1200 else 1e-3) * result.energy.max()


@pytest.mark.heavy
@pytest.mark.parametrize(("upper", "end"), [("soil", 8), ("sea", 4)])
def test_a_flat_layer_on_rock_is_that_of_a_wide_domain(anywhere, upper, end, record_property):
    timing = {"time": {"end": end}, "output": {"receivers": {"rate": 20}}}
    timing["receivers"] = [{"name": "a", "position": [0.3, 0 if upper == "soil" else -0.2]}]
    near = anywhere.run(ground(anywhere, upper, size=0.13) | timing)
    wide = ground(anywhere, upper, half=1.625 * end, depth=1.625 * end, size=2) | timing
    script = (anywhere.folder / wide["mesh"]["file"]).read_text()
    sizes = 'Field[1] = MathEval; Field[1].F = "0.13 + 0.03 * Abs(x) + 0.4 * Max(0, -y - 0.3)";\n'
    anywhere.write("wide.geo", script + sizes + "Background Field = 1; Mesh.MeshSizeExtendFromBoundary = 0;\n")
    del wide["pml"]
    wide = anywhere.run(wide | {"mesh": {"file": "wide.geo"}, "boundaries": {"top": "free", "default": "absorbing"}})
    found = misfit(near.vector("a", "v"), wide.vector("a", "v"))
    record_property("misfit", found)
    assert found < 0.01


@pytest.mark.heavy
@pytest.mark.parametrize("steps", [2000, 30_000])
def test_the_tail_of_a_well_guided_mode_does_not_grow_in_the_layer_below(anywhere, steps):
    long_test(steps > 2000)
    soft = {"upper": {"density": 1, "vp": 1, "vs": 0.25}, "rock": {"density": 2.02, "vp": 0.66, "vs": 0.44}}
    case = ground(anywhere, "soil", 1, size=0.15) | {"order": 4, "materials": soft, "sources": []}
    assert_no_growth(anywhere.run(for_steps(anywhere, case | {"initial": noise("elastic 2")}, steps)))


def in_free_space(dg, frequency, receiver, end, **changes):
    source = [0.03, 0.02]
    case = {
        "order": 2,
        "mesh": centred([1, 1], 0.125),
        "materials": {"default": AIR},
        "pml": {"thickness": 0.5},
        "sources": [point_source("acoustics 2", source, frequency)],
        "receivers": [{"name": "a", "position": receiver}],
        "time": {"end": end},
    } | changes
    trace = dg.run(case).trace()
    return misfit(trace["p"], monopole_2d(receiver, trace["t"], source, ricker(frequency, 1.5 / frequency), 1.2, C)[0])


@pytest.mark.heavy
@both_precisions
@pytest.mark.parametrize("frequency", [50, 7])
def test_waves_far_longer_than_the_layer_is_thick(anywhere, frequency, precision, record_property):
    long_test(frequency == 7 and precision == "single")
    found = in_free_space(anywhere, frequency, [0.4, 0.3], 3.6 / frequency, precision=precision)
    record_property("misfit", found)
    assert found < 0.01


@pytest.mark.heavy
def test_long_waves_in_3d(anywhere):
    """An eighth of the space, between three planes of symmetry."""
    case = {
        "order": 2,
        "mesh": box([1] * 3, [4] * 3),
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid"},
        "pml": {"thickness": 0.5, "sides": ["xmax", "ymax", "zmax"]},
        "sources": [point_source("acoustics 3", [0, 0, 0], 60)],
        "receivers": [{"name": "a", "position": [0.8, 0.7, 0.6]}],
        "time": {"end": 0.055},
    }
    trace = anywhere.run(case).trace()
    expected = monopole_3d([0.8, 0.7, 0.6], trace["t"], [0, 0, 0], ricker(60, 0.025), 1.2, C)[0]
    assert misfit(trace["p"], 8 * expected) < 0.01


@pytest.mark.heavy
def test_a_path_that_grazes_the_layer(anywhere, record_property):
    changes = {"order": 4, "mesh": box([34, 2], [90, 10], [-2, -2]), "pml": {"thickness": 1.2}}
    found = in_free_space(anywhere, 120, [32, 0.3], 0.125, **changes)
    record_property("misfit", found)
    assert found < 0.01


@pytest.mark.parametrize(
    ("thickness", "receiver", "reason"),
    [(0.05, [0.4, 0.3], "less than two elements"), (0.5, [0.9, 0.7], "a receiver"), (0.99, [0.005, 0.4], "a source")],
)
def test_a_layer_that_is_too_thin_or_holds_a_point_moves_outside(dg, thickness, receiver, reason):
    assert in_free_space(dg, 150, receiver, 0.025, pml={"thickness": thickness}) < 0.01
    assert reason in dg.call("check", "case_in.yaml").stdout


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("shape", "thickness", "sides_outside"), [("hex", 1.6, 0), ("simplex", 1.2, 0), ("simplex", 0.4, 6)]
)
def test_an_elastic_layer_in_3d_gives_stokes_solution(anywhere, shape, thickness, sides_outside, record_property):
    long_test(shape == "simplex")
    source, receiver = [-0.2, -0.17, -0.15], [0.2, 0.2, 0.15]
    case = medium("elastic 3")[0] | {
        "order": 4,
        "precision": "single",
        "mesh": centred([0.4 + thickness] * 3, 0.4) | {"shape": shape},
        "pml": {"thickness": thickness},
        "sources": [point_source("elastic 3", source, 0.4)],
        "receivers": [{"name": "a", "position": receiver}],
        "time": {"end": 8},
    }
    assert len(anywhere.check(case)["added_layers"]) == sides_outside
    result = anywhere.run(case)
    expected = elastic_force(receiver, result.trace()["t"], source, [1, 1, 0.5], ricker(0.4, 3.75), 2, 1.8, 1)
    found = misfit(result.vector("a", "v"), expected)
    record_property("misfit", found)
    assert found < 0.01


@pytest.mark.heavy
@pytest.mark.parametrize("end", [30, 3000])
def test_an_elastic_layer_in_3d_does_not_grow(anywhere, end):
    long_test(end > 30)
    case = medium("elastic 3")[0] | {"order": 2, "mesh": centred([1.25] * 3, 0.5), "pml": {"thickness": 1}}
    result = anywhere.run(case | {"initial": noise("elastic 3"), "time": {"end": end}})
    assert_no_growth(result)
    assert result.energy[-1] < 0.01 * result.energy[0]


def test_added_cells_follow_a_round_duct_and_stay_out_of_the_results(dg):
    dg.write("duct.geo", OCC + "Cylinder(1) = {0, 0, 0, 1, 0, 0, 0.3};\nMeshSize{:} = 9;\n")
    pulse = "exp(-((x - 0.5) / 0.15)^2)"
    case = medium("acoustics 3")[0] | {
        "order": 4,
        "mesh": {"file": "duct.geo", "size": 0.25, "order": 3},
        "boundaries": {"default": "rigid"},
        "pml": {"thickness": 0.3, "sides": ["xmax"]},
        "initial": {"p": pulse, "vx": f"0.5 * {pulse}"},
        "exact": {"p": "0"},
        "time": {"end": 1.5},
        "output": {"peak": {}},
    }
    found, result = dg.check(case), dg.run(case)
    assert [layer["side"] for layer in found["added_layers"]] == ["xmax"]
    assert result.summary["measure"] == pytest.approx(np.pi * 0.09, rel=1e-3)
    assert result.summary["error"]["l2"] < 2e-3
    points = read_arrays(result.directory / "peak.vtu")["Points"]
    assert len(points) == 35 * (found["elements"] - found["added_elements"])
    assert points[:, 0].max() == pytest.approx(1)
    dg.refuses(case | {"receivers": [{"name": "a", "position": [1.1, 0, 0]}]}, "0.1 m outside the mesh")


def test_added_cells_keep_a_periodic_pair_and_a_graded_material(dg):
    pulse = "exp(-((x - 1 - t) / 0.2)^2)"
    case = {
        "mesh": box([2, 0.4], [10, 2]),
        "materials": {"default": {"density": "1 + 0 * x", "speed": 1}},
        "boundaries": {"ymin": {"type": "periodic", "with": "ymax"}},
        "pml": {"thickness": 0.1},
        "initial": dict.fromkeys(["p", "vx"], pulse.replace(" - t", "")),
        "exact": dict.fromkeys(["p", "vx"], pulse),
        "time": {"end": 2},
    }
    assert dg.run(case).summary["error"]["l2"] < 1e-3


@pytest.mark.heavy
@pytest.mark.usefixtures("mpi")
def test_added_cells_across_a_restart_and_ranks(anywhere):
    case = ground(anywhere, "soil", 5) | {"time": {"end": 2}, "output": {"snapshots": {"every": 0.7}}}
    whole = anywhere.run(case)
    stop_a_few_times(anywhere, case)
    assert_same_results(resume(anywhere, case), whole)
    parallel = on_ranks(anywhere, 3).run(case)
    on_ranks(anywhere, 1).call("compare", whole.directory, parallel.directory, "--tolerance", "1e-10")


def test_a_driven_wall_that_runs_into_the_layer_sends_a_plane_wave(dg):
    case = medium("acoustics 2")[0] | {
        "mesh": box([3, 3], [8, 8]),
        "pml": {"thickness": 0.75, "sides": ["xmin", "xmax", "ymax"]},
        "boundaries": {"ymin": {"type": "velocity", "signal": {"type": "ricker", "frequency": 0.5}}},
        "receivers": [{"name": "a", "position": [0.2, 1.5]}],
        "time": {"end": 9},
    }
    trace = dg.run(case).trace()
    assert misfit(trace["p"], 2 * ricker(0.5, 3)(trace["t"] - 1.5)) < 2e-3


def test_a_metal_guide_that_is_partly_filled_is_damped_outside_the_mesh(dg):
    dg.write(
        "guide.geo",
        OCC + "Box(1) = {0, 0, 0, 4, 1, 0.5};\nBox(2) = {0, 0, 0, 4, 0.4, 0.5};\n"
        'BooleanFragments{ Volume{:}; Delete; }{}\nPhysical Volume("slab") = {2};\nPhysical Volume("air") = {3};\n',
    )
    case = medium("maxwell 3")[0] | {
        "order": 2,
        "mesh": {"file": "guide.geo", "size": 0.3},
        "boundaries": {"default": "pec"},
        "pml": {"thickness": 1.2, "sides": ["xmax"]},
        "sources": [point_source("maxwell 3", [1, 0.6, 0.2], 4e7)],
        "time": {"end": 1e-7},
    }
    filled = dg.call("check", dg.case(case | {"materials": {"air": {}, "slab": {"permittivity": 12}}})).stdout
    assert "must damp" in filled
    assert "must damp" not in dg.call("check", dg.case(case)).stdout


def lit_box(physics="acoustics 2", direction=(1, 0), **changes):
    case, speed = medium(physics)
    signal = {"type": "ricker", "frequency": speed}
    return case | {
        "mesh": centred([1, 1], 0.25),
        "pml": {"thickness": 0.5},
        "sources": [{"type": "plane_wave", "direction": list(direction), "signal": signal}],
        "time": {"end": 5.5 / speed},
        **changes,
    }


@both_precisions
@pytest.mark.parametrize("physics", ["acoustics 2", "te 2"])
def test_a_peak_map_holds_the_total_field(anywhere, physics, precision):
    result = anywhere.run(lit_box(physics, (3, 1), precision=precision, order=5, output={"peak": {}}))
    peaks = read_arrays(result.directory / "peak.vtu")["p" if physics == "acoustics 2" else "E"]
    assert abs(peaks - 1).max() < 0.01


@pytest.mark.parametrize("outside", [{"pml": {"thickness": 0.5, "sides": ["xmin", "xmax", "ymax"]}}, {}])
def test_a_plane_wave_runs_along_an_endless_wall(dg, outside):
    def over_ground(direction):
        case = lit_box(direction=direction, boundaries={"ymin": "rigid", "default": "absorbing"})
        del case["pml"]
        return case | outside | {"receivers": [{"name": "a", "position": [0, -0.7]}]}

    assert dg.run(over_ground((1, 0))).trace()["p"].max() == pytest.approx(1, abs=0.02)


def test_a_plane_wave_needs_an_open_side_to_enter_by(dg):
    duct = {"pml": {"thickness": 0.5, "sides": ["xmax"]}, "boundaries": {"default": "rigid"}}
    dg.refuses(lit_box(**duct), "the side that the wave comes from is closed")
    dg.check(lit_box(direction=(-1, 0), **duct))


def test_a_far_field_needs_free_space_outside_its_surface(dg):
    case = medium("acoustics 2")[0] | {
        "mesh": scene(dg, 2, 0.3, 0.6, 2, 0.4, 1, solid=True),
        "pml": {"thickness": 0.8},
        "sources": [point_source("acoustics 2", [0.1, 0], 0.5)],
        "time": {"end": 1},
        "output": {"far_field": {"surface": "skin", "frequencies": [0.5], "phi": [0]}},
    }
    dg.check(case)
    corner = {"pml": {"thickness": 0.8, "sides": ["xmax", "ymax"]}, "boundaries": {"default": "rigid"}}
    dg.refuses(case | corner, "the wall 'default'", "outside 'skin'")
    dg.refuses(case | {"initial": {"p": "exp(-20 * ((x - 0.9)^2 + y^2))"}}, "an initial field", "outside 'skin'")
    dg.refuses(case | {"boundaries": {"huygens": "soft"}}, "the wall 'huygens'")
    dg.refuses(case | {"sources": [point_source("acoustics 2", [0.5, 0], 0.5)]}, "the source at (0.5, 0)")
