#include "live/write/claim_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "api/session/call.h"
#include "kube/client/paths.h"
#include "kube/input/document.h"
#include "live/observe/log.h"
#include "live/write/allocation_json.h"

namespace stowage::live {
namespace {

using kube::Value;

constexpr model::Kind kResourceClaim = model::Kind::ResourceClaim;
constexpr std::string_view kDeleteProtection = "resource.kubernetes.io/delete-protection";
constexpr std::size_t kMostClaimWritesInFlight = 32;

bool has_delete_protection(Value claim) {
  for (const Value finalizer : claim["metadata"]["finalizers"].items()) {
    if (finalizer.string() == kDeleteProtection) return true;
  }
  return false;
}

std::set<std::string> users_of(Value claim) {
  std::set<std::string> uids;
  for (const Value user : claim["status"]["reservedFor"].items()) uids.emplace(user["uid"].string());
  return uids;
}

JsonWriter version_guard(Value claim) {
  JsonWriter metadata;
  metadata.add("resourceVersion", claim["metadata"]["resourceVersion"]);
  return metadata;
}

void add_users(JsonWriter& status, Value claim, const std::map<std::string, std::string>& added,
               const std::set<std::string>& removed) {
  status.key("reservedFor").open_list();
  for (const Value user : claim["status"]["reservedFor"].items()) {
    const std::string uid(user["uid"].string());
    if (!added.contains(uid) && !removed.contains(uid)) status.value(user);
  }
  for (const auto& [uid, name] : added)
    status.open_map().add("resource", "pods").add("name", name).add("uid", uid).close();
  status.close();
}

}  // namespace

ClaimWriter::JobRef ClaimWriter::job_for(const model::ResourceClaim& claim) {
  JobRef& job = jobs_[claim.uid];
  if (!job)
    job = std::make_shared<Job>(Job{.ns = claim.ns.str(), .name = claim.name.str(), .uid = claim.uid});
  return job;
}

void ClaimWriter::reserve(const model::ResourceClaim& claim, bool is_new_allocation,
                          const PodReference& pod) {
  const JobRef job = job_for(claim);
  const kube::Document stored = parts_.mirror.stored_claim(job->ns, job->name);
  const std::string devices = allocated_devices(*claim.allocation);
  if (is_new_allocation) {
    const api::Call call(parts_.mirror.cluster(), api::Intent::look);
    job->allocation = allocation_json(claim, stored.root(), call.cluster().objects());
  } else if (devices != job->devices) {
    job->allocation.clear();
  }
  job->devices = devices;
  job->may_deallocate = !job->allocation.empty();
  job->users[pod.uid] = pod.name;
  job->former_users.erase(pod.uid);
  if (!job->allocation.empty()) pin(*job, stored.root());
  enqueue(job);
}

void ClaimWriter::keep(const model::Symbol& claim_uid, const std::string& pod_uid) {
  const auto found = jobs_.find(claim_uid);
  if (found == jobs_.end()) return;
  Job& job = *found->second;
  job.users.erase(pod_uid);
  job.allocation.clear();
  job.may_deallocate = job.added_finalizer = false;
  enqueue(found->second);
}

void ClaimWriter::release(const model::Symbol& claim_uid, const std::string& pod_uid) {
  const auto found = jobs_.find(claim_uid);
  if (found == jobs_.end()) return;
  found->second->users.erase(pod_uid);
  found->second->former_users.insert(pod_uid);
  enqueue(found->second);
}

void ClaimWriter::deallocate(const model::ResourceClaim& claim, const std::string& pod_uid) {
  const JobRef job = job_for(claim);
  if (!job->users.empty()) return;
  job->devices = allocated_devices(*claim.allocation);
  job->may_deallocate = true;
  release(job->uid, pod_uid);
}

void ClaimWriter::claim_changed(const model::Symbol& claim_uid) {
  const auto found = jobs_.find(claim_uid);
  if (found == jobs_.end()) return;
  const JobRef job = found->second;
  const Record* record = parts_.mirror.find(kResourceClaim, job->ns, job->name);
  if (record != nullptr) return enqueue(job);
  jobs_.erase(found);
  fail(job, "it was deleted");
}

void ClaimWriter::clear() {
  for (const auto& [uid, job] : std::exchange(jobs_, {})) parts_.mirror.unpin_claim(job->ns, job->name);
}

bool ClaimWriter::is_current(const JobRef& job) const {
  const auto found = jobs_.find(job->uid);
  return found != jobs_.end() && found->second == job;
}

void ClaimWriter::enqueue(const JobRef& job) {
  if (!std::exchange(job->is_queued, true)) ready_.push_back(job);
}

void ClaimWriter::pause(const JobRef& job, Clock::duration delay) {
  job->is_busy = true;
  parts_.loop().after(delay, [this, job] {
    job->is_busy = false;
    enqueue(job);
  });
}

void ClaimWriter::send() {
  while (!ready_.empty() && in_flight_ < kMostClaimWritesInFlight) {
    const JobRef job = std::move(ready_.front());
    ready_.pop_front();
    job->is_queued = false;
    if (is_current(job) && !job->is_busy) step(job);
  }
}

void ClaimWriter::step(const JobRef& job) {
  const model::Symbol version = parts_.mirror.find(kResourceClaim, job->ns, job->name)->version;
  if (version == job->stale_version) return;
  const kube::Document claim = parts_.mirror.stored_claim(job->ns, job->name);
  if (!job->users.empty()) return step_forward(job, claim.root());
  if (version == job->version_in_doubt && Clock::now() < job->in_doubt_until)
    return pause(job, std::chrono::seconds(1));
  step_back(job, claim.root());
}

void ClaimWriter::step_forward(const JobRef& job, Value claim) {
  if (const Value allocation = claim["status"]["allocation"]) {
    if (allocated_devices(allocation) != job->devices)
      return fail(job, "it got allocated elsewhere in the meantime");
  } else if (job->allocation.empty()) {
    return fail(job, "it got deallocated in the meantime");
  } else if (claim["metadata"]["deletionTimestamp"]) {
    return fail(job, "it is being deleted");
  } else if (!has_delete_protection(claim)) {
    return write_finalizer(job, claim, true);
  }
  const std::set<std::string> stored = users_of(claim);
  if (std::ranges::any_of(job->users, [&](const auto& user) { return !stored.contains(user.first); }) ||
      std::ranges::any_of(job->former_users, [&](const std::string& uid) { return stored.contains(uid); }))
    return write_status(job, claim, true);

  parts_.mirror.unpin_claim(job->ns, job->name);
  for (const auto& [uid, name] : std::map(job->users)) observer_.claim_reserved(uid, job->uid);
}

void ClaimWriter::step_back(const JobRef& job, Value claim) {
  const Value allocation = claim["status"]["allocation"];
  std::set<std::string> others = users_of(claim);
  const bool lists_former_user =
      std::erase_if(others, [&](const std::string& uid) { return job->former_users.contains(uid); }) > 0;
  const bool frees =
      allocation && job->may_deallocate && others.empty() && allocated_devices(allocation) == job->devices;
  if (lists_former_user || frees) return write_status(job, claim, !frees);
  if (!allocation && job->added_finalizer && has_delete_protection(claim))
    return write_finalizer(job, claim, false);
  finish(job);
}

void ClaimWriter::write_finalizer(const JobRef& job, Value claim, bool is_wanted) {
  job->added_finalizer = true;
  JsonWriter metadata = version_guard(claim);
  metadata.key("finalizers").open_list();
  for (const Value finalizer : claim["metadata"]["finalizers"].items()) {
    if (finalizer.string() != kDeleteProtection) metadata.value(finalizer);
  }
  if (is_wanted) metadata.value(kDeleteProtection);
  write(job, "", JsonWriter().add("metadata", metadata.close()), claim);
}

void ClaimWriter::write_status(const JobRef& job, Value claim, bool is_allocated) {
  JsonWriter status;
  add_users(status, claim, job->users, job->former_users);
  if (!is_allocated) {
    status.add("allocation", nullptr).add("devices", nullptr);
  } else if (!claim["status"]["allocation"]) {
    status.add("allocation", kube::RawJson{job->allocation});
  }
  write(job, "/status", JsonWriter().add("metadata", version_guard(claim)).add("status", status), claim);
}

void ClaimWriter::write(const JobRef& job, const std::string& subresource, const JsonWriter& patch,
                        Value claim) {
  kube::Request request =
      parts_.patch(kube::object_path(kResourceClaim, job->ns, job->name) + subresource, patch);
  request.content_type = "application/merge-patch+json";  // It replaces lists whole.
  job->is_busy = true;
  ++in_flight_;
  parts_.client.send(std::move(request),
                     [this, job, version = model::Symbol(claim["metadata"]["resourceVersion"].string())](
                         const kube::Reply& reply) { conclude(job, version, reply); });
}

void ClaimWriter::conclude(const JobRef& job, const model::Symbol& version, const kube::Reply& reply) {
  --in_flight_;
  if (!is_current(job)) return;
  if (reply.ok() || reply.status == 409 || reply.status == 404) {
    job->is_busy = false;
    job->stale_version = version;
    return enqueue(job);
  }
  if (reply.is_in_doubt()) {
    job->version_in_doubt = version;
    job->in_doubt_until = Clock::now() + kube::kServerRequestLimit;
  }
  pause(job, std::max<Clock::duration>(reply.retry_after, job->backoff.next()));
  if (reply.withdrawn) return;
  log(Level::warning, "cannot write a resource claim",
      JsonWriter().add("claim", job->full_name()).add("error", reply.describe()));
  fail(job, reply.describe(), reply.is_in_doubt());
}

void ClaimWriter::fail(const JobRef& job, const std::string& problem, bool is_transient) {
  const std::string message =
      "running PreBind plugin \"DynamicResources\": claim " + job->full_name() + ": " + problem;
  for (const auto& [uid, name] : std::map(job->users)) observer_.claim_failed(uid, message, is_transient);
}

void ClaimWriter::finish(const JobRef& job) {
  jobs_.erase(job->uid);
  parts_.mirror.unpin_claim(job->ns, job->name);
}

void ClaimWriter::pin(const Job& job, Value claim) {
  JsonWriter status;
  status.add("allocation", kube::RawJson{job.allocation});
  add_users(status, claim, job.users, job.former_users);
  parts_.mirror.pin_claim(job.ns, job.name,
                          JsonWriter().add_all(claim, {"status"}).add("status", status).str());
}

}  // namespace stowage::live
