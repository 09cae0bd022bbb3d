#include "planning/drain_waves.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <tuple>

#include "model/node_zone.h"
#include "planning/eviction_policy.h"
#include "questions/node_selection.h"

namespace stowage::planning {
namespace {

using NodeNames = std::vector<model::Symbol>;
using Waves = std::vector<NodeNames>;

// Takes one node from each zone and size in turn, so that any stretch of the list is a fair sample.
NodeNames interleaved(const NodeNames& nodes, const engine::Cluster& cluster) {
  std::map<std::pair<std::int64_t, model::Symbol>, NodeNames> kinds;
  for (const model::Symbol& name : nodes) {
    const engine::NodeRecord& node = *cluster.find_node(name);
    kinds[{-node.usage.cpu_milli.allocatable, model::zone_of(*node.node)}].push_back(name);
  }
  std::vector<std::pair<double, model::Symbol>> places;
  for (const auto& [kind, names] : kinds) {
    for (std::size_t i = 0; i < names.size(); ++i)
      places.emplace_back(static_cast<double>(i) / static_cast<double>(names.size()), names[i]);
  }
  std::ranges::stable_sort(places, {}, [](const auto& place) { return place.first; });
  NodeNames list;
  for (const auto& [share, name] : places) list.push_back(name);
  return list;
}

class WavePlanner {
 public:
  WavePlanner(const Planner& planner, const DrainQuestion& question)
      : planner_(planner),
        question_(question),
        replica_(planner.replica),
        undo_(replica_),
        nodes_(interleaved(questions::select_nodes(replica_.cluster(), question.nodes), replica_.cluster())) {
  }

  DrainPlan run() && {
    if (question_.surge > 0) {  // Spare nodes are copies of those that can be drained.
      start_trials();
      set_aside_refusing_nodes();
      add_surge();
    }
    planner_.place_pods_for(plan_);
    start_trials();
    set_aside_refusing_nodes();
    const Waves waves = waves_that_hold();
    std::set<model::Symbol> in_waves;
    for (const NodeNames& wave : waves) {
      DrainPlan::Wave& named = plan_.waves.emplace_back();
      const Drained drained = drain(replica_, wave);
      named.evictions = drained.evictions;
      for (const model::PodRef& pod : drained.lost) plan_.lost.push_back(pod->full_name());
      for (const model::Symbol& node : std::set(wave.begin(), wave.end())) named.nodes.push_back(node.str());
      in_waves.insert(wave.begin(), wave.end());
    }
    for (const model::Symbol& node : nodes_) {
      if (in_waves.contains(node)) continue;
      const Undo undo(replica_);
      const std::string obstacle = drain(replica_, {node}, true).obstacle;
      plan_.blocked.push_back({node.str(), obstacle.empty()
                                               ? "its pods find room only if the scheduler's ties fall well"
                                               : obstacle});
    }
    std::ranges::sort(plan_.blocked, {}, &Plan::Obstacle::name);
    planner_.describe_outcome(plan_);
    return std::move(plan_);
  }

 private:
  struct Drained {
    std::string obstacle;  // Empty if it went well.
    bool is_for_room = false;
    bool is_unknown = false;
    std::size_t evictions = 0;
    std::vector<model::PodRef> lost = {};
  };

  void start_trials() {
    start_.emplace(replica_.cluster(), nodes_, std::vector<engine::PodId>(), nullptr);
    if (planner_.has_pods_to_place()) start_->budgets = {replica_.cluster(), nodes_, true};
    trials_.emplace(replica_, planner_.control());
  }

  void add_surge() {
    const auto spares = static_cast<std::size_t>(question_.surge);
    for (std::size_t i = 0; i < std::min(spares, nodes_.size()); ++i) {
      const std::size_t copies = (spares - i + nodes_.size() - 1) / nodes_.size();
      const controllers::NodePattern pattern(replica_.cluster(), replica_.cluster(), nodes_[i],
                                             replica_.setup().admission, planner_.loaded.injections());
      pattern.add(replica_, static_cast<std::int64_t>(copies));
      plan_.surge_like.insert(plan_.surge_like.end(), copies, nodes_[i].str());
    }
  }

