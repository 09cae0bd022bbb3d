#include "questions/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace stowage::questions {
namespace {

constexpr std::string_view kPreemptionPlugin = "DefaultPreemption";

bool keeps_a_node(const std::optional<Placement>& row) {
  return row && row->status == Status::placed && !row->evicted_by;
}

bool has_same_outcome(const Placement& a, const Placement& b) {
  return a.status == b.status && a.node == b.node && a.evicted_by.has_value() == b.evicted_by.has_value();
}

struct Cause {
  std::string plugin;
  std::string reason;
};

// One run's last attempt at a pod.
struct ComparedAttempt {
  const Placement& row;
  const Explanation* explanation;  // Null if the pod was never tried.

  const Explanation::NodeReport* report_on(std::string_view node) const {
    if (explanation == nullptr) return nullptr;
    const auto found = std::ranges::find(explanation->nodes, node, &Explanation::NodeReport::name);
    return found == explanation->nodes.end() ? nullptr : &*found;
  }
  const Explanation::Failure* failure_on(std::string_view node) const {
    const Explanation::NodeReport* report = report_on(node);
    return report == nullptr || report->failures.empty() ? nullptr : &report->failures.front();
  }
};

// The pod was never tried in one run, or lost its node again.
std::optional<Cause> cause_outside_attempts(const ChangedPod& change) {
  if (!change.from || !change.to) return Cause{"", "its controller makes it in only one of the runs"};
  for (const Placement* row : {&*change.to, &*change.from}) {
    if (row->status == Status::gated) return Cause{"SchedulingGates", "it is gated in only one of the runs"};
    if (row->status != Status::placed && (row->status != Status::unschedulable || row->is_error)) {
      return Cause{"", std::string(row->message.empty() ? to_string(row->status) : row->message)};
    }
  }
  if (change.from->node != change.to->node) return std::nullopt;
  const Placement& evicted = change.to->evicted_by ? *change.to : *change.from;
  return Cause{std::string(kPreemptionPlugin),
               evicted.evicted_by->str() + " evicts it in only one of the runs"};
}

// The node that `chooser` took passed its filters outright, and fails one in the `other` run.
std::optional<Cause> cause_in_filters(const ComparedAttempt& chooser, const ComparedAttempt& other,
                                      std::string_view other_run) {
  const std::string_view node = chooser.row.node;
  const Explanation::Failure* failure = other.failure_on(node);
  if (failure == nullptr || !chooser.row.victims.empty()) return std::nullopt;
  return Cause{failure->plugin,
               fmt::format("{} fails {}: {}", node, other_run, fmt::join(failure->reasons, ", "))};
}

// The node that `chooser` took by preemption is out of reach in the `other` run.
std::optional<Cause> cause_in_preemption(const ComparedAttempt& chooser, const ComparedAttempt& other,
                                         std::string_view other_run) {
  if (chooser.row.victims.empty()) return std::nullopt;
  const std::string_view node = chooser.row.node;
  const Explanation::Failure* failure = other.failure_on(node);
  if (failure != nullptr && failure->unresolvable) {
    return Cause{failure->plugin,
                 fmt::format("{} fails {}: {}", node, other_run, fmt::join(failure->reasons, ", "))};
  }
  return Cause{std::string(kPreemptionPlugin), fmt::format("it does not preempt on {} {}", node, other_run)};
}

// By how many points each plugin puts `node` ahead of `rival`. Nothing unless both were scored.
std::optional<std::map<std::string, std::int64_t>> leads_of(const ComparedAttempt& attempt,
                                                            std::string_view node, std::string_view rival) {
  const Explanation::NodeReport* ahead = attempt.report_on(node);
  const Explanation::NodeReport* behind = attempt.report_on(rival);
  if (ahead == nullptr || behind == nullptr || !ahead->feasible || !behind->feasible) return std::nullopt;
  std::map<std::string, std::int64_t> leads;
  for (const Explanation::Score& score : ahead->scores)
    leads[score.plugin] += score.normalised * score.weight;
  for (const Explanation::Score& score : behind->scores)
    leads[score.plugin] -= score.normalised * score.weight;
  return leads;
}

// The plugin whose scores moved furthest in favour of the new node.
Cause cause_in_scores(const ComparedAttempt& from, const ComparedAttempt& to) {
  auto before = leads_of(from, to.row.node, from.row.node);
  auto after = leads_of(to, to.row.node, from.row.node);
  if (!before || !after) return {"", "one run did not reach the other's node"};
  for (const auto& [plugin, lead] : *before) after->try_emplace(plugin, 0);
  Cause cause{"", "the two nodes tie"};
  std::int64_t largest_gain = 0;
  for (const auto& [plugin, lead] : *after) {
    const std::int64_t earlier = (*before)[plugin];
    if (lead - earlier <= largest_gain) continue;
    largest_gain = lead - earlier;
    cause = {plugin, fmt::format("{} against {} scores {:+} before and {:+} after", to.row.node,
                                 from.row.node, earlier, lead)};
  }
  return cause;
}

Cause cause_in_attempts(const ComparedAttempt& from, const ComparedAttempt& to) {
  for (const auto look : {cause_in_filters, cause_in_preemption}) {
    if (std::optional<Cause> cause = look(from, to, "after")) return *cause;
    if (std::optional<Cause> cause = look(to, from, "before")) return *cause;
  }
  if (from.row.status == Status::placed && to.row.status == Status::placed) return cause_in_scores(from, to);
  // The node passed, and something else kept the pod from it, such as the rest of its gang.
  return {"", std::string(from.row.status == Status::placed ? to.row.message : from.row.message)};
}

std::unordered_map<std::string_view, const Explanation*> by_pod(
    const std::vector<Explanation>& explanations) {
  std::unordered_map<std::string_view, const Explanation*> index;
  for (const Explanation& explanation : explanations) index[explanation.pod] = &explanation;
  return index;
}

std::vector<std::string> nodes_of(const ChangedPod& change) {
  std::vector<std::string> nodes;
  for (const std::optional<Placement>* row : {&change.from, &change.to}) {
    if (*row && !(*row)->node.empty()) nodes.emplace_back((*row)->node);
  }
  return nodes;
}

void link_to_earlier_changes(std::vector<ChangedPod>& changes,
                             const std::vector<Explanation>& in_order_of_attempts) {
  std::unordered_map<std::string_view, ChangedPod*> change_of;
  for (ChangedPod& change : changes) change_of[change.pod] = &change;
  std::unordered_map<std::string, std::string_view> last_change_on;
  for (const Explanation& attempt : in_order_of_attempts) {
    const auto found = change_of.find(attempt.pod);
    if (found == change_of.end()) continue;
    ChangedPod& change = *found->second;
    for (const std::string& node : nodes_of(change)) {
      const std::string_view earlier = std::exchange(last_change_on[node], change.pod);
      if (change.follows.empty() && earlier != change.pod) change.follows = earlier;
    }
  }
}

}  // namespace

