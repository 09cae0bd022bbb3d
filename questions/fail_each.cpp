#include "questions/fail_each.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <set>
#include <thread>

#include "kube/input/error.h"
#include "questions/node_selection.h"
#include "questions/shortfall.h"

namespace stowage::questions {
namespace {

// The nodes that have one value of the label, in name order.
struct Domain {
  model::Symbol value;
  std::vector<model::Symbol> nodes;
};

// Without the nodes that the question deletes anyway.
std::vector<Domain> domains_of(engine::Cluster& cluster, std::string_view label,
                               const std::vector<model::Symbol>& deleted) {
  const model::Symbol key(label);
  std::map<model::Symbol, std::vector<model::Symbol>> nodes;
  for (const engine::NodeRecord* record : live_nodes(cluster)) {
    const model::Symbol* value = model::find(record->node->labels, key);
    if (value == nullptr || std::binary_search(deleted.begin(), deleted.end(), record->name)) continue;
    nodes[*value].push_back(record->name);
  }
  std::vector<Domain> domains;
  domains.reserve(nodes.size());
  for (auto& [value, names] : nodes) domains.push_back({value, std::move(names)});
  return domains;
}

void join(Probe& all, const Probe& one) {
  if (one.shortfall == 0) return;
  if (all.pod.empty()) std::tie(all.pod, all.message) = std::tie(one.pod, one.message);
  all.shortfall += one.shortfall;
  all.is_hopeless &= one.is_hopeless;
  all.least_more = std::max(all.least_more, one.is_hopeless ? 0 : one.least_more);
  all.preemption_might_help |= one.preemption_might_help;
}

struct PlayedScenario {
  Scenario scenario;
  Probe probe = {.is_hopeless = true};
};

// Adds what came of the same domain's failure in another way.
void join(PlayedScenario& all, const PlayedScenario& one) {
  Scenario& scenario = all.scenario;
  scenario.unplaced += one.scenario.unplaced;
  scenario.unplaced_in_outage += one.scenario.unplaced_in_outage;
  scenario.lost += one.scenario.lost;
  scenario.lost_in_outage += one.scenario.lost_in_outage;
  scenario.displaced = std::max(scenario.displaced, one.scenario.displaced);
  scenario.unknown = std::max(scenario.unknown, one.scenario.unknown);
  scenario.stuck = std::max(scenario.stuck, one.scenario.stuck);
  if (scenario.pod.empty())
    std::tie(scenario.pod, scenario.message) = std::tie(one.scenario.pod, one.scenario.message);
  join(all.probe, one.probe);
}

// Plays scenarios in parallel. The first worker has the caller's replica. Each other one copies it once, and
// from then on no scenario costs more than its own pods.
class ScenarioPlayer {
 public:
  ScenarioPlayer(ClusterReplica& replica, std::string_view label, const WhatIfQuestion& question,
                 const Change& change)
      : replica_(replica),
        label_(label),
        question_(question),
        change_(change),
        copies_(replica.setup().workers->concurrency()) {
    if (question.fail_as != FailAs::outage) ways_.push_back(FailAs::deletion);
    if (question.fail_as != FailAs::deletion) ways_.push_back(FailAs::outage);
  }

  // With these new nodes: the scenarios whose value is in `only`, or all if that is null.
  std::vector<PlayedScenario> play(const NodeCounts& counts, const std::set<model::Symbol>* only) {
    if (copies_.size() > 1 && !start_) start_ = replica_.current_state();
    const Undo undo(replica_);
    const AddedNodes added = change_.add_nodes(replica_, counts);
    std::vector<Domain> domains = domains_of(replica_.cluster(), label_, change_.nodes().deleted);
    if (only != nullptr)
      std::erase_if(domains, [&](const Domain& domain) { return !only->contains(domain.value); });

    const std::size_t plays = domains.size() * ways_.size();
    Round round = {domains, counts, added, std::vector<PlayedScenario>(plays),
                   std::vector<std::exception_ptr>(plays)};
    replica_.setup().workers->for_each_shard(std::min(copies_.size(), plays), 1,
                                             [&](std::size_t worker, std::size_t) { work(worker, round); });
    // Domains are claimed in order, so the earliest error does not depend on which worker met it.
    for (const std::exception_ptr& error : round.errors) {
      if (error) std::rethrow_exception(error);
    }
    std::vector<PlayedScenario> played;
    for (std::size_t i = 0; i < plays; ++i) {
      const Domain& domain = domains[i / ways_.size()];
      if (i % ways_.size() == 0)
        played.push_back({{.value = domain.value.str(), .nodes = domain.nodes.size()}});
      join(played.back(), round.results[i]);
    }
    return played;
  }

 private:
  struct Round {
    const std::vector<Domain>& domains;
    const NodeCounts& counts;
    const AddedNodes& added;
    std::vector<PlayedScenario> results;  // By domain, and then by way.
    std::vector<std::exception_ptr> errors;
    std::atomic<std::size_t> next = 0;
    std::thread::id caller = std::this_thread::get_id();
  };

