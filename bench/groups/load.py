"""`joist load` against DuckDB loading a table of its own on disk, both given the schema."""

import json
from pathlib import Path

import rewrites
from harness import Bench, BenchError, Job, Run, Table, duckdb, quote, run
from inputs import NARROW, SHAPES, Shape, generate
from readers import digest, duckdb_reader

TABLE = "local:bench.loaded"
HEADINGS = ["rows", "MB", "Joist s", "DuckDB s", "ratio", "CPU ratio", "Joist peak MB"]


def joist(bench: Bench, *arguments: str | Path) -> list[str | Path]:
    return [bench.programs / "joist", *arguments, "--warehouse", bench.scratch / "warehouse"]


def joist_load(bench: Bench, shape: Shape, *paths: Path) -> Job:
    command = joist(bench, "load", *paths, TABLE, "--schema", shape.schema)
    return Job(command, bench.scratch / "warehouse")


def schema_json(bench: Bench, shape: Shape) -> str:
    """The shape's schema as BigQuery spells it."""
    table = f"local:schemas.{shape.name}"
    path = generate(shape, 1, "jsonl", bench.inputs)
    run(joist(bench, "load", path, table, "--schema", shape.schema))
    resource = json.loads(run(joist(bench, "show", table, "--format", "json")).output)
    return json.dumps(resource["schema"])


def check(bench: Bench, shape: Shape, rows: int, database: Path) -> None:
    """Both tables must have all the rows, and the same values."""
    exported = bench.scratch / "exported.parquet"
    run(joist(bench, "export", TABLE, exported))
    ours, theirs = digest(shape, quote(exported)), digest(shape, "loaded", database)
    if ours != theirs or not ours.startswith(f"[({rows},"):
        raise BenchError(f"{shape.name}: of {rows} rows, Joist has {ours} and DuckDB has {theirs}")


def cells(rows: int, path: Path, ours: Run, theirs: Run) -> list[str]:
    """A row under HEADINGS."""
    return [
        f"{rows:,}",
        f"{path.stat().st_size / 1e6:,.1f}",
        f"{ours.seconds:.2f}",
        f"{theirs.seconds:.2f}",
        f"{theirs.seconds / ours.seconds:.1f}x",
        f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x",
        f"{ours.peak_megabytes:.0f}",
    ]


def compare(bench: Bench) -> Table:
    table = Table(
        "Loading a file. DuckDB's time includes starting Python, as its smallest load shows.",
        ["input", *HEADINGS],
    )
    cases = [(shape.name, shape, bench.scaled(shape.rows)) for shape in SHAPES]
    for name, shape, rows in [("small", NARROW, 1000), *cases]:
        for extension in shape.formats:
            if not bench.wants(job := f"{name} {extension}"):
                continue
            path = generate(shape, rows, extension, bench.inputs)
            database = bench.scratch / "peer.duckdb"
            peer = duckdb(f"CREATE TABLE loaded AS FROM {duckdb_reader(shape, path)}", database)
            ours, theirs = bench.measure(joist_load(bench, shape, path), Job(peer, database))
            check(bench, shape, rows, database)
            table.add(job, *cells(rows, path, ours, theirs))
    return table


def compare_bad_rows(bench: Bench) -> Table:
    table = Table(
        "Loading CSV of which a tenth of the rows is bad. Both write those to a file.",
        HEADINGS,
    )
    if not bench.wants("bad rows"):
        return table
    rows = bench.scaled(900_000)
    bad = len(range(0, rows, rewrites.BAD_EVERY))
    path = rewrites.spoiled(generate(NARROW, rows, "csv", bench.inputs))
    failed = [bench.scratch / "ours.jsonl", bench.scratch / "theirs.jsonl"]
    load, database = joist_load(bench, NARROW, path), bench.scratch / "peer.duckdb"
    sql = (
        f"CREATE TABLE loaded AS FROM {duckdb_reader(NARROW, path, ', store_rejects = true')};"
        f"COPY reject_errors TO {quote(failed[1])}"
    )
    ours, theirs = bench.measure(
        Job([*load.command, "--failed_rows", failed[0]], load.output),
        Job(duckdb(sql, database), database),
    )
    check(bench, NARROW, rows - bad, database)
    for file in failed:
        with file.open() as lines:
            if (count := sum("perhaps" in line for line in lines)) != bad:
                raise BenchError(f"{file.name} has {count} of the {bad} bad rows")
    table.add(*cells(rows, path, ours, theirs))
    return table
