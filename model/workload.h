#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/job_failure.h"
#include "model/object.h"
#include "model/pod.h"

namespace stowage::model {

// A ReplicationController, ReplicaSet, StatefulSet, Deployment, DaemonSet, Job or CronJob.
struct Workload : Object {
  explicit Workload(Kind workload_kind) : Object(workload_kind) {}

  std::optional<LabelSelector> selector;
  Pod pod_template;                      // Not defaulted, as templates are stored.
  std::optional<std::int32_t> replicas;  // Of a Job or CronJob: its parallelism.
  std::uint64_t template_digest = 0;     // Of the whole template, fields that placement ignores included.
  std::int64_t generation = 0;
  bool stands_in = false;  // It makes some pods of its controller, which is a custom resource.

  // StatefulSet
  std::int32_t first_ordinal = 0;
  std::vector<PersistentVolumeClaim> claim_templates;

  // Job and CronJob
  std::optional<std::int32_t> completions;
  bool indexed = false;
  bool suspended = false;
  bool manual_selector = false;
  JobFailurePolicy failure_policy;
};

constexpr bool is_workload(Kind kind) { return kind >= Kind::ReplicationController && kind <= Kind::CronJob; }

struct Service : ObjectOf<Kind::Service> {
  Labels selector;
};

constexpr bool is_pod_group(Kind kind) { return kind >= Kind::PodGroup && kind <= Kind::KaiPodGroup; }

// Of any kind for which is_pod_group() holds.
struct PodGroup : Object {
  struct Role {
    Symbol name;
    std::int32_t min_member = 0;
  };

  explicit PodGroup(Kind group_kind) : Object(group_kind) {}

  std::int32_t min_member = 0;
  std::vector<Role> roles;  // Volcano's `minTaskMember`, or KAI's `subGroups`.
  Symbol topology_key;
  std::string unmodelled_field;  // A constraint that stowage cannot check, which makes the gang unknown.
};

}  // namespace stowage::model
