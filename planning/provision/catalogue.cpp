#include "planning/provision/catalogue.h"

#include <fmt/core.h>

#include <numeric>

#include "model/node_zone.h"
#include "planning/prices.h"
#include "questions/node_selection.h"

namespace stowage::planning {

Catalogue::Catalogue(const Planner& planner, std::vector<std::string>& warnings) {
  if (planner.catalogue == nullptr || planner.catalogue->node_count() == 0)
    throw Error(Error::Code::invalid_input,
                "there is nothing to buy: give a catalogue that holds Node templates");
  engine::Cluster& cluster = planner.replica.cluster();
  Prices prices(cluster, planner.catalogue);
  for (const engine::NodeRecord* node : questions::live_nodes(*planner.catalogue)) {
    patterns_.emplace_back(cluster, *planner.catalogue, node->name, planner.replica.setup().admission,
                           planner.loaded.injections());
    prices_.push_back(prices.of(*node->node));
  }
  prices.add_warning(warnings);
}

model::Symbol Catalogue::zone(std::size_t item) const { return model::zone_of(patterns_[item].node()); }

double Catalogue::cost(const Purchase& purchase) const {
  return rounded_cost(std::inner_product(purchase.begin(), purchase.end(), prices_.begin(), 0.0));
}

questions::AddedNodes Catalogue::launch(const Purchase& purchase, ClusterReplica& replica,
                                        std::uint64_t shuffle) const {
  std::vector<model::Symbol> names;
  const std::int64_t count = std::accumulate(purchase.begin(), purchase.end(), std::int64_t{0});
  for (std::int64_t serial = 0; std::ssize(names) < count; ++serial) {
    const model::Symbol name(fmt::format("new-{:06}", serial));
    if (replica.cluster().find_node(name) == nullptr) names.push_back(name);
  }
  Random random(shuffle);
  for (std::size_t i = names.size(); shuffle != 0 && i > 1; --i)
    std::swap(names[i - 1], names[random.below(i)]);

  questions::AddedNodes added(size());
  auto next = names.begin();
  for (std::size_t item = 0; item < size(); next += purchase[item++]) {
    added[item].assign(next, next + purchase[item]);
    patterns_[item].create(replica, added[item]);
  }
  for (std::size_t item = 0; item < size(); ++item) patterns_[item].start_daemons(replica, added[item]);
  return added;
}

}  // namespace stowage::planning
