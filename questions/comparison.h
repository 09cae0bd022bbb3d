#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stowage/placement.h"

namespace stowage::questions {

// A pod whose node or verdict differs between two runs on the same input.
struct ChangedPod {
  std::string pod;  // namespace/name
  // One is missing if the pod's controller made it in only one run. They last as long as their Placements.
  std::optional<Placement> from;
  std::optional<Placement> to;

  // Filled in by find_causes():
  std::string plugin;   // Or an extender's URL. Empty if no plugin had a part.
  std::string reason;   // In a few words.
  std::string follows;  // An earlier changed pod that took or left one of its two nodes, if there is one.

  bool is_lost() const;  // It had a node to the end, and has none.
};

// In the order of the first run's rows.
std::vector<ChangedPod> changed_pods(const Placements& from, const Placements& to);

// What find_causes() needs explained, as PlaceOptions::explain_on.
std::map<std::string, std::vector<std::string>> nodes_to_explain(const std::vector<ChangedPod>& changes);

// `from` and `to` are the explanations of each run, repeated with nodes_to_explain().
void find_causes(std::vector<ChangedPod>& changes, const std::vector<Explanation>& from,
                 const std::vector<Explanation>& to);

}  // namespace stowage::questions
