"""CMTSOLUTION, SRF and STATIONS in, and seismograms and ground motion out."""

import dgwave
import exact
import layered
import numpy as np
import pyproj
import pytest
from driver import Result, assert_same_results, box, datasets_of, long_test, misfit
from seismic_files import ORIGIN, cmt_text, long_lat, srf_text, stations_text

ROCK = {"density": 2700, "vp": 6000, "vs": 3464}
MU = ROCK["density"] * ROCK["vs"] ** 2
MOMENT = 1e15 * np.array([[0.4, 1.0, -0.6], [1.0, -0.9, 0.3], [-0.6, 0.3, 0.5]])
STATIONS = {"CH.DAVOX": (1500, 900, 0.0), "G.01": (-1100, 1300, 250.0)}
WIDTH = 0.3 / (1.628 * np.sqrt(2))


def tensor_of(m):
    return {a + b: m["xyz".index(a), "xyz".index(b)] for a, b in ("xx", "yy", "zz", "xy", "xz", "yz")}


def typed(at, depth, m, signal):
    return {"type": "moment", "position": [*at, 500 - depth], "tensor": tensor_of(m), "signal": signal}


def quake(dg, *sources, **changes):
    """The surface lies 500 m up."""
    dg.write("STATIONS", stations_text(STATIONS))
    return {
        "equation": "elastic",
        "order": 5,
        "geography": ORIGIN,
        "mesh": box([2000, 2000, 500], [3, 3, 2], [-2000, -2000, -2200]) | {"shape": "hex"},
        "materials": {"default": ROCK},
        "boundaries": {"zmax": "free", "default": "absorbing"},
        "sources": list(sources),
        "receivers": [{"file": "STATIONS"}],
        "time": {"end": 1.3},
        "output": {"receivers": {"rate": 50}},
    } | changes


def velocities(result):
    return np.stack([result.vector(name, "v") for name in STATIONS])


def cmt(dg, text=None):
    dg.write("CMTSOLUTION", text or cmt_text(long_lat(100, -200), 1200, MOMENT, 0.25))
    return {"type": "cmt", "file": "CMTSOLUTION"}


def step(delay, width=WIDTH):
    return {"type": "step", "width": width, "delay": delay}


def test_a_cmtsolution_is_the_source_typed_by_hand(dg):
    found = dg.run(quake(dg, cmt(dg)))
    places = [{"name": name, "position": [x, y, 500 - burial]} for name, (x, y, burial) in STATIONS.items()]
    by_hand = quake(dg, typed((100, -200), 1200, MOMENT, step(0.25)), receivers=places, geography=None)
    assert misfit(velocities(found), velocities(dg.run(by_hand))) < 1e-4


def test_events_keep_their_own_times_and_durations(dg):
    second = cmt_text(long_lat(-300, 100), 900, -MOMENT.T[::-1, ::-1], 0.1, half=0.45, second=7.55)
    found = dg.run(quake(dg, cmt(dg, cmt_text(long_lat(100, -200), 1200, MOMENT, 0.25) + "\n" + second)))
    both = [
        typed((100, -200), 1200, MOMENT, step(0.25)),
        typed((-300, 100), 900, -MOMENT.T[::-1, ::-1], step(0.4, 1.5 * WIDTH)),
    ]
    assert misfit(velocities(found), velocities(dg.run(quake(dg, *both)))) < 1e-3


def slipping(at, depth, width, start, slip, **more):
    times = 0.004 * np.arange(round(12 * width / 0.004) + 1)
    rate = np.exp(-((times / width - 6) ** 2) / 2) / (width * np.sqrt(2 * np.pi))
    rates = [each * rate if each else [] for each in slip]
    return {"at": at, "depth": depth, "area": 1e4, "start": start, "dt": 0.004, "rates": rates} | more


