import json
import os
import pty
import subprocess

import pytest
from driver import COMMANDS, PROGRAM, ROOT, has_gpu, small_case

EXAMPLES = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))


@pytest.mark.heavy
def test_help_and_usage(dg):
    listing = dg.call("--help").stdout
    for command in COMMANDS:
        assert f"\n  {command} " in listing
        assert f"dgwave {command}" in dg.call(command, "--help").stdout
    assert "Did you mean 'run'?" in dg.call("rnu", status=2).stderr
    for words in ([], ["run"], ["run", "a.yaml", "--thread"], ["bench", "--order", "9"], ["verify", "--threads", "0"]):
        assert "error:" in dg.call(*words, status=2).stderr


# Small forms of the large examples. Other tests hold their results to exact solutions.
LIGHTER = {
    "lamb": ["order=3", "sources.0.signal.frequency=3", "time.end=0.6"],
    "loh1": [
        "order=1",
        "mesh.size=1500",
        "pml=null",
        "boundaries.default=absorbing",
        "sources.0.signal={type: step, width: 4}",
        "time.end=2",
    ],
    "bowl": [
        "order=2",
        "mesh.size=0.02",
        "sources.0.signal.frequency=3e4",
        "pml=null",
        "boundaries.default=absorbing",
        "time={end: 1e-4}",
        "output.grid.spacing=0.01",
    ],
    "quake": ["accuracy=null", "order=1", "mesh.size=6000", "time.end=2", "pml=null", "boundaries.default=absorbing"],
    "survey": ["shots.count=2", "time.end=0.2"],
    "muffler": ["order=1", "mesh.order=2", "mesh.size=0.08", "time.end=0.003"],
    "patch": ["order=1", "mesh.size=0.03", "pml=null", "boundaries.default=absorbing", "time.end=1e-9"],
    "gold": ["order=1", "mesh.size=1.5e-7", "mesh.order=2", "time.end=1e-15"],
    "classroom": ["order=3", "output.room.max_frequency=100", "time.end=0.08"],
    "lounge": ["order=3", "output.room.max_frequency=100", "time.end=0.1"],
    "rcs": ["order=1", "mesh.size=0.6", "mesh.order=2", "time.end=4e-9"],
    "sonar": ["order=1", "mesh.size=0.6", "mesh.order=2", "time.end=8e-4"],
}
LIGHTER["loh3"] = [*LIGHTER["loh1"], "loss_fit=null"]


@pytest.mark.heavy
@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_runs(anywhere, example):
    assert f"  {example} " in anywhere.call("init").stdout
    anywhere.call("init", example, "my case")
    if example == "sweep":
        said = anywhere.call("sweep", "my case/sweep.yaml", "--dry-run")
        assert "6 of 6" in said.stdout
        return
    words = [word for change in LIGHTER.get(example, []) for word in ("--set", change)]
    result = anywhere.run(anywhere.folder / "my case" / f"{example}.yaml", *words)
    assert result.summary["status"] == "completed"
    assert result.energy.max() > 0
    if example not in LIGHTER:
        assert result.process.stderr == ""
    if example == "cavity":
        assert result.summary["error"]["relative_l2"] < 2e-4


@pytest.mark.heavy
def test_a_solid_is_meshed_the_same_each_time(dg):
    dg.call("init", "wave")
    first, second = (dg.check(dg.folder / "wave.yaml") for _ in range(2))
    assert (first["elements"], first["time_step"]) == (second["elements"], second["time_step"])


def test_init_loses_nothing(dg):
    assert "Did you mean 'wave'?" in dg.call("init", "waves", status=2).stderr
    dg.write("room.geo", "mine")
    dg.call("init", "wave", status=2)
    assert [path.read_text() for path in dg.folder.iterdir()] == ["mine"]


def test_the_key_reference_is_current(dg):
    assert dg.call("keys").stdout == (ROOT / "docs" / "keys.md").read_text()


def test_check_predicts_the_run_and_writes_nothing(dg):
    found = dg.check(small_case())
    assert [path.name for path in dg.folder.iterdir()] == ["case_in.yaml"]
    summary = dg.run(small_case()).summary
    for key in ("elements", "nodes", "measure", "time_step", "steps"):
        assert found[key] == summary[key]
    assert found["bounding_box"] == {"min": [0, 0, 0], "max": [1, 1, 1]}
    memory = found["memory"]
    assert memory["gpu_bytes"] == memory["device_bytes"] + memory["gpu_context_bytes"]
    assert "xmax (2): 18 faces; rigid" in dg.call("check", "case_in.yaml").stdout


