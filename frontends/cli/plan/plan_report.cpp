#include "frontends/cli/plan/plan_report.h"

#include <algorithm>

#include "api/json/plans.h"

namespace stowage::cli {
namespace {

constexpr const char* kRunTheScript =
    "Ask again with -o script for the kubectl commands, read them, and run them.";

std::string money(double cost) { return fmt::format("{:.{}f}", cost, cost > 0 && cost < 10 ? 3 : 2); }

std::string how_it_held(const Plan& plan) {
  return fmt::format("It held in {} of {}, all but one with random ties and sampling.", plan.held,
                     counted(plan.trials, "trial"));
}

std::string names_for(const std::vector<std::string>& names, Detail detail) {
  constexpr std::size_t kMostOnAPage = 12;
  return abridged(names, detail == Detail::brief ? 3 : detail == Detail::page ? kMostOnAPage : names.size());
}

Report::Section obstacle_table(std::string title, std::string subject,
                               const std::vector<Plan::Obstacle>& obstacles, Detail detail) {
  Report::Section table = {.title = std::move(title), .columns = {{std::move(subject)}, {"WHY"}}};
  for (const Plan::Obstacle& obstacle : obstacles) table.rows.push_back({obstacle.name, obstacle.message});
  keep_first(table.rows, table.footer, detail);
  return table;
}

void add_unplaced(Report& report, const Plan& plan, Detail detail) {
  if (plan.unplaced.empty()) return;
  report.verdict.colour = Colour::red;
  report.verdict.text +=
      fmt::format(" {} no node, whatever the plan does.",
                  plan.unplaced.size() == 1 ? "1 pod or workload gets"
                                            : fmt::format("{} pods or workloads get", plan.unplaced.size()));
  Report::Section section = {.title = "Left over"};
  for (const Plan::Obstacle& one : plan.unplaced)
    section.notes.push_back({{one.name, Colour::red}, message_lines(one.message)});
  keep_first(section.notes, section.footer, detail);
  report.sections.push_back(std::move(section));
  report.advice.insert(report.advice.begin(),
                       "Ask 'stowage place --fixes' what would help those that are left over.");
}

Report::Section step_table(const Consolidation& plan, Detail detail) {
  Report::Section table = {.title = "Steps",
                           .columns = {{"STEP", true}, {"ACTION"}, {"COUNT", true}, {"NAMES"}}};
  for (const Consolidation::Step& step : plan.steps) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), std::string(api::key_of(step.action)),
                          std::to_string(step.names.size()), names_for(step.names, detail)});
  }
  keep_first(table.rows, table.footer, detail);
  return table;
}

Report::Text saving_in_words(const Consolidation& plan, std::string_view freed_resource) {
  const double saving = plan.cost.before - plan.cost.after;
  const double most = plan.cost.before - plan.cost.bound;
  if (plan.freed.empty()) return {"No node can be freed.", most > 0 ? Colour::yellow : Colour::green};
  const std::string what =
      freed_resource.empty()
          ? fmt::format("Saves {} of {}", money(saving), money(plan.cost.before))
          : fmt::format("Leaves {:g} of {:g} {} on empty nodes", saving, plan.cost.before, freed_resource);
  return {fmt::format("{}, which is {:.1f}% of what the bound allows.", what,
                      most > 0 ? 100 * saving / most : 100),
          Colour::green};
}

}  // namespace

