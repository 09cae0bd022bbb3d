#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/configuration.h"
#include "model/labels.h"
#include "model/storage.h"
#include "perf/scheduler_perf/object_template.h"

// A scheduler_perf workload with its parameters filled in and its templates loaded.
namespace stowage::perf {

// Simulated time: a span, or a moment counted from the start of the workload.
using Duration = std::chrono::nanoseconds;

using model::Labels;
using model::Symbol;

// The ops, named after their opcodes.
namespace op {

struct CreateNodes {
  struct RotateLabel {
    Symbol key;
    std::vector<Symbol> values;
  };
  struct UniqueLabel {
    Symbol key;
  };
  struct AddCsiNode {
    std::vector<model::CSINode::Driver> drivers;
    std::string migrated_plugins;
  };
  std::int64_t count = 0;
  TemplateRef node;
  std::variant<std::monostate, RotateLabel, UniqueLabel, AddCsiNode> strategy;
};

struct CreateNamespaces {
  std::string prefix;
  std::int64_t count = 0;
  TemplateRef source;
};

struct CreatePods {
  std::int64_t count = 0;
  Symbol ns;
  TemplateRef pod;
  TemplateRef claim;  // These two may be null.
  TemplateRef volume;
  bool collect_metrics = false;
  bool wait = true;
  std::optional<Duration> steady_state;
};

struct Barrier {
  std::vector<Symbol> namespaces;  // Empty: all.
  Labels selector;
  bool attempted_is_enough = false;
};

struct DeletePods {
  Symbol ns;
  Labels selector;
  Duration interval{};  // Zero: all at once.
  bool wait = true;
};

struct Churn {
  bool recreate = false;
  std::vector<TemplateRef> sources;
  std::int64_t number = 0;
  Duration interval{};
  Symbol ns;
};

struct CreateAny {
  std::int64_t count = 1;
  Symbol ns;
  TemplateRef source;
};

struct UpdateAny {
  std::int64_t count = 1;
  Symbol ns;
  TemplateRef source;
  Duration interval{};  // Zero: all at once.
  bool resize = false;
};

struct StartCollectingMetrics {
  std::string name;
  std::vector<Symbol> namespaces;
  Labels selector;
};

struct StopCollectingMetrics {};

struct CreateResourceDriver {
  Symbol driver;
  std::string nodes;  // A glob.
  std::int64_t devices_per_node = 0;
};

struct AllocResourceClaims {
  Symbol ns;
};

struct Sleep {
  Duration duration{};
};

}  // namespace op

struct Op {
  std::string opcode;
  std::variant<op::CreateNodes, op::CreateNamespaces, op::CreatePods, op::Barrier, op::DeletePods, op::Churn,
               op::CreateAny, op::UpdateAny, op::StartCollectingMetrics, op::StopCollectingMetrics, op::Sleep,
               op::CreateResourceDriver, op::AllocResourceClaims>
      action;
};

inline constexpr const char* kThroughputMetric = "SchedulingThroughput";
inline constexpr const char* kAttemptMetric = "scheduler_scheduling_attempt_duration_seconds";

using MetricLabels = std::vector<std::pair<std::string, std::string>>;

// A bound on the average of every series of one metric that has these labels.
struct Threshold {
  double value = 0;  // Zero: no check.
  std::string metric = kThroughputMetric;
  MetricLabels labels;
  bool expect_lower = false;
};

struct Workload {
  std::string name;  // "<test case>/<workload>"
  std::vector<Op> ops;
  model::Configuration configuration;
  Threshold threshold;
  bool has_feature_gates = false;
  bool has_collector_config = false;
};

}  // namespace stowage::perf
