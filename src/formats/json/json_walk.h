#pragma once

#include <absl/container/flat_hash_map.h>
#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/chunk.h"
#include "values/scalar_text.h"

// What the two passes over JSON lines share. On-Demand checks only what is asked of it, so whoever
// takes a token from it must check the token.
namespace joist::formats::json {

namespace ondemand = simdjson::ondemand;

static_assert(kChunkPadding >= simdjson::SIMDJSON_PADDING);

inline std::string_view TrimEnd(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && text.back() <= ' ' && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// All of a scalar as it is written, or the bracket that opens an object or an array.
inline std::string_view TokenOf(ondemand::value& value) { return TrimEnd(value.raw_json_token()); }

inline bool IsNumber(std::string_view token) {
  const char* at = token.data();
  // The token is followed by a byte that no number has.
  const auto take_digits = [&at] {
    const char* first = at;
    while (IsDigit(*at)) ++at;
    return at != first;
  };
  if (*at == '-') ++at;
  if (*at == '0') {
    ++at;
  } else if (!take_digits()) {
    return false;
  }
  if (*at == '.') {
    ++at;
    if (!take_digits()) return false;
  }
  if (*at == 'e' || *at == 'E') {
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (!take_digits()) return false;
  }
  return at == token.data() + token.size();
}

inline bool IsBool(std::string_view token) { return token == "true" || token == "false"; }

/// Gives the lines of a chunk, each to be parsed by itself, so that none can affect another.
class Lines {
 public:
  void Start(std::string_view text) {
    rest_ = text;
    number_ = ~std::uint32_t{0};
    next_escape_ = nullptr;
  }

  /// Moves to the next line that is not blank, or returns false at the end.
  bool Next() {
    while (!rest_.empty()) {
      const std::size_t size = rest_.find('\n');
      line_ = TrimEnd(rest_.substr(0, size));
      if (next_escape_ < rest_.data()) {
        next_escape_ = rest_.data() + std::min(rest_.find('\\'), rest_.size());
      }
      rest_.remove_prefix(size + 1);
      ++number_;
      if (!line_.empty()) return true;
    }
    return false;
  }

  std::string_view text() const { return line_; }
  /// From 0 at the start of the chunk.
  std::uint32_t number() const { return number_; }

  /// Starts to parse the line. False if it is not UTF-8, or is clearly not an object.
  bool Open(ondemand::object& object) {
    return parser_.iterate(line_.data(), line_.size(), line_.size() + kChunkPadding)
                   .get(document_) == simdjson::SUCCESS &&
           document_.get_object().get(object) == simdjson::SUCCESS;
  }
  /// After the object has been read: whether nothing follows it.
  bool IsAtEnd() const { return document_.at_end(); }

  /// Consumes a string, whose token is given. False if it has a wrong escape.
  bool TakeString(ondemand::value& value, std::string_view token, std::string_view& characters) {
    if (next_escape_ < token.data() + token.size() &&
        std::memchr(token.data(), '\\', token.size()) != nullptr) {
      return value.get_string().get(characters) == simdjson::SUCCESS;
    }
    characters = {token.data() + 1, token.size() - 2};
    return value.get_raw_json_string().error() == simdjson::SUCCESS;
  }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::uint32_t number_ = 0;
  const char* next_escape_ = nullptr;  // the first backslash in or after the line
  ondemand::parser parser_;
  ondemand::document document_;
};

/// Remembers what each key of one kind of object stands for, and which key came after it last
/// time, so that keys in their usual order cost one comparison each.
class KeyOrder {
 public:
  /// Where an object's first key is looked up from.
  static constexpr std::uint32_t kStart = 0;

  /// What the key after `last` stands for, if it is known. Moves `last` to it.
  const std::size_t* Find(std::string_view spelling, std::uint32_t& last) {
    std::uint32_t& next = keys_[last].next;
    if (next == kStart || keys_[next].spelling != spelling) [[unlikely]] {
      const auto found = by_spelling_.find(spelling);
      if (found == by_spelling_.end()) return nullptr;
      next = found->second;
    }
    last = next;
    return &keys_[next].meaning;
  }

  void Add(std::string_view spelling, std::size_t meaning) {
    constexpr std::size_t kMostKeys = 20'000;
    constexpr std::size_t kLongestKey = 1'000;
    if (keys_.size() > kMostKeys || spelling.size() > kLongestKey) return;
    by_spelling_.emplace(spelling, keys_.size());
    keys_.push_back({std::string(spelling), meaning});
  }

 private:
  struct Key {
    std::string spelling;
    std::size_t meaning = 0;
    std::uint32_t next = kStart;
  };

  std::vector<Key> keys_{1};
  absl::flat_hash_map<std::string, std::uint32_t> by_spelling_;
};

}  // namespace joist::formats::json
