"""Joist as users get it: installed, packaged, or fetched into their own project."""

import json
import os
import shutil
import subprocess

import pytest

from support.paths import BIN, ROOT
from support.processes import run

TOTALS = "SELECT * FROM local.shop.totals ORDER BY customer"
EXPECTED = [{"customer": "c1", "cents": 1650}, {"customer": "c2", "cents": 899}]


def query(joist, sql):
    printed = run(joist, "query", sql, "--format=json").stdout
    rows = map(json.loads, printed.splitlines())
    return [row | {"cents": int(row["cents"])} for row in rows]


def start_build_and_run(joist, tmp_path, monkeypatch):
    run(joist, "new", tmp_path / "totals")
    monkeypatch.chdir(tmp_path / "totals")
    assert "100% tests passed" in run(joist, "build", seconds=1200).stdout
    run("build/totals")
    assert query(joist, TOTALS) == EXPECTED


def run_main_job(prefix, tmp_path, monkeypatch):
    """Returns the installed command line, none of whose files may lead back to the checkout."""
    for file in (prefix / "lib/cmake/Joist").iterdir():
        assert str(ROOT) not in file.read_text()
    assert str(ROOT) not in run("ldd", prefix / "bin/joist").stdout
    shutil.copytree(prefix / "share/doc/joist/examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = run(prefix / "bin/joist", "run", "examples/yaml/tornadoes.yaml").stdout
    assert "tornado_count" in printed
    return prefix / "bin/joist"


def test_an_installation_runs_and_builds_a_new_project(tmp_path, monkeypatch):
    run("cmake", "--install", BIN.parent, "--prefix", tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "moved")
    joist = run_main_job(tmp_path / "moved", tmp_path, monkeypatch)
    start_build_and_run(joist, tmp_path, monkeypatch)


def test_a_checkout_builds_a_new_project(tmp_path, monkeypatch):
    start_build_and_run(BIN / "joist", tmp_path, monkeypatch)


def test_a_project_needs_a_good_name_and_an_empty_folder(joist):
    assert "cannot name a program" in joist("new", "my pipeline", status=2).stderr
    joist("new", "totals/")
    assert "is not empty" in joist("new", "totals", status=2).stderr
    assert "joist new" in joist("build", status=2).stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("te", ["template", "test"]),
        ("template ", ["build", "run"]),
        ("load orders.csv local:shop.orders --write_d", ["--write_disposition"]),
        ("warehouse serve --grpc", ["--grpc_port"]),
        ("load ord", []),
    ],
)
def test_completion(typed, offered):
    script = """source <("$0" completion); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _joist
        echo "${COMPREPLY[*]}" """
    assert run("bash", "-c", script, BIN / "joist", *typed.split(" ")).stdout.split() == offered


@pytest.mark.campaign
def test_the_conda_package_works_with_the_checkout_gone(tmp_path, monkeypatch):
    run("git", "clone", ROOT, tmp_path / "clone")
    subprocess.run([tmp_path / "clone/scripts/package", tmp_path / "channel"], check=True)
    shutil.rmtree(tmp_path / "clone")
    tool = run("bash", "-c", f"source '{ROOT}/scripts/lib/environment.sh'; conda_tool").stdout
    channels = ["-c", f"file://{tmp_path}/channel", "-c", "conda-forge"]
    prefix = tmp_path / "prefix"
    monkeypatch.setenv("PATH", os.defpath)
    run(tool.strip(), "create", "-y", "-p", prefix, *channels, "joist", seconds=1200)
    joist = run_main_job(prefix, tmp_path, monkeypatch)
    run(tool.strip(), "install", "-y", "-p", prefix, *channels, "joist-devel", seconds=1200)
    start_build_and_run(joist, tmp_path, monkeypatch)


@pytest.mark.campaign
def test_a_project_fetches_the_package_from_git(tmp_path, monkeypatch):
    run(BIN / "joist", "new", tmp_path / "totals")
    monkeypatch.chdir(tmp_path / "totals")
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
    fetch = f"""include(FetchContent)
FetchContent_Declare(Joist GIT_REPOSITORY file://{ROOT} GIT_TAG {commit} EXCLUDE_FROM_ALL)
FetchContent_MakeAvailable(Joist)"""
    lists = tmp_path / "totals/CMakeLists.txt"
    lists.write_text(lists.read_text().replace("find_package(Joist REQUIRED)", fetch))
    environment = os.environ["JOIST_ENV"]
    monkeypatch.setenv("CC", f"{environment}/bin/gcc")
    monkeypatch.setenv("CXX", f"{environment}/bin/g++")
    run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={environment}", seconds=1200)
    run("cmake", "--build", "build", "--parallel", str(os.cpu_count()), seconds=3600)
    run("build/totals_test")
    run("build/totals")
    assert query(BIN / "joist", TOTALS) == EXPECTED
