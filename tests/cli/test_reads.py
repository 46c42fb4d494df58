"""Reading tables, views and queries, by each method."""

import json
import signal
import subprocess
import threading
import time

import grpc
import pytest
from google.cloud import bigquery
from google.cloud.bigquery_storage_v1 import types

from support.paths import BIN
from support.processes import started
from support.proxies import grpc_proxy, rest_proxy
from support.waiting import PATIENCE
from support.yaml_steps import PRINT, pipeline_of, printed, step

SHIPMENTS = "id:INT64,ship:STRUCT<city:STRING,zip:INT64,stops:ARRAY<STRUCT<x:INT64,y:INT64>>>"
SHIPPED = [
    {"id": 1, "ship": {"city": "Oslo", "zip": 150, "stops": [{"x": 1, "y": 2}]}},
    {"id": 2, "ship": None},
]


def pipeline(table, /, **read):
    """The words that print what ReadFromBigQuery gives."""
    (table.folder / "read.yaml").write_text(pipeline_of(step("ReadFromBigQuery", **read), PRINT))
    return ["read.yaml", *table.project_flags]


def read(table, /, *flags, **config):
    return printed(table.run("run", *pipeline(table, **config), *flags))


@pytest.fixture(params=["DIRECT_READ", "AVRO", "JSON"])
def method(request):
    """The flags of `joist export` for each way to read `remote`."""
    if request.param == "DIRECT_READ":
        return []
    flags = ["--method", "EXPORT", "--export_format", request.param]
    return flags + request.getfixturevalue("temp_location")


@pytest.fixture
def jobs(remote, server):
    """The configuration of each job that is submitted from now on."""
    submitted = []

    def watch(request):
        if request.method == "POST" and request.path.endswith("/jobs"):
            job = json.loads(request.body)
            submitted.append(job["configuration"] | {"reference": job["jobReference"]})
        return request.forward()

    with rest_proxy(server.rest_url, watch) as remote.flags[1]:
        yield submitted


def test_awkward_values_are_read_exactly(remote, method):
    schema = "id:INT64,x:ARRAY<FLOAT64>,price:NUMERIC,fine:BIGNUMERIC,seen:TIMESTAMP,"
    schema += "wall:DATETIME,doc:JSON,blob:BYTES,n:INT64,ok:BOOL,s:STRING"
    full = {
        "id": 2**63 - 1,
        "x": ["NaN", "Infinity", "-Infinity", 0.1],
        "price": "98765432109.123456789",
        "fine": "0.12345678901234567891",
        "seen": "2023-04-05 06:07:08.000019 UTC",
        "wall": "2023-04-05T06:07:08.000019",
        "doc": {"k": [1, 2]},
        "blob": "/wAQ",
        "n": 0,
        "ok": False,
        "s": "",
    }
    empty = {name: None for name in full if name != "doc"} | {"id": 1, "x": []}
    remote.load_json([full, empty], "--schema", schema)
    assert remote.rows(*method) == [empty, full]


def test_an_empty_table_has_no_rows(remote, method):
    remote.load_json([], "--schema", "id:INT64")
    assert remote.run("export", remote.name, "-", "--format=csv", *method).stdout == "id\n"


def test_nested_fields_are_selected(remote, method):
    remote.load_json(SHIPPED, "--schema", SHIPMENTS)
    fields = ["--fields", "ship.stops.y,id,SHIP.city"]
    assert sorted(remote.run("export", remote.name, "-", *fields, *method).stdout.split()) == [
        '{"ship":null,"id":2}',
        '{"ship":{"city":"Oslo","stops":[{"y":2}]},"id":1}',
    ]
    error = remote.run("export", remote.name, "-", "--fields=ship.zap", *method, status=1).stderr
    assert "has no field ship.zap; did you mean zip?" in error


def test_a_view_is_read_by_a_query(remote, temp_location):
    remote.load_json(SHIPPED, "--schema", SHIPMENTS)
    view = bigquery.Table(remote.name + "_view")
    view.view_query = f"SELECT id AS t_view, id * 10 AS `order`, ship FROM `{remote.name}`"
    remote.client.create_table(view)
    name = remote.name + "_view"
    restricted = {"fields": ["t_view", "ship.zip"], "row_restriction": "`order` < 20 -- ten"}
    assert read(remote, table=name, **restricted) == [{"t_view": 1, "ship": {"zip": 150}}]
    exported = read(remote, *temp_location, table=name, fields="order", method="EXPORT")
    assert exported == [{"order": 10}, {"order": 20}]
    remote.client.delete_table(view)


@pytest.mark.parametrize("flags", [[], ["--method=EXPORT"], ["--temp_dataset=local:shop"]])
def test_the_local_warehouse_needs_no_bucket(local, flags):
    local.load_json(SHIPPED, "--schema", SHIPMENTS)
    local.run("query", "CREATE VIEW local.shop.v AS SELECT * FROM local.shop.t")
    local.name = "local:shop.v"
    assert local.rows(*flags) == SHIPPED
    assert not [path for path in local.folder.rglob("*") if path.suffix == ".avro"]


