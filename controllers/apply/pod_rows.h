#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/framework/decision.h"

namespace stowage::controllers {

// The latest decision for each pod that waited for a node, over many calls of the scheduler.
class PodRows {
 public:
  using Row = std::uint32_t;
  static constexpr Row kNoRow = UINT32_MAX;

  Row add(engine::PodId waiting);
  // For a pod that came with its node.
  Row add_bound(const engine::PodRecord& record);
  // kNoRow unless the pod has a row and is still to be placed.
  Row find_waiting(engine::PodId pod);

  bool waits(Row row) const;
  engine::PodId pod(Row row) const { return pods_[row]; }
  // Of a pod that has been tried.
  const engine::Decision& decision(Row row) const { return decisions_[row]; }
  std::vector<Row> waiting() const;

  // Decision i is that of row i of `rows`.
  void record(std::span<const Row> rows, std::vector<engine::Decision> decisions);
  void note_eviction(const model::PodRef& victim, const model::PodRef& by) { evictions_[victim] = by; }
  // For a pod that is deleted. Its row goes too, unless it tells of victims.
  void drop(Row row);
  // For a pod that ends. Its row stays as it is.
  void close(Row row) { states_[row] = State::closed; }

  Row size() const { return static_cast<Row>(pods_.size()); }
  // Lists the rows from `first` on just before `next`, or last if that is kNoRow. `rank` orders such groups.
  void list_before(Row first, Row next, std::size_t rank);
  // Otherwise they are in the order in which they were added.
  std::vector<engine::Decision> take() &&;

 private:
  enum class State : std::uint8_t { waiting, closed, dropped };

  std::vector<Row> listing_order() const;
  void record_one(Row row, engine::Decision decision);

  std::vector<engine::PodId> pods_;
  std::vector<engine::Decision> decisions_;  // It grows when one is recorded.
  std::vector<State> states_;
  std::vector<std::tuple<Row, std::size_t, Row>>
      listed_before_;  // The next row, the rank and the row itself.
  absl::flat_hash_map<engine::PodId, Row>
      rows_by_pod_;  // Filled when it is needed, which one batch never does.
  Row first_unindexed_ = 0;
  absl::flat_hash_map<model::PodRef, model::PodRef> evictions_;
};

// The decision for a pod that came with its node, which no scheduler sees.
engine::Decision bound_decision(const engine::PodRecord& record);

}  // namespace stowage::controllers
