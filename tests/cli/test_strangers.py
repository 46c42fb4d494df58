"""The connector against servers that other people wrote: local-bigquery and fake-gcs-server."""

import json

import pytest
import requests

from support.peers import fake_gcs, local_bigquery

SCHEMA = (
    "id:INT64 NOT NULL,ok:BOOL,ratio:FLOAT64,name:STRING,day:DATE,seen:TIMESTAMP,"
    "tags:ARRAY<STRING>,ship:STRUCT<zip:INT64>"
)
ROWS = [
    {
        "id": 1,
        "ok": False,
        "ratio": 0.1,
        "name": "",
        "day": "2024-02-29",
        "seen": "2023-04-05 06:07:08.000019 UTC",
        "tags": ["a", "é"],
        "ship": {"zip": 0},
    },
    dict.fromkeys(["id", "ok", "ratio", "name", "day", "seen", "ship"]) | {"id": 2, "tags": []},
]


def call(url, body=None):
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        reply = session.request("POST" if body else "GET", url, json=body)
    assert reply.ok, reply.text
    return reply.json()


@pytest.fixture(scope="module")
def gcs(tmp_path_factory):
    with fake_gcs(tmp_path_factory.mktemp("gcs")) as url:
        call(f"{url}/storage/v1/b", {"name": "bucket"})
        yield url


@pytest.fixture(scope="module")
def emulator(tmp_path_factory, gcs):
    with local_bigquery(tmp_path_factory.mktemp("emulator"), gcs) as addresses:
        yield addresses


@pytest.mark.parametrize("route", ["bucket", "uploads", "streams"])
def test_write_replace_read_and_query(local, gcs, emulator, route):
    url, address = emulator
    datasets = f"{url}/bigquery/v2/projects/stranger/datasets"
    call(datasets, {"datasetReference": {"projectId": "stranger", "datasetId": route}})
    table = local
    table.name = f"stranger:{route}.t"
    table.flags = ["--bigquery_endpoint", url, "--bigquery_storage_endpoint", address]
    table.write_flags = {
        "bucket": ["--temp_location", "gs://bucket/tmp/", "--gcs_endpoint", gcs],
        "uploads": [],
        "streams": ["--method", "STORAGE_WRITE_API"],
    }[route]

    first, second = (json.dumps(row) + "\n" for row in ROWS)
    table.load(second, "--schema", SCHEMA, file="in.jsonl")
    table.load(first, "--write_disposition", "WRITE_TRUNCATE", file="in.jsonl")
    table.load(second, file="in.jsonl")
    table.load(first + '{"id":"x"}\n', file="in.jsonl", status=1)
    assert table.rows() == ROWS
    sql = f"SELECT SUM(id) AS total FROM {route}.t"
    assert table.run("query", sql, "--project=stranger", "--format=csv").stdout == "total\n3\n"

    assert [
        t["tableReference"]["tableId"] for t in call(f"{datasets}/{route}/tables")["tables"]
    ] == ["t"]
    assert not call(f"{gcs}/storage/v1/b/bucket/o").get("items")
