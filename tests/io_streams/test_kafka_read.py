"""Bounded reads of a real broker."""

import time

import pytest
from confluent_kafka import TopicPartition

from support.loopback import reserve_port
from support.peers.kafka import PASSWORD, USER
from support.stream_steps import numbered, read_kafka
from support.yaml_steps import PRINT, printed


@pytest.fixture
def ids(run_yaml, kafka):
    def read(topic, flags=(), **config):
        result = run_yaml(read_kafka(kafka, topic, **config), PRINT, flags=flags)
        return sorted(row["id"] for row in printed(result))

    return read


def test_every_message_of_every_partition_arrives_once(kafka, ids):
    topic = kafka.create_topic(4)
    rows = [row | {"pad": "x" * 100} for row in numbered(30_000)]
    producer = kafka.producer(**{"compression.type": "zstd"})
    kafka.produce(topic, rows, producer, partition=lambda row: row["id"] % 3)  # one stays empty
    assert ids(topic, ignore_unknown_values=True) == list(range(30_000))


def test_keys_headers_and_positions_become_columns(kafka, read_all):
    topic = kafka.create_topic(2)
    headers = [("a", b"\xff"), ("b", None), ("a", b"")]
    kafka.produce(topic, ["{", {"id": 1}], key="k", headers=headers, timestamp=1500, partition=1)
    kafka.produce(topic, [{"id": 2}], timestamp=2000, partition=1)
    parts = ["key", "headers", "timestamp", "partition", "offset"]
    names = {f"{part}_field": part for part in parts}
    rows, failed = read_all(read_kafka(kafka, topic, **names))
    pairs = [{"key": k, "value": v} for k, v in [("a", "/w=="), ("b", None), ("a", "")]]
    assert [list(row.values()) for row in rows] == [
        [1, "aw==", pairs, "1970-01-01 00:00:01.500000 UTC", 1, 1],
        [2, None, [], "1970-01-01 00:00:02 UTC", 1, 2],
    ]
    assert [row["source"] for row in failed] == [f"{topic}:1:0"]


def test_raw_payloads_keep_their_bytes_and_tombstones(kafka, read_all):
    topic = kafka.create_topic()
    kafka.produce(topic, [b"\xff\n", None, b"", "é"])
    rows, _ = read_all(read_kafka(kafka, topic, format="RAW", schema=None, offset_field="id"))
    assert [row["payload"] for row in rows] == ["/wo=", None, "", "w6k="]
    rows, failed = read_all(
        read_kafka(kafka, topic, format="STRING", schema=None, offset_field="id")
    )
    assert [row["payload"] for row in rows] == [None, "", "é"]
    assert [row["failed_row"] for row in failed] == ["/wo="]


def test_a_bad_message_with_nowhere_to_go_fails_the_job(kafka, run_yaml):
    topic = kafka.create_topic()
    kafka.produce(topic, [{"id": 1}, {"id": "many"}])
    result = run_yaml(read_kafka(kafka, topic), PRINT, status=1)
    assert f"{topic}:0:1: field id" in result.stderr and "error_handling" in result.stderr


