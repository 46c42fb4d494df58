"""Apache Beam's own YAML runner, and the manual in its wheel."""

import hashlib
import json
import subprocess
from pathlib import Path

from support.peers.beam import beam_python
from support.peers.cache import HERE, cached, pip

DRIVER = HERE / "run_beam_yaml.py"


def _digest(*texts):
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def _versions():
    return _digest(*((HERE / name).read_text() for name in ["beam.txt", "beam-yaml.txt"]))


def beam_yaml_python():
    """The start of a command. With no PATH, Beam finds no Java and fetches no expansion service."""
    python = beam_python()
    extras = cached(
        f"beam-yaml-{_versions()}",
        lambda folder: pip(python, "install", "--target", folder, "-r", HERE / "beam-yaml.txt"),
    )
    return ["env", f"PYTHONPATH={extras}", "PATH=", python]


def beam_yaml_manual():
    return sorted(
        beam_python().parents[1].glob("lib/python3.??/site-packages/apache_beam/yaml/docs/*.md")
    )


def beam_answers(cases):
    """For each {"files", "variables"}, the lines that its p.yaml logs, or else its error.

    Answers are kept by content. The missing ones are computed in one process.
    """
    folder = cached(f"beam-yaml-answers-{_digest(_versions(), DRIVER.read_text())}", Path.exists)
    paths = [folder / f"{_digest(json.dumps(case))}.json" for case in cases]
    missing = {
        str(path): case for path, case in zip(paths, cases, strict=True) if not path.exists()
    }
    if missing:
        command = [*beam_yaml_python(), "-P", DRIVER]
        subprocess.run(command, input=json.dumps(missing), text=True, check=True)
    return [json.loads(path.read_text()) for path in paths]
