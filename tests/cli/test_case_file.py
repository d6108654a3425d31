"""Case files and tables as people write them."""

import json

import numpy as np
import pytest
from driver import Result, small_case

CASE = """order: 2
mesh:
  box: {min: [0, 0], max: [1, 1], cells: [4, 4]}
materials:
  domain: {density: 1.2, speed: 343}
boundaries:
  default: rigid
sources:
  - type: monopole
    position: [0.3, 0.4]
    signal: {type: ricker, frequency: 100}
receivers:
  - {name: seat, position: [0.7, 0.6]}
time:
  end: 0.01
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "phrases"),
    [
        ("order: 2", "ordre: 2", 1, ["ordre: unknown key", "Did you mean 'order'?", "precision"]),
        ("order: 2", "order: 9", 1, ["from 1 to 8"]),
        ("order: 2", "order: 010", 1, ["from 1 to 8"]),
        ("order: 2", "order: 2.5", 1, ["whole number"]),
        ("order: 2", "order:", 1, ["order", "empty"]),
        ("order: 2", "equation: accoustics", 1, ["Did you mean 'acoustics'?"]),
        ("order: 2", "format_version: 2", 1, ["format_version"]),
        ("time:", "order: 3\ntime:", 14, ["repeated", "line 1"]),
        ("time:", "Order: 3\ntime:", 14, ["repeated"]),
        ("density: 1.2", "density: -1.2", 5, ["materials.domain.density", "positive"]),
        ("speed: 343", "speed: 0", 5, ["materials.domain.speed", "positive"]),
        (", speed: 343", "", 5, ["materials.domain.speed", "missing"]),
        ("density: 1.2", "density: 1,2", 5, ["point, not a comma"]),
        ("speed: 343", "speed:343", 5, ["space after the colon"]),
        *[
            ("0.01", text, 15, ["time.end", "not a finite number"])
            for text in ["1_000", "1,5", "1d-3", "1.5m", "1e999", "nan", ".nan", ".inf", "no"]
        ],
        ("[0.3, 0.4]", "[0,3, 0,4]", 10, ["sources.0.position", "it has 4"]),
        ("[0.3, 0.4]", "[0.3, 0.4, 0.5]", 10, ["the mesh is 2D"]),
        ("[0.3, 0.4]", "[1.3, 1.4]", 10, ["sources.0.position", "0.5 m outside", "(0, 0) to (1, 1)"]),
        ("[0.7, 0.6]", "[0.7, -2]", 13, ["receiver 'seat'", "2 m outside"]),
        ("name: seat", "name: ../seat", 13, ["cannot name a file"]),
        ("name: seat", "name: seat, count: 3", 13, ["a receiver has"]),
        ("time:", "  - {name: seat, position: [0, 0]}\ntime:", 14, ["two receivers are named 'seat'"]),
        ("rigid", "ridged", 7, ["boundaries.default", "Did you mean 'rigid'?"]),
        ("rigid", "velocity", 7, ["boundaries.default.signal", "missing"]),
        ("  default", "\tdefault", 7, ["tab"]),
        ("default: ", "default:\u00a0", 7, ["no-break space"]),
        ("rigid", '"rigid', 7, ["quote"]),
        ("time:", "---\ntime:", 15, ["second document"]),
        ("order: 2", " order: 2", 2, ["indent"]),
        ("order: 2", "order: &a [*a]", 1, ["alias"]),
        ("order: 2", "order: " + "[" * 600 + "]" * 600, 1, ["too deep"]),
        ("max: [1, 1]", "max: [1, 0]", 3, ["must exceed"]),
        ("cells: [4, 4]", "cells: [4, 4, 4]", 3, ["2 entries"]),
        ("mesh:", "mesh:\n  file: a.msh", 2, ["either"]),
        ("0.01", "0.01\n  cfl: 0.5\n  step: 1e-6", 17, ["either"]),
        ("0.01", "1e12", 15, ["steps", "limit"]),
        ("order: 2", "initial: {p: sin(x}", 1, ["initial.p", "cannot read the expression"]),
        ("order: 2", "initial: {p: t}", 1, ["It may use x, y, z"]),
        ("order: 2", 'initial: {p: "1,5*x"}', 1, ["decimals with a point"]),
        ("order: 2", "initial: {p: x=1}", 1, ["assign"]),
        ("order: 2", "initial: {p: sqrt(x - 0.5)}", 1, ["nan at ("]),
        ("order: 2", "exact: {p: log(-t)}", 1, ["exact.p", "nan"]),
        ("order: 2", "initial: {vz: 1}", 1, ["no such field"]),
        ("type: ricker, frequency: 100", "type: expression, value: sqrt(0.005 - t)", 11, ["must be finite"]),
        ("order: 2", "output: {snapshots: {every: 1e-12}}", 1, ["snapshots; the limit"]),
        ("order: 2", "output: {snapshots: {every: 1, fields: [q]}}", 1, ["Valid: p, v"]),
    ],
)
def test_mistakes_are_refused_with_their_line(dg, old, new, line, phrases):
    assert old in CASE
    dg.refuses(CASE.replace(old, new, 1), f"case_in.yaml:{line}:", *phrases)


def test_files_that_are_no_case(dg):
    dg.refuses("", "not a case")
    dg.refuses("case: wave.yaml\nparameters: {order: [1, 2]}", "`dgwave sweep` runs it")
    dg.refuses(",", "case_in.yaml:1")
    dg.refuses(bytes(range(256)), "case_in.yaml")
    assert "directory" in dg.call("run", ".", status=2).stderr
    assert "No such file" in dg.call("run", "none.yaml", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CASE.replace("\n", "\r\n"),
        CASE.encode("utf-16"),
        ("# 10 m³\n" + CASE).encode("cp1252"),
        CASE.replace("\n", "\r"),
        "---\n# a title\n\n" + CASE + "output:\n...\n",
        CASE.replace("order: 2", "Order: 2.0").replace("rigid", "RIGID").replace("[4, 4]", "[04, 4e0]"),
        CASE.replace("{density: 1.2,", "{<<: &air {density: 1.2, speed: 1},") + "initial: {}\n",
        CASE.replace("343", '"+343"').replace("[0.3, 0.4]", "[.3, 0.4, 0]"),
    ],
)
def test_other_spellings_give_the_same_result(dg, text):
    assert np.array_equal(dg.run(text).trace("seat"), dg.run(CASE).trace("seat"))


def test_set_changes_adds_and_removes_keys(dg):
    base = dg.run(CASE).trace("seat")["p"]
    assert np.allclose(
        dg.run(CASE, "--set", "sources.0.amplitude=-3").trace("seat")["p"], -3 * base, rtol=1e-9, atol=1e-9
    )
    found = dg.check(
        CASE,
        "--set",
        "order=null",
        "--set",
        "mesh.box.cells=[1, 2]",
        "--set",
        "receivers.1={name: b, position: [0, 0]}",
    )
    assert (found["order"], found["elements"], found["receivers"]) == (4, 4, 2)
    for setting, phrase in [
        ("order", "KEY=VALUE"),
        ("order=x", "--set: order: 'x'"),
        ("time.ned=1", "Did you mean 'end'?"),
        ("materials.domian.speed=1", "no 'domian'. Did you mean 'domain'?"),
        ("sources.5.amplitude=1", "a list of 1"),
        ("order.a=1", "single value"),
        ("order=[1", "not valid YAML"),
    ]:
        dg.refuses(CASE, phrase, words=("--set", setting))


def seats(dg, table):
    dg.write("seats.csv", table)
    return small_case(receivers=[{"file": "seats.csv"}], time={"end": 1e-4}, initial={"p": "x + 10*y + 100*z"})


@pytest.mark.parametrize(
    "table",
    [
        "name,x,y,z\né 1,0.5,0.25,1\nb,0,1,0.125\n",
        '\ufeffSeats, row A\r\n\r\n"Z (m)","Name", Y,X,note\r\n1,"é 1",0.25,0.5,\r\n,,,,\r\n0.125,b,1,0,"x, y"',
        "sep=;\nname;x;y;z;\né 1;0,5;0,25;1;\n# spare\nb;0;1;0,125;\n",
        '"Hall" seats\nname,x,y,z,note\né 1,0.5,0.25,1,"by the door\nb,0,1,0.125\n',
        'name,x,y,z,note\né 1,0.5,0.25,1,"a 12"" step,\r\nand a rail"\n "b" ,0,1,0.125\n',
        "name\tx\ty\tz\ré 1\t0,5\t0,25\t1\rb\t0\t1\t0,125\r",
        '# name  x  y  z\n"é 1"  0.5  0.25  1\n  b  0  1  1.25E-1\n',
    ],
)
def test_tables_as_people_save_them(dg, table):
    result = dg.run(seats(dg, table))
    assert [result.trace(name)["p"][0] for name in ("é 1", "b")] == pytest.approx([103, 22.5])


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        ("name,x,y\na,0,0\n", "columns x, y, z, name"),
        ("name,x,y,z\n", "no rows"),
        ("name,x,y,z\na,0,5,0,5,0,5\n", "seats.csv:2: 7 values"),
        ("name,x,y,z\n\na,0,,0\n", "seats.csv:3: column y has no value"),
        ("name,x,y,z\na,0,1 m,0\n", "'1 m' in column y"),
        ("name;x;y;z\na;0,5;1.000;0\n", "thousands"),
        ("name\tx\ty\tz\na\t1,000\t0\t0\n", "decimals or thousands"),
        ("name;x;y;z\na;1,50.5;0;0\n", "'1,50.5' in column x"),
        ("name,x [kg],y,z\na,0,0,0\n", "kg"),
        ('name,x,y,z,row\na,0,0,0,A\nb,1,0,0,"\nc,1,1,0,"\n', "seats.csv:3: a quote opened here"),
        ('name,x,y,z,note\na,0,0,0,"two\nlines"\nb,0,x,0\n', "seats.csv:4: 'x' in column y"),
        ("name,x,y,z\na,0,0,0\na,1,1,1\n", "seats.csv:3: two receivers"),
        ("name,x,y,z\na,0,0,0\n".encode("utf-16"), "UTF-16"),
        ("Größe\nname,x,y,z\nSüd,0,0,0\n".encode("cp1252"), "seats.csv:3: the text here is not UTF-8"),
    ],
)
def test_ambiguous_tables_are_refused(dg, table, phrase):
    dg.refuses(seats(dg, table), "receivers.0.file", phrase)


def test_paths_and_names_may_hold_spaces_and_accents(dg):
    (dg.folder / "salle d'été").mkdir()
    dg.write(
        "salle d'été/côté 1.geo",
        'SetFactory("OpenCASCADE");\nDisk(1) = {0, 0, 0, 1};\nPhysical Surface("air é") = {1};\n',
    )
    dg.write("salle d'été/siège s.csv", "name;x;y\nрод 1;0,5;0\n")
    case = small_case(2, mesh={"file": "côté 1.geo"}, receivers=[{"file": "siège s.csv"}], initial={"p": "x"})
    case["materials"] = {"air é": case["materials"]["default"]}
    dg.call("run", dg.write("salle d'été/mon cas.yaml", json.dumps(case, ensure_ascii=False)), "--device", "cpu")
    assert Result(dg.folder / "salle d'été/mon cas.out").trace("род 1")["p"][0] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "cell", ["\u22121234567.5", "-1,234,567.5", "-1.234.567,5", "-1\u00a0234\u00a0567,5", "-1'234'567.5"]
)
def test_numbers_as_spreadsheets_format_them(dg, cell):
    def heard(table):
        dg.write("s.csv", table)
        return dg.run(CASE.replace("type: ricker, frequency: 100", "type: file, file: s.csv")).trace("seat")

    assert np.array_equal(heard(f"t;value\n[s];m3/s\n0;{cell}\n1;0\n"), heard("0,-1234567.5\n1,0\n"))


def test_signal_tables(dg):
    def case(table):
        dg.write("s.csv", table)
        return CASE.replace("type: ricker, frequency: 100", "type: file, file: s.csv")

    tables = [
        "0,0\n0.002,1.5\n0.004,0\n",
        "Value;Time (s)\n0;0\n1,5;0,002\n0;0,004\n",
        "when what\n0 0\n0.002 1.5\n0.004 0\n",
    ]
    triangle = CASE.replace(
        "type: ricker, frequency: 100", 'type: expression, value: "max(0, 1.5 - 750 * abs(t - 0.002))"'
    )
    expected = dg.run(triangle).trace("seat")["p"]
    for table in tables:
        assert np.allclose(dg.run(case(table)).trace("seat")["p"], expected, atol=1e-9 * abs(expected).max())
    dg.refuses(case("t,value\n0,0\n2,1\n1,0\n"), "s.csv:4", "must increase")
    dg.refuses(case("0,0\n1,x\n2,0\n"), "s.csv:2")
