"""Elastic waves against exact solutions and published traces."""

import exact
import h5py
import layered
import numpy as np
import pytest
import yaml
from driver import ROOT, both_precisions, box, long_test, misfit, ricker, shared

RHO, VP, VS = 2500.0, 3000.0, 1700.0
ROCK = {"density": RHO, "vp": VP, "vs": VS}
SOURCE, SEAT = [-310, -220, -130], [420, 330, 300]
WAVELET = exact.ricker(1.6, 1.5 / 1.6)


# Fine around the source and the receiver; the echo from its wall comes after the run.
BALL = """SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 2600};
Field[1] = MathEval;
Field[1].F = "220 + 0.5 * Max(0, Sqrt(x*x + y*y + z*z) - 700)";
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
"""


def full_space(source, **changes):
    return {
        "equation": "elastic",
        "mesh": {"file": "ball.geo"},
        "materials": {"default": ROCK},
        "boundaries": {"default": "absorbing"},
        "sources": [{"position": SOURCE, "signal": ricker(1.6)} | source],
        "receivers": [{"name": "a", "position": SEAT}],
        "time": {"end": 2.1},
    } | changes


def small(source, dim=3, **changes):
    case = full_space(source, order=2, mesh=box([900] * dim, [3] * dim, [-900] * dim), time={"end": 1.3}) | changes
    case["receivers"] = [{"name": "a", "position": SEAT[:dim]}]
    if source["type"] == "fault":
        del case["sources"][0]["position"]
    elif "position" not in source:
        case["sources"][0]["position"] = SOURCE[:dim]
    return case


@pytest.mark.heavy
@both_precisions
def test_stokes_force(anywhere, precision, record_property):
    long_test(precision == "double")
    anywhere.write("ball.geo", BALL)
    result = anywhere.run(full_space({"type": "force", "force": [3e9, -5e9, 1e10]}, precision=precision))
    expected = exact.elastic_force(SEAT, result.trace()["t"], SOURCE, [3e9, -5e9, 1e10], WAVELET, RHO, VP, VS)
    record_property("misfit", misfit(result.vector("a", "v"), expected))
    assert misfit(result.vector("a", "v"), expected) < 0.01


@pytest.mark.heavy
@both_precisions
def test_stokes_moment(anywhere, precision, record_property):
    long_test(precision == "double")
    anywhere.write("ball.geo", BALL)
    tensor = 1e18 * np.array([[0.4, 1, -0.3], [1, -0.7, 0.6], [-0.3, 0.6, 0.2]])
    given = {a + b: tensor["xyz".index(a), "xyz".index(b)] for a, b in ("xx", "yy", "zz", "xy", "xz", "yz")}
    result = anywhere.run(full_space({"type": "moment", "tensor": given}, precision=precision))
    expected = exact.elastic_moment(SEAT, result.trace()["t"], SOURCE, tensor, WAVELET, RHO, VP, VS)
    record_property("misfit", misfit(result.vector("a", "v"), expected))
    assert misfit(result.vector("a", "v"), expected) < 0.01


def lambs_displacement(distance, times):
    """On the surface, with y up."""
    ground = layered.Solid(2000, 3200, 1847.5)
    return layered.lamb_2d(distance, 0, times, [0, 1], exact.ricker(10, 0.15), 50, ground, order=0) * [1, -1]


def loh1_velocity(receivers, times, width, lossy=False):
    moment = 1e18 * np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    step = exact.Wavelet(width, 6 * width, base=-1, scale=1 / (np.sqrt(2 * np.pi) * width))
    layer, base = layered.Solid(2600, 4000, 2000), layered.Solid(2700, 6000, 3464)
    if lossy:
        layer, base = layered.Solid(*layer[:3], 120, 40, 2.5), layered.Solid(*base[:3], 155.9, 69.3, 2.5)
    return layered.layer_over_half_space(receivers, times, moment, step, 2000, layer, 1000, base)


@pytest.mark.heavy
@both_precisions
def test_lambs_problem(anywhere, precision, record_property):
    long_test(anywhere.device == "cpu")  # test_attenuation.py has a small form
    result = anywhere.run(
        ROOT / "configs" / "lamb.yaml", "--set", f"precision={precision}", "--set", "output.snapshots=null"
    )
    assert result.process.stderr == ""
    for name, distance in (("near", 700), ("far", 1200)):
        found = misfit(result.vector(name, "u"), lambs_displacement(distance, result.trace(name)["t"]))
        record_property("misfit", found)
        assert found < 0.01


