#include "plugins/node_resources/balances.h"

namespace stowage::plugins {

const std::uint8_t* NodeBalances::read(const engine::Cluster& cluster, const Demand& a, const Demand& b) {
  auto pair =
      std::ranges::find_if(pairs_, [&](const Pair& one) { return one.a == a.name && one.b == b.name; });
  if (pair == pairs_.end()) pair = pairs_.insert(pair, {a.name, b.name});
  std::vector<std::uint8_t>& balances = pair->balances;
  const auto measure = [&](const engine::NodeRecord& node) {
    balances[raw(node.index)] =
        static_cast<std::uint8_t>(balance_of_two(a.on(node.usage), 0, b.on(node.usage), 0));
  };
  if (const auto changed = pair->changed_nodes.advance(cluster, cluster.pods_journal())) {
    for (const engine::NodeIndex node : *changed) measure(cluster.node(node));
  } else {
    balances.resize(cluster.live().words() * engine::kWordBits);
    for (const engine::NodeRecord* node : cluster.nodes()) measure(*node);
  }
  return balances.data();
}

}  // namespace stowage::plugins
