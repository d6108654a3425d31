"""`dgwave report`."""

import base64
import os
import re
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import dgwave
import numpy as np
import pytest
import xarray as xr
from dgwave.reporting.scene import INTERFACE, RECEIVER, SOURCE, Scene, sharp_edges
from dgwave.reporting.signals import spectra, thinned
from driver import AIR, box, small_case
from test_ranks import case_for, on_ranks
from test_sweep import sweep

pytestmark = pytest.mark.heavy
ODD = ["<script>alert(1)", '"><img src=x onerror=a>', "$x^$ & 座席", "_b"]


class Report(HTMLParser):
    """Its text, its headings, and the texts in each figure. It must need nothing from elsewhere."""

    def __init__(self, file):
        super().__init__()
        self.text, self.headings, self.figures = "", [], []
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "link", "a", "iframe", "object")
        assert not any(name.startswith("on") for name, _ in attributes)
        if tag == "img":
            kind, data = dict(attributes)["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            picture = ElementTree.fromstring(base64.b64decode(data))
            self.figures.append(["".join(text.itertext()).strip() for text in picture.iterfind(".//{*}text")])

    def handle_data(self, data):
        self.text += data + " "
        if self.lasttag == "h2" and data.strip():
            self.headings.append(data)


@pytest.mark.parametrize(
    ("equation", "dim", "field", "figures"),
    [("acoustics", 3, "p (Pa)", 7), ("maxwell", 2, "Ez (V/m)", 6), ("elastic", 2, "(m/s)", 6)],
)
def test_a_runs_page(anywhere, equation, dim, field, figures):
    case = case_for(equation, dim)
    case["output"] = {"snapshots": {"every": case["time"]["end"] / 3, "format": "vtu" if dim == 3 else "vtkhdf"}}
    result = anywhere.run(case)
    assert "report.html" in anywhere.call("report", result.directory).stdout
    page = Report(result.directory / "report.html")
    assert page.headings == ["Warnings", "Set-up", "Fields", "Traces", "Spectra", "Energy", "Timing", "Provenance"]
    assert len(page.figures) == figures
    assert {"source", "receiver"} <= set(page.figures[0])
    assert any(text.endswith(field) for text in page.figures[1])
    for fact in (result.summary["case_digest"], result.summary["device"], f"equation: {equation}"):
        assert fact in page.text


def test_users_names_stay_text(dg):
    dg.write("a.geo", f'SetFactory("OpenCASCADE");\nDisk(1) = {{0, 0, 0, 2}};\nPhysical Curve("{ODD[0]}") = {{1}};\n')
    receivers = [{"name": name, "position": [0.1 * i, 0]} for i, name in enumerate(ODD)]
    case = small_case(2, order=1, mesh={"file": "a.geo"}, boundaries={ODD[0]: "soft"}, receivers=receivers)
    result = dg.run(case)
    dg.call("report", result.directory.rename(dg.folder / ODD[1]), "--output", "page.html")
    page = Report(dg.folder / "page.html")
    assert page.text.count(ODD[1]) >= 3
    assert result.summary["warnings"][0] in page.text
    assert f"{ODD[0]}: soft" in page.figures[0]
    for figure in page.figures[:4]:
        assert set(ODD) <= set(figure)


def test_runs_with_little_or_much_to_show(dg):
    failed = dg.run(small_case(initial={"p": "1 + x"}, receivers=[], time={"end": 1, "cfl": 4}), status=1)
    silent = dg.run(small_case(2, sources=[], output={"snapshots": {"every": 1}}))
    crowded = dg.run(small_case(2, receivers=[{"name": "r", "from": [0, 0], "to": [1, 1], "count": 300}]))
    assert "blew up" in Report(dgwave.report(failed.directory)).text
    assert "only zeros" in Report(dgwave.report(silent.directory)).text
    assert {"r_299", "peak (Pa)"} <= set(Report(dgwave.report(crowded.directory)).figures[2])
    dg.call("run", "case_in.yaml", "--output", crowded.directory, "--overwrite")
    assert not (crowded.directory / "report.html").exists()


def test_a_thin_duct_stays_visible(dg):
    case = small_case(2, mesh=box([100, 1], [50, 1]), output={"snapshots": {"every": 0.01}})
    directory = dg.run(case).directory
    assert dict(dgwave.load_slice(directory, times=0).sizes) == {"time": 1, "y": 37, "x": 300}
    assert "stretched" in Report(dgwave.report(directory)).text


def test_a_sweeps_page(dg):
    parameters = {"materials.default.speed": [343, 343.0000001], "time.cfl": [0.5, 4], "receivers.0.name": ODD[:1]}
    sweep(dg, {"parameters": parameters, "members": [{"boundaries.default": "soft"}, {}]}, status=1)
    dg.call("report", "sweep.out")
    page = Report(dg.folder / "sweep.out/report.html")
    assert "8 members: 4 completed, 4 failed" in page.text
    assert re.search(r"Member 1( and \d more)?: error: the solution blew up", page.text)
    assert {"soft", "as in the case", "peak p (Pa)", ODD[0]} <= set(page.figures[0])
    assert {"materials.default.speed (m/s)", "RMS p (Pa)", "soft, 0.5"} <= set(page.figures[1])
    assert "as in the case, 343.0000001, 0.5" in page.figures[3]


def test_what_is_missing_is_named(dg):
    assert "holds no run" in dg.call("report", ".", status=2).stderr
    directory = dg.run(small_case(2)).directory
    assert "does not exist" in dg.call("report", "none", status=2).stderr
    (dg.folder / "case_in.out").mkdir()
    assert "such as case_in.out" in dg.call("report", "case_in.yaml", status=2).stderr
    assert ".html" in dg.call("report", directory, "--output", directory / "results.h5", status=2).stderr
    assert "cannot write" in dg.call("report", directory, "--output", "no/page.html", status=2).stderr
    bare = dg.write("bare", f'#!/bin/sh\nexec "{sys.executable}" -S -E "$@"\n')
    bare.chmod(0o755)
    said = dg.call("report", directory, status=1, env=os.environ | {"DGWAVE_PYTHON": str(bare)}).stderr
    assert "No module named 'h5py'" in said
    assert "pip install" in said
    (directory / "setup.vtu").write_text("<VTKFile")
    assert "setup.vtu, which may be damaged" in dg.call("report", directory, status=2).stderr
    assert not (directory / "report.html").exists()


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_set_up_holds_each_wall_and_interface_once(dg, ranks, request):
    if ranks > 1:
        request.getfixturevalue("mpi")
    case = small_case(order=1, time={"end": 1e-4}, materials={"left": AIR, "right": AIR | {"speed": 1}}) | dg.duct()
    case["sources"][0]["position"] = [1, 0.2, 0.3]
    for walls, middle in (({}, INTERFACE), ({"middle": "soft"}, 2)):
        result = on_ranks(dg, ranks).run(case | {"boundaries": {"default": "rigid", "ends": "absorbing"} | walls})
        scene = Scene(result.directory, result.summary)
        sides = {part: np.diff(scene.points[faces], axis=1) for part, faces in scene.faces.items()}
        areas = {
            part: np.linalg.norm(np.cross(each[:, 0], each[:, 1]), axis=1).sum() / 2 for part, each in sides.items()
        }
        assert areas == pytest.approx({0: 18, 1: 0.5, middle: 0.25})
        # Flat surfaces face one way, and the outer ones outwards.
        normals = {part: np.cross(each[:, 0], each[:, 1]) / 2 for part, each in sides.items()}
        assert np.linalg.norm(normals[middle].sum(0)) == pytest.approx(0.25)
        volume = sum((scene.points[scene.faces[part][:, 0]] * normals[part]).sum() / 3 for part in (0, 1))
        assert volume == pytest.approx(9 * 0.25)
        assert scene.names[1] == "ends: absorbing"
        assert scene.markers[SOURCE].tolist() == [[1, 0.2, 0.3]]
        assert scene.markers[RECEIVER].tolist() == [each["position"] for each in case["receivers"]]
        edges = np.diff(scene.points[sharp_edges(scene.points, scene.faces[0])], axis=1)
        assert np.linalg.norm(edges, axis=2).sum() == pytest.approx(4 * 9 + 8 * 0.5)


def test_the_spectrum_of_a_gaussian_and_the_picture_of_a_long_curve():
    t = np.concatenate([np.arange(0, 0.4, 1e-3), np.arange(0.4, 1, 1.3e-3)])
    pulse = 3 * np.exp(-(((t - 0.4) / 0.02) ** 2) / 2)
    f, found = spectra(xr.Dataset({"p": (("receiver", "time"), [pulse])}, {"time": t}))
    assert np.allclose(found[0], 0.06 * np.sqrt(2 * np.pi) * np.exp(-2 * (np.pi * f * 0.02) ** 2), atol=1e-7)
    noise = np.random.default_rng(1).normal(size=100_003)
    x, y = thinned(np.arange(len(noise)), noise)
    assert len(x) < 4100
    assert (y.min(), y.max()) == (noise.min(), noise.max())
    assert np.array_equal(y, noise[x])
