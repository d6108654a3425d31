"""A file means what it says: NetCDF's attributes and axes, and the units and columns of tables."""

import h5py
import numpy as np
import pytest
from driver import box, misfit, ricker, small_case
from scipy.io import netcdf_file

X, Y = np.linspace(0, 1, 5), np.linspace(-1, 0, 9)


def speed_at(x, y):
    return 300 + 40 * x - 80 * y


def case_with(speed):
    case = small_case(2, mesh=box([1, 0], [3, 3], [0, -1]), receivers=[{"name": "a", "position": [0.8, -0.3]}])
    case["sources"][0]["position"] = [0.3, -0.6]
    return case | {"materials": {"default": {"density": 1.2, "speed": speed}}}


def classic(dg, axes, values, kind="d", **attributes):
    """`axes` maps each dimension's name to its coordinates and their attributes."""
    with netcdf_file(dg.folder / "m.nc", "w") as file:
        for name, (coordinates, own) in axes.items():
            file.createDimension(name, len(coordinates))
            variable = file.createVariable(name, "d", (name,))
            variable[:] = coordinates
            for key, value in own.items():
                setattr(variable, key, value)
        variable = file.createVariable("vp", kind, tuple(axes))
        variable[:] = values
        for key, value in attributes.items():
            setattr(variable, key, value)
    return {"file": "m.nc", "dataset": "vp"}


def netcdf4(dg):
    with h5py.File(dg.folder / "m.nc", "w") as file:
        values = file.create_dataset("model/vp", data=speed_at(X, Y[:, None]) / 1000)
        values.attrs["units"] = "km s-1"
        for index, (name, coordinates) in enumerate((("y", Y), ("x", X))):
            file["model"].create_dataset(name, data=coordinates).make_scale(name)
            values.dims[index].attach_scale(file["model"][name])
    return {"file": "m.nc", "dataset": "model/vp"}


PLAIN, SPEEDS = {"x": (X, {}), "y": (Y, {})}, speed_at(X[:, None], Y)
UNEVEN = -(np.linspace(1, 0, 9) ** 2)
FORMS = {
    "packed": lambda dg: classic(dg, PLAIN, (SPEEDS - 300) * 2, "h", scale_factor=0.5, add_offset=300.0),
    "unsigned": lambda dg: classic(
        dg, PLAIN, ((SPEEDS - 200).astype("u1")).view("i1"), "b", add_offset=200.0, _Unsigned="true"
    ),
    "agreeing keys": lambda dg: classic(dg, PLAIN, SPEEDS) | {"origin": [0, -1], "spacing": [0.25, 0.125]},
    "stored yx": lambda dg: classic(dg, {"y": (Y, {}), "x": (X, {})}, SPEEDS.T),
    "descending": lambda dg: classic(dg, {"x": (X, {}), "y": (Y[::-1], {})}, SPEEDS[:, ::-1]),
    "uneven": lambda dg: classic(dg, {"x": (X, {}), "y": (UNEVEN, {})}, speed_at(X[:, None], UNEVEN))
    | {"interpolation": "cubic"},
    "depth in km": lambda dg: classic(
        dg, {"level": (-Y / 1000, {"units": "km", "positive": "down"}), "along": (X, {"axis": "X"})}, SPEEDS.T
    ),
    "one time": lambda dg: classic(dg, {"time": ([0], {"units": "days"})} | PLAIN, SPEEDS[None]),
    "netcdf-4": netcdf4,
}


@pytest.mark.parametrize("form", FORMS)
def test_netcdf_gives_what_its_formula_does(dg, form):
    found, expected = (dg.run(case_with(each)).trace()["p"] for each in (FORMS[form](dg), "300 + 40*x - 80*y"))
    assert misfit(found, expected) < 1e-9


