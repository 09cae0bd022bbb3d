#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/cluster/key_map.h"
#include "engine/cluster/pod_selector.h"
#include "engine/cluster/records.h"

namespace stowage::engine {

class Counter;
class PodTable;

// The pods, waiting or not, that have one label or own one term, and the counters that follow them.
struct PodSet {
  std::vector<PodRecord*> pods;
  absl::InlinedVector<Counter*, 4> counters;
  const model::Label* label = nullptr;  // Null for the owners of a term.
};

// A pod affinity or anti-affinity term that some pod has, or had earlier in the epoch.
struct OwnedTerm {
  enum class Role : std::uint8_t { required_affinity, required_anti_affinity, preferred };

  // How often the pod lists this term.
  int copies_in(const PodRecord& pod) const;

  std::uint64_t id = 0;  // No other term ever gets it, so it can stand for the term in a key.
  Role role{};
  std::int32_t weight = 0;  // Of a preferred term; negative for anti-affinity.
  Symbol topology_key;
  PodSelector selector;
  mutable PodSet owners;
};

// Finds pods by label, and the terms that select a pod.
class PodIndex {
 public:
  explicit PodIndex(const PodTable& pods) : pods_(pods) {}

  void add(PodRecord& pod);
  void remove(PodRecord& pod);

  // The pods that have a label. The first call for a key reads every pod. Either attach a counter to the set
  // or pass it to release(), which frees it if it is empty.
  PodSet& with_label(const Symbol& key, const Symbol& value);
  void release(PodSet& set);

  template <class Visit>
  void for_each_term_selecting(const Pod& pod, const model::ObjectStore& objects, Visit visit) const {
    if (terms_.empty()) return;
    const auto try_all = [&](const std::vector<const OwnedTerm*>& terms) {
      for (const OwnedTerm* term : terms) {
        if (term->selector.matches(pod, objects)) visit(*term);
      }
    };
    try_all(terms_without_label_);
    for (const model::Label& label : pod.labels) {
      const auto key = terms_by_label_.find(label.key);
      if (key == terms_by_label_.end()) continue;
      if (const auto value = key->second.find(label.value); value != key->second.end())
        try_all(value->second);
    }
  }

  // Prepared rules point at terms, so a term that has lost its last owner stays until sweep(). That may be
  // called only when an epoch ends.
  bool has_many_ownerless_terms() const { return ownerless_terms_ > 1024 + terms_.size() / 2; }
  void sweep();

 private:
  struct Bucket {
    model::Label label;
    PodSet set;
  };
  using Buckets = SymbolMap<std::unique_ptr<Bucket>>;

  static PodSet& bucket(Buckets& buckets, const Symbol& key, const Symbol& value);
  Buckets& index_key(const Symbol& key);
  void own(PodRecord& pod, const model::PodAffinityTerm& term, OwnedTerm::Role role, std::int32_t weight);
  void list(const OwnedTerm& term);

  const PodTable& pods_;
  SymbolMap<Buckets> by_label_;
  bool indexes_every_key_ = false;

  KeyMap<std::unique_ptr<OwnedTerm>> terms_;
  SymbolMap<SymbolMap<std::vector<const OwnedTerm*>>> terms_by_label_;
  std::vector<const OwnedTerm*> terms_without_label_;
  std::size_t ownerless_terms_ = 0;
  std::uint64_t last_term_id_ = 0;
  KeyWriter key_;
};

// The values of an In requirement, each once.
std::vector<Symbol> distinct_values(const model::Requirement& requirement);

}  // namespace stowage::engine
