"""`joist bundle` and `joist runner boot`."""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import BIN
from support.processes import NO_METADATA_SERVER


def start(bundle, *words, **variables):
    """As on a host with no Joist: nothing of this process's environment is passed on."""
    env = {"PATH": "/usr/bin:/bin", "TMPDIR": str(bundle.parent)} | NO_METADATA_SERVER | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([bundle, *words], cwd=bundle.parent, env=env, text=True, **pipes)


def test_a_bundle_loads_only_its_own_libraries_and_glibc(joist, tmp_path):
    host = tmp_path / "another host"
    host.mkdir()
    joist("bundle", BIN / "joist", host / "program")
    query = ["query", "SELECT 6 * 7 AS answer", "--format", "csv", "--project", "local"]
    output, trace = start(host / "program", *query, LD_DEBUG="files").communicate()
    assert output.split() == ["answer", "42"], trace[-2000:]

    program = trace.rpartition("/run")[2]  # after the shell and its tools
    loaded = [Path(path) for path in re.findall(r"calling init: (.*)", program)]
    assert "libduckdb.so" in [path.name for path in loaded if path.is_relative_to(host)]
    assert not [path for path in loaded if path.is_relative_to(os.environ["JOIST_ENV"])]


def test_workers_that_start_together_unpack_one_copy(joist, tmp_path):
    joist("runner", "boot", "joist-boot")
    for worker in [start(tmp_path / "joist-boot") for _ in range(4)]:
        assert "a runner starts a worker with --id" in worker.communicate()[1]
    [folder] = tmp_path.glob("joist-bundles-*")
    assert folder.stat().st_mode & 0o077 == 0
    assert sorted(path.name.split("-")[0] for path in folder.iterdir()) == ["joist", "libraries"]


def test_a_changed_program_gets_a_new_bundle(joist, tmp_path):
    for program, expected in [("basename", "b\n"), ("dirname", "a\n")]:
        shutil.copy(shutil.which(program), tmp_path / "program")
        joist("bundle", "program", "out")
        assert start(tmp_path / "out", "a/b").communicate()[0] == expected


def test_libraries_that_are_opened_later_come_along(joist, tmp_path):
    library = Path(os.environ["JOIST_ENV"]) / "lib/libz.so.1"
    joist("bundle", shutil.which("true"), "out", "--libraries", library)
    assert start(tmp_path / "out").communicate() == ("", "")
    [copy] = tmp_path.glob("joist-bundles-*/libraries-*/libz.so.1")
    assert ctypes.CDLL(copy).crc32(0, b"a", 1) == ctypes.CDLL(library).crc32(0, b"a", 1)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["absent", "out"], 1, "No such file"),
        (["script", "out"], 1, "cannot bundle script: it is not a 64-bit ELF file"),
        (["script", "script"], 2, "would replace its program"),
        ([BIN / "joist", "out", "--libraries", "libabsent.so"], 1, "libabsent.so does not exist"),
    ],
)
def test_wrong_calls(joist, tmp_path, words, status, message):
    (tmp_path / "script").write_text("#!/bin/sh\n")
    assert message in joist("bundle", *words, status=status).stderr
    assert not (tmp_path / "out").exists()
