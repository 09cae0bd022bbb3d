#include "kube/decode/unknown_fields.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "kube/decode/known_fields.h"
#include "kube/decode/spelling.h"
#include "model/workload.h"

namespace stowage::kube::decode {
namespace {

struct SchemaType {
  std::string_view name;
  std::vector<std::string_view> fields;
  std::vector<const SchemaType*> field_types;  // Null where the inside is not checked.

  std::size_t find(std::string_view field) const {
    return static_cast<std::size_t>(std::find(fields.begin(), fields.end(), field) - fields.begin());
  }
  bool has(std::string_view field) const { return find(field) < fields.size(); }
};

class Schema {
 public:
  Schema() {
    for (const TypeFields& type : known_fields()) types_.push_back({.name = type.type});
    for (std::size_t i = 0; i < types_.size(); ++i) add_fields(types_[i], known_fields()[i].fields);
    for (std::size_t i = 0; i < kinds_.size(); ++i)
      kinds_[i] = named(model::info(static_cast<model::Kind>(i)).name);
  }
  const SchemaType& of(model::Kind kind) const { return *kinds_[static_cast<std::size_t>(kind)]; }

 private:
  const SchemaType* named(std::string_view name) const {
    const auto found =
        std::find_if(types_.begin(), types_.end(), [&](const auto& type) { return type.name == name; });
    assert(found != types_.end());
    return &*found;
  }

  void add_fields(SchemaType& type, std::string_view words) const {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      words.remove_prefix(std::min(word.size() + 1, words.size()));
      const std::size_t colon = word.find(':');
      type.fields.push_back(word.substr(0, colon));
      type.field_types.push_back(colon == std::string_view::npos ? nullptr : named(word.substr(colon + 1)));
    }
  }

  std::vector<SchemaType> types_;
  std::array<const SchemaType*, model::kKindCount> kinds_{};
};

// The path below `type` of a type that has this field, as when a line is indented too little.
std::string find_home(const SchemaType& type, std::string_view field, int depth) {
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const SchemaType* inner = type.field_types[i];
    if (inner == nullptr) continue;
    if (depth == 1 && inner->has(field)) return std::string(type.fields[i]);
    if (depth == 1) continue;
    const std::string rest = find_home(*inner, field, depth - 1);
    if (!rest.empty()) return std::string(type.fields[i]) + '.' + rest;
  }
  return {};
}

std::string likely_meaning(const SchemaType& type, const SchemaType* parent, std::string_view field) {
  if (std::string hint = spelling_hint(field, type.fields); !hint.empty()) return hint;
  if (parent != nullptr && parent->has(field)) return "; does it belong one level further out?";
  for (const int depth : {1, 2}) {
    const std::string home = find_home(type, field, depth);
    if (!home.empty()) return "; does it belong under " + quote(home) + "?";
  }
  return type.name == "LabelSelector" ? "; does it belong under \"matchLabels\"?" : "";
}

void check_fields(DecodeContext& context, Value object, const SchemaType& type, const SchemaType* parent) {
  if (!object.is_object()) return;
  for (const auto [key, value] : object.members()) {
    const std::size_t index = type.find(key);
    if (index == type.fields.size()) {
      // Compose files keep their anchors under x- names, and people carry the habit over.
      if (!value || key.starts_with("x-") || key.starts_with('.')) continue;
      std::string cause = std::string(type.name).append(".").append(key);
      if (!context.warnings.wants(cause)) continue;
      // The list of fields is that of the default version, and of the newer ones that bear on placement.
      context.warn(std::move(cause), value,
                   "Kubernetes " + model::kDefaultVersion.str() + " has no such field, so it is ignored" +
                       likely_meaning(type, parent, key));
    } else if (const SchemaType* inner = type.field_types[index]; inner != nullptr && value.is_array()) {
      for (const Value item : value.items()) check_fields(context, item, *inner, &type);
    } else if (inner != nullptr) {
      check_fields(context, value, *inner, &type);
    }
  }
}

}  // namespace

void warn_of_unknown_fields(DecodeContext& context, model::Kind kind) {
  if (model::is_native_pod_group(kind)) return;  // Their fields differ from release to release.
  static const Schema schema;
  check_fields(context, context.root, schema.of(kind), nullptr);
}

}  // namespace stowage::kube::decode
