"""Atomic writes: partitions, many files, and reruns, on each way of staging rows."""

import datetime
import json
from contextlib import suppress

import pytest
from google.api_core.exceptions import NotFound

from support.proxies import rest_proxy
from support.write_flags import TRUNCATE

SMALL_JOBS = ("--max_file_size", "1", "--max_files_per_job", "2", "--threads", "1")


@pytest.mark.parametrize("layout", [["--time_partitioning_field", "day"], []])
def test_replacing_a_partition_leaves_the_others(table, layout):
    """By a column, and by ingestion time."""
    new = ["--time_partitioning_type", "DAY", "--clustering_fields", "id", *layout]
    days = [str(day) for day in recent_days(2)]
    for number, day in enumerate(days):
        table.load(f"id,day\n{number},{day}\n", "--partition", day, *new)
    whole = table.name
    table.name += "$" + days[1].replace("-", "")
    assert "has rows" in table.load("id\n", "--write_disposition=WRITE_EMPTY", status=1).stderr
    table.load(f"id,day\n7,{days[1]}\n", *TRUNCATE)
    table.name = whole
    assert table.ids() == [0, 7]
    table.load("id,day\n", "--partition", days[0], *TRUNCATE)
    table.load(f"id,day\n8,{days[0]}\n", "--partition", days[0], "--write_disposition=WRITE_EMPTY")
    assert (table.ids(), table.resource()["clustering"]["fields"]) == ([7, 8], ["id"])
    assert "partitioned by DAY" in table.load("id\n", "--partition", "2025-03", status=2).stderr


def recent_days(count):
    """Streams reach only the partitions of the last month."""
    today = datetime.datetime.now(datetime.UTC).date()
    return [today - datetime.timedelta(days=back) for back in range(count, 0, -1)]


def test_replacing_rows_keeps_the_primary_key(table):
    table.load("id\n1\n", "--primary_key", "id")
    table.load("id\n2\n", *TRUNCATE)
    assert table.resource()["tableConstraints"]["primaryKey"]["columns"] == ["id"]


def test_rows_for_an_expired_partition_do_not_fail_the_write(table):
    """BigQuery drops them as they land, from a staging table too."""
    old, recent = recent_days(20)[0], recent_days(1)[0]
    layout = ["--time_partitioning_field", "day", "--time_partitioning_expiration", "240h"]
    table.load(f"id,day\n1,{old}\n2,{recent}\n", *layout)
    table.load(f"id,day\n3,{old}\n4,{recent}\n")
    assert table.ids() == [2, 4]
    table.load(f"id,day\n5,{old}\n6,{recent}\n", *TRUNCATE)
    assert table.ids() == [6]
    assert table.resource()["timePartitioning"]["expirationMs"] == str(240 * 3_600_000)


def test_a_replace_that_fails_on_its_last_line_leaves_the_old_rows(table):
    table.load("id\n99\n")
    table.load("id\n" + "1\n" * 5000 + "x\n", *TRUNCATE, status=1)
    assert table.ids() == [99]


def load_files(table, count, *flags):
    for i in range(1, count + 1):
        (table.folder / f"part{i}.csv").write_text(f"id\n{i}\n")
    table.run("load", "part*.csv", table.name, *flags)


def jobs_during(remote, server, action):
    jobs = []

    def note(request):
        if request.method == "POST" and "/jobs" in request.path:
            jobs.append(json.loads(request.body)["configuration"])
        return request.forward()

    with rest_proxy(server.rest_url, note) as remote.flags[1]:
        action()
    remote.flags[1] = server.rest_url
    return jobs


def test_a_replace_split_over_jobs_is_published_by_one(remote, server, local):
    remote.load("id\n99\n")
    jobs = jobs_during(remote, server, lambda: load_files(remote, 6, *TRUNCATE, *SMALL_JOBS))
    destinations = [next(iter(job.values()))["destinationTable"]["tableId"] for job in jobs]
    assert len(jobs) > 6 and destinations.count("t") == 1
    local.load("id\n99\n")
    load_files(local, 6, *TRUNCATE, *SMALL_JOBS)
    assert remote.ids() == local.ids() == [1, 2, 3, 4, 5, 6]


def test_a_replace_through_a_bucket_is_published_by_one_job(remote, temp_location):
    remote.load("id\n99\n")
    load_files(remote, 6, *TRUNCATE, *SMALL_JOBS, *temp_location)
    assert remote.ids() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("method", ["FILE_LOADS", "STORAGE_WRITE_API"])
def test_at_no_moment_has_a_new_table_its_staging_tables_expiry(remote, server, method):
    expiries = []

    def look_after_each_request(request):
        reply = request.forward()
        with suppress(NotFound):
            expiries.append(server.client.get_table(remote.name).expires)
        return reply

    with rest_proxy(server.rest_url, look_after_each_request) as remote.flags[1]:
        remote.load("id\n1\n", "--method", method)
    assert set(expiries) == {None}


def test_every_copy_has_the_tables_key_without_its_version(remote, server):
    key = "projects/p/locations/us/keyRings/r/cryptoKeys/key"
    remote.load("id\n0\n", "--kms_key", key)
    assert "not encrypted with" in remote.load("id\n0\n", "--kms_key", key[:-1], status=1).stderr
    keys = []

    def add_version(request):
        if request.method == "POST" and b'"copy"' in request.body:
            copy = json.loads(request.body)["configuration"]["copy"]
            keys.append(copy.get("destinationEncryptionConfiguration"))
        status, headers, body = request.forward()
        return status, headers, body.replace(key.encode(), f"{key}/cryptoKeyVersions/1".encode())

    with rest_proxy(server.rest_url, add_version) as remote.flags[1]:
        load_files(remote, 3, *SMALL_JOBS, "--kms_key", key)
    assert len(keys) > 1 and keys == [{"kmsKeyName": key}] * len(keys)


