"""Geometry and media that the tests of curved and open domains share."""

import numpy as np
from exact import C0

PHYSICS = ["acoustics 2", "acoustics 3", "tm 2", "te 2", "maxwell 3", "elastic 2", "elastic 3"]
OCC = 'SetFactory("OpenCASCADE");\n'


def medium(physics):
    """The start of a case, and the speed of its slowest wave."""
    kind = physics.split()[0]
    if kind == "acoustics":
        return {"materials": {"default": {"density": 2, "speed": 1}}}, 1
    if kind == "elastic":
        return {"equation": kind, "materials": {"default": {"density": 2, "vp": 1.8, "vs": 1}}}, 1
    return {"equation": "maxwell", "materials": {"default": {}}} | ({"polarization": "te"} if kind == "te" else {}), C0


def ball(dg, dim, size, order):
    """Of radius 1."""
    shape = "Sphere(1) = {0, 0, 0, 1};" if dim == 3 else "Disk(1) = {0, 0, 0, 1};"
    dg.write("ball.geo", f"{OCC}{shape}\nMeshSize{{ PointsOf{{ Surface{{:}}; }} }} = 9;\n")
    return {"file": "ball.geo", "size": size, "order": order}


def block(dg, half, size):
    """An unstructured mesh of the box with these half widths."""
    low = [-each for each in half] + [0] * (3 - len(half))
    numbers = ", ".join(map(str, low + [2 * each for each in half]))
    name = "block" + "_".join(map(str, half)) + ".geo"
    shape = "Box" if len(half) == 3 else "Rectangle"
    dg.write(name, f"{OCC}{shape}(1) = {{{numbers}}};\nMeshSize{{ PointsOf{{ Surface{{:}}; }} }} = 99;\n")
    return {"file": name, "size": size}


def refined(dg, half, size, finest, spot=(0.2, 0.1, 0.05), growth=0.6):
    """As `block`, with elements that shrink towards one spot."""
    mesh = block(dg, half, size)
    distance = " + ".join(f"({axis} - ({at}))^2" for axis, at in zip("xyz"[: len(half)], spot, strict=False))
    field = f'Field[1] = MathEval;\nField[1].F = "{finest} + {growth} * Sqrt({distance})";\nBackground Field = 1;\n'
    dg.write("refined.geo", (dg.folder / mesh["file"]).read_text() + field + "Mesh.MeshSizeExtendFromBoundary = 0;\n")
    return mesh | {"file": "refined.geo"}


def scene(dg, dim, radius, huygens, half, size, order, solid=False):
    """A round `body` with its `skin`, and a square `huygens` surface around it, in a box of `air`."""

    def cube(number, edge):
        if dim == 3:
            return f"Box({number}) = {{{-edge}, {-edge}, {-edge}, {2 * edge}, {2 * edge}, {2 * edge}}};\n"
        return f"Rectangle({number}) = {{{-edge}, {-edge}, 0, {2 * edge}, {2 * edge}}};\n"

    def within(kind, edge):
        return f"{kind} In BoundingBox{{{', '.join([str(-1.01 * edge)] * 3 + [str(1.01 * edge)] * 3)}}}"

    region, face = ("Volume", "Surface") if dim == 3 else ("Surface", "Curve")
    dg.write(
        "scene.geo",
        f"{OCC}{'Sphere' if dim == 3 else 'Disk'}(1) = {{0, 0, 0, {radius}}};\n{cube(2, huygens)}{cube(3, half)}"
        f"BooleanFragments{{ {region}{{1, 2, 3}}; Delete; }}{{}}\n"
        f"body() = {within(region, radius)};\nair() = {region}{{:}};\nair() -= body();\n"
        f"skin() = {within(face, radius)};\nhuygens() = {within(face, huygens)};\nhuygens() -= skin();\n"
        + (f'Physical {region}("body") = {{body()}};\n' if solid else f"Delete{{ {region}{{body()}}; }}\n")
        + f'Physical {region}("air") = {{air()}};\nPhysical {face}("skin") = {{skin()}};\n'
        f'Physical {face}("huygens") = {{huygens()}};\nMeshSize{{ PointsOf{{ Surface{{:}}; }} }} = 99;\n',
    )
    return {"file": "scene.geo", "size": size, "order": order}


def cavity(physics, waves):
    """A mode of the unit box, and the speed that sets its pace. In the shapes, s and c stand for sin and cos."""
    kind, dim = physics.split()[0], int(physics[-1])
    if kind == "acoustics":
        case, speed, wall, shapes = (
            {"materials": {"default": {"density": 2, "speed": 1}}},
            1,
            "rigid",
            {"p": "ccc"[:dim]},
        )
    elif kind == "elastic":
        solid = {"density": 2, "vp": 1.8, "vs": 1}
        case, speed, wall, shapes = (
            {"equation": kind, "materials": {"default": solid}},
            1,
            "free",
            {"vx": "cs", "vy": "-sc"},
        )
    else:
        case, speed, wall = {"equation": "maxwell", "materials": {"default": {}}}, C0, "pec"
        case |= {"polarization": "te"} if kind == "te" else {}
        shapes = {"tm": {"Ez": "ss"}, "te": {"Hz": "cc"}, "maxwell": {"Ex": "css", "Ey": "-scs"}}[kind]
    initial = {}
    for field, shape in shapes.items():
        letters = shape.lstrip("-")
        factors = [f"{'sin' if letter == 's' else 'cos'}({waves}*pi*{'xyz'[i]})" for i, letter in enumerate(letters)]
        initial[field] = ("-" if shape[0] == "-" else "") + "*".join(factors)
    exact = {field: f"{shape} * cos({speed * waves}*pi*sqrt({len(letters)})*t)" for field, shape in initial.items()}
    return case | {"boundaries": {"default": wall}, "initial": initial, "exact": exact}, speed


