#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "frontends/cli/arguments/command.h"
#include "frontends/cli/output/report.h"
#include "stowage/placement.h"

// The rows of place and what-if, for people. Row i of a what-if was displaced from `origins[i]`.
namespace stowage::cli {

using Origins = std::span<const std::string>;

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
  Colour colour() const;
  // `which` follows the word "pods", to tell them from others in the same report.
  std::string sentence(std::string_view which = {}) const;
};

// Counts the workloads, the applied pods and the first `leading` rows.
Tally tally(const Placements& rows, std::size_t leading);

Colour colour_of(Status status);
// "Deployment/cart" or "Gang/train". Empty for a pod that is in neither.
std::string workload_title(const Placement& row);

// A table of workloads or, if `wide`, of pods; who was evicted; and why workloads are stuck and pods left
// over.
void add_placement_sections(Report& report, const Placements& rows, bool wide, Origins origins = {});

}  // namespace stowage::cli
