"""Scenarios that Joist and Beam both run. They are written in seconds, and sent in milliseconds."""

from dataclasses import dataclass

GLOBAL = ["GlobalWindows"]
FIXED = ["FixedWindows", 10_000]
SLIDING = ["SlidingWindows", 10_000, 5_000]
SESSIONS = ["Sessions", 10_000]
DEFAULT = ["Default"]


def count(elements):
    return ["AfterCount", elements]


def delay(seconds):
    return ["AfterProcessingTime", seconds * 1000]


def watermark(early=None, late=None):
    return ["AfterWatermark", early, late]


def forever(trigger):
    return ["Repeatedly", trigger]


def millis(seconds):
    return round(float(seconds) * 1000)


def element_of(text):
    """`SECONDS`, `KEY:SECONDS` or `SECONDS=VALUE`. The value is by default the whole seconds."""
    key, _, rest = text.rpartition(":")
    seconds, _, value = rest.partition("=")
    return [key or "k", int(value or float(seconds)), millis(seconds)]


def event_of(word):
    """`w10` moves the watermark to 10 s, `+5` moves the clock by 5 s, and `1,2` adds elements."""
    if word[0] == "w":
        return {"watermark": millis(word[1:])}
    if word[0] == "+":
        return {"clock": millis(word[1:])}
    return {"elements": [element_of(text) for text in word.split(",")]}


@dataclass
class Scenario:
    windows: list
    script: str
    trigger: list | None = None
    lateness: int = 0
    mode: str = "DISCARDING"
    timestamps: str = "EOW"
    transform: str = "group"

    def to_json(self):
        return {
            "windows": self.windows,
            "script": [event_of(word) for word in self.script.split()],
            "trigger": self.trigger or DEFAULT,
            "lateness": millis(self.lateness),
            "mode": self.mode,
            "timestamps": self.timestamps,
            "transform": self.transform,
            "timer_delay": 5000,
        }


