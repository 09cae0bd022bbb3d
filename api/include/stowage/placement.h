#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "stowage/export.h"

namespace stowage {

// Ways to watch a long call and to end it early.
struct Control {
  std::stop_token stop = {};
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
  // Called now and then on the caller's thread. Retries can take `attempts` past `pods`.
  std::function<void(std::size_t attempts, std::size_t pods)> progress = {};
};

enum class Preemption {
  evict,     // The victims leave the cluster at once, and the pod takes the node.
  nominate,  // As in a live cluster: the victims stay, and the pod waits with its room held.
  report,    // Nobody is evicted or nominated. The row says what preemption would do.
};

struct PlaceOptions {
  Preemption preemption = Preemption::evict;
  bool retry = true;         // Try the pods that failed again, until a pass places none.
  bool messages = true;      // Off, an unschedulable pod gets no message, which is quicker.
  std::string explain = {};  // A pod whose last attempt to keep, for Placements::explanation().
  Control control = {};
  // More pods, each as namespace/name with the only nodes to report on, for Placements::explanations().
  std::map<std::string, std::vector<std::string>> explain_on = {};
};

enum class Status {
  placed,
  held,  // It has its node and its room, but a permit plugin holds it.
  unschedulable,
  gated,
  rejected,  // The API server would refuse it, so it is not in the cluster.
  skipped,   // No profile has its scheduler name.
  unknown,   // The answer depends on something that stowage does not model.
  untried,   // The call was stopped first.
};
STOWAGE_EXPORT std::string_view to_string(Status status);

struct PodName {
  std::string_view ns;
  std::string_view name;
  std::string_view uid;

  std::string str() const { return std::string(ns) + '/' + std::string(name); }
};

// What became of one pod. Its views last as long as the Placements that it came from.
struct Placement {
  // A claim in the pod's namespace that the placement took a volume for.
  struct Reservation {
    std::string_view claim;
    std::string_view volume;  // Empty if one is to be provisioned for the node.
  };

  // A device that one of the pod's resource claims holds.
  struct Device {
    std::string_view claim;  // Its name in the pod's `spec.resourceClaims`, or "<extended-resources>".
    std::string_view request;
    std::string_view driver;
    std::string_view pool;
    std::string_view device;
  };

  PodName pod;
  Status status = Status::untried;
  std::string_view node;
  std::string_view message;
  bool is_error = false;  // A plugin or an extender failed: kube-scheduler's reason SchedulerError.
  std::uint32_t evaluated_nodes = 0;
  std::uint32_t feasible_nodes = 0;
  std::vector<PodName> victims;
  std::string_view nominated_node;    // Where preemption made room, or would.
  std::optional<PodName> evicted_by;  // A later pod of the same call.
  std::vector<Reservation> reservations;
  bool applied = false;            // It came from an input whose role is `apply`.
  std::string_view workload_kind;  // Both are empty for a pod without a controller.
  std::string_view workload_name;
  std::string_view gang;  // The name of its pod group, if it is in one.
  std::vector<Device> devices;
  // Of an unschedulable pod with a message: what keeps it off the nodes that pass the most filters.
  std::string_view cause;
};

enum class WorkloadStatus {
  unchanged,  // No pod had to be made or deleted.
  complete,
  stuck,    // It never gets all its wanted pods onto nodes, or a drain never gets one of them off.
  unknown,  // The answer depends on something that stowage does not model.
};
STOWAGE_EXPORT std::string_view to_string(WorkloadStatus status);

// What became of one workload.
struct WorkloadResult {
  std::string ns = {};
  std::string kind = {};
  std::string name = {};
  WorkloadStatus status = WorkloadStatus::complete;
  std::int64_t wanted = 0;
  std::int64_t placed = 0;   // Of the wanted pods. Those that a rollout has yet to replace do not count.
  std::string message = {};  // What it waits for, or why it is unknown.
  std::string cause = {};    // The end of `message`, if that repeats the message of one of its pods.

  std::string str() const { return ns + '/' + kind + '/' + name; }
};

// One attempt in full, as the cluster stood just before its outcome took effect.
class Explanation {
 public:
  struct Failure {
    std::string plugin;  // Or an extender's URL.
    std::vector<std::string> reasons;
    bool unresolvable = false;  // Evicting pods cannot help.
  };
  struct Score {
    std::string plugin;  // Or an extender's URL.
    std::int64_t raw = 0;
    std::int64_t normalised = 0;
    std::int64_t weight = 1;
  };
  struct NodeReport {
    std::string name;
    std::vector<Failure> failures;  // In filter order. kube-scheduler reports only the first.
    bool feasible = false;          // Without failures and not feasible: the search did not reach it.
    std::vector<Score> scores;      // Empty unless it was scored.
    std::int64_t total = 0;
  };
  struct Candidate {
    std::string node;
    std::vector<std::string> victims;  // Each as namespace/name.
    std::int64_t budget_violations = 0;
  };

  std::string pod;  // namespace/name
  Status status = Status::untried;
  std::string node;
  std::string message;
  std::vector<std::string> filters;   // Those that ran, in order.
  std::vector<NodeReport> nodes;      // In name order. Empty if the pod was never tried.
  std::vector<Candidate> preemption;  // Best first.

 private:
  friend struct api::Access;
  std::shared_ptr<const void> attempt_;
};

// The pods that a change left waiting, ready to be placed. Copies are cheap.
class STOWAGE_EXPORT Batch {
 public:
  std::size_t size() const;  // Rejected pods included.
  // What was odd about the input, once for each cause.
  const std::vector<std::string>& warnings() const;

 private:
  friend struct api::Access;
  struct Data;
  std::shared_ptr<const Data> data_;
};

// One row for each pod, in the order given, with rejected pods last. Copies are cheap.
class STOWAGE_EXPORT Placements {
 public:
  class Iterator {
   public:
    using value_type = Placement;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Placements* rows, std::size_t row) : rows_(rows), row_(row) {}
    Placement operator*() const { return (*rows_)[row_]; }
    Iterator& operator++() { return *this = {rows_, row_ + 1}; }
    Iterator operator++(int) { return {rows_, row_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Placements* rows_ = nullptr;
    std::size_t row_ = 0;
  };

  std::size_t size() const;
  Placement operator[](std::size_t row) const;
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  std::size_t count(Status status) const;
  bool all_placed() const { return count(Status::placed) == size(); }
  // A row for each workload that the call touched. See ApplyOptions::controllers.
  const std::vector<WorkloadResult>& workloads() const;
  // What the controllers had to assume, once for each cause.
  const std::vector<std::string>& warnings() const;
  // Whether Control ended the call early. What was placed until then stays placed.
  bool stopped() const;
  // Of the pod that PlaceOptions::explain named, or null.
  const Explanation* explanation() const;
  // Of those in PlaceOptions::explain_on that were tried, in the order of their last attempts.
  const std::vector<Explanation>& explanations() const;

 private:
  friend struct api::Access;
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace stowage