def test_a_local_table_reads_the_same_with_faults_as_without(local):
    """Only with faults do its rows go through gRPC."""
    local.load("id,name\n" + "".join(f"{n},n{n}\n" for n in range(100)))
    chosen = ["--fields", "id", "--row_restriction", "name > 'n95'"]
    expected = [{"id": n} for n in range(96, 100)]
    assert local.rows(*chosen) == local.rows(*chosen, "--faults", "1") == expected


def test_a_read_never_runs_a_statement_that_changes_a_table(remote):
    remote.load("id\n1\n")
    words = pipeline(remote, query=f"DELETE `{remote.name}` WHERE TRUE")
    assert "only a SELECT" in remote.run("run", *words, status=1).stderr
    assert remote.ids() == [1]


def test_the_query_command_runs_any_statement(remote):
    remote.load("id\n1\n2\n")
    done = remote.run("query", f"DELETE `{remote.name}` WHERE id = 1", *remote.project_flags)
    assert (done.stdout, done.stderr) == ("", "1 row affected\n")
    assert remote.ids() == [2]


def test_checking_a_pipeline_pays_for_no_query(remote, jobs):
    remote.run("check", *pipeline(remote, query="SELECT 1 AS id", method="DIRECT_READ"))
    assert [job.get("dryRun") for job in jobs] == [True]


def test_jobs_carry_their_options(remote, jobs, temp_location):
    key = "projects/p/locations/us/keyRings/r/cryptoKeys/k"
    options = {"query_location": "US", "query_priority": "batch", "kms_key": key}
    options |= {"labels": ["team=ads"], "temp_dataset": remote.name.split(".")[1]}
    rows = read(remote, *temp_location, query="SELECT 1 AS id", method="EXPORT", **options)
    assert rows == [{"id": 1}]
    _check, query, extract = jobs
    assert query["labels"] == extract["labels"] == {"team": "ads"}
    assert query["reference"]["location"] == extract["reference"]["location"] == "US"
    assert query["query"]["priority"] == "BATCH"
    assert query["query"]["destinationEncryptionConfiguration"] == {"kmsKeyName": key}
    assert query["query"]["destinationTable"] == extract["extract"]["sourceTable"]
    assert query["query"]["destinationTable"]["datasetId"] == options["temp_dataset"]


BUFFERED = {"streamingBuffer": {"estimatedRows": "1"}}


@pytest.mark.parametrize(
    ("traits", "method", "is_queried"),
    [
        ({"type": "EXTERNAL"}, "DIRECT_READ", True),
        ({"type": "MATERIALIZED_VIEW"}, "DIRECT_READ", True),
        (BUFFERED | {"tableConstraints": {"primaryKey": {"columns": ["id"]}}}, "DIRECT_READ", True),
        (BUFFERED, "EXPORT", True),
        (BUFFERED, "DIRECT_READ", False),
    ],
)
def test_what_storage_would_miss_is_queried(
    remote, server, temp_location, traits, method, is_queried
):
    remote.load("id\n1\n")
    queries = []

    def pretend(request):
        status, headers, body = request.forward()
        if request.path.endswith("/tables/t"):
            body = json.dumps(json.loads(body) | traits).encode()
        queries.append(b"SELECT" in request.body)
        return status, headers, body

    with rest_proxy(server.rest_url, pretend) as remote.flags[1]:
        assert remote.rows("--method", method, *temp_location) == [{"id": 1}]
    assert any(queries) == is_queried


def test_legacy_sql_takes_its_schema_from_the_result(remote, server):
    sent = []

    def pretend(request):
        """The warehouse has no legacy SQL, for which BigQuery's dry run gives no schema."""
        if request.method == "POST" and request.path.endswith("/jobs"):
            job = json.loads(request.body)
            if job["configuration"].get("dryRun"):
                return 200, {}, b'{"status": {"state": "DONE"}}'
            query = job["configuration"]["query"]
            sent.extend(map(query.pop, ["useLegacySql", "allowLargeResults", "flattenResults"]))
            query["useLegacySql"] = False
            request.body = json.dumps(job).encode()
            del request.headers["Content-Length"]
        return request.forward()

    options = {"use_legacy_sql": True, "flatten_results": False}
    options["temp_dataset"] = remote.name.split(".")[1]
    with rest_proxy(server.rest_url, pretend) as remote.flags[1]:
        assert read(remote, query="SELECT 1 AS id", **options) == [{"id": 1}]
    assert sent == [True, True, False]


