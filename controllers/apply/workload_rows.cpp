#include "controllers/apply/workload_rows.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "model/workload.h"

namespace stowage::controllers {
namespace {

void worsen(WorkloadResult& row, WorkloadStatus status, std::string message, std::string_view remark,
            std::string_view cause) {
  if (status <= row.status) return;
  row.status = status;
  row.message = std::move(message);
  if (!remark.empty()) row.message += fmt::format(" ({})", remark);
  if (!cause.empty()) row.message += fmt::format(": {}", cause);
  row.cause = cause;
}

}  // namespace

WorkloadResult row_for(const model::Object& workload) {
  if (model::is_workload(workload.kind) && static_cast<const model::Workload&>(workload).stands_in) {
    return {.ns = workload.ns.str(),
            .kind = workload.controller->kind.str(),
            .name = workload.controller->name.str()};
  }
  return {.ns = workload.ns.str(),
          .kind = std::string(model::info(workload.kind).name),
          .name = workload.name.str()};
}

void blame_pod(WorkloadResult& row, const engine::Decision& pod_without_node, std::string_view remark) {
  const engine::Status status = pod_without_node.status;
  const engine::Decision::Details* details = pod_without_node.details.get();
  const bool is_open = status == engine::Status::unknown || status == engine::Status::untried;
  if (!is_open && row.status >= WorkloadStatus::stuck) return;
  const std::string pod = pod_without_node.pod->full_name();
  const std::string_view cause = details != nullptr ? details->message : std::string_view();
  if (is_open) {
    const char* why =
        status == engine::Status::unknown ? "the answer for pod {} is unknown" : "pod {} was not tried";
    worsen(row, WorkloadStatus::unknown, fmt::format(fmt::runtime(why), pod), {}, cause);
  } else if (details != nullptr && details->evicted_by) {
    blame(row, fmt::format("pod {} is evicted by {}", pod, details->evicted_by->full_name()));
  } else {
    worsen(row, WorkloadStatus::stuck, fmt::format("waits for pod {}, which has no node", pod), remark,
           cause);
  }
}

void blame_refusal(WorkloadResult& row, const RejectedPod& refused, std::string_view remark) {
  if (row.status >= WorkloadStatus::stuck) return;
  worsen(row, WorkloadStatus::stuck,
         fmt::format("waits for pod {}, which is refused", refused.pod->full_name()), remark,
         refused.message);
}

void blame(WorkloadResult& row, std::string message) {
  worsen(row, WorkloadStatus::stuck, std::move(message), {}, {});
}

void merge_namesakes(std::vector<WorkloadResult>& rows) {
  absl::flat_hash_map<std::string, std::size_t> positions;
  std::vector<WorkloadResult> merged;
  for (WorkloadResult& row : rows) {
    const auto [known, is_new] = positions.try_emplace(row.str(), merged.size());
    if (is_new) {
      merged.push_back(std::move(row));
      continue;
    }
    WorkloadResult& first = merged[known->second];
    row.wanted = first.wanted += row.wanted;
    row.placed = first.placed += row.placed;
    if (row.status > first.status) first = std::move(row);
  }
  rows = std::move(merged);
}

}  // namespace stowage::controllers
