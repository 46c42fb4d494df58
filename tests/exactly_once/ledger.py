"""What was fed to ledger_job, and whether its tables agree."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from support.paths import BIN
from support.processes import run


class Ledger:
    """`flags` reach the warehouse that holds `dataset`."""

    def __init__(self, folder, dataset, flags, feed, chance):
        self.folder = folder
        self.dataset = dataset
        self.flags = flags
        self.feed = feed
        self.chance = chance
        self.entries = []
        self.failures = []
        self.reads = 0
        self.repeats_seen = set()

    def send(self, count):
        millis = round(time.time() * 1000)
        messages = [
            {
                "id": len(self.entries) + i,
                "key": self.chance.randrange(5),
                "amount": self.chance.randrange(1, 10**9),
                "millis": millis,
            }
            for i in range(count)
        ]
        self.entries += messages
        if not self.failures or self.chance.random() < 0.1:
            self.failures.append(f"no entry {len(self.failures)}")
            messages.append(self.failures[-1])
        self.feed.send(messages)

    def rows(self, table, *flags):
        command = [BIN / "joist", "export", f"{self.dataset}.{table}", "-", *self.flags, *flags]
        result = run(*command, cwd=self.folder, status=None)
        if result.returncode != 0 and "not found" in result.stderr.lower():
            return []
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def ids(self):
        """Those in the table now. Any that is there twice is noted."""
        counts = Counter(row["id"] for row in self.rows("entries", "--fields", "id"))
        self.repeats_seen |= {number for number, count in counts.items() if count > 1}
        self.reads += 1
        return set(counts)

    def has_caught_up(self):
        if len(self.ids()) < len(self.entries):
            return False
        return len({row["failed_row"] for row in self.rows("failures")}) >= len(self.failures)

    @contextmanager
    def reading(self, pause):
        """Reads the table again and again meanwhile."""
        done = threading.Event()

        def read():
            while not done.wait(pause):
                self.ids()

        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(read)
            try:
                yield
            finally:
                done.set()
            reader.result()

    def discrepancies(self):
        totals = Counter()
        for entry in self.entries:
            totals[entry["millis"] // 1000, entry["key"]] += entry["amount"]
        expected = {
            "entries": [tuple(entry.values()) for entry in self.entries],
            "totals": [(*window, amount) for window, amount in totals.items()],
            "failures": self.failures,
        }
        actual = {
            "entries": [tuple(row.values()) for row in self.rows("entries")],
            "totals": [tuple(row.values()) for row in self.rows("totals")],
            "failures": [row["failed_row"] for row in self.rows("failures")],
        }
        found = {"a reader saw twice": sorted(self.repeats_seen)}
        for table in expected:
            wanted, got = Counter(expected[table]), Counter(actual[table])
            found[f"{table} lacks"] = list(wanted - got)
            found[f"{table} has too many of"] = list(got - wanted)
        return {kind: items[:5] for kind, items in found.items() if items}
