#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "engine/cluster/types.h"
#include "model/object_store.h"

namespace stowage::engine {

// Each change states the whole new value of one thing, with null for "gone". Its inverse is the same
// change with the old value, so one type serves the undo log and the feed that keeps copies current.
struct PodChange {
  PodId id{};
  PodRef pod;
  Symbol node;
  Symbol nominated_node;
  model::Time start_time = model::kNoTime;
  std::uint64_t arrival = 0;
};
struct NodeChange {
  Symbol name;
  NodeRef node;
};
struct ObjectChange {
  Kind kind{};
  model::ObjectName name;
  ObjectRef object;
};
// A node's host ports cannot be worked out from its pods alone: see NodeUsage::host_ports.
struct PortsChange {
  Symbol node;
  std::vector<model::ContainerPort> host_ports;
};
using Change = std::variant<PodChange, NodeChange, ObjectChange, PortsChange>;

}  // namespace stowage::engine
