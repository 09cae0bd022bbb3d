#pragma once

#include <vector>

#include "questions/asking.h"

namespace stowage::questions {

bool is_daemon_pod(const model::Pod& pod);
bool is_static_pod(const model::Pod& pod);

// The nodes that a question names or selects, in name order. Throws Error for a name or selector that finds
// none.
std::vector<model::Symbol> select_nodes(engine::Cluster& cluster, const WhatIfQuestion::Nodes& nodes);

// Takes nodes out of a replica, and remembers what became of their pods. It costs as much as they have
// pods.
class Outage {
 public:
  // These two do nothing for a node that is already deleted.
  void drain(ClusterReplica& replica, const model::Symbol& name);
  void remove(ClusterReplica& replica, const model::Symbol& name);

  std::vector<WhatIf::Blocker> blockers(const model::ObjectStore& objects) const;

  std::vector<engine::PodId> displaced;  // They wait now.
  std::vector<model::Symbol> origins;    // The node that each was on.
  std::vector<model::PodRef> lost;

 private:
  void vacate(ClusterReplica& replica, const engine::NodeRecord& node, bool evicts);

  std::vector<model::PodRef> evicted_;
};

// Whether this is a DaemonSet's pod for a node that is gone, which its controller would not make.
bool is_for_missing_node(const model::Pod& pod, const engine::Cluster& cluster);

}  // namespace stowage::questions
