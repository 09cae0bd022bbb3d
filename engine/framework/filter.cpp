#include "engine/framework/filter.h"

namespace stowage::engine {

void Filter::narrow(const Cluster& cluster, NodeSet& nodes) const {
  nodes.for_each([&](NodeIndex node) {
    if (!check(NodeView(cluster.node(node))).passed()) nodes.erase(node);
  });
}

}  // namespace stowage::engine
