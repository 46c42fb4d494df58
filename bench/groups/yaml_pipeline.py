"""A YAML read, filter, map, combine and write, against C++, DuckDB and Beam's own YAML runner."""

import json
from pathlib import Path

from harness import Bench, BenchError, Command, Job, Table, duckdb, quote, run
from inputs import NARROW, generate
from readers import duckdb_reader
from support.peers.beam_yaml import beam_yaml_python

WORTH = "quantity * customer + 1"
# What the struct of the C++ program says.
DECLARED = {"schema": "country:STRING,customer:INT64,quantity:INT64", "ignore_unknown_values": True}
BEAM_SHARE = 10  # Beam reads a tenth of the rows


def pipeline(source: Path, target: Path, language: str, **read: object) -> Path:
    steps = {
        "ReadFromCsv": {"path": str(source), **read},
        "Filter": {"language": language, "keep": "quantity > 4"},
        "MapToFields": {"language": language, "fields": {"country": "country", "worth": WORTH}},
        "Combine": {"group_by": "country", "combine": {"worth": "sum"}},
        "WriteToCsv": {"path": str(target)},
    }
    transforms = [{"type": name, "config": config} for name, config in steps.items()]
    path = target.with_suffix(".yaml")
    path.write_text(json.dumps({"pipeline": {"type": "chain", "transforms": transforms}}, indent=1))
    return path


def query(source: Path) -> str:
    rows = duckdb_reader(NARROW, source)
    return (
        f"SELECT country, sum({WORTH})::BIGINT AS worth FROM {rows} WHERE quantity > 4 GROUP BY 1"
    )


def check(name: str, source: Path, written: str | Path) -> None:
    ordered = "SELECT country, worth FROM {} ORDER BY 1"
    expected = run(duckdb(ordered.format(f"({query(source)})"))).output
    if run(duckdb(ordered.format(f"read_csv({quote(written)})"))).output != expected:
        raise BenchError(f"{name}: the totals differ")


def beam_command() -> Command:
    flags = [
        "--runner=FnApiRunner",
        "--direct_num_workers=2",
        "--direct_running_mode=multi_processing",
    ]
    return [*beam_yaml_python(), "-m", "apache_beam.yaml.main", *flags]


def beam_seconds(bench: Bench, rows: int) -> float:
    """What Beam would take at the rate that it has after its start, from one run of two sizes."""
    seconds = []
    for size in [1000, 1000 + rows // BEAM_SHARE]:
        source, target = (
            generate(NARROW, size, "csv", bench.inputs),
            bench.scratch / f"beam{size}.csv",
        )
        file = pipeline(source, target, "python")
        seconds.append(run([*beam_command(), f"--yaml_pipeline_file={file}"]).seconds)
        check("Beam", source, f"{target}-*")
    return (seconds[1] - seconds[0]) * BEAM_SHARE


def compare(bench: Bench) -> Table:
    rows = bench.scaled(NARROW.rows)
    table = Table(
        f"A pipeline over {rows:,} rows of CSV. DuckDB's time includes starting Python.",
        ["job", "s", "CPU s", "over YAML's time"],
    )
    if not bench.wants("yaml"):
        return table
    source = generate(NARROW, rows, "csv", bench.inputs)
    out = [bench.scratch / f"{number}.csv" for number in range(5)]
    joist: list[str | Path] = [bench.programs / "joist", "run"]
    jobs: dict[str, Command] = {
        "YAML": [*joist, pipeline(source, out[0], "python", **DECLARED)],
        "YAML, inferred": [*joist, pipeline(source, out[1], "python")],
        "YAML, in SQL": [*joist, pipeline(source, out[2], "sql", **DECLARED)],
        "C++": [bench.programs / "bench_yaml_twin", "--input", source, "--output", out[3]],
        "DuckDB": duckdb(f"COPY ({query(source)}) TO {quote(out[4])}"),
    }
    runs = bench.measure(*map(Job, jobs.values(), out))
    for name, result, written in zip(jobs, runs, out, strict=True):
        check(name, source, written)
        ratio = result.seconds / runs[0].seconds
        table.add(name, f"{result.seconds:.2f}", f"{result.cpu_seconds:.2f}", f"{ratio:.2f}x")
    beam = beam_seconds(bench, rows)
    table.add("Beam YAML", f"{beam:.0f}", "", f"{beam / runs[0].seconds:.0f}x")
    return table
