#include "engine/cycle/cycle.h"

#include <absl/cleanup/cleanup.h>
#include <cassert>
#include "engine/cluster/counters.h"
#include "engine/cycle/explainer.h"
#include "engine/cycle/reservation.h"
#include "engine/failure/messages.h"

namespace stowage::engine {
namespace {

void conclude(Decision& decision, Status status, std::string message, bool is_error = false) {
  decision.status = status;
  decision.details = std::make_shared<Decision::Details>(
      Decision::Details{.message = std::move(message), .is_error = is_error});
}

std::string missing_plugins_message(const Profile& profile) {
  std::string names;
  for (const std::string& name : profile.missing) names += (names.empty() ? "" : ", ") + name;
  return "profile " + profile.scheduler_name.str() + " enables " +
         (profile.missing.size() == 1 ? "a plugin" : "plugins") + " that stowage does not have: " + names;
}

// Whether the pod can be attempted at all. If not, it writes why into the decision. `plan` is null for a pod
// that no profile takes.
bool may_try(const PodRecord& pod, const Plan* plan, Decision& decision) {
  if (plan == nullptr) {
    conclude(decision, Status::skipped, "no profile is named " + pod.pod->spec->scheduler_name.str());
    return false;
  }
  const Refusal* refusal = plan->refused_by != nullptr ? &*plan->refused_by->rule->refusal : nullptr;
  if (refusal != nullptr && refusal->kind == Refusal::Kind::gated) {
    conclude(decision, Status::gated, refusal->message);
  } else if (refusal != nullptr && refusal->kind == Refusal::Kind::held_back &&
             plan->refused_by->plugin->pre_enqueue) {
    conclude(decision, Status::unschedulable, refusal->message);
  } else if (!plan->profile->missing.empty()) {
    conclude(decision, Status::unknown, missing_plugins_message(*plan->profile));
  } else if (refusal != nullptr && refusal->kind == Refusal::Kind::unknown) {
    conclude(decision, Status::unknown, refusal->message);
  } else {
    return true;
  }
  return false;
}

// Whether PostFilter would do nothing but write the message: there is nobody to evict, no nomination to
// clear, and no other plugin that could act for this pod.
bool is_futile(const Plan& plan, const PodRecord& pod, const Cluster& cluster) {
  const auto may_act = [&](std::size_t position) {
    const PluginInfo& info = plan.profile->plugins[position].info;
    return !info.preempts && (info.only_for_pods_with == 0 || (info.only_for_pods_with & pod.features) != 0);
  };
  return pod.nominated == nullptr && !cluster.has_pod_below(pod.priority) &&
         std::ranges::none_of(plan.profile->post_filters, may_act);
}

}  // namespace

void Cycle::begin_batch() {
  Cluster& cluster = state_.cluster;
  // Classes, counters and cache slots outlive their pods. Drop them all before they outgrow the cluster.
  const std::size_t derived = classes_.all().size() + cluster.counters().size() + state_.cache.slot_count();
  if (derived > 8192 + 4 * cluster.pod_count()) cluster.forget_derived();
  cluster.renumber();
  if (std::exchange(epoch_, cluster.epoch()) != cluster.epoch()) {
    post_filter_.clear();
    classes_.clear();
    state_.cache.clear();
  }
  for (const Profile& profile : state_.profiles.all()) {
    for (const ActivePlugin& active : profile.plugins) active.plugin->before_batch(cluster);
  }
}

void Cycle::attempt(const PodRecord& pod, PodClass* pod_class, const Options& options, Decision& decision) {
  assert(epoch_ == state_.cluster.epoch() && pod.node == nullptr);
  decision.details.reset();
  decision.evaluated_nodes = decision.feasible_nodes = 0;
  if (Explanation* explanation = options.explanation) {
    *explanation = {.only_nodes = std::move(explanation->only_nodes), .requests = pod.requests};
  }
  const ColumnCache::Alone alone(state_.cache);
  try {
    const Plan* plan = pod_class != nullptr ? &classes_.plan_for_attempt(*pod_class, pod) : nullptr;
    if (may_try(pod, plan, decision)) {
      run(options.domain_filter != nullptr ? options.domain_filter->confine(*plan) : *plan, pod, options,
          decision);
    }
  } catch (const AttemptUnknown& gap) {
    decision.evaluated_nodes = decision.feasible_nodes = 0;
    conclude(decision, Status::unknown, gap.what());
  } catch (const AttemptError& error) {
    const auto* late = dynamic_cast<const PreBindError*>(&error);
    if (late != nullptr && options.preemption != Preemption::nominate)
      store_objects(state_.cluster, late->kept);
    conclude(decision, Status::unschedulable, error.what(), true);
    if (acts_on_failure(options.preemption)) state_.cluster.nominate(pod.id, {});
  }
  state_.cache.trim();
}

Status Cycle::screen(const PodRecord& pod, PodClass* pod_class) {
  Decision decision;
  try {
    may_try(pod, pod_class != nullptr ? &classes_.plan(*pod_class, pod) : nullptr, decision);
  } catch (const AttemptError&) {
    return Status::untried;  // The attempt will report it.
  }
  return decision.status;
}

void Cycle::run(const Plan& plan, const PodRecord& pod, const Options& options, Decision& decision) {
  if (state_.cluster.node_count() == 0) {
    conclude(decision, Status::unschedulable, "no nodes available to schedule pods");
    if (acts_on_failure(options.preemption)) state_.cluster.nominate(pod.id, {});
    return;
  }
  FilterResult filtered;
  if (plan.refused_by == nullptr) {
    search_.run(plan, pod, filtered);
  } else {
    filtered.is_whole = false;
    filtered.nominated_node_is_hopeless = true;
  }
  decision.feasible_nodes = static_cast<std::uint32_t>(filtered.feasible_count);
  decision.evaluated_nodes = static_cast<std::uint32_t>(filtered.feasible_count + filtered.failed_count);
  if (options.explanation != nullptr) explain_filters(state_, plan, pod, filtered, *options.explanation);
  if (filtered.feasible_count == 0) {
    decision.status = Status::unschedulable;
    if (!options.post_filter || options.preemption == Preemption::skip) return;
    if (!options.message && is_futile(plan, pod, state_.cluster)) return;
    if (options.domain_filter != nullptr && !options.message)
      options.domain_filter->forget_outsiders(filtered);
    fail(plan, pod, filtered, options, decision);
    return;
  }
  const NodeIndex node = choose(plan, pod, filtered, options.explanation);
  state_.cluster.node(node).prefetch_to_bind();  // So that its cache misses overlap.
  if (admit(plan, pod, node, options, decision)) {
    bind(pod, node, decision);
  } else {
    state_.cluster.nominate(pod.id, {});
  }
}

NodeIndex Cycle::choose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                        Explanation* explanation) {
  if (filtered.feasible_count == 1) return filtered.feasible->first();
  for (PreparedRule* prepared : plan.other_scorers) {
    if (prepared->has_prepared_scores) continue;
    prepared->scorer().prepare_scores(state_.cluster);
    prepared->has_prepared_scores = true;
  }
  if (filtered.ranks && !filtered.ranks->has_invalid_score() && !filtered.from_extender &&
      explanation == nullptr &&
      (state_.options.extenders.empty() || !is_prioritised(state_.options, *pod.pod))) {
    return selection_.choose(plan, pod, filtered);
  }
  const ScoreSheet sheet(state_, plan, pod, filtered);
  if (explanation != nullptr) explain_scores(state_.cluster, sheet, *explanation);
  return sheet.best(state_.options, *pod.pod);
}

