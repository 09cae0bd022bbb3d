#include "kube/extender/overlay.h"

#include <algorithm>
#include <vector>

#include "kube/input/document.h"
#include "kube/json/writer.h"

namespace stowage::kube {
namespace {

void write_overlaid(JsonWriter& json, std::string_view field, Value below, Value above);

std::vector<Value> items_of(Value list) {
  std::vector<Value> items;
  if (!list.is_array()) return items;
  for (const Value item : list.items()) items.push_back(item);
  return items;
}

void add_overlaid_members(JsonWriter& json, Value below, Value above) {
  if (!below.is_object()) below = {};
  std::vector<std::string_view> written;
  for (const auto [key, value] : above.members()) {
    written.push_back(key);
    if (value) write_overlaid(json.key(key), key, below[key], value);
  }
  std::sort(written.begin(), written.end());
  for (const auto [key, value] : below.members()) {
    if (!std::binary_search(written.begin(), written.end(), key)) json.add(key, value);
  }
}

// For a list that the model keeps in order, and that admission only appends to.
void overlay_by_position(JsonWriter& json, Value below, Value above) {
  const std::vector<Value> originals = items_of(below);
  std::size_t position = 0;
  json.open_list();
  for (const Value item : above.items()) {
    add_overlaid_members(json.open_map(), position < originals.size() ? originals[position] : Value{}, item);
    json.close();
    ++position;
  }
  json.close();
}

// For a list of which the model keeps only some items.
void overlay_by_name(JsonWriter& json, Value below, Value above) {
  std::vector<Value> added = items_of(above);
  json.open_list();
  for (const Value original : items_of(below)) {
    const auto same = std::find_if(added.begin(), added.end(), [&](Value item) {
      return original.is_object() && original["name"].json() == item["name"].json();
    });
    // A StatefulSet's claim takes the place of a volume of its name, whatever that one's source.
    const bool is_replaced = same != added.end() && (*same)["persistentVolumeClaim"];
    json.value(is_replaced ? *same : original);
    if (same != added.end()) added.erase(same);
  }
  for (const Value item : added) json.value(item);
  json.close();
}

void write_overlaid(JsonWriter& json, std::string_view field, Value below, Value above) {
  if (above.is_object()) {
    add_overlaid_members(json.open_map(), field == "labels" ? Value{} : below, above);
    json.close();
  } else if (above.is_array() && (field == "containers" || field == "initContainers" || field == "ports" ||
                                  field == "tolerations")) {
    overlay_by_position(json, below, above);
  } else if (above.is_array() && (field == "volumes" || field == "ownerReferences")) {
    overlay_by_name(json, below, above);
  } else {
    json.value(above);
  }
}

}  // namespace

std::string overlay_json(const std::string& original, const std::string& modelled) {
  const Document below = Document::parse_json(original, {});
  const Document above = Document::parse_json(modelled, {});
  JsonWriter json;
  add_overlaid_members(json, below.root(), above.root());
  return json.str();
}

}  // namespace stowage::kube
