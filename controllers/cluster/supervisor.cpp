#include "controllers/cluster/supervisor.h"

#include <exception>

namespace stowage::controllers {

Error stopped_error() {
  return {Error::Code::unanswerable, "the question was stopped before it had an answer"};
}

bool Supervisor::proceed(std::size_t done) {
  if (calls_back()) control_.progress(done, total_);
  stopped_ = control_.stop.stop_requested() ||
             (control_.deadline && std::chrono::steady_clock::now() >= *control_.deadline);
  return !stopped_;
}

std::vector<engine::Decision> Supervisor::place(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                                engine::PlaceOptions options) {
  if (!control_.stop.stop_possible() && !control_.deadline && !calls_back())
    return replica.place(pods, options);

  std::vector<engine::Decision> decisions;
  if (!proceed(0)) {  // Asked here too, as the engine classifies every pod before it first asks.
    for (const engine::PodId id : pods) decisions.push_back({.pod = replica.cluster().pod(id).pod});
    return decisions;
  }
  std::exception_ptr failure;  // It must not unwind through the engine in the middle of a batch.
  options.proceed = [&](std::size_t attempts) {
    try {
      return proceed(attempts);
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  };
  decisions = replica.place(pods, options);
  if (failure) std::rethrow_exception(failure);
  return decisions;
}

void Supervisor::throw_if_stopped() const {
  if (stopped_) throw stopped_error();
}

void Supervisor::proceed_or_throw(std::size_t done) {
  proceed(done);
  throw_if_stopped();
}

}  // namespace stowage::controllers
