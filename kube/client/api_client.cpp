#include "kube/client/api_client.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace stowage::kube {

SilenceLimits SilenceLimits::from_environment() {
  const auto read = [](const char* name, std::chrono::seconds& limit) {
    const char* text = std::getenv(name);
    int seconds = 0;
    if (text != nullptr && absl::SimpleAtoi(text, &seconds) && seconds > 0)
      limit = std::chrono::seconds(seconds);
  };
  SilenceLimits limits;
  read("HTTP2_READ_IDLE_TIMEOUT_SECONDS", limits.idle);
  read("HTTP2_PING_TIMEOUT_SECONDS", limits.answer);
  return limits;
}

struct ApiClient::Call {
  Request request;
  OnReply done;
  std::shared_ptr<const Identity> identity;
  Backoff backoff{std::chrono::milliseconds(100), std::chrono::seconds(5)};
  int tries = 0;
  bool was_refused = false;

  bool is_watch() const { return request.on_line != nullptr; }
};

void ApiClient::send(Request request, OnReply done) {
  request.url = credentials_->connection().server + request.url;
  request.longest_silence = options_.silence.idle + options_.silence.answer;
  auto call = std::make_shared<Call>(Call{.request = std::move(request), .done = std::move(done)});
  if (call->is_watch()) return attempt(call);
  waiting_.push_back(std::move(call));
  start_waiting();
}

Reply ApiClient::call(Request request) {
  std::optional<Reply> answer;
  send(std::move(request), [&](const Reply& reply) { answer = reply; });
  while (!answer) loop_.turn();
  return *answer;
}

void ApiClient::start_waiting() {
  while (!waiting_.empty() && in_flight_ < options_.most_in_flight) {
    ++in_flight_;
    attempt(waiting_.front());
    waiting_.pop_front();
  }
}

const std::shared_ptr<Endpoint>& ApiClient::endpoint_for(const Identity& identity) {
  const bool has_certificate = !identity.certificate.empty();
  if (endpoint_ && (!has_certificate || identity.certificate == endpoint_->tls.cert_data)) return endpoint_;
  const Connection& connection = credentials_->connection();
  endpoint_ = std::make_shared<Endpoint>(Endpoint{.tls = connection.tls, .proxy_url = connection.proxy_url});
  if (has_certificate) {
    endpoint_->tls.cert_data = identity.certificate;
    endpoint_->tls.key_data = identity.key;
  }
  return endpoint_;
}

void ApiClient::attempt(const std::shared_ptr<Call>& call) {
  ++call->tries;
  try {
    call->identity = credentials_->identity();
  } catch (const std::runtime_error& error) {
    return loop_.after({}, [this, call, text = std::string(error.what())] {
      conclude(call, {.delivery = Reply::Delivery::unsent, .error = text});
    });
  }
  std::vector<std::string> headers = credentials_->connection().impersonation;
  headers.emplace_back("Accept: application/json");
  if (!call->identity->authorization.empty())
    headers.push_back("Authorization: " + call->identity->authorization);

  loop_.start(endpoint_for(*call->identity), call->request, std::move(headers),
              [this, call](const Reply& reply) {
                if (options_.observe && !reply.withdrawn) options_.observe(call->request, reply);
                if (!should_repeat(*call, reply)) return conclude(call, reply);
                // A request that waits to be repeated still counts as in flight, so a server in trouble gets
                // fewer requests.
                loop_.after(std::max<Clock::duration>(reply.retry_after, call->backoff.next()),
                            [this, call] { attempt(call); });
              });
}

bool ApiClient::should_repeat(Call& call, const Reply& reply) const {
  if (reply.status == 401)
    return credentials_->refuse(call.identity) && !std::exchange(call.was_refused, true);
  if (reply.withdrawn || call.is_watch()) return false;
  if (reply.status == 429) return call.tries < options_.tries_when_throttled;
  const bool is_safe =
      reply.delivery == Reply::Delivery::unsent || (reply.is_in_doubt() && call.request.method == "GET");
  return is_safe && call.tries < options_.tries;
}

void ApiClient::conclude(const std::shared_ptr<Call>& call, const Reply& reply) {
  if (!call->is_watch()) --in_flight_;
  start_waiting();
  call->done(reply);
}

}  // namespace stowage::kube
