#include "kube/input/yaml_scalar.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>

#include "kube/input/value.h"
#include "kube/json/escape.h"

namespace stowage::kube {
namespace {

std::string_view yaml_keyword(std::string_view text) {
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), text) != words.end();
  };
  const auto may_start_one = [](char letter) {
    return std::string_view("~nytof").find(static_cast<char>(letter | 0x20)) != std::string_view::npos;
  };
  if (text.size() > 5 || (!text.empty() && !may_start_one(text[0]))) return {};
  if (among({"", "~", "null", "Null", "NULL"})) return "null";
  if (among({"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return "true";
  if (among({"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return "false";
  return {};
}

template <class Number, class Format>
bool parses_whole(std::string_view text, Number& number, Format format) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format);
  return error == std::errc{} && end == text.data() + text.size();
}

bool append_yaml_integer(std::string& json, bool negative, std::string_view digits) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char marker = static_cast<char>(digits[1] | 0x20);
    base = marker == 'x' ? 16 : marker == 'b' ? 2 : 8;
    digits.remove_prefix(base != 8 || marker == 'o' ? 2 : 1);
  }
  std::uint64_t magnitude = 0;
  if (!parses_whole(digits, magnitude, base) || (negative && magnitude > std::uint64_t{1} << 63))
    return false;
  if (negative && magnitude != 0) json += '-';
  json += std::to_string(magnitude);
  return true;
}

bool append_yaml_float(std::string& json, bool negative, std::string_view digits) {
  double magnitude = 0;
  if (!parses_whole(digits, magnitude, std::chars_format::general)) return false;
  // Whole numbers are written out, as `1e3` may be a key or a count; JSON integers end near 1e19.
  const bool written_out = magnitude >= 1e-6 && magnitude < 1e18;
  char text[48];
  const char* end =
      magnitude == 0 ? std::to_chars(text, std::end(text), 0).ptr
                     : std::to_chars(text, std::end(text), magnitude,
                                     written_out ? std::chars_format::fixed : std::chars_format::scientific)
                           .ptr;
  if (negative) json += '-';
  json.append(text, static_cast<std::size_t>(end - text));
  return true;
}

bool starts_as_number(std::string_view text) {
  return !text.empty() && ((text[0] >= '0' && text[0] <= '9') || text[0] == '.');
}

bool append_yaml_number(std::string& json, std::string_view text) {
  const bool negative = text[0] == '-';
  const bool has_sign = negative || text[0] == '+';
  if (!has_sign && !starts_as_number(text)) return false;
  std::string digits(text.substr(has_sign ? 1 : 0));
  if (text[0] != '.') std::erase(digits, '_');
  return starts_as_number(digits) &&
         (append_yaml_integer(json, negative, digits) || append_yaml_float(json, negative, digits));
}

}  // namespace

void append_plain_scalar(std::string& json, std::string_view text) {
  if (const std::string_view keyword = yaml_keyword(text); !keyword.empty()) {
    json += keyword;
  } else if (!append_yaml_number(json, text)) {
    append_json_string(json, text);
  }
}

}  // namespace stowage::kube
