#include "engine/failure/rejections.h"

#include <algorithm>

namespace stowage::engine {
namespace {

// The list stays short for most pods, as their failures are of a few kinds. So only its end is searched.
void add_rejected(Rejections& rejections, const Failure& failure, NodeIndex first, std::size_t nodes) {
  constexpr std::size_t kMostSearched = 8;
  const std::span recent = std::span(rejections).last(std::min(rejections.size(), kMostSearched));
  const auto equal = std::ranges::find(recent, failure, &EqualRejections::failure);
  if (equal == recent.end() || failure.worded_by_node) return rejections.push_back({failure, first, nodes});
  equal->nodes += nodes;
}

}  // namespace

Rejections rejections_in(const Diagnosis& diagnosis) {
  Rejections rejections;
  for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) {
    if (diagnosis.failures[i].failed())
      add_rejected(rejections, diagnosis.failures[i], diagnosis.nodes[i], 1);
  }
  return rejections;
}

bool RejectionCounter::can_count(const Plan& plan, const PodRecord& pod, const FilterResult& filtered) const {
  return state_.cache.is_enabled() && filtered.is_whole && filtered.ranks &&
         !state_.cluster.has_nominee_from(pod.priority) &&
         std::ranges::none_of(plan.filters,
                              [](const PreparedRule* one) { return one->rule->may_fail_on_a_node; });
}

Rejections RejectionCounter::count(const Plan& plan, const PodRecord& pod, const FilterResult& filtered) {
  // Most plans begin with the same few spec filters, whose verdicts are asked for node by node.
  constexpr std::size_t kMostKept = 1024;
  const PreparedRules leading(plan.filters.begin(),
                              std::ranges::find(plan.filters, false, &PreparedRule::is_spec_filter));
  if (by_spec_filters_.size() == kMostKept) clear();
  Funnel& start = by_spec_filters_[leading];
  if (const Version version = state_.cluster.spec_journal().version(); start.version != version) {
    start = {.left = state_.cluster.live()};
    for (std::size_t i = 0; i < leading.size(); ++i) apply(plan, pod, filtered, i, start);
    start.version = version;
  }
  funnel_ = start;
  for (std::size_t i = leading.size(); i < plan.filters.size() && !funnel_.left.empty(); ++i)
    apply(plan, pod, filtered, i, funnel_);
  return std::move(funnel_.rejections);
}

void RejectionCounter::apply(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                             std::size_t position, Funnel& funnel) {
  const PreparedRule& prepared = *plan.filters[position];
  rejected_ = funnel.left;
  if (prepared.verdicts != nullptr) {
    funnel.left.intersect(state_.verdicts(prepared)->passed());
  } else if (plan.rank_filters.size() == 1 && plan.rank_filters[0] == &prepared &&
             funnel.left.is_within(filtered.ranks->eligible)) {
    funnel.left.intersect(filtered.ranks->passed());
  } else {
    prepared.filter().narrow(state_.cluster, funnel.left);
  }
  rejected_.subtract(funnel.left);
  const std::size_t count = rejected_.count();
  if (count == 0) return;

  cohorts_.start(rejected_, count);
  prepared.filter().split_rejected(state_.cluster, state_.workers(), cohorts_);
  cohorts_.finish();
  NodeFilter filter(plan, pod, state_.profiles);
  const std::span<const NodeIndex> nodes = cohorts_.representatives();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    add_rejected(funnel.rejections,
                 filter.check(NodeView(state_.cluster.node(nodes[i])), position, position + 1), nodes[i],
                 i < cohorts_.groups().size() ? cohorts_.groups()[i]->count() : 1);
  }
}

}  // namespace stowage::engine
