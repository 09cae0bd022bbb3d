#include "engine/failure/post_filter.h"

#include "engine/failure/messages.h"

namespace stowage::engine {
namespace {

// One failed attempt. It diagnoses the nodes only if something asks.
class FailedAttempt {
 public:
  FailedAttempt(SchedulerState& state, Diagnoses& diagnoses, const Plan& plan, const PodRecord& pod,
                const FilterResult& filtered)
      : state_(state), diagnoses_(diagnoses), plan_(plan), pod_(pod), filtered_(filtered) {}

  // Preemption's words, which are empty if it found a node or `wants_words` is off.
  Plugin::Remark preempt(PostFilter::Request request, PostFilter::Outcome& outcome) {
    if (const std::optional<std::string> reason = why_not_eligible(pod_, filtered_))
      return {"preemption: " + *reason};
    if (plan_.refused_by == nullptr && state_.cluster.has_pod_below(pod_.priority)) {
      diagnosis_ = &diagnoses_.diagnose(plan_, pod_, filtered_, true);
      try {
        Candidates found = find_candidates(state_, plan_, pod_, *diagnosis_, request.all_candidates);
        if (found.removed_by_extenders) return {"preemption: no candidate node for preemption"};
        outcome.candidates = std::move(found.best);
      } catch (const AttemptError& error) {
        return {std::string("preemption: ") + error.what(), true};
      }
      if (!outcome.candidates.empty()) return {};
    }
    outcome.clears_nomination = true;
    if (!request.message_if_none) return {};
    return {"preemption: " + preemption_message(state_.cluster, plan_, filtered_, diagnosis())};
  }

  bool ran_pre_filter_of(const ActivePlugin& plugin) const {
    return plugin.pre_filter &&
           (plan_.refused_by == nullptr || plugin.pre_filter <= plan_.refused_by->plugin->pre_filter);
  }

  std::string body() {
    if (plan_.refused_by == nullptr) return filter_message(state_.cluster, plan_, filtered_, diagnosis());
    return rejection_message(state_.cluster.node_count(), plan_.refused_by->rule->refusal->message);
  }

 private:
  const Diagnosis& diagnosis() {
    if (diagnosis_ == nullptr) diagnosis_ = &diagnoses_.diagnose(plan_, pod_, filtered_, false);
    return *diagnosis_;
  }

  SchedulerState& state_;
  Diagnoses& diagnoses_;
  const Plan& plan_;
  const PodRecord& pod_;
  const FilterResult& filtered_;
  const Diagnosis* diagnosis_ = nullptr;
};

}  // namespace

PostFilter::Outcome PostFilter::run(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                                    Request request) {
  if (!is_shareable(state_, plan, pod, filtered) || !state_.options.extenders.empty()) {
    return work_out(plan, pod, filtered, request);
  }
  Repeat now{state_.cluster.pods_journal().version() + diagnoses_.remote_version(plan), plan.variant,
             pod.priority, pod.pod->spec->preemption_policy, nullptr};
  if (const auto at = repeats_.find(&plan); at != repeats_.end()) {
    const Repeat& last = at->second;
    if (last.version == now.version && last.variant == now.variant && last.priority == now.priority &&
        last.policy == now.policy) {
      return {.details = last.details};
    }
  }
  Outcome outcome = work_out(plan, pod, filtered, request);
  if (outcome.candidates.empty() && outcome.details) {
    now.details = outcome.details;
    repeats_.insert_or_assign(&plan, std::move(now));
  }
  return outcome;
}

PostFilter::Outcome PostFilter::work_out(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                                         Request request) {
  Outcome outcome;
  FailedAttempt attempt(state_, diagnoses_, plan, pod, filtered);
  std::string suffix;
  for (const std::size_t position : plan.profile->post_filters) {
    const ActivePlugin& plugin = plan.profile->plugins[position];
    const Plugin::Remark remark = plugin.info.preempts
                                      ? attempt.preempt(request, outcome)
                                      : plugin.plugin->post_filter(attempt.ran_pre_filter_of(plugin));
    if (remark.is_error || !outcome.candidates.empty()) {
      suffix = remark.text;
      outcome.clears_nomination = false;
      break;
    }
    if (!remark.text.empty()) suffix += (suffix.empty() ? "" : ", ") + remark.text;
  }
  if (outcome.candidates.empty() ? request.message_if_none : request.message) {
    auto details = std::make_shared<Decision::Details>();
    details->message = attempt.body() + (suffix.empty() ? "" : ' ' + suffix);
    outcome.details = std::move(details);
  }
  return outcome;
}

void PostFilter::clear() {
  diagnoses_.clear();
  repeats_.clear();
}

}  // namespace stowage::engine
