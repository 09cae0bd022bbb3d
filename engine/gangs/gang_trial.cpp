#include "engine/gangs/gang_trial.h"

#include <algorithm>

#include "engine/cycle/reservation.h"
#include "engine/framework/attempt_error.h"
#include "engine/gangs/copies_per_node.h"

namespace stowage::engine {
namespace {

// A copy skips Reserve, which a custom plugin could notice. But without its devices, copies would never end.
bool take_devices(Cluster& cluster, const Plan& plan, const PodRecord& copy) {
  try {
    for (const PreparedRule* prepared : plan.reservers) {
      if (prepared->plugin->info.name != "DynamicResources" || !prepared->plugin->reserve) continue;
      store_objects(cluster, prepared->reserver().reserve(copy, NodeView(*copy.node)));
    }
  } catch (const PreBindError&) {
    return false;
  }
  return true;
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
    if (shortfall_.count() == 0 || (setup.gives_up_early && untried + unknown_members_ < shortfall_.count()))
      return;
    options.explanation = setup.reports != nullptr ? setup.reports->explanation_for(*member.pod) : nullptr;
    Decision& decision = decisions_.emplace_back(Decision{.pod = member.pod->pod});
    if (!shortfall_.is_lowered_by(*member.pod->pod)) continue;
    cycle_.attempt(*member.pod, member.pod_class, options, decision);
    if (!decision.has_node()) {
      if (decision.status == Status::unknown) ++unknown_members_;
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
  if (copy->status.claims) copy->status.claims = std::make_shared<const model::PodClaimStatus>();
  const Cycle::Options options{
      .message = false, .domain_filter = &domain_filter, .post_filter = false, .reserves = false};
  const auto most =
      std::ssize(domain_filter.topology().nodes_in(domain_filter.domain())) * CopiesPerNode::kMostPerNode;
  std::int64_t count = 0;
  for (Decision decision; count <= enough && count < most; ++count) {
    const PodRecord& record = state_.cluster.add_namesake(copy);
    cycle_.attempt(record, first.pod_class, options, decision);
    if (!decision.has_node() || !take_devices(state_.cluster, *first.pod_class->plan, record)) break;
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

}  // namespace stowage::engine
