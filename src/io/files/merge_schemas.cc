#include <fmt/format.h>

#include <vector>

#include "io/files/row_sources.h"
#include "values/relax.h"

namespace joist::files {
namespace {

void MergeFields(std::vector<Field>& merged, const std::vector<Field>& fields,
                 std::span<const Field> hints, const std::string& file) {
  for (Field& field : merged) {
    const auto other = FindField(fields, field.name);
    if (!other || fields[*other].mode == Mode::kNullable) Relax(field);
  }
  for (const Field& field : fields) {
    const auto position = FindField(merged, field.name);
    if (!position) {
      Relax(merged.emplace_back(field));
      continue;
    }
    Field& earlier = merged[*position];
    const auto hint = FindField(hints, field.name);
    const bool same_nesting = (earlier.mode == Mode::kRepeated) == (field.mode == Mode::kRepeated);
    if (same_nesting && earlier.type == Type::kStruct && field.type == Type::kStruct) {
      MergeFields(earlier.fields, field.fields,
                  hint ? std::span(hints[*hint].fields) : std::span<const Field>(), file);
    } else if (DescribeType(earlier) != DescribeType(field)) {
      if (!hint) {
        throw Error(fmt::format("{}: field {} is {}, but {} in an earlier file; give a schema",
                                file, field.name, DescribeType(field), DescribeType(earlier)));
      }
      Relax(earlier = hints[*hint]);
    }
  }
}

}  // namespace

Schema MergeSchemas(std::span<const InputFile> files, SchemaPtr (*schema_of)(const InputFile&),
                    const Schema* hints) {
  Schema merged = *schema_of(files.front());
  for (const InputFile& file : files.subspan(1)) {
    const SchemaPtr schema = schema_of(file);
    if (*schema == merged) continue;
    MergeFields(merged.fields, schema->fields,
                hints != nullptr ? std::span(hints->fields) : std::span<const Field>(), file.name);
  }
  return merged;
}

}  // namespace joist::files
