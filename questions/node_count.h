#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// The search of `--count auto`.
namespace stowage::questions {

// How many copies to add of each pattern.
using NodeCounts = std::vector<std::int64_t>;

// What a question comes to with some number of new nodes.
struct Probe {
  std::size_t shortfall = 0;  // Pods that do not get where they should. 0: there are enough nodes.
  // More new nodes cannot help: of each pattern, enough stay empty for any pod or gang that is left over.
  bool is_hopeless = false;
  std::int64_t least_more = 0;  // How many more of each pattern the requests of those pods add up to.
  bool preemption_might_help = false;
  std::string pod;  // The first that is left over, and why.
  std::string message;
};

struct FoundCounts {
  NodeCounts counts;
  Probe with_most;                     // The probe with the most nodes. If it falls short, no number helps.
  bool preemption_might_help = false;  // In some probe with too few.
};

// Counts that leave as small a shortfall as any that were tried, while one node fewer of any pattern does
// not.
FoundCounts find_node_counts(std::size_t patterns, const std::function<Probe(const NodeCounts&)>& probe);

}  // namespace stowage::questions
