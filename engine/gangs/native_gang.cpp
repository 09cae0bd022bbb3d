#include "engine/gangs/native_gang.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "engine/cluster/counters.h"
#include "model/policy.h"

namespace stowage::engine {
namespace {

// What the API server's Priority plugin gives a PodGroup.
std::int32_t priority_of_group(const model::PodGroup& group, const model::ObjectStore& objects) {
  if (group.priority) return *group.priority;
  std::optional<std::int32_t> priority;
  objects.for_each<model::PriorityClass>([&](const model::PriorityClass& each) {
    const bool applies =
        group.priority_class_name.empty() ? each.global_default : each.name == group.priority_class_name;
    if (applies && (!priority || each.value < *priority)) priority = each.value;
  });
  return priority.value_or(0);
}

bool runs_gang_plugin(const Profile& profile) {
  return std::ranges::any_of(profile.plugins, [](const ActivePlugin& plugin) {
    return plugin.info.name == model::kGangPluginName && plugin.pre_enqueue && plugin.permit;
  });
}

// NodeResourcesFit's score for a placement: MostAllocated, as if the domain's nodes were one.
std::int64_t allocated_share(const Cluster& cluster, std::span<const NodeIndex> nodes,
                             const Profile& profile) {
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const auto& [name, weight] : profile.scored_resources) {
    NodeUsage::Amounts total;
    for (const NodeIndex node : nodes) {
      if (!cluster.live().contains(node)) continue;
      const NodeUsage& usage = cluster.node(node).usage;
      total.allocatable += usage.of(name).allocatable;
      total.requested += name == "cpu"      ? usage.non_zero_cpu_milli
                         : name == "memory" ? usage.non_zero_memory_bytes
                                            : usage.of(name).requested;
    }
    if (total.allocatable == 0) continue;
    sum += std::min(total.requested, total.allocatable) * kMaxScore / total.allocatable * weight;
    weights += weight;
  }
  return weights == 0 ? 0 : sum / weights;
}

// Undoes all changes to the scheduler when it ends, unless it is cancelled.
auto undoing_trial(SchedulerState& state, Cluster::Savepoint savepoint) {
  return absl::Cleanup([&state, savepoint, cursor = state.cursor] {
    state.cluster.rollback(savepoint);
    state.cursor = cursor;
  });
}

Decision member_without_node(const Gang::Member& member, Status status, std::string message) {
  return {.pod = member.pod->pod,
          .status = status,
          .details = std::make_shared<Decision::Details>(Decision::Details{.message = std::move(message)})};
}

constexpr std::string_view kGroupPreemptionDoubt = "might preempt as a whole, which stowage does not model";

}  // namespace

NativeGangTurn::NativeGangTurn(SchedulerState& state, Cycle& cycle, const PlaceOptions& options,
                               const Gang& gang, Absent absent)
    : state_(state),
      cycle_(cycle),
      options_(options),
      release_(state.cluster.kubernetes()),
      gang_(gang),
      absent_(absent),
      running_(std::ranges::count_if(state.cluster.gangs().members(gang.name),
                                     [](const PodRecord* member) { return member->node != nullptr; })) {}

bool NativeGangTurn::run(bool message) {
  if (!find_group() || !has_enough_members() || !is_modelled()) return false;
  return group_->topology_key.empty() ? place_anywhere(message) : place_in_one_domain(message);
}

bool NativeGangTurn::find_group() {
  const model::NativeGroupName name = model::native_group_name(gang_.name);
  const model::Object* object =
      state_.cluster.objects().find(*model::info(gang_.name.style).group_kind, gang_.name.ns, name.object);
  group_ = static_cast<const model::PodGroup*>(object);
  if (group_ == nullptr) {
    conclude_all(Status::unschedulable,
                 fmt::format("waiting for pods's {} \"{}\" to appear in scheduling queue",
                             name.entry.empty() ? "pod group" : "workload", name.object.view()));
    return false;
  }
  minimum_ = group_->min_member;
  if (name.entry.empty()) return true;
  const auto entry = std::ranges::find(group_->roles, name.entry, &model::PodGroup::Role::name);
  if (entry == group_->roles.end()) {
    conclude_all(Status::unschedulable, fmt::format("pod group \"{}\" doesn't exist for a workload \"{}\"",
                                                    name.entry.view(), name.object.view()));
    return false;
  }
  minimum_ = entry->min_member;
  return true;
}

