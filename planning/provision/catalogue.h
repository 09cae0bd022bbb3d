#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "controllers/new_nodes/node_pattern.h"
#include "planning/planner.h"

namespace stowage::planning {

// How many nodes to buy of each template.
using Purchase = std::vector<std::int64_t>;

// The kinds of node that can be bought, in name order.
class Catalogue {
 public:
  Catalogue(const Planner& planner, std::vector<std::string>& warnings);

  std::size_t size() const { return patterns_.size(); }
  const model::Symbol& name(std::size_t item) const { return patterns_[item].node().name; }
  model::Symbol zone(std::size_t item) const;
  double price(std::size_t item) const { return prices_[item]; }
  double cost(const Purchase& purchase) const;

  // Adds the nodes with their daemon pods, and returns their names by template. Names decide ties and the
  // order of sampling. They follow the templates' with a `shuffle` of 0, and are shuffled otherwise.
  questions::AddedNodes launch(const Purchase& purchase, ClusterReplica& replica,
                               std::uint64_t shuffle = 0) const;

 private:
  std::vector<controllers::NodePattern> patterns_;
  std::vector<double> prices_;
};

}  // namespace stowage::planning
