"""Google's Pub/Sub fake into the local warehouse."""

import re

import pytest

from support.jobs import Job
from support.schema_registry import CREDENTIALS, schema_registry
from support.stream_steps import numbered, sums_by_window, write_table
from support.waiting import wait_for
from support.yaml_steps import step


@pytest.fixture
def topic(pubsub):
    return pubsub.create_topic()


@pytest.fixture
def read(pubsub, topic):
    subscription = pubsub.subscribe(topic)
    return lambda **config: step("ReadFromPubSub", subscription=subscription, **config)


def all_acknowledged(pubsub):
    return all(tally["acks"] for tally in pubsub.tallies().values())


def test_attributes_become_columns(pubsub, topic, read, tmp_path, table_rows):
    pubsub.publish(topic, numbered(1), shop="north", b="2")
    (bad,) = pubsub.publish(topic, [b"{"])
    source = read(
        schema="id:INT64",
        attributes=["shop", "till"],
        attributes_map="all",
        publish_time_field="at",
    )
    with Job.of_yaml(
        tmp_path, source, write_table(failed_rows_table="local:shop.bad")
    ).start() as job:
        job.wait_until(lambda: all_acknowledged(pubsub))
        job.drain()
    (row,) = table_rows()
    assert re.fullmatch(r"2\d{3}-.* UTC", row.pop("at"))
    pairs = [{"key": "b", "value": "2"}, {"key": "shop", "value": "north"}]
    assert row == {"id": 0, "shop": "north", "till": None, "all": pairs}
    (failed,) = table_rows("local:shop.bad", key="source")
    assert failed["source"] == f"{source['config']['subscription']}:{bad}"


def test_ids_are_remembered_across_a_crash(pubsub, topic, read, tmp_path, table_rows):
    with Job.of_yaml(tmp_path, read(schema="id:INT64", id_attribute="uid"), write_table()) as job:
        for rows in [numbered(60) * 2, numbered(40, 100)]:
            pubsub.publish(topic, rows, uid=lambda row: row["id"])
            job.start().wait_until(lambda: all_acknowledged(pubsub))
            job.kill()
        pubsub.publish(topic, [{"id": 100}] * 2)  # these have only Pub/Sub's ids
        job.start().wait_until(lambda: all_acknowledged(pubsub))
        job.drain()
    assert table_rows() == numbered(101) + [{"id": 100}]


def test_a_job_that_fails_acknowledges_nothing(pubsub, topic, read, tmp_path, table_rows):
    (bad,) = pubsub.publish(topic, [{"id": "one"}])
    with Job.of_yaml(tmp_path, read(schema="id:INT64"), write_table()).start() as job:
        assert f":{bad}: field id" in job.wait(1)
    assert pubsub.tallies()[bad]["acks"] == 0
    with Job.of_yaml(tmp_path, read(schema="id:STRING"), write_table("u")).start("--fresh") as job:
        assert job.wait_until(lambda: table_rows("local:shop.u")) == [{"id": "one"}]


def test_the_lease_of_a_slow_message_is_extended(pubsub, topic, read, tmp_path, table_rows):
    with schema_registry() as registry:
        registry.register(
            "s", {"type": "record", "name": "R", "fields": [{"name": "id", "type": "long"}]}
        )
        registry.outages = 1000
        source = read(
            confluent_schema_registry_url=registry.url,
            confluent_schema_registry_credentials=CREDENTIALS,
        )
        (message,) = pubsub.publish(topic, [b"\0\0\0\0\1\x0e"])
        with Job.of_yaml(tmp_path, source, write_table()).start() as job:
            job.wait_until(lambda: pubsub.tallies()[message]["extensions"])
            assert pubsub.tallies()[message]["acks"] == 0
            registry.outages = 0
            assert job.wait_until(table_rows) == [{"id": 7}]
    assert pubsub.tallies()[message]["deliveries"] == 1


# The watermark first moves once the leases of an earlier process would have ended.
@pytest.mark.parametrize("drains", [True, pytest.param(False, marks=pytest.mark.campaign)])
def test_a_timestamp_attribute_gives_the_window(pubsub, topic, read, tmp_path, table_rows, drains):
    times = {1: "1000", 2: "1970-01-01T01:00:09.999+01:00", 4: "10000", 8: "1.5"}
    pubsub.publish(topic, [{"id": key} for key in times], at=lambda row: times[row["id"]])
    source = read(
        schema="id:INT64", timestamp_attribute="at", max_delay=1, error_handling={"output": "bad"}
    )
    sums = {
        "type": "chain",
        "input": "ReadFromPubSub",
        "transforms": [*sums_by_window(10), write_table()],
    }
    errors = write_table("bad") | {"name": "Bad", "input": "ReadFromPubSub.bad"}
    with Job.of_yaml(tmp_path, source, sums, errors, kind="composite").start() as job:
        if drains:
            job.wait_until(lambda: all_acknowledged(pubsub))
            job.drain()
        else:
            job.wait_until(lambda: len(table_rows()) >= 2)
    assert [row["total"] for row in table_rows()] == [3, 4]
    (failed,) = table_rows("local:shop.bad", key="source")
    assert failed["error_message"] == 'the attribute at: "1.5" is not a time'


def test_a_topic_gets_one_subscription_for_the_life_of_the_job(pubsub, topic, tmp_path, table_rows):
    def subscriptions():
        return list(pubsub.publisher.list_topic_subscriptions(topic=topic))

    with Job.of_yaml(tmp_path, step("ReadFromPubSub", topic=topic), write_table()).start() as job:
        job.wait_until(subscriptions)
        job.kill()
        pubsub.publish(topic, numbered(3))
        job.start().wait_until(lambda: table_rows() == numbered(3))
        job.stop()
        (name,) = wait_for(subscriptions)
        pubsub.subscriber.delete_subscription(subscription=name)
        assert name in job.start().wait(1)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "either a topic or a subscription"),
        ({"subscription": "s"}, "projects/PROJECT/subscriptions/NAME"),
        ({"topic": "projects/p/topics/t", "id_retention": 0}, "must be positive"),
    ],
)
def test_wrong_options_are_refused(pubsub, run_yaml, config, message):
    assert message in run_yaml(step("ReadFromPubSub", **config), write_table(), status=2).stderr
