#include "perf/scheduler_perf/metrics.h"

#include <algorithm>
#include <numeric>

namespace stowage::perf {
namespace {

constexpr std::chrono::seconds kSampleInterval{1};

double seconds_between(WallClock::time_point start, WallClock::time_point end) {
  return std::chrono::duration<double>(std::max(end - start, WallClock::duration(1))).count();
}

}  // namespace

Summary Summary::of(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const auto percentile = [&](std::size_t percent) {
    return samples[(samples.size() * percent + 99) / 100 - 1];
  };
  return {std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size()), percentile(50),
          percentile(90), percentile(95), percentile(99)};
}

Collector::Collector(op::StartCollectingMetrics scope, Duration now, WallClock::time_point wall_now)
    : scope_(std::move(scope)),
      started_(wall_now),
      sample_started_(wall_now),
      sample_due_(now + kSampleInterval) {}

void Collector::record(const model::Pod& pod, AttemptResult result, WallClock::time_point began,
                       WallClock::time_point ended, Duration now) {
  latencies_[static_cast<std::size_t>(result)].push_back(seconds_between(began, ended) * 1000);
  if (result != AttemptResult::scheduled || !is_measured(pod)) return;
  ++pods_;
  ++sample_pods_;
  // Only a binding closes a sample, so an idle second merges into the next busy one.
  if (now < sample_due_) return;
  close_sample(ended);
  sample_due_ = now + kSampleInterval;
}

Measurement Collector::finish(WallClock::time_point wall_now) {
  if (sample_pods_ > 0) close_sample(wall_now);
  Measurement result{.name = scope_.name,
                     .pods = pods_,
                     .wall_seconds = seconds_between(started_, wall_now),
                     .pods_per_second = Summary::of(std::move(samples_))};
  result.pods_per_second.average = static_cast<double>(pods_) / result.wall_seconds;
  for (std::size_t i = 0; i < latencies_.size(); ++i) {
    result.attempts[i].count = latencies_[i].size();
    result.attempts[i].milliseconds = Summary::of(std::move(latencies_[i]));
  }
  return result;
}

bool Collector::is_measured(const model::Pod& pod) const {
  return std::ranges::find(scope_.namespaces, pod.ns) != scope_.namespaces.end() &&
         model::contains_all(pod.labels, scope_.selector);
}

void Collector::close_sample(WallClock::time_point wall_now) {
  samples_.push_back(static_cast<double>(sample_pods_) / seconds_between(sample_started_, wall_now));
  sample_started_ = wall_now;
  sample_pods_ = 0;
}

}  // namespace stowage::perf
