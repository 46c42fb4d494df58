#include "sql/syntax/rewrite.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace joist::sql {
namespace {

// What DuckDB's parser reads as GoogleSQL's does.
constexpr std::string_view kSharedWords =
    " AND AS ASC BETWEEN BY CASE CROSS DESC DISTINCT ELSE END EXISTS FROM FULL GROUP HAVING IN"
    " INNER IS JOIN LEFT LIKE LIMIT NOT NULLS ON OR ORDER OUTER RIGHT SELECT THEN UNION USING WHEN"
    " WHERE WITH + - * / . , ";

bool IsAmong(const Token& token, std::string_view words) {
  return token.Is(token.text) &&
         absl::StrContains(words, " " + absl::AsciiStrToUpper(token.text) + " ");
}

class Rewriter {
 public:
  Rewriter(std::string_view query, Form form)
      : query_(query), form_(form), shape_{.tokens = Tokenize(query)} {}

  Shape Run() && {
    if (form_ == Form::kQuery && !IsAmong(Peek(), " SELECT WITH ( ")) {
      if (Peek().kind == Token::Kind::kEnd) Fail("Syntax error: Unexpected end of script");
      Fail(fmt::format("Not supported: a statement that begins with {}", Peek().text));
    }
    if (form_ == Form::kExpression) Emit("SELECT (");
    for (; Peek().kind != Token::Kind::kEnd; ++at_) {
      shape_.offsets.resize(at_ + 1, shape_.text.size());
      Step();
    }
    if (brackets_.size() > 1) Fail("Syntax error: Unexpected end of script");
    shape_.offsets.resize(at_ + 1, shape_.text.size());
    if (form_ == Form::kExpression) Emit(")");
    return std::move(shape_);
  }

 private:
  struct Bracket {
    enum class Kind { kPlain, kCast, kExtract };
    Kind kind = Kind::kPlain;
    bool in_from = false;
    bool in_interval = false;
  };

  Token& Peek(std::ptrdiff_t ahead = 0) {
    const std::size_t index = at_ + ahead;  // wraps around before the first token
    return shape_.tokens[std::min(index, shape_.tokens.size() - 1)];
  }
  void Emit(std::string_view text) { shape_.text.append(text).push_back(' '); }
  void EmitName() { Emit(fmt::format("\"{}\"", at_)); }
  void EmitLiteral() { Emit(fmt::format("${}", at_ + 1)); }  // parameters count from 1
  [[noreturn]] void Fail(std::string_view message) { FailAt(query_, Peek().begin, message); }
  [[noreturn]] void Refuse() { Fail("Not supported: " + Peek().text); }

  void Step() {
    const bool table_is_next = std::exchange(table_is_next_, false);
    switch (Peek().kind) {
      case Token::Kind::kName:
        return table_is_next ? TablePath() : Name();
      case Token::Kind::kKeyword:
        return Keyword();
      case Token::Kind::kSymbol:
        table_is_next_ = table_is_next && Peek().Is("(");
        return Symbol();
      default:
        return EmitLiteral();
    }
  }

  void TablePath() {
    Token& path = Peek();
    EmitName();
    while (Peek(1).kind != Token::Kind::kEnd) {
      const Token& next = Peek(1);
      const bool is_part = next.kind == Token::Kind::kName || next.kind == Token::Kind::kKeyword ||
                           next.type == Type::kInt64 || next.type == Type::kFloat64;
      const bool touches = next.begin == Peek().end;
      const bool after_dash = touches && path.text.ends_with('-');
      if (!next.Is(".") && !(touches && next.Is("-")) &&
          !(is_part && (after_dash || path.text.ends_with('.')))) {
        break;
      }
      path.text += next.kind == Token::Kind::kKeyword
                       ? query_.substr(next.begin, next.end - next.begin)
                       : next.text;
      ++at_;
    }
    if (Peek(1).Is(":")) Fail("Invalid table name; write project.dataset.table, with no colon");
    if (Peek(1).Is("*")) Fail("Not supported: wildcard tables");
  }

  void Name() {
    const bool before_string =
        Peek(1).kind == Token::Kind::kLiteral && Peek(1).type == Type::kString;
    if (before_string &&
        IsAmong(Peek(), " DATE TIME DATETIME TIMESTAMP NUMERIC DECIMAL BIGNUMERIC JSON ")) {
      Peek(1).type = *TypeFromName(Peek().text);
      return;
    }
    if ((Peek().Is("OFFSET") && Peek(-2).Is("LIMIT")) ||
        (IsAmong(Peek(), " FIRST LAST ") && Peek(-1).Is("NULLS"))) {
      return Emit(Peek().text);
    }
    if (IsAmong(Peek(), " REPLACE PIVOT UNPIVOT ") && Peek(1).Is("(") &&
        (Peek().Is("REPLACE") ? IsStar(-1) : brackets_.back().in_from)) {
      Refuse();
    }
    if (brackets_.back().in_interval && IsAmong(Peek(1), " ) , ")) {
      brackets_.back().in_interval = false;
      Emit(",");
      EmitName();
      return Emit(")");
    }
    EmitName();
    if (IsAmong(Peek(), " CURRENT_DATE CURRENT_DATETIME CURRENT_TIME CURRENT_TIMESTAMP ") &&
        !Peek(1).Is("(") && !IsAmong(Peek(-1), " . AS ")) {
      Emit("()");
    }
  }

