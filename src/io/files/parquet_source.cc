#include <fmt/format.h>

#include <utility>
#include <vector>

#include "formats/parquet/parquet_reader.h"
#include "io/files/file_system.h"
#include "io/files/row_sources.h"
#include "joist/values/conform.h"

namespace joist::files {
namespace {

formats::ParquetReader OpenParquet(const InputFile& file) {
  return {OpenFile(file), file.name, formats::ParquetReader::Names::kAsColumns};
}

class RowGroupReader final : public FileReader<Row> {
 public:
  RowGroupReader(const InputFile& file, RowDemand target)
      : target_(std::move(target)), size_(file.size), reader_(OpenParquet(file)) {
    const std::vector<Field>& fields = reader_.schema()->fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const bool is_wanted = FindField(target_.schema->fields, fields[i].name).has_value();
      if (is_wanted || target_.others == OtherColumns::kRefuse) columns_.push_back(i);
    }
  }

  void Read(const FilePiece& /*piece*/, std::int64_t part, Output<Row>& out) override {
    const auto next = reader_.Read(static_cast<int>(part), columns_);
    while (const std::optional<RowBatch> rows = next()) {
      EmitRows(Conform(CheckValues(*rows), target_.schema, target_.others), target_, out);
    }
    const int groups = reader_.row_groups();
    ReportProgress(size_ * (part + 1) / groups - size_ * part / groups, 0);
  }

 private:
  RowDemand target_;
  std::int64_t size_;
  formats::ParquetReader reader_;
  std::vector<std::size_t> columns_;
};

class ParquetSource final : public FileSource<Row> {
 public:
  explicit ParquetSource(RowDemand target) : target_(std::move(target)) {}

  void Split(const InputFile& file, const Splitter<FilePiece>& emit) override {
    const int groups = OpenParquet(file).row_groups();
    for (int group = 0; group < groups; ++group) emit({.parts = {group, group + 1}});
    if (groups == 0) ReportProgress(file.size, 0);
  }

  std::unique_ptr<FileReader<Row>> Open(const InputFile& file) override {
    return std::make_unique<RowGroupReader>(file, target_);
  }

 private:
  RowDemand target_;
};

void Relax(Field& field) {
  if (field.mode == Mode::kRequired) field.mode = Mode::kNullable;
}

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

std::shared_ptr<FileSource<Row>> MakeParquetSource(RowDemand target) {
  return std::make_shared<ParquetSource>(std::move(target));
}

Schema MergeParquetSchemas(std::span<const InputFile> files, const Schema* hints) {
  Schema merged = *OpenParquet(files.front()).schema();
  for (const InputFile& file : files.subspan(1)) {
    const SchemaPtr schema = OpenParquet(file).schema();
    if (*schema == merged) continue;
    MergeFields(merged.fields, schema->fields,
                hints != nullptr ? std::span(hints->fields) : std::span<const Field>(), file.name);
  }
  return merged;
}

}  // namespace joist::files
