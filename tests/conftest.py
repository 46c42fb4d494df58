"""Fixtures for tests that run whole programs. `scripts/test` builds those first."""

import subprocess

import pytest

from support.paths import BIN


@pytest.fixture
def joist(tmp_path):
    """Runs the command line in the test's own folder, so with a warehouse of its own."""

    def run(*args, status=0, stdin=None):
        result = subprocess.run(
            [BIN / "joist", *map(str, args)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    return run
