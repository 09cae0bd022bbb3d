#include "engine/cycle/reservation.h"

#include <algorithm>

#include "engine/failure/messages.h"

namespace stowage::engine {
namespace {

// A rejection ends the round. A hold does not, since a later plugin may still reject.
Permit ask_permits(const Plan& plan, const PodRecord& pod, const NodeView& node) {
  Parts parts = plan.reservers;
  std::sort(parts.begin(), parts.end(),
            [](const Part* a, const Part* b) { return a->plugin->permit < b->plugin->permit; });
  Permit outcome;
  for (const Part* part : parts) {
    if (!part->plugin->permit) continue;
    Permit permit = part->rule->permit(pod, node);
    if (permit.answer == Permit::Answer::reject) return permit;
    if (outcome.answer == Permit::Answer::allow) outcome = std::move(permit);
  }
  return outcome;
}

void unreserve_all(const Plan& plan, const PodRecord& pod, const NodeView& node) {
  std::for_each(plan.reservers.rbegin(), plan.reservers.rend(), [&](const Part* part) {
    if (part->plugin->reserve) part->rule->unreserve(pod, node);
  });
}

}  // namespace

void reserve_and_permit(Cluster& cluster, const Plan& plan, const PodRecord& pod, NodeIndex node,
                        Decision& decision) {
  const NodeView view(cluster.node(node));
  std::vector<ObjectRef> claimed;
  Permit permit;
  try {
    for (const Part* part : plan.reservers) {
      if (!part->plugin->reserve) continue;
      for (ObjectRef& object : part->rule->reserve(pod, view)) claimed.push_back(std::move(object));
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
  for (ObjectRef& object : claimed) {
    const model::ObjectStore::Table& table = cluster.objects().all(object->kind);
    const auto before = table.find({object->ns, object->name});
    details->reserved.push_back({before != table.end() ? before->second : nullptr, object});
    cluster.put(std::move(object));
  }
}

}  // namespace stowage::engine
