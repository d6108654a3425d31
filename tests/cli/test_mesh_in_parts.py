"""Boxes and layers that the ranks generate and plan together give a serial run's plan and files."""

import shutil

import dgwave
import h5py
import numpy as np
import pytest
from driver import Result, box, datasets_of, small_case
from test_flat_layers import soft_layer
from test_ranks import case_for, on_ranks

pytestmark = [pytest.mark.usefixtures("mpi"), pytest.mark.heavy]
BURST = {"type": "burst", "frequency": 2, "cycles": 2}


@pytest.fixture(autouse=True)
def in_parts(monkeypatch):
    monkeypatch.setenv("DGWAVE_MESH_IN_PARTS", "on")


def arrays_of(path):
    """A checkpoint may number its vertices and curved cells in any way."""
    if path.suffix == ".vtu":
        return dgwave.vtu.read_arrays(path)
    arrays = datasets_of(path)
    if "mesh/corners" in arrays:
        corners = arrays.pop("mesh/corners")
        for name in {"mesh/vertices", "pml/moves"} & arrays.keys():
            arrays[name] = arrays[name][corners[corners >= 0]]
    if "mesh/curvature/places" in arrays:
        places = arrays["mesh/curvature/places"]
        offsets = arrays["mesh/curvature/offsets"].reshape(places.max() + 1, -1)
        arrays |= {"mesh/curvature/places": places >= 0, "mesh/curvature/offsets": offsets[places[places >= 0]]}
    unsettled = ("checksums", "stepping_seconds", "vtkhdf_bytes", "plan")
    return {name: values for name, values in arrays.items() if not name.startswith(unsettled)}


def assert_files_alike(found, expected, tolerance):
    arrays, wanted = arrays_of(found), arrays_of(expected)
    assert arrays.keys() == wanted.keys()
    for key, values in wanted.items():
        if values.dtype.kind != "f":
            np.testing.assert_equal(arrays[key], values, err_msg=f"{found.name} {key}")
            continue
        scale = np.nanmax(np.abs(values), initial=0)
        np.testing.assert_allclose(arrays[key], values, rtol=0, atol=tolerance * scale, err_msg=f"{found.name} {key}")


def assert_alike(found, expected, tolerance=1e-10):
    for key in ("elements", "nodes", "blocks", "steps", "warnings", "media"):
        assert found.summary.get(key) == expected.summary.get(key), key
    for key in ("time_step", "measure", "error"):
        assert found.summary.get(key) == pytest.approx(expected.summary.get(key), rel=tolerance), key
    assert found.summary["levels"] == [pytest.approx(level) for level in expected.summary["levels"]]
    names = [
        sorted(path.relative_to(run.directory) for path in run.directory.rglob("*.*")) for run in (found, expected)
    ]
    assert names[0] == names[1]
    for name in (each for each in names[0] if each.suffix == ".sgy"):
        headers = [(run.directory / name).read_bytes()[: 3600 + 240] for run in (found, expected)]
        assert headers[0] == headers[1]
    for name in (each for each in names[0] if each.suffix in (".vtu", ".h5", ".vtkhdf")):
        assert_files_alike(found.directory / name, expected.directory / name, tolerance)


def run_both(driver, case, ranks=3, tolerance=1e-10):
    case = case | {"checkpoint": {"every": 100}}
    serial, parallel = on_ranks(driver, 1).run(case), on_ranks(driver, ranks).run(case)
    assert parallel.summary["mesh_in_parts"], parallel.process.stdout
    assert parallel.process.stderr == serial.process.stderr
    assert_alike(parallel, serial, tolerance)
    return serial


