#pragma once

#include <string>

#include "model/object.h"
#include "stowage/cluster.h"

namespace stowage::api {

// Which cluster the state is from, and when.
struct StateOrigin {
  std::string cluster_name;                    // From a snapshot, or else a node's label. It may be empty.
  std::string taken_at;                        // Only a snapshot says it.
  model::Time newest_object = model::kNoTime;  // A dump is no older than this.
};
StateOrigin origin_of(const Session& cluster);

// Those that have no taint which says otherwise.
std::size_t count_ready_nodes(const Session& cluster);

}  // namespace stowage::api
