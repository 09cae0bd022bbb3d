#include "model/go_quote.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace stowage::model {
namespace {

struct CodePointRange {
  std::uint32_t first;
  std::uint32_t last;
};

// Unicode's controls, format characters, separators other than the space, and private use.
constexpr auto kUnprintable = std::to_array<CodePointRange>({
    {0x0, 0x1f},        {0x7f, 0xa0},        {0xad, 0xad},       {0x600, 0x605},     {0x61c, 0x61c},
    {0x6dd, 0x6dd},     {0x70f, 0x70f},      {0x890, 0x891},     {0x8e2, 0x8e2},     {0x1680, 0x1680},
    {0x180e, 0x180e},   {0x2000, 0x200f},    {0x2028, 0x202f},   {0x205f, 0x206f},   {0x3000, 0x3000},
    {0xd800, 0xf8ff},   {0xfdd0, 0xfdef},    {0xfeff, 0xfeff},   {0xfff0, 0xfffb},   {0xfffe, 0xffff},
    {0x110bd, 0x110bd}, {0x110cd, 0x110cd},  {0x13430, 0x1343f}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a},
    {0xe0000, 0xe00ff}, {0xe01f0, 0x10ffff},
});

// Empty if it stands for itself.
std::string go_escape(std::uint32_t point) {
  constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v\"\\";
  constexpr std::string_view kLetters = "abfnrtv\"\\";
  if (const std::size_t at = point < 0x80 ? kEscaped.find(static_cast<char>(point)) : std::string_view::npos;
      at != std::string_view::npos) {
    return {'\\', kLetters[at]};
  }
  const auto holds = [&](CodePointRange range) { return point >= range.first && point <= range.last; };
  if (std::none_of(kUnprintable.begin(), kUnprintable.end(), holds)) return "";
  if (point < 0x80) return fmt::format("\\x{:02x}", point);
  return point < 0x10000 ? fmt::format("\\u{:04x}", point) : fmt::format("\\U{:08x}", point);
}

}  // namespace

std::string go_quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char* at = text.data(); at < text.data() + text.size();) {
    const char* start = at;
    const std::string escape = go_escape(utf8::unchecked::next(at));
    quoted += escape.empty() ? std::string_view(start, at - start) : std::string_view(escape);
  }
  return quoted + '"';
}

}  // namespace stowage::model
