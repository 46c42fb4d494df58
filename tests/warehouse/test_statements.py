"""DDL, DML, views and parameters, through Google's client."""

import datetime
import decimal
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.api_core.exceptions import BadRequest, Conflict, GoogleAPICallError, NotFound
from google.cloud import bigquery
from google.cloud.bigquery import ArrayQueryParameter as Array
from google.cloud.bigquery import ScalarQueryParameter as Scalar
from google.cloud.bigquery import StructQueryParameter as Struct

from support.waiting import PATIENCE
from support.warehouse import PROJECT


@pytest.fixture
def run(client, dataset):
    def run_job(sql, *parameters, **options):
        config = bigquery.QueryJobConfig(
            default_dataset=dataset, query_parameters=parameters, **options
        )
        job = client.query(sql, config, job_retry=None)
        job.result(timeout=PATIENCE)
        return job

    return run_job


@pytest.fixture
def rows(run):
    return lambda *query: [tuple(row.values()) for row in run(*query).result()]


def counts(job):
    stats = job.dml_stats
    found = stats.inserted_row_count, stats.updated_row_count, stats.deleted_row_count
    assert job.num_dml_affected_rows == sum(found)
    assert job.destination is None
    return found


def test_create_table_says_all_that_the_resource_does(run, client, table):
    job = run("""
        CREATE TABLE t (
          id INT64 NOT NULL OPTIONS (description = 'the key'),
          price NUMERIC(6, 2) DEFAULT 1.5,
          code STRING(3),
          seen TIMESTAMP,
          items ARRAY<STRUCT<sku STRING NOT NULL, tags ARRAY<STRING>>>,
          PRIMARY KEY (id) NOT ENFORCED)
        PARTITION BY TIMESTAMP_TRUNC(seen, MONTH) CLUSTER BY code, id
        OPTIONS (description = "orders", labels = [("team", "data")], partition_expiration_days = 2,
                 expiration_timestamp = '2999-01-01')""")
    assert (job.statement_type, job.ddl_operation_performed) == ("CREATE_TABLE", "CREATE")
    made = client.get_table(job.ddl_target_table)
    assert str(made.reference) == table
    key, price, code, _, items = made.schema
    assert (key.mode, key.description, code.max_length) == ("REQUIRED", "the key", 3)
    assert (price.precision, price.scale, price.default_value_expression) == (6, 2, "1.5")
    assert [it.mode for it in (items, *items.fields)] == ["REPEATED", "REQUIRED", "REPEATED"]
    assert made.time_partitioning == bigquery.TimePartitioning("MONTH", "seen", 172_800_000)
    assert (made.clustering_fields, made.table_constraints.primary_key.columns) == (
        ["code", "id"],
        ["id"],
    )
    assert (made.description, made.labels, made.expires.year) == ("orders", {"team": "data"}, 2999)


def test_create_replace_skip_and_drop(run, rows):
    def done(sql):
        return run(sql).ddl_operation_performed

    assert done("CREATE TABLE t AS SELECT 1 AS n") == "CREATE"
    with pytest.raises(Conflict):
        run("CREATE TABLE t (n INT64)")
    assert done("CREATE TABLE IF NOT EXISTS t AS SELECT 1 / 0 AS n") == "SKIP"
    with pytest.raises(BadRequest, match="division by zero"):
        run("CREATE OR REPLACE TABLE t AS SELECT n / 0 AS n FROM t")
    assert (
        done("CREATE OR REPLACE TABLE t (x FLOAT64, d DATE) AS SELECT n + 1, '2024-01-02' FROM t")
        == "REPLACE"
    )
    assert rows("SELECT x, d FROM t") == [(2.0, datetime.date(2024, 1, 2))]
    assert run("TRUNCATE TABLE t").num_dml_affected_rows == 1
    assert rows("SELECT * FROM t") == []
    assert [done("DROP TABLE IF EXISTS t") for _ in range(2)] == ["DROP", "SKIP"]
    with pytest.raises(NotFound):
        run("DROP TABLE t")


