#include "api/json/workloads.h"

namespace stowage::api {

void add_workload_fields(kube::JsonWriter& json, const WorkloadResult& row) {
  json.add("workload", row.str()).add("status", to_string(row.status));
  json.add("wanted", row.wanted).add("placed", row.placed).add_unless_empty("message", row.message);
}

void add_workload_rows(kube::JsonWriter& json, std::span<const WorkloadResult> rows) {
  json.add_rows("workloads", rows, [&](const WorkloadResult& row) { add_workload_fields(json, row); });
}

}  // namespace stowage::api
