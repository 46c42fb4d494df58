"""Runs programs, to their end or in the background."""

import subprocess
from contextlib import contextmanager

from support.waiting import PATIENCE

# Keeps Google's libraries from probing a metadata server, as scripts/dev does.
NO_METADATA_SERVER = {
    "GCE_METADATA_HOST": "127.0.0.1:1",
    "GCE_METADATA_ROOT": "127.0.0.1:1",
    "NO_GCE_CHECK": "true",
}


def run(*words, status=0, seconds=PATIENCE, **options):
    """With a status of None, any will do. The options are those of `subprocess.run`."""
    result = subprocess.run(
        list(map(str, words)),
        capture_output=True,
        text=True,
        timeout=seconds,
        check=False,
        **options,
    )
    assert status in (None, result.returncode), result.stdout[-3000:] + result.stderr
    return result


@contextmanager
def started(*words, **options):
    """Yields a process, and kills it at the end. The options are those of `subprocess.Popen`."""
    with subprocess.Popen(list(map(str, words)), **options) as process:
        try:
            yield process
        finally:
            process.kill()
