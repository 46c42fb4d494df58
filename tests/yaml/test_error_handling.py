"""`error_handling`: error outputs and thresholds."""

import json

import pytest

from support.yaml_steps import PRINT, printed, step

BAD = {"output": "bad"}


def with_errors(*chain, errors=(PRINT,)):
    """A chain, and another that takes the errors of its transform named Try."""
    handler = {"type": "chain", "input": "Try.bad", "transforms": errors}
    return json.dumps(
        {"pipeline": {"type": "chain", "transforms": chain, "extra_transforms": [handler]}}
    )


def named_try(transform):
    return transform | {"name": "Try"}


@pytest.mark.parametrize("language", ["sql", "python"])
def test_only_the_failing_rows_of_a_batch_are_diverted(run_yaml, tmp_path, language):
    numbers = [0 if n % 701 < 2 else n for n in range(3000)]
    (tmp_path / "in.csv").write_text(
        "n,tag\n" + "".join(f"{n},t{i}\n" for i, n in enumerate(numbers))
    )
    fields = {"x": "1 / n", "y": "2 / n"}
    result = run_yaml(
        with_errors(
            step("ReadFromCsv", path="in.csv"),
            named_try(step("MapToFields", language=language, fields=fields, error_handling=BAD)),
            step("WriteToJson", path="out.json"),
        )
    )
    good = [json.loads(line)["x"] for line in (tmp_path / "out.json").read_text().splitlines()]
    assert sorted(good) == sorted(1 / n for n in numbers if n)
    errors = printed(result)
    assert sorted((row["element"]["tag"], row["stack"].split(",")[0]) for row in errors) == sorted(
        (f"t{i}", f"in.csv:{i + 2}") for i, n in enumerate(numbers) if n == 0
    )
    assert all("division by zero" in row["msg"] for row in errors)
    assert f"{len(errors)} failed" in result.stderr


@pytest.mark.parametrize(("threshold", "status"), [(0.25, 0), (0.24, 1), (0, 1)])
@pytest.mark.parametrize("failing", ["MapToFields", "WriteToBigQuery"])
def test_nothing_is_committed_over_a_threshold(
    run_yaml, joist, tmp_path, failing, threshold, status
):
    (tmp_path / "in.csv").write_text("n\n1\n2\nmany\n4\n")
    handling = {"error_handling": BAD | {"threshold": threshold}}
    table = {"table": "local:d.t", "schema": "n:INT64"}
    if failing == "MapToFields":
        mapping = step(failing, language="python", fields={"n": "int(n)"}, **handling)
        steps = [named_try(mapping), step("WriteToBigQuery", **table)]
    else:
        steps = [named_try(step(failing, **table, **handling))]
    errors = [step("WriteToJson", path="bad.json")]
    text = with_errors(step("ReadFromCsv", path="in.csv"), *steps, errors=errors)
    result = run_yaml(text, status=status)
    assert ("1 of 4 rows failed" in result.stderr) == bool(status)
    assert (tmp_path / "bad.json").exists() != bool(status)
    joist("show", "local:d.t", status=status)


def test_a_threshold_holds_for_each_window(run_yaml):
    def text(size):
        keep = step(
            "Filter", language="python", keep="1 / element", error_handling=BAD | {"threshold": 0.3}
        )
        return with_errors(
            step("Create", elements=[0, 1, 2, 3]),
            step("AssignTimestamps", timestamp="element"),
            named_try(keep) | {"windowing": {"type": "fixed", "size": size}},
        )

    run_yaml(text(4))
    assert "1 of 2 rows failed" in run_yaml(text(2), status=1).stderr


def test_the_errors_of_a_write_are_stripped_by_a_schema(run_yaml):
    def text(**config):
        return with_errors(
            step("Create", elements=[{"n": "1"}, {"n": "many"}]),
            named_try(
                step("WriteToBigQuery", table="local:d.t", schema="n:INT64", error_handling=BAD)
            ),
            errors=[step("StripErrorMetadata", **config), PRINT],
        )

    assert printed(run_yaml(text(schema="n:STRING"))) == [{"n": "many"}]
    assert "give their `schema`" in run_yaml(text(), status=2).stderr


def test_a_line_that_does_not_parse_reaches_the_writes_errors(run_yaml, joist, tmp_path):
    (tmp_path / "in.json").write_text('{"at": 1, "v": [1, 2]}\n{oops\n{"at": 2, "v": [3]}\n')
    result = run_yaml(
        with_errors(
            step("ReadFromJson", path="in.json"),
            step("AssignTimestamps", timestamp="at"),
            step("Explode", fields="v"),
            named_try(step("WriteToBigQuery", table="local:d.t", error_handling=BAD)),
        )
    )
    assert [row["source"] for row in printed(result)] == ["in.json:2"]
    assert joist("query", "SELECT SUM(v) FROM local.d.t", "--format", "csv").stdout == "f0_\n6\n"


def test_timestamps_of_every_type_and_their_windows(run_yaml):
    elements = [
        {"at": at} for at in ["2024-03-01T12:00:00.0019+01:00", -0.5, "2024-03-02", "soon", None]
    ]
    result = run_yaml(
        with_errors(
            step("Create", elements=elements),
            named_try(step("AssignTimestamps", timestamp="at", error_handling=BAD)),
            step("ExtractWindowingInfo") | {"windowing": {"type": "fixed", "size": "1d"}},
            PRINT,
            errors=[step("StripErrorMetadata"), step("AssertEqual", elements=[{"at": "soon"}, {}])],
        )
    )
    assert sorted(tuple(row.values())[1:] for row in printed(result)) == [
        ("1969-12-31 23:59:59.500000 UTC", "1969-12-31 00:00:00 UTC", "1970-01-01 00:00:00 UTC"),
        ("2024-03-01 11:00:00.001000 UTC", "2024-03-01 00:00:00 UTC", "2024-03-02 00:00:00 UTC"),
        ("2024-03-02 00:00:00 UTC", "2024-03-02 00:00:00 UTC", "2024-03-03 00:00:00 UTC"),
    ]
