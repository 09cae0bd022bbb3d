#include "planning/linear_program.h"

#include <CbcModel.hpp>
#include <CoinPackedMatrix.hpp>
#include <OsiClpSolverInterface.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace stowage::planning {
namespace {

// Debian's build of COIN-OR keeps some state in globals.
std::mutex solver_mutex;

// The solvers' tolerances are absolute, so costs and each row are scaled to a largest value of 1.
double largest_cost(const CoveringProgram& program) {
  double largest = 0;
  for (const CoveringProgram::Column& column : program.columns)
    largest = std::max(largest, std::abs(column.cost));
  return largest > 0 ? largest : 1;
}

// False if there is no solution even in fractions.
bool load_and_relax(const CoveringProgram& program, OsiClpSolverInterface& solver) {
  std::vector<int> columns;
  std::vector<int> starts = {0};
  std::vector<double> amounts;
  std::vector<double> needs;
  for (const CoveringProgram::Row& row : program.rows) {
    double largest = 0;
    for (const auto& [column, amount] : row.supply) largest = std::max(largest, std::abs(amount));
    if (largest == 0 && row.need > 0) return false;
    if (largest == 0) continue;
    for (const auto& [column, amount] : row.supply) {
      if (amount == 0) continue;
      columns.push_back(column);
      amounts.push_back(amount / largest);
    }
    starts.push_back(static_cast<int>(columns.size()));
    needs.push_back(row.need / largest);
  }
  solver.messageHandler()->setLogLevel(0);
  solver.getModelPtr()->setLogLevel(0);
  ClpSolve options;
  options.setSpecialOption(2, 1);  // Or it would install a handler for SIGINT.
  solver.setSolveOptions(options);
  const double unit = largest_cost(program);
  for (const CoveringProgram::Column& column : program.columns)
    solver.addCol(0, nullptr, nullptr, column.least, column.most, column.cost / unit);
  const std::vector<double> no_limits(needs.size(), solver.getInfinity());
  if (!needs.empty())
    solver.addRows(static_cast<int>(needs.size()), starts.data(), columns.data(), amounts.data(),
                   needs.data(), no_limits.data());
  solver.initialSolve();
  return solver.isProvenOptimal();
}

std::optional<CoveringProgram::Solution> solve_without_columns(const CoveringProgram& program) {
  if (std::ranges::any_of(program.rows, [](const CoveringProgram::Row& row) { return row.need > 0; }))
    return std::nullopt;
  return CoveringProgram::Solution{};
}

}  // namespace

std::optional<CoveringProgram::Solution> CoveringProgram::solve_in_fractions() const {
  if (columns.empty()) return solve_without_columns(*this);
  const std::lock_guard lock(solver_mutex);
  OsiClpSolverInterface solver;
  if (!load_and_relax(*this, solver)) return std::nullopt;
  const double unit = largest_cost(*this);
  Solution solution = {.counts = {solver.getColSolution(), solver.getColSolution() + columns.size()},
                       .reduced_costs = {solver.getReducedCost(), solver.getReducedCost() + columns.size()},
                       .bound = solver.getObjValue() * unit};
  for (double& cost : solution.reduced_costs) cost *= unit;
  return solution;
}

std::optional<CoveringProgram::Solution> CoveringProgram::solve(int most_branches) const {
  if (columns.empty()) return solve_without_columns(*this);
  const std::lock_guard lock(solver_mutex);
  OsiClpSolverInterface solver;
  if (!load_and_relax(*this, solver)) return std::nullopt;
  const double unit = largest_cost(*this);
  Solution solution = {.bound = solver.getObjValue() * unit};
  for (std::size_t column = 0; column < columns.size(); ++column) solver.setInteger(static_cast<int>(column));

  CbcModel model(solver);
  model.setLogLevel(0);
  model.setMaximumNodes(most_branches);
  model.setNumberStrong(0);
  model.setNumberBeforeTrust(0);
  model.setCutoffIncrement(1e-9);
  model.branchAndBound();
  if (model.bestSolution() == nullptr) return solution;
  for (std::size_t column = 0; column < columns.size(); ++column)
    solution.counts.push_back(std::round(model.bestSolution()[column]));
  solution.bound =
      std::max(solution.bound,
               (model.isProvenOptimal() ? model.getObjValue() : model.getBestPossibleObjValue()) * unit);
  return solution;
}

}  // namespace stowage::planning
