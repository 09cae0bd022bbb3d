#pragma once

#include <string_view>
#include <vector>

#include "controllers/cluster/rejected_pod.h"
#include "engine/framework/decision.h"
#include "model/object.h"
#include "stowage/placement.h"

namespace stowage::controllers {

// A row that names the object, and says nothing else yet.
WorkloadResult row_for(const model::Object& workload);

// Each of these makes a row stuck, or unknown, and says why unless it has a reason as strong already.
// `remark` is what the controller adds.
void blame_pod(WorkloadResult& row, const engine::Decision& pod_without_node, std::string_view remark = {});
void blame_refusal(WorkloadResult& row, const RejectedPod& refused, std::string_view remark = {});
void blame(WorkloadResult& row, std::string message);

// Makes one row of those that have one name, as the parts of a custom resource do.
void merge_namesakes(std::vector<WorkloadResult>& rows);

}  // namespace stowage::controllers
