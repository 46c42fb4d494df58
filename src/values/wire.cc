#include "joist/values/wire.h"

#include <algorithm>

#include "joist/values/error.h"

namespace joist {

void Encoder::Grow(std::size_t bytes) {
  capacity_ = std::max({size_ + bytes + kPadding, capacity_ * 2, std::size_t{128}});
  auto grown = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(data_.get(), size_, grown.get());
  data_ = std::move(grown);
}

void Decoder::ThrowDamaged() {
  throw Error("encoded data is cut short or damaged; does a Coder's Decode match its Encode?");
}

}  // namespace joist