def test_each_point_of_an_srf_has_its_own_slip_rate(anywhere, record_property):
    dg = anywhere
    one = slipping((100, -200), 1200, 0.12, 0, [2.0], strike=30, dip=60, rake=110)
    two = slipping((-300, 100), 900, 0.16, -0.1, [0, 1.5], strike=200, dip=35, rake=-20, vs=3000, density=2500)
    crack = slipping((0, 300), 1500, 0.14, 0.05, [0, 0, 0.7], strike=90, dip=90, rake=0)
    dg.write("rupture.srf", srf_text([one, two, crack]))
    found = dg.run(quake(dg, {"type": "srf", "file": "rupture.srf"}))

    def couple(point, moment, signal, turn=0):
        angles = {"strike": point["strike"], "dip": point["dip"], "rake": point["rake"] + turn}
        return {"type": "moment", "position": point["at"], "depth": point["depth"], "moment": moment} | angles | signal

    opening = 0.7e4 * np.diag([2700 * 6000**2 - 2 * MU, 2700 * 6000**2, 2700 * 6000**2 - 2 * MU])
    by_hand = [
        couple(one, 2e4 * MU, {"signal": step(0.72, 0.12)}),
        couple(two, 1.5e4 * 2500 * 3000**2, {"signal": step(0.86, 0.16)}, 90),
        typed((0, 300), 1500, opening, step(0.89, 0.14)),
    ]
    error = misfit(velocities(found), velocities(dg.run(quake(dg, *by_hand))))
    record_property("misfit", error)
    assert error < 1e-3


@pytest.mark.heavy
@pytest.mark.parametrize("kind", ["cmt", "srf"])
def test_files_and_a_table_of_layers_give_the_layered_solution(anywhere, kind, record_property):
    long_test(anywhere.device == "cpu")
    dg, width, far = anywhere, 0.2, {"XX.A": (3000, 2000, 0), "XX.B": (-2000, 3500, 0)}
    dg.write("crust.csv", "Depth (km);Vp (km/s);Vs (km/s);rho (g/cm3)\n0;4,0;2,0;2,6\n1;6,0;3,464;2,7\n")
    dg.write("a.srf", srf_text([slipping((0, 0), 2000, width, 0, [1.0], strike=0, dip=90, rake=0)], 1))
    m = MOMENT if kind == "cmt" else 1e4 * MU * np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    source = cmt(dg, cmt_text(long_lat(0, 0), 2000, m, 6 * width, width * 1.628 * np.sqrt(2)))
    layers = {"min": [-4000, -2500], "max": [5000, 5500], "top": 0, "regions": [{"name": "crust", "bottom": -4500}]}
    case = quake(dg, source if kind == "cmt" else {"type": "srf", "file": "a.srf"}, mesh={"layers": layers})
    case |= {"materials": {"crust": {"file": "crust.csv"}}, "accuracy": {}, "precision": "single", "time": {"end": 5}}
    case |= {"pml": {"thickness": 1500, "sides": ["xmin", "xmax", "ymin", "ymax", "zmin"]}}
    del case["order"]
    dg.write("STATIONS", stations_text(far))
    result = dg.run(case)
    flip = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
    solids = layered.Solid(2600, 4000, 2000), 1000, layered.Solid(2700, 6000, 3464)
    places, history = (
        [(y, x) for x, y, _ in far.values()],
        exact.Wavelet(width, 6 * width, -1, 1 / (np.sqrt(2 * np.pi) * width)),
    )
    expected = layered.layer_over_half_space(places, result.trace("XX.A")["t"], flip @ m @ flip, history, 2000, *solids)
    for number, name in enumerate(far):
        error = misfit(result.vector(name, "v"), expected[:, number] @ flip)
        record_property("misfit", error)
        assert error < 0.01


