"""Short spellings for the tests of YAML pipelines."""

import json

import yaml

from support.paths import ROOT


def step(kind, **config):
    return {"type": kind, "config": config}


PRINT = step("WriteToJson", path="-")


def pipeline_of(*transforms, kind="chain"):
    """The text of a pipeline's file."""
    return json.dumps({"pipeline": {"type": kind, "transforms": transforms}})


def printed(result, key=str):
    """The JSON lines on standard output, sorted."""
    return sorted(map(json.loads, result.stdout.splitlines()), key=key)


def beam_cases():
    """The text of each pipeline in beam_cases.yaml, by name."""
    cases = {}
    for name, body in yaml.safe_load((ROOT / "tests/yaml/beam_cases.yaml").read_text()).items():
        if isinstance(body, list):
            ends = [] if name.startswith("fails") else [{"type": "LogForTesting"}]
            body = {"type": "chain", "transforms": body + ends}
        if not name.startswith("_"):
            # Through JSON, since Beam takes two uses of an anchor for one transform.
            cases[name] = yaml.safe_dump(
                {"pipeline": json.loads(json.dumps(body))}, sort_keys=False
            )
    return cases
