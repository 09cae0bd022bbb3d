#include "questions/what_if.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <thread>

#include "engine/cluster/gang_index.h"
#include "kube/input/error.h"
#include "questions/asking.h"
#include "questions/node_pattern.h"
#include "questions/outage.h"
#include "questions/usage.h"

namespace stowage::questions {
namespace {

using Decisions = std::vector<engine::Decision>;

// A what-if question with its names resolved. It serves any copy of the replica that it was made from.
class Change {
 public:
  Change(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded,
         engine::Cluster* node_file)
      : options_(question.options),
        deleted_(select_nodes(replica.cluster(), question.deleted)),
        drained_(select_nodes(replica.cluster(), question.drained)) {
    if (question.count && *question.count < 0)
      throw Error(Error::Code::invalid_input, "the count is negative");
    std::erase_if(drained_, [&](const model::Symbol& name) {
      return std::binary_search(deleted_.begin(), deleted_.end(), name);
    });
    if (question.like_input || !question.like_node.empty())
      pattern_.emplace(replica.cluster(), question, node_file);
    const engine::Cluster& cluster = replica.cluster();
    waiting_ = options_.with_pending ? cluster.waiting_pods() : loaded.waiting;
    std::erase_if(waiting_, [&](engine::PodId id) { return !is_asked_about(*cluster.pod(id).pod); });
    for (const RejectedPod& row : loaded.rejected) {
      if (is_asked_about(*row.pod)) rejected_.push_back(row);
    }
  }

  const std::optional<NodePattern>& pattern() const { return pattern_; }
  const std::vector<RejectedPod>& rejected() const { return rejected_; }
  std::size_t drained() const { return drained_.size(); }
  std::size_t deleted() const { return deleted_.size(); }

  Outage take_nodes_out(ClusterReplica& replica) const {
    Outage outage;
    for (const model::Symbol& name : deleted_) outage.remove(replica, name);
    for (const model::Symbol& name : drained_) outage.drain(replica, name);
    return outage;
  }

  // The displaced pods come first.
  Decisions place(ClusterReplica& replica, const Outage& outage, bool reports = false) const {
    std::vector<engine::PodId> pods = outage.displaced;
    std::ranges::copy_if(waiting_, std::back_inserter(pods), [&](engine::PodId id) {
      return !is_for_missing_node(*replica.cluster().pod(id).pod, replica.cluster());
    });
    return place_for_question(replica, pods, options_, reports);
  }

 private:
  bool is_asked_about(const model::Pod& pod) const { return pod.applied || options_.with_pending; }

  const QuestionOptions& options_;
  std::vector<model::Symbol> deleted_;
  std::vector<model::Symbol> drained_;
  std::optional<NodePattern> pattern_;
  std::vector<engine::PodId> waiting_;
  std::vector<RejectedPod> rejected_;
};

// Finds how many nodes to add: doubles the count until it is enough or more cannot help, then halves the gap.
class CountSearch {
 public:
  CountSearch(ClusterReplica& replica, const Change& change, const Outage& outage)
      : replica_(replica), change_(change), outage_(outage) {}

  void run(WhatIf& answer) {
    std::map<std::int64_t, std::size_t> unplaced;  // By count.
    Outcome last;
    for (std::int64_t count = 0;; count = std::max<std::int64_t>(2 * count, 1)) {
      last = attempt(count);
      unplaced[count] = last.unplaced;
      if (last.unplaced == 0 || last.is_hopeless) break;
    }
    if (last.unplaced > 0) {
      answer.stuck_pod = last.first.pod->full_name();
      answer.stuck_message = message_of(last.first);
    }
    const auto best = std::ranges::min_element(unplaced, {}, [](const auto& tried) { return tried.second; });
    std::int64_t enough = best->first;
    for (std::int64_t too_few = enough / 2; enough - too_few > 1;) {
      const std::int64_t middle = (too_few + enough) / 2;
      (attempt(middle).unplaced <= best->second ? enough : too_few) = middle;
    }
    answer.nodes_added = enough;
  }

 private:
  struct Outcome {
    std::size_t unplaced = 0;
    engine::Decision first;
    bool is_hopeless = false;
  };

  Outcome attempt(std::int64_t count) {
    const Undo undo(replica_);
    const std::vector<model::Symbol> added = change_.pattern()->add(replica_, count);
    Outcome outcome;
    std::vector<model::Symbol> used;
    std::int64_t wanted_at_once = 1;  // A pod that fails may need that many empty nodes before any helps.
    std::int64_t gang_members = 0;
    for (const engine::Decision& decision : change_.place(replica_, outage_, true)) {
      if (decision.has_node()) used.push_back(decision.node);
      if (decision.status != engine::Status::unschedulable) continue;
      if (outcome.unplaced++ == 0) outcome.first = decision;
      if (engine::gang_of(*decision.pod)) wanted_at_once = std::max(wanted_at_once, ++gang_members);
      for (const model::TopologySpreadConstraint& spread : decision.pod->spec->topology_spread_constraints) {
        wanted_at_once = std::max<std::int64_t>(wanted_at_once, std::min(spread.min_domains, kMostDomains));
      }
    }
    std::sort(used.begin(), used.end());
    const auto is_spare = [&](const model::Symbol& node) {
      return !std::binary_search(used.begin(), used.end(), node);
    };
    outcome.is_hopeless = std::ranges::count_if(added, is_spare) >= wanted_at_once;
    return outcome;
  }

