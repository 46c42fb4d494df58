"""The peak memory of `joist load`, which must not grow with its input."""

import json

from groups.load import TABLE, joist, joist_load
from harness import Bench, BenchError, Table, run
from inputs import SHAPES, generate


def compare(bench: Bench) -> Table:
    table = Table(
        "Peak memory of loading one file, and ten like it.",
        ["input", "rows", "MB at 1x", "MB at 10x"],
    )
    for shape in SHAPES:
        for extension in shape.formats:
            if not bench.wants(job := f"{shape.name} {extension}"):
                continue
            rows = bench.scaled(shape.rows)
            path = generate(shape, rows, extension, bench.inputs)
            links = [bench.scratch / f"{shape.name}-{n}.{extension}" for n in range(10)]
            for link in links:
                link.hardlink_to(path)
            peaks = []
            for copies in (1, 10):
                (result,) = bench.measure(joist_load(bench, shape, *links[:copies]))
                shown = json.loads(run(joist(bench, "show", TABLE, "--format", "json")).output)
                if int(shown["numRows"]) != rows * copies:
                    raise BenchError(f"{job}: {shown['numRows']} of {rows * copies} rows loaded")
                peaks.append(f"{result.peak_megabytes:.0f}")
            table.add(job, f"{rows:,}", *peaks)
    return table
