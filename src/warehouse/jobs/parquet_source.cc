#include <algorithm>

#include "joist/values/conform.h"
#include "warehouse/api_error.h"
#include "warehouse/jobs/load_source.h"
#include "warehouse/store/scan.h"
#include "warehouse/store/schema_rules.h"

namespace joist::warehouse {
namespace {

// Whether a job's schema may give a Parquet column of one type the other. Text is never parsed.
bool MayLoadAs(Type stored, Type wanted) {
  switch (stored) {
    case Type::kDateTime:
    case Type::kTimestamp:
      return wanted == Type::kDateTime || wanted == Type::kTimestamp;
    case Type::kNumeric:
    case Type::kBigNumeric:
      return wanted == Type::kNumeric || wanted == Type::kBigNumeric;
    case Type::kString:
      return wanted == Type::kString || wanted == Type::kGeography;
    default:
      return wanted == stored;
  }
}

class ParquetSource final : public LoadSource {
 public:
  explicit ParquetSource(RequestFields& load) {
    RequestFields options = load.Object("parquetOptions");
    infers_lists_ = options.Flag("enableListInference").value_or(false);
    options.RefuseOthers();
    const std::vector<std::string> decimals = load.Texts("decimalTargetTypes");
    for (const std::string& type : decimals) {
      if (type != "NUMERIC" && type != "BIGNUMERIC") {
        throw Unsupported("\"" + type + "\" in decimalTargetTypes");
      }
    }
    makes_big_numeric_ = std::ranges::count(decimals, "BIGNUMERIC") > 0;
    makes_numeric_ = !makes_big_numeric_ || std::ranges::count(decimals, "NUMERIC") > 0;
  }

  bool describes_itself() const override { return true; }

  // As in BigQuery, the last file in alphabetical order decides.
  Schema Detect(const std::vector<SourceFile>& files, const Schema* /*table*/) const override {
    const SourceFile& last = *std::ranges::max_element(files, {}, &SourceFile::name);
    Schema schema = *OpenParquet(last.path, last.name).schema();
    ApplyDefaultTypes(schema.fields);
    return schema;
  }

  void Read(const SourceFile& file, const SchemaPtr& schema, const Schema& target,
            OtherColumns others, NewFiles& output, const Consumer& consume) const override {
    const formats::ParquetReader reader = OpenParquet(file.path, file.name);
    CheckTypes(reader.schema()->fields, schema->fields, file.name + ": column ");
    if (file.staged && ExplainMisfit(*reader.schema(), *schema).empty() &&
        ExplainMisfit(*reader.schema(), target).empty()) {
      output.Adopt(file.path, reader.rows());
      return;
    }
    for (int group = 0; group < reader.row_groups(); ++group) {
      for (const auto next = reader.Read(group); const auto batch = next();) {
        consume(Conform(CheckValues(*batch), schema, others));
      }
    }
  }

 private:
  void ApplyDefaultTypes(std::vector<Field>& fields) const {
    for (Field& field : fields) {
      if (field.type == Type::kDateTime) field.type = Type::kTimestamp;
      if (field.type == Type::kNumeric && !makes_numeric_) field.type = Type::kBigNumeric;
      if (field.type == Type::kBigNumeric && !makes_big_numeric_) field.type = Type::kNumeric;
      field.precision = field.scale = std::nullopt;
      if (field.type == Type::kStruct) ApplyDefaultTypes(field.fields);
    }
  }

  void CheckTypes(const std::vector<Field>& stored, const std::vector<Field>& wanted,
                  const std::string& prefix) const {
    for (const Field& field : stored) {
      const auto index = FindField(wanted, field.name);
      if (!index) continue;
      const Field& column = wanted[*index];
      const std::string where = prefix + field.name;
      if (field.mode == Mode::kRepeated && !infers_lists_) {
        throw Invalid(where + " is a list, which needs parquetOptions.enableListInference");
      }
      if (column.type == Type::kJson || column.type == Type::kInterval ||
          column.type == Type::kRange) {
        throw Invalid(where + ": " + DescribeType(column) + " cannot be loaded from Parquet");
      }
      if (!MayLoadAs(field.type, column.type) ||
          (field.mode == Mode::kRepeated) != (column.mode == Mode::kRepeated)) {
        throw Invalid(where + " has type " + DescribeType(field) + ", which does not match " +
                      DescribeType(column));
      }
      CheckTypes(field.fields, column.fields, where + ".");
    }
  }

  bool infers_lists_;
  bool makes_numeric_;
  bool makes_big_numeric_;
};

}  // namespace

std::unique_ptr<LoadSource> MakeParquetSource(RequestFields& load) {
  return std::make_unique<ParquetSource>(load);
}

}  // namespace joist::warehouse
