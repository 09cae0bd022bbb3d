#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/cluster/key_map.h"
#include "engine/cluster/pod_selector.h"
#include "engine/cluster/records.h"
#include "engine/cluster/selector_index.h"

namespace stowage::engine {

class Counter;
class PodTable;
struct LabelBucket;

// The pods, waiting or not, that have one label or own one term, and the counters that follow them.
struct PodSet {
  std::vector<PodRecord*> pods;
  absl::InlinedVector<Counter*, 4> counters;
  LabelBucket* bucket = nullptr;  // What holds it. Null for the owners of a term.
};

struct LabelBucket {
  PodSet set;
  Symbol ns;
  model::Label label;
};

// A pod affinity or anti-affinity term that some pod has, or had earlier in the epoch.
//
// Required anti-affinity terms that differ only in the value of their sole_exception() are one term, without
// that requirement. Those of its owners that name one value also own that value's entry of `exceptions`.
struct OwnedTerm {
  enum class Role : std::uint8_t { required_affinity, required_anti_affinity, preferred };

  // How often the pod lists this term.
  int copies_in(const PodRecord& pod) const;
  // The owners that do not select this pod after all. Null if there are none.
  const OwnedTerm* exception_for(const Pod& pod) const;

  std::uint64_t id = 0;  // No other term ever gets it, so it can stand for the term in a key.
  Role role{};
  std::int32_t weight = 0;  // Of a preferred term; negative for anti-affinity.
  Symbol topology_key;
  PodSelector selector;
  mutable PodSet owners;

  Symbol exception_key = {};
  SymbolMap<const OwnedTerm*> exceptions = {};  // Their own selectors match nothing.
};

// Finds pods by label, and the terms that select a pod. Both go by namespace first, so that what an app's
// selectors cost does not grow with the other namespaces.
class PodIndex {
 public:
  explicit PodIndex(const PodTable& pods) : pods_(pods) {}

  void add(PodRecord& pod);
  void remove(PodRecord& pod);

  // The pods of a namespace that have a label. An empty `ns` stands for all namespaces, and an empty label
  // for all pods. The first call for a key reads those pods. Either attach a counter to the set or pass it
  // to release(), which frees it if it is empty.
  PodSet& with_label(const Symbol& ns, const Symbol& key, const Symbol& value);
  void release(PodSet& set);

  template <class Visit>
  void for_each_term_selecting(const Pod& pod, const model::ObjectStore& objects, Visit visit) const {
    if (terms_.empty()) return;
    const auto try_term = [&](const OwnedTerm* term) {
      if (term->selector.matches(pod, objects)) visit(*term);
    };
    terms_by_namespace_.for_each_candidate(pod.ns, pod.labels, try_term);
    terms_with_namespace_selector_.for_each_candidate({}, pod.labels, try_term);
  }

  // Prepared rules point at terms, so a term that has lost its last owner stays until sweep(). That may be
  // called only when an epoch ends.
  bool has_many_ownerless_terms() const { return ownerless_terms_ > 1024 + terms_.size() / 2; }
  void sweep();

 private:
  using Buckets = SymbolMap<std::unique_ptr<LabelBucket>>;  // By label value.
  // The pods of one namespace, or of all, under the label keys that have been asked for.
  struct Group {
    Symbol ns;
    std::vector<PodRecord*> pods;  // Not kept for all namespaces.
    SymbolMap<Buckets> by_key;
    std::size_t bucket_count = 0;
    bool indexes_every_key = false;
  };

  // What the pods of one namespace own that share one Affinity, as replicas do.
  struct SharedTerms {
    std::shared_ptr<const model::Affinity> affinity;  // Held, so that no other gets its address.
    absl::InlinedVector<PodSet*, 2> owners;
  };

  Group& group_of(const Symbol& ns);
  void drop_if_unused(Group& group);
  template <class Visit>
  void for_each_in(const Group& group, Visit visit) const;
  static void add_to_buckets(Group& group, PodRecord& pod);
  static PodSet& bucket(Group& group, Buckets& buckets, const Symbol& key, const Symbol& value);
  Buckets& index_key(Group& group, const Symbol& key);
  void own_terms(PodRecord& pod);
  void own(PodRecord& pod, const model::PodAffinityTerm& term, OwnedTerm::Role role, std::int32_t weight);
  // Makes the pod an owner of the term that `key_` names. `make` is called if there is none yet.
  template <class Make>
  OwnedTerm& join_owners(PodRecord& pod, Make make);
  void list(const OwnedTerm& term);

  const PodTable& pods_;
  Group all_;
  SymbolMap<std::unique_ptr<Group>> namespaces_;
  Group* last_group_ = &all_;

  KeyMap<std::unique_ptr<OwnedTerm>> terms_;
  SelectorIndex<const OwnedTerm*> terms_by_namespace_;
  SelectorIndex<const OwnedTerm*> terms_with_namespace_selector_;
  absl::flat_hash_map<std::pair<const model::Affinity*, Symbol>, SharedTerms> shared_terms_;
  std::size_t ownerless_terms_ = 0;
  std::uint64_t last_term_id_ = 0;
  KeyWriter key_;
};

// The list, with each name once.
std::vector<Symbol> distinct(std::vector<Symbol> names);

}  // namespace stowage::engine
