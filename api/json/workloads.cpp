#include "api/json/workloads.h"

#include "api/json/triage.h"

namespace stowage::api {

void add_workload_rows(kube::JsonWriter& json, std::span<const WorkloadResult> rows,
                       const FoundFixes& fixes) {
  json.add_rows("workloads", rows, [&](const WorkloadResult& row) {
    json.add("workload", row.str()).add("status", to_string(row.status));
    json.add("wanted", row.wanted).add("placed", row.placed).add_unless_empty("message", row.message);
    add_fixes(json, fixes.of(row));
  });
}

}  // namespace stowage::api
