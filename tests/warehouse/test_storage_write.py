import pyarrow as pa
import pytest
from google.api_core import exceptions
from google.cloud import bigquery
from google.cloud.bigquery_storage_v1 import types, writer
from google.rpc import code_pb2

from support.storage_api import (
    ProtoRows,
    append,
    arrow_request,
    commit,
    create_stream,
    default_stream,
)
from support.tables import fields, ids_of, load

ROWS = ProtoRows("""
    field { name: "id" number: 1 type: TYPE_INT64 }
    field { name: "day" number: 2 type: TYPE_STRING }""")
Code = types.StorageError.StorageErrorCode


def request(stream, ids, offset=None):
    return ROWS.request(stream, [{"id": i} for i in ids], offset)


def rows_alone(ids):
    return types.AppendRowsRequest(proto_rows={"rows": request("", ids).proto_rows.rows})


def detail(response):
    return types.StorageError.deserialize(response.error.details[0].value).code


@pytest.fixture
def table(client, table):
    client.create_table(bigquery.Table(table, fields("id:INT64:REQUIRED,day:DATE")))
    return table


@pytest.fixture
def default(table):
    return default_stream(table)


def test_the_default_stream(warehouse, client, table, default):
    stream = writer.AppendRowsStream(warehouse.writer, request(default, []))
    for sent in [stream.send(rows_alone([i])) for i in range(40)]:
        sent.result()
    stream.close()
    assert ids_of(client, table) == list(range(40))
    assert "offset" in append(warehouse, request(default, [1], offset=0))[0].error.message
    with pytest.raises(exceptions.InvalidArgument):
        warehouse.writer.finalize_write_stream(name=default)


def test_a_stream_tells_its_schema(warehouse, default):
    stream = warehouse.writer.get_write_stream({"name": default, "view": "FULL"})
    assert [(f.name, f.type_.name, f.mode.name) for f in stream.table_schema.fields] == [
        ("id", "INT64", "REQUIRED"),
        ("day", "DATE", "NULLABLE"),
    ]


@pytest.mark.parametrize("kind", ["COMMITTED", "PENDING", "BUFFERED"])
def test_offsets(warehouse, client, table, kind):
    name = create_stream(warehouse, table, kind)
    sends = [([1, 2], 0), ([1, 2], 0), ([9], 3), ([3], 2), ([4], None)]
    replies = append(warehouse, *(request(name, *send) for send in sends))
    codes = [0, code_pb2.ALREADY_EXISTS, code_pb2.OUT_OF_RANGE, 0, 0]
    assert [reply.error.code for reply in replies] == codes
    assert [reply.append_result.offset for reply in replies[3:]] == [2, 3]
    for _ in range(2):
        assert warehouse.writer.finalize_write_stream(name=name).row_count == 4
    assert detail(append(warehouse, request(name, [5]))[0]) == Code.STREAM_FINALIZED
    assert ids_of(client, table) == ([1, 2, 3, 4] if kind == "COMMITTED" else [])


@pytest.mark.parametrize("kind", ["COMMITTED", "PENDING"])
def test_a_resend_that_overlaps_is_answered_request_by_request(warehouse, client, table, kind):
    name = create_stream(warehouse, table, kind)
    requests = [request(name, [i], i) for i in range(200)]
    append(warehouse, *requests[:120])
    codes = [reply.error.code for reply in append(warehouse, *requests)]
    assert codes == [code_pb2.ALREADY_EXISTS] * 120 + [0] * 80
    warehouse.writer.finalize_write_stream(name=name)
    commit(warehouse, table, name)
    assert ids_of(client, table) == list(range(200))


def test_arrow_rows_are_checked_as_proto_rows_are(warehouse, client, table, default):
    def send(**columns):
        return append(warehouse, arrow_request(default, pa.record_batch(columns)))[0]

    days = pa.array([0, 0, 10**8], pa.date32())
    assert [e.index for e in send(id=[1, None, 3], day=days).row_errors] == [1, 2]
    assert detail(send(id=[1], tier=["gold"])) == Code.SCHEMA_MISMATCH_EXTRA_FIELDS
    assert "id holds STRING" in send(id=["1"]).error.message
    assert send(id=pa.array([7], pa.int8())).error.code == 0
    cut = arrow_request(default, pa.record_batch({"id": list(range(100))}))
    cut.arrow_rows.rows.serialized_record_batch = cut.arrow_rows.rows.serialized_record_batch[:-50]
    assert append(warehouse, cut)[0].error.code == code_pb2.INVALID_ARGUMENT
    assert ids_of(client, table) == [7]


