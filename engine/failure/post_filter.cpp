#include "engine/failure/post_filter.h"

#include "engine/failure/messages.h"
#include "model/workload.h"

namespace stowage::engine {
namespace {

void check_victims_go_singly(const Cluster& cluster, const Candidate& chosen) {
  if (!cluster.kubernetes().gangs_preempt_as_one) return;
  for (const PodRecord* victim : chosen.victims) {
    const model::Pod& pod = *victim->pod;
    const auto* group = static_cast<const model::PodGroup*>(
        cluster.objects().find(model::Kind::NativePodGroup, pod.ns, pod.spec->pod_group));
    if (group != nullptr && group->is_evicted_whole) {
      throw AttemptUnknown("the pod would preempt a member of PodGroup " + group->full_name() +
                           ", which is evicted as a whole; stowage does not model that");
    }
  }
}

// One failed attempt, shown to the PostFilter plugins in turn. It diagnoses the nodes only if something asks.
class DiagnosedAttempt final : public FailedAttempt {
 public:
  DiagnosedAttempt(SchedulerState& state, Diagnoses& diagnoses, RejectionCounter& counter, const Plan& plan,
                   const PodRecord& pod, const FilterResult& filtered)
      : state_(state),
        diagnoses_(diagnoses),
        counter_(counter),
        plan_(plan),
        pod_(pod),
        filtered_(filtered) {}

  PostFilterResult ask(const ActivePlugin& plugin) {
    asked_ = &plugin;
    return plugin.plugin->post_filter(*this);
  }

  // Preemption's words, which are empty if no message is wanted.
  PostFilterResult preempt(PostFilter::Request request, PostFilter::Outcome& outcome) {
    if (const std::optional<std::string> reason = why_not_eligible(pod_, filtered_))
      return {"preemption: " + *reason};
    if (plan_.refused_by == nullptr && state_.cluster.has_pod_below(pod_.priority)) {
      if (!search_by_bounds(request, outcome)) {
        diagnosis_ = &diagnoses_.diagnose(plan_, pod_, filtered_, true);
        try {
          Candidates found = find_candidates(state_, plan_, pod_, *diagnosis_, request.all_candidates);
          if (found.removed_by_extenders) return {"preemption: no candidate node for preemption"};
          outcome.candidates = std::move(found.best);
        } catch (const AttemptUnknown&) {
          throw;
        } catch (const AttemptError& error) {
          return {std::string("preemption: ") + error.what(), true};
        }
      }
      if (!outcome.candidates.empty()) {
        check_victims_go_singly(state_.cluster, outcome.candidates[0]);
        return {request.message ? words_on(outcome.candidates[0]) : ""};
      }
    }
    outcome.clears_nomination = true;
    if (!request.message_if_none) return {};
    if (diagnosis_ != nullptr && diagnosis_->has_trials)
      return {"preemption: " + preemption_message(state_.cluster, plan_, *diagnosis_)};
    return {"preemption: " + preemption_message(state_.cluster, plan_, filtered_, rejections())};
  }

  std::string body() {
    if (plan_.refused_by == nullptr) return filter_message(state_.cluster, plan_, filtered_, rejections());
    return rejection_message(state_.cluster.node_count(), plan_.refused_by->rule->refusal->message);
  }

  std::string cause() {
    if (plan_.refused_by != nullptr) return plan_.refused_by->rule->refusal->message;
    return deciding_reasons(state_.cluster, plan_, filtered_, rejections());
  }

 private:
  const PodRecord& pod() const override { return pod_; }
  const Cluster& cluster() const override { return state_.cluster; }
  bool pre_filter_ran() const override {
    return asked_->pre_filter &&
           (plan_.refused_by == nullptr || asked_->pre_filter <= plan_.refused_by->plugin->pre_filter);
  }
  const Rule* rule() const override {
    for (const PreparedRule* prepared : plan_.rules) {
      if (prepared->plugin == asked_) return prepared->rule.get();
    }
    return nullptr;
  }
  void for_each_rejected_node(const std::function<void(NodeIndex, Verdict)>& visit) override {
    if (plan_.refused_by != nullptr) return;
    const Diagnosis& all = diagnosis();
    for (std::size_t i = 0; i < all.nodes.size(); ++i) {
      const Failure& failure = all.failures[i];
      if (failure.failed() && plan_.filters[failure.filter]->plugin == asked_)
        visit(all.nodes[i], failure.verdict());
    }
  }

