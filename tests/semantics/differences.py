"""Where Beam's Python direct runner departs from Beam's Java runner core, and Joist follows Java.

Each function takes Joist's panes and the scenario's JSON, and returns the panes that Python gives.
Java's classes are in runners/core-java, and Python's in apache_beam/transforms/trigger.py.
"""

GLOBAL_END = 9_223_371_950_454_776


def _is_at_expiry(pane, scenario):
    script = [*scenario["script"], {"watermark": float("inf")}]
    watermark = script[pane["round"]].get("watermark", float("-inf"))
    return watermark >= pane["end"] + scenario["lateness"]


def no_pane_at_expiry(panes, scenario):
    """ReduceFnRunner.onTimers emits what a window still holds, or owes, as it expires.
    GeneralTriggerDriver never collects a window, and so loses those values."""
    return [pane for pane in panes if not _is_at_expiry(pane, scenario)]


def not_last_at_expiry(panes, scenario):
    """For the same reason, Python calls a pane last only if its trigger finished."""
    return [pane | {"last": False} if _is_at_expiry(pane, scenario) else pane for pane in panes]


def shorter_global_window(panes, _scenario):
    """GLOBAL_WINDOW_MAX_TIMESTAMP_MILLIS of beam_runner_api.proto is the window's last instant.
    Python takes it for the end, which is not in the window."""
    return [
        pane | {"end": GLOBAL_END - 1, "timestamp": min(pane["timestamp"], GLOBAL_END - 2)}
        for pane in panes
    ]


def takes_elements_at_expiry(panes, _scenario):
    """LateDataUtils.garbageCollectionTime adds the lateness to a window's last instant. Python adds
    it to the end, so it takes one more pane with the watermark exactly there."""
    return [*panes, panes[-1] | {"values": [3], "index": 2, "on_time_index": 2}]


def early_while_values_wait(panes, _scenario):
    """PaneInfoTracker calls a pane early only before the input watermark passes. Python asks the
    output watermark, which values that wait hold back, and logs "Watermark moved backwards"."""
    changed = []
    for pane in panes:
        if pane["timing"] == "LATE" and len(pane["values"]) > 1:
            on_time_index = pane["on_time_index"] or -1
            changed.append(pane | {"timing": "EARLY", "on_time_index": on_time_index})
        else:
            changed.append(pane)
    return changed


def clock_taken_for_watermark(panes, _scenario):
    """GeneralTriggerDriver.process_timer passes a timer's processing time as the watermark, so a
    pane is late once the clock has passed the window. PaneInfoTracker never reads the clock."""
    return [*panes[:-1], panes[-1] | {"timing": "LATE", "on_time_index": 0}]


def reopened_session_stays_late(panes, _scenario):
    """AfterWatermarkEarlyAndLate.onMerge waits for the watermark again if the merged window ends
    after it. Python goes on with the late trigger, which fires at once."""
    return [*panes[:-1], panes[-1] | {"timing": "EARLY", "on_time_index": -1}]


def closed_session_merges(panes, _scenario):
    """ReduceFnRunner.emit takes a closed window out of those that merge, so later elements start a
    new session. Python merges its tombstone into theirs, and drops them."""
    return panes[:1]


def no_call_at_expiry(panes, _scenario):
    """Python has no counterpart of Java's @OnWindowExpiration."""
    return [pane for pane in panes if not pane["key"].endswith("expiry")]


def timer_fires_at_watermark(panes, _scenario):
    """InMemoryTimerInternals fires a timer once the watermark is after it, since an element with
    that timestamp is still on time until then. Python fires it when the two are equal."""
    return [pane | {"values": pane["values"][:-1]} for pane in panes]


def clock_timer_stamps_with_clock(*times):
    """By default SimpleDoFnRunner gives a processing timer the timestamp of the element that set
    it. Python's direct runner gives it the processing time."""
    return lambda panes, _scenario: [
        pane | {"timestamp": time} for pane, time in zip(panes, times, strict=True)
    ]


_TIMERS = [no_call_at_expiry, shorter_global_window]
_GLOBAL = [no_pane_at_expiry, shorter_global_window]

# Any other scenario gives the same panes in both.
EXPECTED = {
    "fixed, no lateness": [not_last_at_expiry],
    "late, exactly at expiry": [takes_elements_at_expiry],
    "late count": [early_while_values_wait],
    "late count, first": [early_while_values_wait],
    "late count, left over": [no_pane_at_expiry, early_while_values_wait],
    "late count, reopens a session": [reopened_session_stays_late],
    "early and late, sessions": [early_while_values_wait],
    "count, repeated": [no_pane_at_expiry],
    "count, repeated, left over": [no_pane_at_expiry],
    "count, global": _GLOBAL,
    "count, across the watermark": [early_while_values_wait],
    "count, sessions add up": [no_pane_at_expiry],
    "count, closed session": [closed_session_merges],
    "delay, repeated": _GLOBAL,
    "delay, exactly": [no_pane_at_expiry, clock_taken_for_watermark],
    "delay, sessions": [no_pane_at_expiry],
    "any, count or delay": _GLOBAL,
    "all, counts": [no_pane_at_expiry],
    "each, repeated": [no_pane_at_expiry],
    "each, then forever": _GLOBAL,
    "each, sessions": [no_pane_at_expiry],
    "never": [no_pane_at_expiry],
    "earliest, each pane": [no_pane_at_expiry],
    "timer": _TIMERS,
    "timer, replaced": [shorter_global_window],
    "timer, cleared": _TIMERS,
    "timer, tags": [shorter_global_window],
    "timer, sets itself": [shorter_global_window],
    "timer, each window": [no_call_at_expiry],
    "timer, sliding": [no_call_at_expiry],
    "timer, set in the past": _TIMERS,
    "timer, watermark exactly": [shorter_global_window, timer_fires_at_watermark],
    "timer, clock": [*_TIMERS, clock_timer_stamps_with_clock(5_000)],
    "timer, clock replaced and cleared": [*_TIMERS, clock_timer_stamps_with_clock(9_000)],
}

# With no expiry, Python never releases these windows' holds. It emits its panes, then fails.
BEAM_STALLS = {
    "late count",
    "late count, first",
    "late count, left over",
    "late count, reopens a session",
    "early and late, sessions",
    "count, repeated, left over",
    "any, once",
    "never",
}
