"""Short spellings for the tests of YAML pipelines."""

import json


def step(kind, **config):
    return {"type": kind, "config": config}


PRINT = step("WriteToJson", path="-")


def printed(result, key=str):
    """The JSON lines on standard output, sorted."""
    return sorted(map(json.loads, result.stdout.splitlines()), key=key)
