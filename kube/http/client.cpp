#include "kube/http/client.h"

#include <curl/curl.h>

namespace stowage::kube {

std::unique_ptr<EasyHandle> HttpClient::borrow() const {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      std::unique_ptr<EasyHandle> handle = std::move(idle_.back());
      idle_.pop_back();
      return handle;
    }
  }
  auto handle = std::make_unique<EasyHandle>(options_.tls);
  curl_easy_setopt(handle->get(), CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  // Redirects and compression are handled as by Go's HTTP client, which kube-scheduler uses.
  curl_easy_setopt(handle->get(), CURLOPT_ACCEPT_ENCODING, "gzip");
  curl_easy_setopt(handle->get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(handle->get(), CURLOPT_MAXREDIRS, 10L);
  return handle;
}

HttpReply HttpClient::post_json(const std::string& url, std::string_view body) const {
  std::unique_ptr<EasyHandle> handle = borrow();
  HttpReply reply;
  BodySink sink{reply.body, options_.most_reply_bytes};
  handle->set_request(url, {"Content-Type: application/json"}, sink);
  curl_easy_setopt(handle->get(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(handle->get(), CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());

  const CURLcode code = curl_easy_perform(handle->get());
  if (sink.overflowed)
    throw HttpError("the reply is over " + std::to_string(sink.most_bytes) + " bytes long");
  if (code != CURLE_OK) throw HttpError(handle->describe(code));
  curl_easy_getinfo(handle->get(), CURLINFO_RESPONSE_CODE, &reply.status);

  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  return reply;
}

}  // namespace stowage::kube
