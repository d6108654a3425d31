"""A real Slurm: one node on loopback, which a test starts and stops."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from driver import wait_for

DAEMONS = {name: shutil.which(name, path="/usr/sbin:/usr/local/sbin") for name in ("munged", "slurmctld", "slurmd")}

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
MaxJobCount=40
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


def one_node(monkeypatch):
    if not all(DAEMONS.values()):
        pytest.skip("no Slurm (scripts/install-packages slurm)")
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
