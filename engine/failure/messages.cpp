#include "engine/failure/messages.h"

#include <algorithm>
#include <functional>
#include <map>

namespace stowage::engine {
namespace {

// Counts nodes by reason. Equal failures are put into words once, not for each node.
class ReasonCounts {
 public:
  ReasonCounts(const Cluster& cluster, const Plan& plan) : cluster_(cluster), plan_(plan) {}

  void add(const EqualRejections& equals) {
    const Failure& failure = equals.failure;
    if (failure.worded_by_node) return add_words(equals);
    if (last_ == nullptr || last_->failure != failure) {
      last_ =
          &failures_.try_emplace({failure.filter, failure.reasons}, EqualRejections{failure, equals.first, 0})
               .first->second;
    }
    last_->nodes += equals.nodes;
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
  void add_words(const EqualRejections& equals) {
    for (const std::string& reason : equals.failure.describe(plan_, *cluster_.node(equals.first).node))
      add(reason, equals.nodes);
  }

  const Cluster& cluster_;
  const Plan& plan_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint64_t>, EqualRejections>
      failures_;  // By filter and reasons.
  EqualRejections* last_ = nullptr;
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

std::string finish_preemption_message(ReasonCounts& counts, std::size_t without_victims,
                                      std::size_t not_helped) {
  counts.add("No preemption victims found for incoming pod", without_victims);
  counts.add("Preemption is not helpful for scheduling", not_helped);
  return counts.message();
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
                           const Rejections& rejections) {
  ReasonCounts counts(cluster, plan);
  for (const EqualRejections& equals : rejections) counts.add(equals);
  for (const FilterResult::Rejection& rejection : filtered.rejections) counts.add(rejection.reason, 1);
  if (!plan.naming_nodes.empty() && cluster.kubernetes().counts_nodes_outside_pre_filter_result)
    counts.add(outside_reason(plan), cluster.node_count() - filtered.failed_count);
  return counts.message();
}

std::string preemption_message(const Cluster& cluster, const Plan& plan, const Diagnosis& with_trials) {
  ReasonCounts counts(cluster, plan);
  std::size_t without_victims = 0;
  std::size_t still_failing = 0;
  for (std::size_t i = 0; i < with_trials.nodes.size(); ++i) {
    if (with_trials.results[i] == TrialResult::no_victims) ++without_victims;
    if (with_trials.results[i] != TrialResult::still_fails) continue;
    counts.add({with_trials.remaining[i], with_trials.nodes[i], 1});
    ++still_failing;
  }
  return finish_preemption_message(counts, without_victims,
                                   cluster.node_count() - without_victims - still_failing);
}

std::string preemption_message(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                               const Rejections& rejections) {
  ReasonCounts counts(cluster, plan);
  std::size_t without_victims = 0;
  for (const EqualRejections& equals : rejections)
    without_victims += equals.failure.unresolvable ? 0 : equals.nodes;
  for (const FilterResult::Rejection& rejection : filtered.rejections)
    without_victims += rejection.unresolvable ? 0 : 1;
  return finish_preemption_message(counts, without_victims, cluster.node_count() - without_victims);
}

std::string deciding_reasons(const Cluster& cluster, const Plan& plan, const FilterResult& filtered,
                             const Rejections& rejections) {
  constexpr std::size_t kMostReasons = 3;
  if (!filtered.rejections.empty()) return filtered.rejections.back().reason;
  std::uint32_t last = 0;
  for (const EqualRejections& equals : rejections) last = std::max(last, equals.failure.filter);
  // A node that fails one spec filter is not held against the next, so which of them decides is not known.
  const bool is_by_spec = !rejections.empty() && plan.filters[last]->is_spec_filter;
  std::map<std::string, std::size_t> kinds_by_reason;
  std::size_t kinds = 0;
  for (const EqualRejections& equals : rejections) {
    if (equals.failure.filter != last && !(is_by_spec && plan.filters[equals.failure.filter]->is_spec_filter))
      continue;
    ++kinds;
    for (std::string& reason : equals.failure.describe(plan, *cluster.node(equals.first).node))
      ++kinds_by_reason[std::move(reason)];
  }
  // What all those nodes lack says more than what some do.
  const auto is_shared = [&](const auto& entry) { return entry.second == kinds; };
  if (std::ranges::any_of(kinds_by_reason, is_shared)) std::erase_if(kinds_by_reason, std::not_fn(is_shared));
  std::string words;
  std::size_t listed = 0;
  for (const auto& [reason, count] : kinds_by_reason) {
    if (listed++ < kMostReasons) words.append(words.empty() ? "" : ", or ").append(reason);
  }
  return words;
}

}  // namespace stowage::engine
