#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/framework/explanation.h"
#include "engine/framework/extender.h"
#include "parallel/workers.h"

namespace stowage::engine {

struct SchedulerOptions {
  std::shared_ptr<const parallel::Workers> workers;  // Null: the caller's TBB arena.
  bool use_cache = true;
  std::size_t cache_bytes = std::size_t{256} << 20;
  std::optional<std::uint64_t> seed;  // Breaks ties at random, repeatably.
  bool samples_by_default = false;    // As kube-scheduler does where `percentageOfNodesToScore` is unset.
  std::vector<Symbol> adopted;        // Scheduler names whose pods go to the first profile.
  std::vector<std::shared_ptr<const Extender>> extenders;  // In running order.
  std::function<void(const std::string&)> warn;  // Told of each extender's error that is passed over.
};

enum class Preemption : std::uint8_t {
  evict,     // The victims leave the cluster at once, and the pod takes the node.
  nominate,  // As in a live cluster: the pod stays unschedulable but is nominated; the victims stay.
  report,    // Nothing changes. The decision says what preemption would do.
  skip,      // Nothing changes, and a single pod that fits nowhere gets neither PostFilter nor a message.
};

// Whether a failed attempt may change nominations and objects.
constexpr bool acts_on_failure(Preemption mode) {
  return mode == Preemption::evict || mode == Preemption::nominate;
}

struct PlaceOptions {
  Preemption preemption = Preemption::evict;
  bool retry = true;     // Pass over the pods that failed again, until a pass places none.
  bool messages = true;  // Off, a failure gets no message, which saves a pass over the nodes.
  bool sort = true;      // Off, the pods are tried in the order given.
  // Called now and then with the number of attempts made. Returning false stops the batch.
  std::function<bool(std::size_t attempts)> proceed;
  // Receives the last attempt of the pod `explained`.
  Explanation* explanation = nullptr;
  PodId explained{};
  // Asked before each attempt of any other pod, for what is to receive it. It returns null for most.
  std::function<Explanation*(const PodRecord& pod)> explain_others;

  Explanation* explanation_for(const PodRecord& pod) const {
    if (explanation != nullptr && pod.id == explained) return explanation;
    return explain_others ? explain_others(pod) : nullptr;
  }
};

}  // namespace stowage::engine
