"""Plays each scenario on Joist and on Beam's Python SDK, and compares every field of every pane."""

import pytest

from semantics import sides
from semantics.differences import BEAM_STALLS, EXPECTED
from semantics.scenarios import SCENARIOS

SENT = {name: scenario.to_json() for name, scenario in SCENARIOS.items()}


@pytest.fixture(scope="module")
def beam():
    return dict(zip(SENT, sides.beam("run", list(SENT.values())), strict=True))


@pytest.fixture(scope="module", params=["--checking", "--threads=1"])
def joist(request):
    return dict(zip(SENT, sides.joist(list(SENT.values()), request.param), strict=True))


def comparable(panes):
    """Beam cannot say in which round a pane came."""
    return sorted(sorted((pane | {"round": None}).items()) for pane in panes)


@pytest.mark.parametrize("name", SCENARIOS)
def test_same_panes(name, joist, beam):
    panes = joist[name]
    assert panes
    for difference in EXPECTED.get(name, []):
        changed = difference(panes, SENT[name])
        assert changed != panes, f"{difference.__name__} does not apply"
        panes = changed
    assert comparable(panes) == comparable(beam[name]["panes"])
    assert beam[name]["stalled"] == (name in BEAM_STALLS)


def test_most_need_no_excuse():
    assert EXPECTED.keys() | BEAM_STALLS <= SCENARIOS.keys()
    assert len(SCENARIOS.keys() - EXPECTED.keys() - BEAM_STALLS) >= 50
