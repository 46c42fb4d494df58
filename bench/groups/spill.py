"""A GroupByKey of 5 GB under a memory limit, against the same in memory."""

from digest import duckdb_digest, require_same, scramble
from harness import Bench, Job, Table, run

RECORD_BYTES = 200


def compare(bench: Bench) -> Table:
    table = Table(
        "GroupByKey in memory, and under --memory_limit 256MB.",
        ["keys", "GB", "in memory s", "peak MB", "limited s", "peak MB", "slowdown"],
    )
    records = bench.scaled(25_000_000)
    for job, keys in [("many keys", 1_000_000), ("one key", 1)]:
        if not bench.wants(job):
            continue
        command = [str(bench.programs / "bench_spill"), f"--records={records}", f"--keys={keys}"]
        free, limited = bench.measure(
            Job([*command, "--memory_limit=1000GB"]), Job([*command, "--memory_limit=256MB"])
        )
        query = (
            f"SELECT {scramble('id')} % {keys} AS key, sum(id + ascii('a') + id % 26) "
            f"FROM range({records}) AS _(id) GROUP BY key"
        )
        expected = run(duckdb_digest(query)).output
        require_same(f"{job}, in memory", free.output, expected)
        require_same(f"{job}, limited", limited.output, expected)
        table.add(
            f"{keys:,}",
            f"{records * RECORD_BYTES / 1e9:.1f}",
            f"{free.seconds:.2f}",
            f"{free.peak_megabytes:.0f}",
            f"{limited.seconds:.2f}",
            f"{limited.peak_megabytes:.0f}",
            f"{limited.seconds / free.seconds:.1f}x",
        )
    return table
