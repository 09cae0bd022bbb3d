#pragma once

#include <array>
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

// Owns a libcurl easy handle that speaks only HTTP and HTTPS and raises no signal. For one thread at a time.
class EasyHandle {
 public:
  explicit EasyHandle(const TlsOptions& tls);
  ~EasyHandle();
  EasyHandle(const EasyHandle&) = delete;
  EasyHandle& operator=(const EasyHandle&) = delete;

  void* get() const { return handle_; }  // A CURL*.

  // Aims the next transfer. Headers are as in "Accept: application/json". Throws HttpError for a bad URL.
  // As in Go, loopback is never reached through a proxy, and `server_name` changes only what TLS checks.
  void set_request(const std::string& url, const std::vector<std::string>& headers);

  // What went wrong in a transfer that ended with this CURLcode.
  std::string describe(int code) const;

 private:
  struct FreeList {
    void operator()(curl_slist* list) const;
  };
  using List = std::unique_ptr<curl_slist, FreeList>;
  static List make_list(const std::vector<std::string>& lines);

  std::string server_name_;
  void* handle_;
  List headers_;
  List connect_to_;
  std::array<char, 256> error_{};
};

}  // namespace stowage::kube