def test_netcdf_that_cannot_be_right_is_refused(dg):
    def refuses(grid, *phrases):
        dg.refuses(case_with(grid), "materials.default.speed", *phrases)

    even = {"origin": [0, -1], "spacing": [0.25, 0.125]}
    refuses(FORMS["descending"](dg) | even, "its own axis 'y'", "contradict")
    refuses(FORMS["uneven"](dg) | even, "contradict")
    refuses(classic(dg, PLAIN, SPEEDS) | {"indices": "zyx"}, "names its indices")
    refuses(classic(dg, PLAIN, SPEEDS, units="kg/m3"), "cannot be converted to m/s")
    refuses(classic(dg, PLAIN, np.where(SPEEDS == 360, 9999, SPEEDS), _FillValue=9999.0), "a gap")
    refuses(classic(dg, PLAIN, SPEEDS, valid_max=350.0), "a gap")
    refuses(classic(dg, {"lon": (X, {"units": "degrees_east"}), "y": (Y, {})}, SPEEDS), "in degrees")
    refuses(classic(dg, {"x": (X[[0, 2, 1, 3, 4]], {}), "y": (Y, {})}, SPEEDS), "neither rises nor falls")
    grid = classic(dg, PLAIN, SPEEDS)
    refuses(grid | {"dataset": "vs"}, "no dataset 'vs'", "vp")
    dg.write("m.nc", (dg.folder / "m.nc").read_bytes()[:-250])
    refuses(grid, "cut short")


def test_packing_leaves_water_a_fluid(dg):
    def run(vs):
        solid = {"density": 1.2, "vp": 340, "vs": vs}
        force = {"type": "force", "position": [0.3, -0.8], "force": [1, 1], "signal": ricker(80)}
        case = case_with(0) | {"equation": "elastic", "materials": {"default": solid}, "sources": [force]}
        return dg.run(case | {"boundaries": {"default": "free"}}).vector("a", "v")

    speeds, scale = np.where(Y > -0.35, 0, 170 + 0 * X[:, None]), 170 / 65000.7
    packed = classic(dg, PLAIN, np.round((speeds - 85) / scale), "h", scale_factor=scale, add_offset=85.0)
    found = run(packed)
    assert misfit(found, run(classic(dg, PLAIN, speeds))) < 1e-3


def driven_by(dg, table):
    dg.write("s.txt", table)
    case = small_case(2)
    case["sources"][0]["signal"] = {"type": "file", "file": "s.txt"}
    return case


def test_a_signals_units_are_converted(dg):
    times = np.linspace(0, 0.012, 25)
    values = np.sin(np.pi * times / 0.012) ** 4

    def table(heading, per_second=1, per_unit=1, row="{!r},{!r}"):
        return heading + "".join(
            row.format(float(t * per_second), float(v * per_unit)) + "\n" for t, v in zip(times, values, strict=True)
        )

    expected = dg.run(driven_by(dg, table(""))).trace()["p"]
    for text in (
        table("Time (ms),Flow\n", 1e3),
        table("t [µs],value\n", 1e6),
        table("time_ms,value\n", 1e3),
        table("time-ms,value\n", 1e3),
        table("Time (ms) since trigger,Flow\n", 1e3),
        table("Zeit/ms,Druck/kPa\n", 1e3, 1e-3),
        table("Time,Channel A\n(ms),(mV)\n\n", 1e3, 1e3),
        table("t,value\nms,-\n", 1e3),
        table("Flow (l/s),Time in ms\n", 1e3, 1e3, "{1!r},{0!r}"),
        table("# Time (ms)  Flow (a.u.)\n", 1e3, row="{!r}  {!r}"),
        table("", row="{:.16E} {:.16E}").replace("E", "D"),
    ):
        assert misfit(dg.run(driven_by(dg, text)).trace()["p"], expected) < 1e-6, text[:40]
    for heading, phrase in (
        ("Time (samples),Flow\n", "'samples', which cannot be converted to s"),
        ("t,value (dB)\n", "'dB'"),
        ("t (10 ms),value\n", "'10 ms'"),
        ("Time in ms since trigger,Flow\n", "which column is in 'ms'"),
        ("t (ms),value\nus,Pa\n", "two units"),
        ("Recorded on Monday; times in ms\n", "which column is in 'ms'"),
    ):
        dg.refuses(driven_by(dg, table(heading)), "s.txt:", phrase)


