"""Drives the built program, $DGWAVE or build/dgwave, as a user would."""

import shutil

import pytest
import slurm
from driver import PROGRAM, Driver, build_has, has_gpu


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DGWAVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DGWAVE_TUNING_SECONDS", "0")
        patch.setenv("DGWAVE", PROGRAM)
        yield


@pytest.fixture
def dg(tmp_path):
    return Driver(tmp_path)


@pytest.fixture
def gpu(tmp_path):
    if not has_gpu():
        pytest.skip("no GPU")
    return Driver(tmp_path, "cuda")


@pytest.fixture(params=["dg", pytest.param("gpu", marks=pytest.mark.gpu)])
def anywhere(request):
    """The CPU, then a GPU."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def mpi(monkeypatch):
    if not shutil.which("mpirun") or not build_has("libmpi"):
        pytest.skip("no mpirun, or a build without MPI")
    for name in (
        "ALLOW_RUN_AS_ROOT",
        "ALLOW_RUN_AS_ROOT_CONFIRM",
        "MCA_rmaps_base_oversubscribe",
        "MCA_mpi_yield_when_idle",
    ):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")  # from version 5 on
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    monkeypatch.setenv("OMPI_MCA_pml", "ob1")  # spares the search for networks
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # Open MPI's own


@pytest.fixture
def cluster(monkeypatch):
    yield from slurm.one_node(monkeypatch)
