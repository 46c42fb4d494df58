#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "joist/model/trigger.h"

namespace joist::local {

/// Evaluates a trigger for many windows, each of which brings its own cells.
class TriggerMachine {
 public:
  /// The progress of one trigger in the tree.
  struct Cell {
    bool is_finished = false;
    std::int64_t count = 0;
    Instant deadline = kMaxInstant;
  };
  using Cells = std::span<Cell>;

  struct Moment {
    bool is_past_window;  ///< whether the watermark is
    Instant now;
  };

  explicit TriggerMachine(const Trigger& trigger);

  std::size_t cell_count() const { return nodes_.size(); }
  static bool IsFinished(std::span<const Cell> cells) { return cells.front().is_finished; }

  void OnElements(Cells cells, std::int64_t count, const Moment& moment) const {
    Count(0, cells, count, moment);
  }
  bool ShouldFire(Cells cells, const Moment& moment) const { return IsReady(0, cells, moment); }
  void OnFire(Cells cells, const Moment& moment) const { Fire(0, cells, moment); }
  /// For two open windows that become one. Counts add up, the earlier deadline stands, and an
  /// AfterEach goes on from the later of its two positions.
  void Merge(Cells into, std::span<const Cell> from) const { Join(0, into, from); }
  /// The first deadline after `now`.
  static Instant NextDeadline(std::span<const Cell> cells, Instant now);

 private:
  struct Node {
    const Trigger* trigger;
    std::vector<std::size_t> children;
    std::size_t end;  // a node's descendants follow it, up to here
  };

  std::size_t Add(const Trigger& trigger);
  void Count(std::size_t at, Cells cells, std::int64_t count, const Moment& moment) const;
  void Join(std::size_t at, Cells into, std::span<const Cell> from) const;
  bool IsReady(std::size_t at, Cells cells, const Moment& moment) const;
  void Fire(std::size_t at, Cells cells, const Moment& moment) const;
  void FireAfterWatermark(std::size_t at, Cells cells, const Moment& moment) const;
  /// The first child that has not finished, or the node's end.
  std::size_t ActiveChild(std::size_t at, Cells cells) const;
  void Reset(std::size_t at, Cells cells) const;
  void Finish(std::size_t at, Cells cells) const;

  std::vector<Node> nodes_;
};

}  // namespace joist::local
