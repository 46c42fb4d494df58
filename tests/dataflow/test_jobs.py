"""`--runner dataflow`, against the stand-in."""

import json
import re
import signal
from pathlib import Path

import pytest

from support.paths import BIN, ROOT
from support.peers.beam import beam_gcp_python
from support.processes import run, started
from support.waiting import PATIENCE, wait_for
from support.warehouse import PROJECT, serve

TROUBLES = BIN / "troubled_pipeline"
IMAGE = "images.example/joist:1"


@pytest.fixture(scope="module")
def image(service, tmp_path_factory):
    """It holds another program than the jobs do, so each must bring its own."""
    spec = tmp_path_factory.mktemp("image") / "spec.json"
    run(BIN / "joist", "template", "build", BIN / "wordcount", spec, "--image", IMAGE)


@pytest.fixture
def flags(on_dataflow, image):
    return [*on_dataflow, f"--sdk_container_image={IMAGE}"]


def job_id(result):
    return re.search(r"created job (\w+)", result.stderr)[1]


def test_a_job_is_staged_run_and_followed(flags):
    result = run(TROUBLES, *flags)
    assert result.stdout == "elsewhere 3\n"
    assert re.findall(r"Starting worker (\d)", result.stderr) == ["0", "1", "2"]
    assert f"job {job_id(result)} is done" in result.stderr


def test_a_load_goes_from_cloud_storage_to_a_table(joist, flags, bucket, gcs, tmp_path):
    bucket.put("weather.csv", (ROOT / "examples/data/weather.csv").read_bytes())
    with serve(tmp_path / "served", "--gcs_endpoint", gcs) as warehouse:
        warehouse.client.create_dataset(f"{PROJECT}.shop")
        flags += ["--bigquery_endpoint", warehouse.rest_url]
        flags += ["--bigquery_storage_endpoint", warehouse.grpc_address]
        done = joist("load", bucket.url("weather.csv"), "shop.followed", *flags)
        assert "1,095 rows read, 1,095 written" in done.stderr

        # What its plans have made must outlast the program.
        left = joist("load", bucket.url("weather.csv"), "shop.left", "--async", *flags)
        joist("dataflow", "follow", job_id(left), *flags[1:5])
        for table in ("followed", "left"):
            assert warehouse.client.get_table(f"{PROJECT}.shop.{table}").num_rows == 1095


def test_a_workers_exception_reaches_the_terminal(flags):
    result = run(TROUBLES, "--trouble=exception", *flags, status=1)
    assert result.stderr.endswith("error: element 2 is bad (in step Work)\n")


def test_a_missing_permission_names_the_role(flags):
    assert "roles/dataflow.developer" in run(TROUBLES, "--job_name=denied", *flags, status=1).stderr


def test_a_lost_reply_makes_one_job(flags, service):
    assert run(TROUBLES, "--job_name=unlucky", *flags).stdout == "elsewhere 3\n"
    sent = [it["body"] for it in service.requests("POST") if it["body"].get("name") == "unlucky"]
    assert len(sent) == 2 and sent[0] == sent[1]


@pytest.mark.parametrize(
    ("sent", "state", "status"),
    [(signal.SIGINT, "JOB_STATE_CANCELLED", 130), (signal.SIGUSR1, "JOB_STATE_DRAINED", 0)],
)
def test_a_signal_cancels_or_drains(flags, service, tmp_path, sent, state, status):
    log = tmp_path / "log"
    command = [TROUBLES, "--trouble=endless", *flags]
    with log.open("w") as output, started(*command, stderr=output) as program:
        wait_for(lambda: " is running" in log.read_text(), explain=log.read_text)
        program.send_signal(sent)
        assert program.wait(timeout=PATIENCE) == status
    assert service.requests("PUT")[-1]["body"] == {"requestedState": state}


