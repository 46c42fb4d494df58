import collections
import json
import math
import random
from fractions import Fraction

import pyarrow.parquet
import pytest

from support.yaml_steps import PRINT, printed, step

ITEMS = step(
    "Create",
    elements=[
        {"id": 1, "name": "a<b", "price": 1.5, "day": "2024-01-01", "sold": True},
        {"id": 2, "name": "pear", "price": 2, "day": "2024-06-01", "sold": False},
        {"id": 9007199254740993},
    ],
)
BIG = 9007199254740993


@pytest.mark.parametrize(
    ("language", "keep", "ids"),
    [
        ("generic", "sold", [1]),
        ("generic", "sold == false", [2]),
        ("generic", "price >= 2", [2]),
        ("generic", "price<=1.5", [1]),
        ("generic", "id < price", [1]),
        ("generic", "id > 9007199254740992.0", [BIG]),
        ("generic", '"a<b" == name', [1]),
        ("generic", 'name != "pear"', [1, BIG]),
        ("generic", 'day > "2024-03-01"', [2]),
        ("generic", {"expression": "1 == 2"}, []),
        ("sql", "name != 'pear'", [1]),
        ("sql", "price IS NULL OR EXTRACT(MONTH FROM day) = 6", [2, BIG]),
    ],
)
def test_filter(run_yaml, language, keep, ids):
    result = run_yaml(ITEMS, step("Filter", language=language, keep=keep), PRINT)
    assert [row["id"] for row in printed(result)] == ids


def test_map_to_fields(run_yaml):
    fields = {"key": "id", "n": -3, "x": 0.5, "s": '"hi"', "cheap": "price < 2"}
    assert printed(run_yaml(ITEMS, step("MapToFields", fields=fields), PRINT)) == [
        {"key": key, "n": -3, "x": 0.5, "s": "hi", "cheap": cheap}
        for key, cheap in [(1, True), (2, False), (BIG, None)]
    ]


def test_append_and_drop(run_yaml):
    mapping = step(
        "MapToFields",
        language="sql",
        append=True,
        drop=["name", "day", "sold"],
        fields={"name": "UPPER(name)", "total": "price * id"},
    )
    first = printed(run_yaml(ITEMS, mapping, PRINT))[0]
    assert list(first.items()) == [("id", 1), ("price", 1.5), ("name", "A<B"), ("total", 1.5)]


def test_a_failing_expression_names_its_row(run_yaml, tmp_path):
    (tmp_path / "in.csv").write_text("n\n4\n3\n0\n2\n")
    result = run_yaml(
        step("ReadFromCsv", path="in.csv"),
        step("Filter", keep="n < 4"),
        step("MapToFields", language="sql", fields={"x": "1 / n"}),
        step("WriteToJson", path="out.json"),
        status=1,
    )
    assert "in.csv:4: division by zero" in result.stderr
    assert not (tmp_path / "out.json").exists()


def test_combine_agrees_with_exact_arithmetic(run_yaml, tmp_path):
    chance = random.Random(1)
    groups = collections.defaultdict(list)
    lines = ["k,j,n,x,s,b"]
    for _ in range(60_000):
        key = (chance.choice(["a", "b", None]), chance.randrange(40))
        x = chance.uniform(-1, 1) * 10.0 ** chance.randrange(-20, 20)
        values = (chance.randrange(-(2**50), 2**50), x, f"s{chance.random()}", key[1] % 3 == 0)
        row = [None if chance.random() < 0.1 else value for value in values]
        groups[key].append(row)
        lines.append(",".join("" if it is None else str(it) for it in (*key, *row)))
    (tmp_path / "in.csv").write_text("\n".join(lines))
    models = {
        ("sum", "n"): sum,
        ("mean", "n"): lambda it: pytest.approx(float(Fraction(sum(it), len(it))), rel=1e-15),
        ("sum", "x"): math.fsum,
        ("mean", "x"): lambda it: math.fsum(it) / len(it),
        ("any", "b"): any,
        ("all", "b"): all,
    } | {(fn.__name__, value): fn for fn in (min, max) for value in "nxs"}
    combine = {f"{fn}_{value}": {"value": value, "fn": fn} for fn, value in models}
    result = run_yaml(
        step(
            "ReadFromCsv",
            path="in.csv",
            schema="k:STRING,j:INT64,n:INT64,x:FLOAT64,s:STRING,b:BOOL",
        ),
        step("Combine", group_by=["k", "j"], combine=combine | {"n": "count"}),
        PRINT,
    )
    rows = printed(result)
    assert len(rows) == len(groups)
    for row in rows:
        group = groups[row["k"], row["j"]]
        assert row["n"] == len(group)
        for (fn, value), model in models.items():
            column = [it["nxsb".index(value)] for it in group]
            assert row[f"{fn}_{value}"] == model([it for it in column if it is not None])


