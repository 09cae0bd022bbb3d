#include "kube/input/utf8.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace stowage::kube {
namespace {

// The length of the character that `text` starts with, or 0 if it is not one to keep.
std::size_t multibyte_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0xa0, 0x800, 0x10000};
  constexpr char32_t kNextLine = 0x85;
  if (code < kLeast[length]) return length == 2 && code == kNextLine ? length : 0;
  return (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff ? 0
                                                                                                   : length;
}

}  // namespace

std::size_t repair_utf8(std::string& text, std::size_t from, bool more_follows) {
  std::size_t at = from;
  while (at < text.size()) {
    if ((text[at] & 0x80) == 0) {
      ++at;
      continue;
    }
    if (more_follows && text.size() - at < 4) break;
    const std::size_t length = multibyte_length(std::string_view(text).substr(at));
    if (length == 0) text[at] = '?';
    at += std::max<std::size_t>(length, 1);
  }
  return at;
}

}  // namespace stowage::kube
