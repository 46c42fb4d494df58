"""A real Kafka broker on loopback, and short spellings for what tests do with it."""

import json
import uuid
from contextlib import ExitStack, contextmanager, suppress

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from support.certificates import self_signed
from support.loopback import reserve_port, serving
from support.peers.cache import HERE
from support.peers.java import class_path, java_environment
from support.processes import run
from support.waiting import PATIENCE, wait_for

USER, PASSWORD = "loader", "not-for-any-log-7351"
QUICK_START = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
QUIET = {"log_level": 0}

PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{plain},SASL_SSL://127.0.0.1:{secure},CONTROLLER://127.0.0.1:{controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs={folder}/data
auto.create.topics.enable=false
num.network.threads=1
num.io.threads=2
background.threads=2
log.cleaner.dedupe.buffer.size=4194304
log.index.size.max.bytes=1048576
log.retention.ms=-1
broker.heartbeat.interval.ms=200
broker.session.timeout.ms=3000
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
ssl.keystore.type=PEM
ssl.keystore.location={keystore}
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\\
  org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
"""


class Broker:
    """One node. `address` is plain, and `secure_address` takes TLS with USER and PASSWORD."""

    def __init__(self, folder, java_flags):
        self.folder = folder
        self._ports = {name: reserve_port() for name in ["plain", "secure", "controller"]}
        self.address = f"127.0.0.1:{self._ports['plain']}"
        self.secure_address = f"127.0.0.1:{self._ports['secure']}"
        self.certificate, self._keystore = self_signed(folder)
        self._java = ["java", *java_flags, "-cp", class_path(HERE / "kafka.xml")]
        self._running = ExitStack()
        self._format()

    def _format(self):
        text = PROPERTIES.format(
            folder=self.folder, keystore=self._keystore, user=USER, password=PASSWORD, **self._ports
        )
        (self.folder / "server.properties").write_text(text)
        command = [*self._java, "kafka.tools.StorageTool", "format", "-t", uuid.uuid4().hex[:22]]
        command += ["-c", self.folder / "server.properties"]
        run(*command, env=java_environment())

    def start(self):
        command = [*self._java, "kafka.Kafka", self.folder / "server.properties"]
        ports = self._ports.values()
        self._running.enter_context(serving(command, ports, self.folder, **java_environment()))
        self.admin = AdminClient({"bootstrap.servers": self.address} | QUIET)

    def kill(self):
        """With SIGKILL. `start` brings it back, with its messages, on the same ports."""
        self._running.close()

    def create_topic(self, partitions=1, name=None, **config):
        name = name or f"t{uuid.uuid4().hex[:8]}"
        self.admin.create_topics([NewTopic(name, partitions, 1, config=config)])[name].result()
        self._await_leaders(name, partitions)
        return name

    def add_partitions(self, topic, total):
        self.admin.create_partitions([NewPartitions(topic, total)])[topic].result()
        self._await_leaders(topic, total)

    def _await_leaders(self, topic, partitions):
        def leaders():
            found = (
                self.admin.list_topics(topic, timeout=PATIENCE).topics[topic].partitions.values()
            )
            return [partition for partition in found if partition.leader >= 0]

        wait_for(lambda: len(leaders()) == partitions)

    def producer(self, **config):
        settings = {"bootstrap.servers": self.address, "enable.idempotence": True}
        return Producer(settings | QUIET | config)

    def produce(self, topic, values, producer=None, **parts):
        """Sends bytes, text and None as they are, and other values as JSON. `parts` are
        `partition`, `key`, `headers` and `timestamp`, or functions of a value that give them."""
        producer = self.producer() if producer is None else producer
        errors = []
        for value in values:
            given = {name: part(value) if callable(part) else part for name, part in parts.items()}
            is_payload = value is None or isinstance(value, bytes | str)
            payload = value if is_payload else json.dumps(value)
            if len(producer) > 50_000:
                producer.flush()
            producer.produce(topic, payload, on_delivery=lambda e, _: errors.append(e), **given)
        assert producer.flush(PATIENCE) == 0 and not any(errors), set(errors)

    @contextmanager
    def _consumer(self, group):
        settings = {"bootstrap.servers": self.address, "group.id": group}
        settings |= {"enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer(settings | {"fetch.wait.max.ms": 10} | QUIET)
        try:
            yield consumer
        finally:
            consumer.close()

    def _partitions(self, topic, offset=0):
        found = self.admin.list_topics(topic, timeout=PATIENCE).topics[topic].partitions
        return [TopicPartition(topic, index, offset) for index in sorted(found)]

    def consume(self, topic):
        """Every committed message of the topic."""
        partitions = self._partitions(topic)
        messages, ended = [], set()
        with self._consumer("tests") as consumer:
            consumer.assign(partitions)
            while len(ended) < len(partitions):
                message = consumer.poll(PATIENCE)
                assert message is not None, f"{topic} gave no message and no end"
                if message.error():
                    assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                    ended.add(message.partition())
                else:
                    messages.append(message)
        return messages

    def group_offsets(self, group, topic):
        """For each partition, the offset or None."""

        def ask():
            with suppress(KafkaException):  # while the group's coordinator starts
                return consumer.committed(self._partitions(topic), timeout=PATIENCE)

        with self._consumer(group) as consumer:
            return [it.offset if it.offset >= 0 else None for it in wait_for(ask)]


@contextmanager
def kafka_broker(folder, java_flags=QUICK_START):
    broker = Broker(folder, java_flags)
    try:
        broker.start()
        yield broker
    finally:
        broker.kill()
