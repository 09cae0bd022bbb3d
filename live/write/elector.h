#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "kube/client/api_client.h"
#include "kube/input/document.h"
#include "live/settings.h"

namespace stowage::live {

using kube::Clock;

// Contends for the Lease on a thread and a connection of its own, so that no work can delay a renewal.
class Elector {
 public:
  // A stretch of time in which nobody else has held the Lease, and etcd was not restored. Renewals may be
  // late within it: the replica then stops writing until the next one succeeds.
  using Term = std::uint64_t;
  static constexpr Term kNoTerm = 0;

  // `changed` is called from that thread when a term begins or ends, or a late renewal succeeds.
  Elector(const Settings& settings, std::shared_ptr<kube::Credentials> credentials,
          std::function<void()> changed);
  ~Elector() { stop(false); }

  // With election turned off, a term begins at once and never lapses.
  void start();
  void stop(bool give_up_lease);

  // The scheduler vouches that it can work until then. Past that time the Lease is given up, and not sought.
  // If a binding is open, the Lease is left to expire instead, so that the next leader sees what became of
  // it.
  void vouch(Clock::time_point until, bool has_open_bindings) {
    if (term_ != kNoTerm) has_open_bindings_ = has_open_bindings;
    vouched_until_ = until;
  }

  // Any thread may call these four.
  bool is_vouched_for() const { return Clock::now() < vouched_until_.load(); }
  Term term() const { return term_; }
  // Whether no other replica can have started yet. This goes by the clock, so it holds after a pause too.
  bool leads_in(Term term) const {
    return term != kNoTerm && Clock::now() < deadline_.load() && term == term_;
  }
  // Whether the Lease was there before, so that somebody else may have bound pods.
  bool had_predecessor() const { return had_predecessor_; }

 private:
  void run();
  void contend();
  void step_down();
  void release();
  // Learns what the Lease says now. False if that failed.
  bool read();
  bool is_held_by_another() const;
  bool write(bool claim);
  kube::Reply call(std::string method, const std::string& path, std::string body);
  void remember(const kube::Reply& reply);

  const model::Configuration::LeaderElection timings_;
  const std::string name_;
  const std::string collection_;
  const std::string identity_;
  const std::shared_ptr<kube::Credentials> credentials_;
  const std::function<void()> changed_;

  std::atomic<Term> term_ = kNoTerm;
  std::atomic<Clock::time_point> deadline_{};
  std::atomic<bool> had_predecessor_ = false;
  std::atomic<Clock::time_point> vouched_until_{};
  std::atomic<bool> has_open_bindings_ = false;
  std::jthread thread_;

  // Only the thread touches these while it runs.
  std::optional<kube::EventLoop> loop_;
  std::optional<kube::ApiClient> client_;
  std::optional<kube::Document> lease_;  // As last seen. Unset if there is none.
  std::string holder_;
  Clock::time_point expiry_;  // By our clock, since the holder's may differ.
  Term last_term_ = kNoTerm;
};

// Says whether requests made in one term may still be sent.
struct Fence {
  const Elector* elector = nullptr;
  Elector::Term term = Elector::kNoTerm;

  bool operator()() const { return elector->leads_in(term); }
};

std::string host_name();

}  // namespace stowage::live
