// Inputs are joined two at a time, in order. On the way, a field is named `INPUT:name` by the
// position of its input, and the fields to join on are copied to `key N`.
#include <fmt/format.h>

#include <algorithm>

#include "model/library/rows/keys.h"
#include "yaml/columns.h"
#include "yaml/python/syntax.h"
#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

struct JoinField {
  std::size_t input;
  Spec name;
};

/// The first field is of an earlier input than the second.
using Equality = std::pair<JoinField, JoinField>;

std::size_t FindInput(const Application& use, const Spec& alias) {
  return RequireAmong(use.aliases, alias, "input");
}

std::vector<Equality> ReadEqualities(const Application& use) {
  const Spec& given = use.config.Require("equalities");
  std::vector<Equality> all;
  if (given.kind() == Spec::Kind::kScalar) {
    for (std::size_t i = 1; i < use.inputs.size(); ++i) all.push_back({{0, given}, {i, given}});
    return all;
  }
  for (const Spec& equality : given.List()) {
    const auto entries = equality.Entries();
    if (entries.size() < 2) equality.Fail("expected a field for each of two or more inputs");
    for (const auto& [alias, name] : entries.subspan(1)) {
      Equality& pair = all.emplace_back(JoinField{FindInput(use, entries[0].key), entries[0].value},
                                        JoinField{FindInput(use, alias), name});
      if (pair.first.input > pair.second.input) std::swap(pair.first, pair.second);
    }
  }
  return all;
}

/// How the input at `index` is joined to those before it.
JoinType ReadJoinType(const Application& use, std::size_t index) {
  using enum JoinType;
  const Spec* given = use.config.Find("type");
  if (given == nullptr) return kInner;
  if (given->kind() != Spec::Kind::kMap) {
    const std::vector<std::string> names = {"inner", "left", "right", "outer"};
    return static_cast<JoinType>(RequireAmong(names, *given, "type of join"));
  }
  given->AllowKeys({"outer"});
  std::vector<bool> is_outer(use.inputs.size());
  for (const Spec& alias : given->Require("outer").List()) is_outer[FindInput(use, alias)] = true;
  if (is_outer[index - 1]) return is_outer[index] ? kFull : kLeft;
  return is_outer[index] ? kRight : kInner;
}

std::string InnerName(std::size_t input, std::string_view name) {
  return fmt::format("{}:{}", input, name);
}

using Names = std::optional<std::vector<std::string>>;

struct JoinInputs {
  std::vector<Rows> rows;

  const Field& FieldOf(const JoinField& field) const {
    const SchemaPtr schema = rows[field.input].schema();
    return schema->fields[RequireField(*schema, field.name.Text(), field.name)];
  }

  /// As in SQL, an INT64 that meets a FLOAT64 becomes one.
  Evaluator BindKey(const JoinField& field, const JoinField& other, const std::string& name,
                    const SchemaPtr& schema) const {
    const std::string type = DescribeType(FieldOf(field));
    const std::string other_type = DescribeType(FieldOf(other));
    if (type == "INT64" && other_type == "FLOAT64") {
      using python::Node;
      const Node key = Node::Name(name);
      Node as_float = Node::Of(
          Node::Form::kIf, {Node::Apply("is", {key, Node()}), Node(), Node::Apply("float", {key})});
      return PythonFormula(std::move(as_float), field.name).bind(schema);
    }
    if (type != other_type && (type != "FLOAT64" || other_type != "INT64")) {
      field.name.Fail(fmt::format("cannot join {}, of type {}, with {}, of type {}",
                                  field.name.Text(), type, other.name.Text(), other_type));
    }
    Evaluator key = CopyFormula(name, field.name).bind(schema);
    field.name.Blame([&] { rows::FindKeys({{key.field}}, {&name, 1}, rows::KeyUse::kJoin); });
    return key;
  }

  /// One side of a join. `input` is its position, unless it is the result of earlier joins. Its
  /// source is asked only for the fields that are `used`, if those are known.
  Rows Side(const Rows& side, std::optional<std::size_t> input, const std::vector<Equality>& keys,
            const Names& used) const {
    const auto bind = [inputs = *this, input, keys](const SchemaPtr& schema) {
      std::vector<Evaluator> columns;
      for (const auto& [field, other] : keys) {
        const std::string name =
            input ? field.name.Text() : InnerName(field.input, field.name.Text());
        Evaluator key = inputs.BindKey(field, other, name, schema);
        key.field.name = fmt::format("key {}", columns.size());
        columns.push_back(std::move(key));
      }
      for (std::size_t i = 0; i < schema->fields.size(); ++i) {
        const std::string& name = schema->fields[i].name;
        if (!input && name.starts_with("key ")) continue;
        columns.emplace_back(CopyColumn(*schema, i)).field.name =
            input ? InnerName(*input, name) : name;
      }
      return columns;
    };
    RowStep step = Projection(bind, keys.front().first.name);
    step.demand = [used](const RowDemand& /*downstream*/) {
      return rows::DemandOnlyToCompute(used);
    };
    const Pipeline::Scope scope(side.pipeline(), "Keys");
    return *ApplyRowStep(side, step).main;
  }
};

