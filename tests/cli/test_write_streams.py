"""Streaming writes that are killed, on BigQuery's bad days."""

import json
import os
import re
import resource
import signal

import grpc
import pytest

from support.jobs import Job
from support.loopback import fetch
from support.proxies import grpc_proxy, rest_proxy
from support.write_flags import EXACTLY_ONCE, METHODS


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_killed_stream_gains_a_field_under_faults(local, method):
    """Each kill comes as a field is added, so about when its rows are sent."""

    def arrive(number, **more):
        lines = (json.dumps({"id": 10 * number + i, **more}) + "\n" for i in range(10))
        (local.folder / "next").write_text("".join(lines))
        (local.folder / "next").rename(local.folder / f"{number}.jsonl")

    local.load("id\n-1\n")
    words = ["load", "*.jsonl", local.name, "--watch", "--settle_time", "0s", "--method", method]
    words += ["--watch_interval", "20ms", "--schema_update_options", "ALLOW_FIELD_ADDITION"]
    if method == "STORAGE_WRITE_API":
        words += ["--triggering_frequency", "50ms"]
    logs = ""
    with Job(local.folder, *words) as job:
        for number in range(4):
            arrive(number, **{f"field{number}": number})
            job.start("--faults", str(number))
            job.wait_until(lambda number=number: f"field{number}" in local.columns())
            logs += job.log()
            if number < 3:
                job.kill()
        job.drain()
    assert "fault in" in logs
    rows = local.rows()[1:]
    ids = [row["id"] for row in rows]
    assert (ids if method in EXACTLY_ONCE else sorted(set(ids))) == list(range(40))
    assert all(row[f"field{row['id'] // 10}"] == row["id"] // 10 for row in rows)


@pytest.mark.parametrize("killed_at", [b'"sourceUris"', b'"DONE"'])
def test_a_killed_stream_of_loads_through_a_bucket(remote, server, temp_location, killed_at):
    """Killed as its load is submitted, and as it is reported done."""
    remote.load("id\n0\n")
    (remote.folder / "in.csv").write_text("id\n1\n2\n")
    words = ["load", "*.csv", remote.name, "--watch", "--settle_time=0s", "--method=FILE_LOADS"]
    kills = []

    def kill_once(request):
        before = killed_at in request.body and not kills
        reply = (503, {}, b"") if before else request.forward()
        if before or (killed_at in reply[2] and not kills):
            kills.append(request.path)
            job.process.kill()
        return reply

    with rest_proxy(server.rest_url, kill_once) as url:
        flags = [remote.flags[0], url, *remote.flags[2:], *temp_location]
        with Job(remote.folder, *words, *flags) as job:
            job.start("--metrics_port=0")
            metrics = job.wait_until(lambda: re.search(r"metrics are at (\S+)\n", job.log()))[1]
            job.wait_until(lambda: re.search(r"rows_read_total.* 2\n", fetch("GET", metrics).text))
            job.process.send_signal(signal.SIGUSR1)
            job.wait(-signal.SIGKILL)
            job.start("--drain").wait()
    assert remote.ids() == [0, 1, 2]


@pytest.mark.parametrize("code", ["ALREADY_EXISTS", "INVALID_ARGUMENT"])
def test_a_flush_that_is_repeated_is_no_failure(remote, server, code):
    """BigQuery's two answers: the offset is flushed, or the stream was closed after that."""
    remote.load("id\n0\n")
    (remote.folder / "in.csv").write_text("id\n1\n")

    def as_repeat(method, requests, context, forward):
        for reply in forward(requests):
            if method == "FlushRows":
                context.abort(grpc.StatusCode[code], "Stream is already finalized")
            yield reply

    words = ["load", "*.csv", remote.name, "--watch", "--settle_time=0s"]
    with grpc_proxy(server.grpc_address, as_repeat) as address:
        flags = [*remote.flags[:3], address, "--triggering_frequency=50ms"]
        with Job(remote.folder, *words, *flags) as job:
            job.start().wait_until(lambda: remote.ids() == [0, 1])
            assert "1 written" in job.drain()


@pytest.mark.campaign
@pytest.mark.parametrize("method", METHODS[1:])
def test_a_stream_to_three_thousand_tables(local, method):
    (local.folder / "in.csv").write_text("id\n" + "".join(f"{i}\n" for i in range(3000)))
    words = ["load", "*.csv", "local:shop.t{id}", "--watch", "--settle_time=0s", "--method", method]
    with Job(local.folder, *words) as job:
        job.start()
        resource.prlimit(job.process.pid, resource.RLIMIT_NOFILE, (256, 256))
        job.wait_until(lambda: local.run("show", "local:shop.t0", status=None).returncode == 0)
        job.process.send_signal(signal.SIGUSR1)
        _, status, usage = os.wait4(job.process.pid, 0)
        assert status == 0 and "3,000 rows read, 3,000 written" in job.log()
    assert usage.ru_maxrss < 400 * 1024
