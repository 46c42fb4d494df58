"""Runs each example as scripts/example does, against an answer computed from the sample files."""

import csv
import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from statistics import fmean
from xml.etree import ElementTree

import pytest

from support import processes
from support.paths import BIN, ROOT

DATA = ROOT / "examples" / "data"
POSTS = (DATA / "posts.txt").read_text(encoding="utf-8")
MINUTE = timedelta(minutes=1)
WAREHOUSE = ["--warehouse", ".joist/examples"]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    return lambda *words: processes.run("examples/run", *words, cwd=tmp_path, env=environment)


@pytest.fixture
def table(joist):
    def rows(name):
        text = joist("export", f"local:reports.{name}", "-", *WAREHOUSE).stdout
        return [json.loads(line) for line in text.splitlines()]

    return rows


def both_forms(name):
    return pytest.mark.parametrize("example", [name, f"{name}.yaml"])


def sample(name):
    with (DATA / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def timed_messages(topic):
    lines = (DATA / f"{topic}.txt").read_text(encoding="utf-8").splitlines()
    return [(int(millis), text) for millis, text in (line.split(" ", 1) for line in lines)]


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def assert_rows(rows, columns, expected):
    """Compares the named columns in any order of rows, and floats to nine places."""

    def bag(tuples):
        return Counter(tuple(round(v, 9) if isinstance(v, float) else v for v in t) for t in tuples)

    assert bag([row[name] for name in columns.split()] for row in rows) == bag(expected) != bag([])


def spelled(time):
    return time.strftime("%Y-%m-%d %H:%M:%S.%f UTC").replace(".000000", "")


def temperatures():
    return grouped((int(day["month"]), float(day["mean_temp"])) for day in sample("weather"))


def sensors():
    """Each line's time and cells."""
    with (DATA / "traffic.csv").open() as file:
        for cells in csv.reader(file):
            yield datetime.strptime(cells[0], "%m/%d/%Y %H:%M:%S").replace(tzinfo=UTC), cells


def window_ends(time, size, period):
    """The last millisecond of each sliding window that holds `time`."""
    start = time - time.minute % period * MINUTE
    return [start + n * MINUTE - timedelta(milliseconds=1) for n in range(period, size + 1, period)]


def test_the_sample_files_are_what_the_generator_writes(tmp_path):
    subprocess.run([sys.executable, DATA / "generate.py", tmp_path], check=True)
    samples = [path for path in DATA.iterdir() if path.suffix in (".csv", ".txt", ".xml")]
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_bytes() for path in samples}


def test_the_list_has_every_example():
    links = set(re.findall(r"\]\(([\w./-]+)", (ROOT / "examples/README.md").read_text()))
    files = [*ROOT.glob("examples/cpp/*.cc"), *ROOT.glob("examples/yaml/*")]
    assert {f"{path.parent.name}/{path.name}" for path in files} <= links
    assert all((ROOT / "examples" / link).exists() for link in links)


@both_forms("wordcount")
def test_wordcount(run, example):
    counts = Counter(re.findall(r"[\w']+", POSTS))
    expected = sorted(f"{word}: {count}" for word, count in counts.items())
    assert sorted(run(example).stdout.splitlines()) == expected


def test_a_program_explains_its_flags():
    program = BIN / "wordcount"
    assert "--memory_limit" in processes.run(program, "--help").stdout
    processes.run(program, status=2)
    processes.run(program, "--input", "absent.txt", status=1)
    assert "did you mean --input?" in processes.run(program, "--inpt", "a", status=2).stderr


@both_forms("tornadoes")
def test_tornadoes(run, table, example):
    assert "local:reports.tornadoes\nmonth" in run(example).stdout
    months = Counter(int(day["month"]) for day in sample("weather") if day["tornado"] == "true")
    assert_rows(table("tornadoes"), "month tornado_count", months.items())


@pytest.mark.parametrize(
    ("words", "month"), [("cold_days", 4), ("cold_days.yaml", 4), ("cold_days --month 10", 10)]
)
def test_cold_days(run, table, words, month):
    run(*words.split())
    days = [(int(d["month"]), int(d["day"]), float(d["mean_temp"])) for d in sample("weather")]
    mean = fmean(day[2] for day in days)
    cold = [day for day in days if day[0] == month and day[2] < mean]
    assert len(cold) < len(temperatures()[month])
    assert_rows(table("cold_days"), "month day mean_temp", cold)


@both_forms("max_temperatures")
def test_max_temperatures(run, table, example):
    run(example)
    expected = [(month, max(values)) for month, values in temperatures().items()]
    assert_rows(table("max_temperatures"), "month max_mean_temp", expected)


@both_forms("monthly_means")
def test_monthly_means(run, table, example):
    run(example, "--table", "local:reports.named_late")
    expected = [(month, fmean(values)) for month, values in temperatures().items()]
    assert_rows(table("named_late"), "month mean_temp", expected)


