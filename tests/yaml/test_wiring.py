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
        ("{type: Filter, input: Create, ^resource_hints: {}}", 'key "resource_hints"'),
        ("{type: Flatten, input: Create, windowing: {type: ^fixd}}", "did you mean fixed?"),
        ("{type: Flatten, input: Create, windowing: {type: fixed, size: ^1w}}", "a duration"),
        ("{type: Flatten, input: Create, windowing: {type: fixed, size: 1, ^gap: 1}}", '"gap"'),
        ("{type: Flatten, input: Create, windowing: ^{type: fixed, size: 0}}", "positive"),
        ("{type: Flatten, input: Create, windowing: {type: global, trigger: {type: ^x}}}", "never"),
        ("{type: Explode, input: Create, config: {fields: ^n}}", "INT64, not an ARRAY"),
        ("{type: Partition, input: Create, config: {by: ^n, outputs: [a]}}", "must be a STRING"),
        ("{type: Sql, input: Create, config: {query: ^SELECT m FROM PCOLLECTION}}", "name: m"),
        ("{type: Sql, input: Create, config: {query: ^SELECT 1 FROM d.t}}", 'unknown table "t"'),
        ("{type: Join, input: {a: Create, b: Create}, config: {equalities: ^m}}", 'field "m"'),
        (
            "{type: Join, input: {a: Create, b: Create}, config: {equalities: [{a: ^n, b: name}]}}",
            "cannot join n, of type INT64, with name, of type STRING",
        ),
        (
            "{type: ValidateWithSchema, input: Create,"
            " config: {schema: {properties: {n: {type: ^string}}}}}",
            "field n is INT64",
        ),
        ("{type: ValidateWithSchema, input: Create, config: {schema: {^$ref: x}}}", '"$ref"'),
        ("{type: StripErrorMetadata, input: Create, config: ^{}}", "not an error output"),
        ("{type: Create, config: {elements: [], reshuffle: ^1}}", "true or false"),
        ("{type: Filter, input: Create, config: {keep: n, ^kept: 1}}", 'key "kept"'),
        ("{type: Filter, input: Create, config: ^{}}", '"keep" is missing'),
        (
            "{type: Filter, input: Create, config: {keep: n, language: ^java}}",
            "generic, python, sql",
        ),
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


SMALL = "pipeline: {source: {type: Create, config: {elements: []}}}"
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
        (f"{SMALL}\noptions: {{thread: 2}}", "p.yaml:2:11: unknown flag --thread; did you mean"),
        (f"{SMALL}\noptions: {{threads: 0}}", "p.yaml:2:11: --threads must be"),
        ("pipeline: &p {transforms: [*p]}", "inside its own anchor"),
        ("[" * 10_000, "nested more than 64 deep"),
        (LAUGHS, "with aliases expanded"),
        ("#" * (5 << 20), "larger than"),
        ("[" + "a," * 2_000_000, "marks of punctuation"),
        ("- a\n" * 1_000_000, "more than 200000 values"),
        ("- " * 1_000_000, "nested more than 64 deep"),
        ("a: &a " + "[" * 60 + "]" * 60 + "\nb: [[[[[*a]]]]]", "p.yaml:2:9: nested more than 64"),
        ("a: !!binary x", "tags are not supported"),
        ("a: 1\n---\nb: 2", "one YAML document"),
        ("{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3, "too many steps"),
        ("{% for a in range(9999) %}{{ 'x' * 9999 }}{% endfor %}", "gives more than 4194304"),
        ("{% set a = 1 %}" + "{% set a = [a, a] %}" * 60, "too many steps"),
        ("{% set a = 'x' %}" + "{% set a = a ~ a %}" * 60, "too many steps"),
        ("{% include 'p.yaml' %}", "nested more than 64 deep"),
        ("{% extends 'p.yaml' %}", "extends itself"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nested more than 64 deep"),
        ("{% if 1 %}" * 1000, "nested more than 64 deep"),
        ("{{1}}" * 800_000, "more than 200000 parts"),
        ("\n {% call m() %}", "p.yaml:2:2: {% call %} is not supported"),
        ("{{ [2, 1] | sort }}", "the filter `sort` is not supported"),
        ("{{ ''.__class__.mro() }}", "neither a macro nor a supported function"),
        ("a: 1\n{% if true %}\n{{ 1 }}", "p.yaml:2:1: this has no {% endif %}"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_files_are_refused(run_yaml, text, message):
    assert message in run_yaml(text, status=2).stderr


def test_a_missing_file_is_named(joist):
    assert "nowhere.yaml: No such file" in joist("run", "nowhere.yaml", status=2).stderr


def test_a_templates_faults_point_into_its_own_files(run_yaml, tmp_path):
    (tmp_path / "step.yaml").write_text(
        "# A step.\n  - type: Filter\n    config: {keep: {{ it }}}\n"
    )
    text = """# {{ unused }}
pipeline:
  type: chain
  transforms:
{% for it in ['a', 'b'] %}
  - {type: {{ 'Create, config: {elements: [{a: true}]}' if loop.first else 'Flatten' }} }
{% endfor %}
{% set it = field %}{% include 'step.yaml' %}
  - type: {{ last }}
"""

    def error(status=2, **variables):
        flags = [f"--{name}={value}" for name, value in variables.items()]
        return run_yaml(
            text, flags=["--jinja_variable_flags=field,last", *flags], status=status
        ).stderr

    error(status=0, field="a", last="Flatten")
    assert 'step.yaml:3:20: unknown field "b"' in error(field="b", last="Flatten")
    assert 'p.yaml:9:11: unknown or unsupported transform type "Flat"' in error(
        field="a", last="Flat"
    )
    assert 'p.yaml:9:11: the variable "last" is not defined' in error(field="a")


def test_includes_are_found_beside_the_file(joist, tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs/p.yaml").write_text("{% include 'all.yaml' %}")
    (tmp_path / "jobs/all.yaml").write_text(SMALL)
    joist("run", "jobs/p.yaml")
