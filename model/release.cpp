#include "model/release.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <stdexcept>

namespace stowage::model {
namespace {

using Behaviour = bool Release::*;

// The first version with a change. Unlike a Version, it means patch 0 unless it names another.
struct Since {
  int minor = 0;
  int patch = 0;

  bool is_reached_by(Version version) const { return version >= Version{minor, patch}; }
};
constexpr Since kAlways{0};
constexpr Since kNever{1000};

// A behaviour that no gate controls.
struct Period {
  Behaviour behaviour;
  Since from;
  Since until = kNever;  // The first version without it.
};

constexpr auto kPeriods = std::to_array<Period>({
    {&Release::pod_level_huge_pages, {33}},
    {&Release::fit_scores_pod_level_requests, kAlways, {33}},
    {&Release::resize_reads_allocated, kAlways, {32}},
    {&Release::resize_reads_allocated, {33}},
    {&Release::resize_reads_actuated, {32}},
    {&Release::resize_of_sidecars, {33}},
    {&Release::resize_has_conditions, {33}},
    {&Release::resize_compares_whole_pods, {37}},
    {&Release::non_zero_requests_add_sidecars, {32}},

    {&Release::request_above_allocatable_is_unresolvable, {34}},
    {&Release::sidecars_hold_host_ports, {33, 6}},
    {&Release::negative_namespace_selector_selects_all, {34}, {37}},

    {&Release::volume_limits_from_allocatable, kAlways, {32}},
    {&Release::volume_limits_count_attachments, {32}},
    {&Release::in_tree_volume_limit_plugins, kAlways, {32}},
    {&Release::portworx_is_always_migrated, {36}},
    {&Release::csi_drivers_opt_in, {36}},
    {&Release::local_volumes_name_nodes, kAlways, {31, 3}},

    {&Release::balance_skips_pods_without_requests, {33}},
    {&Release::balance_scores_the_change, {36}},
    {&Release::image_volumes_are_scored, {36}},
    {&Release::image_volumes_raise_threshold, {37}},

    {&Release::victims_are_sorted_after_reprieve, {31, 3}},
    {&Release::victim_stops_at_first_violated_budget, {37}},
    {&Release::failure_without_post_filter_clears_nomination, {35}},
    {&Release::gated_pods_hold_nominations, {37}},

    {&Release::says_no_new_claims, kAlways, {37}},
    {&Release::says_where_preemption_fits, {37}},
    {&Release::names_untolerated_taint, kAlways, {34, 2}},
    {&Release::counts_nodes_outside_pre_filter_result, {32}},
    {&Release::says_volume_node_affinity_conflict, kAlways, {33}},
    {&Release::says_node_has_pod_using_claim, kAlways, {34}},

    {&Release::serves_resource_v1, {34}},
    {&Release::device_taint_rules, kAlways, {35}},  // Then they get a gate of their own.
    {&Release::scores_first_available, {35}},
    {&Release::skips_invalid_device_pools, {35}},
    {&Release::sorts_device_pools, {36}},
    {&Release::device_classes_are_resources, {35}},
    {&Release::device_counters_span_pool, {35}},
    {&Release::consumable_capacity_is_mended, {35}},
    {&Release::device_taint_effect_none, {35}},
    {&Release::all_devices_subrequest_is_mended, {36}},

    {&Release::pod_groups_are_objects, {36}},
    {&Release::gang_scheduling, {37}},  // Their gates were merged into GenericWorkload.
    {&Release::gangs_preempt_as_one, {37}},
    {&Release::gang_members_are_tried_together, {36}},
    {&Release::gang_trial_stops_early, {37}},
    {&Release::gang_members_need_group_priority, {37}},
    {&Release::pod_groups_are_beta, {37}},
});

// A feature gate that bears on placement. Any other is accepted and does nothing.
struct Gate {
  std::string_view name;
  // A letter for each release from the oldest: '-' unknown, 'n' off, 'y' on, 'Y' on and locked.
  std::string_view states;
  Behaviour behaviour = nullptr;  // Null if only its default is modelled.