@pytest.mark.heavy
def test_the_layered_solutions_give_the_published_traces():
    lamb = np.stack([np.loadtxt(shared(f"reference/public/lamb2d/U{axis}_file_ascii")) for axis in "xz"], 1)
    assert misfit(lambs_displacement(700, 5e-4 * np.arange(1, 1501)), lamb[:1500]) < 1e-3
    prose = np.loadtxt(shared("reference/public/loh1/prose_gaussian_rate.csv"), delimiter=",", skiprows=1)[:600]
    assert misfit(loh1_velocity([[6000, 8000]], prose[:, 0], 0.06)[:, 0], prose[:, 1:]) < 0.05


SEA = """SetFactory("OpenCASCADE");
Rectangle(1) = {-1000, 0, 0, 2700, 1100};
Rectangle(2) = {-1000, -1600, 0, 2700, 1600};
BooleanFragments{ Surface{1, 2}; Delete; }{}
Physical Surface("water") = {1};
Physical Surface("rock") = {2};
"""


@pytest.mark.heavy
@both_precisions
def test_sea_floor(anywhere, precision, record_property):
    long_test(precision == "double" and anywhere.device == "cpu")
    anywhere.write("sea.geo", SEA)
    case = full_space(
        {"type": "moment", "position": [0, 200], "tensor": {"xx": 1e9, "yy": 1e9}, "signal": ricker(8)},
        precision=precision,
        order=5,
        mesh={"file": "sea.geo", "size": 70},
        materials={"water": {"density": 1020, "vp": 1500, "vs": 0}, "rock": {"density": 2500, "vp": 3400, "vs": 1963}},
        receivers=[{"name": "a", "position": [700, 150]}],
        time={"end": 0.95},
        output={"receivers": {"rate": 500}},
    )
    result = anywhere.run(case)
    trace, moment = result.trace(), exact.ricker(8, 1.5 / 8)
    # In a fluid, an explosion M s(t) is the volume velocity M s'(t) / (rho c^2).
    flow = exact.Wavelet(moment.width, moment.delay, moment.base + 1, moment.scale * 1e9 / (1020 * 1500**2))
    p, v = exact.monopole_2d([700, 150], trace["t"], [0, 200], flow, 1020, 1500)
    echo = layered.sea_floor_echo_2d(700, 150, trace["t"], flow, 200, 1020, 1500, layered.Solid(2500, 3400, 1963))
    worst = max(misfit(-trace["sxx"], p + echo[:, 0]), misfit(result.vector("a", "v"), v + echo[:, 1:] * [1, -1]))
    record_property("misfit", worst)
    assert worst < 0.01
    assert np.array_equal(trace["sxx"], trace["syy"])
    assert not trace["sxy"].any()


NEAR_LOH1 = """SetFactory("OpenCASCADE");
Box(1) = {-7000, -7000, -1000, 14000, 14000, 1000};
Box(2) = {-7000, -7000, -8000, 14000, 14000, 7000};
BooleanFragments{ Volume{1, 2}; Delete; }{}
Physical Volume("layer") = {1};
Physical Volume("half_space") = {2};
Physical Surface("surface") = Surface In BoundingBox{-9e3, -9e3, -1, 9e3, 9e3, 1};
Field[1] = MathEval;
Field[1].F = "400 + 0.4 * Sqrt(x^2 + y^2 + (z + 1800)^2)";
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
MeshSize{:} = 9e3;
"""


def loh1_misfits(result, width, lossy=False):
    with h5py.File(result.directory / "results.h5") as file:
        names, positions = file["receivers/name"].asstr()[:], file["receivers/position"][:, :2]
    expected = loh1_velocity(positions, result.trace(names[0])["t"], width, lossy) * [1, 1, -1]  # z is up
    return [misfit(result.vector(name, "v"), expected[:, i]) for i, name in enumerate(names)]


@pytest.mark.gpu
@pytest.mark.parametrize("example", ["loh1", "loh3"])
def test_a_layer_over_a_half_space(gpu, example, record_property):
    misfits = loh1_misfits(gpu.run(ROOT / "configs" / f"{example}.yaml"), 0.06, example == "loh3")
    record_property("misfits", misfits)
    assert max(misfits) < 0.01


