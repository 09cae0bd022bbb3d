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

bool selects_alike(const model::PodDisruptionBudget* a, const model::PodDisruptionBudget* b) {
  return a != nullptr && b != nullptr && a->selector == b->selector && a->disrupted_pods == b->disrupted_pods;
}

}  // namespace

const BudgetIndex& BudgetIndex::current(Cluster& cluster) {
  auto& index = cluster.shared_index<BudgetIndex>();
  index.catch_up(cluster);
  return index;
}

void BudgetIndex::catch_up(const Cluster& cluster) {
  const model::ObjectStore& objects = cluster.objects();
  is_empty_ = objects.all(Kind::PodDisruptionBudget).empty();
  if (!is_empty_ && found_.size() < cluster.pod_id_limit()) found_.resize(cluster.pod_id_limit());
  const auto edits = edits_.advance(objects);
  if (!edits) {
    ++loosened_version_;
    ++selection_;
    by_selector_ = {};
    latest_.clear();
    for (const auto& [name, object] : objects.all(Kind::PodDisruptionBudget)) {
      if (const auto* budget = if_selecting(object.get())) add(*budget);
    }
    return;
  }
  for (const model::ObjectStore::Edit& edit : *edits) {
    const auto* before = if_selecting(edit.before.get());
    const auto* after = if_selecting(edit.after.get());
    const bool is_alike = selects_alike(before, after);
    if (is_alike) {
      latest_.at(std::pair(after->ns, after->name)) = after;
    } else {
      ++selection_;
      if (before != nullptr) remove(*before);
      if (after != nullptr) add(*after);
    }
    if (before != nullptr && before->disruptions_allowed <= 0 &&
        (!is_alike || after->disruptions_allowed > 0))
      ++loosened_version_;
  }
}

void BudgetIndex::add(const model::PodDisruptionBudget& budget) {
  Latest& latest = latest_[std::pair(budget.ns, budget.name)] = &budget;
  by_selector_.add(budget.ns, without_copied_labels(*budget.selector), &latest);
}

void BudgetIndex::remove(const model::PodDisruptionBudget& budget) {
  const auto entry = latest_.find(std::pair(budget.ns, budget.name));
  by_selector_.remove(budget.ns, without_copied_labels(*budget.selector), &entry->second);
  latest_.erase(entry);
}

void BudgetIndex::prefetch(std::span<const PodRecord* const> pods) const {
  if (is_empty_) return;
  for (const PodRecord* pod : pods) parallel::prefetch(found_[raw(pod->id)]);
  for (const PodRecord* pod : pods) {
    const Found& found = found_[raw(pod->id)];
    if (found.pod == pod->pod) {
      parallel::prefetch_line(found.budget);
    } else {
      parallel::prefetch_items(pod->pod->labels);
    }
  }
  for (const PodRecord* pod : pods) {
    const Found& found = found_[raw(pod->id)];
    if (found.budget != nullptr && found.selection == selection_)
      parallel::prefetch((*found.budget)->disruptions_allowed);
  }
}

BudgetIndex::Budgets BudgetIndex::of(const PodRecord& record) const {
  if (is_empty_) return {};
  Found& found = found_[raw(record.id)];
  if (found.pod == record.pod && found.selection == selection_)
    return found.budget != nullptr ? Budgets{*found.budget} : Budgets{};

  const Pod& pod = *record.pod;
  Budgets budgets;
  const Latest* last = nullptr;
  if (!record.has_labels()) return budgets;
  by_selector_.for_each_candidate(pod.ns, pod.labels, [&](const Latest* latest) {
    const model::PodDisruptionBudget& budget = **latest;
    if (!record.is_selected_by(*budget.selector) || std::ranges::count(budget.disrupted_pods, pod.name) > 0)
      return;
    budgets.push_back(&budget);
    last = latest;
  });
  if (budgets.size() <= 1 && !record.takes_topology_labels) found = {record.pod, last, selection_};
  std::ranges::sort(budgets, {}, &model::PodDisruptionBudget::name);
  return budgets;
}

}  // namespace stowage::engine
