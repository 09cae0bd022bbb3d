#include "kube/input/error.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>

namespace stowage::kube {
namespace {

// The C0 and C1 controls, line separators, and the marks that reverse the direction of the text around them.
bool is_control(std::uint32_t code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string join_error_parts(const Origin& origin, std::string_view object, std::string_view field,
                             std::string_view problem) {
  std::string place = origin.file;
  if (origin.line != 0) place += (place.empty() ? "line " : ":") + std::to_string(origin.line);
  std::string text;
  for (const std::string_view part : {std::string_view(place), object, field, problem}) {
    if (!text.empty() && !part.empty()) text += ": ";
    text += printable(part);
  }
  return text;
}

}  // namespace

InputError::InputError(Origin origin, std::string object, std::string field, std::string problem)
    : std::runtime_error(join_error_parts(origin, object, field, problem)),
      origin_(std::move(origin)),
      object_(std::move(object)),
      field_(std::move(field)),
      problem_(std::move(problem)) {}

std::string describe(const model::Object& object) {
  return std::string(model::info(object.kind).name) + ' ' + object.full_name();
}

std::string printable(std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  std::string result;
  for (auto at = valid.begin(); at != valid.end();) {
    const std::uint32_t code = utf8::unchecked::next(at);
    if (!is_control(code)) {
      utf8::unchecked::append(code, std::back_inserter(result));
    } else {
      result += code <= 0xff ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::size_t size = std::min(text.size(), kLongest);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;  // Keep characters whole.
  return '"' + printable(text.substr(0, size)) + (size < text.size() ? "...\"" : "\"");
}

}  // namespace stowage::kube