def round_mode(physics):
    """A mode of the unit disk or ball, for a third of a radius of travel."""
    kind, dim = physics.split()[0], int(physics[-1])
    case, speed = medium(physics)
    k = 4.493409457909064 if dim == 3 else 2.404825557695773 if kind == "tm" else 3.8317059702075125
    a = f"({k} * sqrt(x^2 + y^2 + z^2 + 1e-300))"
    series = f"1/3 - {a}^2/30 + {a}^4/840 - {a}^6/45360 + {a}^8/3991680"
    even = f"j0({a})" if dim == 2 else f"sin({a}) / {a}"
    odd = f"j1({a}) / {a}" if dim == 2 else f"({a} < 0.1 ? {series} : (sin({a}) - {a} * cos({a})) / {a}^3)"
    wall, initial = {
        "acoustics": ("rigid", {"p": even}),
        "tm": ("pec", {"Ez": even}),
        "te": ("pec", {"Hz": even}),
        "maxwell": ("pec", {"Ex": f"-y * {odd}", "Ey": f"x * {odd}"}),
        "elastic": ("fixed", {"vx": f"-y * {odd}", "vy": f"x * {odd}"}),
    }[kind]
    exact = {field: f"{shape} * cos({k * speed} * t)" for field, shape in initial.items()}
    return case | {"boundaries": {"default": wall}, "initial": initial, "exact": exact, "time": {"end": 0.3 / speed}}


def strip(dg, half, size):
    """An unstructured box whose sides but those of x are in periodic pairs; with its boundaries."""
    mesh, dim = block(dg, half, size), len(half)
    face, script, pairs = "Surface" if dim == 3 else "Curve", "", {}
    for axis in range(dim):
        name = "xyz"[axis]
        for end, sign in (("min", -1), ("max", 1)):
            low, high = [-99] * 3, [99] * 3
            low[axis], high[axis] = sign * half[axis] - 1e-3, sign * half[axis] + 1e-3
            script += f"{name}{end}() = {face} In BoundingBox{{{str(low + high)[1:-1]}}};\n"
            script += f'Physical {face}("{name}{end}") = {{{name}{end}()}};\n'
        if axis > 0:
            shift = str([2 * half[axis] * (each == axis) for each in range(3)])[1:-1]
            script += f"Periodic {face}{{{name}max()}} = {{{name}min()}} Translate{{{shift}}};\n"
            pairs[f"{name}min"] = {"type": "periodic", "with": f"{name}max"}
    script += f'Physical {"Volume" if dim == 3 else "Surface"}("all") = {{1}};\n'
    dg.write("strip.geo", (dg.folder / mesh["file"]).read_text() + script)
    return {"mesh": mesh | {"file": "strip.geo"}, "boundaries": pairs}


def strata(dg, half, size, cuts):
    """A rectangle in layers m0, m1 ... from below."""
    ys, script = [-half[1], *cuts, half[1]], OCC
    for i in range(len(ys) - 1):
        script += f"Rectangle({i + 1}) = {{{-half[0]}, {ys[i]}, 0, {2 * half[0]}, {ys[i + 1] - ys[i]}}};\n"
    script += "BooleanFragments{ Surface{:}; Delete; }{}\nMeshSize{ PointsOf{ Surface{:}; } } = 99;\n"
    dg.write("strata.geo", script + "".join(f'Physical Surface("m{i}") = {{{i + 1}}};\n' for i in range(len(ys) - 1)))
    return {"file": "strata.geo", "size": size}


def point_source(physics, position, frequency):
    kind, dim = physics.split()[0], int(physics[-1])
    strength = {
        "acoustics": {"type": "monopole"},
        "elastic": {"type": "force", "force": [1, 1, 0.5][:dim]},
        "tm": {"type": "dipole", "current": [0, 0, 1]},
    }.get(kind, {"type": "dipole", "current": [1, 1, 0]})
    return strength | {"position": position, "signal": {"type": "ricker", "frequency": frequency}}


def noise(physics):
    """Initial fields that hold every mode."""
    names = {"acoustics": ["p"], "tm": ["Ez"], "te": ["Hz"], "maxwell": ["Ex", "Ez"], "elastic": ["vx", "vy"]}
    return {
        name: f"sin({1000 * number}*x*x + 7000*y*y + 3000*x*y + 5000*z*z*x)"
        for number, name in enumerate(names[physics.split()[0]], 1)
    }


def far_field(result):
    return np.genfromtxt(result.directory / "far_field.csv", delimiter=",", names=True)


def decibels_apart(found, expected, floor=1e-2):
    """Away from the nulls, which are `floor` of the peak and less."""
    return abs(10 * np.log10(found / expected))[expected > floor * expected.max()].max()


def assert_no_growth(result):
    """Static fields may stay."""
    quarters = np.array_split(result.energy, 4)
    assert quarters[3].max() <= quarters[1].max() * (1 + 1e-3) + 1e-10 * result.energy.max()
