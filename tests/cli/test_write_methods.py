"""What users get wrong, or get wrongly, when they write to BigQuery: on every method."""

import json
import os
import resource
import subprocess

import pytest

from support.paths import BIN
from support.write_flags import ADD, FAILED, METHODS


@pytest.fixture(params=METHODS)
def each(request, local):
    local.write_flags = ["--method", request.param]
    return local


def rows_of(table, name):
    lines = table.run("export", f"local:shop.{name}", "-").stdout.splitlines()
    return sorted(map(json.loads, lines), key=str)


def test_values_survive(each):
    schema = (
        "id:INT64,f:FLOAT64,n:NUMERIC,b:BIGNUMERIC,ts:TIMESTAMP,dt:DATETIME,doc:JSON,blob:BYTES,"
        "ok:BOOL,s:STRING,span:INTERVAL,days:RANGE<DATE>"
    )
    exact = (
        '{"id":9007199254740993,"f":"NaN","n":98765432109.123456789,"b":0.12345678901234567891,'
        '"ts":"2023-04-05T06:07:08.000019Z","dt":"2023-04-05T06:07:08.000019",'
        '"doc":{"k":[1,2]},"blob":"/wAQ","span":"1-2 -3 4:5:6.7","days":{"start":"2024-01-01"}}'
    )
    zeros = {"id": 0, "f": "-Infinity", "n": 0, "ok": False, "s": ""}
    each.load_json([exact, zeros, {"id": 1}, '{"id":2,"f":"Infinity","n":4.1}'], "--schema", schema)
    values = [{k: v for k, v in row.items() if v is not None} for row in each.rows()]
    assert values == [
        zeros | {"n": "0"},
        {"id": 1},
        {"id": 2, "f": "Infinity", "n": "4.1"},
        json.loads(exact)
        | {
            "n": "98765432109.123456789",
            "b": "0.12345678901234567891",
            "ts": "2023-04-05 06:07:08.000019 UTC",
            "days": {"start": "2024-01-01", "end": None},
        },
    ]


def test_bad_rows_fail_alone_and_say_why(each):
    schema = ("--schema", "qty:INTEGER,ship:STRUCT<zip:INT64>,at:GEOGRAPHY")
    rows = [{"qty": 1}, {"qty": "many"}, {"qty": 3}, {"ship": {"zip": "x"}}, {"at": "POINT(1)"}]
    refusal = each.load_json(rows, *schema, status=1).stderr
    assert 'in.jsonl:2: field qty: "many" is not an INT64 such as -1234; 3 of the 5 rows' in refusal
    assert "5 rows read, 2 written, 3 failed" in each.load_json(rows, *schema, *FAILED).stderr
    assert [row["qty"] for row in each.rows()] == [1, 3]
    assert [(row["failed_row"], row["field"], row["table"]) for row in each.failed_rows()] == [
        (rows[index], field, each.name) for index, field in [(1, "qty"), (3, "ship.zip"), (4, "at")]
    ]


def test_zero_rows_create_a_table_unless_that_is_forbidden(each):
    never = each.load("id\n", "--create_disposition", "CREATE_NEVER", status=1)
    assert "local:shop.t does not exist" in never.stderr and "attempt" not in never.stderr
    each.load("id\n", "--schema", "id:INT64")
    assert each.ids() == []
    each.load("id\n1\n")
    each.load("id\n")
    assert each.ids() == [1]


def test_a_new_field_is_added_refused_or_ignored(each):
    each.load_json([{"id": 1, "zip": "a"}])
    row = {"id": 2, "zip": "00420", "tier": "gold"}
    assert "tier" in each.load_json([row], status=1).stderr
    each.load_json([row], "--ignore_unknown_values")
    each.load_json([row | {"id": 3}], *ADD)
    assert each.rows() == [
        {"id": 1, "zip": "a", "tier": None},
        row | {"tier": None},
        row | {"id": 3},
    ]


def test_a_required_field_is_relaxed_on_request(each):
    each.load("id,n\n1,1\n", "--schema", "id:INT64,n:INT64 NOT NULL")
    assert "field n" in each.load("id,n\n2,\n", status=1).stderr
    each.load("id,n\n2,\n", "--schema_update_options", "ALLOW_FIELD_RELAXATION")
    assert each.rows() == [{"id": 1, "n": 1}, {"id": 2, "n": None}]


def test_a_late_value_widens_an_inferred_column(each):
    each.load_json([{"v": 1}] * 1000 + [{"v": 1.5, "extra": "x"}])
    assert each.rows() == [{"v": 1, "extra": None}] * 1000 + [{"v": 1.5, "extra": "x"}]


