#include "frontends/cli/commands/perf_command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "frontends/cli/output/report.h"
#include "kube/input/document.h"
#include "perf/scheduler_perf/run.h"
#include "perf/scheduler_perf/suite.h"

namespace stowage::cli {
namespace {

// Says on standard error how far a long run is: in one line that is redrawn on a terminal, and otherwise in
// a new line every few seconds.
class PerfProgress {
 public:
  explicit PerfProgress(std::size_t workloads) : workloads_(workloads) {}
  ~PerfProgress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }
  PerfProgress(const PerfProgress&) = delete;
  PerfProgress& operator=(const PerfProgress&) = delete;

  void show(std::size_t position, const perf::Workload& workload, const perf::Progress& progress) {
    if (perf::WallClock::now() < next_) return;
    next_ = perf::WallClock::now() + std::chrono::milliseconds(terminal_ ? 100 : 5000);
    const std::string line =
        fmt::format("[{}/{}] op {}/{}, {} attempts: {}", position + 1, workloads_, progress.op + 1,
                    workload.ops.size(), progress.attempts, printable(workload.name));
    // Wrapping is off meanwhile, as a wrapped line cannot be redrawn.
    std::fputs((terminal_ ? "\r\033[K\033[?7l" + line + "\033[?7h" : line + "\n").c_str(), stderr);
    drawn_ = terminal_;
  }

 private:
  std::size_t workloads_;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  perf::WallClock::time_point next_ = perf::WallClock::now() + std::chrono::seconds(1);
};

bool is_shortfall(const perf::Outcome& outcome) {
  return outcome.verdict == perf::Verdict::missed || outcome.verdict == perf::Verdict::failed;
}

Report::Text perf_status(const perf::Outcome& outcome) {
  Colour colour = outcome.reason.empty() ? Colour::green : Colour::yellow;
  if (is_shortfall(outcome)) colour = Colour::red;
  return {std::string(name_of(outcome.verdict)), colour};
}

std::vector<Report::Text> perf_row(const perf::Outcome& outcome, const perf::Measurement& measurement) {
  const double rate = measurement.pods_per_second.average;
  const perf::Summary& latency = measurement.attempts_that_were(perf::AttemptResult::scheduled).milliseconds;
  const perf::Threshold& threshold = outcome.threshold;
  const bool has_floor =
      threshold.value > 0 && threshold.metric == perf::kThroughputMetric && !threshold.expect_lower;
  return {outcome.measurements.size() == 1 ? outcome.name : outcome.name + "/" + measurement.name,
          std::to_string(measurement.pods),
          std::to_string(measurement.attempts_that_were(perf::AttemptResult::unschedulable).count),
          fmt::format("{:.0f}", rate),
          fmt::format("{:.1f}us", latency.p50 * 1000),
          fmt::format("{:.1f}us", latency.p99 * 1000),
          has_floor ? fmt::format("{:g}", threshold.value) : "-",
          has_floor ? fmt::format("{:.0f}x", rate / threshold.value) : "-",
          perf_status(outcome)};
}

Report perf_report(const std::vector<perf::Outcome>& outcomes, const std::vector<std::string>& notes) {
  Report::Section table = {.columns = {{"WORKLOAD"},
                                       {"PODS", true},
                                       {"UNSCHEDULABLE", true},
                                       {"PODS/S", true},
                                       {"P50", true},
                                       {"P99", true},
                                       {"THRESHOLD", true},
                                       {"RATIO", true},
                                       {"STATUS"}}};
  for (const perf::Outcome& outcome : outcomes) {
    for (const perf::Measurement& measurement : outcome.measurements)
      table.rows.push_back(perf_row(outcome, measurement));
    if (outcome.measurements.empty()) {
      std::vector<Report::Text>& row = table.rows.emplace_back(table.columns.size(), Report::Text("-"));
      row.front() = outcome.name;
      row.back() = perf_status(outcome);
    }
    if (!outcome.reason.empty()) table.notes.push_back({outcome.name, {outcome.reason}});
  }
  const auto short_of_goal = std::ranges::count_if(outcomes, is_shortfall);
  const auto skipped = std::ranges::count(outcomes, perf::Verdict::skipped, &perf::Outcome::verdict);
  return {.verdict = {fmt::format("Of {}, {} failed or missed a threshold, and {} {} skipped.",
                                  counted(outcomes.size(), "workload"), short_of_goal, skipped,
                                  skipped == 1 ? "was" : "were"),
                      short_of_goal > 0 ? Colour::red : Colour::green},
          .summary = notes,
          .sections = {std::move(table)}};
}

class PerfCommand final : public Command {
 public:
  Description describe() override {
    return {.name = "perf",
            .summary = "Run workloads of Kubernetes' scheduler_perf benchmark",
            .details =
                "Runs the test cases of a performance-config.yaml in this process, with no API server. "
                "Upstream's "
                "thresholds include one, so they are no like-for-like comparison.\n"
                "Exits with 1 if a workload fails or misses its threshold, and 2 on bad input.",
            .flags = {{.names = "config",
                       .target = &paths_,
                       .value = "FILE",
                       .help = "One or more configurations",
                       .required = true},
                      {"--filter", &filter_, "LABELS",
                       "The labels to require (x or +x) and to forbid (-x), with commas between. Default: "
                       "performance"},
                      {"--run", &pattern_, "PATTERN",
                       "A regular expression for the name, which is CASE/WORKLOAD"},
                      {"-o,--output", &output_, "FORMAT", "The format", {"table", "json"}},
                      {.names = "--threads",
                       .target = &threads_,
                       .value = "N",
                       .help = "The most workers to use. Default: every core",
                       .min = 1,
                       .max = 1024},
                      {"--seed", &seed_, "N", "Decides which of several equal nodes a pod gets. Default: 1"},
                      {"--no-cache", &no_cache_, "",
                       "Reuse no results. The decisions are the same, but come later"}},
            .examples = {
                {"Run the workloads that come with stowage",
                 "stowage perf perf/workloads/performance-config.yaml"},
                {"Run one of upstream's test cases, and get its dataItems",
                 "stowage perf scheduler_perf/misc/performance-config.yaml --run SchedulingBasic -o json"}}};
  }

