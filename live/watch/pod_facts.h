#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kube/input/value.h"
#include "live/settings.h"

namespace stowage::live {

// What can happen in a cluster that may let a waiting pod fit. A set of these bits.
using Changes = std::uint8_t;
inline constexpr Changes kRoomChanged = 1;        // A node came, went or changed, or a pod left or shrank.
inline constexpr Changes kNeighboursChanged = 2;  // A pod arrived on a node, or a selector of pods changed.
inline constexpr Changes kStorageChanged = 4;
inline constexpr Changes kGroupChanged = 8;
inline constexpr Changes kEveryChange = 15;

struct PodReference {
  std::string ns;
  std::string name;
  std::string uid;

  std::string full_name() const { return ns + '/' + name; }
  std::string path() const;
};

// What the live scheduler needs to know of a pod that waits for it. The engine reads the rest.
struct PodFacts {
  struct Condition {
    std::string reason;
    std::string message;
    bool operator==(const Condition&) const = default;
  };

  PodReference pod;
  std::string version;
  std::int64_t generation = 0;
  std::int32_t priority = 0;
  std::string nominated_node;
  std::string gang;  // Equal for the members of one gang. Empty for any other pod.
  std::vector<std::string> claims;
  Changes helped_by = kRoomChanged;
  bool bound_by_extender = false;
  bool is_unscheduled = false;  // Its PodScheduled condition is False, and says this:
  Condition condition;
};

PodFacts read_pod_facts(kube::Value pod, const Settings& settings);

bool has_finished(kube::Value pod);
// It names this scheduler, has no node, has not finished and is not being deleted.
bool waits_for(kube::Value pod, std::string_view scheduler_name);
// It has finished, and no gang counts it, so placement need not know of it.
bool is_spent(kube::Value pod);

}  // namespace stowage::live
