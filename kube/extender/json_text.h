#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/input/value.h"

namespace stowage::kube {

// Builds a JSON object as text. As Go's `omitempty`, it leaves out a string, list or object that is empty.
class JsonObject {
 public:
  JsonObject& raw(std::string_view key, std::string_view json);
  JsonObject& string(std::string_view key, std::string_view text);
  JsonObject& number(std::string_view key, std::int64_t value) { return raw(key, std::to_string(value)); }
  JsonObject& object(std::string_view key, const JsonObject& inner);
  // `to_json` gives the JSON of one item.
  template <class Items, class ToJson>
  JsonObject& list(std::string_view key, const Items& items, ToJson to_json);

  std::string json() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

template <class Items, class ToJson>
std::string json_list(const Items& items, ToJson to_json) {
  std::string json = "[";
  for (const auto& item : items) {
    if (json.size() > 1) json += ',';
    json += to_json(item);
  }
  return json += ']';
}

template <class Items, class ToJson>
JsonObject& JsonObject::list(std::string_view key, const Items& items, ToJson to_json) {
  return items.empty() ? *this : raw(key, json_list(items, to_json));
}

}  // namespace stowage::kube