def test_csv_keeps_quotes_empty_strings_and_names(each):
    each.load("city,name\n", "--schema", "city:STRING,name:STRING")
    each.load('name,city\n"red, ""big""\nbox",a\n"",b\n,c\n')
    assert [row["name"] for row in each.rows()] == ['red, "big"\nbox', "", None]


def test_columns_take_their_defaults(each):
    tier = {"name": "tier", "type": "STRING", "defaultValueExpression": "'basic'"}
    (each.folder / "schema.json").write_text(json.dumps([{"name": "id", "type": "INT64"}, tier]))
    each.load("id\n1\n", "--schema", "schema.json")
    each.load("id\n2\n")
    each.load("id,tier\n3,\n4,gold\n")
    each.load("id,tier\n5,\n", "--nulls_take_defaults")
    assert [row["tier"] for row in each.rows()] == ["basic", "basic", None, "gold", "basic"]


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_row_too_large_for_its_method_fails_alone_and_is_kept_whole(local, method):
    large = "x" * 30_000_000
    flags = ["--method", method, "--failed_rows_table", "local:shop.failed"]
    local.load(f"id,text\n1,a\n2,{large}\n3,c\n", *flags)
    assert local.ids() == [1, 3]
    sql = "SELECT SUM(LENGTH(original)) AS size, MAX(error_message) AS why FROM local.shop.failed"
    kept = json.loads(local.run("query", sql, "--format", "json").stdout)
    assert kept["size"] == len('{"id":2,"text":""}') + len(large)
    assert "the row takes 30000" in kept["why"] and "limit" in kept["why"]
    partitioning = json.loads(local.run("show", "local:shop.failed", "--format=json").stdout)
    assert partitioning["timePartitioning"]["field"] == "time"


def test_a_new_table_gets_its_layout(each):
    key = "projects/p/locations/us/keyRings/r/cryptoKeys/k"
    flags = ["--range_partitioning", "id,0,100,10", "--clustering_fields", "shop", "--kms_key", key]
    flags += ["--description", "sales", "--additional_bq_parameters", '{"labels":{"team":"ads"}}']
    each.load("id,shop\n15,a\n", *flags)
    table = each.resource()
    assert table["rangePartitioning"]["range"] == {"start": "0", "end": "100", "interval": "10"}
    assert (table["clustering"]["fields"], table["labels"]) == (["shop"], {"team": "ads"})
    assert (table["description"], table["encryptionConfiguration"]["kmsKeyName"]) == ("sales", key)
    assert "expirationTime" not in table
    assert "not encrypted with" in each.load("id\n1\n", "--kms_key", key + "2", status=1).stderr

    each.load("id,shop\n25,b\n35,c\n", "--partition", "20", *FAILED)
    assert each.ids() == [15, 25]
    assert [row["error_message"] for row in each.failed_rows()] == ["is outside the partition 20"]


@pytest.mark.parametrize("name", ["local.Sales_EU.daily totals", "local:ds.t-1"])
def test_table_names_keep_their_spelling(each, name):
    each.name = name
    each.load("id\n1\n")
    assert each.resource()["tableReference"]["tableId"] == name.split(".")[-1]


def test_a_template_routes_rows_and_keeps_text_as_typed(each):
    each.name = "local:shop.t_eu"
    each.load("price\n", "--schema", "price:STRING")
    each.name = "local:shop.t_{ship.to}"
    rows = ['{"price":1.50,"ship":{"to":"eu"}}', '{"price":2.0,"ship":{"to":"us"}}']
    each.load_json([*rows, {"ship": {"to": "x.y"}}], "--drop", "ship", *FAILED)
    assert rows_of(each, "t_eu") + rows_of(each, "t_us") == [{"price": "1.50"}, {"price": "2.0"}]
    assert [(row["field"], row["source"]) for row in each.failed_rows()] == [
        ("ship.to", "in.jsonl:3")
    ]
    assert "field ship.to" in each.load_json([{"price": 1}], status=2).stderr


def test_the_last_of_many_tables_keeps_text_as_typed(local):
    local.name = "local:shop.t_{shop}"
    local.load("shop,price\n" + "".join(f"{i},1.5\n" for i in range(60)))
    local.name = "local:shop.t_z"
    local.load("shop,price\n", "--schema", "shop:STRING,price:STRING")
    local.name = "local:shop.t_{shop}"
    local.load("shop,price\nz,1.50\n0,2.50\n")
    assert [row["price"] for row in rows_of(local, "t_z") + rows_of(local, "t_0")] == [
        "1.50",
        1.5,
        2.5,
    ]


