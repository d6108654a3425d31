"""The installed program, the Debian package and the Python package, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import PROGRAM, ROOT

BUILD = Path(PROGRAM).parent
pytestmark = pytest.mark.heavy
needs_build = pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="the program is not in its build")


def output_of(*words, **options):
    process = subprocess.run(words, capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def assert_works(prefix, folder):
    program = prefix / "bin/dgwave"
    for words in (["init", "barrier"], ["run", "barrier.yaml", "--set", "order=1"], ["report", "barrier.out"]):
        output_of(program, *words, cwd=folder)
    assert "Status: completed" in (folder / "barrier.out/report.html").read_text()
    assert json.loads((prefix / "share/dgwave/dgwave-case.schema.json").read_text())["title"] == "dgwave case"
    for name in ("bash-completion/completions/dgwave", "dgwave/examples/room.geo", "doc/dgwave/docs/tutorial.md"):
        assert (prefix / "share" / name).is_file()


@needs_build
def test_cmake_install(tmp_path):
    output_of("cmake", "--install", BUILD, "--prefix", tmp_path / "my prefix")
    assert_works(tmp_path / "my prefix", tmp_path)


@needs_build
@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps") or "CONDA_PREFIX" in os.environ, reason="not a Debian build")
def test_the_debian_package(tmp_path):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("dgwave_*.deb")
    assert "libgmsh" in output_of("dpkg-deb", "--field", package, "Depends")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_works(tmp_path / "root/usr", tmp_path)


def test_pip_install(tmp_path):
    source = shutil.copytree(ROOT / "python", tmp_path / "source")
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    output_of(sys.executable, "-m", "pip", "install", *options, source)
    script = "import dgwave, dgwave.reporting.sweep_page; print('dgwave', dgwave.__version__)"
    assert output_of(sys.executable, "-c", script, cwd=tmp_path / "site") == output_of(PROGRAM, "--version")
    assert (tmp_path / "site/dgwave/py.typed").exists()
