#include "kube/decode/redaction.h"

#include "kube/json/writer.h"

namespace stowage::kube::decode {
namespace {

bool is_redacted(std::string_view parent, std::string_view key) {
  return (parent == "env" && key == "value") || (parent == "metadata" && key == "managedFields") ||
         (parent == "annotations" && holds_a_manifest(key));
}

void write_redacted(JsonWriter& json, Value value, std::string_view field);

void add_redacted_members(JsonWriter& json, Value object, std::string_view field) {
  for (const auto& [key, member] : object.distinct_members()) {
    if (member && !is_redacted(field, key)) write_redacted(json.key(key), member, key);
  }
}

void write_redacted(JsonWriter& json, Value value, std::string_view field) {
  if (value.is_object()) {
    add_redacted_members(json.open_map(), value, field);
    json.close();
  } else if (value.is_array()) {
    json.open_list();
    for (const Value item : value.items()) {
      if (item) write_redacted(json, item, field);
    }
    json.close();
  } else {
    json.value(value);
  }
}

}  // namespace

bool holds_a_manifest(std::string_view annotation) {
  return annotation.find("last-applied") != std::string_view::npos || annotation == "kapp.k14s.io/original" ||
         annotation == "objectset.rio.cattle.io/applied";
}

std::shared_ptr<const std::string> redacted_json(Value object) {
  JsonWriter json;
  add_redacted_members(json, object, {});
  return std::make_shared<const std::string>(json.str());
}

}  // namespace stowage::kube::decode