def test_starts_and_stops_by_time(kafka, ids):
    topic = kafka.create_topic(2)
    parts = {"timestamp": lambda row: row["id"] * 1000, "partition": lambda row: row["id"] // 5}
    kafka.produce(topic, numbered(1, 10), **parts)
    assert ids(topic, start_position="1970-01-01T00:00:06Z") == [6, 7, 8, 9]
    assert ids(topic, stop_at_end=None, stop_time="1970-01-01T00:00:03Z") == [1, 2]
    assert ids(topic, start_position="latest") == []
    assert ids(topic, auto_offset_reset_config="latest") == []
    started = time.monotonic()
    assert len(ids(topic, stop_at_end=None, max_read_time_seconds=1)) == 9
    assert time.monotonic() - started >= 1


def test_only_committed_transactions_are_read(kafka, ids):
    topic = kafka.create_topic()
    producer = kafka.producer(**{"transactional.id": topic})
    producer.init_transactions()
    for rows, end in [
        (numbered(0, 3), producer.commit_transaction),
        (numbered(3, 6), producer.abort_transaction),
        (numbered(6, 9), producer.commit_transaction),
        (numbered(9, 12), producer.abort_transaction),
        (numbered(12, 15), lambda: None),
    ]:
        producer.begin_transaction()
        kafka.produce(topic, rows, producer)
        end()
    assert ids(topic) == [0, 1, 2, 6, 7, 8]
    assert ids(topic, consumer_config={"isolation.level": "read_uncommitted"}) == list(range(15))
    producer.abort_transaction()


def test_a_group_with_offsets_needs_a_start(kafka, ids, run_yaml):
    topic = kafka.create_topic(2)
    group = {"consumer_config": {"group.id": topic}}
    kafka.produce(topic, numbered(3), partition=0)
    assert ids(topic, **group) == [0, 1, 2]
    assert kafka.group_offsets(topic, topic) == [3, 0]

    kafka.produce(topic, numbered(3, 5), partition=lambda row: row["id"] % 2)
    refusal = run_yaml(read_kafka(kafka, topic, **group), PRINT, status=2)
    assert "has offsets, but this job has no checkpoint" in refusal.stderr and not refusal.stdout
    assert ids(topic, flags=["--kafka_start", "group"], **group) == [3, 4]
    assert ids(topic, start_position="group", **group) == []
    assert ids(topic, start_position="earliest", **group) == [0, 1, 2, 3, 4]


def test_a_failed_job_commits_no_offsets(kafka, run_yaml):
    topic = kafka.create_topic(2)
    kafka.produce(topic, numbered(3), partition=0)
    kafka.produce(topic, ["bad"], partition=1)
    run_yaml(read_kafka(kafka, topic, consumer_config={"group.id": topic}), PRINT, status=1)
    assert kafka.group_offsets(topic, topic) == [None, None]


def test_offsets_lost_to_retention_are_refused(kafka, ids, run_yaml):
    topic = kafka.create_topic()
    config = {"consumer_config": {"group.id": topic}, "start_position": "group"}
    kafka.produce(topic, numbered(2))
    assert ids(topic, **config) == [0, 1]
    kafka.produce(topic, numbered(2, 8))
    for deletion in kafka.admin.delete_records([TopicPartition(topic, 0, 5)]).values():
        deletion.result()

    refusal = run_yaml(read_kafka(kafka, topic, **config), PRINT, status=1).stderr
    assert "partition 0: offsets 2 to 4 were deleted before they were read" in refusal
    assert ids(topic, flags=["--kafka_skip_lost_offsets"], **config) == [5, 6, 7]
    assert ids(topic) == [5, 6, 7]  # a new job was promised nothing


@pytest.mark.parametrize("place", ["${env:KAFKA_PASSWORD}", "${file:password.txt}", PASSWORD])
def test_sasl_over_tls_logs_no_secret(kafka, run_yaml, tmp_path, monkeypatch, place):
    topic = kafka.create_topic()
    kafka.produce(topic, numbered(1))
    monkeypatch.setenv("KAFKA_PASSWORD", PASSWORD)
    (tmp_path / "password.txt").write_text(PASSWORD + "\n")
    config = {"security.protocol": "SASL_SSL", "sasl.mechanism": "PLAIN", "debug": "all"}
    config |= {"ssl.ca.location": str(kafka.certificate), "sasl.username": USER}

    def run(status, **more):
        settings = config | {"sasl.password": place} | more
        read = read_kafka(
            kafka, topic, bootstrap_servers=kafka.secure_address, consumer_config=settings
        )
        result = run_yaml(read, PRINT, status=status)
        assert PASSWORD not in result.stderr
        return result

    assert printed(run(0)) == [{"id": 0}]
    assert "Authentication failed" in run(1, **{"sasl.password": place + "!"}).stderr
    assert "jaas" in run(2, **{"sasl.jaas.config": place}).stderr.lower()


@pytest.mark.parametrize(("path", "cause"), [("absent", "No such file"), (".", "Is a directory")])
def test_a_secret_that_cannot_be_read_is_not_taken_for_empty(kafka, run_yaml, path, cause):
    config = {"sasl.password": f"${{file:{path}}}"}
    read = read_kafka(kafka, kafka.create_topic(), consumer_config=config)
    assert f"the secret in {path}: {cause}" in run_yaml(read, PRINT, status=2).stderr


def test_an_untrusted_broker_is_refused(kafka, run_yaml):
    config = {"security.protocol": "SSL"}
    read = read_kafka(kafka, "t", bootstrap_servers=kafka.secure_address, consumer_config=config)
    assert "certificate verify failed" in run_yaml(read, PRINT, status=1).stderr


def test_a_missing_topic_or_broker_is_named(kafka, run_yaml):
    result = run_yaml(read_kafka(kafka, "absent"), PRINT, status=1)
    assert "kafka topic absent: there is no such topic" in result.stderr
    address = f"127.0.0.1:{reserve_port()}"
    config = {"socket.connection.setup.timeout.ms": "1000"}
    read = read_kafka(kafka, "t", bootstrap_servers=address, consumer_config=config)
    last_line = run_yaml(read, PRINT, status=1).stderr.splitlines()[-1]
    assert "no broker answers" in last_line and address in last_line


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"consumer_config": {"enable.auto.commit": "true"}}, "must be false or left out"),
        ({"consumer_config": {"fetch.size": "1"}}, 'No such configuration property: "fetch.size"'),
        ({"consumer_config": {"sasl.password": "${env:UNSET_1}"}}, "UNSET_1 is not set"),
        ({"start_position": "group"}, "needs a group"),
        ({"start_position": "1700000000000"}, "is no place to start"),
        ({"max_read_time_seconds": 1}, "only one of"),
        ({"format": "RAW"}, "only for the format JSON"),
        ({"format": "AVRO", "schema": None}, "needs a schema or a schema registry"),
        ({"schema": None, "ignore_unknown_values": True}, "needs a schema, or a table"),
        ({"format": "PROTO"}, "PROTO"),
        ({"key_field": "x", "offset_field": "X"}, "X"),
    ],
)
def test_wrong_options_are_refused(kafka, run_yaml, config, message):
    assert (
        message
        in run_yaml(read_kafka(kafka, kafka.create_topic(), **config), PRINT, status=2).stderr
    )
