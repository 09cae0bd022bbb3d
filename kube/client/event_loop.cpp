#include "kube/client/event_loop.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace stowage::kube {
namespace {

constexpr std::size_t kMostBufferedBytes = std::size_t{2} << 30;
constexpr std::chrono::seconds kLongestRetryAfter{300};

// A peer that vanishes would otherwise hold every request on its connection for a quarter of an hour.
int give_up_on_silent_peer(void* /*unused*/, curl_socket_t socket, curlsocktype /*unused*/) {
  const unsigned milliseconds = 30'000;
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
  return CURL_SOCKOPT_OK;
}

CURLM* new_multi_handle() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* multi = curl_multi_init();
  if (multi == nullptr) throw HttpError("libcurl cannot start");
  return multi;
}

std::unique_ptr<EasyHandle> borrow_handle(Endpoint& endpoint) {
  if (!endpoint.idle.empty()) {
    std::unique_ptr<EasyHandle> handle = std::move(endpoint.idle.back());
    endpoint.idle.pop_back();
    return handle;
  }
  auto handle = std::make_unique<EasyHandle>(endpoint.tls, endpoint.proxy_url);
  CURL* curl = handle->get();
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2TLS);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, 15L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, 5L);
  curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, give_up_on_silent_peer);
  return handle;
}

long transfer_info(const EasyHandle& handle, CURLINFO what) {
  long value = 0;
  curl_easy_getinfo(handle.get(), what, &value);
  return value;
}

}  // namespace

struct EventLoop::Transfer {
  std::shared_ptr<Endpoint> endpoint;
  std::unique_ptr<EasyHandle> handle;  // Null once it has ended.
  Request request;
  OnReply done;
  Reply reply;
  BodySink sink{reply.body, kMostBufferedBytes};
  Clock::time_point last_heard = Clock::now();
  bool begun = false;  // Until then, the handle still tells of its last transfer.
  bool streaming = false;
  std::size_t searched = 0;  // This much of the body holds no line end.
  std::size_t size_before_turn = 0;

  void configure(std::vector<std::string> headers) {
    if (!request.body.empty()) headers.push_back("Content-Type: " + request.content_type);
    handle->set_request(request.url, headers, sink);
    CURL* curl = handle->get();
    if (request.body.empty()) {
      curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    } else {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    }
    // Waiting to learn whether a connection multiplexes is of no use without TLS.
    curl_easy_setopt(curl, CURLOPT_PIPEWAIT, request.url.starts_with("https:") ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, request.compressed ? "gzip" : nullptr);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, this);
  }

  void pass_lines() {
    if (!request.on_line || !begun) return;
    if (!streaming) {
      if ((handle ? transfer_info(*handle, CURLINFO_RESPONSE_CODE) : reply.status) != 200) return;
      streaming = true;
      request.on_line({});
    }
    const std::string_view body = reply.body;
    std::size_t start = 0;
    for (std::size_t end = body.find('\n', searched); end != std::string_view::npos;
         end = body.find('\n', start)) {
      request.on_line(body.substr(start, end - start));
      start = end + 1;
    }
    reply.body.erase(0, start);
    searched = reply.body.size();
  }
};

EventLoop::EventLoop()
    : multi_(new_multi_handle()), wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (wake_descriptor_ >= 0) return;
  curl_multi_cleanup(multi_);
  throw HttpError("no file descriptor is left");
}

EventLoop::~EventLoop() {
  for (const auto& transfer : transfers_) {
    if (transfer->handle) curl_multi_remove_handle(multi_, transfer->handle->get());
  }
  transfers_.clear();
  timers_.clear();
  close(wake_descriptor_);
  curl_multi_cleanup(multi_);
}

void EventLoop::start(const std::shared_ptr<Endpoint>& endpoint, Request request,
                      std::vector<std::string> headers, OnReply done) {
  auto transfer = std::make_unique<Transfer>();
  transfer->endpoint = endpoint;
  transfer->request = std::move(request);
  transfer->done = std::move(done);
  try {
    transfer->handle = borrow_handle(*endpoint);
    transfer->configure(std::move(headers));
    const CURLMcode code = curl_multi_add_handle(multi_, transfer->handle->get());
    if (code != CURLM_OK) throw HttpError(curl_multi_strerror(code));
    transfers_.push_back(std::move(transfer));
  } catch (const HttpError& error) {
    after({}, [done = std::move(transfer->done), text = std::string(error.what())] {
      done({.delivery = Reply::Delivery::unsent, .error = text});
    });
  }
}

