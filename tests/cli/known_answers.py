"""Cases with known answers that leave sizes and orders out. Each gives the case, and a run's largest error."""

import functools
import itertools

import exact
import layered
import numpy as np
import yaml
from driver import AIR, RHO, ROOT, C, misfit, ricker
from exact import C0, MU0
from shapes import OCC, PHYSICS, ball, block, cavity, far_field, medium, round_mode, scene, strata


def unsized(mesh):
    return {"file": mesh["file"]}


def worst(result, case, field, expected):
    """`expected` takes a position and the times."""
    return max(
        misfit(found, expected(receiver["position"], result.trace(receiver["name"])["t"]))
        for receiver in case["receivers"]
        for found in [
            result.trace(receiver["name"])[field] if field[-1] != "*" else result.vector(receiver["name"], field[:-1])
        ]
    )


def seats(*positions):
    return [{"name": f"r{i}", "position": list(at)} for i, at in enumerate(positions)]


def shoebox(dg, dim, frequency, end, seat=(1.8, 1.33, 1.1), structured=False):
    size, source = [2.4, 2.0, 1.6][:dim], [0.71, 0.83, 0.57][:dim]
    corners = ", ".join(map(str, [0, 0, 0, *size]))
    dg.write("room.geo", f"{OCC}{'Box' if dim == 3 else 'Rectangle'}(1) = {{{corners}}};\n")
    case = {
        "mesh": {"box": {"min": [0] * dim, "max": size}} if structured else {"file": "room.geo"},
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": source, "signal": ricker(frequency)}],
        "receivers": seats(seat[:dim], [2.3, 0.2, 1.5][:dim]),
        "time": {"end": end},
        "output": {"receivers": {"rate": 12 * frequency}},
    }
    pulse = exact.ricker(frequency, 1.5 / frequency)

    @functools.cache
    def images(x, t):
        return exact.shoebox(x, np.array(t), source, pulse, size, RHO, C)

    return case, lambda run: max(
        worst(run, case, field, lambda x, t, i=i: images(tuple(x), tuple(t))[i]) for i, field in enumerate(("p", "v*"))
    )


def final_error(result):
    return result.summary["error"]["relative_l2"]


def box_mode(dg, physics, waves, periods):
    dim = int(physics[-1])
    case, speed = cavity(physics, waves)
    shape = "Box(1) = {0, 0, 0, 1, 1, 1};" if dim == 3 else "Rectangle(1) = {0, 0, 0, 1, 1};"
    dg.write("unit.geo", f"{OCC}{shape}\nMeshSize{{:}} = 9;\n")
    period = 2 / (speed * waves * np.sqrt(2 if physics == "elastic 3" else dim))
    return case | {"mesh": {"file": "unit.geo"}, "time": {"end": periods * period}}, final_error


def ball_mode(dg, physics):
    case = round_mode(physics)
    rate = float(next(iter(case["exact"].values())).rsplit("cos(", 1)[1].split()[0])
    mesh = unsized(ball(dg, int(physics[-1]), 1, 1))
    return case | {"mesh": mesh, "time": {"end": 5 * 2 * np.pi / rate}}, final_error


def two_fluids(dg):
    pulse, water = "exp(-((x + 3) / 0.5)^2 / 2)", (1000.0, 1500.0)
    case = dg.duct() | {
        "mesh": {"file": "duct.geo"},
        "materials": {"left": AIR, "right": {"density": water[0], "speed": water[1]}},
        "boundaries": {"default": "rigid", "ends": "absorbing"},
        "initial": {"p": pulse, "vx": f"{pulse} / {RHO * C}"},
        "time": {"end": 0.02},
    }
    wavelet = exact.gaussian(0.5 / C, 3 / C)
    return case, lambda run: worst(run, case, "p", lambda x, t: exact.interface(x, t, wavelet, (RHO, C), water)[0])


def piston(dg):
    case = {
        "mesh": {"box": {"min": [0, 0], "max": [30, 1]}},
        "materials": {"default": AIR},
        "boundaries": {"default": "rigid", "xmin": {"type": "velocity", "signal": ricker(400)}, "xmax": "absorbing"},
        "receivers": seats([28, 0.3]),
        "time": {"end": 0.1},
    }
    pulse = exact.ricker(400, 1.5 / 400)
    return case, lambda run: worst(run, case, "p", lambda x, t: RHO * C * pulse(t - x[0] / C))


