#include "cel/value.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

namespace stowage::cel {
namespace {

__int128_t widen(const Value& whole) {
  return whole.kind() == Kind::integer ? __int128_t{whole.integer()} : __int128_t{whole.unsigned_integer()};
}

double to_real(const Value& number) {
  return number.kind() == Kind::real ? number.real() : static_cast<double>(widen(number));
}

// Inside a list or a map, an error does not count as a difference.
bool differ(const Value& a, const Value& b, Budget& budget) { return equal(a, b, budget).is(false); }

bool are_equal_lists(const List& a, const List& b, Budget& budget) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (differ(a[i], b[i], budget)) return false;
  }
  return true;
}

bool are_equal_maps(const Map& a, const Map& b, Budget& budget) {
  if (a.has_every_domain || b.has_every_domain) throw NotModelled("compares all domains of a device at once");
  if (a.entries.size() != b.entries.size()) return false;
  for (const auto& [key, value] : a.entries) {
    const Value* other = b.find(key, budget);
    if (other == nullptr || differ(value, *other, budget)) return false;
  }
  return true;
}

// Go's %g: the fewest digits that read back the same.
std::string real_to_text(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  const bool is_plain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e6);
  std::array<char, 32> text{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format).ptr};
}

}  // namespace

Value::Value(std::string text) : content_(std::make_shared<const std::string>(std::move(text))) {}
Value::Value(List items) : content_(std::make_shared<const List>(std::move(items))) {}
Value::Value(Map map) : content_(std::make_shared<const Map>(std::move(map))) {}
Value::Value(Optional optional) : content_(std::make_shared<const Optional>(std::move(optional))) {}
Value::Value(Quantity quantity) : content_(std::make_shared<const Quantity>(quantity)) {}
Value::Value(Semver version) : content_(std::make_shared<const Semver>(std::move(version))) {}
Value::Value(Error error) : content_(std::make_shared<const Error>(std::move(error))) {}

std::size_t Value::own_bytes() const {
  switch (kind()) {
    case Kind::string:
      return string().size();
    case Kind::list:
      return list().size() * sizeof(Value);
    case Kind::map:
      return map().entries.size() * 2 * sizeof(Value);
    case Kind::semver:
      return semver().pre_release.size() * sizeof(Semver::Identifier);
    case Kind::error:
      return error().text.size();
    default:
      return 0;
  }
}

const Value* Map::find(const Value& key, Budget& budget) const {
  for (const auto& entry : entries) {
    if (equal(entry.first, key, budget).is(true)) return &entry.second;
  }
  return nullptr;
}

Value equal(const Value& a, const Value& b, Budget& budget) {
  constexpr std::size_t kBytesPerStep = 64;
  budget.spend_steps(1 + a.own_bytes() / kBytesPerStep);
  if (a.kind() == Kind::null || b.kind() == Kind::null) return a.kind() == b.kind();
  if (a.is_number() && b.is_number()) return compare_numbers(a, b) == 0;
  if (a.kind() != b.kind())
    return a.kind() == Kind::quantity || a.kind() == Kind::semver ? no_such_overload() : Value(false);
  switch (a.kind()) {
    case Kind::boolean:
      return a.boolean() == b.boolean();
    case Kind::string:
      return a.string() == b.string();
    case Kind::list:
      return are_equal_lists(a.list(), b.list(), budget);
    case Kind::map:
      return are_equal_maps(a.map(), b.map(), budget);
    case Kind::quantity:
      return b.quantity().is_sum() ? no_such_overload() : Value(a.quantity().nanos() == b.quantity().nanos());
    case Kind::semver:
      return a.semver() == b.semver();
    default:
      break;
  }
  const std::optional<Value>& left = a.optional().value;
  const std::optional<Value>& right = b.optional().value;
  return left && right ? equal(*left, *right, budget) : Value(!left && !right);
}

std::partial_ordering compare_numbers(const Value& a, const Value& b) {
  if (a.kind() == Kind::real || b.kind() == Kind::real) return to_real(a) <=> to_real(b);
  return widen(a) <=> widen(b);
}

std::string to_text(const Value& value) {
  if (value.kind() == Kind::string) return value.string();
  if (value.kind() == Kind::boolean) return value.boolean() ? "true" : "false";
  return value.kind() == Kind::real ? real_to_text(value.real()) : fmt::format("{}", widen(value));
}

}  // namespace stowage::cel
