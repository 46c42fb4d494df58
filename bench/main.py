"""Runs groups of benchmark jobs. To add one, write a module in groups/ and list it in GROUPS."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from groups import (
    aggregate,
    checkpoints,
    cluster,
    convert,
    export,
    grouping,
    kafka,
    load,
    memory,
    nexmark,
    scaling,
    shapes,
    sliding,
    spill,
    storage_read,
    storage_write,
    warehouse,
    wordcount,
    yaml_pipeline,
)
from harness import Bench, BenchError, Table
from support.processes import NO_METADATA_SERVER

GROUPS: dict[str, Callable[[Bench], Table]] = {
    "load": load.compare,
    "memory": memory.compare,
    "convert": convert.compare,
    "shapes": shapes.compare,
    "bad_rows": load.compare_bad_rows,
    "warehouse": warehouse.compare,
    "storage_write": storage_write.compare,
    "storage_conditions": storage_write.compare_conditions,
    "storage_read": storage_read.compare,
    "wordcount": wordcount.compare,
    "yaml": yaml_pipeline.compare,
    "aggregate": aggregate.compare,
    "export": export.compare,
    "grouping": grouping.compare,
    "spill": spill.compare,
    "sliding": sliding.compare,
    "nexmark": nexmark.compare,
    "scaling": scaling.compare,
    "cluster": cluster.compare,
    "kafka": kafka.compare,
    "kafka_latency": kafka.measure_latency,
    "checkpoints": checkpoints.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Times Joist and its peers.")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--only", default="", help="run the jobs whose names contain this")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of large input")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is reported")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the generated input")
    parser.add_argument(
        "--programs",
        type=Path,
        default=Path(__file__).resolve().parent.parent / "build/release/bin",
        help="the folder of Joist's programs",
    )
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    if args.runs < 1 or args.scale <= 0:
        parser.error("--runs and --scale must be positive")

    os.environ.update(NO_METADATA_SERVER)
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Whole processes on {len(os.sched_getaffinity(0))} cores, median of {args.runs} runs.")
    for name in args.groups or GROUPS:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            bench = Bench(args.programs, folder, Path(scratch), args.only, args.scale, args.runs)
            print(f"\n{GROUPS[name](bench)}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"bench: {error}")
