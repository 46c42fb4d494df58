"""Input of many shapes, to show where a reader or the Parquet writer has a slow path."""

from dataclasses import dataclass
from functools import reduce

import rewrites
from groups.convert import HEADINGS, PEERS, Conversion, measure
from harness import Bench, Table
from inputs import (
    CREATED,
    ID,
    NARROW,
    Column,
    Shape,
    generate,
    integer,
    label,
    pick,
    real,
    sparse,
    struct,
)


def words(name: str, count: int, word: str) -> Column:
    """`word` is SQL of a number that looks random, h."""
    numbers = f"[hash(i * {count} + w) >> 1 for w in range({count})]"
    value = f"array_to_string([{word} for h in {numbers}], ' ')"
    return Column(name, "STRING", "VARCHAR", value)


def mixed(count: int) -> list[Column]:
    return [
        [integer(f"c{n}", 10 ** (1 + n % 7)), real(f"c{n}"), label(f"c{n}", 1000)][n % 3]
        for n in range(count)
    ]


ENGLISH = "to_base((h % (1 + h % 4999) * 2654435761 % 2176782336)::BIGINT, 36)"
RUSSIAN = "chr((1072 + h % 32)::INT) || 'ол' || chr((1072 + h % 31)::INT)"
CHINESE = "chr((19968 + h % 3001)::INT) || chr((19968 + h % 499)::INT)"
SPEECH = f"""'say "' || {pick("said", 100_000)} || '", then ' || {pick("then", 50)} || '" more'"""

ORDERS = Shape("narrow", 900_000, NARROW.columns)
THREE = Shape("three", 5_000_000, [ID, label("kind", 100), real("value")])
MANY = Shape("many", 30_000, [ID, *mixed(499)])
LONG = Shape("long", 7_000, [ID, words("body", 3000, ENGLISH)])
NULLS = Shape("nulls", 500_000, [ID, *(sparse(column, 19, 20) for column in mixed(99))])
LEVELS = reduce(
    lambda inner, n: struct(f"level{n}", integer(f"n{n}", 1000), label(f"s{n}", 100), inner),
    range(12),
    real("leaf"),
)
DEEP = Shape("deep", 300_000, [ID, LEVELS])
QUOTES = Shape(
    "quotes", 1_000_000, [ID, CREATED, Column("said", "STRING", "VARCHAR", SPEECH), *mixed(6)]
)
FOREIGN = Shape("foreign", 500_000, [ID, words("ru", 12, RUSSIAN), words("zh", 12, CHINESE)])


@dataclass(frozen=True)
class Case:
    name: str
    shape: Shape
    extension: str
    rewrite: rewrites.Rewrite = lambda plain: plain
    peers: tuple[str, ...] = PEERS[:2]  # pyarrow trails them in `convert`
    infers: bool = False


CASES = [
    Case("3 columns, csv", THREE, "csv"),
    Case("3 columns, jsonl", THREE, "jsonl"),
    Case("500 columns, csv", MANY, "csv"),
    Case("500 columns, jsonl", MANY, "jsonl"),
    Case("20 kB strings, csv", LONG, "csv"),
    Case("95% NULL, csv", NULLS, "csv"),
    Case("95% absent, jsonl", NULLS, "jsonl", rewrites.without_nulls),
    Case("12 levels, jsonl", DEEP, "jsonl", peers=("DuckDB",)),  # Polars takes 15 times as long
    Case("shuffled keys, jsonl", ORDERS, "jsonl", rewrites.shuffled),
    Case("all quoted, csv", QUOTES, "csv", rewrites.all_quoted),
    Case("non-ASCII, csv", FOREIGN, "csv"),
    Case("escaped non-ASCII, jsonl", FOREIGN, "jsonl", rewrites.escaped),
    Case("10,000 files, csv", ORDERS, "csv", rewrites.small_files),
    Case("one gzip file, csv", ORDERS, "csv", rewrites.gzipped),
    Case("no schema, csv", ORDERS, "csv", infers=True),
    Case("no schema, jsonl", THREE, "jsonl", infers=True),
    Case("one array, json", ORDERS, "jsonl", rewrites.one_array),
    Case("xml", ORDERS, "csv", rewrites.xml, peers=()),
    Case("avro", ORDERS, "csv", rewrites.avro, peers=("Polars",)),
    Case("parquet", ORDERS, "csv", rewrites.parquet),
]


def compare(bench: Bench) -> Table:
    table = Table("Other shapes to Parquet, against the fastest peer that reads them.", HEADINGS)
    for case in CASES:
        if bench.wants(case.name):
            plain = generate(
                case.shape, bench.scaled(case.shape.rows), case.extension, bench.inputs
            )
            job = Conversion(case.shape, case.rewrite(plain), plain, case.peers, case.infers)
            table.add(*measure(bench, case.name, job))
    return table
