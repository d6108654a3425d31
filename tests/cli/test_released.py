"""What released versions stored still opens and resumes.

released/COMMIT.tar.xz holds what that commit wrote. For each NAME.yaml, NAME.whole is its finished run and NAME.out
one that was stopped part way; sweep.out is a finished sweep.
"""

import tarfile
from pathlib import Path

import dgwave
import pytest
from driver import Result

RELEASES = sorted((Path(__file__).parent / "released").glob("*.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name.split(".")[0], autouse=True)
def released(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path)


@pytest.mark.parametrize("name", ["plate", "room", "metal", "wave"])
def test_a_stopped_run_ends_as_it_would_have(anywhere, name):
    anywhere.call("run", f"{name}.yaml", "--resume", "--device", anywhere.device)
    assert Result(anywhere.folder / f"{name}.out").summary["resumed_at_step"] > 5
    anywhere.call("compare", f"{name}.out", f"{name}.whole", "--tolerance", "1e-9")


@pytest.mark.heavy
def test_finished_results_open_and_count_as_finished(dg):
    assert "Nothing to do" in dg.call("run", "room.yaml", "--resume", "--output", "room.whole").stdout
    assert "0 of 2" in dg.call("sweep", "sweep.yaml").stdout
    assert abs(dgwave.load(dg.folder / "plate.whole")["vx"]).max() > 0
    assert "T30" in dg.call("report", "room.whole").stdout + (dg.folder / "room.whole/report.html").read_text()


def test_a_finished_run_is_replaced_whole(dg):
    dg.call("run", "metal.yaml", "--output", "plate.whole", "--overwrite")
    assert [path.name for path in dg.folder.glob("plate.whole/*/*")] == ["m.csv"]
