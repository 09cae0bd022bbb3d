#include <fmt/core.h>
#include <re2/re2.h>

#include <charconv>
#include <limits>

#include "cel/functions.h"
#include "cel/literals.h"

namespace stowage::cel {
namespace {

Value bad_conversion(Kind to) {
  return Error{fmt::format("type conversion error from 'string' to '{}'", name_of(to))};
}

template <class Whole>
Value parse_whole(std::string_view text, Kind kind) {
  if (kind == Kind::integer && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Whole number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? Value(number) : bad_conversion(kind);
}

Value convert_to_integer(Arguments arguments, Budget& /*budget*/) {
  const Value& from = arguments[0];
  if (from.kind() == Kind::string) return parse_whole<std::int64_t>(from.string(), Kind::integer);
  if (from.kind() == Kind::real && from.real() > -0x1p63 && from.real() < 0x1p63)
    return static_cast<std::int64_t>(from.real());
  if (from.kind() == Kind::unsigned_integer &&
      from.unsigned_integer() <= std::numeric_limits<std::int64_t>::max())
    return static_cast<std::int64_t>(from.unsigned_integer());
  return from.kind() == Kind::integer ? from : Error{"integer overflow"};
}

Value convert_to_unsigned(Arguments arguments, Budget& /*budget*/) {
  const Value& from = arguments[0];
  if (from.kind() == Kind::string) return parse_whole<std::uint64_t>(from.string(), Kind::unsigned_integer);
  if (from.kind() == Kind::real && from.real() >= 0 && from.real() < 0x1p64)
    return static_cast<std::uint64_t>(from.real());
  if (from.kind() == Kind::integer && from.integer() >= 0) return static_cast<std::uint64_t>(from.integer());
  return from.kind() == Kind::unsigned_integer ? from : Error{"unsigned integer overflow"};
}

Value convert_to_real(Arguments arguments, Budget& /*budget*/) {
  const Value& from = arguments[0];
  if (from.kind() == Kind::integer) return static_cast<double>(from.integer());
  if (from.kind() == Kind::unsigned_integer) return static_cast<double>(from.unsigned_integer());
  if (from.kind() == Kind::real) return from;
  static const RE2 kDecimal(R"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)");
  static const RE2 kOtherNumber(R"((?i)[-+]?(inf|infinity|nan|0x.*|[\d.]+_.*))");
  if (RE2::FullMatch(from.string(), kOtherNumber)) throw NotModelled("converts a number that is not decimal");
  if (!RE2::FullMatch(from.string(), kDecimal)) return bad_conversion(Kind::real);
  return read_real_number(from.string()).value_or(bad_conversion(Kind::real));
}

Value convert_to_string(Arguments arguments, Budget& /*budget*/) { return to_text(arguments[0]); }

Value convert_to_boolean(Arguments arguments, Budget& /*budget*/) {
  if (arguments[0].kind() == Kind::boolean) return arguments[0];
  const std::string& text = arguments[0].string();
  for (const char* spelling : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (text == spelling) return true;
  }
  for (const char* spelling : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (text == spelling) return false;
  }
  return bad_conversion(Kind::boolean);
}

}  // namespace

void add_conversions(Library& library) {
  const auto add = [&](Kind from, Kind to, Overload::Run run) {
    library.add_function(name_of(to), {from}, to, run).is_conversion = true;
  };
  for (const Kind from : {Kind::integer, Kind::unsigned_integer, Kind::real, Kind::string}) {
    add(from, Kind::integer, convert_to_integer);
    add(from, Kind::unsigned_integer, convert_to_unsigned);
    add(from, Kind::real, convert_to_real);
    add(from, Kind::string, convert_to_string);
  }
  add(Kind::boolean, Kind::string, convert_to_string);
  add(Kind::boolean, Kind::boolean, convert_to_boolean);
  add(Kind::string, Kind::boolean, convert_to_boolean);
  add(Kind::first_parameter, Kind::dyn, [](Arguments it, Budget&) { return it[0]; });
}

}  // namespace stowage::cel
