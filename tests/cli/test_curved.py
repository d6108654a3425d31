"""Curved elements."""

import numpy as np
import pytest
from driver import both_precisions, long_test, misfit, needs_gmsh, ricker, small_case
from scipy import special
from shapes import OCC, PHYSICS, assert_no_growth, ball, medium, noise, round_mode, scene

ROOT_2D = 3.8317059702075125


def rate_of(dg, physics, order, sizes):
    dim, case = int(physics[-1]), round_mode(physics)
    case["time"]["cfl"] = 0.1 if dim == 2 else 0.4
    coarse, fine = (
        dg.run(case | {"order": order, "mesh": ball(dg, dim, size, min(max(order, 2), 6))}).summary for size in sizes
    )
    return dim * np.log(coarse["error"]["l2"] / fine["error"]["l2"]) / np.log(fine["elements"] / coarse["elements"])


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("physics", "order"),
    [("acoustics 2", order) for order in range(1, 7)] + [("tm 2", 3), ("te 2", 4), ("elastic 2", 4)],
)
def test_disk_modes_converge(dg, physics, order):
    assert rate_of(dg, physics, order, (0.3, 0.15) if order > 2 else (0.14, 0.07)) >= order + 0.5


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("physics", "order"), [("acoustics 3", 3), ("acoustics 3", 4), ("maxwell 3", 3), ("elastic 3", 3)]
)
def test_sphere_modes_converge(anywhere, physics, order):
    long_test((physics, order) != ("acoustics 3", 3))
    assert rate_of(anywhere, physics, order, (0.5, 0.25)) >= order + 0.5


@needs_gmsh
def test_straight_cells_of_a_high_order_file_cost_nothing(dg):
    dg.write("cube.geo", 'SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 1, 1, 1};\nMesh.MeshSizeMin = 0.5;\n')
    dg.gmsh("-3", "cube.geo", "-order", "3", "-o", "cube.msh")
    assert dg.check(small_case(mesh={"file": "cube.msh"}))["special_elements"]["curved"] == 0


def triangle(middle, corners="1 2 3 4 5 6"):
    nodes = ["0 0", "1 0", "0 1", "0.5 0", middle, "0 0.5"]
    lines = "".join(f"{number} {place} 0\n" for number, place in enumerate(nodes, 1))
    return (
        f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n{lines}$EndNodes\n"
        f"$Elements\n1\n7 9 2 1 1 {corners}\n$EndElements\n"
    )


@pytest.mark.heavy
def test_a_bend_too_tight_for_the_size_is_meshed_finer(dg):
    case = medium("acoustics 3")[0] | {"order": 1, "boundaries": {"default": "rigid"}, "time": {"end": 1}}
    found = dg.check(case | {"mesh": scene(dg, 3, 0.3, 0.5, 0.8, 0.4, 3)})
    assert found["measure"] == pytest.approx(1.6**3 - 4 / 3 * np.pi * 0.3**3, abs=1e-4)


# Each is a script, a size, and the exact measure.
SHALLOW_BENDS = {
    "a thin ring off its centre": (
        OCC + "Disk(1) = {0, 0, 0, 1}; Disk(2) = {0.02, 0.013, 0, 0.97};\n"
        "BooleanDifference{Surface{1}; Delete;}{Surface{2}; Delete;}\n",
        1,
        np.pi * (1 - 0.97**2),
    ),
    "an arch on which Gmsh's optimiser fails": (
        OCC + "Point(1) = {-1, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {0, -3, 0};\n"
        "Point(4) = {1.1, 0.175, 0}; Point(5) = {-0.8, 0.175, 0};\n"
        "Circle(1) = {1, 3, 2}; Line(2) = {2, 4}; Line(3) = {4, 5}; Line(4) = {5, 1};\n"
        "Curve Loop(1) = {1:4}; Plane Surface(1) = {1}; Extrude{0, 0, 0.7}{Surface{1};}\n"
        "MeshSize{:} = 5; Mesh.MeshSizeFromCurvature = 30;\n",
        1,
        0.7 * (1.95 * 0.175 - (10 * np.arctan(1 / 3) - 3)),
    ),
    "an elbow of the built-in kernel": (
        "Point(1) = {0, 0, 0}; Point(2) = {0.1, 0, 0}; Point(3) = {0, 0.1, 0};\n"
        "Point(4) = {-0.1, 0, 0}; Point(5) = {0, -0.1, 0};\n"
        "Circle(1) = {2, 1, 3}; Circle(2) = {3, 1, 4}; Circle(3) = {4, 1, 5}; Circle(4) = {5, 1, 2};\n"
        "Curve Loop(1) = {1:4}; Plane Surface(1) = {1};\n"
        "Extrude{{0, 1, 0}, {0.4, 0, 0}, Pi / 2}{Surface{1};} MeshSize{:} = 1;\n",
        0.5,
        np.pi * 0.1**2 * 0.4 * np.pi / 2,
    ),
}


def check_script(dg, script, mesh, **more):
    dg.write("bend.geo", script)
    case = small_case(order=2, mesh={"file": "bend.geo"} | mesh, sources=[], receivers=[], initial={"p": "1"})
    return dg.check(case | more)


