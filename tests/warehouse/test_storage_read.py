import pytest
from google.api_core import exceptions
from google.cloud import bigquery

from support.storage_api import create_session, read_session, read_stream
from support.tables import fields, load


def ids(rows):
    return [row["id"] for row in rows]


@pytest.fixture
def numbers(client, table):
    """Ids 0 to 39, in four files."""
    for first in range(0, 40, 10):
        load(client, table, [{"id": first + i} for i in range(10)], "id:INT64")
    return table


def test_an_empty_table_has_no_streams(warehouse, table):
    warehouse.client.create_table(bigquery.Table(table, fields("id:INT64")))
    session = create_session(warehouse, table)
    assert not session.streams
    assert session.arrow_schema.serialized_schema


@pytest.mark.parametrize(("most", "sizes"), [(1, [40]), (2, [20, 20]), (9, [10] * 4)])
def test_streams_are_balanced(warehouse, numbers, most, sizes):
    session = create_session(warehouse, numbers, streams=most)
    assert [len(read_stream(warehouse, session, s.name)) for s in session.streams] == sizes
    assert ids(read_session(warehouse, session)) == list(range(40))


def test_a_session_is_a_snapshot(warehouse, numbers):
    session = create_session(warehouse, numbers)
    load(warehouse.client, numbers, [{"id": "x"}], "id:STRING", write_disposition="WRITE_TRUNCATE")
    warehouse.client.delete_table(numbers)
    assert ids(read_session(warehouse, session)) == list(range(40))


@pytest.mark.parametrize(("restriction", "step"), [("", 1), ("MOD(id, 2) = 0", 2)])
def test_an_offset_counts_rows_delivered(warehouse, numbers, restriction, step):
    session = create_session(warehouse, numbers, streams=1, row_restriction=restriction)
    name, expected = session.streams[0].name, list(range(0, 40, step))
    for offset in (0, 13, len(expected)):
        assert ids(read_stream(warehouse, session, name, offset)) == expected[offset:]
    with pytest.raises(exceptions.FailedPrecondition):
        read_stream(warehouse, session, name, len(expected) + 1)


def test_a_split_keeps_every_row(warehouse, numbers):
    session = create_session(warehouse, numbers, streams=1)
    split = warehouse.reader.split_read_stream({"name": session.streams[0].name, "fraction": 0.3})
    assert ids(read_stream(warehouse, session, split.primary_stream.name)) == list(range(12))
    assert ids(read_stream(warehouse, session, split.remainder_stream.name)) == list(range(12, 40))


def test_nested_fields_come_in_table_order(warehouse, table):
    ship = bigquery.SchemaField("ship", "RECORD", fields=fields("zip:INT64,city:STRING"))
    rows = [{"id": i, "ship": {"zip": i, "city": "Oslo"}} for i in range(3)]
    load(warehouse.client, table, rows, [*fields("id:INT64,other:STRING"), ship])
    session = create_session(
        warehouse,
        table,
        selected_fields=["ship.city", "ID"],
        row_restriction="ship.zip = 1 AND other IS NULL",
        arrow_serialization_options={"buffer_compression": "ZSTD"},
    )
    [row] = read_session(warehouse, session)
    assert list(row.items()) == [("id", 1), ("ship", {"city": "Oslo"})]


@pytest.mark.filterwarnings("ignore:Retrieving Arrow record batches directly")
def test_a_large_table_reaches_to_arrow(warehouse, table):
    text = "".join(f"{i},{'x' * 100}\n" for i in range(200_000))
    load(warehouse.client, table, text, "id:INT64,s:STRING")
    rows = warehouse.client.list_rows(table).to_arrow(bqstorage_client=warehouse.reader)
    assert sorted(rows["id"].to_pylist()) == list(range(200_000))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selected_fields": ["nothing"]}, "nothing"),
        ({"row_restriction": "nothing > 1"}, "nothing"),
        ({"sample_percentage": 5}, "sample_percentage"),
    ],
)
def test_wrong_sessions(warehouse, numbers, options, message):
    with pytest.raises(exceptions.InvalidArgument, match=message):
        create_session(warehouse, numbers, **options)
