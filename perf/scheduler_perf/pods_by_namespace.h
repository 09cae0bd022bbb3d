#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "engine/cluster/records.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// The pods of each namespace, with what the API server knows of them and the engine does not.
class PodsByNamespace {
 public:
  enum class Stage : std::uint8_t { created, attempted, scheduled };

  // The pods that an op waits for: those that match and have reached the stage.
  struct Watch {
    Symbol ns;
    Labels selector;
    Stage stage = Stage::scheduled;
  };

  void add(const engine::PodRecord& pod, DeletionDelays deletion_delays, Stage stage);
  void remove(const engine::PodRecord& pod);
  // Call it after the pod's labels change, too. A pod never goes back to an earlier stage.
  void update(const engine::PodRecord& pod, Stage stage = Stage::created);
  DeletionDelays deletion_delays(engine::PodId id) const { return entries_[engine::raw(id)].deletion_delays; }

  // In order of creation.
  std::vector<const engine::PodRecord*> select(const Symbol& ns, const Labels& selector) const;

  // Starts to count these pods in place of the last ones, at the cost of one pass over their namespace.
  void watch(Watch watch);
  std::int64_t watched_count() const { return watched_count_; }

 private:
  struct Entry {
    std::size_t position = 0;  // In its namespace's list.
    DeletionDelays deletion_delays;
    Stage stage = Stage::created;
    bool counted = false;
  };
  void recount(const engine::PodRecord& pod);

  std::vector<Entry> entries_;
  std::unordered_map<Symbol, std::vector<const engine::PodRecord*>, model::SymbolHash> namespaces_;
  Watch watch_;
  std::int64_t watched_count_ = 0;
};

}  // namespace stowage::perf
