"""Follows each page from an empty folder, block by block.

After its language a block may say `file=NAME`, which saves it; `needs=WHAT`, without which it is left out and the test
ends as skipped; or `setup`, for the commands that install, build and start these tests.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from driver import PROGRAM, ROOT, pvbatch, wait_for
from slurm import queue

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIXTURES = {"gpu": "gpu", "mpi": "mpi", "slurm": "cluster"}


def blocks_of(page):
    found = re.findall(r"^```(\w*)(.*)\n((?:.*\n)*?)```$", page.read_text(), re.MULTILINE)
    return [
        (language, dict(word.partition("=")[::2] for word in words.split()), text) for language, words, text in found
    ]


@pytest.mark.heavy
@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_every_command_and_example_runs(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}:{os.environ['PATH']}")
    names, lacking = {}, set()
    for language, marks, text in blocks_of(page):
        try:
            if marks.get("needs") == "paraview":
                monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(pvbatch()).parent}")
            elif marks.get("needs") == "obspy":
                pytest.importorskip("obspy")
            elif "needs" in marks:
                request.getfixturevalue(FIXTURES[marks["needs"]])
        except pytest.skip.Exception:
            lacking.add(marks["needs"])
            continue
        if "file" in marks:
            Path(marks["file"]).write_text(text)
        elif "setup" in marks:
            subprocess.run(["bash", "-n"], input=text, text=True, check=True)
        elif language == "python":
            exec(text, names)
        else:
            assert language == "sh", text
            said = subprocess.run(["bash", "-euo", "pipefail", "-c", text], capture_output=True, text=True)
            assert said.returncode == 0, text + said.stdout + said.stderr
            assert "warning:" not in said.stderr
            if marks.get("needs") == "slurm":
                wait_for(lambda: not queue())
    if lacking:
        pytest.skip(f"the rest ran, but not what needs {', '.join(sorted(lacking))}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
