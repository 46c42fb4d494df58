"""Runs the conformance suite on Beam's runners, and says what each is known to lack."""

import os
import re
import subprocess
from dataclasses import dataclass

from support.paths import BIN
from support.waiting import PATIENCE

PROGRAM = BIN / "conformance_tests"

# The job server of each engine, and its flags.
ENGINES = {
    "Prism": ("prism", []),
    "Flink batch": ("flink", []),
    "Flink streaming": ("flink", ["--streaming=true"]),
    "Spark": ("spark", []),
}


@dataclass(frozen=True)
class Limit:
    runner: str
    text: str  # what the runner does, and where Beam's source shows it
    refusals: tuple = ()  # features that Joist names as it refuses a pipeline
    fails: tuple = ()  # tests that run, and fail
    races: tuple = ()  # tests whose result depends on timing


LIMITS = [
    Limit(
        "prism",
        "Prism runs a step as soon as its side inputs' watermarks have reached its own, and shows "
        "it only windows that have ended (`bundleReady` and `GetSideData` in "
        "`engine/elementmanager.go`). Joist holds a step until bounded side inputs are complete.",
        refusals=("side inputs from a stream", "windowed side inputs for a stream"),
    ),
    Limit(
        "prism",
        "Prism merges sessions only among those that fire together, and also merges those that "
        "just touch (`gbkBytes` in `handlerunner.go`).",
        refusals=("sessions on a stream",),
    ),
    Limit(
        "prism",
        "Prism emits what a window holds at its end and at its expiry, whatever the trigger, and "
        "marks the latter as the last pane (`aggregateStageKind.buildEventTimeBundle`). So panes "
        "are cut elsewhere, and a finished trigger drops nothing.",
        fails=(
            "Triggers.FireByCount",
            "Triggers.FireByTheClock",
            "Triggers.ThatFinishDropTheRest",
            "Triggers.PanesAccumulateAndKnowTheirTiming",
            "Triggers.ALaterGroupingPassesEachPaneOn",
        ),
    ),
    Limit(
        "prism",
        "Prism gives a stateful step the elements of expired windows "
        "(`statefulStageKind.addPending`), so their state starts again.",
        fails=("State.IsNotMadeAgainForAnExpiredWindow",),
    ),
    Limit(
        "prism",
        "Under a TestStream, Prism runs a stateful step only when the watermark moves "
        "(`bundleReady`), so the step sees neither the script's order nor its clock.",
        fails=(
            "GroupIntoBatches.CutsByCountAndBytes",
            "GroupIntoBatches.CutsByTime",
            "Deduplicate.ForgetsInProcessingTime",
        ),
    ),
    Limit(
        "flink",
        "Flink's batch mode throws on finalization (`FlinkExecutableStageFunction`).",
        refusals=("bundle finalization",),
    ),
    Limit(
        "flink",
        "Flink's `TestStreamSource` throws when a script advances the processing time.",
        refusals=("a TestStream that advances the processing time",),
    ),
    Limit(
        "flink",
        "Flink's operators take side inputs and main inputs as they arrive, so an element may see "
        "an earlier or a later pane. They keep a side input's window for ever, and so drop no "
        "element for its sake (`DoFnOperator.processElement1` and `processElement2`).",
        fails=("SideInputs.AnExpiredElementIsDroppedRatherThanGivenTheDefault",),
        races=("SideInputs.AnAccumulatingMapKeepsEveryKeysLatestValue", "SideInputs.ChangeSlowly"),
    ),
    Limit(
        "spark",
        "Spark throws on finalization (`SparkExecutableStageFunction`).",
        refusals=("bundle finalization",),
    ),
    Limit(
        "spark",
        "Spark's portable streaming has no TestStream, side inputs, state or splittable DoFns "
        "(`SparkStreamingPortablePipelineTranslator`, `spark_job_server.gradle`).",
        refusals=("TestStream", "unbounded collections"),
    ),
]


def all_tests():
    listing = subprocess.check_output([PROGRAM, "--gtest_list_tests"], text=True)
    suites = re.findall(r"^(\w+\.)\n((?:  \w+\n)+)", listing, re.MULTILINE)
    return [suite + name for suite, names in suites for name in names.split()]


def run_test(test, flags):
    return subprocess.run(
        [PROGRAM, f"--gtest_filter={test}"],
        env=os.environ | {"JOIST_TEST_OPTIONS": " ".join(flags)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def check(engine, endpoint, test):
    """Returns nothing for a pass, and else what happened and the limit that explains it."""
    runner, flags = ENGINES[engine]
    result = run_test(test, [f"--job_endpoint={endpoint}", *flags])
    assert "1 test from 1 test suite ran" in result.stdout, result.stdout
    refused = re.search(r" needs (.*), which .* does not support", result.stdout)
    for limit in LIMITS:
        if limit.runner != runner:
            continue
        if refused and refused[1].startswith(limit.refusals):
            return "refused", limit
        if not refused and test in limit.fails + limit.races:
            is_wrong = "assertion failed" in result.stdout
            assert is_wrong or (test in limit.races and result.returncode == 0), result.stdout
            return "differs", limit
    assert result.returncode == 0, result.stdout
    return None
