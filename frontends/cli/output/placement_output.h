#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "frontends/cli/arguments/command.h"
#include "frontends/cli/output/document_writer.h"
#include "frontends/cli/output/report.h"
#include "stowage/placement.h"

// The rows of place and what-if, in each format. Row i of a what-if was displaced from `origins[i]`.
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
  std::string sentence() const;
};

// Counts the applied pods and the first `leading` rows.
Tally tally(const Placements& rows, std::size_t leading);

Colour colour_of(Status status);

// The members of one row, inside an open map.
void write_row_fields(DocumentWriter& document, const Placement& row);
// The field `pods`.
void write_rows(DocumentWriter& document, const Placements& rows, Origins origins = {});

// A table of workloads or, if `wide`, of pods; who was evicted; and why pods are left over.
void add_placement_sections(Report& report, const Placements& rows, bool wide, Origins origins = {});

}  // namespace stowage::cli
