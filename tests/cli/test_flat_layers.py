"""Cells that are wider than they are high, and rows that thin out towards a slow layer."""

import exact
import layered
import numpy as np
import pytest
import yaml
from driver import ROOT, long_test, misfit, ricker
from test_accuracy import recorded, work


def soft_layer(depth, end=16):
    """A source lies so far under a layer that is four times slower, and guides waves to the receiver."""
    regions = [{"name": "soft", "bottom": -0.8}, {"name": "base", "bottom": -1.5 - depth}]
    return {
        "precision": "double",
        "mesh": {"layers": {"min": [-1], "max": [4], "top": 0, "regions": regions}},
        "materials": {"soft": {"density": 1.2, "speed": 0.26}, "base": {"density": 1.9, "speed": 1}},
        "boundaries": {"ymax": "rigid"},
        "pml": {"thickness": 0.5, "sides": ["xmin", "xmax", "ymin"]},
        "sources": [{"type": "monopole", "position": [0, -0.8 - depth], "signal": ricker(0.6)}],
        "receivers": [{"name": "a", "position": [3.7, 0]}],
        "time": {"end": end},
        "output": {"receivers": {"rate": 8}},
    }


def meshed(case, **keys):
    return case | {"mesh": case["mesh"] | keys}


def counts(found):
    return {region["name"]: region["elements"] for region in found["regions"]}


@pytest.mark.heavy
@pytest.mark.parametrize(("depth", "is_flat"), [(1, True), (0.1, False)])
def test_accuracy_meets_its_error_over_a_source(anywhere, depth, is_flat):
    """The run by hand agrees only if its PML allows for the grazing waves under the layer."""
    case = soft_layer(depth) | {"precision": "single"}
    found = anywhere.run(case | {"accuracy": {}})
    expected = anywhere.run(meshed(case, size=0.2) | {"order": 8})
    assert misfit(found.trace()["p"], expected.trace()["p"]) < 0.01
    assert found.process.stderr == ""
    assert ("row_height" in recorded(found)["mesh"]) == is_flat
    assert np.array_equal(anywhere.run(found.directory / "case.yaml").trace()["p"], found.trace()["p"])


def test_flat_cells_save_work(dg):
    case = soft_layer(1) | {"accuracy": {}}
    assert work(dg.check(case)) < 0.4 * work(dg.check(meshed(case, row_height=9)))


@pytest.mark.heavy
def test_accuracy_takes_little_more_work_on_loh1_than_the_example(dg):
    case = yaml.safe_load((ROOT / "configs" / "loh1.yaml").read_text())
    case["receivers"] = [{"file": str(ROOT / "configs" / "loh1.csv")}]
    by_hand = dg.check(case)
    assert by_hand["warnings"] == []
    del case["order"]
    assert work(dg.check(case | {"accuracy": {}, "mesh": {"layers": case["mesh"]["layers"]}})) < 2.3 * work(by_hand)


SHORT_WAVES = {
    "a side wall": {"pml": {"thickness": 0.5, "sides": ["xmin", "ymin"]}, "boundaries": {"default": "rigid"}},
    "a source in the layer": {"sources": [{"type": "monopole", "position": [0, -0.4], "signal": ricker(0.6)}]},
    "an initial field": {"initial": {"p": "exp(-(x^2 + (y + 0.4)^2) / 0.3)"}},
    "a varying medium": {"materials": soft_layer(1)["materials"] | {"soft": {"density": 1, "speed": "0.3 + x / 99"}}},
    "a hill": {"mesh": {"layers": soft_layer(1)["mesh"]["layers"] | {"top": "0.1 * exp(-(x - 1)^2)"}}},
}


@pytest.mark.parametrize("cause", SHORT_WAVES)
def test_what_makes_short_waves_needs_narrow_cells(dg, cause):
    case = soft_layer(1) | {"accuracy": {}}
    chosen = dg.check(case)["chosen_mesh"]
    case |= SHORT_WAVES[cause]
    assert "row_height" not in dg.check(case)["chosen_mesh"]
    dg.refuses(meshed(case, **chosen) | {"order": 7}, "accuracy", "too coarse")


def test_rows_take_their_height_and_halve_towards_smaller_cells(dg):
    case = soft_layer(1.3) | {"order": 2, "pml": None, "boundaries": {"default": "rigid"}}
    assert counts(dg.check(meshed(case, size=1))) == {"soft": 5, "base": 10}
    assert counts(dg.check(meshed(case, size=1, row_height={"SOFT": 0.2}))) == {"soft": 20, "base": 10}
    assert counts(dg.check(meshed(case, size=1, row_height=0.5))) == {"soft": 10, "base": 20}
    # Rows of 0.25, 0.25, 0.5 and 1, whose widths double twice from 0.125.
    assert counts(dg.check(meshed(case, size={"soft": 0.125, "base": 1})))["base"] == 40 + 20 + 10 + 10
    dg.refuses(meshed(case, size=1, row_height={"sotf": 0.2}), "mesh.row_height.sotf", "soft")
    dg.refuses(meshed(case, size=1, row_height={"base": 1e-12}), "mesh.row_height", "units")
    box = {"box": {"min": [0, -3], "max": [4, 0], "cells": [2, 2]}, "row_height": 1}
    dg.refuses(case | {"mesh": box}, "mesh.row_height", "layers")


@pytest.mark.heavy
@pytest.mark.parametrize(("vs", "thickness", "depth", "far"), [(1500, 600, 750, 4000), (400, 200, 1500, 5000)])
def test_accuracy_meets_its_error_where_waves_in_a_soft_solid_graze_the_pml(anywhere, vs, thickness, depth, far):
    long_test()
    places, width = [[300, 200], [far / 2, far / 4], [far, far / 3]], 0.15
    regions = [{"name": "soft", "bottom": -thickness}, {"name": "rock", "bottom": -depth - 900}]
    signal = {"type": "step", "width": width, "delay": 6 * width}
    result = anywhere.run(
        {
            "equation": "elastic",
            "precision": "single",
            "accuracy": {},
            "mesh": {"layers": {"min": [-800, -800], "max": [far + 400, far / 3 + 400], "top": 0, "regions": regions}},
            "materials": {
                "soft": {"density": 2000, "vp": 2 * vs, "vs": vs},
                "rock": {"density": 2700, "vp": 5200, "vs": 3000},
            },
            "boundaries": {"zmax": "free"},
            "pml": {"thickness": 600, "sides": ["xmin", "xmax", "ymin", "ymax", "zmin"]},
            "sources": [{"type": "moment", "position": [0, 0, -depth], "tensor": {"xy": 1}, "signal": signal}],
            "receivers": [{"name": f"r{i}", "position": [*place, 0]} for i, place in enumerate(places)],
            "time": {"end": 8},
            "output": {"receivers": {"rate": 40}},
        }
    )
    step = exact.Wavelet(width, 6 * width, base=-1, scale=1 / (np.sqrt(2 * np.pi) * width))
    tensor, times = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]), result.trace("r0")["t"]
    soft, rock = layered.Solid(2000, 2 * vs, vs), layered.Solid(2700, 5200, 3000)
    expected = layered.layer_over_half_space(places, times, tensor, step, depth, soft, thickness, rock) * [1, 1, -1]
    for i in range(len(places)):
        assert misfit(result.vector(f"r{i}", "v"), expected[:, i]) < 0.01
