#pragma once

#include <cstddef>

#include "api/answers/exit_code.h"
#include "stowage/placement.h"

namespace stowage::api {

// The pods and workloads that the exit code covers.
struct Tally {
  std::size_t pods = 0;
  std::size_t unplaced = 0;
  std::size_t unknown = 0;
  std::size_t workloads = 0;
  std::size_t unchanged_workloads = 0;
  std::size_t stuck_workloads = 0;
  std::size_t unknown_workloads = 0;

  void add(Status status);
  void add(WorkloadStatus status);
  ExitCode exit_code() const;
};

// Counts the workloads, the applied pods and the first `leading` rows.
Tally tally(const Placements& rows, std::size_t leading);

}  // namespace stowage::api