  char state_in(Version version) const { return states[version.minor - kOldestVersion.minor]; }
};

constexpr auto kGates = std::to_array<Gate>({
    {"PodLevelResources", "-nnyyyy", &Release::pod_level_resources},
    {"PodLevelResourcesFixDefaulting", "------y", &Release::pod_level_defaults_after_admission},
    {"InPlacePodVerticalScaling", "nnyyYYY", &Release::container_resize},
    {"InPlacePodLevelResourcesVerticalScaling", "----nyy", &Release::pod_level_resize},
    {"TaintTolerationComparisonOperators", "----nnn", &Release::toleration_comparisons},
    {"NodeDeclaredFeatures", "----nyY", &Release::node_declared_features},
    {"RestartAllContainersOnContainerExits", "----nyy", &Release::restart_all_containers},
    {"UserNamespacesHostNetworkSupport", "----nnn", &Release::user_namespaces_with_host_network},
    {"VolumeBindMountOptions", "------n", &Release::bind_mount_options},
    {"VolumeAttributesClass", "nnnyyYY", &Release::volume_attributes_classes},
    {"VolumeLimitScaling", "----nny", &Release::volume_limits_need_driver},
    {"StorageCapacityScoring", "--nnnny", &Release::storage_capacity_scoring},
    {"VolumeCapacityPriority", "nn-----", &Release::volume_capacity_priority},
    {"ImageVolume", "nnnnyYY", &Release::image_volumes},
    {"PodTopologyLabelsAdmission", "--nnyyy", &Release::copies_topology_labels_to_pods},
    {"MatchLabelKeysInPodTopologySpreadSelectorMerge", "---yyyy", &Release::stores_merged_spread_selectors},

    {"DynamicResourceAllocation", "nnnyYYY", &Release::dynamic_resource_allocation},
    {"DRAExtendedResource", "---nnyy", &Release::device_extended_resources},
    {"DRAPartitionableDevices", "--nnnyy", &Release::partitionable_devices},
    {"DRAConsumableCapacity", "---nnyy", &Release::consumable_capacity},
    {"DRADeviceTaints", "--nnnyy", &Release::device_taints},
    {"DRADeviceTaintRules", "----nny", &Release::device_taint_rules},
    {"DRADeviceBindingConditions", "---nnyy", &Release::device_binding_conditions},

    {"GenericWorkload", "----nnn", &Release::pod_groups},
    {"GangScheduling", "----nn-", &Release::gang_scheduling},
    {"WorkloadAwarePreemption", "-----n-", &Release::gangs_preempt_as_one},
    {"TopologyAwareWorkloadScheduling", "-----nn", &Release::gang_topology},

    // Only the defaults of these are modelled, so it does not matter when each came or was locked.
    {"AllAlpha", "nnnnnnn"},
    {"CSIMigrationPortworx", "yyyyyyy"},
    {"CompositePodGroup", "nnnnnnn"},
    {"DRAAdminAccess", "nnnyyyy"},
    {"DRAControlPlaneController", "nnnnnnn"},
    {"DRAListTypeAttributes", "nnnnnnn"},
    {"DRANodeAllocatableResources", "nnnnnnn"},
    {"DRAPrioritizedList", "nnnyyyy"},
    {"DRAWorkloadResourceClaims", "nnnnnnn"},
    {"InPlacePodVerticalScalingSchedulerPreemption", "nnnnnnn"},
    {"MatchLabelKeysInPodAffinity", "yyyyyyy"},
    {"MatchLabelKeysInPodTopologySpread", "yyyyyyy"},
    {"MinDomainsInPodTopologySpread", "yyyyyyy"},
    {"NodeInclusionPolicyInPodTopologySpread", "yyyyyyy"},
    {"PodGroupPreemptionPolicy", "nnnnnnn"},
    {"PodSchedulingReadiness", "yyyyyyy"},
    {"SidecarContainers", "yyyyyyy"},
    {"WorkloadWithJob", "nnnnnnn"},
});
static_assert(std::all_of(kGates.begin(), kGates.end(), [](const Gate& gate) {
  return gate.states.size() == kNewestVersion.minor - kOldestVersion.minor + 1;
}));

// A behaviour that is off unless another is on. One that is needed comes before those that need it.
struct Dependency {
  Behaviour behaviour;
  Behaviour needs;
};

constexpr auto kDependencies = std::to_array<Dependency>({
    {&Release::pod_level_resize, &Release::pod_level_resources},
    {&Release::image_volumes_are_scored, &Release::image_volumes},
    {&Release::says_no_new_claims, &Release::dynamic_resource_allocation},
    {&Release::device_extended_resources, &Release::dynamic_resource_allocation},
    {&Release::device_taint_rules, &Release::device_taints},
    {&Release::gang_scheduling, &Release::pod_groups},
    {&Release::gangs_preempt_as_one, &Release::gang_scheduling},
    {&Release::gang_topology, &Release::pod_groups},
});

template <class... Arguments>
[[noreturn]] void refuse_release(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(text, std::forward<Arguments>(arguments)...));
}

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::optional<int> take_version_number(std::string_view& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || text.starts_with('-')) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

// As Go's strconv.ParseBool.
std::optional<bool> parse_gate_value(std::string_view text) {
  constexpr std::array<std::string_view, 6> kTrue = {"true", "True", "TRUE", "t", "T", "1"};
  constexpr std::array<std::string_view, 6> kFalse = {"false", "False", "FALSE", "f", "F", "0"};
  if (std::find(kTrue.begin(), kTrue.end(), text) != kTrue.end()) return true;
  if (std::find(kFalse.begin(), kFalse.end(), text) != kFalse.end()) return false;
  return std::nullopt;
}

// The last setting of a gate wins.
std::map<std::string_view, bool> parse_gates(std::string_view text) {
  std::map<std::string_view, bool> settings;
  while (!text.empty()) {
    const std::string_view item = without_spaces(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(text.find(','), text.size() - 1) + 1);
    if (item.empty()) continue;
    const std::size_t equals = item.find('=');
    const std::string_view name = without_spaces(item.substr(0, equals));
    const std::optional<bool> value = equals == std::string_view::npos
                                          ? std::nullopt
                                          : parse_gate_value(without_spaces(item.substr(equals + 1)));
    if (!value || name.empty()) refuse_release("feature gate \"{}\" is not Name=true or Name=false", item);
    settings[name] = *value;
  }
  return settings;
}

const Gate* find_gate_in_any_case(std::string_view name) {
  const auto is_same_letter = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  const auto* found = std::find_if(kGates.begin(), kGates.end(), [&](const Gate& gate) {
    return std::equal(name.begin(), name.end(), gate.name.begin(), gate.name.end(), is_same_letter);
  });
  return found == kGates.end() ? nullptr : found;
}

void set_gate(Release& release, std::string_view name, bool on) {
  if (name == "AllBeta")
    refuse_release("feature gate AllBeta is not modelled; name each gate that it changes");
  const Gate* gate = find_gate_in_any_case(name);
  if (gate == nullptr) return;
  if (gate->name != name) refuse_release("feature gate {} is spelled {}", name, gate->name);
  const std::string version = release.version.release_name();
  const char state = gate->state_in(release.version);
  if (state == '-') refuse_release("Kubernetes {} has no feature gate {}", version, name);
  if (state == 'Y' && !on)
    refuse_release("feature gate {} is locked to true in Kubernetes {}", name, version);
  if (gate->behaviour != nullptr) {
    release.*gate->behaviour = on;
  } else if (on != (state != 'n')) {
    refuse_release("feature gate {}={} bears on placement, and is not modelled", name, on);
  }
}

Version supported_version(std::string_view text) {
  const std::optional<Version> version = Version::parse(text);
  if (!version) refuse_release("\"{}\" is not a Kubernetes version such as 1.33 or v1.33.4", text);
  if (!version->is_supported()) {
    refuse_release("Kubernetes {} is not modelled; the releases from {} to {} are", version->release_name(),
                   kOldestVersion.str(), kNewestVersion.str());
  }
  return *version;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  text = without_spaces(text);
  if (text.starts_with('v')) text.remove_prefix(1);
  if (!text.starts_with("1.")) return std::nullopt;
  text.remove_prefix(2);
  const std::optional<int> minor = take_version_number(text);
  std::optional<int> patch = kLatestPatch;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    patch = take_version_number(text);
  }
  const bool ends_well = text.empty() || text.starts_with('-') || text.starts_with('+');
  if (!minor || !patch || !ends_well) return std::nullopt;
  return Version{*minor, *patch};
}

