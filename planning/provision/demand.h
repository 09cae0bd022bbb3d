#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "planning/amounts.h"
#include "planning/provision/catalogue.h"

namespace stowage::planning {

// What the pods ask of new nodes, as if they could be cut up at will.
struct Demand {
  // Some templates, and all the pods that fit no other.
  struct Need {
    std::vector<int> templates;
    Amounts amounts = {};
    double nodes = 0;  // How many of the pods must each have their own.
  };

  // Places the pods without new nodes, and reads what is left. Those in `excused` do not count.
  Demand(const Planner& planner, const Catalogue& catalogue, const std::set<std::string>& excused);

  std::vector<Amounts> rooms;  // By template: what its daemon pods leave.
  // For a search: the pods that are left over, those that are spread taken evenly from their domains.
  std::vector<Need> needs;
  // For a bound: all pods, less the room that the old nodes have for them.
  std::vector<Need> least_needs;
  Amounts largest_pod;
  std::size_t pods = 0;
};

// For pods that a purchase leaves over on `replica`: the cheapest templates that would take them as things
// stand, and about as many nodes as they need. Empty if none would.
Purchase top_up(ClusterReplica& replica, const Catalogue& catalogue,
                std::span<const engine::Decision> decisions);

}  // namespace stowage::planning
