// Templates and expressions that were damaged at random give a value or an error, never a crash.
#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "support/scratch_folder.h"
#include "values/scalar_text.h"
#include "yaml/jinja/render.h"
#include "yaml/python/evaluate.h"
#include "yaml/python/typing.h"

namespace joist::yaml {
namespace {

constexpr int kRounds = 5000;

/// Calls `attempt` with splices of the seeds. Returns how many it took without an error.
int CountTaken(const std::vector<std::string>& seeds,
               const std::function<void(const std::string&)>& attempt) {
  std::mt19937 chance(::testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  int taken = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::string text = seeds[chance() % seeds.size()];
    for (auto edits = chance() % 3; edits > 0; --edits) {
      const std::string& other = seeds[chance() % seeds.size()];
      const std::size_t from = chance() % other.size();
      const std::string piece = other.substr(from, chance() % 8);
      const std::size_t at = chance() % (text.size() + 1);
      text.replace(at, chance() % 6, piece);
    }
    if (!IsUtf8(text)) continue;
    try {
      attempt(text);
      ++taken;
    } catch (const UsageError& error) {
      EXPECT_NE(*error.what(), '\0');
    }
  }
  return taken;
}

TEST(YamlMutations, Templates) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "p.yaml";
  const int taken =
      CountTaken({R"(# top
{% for k, v in d.items() -%}
- {{ k ~ v | default('x', true) }} {{ loop.index }}
{% endfor %})",
                  R"({% macro m(a, b=[1, 2]) %}{{ a }}: {{ b[1:] | join(',') }}{% endmacro %}
{{ m('k') | indent(2) }})",
                  R"(a: {% if n is defined and n > 1 %}{{ n // 2 }}{% elif d.a %}b
{% else %}{{ d | tojson }}{% endif %})",
                  R"({% set a, b = (1, 'é') %}a: &x [{{ range(a, n) | last }}] {#- c #}
b: {<<: {c: *x}})",
                  R"({% block b %}a: '{% raw %}{{{% endraw %}'{% endblock %}
{% if not n %}{% include 'p.yaml' %}{% endif %})"},
                 [&](const std::string& text) {
                   std::ofstream(path) << text;
                   jinja::LoadTemplate(path, {R"({"n": 3, "d": {"a": [1.5, null], "b": "x"}})"});
                 });
  EXPECT_GT(taken, kRounds / 4);
}

class WithOneText final : public python::Interpreter {
  void Resolve(const python::Node& /*name*/, std::span<python::Value> out) override {
    std::ranges::fill(out, python::Value::Str(" é1,ß "));
  }
};

TEST(YamlMutations, Expressions) {
  const int taken = CountTaken(
      {R"(f'{s}{{ {len(s):05d} {1e3:.2f}' + r'\d' + '\u00e9\101' """a""")",
       "s.split(',', maxsplit=1)[-1][::-1].strip().title().replace('', '-', 2).zfill(9) * 2",
       "round(-9223372036854775807 // 3 ** 2 % 7.5, -1) if 0 < 1 <= 2 else int(s) / float('1_0')",
       "beam.Row(a=[s, None], b={'k': (1,)}.get(s)).a or s not in {'x'} and max([1, 2]) is None"},
      [](const std::string& text) {
        const python::Node tree = python::ParsePython(text);
        FieldForType(InferType(tree, [](const std::string&) { return python::TypeOfField({}); }));
        python::Value values[2];
        WithOneText().Evaluate(tree, values);
      });
  EXPECT_GT(taken, kRounds / 4);
}

}  // namespace
}  // namespace joist::yaml
