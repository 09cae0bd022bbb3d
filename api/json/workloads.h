#pragma once

#include <span>

#include "api/triage/triage.h"
#include "kube/json/writer.h"
#include "stowage/placement.h"

namespace stowage::api {

// The field `workloads`.
void add_workload_rows(kube::JsonWriter& json, std::span<const WorkloadResult> rows,
                       const FoundFixes& fixes = {});

}  // namespace stowage::api
