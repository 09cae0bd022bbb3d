#include "api/session/access.h"

namespace stowage {

std::string_view to_string(WorkloadStatus status) {
  constexpr std::string_view kNames[] = {"unchanged", "complete", "stuck", "unknown"};
  return kNames[static_cast<std::size_t>(status)];
}

const std::vector<WorkloadResult>& Placements::workloads() const {
  return api::Access::data(*this).workloads;
}
const std::vector<std::string>& Placements::warnings() const { return api::Access::data(*this).warnings; }

}  // namespace stowage
