#include "kube/extender/overlay.h"

#include <algorithm>
#include <vector>

#include "kube/extender/json_text.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

std::string overlay_value(std::string_view field, Value below, Value above);

std::vector<Value> items_of(Value list) {
  std::vector<Value> items;
  if (!list.is_array()) return items;
  for (const Value item : list.items()) items.push_back(item);
  return items;
}

std::string join_items(const std::vector<std::string>& items) {
  return json_list(items, [](const std::string& item) { return item; });
}

std::string overlay_object(Value below, Value above) {
  JsonObject result;
  if (!below.is_object()) below = {};
  std::vector<std::string_view> written;
  for (const auto [key, value] : above.members()) {
    written.push_back(key);
    if (value) result.raw(key, overlay_value(key, below[key], value));
  }
  std::sort(written.begin(), written.end());
  for (const auto [key, value] : below.members()) {
    if (!std::binary_search(written.begin(), written.end(), key)) result.raw(key, value.json());
  }
  return result.json();
}

// For a list that the model keeps in order, and that admission only appends to.
std::string overlay_by_position(Value below, Value above) {
  const std::vector<Value> originals = items_of(below);
  std::vector<std::string> items;
  for (const Value item : above.items()) {
    items.push_back(
        overlay_object(items.size() < originals.size() ? originals[items.size()] : Value{}, item));
  }
  return join_items(items);
}

// For a list of which the model keeps only some items.
std::string overlay_by_name(Value below, Value above) {
  std::vector<Value> added = items_of(above);
  std::vector<std::string> items;
  for (const Value original : items_of(below)) {
    const auto same = std::find_if(added.begin(), added.end(), [&](Value item) {
      return original.is_object() && original["name"].json() == item["name"].json();
    });
    // A StatefulSet's claim takes the place of a volume of its name, whatever that one's source.
    const bool is_replaced = same != added.end() && (*same)["persistentVolumeClaim"];
    items.push_back((is_replaced ? *same : original).json());
    if (same != added.end()) added.erase(same);
  }
  for (const Value item : added) items.push_back(item.json());
  return join_items(items);
}

std::string overlay_value(std::string_view field, Value below, Value above) {
  if (above.is_object()) return overlay_object(field == "labels" ? Value{} : below, above);
  if (!above.is_array()) return above.json();
  if (field == "containers" || field == "initContainers" || field == "ports" || field == "tolerations") {
    return overlay_by_position(below, above);
  }
  if (field == "volumes" || field == "ownerReferences") return overlay_by_name(below, above);
  return above.json();
}

}  // namespace

std::string overlay_json(const std::string& original, const std::string& modelled) {
  const Document below = Document::parse_json(original, {});
  const Document above = Document::parse_json(modelled, {});
  return overlay_object(below.root(), above.root());
}

}  // namespace stowage::kube
