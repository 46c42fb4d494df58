"""The sources in worker processes of a portable runner, which share nothing with the submitter."""

import json
import subprocess

import pytest

from support.paths import BIN
from support.stream_steps import numbered, read_kafka, write_kafka
from support.waiting import wait_for
from support.yaml_steps import pipeline_of, step

PRISM = ["--runner", "prism", "--environment_type", "PROCESS"]


def ids_in(kafka, topic):
    return sorted(json.loads(message.value())["id"] for message in kafka.consume(topic))


def test_a_bounded_read_of_kafka(kafka, run_yaml):
    source, target = kafka.create_topic(3), kafka.create_topic()
    kafka.produce(source, numbered(5000), partition=lambda row: row["id"] % 3)
    run_yaml(read_kafka(kafka, source, schema=None), write_kafka(kafka, target), flags=PRISM)
    assert ids_in(kafka, target) == list(range(5000))


@pytest.mark.parametrize("kind", ["kafka", "pubsub", "files"])
def test_a_stream(kafka, pubsub, tmp_path, kind):
    topic, target, published = kafka.create_topic(2), kafka.create_topic(), pubsub.create_topic()
    (tmp_path / "in").mkdir()

    def write_file(rows):
        (tmp_path / "part").write_text("\n".join(map(json.dumps, rows)))
        (tmp_path / "part").rename(tmp_path / f"in/{rows[0]['id']}.jsonl")

    source, send = {
        "kafka": (
            read_kafka(kafka, topic, stop_at_end=None),
            lambda rows: kafka.produce(topic, rows),
        ),
        "pubsub": (
            step("ReadFromPubSub", subscription=pubsub.subscribe(published)),
            lambda rows: pubsub.publish(published, rows),
        ),
        "files": (step("WatchFiles", path="in", settle_time=0, interval="100ms"), write_file),
    }[kind]
    (tmp_path / "p.yaml").write_text(pipeline_of(source, write_kafka(kafka, target)))
    with subprocess.Popen([BIN / "joist", "run", "p.yaml", *PRISM], cwd=tmp_path) as job:
        try:
            for end in [100, 200]:
                send(numbered(end - 100, end))
                wait_for(
                    lambda end=end: job.poll() is not None or len(ids_in(kafka, target)) >= end
                )
                assert ids_in(kafka, target) == list(range(end))
        finally:
            job.terminate()
