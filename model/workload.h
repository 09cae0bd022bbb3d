#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/int_or_percent.h"
#include "model/job_failure.h"
#include "model/object.h"
#include "model/pod.h"

namespace stowage::model {

// Of a pod template with the API server's defaults, fields that placement ignores included.
struct TemplateDigests {
  std::uint64_t whole = 0;
  std::uint64_t applied_fields = 0;  // Without what others added, which applying the manifest again leaves.
  std::uint64_t outline = 0;         // Of its labels, images, resources and rules for placement.
  bool lacks_env_values = false;     // As in a snapshot that noted no digest, so `whole` may be wrong.
};

// How a Deployment, StatefulSet or DaemonSet replaces its pods, with the defaults of its kind.
struct UpdateStrategy {
  enum class Type : std::uint8_t { RollingUpdate, Recreate, OnDelete };
  Type type = Type::RollingUpdate;
  IntOrPercent max_surge;
  IntOrPercent max_unavailable;
  std::int32_t partition = 0;
};

// A ReplicationController, ReplicaSet, StatefulSet, Deployment, DaemonSet, Job or CronJob.
struct Workload : Object {
  explicit Workload(Kind workload_kind) : Object(workload_kind) {}

  std::optional<LabelSelector> selector;
  Pod pod_template;                      // Not defaulted, as templates are stored.
  std::optional<std::int32_t> replicas;  // Of a Job or CronJob: its parallelism.
  std::uint64_t template_digest = 0;     // What the names of its revisions are made from.
  TemplateDigests digests;
  std::int64_t generation = 0;
  UpdateStrategy strategy;
  bool paused = false;     // Of a Deployment.
  bool stands_in = false;  // It makes some pods of its controller, which is a custom resource.

  // StatefulSet
  std::int32_t first_ordinal = 0;
  std::vector<PersistentVolumeClaim> claim_templates;
  bool ordered_ready = true;  // Or Parallel.
  bool deletes_claims_when_scaled = false;
  Symbol current_revision;  // These two are from its status.
  Symbol update_revision;

  // Job and CronJob
  std::optional<std::int32_t> completions;
  bool indexed = false;
  bool suspended = false;
  bool manual_selector = false;
  bool finished = false;       // Its status says that it is complete, or has failed.
  std::int32_t succeeded = 0;  // From its status.
  Symbol schedule;
  JobFailurePolicy failure_policy;
};

constexpr bool is_workload(Kind kind) { return kind >= Kind::ReplicationController && kind <= Kind::CronJob; }

struct Service : ObjectOf<Kind::Service> {
  Labels selector;
  bool is_load_balancer = false;  // Quotas count these two.
  std::int32_t node_ports = 0;
};

// A template that a StatefulSet or DaemonSet has or had.
struct ControllerRevision : ObjectOf<Kind::ControllerRevision> {
  std::int64_t revision = 0;
  std::optional<Pod> pod_template;  // Absent if it belongs to another kind of controller.
  TemplateDigests digests;
};

struct HorizontalPodAutoscaler : ObjectOf<Kind::HorizontalPodAutoscaler> {
  OwnerReference target;  // It has no UID.
  std::int32_t min_replicas = 1;
  std::int32_t max_replicas = 1;
};

constexpr bool is_pod_group(Kind kind) { return kind >= Kind::PodGroup && kind <= Kind::NativeWorkload; }
constexpr bool is_native_pod_group(Kind kind) {
  return kind == Kind::NativePodGroup || kind == Kind::NativeWorkload;
}

// Of any kind for which is_pod_group() holds.
struct PodGroup : Object {
  struct Role {
    Symbol name;
    std::int32_t min_member = 0;
  };

  explicit PodGroup(Kind group_kind) : Object(group_kind) {}

  std::int32_t min_member = 0;
  std::vector<Role> roles;  // Volcano's `minTaskMember`, KAI's `subGroups`, or a Workload's `podGroups`.
  Symbol topology_key;
  std::string unmodelled_field;  // A constraint that stowage cannot check, which makes the gang unknown.
  // Only a NativePodGroup has these.
  std::optional<std::int32_t> priority;
  Symbol priority_class_name;
  bool is_evicted_whole = false;
};

}  // namespace stowage::model
