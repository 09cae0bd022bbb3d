#include "kube/json/writer.h"
#include "perf/scheduler_perf/run.h"

namespace stowage::perf {
namespace {

void add_item_fields(kube::JsonWriter& json, const DataItem& item) {
  json.key("data").open_map().add("Average", item.data.average).add("Perc50", item.data.p50);
  json.add("Perc90", item.data.p90).add("Perc95", item.data.p95).add("Perc99", item.data.p99).close();
  json.add("unit", item.unit);
  // Upstream gives every item the labels of all, so that a dashboard can group by any of them.
  const std::string result = item.labels.empty() ? "not applicable" : item.labels.front().second;
  json.key("labels")
      .open_map()
      .add("Metric", item.metric)
      .add("Name", item.name)
      .add("result", result)
      .close();
}

}  // namespace

std::string to_json(const std::vector<Outcome>& outcomes, const std::vector<std::string>& notes) {
  kube::JsonWriter json({.format = kube::JsonWriter::Format::indented});
  json.add("version", "v1").key("dataItems").open_list();
  for (const Outcome& outcome : outcomes) {
    json.add_each(outcome.data_items(), [&](const DataItem& item) { add_item_fields(json, item); });
  }
  json.close().add_rows("workloads", outcomes, [&](const Outcome& outcome) {
    json.add("name", outcome.name).add("status", name_of(outcome.verdict));
    json.add_unless_empty("threshold", outcome.threshold.value).add_unless_empty("message", outcome.reason);
  });
  return json.add_list("notes", notes).str() + '\n';
}

}  // namespace stowage::perf