def test_schemas(run, client, dataset):
    name = f"{dataset}_more"
    run(f"CREATE SCHEMA `{name}` OPTIONS (description = 'more', default_table_expiration_days = 1)")
    assert client.get_dataset(name).default_table_expiration_ms == 86_400_000
    run(f"CREATE SCHEMA IF NOT EXISTS {name}; CREATE TABLE {name}.t (n INT64)")
    with pytest.raises(BadRequest, match="still in use"):
        run(f"DROP SCHEMA {name}")
    run(f"DROP SCHEMA {name} CASCADE")
    with pytest.raises(NotFound):
        client.get_dataset(name)


def test_views_follow_their_tables(run, rows, client, dataset, table):
    run(f"""CREATE TABLE t AS SELECT n FROM UNNEST([1, 2, 3]) AS n;
            CREATE VIEW odd AS SELECT n FROM `{table}` WHERE MOD(n, 2) = 1 -- odd ones
            ;
            CREATE VIEW total AS (SELECT SUM(n) AS s FROM `{dataset}.odd`);
            INSERT t VALUES (5);""")
    assert rows("WITH t AS (SELECT 0 AS n) SELECT s FROM total") == [(9,)]
    assert client.get_table(f"{dataset}.total").table_type == "VIEW"
    for sql, message in [
        ("CREATE VIEW v AS SELECT * FROM t", "must be qualified"),
        ("DELETE odd WHERE TRUE", "not supported over view"),
        ("DROP TABLE odd", "currently a VIEW"),
        (
            f"CREATE OR REPLACE VIEW odd AS SELECT s n FROM `{dataset}.total`; SELECT * FROM odd",
            "read each other",
        ),
    ]:
        with pytest.raises(BadRequest, match=message):
            run(sql)
    assert run("DROP VIEW odd").statement_type == "DROP_VIEW"


def test_insert_coerces_and_fills_defaults(run, rows):
    run("""CREATE TABLE t (id INT64 NOT NULL, day DATE, big BIGNUMERIC, doc JSON,
           place STRUCT<x FLOAT64, tags ARRAY<STRING>>, note STRING(4) DEFAULT 'none')""")
    job = run("""INSERT INTO t VALUES (1, '2024-02-29', 0.1, JSON '{"a": 1}', (1, []), DEFAULT),
                 ((SELECT 2), NULL, NULL, NULL, STRUCT(NULL AS y, ['a']), NULL)""")
    assert counts(job) == (2, 0, 0)
    assert counts(run("INSERT t (day, id) SELECT '2000-01-01', MAX(id) + 1 FROM t")) == (1, 0, 0)
    assert rows("SELECT * FROM t ORDER BY id") == [
        (
            1,
            datetime.date(2024, 2, 29),
            decimal.Decimal("0.1"),
            {"a": 1},
            {"x": 1.0, "tags": []},
            "none",
        ),
        (2, None, None, None, {"x": None, "tags": ["a"]}, None),
        (3, datetime.date(2000, 1, 1), None, None, None, "none"),
    ]


