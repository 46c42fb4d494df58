"""The flights of nycflights13, loaded with no schema, against DuckDB's reading of the same file."""

import subprocess

import duckdb
import pytest

from support.paths import BIN
from support.peers.flights import flights_csv
from support.waiting import PATIENCE

SUMMARY = """SELECT carrier, origin, COUNT(*) AS n, COUNT(tailnum) AS known, SUM(arr_delay) AS late,
    MAX(time_hour) AS time_hour FROM {} GROUP BY carrier, origin ORDER BY carrier, origin"""


@pytest.fixture(scope="module")
def duck():
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        source = "read_csv(?, nullstr = 'NA', sample_size = -1)"
        connection.execute(f"CREATE TABLE flights AS FROM {source}", [str(flights_csv())])
        yield connection


def assert_same(duck, actual, expected="FROM flights"):
    assert duck.sql(actual).types == duck.sql(expected).types
    assert duck.sql(f"SELECT count(*) FROM ({actual})").fetchall() == [(336_776,)]
    assert duck.sql(f"({actual}) EXCEPT ALL ({expected}) LIMIT 3").fetchall() == []


@pytest.mark.parametrize("method", ["FILE_LOADS", "STORAGE_WRITE_API"])
def test_every_value_agrees_with_duckdb(local, duck, method):
    folder = local.folder
    result = local.run("load", flights_csv(), local.name, "--null_marker", "NA", "--method", method)
    assert "336,776 rows read, 336,776 written, 0 failed" in result.stderr

    exported = "FROM read_csv('{}', types = {{'time_hour': 'TIMESTAMPTZ'}})"
    local.run("export", local.name, "out.csv")
    assert_same(duck, exported.format(folder / "out.csv"))
    local.run("export", local.name, "out.parquet")
    assert_same(duck, f"FROM '{folder / 'out.parquet'}'")

    everything = local.run("query", "SELECT * FROM local.shop.t", "--format", "csv")
    (folder / "query.csv").write_text(everything.stdout)
    assert_same(duck, exported.format(folder / "query.csv"))
    summary = local.run("query", SUMMARY.format("local.shop.t"), "--format", "csv")
    (folder / "summary.csv").write_text(summary.stdout)
    expected = duck.sql(SUMMARY.format("flights")).fetchall()
    assert duck.sql(exported.format(folder / "summary.csv")).fetchall() == expected

    program = [BIN / "read_flights", "--table", local.name, "--output", "typed.csv"]
    subprocess.run(program, cwd=folder, check=True, timeout=PATIENCE)
    assert_same(
        duck,
        f"FROM read_csv('{folder / 'typed.csv'}', header = false)",
        "SELECT * REPLACE (epoch_us(time_hour) AS time_hour) FROM flights",
    )
