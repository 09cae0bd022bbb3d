#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/configuration.h"

struct curl_slist;

namespace stowage::kube {

// PEM data takes precedence over a file. With no CA of its own, the system's are trusted.
using TlsOptions = model::ExtenderConfig::Tls;

class HttpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Where the body of a reply goes. A transfer fails if the body grows past `most_bytes`, or memory runs out.
struct BodySink {
  std::string& body;
  std::size_t most_bytes;
  bool overflowed = false;
};

// Owns a libcurl easy handle that speaks only HTTP and HTTPS and raises no signal. For one thread at a time.
class EasyHandle {
 public:
  // Without `proxy_url`, the environment chooses a proxy for each request.
  explicit EasyHandle(const TlsOptions& tls, std::string proxy_url = {});
  ~EasyHandle();
  EasyHandle(const EasyHandle&) = delete;
  EasyHandle& operator=(const EasyHandle&) = delete;

  void* get() const { return handle_; }  // A CURL*.

  // Aims the next transfer. Headers are as in "Accept: application/json". Throws HttpError for a bad URL.
  // As in Go, `server_name` changes only what TLS checks. `sink` must outlast the transfer.
  void set_request(const std::string& url, const std::vector<std::string>& headers, BodySink& sink);

  // What went wrong in a transfer that ended with this CURLcode.
  std::string describe(int code) const;

 private:
  struct FreeList {
    void operator()(curl_slist* list) const;
  };
  using List = std::unique_ptr<curl_slist, FreeList>;
  static List make_list(const std::vector<std::string>& lines);

  std::string server_name_;
  std::string proxy_url_;
  void* handle_;
  List headers_;
  List connect_to_;
  std::array<char, 256> error_{};
};

}  // namespace stowage::kube
