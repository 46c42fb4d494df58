"""A job from Kafka to BigQuery runs for twenty minutes, and must not grow."""

import statistics
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.procfs import status_of

MINUTES = 20


def measure(job):
    process = Path("/proc") / str(job.process.pid)
    status = status_of(job.process.pid)
    return {
        "memory kB": int(status["RssAnon"].split()[0]),
        "threads": int(status["Threads"]),
        "file handles": len(list((process / "fd").iterdir())),
        "checkpoint kB": kilobytes(job.folder.glob("checkpoints/*")),
        "catalog kB": kilobytes(job.folder.glob("served/catalog*")),
    }


def kilobytes(files):
    total = 0
    for file in files:
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total / 1000


@pytest.mark.campaign
def test_soak_leaves_memory_handles_and_disk_flat(ledger_job):
    with ledger_job("kafka", faults=False, frequency="5s") as (job, ledger):
        job.start()
        minutes = []
        for _ in range(MINUTES):
            samples = []
            for _ in range(60):
                for _ in range(4):
                    ledger.send(50)
                    time.sleep(0.25)
                assert job.process.poll() is None, job.log()
                samples.append(measure(job))
            minutes.append({it: statistics.median(s[it] for s in samples) for it in samples[0]})
            print(minutes[-1], flush=True)
        job.wait_until(lambda: time.sleep(5) or ledger.has_caught_up())
        job.drain()
        assert ledger.discrepancies() == {}
    for name, early in minutes[4].items():
        assert minutes[-1][name] <= early * 1.1 + 2, name
