#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>
#include <thread>
#include <utility>

#include "formats/csv/csv_format.h"
#include "formats/json/json_format.h"
#include "formats/text/read_stream.h"
#include "io/files/file_system.h"
#include "io/files/format_names.h"
#include "io/files/row_sources.h"
#include "joist/io/files.h"

namespace joist {
namespace files {
namespace {

bool HasCsvOptions(const ReadRowsOptions& options) {
  return !options.delimiter.empty() || !options.null_marker.empty() || options.skip_leading_rows;
}

/// Reads each file as the `format` option says, or else as its name does. A pipe has no telling
/// name: it is JSON lines if it starts with a bracket, and otherwise CSV.
class NamedFormat final : public formats::TextFormat {
 public:
  explicit NamedFormat(const ReadRowsOptions& options)
      : given_(ParseFormat(options.format)),
        has_csv_options_(HasCsvOptions(options)),
        csv_({options.delimiter, options.null_marker, options.skip_leading_rows}),
        tsv_({options.delimiter.empty() ? "tab" : options.delimiter, options.null_marker,
              options.skip_leading_rows}) {}

  std::optional<Format> Of(std::string_view name) const {
    return given_ ? given_ : FormatOfPath(name);
  }

  std::unique_ptr<formats::Dialect> Settle(const formats::FileHead& head,
                                           const Schema* expected) const override {
    if (head.text.starts_with("PAR1\x15")) {  // the mark, and the start of a page's header
      throw Error(std::string(head.file) + ": is Parquet, not text; set format to parquet");
    }
    const std::string_view text =
        absl::StripLeadingAsciiWhitespace(head.text.substr(formats::MeasureByteOrderMark(head)));
    const bool seems_json = !has_csv_options_ && (text.starts_with('{') || text.starts_with('['));
    const Format format = Of(head.file).value_or(seems_json ? Format::kJson : Format::kCsv);
    if (format == Format::kJson) return formats::JsonFormat().Settle(head, expected);
    return (format == Format::kTsv ? tsv_ : csv_).Settle(head, expected);
  }

 private:
  std::optional<Format> given_;
  bool has_csv_options_;
  formats::CsvFormat csv_;
  formats::CsvFormat tsv_;
};

/// Whether the files are Parquet. Throws UsageError if they cannot be read together.
bool CheckFormats(const std::vector<InputFile>& files, const NamedFormat& formats,
                  const ReadRowsOptions& options) {
  const bool is_parquet = formats.Of(files.front().name) == Format::kParquet;
  bool has_csv = false;
  for (const InputFile& file : files) {
    const std::optional<Format> format = formats.Of(file.name);
    if (!format && file.size != InputFile::kPipe) RefuseUnknownFormat(file.name);
    if ((format == Format::kParquet) != is_parquet) {
      throw UsageError(file.name + ": Parquet and text files cannot be read in one step");
    }
    has_csv |= format != Format::kJson && format != Format::kParquet;
  }
  if (!has_csv && HasCsvOptions(options)) {
    throw UsageError("delimiter, null_marker and skip_leading_rows are only for CSV, and " +
                     files.front().name + " is not CSV");
  }
  return is_parquet;
}

Schema InferTextSchema(const std::vector<InputFile>& files, const NamedFormat& format,
                       const Schema* hints, int threads) {
  std::vector<formats::TextInput> inputs;
  inputs.reserve(files.size());
  for (const InputFile& file : files) {
    inputs.push_back({file.name, [&file] { return OpenStream(file); }});
  }
  Schema schema = formats::InferSchema(format, inputs, hints, threads);
  if (!schema.fields.empty()) return schema;
  // If that is because every row is malformed, the first of them says more than a lack of columns.
  for (const formats::TextInput& input : inputs) {
    formats::ReadStream(format, input, Share(schema), OtherColumns::kRefuse,
                        &RowBatch::ThrowIfRejected);
  }
  return schema;
}

// They take turns to read, so more would only wait.
int InferenceThreads(Options& options) {
  constexpr int kMostThreads = 16;
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::min(options.Find<int>("threads", "").value_or(cores), kMostThreads);
}

struct ReadPlan {
  std::vector<InputFile> files;
  SchemaPtr schema;
  std::shared_ptr<FileSource<Row>> source;
};

ReadPlan PlanRead(Pipeline& pipeline, const ReadRowsOptions& options,
                  const std::shared_ptr<const NamedFormat>& format, RowDemand target, int threads) {
  std::vector<InputFile> files = MatchFiles(*options.paths);
  const bool is_parquet = CheckFormats(files, *format, options);
  if (options.schema) {
    target.schema = Share(*options.schema);
    target.others = OtherColumns::kRefuse;
  }
  if (options.ignore_unknown_values && target.others == OtherColumns::kRefuse) {
    target.others = OtherColumns::kIgnore;
  }
  const bool infers = !target.schema || target.others == OtherColumns::kKeep;
  for (InputFile& file : files) {
    if (file.size == InputFile::kPipe && (infers || is_parquet)) file = Spool(file, pipeline);
  }
  if (infers) {
    const Schema* hints = target.schema.get();
    Schema schema = is_parquet ? MergeParquetSchemas(files, hints)
                               : InferTextSchema(files, *format, hints, threads);
    KeepOnlyUsed(schema, target);
    target.schema = Share(std::move(schema));
    target.others = target.only ? OtherColumns::kIgnore : OtherColumns::kRefuse;
  }
  return {std::move(files), target.schema,
          is_parquet ? MakeParquetSource(target) : MakeTextRowSource(format, target)};
}

ValueProvider<std::vector<std::string>> AsPaths(const ValueProvider<std::string>& path) {
  return path.Then([](const std::string& one) { return std::vector{one}; });
}

}  // namespace
}  // namespace files

PCollection<Row> internal::ReadRowFiles(Pipeline& pipeline, const ReadRowsOptions& options) {
  using files::ReadPlan;
  if (options.schema) options.schema->Validate();
  const auto format = std::make_shared<const files::NamedFormat>(options);
  const int threads = files::InferenceThreads(pipeline.options());
  // The plan asks for the demand on the very collection that it is about to produce.
  const auto output = std::make_shared<std::optional<PCollection<Row>>>();
  const auto plan = pipeline.Plan([&pipeline, options, format, output, threads] {
    return files::PlanRead(pipeline, options, format, (*output)->demand(), threads);
  });
  *output = files::ReadFiles<Row>(pipeline, plan.Then([](const ReadPlan& p) { return p.files; }),
                                  plan.Then([](const ReadPlan& p) { return p.source; }));
  return (*output)->SetSchema(plan.Then([](const ReadPlan& p) { return p.schema; }));
}

ReadRowsOptions internal::Generalize(ReadCsvOptions options) {
  return {.paths = files::AsPaths(options.path),
          .format = "csv",
          .schema = std::move(options.schema),
          .ignore_unknown_values = options.ignore_unknown_values,
          .delimiter = std::move(options.delimiter),
          .null_marker = std::move(options.null_marker),
          .skip_leading_rows = options.skip_leading_rows};
}

ReadRowsOptions internal::Generalize(ReadJsonOptions options) {
  return {.paths = files::AsPaths(options.path),
          .format = "json",
          .schema = std::move(options.schema),
          .ignore_unknown_values = options.ignore_unknown_values};
}

ReadRowsOptions internal::Generalize(const ReadParquetOptions& options) {
  return {.paths = files::AsPaths(options.path), .format = "parquet"};
}

}  // namespace joist
