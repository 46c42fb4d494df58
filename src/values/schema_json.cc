// BigQuery's JSON spelling of a schema.
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "joist/values/error.h"
#include "joist/values/limits.h"
#include "values/schema_syntax.h"

namespace joist {
namespace {

using Document = nlohmann::ordered_json;

// In the order of Mode.
constexpr std::array<std::string_view, 3> kModeNames = {"NULLABLE", "REQUIRED", "REPEATED"};

std::string_view LegacyName(Type type) {
  switch (type) {
    case Type::kBool:
      return "BOOLEAN";
    case Type::kInt64:
      return "INTEGER";
    case Type::kFloat64:
      return "FLOAT";
    case Type::kStruct:
      return "RECORD";
    default:
      return TypeName(type);
  }
}

// Takes the known keys out of a field resource, so that the attributes are what is left.
class FieldResource {
 public:
  explicit FieldResource(Document& json) : json_(json) {
    if (!json.is_object()) throw UsageError("schema: each field must be a JSON object");
    name_ = TakeString("name").value_or("");
  }

  Document Take(const char* key) {
    const auto found = json_.find(key);
    if (found == json_.end()) return nullptr;
    Document value = std::move(*found);
    json_.erase(found);
    return value;
  }

  std::optional<std::string> TakeString(const char* key) {
    const Document value = Take(key);
    if (value.is_null()) return std::nullopt;
    if (!value.is_string()) Fail(fmt::format("\"{}\" must be a string", key));
    return value.get<std::string>();
  }

  // The API quotes its integers, and people do not.
  template <class T>
  std::optional<T> TakeInteger(const char* key) {
    const Document value = Take(key);
    if (value.is_null()) return std::nullopt;
    T number = 0;
    if (!absl::SimpleAtoi(value.is_string() ? value.get<std::string>() : value.dump(), &number)) {
      Fail(fmt::format("\"{}\" must be an integer", key));
    }
    return number;
  }

  Type TakeType() {
    const std::optional<std::string> name = TakeString("type");
    if (!name) Fail("it has no \"type\"");
    const std::optional<Type> type = TypeFromName(*name);
    if (!type) Fail(*name + " is not a BigQuery type");
    return *type;
  }

  Mode TakeMode() {
    const std::string name = TakeString("mode").value_or("");
    const std::optional<Mode> mode = name.empty() ? Mode::kNullable : ModeFromName(name);
    if (!mode) Fail(name + " is not NULLABLE, REQUIRED or REPEATED");
    return *mode;
  }

  const std::string& name() const { return name_; }
  std::string Rest() const { return json_.empty() ? "" : json_.dump(); }

  [[noreturn]] void Fail(const std::string& reason) const {
    throw UsageError(fmt::format("schema: field {}: {}", name_, reason));
  }

 private:
  Document& json_;
  std::string name_;
};

std::vector<Field> ReadFields(Document list);

Field ReadField(Document& json) {
  FieldResource resource(json);
  Field field{resource.name(), resource.TakeType(), resource.TakeMode()};
  field.fields = ReadFields(resource.Take("fields"));
  if (field.type == Type::kRange) {
    Document element = resource.Take("rangeElementType");
    if (!element.is_object()) resource.Fail("a RANGE needs \"rangeElementType\"");
    field.fields = RangeField("", FieldResource(element).TakeType()).fields;
  }
  field.description = resource.TakeString("description").value_or("");
  field.max_length = resource.TakeInteger<std::int64_t>("maxLength");
  field.precision = resource.TakeInteger<int>("precision");
  field.scale = resource.TakeInteger<int>("scale");
  field.attributes = resource.Rest();
  return field;
}

std::vector<Field> ReadFields(Document list) {
  if (!list.is_null() && !list.is_array()) throw UsageError("schema: \"fields\" must be a list");
  std::vector<Field> fields;
  for (Document& json : list) fields.push_back(ReadField(json));
  return fields;
}

Document WriteFields(const std::vector<Field>& fields) {
  Document list = Document::array();
  for (const Field& field : fields) {
    Document json;
    json["name"] = field.name;
    json["type"] = LegacyName(field.type);
    json["mode"] = kModeNames[static_cast<std::size_t>(field.mode)];
    if (field.type == Type::kStruct) json["fields"] = WriteFields(field.fields);
    if (field.type == Type::kRange) {
      json["rangeElementType"]["type"] = TypeName(field.fields.at(0).type);
    }
    if (!field.description.empty()) json["description"] = field.description;
    if (field.max_length) json["maxLength"] = std::to_string(*field.max_length);
    if (field.precision) json["precision"] = std::to_string(*field.precision);
    if (field.scale) json["scale"] = std::to_string(*field.scale);
    if (!field.attributes.empty()) json.update(Document::parse(field.attributes));
    list.push_back(std::move(json));
  }
  return list;
}

}  // namespace

std::optional<Mode> ModeFromName(std::string_view name) {
  for (std::size_t i = 0; i < kModeNames.size(); ++i) {
    if (absl::EqualsIgnoreCase(name, kModeNames[i])) return static_cast<Mode>(i);
  }
  return std::nullopt;
}

std::vector<Field> ParseJsonFields(std::string_view text) {
  // A STRUCT takes two levels of JSON, and a field's attributes a few more.
  const auto limit_depth = [](int depth, Document::parse_event_t, Document&) {
    CheckStructDepth(depth / 2 - 4);
    return true;
  };
  Document json;
  try {
    json = Document::parse(text, limit_depth);
  } catch (const Document::exception& error) {
    throw UsageError(fmt::format("the schema is not valid JSON: {}", error.what()));
  }
  if (json.is_array()) return ReadFields(std::move(json));
  if (json.contains("schema")) json = Document(json["schema"]);  // a table's resource
  if (!json.empty() && !json.contains("fields")) {
    throw UsageError("schema: expected a list of fields, or an object with \"fields\"");
  }
  return ReadFields(json.empty() ? Document() : std::move(json["fields"]));
}

std::string Schema::ToJson() const {
  Document json;
  json["fields"] = WriteFields(fields);
  return json.dump(-1, ' ', false, Document::error_handler_t::replace);
}

}  // namespace joist
