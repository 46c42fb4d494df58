"""Calls Joist's scenario program, and Beam's."""

import json
from pathlib import Path

from support.paths import BIN
from support.peers.beam import beam_python
from support.processes import run


def _call(command, given):
    return json.loads(run(*command, input=json.dumps(given)).stdout)


def joist(scenarios, *flags):
    return _call([BIN / "scenario_runner", *flags], scenarios)


def beam(action, scenarios=None):
    return _call([beam_python(), Path(__file__).with_name("beam_side.py"), action], scenarios)
