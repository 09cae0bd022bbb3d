// An autoscaler's loop: which nodes can go, with all their pods finding room on the others?

#include <stowage/cluster.h>

#include <iostream>
#include <string>

namespace {

// Six nodes that are each a third full. A real autoscaler would put() what its watches deliver.
void fill(stowage::Cluster& cluster) {
  for (int i = 1; i <= 6; ++i) {
    const std::string node = "node-" + std::to_string(i);
    cluster.put(stowage::Node{.name = node,
                              .labels = {{"disk", i == 2 ? "ssd" : "hdd"}},
                              .allocatable = {{"cpu", "6"}, {"memory", "24Gi"}}});
    cluster.put(stowage::Pod{.ns = "shop",
                             .name = "web-" + std::to_string(i),
                             .requests = {{"cpu", "2"}, {"memory", "4Gi"}},
                             .node_name = node});
  }
  cluster.put(stowage::Pod{.ns = "shop",
                           .name = "db",
                           .requests = {{"cpu", "1"}, {"memory", "8Gi"}},
                           .node_name = "node-2",
                           .node_selector = {{"disk", "ssd"}}});
}

// Each node that goes changes the answer for the next, so removals add up in one transaction.
void scale_down(stowage::Cluster& cluster) {
  stowage::Transaction plan = cluster.begin();
  for (const std::string& node : plan.nodes()) {
    const auto before = plan.savepoint();
    const stowage::Batch displaced = plan.displace(node);
    plan.remove("Node", "", node);
    const stowage::Placements moves = plan.place(displaced, {.preemption = stowage::Preemption::report});

    std::cout << node << (moves.all_placed() ? " can go\n" : " must stay\n");
    for (const stowage::Placement& move : moves) {
      if (moves.all_placed()) {
        std::cout << "  " << move.pod.str() << " moves to " << move.node << '\n';
      } else if (move.status != stowage::Status::placed) {
        std::cout << "  " << move.pod.str() << ": " << move.message << '\n';
      }
    }
    if (!moves.all_placed()) plan.rollback_to(before);
  }
  plan.commit();
}

}  // namespace

int main() {
  try {
    stowage::Cluster cluster;
    fill(cluster);
    scale_down(cluster);
    std::cout << cluster.node_count() << " nodes are enough\n";
  } catch (const stowage::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
