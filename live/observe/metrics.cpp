#include "live/observe/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

namespace stowage::live {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

Histogram::BucketBoundaries doubling_buckets(double first, int count) {
  Histogram::BucketBoundaries bounds(count);
  std::ranges::generate(bounds, [&] { return std::exchange(first, first * 2); });
  return bounds;
}

double in_seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

// What the kernel already counts, so it is read only when asked for.
void add_process_metrics(std::vector<prometheus::MetricFamily>& families) {
  prometheus::ClientMetric cpu;
  cpu.counter.value = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  families.push_back({"process_cpu_seconds_total", "CPU time used.", prometheus::MetricType::Counter, {cpu}});
  double virtual_pages = 0;
  double resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages)) return;
  prometheus::ClientMetric memory;
  memory.gauge.value = resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  families.push_back(
      {"process_resident_memory_bytes", "Resident memory.", prometheus::MetricType::Gauge, {memory}});
}

}  // namespace

struct Metrics::State {
  State(const Settings& settings, std::string host)
      : profile(settings.scheduler_name), lease(settings.lease_name), api_host(std::move(host)) {}

  Family<Counter>& counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Family<Gauge>& gauges(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }
  Family<Histogram>& histograms(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  struct ByResult {
    Counter& count;
    Histogram& duration;
  };
  ByResult by_result(const char* result) {
    const prometheus::Labels labels = {{"profile", profile}, {"result", result}};
    return {attempts.Add(labels), attempt_durations.Add(labels, doubling_buckets(0.001, 15))};
  }

  const std::string profile;
  const std::string lease;
  const std::string api_host;
  prometheus::Registry registry;

  Family<Counter>& attempts = counters("scheduler_schedule_attempts_total", "Attempts to schedule a pod.");
  Family<Histogram>& attempt_durations =
      histograms("scheduler_scheduling_attempt_duration_seconds", "One attempt, its binding included.");
  std::array<ByResult, 3> results = {by_result("scheduled"), by_result("unschedulable"), by_result("error")};
  Histogram& algorithm = histograms("scheduler_scheduling_algorithm_duration_seconds", "Deciding on one pod.")
                             .Add({}, doubling_buckets(0.001, 15));
  Family<Histogram>& waits = histograms("scheduler_pod_scheduling_sli_duration_seconds",
                                        "From a pod's first attempt to its binding.");
  Histogram& attempts_per_pod =
      histograms("scheduler_pod_scheduling_attempts", "Attempts that a bound pod took.")
          .Add({}, doubling_buckets(1, 5));
  Counter& preemptions = counters("scheduler_preemption_attempts_total", "Attempts to preempt.").Add({});
  Histogram& victims = histograms("scheduler_preemption_victims", "Victims of one preemption.")
                           .Add({}, doubling_buckets(1, 7));

  Family<Gauge>& pending = gauges("scheduler_pending_pods", "Pods that wait, by queue.");
  Gauge& active = pending.Add({{"queue", "active"}});
  Gauge& backoff = pending.Add({{"queue", "backoff"}});
  Gauge& unschedulable = pending.Add({{"queue", "unschedulable"}});
  Gauge& gated = pending.Add({{"queue", "gated"}});
  Family<Gauge>& cache = gauges("scheduler_cache_size", "Nodes, and pods that have a node.");
  Gauge& nodes = cache.Add({{"type", "nodes"}});
  Gauge& pods = cache.Add({{"type", "pods"}});
  Gauge& assumed = cache.Add({{"type", "assumed_pods"}});

  Gauge& leader = gauges("leader_election_master_status", "1 on the leader.").Add({{"name", lease}});
  Family<Counter>& requests = counters("rest_client_requests_total", "Requests to the API server.");
  Family<Counter>& lists = counters("stowage_lists_total", "Whole lists read from the API server.");
  Family<Gauge>& silences =
      gauges("stowage_watch_silence_seconds", "Time since a watch heard from the server.");
  Family<Gauge>& stale = gauges("stowage_watch_stale", "1 if a watch has been silent for too long.");
  Gauge& unwritten = gauges("stowage_unwritten_events", "Events that wait to be written.").Add({});
  Counter& dropped = counters("stowage_dropped_events_total", "Events that were never written.").Add({});
};

Metrics::Metrics(const Settings& settings, std::string api_host)
    : state_(std::make_unique<State>(settings, std::move(api_host))) {}

Metrics::~Metrics() = default;

void Metrics::attempt_ended(Result result, Clock::duration took) {
  const State::ByResult& metrics = state_->results[static_cast<std::size_t>(result)];
  metrics.count.Increment();
  metrics.duration.Observe(in_seconds(took));
}

void Metrics::pod_scheduled(int attempts, Clock::duration since_first_attempt) {
  static const Histogram::BucketBoundaries kBuckets = doubling_buckets(0.01, 20);
  state_->attempts_per_pod.Observe(attempts);
  state_->waits.Add({{"attempts", attempts < 15 ? std::to_string(attempts) : "15+"}}, kBuckets)
      .Observe(in_seconds(since_first_attempt));
}

void Metrics::batch_decided(std::size_t pods, Clock::duration took) {
  for (std::size_t i = 0; i < pods; ++i)
    state_->algorithm.Observe(in_seconds(took) / static_cast<double>(pods));
}

void Metrics::preemption_tried(std::size_t victims) {
  state_->preemptions.Increment();
  if (victims > 0) state_->victims.Observe(static_cast<double>(victims));
}

void Metrics::request_ended(const kube::Request& request, const kube::Reply& reply) {
  const std::string code = reply.status == 0 ? "<error>" : std::to_string(reply.status);
  state_->requests.Add({{"code", code}, {"host", state_->api_host}, {"method", request.method}}).Increment();
}

void Metrics::list_arrived(const std::string& resource) {
  state_->lists.Add({{"resource", resource}}).Increment();
}

void Metrics::set_watch(const std::string& resource, Clock::duration silence, bool is_stale) {
  state_->silences.Add({{"resource", resource}}).Set(in_seconds(silence));
  state_->stale.Add({{"resource", resource}}).Set(is_stale ? 1 : 0);
}

void Metrics::event_dropped() { state_->dropped.Increment(); }

void Metrics::set_sizes(const PendingCounts& pending, std::size_t nodes, std::size_t pods,
                        std::size_t unwritten_events) {
  const auto set = [](Gauge& gauge, std::size_t size) { gauge.Set(static_cast<double>(size)); };
  set(state_->active, pending.active);
  set(state_->backoff, pending.backoff);
  set(state_->unschedulable, pending.unschedulable);
  set(state_->gated, pending.gated);
  set(state_->nodes, nodes);
  set(state_->pods, pods + pending.assumed);
  set(state_->assumed, pending.assumed);
  set(state_->unwritten, unwritten_events);
}

void Metrics::set_leader(bool leads) { state_->leader.Set(leads ? 1 : 0); }

std::string Metrics::text() const {
  std::vector<prometheus::MetricFamily> families = state_->registry.Collect();
  add_process_metrics(families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace stowage::live
