#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/pod.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

using WallClock = std::chrono::steady_clock;

struct Summary {
  // Nearest-rank percentiles and the mean. All are zero without samples.
  static Summary of(std::vector<double> samples);

  double average = 0;
  double p50 = 0;
  double p90 = 0;
  double p95 = 0;
  double p99 = 0;
};

enum class AttemptResult : std::uint8_t { scheduled, unschedulable, error };
inline constexpr std::array<const char*, 3> kAttemptResultNames = {"scheduled", "unschedulable", "error"};

// One measured phase of a workload.
struct Measurement {
  struct Attempts {
    std::size_t count = 0;
    Summary milliseconds;
  };
  const Attempts& attempts_that_were(AttemptResult result) const {
    return attempts[static_cast<std::size_t>(result)];
  }

  std::string name;
  std::size_t pods = 0;  // The measured pods that were bound.
  double wall_seconds = 0;
  // The average is `pods` over `wall_seconds`. The percentiles are of samples, one for each simulated second.
  Summary pods_per_second;
  std::array<Attempts, kAttemptResultNames.size()> attempts;  // Of all pods, measured or not.
};

class Collector {
 public:
  Collector(op::StartCollectingMetrics scope, Duration now, WallClock::time_point wall_now);

  void record(const model::Pod& pod, AttemptResult result, WallClock::time_point began,
              WallClock::time_point ended, Duration now);
  Measurement finish(WallClock::time_point wall_now);

 private:
  bool is_measured(const model::Pod& pod) const;
  void close_sample(WallClock::time_point wall_now);

  op::StartCollectingMetrics scope_;
  WallClock::time_point started_;
  std::size_t pods_ = 0;
  std::array<std::vector<double>, kAttemptResultNames.size()> latencies_;

  std::vector<double> samples_;
  WallClock::time_point sample_started_;
  Duration sample_due_;
  std::size_t sample_pods_ = 0;
};

}  // namespace stowage::perf