  std::string words_on(const Candidate& chosen) const {
    if (!state_.cluster.kubernetes().says_where_preemption_fits) return "";
    return "preemption: found a potential placement for pod on node " +
           state_.cluster.node(chosen.node).name.str() + ", preempting " +
           std::to_string(chosen.victims.size()) + " victims";
  }

  // False if the request needs every node's trial after all.
  bool search_by_bounds(PostFilter::Request request, PostFilter::Outcome& outcome) {
    using Outcome = BoundedSearchResult::Outcome;
    if (request.all_candidates) return false;
    BoundedSearchResult result = diagnoses_.try_bounds(plan_, pod_, filtered_);
    if (result.outcome == Outcome::found) outcome.candidates.push_back(std::move(result.cheapest));
    // A trial that ends in an error lets a nominee keep its nomination, and the bounds do not show one.
    const bool needs_trials = request.message_if_none || pod_.nominated != nullptr;
    return result.outcome == Outcome::found || (result.outcome == Outcome::no_candidate && !needs_trials);
  }

  const Diagnosis& diagnosis() {
    if (diagnosis_ == nullptr) diagnosis_ = &diagnoses_.diagnose(plan_, pod_, filtered_, false);
    return *diagnosis_;
  }

  const Rejections& rejections() {
    if (!rejections_) {
      rejections_ = counter_.can_count(plan_, pod_, filtered_) ? counter_.count(plan_, pod_, filtered_)
                                                               : rejections_in(diagnosis());
    }
    return *rejections_;
  }

  SchedulerState& state_;
  Diagnoses& diagnoses_;
  RejectionCounter& counter_;
  const Plan& plan_;
  const PodRecord& pod_;
  const FilterResult& filtered_;
  const ActivePlugin* asked_ = nullptr;
  const Diagnosis* diagnosis_ = nullptr;
  std::optional<Rejections> rejections_;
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
        last.policy == now.policy && (last.details || !request.message_if_none)) {
      return {.details = last.details};
    }
  }
  Outcome outcome = work_out(plan, pod, filtered, request);
  if (outcome.candidates.empty() && outcome.changes.empty() && !outcome.is_error) {
    now.details = outcome.details;
    repeats_.insert_or_assign(&plan, std::move(now));
  }
  return outcome;
}

PostFilter::Outcome PostFilter::work_out(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                                         Request request) {
  Outcome outcome{.clears_nomination =
                      plan.profile->post_filters.empty() &&
                      state_.cluster.kubernetes().failure_without_post_filter_clears_nomination};
  DiagnosedAttempt attempt(state_, diagnoses_, rejections_, plan, pod, filtered);
  std::string suffix;
  for (const std::size_t position : plan.profile->post_filters) {
    const ActivePlugin& plugin = plan.profile->plugins[position];
    PostFilterResult result = plugin.info.preempts ? attempt.preempt(request, outcome) : attempt.ask(plugin);
    for (ObjectRef& object : result.changes) outcome.changes.push_back(std::move(object));
    if (result.is_error || !outcome.candidates.empty()) {
      suffix = result.text;
      outcome.clears_nomination = false;
      outcome.is_error = result.is_error;
      break;
    }
    if (!result.text.empty()) suffix += (suffix.empty() ? "" : ", ") + result.text;
  }
  if (outcome.candidates.empty() ? request.message_if_none : request.message) {
    auto details = std::make_shared<Decision::Details>();
    details->message = attempt.body() + (suffix.empty() ? "" : ' ' + suffix);
    details->cause = attempt.cause();
    outcome.details = std::move(details);
  }
  return outcome;
}

void PostFilter::clear() {
  diagnoses_.clear();
  rejections_.clear();
  repeats_.clear();
}

}  // namespace stowage::engine
