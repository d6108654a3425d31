"""Media that jump inside elements, against meshes that follow the jump."""

import h5py
import numpy as np
import pytest
from driver import assert_same_results, box, long_test, misfit, ricker
from exact import C0, EPS0
from shapes import OCC, assert_no_growth, noise
from test_attenuation import FLUID, duct
from test_restart import resume, stop_a_few_times

WATER = {"density": 1020, "vp": 1500, "vs": 0}
PAIRS = {
    "bone": ("acoustics", {"density": 1000, "speed": 1500}, {"density": 1850, "speed": 2800}),
    "air": ("acoustics", {"density": 1000, "speed": 1500}, {"density": 1.2, "speed": 1000}),
    "rock": ("elastic", {"density": 2000, "vp": 2800, "vs": 1500}, {"density": 2600, "vp": 5000, "vs": 2900}),
    "sea": ("elastic", WATER, {"density": 2500, "vp": 3400, "vs": 1963}),
    "glass": ("maxwell", {"permittivity": 1}, {"permittivity": 3}),
    "mud": (
        "acoustics",
        {"density": 1000, "speed": 1500, "q": 200, "frequency": 4},
        {"density": 1600, "speed": 1700, "q": 12, "frequency": 4},
    ),
}


def scene(name):
    equation = PAIRS[name][0]
    pace = C0 / 2500 if equation == "maxwell" else 1
    source = {
        "acoustics": {"type": "monopole"},
        "elastic": {"type": "moment", "tensor": {"xx": 1, "yy": 1}},
        "maxwell": {"type": "dipole", "current": [1, 1, 0]},
    }[equation]
    return {
        "equation": equation,
        "boundaries": {"default": {"acoustics": "rigid", "elastic": "free", "maxwell": "pec"}[equation]},
        "sources": [source | {"position": [-300, 190], "signal": ricker(4 * pace)}],
        "receivers": [{"name": "a", "position": [300, 190]}, {"name": "b", "position": [100, -200]}],
        "time": {"end": 0.9 / pace},
        "output": {"receivers": {"rate": 100 * pace}},
    } | ({"polarization": "te"} if equation == "maxwell" else {})


def meshed(dg, name, slope):
    """The interface is at y = 30 + slope x."""
    corners = [(-480, -320), (480, -320), (480, 30 + 480 * slope), (-480, 30 - 480 * slope)]
    script = OCC + "".join(f"Point({i + 1}) = {{{x}, {y}, 0}};\n" for i, (x, y) in enumerate(corners))
    script += "".join(f"Line({i + 1}) = {{{i + 1}, {(i + 1) % 4 + 1}}};\n" for i in range(4))
    script += "Curve Loop(1) = {1:4};\nPlane Surface(1) = {1};\nRectangle(2) = {-480, -320, 0, 960, 640};\n"
    script += 'BooleanFragments{ Surface{:}; Delete; }{}\nMeshSize{:} = 80;\nPhysical Surface("below") = {1};\n'
    materials = {"default": PAIRS[name][1], "below": PAIRS[name][2]}
    script += 'Physical Surface("above") = {2};\n'
    return dg.run(
        scene(name) | {"order": 5, "mesh": {"file": dg.write("two.geo", script).name}, "materials": materials}
    )


def gridded(dg, name, slope, shape):
    _, above, below = PAIRS[name]
    x, y = np.meshgrid(np.arange(-480, 481, 2), np.arange(-321, 322, 2), indexing="ij")
    material = dict(above)
    with h5py.File(dg.folder / "model.h5", "w") as file:
        for key in (key for key in above if above[key] != below[key]):
            file[key] = np.where(y > 30 + slope * x, above[key], below[key]).astype(float)
            material[key] = {"file": "model.h5", "dataset": key, "origin": [-480, -321], "spacing": [2, 2]}
    mesh = box([480, 320], [12, 8], [-480, -320]) | {"shape": shape}
    return scene(name) | {"order": 4, "mesh": mesh, "materials": {"default": material}}


def worst_misfit(found, expected):
    field = next(name for name in ("p", "v", "E") if {name, name + "x"} & set(found.trace().dtype.names))
    values = (lambda run, at: run.trace(at)["p"]) if field == "p" else (lambda run, at: run.vector(at, field))
    return max(misfit(values(found, at), values(expected, at)) for at in "ab")


