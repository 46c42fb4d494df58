"""Runs the examples of each page of the manual, in order, in one folder."""

import os
import re
import runpy
import sys

import pytest

from support.compiler import build_program
from support.paths import BIN, ROOT
from support.processes import run

EXAMPLE = re.compile(r"^```(sh|yaml|cpp)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = sorted((ROOT / "docs").glob("*.md"))


def command_for(language, source):
    if language == "cpp":
        return [build_program(source)]
    return ["bash", "-euo", "pipefail", source] if language == "sh" else ["joist", "run", source]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for number, (language, text) in enumerate(EXAMPLE.findall(page.read_text())):
        source = tmp_path / f"example_{number}.{language}"
        source.write_text(text)
        result = run(*command_for(language, source), cwd=tmp_path, env=environment, status=None)
        assert result.returncode == 0, f"{text}\n{result.stdout}{result.stderr}"


def test_the_warehouse_fixture_for_pytest_works(tmp_path, monkeypatch):
    page = (ROOT / "docs/warehouse.md").read_text()
    fixture = re.search(r"In pytest:\n\n```text\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "test_it.py").write_text(f"""{fixture}
def test_it(clients):
    client, reader = clients
    client.query_and_wait("CREATE TABLE shop.numbers AS SELECT 7 AS n")
    rows = client.list_rows("shop.numbers").to_arrow(bqstorage_client=reader)
    assert rows.to_pylist() == [{{"n": 7}}]
""")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    assert "1 passed" in run(sys.executable, "-m", "pytest", "--basetemp=inner").stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("*.md"), *ROOT.glob("examples/**/*.md")]:
        prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_the_chart_shows_the_published_figures():
    draw = runpy.run_path(str(ROOT / "bench/chart.py"))["draw"]
    assert draw((ROOT / "docs/performance.md").read_text()) == (ROOT / "docs/speed.svg").read_text()
