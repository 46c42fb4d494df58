"""A count in sliding windows, against the same job on the same events in Flink's own API."""

from digest import require_same
from flink import GENERATORS, event_count, time_peer
from harness import Bench, Job, Table


def compare(bench: Bench) -> Table:
    table = Table(
        "5,000 keys in 10 s windows every 2 s. Flink is timed warm, first event to last result.",
        ["events", "results", "Joist s", "Flink s", "ratio"],
    )
    if bench.wants(job := "sliding count"):
        events = event_count(bench, 10_000_000)
        program = bench.programs / "bench_sliding_count"
        (ours,) = bench.measure(Job([program, f"--events={events}", f"--generators={GENERATORS}"]))
        (theirs,) = time_peer(bench, "SlidingCount", events)
        table.add(
            f"{events:,}",
            f"{require_same(job, ours.output, theirs.digest):,}",
            f"{ours.seconds:.3f}",
            f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.0f}x",
        )
    return table
