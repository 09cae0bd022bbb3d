#include "engine/gangs/gang_trial.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "engine/framework/attempt_error.h"

namespace stowage::engine {
namespace {

// The first member's plan, if copies_per_node can stand in for placing copies of it.
const Plan* plan_for_headroom(const SchedulerState& state, const Gang& gang) {
  const Plan& plan = *gang.waiting[0].pod_class->plan;  // Cycle::screen() has made it.
  const auto is_nominated = [](const Gang::Member& member) { return member.pod->nominated != nullptr; };
  const bool applies =
      CopiesPerNode::applies_to(state, plan) && std::ranges::none_of(gang.waiting, is_nominated);
  return applies ? &plan : nullptr;
}

bool members_are_alike(const Gang& gang) {
  const Gang::Member& first = gang.waiting[0];
  return std::ranges::all_of(gang.waiting, [&](const Gang::Member& member) {
    return member.pod_class == first.pod_class && member.pod->priority == first.pod->priority;
  });
}

}  // namespace

GangTrial::GangTrial(SchedulerState& state, Cycle& cycle, const Gang& gang, const Shortfall& needed,
                     const Setup& setup)
    : state_(state),
      cycle_(cycle),
      gang_(gang),
      savepoint_(state.cluster.savepoint()),
      cursor_(state.cursor),
      shortfall_(needed) {
  try {
    run(setup);
  } catch (...) {
    undo();
    throw;
  }
}

void GangTrial::run(const Setup& setup) {
  Cycle::Options options{
      .message = setup.message, .domain_filter = setup.domain_filter, .post_filter = setup.evicts};
  for (const Gang::Member& member : gang_.waiting) {
    const auto untried = std::ssize(gang_.waiting) - std::ssize(decisions_);
    if (shortfall_.count() == 0 || (setup.gives_up_early && untried < shortfall_.count())) return;
    const bool is_explained = setup.reports != nullptr && setup.reports->explained == member.pod->id;
    options.explanation = is_explained ? setup.reports->explanation : nullptr;
    Decision& decision = decisions_.emplace_back(Decision{.pod = member.pod->pod});
    if (!shortfall_.is_lowered_by(*member.pod->pod)) continue;
    cycle_.attempt(*member.pod, member.pod_class, options, decision);
    if (!decision.has_node()) {
      options.message = false;
      continue;
    }
    shortfall_.add(*member.pod->pod);
    if (!decision.details || decision.details->victims.empty()) continue;
    has_victims_ = true;
    const auto is_member = [&](const PodRef& victim) { return gang_of(*victim) == gang_.name; };
    if (std::ranges::any_of(decision.details->victims, is_member)) {
      shortfall_ = gang_.shortfall(state_.cluster);
    }
  }
}

std::int64_t GangTrial::add_copies(GangDomainFilter& domain_filter, std::int64_t enough) {
  const Gang::Member& first = gang_.waiting[0];
  auto copy = std::make_shared<Pod>(*first.pod->pod);
  copy->uid = {};
  const Cycle::Options options{
      .message = false, .domain_filter = &domain_filter, .post_filter = false, .reserves = false};
  const auto most =
      std::ssize(domain_filter.topology().nodes_in(domain_filter.domain())) * CopiesPerNode::kMostPerNode;
  std::int64_t count = 0;
  for (Decision decision; count <= enough && count < most; ++count) {
    cycle_.attempt(state_.cluster.add_namesake(copy), first.pod_class, options, decision);
    if (!decision.has_node()) break;
  }
  return count;
}

void GangTrial::keep() {
  state_.cluster.release(*savepoint_);
  savepoint_.reset();
}

void GangTrial::undo() {
  if (!savepoint_) return;
  state_.cluster.rollback(*savepoint_);
  state_.cursor = cursor_;
  savepoint_.reset();
}

DomainChoice choose_domain(SchedulerState& state, Cycle& cycle, CopiesPerNode& copies_per_node,
                           const Gang& gang, const Shortfall& needed, std::span<const Domain> domains,
                           GangTrial::Setup setup) {
  constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max() / 2;
  GangDomainFilter& domain_filter = *setup.domain_filter;
  const PodRecord& first = *gang.waiting[0].pod;
  const Plan* plan = plan_for_headroom(state, gang);
  const bool may_evict = setup.evicts && state.cluster.has_pod_below(first.priority);
  const bool needs_trial = plan == nullptr || may_evict || !gang.roles.empty() || !members_are_alike(gang);
  setup.gives_up_early = true;

  const auto examine = [&](Domain domain, std::int64_t enough) -> DomainChoice {
    const std::span<const NodeIndex> nodes = domain_filter.topology().nodes_in(domain);
    if (!needs_trial) {
      const std::int64_t room =
          copies_per_node.count(state, *plan, first, nodes, enough + needed.count()) - needed.count();
      return {domain, std::max<std::int64_t>(-room, 0), std::max<std::int64_t>(room, 0)};
    }
    domain_filter.move_to(domain);
    GangTrial trial(state, cycle, gang, needed, setup);
    if (trial.shortfall().count() > 0) return {domain, trial.shortfall().count()};
    if (plan == nullptr) return {domain, 0, trial.add_copies(domain_filter, enough)};
    return {domain, 0, copies_per_node.count(state, *plan, first, nodes, enough)};
  };

  DomainChoice best{.shortfall = kUnbounded};
  for (const Domain domain : domains) {
    DomainChoice choice{domain, needed.count()};
    try {
      choice = examine(domain, best.shortfall == 0 ? best.room : kUnbounded);
    } catch (const AttemptError&) {
      // A filter fails here. The members will say so, if no other domain serves.
    }
    const auto order = std::tie(choice.shortfall, choice.room) <=> std::tie(best.shortfall, best.room);
    if (order < 0 || (order == 0 && domain_filter.value_of(domain) < domain_filter.value_of(best.domain))) {
      best = choice;
    }
  }
  return best;
}

}  // namespace stowage::engine
