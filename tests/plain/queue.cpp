#include "tests/plain/queue.h"

#include <algorithm>

#include "model/policy.h"
#include "model/workload.h"
#include "tests/plain/devices.h"

namespace stowage::plain {
namespace {

using engine::Preemption;
using engine::Status;
using Names = std::vector<ObjectName>;

struct Domains {
  std::vector<Domain> list;
  bool settled = false;
};

// A batch under way. A trial is a copy.
struct Batch {
  const Pod& pod(const ObjectName& name) const { return *world.pods.at(name).pod; }

  void evict(const PodRef& victim, const PodRef& preemptor) {
    const PodRef stored = world.as_stored(world.pods.at({victim->ns, victim->name}));
    for (const ObjectName& name : budgets_of(world, *stored)) {
      auto budget = std::make_shared<model::PodDisruptionBudget>(
          *world.objects.find<model::PodDisruptionBudget>(name.ns, name.name));
      budget->disruptions_allowed = std::max(0, budget->disruptions_allowed - 1);
      world.put(budget);
    }
    const ObjectName name{victim->ns, victim->name};
    world.remove(Kind::Pod, name);
    if (results.contains(name)) results[name].evicted_by = preemptor;
  }

  void make_room(PodState& state, Finding& finding, Preemption preemption) {
    for (auto& [name, other] : world.pods) {
      if (other.nominated_node == finding.preemption_node && other.pod->priority() < state.pod->priority()) {
        other.nominated_node = {};
      }
    }
    state.nominated_node = finding.preemption_node;
    if (preemption == Preemption::nominate) return;
    for (const PodRef& victim : finding.victims) evict(victim, state.pod);
    finding.node = finding.preemption_node;
  }

  // Devices are chosen once the victims' are free. If that fails, nobody is evicted.
  void check_devices_after_eviction(const PodState& state, Finding& finding) const {
    if (state.pod->spec->resource_claims.empty()) return;
    model::ObjectStore objects = world.objects;
    for (const PodRef& victim : finding.victims) release_claims(*victim, objects);
    std::string message = "0/1 nodes are available: 1 cannot allocate all claims.";
    try {
      if (reserve_claims(*state.pod, *world.nodes.at(finding.preemption_node), objects)) return;
    } catch (const FilterError& error) {
      message = error.message;
    }
    finding = {.cursor = finding.cursor,
               .failures = finding.failures,
               .message = message,
               .loses_nomination = true,
               .deallocated = finding.deallocated};
  }

  bool attempt(const ObjectName& name, Preemption preemption, const Domain& domain = {}) {
    PodState& state = world.pods.at(name);
    Finding& finding = results[name].finding;
    finding = Attempt(world, *profile_for(*configuration, *state.pod), state, domain).run();
    world.cursor = finding.cursor;
    if (preemption == Preemption::evict && !finding.victims.empty())
      check_devices_after_eviction(state, finding);
    if (preemption != Preemption::report) {
      if (finding.loses_nomination) state.nominated_node = {};
      if (!finding.victims.empty()) make_room(state, finding, preemption);
    }
    results[name].status = finding.node.empty() ? Status::unschedulable : Status::placed;
    if (finding.node.empty()) {
      if (finding.deallocated && preemption == Preemption::evict) {
        world.put(finding.deallocated);
        has_deallocated = true;
      }
      return false;
    }
    reserve_claims(*state.pod, *world.nodes.at(finding.node), world.objects);
    for (const ObjectRef& object : finding.reserved) world.put(object);
    world.bind(name, finding.node);
    return true;
  }

  // The members that hold a place in the gang already.
  std::vector<const PodState*> counted_members(const GangName& gang) const {
    std::vector<const PodState*> members;
    for (const auto& [name, other] : world.pods) {
      const bool succeeded = other.pod->status.phase == model::PodPhase::Succeeded;
      const bool runs = other.is_running() && !other.pod->terminating && world.nodes.contains(other.node);
      if ((runs || (succeeded && gang.declarer == Kind::VolcanoPodGroup)) &&
          plain::gang_of(*other.pod) == gang) {
        members.push_back(&other);
      }
    }
    return members;
  }

  const model::PodGroup* group_of(const GangName& gang) const {
    if (gang.declarer == Kind::Pod) return nullptr;
    return static_cast<const model::PodGroup*>(
        world.objects.find(gang.declarer, gang.name.ns, gang.name.name));
  }

