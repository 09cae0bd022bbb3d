#pragma once

#include <cstdint>
#include <string_view>

#include "kube/json/writer.h"

namespace stowage::live {

using kube::JsonWriter;

enum class Level : std::uint8_t { debug, info, warning, error };

void set_verbose(bool verbose);
bool is_verbose();

// Writes one line of JSON to standard error. The message is fixed text; what varies goes in `fields`.
void log(Level level, std::string_view message, const JsonWriter& fields = {});

}  // namespace stowage::live
