#include "kube/http/easy_handle.h"

#include <curl/curl.h>

#include <new>

namespace stowage::kube {
namespace {

class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& text) {
    if (!url_) throw std::bad_alloc();
    set(CURLUPART_URL, text);
  }

  void set(CURLUPart part, const std::string& text) {
    const CURLUcode code = curl_url_set(url_.get(), part, text.c_str(), 0);
    if (code != CURLUE_OK) throw HttpError(std::string("not a usable URL: ") + curl_url_strerror(code));
  }

  // Empty if the URL lacks that part.
  std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? text : "";
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

bool is_loopback_host(const std::string& host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

void set_pem(CURL* handle, CURLoption data_option, const std::string& data, CURLoption file_option,
             const std::string& file) {
  if (!data.empty()) {
    curl_blob blob{const_cast<char*>(data.data()), data.size(), CURL_BLOB_COPY};
    curl_easy_setopt(handle, data_option, &blob);
  } else if (!file.empty()) {
    curl_easy_setopt(handle, file_option, file.c_str());
  }
}

CURL* new_curl_handle() {
  // Left to curl_easy_init(), this would race between threads.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw HttpError("libcurl could not start");
  return handle;
}

}  // namespace

void EasyHandle::FreeList::operator()(curl_slist* list) const { curl_slist_free_all(list); }

EasyHandle::List EasyHandle::make_list(const std::vector<std::string>& lines) {
  List list;
  for (const std::string& line : lines) {
    curl_slist* head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

EasyHandle::EasyHandle(const TlsOptions& tls) : server_name_(tls.server_name), handle_(new_curl_handle()) {
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(handle_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle_, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle_, CURLOPT_USERAGENT, "stowage");
  curl_easy_setopt(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle_, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  if (!tls.ca_data.empty() || !tls.ca_file.empty()) {
    // Or the system's authorities would be trusted as well.
    curl_easy_setopt(handle_, CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    curl_easy_setopt(handle_, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  set_pem(handle_, CURLOPT_CAINFO_BLOB, tls.ca_data, CURLOPT_CAINFO, tls.ca_file);
  set_pem(handle_, CURLOPT_SSLCERT_BLOB, tls.cert_data, CURLOPT_SSLCERT, tls.cert_file);
  set_pem(handle_, CURLOPT_SSLKEY_BLOB, tls.key_data, CURLOPT_SSLKEY, tls.key_file);
}

EasyHandle::~EasyHandle() { curl_easy_cleanup(handle_); }

void EasyHandle::set_request(const std::string& url, const std::vector<std::string>& headers) {
  ParsedUrl parsed(url);
  const std::string host = parsed.get(CURLUPART_HOST);
  std::vector<std::string> lines = headers;
  lines.emplace_back("Expect:");  // Or curl waits for leave to send a large body.
  std::vector<std::string> routes;
  if (!server_name_.empty() && parsed.get(CURLUPART_SCHEME) == "https") {
    // curl checks the certificate against the URL's host. So that becomes the server name, while the
    // connection and the Host header keep the real one.
    const std::string port = parsed.get(CURLUPART_PORT);
    lines.push_back("Host: " + host + (port.empty() ? "" : ':' + port));
    routes.push_back(server_name_ + "::" + host + ':');
    parsed.set(CURLUPART_HOST, server_name_);
  }
  List new_headers = make_list(lines);
  List new_routes = make_list(routes);
  curl_easy_setopt(handle_, CURLOPT_URL, parsed.get(CURLUPART_URL).c_str());
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, new_headers.get());
  curl_easy_setopt(handle_, CURLOPT_CONNECT_TO, new_routes.get());
  curl_easy_setopt(handle_, CURLOPT_NOPROXY, is_loopback_host(host) ? "*" : nullptr);
  headers_ = std::move(new_headers);
  connect_to_ = std::move(new_routes);
  error_[0] = '\0';
}

std::string EasyHandle::describe(int code) const {
  return error_[0] != '\0' ? error_.data() : curl_easy_strerror(static_cast<CURLcode>(code));
}

}  // namespace stowage::kube