@pytest.mark.parametrize(
    ("kind", "fn", "values", "expected"),
    [
        ("INT64", "sum", [2**63 - 1, 1, -2], 2**63 - 2),
        ("INT64", "sum", [""], None),
        ("FLOAT64", "sum", [1, 2**-53, 2**-110], 1 + 2**-52),
        ("FLOAT64", "sum", ["inf", 1, "-inf"], "NaN"),
        ("FLOAT64", "min", [-1, "nan", "-inf"], "NaN"),
        ("FLOAT64", "max", [-1, "nan", "inf"], "NaN"),
        ("NUMERIC", "sum", ["0.1", "0.2"], "0.3"),
        ("NUMERIC", "mean", ["-1", "-1", "0"], "-0.666666667"),
        ("NUMERIC", "max", ["-1.5", "-2"], "-1.5"),
        ("DATE", "min", ["2024-01-01", "1900-02-03"], "1900-02-03"),
        ("BOOL", "all", ["true", "false"], False),
        ("BOOL", "any", ["false", "true"], True),
        ("INT64", "sum", [2**63 - 1, 1], OverflowError),
        ("FLOAT64", "sum", [1e308, 1e308], OverflowError),
        ("NUMERIC", "sum", ["9" * 29, 1], OverflowError),
    ],
)
def test_combine_at_the_edges(run_yaml, tmp_path, kind, fn, values, expected):
    keys = ["0.0", "-0.0", "0"]  # all one group
    rows = "".join(f"{key},{value}\n" for key, value in zip(keys, values, strict=False))
    (tmp_path / "in.csv").write_text("k,v\n" + rows)
    result = run_yaml(
        step("ReadFromCsv", path="in.csv", schema=f"k:FLOAT64,v:{kind}"),
        step("Combine", group_by="k", combine={"v": {"fn": {"type": fn}}}),
        PRINT,
        status=int(expected is OverflowError),
    )
    if expected is OverflowError:
        assert f"field v: the sum overflows {kind}" in result.stderr
    else:
        assert printed(result) == [{"k": 0, "v": expected}]


def test_create_and_log(run_yaml):
    result = run_yaml("""
pipeline:
  type: chain
  transforms:
    - type: Create
      config:
        elements:
          - 7
          - {zip: 00420, quoted: "12", at: {tags: [a, b]}, nothing: ~}
    - type: LogForTesting
      config: {prefix: "saw "}
    - {type: WriteToJson, config: {path: "-"}}
""")
    assert printed(result) == [
        {"element": 7, "zip": None, "quoted": None, "at": None, "nothing": None},
        {
            "element": None,
            "zip": "00420",
            "quoted": "12",
            "at": {"tags": ["a", "b"]},
            "nothing": None,
        },
    ]
    assert result.stderr.count('INFO: saw {"element":') == 2


@pytest.mark.parametrize("kind", ["Csv", "Json", "Parquet"])
def test_files_round_trip(run_yaml, kind):
    run_yaml(ITEMS, step(f"WriteTo{kind}", path="rows"))
    read = run_yaml(step(f"ReadFrom{kind}", path="rows"), PRINT)
    assert printed(read) == printed(run_yaml(ITEMS, PRINT))


def test_text(run_yaml, tmp_path):
    (tmp_path / "in.txt").write_text("one\n\ntwo, too\n")
    run_yaml(
        step("ReadFromText", path="in.txt"),
        step("Filter", keep='line != ""'),
        step("WriteToText", path="out.txt"),
    )
    assert sorted((tmp_path / "out.txt").read_text().splitlines()) == ["one", "two, too"]


def test_two_steps_cannot_write_one_file(run_yaml, tmp_path):
    writes = [step("WriteToCsv", path="out"), step("WriteToJson", path="./out")]
    transforms = [ITEMS, *({**write, "input": "Create"} for write in writes)]
    error = run_yaml(json.dumps({"pipeline": {"transforms": transforms}}), status=2).stderr
    assert "out: two steps write this file" in error
    assert [file.name for file in tmp_path.iterdir()] == ["p.yaml"]


def test_unused_columns_are_not_read(run_yaml, tmp_path):
    too_fine = pyarrow.array([1], pyarrow.timestamp("ns"))
    pyarrow.parquet.write_table(pyarrow.table({"n": [7], "at": too_fine}), tmp_path / "in")
    read = step("ReadFromParquet", path="in")
    assert "field at" in run_yaml(read, PRINT, status=1).stderr
    assert printed(run_yaml(read, step("MapToFields", fields={"m": "n"}), PRINT)) == [{"m": 7}]


def test_a_pipelines_windowing_goes_to_its_sources(run_yaml):
    fields = {"fields": {"kind": "window_type", "end": "window_end"}}
    pipeline = {
        "type": "chain",
        "transforms": [step("Create", elements=[1]), step("ExtractWindowingInfo", **fields), PRINT],
    }
    for more, kind in [
        ({}, "GlobalWindow"),
        ({"windowing": {"type": "fixed", "size": 1}}, "IntervalWindow"),
    ]:
        result = run_yaml(json.dumps({"pipeline": pipeline | more}))
        assert printed(result) == [{"element": 1, "kind": kind, "end": None}]


def test_a_large_cross_product_comes_in_pieces(run_yaml):
    numbers = list(range(100))
    result = run_yaml(
        step("Create", elements=[{"a": numbers, "b": numbers, "c": numbers}]),
        step("Explode", fields=["a", "b", "c"], cross_product=True),
        step("Combine", group_by=[], combine={"a": "count", "c": "sum"}),
        PRINT,
    )
    assert printed(result) == [{"a": 100**3, "c": sum(numbers) * 100**2}]
