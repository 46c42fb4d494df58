"""A stream as its operator sees it: signals, its folder, its status line and its metrics."""

import os
import pty
import random
import re
import signal
import subprocess
import time

import pytest

from support.loopback import fetch
from support.paths import BIN
from support.processes import started
from support.waiting import PATIENCE, wait_for


class CountingJob:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *flags, stderr=subprocess.PIPE):
        return started(BIN / "counting_job", *flags, cwd=self.folder, stderr=stderr, text=True)

    def run(self, *flags, status=0):
        with self.start(*flags) as process:
            return ended(process, status)

    def sums(self):
        return sorted(int(file.read_text()) for file in self.folder.glob("sums/sum*"))

    def await_more_sums(self, process):
        count = len(self.sums())
        wait_for(lambda: process.poll() is not None or len(self.sums()) > count + 1)
        assert process.poll() is None, process.stderr.read()

    def drain_and_check(self, *flags):
        """Runs it for a while. Then the sums must be those of all the numbers below some end."""
        with self.start(*flags) as process:
            self.await_more_sums(process)
            process.send_signal(signal.SIGUSR1)
            assert "draining" in ended(process)
        sums = self.sums()
        ends = range((len(sums) - 1) * 1000 + 1, len(sums) * 1000 + 1)
        assert any(sums == sorted(sums_below(end)) for end in ends), sums


def ended(process, status=0):
    errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == status, errors
    return errors


def sums_below(end):
    return [sum(range(start, min(start + 1000, end))) for start in range(0, end, 1000)]


@pytest.fixture
def job(tmp_path):
    return CountingJob(tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_at_a_checkpoint_and_the_same_command_resumes(job, state_home, stop):
    with job.start() as process:
        job.await_more_sums(process)
        assert "is running already" in job.run(status=2)
        process.send_signal(stop)
        errors = ended(process)
    (folder,) = (state_home / "joist" / "jobs").iterdir()
    assert f"starting a new job, with checkpoints in {folder}" in errors
    assert folder.stat().st_mode & 0o077 == 0
    before = job.sums()
    for file in job.folder.glob("sums/*"):
        file.unlink()
    with job.start() as process:
        job.await_more_sums(process)
        process.terminate()
        assert "resuming from the checkpoint" in ended(process)
    sums = before + job.sums()
    assert sums == sums_below(len(sums) * 1000)


def test_a_drain_finishes_the_job_for_good(job):
    job.drain_and_check()
    assert "--fresh" in job.run(status=2)


def test_an_unnamed_job_that_ends_by_itself_can_run_again(job, state_home):
    for _ in range(2):
        assert "starting a new job" in job.run("--end=1000")
    assert not list((state_home / "joist" / "jobs").iterdir())


def test_without_checkpoints_a_signal_cancels(job, state_home):
    with job.start("--checkpoints=false") as process:
        job.await_more_sums(process)
        process.terminate()
        ended(process, status=130)
    assert not (state_home / "joist").exists()


def test_state_and_windowed_files_hold_each_row_once_after_kills(job):
    chance = random.Random(1)
    flags = ["--job_name=sums", "--memory_limit=4MB"]
    for life in range(15):
        with job.start(*flags) as process:
            if life % 2 == 1:  # however slow it is to start, these lives get some work done
                job.await_more_sums(process)
            time.sleep(chance.uniform(0.03, 0.15))
            assert process.poll() is None, process.stderr.read()
    job.drain_and_check(*flags)


def test_a_terminal_shows_the_status(job):
    screen, terminal = pty.openpty()
    line = rb"[\d.]+k? rows/s, backlog [\d.]+[MG], watermark 1970-\S+, commit \d+s ago\r"
    with job.start(stderr=terminal):
        os.close(terminal)
        shown = b""
        while not re.search(line, shown):
            assert shown.count(b"rows/s") < 60, shown
            shown += os.read(screen, 1000)
    os.close(screen)


def test_the_metrics_port_serves_the_status(job):
    with job.start("--metrics_port=0") as process:
        url = next(line.split()[-1] for line in process.stderr if "metrics are at" in line)
        wait_for(lambda: "joist_last_commit_ms" in fetch("GET", url).text)
        text = fetch("GET", url).text
        port = re.search(r":(\d+)/", url)[1]
        assert "in use" in job.run(f"--metrics_port={port}", "--job_name=second", status=1)
    values = dict(re.findall(r'^joist_(\w+)\{step="[^"]+"\} (\d+)$', text, re.MULTILINE))
    assert "# TYPE joist_rows_read_total counter" in text
    assert 0 < int(values["watermark_ms"]) <= int(values["rows_read_total"]) + 100
    assert 900_000_000 < int(values["backlog"]) < 1_000_000_000
    assert int(values["checkpoints_total"]) > 0
    assert abs(int(values["last_commit_ms"]) / 1000 - time.time()) < 300
