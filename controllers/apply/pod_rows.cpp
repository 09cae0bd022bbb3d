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
  return row;
}

PodRows::Row PodRows::add_bound(const engine::PodRecord& record) {
  const Row row = add(record.id);
  record_one(row, bound_decision(record));
  return row;
}

PodRows::Row PodRows::find_waiting(engine::PodId pod) {
  for (; first_unindexed_ < pods_.size(); ++first_unindexed_) {
    if (waits(first_unindexed_)) rows_by_pod_[pods_[first_unindexed_]] = first_unindexed_;
  }
  const auto found = rows_by_pod_.find(pod);
  return found != rows_by_pod_.end() && waits(found->second) ? found->second : kNoRow;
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

void PodRows::list_before(Row first, Row next, std::size_t rank) {
  for (Row row = first; row < size(); ++row) listed_before_.emplace_back(next, rank, row);
}

std::vector<PodRows::Row> PodRows::listing_order() const {
  std::vector<std::tuple<Row, std::size_t, Row>> keys(size());
  for (Row row = 0; row < size(); ++row) keys[row] = {row, SIZE_MAX, row};
  for (const auto& key : listed_before_) keys[std::get<2>(key)] = key;
  std::ranges::sort(keys);
  std::vector<Row> rows;
  for (const auto& [next, rank, row] : keys) {
    if (states_[row] != State::dropped) rows.push_back(row);
  }
  return rows;
}

std::vector<engine::Decision> PodRows::take() && {
  decisions_.resize(pods_.size());
  for (Row row = 0; row < size() && !evictions_.empty(); ++row) {
    engine::Decision& decision = decisions_[row];
    const auto eviction = evictions_.find(decision.pod);
    if (eviction == evictions_.end()) continue;
    using Details = engine::Decision::Details;
    auto details = std::make_shared<Details>(decision.details ? *decision.details : Details{});
    details->evicted_by = eviction->second;
    decision.details = std::move(details);
  }
  if (listed_before_.empty() && std::ranges::count(states_, State::dropped) == 0)
    return std::move(decisions_);
  std::vector<engine::Decision> listed;
  listed.reserve(size());
  for (const Row row : listing_order()) listed.push_back(std::move(decisions_[row]));
  return listed;
}

}  // namespace stowage::controllers
