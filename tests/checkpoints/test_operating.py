"""A stream as its operator sees it: signals, its folder, its status line and its metrics."""

import os
import pty
import random
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
import requests

from support.paths import BIN
from support.waiting import wait_for


class CountingJob:
    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def start(self, *flags, stderr=subprocess.PIPE):
        command = [BIN / "counting_job", *flags]
        with subprocess.Popen(command, cwd=self.folder, stderr=stderr, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *flags, status=0):
        with self.start(*flags) as process:
            return ended(process, status)

    def sums(self):
        return sorted(int(file.read_text()) for file in self.folder.glob("sums/sum*"))

    def await_more_sums(self):
        count = len(self.sums())
        wait_for(lambda: len(self.sums()) > count + 1)


def ended(process, status=0):
    errors = process.communicate(timeout=120)[1]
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
        job.await_more_sums()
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
        job.await_more_sums()
        process.terminate()
        assert "resuming from the checkpoint" in ended(process)
    sums = before + job.sums()
    assert sums == sums_below(len(sums) * 1000)


def test_a_drain_finishes_the_job_for_good(job):
    with job.start() as process:
        job.await_more_sums()
        process.send_signal(signal.SIGUSR1)
        assert "draining" in ended(process)
    sums = job.sums()
    ends = range((len(sums) - 1) * 1000 + 1, len(sums) * 1000 + 1)
    assert any(sums == sorted(sums_below(end)) for end in ends)
    assert "--fresh" in job.run(status=2)


def test_an_unnamed_job_that_ends_by_itself_can_run_again(job, state_home):
    for _ in range(2):
        assert "starting a new job" in job.run("--end=1000")
    assert not list((state_home / "joist" / "jobs").iterdir())


def test_without_checkpoints_a_signal_cancels(job, state_home):
    with job.start("--checkpoints=false") as process:
        job.await_more_sums()
        process.terminate()
        ended(process, status=130)
    assert not (state_home / "joist").exists()


def test_state_and_windowed_files_hold_each_row_once_after_kills(job):
    chance = random.Random(1)
    flags = ["--end=100000", "--job_name=sums", "--memory_limit=4MB"]
    for _ in range(15):
        with job.start(*flags):
            time.sleep(chance.uniform(0.03, 0.15))
    job.run(*flags)
    assert job.sums() == sums_below(100_000)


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
    http = requests.Session()
    http.trust_env = False
    with job.start("--metrics_port=0", "--end=5000000") as process:
        url = next(line.split()[-1] for line in process.stderr if "metrics are at" in line)
        wait_for(lambda: "joist_last_commit_ms" in http.get(url, timeout=60).text)
        text = http.get(url, timeout=60).text
        port = re.search(r":(\d+)/", url)[1]
        assert "in use" in job.run(f"--metrics_port={port}", "--job_name=second", status=1)
    values = dict(re.findall(r'^joist_(\w+)\{step="[^"]+"\} (\d+)$', text, re.MULTILINE))
    assert "# TYPE joist_rows_read_total counter" in text
    assert 0 < int(values["watermark_ms"]) <= int(values["rows_read_total"]) + 100
    assert 4_000_000 < int(values["backlog"]) < 5_000_000
    assert int(values["checkpoints_total"]) > 0
    assert abs(int(values["last_commit_ms"]) / 1000 - time.time()) < 300