S = Scenario
ALL = "ACCUMULATING"
SCENARIOS = {
    # Windows
    "fixed": S(FIXED, "1,2,12 w10 13,25 w20 w30", lateness=100),
    "fixed, several keys": S(FIXED, "a:1,b:2,a:3 b:11 w10 a:19.999,a:20 w40", lateness=100),
    "fixed, offset": S(["FixedWindows", 10_000, 3_000], "2,3,12,13 w30", lateness=100),
    "fixed, before 1970": S(FIXED, "-11,-10,-1,0 w10", lateness=100),
    "fixed, no lateness": S(FIXED, "1,2,12 w11 3 13"),
    "fixed, watermark just short": S(FIXED, "1 w9.999 2 w10 3", lateness=100),
    "sliding": S(SLIDING, "1,6,11 w10 12 w30", lateness=100),
    "sliding, offset": S(["SlidingWindows", 9_000, 3_000, 1_000], "1,5,9 w30", lateness=100),
    "sliding, period not a divisor": S(
        ["SlidingWindows", 10_000, 4_000], "1,3,9 w30", lateness=100
    ),
    "sliding, with gaps": S(["SlidingWindows", 2_000, 5_000], "1,5,6 w30", lateness=100),
    "sessions": S(SESSIONS, "1,5 30 w20 35 w50", lateness=100),
    "sessions, bridged": S(SESSIONS, "1 18 9 w40", lateness=100),
    "sessions, touching": S(SESSIONS, "1 11 20.999 w40", lateness=100),
    "sessions, several keys": S(SESSIONS, "a:1,b:5 a:12,b:12 w40", lateness=100),
    # Lateness
    "late, discarding": S(FIXED, "1 w10 2 3,4", lateness=100),
    "late, accumulating": S(FIXED, "1 w10 2 3,4", lateness=100, mode=ALL),
    "late, first of its window": S(FIXED, "w15 2 3", lateness=100),
    "late, too late": S(FIXED, "1 w10 w14.999 2 w16 3 11 w20", lateness=5),
    "late, exactly at expiry": S(FIXED, "1 w10 2 w15 3", lateness=5),
    "late, for some sliding windows": S(SLIDING, "6 w11 7 w14 8 w15", lateness=2),
    "late, inside a session": S(SESSIONS, "1,5 w20 3", lateness=100, mode=ALL),
    "late, extends a session": S(SESSIONS, "1 w20 5", lateness=100, mode=ALL),
    "late, reopens a session": S(SESSIONS, "1 w12 9 w30", lateness=100, mode=ALL),
    "late, bridges sessions": S(SESSIONS, "1,18 w40 9", lateness=100, mode=ALL),
    "late, bridges sessions, discarding": S(SESSIONS, "1,18 w15 9 w40", lateness=100),
    # AfterWatermark. The two with a delay steer clear of differences.clock_taken_for_watermark.
    "watermark": S(FIXED, "1,2 w10 3", watermark(), lateness=100),
    "early count": S(FIXED, "1 2 3 4 5 w10", watermark(count(2))),
    "early count, accumulating": S(FIXED, "1 2 3 4 5 w10", watermark(count(2)), mode=ALL),
    "early count, empty on time": S(FIXED, "1 2 w10", watermark(count(2))),
    "early count, one bundle": S(FIXED, "1,2,3,4,5 w10", watermark(count(2))),
    "early delay": S(FIXED, "91 +3 92 +3 93 +6 94 w100", watermark(delay(5))),
    "late count": S(FIXED, "1 w10 2 3 4 5", watermark(None, count(2)), lateness=100),
    "late count, first": S(FIXED, "w10 2 3 4", watermark(None, count(2)), lateness=100),
    "late count, left over": S(FIXED, "1 w10 2 3 4", watermark(None, count(2)), lateness=100),
    "late delay": S(FIXED, "1 w10 +20 2 +3 3 +3", watermark(None, delay(5)), lateness=100),
    "early and late": S(FIXED, "1 2 3 w10 4 5", watermark(count(2), count(1)), 100, ALL),
    "early and late, sliding": S(SLIDING, "6 7 w10 8 w15 9", watermark(count(2), count(1)), 100),
    "early, sessions": S(SESSIONS, "1 2 18 9 20 w40", watermark(count(2)), mode=ALL),
    "early and late, sessions": S(SESSIONS, "1,5 6 w20 2 3", watermark(count(2), count(2)), 100),
    "late count, reopens a session": S(SESSIONS, "1 w12 9 w30", watermark(None, count(1)), 100),
    # Other triggers
    "count, once": S(FIXED, "1 2 3 4", count(2)),
    "count, repeated": S(FIXED, "1 2 3 4 w5 5,6,7", forever(count(2)), lateness=100),
    "count, repeated, left over": S(FIXED, "1 2 3", forever(count(2))),
    "count, global": S(GLOBAL, "a:1 b:2 a:3 b:4 a:5,a:6", forever(count(2)), mode=ALL),
    "count, across the watermark": S(FIXED, "1 2 w20 3 4", forever(count(2)), lateness=100),
    "count, sessions add up": S(SESSIONS, "1 18 9", forever(count(3))),
    "count, closed session": S(SESSIONS, "1 2 8 9", count(2)),
    "delay, once": S(FIXED, "1 +4 2 +2 3", delay(5)),
    "delay, repeated": S(GLOBAL, "1 +4 2 +2 3 +4 4 +2", forever(delay(5))),
    "delay, exactly": S(FIXED, "1 +5 2 +5", forever(delay(5)), mode=ALL),
    "delay, sessions": S(SESSIONS, "1 +3 5 +3", forever(delay(5))),
    "repeated watermark": S(FIXED, "1 w10 2 3", forever(watermark()), lateness=100),
    "any, once": S(FIXED, "1 2 3", ["AfterAny", count(2), watermark()]),
    "any, count or watermark": S(
        FIXED, "1 2 3 w10 4", forever(["AfterAny", count(2), watermark()]), lateness=100
    ),
    "any, count or delay": S(GLOBAL, "1 2 3 +1 4 +6", forever(["AfterAny", count(3), delay(5)])),
    "all, counts": S(FIXED, "1 2 3 4 5 6", forever(["AfterAll", count(2), count(3)])),
    "all, count and watermark": S(FIXED, "1 2 w10 3", ["AfterAll", count(2), watermark()], 100),
    "all, count and delay": S(FIXED, "1 2 +6", ["AfterAll", count(2), delay(5)]),
    "each": S(FIXED, "1 2 3 4 5 6 7", ["AfterEach", count(1), count(2), count(3)]),
    "each, repeated": S(FIXED, "1 2 3 4 5 6", forever(["AfterEach", count(1), count(2)]), mode=ALL),
    "each, then forever": S(GLOBAL, "1 2 3 4 5", ["AfterEach", count(3), forever(count(1))]),
    "each, sessions": S(SESSIONS, "1 2 18 9 10 11", ["AfterEach", count(2), forever(count(3))]),
    "or finally, count": S(FIXED, "1 2 3 4 5 6", ["OrFinally", forever(count(2)), count(5)]),
    "or finally, watermark": S(
        FIXED, "1 2 3 w10 4", ["OrFinally", forever(count(2)), watermark()], 100, ALL
    ),
    "never": S(FIXED, "1 w10 2", ["Never"], lateness=100),
    # Timestamps
    "earliest": S(FIXED, "3,7 2 15 w20", lateness=100, timestamps="EARLIEST"),
    "latest": S(FIXED, "3,7 2 15 w20", lateness=100, timestamps="LATEST"),
    "earliest, behind the watermark": S(FIXED, "w5 2,7 w10", lateness=100, timestamps="EARLIEST"),
    "earliest, late": S(FIXED, "3 w10 2", lateness=100, timestamps="EARLIEST"),
    "latest, sliding": S(SLIDING, "3,7,11 w20", lateness=100, timestamps="LATEST"),
    "earliest, sessions": S(SESSIONS, "18 1 9 w40", lateness=100, timestamps="EARLIEST"),
    "latest, sessions": S(SESSIONS, "18 1 9 w40", lateness=100, timestamps="LATEST"),
    "earliest, each pane": S(FIXED, "1 2 5 4", forever(count(2)), timestamps="EARLIEST"),
    "latest, early panes": S(FIXED, "1 2 5 w10", watermark(count(2)), timestamps="LATEST"),
    # Combines
    "combine": S(FIXED, "a:1,b:2,a:3 a:4 w10 a:5", lateness=100, mode=ALL, transform="combine"),
    "combine, sliding": S(SLIDING, "1,6,7,11 w10 8 w30", lateness=100, transform="combine"),
    "combine, sessions": S(SESSIONS, "1,18,9,40 w60", lateness=100, transform="combine"),
    "combine, early": S(FIXED, "1,2 3 4 w10", watermark(count(2)), transform="combine"),
    "combine, earliest": S(FIXED, "w5 2,7 w10", None, 100, ALL, "EARLIEST", "combine"),
    # State and timers: a value's last digit is a TimerAction of scenario.h.
    "timer": S(GLOBAL, "1=1 2=10 w5 3=20 w7 4=30", transform="timers"),
    "timer, replaced": S(GLOBAL, "1=1 4=11 w7 5=20 w10", transform="timers"),
    "timer, cleared": S(GLOBAL, "a:1=1,b:1=1 a:2=4 w10", transform="timers"),
    "timer, tags": S(GLOBAL, "1=1 3=3 2=2 2=5 w7 7=10 w9", transform="timers"),
    "timer, sets itself": S(GLOBAL, "1=2 w7 8=10 w12 w17", transform="timers"),
    "timer, each window": S(FIXED, "1=1 8=10 18=11 w7 w30", transform="timers"),
    "timer, sliding": S(SLIDING, "7=1 11=10 w30", transform="timers"),
    "timer, set in the past": S(GLOBAL, "w20 1=1 2=10", transform="timers"),
    "timer, watermark exactly": S(GLOBAL, "1=1 w6 7=10 w7", transform="timers"),
    "timer, clock": S(GLOBAL, "1=6 +4 2=10 +2 3=20", transform="timers"),
    "timer, clock replaced and cleared": S(
        GLOBAL, "a:1=6,b:1=6 +4 a:2=16,b:2=7 +4 a:3=20 +4", transform="timers"
    ),
}