def test_a_bad_row_rejects_its_whole_request(warehouse, client, table):
    name = create_stream(warehouse, table, "COMMITTED")
    rows = [{"id": 1}, {"id": 2, "day": "never"}, {}]
    bad, good = append(warehouse, ROWS.request(name, rows, 0), request(name, [1], 0))
    assert (bad.error.code, good.error.code) == (code_pb2.INVALID_ARGUMENT, 0)
    assert [(e.index, e.message.split(":")[0]) for e in bad.row_errors] == [
        (1, "Field day"),
        (2, "Field id"),
    ]
    assert ids_of(client, table) == [1]


def test_pending_streams_commit_together(warehouse, client, table):
    a, b = (create_stream(warehouse, table, "PENDING") for _ in range(2))
    for name, ids in [(a, [1]), (b, [3]), (a, [2])]:
        append(warehouse, request(name, ids))
    warehouse.writer.finalize_write_stream(name=a)
    reply = commit(warehouse, table, a, b)
    assert [(e.code, e.entity) for e in reply.stream_errors] == [(Code.INVALID_STREAM_STATE, b)]
    assert reply.commit_time is None
    assert ids_of(client, table) == []

    warehouse.writer.finalize_write_stream(name=b)
    assert commit(warehouse, table, a, b).commit_time is not None
    assert commit(warehouse, table, a).stream_errors[0].code == Code.STREAM_ALREADY_COMMITTED
    assert ids_of(client, table) == [1, 2, 3]


def test_a_commit_cannot_put_old_rows_under_a_new_schema(warehouse, client, table):
    name = create_stream(warehouse, table, "PENDING")
    append(warehouse, request(name, [1]))
    warehouse.writer.finalize_write_stream(name=name)
    load(client, table, [{"id": "x"}], "id:STRING", write_disposition="WRITE_TRUNCATE")
    with pytest.raises(exceptions.InvalidArgument, match="changed type"):
        commit(warehouse, table, name)


def test_a_flush_is_inclusive(warehouse, client, table):
    name = create_stream(warehouse, table, "BUFFERED")
    append(warehouse, request(name, [0, 1]), request(name, [2, 3, 4]))
    for offset in (2, 3, 4):
        warehouse.writer.flush_rows({"write_stream": name, "offset": offset})
        assert ids_of(client, table) == list(range(offset + 1))
    with pytest.raises(exceptions.AlreadyExists):
        warehouse.writer.flush_rows({"write_stream": name, "offset": 4})
    with pytest.raises(exceptions.OutOfRange):
        warehouse.writer.flush_rows({"write_stream": name, "offset": 5})
    warehouse.writer.finalize_write_stream(name=name)
    with pytest.raises(exceptions.InvalidArgument, match="finalized"):
        warehouse.writer.flush_rows({"write_stream": name, "offset": 4})


def test_an_unknown_field_is_refused(warehouse, default):
    extra = ProtoRows('field { name: "tier" number: 1 type: TYPE_STRING }')
    [reply] = append(warehouse, extra.request(default, [{"tier": "gold"}]))
    assert detail(reply) == Code.SCHEMA_MISMATCH_EXTRA_FIELDS
    assert "tier" in reply.error.message


def test_a_new_column_is_announced(warehouse, client, table, default):
    stream = writer.AppendRowsStream(warehouse.writer, request(default, []))
    assert "updated_schema" not in stream.send(rows_alone([1])).result()
    wider = fields("id:INT64:REQUIRED,day:DATE,tier:STRING")
    client.update_table(bigquery.Table(table, wider), ["schema"])
    assert stream.send(rows_alone([2])).result().updated_schema.fields[2].name == "tier"
    stream.close()


def test_a_request_is_under_20_mb(warehouse, default):
    with pytest.raises(exceptions.InvalidArgument, match="20 MB"):
        append(warehouse, ROWS.request(default, [{"id": 1, "day": "x" * (20 << 20)}]))


def test_a_stream_ends_with_its_table(warehouse, client, table):
    name = create_stream(warehouse, table, "COMMITTED")
    schema = client.get_table(table).schema
    client.delete_table(table)
    client.create_table(bigquery.Table(table, schema))
    with pytest.raises(exceptions.NotFound):
        append(warehouse, request(name, [1]))
