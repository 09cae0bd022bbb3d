#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/client/kubeconfig.h"
#include "kube/client/snapshot_redaction.h"

namespace stowage::kube {

struct Snapshot {
  std::string json;  // A List, with one item on each line.
  std::vector<std::string> warnings;
};

// Reads every kind that placement uses, and writes nothing. Throws std::runtime_error if a list fails.
// Without a redaction the objects are whole, secrets and all, and must not be saved.
Snapshot take_snapshot(Connection connection, const std::optional<SnapshotRedaction>& redaction);

}  // namespace stowage::kube