def test_update_and_delete(run, rows):
    run("""CREATE TABLE t AS SELECT n AS a, -n AS b, STRUCT(n AS x, STRUCT(0 AS z) AS y) AS s
           FROM UNNEST([1, 2, 3, NULL]) n;
           CREATE TABLE u AS SELECT 3 AS a, 30 AS c""")
    assert counts(run("UPDATE t SET a = b, b = a, s.y.z = 7, s.x = 8 WHERE a < 2")) == (0, 1, 0)
    assert counts(run("UPDATE t v SET v.b = c FROM u JOIN u w USING (a, c) WHERE v.a = u.a")) == (
        0,
        1,
        0,
    )
    assert counts(run("DELETE FROM t WHERE a NOT IN (SELECT a FROM u) AND a > 0")) == (0, 0, 1)
    assert counts(run("DELETE t WHERE FALSE")) == (0, 0, 0)
    assert rows("SELECT a, b, s.x, s.y.z FROM t ORDER BY a") == [
        (None, None, None, 0),
        (-1, 1, 8, 7),
        (3, 30, 3, 0),
    ]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("UPDATE t SET n = 1", "must have a WHERE"),
        ("UPDATE t SET n = 1.5 WHERE TRUE", r"FLOAT64 cannot be assigned to n.* at \[1:18\]"),
        ("UPDATE t SET n = 1, N = 2 WHERE TRUE", "more than once"),
        ("UPDATE t SET n = NULLIF(n, 2) WHERE TRUE", "(?i)required"),
        ("UPDATE t SET n = DIV(1, n - 2) WHERE TRUE", "division by zero"),
        ("UPDATE t SET s.x = 1 WHERE TRUE", "NULL STRUCT"),
        ("UPDATE t SET n = v FROM UNNEST([5, 6]) v WHERE TRUE", "at most one source row"),
        ("INSERT t (n) VALUES (3), (4, 5)", "wrong column count"),
        ("INSERT t (n, nope) VALUES (3, 4)", "nope is not present"),
        ("INSERT t (n, code) VALUES (3, 'ab'), (4, 'abc')", "code"),
        ("MERGE t USING t u ON TRUE WHEN MATCHED THEN UPDATE SET n = 0", "at most one source row"),
        (
            "MERGE t USING t u ON FALSE WHEN NOT MATCHED THEN INSERT (n) VALUES (t.n)",
            "Unrecognized name: t",
        ),
        ("DELETE t WHERE TRUE; ALTER TABLE t ADD COLUMN m INT64", "Not supported: .* ALTER"),
        ("CREATE TEMP TABLE u AS SELECT 1 AS n", "Not supported: CREATE TEMP"),
        ("CREATE OR REPLACE TABLE t (n INT64) OPTIONS (color = 1)", "option color"),
        ("CREATE OR REPLACE TABLE t (d DATE) PARTITION BY d", "different partitioning"),
    ],
)
def test_a_failed_statement_changes_nothing(run, rows, sql, message):
    run(
        "CREATE TABLE t (n INT64 NOT NULL, code STRING(2), s STRUCT<x INT64>);"
        "INSERT t (n) VALUES (1), (2)"
    )
    with pytest.raises(BadRequest, match=message):
        run(sql)
    assert rows("SELECT * FROM t ORDER BY n") == [(1, None, None), (2, None, None)]


MERGE_RULES = [
    ("MATCHED AND s.v < 2 THEN DELETE", "both", lambda t, s: s < 2, None),
    (
        "MATCHED AND t.v != s.v THEN UPDATE SET v = t.v + s.v",
        "both",
        lambda t, s: t != s,
        lambda t, s: t + s,
    ),
    ("NOT MATCHED AND v > 3 THEN INSERT ROW", "source", lambda t, s: s > 3, lambda t, s: s),
    (
        "NOT MATCHED BY TARGET THEN INSERT (v, k) VALUES (-v, k)",
        "source",
        lambda t, s: True,
        lambda t, s: -s,
    ),
    ("NOT MATCHED BY SOURCE AND v > 4 THEN DELETE", "target", lambda t, s: t > 4, None),
    ("NOT MATCHED BY SOURCE THEN UPDATE SET v = 0", "target", lambda t, s: True, lambda t, s: 0),
]


def merged(target, source, rules):
    """A slow and obvious MERGE of (key, value) pairs on their keys, and its counts."""
    values = {key: value for key, value in source if key is not None}
    keys = {key for key, _ in target if key is not None}
    cases = [
        ("both" if key in values else "target", key, it, values.get(key)) for key, it in target
    ]
    cases += [("source", key, None, it) for key, it in source if key not in keys]
    result, changed = [], [0, 0, 0]
    for side, key, old, new in cases:
        actions = [
            action for _, its_side, holds, action in rules if its_side == side and holds(old, new)
        ]
        if actions:
            changed[0 if side == "source" else 1 if actions[0] else 2] += 1
            result += [(key, actions[0](old, new))] if actions[0] else []
        elif side != "source":
            result.append((key, old))
    return result, tuple(changed)


