#include "kube/http/easy_handle.h"

#include "kube/http/system_authorities.h"

#include <curl/curl.h>

#include <new>

#include "kube/http/proxy.h"
#include "kube/http/url.h"

namespace stowage::kube {
namespace {

// Returning less than was given ends the transfer. No exception may cross libcurl, which is C.
std::size_t append_to_body(char* data, std::size_t /*one*/, std::size_t size, void* context) noexcept {
  BodySink& sink = *static_cast<BodySink*>(context);
  try {
    sink.overflowed = size > sink.most_bytes - sink.body.size();
    if (sink.overflowed) return 0;
    sink.body.append(data, size);
    return size;
  } catch (...) {
    return 0;
  }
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

EasyHandle::EasyHandle(const TlsOptions& tls, std::string proxy_url)
    : server_name_(tls.server_name), proxy_url_(std::move(proxy_url)), handle_(new_curl_handle()) {
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(handle_, CURLOPT_NOPROXY, "");  // set_request() reads the environment, not libcurl.
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle_, CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(handle_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle_, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle_, CURLOPT_USERAGENT, "stowage");
  curl_easy_setopt(handle_, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle_, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
  curl_easy_setopt(handle_, CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  // Authorities that are given take the place of the system's.
  const bool has_own = !tls.ca_data.empty() || !tls.ca_file.empty();
  curl_easy_setopt(handle_, CURLOPT_CAINFO, has_own ? nullptr : system_authorities_file());
  curl_easy_setopt(handle_, CURLOPT_CAPATH, has_own ? nullptr : system_authorities_folder());
  set_pem(handle_, CURLOPT_CAINFO_BLOB, tls.ca_data, CURLOPT_CAINFO, tls.ca_file);
  set_pem(handle_, CURLOPT_SSLCERT_BLOB, tls.cert_data, CURLOPT_SSLCERT, tls.cert_file);
  set_pem(handle_, CURLOPT_SSLKEY_BLOB, tls.key_data, CURLOPT_SSLKEY, tls.key_file);
}

EasyHandle::~EasyHandle() { curl_easy_cleanup(handle_); }

void EasyHandle::set_request(const std::string& url, const std::vector<std::string>& headers,
                             BodySink& sink) {
  ParsedUrl parsed(url);
  const std::string host = parsed.get(CURLUPART_HOST);
  std::vector<std::string> lines = headers;
  lines.emplace_back("Expect:");  // Or curl asks the server before it sends a large body.
  std::vector<std::string> routes;
  if (!server_name_.empty() && parsed.get(CURLUPART_SCHEME) == "https") {
    // curl checks the certificate against the URL's host. So that becomes the server name, while the
    // connection and the Host header keep the real one.
    const std::string port = parsed.get(CURLUPART_PORT);
    lines.push_back("Host: " + host + (port.empty() ? "" : ':' + port));
    routes.push_back(server_name_ + "::" + host + ':');
    parsed.set(CURLUPART_HOST, server_name_);
  }
  const std::string proxy = proxy_url_.empty() ? proxy_from_environment(url) : proxy_url_;
  curl_easy_setopt(handle_, CURLOPT_PROXY, proxy.empty() ? "" : proxy_for_libcurl(proxy).c_str());
  List new_headers = make_list(lines);
  List new_routes = make_list(routes);
  curl_easy_setopt(handle_, CURLOPT_URL, parsed.get(CURLUPART_URL).c_str());
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, new_headers.get());
  curl_easy_setopt(handle_, CURLOPT_CONNECT_TO, new_routes.get());
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, &sink);
  headers_ = std::move(new_headers);
  connect_to_ = std::move(new_routes);
  error_[0] = '\0';
}

std::string EasyHandle::describe(int code) const {
  return error_[0] != '\0' ? error_.data() : curl_easy_strerror(static_cast<CURLcode>(code));
}

}  // namespace stowage::kube
