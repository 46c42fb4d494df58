"""The mistakes that newcomers to Beam or to Joist make each get one error, which names the fix."""

import pytest

from support.compiler import build_program, compile_source
from support.processes import run

PROGRAM = """
#include "joist/io/bigquery.h"
#include "joist/io/files.h"
#include "joist/io/kafka.h"
#include "joist/io/managed.h"
#include "joist/io/pubsub.h"
#include "joist/joist.h"
#include "joist/model/library/elements.h"
using namespace joist;
struct Order {{ int id; }};
struct TakesText {{ void Process(const std::string&) {{}} }};
struct Buffers {{ void Process(double, Output<int>&) {{}} void FinishBundle(auto&) {{}} }};
const bigquery::WriteOptions to{{.table = "local:shop.orders"}};
void Build(Pipeline& p) {{
  [[maybe_unused]] const auto numbers = p | Create({{1.5}});
  const auto orders = p | Create<Order>({{{{1}}}});
  [[maybe_unused]] const auto lists = orders | Map([](Order o) {{ return std::vector{{o, o}}; }});
  {statement};
}}
int main(int argc, char** argv) {{
  return Main(argc, argv, [](Pipeline& p) {{ Build(p); return p.Run(); }});
}}
"""
WRONG_TRANSFORMS = [
    ("Map([](const std::string& s) { return s; })", "does not take this collection's elements"),
    ("Map([](int narrowed) { return narrowed; })", "does not take this collection's elements"),
    ("Map([n = 0](double) mutable { return ++n; })", "mutable state belongs in a DoFn"),
    ("Map([](const double& x) { return &x; })", "has no coder"),
    ("Filter([](double x) { return x; })", "must return a bool"),
    ("ParDo(TakesText())", "Process does not take"),
    ("GroupByKey()", "takes a collection of KV"),
    ("CombineGlobally(TakesText())", "does not take these values"),
    ("CombineGlobally([](int a, int b) { return a + b; })", "does not take these values"),
    ("WithKeys([](int narrowed) { return narrowed; })", "does not take this input"),
    ("ParDo(Buffers())", "neither templates nor overloaded"),
    ('WriteCsv({.path = "a.csv"})', "rows are plain structs"),
    ('WriteText({.path = "a.txt"})', "does not take this input"),
]
WRITES = [
    "bigquery::Write(to)",
    'managed::Write(managed::kBigQuery, {{"table", "local:shop.orders"}})',
    'WriteJson({.path = "a.jsonl"})',
    'WriteText({.path = "a.txt"})',
    "kafka::Write({})",
    "pubsub::Write({})",
]
KEYED = 'Map([](Order o) { return KV<std::string, Order>{"local:shop.t", o}; })'
MISTAKES = [
    *(
        (f"numbers | {wrong} | Map([](auto x) {{ return x; }}) | CountPerElement()", fix)
        for wrong, fix in WRONG_TRANSFORMS
    ),
    *((f"lists | {write}", "from a FlatMap in place of a Map") for write in WRITES),
    (f"orders | {KEYED} | GroupByKey() | bigquery::Write({{}})", "takes single rows"),
    ("orders | Map([](Order o) { o | bigquery::Write(to); return o; })", "Emit the element"),
    ("orders | Map([](Order o) { bigquery::Write{to}; return o; })", "outside any DoFn"),
    (
        "[&]() -> PCollection<Order> { return orders | Map([](auto o, Window) { return o; }); }()",
        "With an `auto` parameter it takes only the element",
    ),
]


def write_program(folder, statement):
    source = folder / "wrong.cc"
    source.write_text(PROGRAM.format(statement=statement))
    return source


@pytest.mark.parametrize(("statement", "fix"), MISTAKES)
def test_at_compile_time(statement, fix, tmp_path):
    output = compile_source(write_program(tmp_path, statement), "-fsyntax-only").stderr
    errors = [line for line in output.splitlines() if "error:" in line]
    assert len(errors) == 1, output
    assert fix in errors[0]


def test_a_write_applied_while_the_pipeline_runs(tmp_path):
    statement = "orders | Map([&](Order o) { p | Create({o}) | bigquery::Write(to); return o; })"
    program = build_program(write_program(tmp_path, statement))
    result = run(program, cwd=tmp_path, status=None)
    assert result.returncode != 0
    assert "none inside a DoFn: emit its elements" in result.stderr
    assert not (tmp_path / ".joist").exists()