  static constexpr std::int32_t kMostDomains = 10'000;

  ClusterReplica& replica_;
  const Change& change_;
  const Outage& outage_;
};

struct Domain {
  model::Symbol value;
  std::vector<model::Symbol> nodes;
};

std::vector<Domain> domains_of(engine::Cluster& cluster, std::string_view label) {
  const model::Symbol key(label);
  std::map<model::Symbol, std::vector<model::Symbol>> nodes;
  for (const engine::NodeRecord* record : live_nodes(cluster)) {
    if (const model::Symbol* value = model::find(record->node->labels, key))
      nodes[*value].push_back(record->name);
  }
  if (nodes.empty()) throw Error(Error::Code::not_found, "no node has the label " + kube::quote(label));
  std::vector<Domain> domains;
  domains.reserve(nodes.size());
  for (auto& [value, names] : nodes) domains.push_back({value, std::move(names)});
  return domains;
}

Scenario fail_domain(ClusterReplica& replica, const Change& change, Outage outage, const Domain& domain) {
  const Undo undo(replica);
  for (const model::Symbol& node : domain.nodes) outage.remove(replica, node);
  Scenario scenario = {.value = domain.value.str(),
                       .nodes = domain.nodes.size(),
                       .displaced = outage.displaced.size(),
                       .lost = outage.lost.size()};
  const auto count_unplaced = [&](const model::Pod& pod, const std::string& message) {
    if (scenario.unplaced++ > 0) return;
    scenario.pod = pod.full_name();
    scenario.message = message;
  };
  const Decisions decisions = change.place(replica, outage);
  for (std::size_t i = 0; i < decisions.size(); ++i) {
    const engine::Decision& decision = decisions[i];
    if (decision.has_node() || (i >= scenario.displaced && !decision.pod->applied)) continue;
    count_unplaced(*decision.pod, message_of(decision));
    if (decision.status == engine::Status::unknown) ++scenario.unknown;
  }
  for (const RejectedPod& row : change.rejected()) {
    if (row.pod->applied) count_unplaced(*row.pod, row.message);
  }
  return scenario;
}

}  // namespace

WhatIfAnswer what_if(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded,
                     engine::Cluster* node_file) {
  const Undo undo(replica);
  const Change change(replica, question, loaded, node_file);
  const Outage outage = change.take_nodes_out(replica);

  WhatIf answer = {.blocked_by = outage.blockers(replica.cluster().objects()),
                   .nodes_drained = change.drained(),
                   .nodes_deleted = change.deleted()};
  if (change.pattern()) {
    if (question.count) {
      answer.nodes_added = *question.count;
    } else {
      CountSearch(replica, change, outage).run(answer);
    }
    change.pattern()->add(replica, answer.nodes_added);
  }
  Decisions decisions = change.place(replica, outage, true);
  for (const model::Symbol& node : outage.origins) answer.displaced_from.push_back(node.str());
  for (const model::PodRef& pod : outage.lost) answer.lost.push_back(pod->full_name());
  if (question.options.usage) answer.usage = usage_of(replica.cluster());
  return {std::move(answer), std::move(decisions), change.rejected()};
}

std::vector<Scenario> fail_each(ClusterReplica& replica, std::string_view label,
                                const WhatIfQuestion& question, const Loaded& loaded,
                                engine::Cluster* node_file) {
  const Undo undo(replica);
  const Change change(replica, question, loaded, node_file);
  const Outage outage = change.take_nodes_out(replica);
  if (change.pattern()) {
    if (!question.count)
      throw Error(Error::Code::invalid_input, "failing each domain needs a fixed count of nodes");
    change.pattern()->add(replica, *question.count);
  }
  const std::vector<Domain> domains = domains_of(replica.cluster(), label);

  // The first worker has the call's own replica. Each other one copies it once, and then no scenario
  // costs more than its own pods.
  const std::size_t workers = std::min<std::size_t>(replica.setup().workers->concurrency(), domains.size());
  controllers::Commit start;
  if (workers > 1) start = replica.current_state();
  std::vector<Scenario> scenarios(domains.size());
  std::vector<std::exception_ptr> errors(domains.size());
  std::atomic<std::size_t> next = 0;
  const std::thread::id caller = std::this_thread::get_id();
  replica.setup().workers->for_each_shard(workers, 1, [&](std::size_t worker, std::size_t) {
    if (next >= domains.size()) return;
    std::optional<ClusterReplica> copy;
    if (worker > 0) copy.emplace(replica.setup()).apply(start);
    const Control& control = question.options.control;
    Supervisor supervisor =
        std::this_thread::get_id() == caller ? Supervisor(control, domains.size()) : Supervisor(control);
    for (std::size_t i = next++; i < domains.size(); i = next++) {
      try {
        supervisor.proceed_or_throw(i);
        scenarios[i] = fail_domain(copy ? *copy : replica, change, outage, domains[i]);
      } catch (...) {
        errors[i] = std::current_exception();
        next = domains.size();
      }
    }
  });
  // Domains are claimed in order, so the earliest error does not depend on which worker met it.
  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
  return scenarios;
}

}  // namespace stowage::questions
