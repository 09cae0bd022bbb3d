#pragma once

#include <string>
#include <string_view>

#include "frontends/cli/output/output.h"

namespace stowage::cli {

// Safe between tags and inside a quoted attribute.
inline std::string html(std::string_view text) {
  std::string result;
  for (const char character : printable(text)) {
    if (std::string_view("<>&\"'").find(character) == std::string_view::npos) {
      result += character;
    } else {
      result += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return result;
}

}  // namespace stowage::cli
