"""Nothing is lost: users' files, finished members, and what was written before a disk filled."""

import resource
import shutil
import signal
import subprocess
import time

import h5py
import pytest
from driver import Result, assert_same_results, datasets_of, small_case, wait_for
from test_restart import STOP_AT_ONCE, resume
from test_rooms import hall
from test_sweep import sweep

# In a mount namespace of its own, it runs its arguments, and fills the disk once they have made a checkpoint.
FILL_THE_DISK = """{}
"$@" &
while [ ! -e out/checkpoint.h5 ] && kill -0 $!; do sleep 0.01; done
kill -STOP $!; cat /dev/zero > out/filler 2> /dev/null; kill -CONT $!
wait $!; status=$?
rm out/filler; cp -r out kept; exit $status
"""
MINE = ["receivers/a_measured.csv", "fields/slice.vtu", "fields/000099.vtu", "room/dry.wav", "notes.txt", "flux.csv"]
MINE += ["report.html", "fields.vtkhdf"]


@pytest.mark.heavy
def test_only_what_dgwave_wrote_is_removed(dg):
    def run(case, *words, status=0):
        dg.call("run", dg.case(case), "--output", "out", *words, status=status)

    first = hall(time={"end": 0.1})
    first["output"]["snapshots"] = {"every": 0.05}
    run(first)
    for name in MINE:
        dg.write(f"out/{name}", "mine")
    other = small_case(2, receivers=[{"name": "c", "position": [0.5, 0.5]}])
    run(other | {"time": {"end": 1, "cfl": 3}}, "--overwrite", status=1)
    run(other)
    left = {str(path.relative_to(dg.folder / "out")) for path in dg.folder.glob("out/*/*")}
    assert left == {name for name in MINE if "/" in name} | {"receivers/c.csv"}
    assert all((dg.folder / "out" / name).read_text() == "mine" for name in MINE)


def test_a_users_file_with_the_name_of_a_new_result_needs_overwrite(dg):
    dg.call("run", dg.case(small_case(2, time={"end": 1, "cfl": 3})), "--output", "out", status=1)
    dg.write("out/receivers/b.csv", "mine")
    case = dg.case(small_case(2, receivers=[{"name": "b", "position": [0.5, 0.5]}]))
    assert "b.csv, which belongs to no run" in dg.call("run", case, "--output", "out", status=2).stderr
    dg.call("run", case, "--output", "out", "--overwrite")
    assert Result(dg.folder / "out").trace("b")["t"][0] == 0


def test_a_folder_with_the_name_of_a_result_is_refused_before_anything_is_replaced(dg):
    case = dg.case(small_case(2))
    dg.call("run", case, "--output", "out")
    (dg.folder / "out/receivers/b.csv").mkdir()
    dg.write("out/receivers/b.csv/mine", "mine")
    other = dg.case(small_case(2, receivers=[{"name": "b", "position": [0.5, 0.5]}]))
    assert "b.csv is a folder" in dg.call("run", other, "--output", "out", "--overwrite", status=2).stderr
    assert Result(dg.folder / "out").trace("a")["t"][0] == 0


def test_a_sweep_keeps_finished_members_that_it_no_longer_has(dg):
    def speeds(values, *words):
        said = sweep(dg, {"parameters": {"materials.default.speed": values}}, *words).stdout
        cases = [path.read_text() for path in dg.folder.glob("sweep.out/members/*/case.yaml")]
        return said, sorted(int(text.split("speed: ")[1][:3]) for text in cases)

    speeds([340, 341])
    said, held = speeds([350, 351])
    assert "are kept" in said
    assert held == [340, 341, 350, 351]
    assert "0 of 2" in speeds([340, 341])[0]
    assert speeds([360, 361], "--overwrite")[1] == [350, 351, 360, 361]


def growing_case(form):
    line = {"name": "a", "from": [0.1, 0.6], "to": [0.9, 0.6], "count": 40 if form == "traces" else 2}
    output = {"receivers": {"rate": 20000}} if form == "traces" else {"snapshots": {"every": 1e-3, "format": form}}
    return small_case(2, receivers=[line], time={"end": 0.2}, checkpoint={"every": 1e-3}, output=output)


def assert_readable(directory):
    for path in [*directory.glob("*.h5"), *directory.glob("*.vtkhdf")]:
        datasets_of(path)
    if (directory / "fields.vtkhdf").exists():
        with h5py.File(directory / "fields.vtkhdf") as file:
            steps = file["VTKHDF/Steps"]
            assert steps.attrs["NSteps"] == len(steps["Values"]) > 0


@pytest.mark.heavy
@pytest.mark.parametrize(("form", "limit"), [("vtkhdf", 300_000), ("vtkhdf", 777_777), ("traces", 1_500_000)])
def test_after_a_size_limit_all_opens_and_the_run_resumes(dg, form, limit):
    case = growing_case(form)
    failed = resume(dg, case, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "File too large" in failed.process.stderr
    assert_readable(failed.directory)
    resumed = resume(dg, case)
    assert resumed.summary["resumed_at_step"] > 0
    assert_same_results(resumed, dg.run(case))


def test_a_snapshot_cut_short_is_an_error_and_no_crash(dg, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "7")  # so that a pointer never set is not null by chance
    case = small_case(2, order=8, time={"end": 1e-4}, output={"snapshots": {"every": 1e-3}})
    case["mesh"]["box"]["cells"], limit = [20, 20], 150_000
    failed = resume(dg, case, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "000000.vtu: File too large" in failed.process.stderr


@pytest.mark.heavy
@pytest.mark.parametrize("form", ["vtkhdf", "vtu", "traces"])
def test_after_a_full_disk_all_opens_and_the_run_resumes(dg, form):
    (dg.folder / "out").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=50m", "tmpfs", "out"]
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", *mount], cwd=dg.folder).returncode != 0:
        pytest.skip("cannot mount a small disk")
    dg.launcher, case = ["unshare", "-rm", "sh", "-c", FILL_THE_DISK.format(" ".join(mount)), "sh"], growing_case(form)
    assert "space" in dg.call("run", dg.case(case), "--output", "out", status=1, timeout=120).stderr
    dg.launcher = []
    (dg.folder / "kept").replace(dg.folder / "out")
    assert_readable(dg.folder / "out")
    resumed = resume(dg, case)
    assert resumed.summary["resumed_at_step"] > 0
    assert_same_results(resumed, dg.run(case))


@pytest.mark.heavy
def test_a_long_run_checkpoints_unasked(dg):
    case = small_case(2, time={"end": 1e5})
    with dg.start(case, "--threads", "1") as process:
        wait_for((dg.folder / "out/results.h5").exists)
        process.send_signal(signal.SIGSTOP)  # the minute passes without a core
        time.sleep(60)
        process.send_signal(signal.SIGCONT)
        try:
            wait_for((dg.folder / "out/checkpoint.h5").exists)
        finally:
            process.kill()
    assert resume(dg, case, *STOP_AT_ONCE, status=75).summary["resumed_at_step"] > 0


def test_one_surface_in_many_groups_gives_the_result_of_one_group(dg):
    carpet = {"type": "impedance", "absorption": {"125": 0.1, "250": 0.4}}
    sides = small_case(2, boundaries=dict.fromkeys(["xmin", "xmax", "ymin", "ymax"], carpet))
    assert (dg.run(sides).trace() == dg.run(small_case(2, boundaries={"default": carpet})).trace()).all()
