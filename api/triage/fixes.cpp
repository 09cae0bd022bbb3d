#include "api/triage/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "api/session/access.h"
#include "api/triage/node_pools.h"

namespace stowage::api {
namespace {

// In pods placed. It bounds the search by steps, not by the clock, so the answer is repeatable.
constexpr std::size_t kMostWork = 3'000'000;
constexpr std::size_t kMostNodeFixes = 2;

std::int64_t nodes_in(const Fix& fix) {
  return std::accumulate(fix.nodes_like.begin(), fix.nodes_like.end(), std::int64_t{0},
                         [](std::int64_t sum, const auto& like) { return sum + like.second; });
}

Fix more_nodes(const NodePool& pool, const questions::NodeCounts& counts) {
  Fix fix = {.kind = "nodes"};
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    fix.nodes_like.emplace_back(pool.samples[i].str(), counts[i]);
    parts.push_back(fmt::format("{} like {}", counts[i], pool.samples[i].view()));
  }
  const std::int64_t total = nodes_in(fix);
  fix.message = fmt::format("add {} node{}{}{}", total, total == 1 ? "" : "s",
                            pool.name.empty() ? "" : " of ", pool.name);
  fix.message +=
      parts.size() == 1 ? ", like " + fix.nodes_like[0].first : fmt::format(": {}", fmt::join(parts, ", "));
  return fix;
}

class FixFinder {
 public:
  FixFinder(Replay& replay, const WhatIf& unfixed) : replay_(replay), unfixed_(unfixed) {
    for (const engine::Decision& decision : Access::data(unfixed.pods).decisions) {
      if (!decision.has_node()) failures_[owner_of(decision.pod)].push_back(&decision);
    }
    for (const RejectedPod& row : Access::data(unfixed.pods).rejected)
      failures_[owner_of(row.pod)].push_back(&refused_.emplace_back(engine::Decision{.pod = row.pod}));
  }

  // Null once the work has run out.
  const std::vector<Fix>* find(const Owners& owners) {
    if (const auto known = known_.find(owners); known != known_.end()) return &known->second;
    if (replay_.work() > kMostWork) return nullptr;
    std::vector<const engine::Decision*> failures;
    for (const std::string& owner : owners) std::ranges::copy(failures_[owner], std::back_inserter(failures));

    std::vector<Edit> edits = pod_edits(failures, replay_.cluster());
    if (const std::int64_t pods = replay_.largest_rollout(owners); pods > 0)
      edits.insert(edits.begin(), more_unavailable(pods, replay_.has_surging_daemons(owners)));
    if (const auto budgets = budgets_in_the_way(owners); !budgets.empty())
      edits.insert(edits.begin(), looser_budgets(budgets));
    std::vector<Fix> fixes = single_edits(owners, edits);
    if (fixes.empty()) fixes = fewest_edits(owners, edits);
    std::ranges::move(node_fixes(owners, failures), std::back_inserter(fixes));
    return &(known_[owners] = std::move(fixes));
  }

 private:
  // Those that the reasons of these owners' stranded pods name.
  std::vector<std::string> budgets_in_the_way(const Owners& owners) const {
    std::set<std::string> budgets;
    for (const WhatIf::Stranded& stranded : unfixed_.stranded) {
      const std::string_view name = stranded.pod;
      const model::Symbol ns(name.substr(0, name.find('/')));
      const engine::PodRecord* record =
          replay_.cluster().find_pod(ns, model::Symbol(name.substr(name.find('/') + 1)));
      if (record == nullptr || !owners.contains(owner_of(record->pod))) continue;
      for (const WhatIf::Blocker& blocker : unfixed_.blocked_by) {
        if (!blocker.for_good || !blocker.budget.starts_with(ns.str() + '/')) continue;
        const auto* budget = replay_.cluster().objects().find<model::PodDisruptionBudget>(
            ns, model::Symbol(blocker.budget.substr(ns.view().size() + 1)));
        if (budget != nullptr && budget->selector && budget->selector->matches(record->pod->labels))
          budgets.insert(blocker.budget);
      }
    }
    return {budgets.begin(), budgets.end()};
  }

