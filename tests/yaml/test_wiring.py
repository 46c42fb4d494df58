import pytest

from support.yaml_steps import printed


def test_composites_nest_and_name_inputs_in_any_order(run_yaml):
    result = run_yaml("""
pipeline:
  transforms:
    - {type: WriteToJson, input: [Split.small, Double], config: {path: "-"}}
    - type: composite
      name: Split
      input: {numbers: All}
      transforms:
        - {type: Filter, name: Small, input: numbers, config: {keep: n < 2}}
        - {type: Filter, name: Large, input: numbers, config: {keep: n >= 2}}
      output: {small: Small, large: Large}
    - type: chain
      name: Double
      input: Split.large
      transforms:
        - {type: MapToFields, config: {language: sql, fields: {n: n * 2}}}
    - {type: Flatten, name: All, input: {a: Whole, b: Halves}}
    - {type: Create, name: Whole, config: {elements: [{n: 1, tag: x}, {n: 2}]}}
    - {type: Create, name: Halves, config: {elements: [{n: 0.5}, {n: 2.5}]}}
""")
    rows = printed(result, key=lambda row: row["n"])
    assert [(row["n"], row["tag"]) for row in rows] == [(0.5, None), (1, "x"), (4, None), (5, None)]


def test_flags_beat_the_files_options(run_yaml, tmp_path):
    text = """
options: {warehouse: from_file}
pipeline:
  source: {type: Create, config: {elements: [1]}}
  sink: {type: WriteToBigQuery, input: Create, config: {table: "local:d.t"}}
"""
    run_yaml(text, flags=["--warehouse", "from_flag"])
    assert [path.name for path in tmp_path.glob("from_*")] == ["from_flag"]
    run_yaml(text)
    assert (tmp_path / "from_file").exists()


# The fault is on line 4, at the mark.
@pytest.mark.parametrize(
    ("transform", "message"),
    [
        ("{type: ^Fitler, input: Create}", "did you mean Filter?"),
        ("{type: Filter, input: Create, ^windowing: {}}", 'key "windowing"'),
        ("{type: Filter, input: Create, config: {keep: n, ^kept: 1}}", 'key "kept"'),
        ("{type: Filter, input: Create, config: ^{}}", '"keep" is missing'),
        ("{type: Filter, input: Create, config: {keep: n, language: ^python}}", "generic, sql"),
        ("{type: Filter, input: Create, config: {keep: ^nmae == 1}}", 'unknown field "nmae"'),
        ("{type: Filter, input: Create, config: {keep: ^n + 1 > 2}}", "language: sql"),
        ("{type: Filter, input: Create, config: {keep: ^n}}", "must be a BOOL, not INT64"),
        ("{type: Filter, input: Create, config: {keep: ^name > 1}}", "STRING, INT64"),
        ("{type: Filter, input: Create, config: {keep: ^m = 1, language: sql}}", "name: m"),
        ("{type: Filter, input: Create, config: {keep: n, ^keep: n}}", "given twice"),
        ("{type: Filter, input: ^Craete}", "did you mean Create?"),
        ("{type: Filter, input: ^Create.bad}", "no output Create.bad"),
        ("^{type: Flatten, input: Flatten}", "depends on its own output"),
        ("^{type: Flatten}", "needs an input"),
        ("{type: MapToFields, input: Create, config: {fields: {}, drop: ^n}}", "append: true"),
        ("{type: MapToFields, input: Create, config: {fields: ^{n: 1}, append: true}}", "already"),
        ("{type: Combine, input: Create, config: {group_by: ^k, combine: {}}}", 'field "k"'),
        ("{type: Combine, input: Create, config: {group_by: n, combine: {^name: sum}}}", "STRING"),
        ("{type: Combine, input: Create, config: {group_by: n, combine: {x: ^median}}}", "mean"),
        ("{type: Combine, input: Create, config: {group_by: n, combine: {x: ^avg}}}", "mean"),
        ("{type: Filter, input: Create, config: {keep: ^name == 1}}", "operator = for"),
        ("{type: WriteToText, input: Create, config: ^{path: out}}", "one field"),
        ("{type: WriteToBigQuery, input: Create, config: {table: d.t, method: ^FAST}}", "FAST"),
        (
            "{type: WriteToBigQuery, input: Create,"
            " config: {table: local.d.t, error_handling: {output: ^bad}}}",
            "no transform reads the error output bad",
        ),
        ("{type: chain, input: Create, transforms: [{type: Flatten, input: ^Create}]}", "chain"),
    ],
)
def test_a_fault_has_its_position(run_yaml, transform, message):
    start = "pipeline:\n  transforms:\n  - {type: Create, config: {elements: [{n: 1, name: a}]}}\n"
    error = run_yaml(f"{start}  - {transform.replace('^', '')}\n", status=2).stderr
    assert f"p.yaml:4:{transform.index('^') + 5}: " in error
    assert message in error


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "one YAML document"),
        ("pipeline: [", "p.yaml:1:"),
        (
            "pipeline: {transforms: []}\nproviders: []",
            'p.yaml:2:1: unknown or unsupported key "prov',
        ),
        ("pipeline: {}\noptions: {thread: 2}", "p.yaml:2:11: unknown flag --thread; did you mean"),
        ("pipeline: {}\noptions: {threads: 0}", "p.yaml:2:11: --threads must be"),
        ("pipeline: &p {transforms: [*p]}", "nested more than 64 deep"),
        ("[" * 10_000, "nested more than 64 deep"),
        (LAUGHS, "with aliases expanded"),
        ("#" * (5 << 20), "larger than"),
    ],
    ids=["empty", "unclosed", "providers", "option", "value", "cycle", "deep", "aliases", "large"],
)
def test_bad_files_are_refused(run_yaml, text, message):
    assert message in run_yaml(text, status=2).stderr


def test_a_missing_file_is_named(joist):
    assert "nowhere.yaml: No such file" in joist("run", "nowhere.yaml", status=2).stderr