bool NativeGangTurn::has_enough_members() {
  if (running_ + std::ssize(gang_.waiting) + absent_.gated + absent_.unknown >= minimum_) return true;
  conclude_all(Status::unschedulable, "waiting for minCount pods from a gang to appear in scheduling queue");
  return false;
}

bool NativeGangTurn::is_modelled() {
  const PodRecord& first = *gang_.waiting[0].pod;
  const auto all_members = [&](auto holds) {
    return std::ranges::all_of(gang_.waiting, holds, &Gang::Member::pod);
  };
  const Symbol& scheduler = first.pod->spec->scheduler_name;
  const std::int32_t priority =
      release_.gangs_preempt_as_one ? priority_of_group(*group_, state_.cluster.objects()) : first.priority;
  const bool has_one_priority = all_members([&](const PodRecord* pod) { return pod->priority == priority; });
  if (absent_.unknown > 0) {
    conclude_unknown("has members whose placement is unknown");
  } else if (!group_->unmodelled_field.empty()) {
    conclude_unknown("has a PodGroup with " + group_->unmodelled_field + ", which stowage does not model");
  } else if (!all_members(
                 [&](const PodRecord* pod) { return pod->pod->spec->scheduler_name == scheduler; })) {
    conclude_unknown("has members for different schedulers");
  } else if (!runs_gang_plugin(*state_.profiles.find(scheduler))) {
    conclude_unknown("is in a profile that disables GangScheduling");
  } else if (!has_one_priority && release_.gang_members_need_group_priority) {
    conclude_all(Status::unschedulable,
                 fmt::format("all pods in a pod group should have the pod group's priority, {}", priority));
  } else if (!has_one_priority &&
             (release_.gangs_preempt_as_one || (minimum_ > 0 && !release_.gang_members_are_tried_together))) {
    conclude_unknown("has members of different priorities, whose place in the queue stowage does not model");
  } else {
    return true;
  }
  return false;
}

NativeGangTurn::Trial NativeGangTurn::try_members(GangDomainFilter* domain_filter, bool is_final,
                                                  bool message) {
  const bool preempts_singly =
      options_.preemption == Preemption::evict && !release_.gangs_preempt_as_one && domain_filter == nullptr;
  Cycle::Options options{.preemption = preempts_singly ? Preemption::evict : Preemption::report,
                         .message = message,
                         .domain_filter = domain_filter,
                         .post_filter = preempts_singly || message};
  Trial trial;
  for (const Gang::Member& member : gang_.waiting) {
    options.explanation = is_final ? options_.explanation_for(*member.pod) : nullptr;
    Decision& decision = trial.decisions.emplace_back(Decision{.pod = member.pod->pod});
    cycle_.attempt(*member.pod, member.pod_class, options, decision);
    trial.placed += decision.has_node() ? 1 : 0;
    trial.has_victims |= decision.has_node() && decision.details && !decision.details->victims.empty();
    const std::int64_t remaining = std::ssize(gang_.waiting) - std::ssize(trial.decisions);
    if (release_.gang_trial_stops_early && running_ + trial.placed + remaining < minimum_) break;
  }
  return trial;
}

bool NativeGangTurn::place_anywhere(bool message) {
  const Cluster::Savepoint before = state_.cluster.savepoint();
  auto undo = undoing_trial(state_, before);
  Trial trial = try_members(nullptr, true, message);
  if (is_complete(trial)) {
    std::move(undo).Cancel();
    state_.cluster.release(before);
  } else {
    std::move(undo).Invoke();
  }
  return finish(std::move(trial));
}

// In order of value. Members that run leave only their own.
std::vector<Domain> NativeGangTurn::candidate_domains(const GangDomainFilter& domain_filter) const {
  const Topology& topology = domain_filter.topology();
  std::vector<bool> is_candidate(topology.domain_count());
  const auto add = [&](NodeIndex node) {
    if (const Domain domain = topology.domain_of(node); domain != kNoDomain) is_candidate[domain] = true;
  };
  if (running_ == 0) state_.cluster.live().for_each(add);
  for (const PodRecord* member : state_.cluster.gangs().members(gang_.name)) {
    if (member->node != nullptr && member->node->live) add(member->node->index);
  }
  std::vector<Domain> domains;
  for (Domain domain = 0; domain < is_candidate.size(); ++domain) {
    if (is_candidate[domain]) domains.push_back(domain);
  }
  std::ranges::sort(domains, {}, [&](Domain domain) { return domain_filter.value_of(domain); });
  return domains;
}

