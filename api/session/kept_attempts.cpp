#include "api/session/kept_attempts.h"

#include <algorithm>
#include <utility>

namespace stowage::api {

engine::Explanation* KeptAttempts::begin(const engine::PodRecord& pod) {
  const auto wanted = wanted_.find(pod.pod->full_name());
  if (wanted == wanted_.end() || wanted->second.empty()) return nullptr;
  Kept& kept = kept_[wanted->first];
  kept.serial = attempts_++;
  kept.attempt.pod = kept.outcome.pod = pod.pod;
  kept.attempt.explanation.only_nodes =
      std::vector<model::Symbol>(wanted->second.begin(), wanted->second.end());
  return &kept.attempt.explanation;
}

void KeptAttempts::note_outcomes(std::span<const engine::Decision> decisions) {
  if (kept_.empty()) return;
  for (const engine::Decision& decision : decisions) {
    if (const auto kept = kept_.find(decision.pod->full_name()); kept != kept_.end())
      kept->second.outcome = decision;
  }
}

std::vector<Explanation> KeptAttempts::explanations() && {
  std::vector<Kept*> in_order;
  in_order.reserve(kept_.size());
  for (auto& [name, kept] : kept_) in_order.push_back(&kept);
  std::ranges::sort(in_order, {}, &Kept::serial);
  std::vector<Explanation> explanations;
  explanations.reserve(in_order.size());
  for (Kept* kept : in_order)
    explanations.push_back(Access::explanation(std::move(kept->attempt), row_of(kept->outcome)));
  return explanations;
}

}  // namespace stowage::api
