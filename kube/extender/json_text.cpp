#include "kube/extender/json_text.h"

namespace stowage::kube {

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  append_json_string(members_, key);
  members_.append(":").append(json);
  return *this;
}

JsonObject& JsonObject::string(std::string_view key, std::string_view text) {
  return text.empty() ? *this : raw(key, json_string(text));
}

JsonObject& JsonObject::object(std::string_view key, const JsonObject& inner) {
  return inner.members_.empty() ? *this : raw(key, inner.json());
}

}  // namespace stowage::kube
