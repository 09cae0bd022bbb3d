#include "engine/search/node_filter.h"

#include <algorithm>

namespace stowage::engine {
namespace {

bool take_out(std::vector<const PodRecord*>& pods, const PodRecord& pod) {
  const auto at = std::find(pods.rbegin(), pods.rend(), &pod);
  if (at == pods.rend()) return false;
  *at = pods.back();
  pods.pop_back();
  return true;
}

}  // namespace

void PrivateNode::copy(const NodeView& view) {
  record_ = &view.record;
  usage_ = view.usage;
  pods_.assign(view.pods.begin(), view.pods.end());
  added_.assign(view.added.begin(), view.added.end());
  removed_.assign(view.removed.begin(), view.removed.end());
}

void PrivateNode::add(const PodRecord& pod) {
  usage_.add(pod);
  pods_.push_back(&pod);
  if (!take_out(removed_, pod)) added_.push_back(&pod);
}

void PrivateNode::remove(const PodRecord& pod) {
  usage_.remove(pod);
  take_out(pods_, pod);
  if (!take_out(added_, pod)) removed_.push_back(&pod);
}

bool NodeFilter::yields_to(const PodRecord& nominee) const {
  return &nominee != &pod_ && nominee.priority >= pod_.priority &&
         profiles_.find(nominee.pod->spec->scheduler_name) != nullptr;
}

Failure NodeFilter::check(const NodeView& node, std::size_t begin, std::size_t end) {
  bool copied = false;
  for (const PodRecord* nominee : node.record.nominees) {
    if (!yields_to(*nominee)) continue;
    if (!std::exchange(copied, true)) with_nominees_.copy(node);
    with_nominees_.add(*nominee);
  }
  if (copied) {
    if (const Failure failure = run(with_nominees_.view(), begin, end); failure.failed()) return failure;
  }
  return run(node, begin, end);
}

Failure NodeFilter::check_without_victims(const NodeView& node, FilterBits unmoved, bool have_passed) {
  if (!node.record.nominees.empty()) return check(node);
  return run(node, 0, plan_.filters.size(), unmoved, have_passed ? unmoved : 0);
}

Failure NodeFilter::run(const NodeView& node, std::size_t begin, std::size_t end, FilterBits on_real_node,
                        FilterBits left_out) const {
  const bool is_eligible = eligible_ != nullptr && eligible_->contains(node.index());
  for (std::size_t i = begin; i < end; ++i) {
    if (has_filter(left_out, i) || (is_eligible && plan_.filters[i]->is_spec_filter)) continue;
    const Filter& filter = plan_.filters[i]->filter();
    const Verdict verdict =
        has_filter(on_real_node, i) ? filter.check(NodeView(node.record)) : filter.check(node);
    if (verdict.is_error) filter.raise_error(pod_, node);
    if (!verdict.passed())
      return {verdict.reasons, static_cast<std::uint32_t>(i), verdict.unresolvable, verdict.worded_by_node};
  }
  return {};
}

}  // namespace stowage::engine
