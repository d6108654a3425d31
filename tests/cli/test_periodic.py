"""Periodic pairs of boundaries."""

import pytest
from driver import box, needs_gmsh, small_case
from shapes import medium, strip


def slanted_wave(physics):
    """It travels along y and z, and repeats itself every metre."""
    kind, dim = physics.split()[0], int(physics[-1])
    case, speed = medium(physics)
    shape = "cos(2 * pi * (y + z - 0.1))"
    field = {"acoustics": "p", "maxwell": "Ex", "elastic": "vx"}[kind]
    exact = {field: f"{shape} * cos(2 * pi * {speed * (dim - 1) ** 0.5} * t)"}
    return case | {"initial": {field: shape}, "exact": exact, "time": {"end": 0.6 / speed}}


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("physics", "wall"), [("acoustics 2", "rigid"), ("acoustics 3", "rigid"), ("maxwell 3", "pec")]
)
def test_a_wave_crosses_the_seams_of_an_unstructured_mesh(anywhere, physics, wall):
    case = slanted_wave(physics) | strip(anywhere, [0.15, 0.5, 0.5][: int(physics[-1])], 0.25) | {"order": 5}
    case["boundaries"]["default"] = wall
    assert anywhere.run(case).summary["error"]["relative_l2"] < 1e-3


@pytest.mark.parametrize("cells", [1, 2])
def test_a_box_may_be_one_cell_wide(anywhere, cells):
    pairs = {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in "xy"}
    case = slanted_wave("elastic 2") | {"mesh": box([0.2, 1], [cells, 6]), "boundaries": pairs}
    assert anywhere.run(case).summary["error"]["relative_l2"] < 1e-3


@needs_gmsh
def test_a_saved_mesh_is_joined_too(dg):
    case = slanted_wave("acoustics 2") | strip(dg, [0.15, 0.5], 0.25)
    dg.gmsh("-2", "strip.geo", "-clmax", "0.2", "-o", "strip.msh")
    case["boundaries"]["default"] = "rigid"
    assert dg.run(case | {"mesh": {"file": "strip.msh"}}).summary["error"]["relative_l2"] < 1e-3


def test_pairs_that_do_not_match_are_refused(dg):
    def joined(pairs, **changes):
        walls = {group: {"type": "periodic", "with": other} for group, other in pairs.items()}
        return small_case(2, boundaries={"default": "rigid"} | walls) | changes

    dg.refuses(joined({"xmin": "ymax"}), "the face of 'xmin' at (0, ", "no image")
    dg.refuses(joined({"xmin": "xmin"}), "xmin")
    dg.refuses(joined({"xmin": "xmix"}), "no boundary group 'xmix'")
    dg.refuses(joined({"xmin": "xmax", "ymin": "xmax"}), "only one")
    dg.refuses(joined({"xmin": "xmax"}, pml={"thickness": 0.2, "sides": ["xmin"]}), "periodic along x")
    case = small_case(2) | strip(dg, [1, 1], 0.5)
    script = (dg.folder / "strip.geo").read_text()
    dg.write("strip.geo", script.replace("Periodic", "Transfinite Curve{ymax()} = 9; //"))
    dg.refuses(case, "has no image in 'ymax'", "Periodic Curve")
