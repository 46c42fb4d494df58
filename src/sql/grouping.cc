#include "sql/grouping.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "sql/expression.h"
#include "sql/functions/library.h"
#include "sql/syntax/token.h"

namespace joist::sql {
namespace {

/// Some neighbours among a query's tokens. One more can be read after them.
using Phrase = std::span<const Token>;

/// The query is not of the kind that FindGrouping takes apart.
struct OtherQuery {};

void Expect(bool condition) {
  if (!condition) throw OtherQuery();
}

int DepthChange(const Token& token) { return token.IsAmong(" ( [ ") - token.IsAmong(" ) ] "); }

/// Takes from `phrase` all before the first of `words` that is outside brackets.
Phrase TakeUntil(Phrase& phrase, std::string_view words) {
  std::size_t size = 0;
  for (int depth = 0; size < phrase.size() && (depth > 0 || !phrase[size].IsAmong(words)); ++size) {
    depth += DepthChange(phrase[size]);
  }
  return std::exchange(phrase, phrase.subspan(size)).first(size);
}

bool TakeWord(Phrase& phrase, std::string_view word) {
  if (phrase.empty() || !phrase.front().Is(word)) return false;
  phrase = phrase.subspan(1);
  return true;
}

Phrase WithoutParentheses(Phrase phrase) {
  Phrase rest = phrase;
  if (!TakeWord(rest, "(")) return phrase;
  const Phrase inside = TakeUntil(rest, " ) , ");
  return rest.size() == 1 ? WithoutParentheses(inside) : phrase;
}

bool IsOneName(Phrase phrase) { return phrase.size() == 1 && phrase[0].kind == Token::Kind::kName; }

bool IsPath(Phrase phrase) {
  if (phrase.size() < 3) return IsOneName(phrase);
  return IsOneName(phrase.first(1)) && phrase[1].Is(".") && IsPath(phrase.subspan(2));
}

/// Whether a column can carry the key's values. It cannot tell a NULL array from an empty one, so
/// a key that is computed must be of a form that never gives an array.
bool FitsColumn(Phrase key) {
  if (IsOneName(key)) return true;
  if (std::ranges::any_of(key, [](const Token& it) { return it.Is("CASE"); })) return false;
  const Phrase operand = TakeUntil(key, " + - * / = < > <= >= != <> IS ");
  if (!key.empty()) return true;
  return operand.size() > 1 && operand[1].Is("(") &&
         operand[0].IsAmong(
             " CAST SAFE_CAST EXTRACT DATE DATE_TRUNC DATETIME_TRUNC TIMESTAMP_TRUNC FORMAT_DATE"
             " DIV MOD FLOOR ROUND LOWER UPPER SUBSTR TRIM ");
}

bool AreSameTokens(Phrase a, Phrase b) {
  return std::ranges::equal(a, b, [](const Token& x, const Token& y) {
    return x.kind == y.kind && x.type == y.type &&
           (x.kind == Token::Kind::kName ? absl::EqualsIgnoreCase(x.text, y.text)
                                         : x.text == y.text);
  });
}

class GroupingFinder {
 public:
  GroupingFinder(std::string_view query, std::string_view table)
      : query_(query), table_(table), tokens_(Tokenize(query)) {}

  Grouping Find() && {
    Phrase rest = Phrase(tokens_).first(tokens_.size() - 1);
    if (!rest.empty() && rest.back().Is(";")) rest = rest.first(rest.size() - 1);
    Expect(TakeWord(rest, "SELECT"));
    RequirePlainTokens(rest);
    for (Phrase list = TakeUntil(rest, " FROM "); !list.empty(); TakeWord(list, ",")) {
      items_.push_back(ReadItem(TakeUntil(list, " , ")));
    }
    Expect(TakeWord(rest, "FROM") && TakeWord(rest, table_));
    if (TakeWord(rest, "WHERE")) {
      found_.filter = OverRows(TakeUntil(rest, " GROUP HAVING ORDER LIMIT "));
    }
    std::vector<std::string> group_by;
    if (TakeWord(rest, "GROUP") && TakeWord(rest, "BY")) {
      for (Phrase list = TakeUntil(rest, " HAVING ORDER LIMIT "); !list.empty();
           TakeWord(list, ",")) {
        group_by.push_back(ReadKey(WithoutParentheses(TakeUntil(list, " , "))));
      }
    }
    Expect(rest.empty() || rest.front().IsAmong(" HAVING ORDER LIMIT "));

    std::vector<std::string> select;
    select.reserve(items_.size());
    for (const Item& item : items_) select.push_back(Select(item));
    found_.rest = fmt::format("SELECT {} FROM {}{}{} {}", fmt::join(select, ", "), table_,
                              group_by.empty() ? "" : " GROUP BY ", fmt::join(group_by, ", "),
                              OverGroups(rest, /*sees_aliases=*/true));
    Expect(!found_.keys.empty() || !found_.aggregates.empty());
    if (!rest.empty() || group_by.empty() || found_.selected.size() < items_.size()) {
      found_.selected.clear();
    }
    return std::move(found_);
  }

