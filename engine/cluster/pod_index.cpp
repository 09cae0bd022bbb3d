#include "engine/cluster/pod_index.h"

#include <algorithm>

#include "engine/cluster/pod_table.h"

namespace stowage::engine {
namespace {

// Indexing a label key takes a pass over a group's pods. After this many, the next pass indexes every other
// key.
constexpr std::size_t kKeysIndexedSingly = 16;

// The pod's labels, and the empty one that stands for every pod.
template <class Visit>
void for_each_label(const Pod& pod, Visit visit) {
  for (const model::Label& label : pod.labels) {
    if (!label.key.empty()) visit(label);
  }
  visit(model::Label{});
}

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

std::vector<Symbol> distinct(std::vector<Symbol> names) {
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

int OwnedTerm::copies_in(const PodRecord& pod) const {
  return static_cast<int>(std::count_if(pod.sets.begin(), pod.sets.end(),
                                        [&](const PodRecord::Membership& in) { return in.set == &owners; }));
}

const OwnedTerm* OwnedTerm::exception_for(const Pod& pod) const {
  const Symbol* value = exceptions.empty() ? nullptr : model::find(pod.labels, exception_key);
  const auto at = value != nullptr ? exceptions.find(*value) : exceptions.end();
  return at != exceptions.end() ? at->second : nullptr;
}

void PodIndex::add(PodRecord& pod) {
  add_to_buckets(all_, pod);
  if (Group& group = group_of(pod.pod->ns); &group != &all_) {
    pod.position_in_namespace = static_cast<std::uint32_t>(group.pods.size());
    group.pods.push_back(&pod);
    add_to_buckets(group, pod);
  }
  const model::Affinity* affinity = pod.pod->spec->affinity.get();
  if (affinity != nullptr &&
      (affinity->pod != model::PodAffinity{} || affinity->pod_anti != model::PodAffinity{}))
    own_terms(pod);
}

void PodIndex::own_terms(PodRecord& pod) {
  const std::shared_ptr<const model::Affinity>& affinity = pod.pod->spec->affinity;
  if (shared_terms_.size() > 1024 + 4 * terms_.size()) shared_terms_.clear();
  SharedTerms& shared = shared_terms_[std::pair(affinity.get(), pod.pod->ns)];
  if (shared.affinity) {
    for (PodSet* owners : shared.owners) {
      if (owners->pods.empty()) --ownerless_terms_;
      join_set(pod, *owners);
    }
    return;
  }
  const std::size_t first = pod.sets.size();
  using Role = OwnedTerm::Role;
  for (const auto& term : affinity->pod.required) own(pod, term, Role::required_affinity, 0);
  for (const auto& term : affinity->pod_anti.required) own(pod, term, Role::required_anti_affinity, 0);
  for (const auto& term : affinity->pod.preferred) own(pod, term, Role::preferred, term.weight);
  for (const auto& term : affinity->pod_anti.preferred) own(pod, term, Role::preferred, -term.weight);
  for (std::size_t i = first; i < pod.sets.size(); ++i) shared.owners.push_back(pod.sets[i].set);
  shared.affinity = affinity;
}

void PodIndex::remove(PodRecord& pod) {
  while (!pod.sets.empty()) {
    const PodRecord::Membership membership = pod.sets.back();
    pod.sets.pop_back();
    leave_set(membership);
    if (membership.set->bucket != nullptr) {
      release(*membership.set);
    } else if (membership.set->pods.empty()) {
      ++ownerless_terms_;
    }
  }
  if (Group& group = group_of(pod.pod->ns); &group != &all_) {
    group.pods.back()->position_in_namespace = pod.position_in_namespace;
    group.pods[pod.position_in_namespace] = group.pods.back();
    group.pods.pop_back();
    drop_if_unused(group);
  }
}

PodSet& PodIndex::with_label(const Symbol& ns, const Symbol& key, const Symbol& value) {
  Group& group = group_of(ns);
  const auto at = group.by_key.find(key);
  return bucket(group, at != group.by_key.end() ? at->second : index_key(group, key), key, value);
}

void PodIndex::release(PodSet& set) {
  if (set.bucket == nullptr || !set.pods.empty() || !set.counters.empty()) return;
  Group& group = group_of(set.bucket->ns);
  const auto key = group.by_key.find(set.bucket->label.key);
  key->second.erase(key->second.find(set.bucket->label.value));
  if (key->second.empty() && group.indexes_every_key) group.by_key.erase(key);
  --group.bucket_count;
  drop_if_unused(group);
}

void PodIndex::sweep() {
  if (ownerless_terms_ == 0) return;
  shared_terms_.clear();
  const auto is_ownerless = [](const auto& entry) { return entry.second->owners.pods.empty(); };
  for (const auto& [key, term] : terms_) absl::erase_if(term->exceptions, is_ownerless);
  absl::erase_if(terms_, is_ownerless);
  ownerless_terms_ = 0;
  terms_by_namespace_ = {};
  terms_with_namespace_selector_ = {};
  for (const auto& [key, term] : terms_) list(*term);
}

// Pods mostly come a namespace at a time, so the last group is often the right one.
PodIndex::Group& PodIndex::group_of(const Symbol& ns) {
  if (last_group_->ns == ns) return *last_group_;
  if (ns.empty()) return all_;
  std::unique_ptr<Group>& group = namespaces_[ns];
  if (!group) group = std::make_unique<Group>(Group{.ns = ns});
  return *(last_group_ = group.get());
}

void PodIndex::drop_if_unused(Group& group) {
  if (&group == &all_ || !group.pods.empty() || group.bucket_count > 0) return;
  last_group_ = &all_;
  namespaces_.erase(namespaces_.find(group.ns));
}

template <class Visit>
void PodIndex::for_each_in(const Group& group, Visit visit) const {
  if (&group == &all_) return pods_.for_each(visit);
  const std::vector<PodRecord*>& pods = group.pods;
  parallel::pipeline(
      pods.size(), 8, [&](std::size_t i) { parallel::prefetch_line(pods[i]); },
      [&](std::size_t i) { parallel::prefetch(pods[i]->pod->labels); },
      [&](std::size_t i) { parallel::prefetch_items(pods[i]->pod->labels); },
      [&](std::size_t i) { visit(*pods[i]); });
}

void PodIndex::add_to_buckets(Group& group, PodRecord& pod) {
  if (!group.indexes_every_key && group.by_key.empty()) return;
  for_each_label(*pod.pod, [&](const model::Label& label) {
    const auto at =
        group.indexes_every_key ? group.by_key.try_emplace(label.key).first : group.by_key.find(label.key);
    if (at != group.by_key.end()) join_set(pod, bucket(group, at->second, label.key, label.value));
  });
}

PodSet& PodIndex::bucket(Group& group, Buckets& buckets, const Symbol& key, const Symbol& value) {
  std::unique_ptr<LabelBucket>& entry = buckets[value];
  if (!entry) {
    entry = std::make_unique<LabelBucket>(LabelBucket{.ns = group.ns, .label = {key, value}});
    entry->set.bucket = entry.get();
    ++group.bucket_count;
  }
  return entry->set;
}

PodIndex::Buckets& PodIndex::index_key(Group& group, const Symbol& key) {
  if (group.indexes_every_key) return group.by_key[key];
  if (group.by_key.size() < kKeysIndexedSingly) {
    Buckets& buckets = group.by_key[key];
    PodSet* last = nullptr;  // Replicas are neighbours, so the last set is often the right one.
    for_each_in(group, [&](PodRecord& pod) {
      const Symbol* value = key.empty() ? &key : model::find(pod.pod->labels, key);
      if (value == nullptr) return;
      if (last == nullptr || last->bucket->label.value != *value) last = &bucket(group, buckets, key, *value);
      join_set(pod, *last);
    });
    return buckets;
  }
  SymbolMap<Buckets> others;
  for_each_in(group, [&](PodRecord& pod) {
    for_each_label(*pod.pod, [&](const model::Label& label) {
      if (!group.by_key.contains(label.key))
        join_set(pod, bucket(group, others[label.key], label.key, label.value));
    });
  });
  group.by_key.merge(others);
  group.indexes_every_key = true;
  return group.by_key[key];
}

template <class Make>
OwnedTerm& PodIndex::join_owners(PodRecord& pod, Make make) {
  auto at = terms_.find(key_.bytes());
  if (at == terms_.end()) {
    auto owned = std::make_unique<OwnedTerm>(make());
    owned->id = ++last_term_id_;
    list(*owned);
    at = terms_.emplace(key_.bytes(), std::move(owned)).first;
  } else if (at->second->owners.pods.empty()) {
    --ownerless_terms_;
  }
  join_set(pod, at->second->owners);
  return *at->second;
}

void PodIndex::own(PodRecord& pod, const model::PodAffinityTerm& term, OwnedTerm::Role role,
                   std::int32_t weight) {
  if (!term.label_selector) return;
  const auto join = [&](const model::PodAffinityTerm& shared, const Symbol& exception_key) -> OwnedTerm& {
    // A term that names its namespaces is the same in every namespace, and its owners share one counter.
    const bool means_own_namespace = term.namespaces.empty() && !term.namespace_selector;
    key_.clear();
    key_.write(false, role, shared, weight, means_own_namespace ? pod.pod->ns : Symbol(), exception_key);
    return join_owners(pod, [&] {
      return OwnedTerm{0,  role,         weight, term.topology_key, PodSelector::of(shared, pod.pod->ns),
                       {}, exception_key};
    });
  };
  const model::Requirement* exception =
      role == OwnedTerm::Role::required_anti_affinity ? sole_exception(*term.label_selector) : nullptr;
  if (exception == nullptr) {
    join(term, {});
    return;
  }
  model::PodAffinityTerm wider = term;
  std::erase(wider.label_selector->requirements, *exception);
  OwnedTerm& shared = join(wider, exception->key);
  key_.clear();
  key_.write(true, shared.id, exception->values[0]);
  shared.exceptions[exception->values[0]] =
      &join_owners(pod, [&] { return OwnedTerm{.role = role, .topology_key = term.topology_key}; });
}

void PodIndex::list(const OwnedTerm& term) {
  const PodSelector& selector = term.selector;
  if (!selector.labels) return;
  if (selector.namespace_selector) return terms_with_namespace_selector_.add({}, *selector.labels, &term);
  if (selector.namespaces.size() == 1)
    return terms_by_namespace_.add(selector.namespaces[0], *selector.labels, &term);
  for (const Symbol& ns : distinct(selector.namespaces)) terms_by_namespace_.add(ns, *selector.labels, &term);
}

}  // namespace stowage::engine
