"""gs:// paths, against fake-gcs-server and proxies before it."""

import gzip
import json

import pytest

from support.proxies import rest_proxy


@pytest.fixture
def run(joist, bucket):
    return lambda *words, at=bucket.endpoint, **options: joist(
        *words, "--gcs_endpoint", at, **options
    )


def ids(joist, table="local:d.t"):
    return sorted(json.loads(row)["id"] for row in joist("export", table, "-").stdout.splitlines())


def many_rows(count):
    return "id,text\n" + "".join(f'{i},"line\n{i:0300}"\n' for i in range(count))


def test_a_glob_matches_as_it_does_on_disk(run, joist, bucket):
    names = ["in/a.csv", "in/b é#?.csv", "in/.hidden.csv", "in/c.txt", "in/sub/d.csv", "inner.csv"]
    for number, name in enumerate(names):
        bucket.put(name, f"id\n{number}\n")
    bucket.put("in/empty.csv", "")
    run("load", bucket.url("in/*.csv"), bucket.url("i?/*/[a-d].csv"), "local:d.t")
    assert ids(joist) == [0, 1, 4]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl.gz", "out.parquet", "a b/out.avro"])
def test_each_format_is_written_and_read_back(run, joist, bucket, tmp_path, name):
    count = 30_000 if name == "out.csv" else 100  # which takes two chunks, and many blocks
    (tmp_path / "in.csv").write_text(many_rows(count))
    joist("load", "in.csv", "local:d.first")
    run("export", "local:d.first", bucket.url(name))
    assert bucket.names() == [name]
    run("load", bucket.url(name), "local:d.t")
    assert ids(joist) == list(range(count))


def test_an_object_that_is_marked_as_gzip_is_read(run, joist, bucket):
    bucket.put("in.csv", gzip.compress(many_rows(50).encode()), contentEncoding="gzip")
    run("load", bucket.url("in.csv"), "local:d.t")
    assert ids(joist) == list(range(50))


def test_a_failed_run_leaves_the_old_object(run, bucket):
    bucket.put("in.csv", "id\n1\nx\n")
    bucket.put("bad.jsonl", "old")
    load = ["load", bucket.url("in.csv"), "local:d.t", "--schema", "id:INT64"]
    load += ["--failed_rows", bucket.url("bad.jsonl")]
    bucket.put("broken.csv", gzip.compress(many_rows(50).encode())[:-20])
    run(*load[:2], bucket.url("broken.csv"), *load[2:], status=1)
    assert bucket.get("bad.jsonl") == b"old"
    run(*load)
    assert json.loads(bucket.get("bad.jsonl"))["source"] == bucket.url("in.csv:3")


def test_failed_rows_cannot_replace_an_input(run, bucket):
    bucket.put("in.jsonl", '{"id":1}')
    flags = ["--failed_rows", bucket.url("in.jsonl")]
    assert "overwrite" in run("load", bucket.url("*.jsonl"), "local:d.t", *flags, status=2).stderr


def test_what_is_missing_is_named(run, bucket):
    for path, status, message in [
        (bucket.url("absent.csv"), 1, "no such object"),
        (bucket.url("*.csv"), 1, "no file matches"),
        ("gs://absent/*.csv", 1, "no such bucket"),
        ("gs://bucket.csv", 2, "gs://BUCKET/NAME"),
    ]:
        error = run("load", path, "local:d.t", status=status).stderr
        assert path.removesuffix("*.csv") in error and message in error


def test_an_object_that_is_replaced_during_a_read_fails_it(run, bucket):
    bucket.put("in.csv", "id\n1\n")

    def answer(request):
        if "alt=media" in request.path:
            bucket.put("in.csv", "id\n2\n")
        return request.forward()

    with rest_proxy(bucket.endpoint, answer) as url:
        error = run("load", bucket.url("in.csv"), "local:d.t", at=url, status=1).stderr
    assert "replaced or deleted" in error


def test_pages_are_followed_and_failures_retried(run, joist, bucket):
    for number in range(3):
        bucket.put(f"{number}.csv", f"id\n{number}\n")
    failed = []

    def answer(request):
        if "alt=media" in request.path and not failed:
            failed.append(request.path)
            return 503, {}, b""
        if "prefix=" not in request.path:
            return request.forward()
        request.path, _, token = request.path.partition("&pageToken=")
        page, items = int(token or 0), json.loads(request.forward()[2])["items"]
        more = {"nextPageToken": str(page + 1)} if page + 1 < len(items) else {}
        return 200, {}, json.dumps({"items": [items[page]]} | more).encode()

    with rest_proxy(bucket.endpoint, answer) as url:
        assert "attempt 2" in run("load", bucket.url("*.csv"), "local:d.t", at=url).stderr
    assert ids(joist) == [0, 1, 2]