bool NativeGangTurn::place_in_one_domain(bool message) {
  struct Placement {
    Domain domain;
    std::int64_t members;
    std::int64_t allocated_share;
  };
  Cluster& cluster = state_.cluster;
  GangDomainFilter domain_filter(cluster, cluster.counters().topology(group_->topology_key),
                                 group_->topology_key);
  const std::vector<Domain> domains = candidate_domains(domain_filter);
  if (running_ > 0 && domains.size() != 1) {
    conclude_unknown("has members that run, but not in one domain of " + group_->topology_key.str());
    return false;
  }
  const Profile& profile = *state_.profiles.find(gang_.waiting[0].pod->pod->spec->scheduler_name);
  std::vector<Placement> feasible;
  for (const Domain domain : domains) {
    domain_filter.move_to(domain);
    const auto undo = undoing_trial(state_, cluster.savepoint());
    if (const Trial trial = try_members(&domain_filter, false, false); is_complete(trial)) {
      feasible.push_back({domain, running_ + trial.placed,
                          allocated_share(cluster, domain_filter.topology().nodes_in(domain), profile)});
    }
  }
  if (feasible.empty()) return finish({});
  const std::int64_t most = std::ranges::max(feasible, {}, &Placement::members).members;
  const auto score = [&](const Placement& one) {
    return kMaxScore * one.members / most + one.allocated_share;
  };
  domain_filter.move_to(std::ranges::max_element(feasible, {}, score)->domain);
  return finish(try_members(&domain_filter, true, message));
}

bool NativeGangTurn::finish(Trial trial) {
  const bool is_placed = is_complete(trial);
  if (!is_placed && trial.has_victims) {
    conclude_unknown(
        "does not fit, but its members would evict pods all the same, which stowage does not model");
    return false;
  }
  const bool is_in_doubt = might_preempt_as_one();
  const std::string failure = is_placed ? "" : words_for_failure(trial);
  for (std::size_t i = 0; i < gang_.waiting.size(); ++i) {
    const Gang::Member& member = gang_.waiting[i];
    const bool failed_itself = i < trial.decisions.size() && !trial.decisions[i].has_node();
    if (is_in_doubt && (failed_itself || !is_placed)) {
      *member.decision = member_without_node(
          member, Status::unknown,
          fmt::format("gang {}/{} {}", gang_.name.ns.view(), gang_.name.name.view(), kGroupPreemptionDoubt));
    } else {
      *member.decision = is_placed || failed_itself
                             ? std::move(trial.decisions[i])
                             : member_without_node(member, Status::unschedulable, failure);
    }
    if (!member.decision->has_node() && acts_on_failure(options_.preemption))
      state_.cluster.nominate(member.pod->id, {});
  }
  return is_placed;
}

bool NativeGangTurn::might_preempt_as_one() const {
  const PodRecord& first = *gang_.waiting[0].pod;
  return (release_.gangs_preempt_as_one || !group_->topology_key.empty()) &&
         acts_on_failure(options_.preemption) &&
         first.pod->spec->preemption_policy != model::PreemptionPolicy::Never &&
         state_.cluster.has_pod_below(first.priority);
}

// For the members that fitted, or were not tried.
std::string NativeGangTurn::words_for_failure(const Trial& trial) const {
  if (!group_->topology_key.empty()) {
    return fmt::format("pod group is unschedulable: no domain of {} takes {} of its pods",
                       group_->topology_key.view(), std::max<std::int64_t>(minimum_, 1));
  }
  if (release_.gang_trial_stops_early) {
    return fmt::format("minCount ({}) cannot be satisfied: {} scheduled, {} remaining", minimum_,
                       running_ + trial.placed, gang_.waiting.size() - trial.decisions.size());
  }
  if (release_.gang_members_are_tried_together) return "pod group is unschedulable";
  return "0/1 nodes are available: 1 rejected due to timeout after waiting 5m0s at plugin GangScheduling.";
}

void NativeGangTurn::conclude_all(Status status, std::string message) {
  const auto details =
      std::make_shared<const Decision::Details>(Decision::Details{.message = std::move(message)});
  for (const Gang::Member& member : gang_.waiting)
    *member.decision = {.pod = member.pod->pod, .status = status, .details = details};
}

void NativeGangTurn::conclude_unknown(const std::string& reason) {
  conclude_all(Status::unknown,
               fmt::format("gang {}/{} {}", gang_.name.ns.view(), gang_.name.name.view(), reason));
}

}  // namespace stowage::engine
