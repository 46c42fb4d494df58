import json

import pytest

from support.yaml_steps import printed, step


@pytest.fixture
def table_rows(joist):
    """The rows of a local table, by `key` or their first column. One that is not there has none."""

    def rows(name="local:shop.t", key=None):
        result = joist("export", name, "-", status=None)
        assert result.returncode == 0 or "not found" in result.stderr.lower(), result.stderr
        return printed(result, key=lambda row: row[key or next(iter(row))])

    return rows


@pytest.fixture
def read_all(run_yaml, tmp_path):
    """Runs a bounded source, and returns its rows and its failed rows."""

    def read(source, flags=()):
        source["config"]["error_handling"] = {"output": "bad"}
        result = run_yaml(
            source | {"name": "Read"},
            step("WriteToJson", path="-") | {"name": "Good", "input": "Read"},
            step("WriteToJson", path="bad.jsonl") | {"name": "Bad", "input": "Read.bad"},
            kind="composite",
            flags=flags,
        )
        failed = map(json.loads, (tmp_path / "bad.jsonl").read_text().splitlines())
        rows = printed(result, key=lambda row: row.get("id", 0))
        return rows, sorted(failed, key=lambda row: row["source"])

    return read
