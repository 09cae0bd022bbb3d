#include "cel/literals.h"

#include <absl/strings/numbers.h>
#include <utf8.h>

#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>

namespace stowage::cel {
namespace {

std::optional<std::uint64_t> read_digits(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

// Takes what follows a backslash off the front of `rest`, and returns the code point that it stands for.
std::optional<std::uint64_t> take_escape(std::string_view& rest) {
  constexpr std::string_view kLetters = "abfnrtv\"'\\?`";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\"'\\?`";
  const char first = rest[0];
  if (const std::size_t at = kLetters.find(first); at != std::string_view::npos) {
    rest.remove_prefix(1);
    return kMeanings[at];
  }
  const bool is_octal = first >= '0' && first <= '3';
  const std::size_t size = is_octal                       ? 3
                           : first == 'x' || first == 'X' ? 2
                           : first == 'u'                 ? 4
                           : first == 'U'                 ? 8
                                                          : 0;
  if (!is_octal) rest.remove_prefix(1);
  if (rest.size() < size) return std::nullopt;
  const std::optional<std::uint64_t> point = read_digits(rest.substr(0, size), is_octal ? 8 : 16);
  rest.remove_prefix(size);
  const bool is_character = point && *point <= 0x10ffff && (*point < 0xd800 || *point > 0xdfff);
  return is_character ? point : std::nullopt;
}

}  // namespace

std::optional<Value> read_whole_number(std::string_view token) {
  const bool is_negative = token.starts_with('-');
  const bool is_unsigned = token.ends_with('u') || token.ends_with('U');
  token = token.substr(is_negative, token.size() - is_negative - is_unsigned);
  const bool is_hex = token.starts_with("0x");
  const std::optional<std::uint64_t> number = read_digits(token.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  if (!number) return std::nullopt;
  if (is_unsigned) return is_negative ? std::nullopt : std::optional<Value>(*number);
  if (*number > std::uint64_t{std::numeric_limits<std::int64_t>::max()} + is_negative) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? -*number : *number);
}

std::optional<Value> read_real_number(std::string_view token) {
  double number = 0;
  if (!absl::SimpleAtod(std::string(token), &number) || std::isinf(number)) return std::nullopt;
  return number;
}

std::optional<Value> read_string(std::string_view token) {
  const bool is_raw = token[0] == 'r' || token[0] == 'R';
  token.remove_prefix(is_raw);
  const std::size_t quotes = token.size() >= 6 && token[1] == token[0] ? 3 : 1;
  std::string text;
  for (std::string_view rest = token.substr(quotes, token.size() - 2 * quotes); !rest.empty();) {
    const char next = rest[0];
    rest.remove_prefix(1);
    if (next == '\r') {  // Every line ending reads as a line feed.
      if (!rest.starts_with('\n')) text += '\n';
    } else if (next != '\\' || is_raw) {
      text += next;
    } else if (const std::optional<std::uint64_t> point = take_escape(rest)) {
      utf8::append(static_cast<std::uint32_t>(*point), std::back_inserter(text));
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace stowage::cel
