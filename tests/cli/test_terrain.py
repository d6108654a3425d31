"""Elevation models, the sea, and velocity models in longitude and latitude."""

import json
import subprocess

import numpy as np
import pyproj
import pytest
import yaml
from driver import PROGRAM, ROOT, datasets_of, long_test, misfit
from seismic_files import LOCAL, ORIGIN, write_geotiff, write_netcdf

ROCK = {"density": 2450, "vp": 4600, "vs": 2600}
HILL = "300 + 0.05 * x + 400 * exp(-((x - 300)^2 + (y + 200)^2) / 1.5e6)"
PLACES = [(300, -200), (-1400, 900), (1500, 1300)]


def hill(x, y):
    return 300 + 0.05 * x + 400 * np.exp(-((x - 300) ** 2 + (y + 200) ** 2) / 1.5e6)


def land(top, size=700, reach=2000, **changes):
    layers = {"min": [-reach] * 2, "max": [reach] * 2, "top": top, "regions": [{"name": "rock", "bottom": -2000}]}
    moment = {"tensor": {"xy": 1e15, "xz": 6e14}, "signal": {"type": "step", "width": 0.17}}
    return {
        "equation": "elastic",
        "order": 3,
        "geography": ORIGIN,
        "mesh": {"layers": layers, "size": size},
        "materials": {"rock": ROCK},
        "boundaries": {"zmax": "free", "default": "fixed"},
        "sources": [{"type": "moment", "position": [-500, -600, -900]} | moment],
        "receivers": [{"name": f"r{i}", "position": place, "depth": 0} for i, place in enumerate(PLACES)],
        "time": {"end": 1e-3},
        "output": {"receivers": {"rate": 40}},
    } | changes


def heights_of(dg, case):
    return datasets_of(dg.run(case).directory / "results.h5")["receivers/position"][:, -1]


def test_elevation_models_put_the_terrain_where_it_is(dg):
    lon, lat = 6.9 + 5e-4 * np.arange(330), 46.05 - 5e-4 * np.arange(200)
    heights = hill(*LOCAL(*np.meshgrid(lon, lat)))
    holed = heights.astype("f4")
    holed[0, 0] = -9999
    write_geotiff(
        dg.folder / "tiles.tif", holed, lon[0], lat[0], 5e-4, 4326, nodata=-9999, tile=(32, 48), compression="zlib"
    )
    utm = pyproj.Proj("EPSG:32632")
    west, north = np.add(utm(7, 46), [-3000, 3000])
    metric = hill(*LOCAL(*utm(*np.meshgrid(west + 40 * np.arange(150), north - 40 * np.arange(150)), inverse=True)))
    write_geotiff(
        dg.folder / "utm.TIF", metric.round().astype(">i2"), west, north, 40, 32632, points=True, rowsperstrip=7
    )
    axes = {"lat": (lat[::-1], {"units": "degrees_north"}), "lon": (lon + 360, {"units": "degrees_east"})}
    write_netcdf(dg.folder / "dem.nc", axes, {"elevation": (heights[::-1] / 1e3, {"units": "km"})})
    expected = hill(*np.transpose(PLACES))
    for name in ("tiles.tif", "utm.TIF", "dem.nc"):
        np.testing.assert_allclose(heights_of(dg, land({"file": name})), expected, atol=0.7)
    smoothed = heights_of(dg, land({"file": "dem.nc", "smoothing": 300}))[0]
    assert smoothed == pytest.approx(315 + 400 * 1.5e6 / (1.5e6 + 2 * 300**2), abs=0.5)

    dg.refuses(land({"file": "dem.nc"}, reach=7000), "mesh.layers.top.file", "only from")
    dg.refuses(land({"file": "tiles.tif"}, geography=None), "Add `geography`")
    holed[90:110, 190:210] = -9999
    write_geotiff(dg.folder / "holed.tif", holed, lon[0], lat[0], 5e-4, 4326, nodata=-9999)
    dg.refuses(land({"file": "holed.tif"}), "gap")
    dg.write("cut.tif", (dg.folder / "utm.TIF").read_bytes()[:20000])
    dg.refuses(land({"file": "cut.tif"}), "cut short", "row")


