#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cache_stats.h"
#include "engine/cluster.h"
#include "engine/decision.h"
#include "engine/explanation.h"
#include "engine/extender.h"
#include "engine/plugin.h"
#include "parallel/workers.h"

namespace stowage::engine {

struct SchedulerOptions {
  std::shared_ptr<const parallel::Workers> workers;  // Null: the caller's TBB arena.
  bool use_cache = true;
  std::size_t cache_bytes = std::size_t{256} << 20;
  std::optional<std::uint64_t> seed;  // Breaks ties at random, repeatably.
  std::vector<Symbol> adopted;        // Scheduler names whose pods go to the first profile.
  std::vector<std::shared_ptr<const Extender>> extenders;  // In running order.
  std::function<void(const std::string&)> warn;  // Told of each extender's error that is passed over.
};

enum class Preemption : std::uint8_t {
  evict,     // The victims leave the cluster at once, and the pod takes the node.
  nominate,  // As in a live cluster: the pod stays unschedulable but is nominated; the victims stay.
  report,    // Nothing changes. The decision says what preemption would do.
};

struct PlaceOptions {
  Preemption preemption = Preemption::evict;
  bool retry = true;     // Pass over the pods that failed again, until a pass places none.
  bool messages = true;  // Off, a failure gets no message, which saves a pass over the nodes.
  bool sort = true;      // Off, the pods are tried in the order given.
  // Called now and then with the number of attempts made. Returning false stops the batch.
  std::function<bool(std::size_t attempts)> proceed;
  // Receives the last attempt of the pod `explained`.
  Explanation* explanation = nullptr;
  PodId explained{};
};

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

  // Places distinct waiting pods of the cluster. Decision i is that of pod i.
  std::vector<Decision> place(std::span<const PodId> pods, const PlaceOptions& options = {});

  // Every node that a waiting pod fits on, in name order and without sampling. Changes nothing.
  struct Fit {
    std::vector<Symbol> nodes;
    // Set if the pod cannot be tried at all: gated, skipped, unknown, or an error.
    std::optional<Decision> refusal;
  };
  Fit feasible_nodes(PodId pod);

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

  CacheStats cache_stats() const;
  // Rebuilds totals, counters and cached columns from the objects, and names each difference.
  std::vector<std::string> self_check();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage::engine
