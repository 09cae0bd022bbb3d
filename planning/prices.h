#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/cluster/cluster.h"

namespace stowage::planning {

// What a node costs: the price that it states, else that of its instance type in the catalogue, else its
// share of the cluster's CPU. A price that is no number throws Error.
class Prices {
 public:
  // `catalogue` may be null.
  Prices(engine::Cluster& cluster, engine::Cluster* catalogue);

  double of(const model::Node& node);
  // If some of the nodes that of() was asked about had a price, and others not.
  void add_warning(std::vector<std::string>& warnings) const;

 private:
  std::optional<double> listed_price(const model::Node& node) const;

  std::map<std::pair<model::Symbol, model::Symbol>, double> by_type_and_zone_;
  double cluster_cpu_milli_ = 0;
  std::size_t priced_ = 0;
  std::size_t unpriced_ = 0;
  model::Symbol first_unpriced_;
};

// Drops the noise that sums of prices have.
double rounded_cost(double cost);

}  // namespace stowage::planning
