"""Load, copy and query jobs."""

import datetime as dt
import gzip
import io
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from google.api_core import exceptions
from google.cloud import bigquery

from support.tables import columns_of, fields, ids_of, load, rows_of
from support.warehouse import serve

ID = "id:INT64"


def parquet(**columns):
    output = io.BytesIO()
    pq.write_table(pa.table(columns), output)
    return output.getvalue()


def test_csv_goes_by_position(client, table):
    text = 'name;id\n7;"a;""b""\nc"\n8;NA\n'
    options = {"skip_leading_rows": 1, "field_delimiter": ";", "null_marker": "NA"}
    job = load(client, table, text, "id:INT64,name:STRING", allow_quoted_newlines=True, **options)
    assert job.output_rows == 2
    assert rows_of(client, table) == [{"id": 7, "name": 'a;"b"\nc'}, {"id": 8, "name": None}]


def test_autodetect_and_gzip(client, table):
    load(client, table, gzip.compress(b"id,zip\n1,00420\n"), autodetect=True)
    assert rows_of(client, table) == [{"id": 1, "zip": "00420"}]
    options = {"autodetect": True, "schema_update_options": ["ALLOW_FIELD_ADDITION"]}
    load(client, table, [{"id": 2, "zip": "5", "x": 1.5}], **options)
    assert rows_of(client, table)[1] == {"id": 2, "zip": "5", "x": 1.5}


def test_bad_records(client, table):
    rows = [{"id": 1}, {"id": "many"}, {"id": 3, "extra": 1}]
    with pytest.raises(exceptions.BadRequest, match="upload:2.*id.*many"):
        load(client, table, rows, ID)
    with pytest.raises(exceptions.BadRequest, match="upload:3.*extra"):
        load(client, table, rows, ID, max_bad_records=1)
    with pytest.raises(exceptions.NotFound):
        client.get_table(table)
    load(client, table, rows, ID, max_bad_records=1, ignore_unknown_values=True)
    assert ids_of(client, table) == [1, 3]


def test_dispositions(client, table):
    with pytest.raises(exceptions.NotFound):
        load(client, table, [{"id": 0}], ID, create_disposition="CREATE_NEVER")
    load(client, table, [{"id": 1}], "id:INT64:REQUIRED,s:STRING", write_disposition="WRITE_EMPTY")
    with pytest.raises(exceptions.Conflict):
        load(client, table, [{"id": 0}], write_disposition="WRITE_EMPTY")
    load(client, table, [{"id": 2}])
    with pytest.raises(exceptions.BadRequest):
        load(client, table, [{"id": 0}, {"id": "x"}], write_disposition="WRITE_TRUNCATE")
    assert ids_of(client, table) == [1, 2]
    load(client, table, [{"id": 3}], "id:INT64:REQUIRED", write_disposition="WRITE_TRUNCATE_DATA")
    assert rows_of(client, table) == [{"id": 3, "s": None}]
    load(client, table, [{"id": "x"}], "id:STRING", write_disposition="WRITE_TRUNCATE")
    assert rows_of(client, table) == [{"id": "x"}]
    load(client, table, [], write_disposition="WRITE_TRUNCATE")
    assert client.get_table(table).num_rows == 0


def test_schema_updates(client, table):
    load(client, table, [{"id": 1}], "id:INT64:REQUIRED")
    wider = ([{"tier": "gold"}], "id:INT64,tier:STRING")
    with pytest.raises(exceptions.BadRequest, match="id has changed mode"):
        load(client, table, *wider)
    with pytest.raises(exceptions.BadRequest, match="Cannot add fields .field: tier"):
        load(client, table, *wider, schema_update_options=["ALLOW_FIELD_RELAXATION"])
    both = ["ALLOW_FIELD_RELAXATION", "ALLOW_FIELD_ADDITION"]
    load(client, table, *wider, schema_update_options=both)
    assert rows_of(client, table) == [{"id": 1, "tier": None}, {"id": None, "tier": "gold"}]


def test_the_tables_limits_apply_whatever_the_jobs_schema(client, table):
    client.create_table(bigquery.Table(table, [bigquery.SchemaField("s", "STRING", max_length=2)]))
    with pytest.raises(exceptions.BadRequest, match="field s"):
        load(client, table, [{"s": "abc"}], "s:STRING")


