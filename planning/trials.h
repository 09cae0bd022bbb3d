#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "questions/asking.h"

namespace stowage::planning {

using questions::ClusterReplica;
using questions::Undo;

// Runs independent trials on all workers. Each starts from the cluster as it was when this was made, and is
// undone.
class Trials {
 public:
  Trials(ClusterReplica& replica, const Control& control);

  // Asks about 0, 1 and so on below `count`, and returns the first for which the answer is yes. It may have
  // asked about some later ones too, so whatever `is_it` notes of those must not be used.
  std::optional<std::size_t> find_first(std::size_t count,
                                        const std::function<bool(ClusterReplica&, std::size_t)>& is_it);

 private:
  ClusterReplica& replica_;
  const Control& control_;
  std::optional<controllers::Commit> start_;
  std::vector<std::unique_ptr<ClusterReplica>> copies_;  // By worker. The first has none.
};

// While it lives, a scheduler runs as in one trial. Trial 0 has stowage's fixed rules. Any other breaks ties
// at random and samples nodes, as kube-scheduler does.
class Chance {
 public:
  Chance(engine::Scheduler& scheduler, std::uint64_t trial);
  ~Chance();
  Chance(const Chance&) = delete;
  Chance& operator=(const Chance&) = delete;

 private:
  engine::Scheduler& scheduler_;
  std::optional<engine::Scheduler::Chance> before_;
};

// SplitMix64. The standard distributions differ between libraries, and a plan must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  std::size_t below(std::size_t limit) { return next() % limit; }

 private:
  std::uint64_t state_;
};

}  // namespace stowage::planning
