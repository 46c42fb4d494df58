#pragma once

#include <string>

#include "joist/values/error.h"

namespace joist::testing {

/// The message of the Error that `body` throws.
template <class Body>
std::string ErrorOf(Body body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace joist::testing
