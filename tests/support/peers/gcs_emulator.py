"""fake-gcs-server, on loopback."""

import os
import subprocess
from contextlib import contextmanager

from support.loopback import reserve_port, serving
from support.peers.cache import cached, go


def _install_fake_gcs():
    def fill(folder):
        subprocess.run(
            [go(), "install", "github.com/fsouza/fake-gcs-server@v1.56.1"],
            env=os.environ | {"GOBIN": str(folder), "CGO_ENABLED": "0"},
            check=True,
        )

    return cached("fake-gcs-server-1.56.1", fill) / "fake-gcs-server"


@contextmanager
def fake_gcs(folder):
    """Yields the URL of a Cloud Storage emulator."""
    port = reserve_port()
    host = f"127.0.0.1:{port}"
    command = [_install_fake_gcs(), "-scheme", "http", "-host", "127.0.0.1", "-port", port]
    command += ["-backend", "memory", "-external-url", f"http://{host}", "-public-host", host]
    with serving(command, [port], folder):
        yield f"http://{host}"
