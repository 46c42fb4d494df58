"""Seeded schemas and values survive a load, an export in each format, and another load."""

import base64
import datetime
import json
import random

import pytest

from support.write_flags import METHODS

TEXTS = ["", " ", "a", ",", '"', "\\", "\n", "\r\n", "\t", "é", "日本", "🙂", "NULL", "007", "1.50"]


def decimal(r, whole, places):
    fraction = f"{r.randrange(10**places):0{places}}"[: r.randint(0, places)].rstrip("0")
    return r.choice(["", "-"]) + f"{r.randrange(1, 10 ** r.randint(1, whole))}.{fraction}".rstrip(
        "."
    )


def date(r):
    return datetime.date.fromordinal(r.choice([1, 3_652_059, r.randint(1, 3_652_059)])).isoformat()


def time(r):
    micros = r.choice([0, r.randrange(10**6)])
    return datetime.time(r.randrange(24), r.randrange(60), r.randrange(60), micros).isoformat()


# Each gives a value as an export spells it.
VALUES = {
    "BOOL": lambda r: r.random() < 0.5,
    "INT64": lambda r: r.choice([0, -(2**63), 2**63 - 1, r.randint(-(2**63), 2**63 - 1)]),
    "FLOAT64": lambda r: r.choice([0.0, 5e-324, "NaN", "-Infinity", r.uniform(-1, 1) * 1e300]),
    "NUMERIC": lambda r: decimal(r, 29, 9),
    "BIGNUMERIC": lambda r: decimal(r, 38, 38),
    "STRING": lambda r: "".join(r.choices(TEXTS, k=r.randrange(4))),
    "BYTES": lambda r: base64.b64encode(r.randbytes(r.randrange(6))).decode(),
    "DATE": date,
    "TIME": time,
    "DATETIME": lambda r: f"{date(r)}T{time(r)}",
    "TIMESTAMP": lambda r: f"{date(r)} {time(r)} UTC",
    "INTERVAL": lambda r: (
        f"{r.randrange(99)}-{r.randrange(12)} {r.randint(-9, 9)} 4:5:{r.randrange(60)}"
    ),
    "GEOGRAPHY": lambda r: f"POINT({r.randint(-180, 180)} {r.randint(-90, 90)})",
    "JSON": lambda r: r.choice([{"k": [1, None, {"é": r.random()}]}, [], "text", "", 12, True]),
    "RANGE": lambda r: {
        "start": r.choice([None, "1999-12-31"]),
        "end": r.choice([None, "2024-02-29"]),
    },
}


AWKWARD_NAMES = ["c", "Select", "daily total ", "größe", "a:b%", "1st", "a-b", "名前", "it's #"]


def make_fields(r, depth, types, names=AWKWARD_NAMES):
    fields = []
    for number in range(r.randint(3, 8)):
        field = {
            "name": r.choice(names) + str(number),
            "type": "RECORD" if depth and r.random() < 0.25 else r.choice(types),
            "mode": r.choice(["NULLABLE", "NULLABLE", "REQUIRED", "REPEATED"][: 4 if depth else 3]),
        }
        if field["type"] == "RECORD":
            field["fields"] = make_fields(r, depth - 1, types, names)
        if field["type"] == "RANGE":
            field["rangeElementType"] = {"type": "DATE"}
        fields.append(field)
    return fields


def make_row(r, fields):
    def value(field):
        return make_row(r, field["fields"]) if "fields" in field else VALUES[field["type"]](r)

    row = {}
    for field in fields:
        if field["mode"] == "REPEATED":
            row[field["name"]] = [value(field) for _ in range(r.randrange(3))]
        elif field["mode"] == "REQUIRED" or r.random() < 0.8:
            row[field["name"]] = value(field)
        elif field["type"] != "JSON":  # there, NULL is a key left out
            row[field["name"]] = None
    return row


def load_random_rows(r, table, fields, *flags):
    rows = [{"id": i} | make_row(r, fields) for i in range(50)]
    (table.folder / "schema.json").write_text(
        json.dumps([{"name": "id", "type": "INT64"}, *fields])
    )
    table.load_json(rows, "--schema", "schema.json", *flags)
    return rows


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "avro"])
def test_values_survive(request, table, extension, seed):
    r = random.Random(request.node.callspec.id)
    # The last types send a load by JSON lines or by streams, so some seeds leave them out.
    left_out = [{"BIGNUMERIC", "INTERVAL", "JSON", "RANGE"}, {"RANGE"}, set()][seed]
    types = [name for name in VALUES if name not in left_out]
    fields = make_fields(r, 0 if extension == "csv" else 2, types)
    rows = load_random_rows(r, table, fields)
    table.run("export", table.name, f"out.{extension}")
    table.run("load", f"out.{extension}", table.name, *table.write_flags)
    assert table.rows() == [row for row in rows for _ in range(2)]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.campaign) for n in range(3, 60))]
)
@pytest.mark.parametrize("method", METHODS)
def test_every_read_method_finds_what_each_write_method_wrote(remote, temp_location, method, seed):
    r = random.Random(f"{method} {seed}")
    # The first kind is what BigQuery exports as Avro, and the second what local SQL can select.
    names, left_out = [
        (["c", "Select", "_x"], {"INTERVAL", "RANGE"}),
        (AWKWARD_NAMES, {"BIGNUMERIC", "INTERVAL", "GEOGRAPHY", "JSON", "RANGE"}),
        (AWKWARD_NAMES, set()),
    ][seed % 3]
    fields = make_fields(r, 2, [name for name in VALUES if name not in left_out], names)
    rows = load_random_rows(r, remote, fields, "--method", method, *temp_location)

    assert remote.rows() == rows
    assert remote.rows("--method=EXPORT", *temp_location) == rows
    assert remote.rows("--method=EXPORT", "--export_format=JSON", *temp_location) == rows
    if seed % 3 == 1:
        query = f"SELECT * FROM `{remote.name}` ORDER BY id"
        result = remote.run("query", query, "--format=json", *remote.project_flags)
        assert [json.loads(line) for line in result.stdout.split("\n")[:-1]] == rows