  // Drains the nodes at once and, if that goes well, brings them back.
  Drained drain(ClusterReplica& replica, NodeNames nodes, bool gives_messages = false) const {
    std::ranges::sort(nodes);
    std::vector<model::NodeRef> before;
    for (const model::Symbol& node : nodes) before.push_back(replica.cluster().find_node(node)->node);
    const controllers::DisruptionOutcome outcome =
        controllers::disrupt(replica, *start_, {.drained = std::move(nodes)},
                             [&](std::span<const engine::PodId> pods, bool is_last_attempt) {
                               questions::Supervisor(planner_.control()).proceed_or_throw(0);
                               return gives_messages && is_last_attempt
                                          ? replica.place(pods, {.preemption = engine::Preemption::report})
                                          : place_without_preempting(replica, pods);
                             });
    for (const model::NodeRef& node : before) replica.cluster().put_node(node);
    return judge(outcome);
  }

  Drained judge(const controllers::DisruptionOutcome& outcome) const {
    for (const controllers::DisplacedPod& pod : outcome.displaced) {
      if (pod.decision && pod.decision->has_node()) continue;
      const std::string why = pod.decision    ? questions::message_of(*pod.decision)
                              : pod.rejection ? pod.rejection->message
                                              : "its controller does not make it";
      return {fmt::format("the replacement of pod {} gets no node: {}", pod.old->full_name(), why),
              pod.decision && pod.decision->status == engine::Status::unschedulable,
              pod.decision && pod.decision->status == engine::Status::unknown};
    }
    if (!outcome.stranded.empty()) {
      const controllers::StrandedPod& first = outcome.stranded.front();
      return {fmt::format("pod {} does not leave: {}", first.pod->full_name(), first.reason)};
    }
    if (!outcome.lost.empty() && !question_.force) {
      const model::Pod& pod = *outcome.lost.front();
      return {.obstacle = fmt::format(
                  "pod {} would be lost, as nothing makes it again; --force evicts it all the same",
                  pod.full_name())};
    }
    return {.evictions = outcome.displaced.size() + outcome.lost.size(), .lost = outcome.lost};
  }

  // Those whose pods stay however much room there is.
  void set_aside_refusing_nodes() {
    std::vector<std::string> obstacles(nodes_.size());
    std::atomic<bool> has_unknown = false;
    trials_->find_first(nodes_.size(), [&](ClusterReplica& replica, std::size_t i) {
      for (const engine::PodRecord* record :
           controllers::movable_pods(*replica.cluster().find_node(nodes_[i]))) {
        const std::string why =
            question_.force || record->pod->terminating ? "" : why_not_to_disrupt(*record->pod);
        if (why.empty()) continue;
        obstacles[i] = fmt::format("pod {} must stay: {}; --force evicts it all the same",
                                   record->pod->full_name(), why);
        return false;
      }
      Drained alone = drain(replica, {nodes_[i]}, true);
      if (alone.is_unknown) has_unknown = true;
      if (!alone.is_for_room) obstacles[i] = std::move(alone.obstacle);
      return false;
    });
    plan_.has_unknown |= has_unknown;
    NodeNames others;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (obstacles[i].empty()) others.push_back(nodes_[i]);
      if (!obstacles[i].empty()) plan_.blocked.push_back({nodes_[i].str(), std::move(obstacles[i])});
    }
    nodes_ = std::move(others);
  }

