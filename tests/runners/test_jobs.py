"""Whole programs on Prism: how workers start, and what reaches the user's terminal."""

import json
import re
import signal
import subprocess

import pytest

from support.loopback import reserve_port
from support.paths import BIN, ROOT
from support.peers.runners import job_server
from support.processes import run, started
from support.procfs import children, has_ended
from support.waiting import PATIENCE, wait_for

TROUBLES = BIN / "troubled_pipeline"
WEATHER = ROOT / "examples" / "data" / "weather.csv"


@pytest.fixture(scope="module")
def prism():
    with job_server("prism") as server:
        yield server


@pytest.fixture
def in_processes(prism):
    return ["--job_endpoint", prism.endpoint, "--environment_type", "PROCESS"]


def rows(joist, sql):
    return [
        json.loads(line) for line in joist("query", sql, "--format", "json").stdout.splitlines()
    ]


@pytest.mark.parametrize("environment", ["LOOPBACK", "PROCESS"])
def test_a_load_and_a_yaml_pipeline_give_the_local_runners_rows(joist, tmp_path, environment):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    flags = ["--runner", "prism", "--environment_type", environment]
    joist("load", WEATHER, "local:samples.here")
    joist("load", WEATHER, "local:samples.there", *flags)
    here, there = (rows(joist, f"SELECT * FROM local.samples.{it}") for it in ("here", "there"))
    assert len(here) == 1095
    assert sorted(map(str, there)) == sorted(map(str, here))

    tallies = "SELECT * FROM local.reports.tornadoes ORDER BY month"
    example = (ROOT / "examples/yaml/tornadoes.yaml").read_text()
    (tmp_path / "job.yaml").write_text(example.replace('path: "-"', "path: tallies.jsonl"))
    joist("run", "job.yaml", *flags)
    printed = (tmp_path / "tallies.jsonl").read_text()
    from_prism = rows(joist, tallies)
    expected = joist("run", "examples/yaml/tornadoes.yaml").stdout
    assert sorted(printed.splitlines()) == sorted(expected.splitlines())
    assert from_prism and from_prism == rows(joist, tallies)


def test_workers_in_other_processes_cannot_print(joist, in_processes):
    joist("load", WEATHER, "local:samples.weather")
    result = joist("export", "local:samples.weather", "-", *in_processes, status=2)
    assert "standard input or output" in result.stderr


def test_a_pool_starts_external_workers(prism):
    command = [TROUBLES, "--worker_pool=127.0.0.1:0"]
    with started(*command, stdout=subprocess.PIPE, text=True) as pool:
        flags = ["--environment_type", "EXTERNAL", "--environment_config"]
        flags.append(pool.stdout.readline().strip())
        assert run(TROUBLES, "--job_endpoint", prism.endpoint, *flags).stdout == "elsewhere 3\n"
        wait_for(lambda: not children(pool.pid))


def test_loopback_workers_are_the_program_itself(prism):
    assert run(TROUBLES, "--job_endpoint", prism.endpoint).stdout == "elsewhere 0\n"


def test_a_workers_warning_reaches_the_runners_log(prism, in_processes):
    run(TROUBLES, "--trouble=warning", *in_processes)
    wait_for(lambda: re.search(r"level=WARN .*a word of warning", prism.log.read_text()))


@pytest.mark.parametrize(
    ("trouble", "status", "message"),
    [
        ("exception", 1, "error: element 2 is bad (in step Work)\n"),
        ("other_graph", 1, "a worker built another pipeline: it has step OnlyOnWorkers"),
        ("building", 1, "a worker could not build the pipeline: no such settings file"),
        ("plan", 2, "has a result with no coder, so it cannot be sent to workers"),
    ],
)
def test_a_failure_names_its_cause(in_processes, trouble, status, message):
    assert message in run(TROUBLES, "--trouble", trouble, *in_processes, status=status).stderr


def test_a_worker_built_from_other_code_refuses(in_processes):
    other = ["--environment_config", BIN / "wordcount"]
    assert "built from other code" in run(TROUBLES, *in_processes, *other, status=1).stderr


def test_an_interrupt_cancels_the_job_and_ends_its_workers(prism, in_processes):
    def descendants(parent):
        return {it for child in children(parent) for it in [child, *descendants(child)]}

    earlier = descendants(prism.process.pid)  # the workers of other tests may still be ending
    command = [TROUBLES, "--trouble=endless", *in_processes]
    with started(*command) as job:
        wait_for(lambda: "joist: running" in prism.log.read_text())
        workers = descendants(prism.process.pid) - earlier
        assert workers
        job.send_signal(signal.SIGINT)
        assert job.wait(timeout=PATIENCE) == 130
    wait_for(lambda: all(map(has_ended, workers)))


def test_a_feature_that_the_runner_lacks_is_refused_before_it_starts():
    message = run(TROUBLES, "--trouble=endless", "--runner=spark", status=2).stderr
    assert "needs unbounded collections, which Spark does not support" in message


def test_what_remote_workers_cannot_reach_is_refused(joist, tmp_path):
    remote = ["--runner", "prism", "--job_endpoint", f"127.0.0.1:{reserve_port()}"]
    remote += ["--environment_type", "DOCKER", "--environment_config", "an-image"]
    load = ["load", WEATHER, "local:samples.weather", *remote]
    message = joist(*load, "--shared_paths", tmp_path, status=2).stderr
    assert "weather.csv" in message and "gs://" in message and "--shared_paths" in message
    message = joist(*load, "--shared_paths", WEATHER.parent, status=2).stderr
    assert "local:samples.weather" in message and "joist warehouse serve" in message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--runner=storm", "--runner is local, prism, flink"),
        ("--runner=prism --parallelism=2", "unknown flag --parallelism"),
        ("--runner=prism --checkpoint_dir=here", "unknown flag --checkpoint_dir"),
        ("--runner=prism --environment_type=DOCKER", "needs --environment_config"),
        ("--runner=prism --runner_options=a=1", "needs a JSON object"),
        ("--flink_master=127.0.0.1:1", "unknown flag --flink_master"),
    ],
)
def test_a_wrong_call_is_refused(flags, message):
    assert message in run(TROUBLES, *flags.split(), status=2).stderr


def test_a_job_server_that_is_not_there_is_named():
    endpoint = f"127.0.0.1:{reserve_port()}"
    assert endpoint in run(TROUBLES, "--job_endpoint", endpoint, status=1).stderr
