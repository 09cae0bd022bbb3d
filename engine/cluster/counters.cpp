#include "engine/cluster/counters.h"

#include <algorithm>

#include "engine/cluster/cluster.h"
#include "engine/cluster/prefetch_list.h"

namespace stowage::engine {
namespace {

std::uintptr_t address_of(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

// The namespaces that a counted pod can be in, or else the one empty name that stands for all.
std::vector<Symbol> namespaces_to_follow(const Counted& counted) {
  for (const PodSelector& selector : counted.selectors) {
    if (!selector.namespace_selector && std::ranges::none_of(selector.namespaces, &Symbol::empty))
      return distinct(selector.namespaces);
  }
  return std::vector<Symbol>(1);
}

// The selector's other requirements as labels, if each asks for one label that a pod came with.
std::optional<absl::InlinedVector<model::Label, 2>> labels_besides(const LabelSelector& selector,
                                                                   const model::Requirement* followed,
                                                                   const Cluster& cluster) {
  absl::InlinedVector<model::Label, 2> labels;
  for (const model::Requirement& requirement : selector.requirements) {
    if (&requirement == followed) continue;
    if (requirement.op != model::Operator::In || requirement.values.size() != 1 ||
        (cluster.kubernetes().copies_topology_labels_to_pods && is_copied_topology_label(requirement.key)))
      return std::nullopt;
    labels.push_back({requirement.key, requirement.values[0]});
  }
  return labels;
}

bool is_on_live_node(const PodRecord& pod) { return pod.node != nullptr && pod.node->live; }

}  // namespace

Scope::Scope(const Cluster& cluster, const Topology& topology, const Inclusion& inclusion)
    : topology_(topology),
      keys_(inclusion.keys),
      included_(cluster.nodes().size()),
      included_by_domain_(topology.domain_count()) {
  if (inclusion.affinity_of != nullptr) affinity_.emplace(*inclusion.affinity_of);
  if (inclusion.tolerations_of != nullptr) tolerations_ = inclusion.tolerations_of->tolerations;
  const bool admits_all = !affinity_ && !tolerations_ && keys_.empty();
  cluster.live().for_each([&](NodeIndex node) {
    const Domain domain = topology.domain_of(node);
    if (domain == kNoDomain || (!admits_all && !admits(cluster.node(node)))) return;
    included_.insert(node);
    if (included_by_domain_[domain]++ == 0) ++present_;
  });
}

bool Scope::admits(NodeIndex index, const Node& node) const {
  return topology_.domain_of(index) != kNoDomain && (!affinity_ || affinity_->matches(node)) &&
         (!tolerations_ || model::tolerates_hard_taints(*tolerations_, node.taints)) &&
         std::all_of(keys_.begin(), keys_.end(),
                     [&](const Symbol& key) { return model::find(node.labels, key) != nullptr; });
}

void Scope::add(const NodeRecord& record) {
  if (!admits(record)) return;
  included_.insert(record.index);
  if (included_by_domain_[topology_.domain_of(record.index)]++ == 0) ++present_;
}

void Scope::remove(const NodeRecord& record) {
  if (!includes(record.index)) return;
  included_.erase(record.index);
  if (--included_by_domain_[topology_.domain_of(record.index)] == 0) --present_;
}

bool Scope::is_current(const Cluster& cluster) const {
  return present_ == topology_.domains_among(included_) &&
         std::all_of(cluster.nodes().begin(), cluster.nodes().end(), [&](const NodeRecord* record) {
           return includes(record->index) == (record->live && admits(*record));
         });
}

std::int32_t Counter::minimum(Domain except) const {
  std::size_t empty = scope_.present_domains() - sums_.occupied_domains();
  if (except != kNoDomain && sums_.of(except) == 0) --empty;
  return empty > 0 ? 0 : sums_.least_occupied(except);
}

int Counter::shift_in(const NodeView& node) const {
  if (!node.is_private() || !scope_.includes(node.index())) return 0;
  int shift = 0;
  for (const PodRecord* pod : node.added) shift += copies_of(*pod);
  for (const PodRecord* pod : node.removed) shift -= copies_of(*pod);
  return shift;
}

bool Counter::may_select_pod_below(std::int32_t priority) const {
  constexpr std::size_t kMostPodsRead = 256;
  const auto is_selected = [&](const PodRecord* pod) {
    return pod->node != nullptr && pod->priority < priority &&
           std::ranges::all_of(counted_.selectors,
                               [&](const PodSelector& one) { return one.matches(*pod, objects_); });
  };
  return std::ranges::any_of(sets_, [&](const PodSet* set) {
    return set->pods.size() > kMostPodsRead || std::ranges::any_of(set->pods, is_selected);
  });
}

void Counter::list_memory(PrefetchList& prefetch_list) const {
  prefetch_list.add_up_to(*this, counted_);
  sums_.list_memory(prefetch_list);
  if (sets_.size() == 1) prefetch_list.add(sets_[0]->counters);
}

int Counter::copies_of(const PodRecord& pod) const {
  if (owners_of_ != nullptr) return owners_of_->copies_in(pod);
  if (!counted_.terminating && pod.pod->terminating) return 0;
  for (const PodSelector& selector : counted_.selectors) {
    if (!selector.matches(pod, objects_)) return 0;
  }
  return 1;
}

void Counter::follow(const PodRecord& pod, int delta) {
  const NodeIndex node = pod.node->index;
  if (!scope_.includes(node)) return;
  if (further_labels_) {
    if (!counted_.terminating && pod.pod->terminating) return;
    for (const model::Label& label : *further_labels_) {
      const Symbol* value = model::find(pod.pod->labels, label.key);
      if (value == nullptr || *value != label.value) return;
    }
  } else if (copies_of(pod) == 0) {
    return;
  }
  ++version_;
  if (sums_.total() == 0 || sums_.total() + delta == 0) ++emptiness_version_;
  sums_.add(scope_.topology().domain_of(node), delta);
}

const Topology& Counters::topology(const Symbol& key, Topology::Form form) {
  if (form != Topology::Form::plain) {
    const Topology& plain = topology(key);
    if (form == Topology::Form::each_node ? plain.is_unique() : plain.is_complete()) return plain;
  }
  key_.clear();
  key_.write(key, form);
  std::unique_ptr<Topology>& entry = topologies_[key_.bytes()];
  if (!entry) entry = std::make_unique<Topology>(cluster_.nodes(), key, form);
  return *entry;
}

const Scope& Counters::scope(const Topology& topology, const Inclusion& inclusion) {
  key_.clear();
  key_.write(address_of(&topology), inclusion.keys, inclusion.affinity_of != nullptr,
             inclusion.tolerations_of != nullptr);
  if (const model::PodSpec* spec = inclusion.affinity_of) {
    key_.write(spec->node_selector, spec->affinity != nullptr);
    if (spec->affinity) key_.write(spec->affinity->node.required);
  }
  if (inclusion.tolerations_of != nullptr) key_.write(inclusion.tolerations_of->tolerations);
  std::unique_ptr<Scope>& entry = scopes_[key_.bytes()];
  if (!entry) entry = std::make_unique<Scope>(cluster_, topology, inclusion);
  return *entry;
}

const Counter& Counters::counter(const Scope& scope, Counted counted) {
  key_.clear();
  key_.write(address_of(&scope), counted.terminating);
  for (const PodSelector& selector : counted.selectors) selector.write(key_);
  std::unique_ptr<Counter>& entry = counters_[key_.bytes()];
  if (entry) return *entry;

  entry = std::make_unique<Counter>(scope, cluster_.objects());
  Counter& counter = *entry;
  counter.counted_ = std::move(counted);
  for (const PodSelector& selector : counter.counted_.selectors) {
    if (!selector.labels) return counter;
    reads_namespace_labels_ |= selector.namespace_selector.has_value();
  }
  const std::vector<Symbol> namespaces = namespaces_to_follow(counter.counted_);
  const model::Requirement* requirement = narrowest_requirement(counter.counted_, namespaces);
  if (counter.counted_.selectors.size() == 1 && (namespaces.size() != 1 || !namespaces[0].empty()))
    counter.further_labels_ = labels_besides(*counter.counted_.selectors[0].labels, requirement, cluster_);
  for (const Symbol& ns : namespaces) {
    if (requirement == nullptr) {
      attach(counter, index_.with_label(ns, {}, {}));
      continue;
    }
    for (const Symbol& value : distinct(requirement->values))
      attach(counter, index_.with_label(ns, requirement->key, value));
  }
  return counter;
}

const Counter& Counters::counter_of_owners(const OwnedTerm& term) {
  const Scope& everywhere = scope(topology(term.topology_key));
  key_.clear();
  key_.write(term.id);
  std::unique_ptr<Counter>& entry = counters_[key_.bytes()];
  if (!entry) {
    entry = std::make_unique<Counter>(everywhere, cluster_.objects());
    entry->owners_of_ = &term;
    entry->further_labels_.emplace();
    attach(*entry, term.owners);
  }
  return *entry;
}

// An In requirement that few pods meet, or else the one that the fewest do. A counter follows only those.
const model::Requirement* Counters::narrowest_requirement(const Counted& counted,
                                                          std::span<const Symbol> namespaces) {
  constexpr std::size_t kFewPods = 32;  // Testing these is quicker than indexing another key.
  const model::Requirement* narrowest = nullptr;
  std::size_t fewest = 0;
  for (const PodSelector& selector : counted.selectors) {
    for (const model::Requirement& requirement : selector.labels->requirements) {
      if (requirement.op != model::Operator::In || requirement.key.empty()) continue;
      // The index holds only the labels that a pod came with.
      if (cluster_.kubernetes().copies_topology_labels_to_pods && is_copied_topology_label(requirement.key))
        continue;
      std::size_t pods = 0;
      for (const Symbol& ns : namespaces) {
        for (const Symbol& value : requirement.values) {
          PodSet& set = index_.with_label(ns, requirement.key, value);
          pods += set.pods.size();
          index_.release(set);
        }
      }
      if (pods <= kFewPods) return &requirement;
      if (narrowest == nullptr || pods < fewest) {
        narrowest = &requirement;
        fewest = pods;
      }
    }
  }
  return narrowest;
}

void Counters::attach(Counter& counter, PodSet& set) {
  set.counters.push_back(&counter);
  counter.sets_.push_back(&set);
  parallel::pipeline(
      set.pods.size(), 32, [&](std::size_t i) { parallel::prefetch_line(set.pods[i]); },
      [&](std::size_t i) {
        if (is_on_live_node(*set.pods[i])) counter.follow(*set.pods[i], 1);
      });
}

void Counters::prefetch_counters_of(std::span<const PodRecord* const> pods) {
  const auto for_each_set = [&](auto visit) {
    for (const PodRecord* pod : pods) {
      for (const PodRecord::Membership& membership : pod->sets) visit(*membership.set);
    }
  };
  for (const PodRecord* pod : pods) parallel::prefetch_line(pod);
  for (const PodRecord* pod : pods) {
    parallel::prefetch_bytes(pod->pod.get(), offsetof(model::Object, created));
    parallel::prefetch_line(pod->sets.data());
  }
  for_each_set([](const PodSet& set) { parallel::prefetch(set); });
  for (const PodRecord* pod : pods) parallel::prefetch_items(pod->pod->labels);
  for_each_set([](const PodSet& set) {
    for (const Counter* counter : set.counters) parallel::prefetch(*counter);
  });
  for_each_set([](const PodSet& set) {
    for (const Counter* counter : set.counters) counter->sums_.prefetch();
  });
}

void Counters::add_node(const NodeRecord& record) {
  for (const auto& [key, scope] : scopes_) scope->add(record);
  if (!counters_.empty()) prefetch_counters_of(record.pods);
  for (const PodRecord* pod : record.pods) follow(*pod, 1);
}

void Counters::remove_node(const NodeRecord& record) {
  if (!counters_.empty()) prefetch_counters_of(record.pods);
  for (const PodRecord* pod : record.pods) follow(*pod, -1);
  for (const auto& [key, scope] : scopes_) scope->remove(record);
}

bool Counters::is_indifferent_to(NodeIndex index, const Node& next) const {
  return std::ranges::all_of(scopes_, [&](const auto& entry) {
    return entry.second->includes(index) == entry.second->admits(index, next);
  });
}

bool Counters::replace_node(NodeIndex index, const Node* next) {
  for (const auto& [key, topology] : topologies_) {
    const Domain before = topology->domain_of(index);
    if (!topology->replace(index, next)) return false;
    // Only the sums of the other topologies list nodes that share a domain.
    if (topology->is_coarse() || topology->is_unique() || topology->domain_of(index) == before) continue;
    for (const auto& [counter_key, counter] : counters_) {
      if (&counter->sums_.topology() == topology.get()) counter->sums_.follow_domain_of(index);
    }
  }
  return true;
}

void Counters::clear() {
  for (const auto& [key, counter] : counters_) {
    for (PodSet* set : counter->sets_) {
      set->counters.pop_back();  // Every counter is leaving the set, so it does not matter which goes now.
      index_.release(*set);
    }
  }
  counters_.clear();

  scopes_.clear();
  topologies_.clear();
  reads_namespace_labels_ = false;
}

void Counters::self_check(std::vector<std::string>& differences) const {
  for (const auto& [key, scope] : scopes_) {
    if (!scope->is_current(cluster_)) differences.emplace_back("a set of included nodes is out of date");
  }
  for (const auto& [key, counter] : counters_) {
    const Topology& topology = counter->scope().topology();
    std::vector<std::int32_t> sums(topology.domain_count());
    for (const NodeRecord* record : cluster_.nodes()) {
      if (!counter->scope().includes(record->index)) continue;
      for (const PodRecord* pod : record->pods)
        sums[topology.domain_of(record->index)] += counter->copies_of(*pod);
    }
    NodeSet vacant = cluster_.live();
    counter->sums().keep_at_most(0, vacant);
    std::int64_t total = 0;
    for (Domain domain = 0; domain < sums.size(); ++domain) {
      total += sums[domain];
      for (const NodeIndex node : topology.nodes_in(domain)) {
        if (sums[domain] != counter->sums().of(domain) ||
            (cluster_.node(node).live && vacant.contains(node) != (sums[domain] == 0))) {
          differences.push_back("a counter is wrong in the domain of node " + cluster_.node(node).name.str());
        }
      }
    }
    if (total != counter->sums().total()) differences.emplace_back("a counter's total is wrong");
  }
}

}  // namespace stowage::engine