def test_monthly_means_as_a_template(run, joist, table):
    run("monthly_means")
    joist("template", "build", BIN / "monthly_means", "t.json", "--image", "means:1", "--no_image")
    launch = ["template", "run", "t.json", *WAREHOUSE]
    assert "table" in joist(*launch, "--table", "no table", status=2).stderr
    joist(*launch, "--table", "local:reports.f", "--convert", "to_fahrenheit")
    expected = [(month, fmean(values) * 9 / 5 + 32) for month, values in temperatures().items()]
    assert_rows(table("f"), "month mean_temp", expected)


@both_forms("country_events")
def test_country_events(run, example):
    names = {country["FIPSCC"]: country["HumanName"] for country in sample("countries")}
    expected = [
        f"Country code: {code}, Country name: {names.get(code, 'none')}, "
        f"Event info: Date: {day}, Actor1: {actor or 'none'}, url: {url}"
        for code, day, actor, url in (event.values() for event in sample("events"))
        if code
    ]
    assert sorted(run(example).stdout.splitlines()) == sorted(expected)


@both_forms("plays_per_word")
def test_plays_per_word(run, table, example):
    run(example)
    plays = grouped((row["word"], row["corpus"]) for row in sample("plays"))
    expected = [(word, ",".join(sorted(names))) for word, names in plays.items() if len(word) >= 9]
    assert_rows(table("plays_per_word"), "word all_plays", expected)


def test_word_extract(run, table):
    run("word_extract")
    words = re.findall("[A-Za-z']+", POSTS)
    assert_rows(table("word_extract"), "string_field", [[word.upper()] for word in words])


def completions(text):
    """Each prefix with its ten most used tags, of which the greater wins a tie."""
    counts = Counter(re.findall(r"#(\S+)", text))
    tags = grouped((tag[: n + 1], (counts[tag], tag)) for tag in counts for n in range(len(tag)))
    return [(prefix, tuple(sorted(them, reverse=True)[:10])) for prefix, them in tags.items()]


def with_pairs_for_tags(rows):
    return [row | {"tags": tuple((it["count"], it["tag"]) for it in row["tags"])} for row in rows]


def test_autocomplete(run, table):
    run("autocomplete")
    assert len(set(re.findall(r"#s\S*", POSTS))) > 10
    assert_rows(with_pairs_for_tags(table("autocomplete")), "prefix tags", completions(POSTS))


