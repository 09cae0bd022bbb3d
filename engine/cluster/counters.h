#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cluster/domain_sums.h"
#include "engine/cluster/journal.h"
#include "engine/cluster/key_map.h"
#include "engine/cluster/pod_index.h"

namespace stowage::engine {

class Cluster;
class PrefetchList;

// Which nodes a spreading constraint counts on.
struct Inclusion {
  const model::PodSpec* affinity_of = nullptr;     // Only those that this pod's node affinity allows.
  const model::PodSpec* tolerations_of = nullptr;  // Only those whose taints it tolerates.
  std::vector<Symbol> keys;                        // Only those with all these labels.
};

// The nodes of one topology that an Inclusion admits. A domain is present if it has such a node, and then
// counts for spreading even while it holds no matching pod.
class Scope {
 public:
  Scope(const Cluster& cluster, const Topology& topology, const Inclusion& inclusion);

  const Topology& topology() const { return topology_; }
  // Only live nodes in a domain are included.
  bool includes(NodeIndex node) const { return included_.contains(node); }
  std::size_t present_domains() const { return present_; }

  void add(const NodeRecord& record);
  void remove(const NodeRecord& record);
  bool is_current(const Cluster& cluster) const;
  // Whether it would include that index, if this node were live there.
  bool admits(NodeIndex index, const Node& node) const;

 private:
  bool admits(const NodeRecord& record) const { return admits(record.index, *record.node); }

  const Topology& topology_;
  std::optional<model::RequiredNodeAffinity> affinity_;
  std::optional<std::vector<model::Toleration>> tolerations_;
  std::vector<Symbol> keys_;
  NodeSet included_;
  std::vector<std::uint32_t> included_by_domain_;
  std::size_t present_ = 0;
};

// Which pods a counter counts: those that every selector matches.
struct Counted {
  std::vector<PodSelector> selectors;
  bool terminating = true;  // Also pods that are being deleted.
};

// How many pods of one kind each domain of a scope holds. It is always current.
class Counter {
 public:
  Counter(const Scope& scope, const model::ObjectStore& objects)
      : scope_(scope), sums_(scope.topology()), objects_(objects) {}

  const Scope& scope() const { return scope_; }
  const DomainSums& sums() const { return sums_; }
  // Upstream's global minimum: the least sum among the present domains, other than `except`.
  std::int32_t minimum(Domain except = kNoDomain) const;
  // By how much the pods that a private view adds and removes change the sum of its node's domain.
  int shift_in(const NodeView& node) const;

  // False only if it selects no pod of lower priority, whether or not that pod is terminating.
  bool may_select_pod_below(std::int32_t priority) const;

  // Grows with every change of a sum.
  Version version() const { return version_; }
  // Grows when the total becomes 0 or stops being 0.
  Version emptiness_version() const { return emptiness_version_; }

  // Lists the memory that reading a sum and counting a new pod will touch.
  void list_memory(PrefetchList& prefetch_list) const;

 private:
  friend class Counters;

  int copies_of(const PodRecord& pod) const;
  void follow(const PodRecord& pod, int delta);

  // What an attempt reads comes first, up to `counted_`, so that list_memory() can list it as one run.
  const Scope& scope_;
  DomainSums sums_;
  Version version_ = 0;
  Version emptiness_version_ = 0;
  // If set, the selectors match just those pods of `sets_` that have these labels too.
  std::optional<absl::InlinedVector<model::Label, 2>> further_labels_;
  const OwnedTerm* owners_of_ = nullptr;  // If set, it counts this term's owners, and `counted_` is empty.
  Counted counted_;
  const model::ObjectStore& objects_;
  std::vector<PodSet*> sets_;
};

// Makes topologies, scopes and counters on first use, and keeps them current for the epoch.
class Counters {
 public:
  Counters(const Cluster& cluster, PodIndex& index) : cluster_(cluster), index_(index) {}

  const Topology& topology(const Symbol& key, Topology::Form form = Topology::Form::plain);
  const Scope& scope(const Topology& topology, const Inclusion& inclusion = {});
  const Counter& counter(const Scope& scope, Counted counted);
  const Counter& counter_of_owners(const OwnedTerm& term);

  // A pod has come to a live node (1), or is about to leave one (-1).
  void follow(const PodRecord& pod, int delta) {
    for (const PodRecord::Membership& membership : pod.sets) {
      for (Counter* counter : membership.set->counters) counter->follow(pod, delta);
    }
  }
  // Fetches what follow() reads for these pods, a level of pointers at a time so that the misses overlap.
  static void prefetch_counters_of(std::span<const PodRecord* const> pods);
  // A node has become live, or is about to stop. An edit is both.
  void add_node(const NodeRecord& record);
  void remove_node(const NodeRecord& record);
  // Whether no counter would notice if this took the place of a live node of equal labels.
  bool is_indifferent_to(NodeIndex index, const Node& next) const;
  // Topology::replace() for each topology, at an index that is not live. If it fails, only clear() may
  // follow.
  [[nodiscard]] bool replace_node(NodeIndex index, const Node* next);

  std::size_t size() const { return counters_.size() + scopes_.size(); }
  bool reads_namespace_labels() const { return reads_namespace_labels_; }
  void clear();
  // Counts afresh, and names each difference.
  void self_check(std::vector<std::string>& differences) const;

 private:
  const model::Requirement* narrowest_requirement(const Counted& counted, std::span<const Symbol> namespaces);
  static void attach(Counter& counter, PodSet& set);

  const Cluster& cluster_;

  PodIndex& index_;
  KeyMap<std::unique_ptr<Topology>> topologies_;
  KeyMap<std::unique_ptr<Scope>> scopes_;
  KeyMap<std::unique_ptr<Counter>> counters_;
  bool reads_namespace_labels_ = false;
  KeyWriter key_;
};

}  // namespace stowage::engine
