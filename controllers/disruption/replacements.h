#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controllers/cluster/api_server.h"
#include "controllers/workloads/ownership.h"
#include "engine/framework/decision.h"

namespace stowage::controllers {

// A pod that lost its node, and what became of its replacement. Without a decision or a rejection, the
// controller never made one.
struct DisplacedPod {
  model::PodRef old;
  model::Symbol node;
  std::uint64_t arrival = 0;  // The replacement takes the old pod's place in the queue.
  std::size_t deletion = 0;   // Its place in the report, which goes turn by turn and node by node.
  std::optional<engine::Decision> decision;
  std::optional<RejectedPod> rejection;
  model::PodRef waits_for;  // The pod of its StatefulSet that must be ready first.
};

// The kinds of which the state has no object at all, which a dump may have left out.
struct MissingKinds {
  explicit MissingKinds(const model::ObjectStore& objects);

  bool claims;
  bool volumes;
  bool device_claims;
  bool device_claim_templates;
  bool priority_classes;
  bool runtime_classes;
};

// Makes the replacements of displaced pods as the controllers of the state would, and when they would.
class Replacements {
 public:
  // It writes what becomes of them into `displaced`.
  Replacements(ApiServer& api, const MissingKinds& missing, std::vector<DisplacedPod>& displaced)
      : api_(api), missing_(missing), displaced_(displaced) {}

  // For an entry of `displaced` whose old pod is gone. Most are made at once, while their like is in the
  // processor's cache.
  void add(std::size_t entry);
  // Makes the others that can be made now. Returns all pods that were made since the last call and wait for a
  // node.
  std::vector<engine::PodId> make_due();
  // Has make_due() try again those that a quota refused.
  void retry_refused();
  bool are_all_made() const { return due_.empty() && over_quota_.empty() && waiting_sets_.empty(); }

 private:
  // A StatefulSet that makes a pod only once all those of lower ordinals are ready.
  struct OrderedSet {
    std::map<std::int64_t, std::size_t> entries;  // By ordinal.
    // Below this ordinal, only those in `doubtful` can be in the way.
    std::int64_t checked_below = 0;
    std::set<std::int64_t> doubtful;
  };

  // A ReplicaSet's pod and its replacement. Those of its like differ from that only in who they are.
  struct Precedent {
    model::PodRef old;
    model::PodRef made;
  };

  ApiServer::Created create_replacement(const model::PodRef& old);
  void make(std::size_t entry);
  void make_next(const WorkloadName& name, OrderedSet& set);
  model::PodRef first_unready(const WorkloadName& name, OrderedSet& set, std::int64_t below) const;
  std::optional<std::string> why_unknown(const model::Pod& old) const;
  ApiServer::Created create_from_template(std::shared_ptr<model::Pod> pod, const model::PodRef& old);
  void make_up_missing_classes(const model::Pod& pod, const model::Pod& old);

  ApiServer& api_;
  const MissingKinds& missing_;
  std::vector<DisplacedPod>& displaced_;
  std::vector<std::size_t> due_;
  std::vector<std::size_t> over_quota_;
  std::vector<engine::PodId> made_;
  absl::node_hash_map<WorkloadName, OrderedSet, WorkloadNameHash> ordered_;
  std::map<WorkloadName, OrderedSet*> waiting_sets_;                         // Those that have entries.
  absl::flat_hash_map<const model::OwnerReference*, Precedent> precedents_;  // By the old pod's reference.
};

}  // namespace stowage::controllers