Report plan_report(const Consolidation& plan, std::string_view freed_resource, Detail detail) {
  Report report = {.verdict = saving_in_words(plan, freed_resource)};
  if (!plan.freed.empty()) {
    report.summary.push_back(fmt::format("It frees {} of {}, with {}: {}.", plan.freed.size(),
                                         counted(plan.freed.size() + plan.kept.size(), "node"),
                                         counted(plan.evictions, "eviction"), names_for(plan.freed, detail)));
  }
  report.summary.push_back(fmt::format("The cost comes to {}, and no plan gets below {}.",
                                       money(plan.cost.after), money(plan.cost.bound)));
  if (!plan.steps.empty()) {
    report.summary.push_back(how_it_held(plan));
    report.advice.emplace_back(kRunTheScript);
  }
  if (plan.is_steered) {
    report.summary.emplace_back(
        "It steers each pod by cordoning nodes that stay, so other new pods wait meanwhile. --no-steering "
        "does without.");
  }
  report.sections.push_back(step_table(plan, detail));
  report.sections.push_back(obstacle_table("Nodes that stay", "NODE", plan.kept, detail));
  add_unplaced(report, plan, detail);
  return report;
}

Report plan_report(const Provision& plan, Detail detail) {
  Report::Section table = {.columns = {{"TEMPLATE"}, {"NODES", true}, {"PRICE", true}, {"COST", true}}};
  std::vector<Provision::Purchase> dearest_first = plan.nodes;
  const auto cost_of = [](const Provision::Purchase& one) {
    return one.price * static_cast<double>(one.count);
  };
  std::ranges::stable_sort(dearest_first, std::greater(), cost_of);
  std::int64_t nodes = 0;
  for (const Provision::Purchase& one : dearest_first) {
    table.rows.push_back({one.name, std::to_string(one.count), money(one.price), money(cost_of(one))});
    nodes += one.count;
  }
  Report report = {
      .verdict = {plan.unplaced.empty() ? "No new node is needed." : "No new node helps.", Colour::green},
      .sections = {std::move(table)}};
  if (nodes > 0) {
    const std::string excess =
        plan.cost.bound > 0
            ? fmt::format(", which is {:.1f}% above the bound of {}",
                          100 * (plan.cost.after / plan.cost.bound - 1), money(plan.cost.bound))
            : "";
    report.verdict.text =
        fmt::format("{} for {}{}.", counted(nodes, "new node"), money(plan.cost.after), excess);
    report.advice.emplace_back("Add the nodes below, and wait until all are ready before the pods come.");
  }
  report.summary.push_back(how_it_held(plan));
  add_unplaced(report, plan, detail);
  return report;
}

Report plan_report(const DrainPlan& plan, Detail detail) {
  Report::Section table = {.columns = {{"WAVE", true}, {"NODES", true}, {"EVICTIONS", true}, {"NAMES"}}};
  std::size_t nodes = 0;
  for (const DrainPlan::Wave& wave : plan.waves) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), std::to_string(wave.nodes.size()),
                          std::to_string(wave.evictions), names_for(wave.nodes, detail)});
    nodes += wave.nodes.size();
  }
  keep_first(table.rows, table.footer, detail);
  Report report = {
      .verdict = {fmt::format("{} can be drained in {}.", counted(nodes, "node"),
                              counted(plan.waves.size(), "wave")),
                  Colour::green},
      .sections = {std::move(table), obstacle_table("Cannot be drained", "NODE", plan.blocked, detail)}};
  if (!plan.blocked.empty()) {
    report.verdict = {
        nodes == 0 ? "No node can be drained."
                   : fmt::format("{} {} cannot.", report.verdict.text, counted(plan.blocked.size(), "other")),
        Colour::red};
    report.advice.emplace_back(
        "Clear the way for the nodes that cannot be drained: each has its cause below.");
  }
  if (!plan.lost.empty())
    report.summary.push_back(
        fmt::format("Lost, as nothing would make them again: {}.", names_for(plan.lost, detail)));
  if (!plan.surge_like.empty()) {
    report.summary.push_back(fmt::format("It counts on {}, like {}.",
                                         counted(plan.surge_like.size(), "spare node"),
                                         names_for(plan.surge_like, detail)));
  }
  if (nodes > 0) {
    report.summary.push_back(how_it_held(plan));
    report.advice.emplace_back(kRunTheScript);
  }
  add_unplaced(report, plan, detail);
  return report;
}

}  // namespace stowage::cli
