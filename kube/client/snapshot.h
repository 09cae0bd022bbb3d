#pragma once

#include <string>
#include <vector>

#include "kube/client/kubeconfig.h"
#include "kube/input/value.h"
#include "model/object.h"

namespace stowage::kube {

struct Snapshot {
  std::string json;  // A List, with one item on each line.
  std::vector<std::string> warnings;
};

enum class Environment : bool { keep, omit };

// Reads every kind that placement uses, and writes nothing. Throws std::runtime_error if a list fails.
Snapshot take_snapshot(Connection connection, Environment environment);

// A manifest without the values of environment variables, and without the annotations that repeat them.
std::string manifest_without_environment(model::Kind kind, Value object);

}  // namespace stowage::kube
