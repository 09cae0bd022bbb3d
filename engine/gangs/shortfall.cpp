#include "engine/gangs/shortfall.h"

#include <algorithm>

#include "engine/cluster/gang_index.h"

namespace stowage::engine {

Shortfall::Shortfall(const Cluster& cluster, const model::GangName& gang, std::int64_t minimum,
                     std::span<const model::PodGroup::Role> roles)
    : style_(gang.style), in_all_(minimum), roles_(roles.begin(), roles.end()) {
  for (const model::PodGroup::Role& role : roles_) in_roles_ += role.min_member;
  const bool counts_succeeded = model::info(style_).counts_succeeded;
  for (const PodRecord* member : cluster.gangs().members(gang)) {
    if (count() == 0) break;
    const bool succeeded = member->pod->status.phase == model::PodPhase::Succeeded;
    if (runs_for_gang(*member) || (succeeded && counts_succeeded)) add(*member->pod);
  }
}

std::int64_t Shortfall::count() const { return std::max(in_all_, in_roles_); }

const model::PodGroup::Role* Shortfall::first_short_role() const {
  const auto role = std::ranges::find_if(roles_, [](const auto& each) { return each.min_member > 0; });
  return role != roles_.end() ? &*role : nullptr;
}

bool Shortfall::is_lowered_by(const Pod& member) const {
  return in_all_ > in_roles_ || short_role_of(member) < roles_.size();
}

void Shortfall::add(const Pod& member) {
  --in_all_;
  if (const std::size_t role = short_role_of(member); role < roles_.size()) {
    --roles_[role].min_member;
    --in_roles_;
  }
}

void Shortfall::need_at_least_one() { in_all_ = std::max<std::int64_t>(in_all_, 1); }

std::size_t Shortfall::short_role_of(const Pod& member) const {
  const Symbol* name = in_roles_ > 0 ? model::find_value(member, model::info(style_).role_keys) : nullptr;
  if (name == nullptr) return roles_.size();
  const auto is_its_own = [&](const auto& role) { return role.name == *name && role.min_member > 0; };
  return static_cast<std::size_t>(std::ranges::find_if(roles_, is_its_own) - roles_.begin());
}

}  // namespace stowage::engine
