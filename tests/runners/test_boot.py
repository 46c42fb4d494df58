"""Real runners starting workers through the boot program, which fetches the staged bundle."""

import collections
import os
import re
import subprocess

import pytest

from support.paths import BIN, ROOT
from support.peers.flink import flink_cluster
from support.peers.runners import QUICK_JVM
from support.waiting import PATIENCE

TEXT = ROOT / "LICENSE"

# Answers the runner as Docker's client would, with the image's entry point as a plain process.
DOCKER = """#!/bin/sh
case $1 in
  run)
    while [ "$1" != joist-worker ]; do shift; done
    shift
    "{boot}" "$@" >"{folder}/container.log" 2>&1 &
    printf '%064d\\n' $! ;;
  inspect) echo true ;;
  kill) kill "$(expr "$2" + 0)" ;;
esac
"""


def count_words(folder, runner, *flags, **variables):
    command = [BIN / "wordcount", "--input", TEXT, "--output", folder / "counts.txt"]
    command += ["--shared_paths", f"{ROOT},{folder}"]
    env = os.environ | QUICK_JVM | {"JOIST_BUNDLE_DIR": str(folder / "bundles")} | variables
    subprocess.run([*command, "--runner", runner, *flags], env=env, timeout=PATIENCE, check=True)
    words = collections.Counter(re.findall(r"[A-Za-z']+", TEXT.read_text()))
    lines = (folder / "counts.txt").read_text().splitlines()
    assert sorted(lines) == sorted(f"{word}: {count}" for word, count in words.items())
    assert list(folder.glob("bundles/joist-bundle-*/bin/wordcount"))


@pytest.mark.parametrize("runner", ["prism", pytest.param("spark", marks=pytest.mark.campaign)])
def test_process_workers_boot(runner, boot, tmp_path):
    count_words(tmp_path, runner, "--environment_type", "PROCESS", "--environment_config", boot)


@pytest.mark.campaign
def test_a_flink_cluster_with_no_beam_boots_workers(boot, tmp_path):
    with flink_cluster(tmp_path, task_managers=1, has_beam=False) as cluster:
        flags = ["--flink_master", cluster.address, "--environment_config", boot]
        count_words(tmp_path, "flink", *flags, "--artifacts_dir", tmp_path / "artifacts")


@pytest.mark.campaign
def test_docker_workers_boot(boot, tmp_path):
    (tmp_path / "docker").write_text(DOCKER.format(boot=boot, folder=tmp_path))
    (tmp_path / "docker").chmod(0o755)
    flags = ["--environment_type", "DOCKER", "--environment_config", "joist-worker"]
    count_words(tmp_path, "flink", *flags, PATH=f"{tmp_path}:{os.environ['PATH']}")


def test_hosts_that_need_the_boot_program_are_taken_to_lack_this_disk(joist):
    flags = ["--runner=prism", "--environment_type=PROCESS", "--environment_config=joist-boot"]
    weather = ROOT / "examples/data/weather.csv"
    assert "--shared_paths" in joist("load", weather, "local:d.t", *flags, status=2).stderr
