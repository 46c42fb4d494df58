"""Files as people save them give the rows of the clean file, or name the flag that they need."""

import gzip
import json

import pyarrow
import pytest

from support.yaml_steps import PRINT, printed, step

SCHEMA = "order_id:INT64,name:STRING,zip:STRING,total:FLOAT64,day:DATE,paid:BOOL"
ROWS = [
    dict(order_id=1, name="Zoë", zip="00420", total=1234.5, day="2025-04-03", paid=True),
    dict(order_id=2, name="Bo", zip="10115", total=-0.25, day="2025-04-13", paid=False),
]


def csv(sep=",", totals=("1234.5", "-0.25"), days=("2025-04-03", "2025-04-13"), paid=None):
    paid = paid or ("true", "false")
    lines = [list(ROWS[0])]
    for i, row in enumerate(ROWS):
        lines.append([str(i + 1), row["name"], row["zip"], totals[i], days[i], paid[i]])
    return "".join(sep.join(line) + "\n" for line in lines)


@pytest.fixture
def load(joist, tmp_path):
    def run(data, *flags, file="in.csv", status=0):
        (tmp_path / file).write_bytes(data if isinstance(data, bytes) else data.encode())
        return joist("load", file, "local:d.t", *flags, status=status).stderr

    return run


@pytest.fixture
def rows(joist):
    def read():
        return printed(joist("export", "local:d.t", "-"), key=lambda row: next(iter(row.values())))

    return read


FORMS = {
    "utf-16": (csv("\t").replace("\n", "\r\n").encode("utf-16"),),
    "utf-16-be, gzip": (gzip.compress(("\ufeff" + csv()).encode("utf-16-be")),),
    "utf-32": (csv().encode("utf-32"),),
    "windows-1252": (csv().encode("cp1252"), "--encoding", "windows-1252"),
    "german": (csv(";", ("1.234,5", "-0,25"), ("03.04.2025", "13.04.2025"), ("WAHR", "FALSCH")),),
    "french": (csv("\t", ("1\u202f234,5", "\u22120,25"), ("03/04/2025", "13/04/2025")),),
    "american": (csv(",", ('"1,234.50"', "(0.25)"), ("4/3/2025", "4/13/2025"), ("Yes", "No")),),
    "swiss": (csv(";", ("1'234.5", "0.25-"), ("3-Apr-2025", "13-APR-2025"), ("Y", "N")),),
    "long dates": (csv(days=('"Thursday, April 3rd, 2025"', "13 April 2025")),),
    "short years": (csv(days=("03/04/25", "13/04/25")), "--date_format", "DD/MM/YY"),
    "strptime": (csv(days=("20250304", "20251304")), "--date_format", "%Y%d%m"),
    "quoted commas": (csv(",", ('"1.234,5"', '"-0,25"')), "--decimal_mark", ","),
    "renamed": (csv().replace("total", "Sum"), "--rename", "sum=total"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("schema", [[], ["--schema", SCHEMA]], ids=["inferred", "given"])
def test_each_form_gives_the_clean_rows(load, rows, form, schema):
    load(*FORMS[form], *schema)
    assert rows() == ROWS


def test_headers_match_without_spaces_or_accents(load, rows):
    load("Title\nPrénom,Order ID\nAda,1\n", "--schema", "order_id:INT64,prenom:STRING")
    assert rows() == [{"order_id": 1, "prenom": "Ada"}]


@pytest.mark.parametrize(
    ("text", "kind", "flag"),
    [
        ("k,v\n1,03/04/2025\n", "DATE", "date_format"),
        ("k,v\n1,13/04/2025\n2,04/13/2025\n", "DATE", "date_format"),
        ("k,v\n1,13/04/25\n", "DATE", "date_format"),
        ("k;v\n1;1.234\n", "FLOAT64", "decimal_mark"),
        ('k,v\n1,"1,234"\n', "NUMERIC", "decimal_mark"),
    ],
)
def test_a_doubt_names_its_flag(load, rows, text, kind, flag):
    assert flag in load(text, "--schema", f"k:INT64,v:{kind}", status=1)
    assert f"set {flag}" in load(text)
    assert rows()[0]["v"] == text.splitlines()[1][2:].strip('"')


def test_a_legacy_encoding_names_its_flag(load):
    assert "set encoding" in load(csv().encode("cp1252"), status=1)
    assert "set encoding" in load(csv().encode("utf-16-le"), status=1)
    assert "in.csv:2: " in load(b"a\n\x81\n", "--encoding", "windows-1252", status=1)


def test_identifiers_stay_text(load, rows):
    load("a;b;c;d;e;f\n1,5;192.168.100.200;007,5;NO;1.2.10;(12)\n")
    assert [*rows()[0].values()] == [1.5, "192.168.100.200", "007,5", "NO", "1.2.10", "(12)"]


def test_text_does_not_change_how_numbers_are_read(load, rows):
    load('x,list\n1.234,"1,2"\n')
    assert rows() == [{"x": 1.234, "list": "1,2"}]


def test_the_last_row_settles_every_chunk(joist, load):
    text = "day;n\n" + "03/04/2025;1.000\n" * 100_000 + "13/04/2025;0,5\n"
    load(text, "--schema", "day:DATE,n:NUMERIC", "--threads", 4)
    sql = "SELECT COUNTIF(day = '2025-04-03') = 100000 AND SUM(n) = 100000000.5 AS ok FROM d.t"
    assert "true" in joist("query", sql, "--project", "local").stdout


def test_times_and_zones(load, rows):
    text = "k,a,b,c\n1,4/13/2025 6:07 PM,2025-01-13 06:07:08,12:07 AM\n"
    load(text, "--timezone", "Europe/Paris")
    assert rows() == [
        {"k": 1, "a": "2025-04-13 16:07:00 UTC", "b": "2025-01-13 05:07:08 UTC", "c": "00:07:00"}
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2).replace("\n", "\r\n").encode("utf-16"),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        "\r".join(map(json.dumps, ROWS)),
    ],
    ids=["array", "indented array", "pretty", "carriage returns"],
)
def test_json_layouts(load, rows, text):
    load(text, file="in.json")
    assert rows() == ROWS


