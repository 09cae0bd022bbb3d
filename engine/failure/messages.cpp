#include "engine/failure/messages.h"

#include <algorithm>
#include <map>

namespace stowage::engine {
namespace {

// Counts nodes by reason. Equal failures are put into words once, not for each node.
class ReasonCounts {
 public:
  ReasonCounts(const Cluster& cluster, const Plan& plan) : cluster_(cluster), plan_(plan) {}

  void add(const Failure& failure, NodeIndex node) {
    if (failure.worded_by_node) {
      add_words({failure, node, 1});
      return;
    }
    if (last_ == nullptr || last_->failure != failure) {
      last_ = &failures_.try_emplace({failure.filter, failure.reasons}, EqualFailures{failure, node, 0})
                   .first->second;
    }
    ++last_->nodes;
  }
  void add(const std::string& reason, std::size_t nodes) {
    if (nodes > 0) reasons_[reason] += nodes;
  }

  std::string message() {
    for (const auto& [key, equals] : failures_) add_words(equals);
    std::vector<std::string> items;
    items.reserve(reasons_.size());
    for (const auto& [reason, nodes] : reasons_) items.push_back(std::to_string(nodes) + ' ' + reason);
    std::sort(items.begin(), items.end());  // As text, so "10 ..." comes before "2 ...".
    std::string body;
    for (const std::string& item : items) body += (body.empty() ? "" : ", ") + item;
    return rejection_message(cluster_.node_count(), body);
  }

 private:
  struct EqualFailures {
    Failure failure;
    NodeIndex first;
    std::size_t nodes;
  };

  void add_words(const EqualFailures& equals) {
    for (const std::string& reason : equals.failure.describe(plan_, *cluster_.node(equals.first).node))
      add(reason, equals.nodes);
  }

  const Cluster& cluster_;
  const Plan& plan_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint64_t>, EqualFailures>
      failures_;  // By filter and reasons.
  EqualFailures* last_ = nullptr;
  std::map<std::string, std::size_t> reasons_;
};

std::string outside_reason(const Plan& plan) {
  std::vector<std::string> names;
  for (const PreparedRule* prepared : plan.naming_nodes) names.push_back(prepared->plugin->info.name);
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
  ReasonCounts counts(cluster, plan);
  for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) {
    if (diagnosis.failures[i].failed()) counts.add(diagnosis.failures[i], diagnosis.nodes[i]);
  }
  for (const FilterResult::Rejection& rejection : filtered.rejections) counts.add(rejection.reason, 1);
  if (!plan.naming_nodes.empty() && cluster.kubernetes().counts_nodes_outside_pre_filter_result)
    counts.add(outside_reason(plan), cluster.node_count() - filtered.failed_count);
  return counts.message();
}

std::string preemption_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                               const Diagnosis& diagnosis) {
  ReasonCounts counts(cluster, plan);
  std::size_t without_victims = 0;
  std::size_t still_failing = 0;
  if (diagnosis.has_trials) {
    for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) {
      if (diagnosis.results[i] == TrialResult::no_victims) ++without_victims;
      if (diagnosis.results[i] != TrialResult::still_fails) continue;
      counts.add(diagnosis.remaining[i], diagnosis.nodes[i]);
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
  return counts.message();
}

}  // namespace stowage::engine
