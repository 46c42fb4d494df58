import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.loopback import fetch
from support.peers.beam import beam_gcp_python
from support.peers.runners import job_server
from support.processes import started

# In place of Docker's client. An image is a copy of its context.
DOCKER = """#!/bin/sh
echo "$@" >>{images}/calls
[ "$1" = build ] || exit 0
image={images}/$(printf %s "${{2#--tag=}}" | sed 's,/,%2F,g; s,:,%3A,g')
rm -rf "$image" && cp -r "$3" "$image"
"""


@dataclass
class StandIn:
    url: str
    images: Path

    def requests(self, method):
        return [it for it in fetch("GET", f"{self.url}/requests").json() if it["method"] == method]


@pytest.fixture(scope="package", autouse=True)
def bundles(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOIST_BUNDLE_DIR", str(tmp_path_factory.mktemp("bundles")))
        yield


@pytest.fixture(scope="package")
def prism(bundles):
    with job_server("prism") as server:
        yield server


@pytest.fixture(scope="package")
def service(prism, gcs, tmp_path_factory):
    images = tmp_path_factory.mktemp("images")
    (images / "docker").write_text(DOCKER.format(images=images))
    (images / "docker").chmod(0o755)
    script = Path(__file__).with_name("stand_in.py")
    command = [beam_gcp_python(), script, prism.endpoint, gcs, images]
    with (
        started(*command, stdout=subprocess.PIPE, text=True) as process,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PATH", f"{images}:{os.environ['PATH']}")
        yield StandIn(process.stdout.readline().strip(), images)


@pytest.fixture
def location(service, gcs):
    flags = {"project": "test-project", "region": "europe-west1"}
    flags |= {"dataflow_endpoint": service.url, "gcs_endpoint": gcs}
    return [f"--{name}={value}" for name, value in flags.items()]


@pytest.fixture
def on_dataflow(location, bucket):
    return ["--runner=dataflow", *location, f"--temp_location={bucket.url('temp')}"]
