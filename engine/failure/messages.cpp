#include "engine/failure/messages.h"

#include <algorithm>
#include <map>

namespace stowage::engine {
namespace {

// Counts nodes by reason. Failures are put into words once for each kind, not for each node.
class ReasonCounts {
 public:
  void add(const Failure& failure) {
    const std::pair kind(failure.filter, failure.reasons);
    if (last_ == nullptr || kind != last_kind_) last_ = &failures_[kind];
    last_kind_ = kind;
    ++*last_;
  }
  void add(const std::string& reason, std::size_t nodes) {
    if (nodes > 0) reasons_[reason] += nodes;
  }

  std::string message(const Plan& plan, std::size_t node_count) {
    for (const auto& [kind, nodes] : failures_) {
      for (const std::string& reason : Failure{kind.second, kind.first}.describe(plan)) add(reason, nodes);
    }
    std::vector<std::string> items;
    items.reserve(reasons_.size());
    for (const auto& [reason, nodes] : reasons_) items.push_back(std::to_string(nodes) + ' ' + reason);
    std::sort(items.begin(), items.end());  // As text, so "10 ..." comes before "2 ...".
    std::string body;
    for (const std::string& item : items) body += (body.empty() ? "" : ", ") + item;
    return rejection_message(node_count, body);
  }

 private:
  using FailureKind = std::pair<std::uint32_t, std::uint64_t>;
  absl::flat_hash_map<FailureKind, std::size_t> failures_;
  std::size_t* last_ = nullptr;
  FailureKind last_kind_;
  std::map<std::string, std::size_t> reasons_;
};

std::string outside_reason(const Plan& plan) {
  std::vector<std::string> names;
  for (const Part* part : plan.confining) names.push_back(part->plugin->info.name);
  std::sort(names.begin(), names.end());
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : " ") + name;
  return unsatisfied_reason(list);
}

}  // namespace

std::string unsatisfied_reason(const std::string& plugins) {
  return "node(s) didn't satisfy plugin(s) [" + plugins + "]";
}

std::string rejection_message(std::size_t node_count, const std::string& reason) {
  return "0/" + std::to_string(node_count) +
         " nodes are available:" + (reason.empty() ? "" : ' ' + reason + '.');
}

std::string filter_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                           const Diagnosis& diagnosis) {
  ReasonCounts counts;
  for (const Failure& failure : diagnosis.failures) {
    if (failure.failed()) counts.add(failure);
  }
  for (const FilterResult::Rejection& rejection : filtered.rejections) counts.add(rejection.reason, 1);
  if (!plan.confining.empty()) counts.add(outside_reason(plan), cluster.node_count() - filtered.failed_count);
  return counts.message(plan, cluster.node_count());
}

std::string preemption_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                               const Diagnosis& diagnosis) {
  ReasonCounts counts;
  std::size_t without_victims = 0;
  std::size_t still_failing = 0;
  if (diagnosis.has_trials) {
    for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) {
      if (diagnosis.results[i] == TrialResult::no_victims) ++without_victims;
      if (diagnosis.results[i] != TrialResult::still_fails) continue;
      counts.add(diagnosis.remaining[i]);
      ++still_failing;
    }
  } else {
    for (const Failure& failure : diagnosis.failures)
      without_victims += failure.failed() && !failure.unresolvable ? 1 : 0;
    for (const FilterResult::Rejection& rejection : filtered.rejections)
      without_victims += rejection.unresolvable ? 0 : 1;
  }
  counts.add("No preemption victims found for incoming pod", without_victims);
  counts.add("Preemption is not helpful for scheduling",
             cluster.node_count() - without_victims - still_failing);
  return counts.message(plan, cluster.node_count());
}

}  // namespace stowage::engine
