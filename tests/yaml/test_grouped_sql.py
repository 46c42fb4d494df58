"""A query whose groups are tallied first gives what the SQL engine gives over all of the rows."""

import datetime
import decimal
import math
import random

import pyarrow
import pyarrow.parquet
import pytest

from support.yaml_steps import PRINT, printed, step

TALLIED = [
    "SELECT k, COUNT(*) AS n, SUM(i) AS s, AVG(f) AS a FROM {} GROUP BY 1",
    "select K, count(i), countif(b), count(1), count(tags) from {} group by k;",
    "SELECT MIN(f), MAX(f), MIN(k), MAX(day), LOGICAL_AND(b), LOGICAL_OR(b) FROM {} GROUP BY i",
    "SELECT (SUM(money)) total, AVG(money), AVG(i), b AS flag, k FROM {} GROUP BY flag, (k)",
    "SELECT f, MAX(odd), MIN(odd), SUM(odd) FROM {} WHERE i > 1 AND k IS NOT NULL GROUP BY f",
    "SELECT odd, COUNT(*) FROM {} GROUP BY odd",
    "SELECT k FROM {} GROUP BY k, b",
    "SELECT EXTRACT(YEAR FROM day) AS y, i + 1, SUM(i * 2) FROM {} GROUP BY y, I + 1",
    "SELECT i + 1 AS k, MAX(k) AS i FROM {} GROUP BY k",
    "SELECT LOWER(k), i IS NULL, COUNT(point), SUM(point.x) FROM {} GROUP BY 1, 2",
    "SELECT i, COUNT(SPLIT(k)), COUNT(point.limits), COUNT([i]) FROM {} GROUP BY i",
    "SELECT k, COUNT(*) FROM {} WHERE i != 0 AND 10 / i > 3 GROUP BY k",
    "SELECT k, COUNT(*) FROM {} WHERE 10 / i > 3 AND i != 0 GROUP BY k",
    "SELECT k, COUNT(*) FROM {} WHERE i = 0 OR 10 / i > 3 GROUP BY k",
    "SELECT k, COUNT(*) FROM {} WHERE ARRAY_LENGTH(tags) > 1 AND tags[OFFSET(1)] = 2 GROUP BY k",
    "SELECT k, COUNT(*) FROM {} WHERE i IN (0, 2, 4, 6, 8, 10, 12) GROUP BY k",
    "SELECT point.y IS NULL, tags, SUM(i) FROM {} GROUP BY point, tags",
    "SELECT point, tags, COUNT(*) AS n FROM {} GROUP BY 1, 2",
    "SELECT UPPER(k), SUM(i) / COUNT(*) AS r FROM {} GROUP BY k HAVING r > 1 OR MIN(i) = 0",
    "SELECT k, COUNT(*) AS n FROM {} /* top */ GROUP BY k ORDER BY SUM(i) DESC, k LIMIT 2",
    "SELECT COUNT(*), COUNT(k), SUM(i), MIN(day) FROM {}",
    "SELECT COUNT(*) AS n, COUNTIF(b), SUM(f) FROM {} WHERE i > 100",
    "SELECT k, COUNT(*) FROM {} WHERE i > 100 GROUP BY k",
]
WHOLE = [
    "SELECT k, COUNT(DISTINCT i) FROM {} GROUP BY k",
    "SELECT i, SUM(f), BIT_OR(i), ARRAY_LENGTH(ARRAY_AGG(i IGNORE NULLS)) FROM {} GROUP BY i",
    "SELECT k, SUM(SUM(i)) OVER () FROM {} GROUP BY k",
    "SELECT k, SUM(i) FROM {} GROUP BY ROLLUP (k)",
    "SELECT (i + 1) * 2 AS i, COUNT(*) FROM {} GROUP BY i + 1",
    "SELECT 5 k, COUNT(*) FROM {} GROUP BY k",
    "SELECT k, SUM(i) AS `SUM 2` FROM {} GROUP BY k",
    "SELECT k, SUM(1), MAX(NULL) FROM {} GROUP BY k",
    "SELECT COUNT(*) FROM {} WHERE i > (SELECT 2)",
    "SELECT COUNT(*) FROM {} GROUP BY IF(b, tags, NULL)",
    "SELECT COUNT(*) FROM {} GROUP BY CASE WHEN i > 1 THEN tags END",
    "SELECT point.x, COUNT(point) FROM {} GROUP BY x",
    "SELECT COUNT(*) FROM {} GROUP BY point.limits",
    "SELECT COUNT(*) FROM {} GROUP BY [i]",
    "SELECT k, SUM(point.limit) FROM {} WHERE point.limit > 0 GROUP BY k",
]


