#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/node.h"
#include "model/pod.h"
#include "model/release.h"

namespace stowage::model {

struct WeightedResource {
  Symbol name;
  std::int64_t weight = 1;
};

struct NodeResourcesFitArgs {
  enum class Strategy : std::uint8_t { LeastAllocated, MostAllocated, RequestedToCapacityRatio };
  struct ShapePoint {
    std::int64_t utilization = 0;
    std::int64_t score = 0;  // 0 to 10, as configured.
  };
  std::vector<Symbol> ignored_resources;
  std::vector<Symbol> ignored_resource_groups;
  Strategy strategy = Strategy::LeastAllocated;
  std::vector<WeightedResource> resources = {{"cpu", 1}, {"memory", 1}};
  std::vector<ShapePoint> shape;
};

struct PodTopologySpreadArgs {
  bool system_defaults = true;
  std::vector<TopologySpreadConstraint> default_constraints;  // With defaultingType List.
};

struct InterPodAffinityArgs {
  std::int32_t hard_pod_affinity_weight = 1;
  bool ignore_preferred_terms_of_existing_pods = false;
};

struct DefaultPreemptionArgs {
  std::int32_t min_candidate_nodes_percentage = 10;
  std::int32_t min_candidate_nodes_absolute = 100;
};

// The `pluginConfig` of one profile.
struct PluginArgs {
  NodeResourcesFitArgs fit;
  std::vector<Symbol> balanced_resources = {"cpu", "memory"};
  NodeAffinity added_affinity;
  PodTopologySpreadArgs spread;
  InterPodAffinityArgs pod_affinity;
  DefaultPreemptionArgs preemption;
  std::chrono::seconds bind_timeout{600};
  std::vector<NodeResourcesFitArgs::ShapePoint> volume_binding_shape;  // Empty: the release's default.
  // The arguments of plugins that are not built in, as JSON.
  std::vector<std::pair<std::string, std::string>> others;
};

struct WeightedPlugin {
  std::string name;
  std::int64_t weight = 1;
};

// One profile, with its plugin lists already merged: each holds what runs at that point, in order.
struct Profile {
  Symbol scheduler_name = "default-scheduler";
  std::optional<std::int32_t> percentage_of_nodes_to_score;  // Its own or the global one. Unset: all.
  std::vector<std::string> pre_enqueue;
  std::vector<std::string> pre_filter;
  std::vector<std::string> filter;
  std::vector<std::string> post_filter;
  std::vector<std::string> pre_score;
  std::vector<WeightedPlugin> score;
  std::vector<std::string> reserve;
  std::vector<std::string> permit;
  std::vector<std::string> missing;  // Enabled, but not in the registry. Its pods are `unknown`.
  PluginArgs args;
};

struct ExtenderConfig {
  struct Tls {
    bool insecure = false;
    std::string server_name, cert_file, key_file, ca_file, cert_data, key_data, ca_data;
  };
  std::string url_prefix, filter_verb, prioritize_verb, preempt_verb, bind_verb;
  std::int64_t weight = 0;
  bool enable_https = false;
  Tls tls;
  std::chrono::milliseconds timeout{5000};
  bool node_cache_capable = false;
  bool ignorable = false;
  std::vector<Symbol> managed_resources;
};

// A KubeSchedulerConfiguration, defaulted and validated.
struct Configuration {
  struct LeaderElection {
    bool enabled = true;
    std::chrono::milliseconds lease_duration{15'000}, renew_deadline{10'000}, retry_period{2'000};
    std::string resource_namespace = "kube-system";
  };
  Release release;
  std::vector<Profile> profiles;
  std::vector<ExtenderConfig> extenders;  // In running order: the ignorable ones last.
  std::chrono::seconds pod_initial_backoff{1};
  std::chrono::seconds pod_max_backoff{10};
  LeaderElection leader_election;
};

}  // namespace stowage::model