  // Weakens one of some settings that work, as far as they go on working.
  void weaken(const Owners& owners, std::vector<Setting>& settings, std::size_t which) {
    std::int64_t& strength = settings[which].strength;
    std::int64_t enough = strength;
    for (std::int64_t too_weak = 0; enough - too_weak > 1;) {
      strength = too_weak == 0 ? 1 : too_weak + (enough - too_weak) / 2;
      (replay_.works(owners, settings) ? enough : too_weak) = strength;
    }
    strength = enough;
  }

  std::vector<Fix> single_edits(const Owners& owners, const std::vector<Edit>& edits) {
    std::vector<Fix> fixes;
    for (const Edit& edit : edits) {
      std::vector<Setting> settings = {{&edit, edit.strongest}};
      const auto works_at = [&](std::int64_t strength) {
        settings[0].strength = strength;
        return replay_.works(owners, settings);
      };
      // The strongest may be too much, as for a LimitRange.
      if (!works_at(edit.strongest) && (edit.strongest < 2 || !works_at(edit.strongest / 2))) continue;
      weaken(owners, settings, 0);
      fixes.push_back({edit.kind, edit.words(settings[0].strength)});
    }
    return fixes;
  }

  // Makes them all, and takes back each that is not needed.
  std::vector<Fix> fewest_edits(const Owners& owners, const std::vector<Edit>& edits) {
    std::vector<Setting> settings;
    settings.reserve(edits.size());
    for (const Edit& edit : edits) settings.push_back({&edit, edit.strongest});
    if (settings.size() < 2 || !replay_.works(owners, settings)) return {};
    for (std::size_t i = settings.size(); i-- > 0;) {
      std::vector<Setting> fewer = settings;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (!fewer.empty() && replay_.works(owners, fewer)) settings = std::move(fewer);
    }
    std::vector<std::string> words;
    for (std::size_t i = 0; i < settings.size(); ++i) {
      weaken(owners, settings, i);
      words.push_back(settings[i].edit->words(settings[i].strength));
    }
    return {{"several", fmt::to_string(fmt::join(words, ", and "))}};
  }

  std::vector<Fix> node_fixes(const Owners& owners, std::span<const engine::Decision* const> failures) {
    std::vector<Fix> fixes;
    for (const NodePool& pool : pools_for(failures, replay_.cluster(), replay_.disrupted())) {
      if (const auto counts = replay_.fewest_copies(owners, pool.samples))
        fixes.push_back(more_nodes(pool, *counts));
    }
    std::ranges::stable_sort(fixes, {}, nodes_in);
    fixes.resize(std::min(fixes.size(), kMostNodeFixes));
    return fixes;
  }

  Replay& replay_;
  const WhatIf& unfixed_;
  std::map<std::string, std::vector<const engine::Decision*>> failures_;  // By owner.
  std::deque<engine::Decision> refused_;
  std::map<Owners, std::vector<Fix>> known_;
};

}  // namespace

FoundFixes search_fixes(Replay& replay, const WhatIf& unfixed, const Control& control) {
  std::vector<Cause> causes = causes_in(unfixed.pods);
  std::erase_if(causes, [](const Cause& cause) { return cause.status == Status::unknown; });
  std::vector<std::string> stuck;
  for (const WorkloadResult& row : unfixed.pods.workloads()) {
    if (row.status == WorkloadStatus::stuck) stuck.push_back(row.str());
  }

  FoundFixes found;
  FixFinder finder(replay, unfixed);
  controllers::Supervisor supervisor(control, causes.size() + stuck.size());
  std::size_t done = 0;
  for (const Cause& cause : causes) {
    supervisor.proceed_or_throw(done++);
    Owners owners;
    for (const Cause::Owner& owner : cause.owners) owners.insert(owner.name);
    if (const std::vector<Fix>* fixes = finder.find(owners))
      found.by_cause[{cause.status, cause.text}] = *fixes;
  }
  for (const std::string& workload : stuck) {
    supervisor.proceed_or_throw(done++);
    if (const std::vector<Fix>* fixes = finder.find({workload})) found.by_workload[workload] = *fixes;
  }
  if (const std::size_t left = done - found.by_cause.size() - found.by_workload.size(); left > 0) {
    found.warnings.push_back(fmt::format(
        "no fixes were sought for {} of the {} causes and stuck workloads, as that would take too long", left,
        done));
  }
  return found;
}

}  // namespace stowage::api