@pytest.mark.gpu
def test_accuracy_meets_its_error_on_loh1(gpu, record_property):
    case = yaml.safe_load((ROOT / "configs" / "loh1.yaml").read_text())
    case |= {"accuracy": {}, "mesh": {"layers": case["mesh"]["layers"]}}
    case["receivers"] = [{"file": str(ROOT / "configs" / "loh1.csv")}]
    del case["order"]
    misfits = loh1_misfits(gpu.run(case), 0.06)
    record_property("misfits", misfits)
    assert max(misfits) < 0.01


@pytest.mark.heavy
@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_loh1_near_its_source_with_a_longer_signal(anywhere, shape, record_property):
    long_test(shape == "hex" and anywhere.device == "cpu")
    case = yaml.safe_load((ROOT / "configs" / "loh1.yaml").read_text())
    case |= {
        "order": 5,
        "receivers": [{"name": "r01", "position": [0, 693, 0]}, {"name": "r10", "position": [600, 800, 0]}],
        "time": {"end": 2.2},
    }
    if shape == "hex":
        case["mesh"]["layers"] |= {"min": [-1000, -1000], "max": [1400, 1400]}
        case["order"], case["pml"]["thickness"] = 7, 800
    else:
        del case["pml"]
        case["mesh"] = {"file": anywhere.write("near.geo", NEAR_LOH1).name}
        case["boundaries"] = {"surface": "free", "default": "absorbing"}
    case["sources"][0] |= {"moment": 1e18, "signal": {"type": "step", "width": 0.2}}
    misfits = loh1_misfits(anywhere.run(case), 0.2)
    record_property("misfits", misfits)
    assert max(misfits) < 0.02


@pytest.mark.parametrize(
    ("field", "stress", "speeds"), [("vx", "sxx", (VP, 4500)), ("vy", "sxy", (VS, 2000))], ids=["P", "S"]
)
@pytest.mark.heavy
def test_an_interface_between_unequal_solids(dg, field, stress, speeds):
    dg.write(
        "strip.geo",
        SEA.replace("-1000, 0, 0, 2700, 1100", "-3000, -8000, 0, 3000, 16000").replace(
            "-1000, -1600, 0, 2700, 1600", "0, -8000, 0, 3000, 16000"
        ),
    )
    pulse, impedance = "exp(-((x + 1400) / 230)^2 / 2)", RHO * speeds[0]
    initial = {stress: f"-{pulse}", field: f"{pulse} / {impedance}"}
    case = full_space(
        {}, sources=[], order=5, mesh={"file": "strip.geo", "size": 250}, initial=initial, time={"end": 1.25}
    )
    case["materials"] = {"water": ROCK, "rock": {"density": 3100, "vp": 4500, "vs": 2000}}
    case["receivers"] = [{"name": "before", "position": [-300, 10]}, {"name": "after", "position": [200, -20]}]
    result = dg.run(case)
    for receiver in case["receivers"]:
        trace, wavelet = result.trace(receiver["name"]), exact.gaussian(230 / speeds[0], 1400 / speeds[0])
        p, v = exact.interface(receiver["position"], trace["t"], wavelet, (RHO, speeds[0]), (3100, speeds[1]))
        assert max(misfit(-trace[stress], p), misfit(trace[field], v[:, 0])) < 1e-3


@pytest.mark.parametrize("axes", ["ned", "enu"])
@pytest.mark.heavy
def test_strike_dip_and_rake_follow_aki_and_richards(dg, axes):
    (s, s2, d, d2, r), (cs, cs2, cd, cd2, cr) = (f(np.radians([35, 70, 62, 124, -110])) for f in (np.sin, np.cos))
    ned = {
        "xx": -(d * cr * s2 + d2 * r * s * s),
        "xy": d * cr * cs2 + d2 * r * s2 / 2,
        "xz": -(cd * cr * cs + cd2 * r * s),
        "yy": d * cr * s2 - d2 * r * cs * cs,
        "yz": -(cd * cr * s - cd2 * r * cs),
        "zz": d2 * r,
    }
    tensor = ned if axes == "ned" else ned | {"xx": ned["yy"], "yy": ned["xx"], "xz": -ned["yz"], "yz": -ned["xz"]}
    angles = {"type": "moment", "strike": 35, "dip": 62, "rake": -110, "moment": 1} | (
        {"axes": "ned"} if axes == "ned" else {}
    )
    by_angles, by_components = (
        dg.run(small(source)).vector("a", "v") for source in (angles, {"type": "moment", "tensor": tensor})
    )
    assert misfit(by_angles, by_components) < 1e-12