@pytest.mark.parametrize("fails", ["query", "output"])
def test_a_failed_read_leaves_nothing(remote, temp_location, fails):
    remote.load("id\n0\n")
    query = f"SELECT {'1 / id' if fails == 'query' else 'id'} AS x FROM `{remote.name}`"
    words = pipeline(remote, query=query, method="EXPORT", temp_dataset=remote.name.split(".")[1])
    with open("/dev/full", "w") as full:
        command = [BIN / "joist", "run", *words, *remote.flags, *temp_location]
        run = subprocess.run(command, cwd=remote.folder, stdout=full, stderr=subprocess.PIPE)
    assert run.returncode == 1
    assert (b"division by zero" if fails == "query" else b"No space") in run.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_query_is_cancelled_or_its_result_expires(remote, server, stop):
    polled, cancelled = threading.Event(), threading.Event()

    def never_finish(request):
        if "/cancel" in request.path:
            cancelled.set()
        elif "_query" in request.path:
            polled.set()
        elif b"_query" in request.body:
            request.forward()
        else:
            return request.forward()
        return 200, {}, b'{"status": {"state": "RUNNING"}}'

    dataset = remote.name.removesuffix(".t")
    words = pipeline(remote, query="SELECT 1 AS id", temp_dataset=dataset)
    with (
        rest_proxy(server.rest_url, never_finish) as remote.flags[1],
        started(BIN / "joist", "run", *words, *remote.flags, cwd=remote.folder) as run,
    ):
        assert polled.wait(PATIENCE)
        run.send_signal(stop)
        run.wait(PATIENCE)
    left = [remote.client.get_table(table) for table in remote.client.list_tables(dataset)]
    if stop == signal.SIGINT:
        assert cancelled.is_set() and left == []
    else:
        assert time.time() < left[0].expires.timestamp() <= time.time() + 48 * 3600
        remote.client.delete_table(left[0])


def test_files_of_a_failed_export_are_not_read(remote, server, bucket):
    remote.load("id\n1\n")

    def leave_a_file(request):
        if b'"extract"' in request.body:
            pattern = json.loads(request.body)["configuration"]["extract"]["destinationUris"][0]
            name = pattern.removeprefix(bucket.url("")).replace("*", "000000000007")
            bucket.put(name, '{"id": "9"}\n')
        return request.forward()

    flags = ["--temp_location", bucket.url("tmp"), "--gcs_endpoint", bucket.endpoint]
    with rest_proxy(server.rest_url, leave_a_file) as remote.flags[1]:
        assert remote.rows("--method=EXPORT", "--export_format=JSON", *flags) == [{"id": 1}]
    assert bucket.names() == []


def test_an_export_deletes_the_expired_files_of_a_killed_one(remote, bucket):
    remote.load("id\n1\n")
    kept = [f"tmp/joist_export_until_{int(time.time()) + 3600}_x/0.avro", "tmp/mine.avro"]
    for name in [*kept, "tmp/joist_export_until_1000_x/0.avro"]:
        bucket.put(name, "rows")
    flags = ["--temp_location", bucket.url("tmp"), "--gcs_endpoint", bucket.endpoint]
    assert remote.rows("--method=EXPORT", *flags) == [{"id": 1}]
    assert bucket.names() == kept


@pytest.mark.parametrize("cut", ["ahead", "behind", "refused"])
def test_a_slow_stream_is_split_and_each_row_read_once(remote, server, cut):
    count = 40_000
    remote.load("id,text\n" + "".join(f"{i},{i:0500}\n" for i in range(count)))
    split = threading.Event()
    opened = []

    def one_slow_stream(method, requests, context, forward):
        request = next(requests)
        if method == "CreateReadSession":
            session = types.CreateReadSessionRequest.deserialize(request)
            session.max_stream_count = 1
            request = types.CreateReadSessionRequest.serialize(session)
        elif method == "SplitReadStream":
            split.set()
            if cut == "refused":
                context.abort(grpc.StatusCode.UNIMPLEMENTED, "no splits")
            if cut == "behind":
                asked = types.SplitReadStreamRequest.deserialize(request)
                asked.fraction = 0.001
                request = types.SplitReadStreamRequest.serialize(asked)
        else:
            opened.append(types.ReadRowsRequest.deserialize(request).offset)
        for reply in forward([request]):
            if method == "ReadRows":
                split.wait(0.4)
            yield reply

    with grpc_proxy(server.grpc_address, one_slow_stream) as remote.flags[3]:
        assert [row["id"] for row in remote.rows("--threads=2")] == list(range(count))
    assert split.is_set()
    assert (opened.count(0) > 1) == (cut == "ahead")


@pytest.mark.parametrize("method", ["DIRECT_READ", "EXPORT"])
def test_workers_in_other_processes_read_and_write_files(local, run_yaml, bucket, method):
    local.load_json(SHIPPED, "--schema", SHIPMENTS)
    flags = ["--runner=prism", "--environment_type=PROCESS", "--gcs_endpoint", bucket.endpoint]
    local.run("export", local.name, bucket.url("out.avro"), "--method", method, *flags)
    run_yaml(
        step("ReadFromAvro", path=bucket.url("*.avro")),
        step("WriteToAvro", path="here.avro"),
        flags=flags,
    )
    local.name = "local:shop.copy"
    local.run("load", "here.avro", local.name)
    assert local.rows() == SHIPPED
