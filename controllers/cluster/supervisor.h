#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "controllers/cluster/cluster_replica.h"
#include "stowage/error.h"
#include "stowage/placement.h"

namespace stowage::controllers {

// What a question throws if it is stopped.
Error stopped_error();

// Follows a Control through one call: reports progress, and notices when the call is to stop.
// An exception from the progress callback leaves every function here.
class Supervisor {
 public:
  // `total` is what progress counts up to, or 0 if that is not known.
  Supervisor(const Control& control, std::size_t total) : control_(control), total_(total) {}
  // One that only watches for the stop. Unlike the other, it may be used off the caller's thread.
  explicit Supervisor(const Control& control) : control_(control), reports_(false) {}

  // Reports that this much is done. False if the call is to stop.
  bool proceed(std::size_t done);
  // Places pods, with attempts as progress. Those that a stop keeps from their turn are `untried`.
  std::vector<engine::Decision> place(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                      engine::PlaceOptions options);

  bool stopped() const { return stopped_; }
  // For a question, where part of the answer would pass for the whole. These two throw Error.
  void throw_if_stopped() const;
  void proceed_or_throw(std::size_t done);

 private:
  bool calls_back() const { return reports_ && control_.progress; }

  const Control& control_;
  std::size_t total_ = 0;
  bool reports_ = true;
  bool stopped_ = false;
};

}  // namespace stowage::controllers
