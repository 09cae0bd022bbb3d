#include "controllers/disruption/drain_budgets.h"

#include <algorithm>
#include <map>
#include <set>

#include "controllers/cluster/displacing.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/workloads/ownership.h"

namespace stowage::controllers {
namespace {

// The pods that one budget selects.
struct CoveredPods {
  struct Siblings {
    const model::Pod* one = nullptr;
    std::int64_t count = 0;  // Without those that are being deleted.
  };

  void add(const engine::PodRecord& record, const model::PodDisruptionBudget& budget) {
    const model::Pod& pod = *record.pod;
    ++all;
    const bool is_disrupted =
        std::ranges::find(budget.disrupted_pods, pod.name) != budget.disrupted_pods.end();
    healthy += is_ready(record) && !is_disrupted ? 1 : 0;
    if (!pod.controller) return;
    Siblings& siblings = by_controller[{pod.controller->kind, pod.controller->name}];
    siblings.one = &pod;
    siblings.count += pod.terminating ? 0 : 1;
  }

  std::int64_t all = 0;
  std::int64_t healthy = 0;
  std::map<std::pair<model::Symbol, model::Symbol>, Siblings> by_controller;
};

const model::Workload* top_workload_object(const model::Pod& pod, const model::ObjectStore& objects) {
  const std::optional<WorkloadName> top = top_workload(pod, objects);
  return top ? static_cast<const model::Workload*>(objects.find(top->kind, top->ns, top->name)) : nullptr;
}

// The sum of the controllers' `replicas`, as upstream's getExpectedScale. For a controller that the input
// lacks, its pods are counted. Nothing if one has no scale, which makes the disruption controller give up.
std::optional<std::int64_t> expected_scale(const CoveredPods& pods, const model::ObjectStore& objects) {
  std::set<const model::Workload*> counted;
  std::int64_t scale = 0;
  for (const auto& [controller, siblings] : pods.by_controller) {
    const std::optional<WorkloadName> direct = direct_workload(*siblings.one);
    if (direct && (direct->kind == model::Kind::Job || direct->kind == model::Kind::DaemonSet))
      return std::nullopt;
    const model::Workload* workload = top_workload_object(*siblings.one, objects);
    if (workload == nullptr) {
      scale += siblings.count;
    } else if (counted.insert(workload).second) {
      scale += workload->replicas.value_or(1);
    }
  }
  return scale;
}

bool has_applied_workload(const CoveredPods& pods, const model::ObjectStore& objects) {
  return std::ranges::any_of(pods.by_controller, [&](const auto& entry) {
    const model::Workload* workload = top_workload_object(*entry.second.one, objects);
    return workload != nullptr && workload->applied;
  });
}

void read_status(Budget& budget) {
  const model::PodDisruptionBudget::Counts& counts = *budget.object->counts;
  const std::int32_t allowed = budget.object->disruptions_allowed;
  // Evictions lower `disruptionsAllowed` at once, and the counts only later.
  budget.surplus = allowed > 0 ? allowed : std::min(0, counts.current_healthy - counts.desired_healthy);
  budget.wants_healthy_pods = counts.desired_healthy > 0;
  budget.allows_disruptions = allowed > 0 || counts.expected_pods != 0;
}

// As upstream's getExpectedPodCount and updatePdbStatus.
void read_spec(Budget& budget, const CoveredPods& pods, const model::ObjectStore& objects) {
  const model::PodDisruptionBudget& spec = *budget.object;
  std::optional<std::int64_t> expected = pods.all;
  if (spec.max_unavailable || (spec.min_available && spec.min_available->is_percent)) {
    expected = expected_scale(pods, objects);
  }
  if (!expected) return;
  std::int64_t desired = 0;
  if (spec.max_unavailable) {
    desired = std::max<std::int64_t>(*expected - spec.max_unavailable->rounded_up(*expected), 0);
  } else if (spec.min_available) {
    desired = spec.min_available->rounded_up(*expected);
  } else if (spec.disruptions_allowed > 0) {  // Written by hand, with a status in place of a limit.
    desired = pods.healthy - spec.disruptions_allowed;
  } else {
    return;
  }
  budget.surplus = pods.healthy - desired;
  budget.wants_healthy_pods = desired > 0;
  budget.allows_disruptions = *expected > 0;
}

}  // namespace

DrainBudgets::DrainBudgets(const engine::Cluster& cluster, std::span<const model::Symbol> drained,
                           bool has_applied_workloads) {
  const model::ObjectStore::Table& table = cluster.objects().all(model::Kind::PodDisruptionBudget);
  if (table.empty()) return;
  std::vector<const engine::PodRecord*> pods;
  std::set<model::Symbol> namespaces;
  for (const model::Symbol& node : drained) {
    std::ranges::copy(movable_pods(*cluster.find_node(node)), std::back_inserter(pods));
  }
  // In input order replicas are neighbours, and share what is read of them.
  std::ranges::sort(pods, {}, &engine::PodRecord::arrival);
  for (const engine::PodRecord* record : pods) namespaces.insert(namespaces.end(), record->pod->ns);
  for (const model::Symbol& ns : namespaces) {
    for (auto at = table.lower_bound({ns, {}}); at != table.end() && at->first.ns == ns; ++at) {
      auto object = std::static_pointer_cast<const model::PodDisruptionBudget>(at->second);
      if (object->selector) budgets_.push_back({std::move(object)});
    }
  }
  index_budgets();
  keep_those_covering(pods);
  work_out(cluster, has_applied_workloads);
}

void DrainBudgets::index_budgets() {
  positions_ = {};
  for (std::size_t at = 0; at < budgets_.size(); ++at) {
    positions_.add(budgets_[at].object->ns, *budgets_[at].object->selector, at);
  }
}

template <class Visit>
void DrainBudgets::for_each_cover(std::span<const engine::PodRecord* const> pods, Visit visit) const {
  const model::Pod* last = nullptr;
  Positions positions;
  parallel::pipeline(
      pods.size(), 8, [&](std::size_t i) { parallel::prefetch_line(pods[i]); },
      [&](std::size_t i) { parallel::prefetch(*pods[i]->pod); },
      [&](std::size_t i) { parallel::prefetch_items(pods[i]->pod->labels); },
      [&](std::size_t i) {
        const model::Pod& pod = *pods[i]->pod;
        if (last == nullptr || last->ns != pod.ns || last->labels != pod.labels) positions = covering(pod);
        last = &pod;
        for (const std::size_t position : positions) visit(*pods[i], position);
      });
}

void DrainBudgets::keep_those_covering(std::span<const engine::PodRecord* const> pods) {
  std::vector<bool> covers(budgets_.size());
  for_each_cover(pods,
                 [&](const engine::PodRecord& /*record*/, std::size_t position) { covers[position] = true; });
  std::vector<Budget> kept;
  for (std::size_t position = 0; position < budgets_.size(); ++position) {
    if (covers[position]) kept.push_back(std::move(budgets_[position]));
  }
  budgets_ = std::move(kept);
  index_budgets();
}

void DrainBudgets::work_out(const engine::Cluster& cluster, bool has_applied_workloads) {
  std::vector<CoveredPods> covered(budgets_.size());
  const auto needs_pods = [&](const Budget& budget) {
    return has_applied_workloads || !budget.object->counts;
  };
  if (std::ranges::any_of(budgets_, needs_pods)) {
    for_each_cover(cluster.pods(), [&](const engine::PodRecord& record, std::size_t at) {
      covered[at].add(record, *budgets_[at].object);
    });
  }
  for (std::size_t at = 0; at < budgets_.size(); ++at) {
    if (budgets_[at].object->counts && !has_applied_workload(covered[at], cluster.objects())) {
      read_status(budgets_[at]);
    } else {
      read_spec(budgets_[at], covered[at], cluster.objects());
    }
  }
}

DrainBudgets::Positions DrainBudgets::covering(const model::Pod& pod) const {
  Positions found;
  positions_.for_each_candidate(pod.ns, pod.labels, [&](std::size_t position) {
    if (budgets_[position].object->selector->matches(pod.labels)) found.push_back(position);
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace stowage::controllers
