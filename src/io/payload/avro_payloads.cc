#include "io/payload/avro_payloads.h"

#include <fmt/format.h>

#include <map>

#include "formats/avro/avro_decoder.h"
#include "io/payload/schema_registry.h"
#include "joist/values/conform.h"
#include "values/relax.h"

namespace joist::payload {
namespace {

/// Schemas in a registry come and go, so no field can be relied on.
SchemaPtr Relaxed(const SchemaPtr& schema) {
  Schema relaxed = *schema;
  RelaxAll(relaxed.fields);
  return Share(std::move(relaxed));
}

/// The records of one writer's schema in a batch of messages.
class Records {
 public:
  Records(const formats::AvroDecoder& decoder, bool is_relaxed)
      : decoder_(decoder),
        schema_(is_relaxed ? Relaxed(decoder.schema()) : decoder.schema()),
        rows_(decoder.schema()) {}

  void Add(const Messages& messages, std::uint32_t index, std::size_t skipped, Parsed& out) {
    std::string_view bytes = messages.payload(index).substr(skipped);
    std::optional<FailedRow> failed;
    try {
      failed = decoder_.Append(bytes, rows_);
    } catch (const Error& error) {
      return out.Reject(messages, index, fmt::format("the message is not Avro: {}", error.what()));
    }
    if (failed) return void(out.failures.emplace_back(index, std::move(*failed)));
    // Bytes that are left over show another schema, under which the values mean something else.
    if (!bytes.empty()) {
      out.Reject(messages, index, "the message is longer than a record of its Avro schema");
    } else {
      kept_rows_.push_back(static_cast<std::uint32_t>(rows_.size() - 1));
      kept_messages_.push_back(index);
    }
  }

  void Finish(Parsed& out) {
    if (rows_.size() == 0) return;
    RowBatch batch = rows_.Finish();
    if (batch.size() > std::ssize(kept_rows_)) batch = batch.Take(kept_rows_);
    kept_rows_.clear();
    out.AddChecked(Conform(batch, schema_, OtherColumns::kRefuse),
                   std::exchange(kept_messages_, {}));
  }

 private:
  formats::AvroDecoder decoder_;
  SchemaPtr schema_;
  RowBatchBuilder rows_;
  std::vector<std::uint32_t> kept_rows_;
  std::vector<std::uint32_t> kept_messages_;
};

class PlainParser final : public Parser {
 public:
  explicit PlainParser(const formats::AvroDecoder& decoder) : records_(decoder, false) {}

  void Parse(Messages& messages, Parsed& out) override {
    for (std::uint32_t i = 0; i < messages.size(); ++i) {
      messages.is_null(i) ? out.Reject(messages, i, kNoPayload) : records_.Add(messages, i, 0, out);
    }
    records_.Finish(out);
  }

 private:
  Records records_;
};

class FramedParser final : public Parser {
 public:
  explicit FramedParser(const SchemaRegistry& registry) : registry_(registry) {}

  void Parse(Messages& messages, Parsed& out) override {
    problems_.clear();
    for (std::uint32_t i = 0; i < messages.size(); ++i) {
      const std::optional<std::uint32_t> id = IdInFrame(messages.payload(i));
      if (!id) {
        out.Reject(
            messages, i,
            messages.is_null(i) ? kNoPayload : "the message does not start with a schema's id");
      } else if (Records* records = Find(*id)) {
        records->Add(messages, i, kFrameBytes, out);
      } else {
        out.Reject(messages, i, fmt::format("schema {}: {}", *id, problems_[*id]));
      }
    }
    for (auto& [id, records] : by_id_) records.Finish(out);
  }

 private:
  Records* Find(std::uint32_t id) {
    if (const auto known = by_id_.find(id); known != by_id_.end()) return &known->second;
    if (problems_.contains(id)) return nullptr;
    RegisteredSchema schema =
        registry_.Find(id).value_or(RegisteredSchema{.problem = "the registry does not have it"});
    try {
      if (schema.problem.empty()) {
        return &by_id_.try_emplace(id, formats::AvroDecoder(schema.text), true).first->second;
      }
    } catch (const Error& error) {
      schema.problem = error.what();
    }
    problems_[id] = std::move(schema.problem);
    return nullptr;
  }

  RegistryClient registry_;
  std::map<std::uint32_t, Records> by_id_;
  std::map<std::uint32_t, std::string> problems_;  // in this batch: a schema may yet appear
};

}  // namespace

SchemaPtr AvroReaderSchema(const Payload& payload) {
  const SchemaRegistry& registry = payload.registry;
  if (!payload.avro_schema.empty()) {
    SchemaPtr schema = formats::AvroDecoder(payload.avro_schema).schema();
    return registry.url.empty() ? schema : Relaxed(schema);
  }
  if (registry.subject.empty()) return nullptr;
  const RegisteredSchema latest = RegistryClient(registry).Latest(registry.subject);
  if (!latest.problem.empty()) {
    throw Error(fmt::format("the latest schema of {}: {}", registry.subject, latest.problem));
  }
  return Relaxed(formats::AvroDecoder(latest.text).schema());
}

ParserFactory AvroParsers(const Payload& payload) {
  if (!payload.registry.url.empty()) {
    return [registry = payload.registry] { return std::make_unique<FramedParser>(registry); };
  }
  return [decoder = formats::AvroDecoder(payload.avro_schema)] {
    return std::make_unique<PlainParser>(decoder);
  };
}

}  // namespace joist::payload
