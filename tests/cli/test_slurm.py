"""Sweeps under a real Slurm."""

import json

import pytest
from driver import Result, small_case, wait_for
from slurm import ask, queue
from test_sweep import sweep, table

pytestmark = pytest.mark.heavy


@pytest.mark.usefixtures("cluster")
def test_arrays_with_a_failure_a_requeue_and_a_cancellation(dg, monkeypatch):
    out = dg.folder / "it's out"
    members = [{"time.end": 1e4}, {"time.cfl": 4}, {"order": 1}, {"order": 3}, {"order": 4}]
    options = ["--nice=1", "--job-name=my sweep"]
    content = {"members": members, "slurm": {"partition": "main", "time": "10:00", "options": options}}

    def submit(*words, status=0):
        with monkeypatch.context() as profile:
            profile.setenv("SBATCH_PARTITION", "elsewhere")
            profile.setenv("SQUEUE_PARTITION", "elsewhere")
            return sweep(dg, content, "--output", out, *words, case=small_case(2, order=2), status=status)

    def statuses():
        return [row["status"] for row in table(dg, out)] if (out / "sweep.csv").exists() else []

    def first_summary():
        return json.loads((out / "members/0000/summary.json").read_text())

    array = submit("--slurm").stdout.split("Submitted as job ")[1].split(",")[0]
    wait_for(lambda: "3 completed, 1 failed, 1 running" in submit("--status").stdout)
    wait_for(lambda: len(queue()) == 2)
    assert len(queue("--name=my sweep")) == 2
    assert "1 of 5 members to run; 1 are queued already" in submit("--slurm").stdout
    assert "still in Slurm's queue" in submit(status=2).stderr
    wait_for(lambda: len(queue()) == 2)

    # The warning of the time limit.
    ask("scancel", "--signal=USR1", "--batch", f"{array}_0")
    wait_for(lambda: first_summary()["resumed_at_step"])
    ask("scancel", f"{array}_0")
    wait_for(lambda: not queue())
    assert statuses() == ["interrupted", "failed", "completed", "completed", "completed"]

    reached = first_summary()
    members[:2] = [{"time.end": reached["time"] + 0.01}, {"time.cfl": 0.9}]
    assert "2 of 5" in submit("--slurm").stdout
    wait_for(lambda: statuses() == ["completed"] * 5)
    result = Result(out / "members/0000")
    assert result.summary["resumed_at_step"] == reached["steps"]
    assert len(result.trace()) == result.summary["steps"] + 1
