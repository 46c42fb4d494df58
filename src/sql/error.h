#pragma once

#include "joist/values/error.h"

namespace joist::sql {

/// SQL that is wrong, is not supported, or failed on a value. BigQuery calls it `invalidQuery`.
class InvalidQuery : public Error {
 public:
  using Error::Error;
};

/// SQL that names a table which does not exist. BigQuery calls it `notFound`.
class TableNotFound : public Error {
 public:
  using Error::Error;
};

}  // namespace joist::sql
