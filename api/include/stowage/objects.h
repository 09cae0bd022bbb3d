#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stowage {

// Kubernetes objects as JSON or YAML: one, a list, or several documents.
struct Input {
  enum class Role {
    state,  // What exists. An object with a UID is taken as it stands, and controllers make no pods.
    apply,  // What is about to be applied. Workloads become pods, and quotas count.
  };

  static Input from_path(std::string path, Role role = Role::state) {
    return {.role = role, .path = std::move(path)};
  }
  static Input from_bytes(std::string_view bytes, Role role = Role::state) {
    return {.role = role, .bytes = bytes};
  }

  Role role = Role::state;
  std::string path = {};  // A file, a folder, or "-" for standard input. With `bytes`, their name in errors.
  std::optional<std::string_view> bytes = {};  // They must last until load() returns.
  bool recursive = false;                      // Read the folders inside a folder too.
  std::string default_namespace = "default";
  std::string selector = {};  // Take only the objects whose labels match, as with `kubectl -l`.
};

// What becomes of the inputs whose role is `apply`.
struct ApplyOptions {
  // Off, a workload's old pods vanish and all its pods wait for a node. On, placing its batch plays
  // Kubernetes' controllers: rollouts, autoscalers, hooks, claims that bind at once, and quotas on claims and
  // objects.
  bool controllers = false;

  // The rest need `controllers`.
  bool replace = false;  // Old pods vanish, and all of a workload's pods are placed afresh.
  bool hpa_max = false;  // Autoscalers ask for their maximum.
  // For capacity(): like `replace`, but every pod is made at once, and hooks make none.
  bool as_one_set = false;
};

using Labels = std::map<std::string, std::string>;
// From a resource's name to a quantity: {{"cpu", "500m"}, {"memory", "1Gi"}}.
using Resources = std::map<std::string, std::string>;

struct Taint {
  std::string key = {};
  std::string value = {};
  std::string effect = "NoSchedule";
};

struct Toleration {
  std::string key = {};
  std::optional<std::string> value = {};  // Unset tolerates every value.
  std::string effect = {};                // Empty tolerates every effect.
};

// The common fields of a node. Give JSON for the others.
struct Node {
  std::string name = {};
  Labels labels = {};
  Resources allocatable = {};  // `pods` is 110 unless given.
  std::vector<Taint> taints = {};
  bool unschedulable = false;
};

// The common fields of a pod with one container. Give JSON for the others.
struct Pod {
  std::string ns = "default";
  std::string name = {};
  std::string uid = {};
  Labels labels = {};
  Labels annotations = {};
  Resources requests = {};
  std::string node_name = {};  // Empty while it waits.
  Labels node_selector = {};
  std::vector<Toleration> tolerations = {};
  std::optional<std::int32_t> priority = {};
  std::string scheduler_name = "default-scheduler";
};

// A pod as the cluster holds it.
struct PodInfo {
  std::string ns;
  std::string name;
  std::string uid;
  std::string node;  // Empty unless it is on a node.
  std::string nominated_node;
  std::string scheduler_name;
  std::int32_t priority = 0;
  bool waiting = false;  // It has no node, has not finished and is not being deleted.
  bool assumed = false;  // It was placed or assumed here, and is not yet confirmed.
};

}  // namespace stowage
