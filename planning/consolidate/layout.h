#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/probe.h"
#include "planning/amounts.h"
#include "planning/node_sets.h"
#include "planning/planner.h"

namespace stowage::planning {

using engine::NodeIndex;

// The pods that may move and the nodes that may go, on a copy of the cluster in which to try moves.
//
// In that copy each such pod is already what its controller would make in its place, and is on its old node.
class Layout {
 public:
  using PodNumber = std::uint32_t;  // A position in `pods`.

  struct Pod {
    Amounts requests;  // The larger of the running pod's and its replacement's.
    NodeIndex home;
    NodeSets::Id allowed = 0;  // The nodes on which a search tries it.
    // Those are all in the domains of its home, so its spread constraints hold wherever it goes among them.
    bool keeps_domains = false;
    engine::PodId id;

    engine::PodId running_id;  // In the cluster itself.
    model::PodRef running;
    Amounts least_requests;  // These two are for the bound, which no choice of ours may tighten.
    NodeSets::Id eligible = 0;
  };
  struct Node {
    model::Symbol name = {};  // Empty at an index that has no node.
    double price = 0;
    Amounts room = {};  // For the pods that may move.
    Amounts least_used = {};
    std::vector<PodNumber> pods = {};
    bool is_cordoned = false;
    std::string kept_by = {};        // Empty if it may go.
    bool is_kept_by_choice = false;  // Another plan might remove it.
  };

  Layout(const Planner& planner, const controllers::DisruptionStart& start, const std::string& free_resource,
         std::vector<std::string>& warnings);

  Node& node(NodeIndex index) { return nodes[raw(index)]; }
  const Node& node(NodeIndex index) const { return nodes[raw(index)]; }
  // Takes a pod in the probe's hand.
  bool lift(PodNumber pod);
  engine::Probe& probe() { return *probe_; }

  std::vector<Pod> pods;
  std::vector<Node> nodes;  // By index.
  engine::NodeSet live;
  NodeSets sets;

 private:
  void replace_pods(const Planner& planner, const controllers::DisruptionStart& start);
  void find_allowed_nodes();
  void keep_to_home_domains(Pod& pod, engine::NodeSet& allowed);
  void keep(NodeIndex index, const model::Pod& pod, const std::string& obstacle);

  ClusterReplica copy_;
  Dimensions dimensions_;
  std::optional<engine::Probe> probe_;
};

}  // namespace stowage::planning
