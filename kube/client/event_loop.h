#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kube/client/backoff.h"
#include "kube/client/reply.h"
#include "kube/http/easy_handle.h"

namespace stowage::kube {

// How to connect to one server. It keeps its handles from one transfer to the next.
struct Endpoint {
  TlsOptions tls;
  std::string proxy_url;
  std::vector<std::unique_ptr<EasyHandle>> idle;
};

struct Request {
  std::string method = "GET";
  std::string url;  // For an ApiClient, the path.
  std::string body;
  std::string content_type = "application/json";
  std::chrono::milliseconds timeout{60'000};
  // If no byte of the answer's body comes for this long, its connection counts as dead. Zero: no limit.
  std::chrono::milliseconds longest_silence{0};
  bool compressed = false;  // Asks for a compressed answer.
  // Asked each time just before bytes may be sent. False withdraws the request.
  std::function<bool()> allowed;
  // Takes the body of a successful answer line by line as it comes, after an empty line for its start.
  std::function<void(std::string_view line)> on_line;
};

using OnReply = std::function<void(const Reply&)>;

// Runs HTTP requests and timers on the thread that calls turn(). Requests to one server share an HTTP/2
// connection where it offers that. Callbacks run only inside turn(), and may start more work.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  void start(const std::shared_ptr<Endpoint>& endpoint, Request request, std::vector<std::string> headers,
             OnReply done);
  void after(Clock::duration delay, std::function<void()> action);

  // Waits for something to do, but no longer than `longest`, and does it.
  void turn(Clock::duration longest = std::chrono::milliseconds(250));
  // Ends the wait of turn(). Any thread or signal handler may call it.
  void wake() const;

 private:
  struct Transfer;

  void wait(Clock::duration longest);
  void perform();
  void detach(Transfer& transfer, int code);
  void drop_connections_if_silent();
  void deliver();

  void* multi_;          // A CURLM*.
  int wake_descriptor_;  // Not curl_multi_wakeup(): other threads wake the loop while it may replace
                         // `multi_`.
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::multimap<Clock::time_point, std::function<void()>> timers_;
};

}  // namespace stowage::kube
