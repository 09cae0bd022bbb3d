#include "engine/cycle/reservation.h"

#include <algorithm>

#include "engine/failure/messages.h"

namespace stowage::engine {
namespace {

// The first rejection is the answer. After a hold the other plugins are still asked, as one may reject.
Permit ask_permits(const Plan& plan, const PodRecord& pod, const NodeView& node) {
  PreparedRules rules = plan.reservers;
  std::sort(rules.begin(), rules.end(), [](const PreparedRule* a, const PreparedRule* b) {
    return a->plugin->permit < b->plugin->permit;
  });
  Permit outcome;
  for (const PreparedRule* prepared : rules) {
    if (!prepared->plugin->permit) continue;
    Permit permit = prepared->reserver().permit(pod, node);
    if (permit.answer == Permit::Answer::reject) return permit;
    if (outcome.answer == Permit::Answer::allow) outcome = std::move(permit);
  }
  return outcome;
}

void unreserve_all(const Plan& plan, const PodRecord& pod, const NodeView& node) {
  std::for_each(plan.reservers.rbegin(), plan.reservers.rend(), [&](const PreparedRule* prepared) {
    if (prepared->plugin->reserve) prepared->reserver().unreserve(pod, node);
  });
}

}  // namespace

void reserve_and_permit(Cluster& cluster, const Plan& plan, const PodRecord& pod, NodeIndex node,
                        Decision& decision) {
  const NodeView view(cluster.node(node));
  std::vector<ObjectRef> claimed;
  Permit permit;
  try {
    for (const PreparedRule* prepared : plan.reservers) {
      if (!prepared->plugin->reserve) continue;
      for (ObjectRef& object : prepared->reserver().reserve(pod, view)) claimed.push_back(std::move(object));
    }
    permit = ask_permits(plan, pod, view);
  } catch (const ReserveRefused& refusal) {
    permit = {Permit::Answer::reject, refusal.what()};
  } catch (...) {
    unreserve_all(plan, pod, view);
    throw;
  }
  if (permit.answer == Permit::Answer::allow && claimed.empty()) return;

  auto details = std::make_shared<Decision::Details>();
  decision.details = details;
  if (permit.answer == Permit::Answer::reject) {
    unreserve_all(plan, pod, view);
    decision.status = Status::unschedulable;
    details->message = rejection_message(1, "1 " + permit.message);  // Upstream counts only the chosen node.
    return;
  }
  if (permit.answer == Permit::Answer::hold) {
    decision.status = Status::held;
    details->message = std::move(permit.message);
  }
  details->reserved = store_objects(cluster, std::move(claimed));
}

std::vector<Decision::Reservation> pair_with_stored(const Cluster& cluster, std::vector<ObjectRef> objects) {
  std::vector<Decision::Reservation> changes;
  changes.reserve(objects.size());
  for (ObjectRef& object : objects) {
    const ObjectRef& before = cluster.objects().get(object->kind, object->ns, object->name);
    changes.push_back({before, std::move(object)});
  }
  return changes;
}

std::vector<Decision::Reservation> store_objects(Cluster& cluster, std::vector<ObjectRef> objects) {
  std::vector<Decision::Reservation> changes = pair_with_stored(cluster, std::move(objects));
  for (const Decision::Reservation& change : changes) cluster.put(change.after);
  return changes;
}

}  // namespace stowage::engine
