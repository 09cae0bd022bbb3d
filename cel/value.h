#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cel/limits.h"
#include "cel/quantity.h"
#include "cel/semver.h"
#include "cel/types.h"

namespace stowage::cel {

class Value;
using List = std::vector<Value>;
struct Map;
struct Optional;
// In CEL an error is a value, which `&&`, `||`, `all` and `exists` can absorb.
struct Error {
  std::string text;
};

// Immutable, and cheap to copy.
class Value {
 public:
  Value() = default;  // null
  Value(bool truth) : content_(truth) {}
  Value(std::int64_t number) : content_(number) {}
  Value(std::uint64_t number) : content_(number) {}
  Value(double number) : content_(number) {}
  Value(const char*) = delete;  // It would become a bool.
  Value(std::string text);
  Value(List items);
  Value(Map map);
  Value(Optional optional);
  Value(Quantity quantity);
  Value(Semver version);
  Value(Error error);

  Kind kind() const { return static_cast<Kind>(content_.index()); }
  bool is_error() const { return kind() == Kind::error; }
  bool is_number() const { return kind() >= Kind::integer && kind() <= Kind::real; }
  bool is(bool truth) const { return kind() == Kind::boolean && boolean() == truth; }

  bool boolean() const { return std::get<bool>(content_); }
  std::int64_t integer() const { return std::get<std::int64_t>(content_); }
  std::uint64_t unsigned_integer() const { return std::get<std::uint64_t>(content_); }
  double real() const { return std::get<double>(content_); }
  const std::string& string() const { return *std::get<Shared<std::string>>(content_); }
  const List& list() const { return *std::get<Shared<List>>(content_); }
  const Map& map() const { return *std::get<Shared<Map>>(content_); }
  const Optional& optional() const { return *std::get<Shared<Optional>>(content_); }
  const Quantity& quantity() const { return *std::get<Shared<Quantity>>(content_); }
  const Semver& semver() const { return *std::get<Shared<Semver>>(content_); }
  const Error& error() const { return *std::get<Shared<Error>>(content_); }

  // What making it took, apart from the values that it shares.
  std::size_t own_bytes() const;

 private:
  template <class T>
  using Shared = std::shared_ptr<const T>;

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, Shared<std::string>, Shared<List>,
               Shared<Map>, Shared<Optional>, Shared<Quantity>, Shared<Semver>, Shared<Error>>
      content_;
};

struct Map {
  std::vector<std::pair<Value, Value>> entries;
  // For `device.attributes` and `device.capacity`: looking up a key that they lack gives an empty map.
  bool has_every_domain = false;

  const Value* find(const Value& key, Budget& budget) const;
};

struct Optional {
  std::optional<Value> value;
};

inline Value no_such_overload() { return Error{"no such overload"}; }

// `a == b`: a bool, or an error if `a` is a quantity or a version and `b` is not.
Value equal(const Value& a, const Value& b, Budget& budget);
// For two numbers of any types.
std::partial_ordering compare_numbers(const Value& a, const Value& b);
// As `string()` spells a bool, a number or a string.
std::string to_text(const Value& value);

}  // namespace stowage::cel
