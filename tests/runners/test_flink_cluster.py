"""Jobs on a Flink cluster of two task managers, whose processes are killed at chosen moments.

Proxies before the warehouse choose the moment, and tell which worker is at work.
"""

import collections
import json
import os
import random
import signal
import threading
import time
from contextlib import contextmanager

import pytest

from support.jobs import Job
from support.paths import BIN
from support.processes import run
from support.procfs import has_ended
from support.proxies import grpc_proxy, rest_proxy
from support.stream_steps import numbered, read_kafka
from support.tables import ids_of, load, rows_of
from support.waiting import PATIENCE, wait_for
from support.warehouse import PROJECT
from support.yaml_steps import step

TABLE = f"{PROJECT}.shop.orders"


def endpoints(rest_url, grpc_address):
    return ["--bigquery_endpoint", rest_url, "--bigquery_storage_endpoint", grpc_address]


def port_of(context):
    return int(context.peer().rpartition(":")[2])


def kill_task_manager(cluster, port):
    """That of the worker at this port. Returns the worker, which must now end by itself."""
    worker, manager = cluster.worker_at(port)
    cluster.replace_task_manager(manager)
    return worker


def test_tornadoes_outlast_a_worker_and_then_a_task_manager(cluster, warehouse, boot):
    chance = random.Random(5)
    readings = [(chance.randint(1, 12), chance.random() < 0.1) for _ in range(300_000)]
    text = "".join(f"{month},{tornado}\n" for month, tornado in readings)
    load(warehouse.client, f"{PROJECT}.shop.weather", text, "month:INT64,tornado:BOOL")

    killed = []
    lock = threading.Lock()

    def answer(method, requests, context, forward):
        """Once in each of the first two attempts, kills a reader that has some of its rows."""
        attempt = len(cluster.failures()) if method == "ReadRows" else None
        for reply in forward(requests):
            yield reply
            with lock:
                if attempt == len(killed) == 0:
                    killed.append(cluster.worker_at(port_of(context))[0])
                    os.kill(killed[0], signal.SIGKILL)
                elif attempt and len(killed) == 1:
                    killed.append(kill_task_manager(cluster, port_of(context)))

    with grpc_proxy(warehouse.grpc_address, answer) as proxy:
        command = [BIN / "tornadoes", "--input", f"{PROJECT}.shop.weather", "--output", TABLE]
        command += [*endpoints(warehouse.rest_url, proxy), *cluster.flags()]
        command += ["--environment_config", boot]
        result = run(*command, status=None)
    assert result.returncode == 0, result.stderr + cluster.logs()

    assert len(killed) == 2 and len(cluster.failures()) >= 2
    counts = [(row["month"], row["tornado_count"]) for row in rows_of(warehouse.client, TABLE)]
    expected = collections.Counter(month for month, tornado in readings if tornado)
    assert sorted(counts) == sorted(expected.items())
    wait_for(lambda: all(map(has_ended, killed)))
    assert list((cluster.folder / "bundles").glob("joist-bundle-*/bin/tornadoes"))


class CommitKiller:
    """Kills the task manager of the first attempt to commit after `arm`."""

    def __init__(self, cluster, moment):
        self.cluster = cluster
        self.moment = moment
        self.worker = None
        self._armed = threading.Semaphore(0)

    def arm(self):
        self._armed.release()

    def commit(self, port, send):
        """`send` passes the request on, and returns the reply."""
        if not self._armed.acquire(blocking=False):
            return send()
        self.worker, manager = self.cluster.worker_at(port)
        if self.moment == "after":  # the worker learns that it has committed, and Flink never does
            manager.send_signal(signal.SIGSTOP)
            threading.Timer(2, self.cluster.replace_task_manager, [manager]).start()
            return send()
        reply = send() if self.moment == "during" else None
        self.cluster.replace_task_manager(manager)
        wait_for(lambda: has_ended(self.worker))
        return reply

    @contextmanager
    def before(self, warehouse):
        """Yields the flags that send a job through this."""

        def rest(request):
            if request.method != "POST" or b'"copy"' not in request.body:
                return request.forward()
            return self.commit(request.client_port, request.forward) or (503, {}, b"")

        def grpc(method, requests, context, forward):
            if method not in ("BatchCommitWriteStreams", "FlushRows"):
                return forward(requests)
            messages = list(requests)
            return self.commit(port_of(context), lambda: list(forward(messages))) or []

        with (
            rest_proxy(warehouse.rest_url, rest) as url,
            grpc_proxy(warehouse.grpc_address, grpc) as address,
        ):
            yield endpoints(url, address)


@pytest.mark.campaign
@pytest.mark.parametrize("moment", ["before", "during", "after"])
@pytest.mark.parametrize("method", ["FILE_LOADS", "STORAGE_WRITE_API"])
def test_flink_commits_once(cluster, warehouse, joist, tmp_path, method, moment):
    load(warehouse.client, TABLE, [{"id": -1}], "id:INT64")
    for part in range(4):
        rows = numbered(part * 5000, (part + 1) * 5000)
        (tmp_path / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    killer = CommitKiller(cluster, moment)
    killer.arm()
    with killer.before(warehouse) as flags:
        joist("load", tmp_path / "*.jsonl", TABLE, "--method", method, *flags, *cluster.flags())
    assert killer.worker and cluster.failures()
    assert sorted(ids_of(warehouse.client, TABLE)) == list(range(-1, 20_000))


@pytest.mark.campaign
@pytest.mark.parametrize("moment", ["before", "during", "after"])
def test_flink_streams_kafka_once(cluster, warehouse, kafka, tmp_path, moment):
    load(warehouse.client, TABLE, [{"id": -1}], "id:INT64")
    topic = kafka.create_topic(partitions=4)
    read = read_kafka(kafka, topic, stop_at_end=None)
    write = step("WriteToBigQuery", table=TABLE, triggering_frequency="1s")
    killer = CommitKiller(cluster, moment)
    producer = kafka.producer()
    produced = 0

    def produce_until(condition):
        """Meanwhile no reader may see a row twice."""

        def holds():
            nonlocal produced
            kafka.produce(topic, numbered(produced, produced + 50), producer)
            produced += 50
            time.sleep(0.3)
            ids = ids_of(warehouse.client, TABLE)
            assert len(ids) == len(set(ids))
            return condition(ids)

        job.wait_until(holds)

    with killer.before(warehouse) as flags, Job.of_yaml(tmp_path, read, write) as job:
        job.command = job.command[:3]  # Flink keeps the checkpoints
        job.start(*flags, *cluster.flags(), "--checkpointing_interval", "1s")
        try:
            produce_until(lambda ids: len(ids) > 1)
            killer.arm()
            produce_until(lambda ids: cluster.failures())
            at_failure = produced
            produce_until(lambda ids: max(ids) > at_failure)
            job.wait_until(lambda: len(ids_of(warehouse.client, TABLE)) > produced)
            checkpoints = f"{cluster.latest_job()}/checkpoints"
            counts = cluster.get(checkpoints)["counts"]
            assert killer.worker and counts["restored"] > 0
            later = counts["completed"] + 3  # time for any row to come again
            job.wait_until(lambda: cluster.get(checkpoints)["counts"]["completed"] >= later)
        finally:
            job.process.send_signal(signal.SIGINT)
            job.process.wait(timeout=PATIENCE)
    assert sorted(ids_of(warehouse.client, TABLE)) == list(range(-1, produced))
    wait_for(lambda: cluster.get(cluster.latest_job())["state"] == "CANCELED")
