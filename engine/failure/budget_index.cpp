#include "engine/failure/budget_index.h"

#include <algorithm>

namespace stowage::engine {
namespace {

// Null if it selects nothing. For preemption an empty selector does so, unlike everywhere else.
const model::PodDisruptionBudget* if_selecting(const model::Object* object) {
  const auto* budget = static_cast<const model::PodDisruptionBudget*>(object);
  return budget != nullptr && budget->selector && !budget->selector->requirements.empty() ? budget : nullptr;
}

// A pod may get zone labels from its node, and is then not found by them.
LabelSelector without_copied_labels(LabelSelector selector) {
  std::erase_if(selector.requirements,
                [](const model::Requirement& one) { return is_copied_topology_label(one.key); });
  return selector;
}

bool protects_no_less(const model::PodDisruptionBudget& after, const model::PodDisruptionBudget& before) {
  return after.disruptions_allowed <= 0 && after.selector == before.selector &&
         after.disrupted_pods == before.disrupted_pods;
}

}  // namespace

const BudgetIndex& BudgetIndex::current(Cluster& cluster) {
  auto& index = cluster.shared_index<BudgetIndex>();
  index.catch_up(cluster.objects());
  return index;
}

void BudgetIndex::catch_up(const model::ObjectStore& objects) {
  is_empty_ = objects.all(Kind::PodDisruptionBudget).empty();
  const auto edits = edits_.advance(objects);
  if (!edits) {
    ++loosened_version_;
    by_selector_ = {};
    for (const auto& [name, object] : objects.all(Kind::PodDisruptionBudget)) {
      if (const auto* budget = if_selecting(object.get()))
        by_selector_.add(budget->ns, without_copied_labels(*budget->selector), budget);
    }
    return;
  }
  for (const model::ObjectStore::Edit& edit : *edits) {
    const auto* before = if_selecting(edit.before.get());
    const auto* after = if_selecting(edit.after.get());
    if (before != nullptr) by_selector_.remove(before->ns, without_copied_labels(*before->selector), before);
    if (after != nullptr) by_selector_.add(after->ns, without_copied_labels(*after->selector), after);
    if (before != nullptr && before->disruptions_allowed <= 0 &&
        (after == nullptr || !protects_no_less(*after, *before)))
      ++loosened_version_;
  }
}

BudgetIndex::Budgets BudgetIndex::of(const PodRecord& record) const {
  const Pod& pod = *record.pod;
  Budgets budgets;
  if (!record.has_labels()) return budgets;
  by_selector_.for_each_candidate(pod.ns, pod.labels, [&](const model::PodDisruptionBudget* budget) {
    if (record.is_selected_by(*budget->selector) && std::ranges::count(budget->disrupted_pods, pod.name) == 0)
      budgets.push_back(budget);
  });
  std::ranges::sort(budgets, {}, &model::PodDisruptionBudget::name);
  return budgets;
}

}  // namespace stowage::engine