void EventLoop::after(Clock::duration delay, std::function<void()> action) {
  timers_.emplace(Clock::now() + delay, std::move(action));
}

void EventLoop::wake() const { eventfd_write(wake_descriptor_, 1); }

void EventLoop::turn(Clock::duration longest) {
  wait(longest);
  perform();
  drop_connections_if_silent();
  deliver();
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && timers_.begin()->first <= now) timers_.extract(timers_.begin()).mapped()();
}

void EventLoop::wait(Clock::duration longest) {
  if (!timers_.empty()) longest = std::min(longest, timers_.begin()->first - Clock::now());
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(longest).count();
  if (milliseconds <= 0) return;
  curl_waitfd woken{.fd = wake_descriptor_, .events = CURL_WAIT_POLLIN};
  curl_multi_poll(multi_, &woken, 1, static_cast<int>(milliseconds), nullptr);
  eventfd_t count = 0;
  if (woken.revents != 0) eventfd_read(wake_descriptor_, &count);
}

void EventLoop::perform() {
  for (const auto& transfer : transfers_) {
    transfer->size_before_turn = transfer->reply.body.size();
    if (!transfer->request.allowed || transfer->request.allowed()) {
      transfer->begun = true;
    } else {
      transfer->reply.withdrawn = true;
      detach(*transfer, CURLE_ABORTED_BY_CALLBACK);
    }
  }
  int count = 0;
  curl_multi_perform(multi_, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    Transfer* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    detach(*transfer, message->data.result);
  }
}

void EventLoop::detach(Transfer& transfer, int code) {
  const EasyHandle& handle = *transfer.handle;
  Reply& reply = transfer.reply;
  if (code == CURLE_OK) {
    reply.status = static_cast<int>(transfer_info(handle, CURLINFO_RESPONSE_CODE));
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &seconds);
    reply.retry_after =
        std::clamp(std::chrono::seconds(seconds), std::chrono::seconds(0), kLongestRetryAfter);
  } else {
    const bool sent = transfer.begun && transfer_info(handle, CURLINFO_REQUEST_SIZE) > 0;
    reply.delivery = sent ? Reply::Delivery::unknown : Reply::Delivery::unsent;
    reply.error = reply.withdrawn ? "the request was withdrawn" : handle.describe(code);
  }
  curl_multi_remove_handle(multi_, handle.get());
  // A handle that failed can keep the state of its HTTP/2 stream.
  if (code == CURLE_OK) transfer.endpoint->idle.push_back(std::move(transfer.handle));
  transfer.handle.reset();
}

// A load balancer can drop a connection and still acknowledge its packets, so TCP notices nothing. libcurl
// cannot close one connection of its pool, and the others have probably gone the same way, so all are closed.
void EventLoop::drop_connections_if_silent() {
  const Clock::time_point now = Clock::now();
  bool is_any_silent = false;
  for (const auto& transfer : transfers_) {
    if (transfer->reply.body.size() != transfer->size_before_turn) transfer->last_heard = now;
    const std::chrono::milliseconds limit = transfer->request.longest_silence;
    is_any_silent |= transfer->handle && limit.count() > 0 && now - transfer->last_heard > limit;
  }
  if (!is_any_silent) return;
  for (const auto& transfer : transfers_) {
    if (!transfer->handle) continue;
    detach(*transfer, CURLE_OPERATION_TIMEDOUT);
    transfer->reply.error = "the connection went silent";
  }
  curl_multi_cleanup(std::exchange(multi_, new_multi_handle()));
}

void EventLoop::deliver() {
  // By index, since callbacks append.
  for (std::size_t i = 0; i < transfers_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    Transfer& transfer = *transfers_[i];
    transfer.pass_lines();
    if (!transfer.handle) transfer.done(transfer.reply);
  }
  std::erase_if(transfers_, [](const auto& transfer) { return !transfer->handle; });
}

}  // namespace stowage::kube
