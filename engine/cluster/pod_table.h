#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <memory>
#include <vector>

#include "engine/cluster/records.h"
#include "parallel/prefetch.h"

namespace stowage::engine {

// Owns the pod records, and finds them by id, UID and name.
class PodTable {
 public:
  PodRecord& at(PodId id) { return (*chunks_[raw(id) / kChunk])[raw(id) % kChunk]; }
  const PodRecord& at(PodId id) const { return (*chunks_[raw(id) / kChunk])[raw(id) % kChunk]; }
  // Like at(), but it makes the record if the id has never been used.
  PodRecord& slot(PodId id);
  PodId free_id();
  void reserve(std::size_t pods);

  // enter() makes a record findable, once it has its `pod` and `arrival`. withdraw() comes before either
  // changes.
  void enter(PodRecord& record);
  void withdraw(PodRecord& record);

  const PodRecord* find(const Symbol& ns, const Symbol& name) const;
  const PodRecord* find_by_uid(const Symbol& uid) const;
  void prefetch_entries_of(const Pod& pod) const {
    parallel::prefetch_entry(newest_by_name_, Name(pod.ns, pod.name));
    parallel::prefetch_entry(by_uid_, Uid(pod.uid));
  }
  std::size_t size() const { return size_; }
  std::size_t id_limit() const { return listed_free_.size(); }

  // In order of id, with the pods' labels fetched ahead.
  template <class Visit>
  void for_each(Visit visit) const {
    const auto record = [&](std::size_t id) -> PodRecord& { return (*chunks_[id / kChunk])[id % kChunk]; };
    parallel::pipeline(
        listed_free_.size(), 16, [&](std::size_t id) { parallel::prefetch_line(&record(id)); },
        [&](std::size_t id) {
          if (record(id).pod) parallel::prefetch(record(id).pod->labels);
        },
        [&](std::size_t id) {
          if (record(id).pod) parallel::prefetch_items(record(id).pod->labels);
        },
        [&](std::size_t id) {
          if (record(id).pod) visit(record(id));
        });
  }

 private:
  static constexpr std::size_t kChunk = 256;

  // The hash sets hold only pointers to records, and these two read a record's key. That takes a fifth of
  // the memory of maps from key to record.
  struct Name {
    Name(const Symbol& in, const Symbol& called) : ns(in), name(called) {}
    Name(const PodRecord* record) : ns(record->pod->ns), name(record->pod->name) {}
    std::size_t hash() const { return name.hash() ^ ns.hash() * 3; }
    bool equals(const Name& other) const { return name == other.name && ns == other.ns; }
    const Symbol& ns;
    const Symbol& name;
  };
  struct Uid {
    Uid(const Symbol& text) : uid(text) {}
    Uid(const PodRecord* record) : uid(record->pod->uid) {}
    std::size_t hash() const { return uid.hash(); }
    bool equals(const Uid& other) const { return uid == other.uid; }
    const Symbol& uid;
  };
  template <class Key>
  struct By {
    using is_transparent = void;
    std::size_t operator()(const Key& key) const { return key.hash(); }
    bool operator()(const Key& a, const Key& b) const { return a.equals(b); }
  };

  void list_as_free(PodId id);

  std::vector<std::unique_ptr<std::array<PodRecord, kChunk>>> chunks_;
  std::vector<PodId> free_;  // A rollback brings a pod back under its old id, so some of these may be in use.
  std::vector<bool> listed_free_;
  absl::flat_hash_set<PodRecord*, By<Name>, By<Name>> newest_by_name_;
  absl::flat_hash_set<PodRecord*, By<Uid>, By<Uid>> by_uid_;
  std::size_t size_ = 0;
};

}  // namespace stowage::engine
