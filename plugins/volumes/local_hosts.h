#pragma once

#include <optional>
#include <vector>

#include "plugins/volumes/claims.h"

namespace stowage::plugins::volumes {

// The PreFilterResult of the oldest releases' VolumeBinding: the host names that the affinities of all the
// pod's bound volumes list, taken for names of nodes. Nothing if none lists any, or a volume is missing.
// Each claim of the pod must exist.
std::optional<std::vector<Symbol>> hosts_of_bound_volumes(const Pod& pod, const ObjectStore& objects);

}  // namespace stowage::plugins::volumes
