"""Starting servers on this machine, and reaching them."""

import os
import socket
import subprocess
from contextlib import contextmanager

import requests

from support.processes import started
from support.waiting import PATIENCE, wait_for

_reservations = []


def reserve_port():
    """A port at which nothing listens, and which Linux gives to no connection and to no other
    caller while this process lives. A server that sets SO_REUSEADDR can listen there, also again
    after a restart."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reservations.append(holder)
    return holder.getsockname()[1]


def direct_session():
    """One that takes no proxy from the environment."""
    session = requests.Session()
    session.trust_env = False
    return session


def fetch(method, url, **options):
    """A request that must succeed."""
    with direct_session() as session:
        reply = session.request(method, url, timeout=PATIENCE, **options)
    if not reply.ok:
        raise OSError(f"{reply.status_code} for {url}: {reply.text}")
    return reply


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(command, ports, folder, **variables):
    """Runs another project's server, from when it listens on all of its ports. Then kills it."""
    log = folder / "server.log"

    def listens():
        assert process.poll() is None, log.read_text()
        return all(map(_is_listening, ports))

    with (
        log.open("w") as output,
        started(*command, env=os.environ | variables, stdout=output, stderr=output) as process,
    ):
        wait_for(listens, explain=log.read_text)
        yield


@contextmanager
def joist_serving(command, **options):
    """Runs a `serve` command of `joist`, and yields its process and the two values that it prints
    once it is ready. Unless it has ended, it must stop cleanly at the end."""
    with started(*command, stdout=subprocess.PIPE, text=True, **options) as process:
        values = [process.stdout.readline().strip().partition(" ")[2] for _ in range(2)]
        assert all(values), f"{command} did not start"
        yield process, *values
        if process.returncode is None:
            process.terminate()
            assert process.wait(timeout=PATIENCE) == 0
