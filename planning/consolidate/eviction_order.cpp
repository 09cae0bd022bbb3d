#include "planning/consolidate/eviction_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace stowage::planning {
namespace {

using PodNumbers = std::vector<Layout::PodNumber>;

// One attempt to make all the moves of a packing.
class Rehearsal {
 public:
  Rehearsal(Layout& layout, Packing& packing) : layout_(layout), packing_(packing), open_(layout.live) {
    for (const NodeIndex node : packing.leaving) open_.erase(node);
  }

  // Returns the pods that cannot leave a node that goes.
  PodNumbers run() {
    PodNumbers leavers = visit_targets();
    // Some of those may wait for a replica that was on a later node.
    move_to_targets(leavers);
    for (std::size_t before = 0; std::exchange(before, leavers.size()) != leavers.size();)
      std::erase_if(leavers, [this](Layout::PodNumber pod) { return settle_anywhere(pod); });

    for (const Layout::PodNumber pod : order) layout_.lift(pod);
    for (const Layout::PodNumber pod : order) {
      layout_.lift(pod);
      layout_.probe().put(layout_.pods[pod].home);
    }
    return leavers;
  }

  PodNumbers order;

 private:
  struct Target {
    PodNumbers residents;  // These two come to it: from nodes that stay, and from nodes that go.
    PodNumbers leavers;
    std::size_t departures = 0;  // Of its own pods, those that have yet to leave.
  };

  // Each visit to a node is three steps of the plan. One is enough for a node whose own pods have left, and
  // such nodes come first. When there is none, a node takes only its residents, which always have room.
  // Returns the pods that did not fit in their turn.
  PodNumbers visit_targets() {
    std::vector<Target> targets(layout_.nodes.size());
    for (Layout::PodNumber pod = 0; pod < layout_.pods.size(); ++pod) {
      const NodeIndex home = layout_.pods[pod].home;
      if (packing_.targets[pod] == home) continue;
      Target& target = targets[raw(packing_.targets[pod])];
      (open_.contains(home) ? target.residents : target.leavers).push_back(pod);
      ++targets[raw(home)].departures;
    }
    std::vector<NodeIndex> ready;
    std::vector<NodeIndex> waiting;
    open_.for_each(
        [&](NodeIndex node) { (targets[raw(node)].departures == 0 ? ready : waiting).push_back(node); });
    std::ranges::stable_sort(waiting, {},
                             [&](NodeIndex node) { return targets[raw(node)].residents.size(); });

    PodNumbers late;
    const auto move_all = [&](PodNumbers& pods) {
      for (const Layout::PodNumber pod : std::exchange(pods, {})) {
        if (!move_to_target(pod)) late.push_back(pod);
        const NodeIndex home = layout_.pods[pod].home;
        if (--targets[raw(home)].departures == 0 && open_.contains(home)) ready.push_back(home);
      }
    };
    while (!ready.empty() || !waiting.empty()) {
      std::vector<NodeIndex>& next = ready.empty() ? waiting : ready;
      Target& target = targets[raw(next.back())];
      next.pop_back();
      move_all(target.residents);
      if (target.departures == 0) move_all(target.leavers);
    }
    return late;
  }

  bool move_to_target(Layout::PodNumber pod) {
    layout_.probe().lift(layout_.pods[pod].id);
    return put_down(pod,
                    layout_.probe().fits(packing_.targets[pod]) ? packing_.targets[pod] : engine::kNoNode);
  }

  // Leaves those that never fit in `pods`.
  void move_to_targets(PodNumbers& pods) {
    std::ranges::stable_sort(pods, {}, [&](Layout::PodNumber pod) { return packing_.targets[pod]; });
    for (std::size_t before = 0; std::exchange(before, pods.size()) != pods.size();) {
      std::erase_if(pods, [this](Layout::PodNumber pod) { return move_to_target(pod); });
    }
  }

  bool settle_anywhere(Layout::PodNumber pod) {
    const Layout::Pod& one = layout_.pods[pod];
    if (open_.contains(one.home)) {
      packing_.targets[pod] = one.home;
      return true;
    }
    layout_.probe().lift(one.id);
    NodeIndex found = engine::kNoNode;
    open_.for_each_common(layout_.sets[one.eligible], [&](NodeIndex node) {
      if (found == engine::kNoNode && layout_.probe().fits(node)) found = node;
    });
    return put_down(pod, found);
  }

  // For the pod in hand. Without a node it goes back home.
  bool put_down(Layout::PodNumber pod, NodeIndex node) {
    layout_.probe().put(node != engine::kNoNode ? node : layout_.pods[pod].home);
    if (node == engine::kNoNode) return false;
    packing_.targets[pod] = node;
    order.push_back(pod);
    return true;
  }

  Layout& layout_;
  Packing& packing_;
  engine::NodeSet open_;
};

}  // namespace

std::vector<Layout::PodNumber> order_evictions(Layout& layout, Packing& packing) {
  for (;;) {
    if (packing.leaving.empty()) return {};
    Rehearsal rehearsal(layout, packing);
    const PodNumbers stuck = rehearsal.run();
    if (stuck.empty()) return std::move(rehearsal.order);
    for (const Layout::PodNumber pod : stuck) {
      const Layout::Pod& one = layout.pods[pod];
      layout.node(one.home).kept_by =
          fmt::format("the replacement of pod {} would get no node", one.running->full_name());
      keep_node(layout, one.home, packing);
    }
  }
}

void keep_node(const Layout& layout, NodeIndex node, Packing& packing) {
  std::erase(packing.leaving, node);
  for (const Layout::PodNumber pod : layout.node(node).pods) packing.targets[pod] = node;
}

}  // namespace stowage::planning
