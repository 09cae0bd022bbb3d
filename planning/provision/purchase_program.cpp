#include "planning/provision/purchase_program.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "planning/prices.h"

namespace stowage::planning {
namespace {

bool overlap(const std::vector<int>& a, const std::vector<int>& b) {
  return std::ranges::any_of(a, [&](int item) { return std::ranges::binary_search(b, item); });
}

bool are_met(const CoveringProgram& program, const std::vector<double>& counts) {
  return std::ranges::all_of(program.rows, [&](const CoveringProgram::Row& row) {
    double supply = 0;
    for (const auto& [column, amount] : row.supply) supply += amount * counts[column];
    return supply >= row.need * (1 - 1e-9);
  });
}

// Rounds every count up, and then takes off what is not needed, dearest first.
std::vector<double> rounded(const CoveringProgram& program, std::vector<double> counts) {
  std::vector<std::size_t> bought;
  for (std::size_t column = 0; column < counts.size(); ++column) {
    if ((counts[column] = std::ceil(counts[column] - 1e-6)) > 0) bought.push_back(column);
  }
  std::ranges::stable_sort(bought, {}, [&](std::size_t column) { return -program.columns[column].cost; });
  for (const std::size_t column : bought) {
    --counts[column];
    if (!are_met(program, counts)) ++counts[column];
  }
  return counts;
}

}  // namespace

PurchaseProgram::PurchaseProgram(const Demand& demand, const Catalogue& catalogue,
                                 std::vector<Demand::Need> needs)
    : demand_(&demand), catalogue_(&catalogue), needs_(std::move(needs)), worth_(catalogue.size()) {
  std::set<int> all;
  for (const Demand::Need& need : needs_) all.insert(need.templates.begin(), need.templates.end());
  templates_.assign(all.begin(), all.end());
}

std::vector<PurchaseProgram> PurchaseProgram::split(const Demand& demand, const Catalogue& catalogue) {
  std::vector<PurchaseProgram> programs;
  for (const Demand::Need& need : demand.needs) {
    std::vector<Demand::Need> needs = {need};
    const auto joined = std::stable_partition(
        programs.begin(), programs.end(),
        [&](const PurchaseProgram& one) { return !overlap(one.templates_, need.templates); });
    for (auto one = joined; one != programs.end(); ++one)
      std::ranges::move(one->needs_, std::back_inserter(needs));
    programs.erase(joined, programs.end());
    programs.push_back({demand, catalogue, std::move(needs)});
  }
  for (PurchaseProgram& one : programs) {
    constexpr double kMostExcess = 0.12;
    std::set<int> good;
    for (const double hole : {0.0, 1.0, 0.3}) {
      const auto solution = one.program(one.templates_, {.hole = hole}).solve_in_fractions();
      for (std::size_t column = 0; column < one.templates_.size(); ++column) {
        const int item = one.templates_[column];
        const double excess = solution ? solution->reduced_costs[column] : 0;
        one.worth_[item] = catalogue.price(item) - excess;
        if (excess <= kMostExcess * catalogue.price(item) + 1e-9) good.insert(item);
      }
    }
    one.shortlist_.assign(good.begin(), good.end());
  }
  return programs;
}

double PurchaseProgram::bound(const Demand& demand, const Catalogue& catalogue) {
  PurchaseProgram all(demand, catalogue, demand.least_needs);
  std::erase_if(all.needs_, [](const Demand::Need& need) { return need.templates.empty(); });
  constexpr int kMostBranches = 200;
  const auto solution = all.program(all.templates_, {}).solve(kMostBranches);
  return solution ? rounded_cost(solution->bound) : 0;
}

CoveringProgram PurchaseProgram::program(const std::vector<int>& items, Slack slack) const {
  constexpr double kMostNodes = 1e6;
  CoveringProgram program;
  std::vector<int> columns(catalogue_->size(), -1);
  std::vector<Amounts> rooms;
  for (const int item : items) {
    columns[item] = static_cast<int>(program.columns.size());
    program.columns.push_back({.cost = catalogue_->price(item), .most = kMostNodes});
    Amounts& room = rooms.emplace_back(demand_->rooms[item]);
    for (const std::size_t r : {Dimensions::kCpu, Dimensions::kMemory})
      room[r] = std::max(room[r] - slack.hole * demand_->largest_pod[r], room[r] / (1 + 4 * slack.hole));
  }
  const auto add_row = [&](const Demand::Need& need, double wanted, auto supply_of) {
    CoveringProgram::Row row = {.need = wanted};
    for (const int item : need.templates) {
      if (columns[item] >= 0 && supply_of(columns[item]) > 0)
        row.supply.emplace_back(columns[item], supply_of(columns[item]));
    }
    // The scheduler may take a resource from elsewhere, such as from a device class.
    if (wanted > 0 && !row.supply.empty()) program.rows.push_back(std::move(row));
  };
  for (const Demand::Need& need : needs_) {
    for (std::size_t r = 0; r < Amounts::kSize; ++r)
      add_row(need, need.amounts[r] * (1 + slack.share), [&](int column) { return rooms[column][r]; });
    // A need that has any pod left takes a whole node, however small that pod is.
    const bool has_any = std::ranges::any_of(need.amounts.of, [](double amount) { return amount > 0; });
    add_row(need, std::max(need.nodes, has_any ? 1.0 : 0.0), [](int /*column*/) { return 1.0; });
  }
  return program;
}

void PurchaseProgram::buy(Slack slack, Purchase& purchase) const {
  constexpr int kMostBranches = 60;
  const CoveringProgram covering = program(shortlist_, slack);
  const auto fractions = covering.solve_in_fractions();
  if (!fractions) return;
  const auto cost_of = [&](const std::vector<double>& counts) {
    return std::inner_product(
        counts.begin(), counts.end(), covering.columns.begin(), 0.0, std::plus(),
        [](double count, const CoveringProgram::Column& column) { return count * column.cost; });
  };
  std::vector<double> counts = rounded(covering, fractions->counts);
  if (constexpr double kCloseEnough = 1.005; cost_of(counts) > kCloseEnough * fractions->bound) {
    auto whole = covering.solve(kMostBranches);
    if (whole && !whole->counts.empty() && cost_of(whole->counts) < cost_of(counts))
      counts = std::move(whole->counts);
  }
  for (const int item : templates_) purchase[item] = 0;
  for (std::size_t column = 0; column < counts.size(); ++column)
    purchase[shortlist_[column]] = std::llround(counts[column]);
}

bool PurchaseProgram::suffices(const Purchase& purchase) const {
  std::vector<int> bought;
  std::ranges::copy_if(templates_, std::back_inserter(bought), [&](int item) { return purchase[item] > 0; });
  return std::ranges::all_of(needs_, [&](const Demand::Need& need) {
    Amounts room;
    double nodes = 0;
    for (const int item : bought) {
      if (!std::ranges::binary_search(need.templates, item)) continue;
      nodes += static_cast<double>(purchase[item]);
      for (std::size_t r = 0; r < Amounts::kSize; ++r)
        room[r] += static_cast<double>(purchase[item]) * demand_->rooms[item][r];
    }
    for (std::size_t r = 0; r < Amounts::kSize; ++r) {
      if (room[r] > 0 && room[r] < need.amounts[r]) return false;
    }
    return nodes >= std::max(need.nodes, 1.0);
  });
}

}  // namespace stowage::planning