@pytest.mark.parametrize("west", [-180, 0])
def test_a_global_bathymetry_is_continuous_across_its_seam(dg, west):
    lon, lat = west + np.arange(0.01, 360, 0.02), np.linspace(45.9, 46.1, 5)
    depths = -300 - 2000 * np.sin(np.radians(lon - west))[None] * 100 + 0 * lat[:, None]
    write_netcdf(dg.folder / "all.nc", {"lat": (lat, {}), "lon": (lon, {})}, {"z": (depths, {"positive": "down"})})
    found = heights_of(dg, land({"file": "all.nc"}, geography=ORIGIN | {"longitude": west}))
    np.testing.assert_allclose(
        found, 300 + 2e5 * np.radians(LOCAL(*np.transpose(PLACES), inverse=True)[0] - 7), atol=0.01
    )


def test_a_receiver_a_little_above_the_terrain_is_placed_on_it(dg):
    above = [{"name": "a", "position": [300, -200, hill(300, -200) + 20]}]
    assert heights_of(dg, land(HILL, receivers=above)) == pytest.approx(hill(300, -200), abs=0.1)
    above[0]["position"][2] += 200
    dg.refuses(land(HILL, receivers=above), "outside the mesh")


@pytest.mark.parametrize("depths", ["surface", "sea_level"])
def test_a_model_in_longitude_latitude_and_depth(dg, depths):
    """Only that from sea level has negative depths, and it leaves out the air."""
    lon, lat = np.linspace(6.9, 7.1, 9), np.linspace(45.9, 46.1, 11)
    depth = np.arange(0 if depths == "surface" else -2, 4.0)
    x, y = LOCAL(*np.meshgrid(lon, lat))
    vs = 2.4 + 0.3 * depth[:, None, None] + 6e-5 * x - 4e-5 * y
    vs[depth < -1] = np.nan
    axes = {"depth": (depth, {"units": "km", "positive": "down"}), "latitude": (lat, {}), "longitude": (lon, {})}
    write_netcdf(dg.folder / "emc.nc", axes, {"vs": (vs, {"units": "km.s-1"}), "bare": (vs, {})})
    top = "300 + 0.1 * x"
    formula = f"2400 + 0.3 * ({top if depths == 'surface' else 0} - z) + 0.06 * x - 0.04 * y"
    found, expected = (
        dg.run(land(top, 1400, materials={"rock": ROCK | {"vs": vs}}, time={"end": 1.8})).vector("r1", "v")
        for vs in ({"file": "emc.nc", "dataset": "vs"}, formula)
    )
    assert misfit(found, expected) < 1e-3
    dg.refuses(land(top, materials={"rock": ROCK | {"vs": {"file": "emc.nc", "dataset": "bare"}}}), "vs.units", "km/s")


