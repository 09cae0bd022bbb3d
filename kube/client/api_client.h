#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "kube/client/credentials.h"
#include "kube/client/event_loop.h"

namespace stowage::kube {

// How long a connection may be silent. The defaults and the two environment variables are client-go's, which
// pings a connection that is idle. libcurl reports no answer to a ping, so a watch is renewed in its place.
struct SilenceLimits {
  std::chrono::seconds idle{30};    // $HTTP2_READ_IDLE_TIMEOUT_SECONDS
  std::chrono::seconds answer{15};  // $HTTP2_PING_TIMEOUT_SECONDS

  static SilenceLimits from_environment();
};

// Sends requests to an API server, a limited number at a time, and repeats those that can safely be repeated.
// It belongs to the thread of its loop, which must not turn again once the client is gone.
class ApiClient {
 public:
  struct Options {
    std::size_t most_in_flight = 100;  // Watches do not count.
    // For a request that was not sent, or a GET that failed.
    int tries = 5;
    // For a request that the server asks to have later, with status 429.
    int tries_when_throttled = 10;
    std::function<void(const Request&, const Reply&)> observe;  // Sees every try.
    SilenceLimits silence = SilenceLimits::from_environment();
  };

  ApiClient(EventLoop& loop, std::shared_ptr<Credentials> credentials, Options options)
      : loop_(loop), credentials_(std::move(credentials)), options_(std::move(options)) {}

  EventLoop& loop() const { return loop_; }
  const SilenceLimits& silence_limits() const { return options_.silence; }

  // For the watches, which learn from each other that the server has been away.
  // The request that showed it was sent at `asked_at`. Listeners must last as long as any caller.
  void note_absence(Clock::time_point asked_at) {
    last_absence_ = Clock::now();
    for (const auto& listener : absence_listeners_) listener(asked_at);
  }
  void on_absence(std::function<void(Clock::time_point asked_at)> listener) {
    absence_listeners_.push_back(std::move(listener));
  }
  bool was_absent_since(Clock::time_point time) const { return last_absence_ >= time; }

  void send(Request request, OnReply done);
  // Turns the loop until the answer is there.
  Reply call(Request request);

 private:
  struct Call;

  void start_waiting();
  void attempt(const std::shared_ptr<Call>& call);
  void conclude(const std::shared_ptr<Call>& call, const Reply& reply);
  bool should_repeat(Call& call, const Reply& reply) const;
  const std::shared_ptr<Endpoint>& endpoint_for(const Identity& identity);

  EventLoop& loop_;
  std::shared_ptr<Credentials> credentials_;
  Options options_;
  std::shared_ptr<Endpoint> endpoint_;
  std::deque<std::shared_ptr<Call>> waiting_;
  std::size_t in_flight_ = 0;
  Clock::time_point last_absence_ = Clock::time_point::min();
  std::vector<std::function<void(Clock::time_point)>> absence_listeners_;
};

}  // namespace stowage::kube