def test_parquet_datetime_needs_the_jobs_schema(client, dataset):
    moment = dt.datetime(2024, 1, 2, 3, 4, 5, 6)
    data = parquet(at=[moment], n=[Decimal("1.5")])
    load(client, f"{dataset}.a", data, source_format="PARQUET")
    assert columns_of(client, f"{dataset}.a") == "at:TIMESTAMP:NULLABLE,n:NUMERIC:NULLABLE"
    assert rows_of(client, f"{dataset}.a") == [{"at": moment.replace(tzinfo=dt.UTC), "n": 1.5}]
    load(client, f"{dataset}.b", data, "at:DATETIME,n:BIGNUMERIC", source_format="PARQUET")
    assert rows_of(client, f"{dataset}.b") == [{"at": moment, "n": 1.5}]


def test_parquet_lists_need_inference(client, table):
    data = parquet(tags=[["a"], None])
    with pytest.raises(exceptions.BadRequest, match="enableListInference"):
        load(client, table, data, source_format="PARQUET")
    options = bigquery.ParquetOptions()
    options.enable_list_inference = True
    load(client, table, data, source_format="PARQUET", parquet_options=options)
    assert rows_of(client, table) == [{"tags": ["a"]}, {"tags": []}]


@pytest.mark.parametrize(
    ("data", "schema", "message"),
    [
        (parquet(c=pa.array([2**30], pa.int32()).cast(pa.date32())), None, "field c"),
        (parquet(c=["1"]), "c:INT64", "column c has type STRING"),
        (parquet(c=["{}"]), "c:JSON", "JSON cannot be loaded from Parquet"),
        (b"not Parquet", None, "upload"),
    ],
    ids=["range", "type", "json", "corrupt"],
)
def test_uploaded_parquet_is_checked(client, table, data, schema, message):
    with pytest.raises(exceptions.BadRequest, match=message):
        load(client, table, data, schema, source_format="PARQUET")


def test_resumable_upload(client, table):
    config = bigquery.LoadJobConfig(schema=fields(ID))
    client.load_table_from_file(io.BytesIO(b"1\n" * 300_000), table, job_config=config).result()
    assert client.get_table(table).num_rows == 300_000


def test_an_upload_survives_repeated_parts(warehouse, table):
    destination = bigquery.TableReference.from_string(table).to_api_repr()
    job = {"destinationTable": destination, "schema": {"fields": [{"name": "id", "type": "INT64"}]}}
    url = warehouse.http.post(
        f"{warehouse.rest_url}/upload/bigquery/v2/projects/test-project/jobs?uploadType=resumable",
        json={"configuration": {"load": job}},
    ).headers["Location"]

    def put(data, content_range):
        headers = {"Content-Range": f"bytes {content_range}"}
        return warehouse.http.put(url, data, headers=headers, allow_redirects=False)

    part = b"1\n" * 131_072
    assert put(b"2\n", "262144-262145/262146").status_code == 400
    for reply in (put(part, "0-262143/*"), put(part, "0-262143/*"), put(b"", "*/*")):
        assert (reply.status_code, reply.headers["Range"]) == (308, "bytes=0-262143")
    probe = warehouse.http.post(
        url, headers={"Content-Range": "bytes */*", "X-GUploader-No-308": "yes"}
    )
    assert (probe.status_code, probe.headers["X-Http-Status-Code-Override"]) == (200, "308")
    first, again = (put(b"2\n", "262144-262145/262146").json() for _ in range(2))
    assert first["jobReference"] == again["jobReference"]
    assert warehouse.client.get_job(first["jobReference"]["jobId"]).result().output_rows == 131_073


def test_a_job_id_is_used_once(client, table):
    load(client, table, [{"id": 1}], ID, job_id="once")
    with pytest.raises(exceptions.Conflict, match="Already Exists: Job test-project:US.once"):
        load(client, table, [{"id": 1}], ID, job_id="once")
    assert client.cancel_job("once").error_result is None
    assert ids_of(client, table) == [1]


def test_jobs_are_listed_newest_first(client):
    for name in "abc":
        client.query("SELECT 1", job_id=name, project="listing-project", job_retry=None).result()
    listed = client.list_jobs("listing-project", page_size=2, state_filter="done")
    assert [job.job_id for job in listed] == ["c", "b", "a"]
    assert list(client.list_jobs("listing-project", state_filter="running")) == []


def test_a_regional_job_is_found_by_its_location(client):
    dataset = bigquery.Dataset("test-project.regional")
    dataset.location = "europe-west1"
    client.create_dataset(dataset)
    job = load(client, "regional.t", [{"id": 1}], ID)
    assert client.get_job(job.job_id, location="europe-west1").state == "DONE"
    with pytest.raises(exceptions.NotFound):
        client.get_job(job.job_id)