void Cycle::fail(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, const Options& options,
                 Decision& decision) {
  const PostFilter::Request request{
      .message = options.message && options.preemption != Preemption::evict,
      .message_if_none = options.message,
      .all_candidates = options.explanation != nullptr && options.explanation->only_nodes.empty()};
  PostFilter::Outcome outcome = post_filter_.run(plan, pod, filtered, request);
  decision.details = std::move(outcome.details);
  if (options.explanation != nullptr)
    explain_preemption(state_.cluster, outcome.candidates, *options.explanation);
  const bool may_change = acts_on_failure(options.preemption);
  if (!outcome.candidates.empty()) {
    preempt(plan, pod, outcome.candidates[0], options, decision);
  } else if (outcome.clears_nomination && pod.nominated != nullptr && may_change) {
    state_.cluster.nominate(pod.id, {});
  }
  if (outcome.changes.empty() || !may_change || decision.has_node()) return;
  auto details =
      std::make_shared<Decision::Details>(decision.details ? *decision.details : Decision::Details{});
  // A live cluster holds the old versions until its API server has taken the new ones.
  details->changed_by_post_filter = options.preemption == Preemption::nominate
                                        ? pair_with_stored(state_.cluster, std::move(outcome.changes))
                                        : store_objects(state_.cluster, std::move(outcome.changes));
  decision.details = std::move(details);
}

