#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "kube/input/value.h"

namespace stowage::kube {

// Writes a JSON object, one member after another.
class JsonBuilder {
 public:
  JsonBuilder& add(std::string_view key, std::string_view text);
  JsonBuilder& add(std::string_view key, const JsonBuilder& object) { return add_json(key, object.str()); }
  JsonBuilder& add(std::string_view key, const std::vector<std::string>& texts);
  template <std::integral Number>
  JsonBuilder& add(std::string_view key, Number number) {
    if constexpr (std::same_as<Number, bool>) {
      return add_json(key, number ? "true" : "false");
    } else {
      return add_json(key, std::to_string(number));
    }
  }
  JsonBuilder& add_json(std::string_view key, std::string_view json);
  // Copies the members of an object, but for those with these keys.
  JsonBuilder& add_all(Value object, std::initializer_list<std::string_view> except = {});

  // The members without the braces.
  const std::string& members() const { return members_; }
  std::string str() const;

 private:
  void begin_member(std::string_view key);

  std::string members_;
};

}  // namespace stowage::kube