def test_unknown_options_are_refused_by_name(client, table):
    with pytest.raises(exceptions.BadRequest, match="configuration.load.jsonExtension"):
        load(client, table, [{"id": 1}], ID, json_extension="GEOJSON")
    with pytest.raises(exceptions.BadRequest, match="ORC"):
        load(client, table, b"x", source_format="ORC")


def test_a_load_can_be_tried_and_a_job_deleted(client, table):
    request = {"destinationTable": bigquery.TableReference.from_string(table).to_api_repr()}
    request["sourceUris"] = ["gs://bucket/absent.csv"]
    job = client.create_job({"load": request, "dryRun": True})
    assert (job.state, job.job_id) == ("DONE", None)
    job = load(client, table, [{"id": 1}], ID)
    client.delete_job_metadata(job)
    with pytest.raises(exceptions.NotFound):
        client.get_job(job.job_id)


def test_a_job_times_out(client, table):
    with pytest.raises(exceptions.GoogleAPICallError, match="timed out"):
        load(client, table, "1\n" * 3_000_000, ID, job_timeout_ms=1)
    assert load(
        client, table, "1\n", ID, job_timeout_ms=600_000, write_disposition="WRITE_EMPTY"
    ).done()


@pytest.mark.parametrize("dry", [True, False])
def test_a_query_runs_where_its_tables_are(client, dataset, dry):
    elsewhere = bigquery.Dataset(f"{dataset}_tokyo")
    elsewhere.location = "asia-northeast1"
    client.create_dataset(elsewhere)
    load(client, f"{dataset}_tokyo.t", [{"id": 1}], ID)
    text, config = f"SELECT id FROM `{dataset}_tokyo.t`", bigquery.QueryJobConfig(dry_run=dry)
    assert client.query(text, config).location == "asia-northeast1"
    with pytest.raises(exceptions.NotFound, match="location EU"):
        client.query(text, config, location="EU")


def test_a_copy_moves_no_data(tmp_path):
    """In a folder of its own, since the shared one may be compacting other tests' files."""
    a, b, both = (f"local.d.{name}" for name in "abc")
    with serve(tmp_path) as server:
        client = server.client
        load(client, a, [{"id": 1}], ID)
        load(client, b, [{"id": 2}], ID)
        files = set((tmp_path / "data").iterdir())
        client.copy_table([a, b], both).result()
        with pytest.raises(exceptions.Conflict):
            client.copy_table(a, both).result()
        client.delete_table(a)
        assert ids_of(client, both) == [1, 2]
        assert set((tmp_path / "data").iterdir()) == files


def test_query_results_are_paged(client, dataset, table):
    load(client, table, [{"id": i} for i in range(5)], ID)
    config = bigquery.QueryJobConfig(default_dataset=dataset)
    text = "SELECT id * 2 AS twice FROM t WHERE id > 0 ORDER BY id DESC"
    job = client.query(text, config)
    for rows in (
        job.result(page_size=3),
        client.query_and_wait(text, job_config=config, page_size=3),
    ):
        assert [[row.twice for row in page] for page in rows.pages] == [[8, 6, 4], [2]]
    assert client.get_table(job.destination).expires is not None


def test_query_into_a_table(client, table):
    load(client, table, [{"id": 1}], "id:INT64:REQUIRED")
    config = bigquery.QueryJobConfig(destination=table, write_disposition="WRITE_APPEND")
    client.query(f"SELECT id + 1 AS id FROM `{table}`", config).result()
    with pytest.raises(exceptions.BadRequest, match="field id"):
        client.query("SELECT CAST(NULL AS INT64) AS id", config).result()
    assert ids_of(client, table) == [1, 2]


def test_dry_run(client, table):
    load(client, table, [{"id": 1}], ID)
    job = client.query(f"SELECT id FROM `{table}`", bigquery.QueryJobConfig(dry_run=True))
    assert job.job_id is None
    assert [field.name for field in job.schema] == ["id"]
    assert [str(reference) for reference in job.referenced_tables] == [table]


def test_query_errors(warehouse, client, table):
    with pytest.raises(exceptions.NotFound):
        client.query(f"SELECT * FROM `{table}`").result()
    with pytest.raises(exceptions.BadRequest) as failure:
        client.query_and_wait("SELECT nothing")
    assert failure.value.errors[0]["reason"] == "invalidQuery"
    url = f"{warehouse.rest_url}/bigquery/v2/projects/test-project/queries"
    assert "legacy SQL" in warehouse.http.post(url, json.dumps({"query": "SELECT 1"})).text
