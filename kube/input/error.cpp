#include "kube/input/error.h"

#include <algorithm>

namespace stowage::kube {
namespace {

// A terminal would act on C0 controls, DEL and the C1 controls U+0080 to U+009F.
void append_printable(std::string& out, std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    const bool c1 = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (c1) byte = static_cast<unsigned char>(text[++i]);
    if (c1 || byte < 0x20 || byte == 0x7f) {
      out += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    } else {
      out += text[i];
    }
  }
}

std::string join_error_parts(const Origin& origin, std::string_view object, std::string_view field,
                             std::string_view problem) {
  std::string place = origin.file;
  if (origin.line != 0) place += (place.empty() ? "line " : ":") + std::to_string(origin.line);
  std::string text;
  for (const std::string_view part : {std::string_view(place), object, field, problem}) {
    if (!text.empty() && !part.empty()) text += ": ";
    append_printable(text, part);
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

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::size_t size = std::min(text.size(), kLongest);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;  // Keep characters whole.
  std::string result = "\"";
  append_printable(result, text.substr(0, size));
  return result + (size < text.size() ? "...\"" : "\"");
}

}  // namespace stowage::kube
