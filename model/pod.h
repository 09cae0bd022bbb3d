#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/node.h"
#include "model/object.h"
#include "model/quantity.h"
#include "model/storage.h"

namespace stowage::model {

enum class Protocol : std::uint8_t { TCP, UDP, SCTP };

struct ContainerPort {
  std::int32_t container_port = 0;
  std::int32_t host_port = 0;
  Protocol protocol = Protocol::TCP;
  Symbol host_ip;
  bool operator==(const ContainerPort&) const = default;
};

struct ResourceRequirements {
  ResourceList requests;
  ResourceList limits;
  bool operator==(const ResourceRequirements&) const = default;
};

struct Container {
  Symbol name;
  Symbol image;
  ResourceRequirements resources;
  std::vector<ContainerPort> ports;
  bool restart_always = false;  // On an init container, this makes it a sidecar.
  bool operator==(const Container&) const = default;
};

struct PodAffinityTerm {
  std::optional<LabelSelector> label_selector;
  std::vector<Symbol> namespaces;
  std::optional<LabelSelector> namespace_selector;
  Symbol topology_key;
  std::vector<Symbol> match_label_keys;  // The create step merges these two into label_selector.
  std::vector<Symbol> mismatch_label_keys;
  std::int32_t weight = 0;  // Of a preferred term.
  bool operator==(const PodAffinityTerm&) const = default;
};

struct PodAffinity {
  std::vector<PodAffinityTerm> required;
  std::vector<PodAffinityTerm> preferred;
  bool operator==(const PodAffinity&) const = default;
};

struct Affinity {
  NodeAffinity node;
  PodAffinity pod;
  PodAffinity pod_anti;
  bool operator==(const Affinity&) const = default;
};

// Visits the required and preferred terms of pod affinity and anti-affinity.
template <class MaybeConstAffinity, class Visit>
void for_each_affinity_term(MaybeConstAffinity& affinity, Visit visit) {
  for (auto* terms : {&affinity.pod.required, &affinity.pod.preferred, &affinity.pod_anti.required,
                      &affinity.pod_anti.preferred}) {
    for (auto& term : *terms) visit(term);
  }
}

struct TopologySpreadConstraint {
  Symbol topology_key;
  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;
  bool do_not_schedule = true;  // Or ScheduleAnyway.
  bool honor_node_affinity = true;
  bool honor_node_taints = false;
  std::optional<LabelSelector> label_selector;
  std::vector<Symbol> match_label_keys;
  bool operator==(const TopologySpreadConstraint&) const = default;
};

struct Volume {
  Symbol name;
  VolumeSource source;
  std::shared_ptr<const PersistentVolumeClaim> claim_template;  // Of an ephemeral volume.
  bool operator==(const Volume&) const = default;
};

// An entry of `spec.resourceClaims`. It names either a claim or a template.
struct PodResourceClaim {
  Symbol name;
  Symbol claim_name;
  Symbol template_name;
  bool operator==(const PodResourceClaim&) const = default;
};

// Which claims have been made for a pod.
struct PodClaimStatus {
  // By the name of the entry, or kExtendedResourcesClaim. An empty name says that no claim is needed.
  Labels claim_names;
  // stowage makes them along with the pod, and not once it has a node, because a ResourceQuota charges them.
  bool are_made_with_pod = false;
};

enum class PreemptionPolicy : std::uint8_t { Unset, PreemptLowerPriority, Never };

// What every attempt reads comes first, to share cache lines.
struct PodSpec {
  std::vector<Container> containers;
  std::vector<Container> init_containers;
  std::vector<Toleration> tolerations;
  Labels node_selector;
  std::shared_ptr<const Affinity> affinity;  // Null if there is none.
  std::vector<TopologySpreadConstraint> topology_spread_constraints;
  std::vector<Volume> volumes;  // Without those whose source is Other.
  std::vector<Symbol> scheduling_gates;
  std::vector<PodResourceClaim> resource_claims;
  Symbol scheduler_name;
  std::optional<std::int32_t> priority;
  PreemptionPolicy preemption_policy = PreemptionPolicy::Unset;
  bool host_network = false;
  bool never_restarts = false;       // `restartPolicy` is Never.
  bool has_active_deadline = false;  // Quota scopes read it.
  DeclaredFeatures needed_features = 0;
  ResourceRequirements resources;  // Pod level.
  ResourceList overhead;
  Symbol priority_class_name;
  Symbol runtime_class_name;
  std::vector<Symbol> volume_images;  // The reference of each image volume.
  std::vector<Symbol>
      local_volumes;  // The names of those whose data is on the node's disk: hostPath and emptyDir.
  // Of a native gang: `schedulingGroup.podGroupName`, or `workloadRef` as name/podGroup/podGroupReplicaKey.
  Symbol pod_group;
  bool operator==(const PodSpec&) const = default;  // Affinities and claim templates compare by address.
};

// The keys whose values the create step copies from the pod's labels into its selectors.
std::vector<Symbol> merged_label_keys(const PodSpec& spec);

// What an in-place resize has come to. The decoder keeps only the statuses and lists that the release reads.
struct ContainerStatus {
  Symbol name;
  ResourceList requests;
  ResourceList allocated;
  bool operator==(const ContainerStatus&) const = default;
};

enum class PodPhase : std::uint8_t { Pending, Running, Succeeded, Failed, Unknown };

struct PodStatus {
  PodPhase phase = PodPhase::Pending;
  bool resize_infeasible = false;       // PodResizePending has reason Infeasible.
  bool preempted_by_scheduler = false;  // DisruptionTarget is True with reason PreemptionByScheduler.
  bool ready = false;                   // Ready is True.
  bool unready = false;                 // It has a Ready condition that is not True.
  bool has_phase = false;               // A file written by hand often states none.
  Time start_time = kNoTime;
  Symbol nominated_node_name;
  std::vector<ContainerStatus> containers;
  std::shared_ptr<const PodClaimStatus> claims;      // Null for most.
  std::shared_ptr<const ContainerStatus> pod_level;  // The same for the pod as a whole, without a name.
};

struct Pod : ObjectOf<Kind::Pod> {
  Shared<PodSpec> spec;
  Symbol node_name;  // `spec.nodeName`, kept apart so that replicas on different nodes share a spec.
  PodStatus status;

  std::int32_t priority() const { return spec->priority.value_or(0); }
  bool has_claims_made_with_it() const { return status.claims && status.claims->are_made_with_pod; }
  bool is_finished() const { return status.phase == PodPhase::Succeeded || status.phase == PodPhase::Failed; }
};
using PodRef = std::shared_ptr<const Pod>;

// A pod's `nodeSelector` and required node affinity, ready to be tested on many nodes.
class RequiredNodeAffinity {
 public:
  explicit RequiredNodeAffinity(const PodSpec& spec);
  bool is_unconstrained() const { return labels_.empty() && !selector_; }
  bool matches(const Node& node) const;

 private:
  Labels labels_;
  std::optional<NodeSelector> selector_;
};

}  // namespace stowage::model
