#include "kube/json/escape.h"

#include <fmt/core.h>
#include <utf8.h>

#include <cstdint>
#include <iterator>

namespace stowage::kube {
namespace {

bool needs_escape(std::uint32_t code) { return code < ' ' || code > '~' || code == '"' || code == '\\'; }

// Has no early exit, so that the compiler can test many bytes at once.
bool any_needs_escape(std::string_view text) {
  unsigned char found = 0;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    found |= static_cast<unsigned char>((byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\'));
  }
  return found != 0;
}

// Characters above ASCII are escaped too, since YAML forbids some and terminals act on others. Those above
// U+FFFF are not, since YAML does not read JSON's surrogate pairs.
void append_escaped(std::string& json, std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  for (auto at = valid.begin(); at != valid.end();) {
    const std::uint32_t code = utf8::unchecked::next(at);
    if (!needs_escape(code) || code > 0xffff) {
      utf8::unchecked::append(code, std::back_inserter(json));
    } else if (code == '"' || code == '\\' || code == '\n') {
      json += {'\\', code == '\n' ? 'n' : static_cast<char>(code)};
    } else {
      fmt::format_to(std::back_inserter(json), "\\u{:04x}", code);
    }
  }
}

}  // namespace

void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  if (any_needs_escape(text)) {
    append_escaped(json, text);
  } else {
    json += text;
  }
  json += '"';
}

}  // namespace stowage::kube
