"""The conformance suite on Beam's runners: all of it on Prism, and a core on each of the others."""

import pytest

from support import capabilities_page, conformance
from support.paths import ROOT
from support.peers.runners import job_server

PAGE = ROOT / "docs" / "runner-capabilities.md"

CORE = [
    "Basics.AnErrorEndsTheRunWithItsStepAndMessage",
    "Basics.MetricsCountEachElementOnce",
    "Windows.AReshuffleKeepsThemWithTimestampsAndPanes",
    "SideInputs.OfBoundedInputAreMatchedByWindow",
    "State.EveryKindIsKeptForAKeyAndWindow",
    "Sources.BoundedWorkThatIsSplitAndResumedIsDoneOnce",
]
STREAMING_CORE = [
    "Triggers.PanesAccumulateAndKnowTheirTiming",
    "Sources.ASplittableDoFnCheckpointsItselfAndMovesTheWatermark",
]


def run_suite(engine, tests):
    with job_server(conformance.ENGINES[engine][0]) as server:
        return {test: conformance.check(engine, server.endpoint, test) for test in tests}


def test_prism_does_what_the_manual_says():
    outcomes = run_suite("Prism", conformance.all_tests())
    assert (
        capabilities_page.column(outcomes)
        == capabilities_page.read_table(PAGE.read_text())["Prism"]
    )


@pytest.mark.parametrize("engine", ["Flink batch", "Flink streaming", "Spark"])
def test_the_core_passes(engine):
    tests = CORE + (STREAMING_CORE if engine == "Flink streaming" else [])
    assert run_suite(engine, tests) == dict.fromkeys(tests)


def test_workers_in_other_processes_pass_too():
    with job_server("prism") as server:
        for test in [*CORE, "Basics.PlansAreComputedOnceForAllWorkers", "Rows.JoinsMatchNoNull"]:
            flags = [f"--job_endpoint={server.endpoint}", "--environment_type=PROCESS"]
            result = conformance.run_test(test, flags)
            assert "[  PASSED  ] 1 test" in result.stdout, result.stdout


def test_the_page_has_the_limits_that_the_suite_knows():
    assert (
        capabilities_page.render(capabilities_page.read_table(PAGE.read_text())) == PAGE.read_text()
    )


@pytest.mark.campaign
@pytest.mark.parametrize("engine", conformance.ENGINES)
def test_conformance_matrix(engine):
    """Writes the engine's column of the page."""
    outcomes = run_suite(engine, conformance.all_tests())
    columns = capabilities_page.read_table(PAGE.read_text()) | {
        engine: capabilities_page.column(outcomes)
    }
    PAGE.write_text(capabilities_page.render(columns))
    print(f"\n{engine}: {list(outcomes.values()).count(None)} of {len(outcomes)} tests pass")
