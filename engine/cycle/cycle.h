#pragma once

#include "engine/cache/classes.h"
#include "engine/cycle/gang_domain_filter.h"
#include "engine/failure/post_filter.h"
#include "engine/search/selection.h"

namespace stowage::engine {

// One attempt at one pod, from its plan to the change in the cluster: upstream's scheduling cycle.
class Cycle {
 public:
  struct Options {
    Preemption preemption = Preemption::evict;
    bool message = true;
    Explanation* explanation = nullptr;
    // These three are for gangs.
    GangDomainFilter* domain_filter = nullptr;
    bool post_filter = true;  // Off, a pod that fits nowhere gets neither preemption nor a message.
    bool reserves = true;     // Off, the reserve and permit plugins never hear of the pod.
  };

  explicit Cycle(SchedulerState& state)
      : state_(state),
        classes_(state.cluster, state.profiles, state.cache, state.workers()),
        search_(state),
        selection_(state),
        post_filter_(state) {}

  // Call before classifying a batch. Classes then last until the next call.
  void begin_batch();
  Classes& classes() { return classes_; }

  // Sets all of the decision but its pod. A null class is that of a pod which no profile takes.
  void attempt(const PodRecord& pod, PodClass* pod_class, const Options& options, Decision& decision);
  // Gated, skipped or unknown if that is how an attempt would end, and otherwise untried.
  Status screen(const PodRecord& pod, PodClass* pod_class);
  FeasibleNodes feasible_nodes(const PodRecord& pod, PodClass* pod_class);
  // These two are for Probe. The first gives null if the pod cannot be tried, and the second may throw
  // AttemptError.
  const Plan* plan_if_triable(const PodRecord& pod, PodClass* pod_class);
  NodeIndex best_node(const Plan& plan, const PodRecord& pod);

 private:
  void run(const Plan& plan, const PodRecord& pod, const Options& options, Decision& decision);
  NodeIndex choose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                   Explanation* explanation);
  void fail(const Plan& plan, const PodRecord& pod, const FilterResult& filtered, const Options& options,
            Decision& decision);
  void preempt(const Plan& plan, const PodRecord& pod, const Candidate& chosen, const Options& options,
               Decision& decision);
  bool evict_and_admit(const Plan& plan, const PodRecord& pod, const Candidate& chosen,
                       const Options& options, Decision& decision);
  // Runs the reserve and permit plugins. If they agree, the caller calls bind().
  bool admit(const Plan& plan, const PodRecord& pod, NodeIndex node, const Options& options,
             Decision& decision);
  void bind(const PodRecord& pod, NodeIndex node, Decision& decision);

  SchedulerState& state_;
  Classes classes_;
  Search search_;
  Selection selection_;
  PostFilter post_filter_;
  std::uint64_t epoch_ = 0;
};

}  // namespace stowage::engine
