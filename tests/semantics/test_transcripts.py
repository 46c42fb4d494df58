"""The trigger transcripts in Beam's package, read as Beam's trigger_test.py reads them."""

import ast

import pytest

from semantics import sides
from semantics.scenarios import watermark

TRANSFORMED = "OUTPUT_AT_EARLIEST_TRANSFORMED"


def call_of(node):
    """Python's spelling of windows or a trigger, as runner.cc takes it."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return [node.id]
    if node.func.id == "AfterWatermark":
        return watermark(**{it.arg: call_of(it.value) for it in node.keywords})
    # This one differs from FixedWindows only under TRANSFORMED.
    name = node.func.id.replace("CustomTimestampingFixedWindowsWindowFn", "FixedWindows")
    return [name, *map(call_of, node.args)]


def steps_of(spec):
    """Each event with the panes expected of it. Beam's test ignores `state` lines too."""
    steps = []
    for line in spec["transcript"]:
        ((action, argument),) = line.items()
        if action == "input":
            steps.append(({"elements": [["k", value, value] for value in argument]}, []))
        elif action == "watermark":
            steps.append(({"watermark": argument}, []))
        elif action == "expect":
            steps[-1][1].extend(argument)
        else:
            assert action == "state"
    return steps


def in_beams_words(pane):
    return {
        "window": [pane["start"], pane["end"] - 1],
        "values": pane["values"],
        "timestamp": pane["timestamp"],
        "index": pane["index"],
        "nonspeculative_index": pane["on_time_index"],
        "early": pane["timing"] == "EARLY",
        "late": pane["timing"] == "LATE",
        "final": pane["last"],
    }


def fault_in(spec, transform):
    """What Beam's test would say is wrong, or None."""
    steps = steps_of(spec)
    # One transcript that has to fail also misspells its key.
    windows = spec.get("window_fn") or spec["windowfn"]
    scenario = {
        "windows": call_of(ast.parse(windows, mode="eval").body),
        "trigger": call_of(ast.parse(spec.get("trigger_fn", "Default"), mode="eval").body),
        "mode": spec.get("accumulation_mode", "accumulating").upper(),
        "timestamps": spec.get("timestamp_combiner", "EOW").removeprefix("OUTPUT_AT_"),
        "lateness": spec.get("allowed_lateness", 0),
        "transform": transform,
        "timer_delay": 0,
        "script": [event for event, _ in steps],
    }
    [panes] = sides.joist([scenario], "--checking")
    for position, (event, expected) in enumerate(steps):
        actual = [in_beams_words(pane) for pane in panes if pane["round"] == position]
        for wanted in expected:
            matches = [pane for pane in actual if pane | wanted == pane]
            if not matches:
                return f"Unmatched output {wanted} after {event}, in {actual}"
            actual.remove(matches[0])
        if actual:
            return f"Unexpected output {actual} after {event}"
    return None


@pytest.fixture(scope="module")
def transcripts():
    return sides.beam("transcripts")


@pytest.mark.parametrize("transform", ["group", "combine"])
def test_right_ones_pass(transcripts, transform):
    specs = [
        spec
        for spec in transcripts
        if "error" not in spec and spec.get("timestamp_combiner") != TRANSFORMED
    ]
    assert len(specs) == 12
    faults = [(spec["name"], fault) for spec in specs if (fault := fault_in(spec, transform))]
    assert faults == []


def test_wrong_ones_fail_as_they_say(transcripts):
    specs = [spec for spec in transcripts if "error" in spec]
    assert len(specs) == 5
    for spec in specs:
        assert str(fault_in(spec, "group")).startswith(spec["error"]), spec["name"]


def test_transformed_timestamps_differ_only_by_their_shift(transcripts):
    """Joist has no such combiner. Nor has Beam's portable model, whose OutputTime is one of
    END_OF_WINDOW, LATEST_IN_PANE and EARLIEST_IN_PANE, so Beam's own runner skips this transcript.
    """
    [spec] = [spec for spec in transcripts if spec.get("timestamp_combiner") == TRANSFORMED]
    assert spec["broken_on"] == ["SwitchingDirectRunner"]
    unshifted = [
        {"expect": [pane | {"timestamp": pane["timestamp"] - 100} for pane in line["expect"]]}
        if "expect" in line
        else line
        for line in spec["transcript"]
    ]
    plain = spec | {"timestamp_combiner": "OUTPUT_AT_EARLIEST", "transcript": unshifted}
    assert fault_in(plain, "group") is None
