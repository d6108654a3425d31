"""What the fuzzer found, each cut down to its cause."""

import pytest
from driver import assert_same_results, small_case
from test_case_file import CASE
from test_ranks import case_for


@pytest.mark.parametrize("equation", ["acoustics", "maxwell", "elastic"])
def test_every_kind_of_value_comes_back_from_case_yaml(dg, equation):
    first = dg.run(case_for(equation, 2))
    assert_same_results(dg.run(first.directory / "case.yaml"), first)


def test_a_name_in_another_encoding(dg):
    dg.refuses(CASE.replace("seat", "Süd").encode("cp1252"), "case_in.yaml:13", "not UTF-8")


def test_a_script_that_includes_an_impossible_name(dg):
    dg.write("a.geo", f'Include "{"x" * 300}";\n')
    dg.refuses(small_case(mesh={"file": "a.geo", "parameters": {"length": 1}}), "no parameter 'length'")
