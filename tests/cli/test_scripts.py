"""A .geo script gives the mesh that Gmsh saves from it."""

import pytest
from driver import misfit, needs_gmsh, small_case
from shapes import OCC

SQUARE = OCC + "Rectangle(1) = {0, 0, 0, 1, 1};\n"
HOLED = SQUARE + "Disk(2) = {0.6, 0.25, 0, 0.15};\nBooleanFragments{ Surface{1, 2}; Delete; }{}\n"
SCRIPTS = {
    "ungrouped": HOLED + 'Physical Surface("air") = {3};\n',
    "all saved": HOLED + 'Physical Surface("air") = {3};\nMesh.SaveAll = 1;\n',
    "curved": HOLED + 'Physical Surface("air") = {3};\nMesh.ElementOrder = 2;\n',
    "raised": HOLED + 'Physical Surface("air") = {3};\nMesh 2;\nSetOrder 2;\n',
    "linear": HOLED + 'Physical Surface("air") = {3};\nMesh.ElementOrder = 2;\nMesh.SecondOrderLinear = 1;\n',
    "scaled": OCC + "Rectangle(1) = {0, 0, 0, 100, 100};\nMesh.MeshSizeMax = 7;\nMesh.ScalingFactor = 0.01;\n",
}


def case_of(dg, script, dim=2, **mesh):
    dg.write("m.geo", script)
    return small_case(dim, mesh={"file": "m.geo"} | mesh)


@needs_gmsh
@pytest.mark.parametrize("name", SCRIPTS)
def test_it_is_the_saved_mesh(dg, name):
    case = case_of(dg, SCRIPTS[name])
    dg.gmsh("m.geo", "-save" if name == "raised" else "-2", "-o", "m.msh")
    found, saved = dg.run(case), dg.run(case | {"mesh": {"file": "m.msh"}})
    assert found.summary["elements"] == saved.summary["elements"]
    assert found.summary["measure"] == pytest.approx(saved.summary["measure"], rel=1e-9)
    assert misfit(found.trace()["p"][-1], saved.trace()["p"][-1]) < 1e-4


def test_the_cases_keys_go_before_the_scripts(dg):
    assert dg.check(case_of(dg, SCRIPTS["curved"], order=1))["special_elements"]["curved"] == 0
    expected = dg.check(case_of(dg, SQUARE, size=0.05))["elements"]
    for script in (SQUARE + "Mesh 2;\n", SQUARE + "Mesh 1;\n", SCRIPTS["scaled"]):
        assert dg.check(case_of(dg, script, size=0.05))["elements"] == pytest.approx(expected, rel=0.03)
    assert dg.check(case_of(dg, SCRIPTS["raised"], size=0.05))["special_elements"]["curved"] > 15
    assert dg.check(case_of(dg, SCRIPTS["scaled"], scale=2))["measure"] == pytest.approx(4)
    dg.refuses(case_of(dg, SQUARE + "Mesh.ElementOrder = 7;\n"), "order 7", "mesh.order")


@pytest.mark.parametrize(
    ("script", "dim"),
    [
        (SQUARE + "Transfinite Curve{:} = 3;\nTransfinite Surface{1};\n", 2),
        (SQUARE + "Extrude{0, 0, 1}{ Surface{1}; Layers{1}; }\n", 3),
    ],
)
def test_the_size_holds_where_a_script_fixes_counts(dg, script, dim):
    found = dg.check(case_of(dg, script, dim, size=0.2))
    assert found["elements"] > 2 * 5**dim
    assert found["measure"] == pytest.approx(1)
    dg.write("part.geo", script)
    assert dg.check(case_of(dg, 'Include "part.geo";\n', dim, size=0.2))["elements"] == found["elements"]


@pytest.mark.parametrize("asking", ["Mesh.OptimizeNetgen = 1;\n", 'Mesh 3;\nOptimizeMesh "Netgen";\n'])
def test_an_optimiser_that_gmsh_may_lack_stops_nothing(dg, asking):
    case = case_of(dg, OCC + "Box(1) = {0, 0, 0, 1, 1, 1};\nMeshSize{:} = 0.6;\n" + asking, 3)
    assert dg.check(case)["measure"] == pytest.approx(1)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_gap_far_below_the_elements_is_a_crack(dg, dim):
    def halves(gap):
        shape = "Box({}) = {{{}, 0, 0, 0.5, 1, 1}};\n" if dim == 3 else "Rectangle({}) = {{{}, 0, 0, 0.5, 1}};\n"
        return case_of(dg, OCC + shape.format(1, 0) + shape.format(2, 0.5 + gap) + "MeshSize{:} = 0.4;\n", dim)

    for gap in (1e-6, 1e-3):
        dg.refuses(halves(gap), "a crack")
    named = halves(1e-6) | {"boundaries": {"walls": "rigid"}}
    face = "Surface" if dim == 3 else "Curve"
    dg.write("m.geo", (dg.folder / "m.geo").read_text() + f'Physical {face}("walls") = {{{face}{{:}}}};\n')
    assert any("crack" in warning for warning in dg.check(named)["warnings"])
    assert not any("crack" in warning for warning in dg.check(halves(0.03))["warnings"])


@pytest.mark.heavy
@pytest.mark.parametrize(
    "script",
    [
        SQUARE + "MeshSize{:} = 2e-5;\n",
        SQUARE + "MeshSize{:} = 2e-5;\nMesh 2;\n",
        'Include "square.geo";\nMeshSize{:} = 2e-5;\nMesh 2;\n',
        SQUARE + "Mesh 2;\n" + "RefineMesh;\n" * 12,
        OCC + 'Box(1) = {0, 0, 0, 1, 1, 1};\nField[1] = MathEval;\nField[1].F = "1e-3";\nBackground Field = 1;\n',
    ],
)
def test_the_element_limit_stops_a_script(dg, script):
    dg.write("square.geo", SQUARE)
    assert "the limit is 2e+08" in dg.call("check", dg.case(case_of(dg, script)), status=2, timeout=120).stderr


def test_a_last_line_without_a_line_break_counts_whole(dg):
    dg.write("square.geo", SQUARE)
    case = case_of(dg, 'Include "square.geo";\nPhysical Curve("a") = {1}; Physical Curve("b") = {2};')
    case["mesh"]["size"] = 0.5
    case["boundaries"] = {"a": "rigid", "b": "absorbing", "default": "rigid"}
    assert [wall["group"] for wall in dg.run(case).summary["walls"]] == ["a", "b", "default"]