def test_a_table_of_layers_becomes_regions(dg):
    dg.write(
        "crust.txt",
        "My model\nthickness[km] Vp[km/s] Vs[km/s] Density[g/cc] Qs\n"
        ".5 3 1.5 2.2 0\n1 5 3 2.5 90\n9 6 3.5 2.7 0\n0 8 4.5 3.3 0\n",
    )
    case = land(0, materials={"default": {"file": "crust.txt"}})
    found = yaml.safe_load((dg.run(case).directory / "case.yaml").read_text())
    regions = found["mesh"]["layers"]["regions"]
    assert [(each["name"], each["bottom"]) for each in regions] == [
        ("rock_1", -500),
        ("rock_2", -1500),
        ("rock_3", -2000),
    ]
    assert found["materials"]["rock_2"] == {"density": 2500, "vp": 5000, "vs": 3000, "qs": 90, "frequency": 1}
    assert found["materials"]["rock_3"] == {"density": 2700, "vp": 6000, "vs": 3500}
    # The terrain dips below the first interface.
    draped = land("-400 + 0.2 * x", materials={"rock": {"file": "crust.txt"}})
    draped["mesh"]["layers"]["regions"][0]["bottom"] = -3000
    dg.refuses(draped, "the surfaces cross", "depths: surface")
    draped["materials"]["rock"]["depths"] = "surface"
    assert [each["elements"] for each in dg.check(draped)["regions"]] == [36, 72, 108]
    dg.write("crust.txt", "depth vp vs density\n0 5.8 3.4 2.7\n")
    dg.refuses(case, "crust.txt:2", "km/s")
    dg.write("crust.txt", "depth,vp (km/s),vs (km/s),density (g/cm3)\n0,5.8,3.4,2.7\n2,6,3.5,2.8\n")
    dg.refuses(case, "no unit for its depths")


COAST = """Point(1) = {-6000, -5000, 0}; Point(2) = {6000, -5000, 0}; Point(3) = {6000, 855, 0};
Point(4) = {300, 0, 0}; Point(5) = {-6000, -945, 0}; Point(6) = {-6000, 0, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 5}; Line(5) = {5, 1};
Line(6) = {4, 6}; Line(7) = {6, 5};
Curve Loop(1) = {1, 2, 3, 4, 5}; Plane Surface(1) = {1}; Curve Loop(2) = {6, 7, -4}; Plane Surface(2) = {2};
Physical Surface("rock") = {1}; Physical Surface("sea") = {2}; Physical Curve("ymax") = {3, 6};
"""


def test_a_sea_that_ends_at_a_coast(anywhere, record_property):
    """Against triangles that follow the coast. Without the water, the traces would be 10% or more off."""
    dg, xs = anywhere, [-4000, -300, 600, 4000]
    dg.write("coast.geo", COAST)
    moment = {"tensor": {"xy": 1e12, "xx": 5e11}, "signal": {"type": "step", "width": 0.43}}
    case = land(0, geography=None, boundaries={"ymax": "free", "default": "fixed"}, time={"end": 7}, order=7)
    case["sources"] = [{"type": "moment", "position": [-2000, -3000]} | moment]
    case["receivers"] = [{"name": f"r{i}", "position": [x, 0.15 * (x - 300)]} for i, x in enumerate(xs)]
    layers = {"min": [-6000], "max": [6000], "top": "0.15 * (x - 300)", "regions": [{"name": "rock", "bottom": -5000}]}
    case["receivers"] += [{"name": f"top{x}", "position": [x], "depth": 0} for x in (-4000, 500)]
    found = dg.run(case | {"mesh": {"layers": layers | {"water_level": 0}, "size": 1800}})
    assert found.process.stderr == ""
    assert datasets_of(found.directory / "results.h5")["receivers/position"][-2:, 1] == pytest.approx([0, 30])
    case["materials"] = {"rock": ROCK, "sea": {"density": 1025, "vp": 1500, "vs": 0}}
    expected = dg.run(case | {"order": 5, "mesh": {"file": "coast.geo", "size": 800}})
    errors = [misfit(found.vector(f"r{i}", "v"), expected.vector(f"r{i}", "v")) for i in range(4)]
    record_property("misfit", max(errors))
    assert max(errors) < 0.005


