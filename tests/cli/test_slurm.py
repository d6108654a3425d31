"""Sweeps under a real Slurm."""

import json
import os
import shutil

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


# Limits of a QOS need an accounting database, so this stands before sbatch and refuses as Slurm would.
SUBMIT_LIMIT = """#!/bin/bash
if (($(squeue --noheader --array --states=pending,running | wc -l) + 1 > 2)); then
  echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
  exit 1
fi
exec {sbatch} "$@"
"""


@pytest.mark.usefixtures("cluster")
def test_members_share_jobs_where_the_site_limits_those(dg, monkeypatch):
    def submit(count, *words):
        speeds = {"materials.default.speed": {"from": 300, "to": 400, "count": count}}
        content = {"parameters": speeds, "slurm": {"options": ["--hold"]}}
        return sweep(dg, content, "--output", "out", *words, case=small_case(2, order=1)).stdout

    assert "MaxJobCount leaves room for 20 jobs" in submit(41, "--slurm", "--dry-run")
    dg.write("sbatch", SUBMIT_LIMIT.format(sbatch=shutil.which("sbatch"))).chmod(0o755)
    monkeypatch.setenv("PATH", f"{dg.folder}:{os.environ['PATH']}")
    assert "so 1 of them share" in submit(5, "--slurm")
    assert "0 of 5 members to run; 5 are queued already" in submit(5, "--slurm")
    ask("scontrol", "release", ",".join(queue()))
    wait_for((dg.folder / "out/sweep.csv").exists)
    assert [row["status"] for row in table(dg, dg.folder / "out")] == ["completed"] * 5