 private:
  struct Item {
    Phrase expression;
    Phrase name;  ///< one token, or none
  };

  // What is refused brings other rows, other kinds of groups or commas of its own, or else must be
  // the same for all rows. A member that is named like a keyword would end a clause.
  void RequirePlainTokens(Phrase tokens) const {
    Expect(std::ranges::count_if(tokens, [&](const Token& it) {
             return absl::EqualsIgnoreCase(it.text, table_);
           }) == 1);
    for (const Token& token : tokens) {
      Expect(
          !token.IsAmong(" SELECT DISTINCT ALL OVER ROLLUP CUBE GROUPING STRUCT ARRAY WITH UNNEST"
                         " UNION EXCEPT INTERSECT WINDOW QUALIFY ") &&
          !(token.Is(".") && (&token)[1].kind == Token::Kind::kKeyword) &&
          token.kind != Token::Kind::kParameter &&
          !absl::StartsWithIgnoreCase(token.text, "CURRENT_"));
    }
  }

  static Item ReadItem(Phrase tokens) {
    Expect(!tokens.empty() && !tokens.front().IsAmong(" * AS ") && !tokens.back().Is("*"));
    const std::size_t size = tokens.size();
    if (size > 1 && IsOneName(tokens.last(1)) && !IsPath(tokens)) {
      const Token& before = tokens[size - 2];
      if (before.Is("AS")) return {WithoutParentheses(tokens.first(size - 2)), tokens.last(1)};
      // The name may be an alias without AS, an operand, or the unit of an interval.
      Expect(std::ranges::none_of(tokens, [](const Token& it) { return it.Is("INTERVAL"); }));
      if (before.Is(")")) return {WithoutParentheses(tokens.first(size - 1)), tokens.last(1)};
      Expect(before.kind == Token::Kind::kSymbol && !before.IsAmong(" ] . "));
    }
    const Phrase expression = WithoutParentheses(tokens);
    return {expression, IsPath(expression) ? expression.last(1) : Phrase()};
  }

  /// Returns what stands for the key in the GROUP BY of the rest.
  std::string ReadKey(Phrase key) {
    const Item* item = IsOneName(key) ? FindItem(key[0].text) : nullptr;
    if (std::size_t number = 0; key.size() == 1 && key[0].kind == Token::Kind::kLiteral) {
      Expect(absl::SimpleAtoi(TextOf(key), &number) && number - 1 < items_.size());
      item = &items_[number - 1];
    }
    const Phrase expression = item != nullptr ? item->expression : key;
    Expect(FitsColumn(expression));
    if (FindKey(expression) == nullptr) {
      found_.keys.push_back(
          {IsOneName(expression) ? expression[0].text : NewColumn("key"), OverRows(expression)});
      key_phrases_.push_back(expression);
    }
    return item != nullptr || IsOneName(key) ? TextOf(key) : Quoted(FindKey(key)->column);
  }

  std::string Select(const Item& item) {
    const std::string alias = item.name.empty() ? "" : " AS " + TextOf(item.name);
    if (const Grouping::Key* key = FindKey(item.expression)) {
      found_.selected.push_back(key->column);
      return (IsOneName(item.expression) ? TextOf(item.expression) : Quoted(key->column)) + alias;
    }
    const std::size_t known = found_.aggregates.size();
    const std::string text = OverGroups(item.expression, /*sees_aliases=*/false);
    if (found_.aggregates.size() == known + 1 && text == ResultOf(found_.aggregates.back())) {
      found_.selected.push_back(found_.aggregates.back().column);
    }
    return text + alias;
  }

  /// An expression over one row. A constant is left to a Query, where it takes a type that fits.
  std::string OverRows(Phrase expression) const {
    std::string text = TextOf(expression);
    Expect(!Identifiers(text).empty());
    return text;
  }

