#include "formats/parquet/shredder.h"

#include <numeric>
#include <vector>

namespace joist::formats {
namespace {

using Visit = std::function<void(const LeafRows&)>;

// The entries that reach a column. Those whose definition level is `defined` have a row in it, the
// next one of `present`; the others ended above it.
struct Entries {
  std::span<const std::int32_t> present;
  std::span<const std::uint8_t> definition;  // empty if all are `defined`
  std::span<const std::uint8_t> repetition;  // empty if all are 0
  std::uint8_t defined = 0;
  std::uint8_t lists = 0;

  std::size_t size() const { return definition.empty() ? present.size() : definition.size(); }
  std::uint8_t DefinitionAt(std::size_t i) const {
    return definition.empty() ? defined : definition[i];
  }
};

void Descend(const ColumnView& column, Entries entries, const Visit& visit);

void VisitValues(const ColumnView& column, const Entries& entries, const Visit& visit) {
  if (column.children().empty()) {
    return visit({column, entries.present, entries.definition, entries.repetition});
  }
  for (const ColumnView& member : column.children()) Descend(member, entries, visit);
}

void DescendNullable(const ColumnView& column, const Entries& entries, const Visit& visit) {
  std::vector<std::int32_t> present(entries.present.size());
  std::vector<std::uint8_t> definition(entries.size());
  const std::int32_t* next = entries.present.data();
  std::int32_t* kept = present.data();
  for (std::size_t i = 0; i < definition.size(); ++i) {
    std::uint8_t level = entries.DefinitionAt(i);
    if (level == entries.defined) {
      const int has_value = column.IsNull(*next) ? 0 : 1;
      *kept = *next++;
      kept += has_value;
      level += has_value;
    }
    definition[i] = level;
  }
  Entries inner = entries;
  inner.present = {present.data(), kept};
  inner.definition = definition;
  ++inner.defined;
  VisitValues(column, inner, visit);
}

void DescendList(const ColumnView& list, const Entries& entries, const Visit& visit) {
  std::size_t items = 0;
  for (const std::int32_t row : entries.present) {
    items += list.Bounds(row).second - list.Bounds(row).first;
  }
  const auto defined = static_cast<std::uint8_t>(entries.defined + 1);
  const auto lists = static_cast<std::uint8_t>(entries.lists + 1);
  // Filled with the levels of an item that is not the first of its list.
  std::vector<std::uint8_t> definition(items + entries.size(), defined);
  std::vector<std::uint8_t> repetition(items + entries.size(), lists);
  std::vector<std::int32_t> present(items);
  const std::int32_t* next = entries.present.data();
  std::int32_t* kept = present.data();
  std::size_t at = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    repetition[at] = entries.repetition.empty() ? 0 : entries.repetition[i];
    const std::uint8_t level = entries.DefinitionAt(i);
    const auto [first, end] = level == entries.defined ? list.Bounds(*next++) : std::pair(0, 0);
    if (first == end) definition[at++] = level;
    std::iota(kept, kept + (end - first), first);
    kept += end - first;
    at += end - first;
  }
  VisitValues(list.element(),
              {present, {definition.data(), at}, {repetition.data(), at}, defined, lists}, visit);
}

void Descend(const ColumnView& column, Entries entries, const Visit& visit) {
  if (column.is_list()) return DescendList(column, entries, visit);
  if (column.field().mode == Mode::kNullable) {
    if (column.may_have_nulls() || !entries.definition.empty()) {
      return DescendNullable(column, entries, visit);
    }
    ++entries.defined;
  }
  VisitValues(column, entries, visit);
}

}  // namespace

void Shred(std::span<const ColumnView> columns, std::int32_t first, std::int32_t end,
           const Visit& visit) {
  std::vector<std::int32_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  for (const ColumnView& column : columns) Descend(column, {rows}, visit);
}

}  // namespace joist::formats
