#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kube/input/value.h"
#include "live/settings.h"

namespace stowage::live {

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
  std::string gang;                 // Equal for the members of one gang. Empty for any other pod.
  std::vector<std::string> claims;  // For volumes.
  bool awaits_claims = false;       // The claim controller has yet to make claims from its templates.
  bool bound_by_extender = false;
  bool is_unscheduled = false;  // Its PodScheduled condition is False.
  Condition condition;          // What that condition says.
};

PodFacts read_pod_facts(kube::Value pod, const Settings& settings);

bool has_finished(kube::Value pod);
// It names this scheduler, has no node, has not finished and is not being deleted.
bool waits_for(kube::Value pod, std::string_view scheduler_name);
// It has finished, and no gang counts it, so placement need not know of it.
bool is_irrelevant(kube::Value pod);

}  // namespace stowage::live