  /// The same text, with the result of each aggregate in its place.
  std::string OverGroups(Phrase tokens, bool sees_aliases) {
    std::string text;
    while (!tokens.empty()) {
      const Token& token = tokens.front();
      tokens = tokens.subspan(1);
      const bool is_call = token.kind == Token::Kind::kName && (&token)[1].Is("(");
      const auto overloads = FindOverloads(is_call ? absl::AsciiStrToUpper(token.text) : "");
      if (!overloads.empty() && overloads.front().role == Role::kAggregate) {
        Expect(!text.ends_with('.') && TakeWord(tokens, "("));
        text += AddAggregate(token, TakeUntil(tokens, " ) , HAVING IGNORE RESPECT ORDER LIMIT "),
                             sees_aliases);
        Expect(TakeWord(tokens, ")"));
      } else {
        text += TextOf({&token, 1});
      }
      if (!tokens.empty() && tokens.front().begin > tokens.data()[-1].end) text += ' ';
    }
    for (const std::string& name : Identifiers(text)) {
      const auto is_it = [&](const auto& it) { return absl::EqualsIgnoreCase(it.column, name); };
      Expect(std::ranges::any_of(found_.keys, is_it) ||
             std::ranges::any_of(found_.aggregates, is_it) || (sees_aliases && FindItem(name)));
    }
    return text;
  }

  std::string AddAggregate(const Token& function, Phrase argument, bool sees_aliases) {
    Expect(function.IsAmong(" COUNT COUNTIF SUM AVG MIN MAX LOGICAL_AND LOGICAL_OR "));
    const bool counts_rows = function.Is("COUNT") && argument.size() == 1 &&
                             (argument[0].Is("*") || argument[0].kind == Token::Kind::kLiteral);
    std::string text = counts_rows ? "" : OverRows(WithoutParentheses(argument));
    for (const std::string& name : Identifiers(text)) {
      Expect(!sees_aliases || FindItem(name) == nullptr);
    }
    std::string name = absl::AsciiStrToUpper(function.text);
    if (name == "COUNT" && !counts_rows && !IsOneName(argument)) {  // it may give a NULL array
      name = "COUNTIF";
      text = "(" + text + ") IS NOT NULL";
    }
    return ResultOf(found_.aggregates.emplace_back(NewColumn(name), name, text));
  }

  // With no keys and no rows, there is no group, and yet a result.
  static std::string ResultOf(const Grouping::Aggregate& aggregate) {
    const std::string value = "ANY_VALUE(" + Quoted(aggregate.column) + ")";
    return aggregate.function.starts_with("COUNT") ? "IFNULL(" + value + ", 0)" : value;
  }

  const Item* FindItem(std::string_view name) const {
    const auto found = std::ranges::find_if(items_, [&](const Item& item) {
      return !item.name.empty() && absl::EqualsIgnoreCase(item.name[0].text, name);
    });
    return found == items_.end() ? nullptr : &*found;
  }

  const Grouping::Key* FindKey(Phrase expression) const {
    const auto found =
        std::ranges::find_if(key_phrases_, std::bind_front(AreSameTokens, expression));
    return found == key_phrases_.end() ? nullptr : &found_.keys[found - key_phrases_.begin()];
  }

  std::string NewColumn(std::string_view kind) const {
    const std::size_t number = found_.keys.size() + found_.aggregates.size() + 1;
    std::string name = fmt::format("{} {}", kind, number);
    Expect(std::ranges::none_of(
        tokens_, [&](const Token& it) { return absl::EqualsIgnoreCase(it.text, name); }));
    return name;
  }

  /// For the names that NewColumn gives.
  static std::string Quoted(const std::string& column) { return "`" + column + "`"; }

  std::string TextOf(Phrase tokens) const {
    Expect(!tokens.empty());
    return std::string(query_.substr(tokens[0].begin, tokens.back().end - tokens[0].begin));
  }

  std::string_view query_;
  std::string_view table_;
  std::vector<Token> tokens_;
  std::vector<Item> items_;
  std::vector<Phrase> key_phrases_;  // of each key
  Grouping found_;
};

}  // namespace

std::optional<Grouping> FindGrouping(std::string_view query, std::string_view table) {
  constexpr std::size_t kMostBytes = 16 << 10;  // the time grows with the square of this
  if (query.size() > kMostBytes) return std::nullopt;
  try {
    return GroupingFinder(query, table).Find();
  } catch (const OtherQuery&) {
    return std::nullopt;
  }
}

}  // namespace joist::sql
