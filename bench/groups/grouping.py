"""Grouping, joining and combining structs from Parquet files, against DuckDB."""

from digest import duckdb_digest, require_same
from harness import Bench, Job, Table, quote
from inputs import ID, Shape, generate, integer, label

ORDER_WORTH = "o.quantity * o.price + strlen(o.country)"
CUSTOMER_WORTH = "c.discount + strlen(c.segment)"

TABLES = "orders AS (FROM {orders}), customers AS (FROM {customers})"


def grouped(rows: str) -> str:
    """Brings each key's rows together before it sums them, as a grouping does.

    A window is DuckDB's fastest way to do that: list() takes several times as long. A plain
    GROUP BY keeps no rows, and is the peer of Combine.
    """
    return f"""SELECT id, sum(worth) OVER same FROM ({rows}) AS _(id, worth)
               WINDOW same AS (PARTITION BY id) QUALIFY row_number() OVER same = 1"""


ORDERS = f"SELECT customer, {ORDER_WORTH} FROM orders o"
QUERIES = {
    "GroupByKey": grouped(ORDERS),
    "CoGroupByKey": grouped(f"{ORDERS} UNION ALL SELECT id, {CUSTOMER_WORTH} FROM customers c"),
    "InnerJoin": f"""
        SELECT c.id, {ORDER_WORTH} + {CUSTOMER_WORTH}
        FROM orders o JOIN customers c ON o.customer = c.id""",
    "Combine": f"""
        SELECT customer, count(*) + sum({ORDER_WORTH}) + max(price)
        FROM orders o GROUP BY customer""",
}


def compare(bench: Bench) -> Table:
    orders, customers = bench.scaled(20_000_000), bench.scaled(4_000_000)
    table = Table(
        f"{orders:,} orders of {customers:,} customers. DuckDB's time includes starting Python.",
        ["job", "results", "Joist s", "DuckDB s", "ratio", "Joist peak MB", "DuckDB peak MB"],
    )
    order = [integer("customer", customers), integer("quantity", 20), integer("price", 100_000)]
    shapes = [
        Shape("orders", orders, [*order, label("country", 40)]),
        Shape("customers", customers, [ID, integer("discount", 50), label("segment", 8)]),
    ]
    for job, query in QUERIES.items():
        if not bench.wants(job):
            continue
        paths = {s.name: generate(s, s.rows, "parquet", bench.inputs) for s in shapes}
        flags = [f"--{name}={path}" for name, path in paths.items()]
        tables = TABLES.format_map({name: quote(path) for name, path in paths.items()})
        ours, theirs = bench.measure(
            Job([bench.programs / "bench_grouping", f"--job={job}", *flags]),
            Job(duckdb_digest(f"WITH {tables} {query}")),
        )
        table.add(
            job,
            f"{require_same(job, ours.output, theirs.output):,}",
            f"{ours.seconds:.2f}",
            f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}x",
            f"{ours.peak_megabytes:.0f}",
            f"{theirs.peak_megabytes:.0f}",
        )
    return table
