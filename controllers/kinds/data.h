#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "kube/input/value.h"

namespace stowage::controllers {

// A custom resource does not have the shape that its row in the table of kinds expects.
struct ShapeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A JSON value that can be put together from parts of others, which it shares.
// Null reads as empty. Any other wrong type throws ShapeError.
class Data {
 public:
  using List = std::vector<Data>;
  using Map = std::vector<std::pair<std::string, Data>>;

  Data() = default;
  explicit Data(bool truth) : value_(truth) {}
  explicit Data(double number) : value_(number) {}
  explicit Data(std::string text) : value_(std::move(text)) {}
  explicit Data(const char* text) : value_(std::string(text)) {}
  // These two leave out what is null.
  explicit Data(List items);
  explicit Data(Map members);
  explicit Data(kube::Value parsed);

  bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
  bool is_list() const { return std::holds_alternative<std::shared_ptr<const List>>(value_); }
  bool is_map() const { return std::holds_alternative<std::shared_ptr<const Map>>(value_); }
  // False for null, false, 0, "" and an empty list. An empty map is true, as `entityOperator: {}` asks for
  // one.
  bool is_true() const;

  double number() const;     // Text that spells a number counts, as annotations hold only text.
  std::string text() const;  // Of any scalar.
  const List& items() const;
  const Map& members() const;
  Data operator[](std::string_view key) const;

  std::string json() const;
  // The order of a map's members does not count.
  bool operator==(const Data& other) const;

 private:
  void append_json(std::string& json) const;
  [[noreturn]] void fail_as(std::string_view wanted) const;

  std::variant<std::monostate, bool, double, std::string, std::shared_ptr<const List>,
               std::shared_ptr<const Map>>
      value_;
};

// As a strategic merge patch: maps are merged key by key, and list items that have the same `name` too. Other
// items are appended.
Data merge(const Data& base, const Data& patch);
// Each item of a list over those before it. Anything else is returned as it is.
Data merge_all(const Data& layers);

}  // namespace stowage::controllers
