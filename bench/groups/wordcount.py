"""The WordCount example against DuckDB's `unnest` and GROUP BY, from one file to another."""

from pathlib import Path

from harness import Bench, BenchError, Job, Table, duckdb, quote, run
from inputs import Column, Shape, generate

WORDS_IN_LINE = 12
VOCABULARY = 300_000


def text(lines: int) -> Shape:
    """Words whose frequencies follow Zipf's law, and of which the common ones are short.

    Only spaces part them, so that DuckDB can use its fastest split and get the same words.
    """
    rank = f"floor(pow({VOCABULARY}, hash(i * {WORDS_IN_LINE} + w) / pow(2, 64)))::BIGINT"
    word = "left(hex(hash(r)), 2 + (log2(r) / 3)::INT + (r % 3)::INT)"
    words = f"[{word} for r in [{rank} for w in range({WORDS_IN_LINE})]]"
    line = f"translate(array_to_string({words}, ' '), '0123456789ABCDEF', 'etaoinshrdlucmwy')"
    return Shape("words", lines, [Column("line", "STRING", "VARCHAR", line)])


def lines_of(path: Path) -> str:
    options = "header = false, auto_detect = false, delim = '\t', quote = '', escape = ''"
    return f"read_csv({quote(path)}, columns = {{line: 'VARCHAR'}}, {options})"


def duckdb_count(source: Path, target: Path) -> Job:
    words = f"SELECT unnest(string_split(line, ' ')) AS word FROM {lines_of(source)}"
    counts = f"SELECT word || ': ' || count(*) FROM ({words}) GROUP BY word"
    return Job(duckdb(f"COPY ({counts}) TO {quote(target)} (FORMAT csv, HEADER false)"), target)


def compare(bench: Bench) -> Table:
    table = Table(
        "WordCount. DuckDB's time includes starting Python, as the small input shows.",
        ["input", "words", "MB", "Joist s", "DuckDB s", "ratio", "CPU ratio"],
    )
    outputs = [bench.scratch / "joist.txt", bench.scratch / "duckdb.txt"]
    for job, lines in [("small", 1000), ("large", bench.scaled(3_000_000))]:
        if not bench.wants(job):
            continue
        path = generate(text(lines), lines, "csv", bench.inputs)
        wordcount = bench.programs / "wordcount"
        ours, theirs = bench.measure(
            Job([wordcount, "--input", path, "--output", outputs[0]], outputs[0]),
            duckdb_count(path, outputs[1]),
        )
        digests = {
            run(duckdb(f"SELECT count(*), sum(hash(line)) FROM {lines_of(output)}")).output
            for output in outputs
        }
        if len(digests) > 1:
            raise BenchError(f"{job}: the counts differ")
        table.add(
            job,
            f"{lines * WORDS_IN_LINE:,}",
            f"{path.stat().st_size / 1e6:,.1f}",
            f"{ours.seconds:.3f}",
            f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}x",
            f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x",
        )
    return table
