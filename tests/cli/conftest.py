"""Drives the built program, $DGWAVE or build/dgwave, as a user would."""

import pytest
from driver import Driver, has_gpu


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DGWAVE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DGWAVE_TUNING_SECONDS", "0")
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
