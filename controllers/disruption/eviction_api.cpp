#include "controllers/disruption/eviction_api.h"

#include <fmt/format.h>

#include <algorithm>

#include "controllers/cluster/pod_roles.h"

namespace stowage::controllers {
namespace {

// As upstream's canIgnorePDB. One that was placed here is running, whatever its status said while it waited.
bool is_exempt_from_budgets(const model::Pod& pod) {
  const bool has_not_started =
      !pod.node_name.empty() && pod.status.has_phase && pod.status.phase == model::PodPhase::Pending;
  return pod.terminating || has_not_started;
}

// Its budget has already been charged for it.
bool is_listed_as_disrupted(const model::Pod& pod, const Budget& budget) {
  return std::ranges::find(budget.object->disrupted_pods, pod.name) != budget.object->disrupted_pods.end();
}

}  // namespace

EvictionApi::EvictionApi(const DrainBudgets& budgets) : budgets_(budgets) {
  accounts_.reserve(budgets.all().size());
  for (const Budget& budget : budgets.all()) accounts_.push_back({.surplus = budget.surplus});
}

EvictionApi::Request EvictionApi::request_for(const engine::PodRecord& record) {
  Request request = {.record = &record, .pod = record.pod, .is_ready = is_ready(*record.pod)};
  if (!is_exempt_from_budgets(*record.pod)) request.budgets = budgets_.covering(*record.pod);
  for (const std::size_t position : request.budgets) ++accounts_[position].requests;
  request.is_charged = request.budgets.size() == 1 &&
                       is_listed_as_disrupted(*record.pod, budgets_.all()[request.budgets.front()]);
  return request;
}

bool EvictionApi::allows(const Request& request) const {
  if (request.budgets.size() != 1) return request.budgets.empty();
  const Budget& budget = budgets_.all()[request.budgets.front()];
  const std::int64_t surplus = accounts_[request.budgets.front()].surplus;
  if (budget.allows_disruptions && surplus > 0) return true;
  if (request.is_charged) return true;
  if (request.is_ready) return false;
  return budget.object->always_evicts_unhealthy || (budget.wants_healthy_pods && surplus >= 0);
}

bool EvictionApi::grants(const Request& request) {
  if (allows(request)) return true;
  for (const std::size_t position : request.budgets) accounts_[position].has_refused = true;
  return false;
}

std::string EvictionApi::give_up(const Request& request) {
  std::vector<std::string> names;
  for (const std::size_t position : request.budgets) {
    accounts_[position].refuses_for_good = true;
    names.push_back(budgets_.all()[position].object->full_name());
  }
  if (names.size() == 1) return fmt::format("the disruption budget {} allows no eviction", names.front());
  return fmt::format("the Eviction API refuses a pod that has several disruption budgets ({})",
                     fmt::join(names, ", "));
}

void EvictionApi::note_placed(const model::Pod& pod) {
  for (const std::size_t position : budgets_.covering(pod)) ++accounts_[position].surplus;
}

void EvictionApi::note_disrupted(const model::PodRef& pod) {
  if (!accounts_.empty() && is_ready(*pod) && !disrupted_.contains(pod)) charge(pod, budgets_.covering(*pod));
}

void EvictionApi::note_disrupted(const Request& request) {
  if (is_exempt_from_budgets(*request.pod)) return note_disrupted(request.pod);
  if (request.is_ready) charge(request.pod, request.budgets);
}

void EvictionApi::charge(const model::PodRef& pod, const DrainBudgets::Positions& positions) {
  if (positions.empty() || !disrupted_.insert(pod).second) return;
  for (const std::size_t position : positions) {
    const bool was_charged =
        !pod->node_name.empty() && is_listed_as_disrupted(*pod, budgets_.all()[position]);
    if (!was_charged) --accounts_[position].surplus;
  }
}

std::vector<WhatIf::Blocker> EvictionApi::blockers() const {
  std::vector<WhatIf::Blocker> blockers;
  for (std::size_t position = 0; position < accounts_.size(); ++position) {
    const Budget& budget = budgets_.all()[position];
    const Account& account = accounts_[position];
    if (!account.has_refused) continue;
    blockers.push_back(
        {.budget = budget.object->full_name(),
         .evictions = account.requests,
         .disruptions_allowed = budget.allows_disruptions ? std::max<std::int64_t>(budget.surplus, 0) : 0,
         .for_good = account.refuses_for_good});
  }
  return blockers;
}

}  // namespace stowage::controllers