@pytest.mark.parametrize("rows", [3, 150])
def test_a_fault_is_the_sum_of_its_points(anywhere, rows):
    table = np.random.default_rng(1).uniform(
        [-500, -500, -500, 0, 0, 0, -180, 1e15], [0, 0, 0, 0.6, 90, 90, 0, 2e15], (rows, 8)
    )
    anywhere.write(
        "f.csv", "x,y,z,delay,strike,dip,rake,moment\n" + "".join(",".join(map(str, row)) + "\n" for row in table)
    )
    fault = small({"type": "fault", "file": "f.csv"}, time={"end": 2})
    points = [
        {"type": "moment", "position": [x, y, z], "strike": strike, "dip": dip, "rake": rake, "moment": moment}
        | {"signal": ricker(1.6) | {"delay": 1.5 / 1.6 + delay}}
        for x, y, z, delay, strike, dip, rake, moment in table
    ]
    assert (
        misfit(anywhere.run(fault).vector("a", "v"), anywhere.run(fault | {"sources": points}).vector("a", "v")) < 1e-4
    )


def test_a_moment_is_of_fourth_order_in_time(dg):
    case = small({"type": "moment", "tensor": {"xy": 1}}, 2, output={"receivers": {"rate": 50, "displacement": True}})
    u = [dg.run(case, "--set", f"time.cfl={cfl}").vector("a", "u") for cfl in (0.25, 0.125, 0.01)]
    assert np.log2(misfit(u[0], u[2]) / misfit(u[1], u[2])) > 3.7


def test_stress_is_stored_in_vtks_order(dg):
    names = ["sxx", "syy", "szz", "sxy", "syz", "sxz"]
    case = small({"type": "force", "force": [0, 0, 0]}, initial={name: str(i + 1) for i, name in enumerate(names)})
    result = dg.run(case | {"output": {"snapshots": {"every": 9, "format": "vtkhdf"}}})
    assert result.trace().dtype.names == ("t", "vx", "vy", "vz", "sxx", "syy", "szz", "sxy", "sxz", "syz")
    with h5py.File(result.directory / "fields.vtkhdf") as file:
        assert np.allclose(file["VTKHDF/PointData/stress"], np.arange(1, 7))


def test_mistakes(dg):
    shear = {"type": "moment", "tensor": {"xy": 1}}
    for key, value in (("vs", 2600), ("vs", -1), ("vp", 0), ("density", 0)):
        dg.refuses(small(shear, materials={"default": ROCK | {key: value}}), f"materials.default.{key}")
    dg.refuses(small(shear, materials={"default": ROCK | {"vs": 0}}), "sources.0", "lies in a fluid")
    dg.refuses(small(shear | {"strike": 0}), "either `tensor`")
    dg.refuses(small({"type": "moment", "strike": 0, "dip": 30}), "all of")
    dg.refuses(small({"type": "moment", "tensor": {"xz": 1}}, 2), "plane strain")
    for table, phrase in [
        ("x,y,delay,xx,yy,xy\n0,0,0,1,1,0\n5000,0,0,1,1,0\n", "the source on line 3"),
        ("x,y,xx,yy,xy\n0,0,1,1,0\n", "columns delay, x, y, xx, yy, xy"),
    ]:
        dg.write("f.csv", table)
        dg.refuses(small({"type": "fault", "file": "f.csv"}, 2), "sources.0.file", phrase)


def test_a_slow_moment_on_small_elements_is_not_taken_for_growth(dg):
    """Its signal starts a little above zero, and for many steps that jump is most of the energy."""
    moment = {"type": "moment", "position": [0.4, 0.07], "tensor": {"xx": 1}, "signal": ricker(0.1)}
    case = {
        "equation": "elastic",
        "order": 8,
        "mesh": box([1, 0.07], [4, 1]),
        "materials": {"default": {"density": 2, "vp": 1.8, "vs": 1}},
        "boundaries": {"default": "free"},
        "sources": [moment],
        "time": {"end": 0.5},
    }
    assert dg.run(case).summary["status"] == "completed"