def test_seismograms_have_true_names_places_times_and_directions(dg):
    """UTM's north is 1.4 degrees off here, and the local projection's is not."""
    obspy = pytest.importorskip("obspy")
    output = {"receivers": {"fields": ["v", "uz"], "formats": ["mseed"], "rate": 1000}}
    x, y = pyproj.Proj("EPSG:32632")(7, 46)
    mesh = box([x + 2400, y + 2400, 500], [4, 4, 3], [x - 2400, y - 2400, -2800]) | {"shape": "hex"}
    slow = cmt(dg) | {"half_duration": 0.5}
    case = quake(dg, slow, output=output, mesh=mesh, geography={"crs": "EPSG:32632"}, time={"end": 1.1})
    utm = dg.run(case).directory
    assert sorted(file.name for file in (utm / "receivers").iterdir()) == ["stations.xml", "u.mseed", "v.mseed"]
    written, loaded = obspy.read(utm / "receivers" / "v.mseed").sort(), dgwave.to_obspy(dgwave.load(utm)).sort()
    assert [trace.id for trace in written] == [f"{name}..FX{axis}" for name in STATIONS for axis in "ENZ"]
    inventory = obspy.read_inventory(utm / "receivers" / "stations.xml")
    for one, other in zip(written, loaded, strict=True):
        assert (one.id, one.stats.npts, one.stats.sampling_rate) == (other.id, 1101, 1000)
        assert one.stats.starttime == other.stats.starttime == obspy.UTCDateTime(2024, 2, 29, 23, 59, 7.25)
        assert misfit(one.data, other.data) < 1e-6
        *place, burial = STATIONS[other.stats.receiver]
        for known in (inventory.get_coordinates(one.id), other.stats.coordinates):
            assert (known["longitude"], known["latitude"]) == pytest.approx(long_lat(*place), abs=1e-7)
            assert known["elevation"] == pytest.approx(500 - burial)

    # The same mesh, with the source and the traces turned by hand.
    north = -np.radians(pyproj.Proj("EPSG:32632").get_factors(*long_lat(100, -200)).meridian_convergence)
    turn = np.array([[np.cos(north), np.sin(north), 0], [-np.sin(north), np.cos(north), 0], [0, 0, 1]])
    at = pyproj.Proj("EPSG:32632")(*long_lat(100, -200))
    source = typed(at, 1200, turn @ MOMENT @ turn.T, step(0.25, WIDTH * 5 / 3))
    by_hand = dg.run(case | {"sources": [source], "output": {"receivers": {"rate": 1000}}})
    assert misfit(np.array([trace.data for trace in written[:3]]).T, by_hand.vector("CH.DAVOX", "v") @ turn) < 5e-4


@pytest.mark.parametrize("shape", ["hex", "simplex"])
def test_the_map_of_ground_motion_has_the_peaks_of_receivers(anywhere, shape):
    dg = anywhere
    output = {"ground_motion": {"spacing": 250}, "receivers": {"rate": 1000}}
    output["snapshots"] = {"every": 0.65, "surfaces": ["zmax"], "format": "vtu" if shape == "hex" else "vtkhdf"}
    case = quake(dg, cmt(dg), output=output, receivers=[{"name": "a", "position": [1250, 750], "depth": 0}])
    case["mesh"]["shape"], case["order"] = shape, 5 if shape == "hex" else 3
    if shape == "hex":
        case["mesh"]["box"]["cells"][2] = 3  # a receiver in the moment's own row is smoothed, and the map is not
    case["time"]["cfl"] = 0.5  # for the receivers' own interpolation between steps
    result = dg.run(case)
    run, v = dgwave.load(result.directory), result.vector("a", "v")
    here = run.sel(map_x=1250, map_y=750)
    for name, values in (("pgv", v), ("pga", np.gradient(v, 1e-3, axis=0))):
        assert float(here[name]) == pytest.approx(np.linalg.norm(values, axis=1).max(), rel=3e-3)
        assert float(here[name + "_horizontal"]) == pytest.approx(np.linalg.norm(values[:, :2], axis=1).max(), rel=3e-3)
    assert (float(here["map_longitude"]), float(here["map_latitude"])) == pytest.approx(long_lat(1250, 750))
    picture = dgwave.load_slice(result.directory, times=1.3, pixels=8)
    assert float(picture["vz"].sel(x=1250, y=750)[0]) == pytest.approx(v[-1, 2], rel=1e-6)
    if shape == "hex":
        assert "Ground motion" in dgwave.report(result.directory).read_text()


def test_chosen_fields_and_ground_motion_survive_a_restart_and_ranks(dg, mpi):
    output = {"ground_motion": None, "receivers": {"fields": ["vz", "sxx"], "formats": ["segy"], "rate": 50}}
    case = quake(dg, cmt(dg), output=output, order=3)
    whole = dg.run(case)
    assert sorted(file.name for file in (whole.directory / "receivers").iterdir()) == ["sxx.sgy", "vz.sgy"]
    words = ("run", dg.case(case), "--device", "cpu", "--output", "out", "--resume")
    for _ in range(4):
        dg.call(*words, "--set", "checkpoint.walltime=1e-3", status=75)
    dg.call(*words)
    resumed = Result(dg.folder / "out")
    assert resumed.summary["resumed_at_step"] > 0
    assert_same_results(resumed, whole)
    dg.launcher = ["mpirun", "-n", "2"]
    parted, expected = (datasets_of(each.directory / "results.h5") for each in (dg.run(case), whole))
    assert misfit(parted["ground_motion/pga"], expected["ground_motion/pga"]) < 1e-10


