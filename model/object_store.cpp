#include "model/object_store.h"

#include <cassert>

namespace stowage::model {

ObjectStore::ObjectStore(const ObjectStore& other)
    : tables_(other.tables_), versions_(other.versions_), recent_edits_(other.recent_edits_) {
  for (std::size_t kind = 0; kind < kKindCount; ++kind) {
    for (auto entry = tables_[kind].begin(); entry != tables_[kind].end(); ++entry)
      indices_[kind].insert({entry->second.get(), entry});
  }
}

ObjectRef ObjectStore::set(Kind kind, const ObjectName& name, ObjectRef object) {
  assert(!object || (object->ns == name.ns && object->name == name.name));
  Table& table = tables_[static_cast<std::size_t>(kind)];
  Index& index = indices_[static_cast<std::size_t>(kind)];
  ++versions_[static_cast<std::size_t>(kind)];
  ObjectRef before;
  if (const auto known = index.find(NameView(name.ns, name.name)); known != index.end()) {
    const auto entry = known->entry;
    before = std::exchange(entry->second, object);
    if (object) {
      known->object = object.get();
    } else {
      index.erase(known);
      table.erase(entry);
    }
  } else if (object) {
    // kubectl lists objects in name order.
    index.insert({object.get(), table.emplace_hint(table.end(), name, object)});
  }

  std::vector<Edit>& edits = recent_edits_[static_cast<std::size_t>(kind)];
  const std::size_t keep = 64 + table.size() / 8;
  if (edits.size() >= 2 * keep) edits.erase(edits.begin(), edits.end() - static_cast<std::ptrdiff_t>(keep));
  edits.push_back({before, std::move(object)});
  return before;
}

std::optional<std::span<const ObjectStore::Edit>> ObjectStore::edits_since(Kind kind,
                                                                           std::uint64_t version) const {
  const std::span<const Edit> edits = recent_edits_[static_cast<std::size_t>(kind)];
  const std::uint64_t missed = this->version(kind) - version;
  if (missed > edits.size()) return std::nullopt;
  return edits.last(missed);
}

ObjectRef ObjectStore::put(ObjectRef object) {
  const Kind kind = object->kind;
  const ObjectName name{object->ns, object->name};
  return set(kind, name, std::move(object));
}

const ObjectStore::Indexed* ObjectStore::look_up(Kind kind, const Symbol& ns, const Symbol& name) const {
  const Index& index = indices_[static_cast<std::size_t>(kind)];
  if (index.empty()) return nullptr;
  const auto known = index.find(NameView(ns, name));
  return known != index.end() ? &*known : nullptr;
}

const ObjectRef& ObjectStore::get(Kind kind, const Symbol& ns, const Symbol& name) const {
  static const ObjectRef kNone;
  const Indexed* known = look_up(kind, ns, name);
  return known != nullptr ? known->entry->second : kNone;
}

const Object* ObjectStore::find(Kind kind, const Symbol& ns, const Symbol& name) const {
  const Indexed* known = look_up(kind, ns, name);
  return known != nullptr ? known->object : nullptr;
}

Labels ObjectStore::namespace_labels(const Symbol& ns) const {
  if (const Object* object = find(Kind::Namespace, {}, ns)) return object->labels;
  return {{"kubernetes.io/metadata.name", ns}};
}

}  // namespace stowage::model
