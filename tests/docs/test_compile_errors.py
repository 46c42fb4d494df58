"""A transform applied to the wrong type gives one error, which says what to do."""

import pytest

from support.compiler import compile_source

PROGRAM = """
#include "joist/io/files.h"
#include "joist/joist.h"
#include "joist/model/library/elements.h"
using namespace joist;
struct TakesText {{ void Process(const std::string&) {{}} }};
struct Buffers {{ void Process(double, Output<int>&) {{}} void FinishBundle(auto&) {{}} }};
void Build(Pipeline& p) {{
  p | Create({{1.5}}) | {transform} | Map([](auto x) {{ return x; }}) | CountPerElement();
}}
"""


@pytest.mark.parametrize(
    ("transform", "message"),
    [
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
    ],
)
def test_one_readable_error(transform, message, tmp_path):
    source = tmp_path / "wrong.cc"
    source.write_text(PROGRAM.format(transform=transform))
    output = compile_source(source, "-fsyntax-only").stderr
    errors = [line for line in output.splitlines() if "error:" in line]
    assert len(errors) == 1, output
    assert message in errors[0]
