#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/framework/explanation.h"

namespace stowage::engine {

// Something that a node is short of: an amount of a resource, a host port, a domain without certain pods.
struct Lack {
  struct Holder {
    std::string pod;     // namespace/name
    std::string amount;  // Of a resource, as a quantity.
    bool nominated = false;
  };

  std::string what;
  std::string requested;  // These three are quantities, and empty unless it is a resource.
  std::string free;
  std::string missing;
  std::vector<Holder> holders;  // The pods in the way, largest first.
};

// Says what the nodes that failed one filter lack. It is asked after the cluster has moved on, and about a
// few nodes only, so it holds no pointer into the cluster. `reasons` are those of the node's Verdict.
class MissExplainer {
 public:
  virtual ~MissExplainer() = default;

  virtual std::vector<Lack> lacks(const Explanation::NodeState& node, std::uint64_t reasons) const = 0;
  // For finding the nearest misses: the sum of the shares of the pod's requests that are missing.
  virtual double shortfall(const Explanation::NodeState& /*node*/, std::uint64_t /*reasons*/) const {
    return 0;
  }
};

}  // namespace stowage::engine
