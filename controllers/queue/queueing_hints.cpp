#include "controllers/queue/queueing_hints.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <optional>
#include <vector>

#include "model/gang.h"
#include "model/requests.h"

namespace stowage::controllers {
namespace {

bool scales_down(const model::Pod& before, const model::Pod& after, const model::Release& release) {
  const model::ResourceList now = model::pod_requests(after, {.use_status = true}, release);
  return std::ranges::any_of(model::pod_requests(before, {.use_status = true}, release),
                             [&](const model::Resource& was) {
                               const model::Quantity* amount = model::find(now, was.name);
                               return amount == nullptr || *amount < was.amount;
                             });
}

// Namespaces are not compared, which errs towards waking.
bool term_may_select(const model::PodAffinityTerm& term, const model::Pod* pod) {
  return pod != nullptr && model::matches(term.label_selector, pod->labels);
}

bool has_anti_affinity(const model::Pod& pod) {
  return pod.spec->affinity && !pod.spec->affinity->pod_anti.required.empty();
}

// Whether a pod on one node can keep a waiting pod off others: by its own anti-affinity, or by using a claim
// that only one pod may use.
bool may_exclude(const model::Pod& placed, const model::Pod& waiting) {
  if (has_anti_affinity(placed) &&
      std::ranges::any_of(placed.spec->affinity->pod_anti.required,
                          [&](const auto& term) { return term_may_select(term, &waiting); }))
    return true;
  return placed.ns == waiting.ns && std::ranges::any_of(placed.spec->volumes, [&](const model::Volume& used) {
           return std::ranges::any_of(waiting.spec->volumes, [&](const model::Volume& wanted) {
             return used.source.type == model::VolumeSource::Type::PersistentVolumeClaim &&
                    used.source.id == wanted.source.id;
           });
         });
}

bool may_exclude_any(const model::Pod& placed) {
  return has_anti_affinity(placed) || !placed.spec->volumes.empty();
}

bool changes_affinity(const model::Affinity& affinity, const model::Pod* before, const model::Pod* after) {
  const auto differs = [&](const model::PodAffinityTerm& term) {
    return term_may_select(term, before) != term_may_select(term, after);
  };
  const auto stops_matching = [&](const model::PodAffinityTerm& term) {
    return term_may_select(term, before) && !term_may_select(term, after);
  };
  return std::ranges::any_of(affinity.pod.required, differs) ||
         std::ranges::any_of(affinity.pod_anti.required, stops_matching);
}

// Whether the rules of a waiting pod count another pod differently than before.
bool counts_differently(const PodNeeds& needs, const model::Pod* before, const model::Pod* after) {
  const model::Pod& waiting = needs.pod();
  if (waiting.spec->affinity && changes_affinity(*waiting.spec->affinity, before, after)) return true;
  const model::Pod& other = after != nullptr ? *after : *before;
  if (other.ns != waiting.ns) return false;
  if (needs.spreads_by_default()) return true;
  if (const auto gang = model::gang_of(waiting)) {
    const auto is_member = [&](const model::Pod* pod) {
      return pod != nullptr && model::gang_of(*pod) == gang;
    };
    if (is_member(before) || is_member(after)) return true;
  }
  return std::ranges::any_of(waiting.spec->topology_spread_constraints, [&](const auto& constraint) {
    const auto counts = [&](const model::Pod* pod) {
      return pod != nullptr && !pod->terminating && model::matches(constraint.label_selector, pod->labels);
    };
    return constraint.do_not_schedule && counts(before) != counts(after);
  });
}

bool uses_volume_claim(const model::Pod& pod, const model::Symbol& ns, const model::Symbol& name) {
  return pod.ns == ns && std::ranges::any_of(pod.spec->volumes, [&](const model::Volume& volume) {
           return volume.claim_template ? name.view() == pod.name.str() + '-' + volume.name.str()
                                        : volume.source.id == name;
         });
}

bool uses_resource_claim(const model::Pod& pod, const model::ResourceClaim& claim) {
  return pod.ns == claim.ns && ((claim.controller && claim.controller->name == pod.name) ||
                                std::ranges::count(pod.spec->resource_claims, claim.name,
                                                   &model::PodResourceClaim::claim_name) > 0);
}

engine::NodeUsage usage_without_pods_below(const engine::NodeRecord& node, std::int32_t priority) {
  engine::NodeUsage usage = node.usage;
  for (const engine::PodRecord* pod : node.pods) {
    if (pod->priority < priority) usage.remove(*pod);
  }
  return usage;
}

}  // namespace

void QueueingHints::park(QueueEntry& entry, const engine::PodRecord& pod) {
  queue_.park(entry, std::make_unique<const PodNeeds>(pod, configuration_, cluster_.node_count() > 0));
}

void QueueingHints::node_changed(const model::Node* before, const model::Symbol& name) {
  if (queue_.count(QueueEntry::State::unschedulable) == 0) return;
  const engine::NodeRecord* record = cluster_.find_node(name);
  assert(record != nullptr);
  wake_for_room_on(*record);
  const model::Node& after = *record->node;
  if (before == nullptr || before->labels != after.labels || before->taints != after.taints)
    wake_for_topology_of(*record);
}

void QueueingHints::node_leaving(const model::Symbol& name) {
  const engine::NodeRecord* record = cluster_.find_node(name);
  if (record == nullptr) return;
  for (const engine::PodRecord* nominee : record->nominees) {
    wake_named([&](const PodNeeds& needs) {
      return needs.pod().name == nominee->pod->name && needs.pod().ns == nominee->pod->ns;
    });
  }
  wake_for_topology_of(*record);
}

void QueueingHints::pod_changed(const model::Pod* before, const model::Pod* after,
                                const model::Symbol& node) {
  assert(before != nullptr || after != nullptr);
  if (queue_.count(QueueEntry::State::unschedulable) == 0) return;
  if (after == nullptr || (before != nullptr && scales_down(*before, *after, configuration_.release))) {
    if (const engine::NodeRecord* record = cluster_.find_node(node)) wake_for_room_on(*record);
  }
  if (after == nullptr && may_exclude_any(*before))
    wake_concerned([&](const PodNeeds& needs) { return may_exclude(*before, needs.pod()); });
  // Where the cluster plays the claim controller, the pod's devices have gone with it.
  if (after == nullptr &&
      (!before->spec->resource_claims.empty() || configuration_.release.device_extended_resources))
    wake_concerned(&PodNeeds::uses_devices);
  if (!queue_.has_dependent_pods()) return;
  const Concern is_concerned = [&](const PodNeeds& needs) {
    return counts_differently(needs, before, after);
  };
  queue_.wake_dependent_if([&](QueueEntry& pod) { return may_be_helped(pod, is_concerned); });
}

void QueueingHints::reservations_released(const model::Pod& pod) {
  if (!pod.spec->volumes.empty()) object_changed(model::Kind::PersistentVolume, {}, {});
}

void QueueingHints::resource_claim_changed(const model::ResourceClaim* before,
                                           const model::ResourceClaim* after) {
  wake_named([&](const PodNeeds& needs) {
    return uses_resource_claim(needs.pod(), after != nullptr ? *after : *before);
  });
  const auto is_same_device = [](const model::AllocatedDevice& one, const model::AllocatedDevice& other) {
    return one.driver == other.driver && one.pool == other.pool && one.device == other.device;
  };
  if (before == nullptr || !before->allocation) return;
  if (after == nullptr || !after->allocation ||
      !std::ranges::equal(before->allocation->devices, after->allocation->devices, is_same_device))
    wake_concerned(&PodNeeds::uses_devices);
}

void QueueingHints::object_changed(model::Kind kind, const model::Symbol& ns, const model::Symbol& name) {
  using model::Kind;
  if (model::is_device_kind(kind)) return wake_concerned(&PodNeeds::uses_devices);
  if (model::is_pod_group(kind)) {
    return wake_named([&](const PodNeeds& needs) {
      const auto gang = model::gang_of(needs.pod());
      return gang && gang->ns == ns && gang->name == name;
    });
  }
  switch (kind) {
    case Kind::Namespace:  // Any pod's affinity term may select it by its labels.
      return wake_concerned([](const PodNeeds&) { return true; });
    case Kind::Service:
    case Kind::ReplicationController:
    case Kind::ReplicaSet:
    case Kind::StatefulSet:
      return wake_concerned(
          [&](const PodNeeds& needs) { return needs.spreads_by_default() && needs.pod().ns == ns; });
    case Kind::PersistentVolumeClaim:
      return wake_named([&](const PodNeeds& needs) { return uses_volume_claim(needs.pod(), ns, name); });
    case Kind::PersistentVolume:
    case Kind::StorageClass:
    case Kind::CSINode:
    case Kind::CSIDriver:
    case Kind::CSIStorageCapacity:
    case Kind::VolumeAttachment:
      return wake_concerned([](const PodNeeds& needs) { return !needs.pod().spec->volumes.empty(); });
    default:  // No filter reads it. A disruption budget only ranks the candidates for preemption.
      return;
  }
}

void QueueingHints::wake_for_room_on(const engine::NodeRecord& node) {
  std::map<std::int32_t, engine::NodeUsage> usage_by_priority;  // Of the pods that such a pod cannot evict.
  const auto has_room = [&](const PodNeeds& needs) {
    if (needs.fits_beside(node.usage)) return true;
    if (!needs.fits_if_empty(node.usage) || !may_evict(needs)) return false;
    const auto [usage, is_new] = usage_by_priority.try_emplace(needs.pod().priority());
    if (is_new) usage->second = usage_without_pods_below(node, usage->first);
    return needs.fits_beside(usage->second);
  };
  queue_.wake_if([&](QueueEntry& pod) {
    return pod.needs->is_unpredictable() || (has_room(*pod.needs) && pod.needs->is_suited_by(*node.node));
  });
}

// A node that enters or leaves a topology domain changes the domains to spread over, and takes its pods
// along.
void QueueingHints::wake_for_topology_of(const engine::NodeRecord& node) {
  std::vector<const model::Pod*> excluding;
  for (const engine::PodRecord* pod : node.pods) {
    if (may_exclude_any(*pod->pod)) excluding.push_back(pod->pod.get());
  }
  wake_concerned([&](const PodNeeds& needs) {
    return needs.depends_on_other_pods() || std::ranges::any_of(excluding, [&](const model::Pod* pod) {
             return may_exclude(*pod, needs.pod());
           });
  });
}

// For an object that a pod names itself. With or without room, its message may be about that object.
void QueueingHints::wake_named(const Concern& is_concerned) {
  queue_.wake_if([&](QueueEntry& pod) { return pod.needs->is_unpredictable() || is_concerned(*pod.needs); });
}

void QueueingHints::wake_concerned(const Concern& is_concerned) {
  queue_.wake_if([&](QueueEntry& pod) { return may_be_helped(pod, is_concerned); });
}

bool QueueingHints::may_be_helped(QueueEntry& pod, const Concern& is_concerned) {
  if (pod.needs->is_unpredictable()) return true;
  if (pod.lacks_room || !is_concerned(*pod.needs)) return false;
  pod.lacks_room = !has_room_somewhere(*pod.needs);
  return !pod.lacks_room;
}

// This looks at every node, but at most once after each attempt: the pod is then woken, or known to lack
// room.
bool QueueingHints::has_room_somewhere(const PodNeeds& needs) {
  const bool evicts = may_evict(needs);
  cluster_.renumber();
  return std::ranges::any_of(cluster_.nodes(), [&](const engine::NodeRecord* node) {
    return node->live && (evicts ? needs.fits_if_empty(node->usage) : needs.fits_beside(node->usage)) &&
           needs.is_suited_by(*node->node);
  });
}

bool QueueingHints::may_evict(const PodNeeds& needs) const {
  return needs.may_preempt() && cluster_.has_pod_below(needs.pod().priority());
}

}  // namespace stowage::controllers
