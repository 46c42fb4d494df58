"""The connector against servers that other people wrote: local-bigquery and fake-gcs-server."""

import json
import uuid

import pytest

from support.jobs import Job
from support.loopback import fetch
from support.peers.bigquery_emulator import local_bigquery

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


@pytest.fixture(scope="module")
def emulator(tmp_path_factory, gcs):
    with local_bigquery(tmp_path_factory.mktemp("emulator"), gcs) as addresses:
        yield addresses


@pytest.fixture
def stranger(local, bucket, emulator):
    """A table of the emulator. No other may be left there, nor a file in the bucket."""
    url, address = emulator
    dataset = f"d{uuid.uuid4().hex}"
    datasets = f"{url}/bigquery/v2/projects/stranger/datasets"
    reference = {"projectId": "stranger", "datasetId": dataset}
    fetch("POST", datasets, json={"datasetReference": reference})
    local.name = f"stranger.{dataset}.t"
    local.flags = ["--bigquery_endpoint", url, "--bigquery_storage_endpoint", address]
    local.flags += ["--gcs_endpoint", bucket.endpoint]
    yield local
    tables = fetch("GET", f"{datasets}/{dataset}/tables").json()["tables"]
    assert [table["tableReference"]["tableId"] for table in tables] == ["t"]
    assert not bucket.names()


@pytest.mark.parametrize("route", ["bucket", "uploads", "streams"])
def test_atomic_writes_create_replace_and_append(stranger, bucket, route):
    stranger.write_flags = {
        "bucket": ["--temp_location", bucket.url("tmp/")],
        "uploads": [],
        "streams": ["--method", "STORAGE_WRITE_API"],
    }[route]
    stranger.load_json(ROWS[1:], "--schema", SCHEMA)
    stranger.load_json(ROWS[:1], "--write_disposition", "WRITE_TRUNCATE")
    stranger.load_json(ROWS[1:])
    stranger.load_json([ROWS[0], {"id": "x"}], status=1)
    assert stranger.rows() == ROWS


@pytest.mark.parametrize("method", ["STREAMING_INSERTS", "STORAGE_API_AT_LEAST_ONCE"])
def test_rows_are_written_as_they_come(stranger, method):
    stranger.load_json(ROWS, "--schema", SCHEMA, "--method", method)
    assert stranger.rows() == ROWS


@pytest.mark.parametrize("export_format", ["AVRO", "JSON"])
def test_a_table_is_read_by_export(stranger, bucket, export_format):
    stranger.load_json(ROWS, "--schema", SCHEMA)
    flags = ["--method=EXPORT", "--export_format", export_format]
    assert stranger.rows(*flags, "--temp_location", bucket.url("tmp")) == ROWS


@pytest.mark.parametrize("has_temp_dataset", [False, True])
def test_restrictions_queries_and_views(stranger, has_temp_dataset):
    stranger.load_json(ROWS, "--schema", SCHEMA)
    assert stranger.rows("--fields=name,id", "--row_restriction=id < 2") == [{"name": "", "id": 1}]

    def query(sql):
        return stranger.run("query", sql, "--format=csv", *stranger.project_flags).stdout

    assert query(f"SELECT SUM(id) AS total FROM `{stranger.name}`") == "total\n3\n"
    query(f"CREATE VIEW `{stranger.name}v` AS SELECT id * 10 AS ten, day FROM `{stranger.name}`")
    stranger.name += "v"
    flags = ["--temp_dataset", stranger.name.removesuffix(".tv")] if has_temp_dataset else []
    assert stranger.rows("--row_restriction=ten < 20", *flags) == [{"ten": 10, "day": "2024-02-29"}]
    query(f"DROP VIEW `{stranger.name}`")


@pytest.mark.parametrize(
    "method", ["STORAGE_WRITE_API", "STORAGE_API_AT_LEAST_ONCE", "STREAMING_INSERTS"]
)
def test_a_stream(stranger, method):
    folder = stranger.folder
    stranger.load_json([], "--schema", SCHEMA, "--method", method)
    words = ["load", "part*.jsonl", stranger.name, *stranger.flags, "--watch", "--settle_time=0s"]
    with Job(folder, *words, "--method", method, "--triggering_frequency", "50ms") as job:
        job.start()
        for count, row in enumerate(ROWS, 1):
            (folder / "next").write_text(json.dumps(row) + "\n")
            (folder / "next").rename(folder / f"part{count}.jsonl")
            job.wait_until(lambda count=count: len(stranger.rows()) >= count)
        job.drain()
    assert stranger.rows() == ROWS
