"""docs/runner-capabilities.md, from the outcomes of the conformance suite and back."""

import textwrap
from fnmatch import fnmatch

from support.conformance import ENGINES, LIMITS

# The rows of the table. A test belongs to the first that names it.
FEATURES = {
    "Bundle finalization": ["Basics.BundlesAreFinalized"],
    "Metrics and errors": ["Basics.Metrics*", "Basics.AnError*"],
    "ParDo, Flatten, Reshuffle, plans": ["Basics.*", "Partition.*", "Windows.AReshuffle*"],
    "Bounded splittable DoFns": ["Sources.*Bounded*"],
    "Unbounded splittable DoFns": ["Sources.*"],
    "Triggers by watermark": ["Triggers.FireAtThe*", "Windows.Late*", "Combine.Fanout*"],
    "Triggers by processing time": ["Triggers.FireByTheClock"],
    "Triggers by count, and panes": ["Triggers.*"],
    "Combines, joins, rows": ["Combine.*", "Joins.*", "Rows.*"],
    "Sessions on a stream": ["Windows.SessionsOfAStream*"],
    "Windows, sessions, custom merging": ["Windows.*"],
    "Side inputs and WaitOn, bounded": [
        "SideInputs.OfBounded*",
        "SideInputs.MayBeLarge",
        "SideInputs.HaveEveryShape",
        "Wait.HoldsBounded*",
    ],
    "Side inputs from a stream": ["SideInputs.*"],
    "State on a stream": ["State.OfAStream*", "State.IsNotMadeAgain*"],
    "Timers under a test clock": ["Timers.AreReplaced*", "*.Cuts*", "Deduplicate.*", "Wait.*"],
    "State and timers, bounded": ["State.*", "Timers.*", "GroupIntoBatches.*"],
    "Files from a stream": ["Files.EachPane*"],
    "Files": ["Files.*"],
}


def feature_of(test):
    return next(name for name, names in FEATURES.items() if any(fnmatch(test, n) for n in names))


def cell(outcomes):
    others = [outcome for outcome in outcomes if outcome]
    notes = sorted({(LIMITS.index(limit) + 1, what) for what, limit in others})
    passed = len(outcomes) - len(others)
    words = [f"{passed} of {len(outcomes)}"] if passed and others else []
    return ", ".join(words + [f"{what} ({number})" for number, what in notes]) or "yes"


def column(outcome_of_test):
    """An engine's cell for each feature."""
    return {
        feature: cell([it for test, it in outcome_of_test.items() if feature_of(test) == feature])
        for feature in FEATURES
    }


def read_table(page):
    """Each engine's column, as `render` wrote it."""
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    return {engine: {row[0]: row[at] for row in rows[1:]} for at, engine in enumerate(ENGINES, 1)}


def render(columns):
    intro = (
        "`scripts/campaign conformance` runs every test of `tests/conformance` on Beam 2.77.0's "
        "runners, and writes this page from the results. Joist names a feature that is *refused* "
        "before it submits the job. Where a runner *differs*, the job runs and the local runner's "
        "result is not what comes out. On Flink, an unbounded pipeline always uses streaming mode."
    )
    lines = ["# What each runner supports", "", textwrap.fill(intro, 100), ""]
    lines += ["| Feature | " + " | ".join(ENGINES) + " |", "|---" * (len(ENGINES) + 1) + "|"]
    for feature in sorted(FEATURES):
        lines.append(f"| {feature} | " + " | ".join(columns[it][feature] for it in ENGINES) + " |")
    lines.append("")
    for number, limit in enumerate(LIMITS, 1):
        lines.append(textwrap.fill(f"{number}. {limit.text}", 100, subsequent_indent="    "))
    return "\n".join(lines) + "\n"
