#include "planning/consolidate/consolidate.h"

#include <fmt/core.h>

#include <algorithm>

#include "planning/consolidate/eviction_order.h"
#include "planning/consolidate/node_choice.h"
#include "planning/consolidate/removal_program.h"
#include "planning/consolidate/steps.h"
#include "planning/prices.h"
#include "questions/node_selection.h"

namespace stowage::planning {
namespace {

controllers::DisruptionStart start_of_evictions(engine::Cluster& cluster) {
  std::vector<model::Symbol> nodes;
  for (const engine::NodeRecord* node : questions::live_nodes(cluster)) nodes.push_back(node->name);
  return {cluster, nodes, {}, nullptr};
}

class Consolidator {
 public:
  Consolidator(const Planner& planner, const ConsolidateQuestion& question)
      : planner_(planner),
        question_(question),
        start_(start_of_evictions(planner.replica.cluster())),
        layout_(planner, start_, question.free_resource, plan_.warnings),
        trials_(planner.replica, planner.control()) {
    const Undo undo(planner.replica);
    shortfall_before_ = planner.shortfall_on(planner.replica);
  }

  Consolidation run() && {
    for (const Layout::Node& node : layout_.nodes) plan_.cost.before += node.price;
    if (!question_.free_resource.empty() && plan_.cost.before == 0)
      throw Error(Error::Code::not_found, "no node offers " + question_.free_resource);
    const RemovalProgram relaxed(layout_, question_.max_evictions, RemovalProgram::Purpose::bound);
    plan_.cost.bound = rounded_cost(plan_.cost.before - relaxed.most_saving());
    packing_ = choose_nodes(layout_, question_.max_evictions, planner_);
    describe(steps_that_hold());
    return std::move(plan_);
  }

 private:
  struct Failure {
    std::optional<Mishap>
        mishap;  // Without one, the steps went well but left the applied pods too little room.
  };

  bool deletes() const { return question_.free_resource.empty(); }

  // Where the scheduler has a choice, a rare mishap takes many trials to find.
  std::size_t trials_for(const Steps& steps, bool is_steered) const {
    constexpr std::size_t kFewest = 11;
    constexpr std::size_t kMost = 201;
    constexpr std::size_t kPodsInAll = 400'000;
    if (is_steered && !planner_.has_pods_to_place()) return kFewest;
    std::size_t pods = planner_.loaded.waiting.size() + layout_.nodes.size() / 8;
    for (const Step& step : steps) pods += step.pods.size();
    return steps.empty() ? kFewest : std::clamp(planner_.effort * kPodsInAll / (pods + 1), kFewest, kMost);
  }

  std::optional<Failure> first_failure(const Steps& steps, bool is_steered) {
    plan_.held = plan_.trials = trials_for(steps, is_steered);
    plan_.is_steered = is_steered;
    if (steps.empty()) return std::nullopt;
    std::vector<Failure> failures(plan_.trials);
    const auto failed = trials_.find_first(plan_.trials, [&](ClusterReplica& replica, std::size_t trial) {
      const Chance chance(replica.scheduler(), trial);
      failures[trial].mishap = carry_out(steps, layout_, start_, replica);
      return failures[trial].mishap || planner_.shortfall_on(replica) > shortfall_before_;
    });
    return failed ? std::optional(std::move(failures[*failed])) : std::nullopt;
  }

  // Gives up nodes until the plan holds in every trial. Cordoning nodes that stay is the last resort.
  Steps steps_that_hold() {
    for (std::size_t round = 0;; ++round) {
      planner_.report_progress(std::min<std::size_t>(60 + 2 * round, 95));
      Steps steps = plain_steps(layout_, packing_.leaving, deletes());
      std::optional<Failure> failure = first_failure(steps, false);
      if (failure && failure->mishap && question_.may_steer) {
        const std::vector<Layout::PodNumber> order = order_evictions(layout_, packing_);
        planner_.report_progress(std::min<std::size_t>(70 + 2 * round, 95));
        steps = steered_steps(layout_, packing_, order, deletes());
        failure = first_failure(steps, !order.empty());
      }
      if (!failure) return steps;
      give_up_nodes(*failure, round);
    }
  }