/// The fields that `fields` names come first, then all those of the inputs that it leaves out.
class Selection {
 public:
  explicit Selection(const Application& use)
      : inputs_{use.inputs}, is_whole_(use.inputs.size(), true) {
    const Spec* given = use.config.Find("fields");
    if (given == nullptr) return;
    for (const auto& [alias, fields] : given->Entries()) {
      const std::size_t input = FindInput(use, alias);
      is_whole_[input] = fields.kind() == Spec::Kind::kScalar && fields.Text() == "*";
      if (fields.kind() == Spec::Kind::kMap) {
        for (const auto& [name, from] : fields.Entries()) Add(name, {input, from});
      } else if (!is_whole_[input]) {
        for (const Spec& name : fields.List()) Add(name, {input, name});
      }
    }
  }

  /// The fields of an input that are selected or compared, unless it gives all of them.
  Names UsedOf(std::size_t input, const std::vector<Equality>& equalities) const {
    if (is_whole_[input]) return std::nullopt;
    std::vector<JoinField> all = fields_;
    for (const auto& [first, second] : equalities) all.insert(all.end(), {first, second});
    std::vector<std::string> names;
    for (const JoinField& field : all) {
      if (field.input == input) names.push_back(field.name.Text());
    }
    return names;
  }

  std::vector<Evaluator> operator()(const SchemaPtr& joined) const {
    std::vector<Evaluator> columns;
    std::vector<std::string> taken;
    const auto add = [&](const std::string& name, std::size_t input, const Field& field) {
      std::string unique = name;
      for (int suffix = 0; IsAmong(taken, unique); ++suffix) unique = name + std::to_string(suffix);
      const std::size_t index = rows::RequireField(*joined, InnerName(input, field.name));
      columns.emplace_back(CopyColumn(*joined, index)).field.name = taken.emplace_back(unique);
    };
    for (std::size_t i = 0; i < names_.size(); ++i)
      add(names_[i], fields_[i].input, inputs_.FieldOf(fields_[i]));
    for (std::size_t input = 0; input < is_whole_.size(); ++input) {
      if (!is_whole_[input]) continue;
      const SchemaPtr schema = inputs_.rows[input].schema();
      for (const Field& field : schema->fields) add(field.name, input, field);
    }
    return columns;
  }

 private:
  void Add(const Spec& name, JoinField field) {
    if (IsAmong(names_, name.Text())) name.Fail(fmt::format("{:?} is given twice", name.Text()));
    names_.push_back(name.Text());
    fields_.push_back(std::move(field));
  }

  JoinInputs inputs_;
  std::vector<bool> is_whole_;
  std::vector<std::string> names_;
  std::vector<JoinField> fields_;
};

Outputs ExpandJoin(const Application& use) {
  if (use.inputs.size() < 2) throw UsageError("Join needs a map of two or more inputs");
  const std::vector<Equality> equalities = ReadEqualities(use);
  const JoinInputs inputs{use.inputs};
  const Selection selection(use);
  Rows joined = use.input();
  for (std::size_t i = 1; i < use.inputs.size(); ++i) {
    JoinOptions options{.type = ReadJoinType(use, i)};
    std::vector<Equality> from_left;
    std::vector<Equality> from_right;
    for (const auto& [left, right] : equalities) {
      if (right.input != i) continue;
      options.on.push_back(fmt::format("key {}", options.on.size()));
      from_left.emplace_back(left, right);
      from_right.emplace_back(right, left);
    }
    if (options.on.empty()) {
      use.config.Require("equalities")
          .Fail(fmt::format("nothing joins {} to an input before it", use.aliases[i]));
    }
    const Rows left = i == 1 ? inputs.Side(joined, 0, from_left, selection.UsedOf(0, equalities))
                             : inputs.Side(joined, std::nullopt, from_left, std::nullopt);
    const Rows right = inputs.Side(use.inputs[i], i, from_right, selection.UsedOf(i, equalities));
    joined = JoinRows(left, right, options);
  }
  return ApplyRowStep(joined, Projection(selection, use.config));
}

}  // namespace

void AddJoin(Registry& registry) {
  registry.Add({
      .name = "Join",
      .role = Role::kMerge,
      .summary =
          "Joins the inputs of a map, in its order and within each window. NULL matches nothing.",
      .keys =
          {{"equalities", KeyType::kAny,
            "A field that all inputs have, or a list such as `[{a: id, b: a_id}]`.", true},
           {"type", KeyType::kAny,
            "`inner` (the default), `left`, `right`, `outer`, or `{outer: [a, b]}`. As in Beam, "
            "those keep their unmatched rows in their own join and in that of the next input."},
           {"fields", KeyType::kMap,
            "For an input, a list of its fields or a map of new names to them. Other inputs "
            "give all theirs, and a name that is taken gets a number, as in `id0`."}},
      .expand = ExpandJoin,
  });
}

}  // namespace joist::yaml
