"""Kafka into the local warehouse, as a stream."""

import time

import pytest
from confluent_kafka import TopicPartition

from support.jobs import Job
from support.paths import BIN
from support.stream_steps import numbered, read_kafka, sums_by_window, write_table
from support.waiting import PATIENCE, wait_for


def stream(kafka, topic, **config):
    """Its group, which has the topic's name, shows how far the checkpoints have come."""
    return read_kafka(kafka, topic, stop_at_end=None, consumer_config={"group.id": topic}, **config)


@pytest.fixture
def ids(table_rows):
    return lambda: [row["id"] for row in table_rows()]


def test_rows_arrive_once_across_kills_and_new_partitions(kafka, tmp_path, ids):
    topic = kafka.create_topic(2)
    kafka.produce(topic, numbered(100), partition=0)
    with Job.of_yaml(tmp_path, stream(kafka, topic), write_table()).start() as job:
        job.wait_until(lambda: kafka.group_offsets(topic, topic) == [100, 0])
        kafka.add_partitions(topic, 3)
        kafka.produce(topic, numbered(100, 200), partition=2)
        job.wait_until(lambda: len(ids()) >= 200)
        job.kill()
        kafka.add_partitions(topic, 4)
        kafka.produce(topic, numbered(200, 300), partition=lambda row: row["id"] % 4)
        job.start().wait_until(lambda: len(ids()) >= 300)
        job.stop()
        assert ids() == list(range(300))
        assert kafka.group_offsets(topic, topic) == [125, 25, 125, 25]
        assert "has offsets, but this job has no checkpoint" in job.start("--fresh").wait(2)


@pytest.mark.campaign
def test_a_job_outlasts_its_broker(kafka, tmp_path, ids):
    topic = kafka.create_topic()
    kafka.produce(topic, numbered(10))
    with Job.of_yaml(tmp_path, stream(kafka, topic), write_table()).start() as job:
        job.wait_until(lambda: len(ids()) >= 10)
        kafka.kill()
        kafka.start()
        kafka.produce(topic, numbered(10, 20))
        job.wait_until(lambda: kafka.group_offsets(topic, topic) == [20])
        job.drain()
    assert ids() == list(range(20))


def test_a_new_field_becomes_a_column_across_a_crash(kafka, tmp_path, table_rows):
    topic = kafka.create_topic()
    write = write_table(
        schema_update_options=["ALLOW_FIELD_ADDITION"], failed_rows_table="local:shop.bad"
    )
    with Job.of_yaml(tmp_path, stream(kafka, topic, schema=None), write).start() as job:
        kafka.produce(topic, ["{", {"id": 0, "at": None}])
        job.wait_until(table_rows)
        kafka.produce(topic, [{"id": 1, "code": "x", "at": {"lat": 0.5}}])
        job.wait_until(lambda: kafka.group_offsets(topic, topic) == [3])
        job.kill()
        kafka.produce(topic, ['{"id": 2, "code": 1.50, "at": {"lon": 2}}', {"id": "three"}])
        job.start().wait_until(lambda: kafka.group_offsets(topic, topic) == [5])
        job.drain()
    assert table_rows() == [
        {"id": 0, "code": None, "at": None},
        {"id": 1, "code": "x", "at": {"lat": 0.5, "lon": None}},
        {"id": 2, "code": "1.50", "at": {"lat": None, "lon": 2}},
    ]
    failed = table_rows("local:shop.bad", key="source")
    assert [row["source"] for row in failed] == [f"{topic}:0:0", f"{topic}:0:4"]


def test_a_new_field_fails_its_row_unless_addition_is_allowed(kafka, tmp_path, table_rows):
    topic = kafka.create_topic()
    write = write_table(failed_rows_table="local:shop.bad")
    with Job.of_yaml(tmp_path, stream(kafka, topic, schema=None), write).start() as job:
        kafka.produce(topic, numbered(1))
        job.wait_until(table_rows)
        for end in [3, 5]:
            kafka.produce(topic, [{"id": end, "new": 1}, {"id": end}])
            job.wait_until(lambda end=end: kafka.group_offsets(topic, topic) == [end])
            job.kill()
            job.start()
        job.wait_until(lambda: len(table_rows("local:shop.bad", key="source")) >= 2)
        job.drain()
    assert table_rows() == [{"id": 0}, {"id": 3}, {"id": 5}]
    assert [row["field"] for row in table_rows("local:shop.bad", key="source")] == ["new", "new"]