@pytest.mark.parametrize("shape", ["hex", "simplex"])
@pytest.mark.parametrize("slope", [0, 0.13])
@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.heavy
def test_a_grid_gives_what_the_meshed_interface_does(anywhere, name, slope, shape, record_property):
    long_test((slope == 0) != (shape == "hex") and name != "sea")
    error = worst_misfit(anywhere.run(gridded(anywhere, name, slope, shape)), meshed(anywhere, name, slope))
    record_property("misfit", error)
    assert error < 0.02


@pytest.mark.parametrize(("name", "error"), [("bone", 0.005), ("rock", 0.01), ("sea", 0.01)])
@pytest.mark.heavy
def test_accuracy_refines_for_a_jump(dg, name, error, record_property):
    _, above, below = PAIRS[name]
    case = scene(name) | {"accuracy": {"error": error}, "mesh": {"box": {"min": [-480, -320], "max": [480, 320]}}}
    case["materials"] = {"default": {key: f"y > 30 + 0.13 * x ? {above[key]} : {below[key]}" for key in above}}
    record_property("misfit", found := worst_misfit(dg.run(case), meshed(dg, name, 0.13)))
    assert found < error


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_fine_layers_are_backuss_medium(anywhere, shape):
    """They are slanted, and a twentieth of an element thick."""
    _, soft, hard = PAIRS["rock"]
    layers = {key: f"sin((0.6 * x + 0.8 * y) * pi / 4) > 0 ? {soft[key]} : {hard[key]}" for key in soft}
    density, vp, vs = (np.array([soft[key], hard[key]], float) for key in ("density", "vp", "vs"))
    modulus, shear = density * vp**2, density * vs**2
    c33, c44, ratio = 1 / np.mean(1 / modulus), 1 / np.mean(1 / shear), np.mean(1 - 2 * shear / modulus)
    c11 = np.mean(4 * shear * (1 - shear / modulus)) + ratio**2 * c33
    delta = ((ratio * c33 + c44) ** 2 - (c33 - c44) ** 2) / (2 * c33 * (c33 - c44))
    backus = {"density": density.mean(), "vp": np.sqrt(c33 / density.mean()), "vs": np.sqrt(c44 / density.mean())}
    backus["thomsen"] = {"epsilon": (c11 / c33 - 1) / 2, "delta": delta, "axis": [0.6, 0.8]}
    case = scene("rock") | {"order": 4, "mesh": box([480, 320], [10, 7], [-480, -320]) | {"shape": shape}}
    case["time"] = {"end": 0.75}
    case["sources"] = [{"type": "force", "position": [-300, 190], "force": [1, 1], "signal": ricker(4)}]
    found, expected = (anywhere.run(case | {"materials": {"default": each}}) for each in (layers, backus))
    assert worst_misfit(found, expected) < 0.02


@pytest.mark.parametrize(("name", "shape"), [("sea", "hex"), ("sea", "simplex"), ("bone", "hex"), ("rock", "simplex")])
@pytest.mark.heavy
def test_a_slanted_interface_in_3d_rings_as_the_meshed_one(anywhere, name, shape, record_property):
    long_test(shape == "simplex")
    equation, above, below = PAIRS[name]
    script = OCC + "Box(1) = {0, 0, 0, 300, 300, 300};\nBox(2) = {-300, -300, -600, 900, 900, 600};\n"
    script += "Rotate {{1, -2, 0}, {0, 0, 0}, Atan(Sqrt(0.05))} { Volume{2}; }\nTranslate {0, 0, 110} { Volume{2}; }\n"
    script += "BooleanIntersection(3) = { Volume{1}; }{ Volume{2}; Delete; };\n"
    script += "BooleanFragments{ Volume{1, 3}; Delete; }{}\nMeshSize{:} = 130;\n"
    script += 'Physical Volume("below") = {3};\nPhysical Volume("above") = {4};\n'
    case = scene(name) | {"order": 4}
    case["sources"][0] |= {"position": [210, 200, 250], "signal": ricker(3)}
    case["sources"][0] |= {"tensor": {"xx": 1, "yy": 1, "zz": 1}} if equation == "elastic" else {}
    case["receivers"] = [{"name": "a", "position": [20, 30, 240]}, {"name": "b", "position": [60, 40, 30]}]
    expected = anywhere.run(
        case
        | {"mesh": {"file": anywhere.write("cube.geo", script).name}, "materials": {"above": above, "below": below}}
    )
    material = {key: f"z > 110 + 0.2 * x + 0.1 * y ? {above[key]} : {below[key]}" for key in above}
    found = anywhere.run(
        case | {"mesh": box([300] * 3, [3, 3, 5]) | {"shape": shape}, "materials": {"default": material}}
    )
    assert found.summary["measure"] == pytest.approx(300**3, rel=1e-12)
    record_property("misfit", error := worst_misfit(found, expected))
    assert error < 0.02