def test_a_json_array_fails_elements_alone_but_must_be_whole(load, rows, tmp_path):
    text = '[{"n": 1},\n {"n":\n "x]"}, 5,\n {"n": 2}]'
    assert "ends before its array" in load(text[:-1], file="in.json", status=1)
    load(text, "--schema", "n:INT64", "--failed_rows", "bad.jsonl", file="in.json")
    assert rows() == [{"n": 1}, {"n": 2}]
    bad = map(json.loads, (tmp_path / "bad.jsonl").read_text().splitlines())
    assert [(it["source"], it["failed_row"]) for it in bad] == [
        ("in.json:2", {"n": "x]"}),
        ("in.json:3", "5"),
    ]


XML = """<?xml version="1.0"?>
<!DOCTYPE feed [<!ENTITY secret SYSTEM "secret.txt">]>
<feed xmlns="urn:a" xmlns:dc="urn:dc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <!-- <item id="0"/> -->
  <item id="1" note="a &amp; b > c"><dc:by>Zo&#235;</dc:by><tag>x</tag><tag>y</tag>
    <price unit="EUR">9.5</price><ship><zip>00420</zip></ship></item>
  <item id="2"><dc:by><![CDATA[</item>]]></dc:by><price>3</price><ship xsi:nil="true"/></item>
  <item id="3"><dc:by>&secret;</dc:by></item>
  <item id="4"><b></item>
</feed>
"""


def test_xml(load, rows, tmp_path):
    (tmp_path / "secret.txt").write_text("hidden")
    load(XML, "--record_element", "item", "--failed_rows", "bad.jsonl", file="in.xml")
    first = dict(id=1, note="a & b > c", dc_by="Zoë", tag=["x", "y"])
    second = dict(id=2, note=None, dc_by="</item>", tag=[])
    assert rows() == [
        first | dict(price={"unit": "EUR", "_text": 9.5}, ship={"zip": "00420"}),
        second | dict(price={"unit": None, "_text": 3.0}, ship=None),
    ]
    bad = [json.loads(line) for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert [(it["source"], it["failed_row"]) for it in bad] == [
        ("in.xml:8", '<item id="3"><dc:by>&secret;</dc:by></item>'),
        ("in.xml:9", '<item id="4"><b></item>'),
    ]


def test_xml_that_cannot_be_read(load):
    assert "set record_element" in load(XML, file="in.xml", status=2)
    for text, name, message in [
        ("<a><item/></a>", "row", "no element is named row"),
        ("<a><item><n>1</n></item>", "item", "ends before </a>"),
        ("<a>" * 300, "item", "limit of 256"),
    ]:
        assert message in load(text, "--record_element", name, file="in.xml", status=1)


def test_xml_from_yaml_in_many_chunks(run_yaml, tmp_path):
    items = "".join(f"<r><n>{i}</n><x>a</x></r>\n" for i in range(40_000))
    (tmp_path / "in.xml").write_text(f"<all>{items}</all>")
    read = step("ReadFromXml", path="in.xml", record_element="r", rename={"n": "id"})
    assert sorted(row["id"] for row in printed(run_yaml(read, PRINT))) == [*range(40_000)]


def test_files_with_different_columns_load_by_name(joist, rows, tmp_path):
    (tmp_path / "a.csv").write_text("id;x\n1;1,5\n")
    (tmp_path / "b.csv").write_text("y,ID,x\nb,2,2.5\n")
    (tmp_path / "c.json").write_text('[{"id": 3, "y": "c"}]')
    joist("load", "a.csv", "b.csv", "c.json", "local:d.t")
    assert [[*row.values()] for row in rows()] == [[1, 1.5, None], [2, 2.5, "b"], [3, None, "c"]]


def test_limits_of_expansion_and_of_pipes(joist, load):
    bomb = pyarrow.compress(b"a\n" + b"x" * (90 << 20), "zstd", asbytes=True)
    assert "expands more than 1100 times" in load(bomb, status=1)
    refused = joist("load", "-", "local:d.t", "--max_spool_mb", 1, stdin="a\n" * 10**6, status=1)
    assert "--max_spool_mb" in refused.stderr


def test_exported_csv(joist, load, rows, tmp_path):
    load('k,x,s\n-1,1.234,"=1+1;@a"\n')
    before = rows()
    joist("export", "local:d.t", "safe.csv", "--spreadsheet_safe")
    assert (tmp_path / "safe.csv").read_text() == "\ufeffk,x,s\n-1,1.234,'=1+1;'@a\n"
    joist("export", "local:d.t", "out.csv", "--delimiter", ";")
    joist("load", "out.csv", "local:d.t")
    assert rows() == before * 2
