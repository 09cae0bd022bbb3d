#include "planning/trials.h"

#include <algorithm>
#include <atomic>
#include <exception>

namespace stowage::planning {

Trials::Trials(ClusterReplica& replica, const Control& control)
    : replica_(replica), control_(control), copies_(replica.setup().workers->concurrency()) {
  if (copies_.size() > 1) start_ = replica.current_state();
}

std::optional<std::size_t> Trials::find_first(
    std::size_t count, const std::function<bool(ClusterReplica&, std::size_t)>& is_it) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::uint8_t> found(count);
  std::vector<std::exception_ptr> errors(count);
  const auto work = [&](std::size_t worker, std::size_t /*end*/) {
    std::unique_ptr<ClusterReplica>& copy = copies_[worker];
    if (worker > 0 && !copy && next < count) {
      copy = std::make_unique<ClusterReplica>(replica_.setup());
      copy->apply(*start_);
    }
    for (std::size_t trial = next++; trial < count; trial = next++) {
      try {
        questions::Supervisor(control_).proceed_or_throw(0);
        ClusterReplica& replica = worker == 0 ? replica_ : *copy;
        const Undo undo(replica);
        found[trial] = is_it(replica, trial) ? 1 : 0;
      } catch (...) {
        errors[trial] = std::current_exception();
      }
      if (found[trial] != 0 || errors[trial]) next = count;
    }
  };
  replica_.setup().workers->for_each_shard(std::min(copies_.size(), count), 1, work);
  // Trials are claimed in order, so all before the first that ended the search have run, whatever the timing.
  for (std::size_t trial = 0; trial < count; ++trial) {
    if (errors[trial]) std::rethrow_exception(errors[trial]);
    if (found[trial] != 0) return trial;
  }
  return std::nullopt;
}

Chance::Chance(engine::Scheduler& scheduler, std::uint64_t trial) : scheduler_(scheduler) {
  if (trial == 0) return;
  Random random(trial);
  before_ = scheduler.set_chance({.seed = random.next(), .samples_by_default = true});
  scheduler.set_cursor(random.below(std::max<std::size_t>(scheduler.cluster().node_count(), 1)));
}

Chance::~Chance() {
  if (before_) scheduler_.set_chance(*before_);
}

}  // namespace stowage::planning
