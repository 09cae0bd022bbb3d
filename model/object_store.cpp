#include "model/object_store.h"

namespace stowage::model {

ObjectRef ObjectStore::set(Kind kind, const ObjectName& name, ObjectRef object) {
  Table& table = tables_[static_cast<std::size_t>(kind)];
  ++versions_[static_cast<std::size_t>(kind)];
  if (object) return std::exchange(table[name], std::move(object));
  auto entry = table.extract(name);
  return entry ? std::move(entry.mapped()) : nullptr;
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
