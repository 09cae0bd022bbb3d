#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace stowage::planning {

// Finds the cheapest counts of some things that together supply enough of each need. It is solved by
// COIN-OR's Clp and Cbc, which only linear_program.cpp includes.
struct CoveringProgram {
  struct Column {
    double cost = 0;
    double least = 0;
    double most = 0;
  };
  struct Row {
    std::vector<std::pair<int, double>> supply;  // By column. An amount may be negative.
    double need = 0;
  };
  struct Solution {
    std::vector<double> counts;
    std::vector<double> reduced_costs;  // Only of the fractional program.
    double bound = 0;                   // No whole counts cost less.
  };

  // Nothing if the needs cannot be met.
  std::optional<Solution> solve_in_fractions() const;
  // The best whole counts that a search of this many branches finds. `counts` is empty if it finds none.
  std::optional<Solution> solve(int most_branches) const;

  std::vector<Column> columns;
  std::vector<Row> rows;
};

}  // namespace stowage::planning