def test_twenty_files_take_few_jobs(remote, server):
    jobs = jobs_during(remote, server, lambda: load_files(remote, 20, "--threads", "2"))
    assert len(jobs) <= 3 and remote.ids() == list(range(1, 21))


def test_a_rate_limit_is_waited_out(remote, server):
    refused = []

    def throttle_once(request):
        if request.method != "POST" or b'"copy"' not in request.body or refused:
            return request.forward()
        refused.append(request.path)
        error = {"message": "too fast", "errors": [{"reason": "rateLimitExceeded"}]}
        return 403, {}, json.dumps({"error": error}).encode()

    with rest_proxy(server.rest_url, throttle_once) as remote.flags[1]:
        assert "too fast; attempt 2" in remote.load("id\n1\n").stderr
        assert remote.ids() == [1]


@pytest.mark.parametrize("disposition", ["WRITE_APPEND", "WRITE_EMPTY"])
def test_a_rerun_adds_nothing_and_refuses_changed_input(table, disposition):
    monday = ("--run_id", "monday", "--write_disposition", disposition)
    table.load("id\n1\n2\n", *monday)
    assert "nothing was added" in table.load("id\n2\n1\n", *monday).stderr
    assert "needs a new id" in table.load("id\n1\n3\n", *monday, status=1).stderr
    table.load("id\n1\n2\n", "--run_id", "tuesday")
    assert table.ids() == [1, 1, 2, 2]


def test_a_rerun_waits_for_a_job_that_is_still_running(remote, server):
    remote.load("id\n1\n", "--run_id", "monday")
    polls = []

    def still_running(request):
        status, headers, body = request.forward()
        if "/jobs/joist_run_" in request.path:
            polls.append(request.path)
            if len(polls) < 3:
                body = json.dumps(json.loads(body) | {"status": {"state": "RUNNING"}}).encode()
        return status, headers, body

    with rest_proxy(server.rest_url, still_running) as remote.flags[1]:
        assert "nothing was added" in remote.load("id\n1\n", "--run_id", "monday").stderr
        assert (len(polls), len(set(polls)), remote.ids()) == (3, 1, [1])


def test_a_rerun_retries_a_job_that_failed(table):
    table.load("id\n0\n")
    flags = ("--run_id", "monday", "--write_disposition")
    table.load("id\n1\n", *flags, "WRITE_EMPTY", status=1)
    table.load("id\n2\n", *flags, "WRITE_APPEND")
    table.load("id\n2\n", *flags, "WRITE_APPEND")
    assert table.ids() == [0, 2]


def test_a_rerun_keeps_no_failed_row_twice(local):
    flags = ("--schema", "id:INT64", "--run_id", "a", "--failed_rows_table", "local:shop.failed")
    for _ in range(2):
        assert "2 rows read, 1 written, 1 failed" in local.load("id\n1\nx\n", *flags).stderr
    assert local.run("export", "local:shop.failed", "-").stdout.count("\n") == 1


def test_jobs_and_staging_tables_go_where_they_are_told(remote, server):
    server.client.create_dataset("test-project.scratch", exists_ok=True)
    paths = []

    def note(request):
        if request.method == "POST":
            paths.append(request.path)
        return request.forward()

    with rest_proxy(server.rest_url, note) as remote.flags[1]:
        remote.load(
            "id\n1\n", "--temp_dataset", "scratch", "--load_job_project_id", "payer-project"
        )
        assert remote.ids() == [1]
    assert all("/datasets/scratch/" in path or "/payer-project/jobs" in path for path in paths)
    assert paths and list(server.client.list_tables("test-project.scratch")) == []


@pytest.mark.parametrize(
    ("strategy", "reason", "ids", "requests"),
    [
        ("RETRY_ON_TRANSIENT_ERROR", "backendError", [1, 2], 2),
        ("RETRY_ON_TRANSIENT_ERROR", "invalid", [2], 1),
        ("RETRY_ALWAYS", "invalid", [1, 2], 2),
        ("RETRY_NEVER", "backendError", [2], 1),
    ],
)
def test_inserts_retry_as_their_strategy_says(remote, server, strategy, reason, ids, requests):
    sent = []

    def refuse_first_row_once(request):
        if not request.path.endswith("/insertAll"):
            return request.forward()
        body = json.loads(request.body)
        sent.append(body["rows"][0]["insertId"])
        if len(sent) > 1:
            return request.forward()
        server.client.insert_rows_json(remote.name, [row["json"] for row in body["rows"][1:]])
        errors = [{"index": 0, "errors": [{"reason": reason, "message": "not now"}]}]
        return 200, {}, json.dumps({"insertErrors": errors}).encode()

    flags = ["--method", "STREAMING_INSERTS", "--insert_retry_strategy", strategy]
    with rest_proxy(server.rest_url, refuse_first_row_once) as remote.flags[1]:
        remote.load("id\n1\n2\n", *flags, "--failed_rows", "bad.jsonl")
        assert (remote.ids(), sent) == (ids, sent[:1] * requests)
    assert (remote.folder / "bad.jsonl").read_text().count("not now") == 2 - len(ids)
