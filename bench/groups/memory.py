"""The peak memory of `joist load`, which must not grow with its input."""

import json

from groups.load import TABLE, joist, joist_load
from harness import Bench, BenchError, Table, run
from inputs import SHAPES, generate


def compare(bench: Bench) -> Table:
    table = Table("Peak memory of a load.", ["input", "rows", "MB at 1x", "MB at 10x"])
    for shape in SHAPES:
        for extension in shape.formats:
            if not bench.wants(job := f"{shape.name} {extension}"):
                continue
            tenth = bench.scaled(shape.rows // 10)
            peaks = []
            for rows in (tenth, 10 * tenth):
                path = generate(shape, rows, extension, bench.inputs)
                (result,) = bench.measure(joist_load(bench, shape, path))
                shown = json.loads(run(joist(bench, "show", TABLE, "--format", "json")).output)
                if int(shown["numRows"]) != rows:
                    raise BenchError(f"{job}: {shown['numRows']} of {rows} rows were loaded")
                peaks.append(f"{result.peak_megabytes:.0f}")
            table.add(job, f"{tenth:,} and {10 * tenth:,}", *peaks)
    return table
