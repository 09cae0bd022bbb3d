#include "perf/scheduler_perf/queue.h"

#include <algorithm>

namespace stowage::perf {

Queue::Queue(Duration initial_backoff, Duration max_backoff)
    : initial_backoff_(initial_backoff), max_backoff_(max_backoff) {}

void Queue::add(const engine::PodRecord& pod) {
  if (engine::raw(pod.id) >= entries_.size()) entries_.resize(engine::raw(pod.id) + 1);
  entry(pod.id) = {.record = &pod, .number = ++last_number_};
  active_.push({pod.priority, {pod.id, last_number_}});
}

void Queue::remove(engine::PodId id) {
  if (engine::raw(id) < entries_.size()) entry(id) = {};
}

std::optional<engine::PodId> Queue::pop(Duration now) {
  for (; !backing_off_.empty() && backing_off_.top().until <= now; backing_off_.pop()) {
    const Ticket ticket = backing_off_.top().ticket;
    if (is_current(ticket)) active_.push({entry(ticket.id).record->priority, ticket});
  }
  while (!active_.empty()) {
    const Ticket ticket = active_.top().ticket;
    active_.pop();
    if (is_current(ticket)) return ticket.id;
  }
  return std::nullopt;
}

void Queue::park(engine::PodId id, Interest interest, Duration now) {
  Entry& failed = entry(id);
  failed.number = ++last_number_;
  failed.parked = true;
  failed.failed_at = now;
  failed.backoff = std::min(std::max(initial_backoff_, failed.backoff * 2), max_backoff_);
  parked_[static_cast<std::size_t>(interest)].push_back({id, failed.number});
}

bool Queue::wake(engine::PodId id) {
  if (engine::raw(id) >= entries_.size() || !entry(id).parked) return false;
  Entry& woken = entry(id);
  woken.parked = false;
  backing_off_.push({woken.failed_at + woken.backoff, {id, woken.number}});
  return true;
}

void Queue::wake_if(Interest interest, const Test& test) {
  wake_entries(interest, [&](const Entry& parked) { return test(*parked.record->pod); });
}

void Queue::wake_if(const Test& test) {
  wake_if(Interest::nodes, test);
  wake_if(Interest::nodes_and_pods, test);
}

void Queue::wake_parked_before(Duration moment) {
  for (const Interest interest : {Interest::nodes, Interest::nodes_and_pods}) {
    wake_entries(interest, [&](const Entry& parked) { return parked.failed_at < moment; });
  }
}

std::optional<Duration> Queue::next_return() const {
  if (backing_off_.empty()) return std::nullopt;
  return backing_off_.top().until;
}

void Queue::wake_entries(Interest interest, const std::function<bool(const Entry&)>& test) {
  std::erase_if(parked_[static_cast<std::size_t>(interest)], [&](Ticket ticket) {
    if (!is_current(ticket) || !entry(ticket.id).parked) return true;
    return test(entry(ticket.id)) && wake(ticket.id);
  });
}

}  // namespace stowage::perf
