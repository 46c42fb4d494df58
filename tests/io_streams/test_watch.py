"""`joist load --watch`, and WatchFiles."""

import gzip
import json
import os

import pytest

from support.jobs import Job
from support.stream_steps import numbered, write_table
from support.yaml_steps import step

QUICKLY = ["--watch_interval", "50ms", "--triggering_frequency", "100ms"]


@pytest.fixture
def drop(tmp_path):
    """Puts a whole file into the folder `in`."""
    (tmp_path / "in").mkdir()

    def put(name, data):
        (tmp_path / "part").write_bytes(data.encode() if isinstance(data, str) else data)
        (tmp_path / "part").rename(tmp_path / "in" / name)

    return put


def watch(tmp_path, path, *flags):
    return Job(tmp_path, "load", "--watch", path, "local:shop.t", *QUICKLY, *flags)


def test_each_file_is_loaded_once_across_kills(tmp_path, drop, table_rows):
    drop("a.csv", "id\n" + "".join(f"{n}\n" for n in range(200_000)))
    drop(".hidden.csv", "id\n-1\n")
    with watch(tmp_path, "in", "--settle_time", "0").start() as job:
        job.wait_until(table_rows)
        job.kill()
        drop("b.jsonl.gz", gzip.compress(b'{"id": 200000}\n'))
        job.start().wait_until(lambda: len(table_rows()) > 200_000)
        (tmp_path / "in/a.csv").unlink()
        job.drain()
    assert table_rows() == numbered(200_001)


def test_a_file_is_left_alone_while_it_is_written(tmp_path, drop, table_rows):
    drop("growing.csv", "id\n1")
    drop("old.csv", "id\n0\n")
    os.utime(tmp_path / "in/old.csv", (0, 0))
    with watch(tmp_path, "in/*.csv", "--settle_time", "1h").start() as job:
        assert job.wait_until(table_rows) == numbered(1)
        drop("growing.csv", "id\n12\n")
        os.utime(tmp_path / "in/growing.csv", (0, 0))
        job.wait_until(lambda: len(table_rows()) > 1)
    assert table_rows() == [{"id": 0}, {"id": 12}]


def test_a_later_file_keeps_the_types_of_an_earlier_one(tmp_path, drop, table_rows):
    flags = ["--settle_time", "0", "--schema_update_options", "ALLOW_FIELD_ADDITION"]
    with watch(tmp_path, "in", *flags).start() as job:
        drop("a.csv", "id,code\n1,x\n")
        job.wait_until(table_rows)
        drop("b.csv", "id,code,paid\n2,1.50,true\n")
        job.wait_until(lambda: len(table_rows()) > 1)
    assert table_rows() == [
        {"id": 1, "code": "x", "paid": None},
        {"id": 2, "code": "1.50", "paid": True},
    ]


def test_bad_rows_bad_files_and_changed_files_are_failed_rows(tmp_path, drop, table_rows):
    flags = ["--settle_time", "0", "--schema", "id:INT64", "--failed_rows", "bad.jsonl"]
    with watch(tmp_path, "in", *flags).start() as job:
        drop("a.csv", "id\n1\nmany\n")
        drop("b.parquet", "not Parquet at all")
        job.wait_until(table_rows)
        drop("a.csv", "id\n1\nmany\n2\n")
        drop("c.csv", "id\n3\n")
        job.wait_until(lambda: len(table_rows()) > 1)
        job.drain()
    assert table_rows() == [{"id": 1}, {"id": 3}]
    lines = [
        line for path in tmp_path.glob("bad-*.jsonl") for line in path.read_text().splitlines()
    ]
    failed = {
        os.path.basename(row["source"]): row["error_message"] for row in map(json.loads, lines)
    }
    assert len(lines) == 3 and sorted(failed) == ["a.csv", "a.csv:3", "b.parquet"]
    assert "has changed since it was read" in failed["a.csv"]


def test_a_changed_file_stops_a_job_without_failed_rows_until_it_is_moved(
    tmp_path, drop, table_rows
):
    with watch(tmp_path, "in", "--settle_time", "0").start() as job:
        drop("a.csv", "id\n0\n")
        job.wait_until(table_rows)
        drop("a.csv", "id\n1\n2\n")
        assert "a.csv: the file has changed" in job.wait(1)
        (tmp_path / "in/a.csv").rename(tmp_path / "in/b.csv")
        job.start().wait_until(lambda: table_rows() == numbered(3))


def test_a_bucket_is_watched(tmp_path, bucket, table_rows):
    bucket.put("in/a.csv", "id\n0\n")
    bucket.put("in/deeper/b.csv", "id\n-1\n")
    source = step("WatchFiles", path=bucket.url("in/"), interval="100ms", schema="id:INT64")
    with Job.of_yaml(tmp_path, source, write_table()) as job:
        job.start("--gcs_endpoint", bucket.endpoint).wait_until(table_rows)
        job.kill()
        bucket.put("in/c.jsonl", '{"id": 1}\n')
        job.start("--gcs_endpoint", bucket.endpoint).wait_until(lambda: len(table_rows()) > 1)
        job.drain()
    assert table_rows() == numbered(2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--watch", "-"], "standard input cannot be watched"),
        (["--watch", "./", "--failed_rows", "bad.jsonl"], "would be loaded in turn"),
        (["a.csv", "--settle_time", "1s"], "need --watch"),
        (["--watch", "in", "--watch_interval", "0"], "must be positive"),
    ],
)
def test_a_wrong_call_is_refused(joist, words, message):
    assert message in joist("load", *words, "local:shop.t", status=2).stderr
