"""Calls Joist's scenario program, and Beam's."""

import json
import subprocess
from pathlib import Path

from support.paths import BIN
from support.peers.beam import beam_python
from support.waiting import PATIENCE


def _call(command, given):
    result = subprocess.run(
        command,
        input=json.dumps(given),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def joist(scenarios, *flags):
    return _call([BIN / "scenario_runner", *flags], scenarios)


def beam(action, scenarios=None):
    return _call([beam_python(), Path(__file__).with_name("beam_side.py"), action], scenarios)