def write_rows(path):
    chance = random.Random(7)

    def column(values, kind=None):
        return pyarrow.array(chance.choices([None, *values], k=3000), kind)

    table = {
        "k": column(["a", "b", "a rather long key, and not ASCII: é"]),
        "i": column(range(5)),
        "f": column([0.5, -2.25, 1024.0]),  # their sums do not depend on the order
        "odd": column([0.0, -0.0, math.nan, math.inf]),
        "b": column([True, False]),
        "day": column([datetime.date(year, 2, 3) for year in (1999, 2024)]),
        "money": column(map(decimal.Decimal, ["0.000000001", "-7.1"]), pyarrow.decimal128(38, 9)),
        "point": column(
            [
                {"x": x, "y": y, "limit": 3, "limits": [x] if x else []}
                for x in (1, None)
                for y in (0.0, -0.0, None)
            ]
        ),
        "tags": column([[], [1], [1, 2]]),
    }
    pyarrow.parquet.write_table(pyarrow.table(table), path, row_group_size=500)


def result(path):
    table = pyarrow.parquet.read_table(path)
    # Either zero may stand for a group of both.
    return table.schema, sorted(
        str(row).replace("-0.0,", "0.0,").replace("-0.0}", "0.0}") for row in table.to_pylist()
    )


@pytest.mark.parametrize("query", TALLIED + WHOLE)
def test_it_gives_the_engines_answer(run_yaml, joist, tmp_path, query):
    write_rows(tmp_path / "in.parquet")
    for name, table in [("whole", "(SELECT * FROM PCOLLECTION)"), ("plain", "PCOLLECTION")]:
        run_yaml(
            step("ReadFromParquet", path="in.parquet"),
            step("Sql", query=query.format(table)),
            step("WriteToParquet", path=f"{name}.parquet"),
            flags=["--report", "report.json"],
        )
    assert result(tmp_path / "plain.parquet") == result(tmp_path / "whole.parquet")
    assert ("AggregateRows" in (tmp_path / "report.json").read_text()) == (query in TALLIED)


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ("SELECT k, SUM(k) FROM PCOLLECTION GROUP BY k", 2, "No supported signature"),
        ("SELECT k, SUM(j) FROM PCOLLECTION GROUP BY k", 2, "Unrecognized name: j"),
        ("SELECT k, SUM(i FROM PCOLLECTION GROUP BY", 2, "Syntax error"),
        ("SELECT k, SUM(i) FROM PCOLLECTION GROUP BY 3", 2, "out of range"),
        ("SELECT k, SUM(i) FROM PCOLLECTION GROUP BY k", 1, "overflows INT64"),
        ("SELECT k, SUM(1 / (i - i)) FROM PCOLLECTION GROUP BY k", 1, "division by zero"),
    ],
)
def test_it_fails_with_the_cause(run_yaml, query, status, message):
    rows = step("Create", elements=[{"k": "a", "i": 2**62}] * 2)
    assert message in run_yaml(rows, step("Sql", query=query), PRINT, status=status).stderr


@pytest.mark.parametrize("keep", ["i != 0 AND 10 / i > 3", "k != 'x' AND CAST(k AS INT64) = 2"])
def test_a_filter_guards_as_a_where_does(run_yaml, keep):
    rows = [{"i": 0, "k": "x"}, {"i": 2, "k": "2"}, {"i": 5, "k": "5"}]
    kept = run_yaml(step("Create", elements=rows), step("Filter", language="sql", keep=keep), PRINT)
    assert printed(kept) == [rows[1]]