def test_the_slowest_partition_holds_the_watermark(kafka, tmp_path, table_rows):
    topic = kafka.create_topic(2)
    source = stream(kafka, topic, max_delay=2, idle_timeout="1d")
    at = {"timestamp": lambda row: row["id"] * 1000}
    with Job.of_yaml(tmp_path, source, *sums_by_window(10), write_table()).start() as job:
        kafka.produce(topic, [{"id": 1}, {"id": 100}], partition=0, **at)
        kafka.produce(topic, [{"id": 11}], partition=1, **at)
        job.wait_until(lambda: kafka.group_offsets(topic, topic) == [2, 1])
        kafka.produce(topic, [{"id": 9}, {"id": 13}], partition=1, **at)
        assert [row["total"] for row in job.wait_until(table_rows)] == [10]
        job.drain()
    assert [row["total"] for row in table_rows()] == [10, 24, 100]


def test_idle_partitions_follow_the_clock_but_open_transactions_do_not(kafka, tmp_path, table_rows):
    topic = kafka.create_topic(3)
    producer = kafka.producer(**{"transactional.id": topic})
    producer.init_transactions()
    producer.begin_transaction()
    kafka.produce(topic, [{"id": 1}], producer, partition=0, timestamp=1000)
    kafka.produce(topic, [{"id": 2}], partition=1, timestamp=2000)
    source = stream(kafka, topic, max_delay=0, idle_timeout=0)
    with Job.of_yaml(tmp_path, source, *sums_by_window(10), write_table()).start() as job:
        job.wait_until(lambda: kafka.group_offsets(topic, topic) == [0, 1, 0])
        time.sleep(1)  # time enough to close the window wrongly
        producer.commit_transaction()
        assert [row["total"] for row in job.wait_until(table_rows)] == [3]


def test_a_resume_refuses_lost_offsets_and_a_new_topic(kafka, tmp_path, ids):
    topic = kafka.create_topic()
    kafka.produce(topic, numbered(2))
    with Job.of_yaml(tmp_path, stream(kafka, topic), write_table()).start() as job:
        job.wait_until(ids)
        job.stop()
        kafka.produce(topic, numbered(2, 6))
        for deletion in kafka.admin.delete_records([TopicPartition(topic, 0, 4)]).values():
            deletion.result()
        assert "offsets 2 to 3 were deleted" in job.start().wait(1)
        job.start("--kafka_skip_lost_offsets").wait_until(lambda: ids() == [0, 1, 4, 5])
        job.stop()

        kafka.admin.delete_topics([topic])[topic].result()
        wait_for(lambda: topic not in kafka.admin.list_topics(timeout=PATIENCE).topics)
        kafka.produce(kafka.create_topic(name=topic), numbered(10))
        assert "not the topic that this job started on" in job.start().wait(1)
    assert ids() == [0, 1, 4, 5]


def test_the_example_counts_structs(kafka, tmp_path, table_rows):
    topic = kafka.create_topic()
    views = [{"page": "a", "user": 1}, {"page": None}, {"page": "a"}, {"page": "b"}]
    kafka.produce(topic, views, timestamp=61_000)
    kafka.produce(topic, [{"page": "a"}], timestamp=600_000)
    flags = ["--bootstrap_servers", kafka.address, "--topic", topic]
    with Job(tmp_path, *flags, program=BIN / "page_views").start() as job:
        job.wait_until(lambda: table_rows("local:reports.views"))
        job.drain()
    assert sorted(tuple(row.values()) for row in table_rows("local:reports.views")) == [
        ("1970-01-01 00:01:00 UTC", "a", 2),
        ("1970-01-01 00:01:00 UTC", "b", 1),
        ("1970-01-01 00:10:00 UTC", "a", 1),
    ]
    (failed,) = tmp_path.glob("bad_views-*.jsonl")
    assert f'"source":"{topic}:0:1"' in failed.read_text()