  void work(std::size_t worker, Round& round) {
    const std::size_t total = round.results.size();
    if (round.next >= total) return;
    ClusterReplica& replica = worker == 0 ? replica_ : copy_for(worker);
    const Undo undo(replica);
    if (worker > 0) change_.add_nodes(replica, round.counts);
    const Control& control = question_.options.control;
    Supervisor supervisor = std::this_thread::get_id() == round.caller
                                ? Supervisor(control, round.domains.size())
                                : Supervisor(control);
    // A domain's second way finds its pods in the processor's cache. But a few large ones must be shared out.
    const std::size_t step = round.domains.size() < 8 * copies_.size() ? 1 : ways_.size();
    for (std::size_t first = 0; (first = round.next.fetch_add(step)) < total;) {
      for (std::size_t i = first; i < first + step; ++i) {
        try {
          const std::size_t domain = i / ways_.size();
          if (i == first) supervisor.proceed_or_throw(domain);
          round.results[i] = play_as(ways_[i % ways_.size()], replica, round.domains[domain], round.added);
        } catch (...) {
          round.errors[i] = std::current_exception();
          round.next = total;
          return;
        }
      }
    }
  }

  ClusterReplica& copy_for(std::size_t worker) {
    std::unique_ptr<ClusterReplica>& copy = copies_[worker];
    if (!copy) {
      copy = std::make_unique<ClusterReplica>(replica_.setup());
      copy->apply(*start_);
    }
    return *copy;
  }

  PlayedScenario play_as(FailAs how, ClusterReplica& replica, const Domain& domain,
                         const AddedNodes& added) const {
    controllers::DisruptedNodes nodes = change_.nodes();
    std::vector<model::Symbol>& struck = how == FailAs::outage ? nodes.failed : nodes.deleted;
    const std::vector<model::Symbol> others = std::exchange(struck, {});
    std::set_union(others.begin(), others.end(), domain.nodes.begin(), domain.nodes.end(),
                   std::back_inserter(struck));
    nodes.remove_overlaps();

    const Undo undo(replica);
    const controllers::DisruptionOutcome outcome = change_.play_quietly(replica, nodes);
    const Shortfall shortfall(replica, change_, outcome);
    PlayedScenario played;
    Scenario& scenario = played.scenario;
    (how == FailAs::outage ? scenario.unplaced_in_outage : scenario.unplaced) = shortfall.unplaced;
    (how == FailAs::outage ? scenario.lost_in_outage : scenario.lost) = outcome.lost.size();
    scenario.displaced = outcome.displaced.size();
    scenario.unknown = shortfall.unknown;
    scenario.stuck = shortfall.stuck;
    std::tie(scenario.pod, scenario.message) = std::tie(shortfall.pod, shortfall.message);
    if (!shortfall.pod.empty()) join(played.probe, shortfall.probe(added, nodes));
    return played;
  }

  ClusterReplica& replica_;
  std::string_view label_;
  const WhatIfQuestion& question_;
  const Change& change_;
  std::vector<FailAs> ways_;
  std::optional<controllers::Commit> start_;
  std::vector<std::unique_ptr<ClusterReplica>> copies_;  // By worker.
};

// Adds the scenarios that fall short. Whether any was new.
bool note_failing(const std::vector<PlayedScenario>& played, std::set<model::Symbol>& failing) {
  const std::size_t before = failing.size();
  for (const PlayedScenario& one : played) {
    if (one.probe.shortfall > 0) failing.emplace(one.scenario.value);
  }
  return failing.size() > before;
}

// Most scenarios need no new node, so the search plays only those that have been seen to fall short. All are
// played with the counts that it finds, which leaves them in `played`.
FoundCounts fewest_nodes_for_all(ScenarioPlayer& player, std::size_t patterns,
                                 std::vector<PlayedScenario>& played) {
  FoundCounts found = {.counts = NodeCounts(patterns)};
  std::set<model::Symbol> failing;
  for (played = player.play(found.counts, nullptr); note_failing(played, failing);
       played = player.play(found.counts, nullptr)) {
    found = find_node_counts(patterns, [&](const NodeCounts& counts) {
      Probe all = {.is_hopeless = true};
      for (const PlayedScenario& one : player.play(counts, &failing)) join(all, one.probe);
      return all;
    });
  }
  return found;
}

}  // namespace

Failures try_failures(ClusterReplica& replica, std::string_view label, const WhatIfQuestion& question,
                      const Loaded& loaded, NodeFiles files) {
  const Change change(replica, question, loaded, files);
  ScenarioPlayer player(replica, label, question, change);
  Failures answer;
  std::vector<PlayedScenario> played;
  const NodeCounts counts = choose_counts(question, change, answer, [&] {
    return fewest_nodes_for_all(player, change.patterns().size(), played);
  });
  if (played.empty()) played = player.play(counts, nullptr);
  if (played.empty()) throw Error(Error::Code::not_found, "no node has the label " + kube::quote(label));
  for (PlayedScenario& one : played) {
    answer.preemption_might_help |= one.probe.preemption_might_help;
    answer.scenarios.push_back(std::move(one.scenario));
  }
  return answer;
}

}  // namespace stowage::questions
