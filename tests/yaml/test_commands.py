"""`joist check`, `test`, `graph` and `reference`."""

import json
import re

import jsonschema
import pytest
import yaml

from support.paths import ROOT
from support.yaml_steps import beam_cases

PIPELINE = """
pipeline:
  transforms:
    - {type: ReadFromCsv, name: Read, config: {path: in.csv}}
    - type: chain
      name: 'Clean "up" <b>'
      input: Read
      transforms:
        - {type: Filter, config: {keep: n < 100}}
    - type: MapToFields
      name: Invert
      input: chain
      config: {language: python, fields: {x: 1 / n}, error_handling: {output: bad}}
    - {type: WriteToBigQuery, name: Write, input: Invert, config: {table: "local:d.t"}}
    - {type: WriteToJson, input: [Invert.bad, Read], config: {path: bad.json}}
"""


@pytest.fixture
def on_file(joist, tmp_path):
    def run(command, text, *flags, status=0):
        (tmp_path / "p.yaml").write_text(text)
        return joist(command, "p.yaml", *flags, status=status)

    return run


def test_check_lists_fields_and_writes_nothing(on_file, tmp_path):
    (tmp_path / "in.csv").write_text("n,s\n0,a\n")
    assert on_file("check", PIPELINE).stdout.splitlines() == [
        "Read: n:INT64,s:STRING",
        'Clean "up" <b>/Filter: n:INT64,s:STRING',
        "Invert: x:FLOAT64",
        "Invert.bad: element:STRUCT<n:INT64,s:STRING>,msg:STRING,stack:STRING",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "p.yaml"]


def test_check_needs_no_data_where_there_is_a_schema(on_file):
    assert "p.yaml:4:7: the fields of Read are not checked" in on_file("check", PIPELINE).stderr
    declared = PIPELINE.replace("path: in.csv", "path: in.csv, schema: 'n:INT64'")
    assert on_file("check", declared).stderr == ""
    error = on_file("check", declared.replace("1 / n", "1 / nn"), status=2).stderr
    assert 'p.yaml:13:46: unknown field "nn"; did you mean n?' in error


def test_check_reports_each_branchs_fault(on_file):
    text = """
pipeline:
  transforms:
    - {type: Create, config: {elements: [{n: 1}]}}
    - {type: Filter, input: Create, config: {keep: n}}
    - {type: LogForTesting, input: Filter}
    - {type: WriteToText, input: Create, config: {path: out}}
"""
    errors = on_file("check", text, status=2).stderr.splitlines()
    assert [line.split(" ")[1] for line in errors] == ["p.yaml:5:52:", "p.yaml:7:50:"]
    assert (
        "p.yaml:8:11: unknown flag"
        in on_file("check", text + "options: {thread: 1}", status=2).stderr
    )


TESTS = """
tests:
  - name: whole
    mock_outputs: [{name: Read, elements: [{n: 4}, {n: 0}, {n: 400}]}]
    expected_inputs: [{name: Write, elements: [{x: 0.25}]}]
  - name: fragment
    mock_inputs: [{name: Invert, elements: [{n: 400}]}]
    expected_outputs: [{name: Invert, elements: [{x: 0.0025}]}, {name: Invert.bad, elements: []}]
  - name: allowed
    allowed_sources: [ReadFromCsv]
    expected_outputs: [{name: chain, elements: [{n: 7}]}]
"""


def test_tests_pass_and_write_nothing(on_file, tmp_path):
    (tmp_path / "in.csv").write_text("n\n7\n")
    passed = "passed  whole\npassed  fragment\npassed  allowed\n"
    assert on_file("test", PIPELINE + TESTS).stdout == passed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "p.yaml"]
    (tmp_path / "suite.yaml").write_text(TESTS)
    assert on_file("test", PIPELINE, "--test_suite", "suite.yaml").stdout == passed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "0.25}",
            "0.5}",
            '1 missing and 1 unexpected rows\n  unexpected: {"x": 0.25}\n  missing: {"x',
        ),
        ("{x: 0.25}", "{x: 0.25}, {x: 0.25}", "1 missing and 0 unexpected"),
        ("{x: 0.25}", "{x: 0.25, y: 1}", 'missing: {"x":0.25,"y":1}'),
        ("[ReadFromCsv]", "[]", "the test would run Read"),
        ("name: Read,", "name: Read.other,", "Read is not mocked"),
        ("name: Write,", "name: Writ,", "did you mean Write?"),
        ("expected_inputs: [{name: Write, elements: [{x: 0.25}]}]", "", "a test needs `expected"),
    ],
)
def test_a_failing_test_says_why(on_file, tmp_path, old, new, message):
    (tmp_path / "in.csv").write_text("n\n7\n")
    result = on_file("test", PIPELINE + TESTS.replace(old, new), status=1)
    assert message in result.stdout
    assert "1 of 3 tests failed" in result.stderr


def test_graph(on_file):
    assert on_file("graph", PIPELINE).stdout.splitlines() == [
        "flowchart TD",
        '  n0["Read<br>ReadFromCsv"]',
        '  subgraph g0["Clean #34;up#34; #60;b#62;"]',
        '    n1["Filter"]',
        "  end",
        '  n2["Invert<br>MapToFields"]',
        '  n3["Write<br>WriteToBigQuery"]',
        '  n4["WriteToJson"]',
        "  n0 --> n1",
        "  n1 --> n2",
        "  n2 --> n3",
        '  n2 -- "bad" --> n4',
        "  n0 --> n4",
    ]
    dot = on_file("graph", PIPELINE, "--format", "dot").stdout
    assert r'subgraph cluster_0 { label="Clean \"up\" <b>";' in dot
    assert 'n2 -> n4 [label="bad"];' in dot
    assert dot.count("{") == dot.count("}") == 2


def test_the_reference_is_current(joist):
    page = (ROOT / "docs/yaml-reference.md").read_text()
    assert page == joist("reference").stdout, "run: ./joist reference > docs/yaml-reference.md"


def test_the_json_schema_takes_what_joist_takes(joist):
    schema = json.loads(joist("reference", "--format", "json_schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    examples = [it for it in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL) if "{%" not in it]
    for text in [PIPELINE + TESTS, *examples, *beam_cases().values()]:
        validator.validate(yaml.safe_load(text))
    for old, new in [
        ("type: Filter", "type: Fitler"),
        ("keep:", "kept:"),
        ("language: python", "language: java"),
        ("{output: bad}", "{output: bad, threshold: high}"),
        (', config: {table: "local:d.t"}', ""),
        ("input: Read", "inputs: Read"),
        ("mock_inputs", "mock_input"),
    ]:
        assert not validator.is_valid(yaml.safe_load((PIPELINE + TESTS).replace(old, new))), new
