#include "model/object_store.h"

namespace stowage::model {

ObjectRef ObjectStore::set(Kind kind, const ObjectName& name, ObjectRef object) {
  Table& table = tables_[static_cast<std::size_t>(kind)];
  ++versions_[static_cast<std::size_t>(kind)];
  ObjectRef before;
  if (object) {
    before = std::exchange(table[name], object);
  } else if (auto entry = table.extract(name)) {
    before = std::move(entry.mapped());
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

const Object* ObjectStore::find(Kind kind, const Symbol& ns, const Symbol& name) const {
  const Table& table = all(kind);
  if (table.empty()) return nullptr;
  const auto at = table.find({ns, name});
  return at == table.end() ? nullptr : at->second.get();
}

Labels ObjectStore::namespace_labels(const Symbol& ns) const {
  if (const Object* object = find(Kind::Namespace, {}, ns)) return object->labels;
  return {{"kubernetes.io/metadata.name", ns}};
}

}  // namespace stowage::model
