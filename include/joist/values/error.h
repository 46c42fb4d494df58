#pragma once

#include <stdexcept>

namespace joist {

/// A failure that the user can act on. Its message is complete: what failed, where and why.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong call: a bad flag, option or schema. Programs exit with status 2 for it.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace joist
