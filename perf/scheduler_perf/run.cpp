#include "perf/scheduler_perf/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kube/extender/http_extender.h"
#include "perf/scheduler_perf/executor.h"
#include "perf/scheduler_perf/failure.h"

namespace stowage::perf {
namespace {

bool applies_to(const Threshold& threshold, const DataItem& item) {
  return item.metric == threshold.metric && std::ranges::all_of(threshold.labels, [&](const auto& label) {
           return std::ranges::find(item.labels, label) != item.labels.end();
         });
}

Outcome ended_early(Outcome outcome, Verdict verdict, std::string reason) {
  outcome.verdict = verdict;
  outcome.reason = std::move(reason);
  return outcome;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {"ran",       "passed", "missed",
                                                      "unchecked", "failed", "skipped"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::vector<DataItem> Outcome::data_items() const {
  std::vector<DataItem> items;
  for (const Measurement& measurement : measurements) {
    const std::string series = fmt::format("BenchmarkPerfScheduling/{}/{}", name, measurement.name);
    items.push_back({kThroughputMetric, series, "pods/s", {}, measurement.pods_per_second});
    for (std::size_t result = 0; result < kAttemptResultNames.size(); ++result) {
      const Measurement::Attempts& attempts = measurement.attempts[result];
      if (attempts.count == 0) continue;
      items.push_back(
          {kAttemptMetric, series, "ms", {{"result", kAttemptResultNames[result]}}, attempts.milliseconds});
    }
  }
  return items;
}

Outcome run_workload(const Workload& workload, const RunOptions& options) {
  Outcome outcome{.name = workload.name, .threshold = workload.threshold};
  Progress progress;
  std::optional<Executor> executor;
  const auto report_progress = [&] {
    progress.attempts = executor->simulation().attempts();
    if (options.progress) options.progress(progress);
  };
  executor.emplace(
      workload.configuration,
      engine::SchedulerOptions{.workers = std::make_shared<const parallel::Workers>(options.threads),
                               .use_cache = options.use_cache,
                               .seed = options.seed,
                               .extenders = kube::make_extenders(workload.configuration)},
      report_progress);
  try {
    for (; progress.op < workload.ops.size(); ++progress.op) {
      report_progress();
      executor->run(workload.ops[progress.op]);
    }
  } catch (const WorkloadFailure& failure) {
    return ended_early(
        outcome, Verdict::failed,
        fmt::format("op {} ({}): {}", progress.op, workload.ops[progress.op].opcode, failure.what()));
  } catch (const NotModelled& limit) {
    return ended_early(outcome, Verdict::skipped, limit.what());
  }
  outcome.measurements = executor->measurements();
  judge(outcome);
  return outcome;
}

void judge(Outcome& outcome) {
  const Threshold& threshold = outcome.threshold;
  if (threshold.value == 0) return;
  bool checked = false;
  for (const DataItem& item : outcome.data_items()) {
    if (!applies_to(threshold, item)) continue;
    checked = true;
    const double average = item.data.average;
    if (threshold.expect_lower ? average < threshold.value : average > threshold.value) continue;
    outcome.verdict = Verdict::missed;
    outcome.reason = fmt::format("{} averages {:g} {}, which is not {} {:g}", item.metric, average, item.unit,
                                 threshold.expect_lower ? "below" : "above", threshold.value);
    return;
  }
  outcome.verdict = checked ? Verdict::passed : Verdict::unchecked;
  if (!checked)
    outcome.reason =
        fmt::format("no series of {} with the threshold's labels was collected", threshold.metric);
}

std::vector<std::string> notes_on(const std::vector<Workload>& workloads) {
  std::vector<std::string> notes = {
      "Upstream's figures and thresholds include an API server and etcd. These figures do not, so this is "
      "no like-for-like comparison."};
  if (std::ranges::any_of(workloads, &Workload::has_feature_gates)) {
    notes.emplace_back("featureGates are accepted but have no effect, except those that bear on placement.");
  }
  if (std::ranges::any_of(workloads, &Workload::has_collector_config)) {
    notes.emplace_back("metricsCollectorConfig is accepted but has no effect.");
  }
  return notes;
}

}  // namespace stowage::perf
