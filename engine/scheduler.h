#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/framework/cache_stats.h"
#include "engine/framework/decision.h"
#include "engine/framework/options.h"
#include "engine/framework/plugin.h"

namespace stowage::engine {

class Cycle;
struct SchedulerState;

// Decides where the waiting pods of a cluster go. Use it from one thread at a time.
class Scheduler {
 public:
  Scheduler(const model::Configuration& configuration, const Registry& registry,
            SchedulerOptions options = {});
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  Cluster& cluster();
  const Cluster& cluster() const;

  // Numbers the nodes and lets the plugins index them. Each batch starts with this, so calling it after
  // loading only moves the work there.
  void catch_up();

  // Places distinct waiting pods of the cluster. Decision i is that of pod i.
  std::vector<Decision> place(std::span<const PodId> pods, const PlaceOptions& options = {});

  // Every node that a waiting pod fits on, in name order and without sampling. Changes nothing.
  FeasibleNodes feasible_nodes(PodId pod);

  // Whether some profile takes pods of this scheduler name.
  bool handles(const Symbol& scheduler_name) const;

  // Like the cluster's savepoints, but these also cover the sampling cursor.
  struct Savepoint {
    Cluster::Savepoint cluster;
    std::size_t cursor = 0;
  };
  Savepoint savepoint();
  void rollback(Savepoint savepoint);
  void release(Savepoint savepoint);

  // Where sampling starts next. It is the only state outside the cluster that decisions depend on.
  std::size_t cursor() const;
  void set_cursor(std::size_t cursor);

  // What kube-scheduler leaves to chance: see SchedulerOptions.
  struct Chance {
    std::optional<std::uint64_t> seed;
    bool samples_by_default = false;
  };
  // Returns what it was before.
  Chance set_chance(Chance chance);

  CacheStats cache_stats() const;
  // Rebuilds totals, counters and cached columns from the objects, and names each difference.
  std::vector<std::string> self_check();

 private:
  friend class Probe;
  SchedulerState& state();
  Cycle& cycle();

  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace stowage::engine
