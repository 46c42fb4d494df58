#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sql/check/checker.h"
#include "sql/check/literal.h"
#include "sql/engine/transfer.h"

namespace joist::sql {
namespace {

// The word that the parser took for a column: a type or a date part.
std::string WordOf(const Node& node) {
  const std::vector<std::string> path = node.Names("column_names");
  if (path.size() != 1) node.Refuse("this type or date part");
  return absl::AsciiStrToUpper(path.front());
}

std::string FunctionName(const Node& node) {
  if (node.Text("class") != "FUNCTION" || node.Flag("is_operator")) return "";
  const std::string_view written = node.Text("function_name");
  if (written == "row") node.Refuse("STRUCT constructors");
  if (written == "list_value") node.Refuse("ARRAY constructors");
  const std::string prefix = node.Has("schema") ? node.Name("schema") + "." : "";
  return absl::AsciiStrToUpper(prefix + node.Name("function_name"));
}

// Moves a date part from the arguments to the name, as the allow-list has it.
void TakeDatePart(std::string& name, std::vector<Node>& arguments) {
  if (arguments.size() < 2) return;
  if (name == "EXTRACT") {
    name += " " + WordOf(arguments.front());
    arguments.erase(arguments.begin());
  } else if (name.ends_with("_TRUNC") || name.ends_with("_DIFF")) {
    name += " " + WordOf(arguments.back());
    arguments.pop_back();
  } else if (FunctionName(arguments.back()) == "INTERVAL") {
    const std::vector<Node> interval = arguments.back().List("children");
    if (interval.size() != 2) arguments.back().Refuse("this form of INTERVAL");
    name += " " + WordOf(interval.back());
    arguments.back() = interval.front();
  }
}

bool IsNumber(const Node& node) {
  return node.Text("class") == "PARAMETER" &&
         (node.Literal().type == Type::kInt64 || node.Literal().type == Type::kFloat64);
}

}  // namespace

Value Checker::CheckExpression(const Node& node, const Scope& scope) {
  const std::string_view kind = node.Text("class");
  if (kind == "PARAMETER") return CheckLiteral(node, node.Literal());
  if (kind == "CONSTANT") return PlainLiteral({Token::Kind::kNull});  // an ELSE that was left out
  if (kind == "COLUMN_REF") {
    return At(node, [&] { return scope.Resolve(node.Names("column_names")); });
  }
  if (kind == "FUNCTION") {
    return node.Flag("is_operator") ? CheckSymbol(node, scope) : CheckFunction(node, scope);
  }
  if (kind == "OPERATOR" || kind == "COMPARISON") return CheckOperator(node, scope);
  if (kind == "CONJUNCTION") return CheckConjunction(node, scope);
  if (kind == "BETWEEN") {
    return Call(node, "BETWEEN", CheckAll({{node["input"], node["lower"], node["upper"]}}, scope));
  }
  if (kind == "CASE") return CheckCase(node, scope);
  if (kind == "SUBQUERY") return CheckSubquery(node, scope);
  node.Refuse("this form of expression");
}

Value Checker::CheckScalar(const Node& node, const Scope& scope, std::string_view clause) {
  Value value = CheckExpression(node, scope);
  if (value.Find(Value::Kind::kAggregate) != nullptr) {
    node.Fail(fmt::format("Aggregate function not allowed in {}", clause));
  }
  return value;
}

Value Checker::AsCondition(Value value, const Node& node, std::string_view clause) {
  if (!value.Is(Type::kBool) && !value.is_null_literal()) {
    node.Fail(fmt::format("{} should return type BOOL, but returns {}", clause,
                          DescribeType(value.type)));
  }
  return calls_.Cast(std::move(value), TypeOf(Type::kBool));
}

std::vector<Value> Checker::CheckAll(std::span<const Node> nodes, const Scope& scope) {
  std::vector<Value> values;
  for (const Node& node : nodes) values.push_back(CheckExpression(node, scope));
  return values;
}

Value Checker::Call(const Node& node, const std::string& name, std::vector<Value> arguments,
                    const Modifiers& modifiers) {
  return At(node, [&] { return calls_.Call(name, std::move(arguments), modifiers); });
}

Value Checker::CheckLiteral(const Node& node, Token token) {
  const Type type = token.type;
  if (!IsOrdered(TypeOf(type))) node.Refuse(fmt::format("{} literals", TypeName(type)));
  const bool is_plain = type == Type::kBool || type == Type::kInt64 || type == Type::kFloat64 ||
                        type == Type::kString || type == Type::kBytes;
  if (is_plain) return At(node, [&] { return PlainLiteral(token); });
  token.type = Type::kString;
  return At(node, [&] { return calls_.Cast(PlainLiteral(token), TypeOf(type)); });
}

Value Checker::CheckOperator(const Node& node, const Scope& scope) {
  struct Meaning {
    std::string_view type;
    const char* name;
    bool negated = false;
  };
  static constexpr Meaning kMeanings[] = {
      {"OPERATOR_NOT", "NOT"},
      {"OPERATOR_IS_NULL", "IS NULL"},
      {"OPERATOR_IS_NOT_NULL", "IS NULL", true},
      {"COMPARE_IN", "IN"},
      {"COMPARE_NOT_IN", "IN", true},
      {"COMPARE_DISTINCT_FROM", "IS DISTINCT FROM"},
      {"COMPARE_NOT_DISTINCT_FROM", "IS DISTINCT FROM", true},
  };
  const std::string_view type = node.Text("type");
  const std::vector<Node> operands =
      node.Has("left") ? std::vector{node["left"], node["right"]} : node.List("children");
  if (type == "ARRAY_EXTRACT") return CheckSubscript(node, scope);
  if (type == "STRUCT_EXTRACT") {
    const Value parent = CheckExpression(operands.front(), scope);
    return At(node, [&] { return Member(parent, operands.back()["value"].Name("value")); });
  }
  for (const Meaning& meaning : kMeanings) {
    if (meaning.type != type) continue;
    Value value = Call(node, meaning.name, CheckAll(operands, scope));
    return meaning.negated ? Call(node, "NOT", {std::move(value)}) : value;
  }
  node.Refuse("this operator");
}

Value Checker::CheckSymbol(const Node& node, const Scope& scope) {
  std::string_view symbol = node.Text("function_name");
  const std::vector<Node> operands = node.List("children");
  if (symbol.ends_with("postfix")) node.Fail("Syntax error: Expected an operand");
  if (symbol == "-" && operands.size() == 1 && IsNumber(operands.front())) {
    Token number = operands.front().Literal();
    number.text.insert(0, "-");
    return CheckLiteral(node, std::move(number));
  }
  std::vector<Value> values = CheckAll(operands, scope);
  if (symbol == "!~~") return Call(node, "NOT", {Call(node, "LIKE", std::move(values))});
  if (symbol == "~~") symbol = "LIKE";
  if (symbol == "%") symbol = "||";
  return Call(node, std::string(absl::StripSuffix(symbol, "@")), std::move(values));
}

Value Checker::CheckFunction(const Node& node, const Scope& scope) {
  std::string name = FunctionName(node);
  if (name == "CAST" || name == "SAFE_CAST") return CheckCast(node, name, scope);
  std::vector<Node> arguments = node.List("children");
  TakeDatePart(name, arguments);
  if (FindOverloads(name).empty()) node.Refuse("function " + name);

  Modifiers modifiers{.distinct = node.Flag("distinct")};
  for (const Node& order : node["order_bys"].List("orders")) {
    const SortKey key{CheckScalar(order["expression"], scope, "an aggregate's ORDER BY"), order};
    modifiers.order +=
        (modifiers.order.empty() ? "ORDER BY " : ", ") + SortTerms(key.value.sql, key);
  }
  Value result = Call(node, name, CheckAll(arguments, scope), modifiers);
  if (result.kind != Value::Kind::kAggregate) return result;
  for (const Value& operand : result.operands) {
    if (operand.Find(Value::Kind::kAggregate) != nullptr) {
      node.Fail("Aggregations of aggregations are not allowed");
    }
  }
  // DuckDB would compute it in the outer query.
  if (result.Find(Value::Kind::kOuterColumn) != nullptr &&
      result.Find(Value::Kind::kColumn) == nullptr) {
    node.Refuse("an aggregate of an outer query's columns alone");
  }
  return result;
}

Value Checker::CheckCast(const Node& node, const std::string& function, const Scope& scope) {
  const std::vector<Node> parts = node.List("children");
  if (parts.size() != 2) node.Fail("Syntax error: Expected keyword AS");
  const std::string name = WordOf(parts.back());
  const std::optional<Type> type = TypeFromName(name);
  if (!type || name == "FLOAT" || *type == Type::kStruct || *type == Type::kRange) {
    parts.back().Fail("Type not found: " + name);
  }
  Value operand = CheckExpression(parts.front(), scope);
  Value result = At(node, [&] { return calls_.Cast(std::move(operand), TypeOf(*type), function); });
  result.literal.reset();
  return result;
}

Value Checker::CheckSubscript(const Node& node, const Scope& scope) {
  std::vector<Node> operands = node.List("children");
  std::string name = FunctionName(operands.back());
  if (name.ends_with("OFFSET") || name.ends_with("ORDINAL")) {
    const std::vector<Node> index = operands.back().List("children");
    if (index.size() != 1) node.Fail("Syntax error: " + name + " takes one argument");
    operands.back() = index.front();
  } else {
    name = "OFFSET";
  }
  return Call(node, "[" + name + "]", CheckAll(operands, scope));
}

Value Checker::CheckConjunction(const Node& node, const Scope& scope) {
  const std::string word = node.Text("type") == "CONJUNCTION_AND" ? "AND" : "OR";
  std::vector<Value> operands;
  std::string sql;
  for (const Node& child : node.List("children")) {
    operands.push_back(AsCondition(CheckExpression(child, scope), child, "An operand of " + word));
    sql += (sql.empty() ? "" : " " + word + " ") + operands.back().sql;
  }
  return Computed(sql, TypeOf(Type::kBool), std::move(operands));
}

Value Checker::CheckCase(const Node& node, const Scope& scope) {
  std::vector<Node> branches = node.List("case_checks");
  std::optional<Value> subject;
  const Node first = branches.front()["when_expr"];
  if (first.Text("class") == "PARAMETER" && first.Literal().Is("CASE")) {
    subject = CheckExpression(branches.front()["then_expr"], scope);
    branches.erase(branches.begin());
    if (branches.empty()) node.Fail("Syntax error: Expected keyword WHEN");
    if (subject->sql.size() * branches.size() > kMaxQueryBytes) node.Fail("CASE is too complex");
  }
  std::vector<Value> operands;  // conditions and results in turn, then ELSE
  for (const Node& branch : branches) {
    const Node when = branch["when_expr"];
    Value test = CheckExpression(when, scope);
    operands.push_back(subject ? Call(when, "=", {*subject, std::move(test)})
                               : AsCondition(std::move(test), when, "WHEN"));
    operands.push_back(CheckExpression(branch["then_expr"], scope));
  }
  operands.push_back(CheckExpression(node["else_expr"], scope));

  std::vector<Value*> results;
  for (std::size_t i = 1; i < operands.size(); i += 2) results.push_back(&operands[i]);
  results.push_back(&operands.back());
  At(node, [&] { calls_.Unify(results, "CASE"); });
  std::string sql = "CASE";
  for (std::size_t i = 1; i < operands.size(); i += 2) {
    sql += fmt::format(" WHEN {} THEN {}", operands[i - 1].sql, operands[i].sql);
  }
  sql += fmt::format(" ELSE {} END", operands.back().sql);
  Field type = operands.back().type;
  return Computed(sql, std::move(type), std::move(operands));
}

Value Checker::CheckSubquery(const Node& node, const Scope& scope) {
  const Relation query = CheckQuery(node["subquery"]["node"], &scope);
  const std::string_view kind = node.Text("subquery_type");
  if (kind != "EXISTS" && query.outputs.size() != 1) {
    node.Fail("A subquery in an expression must have only one output column");
  }
  Value result;
  if (kind == "EXISTS") {
    result = Computed(fmt::format("EXISTS ({})", query.sql), TypeOf(Type::kBool));
  } else if (kind == "SCALAR") {
    result = Computed(fmt::format("({})", query.sql), query.outputs.front().value.type);
  } else {
    const std::string alias = NewAlias();
    Value needle = CheckExpression(node["child"], scope);
    Value item = ColumnsOf(query.outputs, alias).front().value;
    At(node, [&] { calls_.Unify({{&needle, &item}}, "IN"); });
    RequireOrdered(node, item, "IN");
    if (item.Is(Type::kFloat64)) node.Refuse("IN with a subquery of FLOAT64");
    const std::string sql =
        fmt::format("{} IN (SELECT {} FROM ({}) AS {})", needle.sql, item.sql, query.sql, alias);
    result = Computed(sql, TypeOf(Type::kBool), {std::move(needle)});
  }
  result.kind = Value::Kind::kSubquery;
  result.copying_depth += kMaxCopyingDepth;
  return result;
}

}  // namespace joist::sql
