"""Sweeps under a real Slurm: one node on loopback, which the test starts and stops."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from driver import Result, small_case, wait_for
from test_sweep import sweep, table

DAEMONS = {name: shutil.which(name, path="/usr/sbin:/usr/local/sbin") for name in ("munged", "slurmctld", "slurmd")}
pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not all(DAEMONS.values()), reason="no Slurm (scripts/install-packages slurm)"),
]

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=3
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=node Default=YES State=UP
"""


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.split()


def queue(*words):
    return ask("squeue", "--noheader", "--array", "--format=%i", *words)


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return [each.getsockname()[1] for each in (a, b)]


@pytest.fixture
def cluster(monkeypatch):
    folder = Path(tempfile.mkdtemp())  # a socket's path must be short
    folder.chmod(0o755)
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "key").chmod(0o600)
    user = ask("id", "-un")[0]
    settings = CONFIGURATION.format(
        host=socket.gethostname().split(".")[0], ports=free_ports(), user=user, folder=folder
    )
    (folder / "slurm.conf").write_text(settings)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
    daemons = [
        subprocess.Popen([DAEMONS["munged"], "-F", "--force", *(f"--{k}={folder / v}" for k, v in files.items())])
    ]
    try:
        wait_for((folder / "munge.socket").exists, 20)
        daemons.append(subprocess.Popen([DAEMONS["slurmctld"], "-D", "-c"]))
        daemons.append(subprocess.Popen([DAEMONS["slurmd"], "-D", "-N", "node"]))
        wait_for(lambda: ask("sinfo", "--noheader", "--format=%T") == ["idle"], 60)
        yield
        ask("scancel", "--user", user)
        wait_for(lambda: not queue(), 60)
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()
        shutil.rmtree(folder)


@pytest.mark.usefixtures("cluster")
def test_arrays_with_a_failure_a_requeue_and_a_cancellation(dg):
    out = dg.folder / "it's out"
    members = [{"time.end": 1e4}, {"time.cfl": 4}, {"order": 1}, {"order": 3}, {"order": 4}]
    content = {"members": members, "slurm": {"partition": "main", "time": "10:00", "options": ["--nice=1"]}}

    def submit(*words, status=0):
        return sweep(dg, content, "--output", out, *words, case=small_case(2, order=2), status=status)

    def statuses():
        return [row["status"] for row in table(dg, out)] if (out / "sweep.csv").exists() else []

    def first_summary():
        return json.loads((out / "members/0000/summary.json").read_text())

    array = submit("--slurm").stdout.split("Submitted as job ")[1].split(",")[0]
    wait_for(lambda: "3 completed, 1 failed, 1 running" in submit("--status").stdout)
    wait_for(lambda: len(queue()) == 2)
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