def line_in_a_pml(dg):
    source, pulse = [-0.31, -0.22], exact.ricker(2, 0.75)
    case = medium("acoustics 2")[0] | {
        "mesh": unsized(block(dg, [2.5, 2.5], 1)),
        "pml": {"thickness": 1.2},
        "sources": [{"type": "monopole", "position": source, "signal": ricker(2)}],
        "receivers": seats([0.72, 0.63]),
        "time": {"end": 3.5},
    }
    return case, lambda run: worst(run, case, "p", lambda x, t: exact.monopole_2d(x, t, source, pulse, 2, 1)[0])


def hertz(dg):
    """In a metal cube, whose walls mirror the dipole."""
    source, current, pulse = np.array([-0.31, -0.22, -0.13]), np.array([0.3, -0.5, 1]), exact.ricker(2e8, 7.5e-9)
    case = medium("maxwell 3")[0] | {
        "mesh": unsized(block(dg, [1, 1, 1], 1)),
        "boundaries": {"default": "pec"},
        "sources": [{"type": "dipole", "position": list(source), "current": list(current), "signal": ricker(2e8)}],
        "receivers": seats([0.72, 0.63, 0.5]),
        "time": {"end": 2e-8},
    }

    def electric(x, t):
        images = [(2 * np.array(n), (-1.0) ** np.array(n)) for n in itertools.product(range(-3, 4), repeat=3)]
        return sum(
            exact.hertzian_dipole(x, t, at + flip * source, flip.prod() * flip * current, pulse)[0]
            for at, flip in images
        )

    return case, lambda run: worst(run, case, "E*", electric)


def stokes(dg, kind):
    """In a ball whose echo comes after the run."""
    source, pulse, force = [-0.31, -0.22, -0.13], exact.ricker(1, 1.2), [0.3, -0.5, 1]
    tensor = np.array([[0.4, 1, -0.3], [1, -0.7, 0.6], [-0.3, 0.6, 0.2]])
    components = {a + b: tensor["xyz".index(a), "xyz".index(b)] for a, b in ("xx", "yy", "zz", "xy", "xz", "yz")}
    strength = {"force": force} if kind == "force" else {"tensor": components}
    solution = exact.elastic_force if kind == "force" else exact.elastic_moment
    case = medium("elastic 3")[0] | {
        "precision": "single",
        "mesh": unsized(block(dg, [2.7] * 3, 1)),
        "boundaries": {"default": "absorbing"},
        "sources": [{"type": kind, "position": source, "signal": ricker(1) | {"delay": 1.2}} | strength],
        "receivers": seats([0.42, 0.33, 0.3]),
        "time": {"end": 3},
    }
    given = force if kind == "force" else tensor
    return case, lambda run: worst(run, case, "v*", lambda x, t: solution(x, t, source, given, pulse, 2, 1.8, 1))


def lamb(dg):
    case = yaml.safe_load((ROOT / "configs" / "lamb.yaml").read_text())
    del case["order"], case["mesh"]["box"]["cells"]
    case["output"] = {"receivers": {"rate": 200}}
    ground, pulse = layered.Solid(2000, 3200, 1847.5), exact.ricker(10, 0.15)

    @functools.cache
    def expected(distance, times):
        return layered.lamb_2d(distance, 0, np.array(times), [0, 1], pulse, 50, ground, order=1) * [1, -1]

    return case, lambda run: worst(run, case, "v*", lambda x, t: expected(x[0], tuple(t)))