  // The node that is to blame, if there is one. In later rounds, ever more of those that were found last.
  void give_up_nodes(const Failure& failure, std::size_t round) {
    constexpr std::size_t kRoundsForDoubling = 2;
    std::size_t more = (std::size_t{1} << std::min<std::size_t>(round / kRoundsForDoubling, 30)) - 1;
    if (failure.mishap) {
      const Layout::Pod& pod = layout_.pods[failure.mishap->pod];
      layout_.node(pod.home).kept_by =
          fmt::format("pod {} must stay: {}", pod.running->full_name(), failure.mishap->what);
      keep_node(layout_, pod.home, packing_);
    } else {
      ++more;
    }
    for (; more > 0 && !packing_.leaving.empty(); --more) {
      const NodeIndex last = packing_.leaving.back();
      layout_.node(last).kept_by = failure.mishap ? "without it the plan does not hold in every trial"
                                                  : "the pods that are to come need its room";
      keep_node(layout_, last, packing_);
    }
  }

  void describe(const Steps& steps) {
    for (const Step& step : steps) {
      Consolidation::Step& named = plan_.steps.emplace_back(Consolidation::Step{step.action});
      for (const NodeIndex node : step.nodes) named.names.push_back(layout_.node(node).name.str());
      for (const Layout::PodNumber pod : step.pods)
        named.names.push_back(layout_.pods[pod].running->full_name());
      plan_.evictions += step.pods.size();
    }
    std::ranges::sort(packing_.leaving);
    layout_.live.for_each([&](NodeIndex index) {
      const Layout::Node& node = layout_.node(index);
      if (std::ranges::binary_search(packing_.leaving, index)) return plan_.freed.push_back(node.name.str());
      plan_.cost.after += node.price;
      plan_.kept.push_back({node.name.str(), node.kept_by.empty() ? why_no_room(node) : node.kept_by});
    });
    plan_.cost.before = rounded_cost(plan_.cost.before);
    plan_.cost.after = rounded_cost(plan_.cost.after);
    plan_.cost.bound = std::min(plan_.cost.bound, plan_.cost.after);  // The solver works to a tolerance.

    if (const std::size_t pending = pending_pods(); pending > 0) {
      plan_.warnings.push_back(fmt::format(
          "the plan leaves no room for the pods that are pending, of which there are {}; --with-pending does",
          pending));
    }
    if (!planner_.has_pods_to_place() && !question_.options.question.usage &&
        !question_.options.question.save_state)
      return;
    const Undo undo(planner_.replica);
    carry_out(steps, layout_, start_, planner_.replica);
    planner_.place_pods_for(plan_);
    planner_.describe_outcome(plan_);
  }

  std::string why_no_room(const Layout::Node& node) const {
    const bool is_over_limit = question_.max_evictions &&
                               std::cmp_greater(plan_.evictions + node.pods.size(), *question_.max_evictions);
    return is_over_limit ? "moving its pods would pass the limit on evictions"
                         : "no other place was found for all its pods";
  }

  std::size_t pending_pods() const {
    if (question_.options.question.with_pending) return 0;
    const engine::Cluster& cluster = planner_.replica.cluster();
    return std::ranges::count_if(cluster.waiting_pods(),
                                 [&](engine::PodId id) { return !cluster.pod(id).pod->applied; });
  }

  const Planner& planner_;
  const ConsolidateQuestion& question_;
  Consolidation plan_;
  const controllers::DisruptionStart start_;
  Layout layout_;
  Trials trials_;
  Packing packing_;
  std::size_t shortfall_before_ = 0;
};

}  // namespace

Consolidation consolidate(const Planner& planner, const ConsolidateQuestion& question) {
  if (question.max_evictions && *question.max_evictions < 0)
    throw Error(Error::Code::invalid_input, "the limit on evictions is negative");
  return Consolidator(planner, question).run();
}

}  // namespace stowage::planning
