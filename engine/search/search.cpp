#include "engine/search/search.h"

#include <algorithm>
#include <cassert>
#include <map>

namespace stowage::engine {
namespace {

// The live nodes that every PreFilterResult names, in index order.
std::vector<NodeIndex> named_by_all(const Plan& plan, const Cluster& cluster) {
  std::vector<NodeIndex> nodes;
  for (const Symbol& name : *plan.naming_nodes[0]->rule->only_nodes) {
    const NodeRecord* record = cluster.find_node(name);
    const auto names_it = [&](const PreparedRule* prepared) {
      const std::vector<Symbol>& names = *prepared->rule->only_nodes;
      return std::find(names.begin(), names.end(), name) != names.end();
    };
    if (record != nullptr && std::all_of(plan.naming_nodes.begin() + 1, plan.naming_nodes.end(), names_it)) {
      nodes.push_back(record->index);
    }
  }
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

Symbol label_or_fallback(const Node& node, const Symbol& key, const Symbol& fallback) {
  const Symbol* value = model::find(node.labels, key);
  if (value == nullptr) value = model::find(node.labels, fallback);
  return value != nullptr ? *value : Symbol{};
}

// Adds the nominated node's failure unless the full search recorded it again. Upstream keeps one map of
// failures for both.
void keep_earlier_failures(FilterResult& earlier, FilterResult& filtered) {
  for (const NodeIndex node : earlier.failed) {
    if (filtered.is_whole || std::count(filtered.failed.begin(), filtered.failed.end(), node) != 0) continue;
    filtered.failed.push_back(node);
    ++filtered.failed_count;
  }
  filtered.failed_count += earlier.rejections.size();
  filtered.rejections = std::move(earlier.rejections);
  filtered.nominated_node_is_hopeless = earlier.nominated_node_is_hopeless;
}

}  // namespace

void Search::run(const Plan& plan, const PodRecord& pod, FilterResult& filtered) {
  assert(filtered.feasible == nullptr && filtered.failed.empty());
  if (pod.nominated != nullptr && pod.nominated->live) {
    if (try_nominated_node(plan, pod, filtered)) return;
    FilterResult nominated = std::exchange(filtered, {});
    scan(plan, pod, true, filtered);
    keep_earlier_failures(nominated, filtered);
  } else {
    scan(plan, pod, true, filtered);
  }
  const std::size_t nodes = state_.cluster.node_count();
  const std::size_t met = filtered.feasible_count + filtered.failed_count;
  if (met != nodes || state_.cursor >= nodes) state_.cursor = (state_.cursor + met) % nodes;
  if (!state_.options.extenders.empty()) ask_extenders(*pod.pod, filtered);
}

FilterResult Search::run_everywhere(const Plan& plan, const PodRecord& pod) {
  FilterResult filtered;
  scan(plan, pod, false, filtered);
  ask_extenders(*pod.pod, filtered);
  return filtered;
}

bool Search::try_nominated_node(const Plan& plan, const PodRecord& pod, FilterResult& filtered) {
  const NodeRecord& record = *pod.nominated;
  filtered.is_whole = false;
  Failure failure;
  try {
    failure = NodeFilter(plan, pod, state_.profiles).check(NodeView(record));
  } catch (const FilterError&) {
    return false;  // Upstream goes on to the full search.
  }
  if (failure.failed()) {
    filtered.failed = {record.index};
    filtered.nominated_node_is_hopeless = failure.unresolvable;
    return false;
  }
  found_.reset(state_.cluster.nodes().size());
  found_.insert(record.index);
  filtered.feasible = &found_;
  filtered.feasible_count = 1;
  try {
    ask_extenders(*pod.pod, filtered);
  } catch (const AttemptError& error) {
    state_.pass_over(error);  // Upstream goes on to the full search.
    return false;
  }
  filtered.nominated_node_is_hopeless = !filtered.rejections.empty() && filtered.rejections[0].unresolvable;
  return filtered.feasible_count == 1;
}

void Search::scan(const Plan& plan, const PodRecord& pod, bool sampled, FilterResult& filtered) {
  const Cluster& cluster = state_.cluster;
  const auto wanted = [&](std::size_t listed) {
    return sampled ? nodes_to_find(*plan.profile, listed) : listed;
  };
  if (!plan.naming_nodes.empty() || plan.filters_in_order || may_meet_error(plan)) {
    const std::vector<NodeIndex> confined =
        plan.naming_nodes.empty() ? std::vector<NodeIndex>() : named_by_all(plan, cluster);
    const std::span<const NodeIndex> list = plan.naming_nodes.empty() ? scan_order() : confined;
    NodeFilter filter(plan, pod, state_.profiles);
    std::size_t done = 0;
    const auto passes = [&](NodeIndex node) {
      const bool passed = !filter.check(NodeView(cluster.node(node))).failed();
      ++done;
      return passed;
    };
    try {
      walk(list, wanted(list.size()), passes, filtered);
    } catch (const FilterError&) {
      if (sampled) state_.cursor = (state_.cursor + done) % cluster.node_count();
      throw;
    }
    return;
  }
  filter_by_sets(plan, pod, filtered);
  // If no more nodes pass than are wanted, sampling would try every node too.
  if (const std::size_t limit = wanted(cluster.node_count()); filtered.feasible_count > limit) {
    const NodeSet& passing = *filtered.feasible;
    walk(
        scan_order(), limit, [&](NodeIndex node) { return passing.contains(node); }, filtered);
  }
}

// Whether some node has an error for a verdict, and may pass the filters before that one.
bool Search::may_meet_error(const Plan& plan) {
  for (const PreparedRule* prepared : plan.other_filters) {
    if (!prepared->plugin->info.has_error_verdicts) continue;
    if (prepared->verdicts == nullptr) return true;
    const auto column = state_.verdicts(*prepared);
    if (column->errors() == nullptr) continue;
    narrowed_ = *column->errors();
    const auto runs_later = [&](const PreparedRule* other) {
      return other->plugin->filter > prepared->plugin->filter;
    };
    if (std::none_of(plan.spec_filters.begin(), plan.spec_filters.end(), runs_later) &&
        std::none_of(plan.rank_filters.begin(), plan.rank_filters.end(), runs_later)) {
      narrowed_.intersect(state_.ranks(plan)->passed());
    }
    if (narrowed_.count() > 0) return true;
  }
  return false;
}

void Search::filter_by_sets(const Plan& plan, const PodRecord& pod, FilterResult& filtered) {
  const Cluster& cluster = state_.cluster;
  filtered.ranks = state_.ranks(plan);
  filtered.feasible = &filtered.ranks->passed();
  filtered.feasible_count = filtered.ranks->passed_count();
  const bool yields = cluster.has_nominee_from(pod.priority);
  if (filtered.feasible_count > 0 && (!plan.other_filters.empty() || yields)) {
    narrowed_ = *filtered.feasible;
    for (const PreparedRule* prepared : plan.other_filters) {
      if (prepared->verdicts != nullptr) {
        narrowed_.intersect(state_.verdicts(*prepared)->passed());
      } else {
        prepared->filter().narrow(cluster, narrowed_);
      }
    }
    if (yields) yield_to_nominees(plan, pod);
    filtered.feasible = &narrowed_;
    filtered.feasible_count = narrowed_.count();
  }
  filtered.failed_count = cluster.node_count() - filtered.feasible_count;
}

// Nominees can only make a node fail, so only those that passed without them are checked again.
void Search::yield_to_nominees(const Plan& plan, const PodRecord& pod) {
  NodeFilter filter(plan, pod, state_.profiles, &narrowed_);
  for (const NodeRecord* record : state_.cluster.nominated_nodes()) {
    if (record->live && narrowed_.contains(record->index) && filter.check(NodeView(*record)).failed()) {
      narrowed_.erase(record->index);
    }
  }
}

template <class Passes>
void Search::walk(std::span<const NodeIndex> list, std::size_t wanted, Passes passes,
                  FilterResult& filtered) {
  found_.reset(state_.cluster.nodes().size());
  std::size_t found = 0;
  std::size_t position = list.empty() ? 0 : state_.cursor % list.size();
  for (std::size_t met = 0; met < list.size(); ++met) {
    const NodeIndex node = list[position];
    if (++position == list.size()) position = 0;
    if (!passes(node)) {
      filtered.failed.push_back(node);
    } else if (found == wanted) {
      break;
    } else {
      found_.insert(node);
      ++found;
    }
  }
  filtered.is_whole = false;
  filtered.feasible = &found_;
  filtered.feasible_count = found;
  filtered.failed_count = filtered.failed.size();
}

void Search::ask_extenders(const Pod& pod, FilterResult& filtered) {
  const Cluster& cluster = state_.cluster;
  for (const std::shared_ptr<const Extender>& extender : state_.options.extenders) {
    if (filtered.feasible_count == 0) return;
    if (extender->config().filter_verb.empty() || !extender->is_interested(pod)) continue;
    if (std::exchange(filtered.is_whole, false)) {
      NodeSet failed = cluster.live();
      failed.subtract(*filtered.feasible);
      filtered.failed = failed.list();
    }
    const std::vector<NodeIndex> sent = filtered.feasible->list();
    std::vector<const Node*> nodes;
    nodes.reserve(sent.size());
    for (const NodeIndex node : sent) nodes.push_back(cluster.node(node).node.get());
    Extender::Filtered reply;
    try {
      reply = extender->filter(pod, nodes);
    } catch (const AttemptError& error) {
      if (!extender->config().ignorable) throw;
      state_.pass_over(error);
      continue;
    }
    found_.reset(cluster.nodes().size());
    for (const std::size_t position : reply.kept) found_.insert(sent[position]);
    filtered.feasible = &found_;
    filtered.feasible_count = reply.kept.size();
    filtered.from_extender |= reply.returned_objects;

    NodeSet recorded(cluster.nodes().size());
    for (const FilterResult::Rejection& earlier : filtered.rejections) recorded.insert(earlier.node);
    for (Extender::Rejection& rejection : reply.rejected) {
      const NodeIndex node = sent[rejection.position];
      if (recorded.contains(node)) {
        std::erase_if(filtered.rejections,
                      [&](const FilterResult::Rejection& earlier) { return earlier.node == node; });
        --filtered.failed_count;
      }
      filtered.rejections.push_back(
          {node, extender.get(), std::move(rejection.reason), rejection.unresolvable});
      ++filtered.failed_count;
    }
  }
}

// Upstream's numFeasibleNodesToFind.
std::size_t Search::nodes_to_find(const Profile& profile, std::size_t listed) const {
  constexpr std::size_t kFewest = 100;
  if (!profile.percentage_of_nodes_to_score && !state_.options.samples_by_default) return listed;
  const auto has_a_say = [](const std::shared_ptr<const Extender>& extender) {
    return !extender->config().filter_verb.empty() || !extender->config().prioritize_verb.empty();
  };
  const auto& extenders = state_.options.extenders;
  if (!profile.has_scores && std::none_of(extenders.begin(), extenders.end(), has_a_say)) return 1;
  if (listed < kFewest) return listed;
  std::int64_t percentage = profile.percentage_of_nodes_to_score.value_or(0);
  if (percentage == 0) percentage = std::max<std::int64_t>(5, 50 - static_cast<std::int64_t>(listed / 125));
  return std::max(kFewest, listed * static_cast<std::size_t>(percentage) / 100);
}

// Upstream's node list, which takes one node from each zone in turn.
std::span<const NodeIndex> Search::scan_order() {
  const Cluster& cluster = state_.cluster;
  if (scan_order_at_ == cluster.spec_journal().version()) return scan_order_;
  const Symbol region = "topology.kubernetes.io/region";
  const Symbol zone = "topology.kubernetes.io/zone";
  const Symbol beta_region = "failure-domain.beta.kubernetes.io/region";
  const Symbol beta_zone = "failure-domain.beta.kubernetes.io/zone";
  std::map<std::pair<Symbol, Symbol>, std::size_t> positions;
  std::vector<std::vector<NodeIndex>> zones;
  cluster.live().for_each([&](NodeIndex index) {
    const Node& node = *cluster.node(index).node;
    const auto [entry, is_new] = positions.try_emplace(
        {label_or_fallback(node, beta_region, region), label_or_fallback(node, beta_zone, zone)},
        zones.size());
    if (is_new) zones.emplace_back();
    zones[entry->second].push_back(index);
  });
  scan_order_.clear();
  for (std::size_t round = 0; !zones.empty(); ++round) {
    std::erase_if(zones, [&](const std::vector<NodeIndex>& nodes) { return nodes.size() == round; });
    for (const std::vector<NodeIndex>& nodes : zones) scan_order_.push_back(nodes[round]);
  }
  scan_order_at_ = cluster.spec_journal().version();
  return scan_order_;
}

}  // namespace stowage::engine
