"""A load that is killed, starved of disk or raced lands whole or not at all."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.paths import BIN
from support.waiting import PATIENCE
from support.write_flags import EXACTLY_ONCE

ROWS = 200_000


@pytest.fixture
def start_load(local):
    """Starts a load of ROWS rows into a table that has one."""
    local.load("id,text\n0,first\n")
    noise = random.Random(1)
    lines = (f"{i},{noise.getrandbits(128):x}\n" for i in range(1, ROWS + 1))
    (local.folder / "big.csv").write_text("id,text\n" + "".join(lines))

    def start(*flags, source="big.csv", **options):
        command = [BIN / "joist", "load", source, local.name, *flags]
        return subprocess.Popen(command, cwd=local.folder, stderr=subprocess.PIPE, **options)

    return start


def count(table):
    """By reading the rows, which must agree with the catalog."""
    rows = table.run("export", table.name, "-", "--fields", "id").stdout.count("\n")
    assert rows == int(table.resource()["numRows"])
    return rows


def bytes_stored(table):
    files = (table.folder / ".joist").rglob("*.parquet")
    return sum({file.stat().st_ino: file.stat().st_size for file in files}.values())


@pytest.mark.parametrize("method", EXACTLY_ONCE)
def test_kill_9(local, start_load, method):
    began = time.monotonic()
    assert start_load("--method", method).wait() == 0
    duration = time.monotonic() - began
    before = count(local)
    for fraction in (0.2, 0.5, 0.7, 0.8, 0.9, 1.0):
        with start_load("--method", method) as load:
            time.sleep(duration * fraction)
            load.kill()
        after = count(local)
        assert after in (before, before + ROWS)
        assert after > before or load.returncode != 0
        before = after


@pytest.mark.parametrize("method", EXACTLY_ONCE)
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_before_the_input_ends_leaves_the_table_alone(
    local, start_load, method, sent, status
):
    with start_load("--format=csv", "--method", method, source="-", stdin=subprocess.PIPE) as load:
        load.stdin.write((local.folder / "big.csv").read_bytes())
        load.stdin.flush()
        load.send_signal(sent)
        load.stdin.close()
        assert load.wait(timeout=PATIENCE) == status
    assert count(local) == 1


@pytest.mark.parametrize("schema", [[], ["--schema", "id:INT64"]])
def test_ctrl_c_ends_a_wait_for_input_and_leaves_no_file(tmp_path, schema):
    command = [BIN / "joist", "load", "-", "local:a.b", "--failed_rows", "bad.jsonl", *schema]
    with subprocess.Popen(
        command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as load:
        load.stdin.write(b"id\n" + b"1\n" * 2_000_000)  # more than a pipe holds
        load.stdin.flush()
        load.send_signal(signal.SIGINT)
        assert load.wait(timeout=PATIENCE) == 130
        assert b"cancelled" in load.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == [".joist"]
    assert list(tmp_path.glob(".joist/warehouse/*/*")) == []


@pytest.mark.parametrize("method", EXACTLY_ONCE)
def test_full_disk(local, start_load, method):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    stored = bytes_stored(local)
    with start_load("--method", method, preexec_fn=limit_files) as load:
        assert b"File too large" in load.stderr.read()
        assert load.wait() == 1
    assert (count(local), bytes_stored(local)) == (1, stored)


def test_a_query_leaves_no_result_behind(local, start_load):
    stored = bytes_stored(local)
    assert "first" in local.run("query", "SELECT * FROM local.shop.t").stdout
    assert bytes_stored(local) == stored


def test_a_killed_query_leaves_no_temporary_file(local, start_load):
    assert start_load().wait() == 0
    temporary = local.folder / "tmp"
    temporary.mkdir()
    slow = "SELECT MAX(a.text || b.text) FROM local.shop.t a, local.shop.t b"
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen([BIN / "joist", "query", slow], cwd=local.folder, env=environment) as run:
        while run.poll() is None and "duckdb" not in Path(f"/proc/{run.pid}/maps").read_text():
            time.sleep(0.01)
        run.kill()
    assert run.returncode == -signal.SIGKILL
    assert count(local) == 1 + ROWS  # the next process cleans up
    assert list(temporary.iterdir()) == []


def test_loads_at_once_all_land(local, start_load):
    flags = ["--warehouse", "new"]  # so they also race to create the warehouse and the table
    loads = [start_load("--method", method, *flags) for method in EXACTLY_ONCE * 2]
    assert [(load.stderr.read(), load.wait())[1] for load in loads] == [0] * 4
    local.flags = flags
    assert count(local) == 4 * ROWS
