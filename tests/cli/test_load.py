"""Dispositions, schemas and failed rows, on each way of staging rows."""

import json

import pytest

from support.write_flags import ADD, FAILED, TRUNCATE


def test_write_dispositions(table):
    assert "2 rows read, 2 written, 0 failed" in table.load("id\n1\n2\n").stderr
    table.load("id\n3\n")
    assert (
        "WRITE_EMPTY" in table.load("id\n4\n", "--write_disposition=write_empty", status=1).stderr
    )
    table.load("id\n5\nx\n", *TRUNCATE, status=1)
    assert table.ids() == [1, 2, 3]
    table.load("id\n6\n", *TRUNCATE)
    assert table.ids() == [6]
    assert "expirationTime" not in table.resource()


def test_a_failed_run_creates_no_table(table):
    assert (
        "CREATE_NEVER"
        in table.load("id\n1\n", "--create_disposition=CREATE_NEVER", status=1).stderr
    )
    result = table.load("id,qty\n1,2\n2,many\n", "--schema", "id:INT64,qty:INT64", status=1)
    assert 'in.csv:3: field qty: "many" is not an INT64' in result.stderr
    assert table.is_absent()


def test_zero_rows(table):
    table.load("id\n", "--schema", "id:INT64")
    assert table.ids() == []
    table.load("id\n1\n", "--write_disposition", "WRITE_EMPTY")
    table.load("id\n")
    assert table.ids() == [1]
    table.load("id\n", *TRUNCATE)
    assert table.ids() == []


def test_replacing_keeps_the_schema_unless_one_is_given(table):
    fields = [{"name": "id", "type": "STRING", "mode": "REQUIRED", "description": "as printed"}]
    (table.folder / "schema.json").write_text(json.dumps(fields))
    table.load("id\na\n", "--schema", "schema.json")
    table.load("id\n1.50\n", *TRUNCATE)
    assert (table.ids(), table.resource()["schema"]["fields"]) == (["1.50"], fields)
    table.load("id,n\n1.50,2\n", *TRUNCATE, "--schema", "id:FLOAT64,n:INT64")
    assert table.rows() == [{"id": 1.5, "n": 2}]


def test_the_tables_schema_beats_a_guess(table):
    table.load("id,zip\n1,a\n")
    table.load("ZIP,id\n420,2\n")
    assert (
        "INT64 in the given schema" in table.load("zip\n1\n", "--schema=zip:INT64", status=1).stderr
    )
    assert table.rows() == [{"id": 1, "zip": "a"}, {"id": 2, "zip": "420"}]


def test_adding_fields(table):
    table.load('{"id":1,"zip":"a","ship":{"x":1}}\n', file="in.jsonl")
    wider = '{"id":2,"zip":1.50,"ship":{"y":true},"tier":"gold"}\n'
    assert "ship.y" in table.load(wider, file="in.jsonl", status=1).stderr
    table.load(wider + '{"id":"x"}\n', *ADD, file="in.jsonl", status=1)
    assert "tier" not in table.columns()
    table.load(wider, *ADD, file="in.jsonl")
    assert table.rows() == [
        {"id": 1, "zip": "a", "ship": {"x": 1, "y": None}, "tier": None},
        {"id": 2, "zip": "1.50", "ship": {"x": None, "y": True}, "tier": "gold"},
    ]


def test_relaxing_fields(table):
    table.load("id,n\n1,1\n", "--schema", "id:INT64 NOT NULL,n:INT64 NOT NULL")
    looser = ("id,n\n2,\n", "--schema", "id:INT64 NOT NULL,n:INT64")
    assert "field n" in table.load(*looser, status=1).stderr
    table.load(*looser, "--schema_update_options", "allow_field_relaxation")
    assert table.columns() == "id:INTEGER:REQUIRED,n:INTEGER:NULLABLE"
    assert table.rows() == [{"id": 1, "n": 1}, {"id": 2, "n": None}]


def test_failed_rows_can_be_mended_and_loaded(table):
    lines = '{"id":1}\n{"id":2,"ship":{"zip":"x"}}\n{"id":\n{"id":4}\n'
    schema = ("--schema", "id:INT64,ship:STRUCT<zip:INT64>")
    result = table.load(lines, *schema, *FAILED, file="in.jsonl")
    assert "4 rows read, 2 written, 2 failed" in result.stderr
    mistyped, malformed = sorted(table.failed_rows(), key=lambda row: row["source"])
    assert (mistyped["field"], mistyped["source"]) == ("ship.zip", "in.jsonl:2")
    assert mistyped["table"].replace(":", ".") == table.name.replace(":", ".")
    assert (malformed["failed_row"], malformed["source"]) == ('{"id":', "in.jsonl:3")
    mistyped["failed_row"]["ship"]["zip"] = 7
    table.load(json.dumps(mistyped["failed_row"]), *FAILED, file="in.jsonl")
    assert (table.ids(), table.failed_rows()) == ([1, 2, 4], [])


def test_too_many_failed_rows_commit_nothing(table):
    table.load("id\n0\n")
    result = table.load("id\nx\ny\n", *FAILED, status=1)
    assert "2 of 2 rows failed" in result.stderr and "in.csv:2" in result.stderr
    for limit, status in [("1", 1), ("49.9%", 1), ("2", 0), ("50%", 0)]:
        table.load("id\n1\nx\ny\n2\n", *FAILED, "--max_failed_rows", limit, status=status)
        assert len(table.failed_rows()) == 2
    assert table.ids() == [0, 1, 1, 2, 2]


@pytest.mark.parametrize("path", ["no/such/folder/bad.jsonl", "/dev/full"])
def test_nothing_is_committed_if_failed_rows_cannot_be_kept(local, path):
    (local.folder / "no").write_text("a file, where a folder would have to be")
    local.load("id\n0\n")
    assert path in local.load("id\n1\nx\n", "--failed_rows", path, status=1).stderr
    assert local.ids() == [0]


def test_an_oversized_row_fails_alone_in_a_stream(local):
    rows = f"id,text\n1,a\n2,{'x' * 30_000_000}\n3,c\n"
    local.load(rows, "--method", "STORAGE_WRITE_API", *FAILED)
    (failed,) = local.failed_rows()
    assert "30000007 bytes" in failed["error_message"] and "19000000" in failed["error_message"]
    assert (failed["source"], local.ids()) == ("in.csv:3", [1, 3])


def test_bundles_that_run_twice_give_each_row_once(table):
    table.load("id\n1\nx\n2\n", "--schema", "id:INT64", "--checking", *FAILED)
    assert (table.ids(), len(table.failed_rows())) == ([1, 2], 1)