def test_stations_as_users_save_them(dg):
    case = quake(dg, cmt(dg), order=1, time={"end": 0.01})
    text = stations_text(STATIONS)
    expected = [[x, y, 500 - burial] for x, y, burial in STATIONS.values()]
    rows = "".join("{},{:.8f},{:.8f},{}\n".format(name, *long_lat(x, y), z) for name, (x, y, z) in STATIONS.items())
    for name, content in {
        "STATIONS": "\ufeffMy stations\r\nSTA NET LAT LON ELEV BUR\r\n\r\n"
        + text.replace("\n", "\r\n").replace(" ", "\t"),
        "sheet.csv": text.replace(" ", ";").replace(".", ","),
        "list.txt": "# a comment\n" + text.replace(" ", ", ") + "FAR, XX, 47, 8, 0, 0",
        "table.csv": "Name,Lon,Lat,Depth (m)\n" + rows,
    }.items():
        dg.write(name, content)
        found = datasets_of(dg.run(case | {"receivers": [{"file": name, "outside": "skip"}]}).directory / "results.h5")
        assert list(found["receivers/name"]) == [name.encode() for name in STATIONS]
        np.testing.assert_allclose(found["receivers/position"], expected, atol=0.01)
    dg.refuses(case | {"receivers": [{"file": "list.txt"}]}, "list.txt:4", "XX.FAR", "outside: skip")
    dg.refuses(case | {"geography": None}, "Add `geography`")
    dg.refuses(case | {"geography": {"crs": "EPSG:3857"} | ORIGIN}, "true metres")
    dg.refuses(case | {"geography": {"crs": "EPSG:0"}}, "geography.crs")


def test_damaged_files_are_refused_with_their_line(dg):
    event = cmt_text(long_lat(0, 0), 1200, MOMENT)
    for text, phrases in (
        (event[: event.index("Mrp")], ["CMTSOLUTION:11", "lacks `Mrp:`"]),
        (event[:-6], ["CMTSOLUTION:13", "cut short"]),
        (event.replace("Mtt:", "Mtt: x"), ["CMTSOLUTION:9", "one number"]),
        (event.replace("0.3000", "0.0"), ["half_duration"]),
        (cmt_text(long_lat(0, 0), 9000, MOMENT), ["line 1", "outside the mesh"]),
    ):
        dg.refuses(quake(dg, cmt(dg, text)), *phrases)
    lines = srf_text([slipping((0, 0), 900, 0.01, 0, [1.0], strike=0, dip=90, rake=0)] * 2).splitlines(True)
    for kept, phrases in (
        (lines[:-2], ["a.srf:20", "cut short"]),
        (lines[:9] + lines[10:], ["a.srf:14", "missing or spare"]),
        ([*lines[:7], lines[7].replace("100.00", "1.00"), *lines[8:]], ["cm/s"]),
        ([*lines[:5], "POINTS 1\n", *lines[6:]], ["a.srf:15", "too small"]),
    ):
        dg.write("a.srf", "".join(kept))
        dg.refuses(quake(dg, {"type": "srf", "file": "a.srf"}), *phrases)
    triangle = slipping((0, 0), 900, 1, 0, [], strike=0, dip=90, rake=0) | {"dt": 0.5, "rates": [[0, 1, 2, 1, 0]]}
    dg.write("a.srf", srf_text([triangle]))
    dg.refuses(quake(dg, {"type": "srf", "file": "a.srf"}, accuracy={}, time={"end": 4}), "accuracy.max_frequency")
    case = quake(dg, cmt(dg))
    dg.write("STATIONS", stations_text(STATIONS)[:-14])
    dg.refuses(case, "STATIONS:2", "6 entries")
