#include "api/answers/tally.h"

namespace stowage::api {

void Tally::add(Status status) {
  ++pods;
  if (status != Status::placed) ++unplaced;
  if (status == Status::unknown) ++unknown;
}

void Tally::add(WorkloadStatus status) {
  ++workloads;
  if (status == WorkloadStatus::unchanged) ++unchanged_workloads;
  if (status == WorkloadStatus::stuck) ++stuck_workloads;
  if (status == WorkloadStatus::unknown) ++unknown_workloads;
}

ExitCode Tally::exit_code() const {
  if (unknown + unknown_workloads > 0) return ExitCode::unknown;
  return unplaced + stuck_workloads > 0 ? ExitCode::unplaced : ExitCode::success;
}

Tally tally(const Placements& rows, std::size_t leading) {
  Tally result;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Placement row = rows[i];
    if (i < leading || row.applied) result.add(row.status);
  }
  for (const WorkloadResult& row : rows.workloads()) result.add(row.status);
  return result;
}

}  // namespace stowage::api
