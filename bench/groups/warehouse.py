"""The served warehouse against local-bigquery, each through Google's Python clients."""

import re
import sys
from pathlib import Path

from harness import Bench, BenchError, Table, run, serving
from inputs import NARROW, generate
from support.peers.bigquery_emulator import local_bigquery

CLIENT = Path(__file__).parents[1] / "warehouse_client.py"
NO_BUCKETS = "http://127.0.0.1:1"


def measure(bench: Bench, servers: list[tuple[str, str]], *job: str) -> tuple[list[float], str]:
    """The median time on each server, and the result, on which they must agree."""
    times: list[list[float]] = [[] for _ in servers]
    results = set()
    for _ in range(bench.runs):
        for server, seconds in zip(servers, times, strict=True):
            took, result = run([sys.executable, CLIENT, *server, *job]).output.split(maxsplit=1)
            seconds.append(float(took))
            results.add(result.strip())
    if len(results) != 1:
        raise BenchError(f"{job[0]}: the results differ: {results}")
    return [sorted(seconds)[len(seconds) // 2] for seconds in times], results.pop()


def compare(bench: Bench) -> Table:
    table = Table(
        "Through Google's Python clients, from the call to its result.",
        ["job", "rows", "Joist s", "local-bigquery s", "ratio"],
    )
    rows = bench.scaled(NARROW.rows)
    path = generate(NARROW, rows, "csv", bench.inputs)
    serve = [str(bench.programs / "joist"), "warehouse", "serve", "--port=0", "--grpc_port=0"]
    with (
        serving([*serve, "--warehouse", bench.scratch / "warehouse"]) as ours,
        local_bigquery(bench.scratch, NO_BUCKETS) as theirs,
    ):
        if bench.wants("load and read"):
            for job in (["load", "orders", str(path), NARROW.schema], ["read", "orders"]):
                (joist, peer), result = measure(bench, [ours, theirs], *job)
                if re.findall(r"\d+", result)[0] != str(rows):
                    raise BenchError(f"{job[0]}: expected {rows} rows, and found {result}")
                table.add(
                    job[0], f"{rows:,}", f"{joist:.2f}", f"{peer:.2f}", f"{peer / joist:.1f}x"
                )
        for size in (100, 1000):
            if bench.wants(name := f"99th percentile of appends of {size} rows"):
                (wait,), result = measure(bench, [ours], "stream", "events", str(size))
                if result != "500000":
                    raise BenchError(f"{name}: expected 500000 rows, and found {result}")
                table.add(name, "500,000", f"{wait:.3f}", "", "")
    return table
