#include "frontends/cli/output/comparison_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "frontends/cli/output/placement_output.h"

namespace stowage::cli {
namespace {

using questions::ChangedPod;

Report::Text outcome_in_words(const std::optional<Placement>& row) {
  if (!row) return {"not made", Colour::dim};
  if (row->evicted_by) return {"evicted from " + std::string(row->node), Colour::red};
  if (row->status == Status::placed) return std::string(row->node);
  return {std::string(to_string(row->status)), colour_of(row->status)};
}

std::string plugin_in_words(const ChangedPod& change) { return change.plugin.empty() ? "-" : change.plugin; }

Report::Section changes_section(std::string title, const std::vector<const ChangedPod*>& changes,
                                std::size_t most) {
  Report::Section section{.title = std::move(title),
                          .columns = {{"POD"}, {"BEFORE"}, {"AFTER"}, {"PLUGIN"}, {"WHY"}}};
  for (const ChangedPod* change : changes) {
    if (section.rows.size() == most) break;
    section.rows.push_back(
        {change->pod, outcome_in_words(change->from), outcome_in_words(change->to), plugin_in_words(*change),
         change->reason + (change->follows.empty() ? "" : "; follows " + change->follows)});
  }
  if (changes.size() > most)
    section.footer = fmt::format("And {} more; -o wide lists them all.", changes.size() - most);
  return section;
}

Report::Section plugins_section(const std::vector<ChangedPod>& changes) {
  struct Counts {
    std::size_t pods = 0;
    std::size_t following = 0;
  };
  std::map<std::string, Counts> by_plugin;
  for (const ChangedPod& change : changes) {
    Counts& counts = by_plugin[plugin_in_words(change)];
    ++counts.pods;
    counts.following += change.follows.empty() ? 0 : 1;
  }
  std::vector<std::pair<std::string, Counts>> rows(by_plugin.begin(), by_plugin.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.pods; });
  Report::Section section{.title = "By plugin",
                          .columns = {{"PLUGIN"}, {"PODS", true}, {"AFTER AN EARLIER CHANGE", true}}};
  for (const auto& [plugin, counts] : rows) {
    section.rows.push_back({plugin, std::to_string(counts.pods), std::to_string(counts.following)});
  }
  return section;
}

Report::Text comparison_verdict(const Compared& compared, std::size_t lost) {
  const std::string all = counted(compared.pods, "pod");
  const std::size_t changed = compared.changes.size();
  if (changed == 0) return {fmt::format("Nothing changes for {}.", all), Colour::green};
  const std::string count = fmt::format("Of {}, {} {}", all, changed, changed == 1 ? "changes" : "change");
  if (lost == 0) return {count + ", and each that fitted still does.", Colour::yellow};
  return {fmt::format("{}, and {} no longer {}.", count, lost, lost == 1 ? "fits" : "fit"), Colour::red};
}

}  // namespace

Report comparison_report(const Compared& compared, bool wide) {
  constexpr std::size_t kMostListed = 20;
  std::vector<const ChangedPod*> lost;
  std::vector<const ChangedPod*> others;
  for (const ChangedPod& change : compared.changes) (change.is_lost() ? lost : others).push_back(&change);
  return {.verdict = comparison_verdict(compared, lost.size()),
          .summary = {fmt::format("Before: {}. After: {}.", compared.from, compared.to)},
          .sections = {changes_section("No longer fit", lost, lost.size()),
                       changes_section("Other changes", others, wide ? others.size() : kMostListed),
                       plugins_section(compared.changes)}};
}

}  // namespace stowage::cli
