#pragma once

#include <span>

#include "kube/json/writer.h"
#include "stowage/placement.h"

namespace stowage::api {

void add_workload_fields(kube::JsonWriter& json, const WorkloadResult& row);
// The field `workloads`.
void add_workload_rows(kube::JsonWriter& json, std::span<const WorkloadResult> rows);

}  // namespace stowage::api
