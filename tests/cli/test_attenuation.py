"""Media with memory: attenuation and dispersion, against their laws."""

import exact
import h5py
import laws
import layered
import numpy as np
import pytest
from driver import assert_same_results, both_precisions, box, long_test, misfit, ricker
from exact import C0, EPS0
from shapes import assert_no_growth, ball, noise, point_source, refined
from test_ranks import on_ranks
from test_restart import resume, stop_a_few_times

FLUID, SOLID = {"density": 2, "speed": 1, "frequency": 1.3}, {"density": 2, "vp": 2, "vs": 1, "frequency": 1.3}
# In units in which light takes a second for a metre.
DEBYE = {"permittivity": 1.2, "debye": [{"strength": 0.3, "time": 0.1 / C0}]}
ALLOY = {
    "drude": [{"frequency": 0.3 * C0, "damping": 0.2 * C0}],
    "lorentz": [{"strength": 0.3, "frequency": 3 * C0, "damping": 0.5 * C0}],
}
LOSSY = {
    "acoustics": FLUID | {"attenuation": 1.5, "power": 1.3},
    "elastic": SOLID | {"qp": 40, "qs": 25},
    "tm": ALLOY | DEBYE,
    "te": {"permittivity": 1.2, "loss_tangent": 0.05, "frequency": C0},
    "maxwell": ALLOY | DEBYE,
}


def case_for(physics, material):
    kind = physics.split()[0]
    equation = {"equation": kind if kind in ("acoustics", "elastic") else "maxwell"}
    return equation | {"materials": {"default": material}} | ({"polarization": "te"} if kind == "te" else {})


def speed_of(physics):
    return 1 if physics.split()[0] in ("acoustics", "elastic") else C0


def duct(physics, material, shape="hex", length=3, **changes):
    """So narrow that a point source sends only plane waves along it, into a PML."""
    dim, speed = int(physics[-1]), speed_of(physics)
    cells = round((length + 2.4) / (0.3 if shape == "hex" else 0.2))
    middle = [0.07, 0.11][: dim - 1]
    return (
        case_for(physics, material)
        | {
            "order": 7 if shape == "hex" else 5,
            "mesh": box([length + 1.2, 0.2, 0.2][:dim], [cells, 1, 1][:dim], [-1.2, 0, 0][:dim]) | {"shape": shape},
            "boundaries": {f"{axis}min": {"type": "periodic", "with": f"{axis}max"} for axis in "yz"[: dim - 1]},
            "pml": {"thickness": 0.9},
            "sources": [point_source(physics, [0.01, *middle], speed)],
            "receivers": [{"name": name, "position": [x, *middle]} for name, x in (("a", 1), ("b", length))],
            "time": {"end": 16 / speed},
        }
        | changes
    )


def assert_gamma(result, field, law, speed=1, length=3, frequencies=(0.4, 0.7, 1, 1.5, 2)):
    f = speed * np.array(frequencies)
    a, b = (np.exp(-2j * np.pi * np.outer(f, t["t"])) @ t[field] for t in map(result.trace, "ab"))
    expected = law(f)
    error = np.log(a / b * np.exp(-expected * (length - 1))) / (length - 1)
    assert abs(error.real / expected.real).max() < 0.01
    assert abs(error.imag / expected.imag).max() < (3e-4 if (expected.real < 0.1 * expected.imag).all() else 0.01)


@pytest.mark.parametrize(
    ("law", "shape"),
    [({"attenuation": 1.5, "power": power}, "hex") for power in (0.5, 1, 1.5, 2)] + [({"q": 12}, "simplex")],
    ids=str,
)
def test_plane_waves_in_a_fluid(anywhere, law, shape):
    result = anywhere.run(duct("acoustics 2", FLUID | law, shape))
    assert_gamma(result, "p", lambda f: laws.fluid_gamma(FLUID | law, f))
    trace = result.trace("b")

    def sheet(f):
        gamma = laws.fluid_gamma(FLUID | law, f)
        return 2j * np.pi * f * 2 / gamma / 0.4 * np.exp(-2.99 * gamma)

    assert misfit(trace["p"], exact.filtered(exact.ricker(1, 1.5), sheet, trace["t"])) < 5e-3


@pytest.mark.parametrize(
    ("dim", "shape", "precision"), [(2, "simplex", "single"), (2, "hex", "double"), (3, "hex", "double")]
)
@pytest.mark.heavy
def test_plane_waves_in_a_solid(anywhere, dim, shape, precision):
    long_test(dim == 3)
    result = anywhere.run(duct(f"elastic {dim}", LOSSY["elastic"], shape, precision=precision, time={"end": 10}))
    for field, speed, q in (("vx", 2, 40), ("vy", 1, 25)):
        assert_gamma(result, field, lambda f, c=speed, q=q: 2j * np.pi * f / laws.constant_q_speed(c, q, 1.3, f))


