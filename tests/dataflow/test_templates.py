"""`joist template build` and `run`, here and against the stand-in."""

import json

import pytest

from support.paths import BIN, ROOT
from support.processes import run
from support.yaml_steps import PRINT, pipeline_of, printed, step

WEATHER = (ROOT / "examples/data/weather.csv").read_bytes()

PIPELINE = """
pipeline:
  type: chain
  transforms:
    - {type: ReadFromCsv, config: {path: "{{ input }}"}}
{% include "parts/tally.yaml" %}
    - {type: WriteToJson, config: {path: "{{ output }}"}}
"""
TALLY = """
    - {type: Filter, config: {keep: "month == {{ month }}"}}
    - {type: Combine, config: {group_by: month, combine: {days: {value: day, fn: count}}}}
"""


@pytest.fixture(scope="module")
def spec(service, tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "troubles.json"
    command = ["template", "build", BIN / "troubled_pipeline", path, "--image=images.example/t:1"]
    run(BIN / "joist", *command, "--description=Goes wrong", "--push")
    return path


def test_the_spec_describes_the_programs_own_options(spec, service):
    metadata = json.loads(spec.read_text())["metadata"]
    trouble, count = metadata.pop("parameters")
    assert metadata == {
        "name": "troubled_pipeline",
        "description": "Goes wrong",
        "streaming": False,
    }
    assert (trouble["name"], trouble["paramType"]) == ("trouble", "ENUM")
    assert {"value": "exception"} in trouble["enumOptions"]
    assert count == {
        "name": "count",
        "label": "Count",
        "helpText": "how many elements",
        "isOptional": True,
        "paramType": "NUMBER",
        "defaultValue": "3",
        "regexes": ["^(?:[1-9][0-9]?)$"],
    }
    assert "push -- images.example/t:1" in (service.images / "calls").read_text()


def test_one_template_runs_here_with_different_parameters(joist, spec):
    for count in (2, 5):
        flags = ["--count", count, "--runner=prism", "--environment_type=PROCESS"]
        assert joist("template", "run", spec, *flags).stdout == f"elsewhere {count}\n"
    assert "unknown flag --cuont" in joist("template", "run", spec, "--cuont=1", status=2).stderr


@pytest.mark.parametrize(
    ("parameter", "message"),
    [("--count=100", "--count must match"), ("--trouble=flood", "--trouble is one of")],
)
def test_parameters_are_checked_before_any_request(
    joist, spec, on_dataflow, service, parameter, message
):
    before = service.requests("POST")
    assert message in joist("template", "run", spec, parameter, *on_dataflow, status=2).stderr
    assert service.requests("POST") == before


def test_a_launch_runs_the_image_and_is_followed(joist, spec, on_dataflow, service):
    launch = ["template", "run", spec, *on_dataflow, "--labels=team=data", "--max_num_workers=4"]
    assert joist(*launch, "--validate_only").stdout == ""
    assert " is done" in joist(*launch, "--count=7").stderr
    sent = service.requests("POST")[-1]["body"]["launchParameter"]
    assert sent["parameters"] == {"count": "7"} and sent["environment"]["maxWorkers"] == 4
    failed = joist(*launch, "--trouble=exception", status=1)
    assert "error: element 2 is bad (in step Work)" in failed.stderr


def test_a_yaml_template_in_cloud_storage(joist, tmp_path, bucket, gcs, on_dataflow):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/tally.yaml").write_text(TALLY)
    (tmp_path / "days.yaml").write_text(PIPELINE)
    spec = bucket.url("days.json")
    build = ["template", "build", "days.yaml", spec, "--image=images.example/days:1"]
    joist(
        *build, "--jinja_variable_flags=input,output,month", "--files=parts", "--gcs_endpoint", gcs
    )
    (tmp_path / "parts/tally.yaml").unlink()
    (tmp_path / "days.yaml").unlink()

    bucket.put("weather.csv", WEATHER)
    start = ["template", "run", spec, "--input", bucket.url("weather.csv")]
    assert "--output is required" in joist(*start, *on_dataflow, status=2).stderr
    for month, days in ((1, 93), (4, 90)):
        joist(*start, "--month", month, "--output", bucket.url(f"{month}.jsonl"), *on_dataflow)
        assert json.loads(bucket.get(f"{month}.jsonl")) == {"month": month, "days": days}
    here = joist(*start, "--month=6", "--output=-", "--gcs_endpoint", gcs)
    assert json.loads(here.stdout) == {"month": 6, "days": 90}


def test_a_second_build_replaces_the_first(joist, tmp_path):
    for number, image in [(1, "a-long-first-name"), (2, "second")]:
        (tmp_path / "p.yaml").write_text(pipeline_of(step("Create", elements=[number]), PRINT))
        joist("template", "build", "p.yaml", "p.json", "--image", image, "--no_image")
    assert json.loads((tmp_path / "p.json").read_text())["image"] == "second"
    assert printed(joist("template", "run", "p.json")) == [{"element": 2}]


def test_what_is_not_a_template_is_refused(joist, spec, tmp_path):
    later = spec.read_text().replace("Joist template 1", "Joist template 2")
    (tmp_path / "later.json").write_text(later)
    assert "later release" in joist("template", "run", "later.json", status=1).stderr
    (tmp_path / "moved.json").write_text(spec.read_text())
    assert "--context" in joist("template", "run", "moved.json", status=2).stderr
    build = ["template", "build", BIN / "wordcount", "words.json", "--image=x", "--context=."]
    assert "holds other files" in joist(*build, status=2).stderr
