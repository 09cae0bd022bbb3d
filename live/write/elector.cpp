#include "live/write/elector.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <mutex>
#include <random>

#include "kube/client/paths.h"
#include "kube/client/resource_version.h"
#include "live/observe/log.h"
#include "live/write/timestamp.h"

namespace stowage::live {
namespace {

// A restarted replica has its old host name, and must not take its old Lease for its own.
std::string unique_identity() {
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", host_name(), random(), random());
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Elector::Elector(const Settings& settings, std::shared_ptr<kube::Credentials> credentials,
                 std::function<void()> changed)
    : timings_(settings.configuration.leader_election),
      name_(settings.lease_name),
      collection_("/apis/coordination.k8s.io/v1/namespaces/" + kube::url_escape(timings_.resource_namespace) +
                  "/leases"),
      identity_(unique_identity()),
      credentials_(std::move(credentials)),
      changed_(std::move(changed)) {}

void Elector::start() {
  if (!timings_.enabled) {
    deadline_ = Clock::time_point::max();
    term_ = ++last_term_;
    return;
  }
  log(Level::info, "contending for the Lease",
      JsonWriter().add("lease", timings_.resource_namespace + '/' + name_).add("identity", identity_));
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!stop.stop_requested()) {
      const Clock::time_point start = Clock::now();
      run();
      const Clock::duration period = kube::jitter(timings_.retry_period, term_ == kNoTerm ? 0.2 : 0);
      sleeper.wait_until(lock, stop, start + period, [] { return false; });
    }
  });
}

void Elector::stop(bool give_up_lease) {
  if (!thread_.joinable()) return;
  thread_.request_stop();
  thread_.join();
  const bool held = term_.exchange(kNoTerm) != kNoTerm;
  if (held && give_up_lease) release();
}

void Elector::step_down() {
  if (term_.exchange(kNoTerm) == kNoTerm) return;
  log(Level::warning, "giving up the Lease, as this replica cannot schedule");
  if (!has_open_bindings_) release();
}

void Elector::release() {
  try {
    if (write(false) || (read() && holder_ == identity_ && write(false)))
      log(Level::info, "gave up the Lease");
  } catch (const kube::InputError& error) {
    log(Level::error, "cannot read the Lease", JsonWriter().add("error", error.what()));
  }
}

void Elector::run() {
  const Term term = term_;
  const bool led = leads_in(term);
  try {
    contend();
  } catch (const kube::InputError& error) {
    lease_.reset();
    log(Level::error, "cannot read the Lease", JsonWriter().add("error", error.what()));
  }
  if (term != term_ || led != leads_in(term_)) changed_();
}

void Elector::contend() {
  if (!is_vouched_for()) return step_down();
  // The Lease's version guards each write, so the holder need not read first.
  if (term_ != kNoTerm && lease_ && write(true)) return;
  if (!read()) return;
  if (!lease_ || holder_ != identity_) term_ = kNoTerm;
  if (!is_held_by_another()) write(true);
}

bool Elector::is_held_by_another() const {
  return !holder_.empty() && holder_ != identity_ && Clock::now() < expiry_;
}

bool Elector::read() {
  const kube::Reply reply = call("GET", collection_ + '/' + name_, {});
  if (reply.status == 404) {  // If it was deleted, its holder leads until it notices.
    lease_.reset();
  } else if (reply.ok()) {
    had_predecessor_ = true;
    remember(reply);
  } else {
    log(Level::error, "cannot read the Lease", JsonWriter().add("error", reply.describe()));
  }
  return reply.ok() || reply.status == 404;
}

void Elector::remember(const kube::Reply& reply) {
  kube::Document lease = kube::Document::parse_json(reply.body, "the Lease");
  const kube::Value spec = lease.root()["spec"];
  if (lease_ && term_ != kNoTerm &&
      kube::is_older_version(lease.root()["metadata"]["resourceVersion"].string(),
                             lease_->root()["metadata"]["resourceVersion"].string())) {
    log(Level::warning, "the Lease went back to an older version");
    term_ = kNoTerm;
  }
  if (!lease_ || lease_->root()["spec"].json() != spec.json())
    expiry_ = Clock::now() + std::chrono::seconds(spec["leaseDurationSeconds"].int32());
  const std::string_view holder = spec["holderIdentity"].string();
  if (holder != holder_ && holder != identity_ && !holder.empty())
    log(Level::info, "another replica leads", JsonWriter().add("holder", holder));
  holder_ = holder;
  lease_ = std::move(lease);
}

bool Elector::write(bool claim) {
  const Clock::time_point start = Clock::now();
  const std::string now = micro_timestamp();
  const kube::Value old = lease_ ? lease_->root() : kube::Value();
  const bool is_ours = lease_ && holder_ == identity_;
  JsonWriter spec;
  spec.add("holderIdentity", claim ? identity_ : "")
      .add("leaseDurationSeconds",
           claim ? std::chrono::ceil<std::chrono::seconds>(timings_.lease_duration).count() : 1)
      .add("acquireTime", is_ours ? old["spec"]["acquireTime"].string(now) : now)
      .add("renewTime", now)
      .add("leaseTransitions", old["spec"]["leaseTransitions"].int32() + (lease_ && !is_ours ? 1 : 0));
  JsonWriter lease;
  lease.add("apiVersion", "coordination.k8s.io/v1")
      .add("kind", "Lease")
      .add("metadata", JsonWriter().add("name", name_).add_all(old["metadata"], {"name", "managedFields"}))
      .add("spec", spec);

  const kube::Reply reply =
      lease_ ? call("PUT", collection_ + '/' + name_, lease.str()) : call("POST", collection_, lease.str());
  if (!reply.ok()) {
    if (reply.status != 409)
      log(Level::error, "cannot write the Lease", JsonWriter().add("error", reply.describe()));
    return false;
  }
  remember(reply);
  if (!claim) return true;
  // The others count the Lease's duration from when they see this write, which is after `start`.
  deadline_ = start + timings_.renew_deadline;
  if (term_ == kNoTerm) {
    if (last_term_ != kNoTerm) had_predecessor_ = true;
    term_ = ++last_term_;
  }
  return true;
}

kube::Reply Elector::call(std::string method, const std::string& path, std::string body) {
  if (!client_)
    client_.emplace(loop_.emplace(), credentials_,
                    kube::ApiClient::Options{.tries = 1, .tries_when_throttled = 1});
  kube::Reply reply =
      client_->call({.method = std::move(method),
                     .url = path,
                     .body = std::move(body),
                     .timeout = std::max(timings_.renew_deadline / 2, std::chrono::milliseconds(1000))});
  if (reply.status == 0) client_.reset();  // The connection may be dead without knowing it.
  return reply;
}

}  // namespace stowage::live
