#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "perf/scheduler_perf/metrics.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

struct Progress {
  std::size_t op = 0;  // From 0.
  std::uint64_t attempts = 0;
};

struct RunOptions {
  int threads = 0;  // Zero: every core.
  bool use_cache = true;
  // Ties are broken at random, as upstream. Its workloads count on that to fill equal nodes evenly.
  std::uint64_t seed = 1;
  std::function<void(const Progress&)> progress;  // Called often, within the measured time.
};

// One series, as upstream reports it.
struct DataItem {
  std::string metric;
  std::string name;  // "BenchmarkPerfScheduling/<test case>/<workload>/<measurement>"
  std::string unit;
  MetricLabels labels;
  Summary data;
};

enum class Verdict : std::uint8_t {
  ran,  // It has no threshold.
  passed,
  missed,
  unchecked,  // Its threshold is on a series that was not collected.
  failed,
  skipped,
};
std::string_view name_of(Verdict verdict);

struct Outcome {
  std::vector<DataItem> data_items() const;

  std::string name;
  Threshold threshold;
  Verdict verdict = Verdict::ran;
  std::string reason;  // For any verdict but `ran` and `passed`.
  std::vector<Measurement> measurements;
};

// Runs a workload on an empty cluster. Throws kube::InputError for a template that fails at a later index.
Outcome run_workload(const Workload& workload, const RunOptions& options = {});

// Sets the verdict and the reason from the threshold and the measurements.
void judge(Outcome& outcome);

// Upstream's {"version": "v1", "dataItems": [...]}, and beside them each workload's verdict and the notes.
std::string to_json(const std::vector<Outcome>& outcomes, const std::vector<std::string>& notes);

// What a reader of these workloads' figures must know.
std::vector<std::string> notes_on(const std::vector<Workload>& workloads);

}  // namespace stowage::perf
