#pragma once

#include "frontends/cli/output/report.h"

// The parts of a page that show the nodes.
namespace stowage::cli {

// A square for each node, before and after.
void write_heat_maps(Output& out, const PageFacts& facts);
// What is free, and how much of that is usable.
void write_room(Output& out, const PageFacts& facts);

}  // namespace stowage::cli