def sea_floor(dg):
    water, rock = (1020, 1500), layered.Solid(2500, 3400, 1963)
    case = {
        "equation": "elastic",
        "mesh": unsized(strata(dg, [14, 14], 1, [0])) | {"scale": 100},
        "materials": {"m1": {"density": 1020, "vp": 1500, "vs": 0}, "m0": {"density": 2500, "vp": 3400, "vs": 1963}},
        "boundaries": {"default": "absorbing"},
        "sources": [{"type": "moment", "position": [-350, 200], "tensor": {"xx": 1, "yy": 1}, "signal": ricker(8)}],
        "receivers": seats([350, 150]),
        "time": {"end": 0.85},
        "output": {"receivers": {"rate": 200}},
    }
    moment = exact.ricker(8, 1.5 / 8)
    flow = exact.Wavelet(moment.width, moment.delay, moment.base + 1, moment.scale / (1020 * 1500**2))

    @functools.cache
    def pressure(times):
        t = np.array(times)
        direct = exact.monopole_2d([700, 150], t, [0, 200], flow, *water)[0]
        return direct + layered.sea_floor_echo_2d(700, 150, t, flow, 200, *water, rock)[:, 0]

    return case, lambda run: worst(run, case, "sxx", lambda _, t: -pressure(tuple(t)))


def sea_floor_in_layers(dg):
    case, error_of = sea_floor(dg)
    regions = [{"name": "m1", "bottom": 0}, {"name": "m0", "bottom": -1400}]
    return case | {"mesh": {"layers": {"min": [-1400], "max": [1400], "top": 1400, "regions": regions}}}, error_of


def cylinder(dg):
    wave = {"type": "plane_wave", "direction": [1, 0], "origin": [0, 0], "signal": ricker(0.6) | {"delay": 3}}
    case = medium("acoustics 2")[0] | {
        "mesh": unsized(scene(dg, 2, 0.5, 0.8, 2.6, 1, 1)),
        "pml": {"thickness": 1.3},
        "boundaries": {"skin": "rigid"},
        "sources": [wave],
        "time": {"end": 14},
        "output": {"far_field": {"surface": "huygens", "frequencies": [1.2]}},
    }

    def error(run):
        found = far_field(run)
        series = exact.rigid_cylinder_scattered(2.4 * np.pi, 0.5, np.inf, np.radians(found["phi"]))
        return misfit(found["re"] + 1j * found["im"], series)

    return case, error


def corner(dg):
    """In the shadow of a wedge, against a far finer run."""
    wedge = "Point(11) = {2, 2, 0}; Point(12) = {4, 2.6, 0}; Point(13) = {4, 2.8, 0};\n"
    wedge += "Line(11) = {11, 12}; Line(12) = {12, 13}; Line(13) = {13, 11};\n"
    wedge += "Curve Loop(11) = {11:13}; Plane Surface(2) = {11};\n"
    cut = "BooleanDifference{ Surface{1}; Delete; }{ Surface{2}; Delete; }\n"
    dg.write("wedge.geo", f"{OCC}Rectangle(1) = {{0, 0, 0, 4, 4}};\n{wedge}{cut}MeshSize{{:}} = 9;\n")
    case = medium("acoustics 2")[0] | {
        "mesh": {"file": "wedge.geo"},
        "boundaries": {"default": "rigid"},
        "sources": [{"type": "monopole", "position": [3.1, 0.9], "signal": ricker(0.5)}],
        "receivers": seats([1.7, 3.3]),
        "time": {"end": 8},
        "output": {"receivers": {"rate": 5}},
    }
    mesh = case["mesh"] | {"size": 0.5, "refine": [{"position": [2, 2], "size": 0.004}]}
    fine = dg.run(case | {"order": 5, "mesh": mesh}).trace("r0")["p"]
    return case, lambda run: misfit(run.trace("r0")["p"], fine)


def beside_a_fine_run(dg, case, fine, field):
    case = case | {"receivers": seats(case["receivers"]), "output": {"receivers": {"rate": 200 / case["time"]["end"]}}}
    expected = dg.run(case | fine).trace("r0")[field]
    return case, lambda run: misfit(run.trace("r0")[field], expected)


def plate(dg):
    """Its bending waves are six times slower than its S waves."""
    corners = {"min": [0, 0], "max": [10, 0.1]}
    case = medium("elastic 2")[0] | {"mesh": {"box": corners}, "boundaries": {"default": "free"}, "time": {"end": 50}}
    case |= {"sources": [{"type": "force", "position": [2, 0.1], "force": [0, 1], "signal": ricker(0.1)}]}
    fine = {"order": 7, "mesh": {"box": corners | {"cells": [25, 1]}}}
    return beside_a_fine_run(dg, case | {"receivers": [7, 0.1]}, fine, "vy")


