#pragma once

#include <string>

#include "controllers/cluster/cluster_replica.h"

namespace stowage::controllers {

// The cluster as it stands, as a snapshot. Throws Error unless its manifests were kept.
std::string saved_state(ClusterReplica& replica);

}  // namespace stowage::controllers
