#include "controllers/apply/workload_rows.h"

#include <fmt/core.h>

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
  std::size_t kept = 0;
  for (WorkloadResult& row : rows) {
    WorkloadResult* last = kept > 0 ? &rows[kept - 1] : nullptr;
    if (last == nullptr || last->name != row.name || last->kind != row.kind || last->ns != row.ns) {
      if (&rows[kept] != &row) rows[kept] = std::move(row);
      ++kept;
      continue;
    }
    row.wanted = last->wanted += row.wanted;
    row.placed = last->placed += row.placed;
    if (row.status > last->status) *last = std::move(row);
  }
  rows.resize(kept);
}

}  // namespace stowage::controllers