@pytest.mark.parametrize(("name", "shape"), [("sea", "hex"), ("rock", "simplex"), ("bone", "hex")])
@pytest.mark.heavy
def test_a_grid_need_not_cover_the_pml_and_nothing_grows(anywhere, name, shape):
    long_test(name != "bone")
    case = gridded(anywhere, name, 0.13, shape) | {"order": 3, "pml": {"thickness": 160}, "precision": "single"}
    case["mesh"] = box([640, 480], [8, 6], [-640, -480]) | {"shape": shape}
    case |= {"initial": noise(PAIRS[name][0]), "time": {"end": 30}, "output": {}, "boundaries": {}}
    assert_no_growth(anywhere.run(case))


@pytest.mark.parametrize("name", ["sea", "mud"])
def test_a_resumed_run_keeps_its_mesh_and_its_averages(anywhere, name):
    case = gridded(anywhere, name, 0.13, "hex") | {"order": 2}
    case["sources"][0]["signal"] = ricker(2)
    stop_a_few_times(anywhere, case, 1)
    assert_same_results(resume(anywhere, case), anywhere.run(case))


@pytest.mark.parametrize("axis", "xy")
def test_layers_conduct_less_across_than_along(dg, axis):
    material = {"permittivity": "sin(120 * pi * x) > 0 ? 9 : 1", "conductivity": "sin(120 * pi * x) > 0 ? 4e-3 : 0"}
    case = {"equation": "maxwell", "polarization": "te", "order": 2, "materials": {"default": material}}
    case |= {"mesh": box([1, 1], [1, 1]) | {"shape": "hex"}, "initial": {f"E{axis}": "1"}, "time": {"end": 2e-8}}
    case["boundaries"] = {f"{each}min": {"type": "periodic", "with": f"{each}max"} for each in "xy"}
    energy, rate = dg.run(case).energy, {"x": 1.8 * 2e-3 / 81, "y": 2e-3 / 5}[axis] / EPS0
    assert np.log(energy[0] / energy[-1]) == pytest.approx(2 * rate * 2e-8, rel=0.01)


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_a_thin_lossy_layer_takes_its_toll(dg, shape):
    clear = duct("acoustics 2", FLUID, shape, time={"end": 7}, output={"receivers": {"rate": 20}})
    lossy = clear | {"materials": {"default": FLUID | {"attenuation": "abs(x - 1.82) < 0.02 ? 5 : 0"}}}
    found, expected = (
        np.exp(-2.6j * np.pi * t["t"]) @ t["p"] for t in (dg.run(each).trace("b") for each in (lossy, clear))
    )
    assert 20 * np.log10(abs(expected / found)) == pytest.approx(0.2, rel=0.1)


BODIES = {
    "layer": (
        "abs(y - 30 - 0.13 * x) < 4",
        "Rectangle(2) = {-900, -4 / Hypot(1, 0.13), 0, 1800, 8 / Hypot(1, 0.13)};\n"
        "Rotate {{0, 0, 1}, {0, 0, 0}, Atan(0.13)} { Surface{2}; }\nTranslate {0, 30, 0} { Surface{2}; }\n",
    ),
    "flat layer": ("abs(y - 2) < 3", "Rectangle(2) = {-900, -1, 0, 1800, 6};\n"),
    "pocket": ("(x - 13)^2 + (y - 47)^2 < 20^2", "Disk(2) = {13, 47, 0, 20};\n"),
    "shell": (
        "abs(sqrt((x - 13)^2 + (y + 7)^2) - 130) < 5",
        "Disk(5) = {13, -7, 0, 135};\nDisk(6) = {13, -7, 0, 125};\n"
        "BooleanDifference(2) = { Surface{5}; Delete; }{ Surface{6}; Delete; };\n",
    ),
    "hill": ("(x - 13)^2 + (y + 500)^2 < 400^2", "Disk(2) = {13, -500, 0, 400};\n"),
}


