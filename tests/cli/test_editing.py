"""The JSON Schema, and completion in shells."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from driver import COMMANDS, PROGRAM, ricker, small_case
from test_commands import EXAMPLES


class Yaml12(yaml.SafeLoader):
    """As editors read it: 1e-3 is a number."""


Yaml12.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+e[-+]?\d+$"), list("-+.0123456789"))


def validator(text):
    schema = json.loads(text)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("example", EXAMPLES)
def test_init_links_a_schema_that_its_example_meets(dg, example):
    dg.call("init", example, "a b")
    text = (dg.folder / "a b" / f"{example}.yaml").read_text()
    linked = re.match(r"# yaml-language-server: \$schema=(.*)\n", text)[1]
    validator((dg.folder / "a b" / linked).read_text()).validate(yaml.load(text, Yaml12))


def test_init_replaces_only_its_own_schema(dg):
    schema = dg.write("dgwave-case.schema.json", '{\n  "title": "dgwave case",\n  "older": true\n}')
    dg.call("init", "cavity")
    assert schema.read_text() == dg.call("schema").stdout
    schema.write_text("mine")
    dg.call("init", "lamb", status=2)
    assert schema.read_text() == "mine"


SILENT = {"type": "monopole", "position": [0.5, 0.5]}
MONOPOLE = SILENT | {"signal": ricker(100)}
ROOM = {"output": {"room": {"max_frequency": 200}}, "sources": [SILENT]}


@pytest.mark.parametrize(
    ("changes", "valid"),
    [
        ({"output": None, "initial": {"p": 1}, "sources": MONOPOLE}, True),
        ({"boundaries": {"default": "soft", "xmin": {"type": "pressure", "signal": ricker(9)}}}, True),
        ({"output": {"snapshots": {"every": 1, "fields": "p"}}}, True),
        (
            {"equation": "maxwell", "materials": {"default": None}, "boundaries": {"default": "pec"}, "sources": []},
            True,
        ),
        (ROOM | {"time": {"decay": 30}}, True),
        (ROOM | {"time": {}}, False),
        ({"time": {"end": 1, "decay": 30}}, True),
        ({"sources": [SILENT]}, False),
        ({"sources": SILENT}, False),
        ({"ordre": 2}, False),
        ({"order": 11}, False),
        ({"time": {}}, False),
        ({"time": {"end": 0}}, False),
        ({"equation": "elastic"}, False),
        ({"boundaries": {"default": "pec"}}, False),
        ({"boundaries": {"default": "velocity"}}, False),
        ({"sources": [MONOPOLE | {"force": [1, 0]}]}, False),
        ({"sources": [MONOPOLE | {"position": [0.5] * 4}]}, False),
        ({"sources": [MONOPOLE | {"signal": {"type": "ricker", "width": 1}}]}, False),
    ],
)
@pytest.mark.heavy
def test_the_schema_and_the_program_agree(dg, changes, valid):
    case = small_case(2) | changes
    assert validator(dg.call("schema").stdout).is_valid(case) == valid
    dg.call("check", dg.case(case), status=0 if valid else 2)


def test_a_resolved_case_and_odd_sweeps(dg):
    resolved = (dg.run(small_case(2)).directory / "case.yaml").read_text()
    validator(dg.call("schema").stdout).validate(yaml.safe_load(resolved))
    sweeps = validator(dg.call("schema", "sweep").stdout)
    sweeps.validate({"case": "a", "members": [{"mesh": {"file": "b"}}], "parameters": {"order": 3, "x": [[1], None]}})
    assert not sweeps.is_valid({"case": "a", "parameters": {"order": {"from": 1, "to": 2}}})


# Each prints what its shell would offer at the end of $LINE.
SHELLS = {
    "bash": """source <(dgwave completion bash); compopt() { :; }
        read -ra COMP_WORDS <<<"$LINE"; [[ $LINE == *" " ]] && COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _dgwave dgwave; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """compdef() { }; _files() { }; compadd() { print -rl -- ${@[${@[(i)--]}+1,-1]} }
        source <(dgwave completion zsh); words=("${(@s: :)LINE}"); CURRENT=$#words; _dgwave""",
    "fish": 'dgwave completion fish | source; complete -C "$LINE"',
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.heavy
def test_completion(dg, shell):
    program = shutil.which(shell) or pytest.skip(f"no {shell}")

    def offers(line):
        environment = os.environ | {
            "LINE": line,
            "HOME": str(dg.folder),
            "PATH": f"{Path(PROGRAM).parent}:{os.defpath}",
        }
        said = subprocess.run(
            [program, "-c", SHELLS[shell]], env=environment, cwd=dg.folder, capture_output=True, text=True
        )
        return sorted(said.stdout.split())

    assert offers("dgwave ") == sorted(COMMANDS)
    assert offers("dgwave run a.yaml --o") == ["--output", "--overwrite"]
    assert offers("dgwave run a.yaml --m") == []
    assert offers("dgwave run a.yaml --device c") == ["cpu", "cuda"]
    assert offers("dgwave check a.yaml --set m")[:2] == ["materials.", "mesh.box.cells="]
    assert offers("dgwave init l") == ["lamb", "loh1", "loh3", "lounge"]
    assert offers("dgwave bench --precision ") == ["double", "single"]
    assert offers("dgwave run nothing") == []
