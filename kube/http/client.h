#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "kube/http/easy_handle.h"

namespace stowage::kube {

struct HttpReply {
  long status = 0;
  std::string body;
};

// Makes blocking calls and keeps their connections for the next. Any number of threads may share it.
class HttpClient {
 public:
  struct Options {
    TlsOptions tls;
    std::chrono::milliseconds timeout{5000};  // For a whole call. Zero: none.
    std::size_t most_reply_bytes = std::size_t{1} << 30;
  };

  explicit HttpClient(Options options) : options_(std::move(options)) {}

  // Throws HttpError if no complete reply comes. Any status is a reply.
  HttpReply post_json(const std::string& url, std::string_view body) const;

 private:
  std::unique_ptr<EasyHandle> borrow() const;

  Options options_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<EasyHandle>> idle_;
};

}  // namespace stowage::kube
