#pragma once

#include <cstddef>
#include <string>

namespace stowage::perf {

// What `kubectl get nodes,pods -A -o json` prints for a cluster at work, with 30 pods on each node.
std::string make_kubectl_dump(std::size_t bytes);

}  // namespace stowage::perf
