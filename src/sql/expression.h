#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "joist/values/row_batch.h"
#include "sql/error.h"

// GoogleSQL expressions over the columns of one row: no subquery, aggregate or second clause.
// Each object serves one thread at a time.
namespace joist::sql {

/// Computes a column from each batch.
class Expression {
 public:
  /// Throws InvalidQuery.
  Expression(std::string_view text, SchemaPtr input);
  Expression(Expression&&) noexcept;
  Expression& operator=(Expression&&) noexcept;
  ~Expression();

  /// The type of the result.
  const Field& field() const;

  /// One column, with a value for each row of `batch`, which has the input's schema.
  /// Throws InvalidQuery if it fails on a value.
  RowBatch Evaluate(const RowBatch& batch);

  /// The rows that a BOOL expression selects as a WHERE, where one side of AND or OR guards the
  /// other from failing. Throws as Evaluate does.
  std::vector<std::uint32_t> Matches(const RowBatch& batch);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A BOOL expression that selects rows, as WHERE does.
class Predicate {
 public:
  /// Throws InvalidQuery.
  Predicate(std::string_view text, SchemaPtr input);

  /// The rows for which it is TRUE, for RowBatch::Take.
  std::vector<std::uint32_t> Matches(const RowBatch& batch) { return expression_.Matches(batch); }

 private:
  Expression expression_;
};

/// The identifiers in `text` that could be columns: all that it reads, and perhaps more.
/// Throws InvalidQuery.
std::vector<std::string> Identifiers(std::string_view text);

}  // namespace joist::sql