def test_merge_agrees_with_a_model(run, rows):
    chance = random.Random(6)
    run("CREATE TABLE t (k INT64, v INT64); INSERT t VALUES (1, 1), (1, 5), (NULL, 2)")
    target = [(1, 1), (1, 5), (None, 2)]
    for _ in range(20):
        source = [(key, chance.randrange(7)) for key in chance.sample([None, *range(6)], 4)]
        rules = [rule for rule in MERGE_RULES if chance.random() < 0.5] or MERGE_RULES[2:3]
        pairs = [Struct(None, Scalar("k", "INT64", k), Scalar("v", "INT64", v)) for k, v in source]
        clauses = " ".join(f"WHEN {rule[0]}" for rule in rules)
        job = run(
            f"MERGE INTO t USING UNNEST(@pairs) AS s ON t.k = s.k {clauses}",
            Array("pairs", "STRUCT", pairs),
        )
        target, expected = merged(target, source, rules)
        assert counts(job) == expected, clauses
        assert sorted(rows("SELECT * FROM t"), key=str) == sorted(target, key=str), clauses


def test_a_merge_and_a_union_too_large_to_buffer(run, rows):
    run("CREATE TABLE t AS SELECT n, 'old' AS s FROM UNNEST(GENERATE_ARRAY(1, 1000000)) n")
    job = run("""MERGE t USING (SELECT 2 * n AS n, 'new' AS s FROM t) u ON t.n = u.n
                 WHEN MATCHED THEN UPDATE SET s = u.s WHEN NOT MATCHED THEN INSERT ROW""")
    assert counts(job) == (500_000, 500_000, 0)
    run("CREATE TABLE u AS SELECT * FROM t UNION ALL SELECT n, MAX(s) FROM t GROUP BY n")
    assert rows("SELECT COUNTIF(s = 'new'), COUNT(*) FROM u") == [(2_000_000, 3_000_000)]


def test_an_incremental_model(run, rows, dataset):
    run("""CREATE TABLE events AS SELECT * FROM UNNEST([
             STRUCT(1 AS id, TIMESTAMP '2024-01-01' AS seen, '{"total": 19.90}' AS body),
             (1, TIMESTAMP '2024-01-03', '{"total": 5.00}'), (2, TIMESTAMP '2024-01-02', '{}')])""")
    model = """select id, date(seen) as day,
                 cast(json_value(body, '$.total') as numeric) as total from events
               where seen < @until
               qualify row_number() over (partition by id order by seen desc) = 1"""
    name = ".".join(f"`{part}`" for part in [*dataset.split("."), "orders"])
    run(
        f"""/* {{"app": "dbt"}} */ create or replace table {name} partition by day
            OPTIONS(expiration_timestamp=TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 12 hour))
            as ({model});""",
        Scalar("until", "STRING", "2024-01-02"),
    )
    job = run(
        f"""merge into {name} as DEST using ({model}) as SOURCE on (SOURCE.id = DEST.id)
                  when matched then update set `day` = SOURCE.`day`, `total` = SOURCE.`total`
                  when not matched then insert (`id`, `day`, `total`)
                  values (`id`, `day`, `total`)""",
        Scalar("until", "TIMESTAMP", datetime.datetime(2025, 1, 1, tzinfo=datetime.UTC)),
    )
    assert counts(job) == (1, 1, 0)
    assert rows("SELECT id, EXTRACT(DAY FROM day), total FROM orders ORDER BY id") == [
        (1, 3, 5),
        (2, 2, None),
    ]


def test_concurrent_statements_lose_nothing(run, rows):
    run("CREATE TABLE t AS SELECT 0 AS k, 0 AS n")
    statements = [
        "UPDATE t SET n = n + 1 WHERE k = 0",
        "INSERT t VALUES (1, 1)",
        "MERGE t USING (SELECT 2 AS k, 1 AS n) s ON t.k = s.k WHEN NOT MATCHED THEN INSERT ROW",
    ]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, statements * 4))
    assert rows("SELECT k, SUM(n) FROM t GROUP BY k ORDER BY k") == [(0, 4), (1, 4), (2, 1)]