def test_ordinary_tables_of_receivers_are_read(dg):
    def case(table):
        dg.write("seats.txt", table)
        return small_case(2, receivers=[{"file": "seats.txt"}])

    for table, names in (
        ("0.5  0.25\n0.75  0.125\n", [b"seats_00", b"seats_01"]),
        ("X,Y,Name\n0.5,0.25,\n0.75,0.125,B\n", [b"seats_00", b"B"]),
        ("A 0.5 0.25 0\nB 0.75 0.125 0\n", [b"A", b"B"]),
        ("name;x (mm);y (cm);z;No.\nA;500;25;3;1\nB;750;12,5;3;2\n", [b"A", b"B"]),
        ("name,x,depth\nA,0.5,0.75\nB,0.75,0.875\n", [b"A", b"B"]),
        (",station,x,y\n0,A,0.5,0.25\n1,B,0.75,0.125\n", [b"A", b"B"]),
    ):
        with h5py.File(dg.run(case(table)).directory / "results.h5") as file:
            assert list(file["receivers/name"]) == names
            assert file["receivers/position"][:] == pytest.approx(np.array([[0.5, 0.25], [0.75, 0.125]]))
    for table in ("name,x,y,z\nA,0.5,0,0.2\nB,0.4,0,0.1\n", "0.5 0 0.2\n0.4 0 0.1\n"):
        dg.refuses(case(table), "varies, but the mesh is 2D")
    for table, phrase in (
        ("name,x,y,elev\nA,0.5,0,1\nB,0.4,0,2\n", "'elev' varies"),
        ("1 0.5 0.25\n2 0.75 0.25\n", "numbers the rows"),
        ("station,lat,lon\nA,0.5,0.25\n", "Add `geography`"),
        ("# coordinates in km\nname,x,y\nA,0.5,0.25\n", "unclear which column is in 'km'"),
        ("name,x,y,unit\nA,0.5,0.25,mm\n", "unclear which columns are in 'mm'"),
    ):
        dg.refuses(case(table), phrase)


def test_a_faults_columns_are_converted_or_refused(dg):
    def case(table):
        dg.write("f.csv", table)
        return small_case(
            2,
            equation="elastic",
            materials={"default": {"density": 1, "vp": 300, "vs": 170}},
            boundaries={"default": "free"},
            sources=[{"type": "fault", "file": "f.csv", "signal": ricker(100)}],
        )

    expected = dg.run(case("x,y,delay,xx,yy,xy\n0.3,0.4,-0.002,0,0,1\n")).vector("a", "v")
    converted = "x (km),y (km),delay (ms),xx,yy,xy (dyne-cm)\n3e-4,4e-4,-2,0,0,1e7\n"
    assert misfit(dg.run(case(converted)).vector("a", "v"), expected) < 1e-9
    for column in ("z", "xz", "rise time", "slip"):
        dg.refuses(case(f"x,y,delay,xx,yy,xy,{column}\n0.3,0.4,0,0,0,1,1\n0.4,0.4,0,0,0,1,2\n"), f"'{column}' varies")


def test_one_coefficient_is_the_absorption_at_every_frequency(dg):
    result = dg.run(small_case(2, boundaries={"default": {"type": "impedance", "absorption": 0.05}}))
    with h5py.File(result.directory / "results.h5") as file:
        assert file["walls/0/fit_absorption"][:] == pytest.approx(0.05, abs=1e-3)


def test_absorption_in_percent_and_kilohertz(dg):
    dg.write("a.csv", "f (kHz),alpha (%)\n0.125,10\n0.25,30\n")
    (wall,) = dg.check(small_case(2, boundaries={"default": {"type": "impedance", "file": "a.csv"}}))["impedance_walls"]
    assert [(row["frequency"], row["table"]) for row in wall["rows"]] == [(125, 0.1), (250, pytest.approx(0.3))]
