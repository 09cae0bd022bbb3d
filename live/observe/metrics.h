#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kube/client/event_loop.h"
#include "live/settings.h"

namespace stowage::live {

using kube::Clock;

struct PendingCounts {
  std::size_t active = 0;
  std::size_t backoff = 0;
  std::size_t unschedulable = 0;
  std::size_t gated = 0;
  std::size_t assumed = 0;
};

// What /metrics shows, under kube-scheduler's names where they mean the same. Any thread may call it.
class Metrics {
 public:
  enum class Result : std::uint8_t { scheduled, unschedulable, error };

  Metrics(const Settings& settings, std::string api_host);
  ~Metrics();

  void attempt_ended(Result result, Clock::duration took);
  void pod_scheduled(int attempts, Clock::duration since_first_attempt);
  // A batch counts as that many attempts of equal length.
  void batch_decided(std::size_t pods, Clock::duration took);
  void preemption_tried(std::size_t victims);
  void request_ended(const kube::Request& request, const kube::Reply& reply);
  void list_arrived(const std::string& resource);
  void set_watch(const std::string& resource, Clock::duration silence, bool is_stale);
  void event_dropped();
  void set_sizes(const PendingCounts& pending, std::size_t nodes, std::size_t pods,
                 std::size_t unwritten_events);
  void set_leader(bool leads);

  // In Prometheus' text format.
  std::string text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage::live
