"""Quadrilaterals and hexahedra: their accuracy, their meshes, and each feature on them."""

import itertools
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from dgwave import load_slice
from driver import assert_same_results, both_precisions, box, long_test, misfit, pvbatch, ricker, small_case
from exact import monopole_2d, monopole_3d
from exact import ricker as ricker_wavelet
from shapes import OCC, assert_no_growth, cavity, far_field, medium, noise, point_source, round_mode, scene
from test_local import beside_global, timed
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

pytestmark = pytest.mark.heavy

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])


def bricks(size, cells, low=None):
    return box(size, cells, low) | {"shape": "hex"}


def distorted(dg, dim, cells, bend=0.07, jitter=0.1):
    """The unit box. Its inner vertices are moved, and each cell is numbered from a corner and along axes of its own."""
    random = np.random.default_rng(cells)
    points = np.array(list(itertools.product(range(cells + 1), repeat=dim))) / cells
    moves = bend * np.sin(2 * np.pi * np.roll(points, 1, 1) + 1) + random.uniform(-jitter, jitter, points.shape) / cells
    points = np.pad(points + np.sin(np.pi * points).round(12) * moves, ((0, 0), (0, 3 - dim)))
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", str(len(points))]
    lines += [f"{i} {' '.join(map(repr, point.tolist()))}" for i, point in enumerate(points, 1)]
    lines += ["$EndNodes", "$Elements", str(cells**dim)]
    for number, low in enumerate(itertools.product(range(cells), repeat=dim), 1):
        corners = abs(CORNERS[: 2**dim, :dim][:, random.permutation(dim)] - random.integers(2, size=dim)) + low
        vertices = 1 + np.ravel_multi_index(corners.T, [cells + 1] * dim)
        lines.append(f"{number} {2 * dim - 1} 2 1 1 {' '.join(map(str, vertices))}")
    return {"file": dg.write("distorted.msh", "\n".join([*lines, "$EndElements\n"])).name}


def half_and_half(dg, dim, cells):
    """The unit box, with hexahedra where x < 0.5, and triangles or prisms beyond."""
    script = "Point(1) = {0, 0, 0};\nExtrude{0, 1, 0}{ Point{1}; Layers{N}; }\n"
    script += "a[] = Extrude{0.5, 0, 0}{ Curve{1}; Layers{N / 2}; Recombine; };\n"
    script += "b[] = Extrude{0.5, 0, 0}{ Curve{a[0]}; Layers{N / 2}; };\n"
    if dim == 3:
        script += "Extrude{0, 0, 1}{ Surface{a[1], b[1]}; Layers{N}; Recombine; }\n"
    return {"file": dg.write("halves.geo", f"N = {cells};\n{script}").name}


def stacked(dim, cells):
    """The unit box, whose upper half has cells half as wide."""
    regions = [{"name": "fine", "bottom": 0.5 + 1 / cells}, {"name": "coarse", "bottom": 0}]
    layers = {"min": [0] * (dim - 1), "max": [1] * (dim - 1), "top": 1, "regions": regions}
    return {"layers": layers, "size": {"fine": 0.5 / cells, "coarse": 1 / cells}}


def shapes_of(summary):
    return {block["shape"] for block in summary["blocks"]}


def rate_of(dg, case, meshes):
    coarse, fine = (dg.run(case | {"mesh": mesh()}).summary["error"]["l2"] for mesh in meshes)
    return np.log2(coarse / fine)


@pytest.mark.parametrize("physics", ["acoustics 2", "elastic 2", "maxwell 3"])
@pytest.mark.parametrize("beyond", ["finer", "simplex"])
def test_the_error_falls_at_the_order_across_mortars(anywhere, physics, beyond, request):
    if (physics, beyond) == ("maxwell 3", "finer"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="the rate is 3.39; see docs/verification.md"))
    (case, speed), dim = cavity(physics, 1), int(physics[-1])
    case |= {"order": 6 - dim, "time": {"end": 0.3 / speed, "cfl": 0.5}}
    meshes = [lambda n=n: stacked(dim, n) if beyond == "finer" else half_and_half(anywhere, dim, n) for n in (4, 8)]
    assert shapes_of(anywhere.check(case | {"mesh": meshes[0]()})) == {"hex", beyond} - {"finer"}
    assert rate_of(anywhere, case, meshes) >= case["order"] + 0.5