@pytest.mark.parametrize(
    ("physics", "material", "field"),
    [("tm 2", ALLOY | DEBYE | {"conductivity": 1e-3}, "Ez"), ("te 2", LOSSY["te"], "Ey")],
    ids=["poles", "tangent"],
)
def test_plane_waves_in_a_dielectric(anywhere, physics, material, field):
    result = anywhere.run(duct(physics, material, time={"end": 25 / C0}))
    assert_gamma(result, field, lambda f: laws.dielectric_gamma(material, f), C0)


STIFF = {
    "debye": {"debye": [{"strength": 0.5, "time": 1e-3 / C0}]},
    "lorentz": DEBYE | {"lorentz": [{"strength": 0.2, "frequency": 300 * C0, "damping": 100 * C0}]},
    "drude": {"drude": [{"frequency": 30 * C0, "damping": 1e4 * C0}]},
}


@pytest.mark.parametrize("name", STIFF)
@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_stiff_poles_leave_the_step_as_it_is(dg, name, shape):
    result = dg.run(duct("tm 2", STIFF[name], shape, time={"end": 25 / C0}))
    assert_gamma(result, "Ez", lambda f: laws.dielectric_gamma(STIFF[name], f), C0)
    assert result.summary["time_step"] > 0.8 * dg.check(duct("tm 2", {}, shape))["time_step"]


def test_a_resolved_conductor_leaves_the_step_as_it_is(anywhere):
    """Sea water at a low frequency, where the fields diffuse."""
    material, slow = {"conductivity": 3e3 * C0 * EPS0}, 1e-4 * C0
    case = duct("tm 2", material, pml=None, time={"end": 12 / slow})
    case["boundaries"]["default"] = "pec"
    case["sources"][0]["signal"] = ricker(slow)
    case["mesh"] = box([10, 0.2], [10, 1], [-6, 0]) | {"shape": "hex"}
    result = anywhere.run(case)
    assert_gamma(result, "Ez", lambda f: laws.dielectric_gamma(material, f), slow, frequencies=(0.5, 1, 1.5))
    assert result.summary["steps"] < 0.01 * 12 / slow / anywhere.check(duct("tm 2", {}))["time_step"]


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_a_loss_that_varies(anywhere, shape):
    """The attenuation of a grid, which need not cover the PML, adds up along the way."""
    with h5py.File(anywhere.folder / "loss.h5", "w") as file:
        file["loss"] = 0.3 + 0.3 * np.arange(5)[:, None] - 0.3 * 0.3
    grid = {"file": "loss.h5", "dataset": "loss", "origin": [-0.3, 0], "spacing": [1, 1]}
    result = anywhere.run(duct("acoustics 2", FLUID | {"attenuation": grid}, shape))

    def law(f):
        # The pressure also goes with the root of the impedance.
        a, mean, b = (laws.fluid_gamma(FLUID | {"attenuation": each}, f) for each in (0.6, 0.9, 1.2))
        return mean + np.log(b / a) / 4

    assert_gamma(result, "p", law, frequencies=(1, 1.5, 2))


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_a_plasma_that_thickens_turns_waves_back(anywhere, shape):
    """Where the squared plasma frequency rises linearly, the field is Airy's function."""
    plasma = {"drude": [{"frequency": f"{C0} * sqrt(max(x, 0))", "damping": 0.05 * C0}]}
    case = duct("tm 2", plasma, shape, 4.2, pml={"thickness": 0.9, "sides": ["xmin"]}, time={"end": 40 / C0})
    case["boundaries"]["xmax"] = "pec"
    case["receivers"][1]["position"][0] = 0.6
    f = np.array([0.8, 1.1])
    a, b = (np.exp(-2j * np.pi * C0 * np.outer(f, t["t"])) @ t["Ez"] for t in map(anywhere.run(case).trace, "ab"))
    turning = f**2 - 0.05j * f
    airy = [exact.special.airy(((2 * np.pi * f) ** 2 / turning) ** (1 / 3) * (x - turning))[0] for x in (1, 0.6)]
    assert abs(a / b / (airy[0] / airy[1]) - 1).max() < 2e-3


@pytest.mark.parametrize(("shape", "varies"), [("hex", False), ("simplex", True)])
def test_a_moment_keeps_its_size_in_a_lossy_solid(anywhere, shape, varies):
    """It is a pair of forces, whatever the moduli around it."""
    material = SOLID | {"qp": 12, "qs": "8 + x" if varies else 8}
    case = duct("elastic 2", material, shape, time={"end": 7}, output={"receivers": {"rate": 20}})
    moment = {"type": "moment", "position": [0.1, 0.07], "tensor": {"xx": 1, "xy": 2}, "signal": ricker(1)}
    couple = [
        {
            "type": "force",
            "position": [0.1 + side * 1e-3, 0.07],
            "force": [side * 500, side * 1000],
            "signal": ricker(1),
        }
        for side in (-1, 1)
    ]
    found, expected = (anywhere.run(case | {"sources": each}).vector("b", "v") for each in ([moment], couple))
    assert misfit(found, expected) < 2e-3


