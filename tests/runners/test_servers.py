"""`joist runner serve`, and through it the job servers that `--runner` starts."""

import socket
from pathlib import Path

import pytest

from support.paths import BIN
from support.peers.runners import job_server
from support.processes import NO_METADATA_SERVER, run
from support.procfs import children, has_ended, sockets
from support.waiting import wait_for

LOOPBACK = {"0100007F", "0000000000000000FFFF00000100007F"}  # as /proc/net spells 127.0.0.1


@pytest.mark.parametrize("runner", ["prism", "flink", "spark"])
def test_a_server_listens_on_loopback_only_and_dies_with_its_owner(runner, tmp_path):
    with job_server(runner, env={"TMPDIR": str(tmp_path)}) as server:
        [child] = children(server.process.pid)
        addresses = [each.address for each in sockets(child) if each.listens]
        assert addresses and set(addresses) <= LOOPBACK
        host, port = server.endpoint.split(":")
        socket.create_connection((host, port)).close()
        assert any(tmp_path.iterdir())

        server.process.kill()
        server.process.wait()
        wait_for(lambda: has_ended(child) and not any(tmp_path.iterdir()))


def test_a_server_has_ended_once_its_owner_has_stopped():
    with job_server("prism") as server:
        [child] = children(server.process.pid)
    assert has_ended(child)


def test_a_server_that_cannot_start_shows_its_log(joist):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = joist("runner", "serve", "prism", "--port", port, status=1).stderr
    assert "the prism job server exited with status" in error
    log = Path(error.partition("Its log, ")[2].partition(", ends")[0])
    assert "address already in use" in log.read_text()


def test_an_install_that_lacks_its_tools_names_them(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for tool in ["env", "grep", "sh"]:
        (tools / tool).symlink_to(f"/usr/bin/{tool}")
    command = [BIN / "joist", "runner", "install", "flink"]
    env = {"PATH": str(tools), "JOIST_CACHE": str(tmp_path / "cache")} | NO_METADATA_SERVER
    result = run(*command, env=env, status=1)
    assert "needs JDK 17 and Maven on the PATH, or micromamba" in result.stderr
    assert not list((tmp_path / "cache/runners").glob("flink*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["serve", "samza"], "prism, flink and spark"),
        (["serve", "prism", "--flink_master", "127.0.0.1:1"], "--flink_master"),
        (["serve"], "an argument is missing"),
    ],
)
def test_wrong_calls(joist, words, message):
    assert message in joist("runner", *words, status=2).stderr
