"""local-bigquery, on loopback."""

from contextlib import contextmanager

from support.loopback import reserve_port, serving
from support.peers.cache import HERE, cached, environment, pip


def _install_local_bigquery():
    python = environment("local-bigquery", "local-bigquery.yml", "local-bigquery.txt")
    python /= "bin/python"
    package = cached(
        "local-bigquery-0.4.0",
        lambda folder: pip(python, "install", "--target", folder, "local-bigquery==0.4.0"),
    )
    return python, package


@contextmanager
def local_bigquery(folder, gcs_url):
    """Yields the REST URL and the gRPC address of an independent BigQuery emulator."""
    python, package = _install_local_bigquery()
    rest, grpc = reserve_port(), reserve_port()
    command = [python, HERE / "run_local_bigquery.py", "--host", "127.0.0.1", "--port", rest]
    command += ["--grpc-port", grpc, "--data-dir", folder / "data"]
    variables = {"HOME": str(folder), "PYTHONPATH": str(package), "STORAGE_EMULATOR_HOST": gcs_url}
    with serving(command, [rest, grpc], folder, **variables):
        yield f"http://127.0.0.1:{rest}", f"127.0.0.1:{grpc}"