@pytest.mark.heavy
def test_lambs_problem_with_q(anywhere, record_property):
    solid = layered.Solid(2000, 3200, 1847.5, 40, 20, 10)
    case = {
        "equation": "elastic",
        "accuracy": {},
        "mesh": {"box": {"min": [-400, -500], "max": [1100, 0]}},
        "materials": {"domain": {"density": 2000, "vp": 3200, "vs": 1847.5, "qp": 40, "qs": 20, "frequency": 10}},
        "boundaries": {"ymax": "free"},
        "pml": {"thickness": 300, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [{"type": "force", "position": [0, -50], "force": [0, -1], "signal": ricker(10)}],
        "receivers": [{"name": "a", "position": [700, 0]}],
        "time": {"end": 0.8},
        "output": {"receivers": {"rate": 300}},
    }
    result = anywhere.run(case)
    expected = layered.lamb_2d(700, 0, result.trace()["t"], (0, 1), exact.ricker(10, 0.15), 50, solid) * [1, -1]
    record_property("misfit", found := misfit(result.vector("a", "v"), expected))
    assert found < 0.01


def open_case(dg, physics, **changes):
    """With local steps, two orders, a PML, and a medium that varies."""
    material, speed = dict(LOSSY[physics.split()[0]]), speed_of(physics)
    name = next(name for name in ("attenuation", "qs", "loss_tangent", "permittivity") if name in material)
    material[name] = f"{material[name]} * (1 + 0.1 * sin(3 * x))"
    dim = int(physics[-1])
    return (
        case_for(physics, material)
        | {
            "order": 2,
            "mesh": refined(dg, [1, 0.8, 0.5][:dim], 0.25 * (dim - 1), 0.02 * (dim - 1) ** 2),
            "boundaries": {"default": "absorbing"},
            "pml": {"thickness": 0.5, "sides": ["xmax"]},
            "sources": [point_source(physics, [0.1, 0.2, 0][:dim], 0.4 * speed)],
            "receivers": [{"name": "a", "position": [-0.5, 0.3, 0.1][:dim]}],
            "time": {"end": 6 / speed, "local": "on"},
            "output": {"receivers": {"rate": 10 * speed}},
        }
        | changes
    )


@pytest.mark.parametrize("physics", ["acoustics 2", "elastic 2", "tm 2"])
@pytest.mark.heavy
def test_local_steps_and_a_restart(anywhere, physics):
    case = open_case(anywhere, physics)
    whole, field = anywhere.run(case), {"acoustics": "p", "elastic": "vx", "tm": "Ez"}[physics[:-2]]
    assert len(whole.summary["levels"]) > 1
    assert misfit(whole.trace()[field], anywhere.run(case, "--set", "time.local=off").trace()[field]) < 2e-3
    stop_a_few_times(anywhere, case, 2)
    assert_same_results(resume(anywhere, case), whole)


@pytest.mark.usefixtures("mpi")
@pytest.mark.heavy
def test_two_ranks_give_what_one_does(dg):
    case = open_case(dg, "elastic 2", time={"end": 1.5, "local": "on"})
    case["sources"] = [{"type": "moment", "position": [0.1, 0.2], "tensor": {"xy": 1}, "signal": ricker(0.4)}]
    expected = dg.run(case).vector("a", "v")
    assert misfit(on_ranks(dg, 2).run(case).vector("a", "v"), expected) < 1e-12


@pytest.mark.parametrize("steps", [1000, 1_000_000])
@pytest.mark.parametrize("physics", ["acoustics 2", "elastic 2", "te 2", "tm 2"])
@pytest.mark.heavy
def test_noise_never_grows(anywhere, physics, steps):
    """In a curved cavity, and then with a PML."""
    long_test(steps > 1000)
    case = open_case(anywhere, physics, precision="single", sources=[], initial=noise(physics), output={})
    closed = {"acoustics 2": "rigid", "elastic 2": "free"}.get(physics, "pec")
    for changes in ({"mesh": ball(anywhere, 2, 0.6, 2), "pml": None, "boundaries": {"default": closed}}, {}):
        case_now = case | changes | {"time": {"end": 1e-9, "local": "off"}}
        case_now["mesh"] = changes.get("mesh", box([1, 1], [4, 3], [-1, -1]) | {"shape": "hex"})
        step = anywhere.check(case_now, "--set", f"time.end={100 / speed_of(physics)}")["time_step"]
        assert_no_growth(anywhere.run(case_now, "--set", f"time.end={steps * step}"))


@both_precisions
def test_a_plasma_without_collisions_rings_for_ever(anywhere, precision):
    case = case_for("te 2", {"drude": {"frequency": C0}}) | {"precision": precision, "order": 2}
    case |= {"mesh": box([1, 1], [2, 2]), "initial": {"Ex": "1"}, "time": {"end": 3 / C0, "step": 0.02 / C0}}
    case |= {"boundaries": {"default": "pec", "ymin": "pmc", "ymax": "pmc"}}
    trace = anywhere.run(case | {"receivers": [{"name": "a", "position": [0.3, 0.4]}]}).trace()
    assert misfit(trace["Ex"], np.cos(2 * np.pi * C0 * trace["t"])) < 1e-4


def test_check_shows_the_fit_with_the_fewest_poles(dg):
    case = duct("elastic 2", LOSSY["elastic"])
    (fit,) = dg.check(case)["media"]
    assert fit["key"] == "materials.default"
    assert fit["frequency"][0] < 0.15 < 2.4 < fit["frequency"][-1]
    np.testing.assert_allclose(fit["qs"]["fit"], 25, rtol=0.01)
    np.testing.assert_allclose(fit["qp"]["fit"], 40, rtol=0.01)
    np.testing.assert_allclose(fit["vs"]["fit"], fit["vs"]["target"], rtol=1e-4)
    (loose,) = dg.check(case | {"loss_fit": {"from": 0.5, "attenuation": 0.05, "speed": 1e-3}})["media"]
    assert loose["poles"] == 2 < fit["poles"] <= 5
    assert f"a passive fit with {fit['poles']} poles" in dg.call("check", dg.case(case)).stdout


INDEX = {400: (1.47, 1.95), 500: (0.97, 1.87), 600: (0.25, 2.98), 700: (0.13, 4.06)}
TABLES = {
    "plain": "wavelength (nm),n,k\n" + "".join(f"{at},{n},{k}\n" for at, (n, k) in INDEX.items()),
    "stacked": "wl,n\r\n"
    + "".join(f"{at / 1000},{n}\r\n" for at, (n, _) in INDEX.items())
    + "\r\nwl,k\r\n"
    + "".join(f"{at / 1000},{k}\r\n" for at, (_, k) in INDEX.items()),
    "energy": "Gold\n\nK;Energy (eV);N\n"
    + "".join(f"{k};{1239.841984 / at};{n}\n".replace(".", ",") for at, (n, k) in INDEX.items()),
    "permittivity": "Frequency [THz]\treal\timag\n"
    + "".join(f"{C0 / at / 1e3}\t{n * n - k * k}\t{2 * n * k}\n" for at, (n, k) in INDEX.items()),
}


def test_tables_as_users_download_them(dg):
    case = case_for("tm 2", {"file": "gold.csv"}) | {"mesh": box([1e-7] * 2, [2, 2]), "time": {"end": 1e-15}}
    case |= {"boundaries": {"default": "pec"}, "loss_fit": {"from": C0 / 700e-9, "to": C0 / 600e-9}}
    for text in TABLES.values():
        dg.write("gold.csv", text)
        (fit,) = dg.check(case)["media"]
        np.testing.assert_allclose([fit["n"]["target"][0], fit["k"]["target"][-1]], [0.13, 2.98], rtol=1e-5)
    dg.write("gold.csv", TABLES["plain"].replace(" (nm)", ""))
    dg.refuses(case, "materials.default.file", "Check the table's units")
    dg.write("gold.csv", TABLES["plain"].replace("2.98", "-2.98"))
    dg.refuses(case, "materials.default.file", "would give energy")


@pytest.mark.parametrize(
    ("physics", "material", "key", "phrase"),
    [
        ("acoustics 2", {"density": 1, "speed": 1, "q": 30}, "frequency", "`q` needs it"),
        ("acoustics 2", FLUID | {"q": 30, "attenuation": 1}, "q", "either"),
        ("acoustics 2", FLUID | {"attenuation": -1}, "attenuation", "between"),
        ("acoustics 2", FLUID | {"attenuation": "x"}, "attenuation", "zero or more"),
        ("elastic 3", SOLID | {"qp": 200, "qs": 40}, "qp", "at most 120"),
        ("tm 2", {"debye": [{"strength": -1, "time": 1}]}, "debye.0.strength", "between"),
        ("tm 2", {"drude": [{"frequency": 1, "damping": -1}]}, "drude.0.damping", "between"),
    ],
)
def test_mistakes(dg, physics, material, key, phrase):
    dg.refuses(duct(physics, material), f"materials.default.{key}", phrase)


def test_a_band_that_misses_the_signal_is_refused(dg):
    dg.refuses(duct("acoustics 2", LOSSY["acoustics"], loss_fit={"from": 1e3, "to": 5e3}), "loss_fit", "misses")
