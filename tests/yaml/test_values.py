"""The types and values that fields keep on their way through a pipeline."""

import json
import random
from decimal import Decimal
from fractions import Fraction

import pytest

from support.yaml_steps import PRINT, printed, step

READ = step("ReadFromCsv", path="in.csv")


@pytest.fixture
def load(run_yaml, joist, tmp_path):
    """The rows that some steps write to a new table with this schema."""
    (tmp_path / "in.csv").write_text("n,m,current_price\n9,10,1.50\n20,3,2.00\n")

    def run(*steps, schema):
        run_yaml(*steps, step("WriteToBigQuery", table="local:d.t", schema=schema))
        return printed(joist("export", "local:d.t", "-"))

    return run


@pytest.mark.parametrize(
    "copy",
    [
        step("MapToFields", fields={"label": "n", "n": "n"}),
        step("MapToFields", fields={"label": "n"}, append=True),
    ],
)
def test_a_copy_that_becomes_text_leaves_the_other_a_number(load, copy):
    double = step("MapToFields", language="python", fields={"label": "label", "n": "n * 2"})
    assert load(READ, copy, double, schema="label:STRING,n:INT64") == [
        {"label": "20", "n": 40},
        {"label": "9", "n": 18},
    ]


@pytest.mark.parametrize(
    ("branch", "results"),
    [
        ([step("MapToFields", language="python", fields={"r": "n * 2"})], [18, 40]),
        ([step("Combine", group_by=[], combine={"r": {"value": "n", "fn": "max"}})], [20]),
        ([step("Sql", query="SELECT MAX(n) AS r FROM PCOLLECTION")], [20]),
        ([step("Sql", query="SELECT n AS r FROM PCOLLECTION ORDER BY n DESC LIMIT 1")], [20]),
        (
            [
                step("MapToFields", fields={"r": "n"}),
                step("Sql", query="SELECT * FROM PCOLLECTION ORDER BY r LIMIT 1"),
            ],
            [9],
        ),
    ],
)
@pytest.mark.usefixtures("load")  # for its file
def test_a_table_on_another_branch_does_not_change_a_result(run_yaml, joist, branch, results):
    write = step(
        "WriteToBigQuery", table="local:d.t", schema="n:STRING,m:INT64,current_price:STRING"
    )
    other = {"type": "chain", "input": "ReadFromCsv", "transforms": [*branch, PRINT]}
    pipeline = {"transforms": [READ, write | {"input": "ReadFromCsv"}, other]}
    result = run_yaml(json.dumps({"pipeline": pipeline}))
    assert printed(result) == [{"r": value} for value in results]
    assert printed(joist("export", "local:d.t", "-")) == [
        {"n": "20", "m": 3, "current_price": "2.00"},
        {"n": "9", "m": 10, "current_price": "1.50"},
    ]


def test_a_copy_keeps_its_spelling_beside_a_numeric_twin(load):
    copy = step("MapToFields", fields={"text": "current_price", "p": "current_price", "n": "n"})
    rows = load(READ, copy, step("Filter", keep="n < 10"), schema="text:STRING,p:FLOAT64,n:INT64")
    assert rows == [{"text": "1.50", "p": 1.5, "n": 9}]


def test_copies_are_compared_as_numbers(load):
    copy = step("MapToFields", fields={"a": "n", "b": "m", "n": "n", "m": "m"})
    rows = load(
        READ, copy, step("Filter", keep="n < m"), schema="a:STRING,b:STRING,n:INT64,m:INT64"
    )
    assert rows == [{"a": "9", "b": "10", "n": 9, "m": 10}]


def test_two_copies_are_each_converted_from_the_text(load):
    copy = step("MapToFields", fields={"a": "current_price", "b": "current_price"})
    assert load(READ, copy, schema="a:STRING,b:FLOAT64") == [
        {"a": "1.50", "b": 1.5},
        {"a": "2.00", "b": 2},
    ]


