#include "perf/scheduler_perf/suite.h"

#include <map>
#include <set>
#include <stdexcept>

#include "kube/config/configuration.h"
#include "kube/input/document.h"
#include "perf/scheduler_perf/fields.h"
#include "perf/scheduler_perf/op_reader.h"
#include "plugins/registry.h"

namespace stowage::perf {
namespace {

std::string unique_name(kube::Value object, std::set<std::string>& taken) {
  std::string name(object.required("name").string());
  if (!taken.insert(name).second) object["name"].fail(kube::quote(name) + " is used twice");
  return name;
}

std::vector<std::string> labels_of(kube::Value test_case, kube::Value workload) {
  std::vector<std::string> labels;
  for (const kube::Value owner : {test_case, workload}) {
    for (const kube::Value label : owner["labels"].items()) labels.emplace_back(label.string());
  }
  return labels;
}

Threshold read_threshold(kube::Value test_case, kube::Value workload) {
  Threshold threshold{.value = workload["threshold"].number()};
  if (threshold.value < 0) workload["threshold"].fail("must not be negative");
  kube::Value selector = workload["thresholdMetricSelector"];
  if (!selector) selector = test_case["defaultThresholdMetricSelector"];
  if (!selector) return threshold;

  allow_only(selector, {"name", "labels", "expectLower"});
  threshold.metric = selector.required("name").string();
  threshold.expect_lower = selector["expectLower"].boolean();
  for (const auto [key, value] : selector["labels"].members())
    threshold.labels.emplace_back(key, value.string());
  return threshold;
}

// The workload's gates win over the test case's. Upstream's files also set gates that stowage does not know.
model::Release read_release(kube::Value test_case, kube::Value workload) {
  std::map<std::string_view, std::string_view> gates;
  for (const kube::Value owner : {test_case, workload}) {
    for (const auto [gate, is_on] : owner["featureGates"].members()) {
      if (model::default_release().knows_gate(gate)) gates[gate] = is_on.boolean() ? "true" : "false";
    }
  }
  std::string text;
  for (const auto& [gate, is_on] : gates)
    text.append(text.empty() ? "" : ",").append(gate).append("=").append(is_on);
  try {
    return model::Release("", text);
  } catch (const std::invalid_argument& error) {
    workload.fail_at("featureGates", error.what());
  }
}

model::Configuration read_scheduler_configuration(kube::Value path, const TemplateFiles& files,
                                                  const model::Release& release) {
  const engine::Registry registry = plugins::built_in(release);
  if (path.string().empty()) return registry.default_configuration();
  const TemplateFiles::File file = files.read(path);
  return kube::read_configuration(file.text, file.path, registry);
}

Workload read_workload(std::string name, kube::Value test_case, kube::Value value, TemplateFiles& files) {
  Workload workload{.name = std::move(name), .threshold = read_threshold(test_case, value)};
  const model::Release release = read_release(test_case, value);
  Params params(value["params"]);
  workload.ops = read_ops(test_case, params, files, release);
  params.fail_if_any_unused();
  workload.configuration = read_scheduler_configuration(test_case["schedulerConfigPath"], files, release);
  workload.has_feature_gates = test_case["featureGates"].size() + value["featureGates"].size() > 0;
  workload.has_collector_config = !test_case["metricsCollectorConfig"].is_null();
  return workload;
}

}  // namespace

std::vector<Workload> read_suite(std::string_view text, const std::string& path, const Selection& selection) {
  const kube::Document document = kube::Document::parse(text, path);
  if (!document.root().is_array())
    throw kube::InputError({path}, "a scheduler_perf configuration is a list of test cases");

  TemplateFiles files(path);
  std::vector<Workload> workloads;
  std::set<std::string> case_names;
  for (const kube::Value test_case : document.root().items()) {
    allow_only(test_case,
               {"name", "workloadTemplate", "workloads", "defaultPodTemplatePath", "featureGates", "labels",
                "schedulerConfigPath", "metricsCollectorConfig", "defaultThresholdMetricSelector"});
    const std::string case_name = unique_name(test_case, case_names);
    if (test_case["workloads"].size() == 0) test_case.fail("a test case needs workloads");

    std::set<std::string> workload_names;
    for (const kube::Value value : test_case["workloads"].items()) {
      allow_only(value, {"name", "params", "labels", "threshold", "featureGates", "thresholdMetricSelector"});
      std::string name = case_name + "/" + unique_name(value, workload_names);
      if (!selection.accepts_labels(labels_of(test_case, value)) || !selection.accepts_name(name)) continue;
      workloads.push_back(read_workload(std::move(name), test_case, value, files));
    }
  }
  return workloads;
}

}  // namespace stowage::perf
