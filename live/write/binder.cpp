#include "live/write/binder.h"

#include <absl/strings/match.h>

#include "kube/extender/http_extender.h"
#include "kube/input/document.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

constexpr std::size_t kMostBindingsInFlight = 64;

// Empty if the extender has bound the pod.
std::string extender_bind_error(const kube::Reply& reply) {
  if (reply.status == 0) return reply.error;
  if (reply.status != 200) return "status " + std::to_string(reply.status);
  try {
    const kube::Document result = kube::Document::parse_json(reply.body, "its reply");
    for (const auto [key, value] : result.root().members()) {
      if (absl::EqualsIgnoreCase(std::string(key), "error")) return std::string(value.string());
    }
  } catch (const kube::InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace

Binder::Binder(const SchedulerParts& parts, OnUnbound unbound, OnBindingFailure failed)
    : parts_(parts), unbound_(std::move(unbound)), failed_(std::move(failed)) {
  if (const model::ExtenderConfig* config = parts.settings.binding_extender())
    extender_ = std::make_shared<kube::Endpoint>(kube::Endpoint{.tls = kube::extender_tls(*config)});
}

void Binder::bind(const QueuedPod& pod) {
  const Record* node = parts_.mirror.find_node(pod.node);
  const auto job = std::make_shared<Job>(Job{.pod = pod.facts.pod,
                                             .node = pod.node,
                                             .node_digest = node != nullptr ? node->digest : 0,
                                             .rank = {-std::int64_t{pod.facts.priority}, ++sequence_},
                                             .by_extender = pod.facts.bound_by_extender});
  waiting_.emplace(job->rank, job);
  jobs_[pod.uid()] = job;
}

bool Binder::recall(const std::string& uid) {
  const auto found = jobs_.find(uid);
  if (found == jobs_.end() || found->second->was_sent) return false;
  give_up(JobRef(found->second), {});
  return true;
}

void Binder::recall_if(const std::function<bool(const QueuedPod&)>& which) {
  std::vector<std::string> picked;
  for (const auto& [rank, job] : waiting_) {
    if (which(*parts_.pending.find(job->pod.uid))) picked.push_back(job->pod.uid);
  }
  for (const std::string& uid : picked) recall(uid);
}

void Binder::drop(const std::string& uid) {
  if (const auto job = jobs_.extract(uid)) waiting_.erase(job.mapped()->rank);
}

void Binder::clear() {
  jobs_.clear();
  waiting_.clear();
}

bool Binder::is_current(const JobRef& job) const {
  const auto found = jobs_.find(job->pod.uid);
  return found != jobs_.end() && found->second == job;
}

// A burst can keep a binding waiting for seconds, in which its node may be cordoned or deleted.
bool Binder::is_stale(const Job& job) const {
  const Record* node = parts_.mirror.find_node(job.node);
  return node == nullptr || (node->digest != job.node_digest && Clock::now() >= job.in_doubt_until);
}

void Binder::send() {
  while (!waiting_.empty() && in_flight_ < kMostBindingsInFlight) {
    const JobRef job = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (is_stale(*job)) {
      give_up(job, {});
      continue;
    }
    ++in_flight_;
    job->was_sent = true;
    if (job->by_extender) {
      start_with_extender(job);
    } else {
      start(job);
    }
  }
}

void Binder::start(const JobRef& job) {
  if (job->version.empty()) job->version = parts_.pending.find(job->pod.uid)->facts.version;
  JsonWriter binding;
  binding.add("apiVersion", "v1")
      .add("kind", "Binding")
      .add("metadata", JsonWriter()
                           .add("name", job->pod.name)
                           .add("uid", job->pod.uid)
                           .add("resourceVersion", job->version))
      .add("target", JsonWriter().add("kind", "Node").add("name", job->node));
  parts_.client.send(
      parts_.write("POST", job->pod.path() + "/binding", binding), [this, job](const kube::Reply& reply) {
        conclude(job, reply, reply.ok() ? "" : "running Bind plugin \"DefaultBinder\": " + reply.describe());
      });
}

void Binder::start_with_extender(const JobRef& job) {
  const model::ExtenderConfig& config = *parts_.settings.binding_extender();
  JsonWriter arguments;
  arguments.add("PodName", job->pod.name).add("PodNamespace", job->pod.ns).add("PodUID", job->pod.uid);
  kube::Request request =
      parts_.write("POST", kube::extender_url(config, config.bind_verb), arguments.add("Node", job->node));
  request.timeout = config.timeout;
  parts_.loop().start(extender_, std::move(request), {}, [this, job](const kube::Reply& reply) {
    const std::string error = extender_bind_error(reply);
    conclude(job, reply, error.empty() ? "" : "the extender's bind failed: " + error);
  });
}

void Binder::conclude(const JobRef& job, const kube::Reply& reply, const std::string& error) {
  if (error.empty() || !is_current(job)) {
    --in_flight_;
    if (!is_current(job)) return;
    parts_.pending.find(job->pod.uid)->binding_accepted = Clock::now();
    return drop(job->pod.uid);
  }
  // An extender that has answered has finished, whatever its status.
  const bool is_in_doubt =
      job->by_extender ? reply.delivery == kube::Reply::Delivery::unknown : reply.is_in_doubt();
  if (is_in_doubt) job->in_doubt_until = Clock::now() + kube::kServerRequestLimit;
  if (!reply.withdrawn) {
    log(reply.status == 409 || reply.status == 404 ? Level::debug : Level::warning,
        is_in_doubt ? "a binding's outcome is not known" : "a binding failed",
        JsonWriter().add("pod", job->pod.full_name()).add("node", job->node).add("error", error));
  }

  if (job->by_extender && parts_.settings.binding_extender()->ignorable && !reply.withdrawn) {
    job->by_extender = false;
    return try_again(job, {});
  }
  job->unreported_error = reply.withdrawn || reply.status == 409 ? "" : error;
  job->is_error_explained = job->by_extender ? reply.status != 0 : !reply.message().empty();
  if (is_in_doubt) return try_again(job, std::max<Clock::duration>(reply.retry_after, job->backoff.next()));
  if (reply.delivery == kube::Reply::Delivery::unsent) {
    if (Clock::now() < job->in_doubt_until) return try_again(job, job->backoff.next());
    --in_flight_;
    return give_up(job, reply.withdrawn ? "" : error);
  }
  // A refusal may mean that an earlier try went through, as libcurl itself repeats one on a lost connection.
  parts_.client.send({.url = job->pod.path()},
                     [this, job, error, was_conflict = reply.status == 409 && !job->by_extender](
                         const kube::Reply& pod) { inspect(job, pod, was_conflict, error); });
}

void Binder::inspect(const JobRef& job, const kube::Reply& pod, bool was_conflict, const std::string& error) {
  std::string version;
  bool is_final = pod.status == 404;
  try {
    if (pod.ok()) {
      const kube::Document document = kube::Document::parse_json(pod.body, "a pod");
      version = document.root()["metadata"]["resourceVersion"].string();
      is_final = document.root()["metadata"]["uid"].string() != job->pod.uid ||
                 !waits_for(document.root(), parts_.settings.scheduler_name);
    }
  } catch (const kube::InputError&) {
    version.clear();
  }

  if (is_final || !is_current(job)) return conclude(job, pod, {});  // The watch will show it bound or gone.
  if (was_conflict && !version.empty() && version != job->version) {
    job->version = version;
    return try_again(job, {});
  }
  if (version.empty() || Clock::now() < job->in_doubt_until) return try_again(job, job->backoff.next());
  --in_flight_;
  give_up(job, error);
}

void Binder::try_again(const JobRef& job, Clock::duration delay) {
  if (!job->unreported_error.empty())
    failed_(*parts_.pending.find(job->pod.uid), std::exchange(job->unreported_error, {}),
            job->is_error_explained);
  // It counts as in flight for a moment longer, which spares a server in trouble. For the whole delay, a few
  // bindings that always fail would starve the others.
  const Clock::duration held = std::min<Clock::duration>(delay, std::chrono::milliseconds(250));
  parts_.loop().after(held, [this] { --in_flight_; });
  parts_.loop().after(delay, [this, job] {
    if (is_current(job)) waiting_.emplace(job->rank, job);
  });
}

void Binder::give_up(const JobRef& job, const std::string& message) {
  drop(job->pod.uid);
  unbound_(*parts_.pending.find(job->pod.uid), message);
}

}  // namespace stowage::live