  // How many more members the gang needs, if `joining` is counted in. Nothing if its PodGroup is missing.
  std::optional<std::int64_t> members_needed(const GangName& gang, const Pod& member,
                                             const Pod* joining = nullptr) const {
    std::vector<const Pod*> members;
    for (const PodState* other : counted_members(gang)) members.push_back(other->pod.get());
    if (joining != nullptr) members.push_back(joining);
    const model::PodGroup* group = group_of(gang);
    if (group == nullptr) {
      const Symbol* count =
          gang.declarer == Kind::Pod
              ? model::find(member.annotations, "kueue.x-k8s.io/pod-group-total-count")
              : model::find(member.labels, "pod-group.scheduling.sigs.k8s.io/min-available");
      if (count == nullptr) return std::nullopt;
      return std::max<std::int64_t>(std::stoi(count->str()) - std::ssize(members), 0);
    }
    std::int64_t for_roles = 0;
    for (const model::PodGroup::Role& role : group->roles) {
      const std::int64_t present = std::ranges::count_if(members, [&](const Pod* other) {
        const Symbol* task = model::find(other->annotations, "volcano.sh/task-spec");
        return task != nullptr && *task == role.name;
      });
      for_roles += std::max<std::int64_t>(role.min_member - present, 0);
    }
    return std::max(group->min_member - std::ssize(members), for_roles);
  }

  // The first member of a gang that needs none still settles its domain.
  bool is_needed(const GangName& gang, const Pod& member) const {
    const std::optional<std::int64_t> needed = members_needed(gang, member);
    return needed == 0 || members_needed(gang, member, &member) < needed;
  }

  // The domains where members run or, if there are none, all.
  Domains domains_for(const GangName& gang, const Pod& member) const {
    const Symbol* key = model::find(member.annotations, "kueue.x-k8s.io/podset-required-topology");
    if (key == nullptr) return {{std::nullopt}, true};
    std::set<Symbol> all;
    std::set<Symbol> occupied;
    for (const auto& [name, node] : world.nodes) {
      const Symbol* value = model::find(node->labels, *key);
      if (value == nullptr) continue;
      all.insert(*value);
      for (const PodState* other : counted_members(gang)) {
        if (other->is_running() && other->node == name) occupied.insert(*value);
      }
    }
    Domains domains{.settled = !occupied.empty()};
    for (const Symbol& value : occupied.empty() ? all : occupied)
      domains.list.emplace_back(model::Label{*key, value});
    return domains;
  }

  int room_for_copies(const ObjectName& original, const Domain& domain) const {
    World trial = world;
    for (int count = 0;; ++count) {
      const ObjectName name{original.ns, Symbol("copy-" + std::to_string(count))};
      PodState& copy = trial.pods[name] = world.pods.at(original);
      copy.node = {};
      if (!copy.pod->spec->resource_claims.empty()) {  // A pod's own claims are named after it.
        const auto renamed = std::make_shared<Pod>(*copy.pod);
        renamed->name = name.name;
        renamed->uid = {};
        copy.pod = renamed;
      }
      const Finding finding = Attempt(trial, *profile_for(*configuration, *copy.pod), copy, domain).run();
      if (finding.node.empty()) return count;
      trial.cursor = finding.cursor;
      reserve_claims(*copy.pod, *trial.nodes.at(finding.node), trial.objects);
      trial.bind(name, finding.node);
    }
  }

  // Places members until the gang has its minimum, or places none.
  bool place_together(const GangName& gang, const Names& members, const Domains& domains,
                      Preemption preemption) {
    std::optional<Batch> best;
    int least_room = 0;
    for (const Domain& domain : domains.list) {
      Batch trial = *this;
      bool is_complete = false;
      for (const ObjectName& member : members) {
        if (is_complete || !trial.is_needed(gang, pod(member)) || !trial.attempt(member, preemption, domain))
          continue;
        is_complete = trial.members_needed(gang, pod(member)) <= 0;
      }
      if (!is_complete) continue;
      const int room = domains.list.size() > 1 ? trial.room_for_copies(members.front(), domain) : 0;
      if (best && room >= least_room) continue;
      best = trial;
      least_room = room;
    }
    if (best) *this = *best;
    return best.has_value();
  }

