#include "controllers/apply/pod_rows.h"

#include <algorithm>

namespace stowage::controllers {

engine::Decision bound_decision(const engine::PodRecord& record) {
  return {.pod = record.pod, .node = record.pod->node_name, .status = engine::Status::placed};
}

PodRows::Row PodRows::add(engine::PodId waiting) {
  const auto row = static_cast<Row>(pods_.size());
  pods_.push_back(waiting);
  states_.push_back(State::waiting);
  if (engine::raw(waiting) >= rows_by_pod_.size()) rows_by_pod_.resize(2 * engine::raw(waiting) + 1, kNoRow);
  rows_by_pod_[engine::raw(waiting)] = row;
  return row;
}

PodRows::Row PodRows::add_bound(const engine::PodRecord& record) {
  const Row row = add(record.id);
  record_one(row, bound_decision(record));
  return row;
}

PodRows::Row PodRows::find_waiting(engine::PodId pod) const {
  const Row row = engine::raw(pod) < rows_by_pod_.size() ? rows_by_pod_[engine::raw(pod)] : kNoRow;
  return row != kNoRow && waits(row) ? row : kNoRow;
}

bool PodRows::waits(Row row) const { return states_[row] == State::waiting; }

std::vector<PodRows::Row> PodRows::waiting() const {
  std::vector<Row> rows;
  for (Row row = 0; row < states_.size(); ++row) {
    if (waits(row)) rows.push_back(row);
  }
  return rows;
}

void PodRows::record_one(Row row, engine::Decision decision) {
  decisions_.resize(pods_.size());
  if (decision.has_node()) states_[row] = State::closed;
  decisions_[row] = std::move(decision);
}

void PodRows::record(std::span<const Row> rows, std::vector<engine::Decision> decisions) {
  if (rows.size() < pods_.size() || !std::ranges::is_sorted(rows)) {
    for (std::size_t i = 0; i < rows.size(); ++i) record_one(rows[i], std::move(decisions[i]));
    return;
  }
  decisions_ = std::move(decisions);
  for (const Row row : rows) {
    if (decisions_[row].has_node()) states_[row] = State::closed;
  }
}

void PodRows::drop(Row row) {
  const bool had_victims = row < decisions_.size() && decisions_[row].has_node() && decisions_[row].details &&
                           !decisions_[row].details->victims.empty();
  states_[row] = had_victims ? State::closed : State::dropped;
}

std::vector<engine::Decision> PodRows::take() && {
  decisions_.resize(pods_.size());
  std::size_t kept = 0;
  for (Row row = 0; row < decisions_.size(); ++row) {
    if (states_[row] == State::dropped) continue;
    engine::Decision& decision = decisions_[row];
    if (const auto eviction = evictions_.empty() ? evictions_.end() : evictions_.find(decision.pod);
        eviction != evictions_.end()) {
      using Details = engine::Decision::Details;
      auto details = std::make_shared<Details>(decision.details ? *decision.details : Details{});
      details->evicted_by = eviction->second;
      decision.details = std::move(details);
    }
    if (kept != row) decisions_[kept] = std::move(decision);
    ++kept;
  }
  decisions_.resize(kept);
  return std::move(decisions_);
}

}  // namespace stowage::controllers
