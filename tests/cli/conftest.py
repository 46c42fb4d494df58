import json
import os
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
from google.cloud import bigquery

from support.warehouse import PROJECT, serve

# PROJECT/BUCKET. It aims `remote` and `temp_location` at Google, with the default credentials.
GOOGLE = os.environ.get("JOIST_TEST_GOOGLE")


def pytest_collection_modifyitems(config, items):
    """A test that tampers with its own server, or looks inside it, cannot be aimed at Google."""
    tied = [item for item in items if GOOGLE and {"server", "bucket"} & set(item.fixturenames)]
    config.hook.pytest_deselected(items=tied)
    items[:] = [item for item in items if item not in tied]


@dataclass
class Table:
    """One table, through the command line."""

    joist: object
    folder: Path
    name: str
    flags: list
    write_flags: list
    client: bigquery.Client | None = None

    @property
    def project_flags(self):
        """Has queries run in the table's project."""
        return ["--project", self.name.replace(":", ".").split(".")[0]]

    def load(self, text, *flags, file="in.csv", status=0):
        (self.folder / file).write_text(text)
        return self.run("load", file, self.name, *self.write_flags, *flags, status=status)

    def load_json(self, rows, *flags, status=0):
        """As JSON lines. A row that is text is its line."""
        lines = "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)
        return self.load(lines, *flags, file="in.jsonl", status=status)

    def failed_rows(self):
        """Those of the last load with the flags FAILED."""
        return [json.loads(line) for line in (self.folder / "bad.jsonl").read_text().splitlines()]

    def run(self, *words, status=0):
        return self.joist(*words, *self.flags, status=status)

    def rows(self, *flags):
        lines = self.run("export", self.name, "-", *flags).stdout.split("\n")[:-1]
        return sorted(map(json.loads, lines), key=lambda row: next(iter(row.values())))

    def ids(self):
        return [row["id"] for row in self.rows()]

    def resource(self):
        return json.loads(self.run("show", self.name, "--format", "json").stdout)

    def columns(self):
        fields = self.resource()["schema"]["fields"]
        return ",".join(f"{f['name']}:{f['type']}:{f.get('mode', 'NULLABLE')}" for f in fields)

    def is_absent(self):
        return "not found" in self.run("show", self.name, status=1).stderr.lower()


@pytest.fixture(scope="session")
def server(tmp_path_factory, gcs):
    with serve(tmp_path_factory.mktemp("served"), "--gcs_endpoint", gcs) as warehouse:
        yield warehouse


@pytest.fixture
def local(joist, tmp_path):
    return Table(joist, tmp_path, "local:shop.t", [], [])


@pytest.fixture
def remote(joist, tmp_path, request):
    """A table of `joist warehouse serve`, standing for BigQuery. No other may be left there."""
    if GOOGLE:
        project, flags = GOOGLE.split("/")[0], []
        client = bigquery.Client(project)
    else:
        server = request.getfixturevalue("server")
        project, client = PROJECT, server.client
        flags = ["--bigquery_endpoint", server.rest_url]
        flags += ["--bigquery_storage_endpoint", server.grpc_address]
    dataset = f"{project}.joist_test_{uuid.uuid4().hex}"
    client.create_dataset(dataset)
    yield Table(joist, tmp_path, f"{dataset}.t", flags, [], client)
    left = {table.table_id for table in client.list_tables(dataset)}
    if GOOGLE:
        client.delete_dataset(dataset, delete_contents=True)
    assert left <= {"t"}


@pytest.fixture
def temp_location(request):
    """The flags of a folder in a bucket that `remote` reaches. No file may be left there."""
    if GOOGLE:
        yield ["--temp_location", f"gs://{GOOGLE.split('/')[1]}/joist_test"]
        return
    bucket = request.getfixturevalue("bucket")
    yield ["--temp_location", bucket.url("tmp"), "--gcs_endpoint", bucket.endpoint]
    assert bucket.names() == []


@pytest.fixture(params=["files", "uploads", "bucket", "streams"])
def table(request):
    """A table for each way that rows are staged."""
    table = request.getfixturevalue("local" if request.param == "files" else "remote")
    table.write_flags = ["--method", "storage_write_api"] if request.param == "streams" else []
    if request.param == "bucket":
        table.write_flags = request.getfixturevalue("temp_location")
    return table
