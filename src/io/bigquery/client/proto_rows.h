#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joist::bigquery {

/// The rows of one append, kept as the bytes of the API's ProtoRows message, so that a row costs
/// no allocation.
class ProtoRows {
 public:
  /// What Add puts before a row, at most.
  static constexpr std::size_t kFramingBytes = 6;

  /// `row` is as formats::AppendProtoRow writes it.
  void Add(std::string_view row) {
    message_ += '\x0a';  // field 1, with a length
    std::size_t length = row.size();
    for (; length >= 0x80; length >>= 7) message_ += static_cast<char>(length | 0x80);
    message_ += static_cast<char>(length);
    spans_.emplace_back(message_.size(), row.size());
    message_ += row;
  }

  std::size_t size() const { return spans_.size(); }
  std::string_view row(std::size_t index) const {
    return std::string_view(message_).substr(spans_[index].first, spans_[index].second);
  }
  const std::string& message() const { return message_; }

 private:
  std::string message_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spans_;
};

}  // namespace joist::bigquery