def valley():
    """Curved rows under a sea, mortars, a lossy gradient, a soft layer in the PML, and local steps."""
    regions = [{"name": "soil", "bottom": -250}, {"name": "rock", "bottom": -1400}]
    layers = {"min": [0], "max": [4000], "top": "50 * cos(x / 600) + 10", "water_level": 0, "regions": regions}
    return {
        "equation": "elastic",
        "order": {"soil": 3, "default": 2},
        "mesh": {"layers": layers, "size": {"rock": 400, "default": 100}, "order": 2},
        "materials": {
            "soil": {"density": 1800, "vp": "900 + x / 20", "vs": "400 + x / 40", "qs": "20 + x / 200", "frequency": 2},
            "rock": {"density": 2600, "vp": 4000, "vs": 2300},
        },
        "boundaries": {"ymax": "free"},
        "pml": {"thickness": 400, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [
            {
                "type": "moment",
                "position": [2000],
                "depth": 400,
                "tensor": {"xy": 1e9},
                "signal": BURST,
            }
        ],
        "receivers": [{"name": "line", "from": [100], "to": [3900], "depth": 0, "count": 7}],
        "time": {"end": 0.15, "local": "on"},
        "output": {"ground_motion": {"spacing": 50}, "snapshots": {"every": 0.07, "surfaces": ["ground"]}},
    }


def test_tetrahedra_with_added_slabs_and_every_map(anywhere):
    case = case_for("acoustics", cells=4) | {"order": 1, "pml": {"thickness": 0.25, "sides": ["xmin", "zmax"]}}
    case["boundaries"] |= {"ymin": {"type": "impedance", "absorption": {"125": 0.3, "250": 0.5}}}
    case["output"] |= {
        "spectra": {"frequencies": [150]},
        "peak": {"fields": ["p"]},
        "grid": {"min": [0, 0, 0.5], "max": [1, 1, 0.5], "spacing": 0.125, "frequencies": [150]},
    }
    assert {block["kind"] for block in run_both(anywhere, case).summary["blocks"]} == {"plain", "pml"}


def test_layers_under_a_sea(dg):
    case = valley()
    case["output"]["receivers"] = {"formats": ["segy"], "rate": 100}
    case["sources"].insert(0, {"type": "force", "position": [3500, -300], "force": [0, 1], "signal": BURST})
    summary = run_both(dg, case, 4, 1e-8).summary
    assert len(summary["levels"]) > 1
    assert len({block["order"] for block in summary["blocks"]}) == 2


def test_the_step_is_searched_for_on_a_patch_that_crosses_ranks(dg):
    """It has more elements than the patch, in a gradient, and a soft layer that rays must cross ranks to find."""
    regions = [{"name": "soft", "bottom": 0.8}, {"name": "hard", "bottom": 0}]
    case = case_for("elastic") | {
        "order": 4,
        "mesh": {"layers": {"min": [0, 0], "max": [1.2, 1.2], "top": 1, "regions": regions}, "size": 0.2},
        "materials": {
            "soft": {"density": 1, "vp": 100, "vs": 50},
            "hard": {"density": 2, "vp": "600 - 30 * abs(x - y)", "vs": 300},
        },
        "boundaries": {"default": "free"},
        "pml": {"thickness": 0.4, "sides": ["xmax"]},
        "sources": [],
        "time": {"end": 2e-5},
        "output": {},
    }
    assert datasets_of(run_both(dg, case).directory / "checkpoint.h5")["pml/guide_decays"].max() > 0


def test_a_transducer_until_it_is_steady(dg):
    disc = {"type": "transducer", "shape": "disc", "position": [0.3, 0.5], "direction": [1, 0], "diameter": 0.5}
    case = small_case(
        2,
        order=3,
        mesh=box([1, 1], [6, 6]) | {"shape": "hex"},
        materials={"default": {"density": 1, "speed": "300 + 40 * y", "q": 30, "frequency": 600}},
        boundaries={"default": "absorbing"},
        sources=[disc | {"signal": {"type": "sine", "frequency": 600}}],
        time={"end": 0.1, "decay": 20},
        output={"grid": {"min": [0, 0], "max": [1, 1], "spacing": 0.05, "frequencies": [600]}},
    )
    serial = run_both(dg, case, tolerance=1e-8)
    assert serial.summary["time"] < 0.05
    assert datasets_of(serial.directory / "grid.h5")["spectra/0/heating"].min() > 0


def test_accuracy_chooses_the_same_sizes_and_orders(dg):
    case = valley() | {"accuracy": {"error": 0.05}, "time": {"end": 0.002}, "output": {}}
    del case["order"], case["mesh"]["size"], case["pml"]
    case["boundaries"] = {"ymax": "free", "default": "absorbing"}
    run_both(dg, case, tolerance=1e-8)


def test_accuracy_chooses_the_same_flat_cells(dg):
    case = soft_layer(depth=1, end=1) | {"accuracy": {"error": 0.05}}
    assert "row_height" in (run_both(dg, case, tolerance=1e-8).directory / "case.yaml").read_text()


def test_a_room(dg):
    case = small_case(
        2,
        mesh={"box": {"min": [0, 0], "max": [6, 4]}},
        boundaries={"default": {"type": "impedance", "absorption": 0.5}},
        sources=[{"type": "monopole", "position": [1, 1]}],
        receivers=[{"name": "a", "position": [5, 3]}],
        time={"end": 0.08},
        output={"room": {"max_frequency": 200}},
    )
    del case["order"]
    run_both(dg, case, 2, 1e-6)


def test_it_resumes_in_parts_or_whole(dg):
    case = valley() | {"checkpoint": {"every": 100}, "output": {}}
    step = dg.check(case)["time_step"]
    case["time"]["step"] = step

    def run_to(steps, ranks, output):
        words = ("--device", "cpu", "--output", output, "--resume", "--set", f"time.end={steps * step!r}")
        process = on_ranks(dg, ranks).call("run", dg.case(case), *words)
        return Result(dg.folder / output, process)

    for steps, ranks in [(2, 1), (4, 3), (6, 2)]:
        summary = run_to(steps, ranks, "out").summary
        assert (summary["mesh_in_parts"], summary["resumed_at_step"] or 0) == (ranks > 1, steps - 2)
        run_to(steps, 1, "serial")
    shutil.copytree(dg.folder / "out", dg.folder / "moved")
    assert_alike(run_to(8, 1, "out"), run_to(8, 1, "serial"), 1e-8)

    # As if a later release generated another mesh.
    with h5py.File(dg.folder / "moved/checkpoint.h5", "r+") as file:
        file["mesh/curvature/offsets"][...] *= 1.001
    moved = run_to(8, 2, "moved")
    assert (moved.summary["mesh_in_parts"], moved.summary["resumed_at_step"]) == (False, 6)
    assert "holds a mesh that cannot be generated again" in moved.process.stdout


@pytest.mark.parametrize(
    "changes",
    [
        {"receivers": [{"name": "a", "position": [1.2, 0.9]}]},
        {"boundaries": {"xmin": "rigid"}},
        {"initial": {"p": "sqrt(0.9 - x)"}},
    ],
)
def test_refusals_are_a_serial_runs(dg, changes):
    words = ("run", dg.case(case_for("acoustics", 2) | changes), "--device", "cpu")
    expected = dg.call(*words, status=2).stderr
    found = on_ranks(dg, 2).call(*words, status=2).stderr
    assert expected in found
    assert found.count("error:") == 1


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"boundaries": {"xmin": {"type": "periodic", "with": "xmax"}, "default": "rigid"}}, "the case has `periodic`"),
        ({"materials": {"default": {"density": "x > 0.9 ? 1000 : 1", "speed": 343}}}, "made to follow a jump"),
    ],
)
def test_the_root_plans_what_parts_cannot(dg, changes, reason):
    result = on_ranks(dg, 2).run(case_for("acoustics", 2) | changes | {"time": {"end": 1e-4}})
    assert not result.summary["mesh_in_parts"]
    assert reason in result.process.stdout