  // Gives the gang its minimum and its domain, if it lacks one of them.
  bool complete(const GangName& gang, const Pod& member, const Names& queue) {
    const std::optional<std::int64_t> needed = members_needed(gang, member);
    const Domains domains = domains_for(gang, member);
    if (needed && *needed <= 0 && domains.settled) return true;
    Names members;
    for (const ObjectName& name : queue) {
      if (results[name].status != Status::placed && plain::gang_of(pod(name)) == gang)
        members.push_back(name);
    }
    std::stable_sort(members.begin(), members.end(), [&](const ObjectName& a, const ObjectName& b) {
      return pod(a).priority() > pod(b).priority();
    });
    if (!needed) return false;
    // A domain where nobody need be evicted comes first.
    return (domains.list.size() > 1 && place_together(gang, members, domains, Preemption::report)) ||
           place_together(gang, members, domains, Preemption::evict);
  }

  void pass(const Names& queue, Preemption preemption) {
    std::vector<GangName> failed;
    for (const ObjectName& name : queue) {
      if (results[name].status == Status::placed) continue;
      const PodRef next = world.pods.at(name).pod;
      const std::optional<GangName> gang = plain::gang_of(*next);
      if (!gang) {
        attempt(name, preemption);
      } else if (std::ranges::count(failed, *gang) > 0 || !complete(*gang, *next, queue)) {
        failed.push_back(*gang);
      } else if (results[name].status != Status::placed) {
        attempt(name, preemption, domains_for(*gang, *next).list.front());
      }
    }
  }

  World world;
  const model::Configuration* configuration;
  Results results;
  bool has_deallocated = false;  // In this pass. It counts as progress.
};

}  // namespace

std::optional<GangName> gang_of(const Pod& pod) {
  if (const Symbol* name = model::find(pod.labels, "scheduling.x-k8s.io/pod-group")) {
    return GangName{Kind::PodGroup, {pod.ns, *name}};
  }
  if (const Symbol* name = model::find(pod.annotations, "scheduling.k8s.io/group-name")) {
    return GangName{Kind::VolcanoPodGroup, {pod.ns, *name}};
  }
  if (const Symbol* name = model::find(pod.labels, "pod-group.scheduling.sigs.k8s.io/name")) {
    return GangName{Kind::OlderPodGroup, {pod.ns, *name}};
  }
  if (const Symbol* name = model::find(pod.annotations, "pod-group-name")) {
    return GangName{Kind::KaiPodGroup, {pod.ns, *name}};
  }
  if (const Symbol* name = model::find(pod.labels, "kueue.x-k8s.io/pod-group-name")) {
    return GangName{Kind::Pod, {pod.ns, *name}};
  }
  return std::nullopt;
}

const model::Profile* profile_for(const model::Configuration& configuration, const Pod& pod) {
  for (const model::Profile& profile : configuration.profiles) {
    if (profile.scheduler_name == pod.spec->scheduler_name) return &profile;
  }
  return nullptr;
}

Results place(World& world, const model::Configuration& configuration, Names pods,
              const engine::PlaceOptions& options) {
  const auto rank = [&](const ObjectName& name) {
    const PodState& state = world.pods.at(name);
    return std::tuple(-std::int64_t{state.pod->priority()}, state.pod->created, state.arrival);
  };
  if (options.sort) {
    std::sort(pods.begin(), pods.end(),
              [&](const ObjectName& a, const ObjectName& b) { return rank(a) < rank(b); });
  }
  Batch batch{world, &configuration};
  for (const ObjectName& name : pods) {
    const Pod& pod = batch.pod(name);
    batch.results[name].in_gang = plain::gang_of(pod).has_value();
    batch.results[name].status = profile_for(configuration, pod) == nullptr ? Status::skipped
                                 : pod.spec->scheduling_gates.empty()       ? Status::unschedulable
                                                                            : Status::gated;
  }
  const auto drop_decided = [&] {
    return std::erase_if(
        pods, [&](const ObjectName& name) { return batch.results[name].status != Status::unschedulable; });
  };
  drop_decided();
  do {
    batch.pass(pods, options.preemption);
  } while (drop_decided() + std::exchange(batch.has_deallocated, false) > 0 && options.retry);
  world = batch.world;
  return batch.results;
}

}  // namespace stowage::plain