  ExitCode run() override {
    const std::vector<perf::Workload> workloads = read_workloads();
    const std::vector<perf::Outcome> outcomes = run_all(workloads);
    if (output_ == "json") {
      Output output;
      output << perf::to_json(outcomes, perf::notes_on(workloads));
      output.flush();
    } else {
      write_text(perf_report(outcomes, perf::notes_on(workloads)));
    }
    return std::ranges::any_of(outcomes, is_shortfall) ? ExitCode::unplaced : ExitCode::success;
  }

 private:
  perf::Selection selection() const try {
    return {filter_, pattern_};
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }

  std::vector<perf::Workload> read_workloads() const {
    const perf::Selection wanted = selection();
    std::vector<perf::Workload> workloads;
    for (const std::string& path : paths_) {
      std::ranges::move(perf::read_suite(kube::read_file(path), path, wanted), std::back_inserter(workloads));
    }
    if (workloads.empty()) {
      throw UsageError(fmt::format("no workload matches --filter '{}'{}; --filter '' takes any labels",
                                   filter_, pattern_.empty() ? "" : " and --run '" + pattern_ + "'"));
    }
    return workloads;
  }

  std::vector<perf::Outcome> run_all(const std::vector<perf::Workload>& workloads) const {
    PerfProgress display(workloads.size());
    std::vector<perf::Outcome> outcomes;
    for (const perf::Workload& workload : workloads) {
      const auto show = [&](const perf::Progress& progress) {
        display.show(outcomes.size(), workload, progress);
      };
      outcomes.push_back(perf::run_workload(
          workload, {static_cast<int>(threads_), !no_cache_, static_cast<std::uint64_t>(seed_), show}));
    }
    return outcomes;
  }

  std::vector<std::string> paths_;
  std::string filter_ = "performance";
  std::string pattern_;
  std::string output_ = "table";
  std::int64_t threads_ = 0;
  std::int64_t seed_ = 1;
  bool no_cache_ = false;
};

}  // namespace

std::unique_ptr<Command> make_perf_command() { return std::make_unique<PerfCommand>(); }

}  // namespace stowage::cli