def test_parameters_come_back_as_they_went(rows):
    values = {
        "BOOL": True,
        "INT64": -(2**63),
        "FLOAT64": float("-inf"),
        "NUMERIC": decimal.Decimal("-0.000000001"),
        "BIGNUMERIC": decimal.Decimal("0." + "1" * 38),
        "STRING": "'); DROP TABLE t; -- $1 \\ \0 é",
        "BYTES": b"\xff\0",
        "DATE": datetime.date(1, 1, 1),
        "TIME": datetime.time(23, 59, 59, 999999),
        "DATETIME": datetime.datetime(2024, 2, 29, 1, 2, 3, 4),
        "TIMESTAMP": datetime.datetime(1969, 12, 31, 1, 2, 3, 4, datetime.UTC),
        "GEOGRAPHY": "POINT(1 2)",
    }
    for kind, value in values.items():
        parameters = (
            Scalar("one", kind, value),
            Scalar("none", kind, None),
            Array("all", kind, [value]),
        )
        assert rows("SELECT @one, @NONE, @all", *parameters) == [(value, None, [value])], kind


def test_parameters_stand_where_literals_do(run, rows):
    numbers = [Scalar(None, "INT64", it) for it in (2, 1)]
    query = "SELECT n FROM UNNEST([1, 2, 3, 4]) n WHERE n IN UNNEST(?) AND n > ? ORDER BY n LIMIT ?"
    assert rows(query, Array(None, "INT64", [2, 3, 4]), *numbers) == [(3,)]
    assert rows("SELECT @s.a", Struct("s", Scalar("a", "STRING", "x"))) == [("x",)]
    with pytest.raises(BadRequest, match="Query parameter 'b' not found"):
        run("SELECT @b", Scalar("a", "INT64", 1))
    with pytest.raises(BadRequest, match="query parameter a"):
        run("SELECT @a", Scalar("a", "DATE", "soon"))


def test_dry_runs_check_and_change_nothing(run, rows, client, dataset, table):
    run("CREATE TABLE t AS SELECT 1 AS n")
    config = bigquery.QueryJobConfig(dry_run=True, default_dataset=dataset)
    for kind, sql in {
        "DELETE": "DELETE t WHERE TRUE",
        "TRUNCATE_TABLE": "TRUNCATE TABLE t",
        "DROP_TABLE": "DROP TABLE t",
        "CREATE_TABLE_AS_SELECT": "CREATE OR REPLACE TABLE t AS SELECT 2 AS n",
    }.items():
        assert client.query(sql, config).statement_type == kind
    with pytest.raises(BadRequest, match="Unrecognized name: m"):
        client.query("DELETE t WHERE m = 1", config)
    with pytest.raises(BadRequest, match="Cannot set destination table"):
        run("DELETE t WHERE TRUE", destination=f"{table}2")
    assert rows("SELECT * FROM t") == [(1,)]


def test_a_repeated_request_runs_once(warehouse, client, run, table):
    run("CREATE TABLE t (n INT64)")
    url = f"{warehouse.rest_url}/bigquery/v2/projects/{PROJECT}/queries"
    body = {"query": f"INSERT `{table}` VALUES (1)", "useLegacySql": False}
    for request in "aab":
        reply = warehouse.http.post(url, json=body | {"requestId": request}).json()
        assert reply["numDmlAffectedRows"] == "1"
    config = bigquery.QueryJobConfig(query_parameters=[Scalar("n", "INT64", 1)])
    result = client.query_and_wait(f"DELETE `{table}` WHERE n = @n", job_config=config)
    assert (result.num_dml_affected_rows, list(result)) == (2, [])
    script = f"INSERT `{table}` VALUES (7); SELECT n FROM `{table}`"
    assert [row.n for row in client.query_and_wait(script)] == [7]


def test_a_statement_past_its_limit_of_bytes_does_not_run(run):
    run("CREATE TABLE billed AS SELECT 1 AS id")
    size = run("SELECT id FROM billed").total_bytes_processed
    with pytest.raises(GoogleAPICallError, match=f"{size} or higher required"):
        run("DELETE billed WHERE id = 1", maximum_bytes_billed=size - 1)
    assert run("SELECT id FROM billed", maximum_bytes_billed=size).result().total_rows == 1
