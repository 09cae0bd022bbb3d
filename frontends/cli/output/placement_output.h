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

// The pods that the exit code covers.
struct Tally {
  std::size_t pods = 0;
  std::size_t unplaced = 0;
  std::size_t unknown = 0;

  void add(Status status);
  ExitCode exit_code() const;
  Colour colour() const;
  // `which` follows the word "pods", to tell them from others in the same report.
  std::string sentence(std::string_view which = {}) const;
};

// Counts the applied pods and the first `leading` rows.
Tally tally(const Placements& rows, std::size_t leading);

Colour colour_of(Status status);

// A table of workloads or, if `wide`, of pods; who was evicted; and why pods are left over.
void add_placement_sections(Report& report, const Placements& rows, bool wide, Origins origins = {});

}  // namespace stowage::cli
