#include "planning/provision/purchase_program.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>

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

std::vector<int> cheapest_of_each_zone(std::vector<int> items, const Catalogue& catalogue) {
  std::ranges::stable_sort(items, {}, [&](int item) { return catalogue.price(item); });
  std::set<model::Symbol> zones;
  std::vector<int> cheapest;
  for (const int item : items) {
    if (zones.insert(catalogue.zone(item)).second) cheapest.push_back(item);
  }
  return cheapest;
}

// Rounds every count up, and then takes off what is not needed, dearest first.
std::vector<double> rounded(const CoveringProgram& program, std::vector<double> counts) {
  std::vector<std::size_t> bought;
  for (std::size_t column = 0; column < counts.size(); ++column) {
    counts[column] = std::ceil(counts[column] - 1e-6);
    if (counts[column] > program.columns[column].least) bought.push_back(column);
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

std::vector<Demand::Need> PurchaseProgram::needs_of_zones(double evenness) const {
  std::map<model::Symbol, Demand::Need> zones;
  for (const int item : templates_) zones[catalogue_->zone(item)].templates.push_back(item);
  Amounts anywhere;
  for (const Demand::Need& need : needs_) {
    if (need.templates.empty()) continue;
    anywhere = larger_of(anywhere, need.amounts);
    Demand::Need& zone = zones[catalogue_->zone(need.templates.front())];
    if (std::ranges::includes(zone.templates, need.templates))
      zone.amounts = larger_of(zone.amounts, need.amounts);
  }
  std::erase_if(zones, [](const auto& entry) { return entry.second.amounts == Amounts{}; });
  for (const auto& [name, zone] : zones) anywhere -= zone.amounts;
  std::vector<Demand::Need> needs;
  for (auto& [name, zone] : zones) {
    for (const std::size_t r : {Dimensions::kCpu, Dimensions::kMemory})
      zone.amounts[r] += evenness * anywhere[r] / static_cast<double>(zones.size());
    needs.push_back(std::move(zone));
  }
  return needs;
}

CoveringProgram PurchaseProgram::program(const std::vector<int>& items, Slack slack) const {
  constexpr double kMostNodes = 1e6;
  CoveringProgram program;
  std::vector<int> columns(catalogue_->size(), -1);
  std::vector<Amounts> rooms;
  // Or the solver would take any number of a template that is free.
  double least_price = 1e-9;
  for (const int item : items) least_price = std::max(least_price, 1e-6 * catalogue_->price(item));
  for (const int item : items) {
    columns[item] = static_cast<int>(program.columns.size());
    program.columns.push_back({.cost = std::max(catalogue_->price(item), least_price), .most = kMostNodes});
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
  std::vector<Demand::Need> needs =
      slack.evenness > 0 ? needs_of_zones(slack.evenness) : std::vector<Demand::Need>();
  needs.insert(needs.end(), needs_.begin(), needs_.end());
  for (const Demand::Need& need : needs) {
    for (std::size_t r = 0; r < Amounts::kSize; ++r)
      add_row(need, need.amounts[r] * (1 + slack.share), [&](int column) { return rooms[column][r]; });
    // A need that has any pod left takes a whole node, however small that pod is.
    const bool has_any = std::ranges::any_of(need.amounts.of, [](double amount) { return amount > 0; });
    add_row(need, std::max(need.nodes, has_any ? 1.0 : 0.0), [](int /*column*/) { return 1.0; });
  }
  return program;
}

std::vector<int> PurchaseProgram::large_enough(double least_size) const {
  double nodes = 0;
  for (const Demand::Need& need : needs_) nodes = std::max(nodes, need.nodes);
  const auto cheapest = program(shortlist_, {}).solve_in_fractions();
  if (nodes <= 1 || !cheapest) return shortlist_;
  const auto price_of = [&](int item) { return catalogue_->price(item); };
  // Every need keeps some templates, however small they all are.
  double least_price = least_size * cheapest->bound / nodes;
  for (const Demand::Need& need : needs_) {
    double dearest = 0;
    for (const int item : need.templates) {
      if (std::ranges::binary_search(shortlist_, item)) dearest = std::max(dearest, price_of(item));
    }
    least_price = std::min(least_price, dearest / 2);
  }
  std::vector<int> items = shortlist_;
  std::erase_if(items, [&](int item) { return price_of(item) < least_price; });
  return items;
}

std::vector<std::vector<int>> PurchaseProgram::kinds_of_node() const {
  std::map<Amounts, std::vector<int>> by_room;
  for (const int item : templates_) by_room[demand_->rooms[item]].push_back(item);
  std::vector<std::vector<int>> kinds;
  for (auto& entry : by_room) {
    const auto is_served = [&](const Demand::Need& need) {
      return need.templates.empty() || overlap(need.templates, entry.second);
    };
    if (std::ranges::all_of(needs_, is_served)) kinds.push_back(std::move(entry.second));
  }
  return kinds;
}

std::vector<std::vector<int>> PurchaseProgram::uniform_fleets(std::size_t most) const {
  std::multimap<double, std::vector<int>> by_cost;
  for (const std::vector<int>& items : kinds_of_node()) {
    if (const auto solution = program(items, {.hole = 0.1}).solve_in_fractions())
      by_cost.emplace(solution->bound, items);
  }
  std::vector<std::vector<int>> fleets;
  for (auto& [cost, items] : by_cost) {
    if (fleets.size() < most) fleets.push_back(std::move(items));
  }
  return fleets;
}

std::vector<PurchaseProgram::Fleet> PurchaseProgram::with_large_nodes(const std::vector<int>& uniform) const {
  const auto on_paper = program(uniform, {}).solve_in_fractions();
  const Amounts& usual = demand_->rooms[uniform.front()];
  if (!on_paper || usual[Dimensions::kCpu] <= 0 || usual[Dimensions::kMemory] <= 0) return {};
  const double nodes = std::accumulate(on_paper->counts.begin(), on_paper->counts.end(), 0.0);
  const bool is_memory_plentiful = std::ranges::all_of(needs_, [&](const Demand::Need& need) {
    return need.amounts[Dimensions::kMemory] / usual[Dimensions::kMemory] < nodes / 10;
  });
  const auto size_of = [&](const std::vector<int>& kind) {
    const Amounts& room = demand_->rooms[kind.front()];
    const double cpu = room[Dimensions::kCpu] / usual[Dimensions::kCpu];
    const double memory = room[Dimensions::kMemory] / usual[Dimensions::kMemory];
    return is_memory_plentiful ? cpu : std::min(cpu, memory);
  };
  // The best buy among those about twice as large, three times, and so on.
  constexpr std::int64_t kMostTimes = 6;
  std::map<std::int64_t, std::vector<int>> by_size;
  const auto unit_price = [&](const std::vector<int>& kind) {
    return catalogue_->price(kind.front()) / size_of(kind);
  };
  for (const std::vector<int>& alike : kinds_of_node()) {
    const std::vector<int> kind = cheapest_of_each_zone(alike, *catalogue_);
    const std::int64_t times = std::llround(std::min<double>(size_of(kind), kMostTimes + 1));
    if (times < 2 || times > kMostTimes) continue;
    std::vector<int>& chosen = by_size.try_emplace(times, kind).first->second;
    if (unit_price(kind) < unit_price(chosen)) chosen = kind;
  }
  std::vector<Fleet> fleets;
  for (const auto& [times, large] : by_size) {
    const double all_the_room = nodes / size_of(large) / static_cast<double>(large.size());
    for (const double share : {0.1, 0.2, 0.35}) {
      const double count = std::max(std::round(share * all_the_room), 1.0);
      const bool is_new =
          fleets.empty() || fleets.back().large != large || fleets.back().large_count != count;
      if (is_new && count < all_the_room) fleets.push_back({uniform, large, count});
    }
  }
  return fleets;
}

void PurchaseProgram::buy(const Fleet& fleet, Slack slack, Purchase& purchase) const {
  constexpr int kMostBranches = 60;
  std::vector<int> items = fleet.items;
  items.insert(items.end(), fleet.large.begin(), fleet.large.end());
  CoveringProgram covering = program(items, slack);
  for (CoveringProgram::Column& column : std::span(covering.columns).last(fleet.large.size()))
    column.least = column.most = fleet.large_count;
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
    purchase[items[column]] = std::llround(counts[column]);
}

double PurchaseProgram::cost(const Purchase& purchase) const {
  double sum = 0;
  for (const int item : templates_) sum += static_cast<double>(purchase[item]) * catalogue_->price(item);
  return sum;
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
