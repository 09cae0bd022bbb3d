#include "planning/consolidate/node_choice.h"

#include <algorithm>
#include <map>

#include "planning/consolidate/removal_program.h"
#include "planning/prices.h"

namespace stowage::planning {
namespace {

// One way through the batches of a RemovalProgram. A batch for which there is no room is tried in halves.
class Descent {
 public:
  Descent(Layout& layout, RemovalProgram program, std::optional<std::int64_t> max_evictions,
          const Planner& planner, std::uint64_t most_work)
      : packer(layout, max_evictions, most_work),
        layout_(layout),
        program_(std::move(program)),
        planner_(planner),
        most_work_(most_work) {}

  void run(double aim) {
    const RemovalProgram::Batches batches = program_.batches(aim);
    const std::span nodes(batches.nodes);
    std::size_t next = leap(batches);
    for (const std::size_t end : batches.ends) {
      if (end > next) close(nodes.subspan(next, end - next));
      next = std::max(next, end);
    }
    for (; next < nodes.size(); ++next) close(nodes.subspan(next, 1));
    packer.tidy(most_work_ / 3);
  }

  Packer packer;

 private:
  // Closes as many batches at once as it can, which packs better, since all the large pods then come before
  // the small. Returns how many nodes that is.
  std::size_t leap(const RemovalProgram::Batches& batches) {
    for (std::size_t count = batches.ends.size(); count > 1; --count) {
      planner_.report_progress(10);
      const std::span nodes = std::span(batches.nodes).first(batches.ends[count - 1]);
      const auto closes = [&](Packer::Fit fit) { return packer.close(nodes, kPushesOfALeap, fit); };
      const bool tries_both = layout_.pods.size() < kManyPods * planner_.effort;
      if (!program_.allows(nodes) ||
          !(closes(Packer::Fit::roomiest) || (tries_both && closes(Packer::Fit::alike))))
        continue;
      program_.note_removed(nodes);
      return nodes.size();
    }
    return 0;
  }

  void close(std::span<const NodeIndex> nodes) {
    planner_.report_progress(10 + 50 * std::min(packer.work(), most_work_) / most_work_);
    // Once the steps have run out, or nodes like these have failed, only room that is there for the taking
    // counts.
    const auto is_like_a_failure = [&](NodeIndex node) {
      return failures_[program_.group_of(node)] >= kMostFailures;
    };
    const bool pushes = packer.work() < most_work_ && !std::ranges::all_of(nodes, is_like_a_failure);
    if (!pushes && packer.work() > most_work_ + most_work_ / 8) return;
    // Where node types differ, room comes free only once pods all over the cluster have found the type that
    // suits them.
    const std::size_t most_pushes = planner_.effort * kPushesForEachPod * layout_.pods.size();
    if (program_.allows(nodes) && packer.close(nodes, pushes ? most_pushes : 0))
      return program_.note_removed(nodes);
    if (nodes.size() == 1) {
      ++failures_[program_.group_of(nodes.front())];
      return;
    }
    close(nodes.first(nodes.size() / 2));
    close(nodes.subspan(nodes.size() / 2));
  }

  static constexpr std::size_t kPushesOfALeap = 300;
  static constexpr std::size_t kManyPods = 20'000;
  static constexpr std::size_t kPushesForEachPod = 16;
  static constexpr std::size_t kMostFailures = 2;

  const Layout& layout_;
  RemovalProgram program_;
  const Planner& planner_;
  std::uint64_t most_work_;
  std::map<std::size_t, std::size_t> failures_;  // By group.
};

}  // namespace

Packing choose_nodes(Layout& layout, std::optional<std::int64_t> max_evictions, const Planner& planner) {
  const RemovalProgram program(layout, max_evictions, RemovalProgram::Purpose::search);
  // Where nodes are few, the best choice for one slack may share little with that for another.
  constexpr std::size_t kFewNodes = 100;
  const std::vector<double> aims = layout.nodes.size() <= kFewNodes * planner.effort
                                       ? std::vector{0.0, 0.02, 0.05, 0.15}
                                       : std::vector{0.02};
  constexpr std::size_t kMostPodsCounted = 56'000;  // Past this, the rest of the plan takes long enough.
  const std::uint64_t most_work =
      planner.effort * (400'000'000 + 9'000 * std::min(layout.pods.size(), kMostPodsCounted)) / aims.size();

  Packing best;
  std::pair<double, std::size_t> best_rank;  // Less is better.
  for (const double aim : aims) {
    Descent descent(layout, program, max_evictions, planner, most_work);
    descent.run(aim);
    double saving = 0;
    for (const NodeIndex node : descent.packer.packing().leaving) saving += layout.node(node).price;
    const std::pair rank(-rounded_cost(saving), descent.packer.evictions());
    if (aim == aims.front() || rank < best_rank) {
      best = descent.packer.packing();
      best_rank = rank;
    }
    descent.packer.send_home();
  }
  return best;
}

}  // namespace stowage::planning
