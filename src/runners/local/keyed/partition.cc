#include "runners/local/keyed/partition.h"

#include "joist/model/metrics.h"

namespace joist::local {

void CountDroppedLate(std::int64_t count) {
  static const Counter dropped(kDroppedLate);
  dropped.Add(count);
}

void CountDroppedClosed(std::int64_t count) {
  static const Counter dropped(kDroppedClosed);
  dropped.Add(count);
}

// The global window takes one byte, so that most keys in it need no allocation.
std::string_view WindowedKey::Bytes(Encoder& scratch) const {
  scratch.Truncate(0);
  scratch.Fixed(window.is_global());
  if (!window.is_global()) scratch.Fixed(window);
  scratch.Raw(key);
  return scratch.view();
}

WindowedKey WindowedKey::Parse(std::string_view bytes) {
  Decoder in(bytes);
  if (in.Varint() != 0) return {Window(), bytes.substr(1)};
  return {in.Fixed<Window>(), bytes.substr(1 + sizeof(Window))};
}

}  // namespace joist::local
