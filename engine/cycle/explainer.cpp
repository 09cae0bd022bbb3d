#include "engine/cycle/explainer.h"

#include <algorithm>

#include "engine/cluster/journal_reader.h"
#include "engine/failure/messages.h"

namespace stowage::engine {
namespace {

using Explainers = std::vector<std::shared_ptr<const MissExplainer>>;  // One for each of Plan::filters.

bool is_reported(const Explanation& explanation, const Symbol& node) {
  return explanation.only_nodes.empty() || std::ranges::count(explanation.only_nodes, node) != 0;
}

// Null if the node is not reported.
Explanation::NodeReport* report_of(const Cluster& cluster, NodeIndex node, Explanation& explanation) {
  const Symbol& name = cluster.node(node).name;
  if (!is_reported(explanation, name)) return nullptr;
  return &*std::partition_point(explanation.nodes.begin(), explanation.nodes.end(),
                                [&](const Explanation::NodeReport& report) { return report.name() < name; });
}

// The latest NodeState of each node.
class NodeStates {
 public:
  void catch_up(const Cluster& cluster) {
    if (const auto changed = changed_nodes_.advance(cluster, cluster.pods_journal())) {
      for (const NodeIndex node : *changed) states_[raw(node)].reset();
    } else {
      states_.assign(cluster.nodes().size(), nullptr);
    }
  }

  std::shared_ptr<const Explanation::NodeState> of(const NodeRecord& record, const NodeFilter& filter) {
    std::shared_ptr<const Explanation::NodeState>& kept = states_[raw(record.index)];
    if (kept) return kept;
    auto state = std::make_shared<Explanation::NodeState>(Explanation::NodeState{record.node, record.usage});
    state->residents.reserve(record.pods.size());
    for (const PodRecord* pod : record.pods) parallel::prefetch(*pod);
    for (const PodRecord* pod : record.pods)
      parallel::prefetch_line(pod->pod.get());  // For its count of users.
    for (const PodRecord* pod : record.pods) state->residents.push_back({pod->pod, pod->requests});
    for (const PodRecord* nominee : record.nominees) {
      if (filter.yields_to(*nominee)) state->residents.push_back({nominee->pod, nominee->requests, true});
    }
    if (record.nominees.empty()) kept = state;  // Which nominees count depends on the pod.
    return state;
  }

 private:
  JournalReader changed_nodes_;
  std::vector<std::shared_ptr<const Explanation::NodeState>> states_;
};

// Lists first the filter that kube-scheduler reports. That need not be the earliest that fails, since all
// filters run with the nominees before any runs without them.
void list_failures(const Plan& plan, const Explainers& explainers, NodeFilter& filter, const NodeView& node,
                   std::vector<Explanation::Failure>& failures) {
  const auto add = [&](const Failure& failure) {
    failures.push_back({plan.filters[failure.filter]->plugin->info.name, failure.describe(plan, node.node()),
                        failure.unresolvable, explainers[failure.filter], failure.reasons});
  };
  try {
    const Failure first = filter.check(node);
    if (!first.failed()) return;
    add(first);
    for (std::size_t i = 0; i < plan.filters.size(); ++i) {
      if (i == first.filter) continue;
      if (const Failure failure = filter.check(node, i, i + 1); failure.failed()) add(failure);
    }
  } catch (const AttemptError&) {
    return;  // The attempt itself never got to this filter here, and explaining must not change its outcome.
  }
}

}  // namespace

void explain_filters(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                     const FilterResult& filtered, Explanation& explanation) {
  const Cluster& cluster = state.cluster;
  explanation.attempted = true;
  const bool is_whole = explanation.only_nodes.empty();
  Explainers explainers;
  if (plan.refused_by != nullptr) {
    explanation.filters = {plan.refused_by->plugin->info.name};
  } else {
    for (const PreparedRule* prepared : plan.filters) {
      explanation.filters.push_back(prepared->plugin->info.name);
      // An explainer may look at every pod.
      explainers.push_back(is_whole ? prepared->filter().explainer(pod, cluster) : nullptr);
    }
  }
  NodeFilter filter(plan, pod, state.profiles);
  NodeStates& states = state.cluster.shared_index<NodeStates>();
  states.catch_up(cluster);
  if (is_whole) explanation.nodes.reserve(cluster.node_count());
  cluster.live().for_each([&](NodeIndex index) {
    const NodeRecord& record = cluster.node(index);
    if (!is_reported(explanation, record.name)) return;
    Explanation::NodeReport& report = explanation.nodes.emplace_back();
    report.state = states.of(record, filter);
    if (plan.refused_by != nullptr) {
      report.failures = {
          {plan.refused_by->plugin->info.name, {plan.refused_by->rule->refusal->message}, true}};
      return;
    }
    report.feasible = filtered.feasible->contains(index);
    if (report.feasible) return;
    for (const PreparedRule* prepared : plan.naming_nodes) {
      if (&record == pod.nominated) break;  // It was filtered, whether or not it is named.
      const std::vector<Symbol>& names = *prepared->rule->only_nodes;
      if (std::find(names.begin(), names.end(), record.name) != names.end()) continue;
      const std::string& plugin = prepared->plugin->info.name;
      report.failures = {{plugin, {unsatisfied_reason(plugin)}, true}};
      return;
    }
    list_failures(plan, explainers, filter, NodeView(record), report.failures);
  });
  for (const FilterResult::Rejection& rejection : filtered.rejections) {
    const std::string& url = rejection.extender->config().url_prefix;
    if (std::count(explanation.filters.begin(), explanation.filters.end(), url) == 0)
      explanation.filters.push_back(url);
    Explanation::NodeReport* report = report_of(cluster, rejection.node, explanation);
    if (report != nullptr && !report->feasible)
      report->failures.push_back({url, {rejection.reason}, rejection.unresolvable});
  }
}

void explain_scores(const Cluster& cluster, const ScoreSheet& sheet, Explanation& explanation) {
  for (const ScoreSheet::Row& row : sheet.rows) explanation.scores.push_back({row.plugin, row.weight});
  auto report = explanation.nodes.begin();
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < sheet.nodes.size(); ++i) {
    if (!is_reported(explanation, cluster.node(sheet.nodes[i]).name)) continue;
    // The nodes that were scored are the feasible ones, in the same order.
    report = std::ranges::find_if(report, explanation.nodes.end(), &Explanation::NodeReport::feasible);
    report->scored_at = kept++;
    (report++)->total = sheet.totals[i];
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
      explanation.scores[row].raw.push_back(sheet.rows[row].raw[i]);
      explanation.scores[row].normalised.push_back(sheet.rows[row].normalised[i]);
    }
  }
}

void explain_preemption(const Cluster& cluster, const std::vector<Candidate>& candidates,
                        Explanation& explanation) {
  for (const Candidate& candidate : candidates) {
    Explanation::Candidate& entry = explanation.preemption.emplace_back();
    entry.node = cluster.node(candidate.node).name;
    entry.budget_violations = candidate.cost.budget_violations;
    for (const PodRecord* victim : candidate.victims) entry.victims.push_back(victim->pod);
  }
}

}  // namespace stowage::engine
