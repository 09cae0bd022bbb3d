#include "engine/framework/filter.h"

#include "engine/cluster/cohorts.h"

namespace stowage::engine {

void Filter::narrow(const Cluster& cluster, NodeSet& nodes) const {
  nodes.for_each([&](NodeIndex node) {
    if (!check(NodeView(cluster.node(node))).passed()) nodes.erase(node);
  });
}

void Filter::split_rejected(Cluster& /*cluster*/, const parallel::Workers& /*workers*/,
                            Cohorts& rejected) const {
  rejected.isolate_all();
}

}  // namespace stowage::engine
