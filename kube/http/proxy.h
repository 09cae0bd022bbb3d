#pragma once

#include <string>
#include <string_view>

namespace stowage::kube {

// Kubernetes' programs choose a proxy by the rules of Go's net/http, which differ from libcurl's.

// The proxy that $HTTPS_PROXY or $HTTP_PROXY names for a URL, or empty if there is none, $NO_PROXY excludes
// the host, or the host is this machine. The variables may be in lower case. Throws HttpError for a bad URL.
std::string proxy_from_environment(const std::string& url);

// A proxy's address as Go reads it, written so that libcurl reads the same. Throws HttpError.
std::string proxy_for_libcurl(std::string_view address);

}  // namespace stowage::kube
