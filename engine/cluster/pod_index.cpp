#include "engine/cluster/pod_index.h"

#include <algorithm>

#include "engine/cluster/pod_table.h"

namespace stowage::engine {
namespace {

// Indexing a label key takes a pass over all pods. After this many, the next pass indexes every other key.
constexpr std::size_t kKeysIndexedSingly = 16;

void join_set(PodRecord& pod, PodSet& set) {
  pod.sets.push_back({&set, static_cast<std::uint32_t>(set.pods.size())});
  set.pods.push_back(&pod);
}

void leave_set(const PodRecord::Membership& membership) {
  std::vector<PodRecord*>& pods = membership.set->pods;
  PodRecord* moved = pods.back();
  pods[membership.position] = moved;
  pods.pop_back();
  for (PodRecord::Membership& other : moved->sets) {
    if (other.set == membership.set && other.position == pods.size()) other.position = membership.position;
  }
}

}  // namespace

std::vector<Symbol> distinct_values(const model::Requirement& requirement) {
  std::vector<Symbol> values = requirement.values;
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

int OwnedTerm::copies_in(const PodRecord& pod) const {
  return static_cast<int>(std::count_if(pod.sets.begin(), pod.sets.end(),
                                        [&](const PodRecord::Membership& in) { return in.set == &owners; }));
}

void PodIndex::add(PodRecord& pod) {
  if (indexes_every_key_ || !by_label_.empty()) {
    for (const auto& [key, value] : pod.pod->labels) {
      const auto at = indexes_every_key_ ? by_label_.try_emplace(key).first : by_label_.find(key);
      if (at != by_label_.end()) join_set(pod, bucket(at->second, key, value));
    }
  }
  const model::Affinity* affinity = pod.pod->spec->affinity.get();
  if (affinity == nullptr) return;
  using Role = OwnedTerm::Role;
  for (const auto& term : affinity->pod.required) own(pod, term, Role::required_affinity, 0);
  for (const auto& term : affinity->pod_anti.required) own(pod, term, Role::required_anti_affinity, 0);
  for (const auto& term : affinity->pod.preferred) own(pod, term, Role::preferred, term.weight);
  for (const auto& term : affinity->pod_anti.preferred) own(pod, term, Role::preferred, -term.weight);
}

void PodIndex::remove(PodRecord& pod) {
  while (!pod.sets.empty()) {
    const PodRecord::Membership membership = pod.sets.back();
    pod.sets.pop_back();
    leave_set(membership);
    if (membership.set->label != nullptr) {
      release(*membership.set);
    } else if (membership.set->pods.empty()) {
      ++ownerless_terms_;
    }
  }
}

PodSet& PodIndex::with_label(const Symbol& key, const Symbol& value) {
  const auto at = by_label_.find(key);
  return bucket(at != by_label_.end() ? at->second : index_key(key), key, value);
}

void PodIndex::release(PodSet& set) {
  if (set.label == nullptr || !set.pods.empty() || !set.counters.empty()) return;
  const auto key = by_label_.find(set.label->key);
  key->second.erase(key->second.find(set.label->value));
  if (key->second.empty() && indexes_every_key_) by_label_.erase(key);
}

void PodIndex::sweep() {
  if (ownerless_terms_ == 0) return;
  absl::erase_if(terms_, [](const auto& entry) { return entry.second->owners.pods.empty(); });
  ownerless_terms_ = 0;
  terms_by_label_.clear();
  terms_without_label_.clear();
  for (const auto& [key, term] : terms_) list(*term);
}

PodSet& PodIndex::bucket(Buckets& buckets, const Symbol& key, const Symbol& value) {
  std::unique_ptr<Bucket>& entry = buckets[value];
  if (!entry) {
    entry = std::make_unique<Bucket>(Bucket{{key, value}, {}});
    entry->set.label = &entry->label;
  }
  return entry->set;
}

PodIndex::Buckets& PodIndex::index_key(const Symbol& key) {
  if (indexes_every_key_) return by_label_[key];
  if (by_label_.size() < kKeysIndexedSingly) {
    Buckets& buckets = by_label_[key];
    PodSet* last = nullptr;  // Replicas are neighbours, so the last set is often the right one.
    pods_.for_each([&](PodRecord& pod) {
      const Symbol* value = model::find(pod.pod->labels, key);
      if (value == nullptr) return;
      if (last == nullptr || last->label->value != *value) last = &bucket(buckets, key, *value);
      join_set(pod, *last);
    });
    return buckets;
  }
  SymbolMap<Buckets> others;
  pods_.for_each([&](PodRecord& pod) {
    for (const model::Label& label : pod.pod->labels) {
      if (!by_label_.contains(label.key)) join_set(pod, bucket(others[label.key], label.key, label.value));
    }
  });
  by_label_.merge(others);
  indexes_every_key_ = true;
  return by_label_[key];
}

void PodIndex::own(PodRecord& pod, const model::PodAffinityTerm& term, OwnedTerm::Role role,
                   std::int32_t weight) {
  if (!term.label_selector) return;
  key_.clear();
  // A term that names its namespaces is the same in every namespace, and its owners share one counter.
  const bool means_own_namespace = term.namespaces.empty() && !term.namespace_selector;
  key_.write(role, term, weight, means_own_namespace ? pod.pod->ns : Symbol());
  auto at = terms_.find(key_.bytes());
  if (at == terms_.end()) {
    auto owned = std::make_unique<OwnedTerm>(
        OwnedTerm{++last_term_id_, role, weight, term.topology_key, PodSelector::of(term, pod.pod->ns), {}});
    list(*owned);
    at = terms_.emplace(key_.bytes(), std::move(owned)).first;
  } else if (at->second->owners.pods.empty()) {
    --ownerless_terms_;
  }
  join_set(pod, at->second->owners);
}

// Files the term under the values of one of its In requirements, where a pod with such a label finds it.
// It takes the requirement under which the fewest other terms are filed.
void PodIndex::list(const OwnedTerm& term) {
  const model::Requirement* best = nullptr;
  std::size_t fewest = 0;
  for (const model::Requirement& requirement : term.selector.labels->requirements) {
    if (requirement.op != model::Operator::In) continue;
    std::size_t others = 0;
    if (const auto key = terms_by_label_.find(requirement.key); key != terms_by_label_.end()) {
      for (const Symbol& value : requirement.values) {
        if (const auto at = key->second.find(value); at != key->second.end()) others += at->second.size();
      }
    }
    if (best == nullptr || others < fewest) {
      best = &requirement;
      fewest = others;
    }
  }
  if (best == nullptr) {
    terms_without_label_.push_back(&term);
    return;
  }
  for (const Symbol& value : distinct_values(*best)) terms_by_label_[best->key][value].push_back(&term);
}

}  // namespace stowage::engine