@pytest.mark.parametrize("physics", ["acoustics 2", "te 2", "elastic 2", "maxwell 3"])
def test_curved_cells_follow_a_round_wall(anywhere, physics):
    long_test(physics == "maxwell 3")
    dim = int(physics[-1])
    shape = "Disk(1) = {0, 0, 0, 1};" if dim == 2 else "Sphere(1) = {0, 0, 0, 1};"
    anywhere.write("ball.geo", f"{OCC}{shape}\nMesh.SubdivisionAlgorithm = {dim - 1};\nMeshSize{{:}} = 9;\n")
    mesh = {"file": "ball.geo", "size": 0.6}
    case = round_mode(physics) | {"order": 7 - dim}
    curved = anywhere.run(case | {"mesh": mesh | {"order": 4}}).summary
    assert shapes_of(curved) == {"hex"}
    assert curved["error"]["relative_l2"] < 2e-3
    if dim == 2:
        straight = anywhere.run(case | {"mesh": mesh | {"order": 1}}).summary
        assert curved["error"]["relative_l2"] < straight["error"]["relative_l2"] / 10


@both_precisions
def test_a_rough_field_only_loses_energy_on_curved_cells_with_mortars(anywhere, precision):
    mesh = stacked(3, 3) | {"order": 3}
    mesh["layers"]["top"] = "1 + 0.04 * sin(7 * x) * cos(5 * y)"
    case = medium("elastic 3")[0] | {"order": 2, "precision": precision, "mesh": mesh}
    case["materials"] = {
        "fine": {"density": "2 + x * z", "vp": "2 + y", "vs": 1},
        "coarse": {"density": 1, "vp": 1, "vs": 0},
    }
    energy = anywhere.run(
        case | {"boundaries": {"default": "free"}, "initial": noise("elastic 3"), "time": {"end": 3}}
    ).energy
    assert (np.diff(energy) <= 0).all()


@both_precisions
@pytest.mark.parametrize("dim", [2, 3])
def test_a_pml_gives_free_space(anywhere, dim, precision):
    long_test(dim == 3 and precision == "double")
    source, receiver = [-0.4, -0.35, -0.3][:dim], [0.45, 0.4, 0.35][:dim]
    case = medium("acoustics 2")[0] | {
        "precision": precision,
        "order": 5,
        "mesh": bricks([1.5] * dim, [9] * dim, [-1.5] * dim),
        "pml": {"thickness": 1},
        "sources": [point_source("acoustics 2", source, 0.5)],
        "receivers": [{"name": "a", "position": receiver}],
        "time": {"end": 7},
    }
    trace = anywhere.run(case).trace()
    expected, _ = (monopole_2d if dim == 2 else monopole_3d)(receiver, trace["t"], source, ricker_wavelet(0.5, 3), 2, 1)
    assert misfit(trace["p"], expected) < 1e-3


