import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.warehouse import PROJECT, serve


@dataclass
class Table:
    """One table, through the command line."""

    joist: object
    folder: Path
    name: str
    flags: list
    write_flags: list

    def load(self, text, *flags, file="in.csv", status=0):
        (self.folder / file).write_text(text)
        return self.run("load", file, self.name, *self.write_flags, *flags, status=status)

    def run(self, *words, status=0):
        return self.joist(*words, *self.flags, status=status)

    def rows(self):
        lines = self.run("export", self.name, "-").stdout.split("\n")[:-1]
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
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("served")) as warehouse:
        yield warehouse


@pytest.fixture
def local(joist, tmp_path):
    return Table(joist, tmp_path, "local:shop.t", [], [])


@pytest.fixture
def remote(joist, tmp_path, server):
    """A table of `joist warehouse serve`, standing for BigQuery. No other may be left there."""
    dataset = f"{PROJECT}.{tmp_path.name}"
    server.client.create_dataset(dataset)
    flags = ["--bigquery_endpoint", server.rest_url]
    flags += ["--bigquery_storage_endpoint", server.grpc_address]
    yield Table(joist, tmp_path, f"{dataset}.t", flags, [])
    assert {table.table_id for table in server.client.list_tables(dataset)} <= {"t"}


@pytest.fixture(params=["files", "uploads", "streams"])
def table(request):
    """A table for each way that rows are staged."""
    table = request.getfixturevalue("local" if request.param == "files" else "remote")
    table.write_flags = ["--method", "storage_write_api"] if request.param == "streams" else []
    return table