def tetrahedra_under(surface, reach, bottom, cells):
    """MSH 2.2: a box's flat tetrahedra, stretched up to the surface."""
    i, j, k = np.indices(np.add(cells, 1)).reshape(3, -1)
    x, y = reach * (2 * i / cells[0] - 1), reach * (2 * j / cells[1] - 1)
    z = bottom + (surface(x, y) - bottom) * k / cells[2]
    number = np.arange(1, len(x) + 1).reshape(np.add(cells, 1))
    dx, dy = number[1, 0, 0] - 1, number[0, 1, 0] - 1
    ways = [(dx, dy), (dx, 1), (dy, dx), (dy, 1), (1, dx), (1, dy)]
    rows = [f"4 2 2 2 {n} {n + a} {n + a + b} {n + dx + dy + 1}" for n in number[:-1, :-1, :-1].flat for a, b in ways]
    rows += [f"2 2 1 1 {n} {n + a} {n + dx + dy}" for n in number[:-1, :-1, -1].flat for a in (dx, dy)]
    nodes = "".join(f"{n} {a} {b} {c}\n" for n, a, b, c in zip(number.flat, x, y, z, strict=True))
    return (
        '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 1 "zmax"\n3 2 "rock"\n$EndPhysicalNames\n'
        f"$Nodes\n{len(x)}\n{nodes}$EndNodes\n$Elements\n{len(rows)}\n"
        + "".join(f"{n + 1} {row}\n" for n, row in enumerate(rows))
        + "$EndElements\n"
    )


@pytest.mark.heavy
def test_terrain_agrees_with_fine_tetrahedra(anywhere, record_property):
    long_test(anywhere.device == "cpu")
    dg = anywhere
    lon, lat = 6.95 + 8e-4 * np.arange(125), 46.04 - 8e-4 * np.arange(100)
    write_geotiff(
        dg.folder / "dem.tif", hill(*LOCAL(*np.meshgrid(lon, lat))).round().astype("i2"), lon[0], lat[0], 8e-4, 4326
    )
    case = land({"file": "dem.tif"}, time={"end": 3}, precision="single", accuracy={})
    del case["mesh"]["size"], case["order"]
    found = dg.run(case)
    dg.write("hill.msh", tetrahedra_under(hill, 2000, -2000, [40, 40, 14]))
    expected = dg.run(land(0, mesh={"file": "hill.msh"}, time={"end": 3}, precision="single", order=4))
    errors = [misfit(found.vector(f"r{i}", "v"), expected.vector(f"r{i}", "v")) for i in range(3)]
    record_property("misfit", max(errors))
    assert max(errors) < 0.01


def test_a_tables_layers_take_their_regions_size_and_order_in_any_letter_case(dg):
    def blocks(name):
        settings = ("accuracy=null", "pml=null", "boundaries.default=absorbing")
        settings += (f"mesh.size={{default: 12000, {name}: 6000}}", f"order={{default: 1, {name}: 2}}")
        words = [word for setting in settings for word in ("--set", setting)]
        return json.loads(dg.call("check", ROOT / "configs" / "quake.yaml", "--json", *words).stdout)["blocks"]

    assert blocks("CRUST") == blocks("crust")
    assert max(block["order"] for block in blocks("crust")) == 2


@pytest.mark.heavy
def test_the_example_quake(anywhere):
    """On the CPU, a small form of it."""
    words = "accuracy=null order=2 mesh.size=6000 time.end=3 pml=null boundaries.default=absorbing".split()  # noqa: SIM905
    small = [word for setting in words for word in ("--set", setting)] * (anywhere.device == "cpu")
    result = anywhere.run(ROOT / "configs" / "quake.yaml", *small)
    assert small or result.process.stderr == ""
    found = datasets_of(result.directory / "results.h5")
    heights = dict(zip(found["receivers/name"], found["receivers/position"][:, 2], strict=True))
    assert heights[b"XX.FLOOR"] < -100
    assert heights[b"XX.EAST"] - heights[b"XX.WELL"] == pytest.approx(200)
    assert 1e-4 < found["ground_motion/pgv"].max() < 0.1


def test_only_runs_that_need_them_load_the_libraries_of_maps():
    linked = subprocess.run(["objdump", "-p", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libhdf5" in linked
    assert not [name for name in ("libproj", "libgeotiff", "libnetcdf") if name in linked]
