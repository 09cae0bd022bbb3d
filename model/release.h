#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace stowage::model {

// A version of Kubernetes 1.
struct Version {
  static constexpr int kLatestPatch = std::numeric_limits<int>::max();

  int minor = 0;
  int patch = kLatestPatch;

  // Reads 1.33, v1.33.4, v1.33.4-eks-a1b2c3 and the like.
  static std::optional<Version> parse(std::string_view text);
  std::string str() const;           // "1.33", or "1.33.4" if it has a patch.
  std::string release_name() const;  // "1.33"
  bool is_supported() const;
  auto operator<=>(const Version&) const = default;
};

inline constexpr Version kOldestVersion{31}, kDefaultVersion{34}, kNewestVersion{37};

// How one release of Kubernetes behaves under its feature gates. The tables in release.cpp fill it in,
// and say which releases have each behaviour. Other code asks for a behaviour and never compares versions.
struct Release {
  // The default version with its default gates.
  Release();
  // `version` is as Version::parse() reads it, or empty for the default. `gates` is as in
  // --feature-gates. Throws std::invalid_argument with a message for the user.
  explicit Release(std::string_view version, std::string_view gates = {});

  Version version = kDefaultVersion;  // For messages.
  bool is_assumed = true;             // Nobody named the version.

  // ---- Requests

  bool pod_level_resources = false;
  bool pod_level_huge_pages = false;
  bool pod_level_defaults_after_admission = false;
  bool fit_scores_pod_level_requests = false;
  bool container_resize = false;
  bool resize_reads_allocated = false;  // A container's `allocatedResources`.
  bool resize_reads_actuated = false;   // A container's `status.resources.requests`.
  bool resize_of_sidecars = false;
  bool resize_has_conditions = false;       // PodResizePending, and not `status.resize`, says Infeasible.
  bool resize_compares_whole_pods = false;  // The spec and the statuses are each summed, then compared.
  bool pod_level_resize = false;
  bool non_zero_requests_add_sidecars = false;

  // ---- Filters

  bool request_above_allocatable_is_unresolvable = false;
  bool sidecars_hold_host_ports = false;
  bool negative_namespace_selector_selects_all = false;
  bool toleration_comparisons = false;  // The operators Gt and Lt.
  bool node_declared_features = false;
  bool restart_all_containers = false;  // These three let a pod need a declared feature.
  bool user_namespaces_with_host_network = false;
  bool bind_mount_options = false;

  // ---- Volumes

  bool volume_attributes_classes = false;
  bool volume_limits_from_allocatable = false;
  bool volume_limits_count_attachments = false;
  bool in_tree_volume_limit_plugins = false;  // A configuration may enable EBSLimits and its kin.
  bool portworx_is_always_migrated = false;
  bool volume_limits_need_driver = false;  // NodeVolumeLimits can reject a node that lacks a CSI driver.
  bool csi_drivers_opt_in = false;         // Only for a driver that sets `preventPodSchedulingIfMissing`.
  bool local_volumes_name_nodes = false;   // VolumeBinding gives a PreFilterResult for bound local volumes.
  bool storage_capacity_scoring = false;
  bool volume_capacity_priority = false;  // Its forerunner, which scores existing volumes only.

  // ---- Scores

  bool balance_skips_pods_without_requests = false;
  bool balance_scores_the_change = false;
  bool image_volumes = false;
  bool image_volumes_are_scored = false;
  bool image_volumes_raise_threshold = false;

  // ---- Preemption and nomination

  bool victims_are_sorted_after_reprieve = false;
  bool victim_stops_at_first_violated_budget = false;
  bool failure_without_post_filter_clears_nomination = false;
  bool gated_pods_hold_nominations = false;

  // ---- Messages

  bool says_no_new_claims = false;  // DynamicResources' PostFilter speaks for a pod without claims.
  bool says_where_preemption_fits = false;
  bool names_untolerated_taint = false;
  bool counts_nodes_outside_pre_filter_result = false;
  bool says_volume_node_affinity_conflict = false;
  bool says_node_has_pod_using_claim = false;  // The older words for a ReadWriteOncePod claim in use.

  // ---- The API server

  bool copies_topology_labels_to_pods = false;
  bool stores_merged_spread_selectors = false;

  // ---- Devices

  bool dynamic_resource_allocation = false;  // Without it there is no such plugin, and no pod has claims.
  bool serves_resource_v1 = false;           // The allocators of older API versions are not modelled.
  bool device_extended_resources = false;
  bool partitionable_devices = false;
  bool consumable_capacity = false;
  bool device_taints = false;
  bool device_taint_rules = false;
  bool device_binding_conditions = false;
  bool scores_first_available = false;      // DynamicResources is a score plugin of weight 2.
  bool skips_invalid_device_pools = false;  // And judges a pool by all of its slices.
  bool sorts_device_pools = false;          // And tries combinations, not permutations.
  // Every class has an implicit resource name, and NodeResourcesFit's score and quotas count such devices.
  bool device_classes_are_resources = false;
  // Counters stand in slices of their own, and serve the whole pool.
  bool device_counters_span_pool = false;
  // `distinctAttribute` works, and the second capacity check looks at the right device.
  bool consumable_capacity_is_mended = false;
  bool device_taint_effect_none = false;
  bool all_devices_subrequest_is_mended = false;  // Before, it is mixed up with the first subrequest.

  // ---- Native gangs

  bool pod_groups = false;              // The API server keeps a pod's reference to its group.
  bool pod_groups_are_objects = false;  // `spec.schedulingGroup` and PodGroups; before, `spec.workloadRef`.
  bool pod_groups_are_beta = false;
  bool gang_scheduling = false;
  bool gang_members_are_tried_together = false;  // Before, each has its own turn and waits at Permit.
  bool gang_trial_stops_early = false;           // Once the minimum is out of reach.
  bool gangs_preempt_as_one = false;
  bool gang_members_need_group_priority = false;
  bool gang_topology = false;

  // Whether --feature-gates may name this gate under this version.
  bool knows_gate(std::string_view gate) const;
  bool operator==(const Release&) const = default;
};

// Release(), made once.
const Release& default_release();

}  // namespace stowage::model
