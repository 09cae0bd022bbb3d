#include "engine/gangs/domain_chooser.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "engine/framework/attempt_error.h"

namespace stowage::engine {
namespace {

constexpr std::int64_t kUnboundedRoom = std::numeric_limits<std::int64_t>::max() / 2;

bool has_nominee(const Gang& gang) {
  return std::ranges::any_of(gang.waiting,
                             [](const Gang::Member& member) { return member.pod->nominated != nullptr; });
}

bool members_are_alike(const Gang& gang) {
  const Gang::Member& first = gang.waiting[0];
  return gang.roles.empty() && std::ranges::all_of(gang.waiting, [&](const Gang::Member& member) {
           return member.pod_class == first.pod_class && member.pod->priority == first.pod->priority &&
                  member.pod->pod->spec->volumes == first.pod->pod->spec->volumes;
         });
}

// Whether the node that such a pod gets in a domain depends only on the nodes of that domain.
bool is_decided_locally(const SchedulerState& state, const Gang::Member& member) {
  const Plan& plan = *member.pod_class->plan;  // Cycle::screen() has made it.
  return plan.is_final && CopiesPerNode::applies_to(state, plan, *member.pod) &&
         plan.profile->percentage_of_nodes_to_score.value_or(100) == 100 &&
         std::ranges::all_of(plan.scorers, CopiesPerNode::reads_one_node);
}

}  // namespace

DomainChoice DomainChooser::choose(const Gang& gang, const Shortfall& needed, std::span<const Domain> domains,
                                   GangTrial::Setup setup) {
  note_changed_domains();
  GangDomainFilter& domain_filter = *setup.domain_filter;
  const Gang::Member& first = gang.waiting[0];
  // Rules that serve one attempt were last prepared for another pod, or before a trial.
  const auto first_plan = [&]() -> const Plan& {
    cycle_.screen(*first.pod, first.pod_class);
    return *first.pod_class->plan;
  };
  const bool counts_by_node =
      CopiesPerNode::applies_to(state_, first_plan(), *first.pod) && !has_nominee(gang);
  const bool may_evict = setup.evicts && state_.cluster.has_pod_below(first.pod->priority);
  const bool needs_trial = !counts_by_node || may_evict || !members_are_alike(gang);
  Trials* earlier =
      counts_by_node && !may_evict ? earlier_trials(gang, needed, domain_filter.topology()) : nullptr;
  setup.gives_up_early = true;

  const auto examine = [&](Domain domain, std::int64_t enough) -> DomainChoice {
    const std::span<const NodeIndex> nodes = domain_filter.topology().nodes_in(domain);
    if (!needs_trial) {
      const std::int64_t room =
          copies_per_node_.count(state_, *first.pod_class->plan, *first.pod, nodes, enough + needed.count()) -
          needed.count();
      return {domain, std::max<std::int64_t>(-room, 0), std::max<std::int64_t>(room, 0)};
    }
    domain_filter.move_to(domain);
    GangTrial trial(state_, cycle_, gang, needed, setup);
    if (const std::int64_t missing = trial.shortfall().count(); missing > 0) {
      // A domain where the gang may fit comes after those where it does, and before those where it does not.
      return missing <= trial.unknown_members() ? DomainChoice{domain, 1, -1} : DomainChoice{domain, missing};
    }
    if (!counts_by_node) return {domain, 0, trial.add_copies(domain_filter, enough)};
    return {domain, 0, copies_per_node_.count(state_, first_plan(), *first.pod, nodes, enough)};
  };

  DomainChoice best{.shortfall = kUnboundedRoom};
  Trial unkept;
  for (const Domain domain : domains) {
    const std::int64_t enough = best.shortfall == 0 ? best.room : kUnboundedRoom;
    Trial& result = earlier != nullptr ? (*earlier)[domain] : unkept;
    DomainChoice& choice = result.choice;
    if (choice.domain != domain || (!result.is_room_exact && choice.room <= enough)) {
      try {
        choice = examine(domain, enough);
      } catch (const AttemptError&) {
        choice = {
            domain,
            needed.count()};  // A filter fails here. The members will say so, if no other domain serves.
      }
      result.is_room_exact = choice.room <= enough;
      result.turn = turn_;
    }
    const auto order = std::tie(choice.shortfall, choice.room) <=> std::tie(best.shortfall, best.room);
    if (order < 0 || (order == 0 && domain_filter.value_of(domain) < domain_filter.value_of(best.domain)))
      best = choice;
  }
  // The trials above are undone, so what they wrote into the journal changed nothing.
  version_ = state_.cluster.pods_journal().version();
  return best;
}

void DomainChooser::note_changed_domains() {
  ++turn_;
  if (trials_.empty()) return;
  const auto changed = state_.cluster.pods_journal().since(version_);
  if (!changed) return trials_.clear();
  for (auto& [topology, turns] : changed_before_turn_) {
    for (const NodeIndex node : *changed) {
      if (const Domain domain = topology->domain_of(node); domain != kNoDomain) turns[domain] = turn_;
    }
  }
}

DomainChooser::Trials* DomainChooser::earlier_trials(const Gang& gang, const Shortfall& needed,
                                                     const Topology& topology) {
  if (state_.options.seed || !gang.roles.empty()) return nullptr;
  GangShape shape{reinterpret_cast<std::uintptr_t>(&topology), needed.count()};
  for (const Gang::Member& member : gang.waiting) {
    // A class holds only what its own profile reads of a pod.
    if (member.pod_class->plan->profile != gang.waiting[0].pod_class->plan->profile ||
        !is_decided_locally(state_, member))
      return nullptr;
    shape.members.emplace_back(reinterpret_cast<std::uintptr_t>(member.pod_class), member.pod->priority);
  }
  constexpr std::size_t kMostShapes = 256;
  if (trials_.size() == kMostShapes && !trials_.contains(shape)) trials_.clear();
  Trials& trials = trials_[std::move(shape)];
  std::vector<std::uint64_t>& turns = changed_before_turn_[&topology];
  turns.resize(topology.domain_count());
  trials.resize(topology.domain_count());
  for (Domain domain = 0; domain < topology.domain_count(); ++domain) {
    if (trials[domain].turn < turns[domain]) trials[domain] = {};
  }
  return &trials;
}

}  // namespace stowage::engine
