#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/object.h"

namespace stowage::model {

struct ObjectName {
  Symbol ns;
  Symbol name;
  friend bool operator==(const ObjectName&, const ObjectName&) = default;
  friend std::strong_ordering operator<=>(const ObjectName&, const ObjectName&) = default;
};

// Every object but nodes and pods, by kind and in name order.
class ObjectStore {
 public:
  using Table = std::map<ObjectName, ObjectRef>;
  struct Edit {
    ObjectRef before;  // Null if it was added.
    ObjectRef after;   // Null if it was removed.
  };

  ObjectStore() = default;
  ObjectStore(const ObjectStore& other);
  ObjectStore(ObjectStore&&) = default;
  ObjectStore& operator=(const ObjectStore& other) { return *this = ObjectStore(other); }
  ObjectStore& operator=(ObjectStore&&) = default;

  // Stores `object`, or removes the entry if it is null. Returns what was there.
  ObjectRef set(Kind kind, const ObjectName& name, ObjectRef object);
  ObjectRef put(ObjectRef object);

  const Table& all(Kind kind) const { return tables_[static_cast<std::size_t>(kind)]; }
  // Null if there is none.
  const ObjectRef& get(Kind kind, const Symbol& ns, const Symbol& name) const;
  const Object* find(Kind kind, const Symbol& ns, const Symbol& name) const;
  template <class T>
  const T* find(const Symbol& ns, const Symbol& name) const {
    return static_cast<const T*>(find(T::kKind, ns, name));
  }
  template <class T>
  const T* find(const Symbol& name) const {
    return find<T>({}, name);
  }

  template <class T, class Visit>
  void for_each(Visit visit) const {
    for (const auto& [name, object] : all(T::kKind)) visit(static_cast<const T&>(*object));
  }
  // Quicker for a large table, as no step waits for the one before.
  template <class T, class Visit>
  void for_each_in_any_order(Visit visit) const {
    for (const Indexed& one : indices_[static_cast<std::size_t>(T::kKind)])
      visit(static_cast<const T&>(*one.object));
  }
  template <class T, class Visit>
  void for_each_in(const Symbol& ns, Visit visit) const {
    const Table& table = all(T::kKind);
    for (auto at = table.lower_bound({ns, {}}); at != table.end() && at->first.ns == ns; ++at) {
      visit(static_cast<const T&>(*at->second));
    }
  }

  // Grows with every change to an object of this kind.
  std::uint64_t version(Kind kind) const { return versions_[static_cast<std::size_t>(kind)]; }
  // The changes made after a version. Only recent changes are kept: if there is no result, the caller
  // reads every object of the kind again, which then costs no more than catching up would.
  std::optional<std::span<const Edit>> edits_since(Kind kind, std::uint64_t version) const;

  // A namespace that no object defines has only its name label.
  Labels namespace_labels(const Symbol& ns) const;

 private:
  // Walking down a large table misses the cache at each step, so single entries are found by hash.
  struct Indexed {
    mutable const Object* object;
    Table::iterator entry;
  };
  struct NameView {
    NameView(const Symbol& in, const Symbol& called) : ns(in), name(called) {}
    NameView(const Indexed& one) : ns(one.object->ns), name(one.object->name) {}
    const Symbol& ns;
    const Symbol& name;
  };
  struct ByName {
    using is_transparent = void;
    std::size_t operator()(const NameView& one) const { return one.name.hash() ^ one.ns.hash() * 3; }
    bool operator()(const NameView& a, const NameView& b) const { return a.name == b.name && a.ns == b.ns; }
  };
  using Index = absl::flat_hash_set<Indexed, ByName, ByName>;

  const Indexed* look_up(Kind kind, const Symbol& ns, const Symbol& name) const;

  std::array<Table, kKindCount> tables_;
  std::array<Index, kKindCount> indices_;
  std::array<std::uint64_t, kKindCount> versions_{};
  std::array<std::vector<Edit>, kKindCount> recent_edits_;
};

}  // namespace stowage::model