std::string Version::release_name() const { return fmt::format("1.{}", minor); }

std::string Version::str() const {
  return patch == kLatestPatch ? release_name() : fmt::format("1.{}.{}", minor, patch);
}

bool Version::is_supported() const { return minor >= kOldestVersion.minor && minor <= kNewestVersion.minor; }

Release::Release() : Release(std::string_view()) {}

Release::Release(std::string_view version_text, std::string_view gates) : is_assumed(version_text.empty()) {
  if (!is_assumed) version = supported_version(version_text);
  for (const Period& period : kPeriods) {
    this->*period.behaviour |= period.from.is_reached_by(version) && !period.until.is_reached_by(version);
  }
  for (const Gate& gate : kGates) {
    const char state = gate.state_in(version);
    if (gate.behaviour != nullptr && state != '-') this->*gate.behaviour = state != 'n';
  }
  for (const auto& [name, on] : parse_gates(gates)) set_gate(*this, name, on);
  for (const Dependency& dependency : kDependencies) this->*dependency.behaviour &= this->*dependency.needs;
}

bool Release::knows_gate(std::string_view name) const {
  const Gate* gate = find_gate_in_any_case(name);
  return gate == nullptr || gate->state_in(version) != '-';
}

const Release& default_release() {
  static const Release release;
  return release;
}

}  // namespace stowage::model