def meshed_body(dg, name, body):
    script = OCC + "Rectangle(1) = {-480, -320, 0, 960, 640};\n" + BODIES[body][1]
    script += "BooleanIntersection(3) = { Surface{1}; }{ Surface{2}; Delete; };\n"
    script += 'BooleanFragments{ Surface{1, 3}; Delete; }{}\nPhysical Surface("body") = {3};\n'
    script += 'rest[] = Surface{:};\nrest[] -= {3};\nPhysical Surface("rest") = {rest[]};\n'
    mesh = {"file": dg.write("body.geo", script).name, "size": 60, "order": 3}
    materials = {"rest": PAIRS[name][1], "body": PAIRS[name][2]}
    return dg.run(scene(name) | {"order": 5, "mesh": mesh, "materials": materials})


def with_body(name, body):
    _, rest, own = PAIRS[name]
    material = {key: f"{BODIES[body][0]} ? {own[key]} : {rest[key]}" for key in rest}
    return scene(name) | {"materials": {"default": material}}


def heard(run, name):
    """At both receivers together, since a layer leaves one of them next to nothing."""
    return np.concatenate([run.trace(at)["p"] if name == "air" else run.vector(at, "v").ravel() for at in "ab"])


@pytest.mark.parametrize("shape", ["hex", "simplex"])
@pytest.mark.parametrize("name", ["air", "sea"])
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.heavy
def test_a_body_that_is_thinner_than_the_elements_or_bends_within_them(dg, body, name, shape, record_property):
    long_test(name == "sea" or (shape == "hex") != (body in ("flat layer", "pocket", "hill")))
    mesh = box([480, 320], [12, 8], [-480, -320]) | {"shape": shape}
    found = dg.run(with_body(name, body) | {"order": 4, "mesh": mesh})
    record_property("misfit", error := misfit(heard(found, name), heard(meshed_body(dg, name, body), name)))
    assert error < 0.02


@pytest.mark.parametrize("body", ["layer", "pocket", "hill"])
@pytest.mark.heavy
def test_accuracy_refines_for_a_small_or_bent_body(dg, body, record_property):
    long_test(body != "pocket")
    mesh = {"box": {"min": [-480, -320], "max": [480, 320]}}
    found = dg.run(with_body("air", body) | {"accuracy": {"error": 0.005}, "mesh": mesh})
    record_property("misfit", error := misfit(heard(found, "air"), heard(meshed_body(dg, "air", body), "air")))
    assert error < 0.005


def test_layers_that_no_mesh_can_follow_are_refused(dg):
    case = duct("acoustics 2", {"density": "sin(3000 * x + 2000 * y) > 0 ? 100 : 1", "speed": 1})
    dg.refuses(case, "materials.default", "cannot be made to follow the jump")


@pytest.mark.heavy
def test_a_bubble_in_3d_is_found_within_an_element(dg, record_property):
    long_test()
    _, water, air = PAIRS["air"]
    case = scene("air") | {"order": 3, "time": {"end": 0.6}}
    case["sources"][0]["position"] = [210, 200, 250]
    case["receivers"] = [{"name": "a", "position": [20, 30, 240]}, {"name": "b", "position": [60, 40, 30]}]
    script = OCC + "Box(1) = {0, 0, 0, 300, 300, 300};\nSphere(2) = {140, 155, 145, 35};\n"
    script += "BooleanFragments{ Volume{:}; Delete; }{}\n"
    script += 'Physical Volume("air") = {2};\nPhysical Volume("water") = {3};\n'
    mesh = {"file": dg.write("bubble.geo", script).name, "size": {"air": 40, "water": 100}, "order": 2}
    expected = dg.run(case | {"mesh": mesh, "materials": {"air": air, "water": water}})
    material = {key: f"(x - 140)^2 + (y - 155)^2 + (z - 145)^2 < 35^2 ? {air[key]} : {water[key]}" for key in air}
    found = dg.run(case | {"mesh": box([300] * 3, [3] * 3) | {"shape": "hex"}, "materials": {"default": material}})
    record_property("misfit", error := worst_misfit(found, expected))
    assert error < 0.02
