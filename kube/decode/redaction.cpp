#include "kube/decode/redaction.h"

namespace stowage::kube::decode {
namespace {

bool is_redacted(std::string_view parent, std::string_view key) {
  return (parent == "env" && key == "value") || (parent == "metadata" && key == "managedFields") ||
         (parent == "annotations" && holds_a_manifest(key));
}

void append_redacted(std::string& json, Value value, std::string_view field) {
  if (!value.is_object() && !value.is_array()) return value.append_json(json);
  json += value.is_object() ? '{' : '[';
  if (value.is_object()) {
    for (const auto& [key, member] : value.distinct_members()) {
      if (!member || is_redacted(field, key)) continue;
      append_json_string(json, key);
      json += ':';
      append_redacted(json, member, key);
      json += ',';
    }
  } else {
    for (const Value item : value.items()) {
      if (!item) continue;
      append_redacted(json, item, field);
      json += ',';
    }
  }
  if (json.back() == ',') json.pop_back();
  json += value.is_object() ? '}' : ']';
}

}  // namespace

bool holds_a_manifest(std::string_view annotation) {
  return annotation.find("last-applied") != std::string_view::npos || annotation == "kapp.k14s.io/original" ||
         annotation == "objectset.rio.cattle.io/applied";
}

std::shared_ptr<const std::string> redacted_json(Value object) {
  std::string json;
  append_redacted(json, object, {});
  json.shrink_to_fit();
  return std::make_shared<const std::string>(std::move(json));
}

}  // namespace stowage::kube::decode
