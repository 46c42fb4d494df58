"""Files that another program writes or reads: Python's csv and gzip, Arrow's zstd and Parquet."""

import csv
import gzip
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

ROWS = [[str(n), f'line "{n}",\r\nand é'] for n in range(50_000)]


def as_csv(rows):
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(("extension", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_compressed_csv_passes_through_a_table(joist, tmp_path, extension, codec):
    with pyarrow.output_stream(tmp_path / f"in.csv.{extension}", codec) as file:
        file.write(as_csv([["id", "note"], *ROWS]).encode())
    joist("load", f"in.csv.{extension}", "local:shop.t")
    joist("export", "local:shop.t", f"out.csv.{extension}")

    path = tmp_path / f"out.csv.{extension}"
    with gzip.open(path) if codec == "gzip" else pyarrow.input_stream(path) as file:
        header, *rows = csv.reader(io.StringIO(file.read().decode(), newline=""))
    assert header == ["id", "note"]
    assert sorted(rows) == sorted(ROWS)


@pytest.mark.parametrize("text", ["id,zip\n1,00420\n", '{"id": 1, "zip": "00420"}\n'])
def test_standard_input_needs_no_format_and_no_schema(joist, text):
    joist("load", "-", "local:shop.t", stdin=text)
    assert json.loads(joist("export", "local:shop.t", "-").stdout) == {"id": 1, "zip": "00420"}


def test_parquet_names_become_columns_as_csv_names_do(joist, tmp_path):
    rows = pyarrow.table({"unit.price": [1], "a/b": [[{"x.y": "z", "n": 2}]], "s": [{"$": 3}]})
    pyarrow.parquet.write_table(rows, tmp_path / "in.parquet")
    joist("load", "in.parquet", "local:shop.t")
    joist("load", "in.parquet", "local:shop.t", "--method", "storage_write_api")
    lines = joist("export", "local:shop.t", "-").stdout.splitlines()
    assert lines == ['{"unit_price":1,"a_b":[{"x_y":"z","n":2}],"s":{"_":3}}'] * 2


def test_parquet_is_not_taken_for_text(joist, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"n": [1]}), tmp_path / "in.csv")
    assert "in.csv: is Parquet" in joist("load", "in.csv", "local:shop.t", status=1).stderr
