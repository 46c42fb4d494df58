"""Fixtures for tests that run whole programs. `scripts/test` builds those first."""

import os
import uuid

import pytest

from support.buckets import Bucket
from support.paths import BIN
from support.peers.gcs_emulator import fake_gcs
from support.peers.kafka import kafka_broker
from support.processes import NO_METADATA_SERVER, run
from support.yaml_steps import pipeline_of


def pytest_configure():
    os.environ.update(NO_METADATA_SERVER)


@pytest.fixture(autouse=True)
def state_home(tmp_path_factory, monkeypatch):
    """Keeps each test's checkpoints apart, and out of the user's own folder."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def joist(tmp_path):
    """Runs the command line in the test's own folder, so with a warehouse of its own."""

    def call(*args, status=0, stdin=None):
        return run(BIN / "joist", *args, status=status, cwd=tmp_path, input=stdin)

    return call


@pytest.fixture
def run_yaml(joist, tmp_path):
    """Runs a pipeline to its end. It is given as text, or as its transforms."""

    def call(*parts, status=0, flags=(), kind="chain"):
        text = parts[0] if isinstance(parts[0], str) else pipeline_of(*parts, kind=kind)
        (tmp_path / "p.yaml").write_text(text)
        return joist("run", "p.yaml", *flags, status=status)

    return call


@pytest.fixture(scope="session")
def gcs(tmp_path_factory):
    """The URL of a Cloud Storage emulator."""
    with fake_gcs(tmp_path_factory.mktemp("gcs")) as url:
        yield url


@pytest.fixture
def bucket(gcs):
    return Bucket(gcs, f"b{uuid.uuid4().hex}").create()


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One broker for all tests, each of which makes its own topics."""
    with kafka_broker(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def pubsub(monkeypatch):
    """A Pub/Sub emulator, which the programs that the test starts will use."""
    from support.peers.pubsub import pstest  # Google's client takes a second to import

    with pstest() as server:
        monkeypatch.setenv("PUBSUB_EMULATOR_HOST", server.address)
        yield server