@pytest.mark.parametrize("name", SHALLOW_BENDS)
def test_elements_that_fold_are_meshed_finer_where_they_lie(dg, name):
    script, size, measure = SHALLOW_BENDS[name]
    assert check_script(dg, script, {"size": size, "order": 3})["measure"] == pytest.approx(measure, rel=2e-3)


@pytest.mark.parametrize(("ending", "mesh"), [("", {"size": 0.3}), ("MeshSize{:} = 2; Mesh 2;\n", {})])
def test_accuracy_curves_a_geometry_that_has_its_size_or_its_mesh(dg, ending, mesh):
    script, _, measure = SHALLOW_BENDS["a thin ring off its centre"]
    found = check_script(dg, script + ending, mesh, accuracy={"max_frequency": 50})
    assert found["measure"] == pytest.approx(measure, rel=1e-5)


def test_either_orientation_is_read_and_a_tangled_cell_is_refused(dg):
    case = small_case(2, mesh={"file": "one.msh"}, receivers=[{"name": "a", "position": [0.57, 0.57]}])
    traces = []
    for corners in ("1 2 3 4 5 6", "1 3 2 6 5 4"):
        dg.write("one.msh", triangle("0.6 0.6", corners))
        traces.append(dg.run(case).trace()["p"])
    assert misfit(*traces) < 1e-12
    dg.write("one.msh", triangle("0.1 0.1"))
    dg.refuses(case, "element 7", "tangled")


@pytest.mark.heavy
def test_a_source_and_a_receiver_in_the_bulges_are_reciprocal_and_exact(anywhere):
    """Both lie outside the polygon of the corners."""
    places = [0.995 * np.array([np.cos(angle), np.sin(angle)]) for angle in (0.26, 2.36)]
    case = medium("acoustics 2")[0] | {
        "order": 6,
        "mesh": ball(anywhere, 2, 0.55, 6),
        "boundaries": {"default": "rigid"},
    }
    traces = [
        anywhere.run(
            case
            | {
                "sources": [{"type": "monopole", "position": list(here), "signal": ricker(0.5)}],
                "receivers": [{"name": "a", "position": list(there)}],
                "time": {"end": 7},
            }
        ).trace()["p"]
        for here, there in (places, places[::-1])
    ]
    assert misfit(*traces) < 1e-8
    mode = round_mode("acoustics 2") | {"receivers": [{"name": "a", "position": list(places[0])}]}
    trace = anywhere.run(case | mode).trace()
    assert misfit(trace["p"], special.j0(0.995 * ROOT_2D) * np.cos(ROOT_2D * trace["t"])) < 1e-4


@pytest.mark.heavy
def test_snapshots_and_slices_follow_the_curve(dg):
    from dgwave import load_slice

    case = round_mode("acoustics 2") | {"order": 5, "mesh": ball(dg, 2, 0.6, 5), "output": {"snapshots": {"every": 1}}}
    picture = load_slice(dg.run(case).directory, pixels=120)["p"][0]
    radius = np.hypot(picture["x"], picture["y"]).transpose("y", "x").values
    assert np.isnan(picture.values[radius > 1.001]).all()
    assert abs(picture.values - special.j0(ROOT_2D * radius))[radius < 0.999].max() < 1e-3


@pytest.mark.heavy
@pytest.mark.parametrize("wall", ["impedance", "velocity"])
def test_curved_walls_that_remember_or_drive_agree_with_many_facets(anywhere, wall):
    given = {
        "impedance": {"type": "impedance", "porous": {"flow_resistivity": 20000, "thickness": 0.05}},
        "velocity": {"type": "velocity", "signal": ricker(120)},
    }[wall]
    case = small_case(
        2, order=4, boundaries={"default": given}, time={"end": 0.03}, output={"receivers": {"rate": 4000}}
    )
    case["receivers"] = [{"name": "a", "position": [-0.4, 0.2]}]
    curved, faceted, fine = (
        anywhere.run(case | {"mesh": ball(anywhere, 2, size, order)}).trace()["p"]
        for size, order in ((0.35, 4), (0.35, 1), (0.08, 1))
    )
    assert misfit(curved, fine) < 0.1 * misfit(faceted, fine)


@pytest.mark.parametrize("physics", PHYSICS)
@pytest.mark.heavy
def test_a_lossless_cavity_never_gains_energy(anywhere, physics):
    case = round_mode(physics) | {
        "order": 2,
        "mesh": ball(anywhere, int(physics[-1]), 0.6, 2),
        "initial": noise(physics),
    }
    case["time"]["end"] *= 10
    energy = anywhere.run(case).energy
    assert (np.diff(energy) <= 1e-12 * energy[0]).all()


@pytest.mark.heavy
@both_precisions
@pytest.mark.parametrize("physics", ["acoustics 2", "te 2", "elastic 2"])
@pytest.mark.parametrize("steps", [2000, 1_000_000])
def test_many_steps_in_a_cavity(dg, physics, precision, steps):
    long_test(steps > 2000 or precision == "double")
    case = round_mode(physics) | {"order": 2, "precision": precision, "mesh": ball(dg, 2, 1, 3)}
    case["time"] = {"end": steps * dg.check(case | {"time": {"end": 1e3 * case["time"]["end"]}})["time_step"]}
    result = dg.run(case)
    assert result.summary["steps"] > 0.99 * steps
    assert_no_growth(result)
