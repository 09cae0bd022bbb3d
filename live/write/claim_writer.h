#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>

#include "live/scheduler_parts.h"
#include "model/resource_claim.h"

namespace stowage::live {

// Brings ResourceClaims on the API server to what the engine decided: the finalizer, then the allocation and
// `reservedFor`. It takes all three back for a pod that is not bound after all.
//
// Nothing on the server keeps a device out of two claims. So from the decision until the watch shows its
// outcome, the mirror shows the engine the claim as allocated. Each write names the version that it was made
// for, which lets it be sent again safely.
class ClaimWriter {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    // The watch shows the claim reserved for this pod.
    virtual void claim_reserved(const std::string& pod_uid, const model::Symbol& claim_uid) = 0;
    // If the failure is transient, the write will be sent again. Otherwise the observer must call release().
    virtual void claim_failed(const std::string& pod_uid, const std::string& message, bool is_transient) = 0;
  };

  ClaimWriter(const SchedulerParts& parts, Observer& observer) : parts_(parts), observer_(observer) {}

  // `claim` is as the engine left it for this pod, and `is_new_allocation` says that it had none before.
  void reserve(const model::ResourceClaim& claim, bool is_new_allocation, const PodReference& pod);
  // One of these two ends each reservation: the pod was bound, or it will not be.
  void keep(const model::Symbol& claim_uid, const std::string& pod_uid);
  void release(const model::Symbol& claim_uid, const std::string& pod_uid);
  // Frees a claim that no pod uses but perhaps this one, so that it can be allocated elsewhere.
  void deallocate(const model::ResourceClaim& claim, const std::string& pod_uid);

  void claim_changed(const model::Symbol& claim_uid);
  void send();
  void clear();
  bool is_idle() const { return jobs_.empty(); }

 private:
  struct Job {
    std::string ns;
    std::string name;
    model::Symbol uid;
    std::string devices;     // The allocation that the users were placed for, from allocated_devices().
    std::string allocation;  // Its JSON, if this scheduler made it and no pod has been bound on it.
    std::map<std::string, std::string> users;  // From a pod's UID to its name.
    std::set<std::string> former_users;
    bool may_deallocate = false;  // If no user is left.
    bool added_finalizer = false;

    bool is_queued = false;
    bool is_busy = false;              // A write is in flight, or the pause after a failed one.
    model::Symbol stale_version;       // The server is past this version, so wait for the watch.
    model::Symbol version_in_doubt;    // A write for this version may yet take effect,
    Clock::time_point in_doubt_until;  // until this time.
    kube::Backoff backoff{std::chrono::milliseconds(100), std::chrono::seconds(10)};

    std::string full_name() const { return ns + '/' + name; }
  };
  using JobRef = std::shared_ptr<Job>;

  JobRef job_for(const model::ResourceClaim& claim);
  bool is_current(const JobRef& job) const;
  void enqueue(const JobRef& job);
  void pause(const JobRef& job, Clock::duration delay);
  void step(const JobRef& job);
  void step_forward(const JobRef& job, kube::Value claim);
  void step_back(const JobRef& job, kube::Value claim);
  void write_finalizer(const JobRef& job, kube::Value claim, bool is_wanted);
  void write_status(const JobRef& job, kube::Value claim, bool is_allocated);
  void write(const JobRef& job, const std::string& subresource, const kube::JsonWriter& patch,
             kube::Value claim);
  void conclude(const JobRef& job, const model::Symbol& version, const kube::Reply& reply);
  void fail(const JobRef& job, const std::string& problem, bool is_transient = false);
  void finish(const JobRef& job);
  void pin(const Job& job, kube::Value claim);

  const SchedulerParts& parts_;
  Observer& observer_;
  std::unordered_map<model::Symbol, JobRef, model::SymbolHash> jobs_;  // By the claim's UID.
  std::deque<JobRef> ready_;
  std::size_t in_flight_ = 0;
};

}  // namespace stowage::live
