#include "questions/node_count.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace stowage::questions {
namespace {

// A probe places every pod afresh, so the search goes by estimates and not by doubling from 1.
class CountSearch {
 public:
  CountSearch(std::size_t patterns, const std::function<Probe(const NodeCounts&)>& probe)
      : patterns_(patterns), probe_(probe) {}

  FoundCounts run() && {
    grow();
    const auto best = std::ranges::min_element(tried_, {}, [](const auto& entry) { return entry.second; });
    least_shortfall_ = best->second;
    const std::int64_t too_few = best == tried_.begin() ? -1 : std::prev(best)->first;
    const std::int64_t each =
        shrink(too_few, best->first, [this](std::int64_t count) { return NodeCounts(patterns_, count); });
    found_.counts.assign(patterns_, each);
    if (patterns_ > 1) {
      for (std::size_t pattern = patterns_; pattern-- > 0;) shrink_one(pattern);
    }
    return std::move(found_);
  }

 private:
  // Adds as many of every pattern, until that is enough or more cannot help.
  void grow() {
    constexpr std::size_t kProbesByEstimate =
        6;  // After these the steps double, so bad estimates cost little.
    std::int64_t least_step = 1;
    for (std::int64_t count = 0;;) {
      const Probe& last = found_.with_most = ask(NodeCounts(patterns_, count));
      tried_[count] = last.shortfall;
      if (last.shortfall == 0 || last.is_hopeless) return;
      if (tried_.size() > kProbesByEstimate) least_step *= 2;
      count += std::max({least_step, last.least_more, extrapolated_step()});
    }
  }

  // What the last two probes suggest. Near the answer a few more nodes may leave more pods over by chance, so
  // a step that did not help grows from its own size, and not from the count.
  std::int64_t extrapolated_step() const {
    if (tried_.size() < 2) return 0;
    const auto [count, shortfall] = *tried_.rbegin();
    const auto [earlier_count, earlier_shortfall] = *std::next(tried_.rbegin());
    if (shortfall >= earlier_shortfall) return std::min(count, 4 * (count - earlier_count));
    const std::size_t step = shortfall * (count - earlier_count) / (earlier_shortfall - shortfall);
    return static_cast<std::int64_t>(std::min(step + step / 4, shortfall));
  }

  // An estimate is often exact, so it tries one fewer before it halves the range.
  std::int64_t shrink(std::int64_t too_few, std::int64_t enough,
                      const std::function<NodeCounts(std::int64_t)>& counts_for) {
    for (std::int64_t count = enough - 1; count > too_few; count = std::midpoint(too_few, enough))
      (is_enough(counts_for(count)) ? enough : too_few) = count;
    return enough;
  }

  void shrink_one(std::size_t pattern) {
    const auto with = [&](std::int64_t count) {
      NodeCounts counts = found_.counts;
      counts[pattern] = count;
      return counts;
    };
    const std::int64_t enough = found_.counts[pattern];
    if (enough > 0) found_.counts[pattern] = is_enough(with(0)) ? 0 : shrink(0, enough, with);
  }

  bool is_enough(const NodeCounts& counts) { return ask(counts).shortfall <= least_shortfall_; }

  Probe ask(const NodeCounts& counts) {
    Probe probe = probe_(counts);
    found_.preemption_might_help |= probe.preemption_might_help;
    return probe;
  }

  std::size_t patterns_;
  const std::function<Probe(const NodeCounts&)>& probe_;
  std::map<std::int64_t, std::size_t> tried_;  // The shortfall, by the count of every pattern.
  std::size_t least_shortfall_ = 0;
  FoundCounts found_;
};

}  // namespace

FoundCounts find_node_counts(std::size_t patterns, const std::function<Probe(const NodeCounts&)>& probe) {
  return CountSearch(patterns, probe).run();
}

}  // namespace stowage::questions