bool ChangedPod::is_lost() const { return keeps_a_node(from) && !keeps_a_node(to); }

std::vector<ChangedPod> changed_pods(const Placements& from, const Placements& to) {
  // A name can have several rows, as when a controller makes a pod again. They pair up in order.
  std::multimap<std::string, std::size_t> unpaired;
  for (std::size_t row = 0; row < to.size(); ++row) unpaired.emplace(to[row].pod.str(), row);
  std::vector<ChangedPod> changes;
  for (Placement before : from) {
    std::string name = before.pod.str();
    std::optional<Placement> after;
    if (const auto found = unpaired.lower_bound(name); found != unpaired.end() && found->first == name) {
      after = to[found->second];
      unpaired.erase(found);
    }
    if (!after || !has_same_outcome(before, *after))
      changes.push_back({std::move(name), std::move(before), std::move(after)});
  }
  for (const auto& [name, row] : unpaired) changes.push_back({name, std::nullopt, to[row]});
  return changes;
}

std::map<std::string, std::vector<std::string>> nodes_to_explain(const std::vector<ChangedPod>& changes) {
  std::map<std::string, std::vector<std::string>> nodes;
  for (const ChangedPod& change : changes) nodes[change.pod] = nodes_of(change);
  return nodes;
}

void find_causes(std::vector<ChangedPod>& changes, const std::vector<Explanation>& from,
                 const std::vector<Explanation>& to) {
  auto before = by_pod(from);
  auto after = by_pod(to);
  for (ChangedPod& change : changes) {
    std::optional<Cause> cause = cause_outside_attempts(change);
    if (!cause)
      cause = cause_in_attempts({*change.from, before[change.pod]}, {*change.to, after[change.pod]});
    change.plugin = std::move(cause->plugin);
    change.reason = std::move(cause->reason);
  }
  link_to_earlier_changes(changes, to);
}

}  // namespace stowage::questions