def test_an_update_keeps_the_first_jobs_plans(joist, flags, location, service):
    stream = [TROUBLES, "--trouble=endless", "--job_name=clicks", "--async", *flags]
    assert "no job named clicks" in run(*stream, "--update", status=1).stderr
    first = run(*stream)
    assert "planned once" in first.stderr
    assert "already has the name clicks" in run(*stream, status=1).stderr

    def update(*more):
        def attempt():
            result = run(*stream, "--update", *more, status=None)
            return "no job named" not in result.stderr and result

        return wait_for(attempt)

    assert "cannot update: --shuffle_shards" in update("--shuffle_shards=7").stderr
    second = update()
    assert "planned once" not in second.stderr
    assert service.requests("POST")[-1]["body"]["replaceJobId"] == job_id(first)
    assert "is updated" in joist("dataflow", "follow", job_id(first), *location).stderr

    joist("dataflow", "cancel", job_id(second), *location)
    assert "cancelled" in joist("dataflow", "follow", job_id(second), *location, status=1).stderr


def comparable(job):
    """Without what names a run or an SDK."""
    text = re.sub(r"/like\.[0-9a-f.]+|(?<=joist-bundle)-\w+", "", json.dumps(job))
    job = json.loads(text)
    environment = job["environment"]
    assert job.pop("clientRequestId") and environment.pop("userAgent").keys() == {"name", "version"}
    (image,) = environment["workerPools"][0]["sdkHarnessContainerImages"]
    assert image.pop("environmentId") and image.pop("capabilities")
    options = environment["sdkPipelineOptions"].pop("options")
    assert options.pop("pipelineProtoHash")
    environment["sdkPipelineOptions"]["display_data"] = []
    for holder in (environment, options):
        # Python asks for a process on each core, where Joist has threads.
        holder["experiments"] = set(holder["experiments"]) - {"use_multiple_sdk_containers"}
    return job, options


@pytest.mark.parametrize(
    "like",
    [
        "",
        "--streaming --labels=team=data --experiments=one --service_account_email=a@b.example "
        "--network=net --subnetwork=regions/r/subnetworks/s --machine_type=n2-standard-4 "
        "--num_workers=2 --max_num_workers=9 --disk_size_gb=40 --worker_zone=europe-west1-b "
        "--autoscaling_algorithm=THROUGHPUT_BASED --no_use_public_ips --dataflow_kms_key=key "
        "--dataflow_service_options=enable_prime --staging_location=gs://{bucket}/staging",
    ],
)
def test_the_job_is_what_beams_python_sdk_sends(bucket, gcs, tmp_path, like):
    shared = ["--project=test-project", "--region=europe-west1", "--job_name=like"]
    shared += [f"--temp_location={bucket.url('temp')}", f"--sdk_container_image={IMAGE}"]
    shared += like.format(bucket=bucket.name).split()
    written = tmp_path / "job.json"
    own = ["--runner=dataflow", f"--gcs_endpoint={gcs}", f"--template_location={written}"]
    run(TROUBLES, *shared, *own)
    python = run(beam_gcp_python(), Path(__file__).with_name("python_job.py"), *shared)

    ours, our_options = comparable(json.loads(written.read_text()))
    theirs, their_options = comparable(json.loads(python.stdout))
    assert ours == theirs
    assert our_options == {name: their_options[name] for name in our_options}


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("--job_name=Big_Name", "small letters"),
        ("--staging_location=/tmp/here", "must be gs://"),
        ("--update", "needs --job_name"),
        ("--update --job_name=batch", "only a streaming job"),
        ("--num_workers=3 --max_num_workers=2", "more than --max_num_workers"),
        ("--environment_type=PROCESS", "unknown flag"),
    ],
)
def test_a_wrong_call_is_refused(on_dataflow, wrong, message):
    flags = [*on_dataflow, f"--sdk_container_image={IMAGE}", *wrong.split()]
    assert message in run(TROUBLES, *flags, status=2).stderr


def test_what_is_missing_or_local_is_named(joist, on_dataflow):
    assert "--sdk_container_image is required" in run(TROUBLES, *on_dataflow, status=2).stderr
    load = ["load", ROOT / "examples/data/weather.csv", "shop.t", "--sdk_container_image=x"]
    assert "Use gs://" in joist(*load, *on_dataflow, status=2).stderr
