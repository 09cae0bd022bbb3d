#include <fmt/core.h>

#include "kube/input/value.h"
#include "perf/scheduler_perf/run.h"

namespace stowage::perf {
namespace {

using kube::json_string;

// One element to a line.
std::string json_list(const std::vector<std::string>& elements) {
  std::string json = "[";
  for (const std::string& element : elements)
    json.append(json.size() == 1 ? "\n  " : ",\n  ").append(element);
  return json + "]";
}

std::string item_json(const DataItem& item) {
  // Upstream gives every item the labels of all, so that a dashboard can group by any of them.
  const std::string result = item.labels.empty() ? "not applicable" : item.labels.front().second;
  return fmt::format(
      R"({{"data": {{"Average": {}, "Perc50": {}, "Perc90": {}, "Perc95": {}, "Perc99": {}}}, )"
      R"("unit": {}, "labels": {{"Metric": {}, "Name": {}, "result": {}}}}})",
      item.data.average, item.data.p50, item.data.p90, item.data.p95, item.data.p99, json_string(item.unit),
      json_string(item.metric), json_string(item.name), json_string(result));
}

std::string outcome_json(const Outcome& outcome) {
  std::string json =
      fmt::format(R"({{"name": {}, "status": "{}")", json_string(outcome.name), name_of(outcome.verdict));
  if (outcome.threshold.value != 0) json += fmt::format(R"(, "threshold": {})", outcome.threshold.value);
  if (!outcome.reason.empty()) json += R"(, "message": )" + json_string(outcome.reason);
  return json + "}";
}

}  // namespace

std::string to_json(const std::vector<Outcome>& outcomes, const std::vector<std::string>& notes) {
  std::vector<std::string> items;
  std::vector<std::string> workloads;
  for (const Outcome& outcome : outcomes) {
    for (const DataItem& item : outcome.data_items()) items.push_back(item_json(item));
    workloads.push_back(outcome_json(outcome));
  }
  std::vector<std::string> quoted_notes;
  quoted_notes.reserve(notes.size());
  for (const std::string& note : notes) quoted_notes.push_back(json_string(note));
  return fmt::format("{{\"version\": \"v1\",\n \"dataItems\": {},\n \"workloads\": {},\n \"notes\": {}}}\n",
                     json_list(items), json_list(workloads), json_list(quoted_notes));
}

}  // namespace stowage::perf
