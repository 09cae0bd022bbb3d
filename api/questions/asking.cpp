#include "api/questions/asking.h"

#include <exception>

#include "controllers/admission/admission.h"
#include "controllers/workloads/expansion.h"

namespace stowage::api {

void check_control(const Control& control) {
  if (control.stop.stop_requested() ||
      (control.deadline && std::chrono::steady_clock::now() >= *control.deadline)) {
    throw Error(Error::Code::unanswerable, "the question was stopped before it had an answer");
  }
}

void report_progress(const Control& control, std::size_t done, std::size_t total) {
  if (control.progress) control.progress(done, total);
  check_control(control);
}

std::vector<engine::Decision> place_for_question(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                                 const QuestionOptions& options, bool reports) {
  const Control& control = options.control;
  engine::PlaceOptions asked = {.preemption =
                                    options.preempt ? engine::Preemption::evict : engine::Preemption::report};
  std::exception_ptr failure;  // It must not unwind through the engine in the middle of a batch.
  if (control.stop.stop_possible() || control.deadline || (reports && control.progress)) {
    asked.proceed = [&](std::size_t attempts) {
      try {
        reports ? report_progress(control, attempts, pods.size()) : check_control(control);
      } catch (...) {
        failure = std::current_exception();
      }
      return !failure;
    };
  }
  std::vector<engine::Decision> decisions = replica.place(pods, asked);
  if (failure) std::rethrow_exception(failure);
  return decisions;
}

void renew_ephemeral_claims(engine::Cluster& cluster, const model::Pod& pod) {
  if (pod.spec->volumes.empty()) return;
  for (std::shared_ptr<model::PersistentVolumeClaim>& claim : controllers::ephemeral_claims(pod)) {
    controllers::admit_object(*claim, controllers::Arrival::applied, cluster.objects());
    cluster.put(std::move(claim));
  }
}

}  // namespace stowage::api