def ringing_corner(dg):
    notch = "Rectangle(2) = {2, 2, 0, 2, 2};\nBooleanDifference{ Surface{1}; Delete; }{ Surface{2}; Delete; }\n"
    dg.write("l.geo", f"{OCC}Rectangle(1) = {{0, 0, 0, 4, 4}};\n{notch}")
    case = medium("acoustics 2")[0] | {
        "mesh": {"file": "l.geo"},
        "boundaries": {"default": "soft"},
        "time": {"end": 60},
    }
    case |= {"sources": [{"type": "monopole", "position": [3.3, 1.1], "signal": ricker(0.12)}], "receivers": [1, 3]}
    fine = {"order": 4, "mesh": {"file": "l.geo", "refine": [{"position": [2, 2], "size": 0.01}]}}
    return beside_a_fine_run(dg, case, fine, "p")


def weak_tone(dg):
    pulse = (
        "(1 - 2 * (pi * (t - 1.5))^2) * exp(-(pi * (t - 1.5))^2) + 0.02 * sin(12 * pi * t) * exp(-((t - 1.5) / 0.5)^2)"
    )
    corners = {"min": [0, 0], "max": [1.5, 1.2]}
    case = medium("acoustics 2")[0] | {
        "mesh": {"box": corners},
        "boundaries": {"default": "rigid"},
        "time": {"end": 3.5},
    }
    case["sources"] = [{"type": "monopole", "position": [0.3, 0.3], "signal": {"type": "expression", "value": pulse}}]
    fine = {"order": 8, "mesh": {"box": corners | {"cells": [18, 14]}}, "time": {"end": 3.5, "cfl": 0.5}}
    return beside_a_fine_run(dg, case | {"receivers": [1.2, 0.9]}, fine, "p")


def graded(dg):
    """With an impedance that does not vary, a pulse keeps its shape in time."""
    slowness = "(1 + 0.4 * sin(2 * x))"
    case = {
        "equation": "maxwell",
        "mesh": unsized(block(dg, [4, 0.5], 1)),
        "materials": {"default": {"permittivity": slowness, "permeability": slowness}},
        "boundaries": {"default": "pmc"},
        "receivers": seats([1.3, 0.1]),
        "time": {"end": 5 / C0},
    }
    shape = "exp(-((x - 0.2 * cos(2 * x) + 2.5) / 0.2)^2 / 2)"
    case["initial"], pulse = {"Ez": shape, "Hy": f"-{shape} / {MU0 * C0}"}, exact.gaussian(0.2 / C0, 2.5 / C0)
    return case, lambda run: worst(run, case, "Ez", lambda x, t: pulse(t - (x[0] - 0.2 * np.cos(2 * x[0])) / C0))


def given(case, **values):
    return functools.partial(case, **values)


KNOWN_ANSWERS = {
    "shoebox 2": given(shoebox, dim=2, frequency=400, end=0.03),
    "shoebox 2, long": given(shoebox, dim=2, frequency=200, end=0.2),
    "shoebox 2, near": given(shoebox, dim=2, frequency=130, end=0.03, seat=(0.76, 0.86)),
    "shoebox 2, box": given(shoebox, dim=2, frequency=400, end=0.03, structured=True),
    "shoebox 3": given(shoebox, dim=3, frequency=200, end=0.03),
    "shoebox 3, near": given(shoebox, dim=3, frequency=130, end=0.03, seat=(0.86, 0.9, 0.62)),
    "shoebox 3, box": given(shoebox, dim=3, frequency=200, end=0.03, structured=True),
    **{f"mode {each}": given(box_mode, physics=each, waves=6 if each[-1] == "2" else 3, periods=5) for each in PHYSICS},
    **{f"ball {each}": given(ball_mode, physics=each) for each in PHYSICS},
    **{kind: given(stokes, kind=kind) for kind in ("force", "moment")},
    **{
        each.__name__: each
        for each in (line_in_a_pml, hertz, two_fluids, piston, lamb, sea_floor, cylinder, corner, graded)
    },
    **{each.__name__: each for each in (plate, ringing_corner, weak_tone, sea_floor_in_layers)},
}
