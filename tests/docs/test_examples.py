import collections
import csv
import json
import re
import subprocess

from support.paths import BIN, ROOT

WEATHER = ROOT / "examples" / "data" / "weather.csv"


def test_tornadoes(joist, tmp_path):
    with WEATHER.open() as file:
        months = [int(row["month"]) for row in csv.DictReader(file) if row["tornado"] == "true"]
    joist("load", WEATHER, "local:samples.weather_stations")
    for _ in range(2):
        subprocess.run([BIN / "tornadoes"], cwd=tmp_path, check=True)
    rows = map(json.loads, joist("export", "local:reports.tornadoes", "-").stdout.splitlines())
    counts = sorted((row["month"], row["tornado_count"]) for row in rows)
    assert counts == sorted(collections.Counter(months).items()) != []


def test_wordcount():
    text = ROOT / "LICENSE"
    words = collections.Counter(re.findall(r"[A-Za-z']+", text.read_text()))
    lines = subprocess.check_output([BIN / "wordcount", "--input", text], text=True).splitlines()
    assert sorted(lines) == sorted(f"{word}: {count}" for word, count in words.items())


def test_a_program_explains_its_flags():
    def run(*flags):
        return subprocess.run(
            [BIN / "wordcount", *flags], capture_output=True, text=True, check=False
        )

    assert "--memory_limit" in run("--help").stdout
    assert (run().returncode, run("--input", "absent.txt").returncode) == (2, 1)
    assert "did you mean --input?" in run("--inpt", "a").stderr