def hills(physics, size=0.25):
    """Soft ground with a bent surface, over a mortar. The PML meets both."""
    case, speed = medium(physics)
    regions = [{"name": "soil", "bottom": "-0.5 + 0.1 * x"}, {"name": "rock", "bottom": -2.5}]
    layers = {"min": [-1], "max": [1], "top": "0.1 * sin(3 * x)", "regions": regions}
    soft = {"acoustics": {"density": 1.5, "speed": 0.6}, "elastic": {"density": 1.7, "vp": 1.3, "vs": 0.6}}
    case["materials"]["soil"] = soft.get(physics.split()[0], {"permittivity": 3})
    wall = {"acoustics": "rigid", "elastic": "free"}.get(physics.split()[0], "pec")
    return case | {
        "mesh": {"layers": layers, "size": {"soil": size, "rock": 2 * size}},
        "boundaries": {"ymax": wall},
        "pml": {"thickness": 0.5, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [point_source(physics, [0.1, -0.9], 0.4 * speed)],
        "receivers": [{"name": "a", "position": [-0.3, -0.2]}],
        "time": {"end": 10 / speed},
    }


@pytest.mark.parametrize("physics", ["acoustics 2", "te 2", "elastic 2"])
@pytest.mark.parametrize("steps", [2_500, 1_000_000])
def test_nothing_grows_in_a_pml_beside_mortars(anywhere, physics, steps):
    long_test(steps > 1e4)
    case = timed(hills(physics, 0.5), local="off") | {"order": 2, "initial": noise(physics)}
    assert_no_growth(anywhere.run(timed(case, end=steps * anywhere.check(case)["time_step"])))


def test_hills_sound_as_on_triangles(anywhere):
    points = ", ".join(str(i + 5) for i in range(41))
    anywhere.write(
        "hills.geo",
        "Point(1) = {-1, -2.5, 0}; Point(2) = {1, -2.5, 0}; Point(3) = {1, -0.4, 0}; Point(4) = {-1, -0.6, 0};\n"
        "For i In {0:40}\nPoint(5 + i) = {i / 20 - 1, 0.1 * Sin(3 * (i / 20 - 1)), 0};\nEndFor\n"
        f"Line(1) = {{1, 2}}; Line(2) = {{2, 3}}; Line(3) = {{3, 4}}; Line(4) = {{4, 1}}; Spline(5) = {{{points}}};\n"
        "Line(6) = {45, 3}; Line(7) = {4, 5}; Curve Loop(1) = {1:4}; Curve Loop(2) = {5, 6, 3, 7};\n"
        'Plane Surface(1) = {1}; Plane Surface(2) = {2}; Physical Curve("ymax") = {5};\n'
        'Physical Surface("rock") = {1}; Physical Surface("soil") = {2};\n',
    )
    case = hills("elastic 2") | {"order": 5}
    found, expected = anywhere.run(case), anywhere.run(case | {"mesh": {"file": "hills.geo", "size": 0.25, "order": 4}})
    for field in ("vx", "vy", "sxx", "syy"):
        assert (
            misfit(np.interp(found.trace()["t"], expected.trace()["t"], expected.trace()[field]), found.trace()[field])
            < 5e-3
        )


def crowded():
    """Levels, two orders, mortars, curved and graded cells, walls with memory, a PML and each monitor."""
    case = hills("acoustics 2")
    case["mesh"]["layers"]["regions"].insert(0, {"name": "crust", "bottom": "0.1 * sin(3 * x) - 0.03"})
    case["mesh"]["layers"]["regions"][-1]["bottom"] = -4.5
    case["mesh"]["size"]["crust"] = 0.25
    case["materials"]["default"]["speed"] = "1 - 0.05 * y"
    wall = {"type": "impedance", "porous": {"flow_resistivity": 20, "thickness": 0.2}}
    return timed(case, local="on", end=8) | {
        "order": {"default": 4, "crust": 3},
        "boundaries": {"default": wall},
        "pml": {"thickness": 1.5, "sides": ["ymin"]},
        "output": {
            "receivers": {"rate": 9},
            "snapshots": {"every": 2.3, "format": "vtkhdf"},
            "spectra": {"frequencies": [0.3]},
            "peak": {"fields": ["p"]},
            "flux": {"surfaces": ["ymax"]},
        },
    }


def test_local_steps_give_what_global_ones_do(anywhere):
    beside_global(anywhere, timed(crowded(), end=20))


def test_a_resumed_run_repeats_an_unbroken_one(anywhere):
    stop_a_few_times(anywhere, crowded(), 2)
    assert_same_results(resume(anywhere, crowded()), anywhere.run(crowded()))


@pytest.mark.usefixtures("mpi")
def test_ranks_give_what_one_does(anywhere):
    mixed = cavity("maxwell 3", 1)[0] | {"order": 2, "mesh": half_and_half(anywhere, 3, 4), "time": {"end": 1e-9}}
    mixed["receivers"] = [{"name": "a", "position": [0.5, 0.25, 0.3]}]
    for case in (crowded(), mixed):
        serial, spread = on_ranks(anywhere, 1).run(case), on_ranks(anywhere, 3).run(case)
        on_ranks(anywhere, 1).call("compare", spread.directory, serial.directory, "--tolerance", "1e-11")


def test_walls_monitors_and_the_report_are_those_of_tetrahedra(anywhere):
    wall = {"type": "impedance", "porous": {"flow_resistivity": 1e4, "thickness": 0.1}}
    case = small_case(order=5, boundaries={"default": "rigid", "xmax": wall, "ymin": "absorbing", "zmax": "soft"})
    case["output"] = {"receivers": {"rate": 4000}, "flux": {"surfaces": ["xmax"]}}
    case["time"] = {"end": 0.02, "step": 5e-5}
    found, expected = anywhere.run(case | {"mesh": bricks([1] * 3, [4] * 3)}), anywhere.run(case)
    assert misfit(found.trace()["p"], expected.trace()["p"]) < 3e-3
    powers = [np.loadtxt(run.directory / "flux.csv", delimiter=",", skiprows=1).T for run in (found, expected)]
    assert misfit(powers[0][1], powers[1][1]) < 1e-2
    anywhere.call("report", found.directory)


def test_a_peak_map_shows_a_mode(anywhere):
    case = cavity("acoustics 3", 1)[0] | {"order": 5, "mesh": bricks([1] * 3, [2] * 3), "time": {"end": 0.3}}
    run = anywhere.run(case | {"output": {"peak": {"fields": ["p"]}}})
    peak = load_slice(run.directory, monitor="peak", z=0.1, pixels=9)["p"][0]
    expected = abs(np.cos(np.pi * peak["x"]) * np.cos(np.pi * peak["y"]) * np.cos(np.pi * 0.1))
    assert abs(peak - expected).values.max() < 1e-4


def test_a_plane_wave_scatters_to_the_far_field_as_on_triangles(anywhere):
    case = medium("acoustics 2")[0] | {
        "order": 5,
        "mesh": scene(anywhere, 2, 0.3, 0.6, 1.7, 0.3, 4),
        "boundaries": {"skin": "rigid"},
        "pml": {"thickness": 0.9},
        "sources": [{"type": "plane_wave", "direction": [1, 0.3], "signal": ricker(0.6)}],
        "time": {"end": 14},
        "output": {"far_field": {"surface": "huygens", "frequencies": [0.6]}},
    }
    expected = anywhere.run(case)
    anywhere.write("scene.geo", (anywhere.folder / "scene.geo").read_text() + "Mesh.RecombineAll = 1;\n")
    found = anywhere.run(case)
    assert "hex" in shapes_of(found.summary)
    assert misfit(far_field(found)["rcs"], far_field(expected)["rcs"]) < 5e-3


@pytest.mark.parametrize("dim", [2, 3])
def test_a_wave_goes_round_periodic_pairs(anywhere, dim):
    axes = "xyz"[: dim - 1]
    phase = f"2 * pi * ({' + '.join(axes)} - sqrt({dim - 1}) * t)"
    exact = {"p": f"sin({phase})"} | {f"v{axis}": f"sin({phase}) / 2 / sqrt({dim - 1})" for axis in axes}
    case = medium("acoustics 2")[0] | {"order": 5, "mesh": stacked(dim, 3), "exact": exact, "time": {"end": 0.7}}
    case["initial"] = {field: value.replace("* t)", "* 0)") for field, value in exact.items()}
    case["boundaries"] = {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in axes} | {
        "default": "rigid"
    }
    assert anywhere.run(case).summary["error"]["relative_l2"] < 3e-4


def pictured(dg, dim, form, mesh):
    case = cavity(f"acoustics {dim}", 1)[0] | {"order": 6, "mesh": mesh}
    return dg.run(case | {"time": {"end": 0.01}, "output": {"snapshots": {"every": 1, "format": form}}}).directory


@pytest.mark.parametrize(("dim", "form"), [(2, "vtu"), (3, "vtu"), (3, "vtkhdf")])
def test_slices_hold_the_cells_own_polynomials(dg, dim, form):
    for mesh in (distorted(dg, dim, 3), half_and_half(dg, dim, 2)):
        picture = load_slice(pictured(dg, dim, form, mesh), pixels=30, **{2: {}, 3: {"z": 0.2}}[dim])["p"][0]
        expected = np.cos(np.pi * picture["x"]) * np.cos(np.pi * picture["y"]) * np.cos(np.pi * 0.2 * (dim - 2))
        assert abs(picture - expected).values.max() < 3e-4


@pytest.mark.parametrize(("form", "name"), [("vtu", "fields.pvd"), ("vtkhdf", "fields.vtkhdf")])
def test_paraview_probes_the_cells_own_polynomials(dg, form, name):
    command = [
        pvbatch(),
        Path(__file__).with_name("paraview_probe.py"),
        pictured(dg, 3, form, distorted(dg, 3, 3)) / name,
    ]
    for point in ([0.13, 0.21, 0.33], [0.87, 0.71, 0.15], [0.4, 0.6, 0.55]):
        printed = subprocess.run([*command, *map(str, point)], capture_output=True, check=True).stdout
        expected = np.cos(np.pi * np.array(point)).prod()
        assert json.loads(printed.splitlines()[-1])[0][1] == pytest.approx(expected, abs=2e-5)


def test_pyramids_between_hexahedra_and_tetrahedra_are_split(dg):
    dg.write(
        "pyramids.geo",
        f"{OCC}Box(1) = {{0, 0, 0, 0.5, 1, 1}};\nBox(2) = {{0.5, 0, 0, 0.5, 1, 1}};\n"
        "BooleanFragments{ Volume{1, 2}; Delete; }{}\nfaces() = Abs(Boundary{ Volume{1}; });\n"
        "Transfinite Curve{ Abs(Boundary{ Surface{faces()}; }) } = 3;\n"
        "Transfinite Surface{faces()};\nRecombine Surface{faces()};\nTransfinite Volume{1};\n",
    )
    case = cavity("acoustics 3", 1)[0] | {
        "order": 5,
        "mesh": {"file": "pyramids.geo", "size": 0.5},
        "time": {"end": 0.2},
    }
    summary = dg.run(case).summary
    assert shapes_of(summary) == {"hex", "simplex"}
    assert summary["error"]["relative_l2"] < 1e-3


def test_accuracy_and_rooms_choose_hexahedra(dg):
    case = small_case(mesh={"box": {"min": [0] * 3, "max": [1] * 3}})
    del case["order"]
    assert shapes_of(dg.check(case | {"accuracy": {}})) == {"hex"}
    assert shapes_of(dg.check(case | {"accuracy": {}, "mesh": case["mesh"] | {"shape": "simplex"}})) == {"simplex"}
    assert shapes_of(dg.check(case | {"accuracy": {}, "mesh": {"layers": stacked(3, 4)["layers"]}})) == {"hex"}


def test_mistakes(dg):
    case = small_case(2)
    dg.refuses(case | {"mesh": distorted(dg, 2, 4, jitter=0.9)}, "element", "at (")
    dg.refuses(case | {"mesh": distorted(dg, 2, 2) | {"shape": "simplex"}}, "mesh.shape", "a file decides")
    dg.refuses(case | {"order": 9}, "order", "1 to 8")
    dg.refuses(case | {"order": 11, "mesh": bricks([1, 1], [2, 2])}, "order", "10")
    mesh = stacked(2, 4)
    dg.refuses(case | {"mesh": mesh | {"size": {"fien": 1}}}, "mesh.size.fien", "fine")
    dg.refuses(case | {"mesh": mesh | {"size": 1e-7}}, "mesh.size", "units")
    mesh["layers"]["top"] = "1 - x"
    dg.refuses(case | {"mesh": mesh}, "mesh.layers.regions.0.bottom", "the surfaces", "(0.25")


def beside_two(dg, second, line=""):
    """A square whose right edge meets two others. `second` lists the upper one's nodes."""
    points = [(0, 0), (1, 0), (1, 1), (0, 1), (2, 0), (2, 0.5), (1, 0.5), (2, 1)]
    rows = ["3 2 1 1 1 2 3 4", "3 2 1 1 2 5 6 7", second, *filter(None, [line])]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", "8"]
    lines += [f"{i} {x} {y} 0" for i, (x, y) in enumerate(points, 1)]
    lines += ["$EndNodes", "$Elements", str(len(rows)), *(f"{i} {row}" for i, row in enumerate(rows, 1))]
    return small_case(2, mesh={"file": dg.write("two.msh", "\n".join([*lines, "$EndElements\n"])).name})


def test_the_pieces_of_a_mortar_must_be_alike(dg):
    assert dg.check(beside_two(dg, "3 2 1 1 7 6 8 3"))["elements"] == 3
    dg.refuses(beside_two(dg, "2 2 1 1 7 6 3"), "element 1", "two shapes")
    dg.refuses(beside_two(dg, "3 2 1 1 7 6 8 3", "1 2 5 5 2 7"), "element 1", "part of a face")
    for metal in "12":
        case = beside_two(dg, "3 2 2 2 7 6 8 3") | {"equation": "maxwell", "boundaries": {"default": "pec"}}
        case |= {"materials": {"default": {}, metal: {"conductivity": 1e12}}, "sources": [], "time": {"end": 1e-9}}
        dg.refuses(case, "element 1", "two materials")


@pytest.mark.parametrize("order", [4, 5, 7])
def test_a_source_leaves_its_row_of_cells_clean(anywhere, order):
    source, places = [0.42, 0.37], [[x, 0.37] for x in (3.5, 4.4, 5.7)]
    case = medium("acoustics 2")[0] | {
        "order": order,
        "mesh": bricks([11, 5], [16, 10], [-5, -5]),
        "pml": {"thickness": 3},
        "sources": [point_source("acoustics 2", source, 0.12)],
        "receivers": [{"name": str(i), "position": place} for i, place in enumerate(places)],
        "time": {"end": 28},
    }
    run = anywhere.run(case)
    for i, place in enumerate(places):
        trace = run.trace(str(i))
        expected, _ = monopole_2d(place, trace["t"], source, ricker_wavelet(0.12, 12.5), 2, 1)
        assert misfit(trace["p"], expected) < 2e-3


@pytest.mark.parametrize("top", ["0.8 * exp(-((x - 4) / 0.25)^2)", "0.15 * sin(9 * x)"])
def test_accuracy_follows_the_terrain(dg, top):
    layers = {"min": [0], "max": [8], "top": top, "regions": [{"name": "all", "bottom": -2}]}
    case = medium("acoustics 2")[0] | {
        "boundaries": {"default": "soft"},
        "sources": [point_source("acoustics 2", [2, -1], 0.3)],
        "receivers": [{"name": "a", "position": [6, -1]}],
        "time": {"end": 14},
        "output": {"receivers": {"rate": 10}},
    }
    found = dg.run(case | {"mesh": {"layers": layers}, "accuracy": {}})
    expected = dg.run(case | {"mesh": {"layers": layers, "size": 0.2}, "order": 5})
    assert misfit(found.trace()["p"], expected.trace()["p"]) < 1e-2
    dg.refuses(case | {"mesh": {"layers": layers | {"top": "x > 4.1"}}, "accuracy": {}}, "mesh.layers", "too rough")


@pytest.mark.parametrize(("physics", "order"), [("elastic 2", 3), ("elastic 2", 5), ("elastic 3", 3), ("maxwell 3", 3)])
@pytest.mark.heavy
def test_fields_that_die_within_an_element_do_not_grow_in_the_pml(anywhere, physics, order):
    """Nothing leaves through the periodic sides, so the least growth shows."""
    equation, dim = physics.split()[0], int(physics[-1])
    material, speed = ({"density": 1, "vp": 1, "vs": 0.577}, 1) if equation == "elastic" else ({}, 3e8)
    case = {"equation": equation, "order": order, "precision": "single", "materials": {"default": material}}
    case["mesh"] = box([8, 2, 2][:dim], [8, 2, 2][:dim]) | {"shape": "hex"}
    case["boundaries"] = {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in "yz"[: dim - 1]}
    case |= {"pml": {"thickness": 3, "sides": ["xmin", "xmax"]}, "initial": noise(physics)}
    assert_no_growth(anywhere.run(case | {"time": {"end": (600 if dim == 2 else 150) / speed}}))