  bool IsStar(std::ptrdiff_t ahead) {
    return Peek(ahead).Is("*") && IsAmong(Peek(ahead - 1), " SELECT DISTINCT ALL , . ");
  }

  void Keyword() {
    const Token& word = Peek();
    Bracket& bracket = brackets_.back();
    if (IsAmong(word, " CAST EXTRACT IF LEFT RIGHT ") && Peek(1).Is("(")) return EmitName();
    if (word.Is("AS") && bracket.kind == Bracket::Kind::kCast) return CastTarget();
    if (word.Is("FROM") && bracket.kind == Bracket::Kind::kExtract) return Emit(",");
    if (word.Is("EXCEPT") && IsStar(-1)) return Emit("EXCLUDE");
    if (word.Is("ALL") && IsAmong(Peek(-1), " SELECT UNION ")) return Emit("ALL");
    if (word.Is("IS")) return Is();
    if (word.Is("INTERVAL")) {
      if (!Peek(-1).Is(",") || brackets_.size() == 1) Fail("Not supported: INTERVAL as a value");
      bracket.in_interval = true;
      EmitName();
      return Emit("(");
    }
    if (!IsAmong(word, kSharedWords)) Refuse();
    if (word.Is("UNION") && !IsAmong(Peek(1), " ALL DISTINCT ")) {
      Fail("Syntax error: Expected keyword ALL or keyword DISTINCT after UNION");
    }
    if (form_ == Form::kExpression && (word.Is("SELECT") || StartsTable())) {
      Fail("Not supported: a query inside an expression");
    }
    Emit(word.text);
    if (word.Is("CASE") && !Peek(1).Is("WHEN")) {
      Emit("WHEN");
      EmitLiteral();
      Emit("THEN");
    }
    if (StartsTable()) bracket.in_from = table_is_next_ = true;
    if (IsAmong(word, " SELECT WITH WHERE GROUP HAVING ORDER LIMIT UNION ")) {
      bracket.in_from = false;
    }
  }

  bool StartsTable() {
    return Peek().Is("JOIN") || (Peek().Is("FROM") && !Peek(-1).Is("DISTINCT"));
  }

  void CastTarget() {
    Emit(",");
    ++at_;
    if (!Peek(1).Is(")")) Fail("Not supported: this form of CAST to " + Peek().text);
    EmitName();
  }

  void Is() {
    const bool negated = Peek(1).Is("NOT");
    at_ += negated ? 1 : 0;
    if (Peek(1).kind == Token::Kind::kLiteral && Peek(1).type == Type::kBool) {
      return Emit(negated ? "IS DISTINCT FROM" : "IS NOT DISTINCT FROM");
    }
    Emit(negated ? "IS NOT" : "IS");
    if (Peek(1).kind == Token::Kind::kNull) {
      ++at_;
      Emit("NULL");
    }
  }

  void Symbol() {
    const Token& symbol = Peek();
    if (IsAmong(symbol, " ( [ ")) return Open();
    if (IsAmong(symbol, " ) ] ")) return Close();
    if (IsAmong(symbol, " = != < <= > >= ")) return Emit(symbol.text + "@");
    if (symbol.Is("<>")) return Emit("!=@");
    if (symbol.Is("||")) return Emit("%");
    if (symbol.Is(",") && brackets_.back().in_from) {
      table_is_next_ = true;
      return Emit("CROSS JOIN");
    }
    if (symbol.Is(";") && form_ == Form::kQuery) {
      if (Peek(1).kind != Token::Kind::kEnd) Fail("Not supported: more than one statement");
      return;
    }
    if (IsAmong(symbol, " @ ? ")) Fail("Not supported: query parameters");
    if (!IsAmong(symbol, kSharedWords)) Refuse();
    Emit(symbol.text);
  }

  void Open() {
    if (brackets_.size() > kMaxNesting) {
      Fail(fmt::format("Brackets are nested more than {} deep", kMaxNesting));
    }
    Bracket& bracket = brackets_.emplace_back();
    if (IsAmong(Peek(-1), " CAST SAFE_CAST ")) bracket.kind = Bracket::Kind::kCast;
    if (Peek(-1).Is("EXTRACT")) bracket.kind = Bracket::Kind::kExtract;
    Emit(Peek().text);
  }

  void Close() {
    if (brackets_.size() == 1) Fail(fmt::format("Syntax error: Unexpected \"{}\"", Peek().text));
    brackets_.pop_back();
    Emit(Peek().text);
  }

  std::string_view query_;
  Form form_;
  Shape shape_;
  std::size_t at_ = 0;
  std::vector<Bracket> brackets_{1};
  bool table_is_next_ = false;
};

}  // namespace

Shape Rewrite(std::string_view query, Form form) { return Rewriter(query, form).Run(); }

}  // namespace joist::sql