  // As many of `waiting` as can go at once, up to `most`. They are taken out of it. It adds nodes in strides,
  // which halve when one fails, and gives up once many single nodes have.
  NodeNames next_wave(NodeNames& waiting, std::size_t most) {
    NodeNames wave;
    NodeNames passed_over;
    std::size_t next = 0;
    std::size_t failures_left = planner_.effort * std::max<std::size_t>(8, 20'000 / (1 + nodes_.size()));
    for (std::size_t stride = waiting.size();
         next < waiting.size() && wave.size() < most && (failures_left > 0 || wave.empty());) {
      stride = std::min({stride, waiting.size() - next, most - wave.size()});
      NodeNames tried = wave;
      const auto first = waiting.begin() + static_cast<std::ptrdiff_t>(next);
      tried.insert(tried.end(), first, first + static_cast<std::ptrdiff_t>(stride));
      if (const Undo undo(replica_); drain(replica_, tried).obstacle.empty()) {
        wave = std::move(tried);
        next += stride;
        stride += passed_over.empty() ? 0 : stride;
      } else if (stride > 1) {
        stride /= 2;
      } else {
        passed_over.push_back(waiting[next++]);
        failures_left -= wave.empty() ? 0 : 1;
      }
    }
    passed_over.insert(passed_over.end(), waiting.begin() + static_cast<std::ptrdiff_t>(next), waiting.end());
    waiting = std::move(passed_over);
    return wave;
  }

  // Under the fixed rules.
  Waves greedy_waves(NodeNames waiting, std::size_t most) {
    const Undo undo(replica_);
    Waves waves;
    for (NodeNames wave; !(wave = next_wave(waiting, most)).empty();) {
      planner_.report_progress(10 + 80 * (nodes_.size() - waiting.size()) / nodes_.size());
      drain(replica_, wave);
      waves.push_back(std::move(wave));
    }
    return waves;
  }

  // The wave that fails in the first trial in which one does.
  std::optional<std::size_t> first_failure(const Waves& waves) {
    constexpr std::size_t kNodesInAll = 10'000;
    plan_.held = plan_.trials =
        std::clamp<std::size_t>(planner_.effort * kNodesInAll / (nodes_.size() + 1), 11, 101);
    std::vector<std::size_t> failures(plan_.trials);
    const auto failed = trials_->find_first(plan_.trials, [&](ClusterReplica& replica, std::size_t trial) {
      const Chance chance(replica.scheduler(), trial);
      for (std::size_t wave = 0; wave < waves.size(); ++wave) {
        failures[trial] = wave;
        if (!drain(replica, waves[wave]).obstacle.empty()) return true;
      }
      return false;
    });
    return failed ? std::optional(failures[*failed]) : std::nullopt;
  }

  // Waves of one size leave the most slack. Where they do not hold, there must be more of them.
  Waves waves_that_hold() {
    NodeNames nodes = nodes_;
    const auto count_nodes = [](const Waves& waves) {
      std::size_t count = 0;
      for (const NodeNames& wave : waves) count += wave.size();
      return count;
    };
    for (std::size_t most = nodes.size();;) {
      Waves waves = greedy_waves(nodes, most);
      const std::size_t count = count_nodes(waves);
      if (waves.size() > 1) {
        Waves even = greedy_waves(nodes, (count + waves.size() - 1) / waves.size());
        if (even.size() <= waves.size() && count_nodes(even) >= count) waves = std::move(even);
      }
      const std::optional<std::size_t> failure = first_failure(waves);
      if (!failure) return waves;
      const NodeNames& wave = waves[*failure];
      if (wave.size() == 1) {
        std::erase(nodes, wave.front());
      } else {
        most = wave.size() - 1 - wave.size() / 16;
      }
    }
  }

  const Planner& planner_;
  const DrainQuestion& question_;
  ClusterReplica& replica_;
  const Undo undo_;
  NodeNames nodes_;
  DrainPlan plan_;
  std::optional<controllers::DisruptionStart> start_;
  std::optional<Trials> trials_;
};

}  // namespace

DrainPlan plan_waves(const Planner& planner, const DrainQuestion& question) {
  if (question.nodes.names.empty() && question.nodes.selectors.empty())
    throw Error(Error::Code::invalid_input, "name the nodes to drain");
  if (question.surge < 0) throw Error(Error::Code::invalid_input, "the surge is negative");
  return WavePlanner(planner, question).run();
}

}  // namespace stowage::planning
