"""The connector under `--faults`. A seed picks the faults, the method and the shape of a write.

What landed is read from the warehouse's own files, by neither the connector nor the server.
"""

import json
import random
import re
import shutil
import sqlite3
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pyarrow.parquet as pq
import pytest

from support.paths import BIN
from support.write_flags import EXACTLY_ONCE, METHODS

LANES = 5
COMMITS = ["jobs.insert", "upload", "AppendRows", "FlushRows", "BatchCommitWriteStreams"]


@contextmanager
def runner():
    """Yields a function that runs a pipeline, and gives its answer and its log."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([BIN / "fault_pipelines"], text=True, **pipes) as process:

        def ask(**flags):
            print("\t".join(f"--{k}={v}" for k, v in flags.items()), file=process.stdin, flush=True)
            log = f"{flags}\n"
            for line in process.stdout:
                if line.startswith("=> "):
                    return line[3:].strip(), log
                log += line
            pytest.fail(f"the program ended:\n{log}")

        yield ask


def tables_in(folder):
    """The rows of each table."""
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as catalog:
        tables = {name: [] for (name,) in catalog.execute("SELECT name FROM tables")}
        for name, file in catalog.execute(
            "SELECT t.name, f.name FROM tables t, files f ON owner = id"
        ):
            tables[name] += pq.ParquetFile(folder / "data" / file).read().to_pylist()
    return tables


def faults_in(log):
    return Counter(re.findall(r"fault in (\S+): (.*)", log))


class Schedule:
    def __init__(self, seed, folder):
        chance = random.Random(seed)
        self.method, self.streams = METHODS[seed % 4], seed // 4 % 2 == 1
        self.exact = self.method in EXACTLY_ONCE
        self.rows = chance.randrange(60, 1200)
        self.routes, self.has_bad_rows, self.crashes, self.exists = (
            chance.random() < 0.3 for _ in range(4)
        )
        self.replaces = self.exists and self.exact and not self.routes and chance.random() < 0.6
        self.crash_at = chance.randrange(self.rows)
        self.read_method = chance.choice(["DIRECT_READ", "EXPORT"])
        self.warehouse = folder / "warehouse"
        self.table = {
            "warehouse": self.warehouse,
            "write_table": "local:d.t{part}" if self.routes else "local:d.t0",
            "write_schema": f"id:INT64,part:INT64,text:STRING({8 if self.has_bad_rows else 99})",
        }
        self.flags = self.table | {
            "faults": seed,
            "rows": self.rows,
            "threads": chance.randint(1, 3),
            "write_method": self.method,
            "write_write_disposition": "WRITE_TRUNCATE" if self.replaces else "WRITE_APPEND",
        }
        if self.streams:
            self.flags |= {"stream": "true", "checkpoint_dir": folder / "checkpoints"}
        elif self.exact and chance.random() < 0.3:
            self.flags["run_id"] = "nightly"
        if self.has_bad_rows:
            self.flags["write_failed_rows_table"] = "local:d.failed"
        for flags in self.extras():
            if chance.random() < 0.25:
                self.flags |= flags

    def extras(self):
        """Options that send a write down another path."""
        yield {"checking": "true"}  # as on a cluster, where a bundle may run twice
        if self.streams:
            yield {"write_num_shards": 2}
        if self.method == "FILE_LOADS":
            yield {"write_max_file_size": 1000, "write_max_files_per_job": 2}
        if self.exists and not self.replaces:
            wider = self.table["write_schema"] + ",note:STRING"
            yield {"write_schema": wider, "write_schema_update_options": "ALLOW_FIELD_ADDITION"}
        if not self.exists:
            yield {"write_range_partitioning": "id,0,2000,100", "write_clustering_fields": "part"}

    def expected(self):
        """For each table, how often it must hold each id."""
        earlier = range(3) if self.exists and not self.replaces else []
        tables = {}
        for number in [*earlier, *range(self.rows)]:
            fails = self.has_bad_rows and number % 97 == 50
            name = "failed" if fails else f"t{number % 3 if self.routes else 0}"
            tables.setdefault(name, Counter())[number] += 1
        return tables

    def write(self, run):
        """Gives the log."""
        if self.exists:
            assert run(**self.table, rows=3)[0] == "written"
        logs = ""
        if self.crashes:
            answer, logs = run(**self.flags, crash_at=self.crash_at)
            assert "crashed on purpose" in answer, logs
        for _ in range(2 if "run_id" in self.flags else 1):
            answer, log = run(**self.flags)
            logs += log
            assert answer == "written", logs
        return logs

    def check(self, run, log):
        found = {
            name: Counter(
                json.loads(r["failed_row"])["id"] if name == "failed" else r["id"] for r in rows
            )
            for name, rows in tables_in(self.warehouse).items()
        }
        expected = self.expected()
        if self.crashes and self.streams:  # staged rows that no checkpoint holds wait to expire
            found = {name: ids for name, ids in found.items() if name in expected}
        assert sorted(found) == sorted(expected), log
        for name, ids in expected.items():
            missing, extra = ids - found[name], found[name] - ids
            assert not missing and set(extra) <= (set() if self.exact else set(ids)), log
        self.repeats = sum((found[name] - ids).total() for name, ids in expected.items())
        flags = {name: self.flags[name] for name in ("warehouse", "faults", "threads")}
        answer, log = run(**flags, read_table="local:d.t0", read_method=self.read_method)
        assert answer == f"{found['t0'].total()} {sum(found['t0'].elements())}", log
        return log


def play(seeds, folder):
    """Gives the faults that fired, and how many rows arrived more than once."""
    fired, repeats = Counter(), 0
    with runner() as run:
        for seed in seeds:
            schedule = Schedule(seed, folder / str(seed))
            log = schedule.write(run)
            assert faults_in(log), log
            fired += faults_in(log + schedule.check(run, log))
            repeats += schedule.repeats
            shutil.rmtree(folder / str(seed))
    return fired, repeats


def play_together(count, folder):
    """A schedule mostly waits to retry, so several run at once."""
    with ThreadPoolExecutor(LANES) as pool:
        lanes = list(pool.map(lambda lane: play(range(lane, count, LANES), folder), range(LANES)))
    assert sum(repeats for _, repeats in lanes) > 0, "no fault was bad enough to repeat a row"
    return sum((fired for fired, _ in lanes), Counter())


def test_the_first_schedules(tmp_path):
    assert len({kind for _, kind in play_together(48, tmp_path)}) == 5


@pytest.mark.campaign
def test_a_thousand_schedules_of_faults(tmp_path):
    fired = play_together(1000, tmp_path)
    print(f"\n{fired.total()} faults fired")
    for (method, kind), count in sorted(fired.items()):
        print(f"{count:6} {method}: {kind}")
    for method in [*COMMITS, "tabledata.insertAll"]:
        assert all(
            fired[method, kind] for kind in ("throttled", "dropped connection", "lost reply")
        )
    assert fired["jobs.insert", "failed job"] and fired["CreateWriteStream", "delayed table"]