void Cycle::preempt(const Plan& plan, const PodRecord& pod, const Candidate& chosen, const Options& options,
                    Decision& decision) {
  Cluster& cluster = state_.cluster;
  auto details = std::make_shared<Decision::Details>();
  if (decision.details)
    std::tie(details->message, details->cause) = std::tie(decision.details->message, decision.details->cause);
  details->nominated_node = cluster.node(chosen.node).name;
  for (const PodRecord* victim : chosen.victims) details->victims.push_back(victim->pod);

  if (options.preemption == Preemption::evict) {
    if (!evict_and_admit(plan, pod, chosen, options, decision)) {
      cluster.nominate(pod.id, {});
      return;
    }
    if (decision.details) {
      details->message = decision.details->message;
      details->reserved = decision.details->reserved;
    }
    bind(pod, chosen.node, decision);
  } else if (options.preemption == Preemption::nominate) {
    cluster.nominate(pod.id, details->nominated_node);
  }
  if (acts_on_failure(options.preemption)) drop_lower_nominations(cluster, chosen.node, pod);
  decision.details = std::move(details);
}

// Reserve sees the node without the victims. If it then fails, they come back, so nobody is evicted in vain.
bool Cycle::evict_and_admit(const Plan& plan, const PodRecord& pod, const Candidate& chosen,
                            const Options& options, Decision& decision) {
  Cluster& cluster = state_.cluster;
  const Cluster::Savepoint before = cluster.savepoint();
  absl::Cleanup bring_back = [&] { cluster.rollback(before); };
  evict(cluster, chosen.victims);
  for (Plugin* plugin : plan.to_catch_up) plugin->run_before_attempt(cluster);
  if (!admit(plan, pod, chosen.node, options, decision)) return false;
  std::move(bring_back).Cancel();
  cluster.release(before);
  return true;
}

bool Cycle::admit(const Plan& plan, const PodRecord& pod, NodeIndex node, const Options& options,
                  Decision& decision) {
  Cluster& cluster = state_.cluster;
  decision.status = Status::placed;
  if (!plan.reservers.empty() && options.reserves) reserve_and_permit(cluster, plan, pod, node, decision);
  return decision.has_node();
}

// Copying a long name counts a reference beside its text, which is fetched while the pod is bound.
void Cycle::bind(const PodRecord& pod, NodeIndex node, Decision& decision) {
  const Symbol& name = state_.cluster.node(node).name;
  name.prefetch_text();
  state_.cluster.bind(pod.id, node);
  decision.node = name;
}

const Plan* Cycle::plan_if_triable(const PodRecord& pod, PodClass* pod_class) {
  assert(epoch_ == state_.cluster.epoch());
  try {
    const Plan* plan = pod_class != nullptr ? &classes_.plan(*pod_class, pod) : nullptr;
    Decision unheard;
    return may_try(pod, plan, unheard) && plan->refused_by == nullptr ? plan : nullptr;
  } catch (const AttemptError&) {
    return nullptr;
  }
}

NodeIndex Cycle::best_node(const Plan& plan, const PodRecord& pod) {
  const ColumnCache::Alone alone(state_.cache);
  const absl::Cleanup trim = [this] { state_.cache.trim(); };
  const FilterResult filtered = search_.run_everywhere(plan, pod);
  return filtered.feasible_count == 0 ? kNoNode : choose(plan, pod, filtered, nullptr);
}

FeasibleNodes Cycle::feasible_nodes(const PodRecord& pod, PodClass* pod_class) {
  FeasibleNodes fit;
  Decision refusal{.pod = pod.pod};
  try {
    const Plan* plan = pod_class != nullptr ? &classes_.plan(*pod_class, pod) : nullptr;
    if (may_try(pod, plan, refusal) && plan->refused_by == nullptr && state_.cluster.node_count() > 0) {
      search_.run_everywhere(*plan, pod).feasible->for_each([&](NodeIndex node) {
        fit.nodes.push_back(state_.cluster.node(node).name);
      });
    }
  } catch (const AttemptUnknown& gap) {
    conclude(refusal, Status::unknown, gap.what());
  } catch (const AttemptError& error) {
    conclude(refusal, Status::unschedulable, error.what(), true);
  }
  state_.cache.trim();
  if (refusal.status != Status::untried) fit.refusal = std::move(refusal);
  return fit;
}

}  // namespace stowage::engine
