"""The connector through proxies that lose replies, break streams and refuse rows."""

import itertools
import json

import grpc
from google.cloud.bigquery_storage_v1 import types

from support.proxies import grpc_proxy, rest_proxy
from support.write_flags import FAILED

STREAMS = ("--method", "STORAGE_WRITE_API", "--threads", "1")
ROWS = 30_000
# Several requests' worth.
LARGE = "id,text\n" + "".join(f"{i},row {i} {'x' * 300}\n" for i in range(ROWS))


def test_lost_replies_to_accepted_jobs_give_each_row_once(remote, server):
    lost = []

    def lose_first_of_each(request):
        reply = request.forward()
        kind = (
            "upload" if request.method == "PUT" else "copy" if b'"copy"' in request.body else None
        )
        if kind is None or kind in lost:
            return reply
        lost.append(kind)
        return 503, {}, b""

    with rest_proxy(server.rest_url, lose_first_of_each) as remote.flags[1]:
        assert remote.load("id\n1\n2\n3\n").stderr.count("attempt 2 of 8") == 2
        assert (lost, remote.ids()) == (["upload", "copy"], [1, 2, 3])


def test_a_staging_table_expires_and_is_removed_after_a_refused_copy(remote, server):
    staging = []

    def refuse_copy(request):
        if request.method == "POST" and request.path.endswith("/tables"):
            staging.append(json.loads(request.body))
        if b'"copy"' in request.body:
            return 403, {}, b'{"error": {"message": "Access Denied"}}'
        return request.forward()

    with rest_proxy(server.rest_url, refuse_copy) as remote.flags[1]:
        assert "Access Denied" in remote.load("id\n1\n", status=1).stderr
        assert remote.is_absent()
    assert ["expirationTime" in table for table in staging] == [True]


def test_broken_appends_and_a_lost_commit_give_each_row_once(remote, server):
    replies_allowed = {"AppendRows": 1, "BatchCommitWriteStreams": 0}

    def break_once(method, requests, context, forward):
        allowed = replies_allowed.pop(method, None)
        for count, reply in enumerate(forward(requests)):
            if count == allowed:  # the server has done the work, and the client will not hear
                context.abort(grpc.StatusCode.UNAVAILABLE, "connection reset")
            yield reply

    with grpc_proxy(server.grpc_address, break_once) as remote.flags[3]:
        assert remote.load(LARGE, *STREAMS).stderr.count("connection reset") == 2
        assert remote.ids() == list(range(ROWS))


def test_rows_that_the_service_refuses_become_failed_rows(remote, server):
    poisoned = [5, 6, 9, 20_000]

    def spoil(message):
        request = types.AppendRowsRequest.pb().FromString(message)
        rows = request.proto_rows.rows.serialized_rows
        for index, row in enumerate(rows):
            if any(b"row %d x" % number in row for number in poisoned):
                rows[index] = row.replace(b"row", b"\xff\xff\xff")  # which is not UTF-8
        return request.SerializeToString()

    def list_one_error(message):  # as BigQuery may cut the list short
        reply = types.AppendRowsResponse.pb().FromString(message)
        del reply.row_errors[1:]
        return reply.SerializeToString()

    def spoil_appends(method, requests, _context, forward):
        if method != "AppendRows":
            return forward(requests)
        return map(list_one_error, forward(map(spoil, requests)))

    with grpc_proxy(server.grpc_address, spoil_appends) as remote.flags[3]:
        assert "in.csv:7" in remote.load(LARGE, *STREAMS, status=1).stderr
        remote.load(LARGE, *STREAMS, *FAILED)
        assert remote.ids() == [i for i in range(ROWS) if i not in poisoned]
    failed = remote.failed_rows()
    assert sorted((row["failed_row"]["id"], row["source"]) for row in failed) == [
        (number, f"in.csv:{number + 2}") for number in poisoned
    ]


def test_a_broken_read_resumes_at_its_offset(remote, server):
    remote.load(LARGE)
    offsets = []

    def break_once(method, requests, context, forward):
        request = next(requests)
        if method == "ReadRows":
            offsets.append(types.ReadRowsRequest.deserialize(request).offset)
        if method == "ReadRows" and len(offsets) == 1:
            yield from itertools.islice(forward([request]), 1)
            context.abort(grpc.StatusCode.INTERNAL, "RST_STREAM")
        yield from forward([request])

    with grpc_proxy(server.grpc_address, break_once) as remote.flags[3]:
        assert remote.ids() == list(range(ROWS))
    assert max(offsets) > 0