def test_a_field_may_be_named_like_a_clock(load):
    copy = step("MapToFields", language="sql", fields={"p": "current_price", "d": "current_date"})
    assert [row["p"] for row in load(READ, copy, schema="p:STRING,d:DATE")] == ["1.50", "2.00"]


def test_validation_passes_other_fields_on_as_they_are_spelled(load):
    validate = step("ValidateWithSchema", schema={"properties": {"n": {"type": "integer"}}})
    assert load(READ, validate, schema="n:STRING,m:INT64,current_price:STRING") == [
        {"n": "20", "m": 3, "current_price": "2.00"},
        {"n": "9", "m": 10, "current_price": "1.50"},
    ]


def test_exploded_items_keep_their_spelling(load, tmp_path):
    (tmp_path / "in.json").write_text('{"prices": [1.50, 2.00]}')
    steps = step("ReadFromJson", path="in.json"), step("Explode", fields="prices")
    assert load(*steps, schema="prices:STRING") == [{"prices": "1.50"}, {"prices": "2.00"}]


def test_numeric_seconds_are_floored_to_the_millisecond(run_yaml, tmp_path):
    (tmp_path / "in.csv").write_text("at\n1700000000.123999999\n-1.000000001\n")
    result = run_yaml(
        step("ReadFromCsv", path="in.csv", schema="at:NUMERIC"),
        step("AssignTimestamps", timestamp="at"),
        step("ExtractWindowingInfo", fields="timestamp"),
        step("MapToFields", language="sql", fields={"ms": "UNIX_MILLIS(`timestamp`)"}),
        PRINT,
    )
    assert printed(result) == [{"ms": -1001}, {"ms": 1700000000123}]


@pytest.fixture
def valid(run_yaml, tmp_path):
    """The positions of the values that meet a JSON Schema."""

    def run(values, schema):
        lines = (json.dumps({"i": i, "v": value}) for i, value in enumerate(values))
        (tmp_path / "in.json").write_text("\n".join(lines))
        transforms = [
            step("ReadFromJson", path="in.json", schema="i:INT64,v:JSON"),
            step(
                "ValidateWithSchema",
                schema={"properties": {"v": schema}},
                error_handling={"output": "bad"},
            ),
            PRINT,
        ]
        bad = step("WriteToJson", path="bad.json") | {"input": "ValidateWithSchema.bad"}
        pipeline = {"type": "chain", "transforms": transforms, "extra_transforms": [bad]}
        rows = printed(run_yaml(json.dumps({"pipeline": pipeline})), key=lambda row: row["i"])
        return [row["i"] for row in rows]

    return run


@pytest.mark.parametrize("unit", [0.01, 0.25, 1.5, 3, 20, 1e-7, 2e20])
def test_multiple_of_agrees_with_fractions(valid, unit):
    chance = random.Random(1)
    values = [19.99, 0, -0.0, -(2**63), 2**63 - 1, 1e300, 5e-324]
    for _ in range(500):
        number = Decimal(chance.randrange(-9999, 9999)).scaleb(chance.randrange(-9, 22))
        values += [float(number), chance.randrange(-999, 999)]
    expected = [i for i, it in enumerate(values) if Fraction(str(it)) % Fraction(str(unit)) == 0]
    assert valid(values, {"multipleOf": unit}) == expected


def test_multiple_of_needs_a_number_above_zero(run_yaml):
    validate = step("ValidateWithSchema", schema={"properties": {"element": {"multipleOf": 0}}})
    result = run_yaml(step("Create", elements=[1]), validate, status=2)
    assert "expected a number above 0" in result.stderr


def test_true_is_not_one_at_any_depth(valid):
    values = [{"a": [1]}, {"a": [1.0]}, {"a": [True]}, {"a": [1], "b": 1}, {}, 1]
    assert valid(values, {"const": {"a": [1]}}) == [0, 1]
