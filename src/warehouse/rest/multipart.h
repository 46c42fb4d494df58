#pragma once

#include <filesystem>
#include <string>

#include "warehouse/rest/http.h"

namespace joist::warehouse {

/// Reads a multipart/related body of two parts. Returns the first, and writes the second to `file`
/// as it arrives. Throws ApiError.
std::string ReceiveMultipart(const HttpRequest& request, const std::filesystem::path& file);

}  // namespace joist::warehouse