def test_autocomplete_stream(run, table):
    run("autocomplete_stream")
    posts = timed_messages("feed")
    first, last, size = posts[0][0], posts[-1][0], 30 * 60_000
    assert last - first > size
    expected = [
        (spelled(datetime.fromtimestamp(end // 1000, UTC)), *completion)
        for end in range(first - first % 5000, last + size + 1, 5000)
        for completion in completions(
            " ".join(text for at, text in posts if end - size <= at < end)
        )
    ]
    rows = with_pairs_for_tags(table("autocomplete_stream"))
    assert_rows(rows, "window_end prefix tags", expected)


def test_traffic_routes(run, table):
    run("traffic_routes")
    routes = {"1108413": "SDRoute1", "1108699": "SDRoute2", "1108702": "SDRoute2"}
    windows = grouped(
        ((routes[cells[1]], spelled(end)), (cells[1], float(cells[9])))
        for time, cells in sensors()
        if cells[1] in routes and cells[4] == "ML" and cells[9]
        for end in window_ends(time, 3, 1)
    )
    expected = []
    for key, speeds in windows.items():
        rose = [b > a for s in grouped(speeds).values() for a, b in zip(s, s[1:], strict=False)]
        is_slowing = rose.count(False) >= max(1, 2 * rose.count(True))
        expected.append((*key, fmean(speed for _, speed in speeds), is_slowing))
    assert {row[-1] for row in expected} == {True, False}
    assert_rows(
        table("traffic_routes"), "route window_timestamp avg_speed slowdown_event", expected
    )


def test_traffic_lanes(run, table):
    run("traffic_lanes")
    windows = grouped(
        (
            (cells[1], cells[2], spelled(end)),
            (int(flow), spelled(time), lane, float(occupancy), float(speed), int(cells[7])),
        )
        for time, cells in sensors()
        for lane in range(1, 9)
        for flow, occupancy, speed in [cells[6 + 5 * lane : 9 + 5 * lane]]
        if flow
        for end in window_ends(time, 60, 5)
    )
    assert_rows(
        table("traffic_lanes"),
        "station_id freeway window_timestamp "
        "lane_max_flow recorded_timestamp lane avg_occ avg_speed total_flow",
        [(*key, *max(lanes)) for key, lanes in windows.items()],
    )


def test_triggers(run, table):
    assert "dropped" in run("triggers").stderr
    panes = grouped(
        ((row["trigger_type"], row["freeway"], row["event_time"]), row) for row in table("triggers")
    )
    windows = grouped(
        ((cells[2], spelled(*window_ends(time, 30, 30))), (time.timestamp() // 60, int(cells[7])))
        for time, cells in sensors()
        if cells[7]
    )
    assert len(panes) == 4 * len(windows)

    def totals(trigger, window, timing=None):
        return [
            row["total_flow"] for row in panes[trigger, *window] if timing in (None, row["timing"])
        ]

    for window, flows in windows.items():
        whole = sum(flow for _, flow in flows)
        on_time = sum(flow for minute, flow in flows if minute % 7)
        assert on_time < whole
        assert totals("default", window) == [on_time]
        assert totals("withAllowedLateness", window, "ON_TIME") == [on_time]
        assert sum(totals("withAllowedLateness", window, "LATE")) == whole - on_time
        assert totals("sequential", window, "ON_TIME") == [on_time]
        for trigger in ("speculative", "sequential"):
            assert min(totals(trigger, window, "EARLY")) < on_time
            assert max(totals(trigger, window, "LATE")) == whole


@both_forms("xml_orders")
def test_xml_orders(run, table, example):
    run(example)
    good, bad = [], []
    for order in (
        o for path in sorted(DATA.glob("*.xml")) for o in ElementTree.parse(path).getroot()
    ):
        try:
            placed = date.fromisoformat(order.findtext("placed")).isoformat()
            lines = [
                {"item": it.get("item"), "quantity": int(it[0].text)} for it in order.iter("line")
            ]
        except ValueError:
            bad.append(order.get("id"))
            continue
        ship = {part.tag: part.text for part in order.find("ship")}
        good.append({"id": int(order.get("id")), "placed": placed, "ship": ship, "line": lines})
    assert sorted(table("xml_orders"), key=lambda row: row["id"]) == good
    failed = table("xml_orders_failed")
    assert sorted(json.loads(row["failed_row"])["id"] for row in failed) == bad == ["4", "9"]
    assert all(re.search(r"orders-\d\.xml:\d+$", row["source"]) for row in failed)


def test_dynamic_destinations(run, joist, table):
    run("dynamic_destinations")
    routes = {route["region"]: (route["table"], route["description"]) for route in sample("routes")}
    elsewhere = ("orders_elsewhere", "Unrouted orders")
    tables = grouped((routes.get(o["region"], elsewhere), [int(o["id"])]) for o in sample("orders"))
    assert len(tables) == 3
    for (name, description), ids in tables.items():
        assert_rows(table(name), "id", ids)
        shown = joist("show", f"local:reports.{name}", "--format", "json", *WAREHOUSE).stdout
        assert json.loads(shown)["description"] == description


@both_forms("table_per_window")
def test_table_per_window(run, table, example):
    run(example)
    days = grouped((date.fromisoformat(o["placed"][:10]), [int(o["id"])]) for o in sample("orders"))
    assert len(days) == 2
    for day, ids in days.items():
        name = f"orders_{day:%Y%m%d}T000000_{day + timedelta(days=1):%Y%m%d}T000000"
        assert_rows(table(name), "id", ids)


def test_every_type(run, table):
    run("every_type")
    assert table("every_type") == [
        {
            "flag": True,
            "count": 2**53 + 1,
            "ratio": 0.25,
            "price": "19.99",
            "tiny": "0." + "0" * 37 + "1",
            "text": "smörgås",
            "bytes": "Af8=",
            "day": "2024-02-29",
            "time": "07:05:09.500000",
            "local_time": "2024-02-29T07:05:00",
            "moment": "2024-02-29 05:05:00 UTC",
            "wait": "1-2 3 0:0:0",
            "stay": {"start": "2024-03-01", "end": None},
            "details": {"tags": ["new"]},
            "place": "POINT(10.75 59.91)",
            "note": None,
            "sizes": [38, 40],
            "corner": {"x": 1.5, "y": -2.0},
        }
    ]


@both_forms("validated_export")
def test_validated_export(run, tmp_path, example):
    run(example)
    orders = grouped(
        ("@" in o["email"] and int(o["quantity"]) > 0, (int(o["id"]), o["email"] or None))
        for o in sample("orders")
    )
    valid, rejected = (
        [json.loads(line) for line in (tmp_path / f"export/{name}.jsonl").read_text().splitlines()]
        for name in ("orders", "rejected")
    )
    assert_rows(valid, "id email", orders[True])
    assert_rows([row["element"] for row in rejected], "id email", orders[False])
    assert all(re.search("email|quantity", row["msg"]) for row in rejected)


@both_forms("page_views")
def test_page_views(run, table, example):
    run(example)
    views = Counter(
        (spelled(datetime.fromtimestamp(millis // 60_000 * 60, UTC)), json.loads(text)["page"])
        for millis, text in timed_messages("views")
    )
    assert_rows(table("views"), "minute page views", [(*key, n) for key, n in views.items()])