def test_a_table_that_the_reader_could_not_know_gets_no_respelled_text(each):
    each.load("to,price\n", "--schema", "to:STRING,price:STRING")
    name, each.name = each.name, "local:{to}.t"
    assert "loses its spelling" in each.load("to,price\nshop,1.50\n", status=1).stderr
    each.load("to,price\nshop,1.50\n", "--schema", "to:STRING,price:STRING")
    each.name = name
    assert each.rows() == [{"to": "shop", "price": "1.50"}]


def test_a_row_with_no_values_differs_from_one_of_zeros(each):
    zeros = {"n": 0, "ok": False, "s": ""}
    each.load_json([zeros, {}], "--schema", "n:INT64,ok:BOOL,s:STRING")
    assert rows_of(each, "t") == [zeros, dict.fromkeys(zeros)]


def test_only_and_keep_choose_the_columns(local):
    local.load_json([{"to": "a", "record": {"id": 1}}, {"to": "b"}], "--only", "record", *FAILED)
    local.load_json([{"id": 2, "other": "x"}], "--keep", "id")
    assert local.rows() == [{"id": 1}, {"id": 2}]
    assert [row["failed_row"] for row in local.failed_rows()] == [{"to": "b", "record": None}]


def test_changes_are_applied_by_primary_key(local):
    header = "id,name,_CHANGE_TYPE,_CHANGE_SEQUENCE_NUMBER\n"
    changes = "1,b,UPSERT,10\n1,a,UPSERT,F\n2,x,UPSERT,1\n2,,DELETE,2\n3,y,MERGE,1\n"
    assert "primary key" in local.load(header + changes, "--use_cdc_writes", status=1).stderr
    local.load(header + changes, "--primary_key", "id", *FAILED, "--use_cdc_writes")
    assert local.rows() == [{"id": 1, "name": "b"}]
    assert [row["source"] for row in local.failed_rows()] == ["in.csv:6"]


def test_insert_ids_remove_a_repeat(local):
    flags = ["--method", "STREAMING_INSERTS"]
    local.load("id\n1\n1\n", *flags, "--insert_id_field", "id")
    local.load("id\n2\n2\n", *flags)
    local.load("id\n3\n3\n", *flags, "--ignore_insert_ids")
    assert local.ids() == [1, 2, 2, 3, 3]


@pytest.mark.parametrize("method", METHODS)
def test_workers_in_other_processes(local, method):
    flags = ["--runner", "prism", "--environment_type", "PROCESS", "--method", method]
    flags += ["--schema", "id:INT64,shop:STRING", "--failed_rows_table", "local:shop.failed"]
    for name in ("local:shop.t", "local:shop.{shop}"):
        local.name = name
        local.load("id,shop\n1,t\nx,t\n2,t\n", *flags)
    local.name = "local:shop.t"
    assert local.ids() == [1, 1, 2, 2]
    assert local.run("export", "local:shop.failed", "-").stdout.count("in.csv:3") == 2


def write_to_many_tables(table, count):
    """With few file descriptors. Returns the most memory that the load took, in MB."""
    (table.folder / "in.csv").write_text("id\n" + "".join(f"{i}\n" for i in range(count)))
    with subprocess.Popen(
        [BIN / "joist", "load", "in.csv", "local:shop.t{id}", *table.write_flags],
        cwd=table.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert f"{count:,} rows read, {count:,} written" in process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    for i in (0, count // 2, count - 1):
        assert rows_of(table, f"t{i}") == [{"id": i}]
    return usage.ru_maxrss // 1024


def test_more_tables_than_file_descriptors(each):
    write_to_many_tables(each, 300)


@pytest.mark.campaign
def test_three_thousand_tables(each):
    assert write_to_many_tables(each, 3000) < 400


def test_rows_that_are_gathered_from_many_files_keep_their_sources(joist, tmp_path):
    for number in range(3):
        rows = "".join(f"{i},{'x' if i == number + 4 else 7}\n" for i in range(20))
        (tmp_path / f"{number}.csv").write_text("shop,qty\n" + rows)
    (tmp_path / "typed.txt").write_text("shop,qty\n" + "".join(f"{i},7\n" for i in range(20)))
    joist("load", "typed.txt", "local:d.t{shop}", "--format=csv")
    done = joist("load", "*.csv", "local:d.t{shop}", "--failed_rows=bad.jsonl", "--threads=1")
    assert "57 written, 3 failed" in done.stderr
    failed = [json.loads(line) for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert sorted((row["source"], row["table"]) for row in failed) == [
        (f"{number}.csv:{number + 6}", f"local:d.t{number + 4}") for number in range(3)
    ]
