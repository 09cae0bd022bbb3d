#pragma once

#include <string>
#include <vector>

#include "kube/client/kubeconfig.h"

namespace stowage::kube {

struct Snapshot {
  std::string json;  // A List, with one item on each line.
  std::vector<std::string> warnings;
};

// Whether to leave out the values of environment variables, and the annotations that repeat them.
enum class Environment : bool { keep, omit };

// Reads every kind that placement uses, and writes nothing. Throws std::runtime_error if a list fails.
Snapshot take_snapshot(Connection connection, Environment environment);

}  // namespace stowage::kube
