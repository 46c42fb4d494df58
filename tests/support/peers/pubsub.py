"""Google's Pub/Sub fake, pstest, on loopback, with Google's own clients aimed at it."""

import json
import subprocess
import uuid
from contextlib import contextmanager

import grpc
from google.pubsub_v1 import PublisherClient, SubscriberClient
from google.pubsub_v1.services.publisher.transports import PublisherGrpcTransport
from google.pubsub_v1.services.subscriber.transports import SubscriberGrpcTransport

from support.loopback import reserve_port
from support.peers.cache import HERE, go_program
from support.processes import started

MODULE = "cloud.google.com/go/pubsub/v2@v2.9.0"


class PubSub:
    """`address` is for PUBSUB_EMULATOR_HOST."""

    def __init__(self, address, process):
        self.address = address
        self._process = process
        self.tallies()  # waits for it to listen
        channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.publisher = PublisherClient(transport=PublisherGrpcTransport(channel=channel))
        self.subscriber = SubscriberClient(transport=SubscriberGrpcTransport(channel=channel))

    def create_topic(self):
        return self.publisher.create_topic(name=f"projects/p/topics/t{uuid.uuid4().hex[:8]}").name

    def subscribe(self, topic):
        name = f"projects/p/subscriptions/s{uuid.uuid4().hex[:8]}"
        self.subscriber.create_subscription(name=name, topic=topic, ack_deadline_seconds=10)
        return name

    def publish(self, topic, values, **attributes):
        """Sends bytes as they are, and other values as JSON. An attribute may be a function of the
        value. Returns the messages' ids."""
        messages = [
            {
                "data": value if isinstance(value, bytes) else json.dumps(value).encode(),
                "attributes": {
                    k: str(v(value) if callable(v) else v) for k, v in attributes.items()
                },
            }
            for value in values
        ]
        return list(self.publisher.publish(topic=topic, messages=messages).message_ids)

    def pull(self, subscription):
        """Takes and acknowledges all that waits."""
        messages = []
        request = {"subscription": subscription, "max_messages": 200, "return_immediately": True}
        while received := self.subscriber.pull(request).received_messages:
            self.subscriber.acknowledge(
                subscription=subscription, ack_ids=[it.ack_id for it in received]
            )
            messages += [it.message for it in received]
        return messages

    def tallies(self):
        """By message id: `deliveries`, `acks` and `extensions`."""
        print(file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


@contextmanager
def pstest():
    address = f"127.0.0.1:{reserve_port()}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    program = go_program(HERE / "pstest" / "main.go", MODULE)
    with started(program, address, text=True, **pipes) as process:
        yield PubSub(address, process)
