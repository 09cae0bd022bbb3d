#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/cache/scheduler_state.h"
#include "engine/search/node_filter.h"

namespace stowage::engine {

// What the filters and extenders made of the nodes in one attempt.
struct FilterResult {
  struct Rejection {
    NodeIndex node;
    const Extender* extender;
    std::string reason;
    bool unresolvable;
  };

  const NodeSet* feasible = nullptr;
  std::size_t feasible_count = 0;
  std::size_t failed_count = 0;  // The nodes with a recorded failure.

  // True if every live node was filtered and no extender was asked: all but the feasible ones have then
  // failed a filter. Otherwise `failed` lists those that did.
  bool is_whole = true;
  std::vector<NodeIndex> failed;
  std::vector<Rejection> rejections;

  bool nominated_node_is_hopeless = false;  // It failed as unresolvable, so the pod may preempt again.
  bool from_extender = false;               // See NodeView::from_extender.
  SchedulerState::Lease<RankColumn> ranks;  // Unless the nodes were checked one by one.
};

// Finds the nodes that a pod fits on.
class Search {
 public:
  explicit Search(SchedulerState& state) : state_(state) {}

  // As kube-scheduler searches: the nominated node first, and with sampling, which moves the cursor.
  // `filtered` must be empty. The results that are written to it last until the next search.
  void run(const Plan& plan, const PodRecord& pod, FilterResult& filtered);
  // Every node that fits.
  FilterResult run_everywhere(const Plan& plan, const PodRecord& pod);

 private:
  bool try_nominated_node(const Plan& plan, const PodRecord& pod, FilterResult& filtered);
  void scan(const Plan& plan, const PodRecord& pod, bool sampled, FilterResult& filtered);
  bool may_meet_error(const Plan& plan);
  void filter_by_sets(const Plan& plan, const PodRecord& pod, FilterResult& filtered);
  void yield_to_nominees(const Plan& plan, const PodRecord& pod);
  // Upstream's findNodesThatPassFilters: tries the nodes of `list` from the cursor on, and stops at the first
  // that passes after `wanted` have.
  template <class Passes>
  void walk(std::span<const NodeIndex> list, std::size_t wanted, Passes passes, FilterResult& filtered);
  void ask_extenders(const Pod& pod, FilterResult& filtered);
  std::size_t nodes_to_find(const Profile& profile, std::size_t listed) const;
  std::span<const NodeIndex> scan_order();

  SchedulerState& state_;
  NodeSet narrowed_;
  NodeSet found_;
  std::vector<NodeIndex> scan_order_;
  std::optional<Version> scan_order_at_;
};

}  // namespace stowage::engine