def test_the_device_is_named(dg):
    assert "Valid: auto, cpu" in dg.call("run", dg.case(small_case()), "--device", "gpu", status=2).stderr
    assert "GPU" in dg.call("run", "case_in.yaml", "--device", "cuda:99", status=2).stderr
    said = dg.run(small_case(), device="auto").process.stdout
    assert ("Device: cuda:0" if has_gpu() else "so using the CPU") in said
    assert "cpu (" in dg.call("devices").stdout
    assert "Only GPUs need tuning" in dg.call("tune", "case_in.yaml", "--device", "cpu").stdout


def test_progress_suits_a_log_a_terminal_and_quiet(dg):
    log = dg.run(small_case()).process.stdout
    assert "100%" in log
    assert "\033" not in log
    assert dg.run(small_case(), "--quiet").process.stdout == ""
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "run", "case_in.yaml", "--device", "cpu"], cwd=dg.folder, stdout=terminal, check=True)
    shown = os.read(screen, 1 << 16).decode()
    assert "\r[#####" in shown
    assert "Gnode-stages/s" in shown


@pytest.mark.heavy
def test_verify(anywhere):
    assert ", 0 failed" in anywhere.call("verify", "--device", anywhere.device, "--order", "2").stdout


@pytest.mark.heavy
def test_bench(anywhere):
    words = (
        "bench",
        "--json",
        "--device",
        anywhere.device,
        "--equation",
        "elastic",
        "--order",
        "2",
        "--precision",
        "single",
        "--nodes",
        "2e4",
    )
    found = json.loads(anywhere.call(*words).stdout)
    (row,) = found["results"]
    assert (row["order"], row["precision"], row["nodes"]) == (2, "single", 20580)
    assert row["share"] == pytest.approx(row["node_stages_per_second"] / row["ceiling"])
    assert min(found["ceilings"]["single"].values()) > 0
    (rank,) = json.loads(anywhere.call(*words, "--network", "1").stdout)["results"]
    # Six sides of 7 x 7 x 2 triangles, each with six nodes of nine fields.
    assert (rank["nodes"], rank["plan"]["halo_bytes"]) == (20580, 6 * 98 * 6 * 9 * 4)


def test_a_plan_that_the_device_lacks_is_refused(anywhere):
    anywhere.refuses(small_case(2), "--plan", "no such plan", words=("--plan", "3 elements"))


def test_compare(dg):
    def run(*settings):
        case = small_case(output={"snapshots": {"every": 0.005}})
        return dg.run(case, *(word for setting in settings for word in ("--set", setting))).directory

    base, single, louder = (
        run(),
        run("precision=single", "output.snapshots.format=vtkhdf"),
        run("sources.0.amplitude=1.25"),
    )
    assert "The largest, 0," in dg.call("compare", base, run()).stdout
    assert '"double" | "single"' in dg.call("compare", base, single, "--tolerance", "1e-4").stdout
    dg.call("compare", base, single, "--tolerance", "1e-9", status=1)
    said = " ".join(dg.call("compare", base, louder, status=1).stdout.split())
    for phrase in ("receivers p 0.2 ", "snapshots v 0.2 ", "energy 0.36 "):
        assert phrase in said
    assert "interpolated" in dg.call("compare", run("time.cfl=0.8"), run("time.cfl=0.6"), "--tolerance", "1e-4").stdout
    assert "0 of them in common" in dg.call("compare", base, run("receivers.0.name=b"), status=1).stdout
    fading = small_case(2, boundaries={"default": "absorbing"})
    runs = [dg.run(fading | {"time": {"end": 0.05, "cfl": cfl}}).directory for cfl in (1, 0.71)]
    said = dg.call("compare", *runs, "--tolerance", "1e-3").stdout  # the energies share only the faint start and end
    assert float(said.split("\n  energy")[1].split()[0]) < 1e-15
    assert "holds no run" in dg.call("compare", base, ".", status=2).stderr
