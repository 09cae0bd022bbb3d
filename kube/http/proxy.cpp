#include "kube/http/proxy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "kube/http/url.h"

namespace stowage::kube {
namespace {

struct IpAddress {
  std::array<unsigned char, 16> bytes{};
  std::size_t bits = 0;  // 32 or 128.

  bool shares_prefix(const IpAddress& other, std::size_t length) const {
    if (bits != other.bits || length > bits) return false;
    for (std::size_t bit = 0; bit < length; ++bit) {
      if (((bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
  }
  bool operator==(const IpAddress&) const = default;
};

std::optional<IpAddress> parse_ip_address(const std::string& text) {
  const bool is_v6 = text.find(':') != std::string::npos;
  IpAddress address{.bits = is_v6 ? 128U : 32U};
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), address.bytes.data()) != 1) return std::nullopt;
  return address;
}

struct HostAndPort {
  std::string host;  // Without brackets.
  std::string port;  // Empty if there is none.
};

HostAndPort split_host_and_port(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {text, {}};
  if (text.starts_with('[') && text[colon - 1] == ']')
    return {text.substr(1, colon - 2), text.substr(colon + 1)};
  if (text.find(':') != colon) return {text, {}};  // An IPv6 address.
  return {text.substr(0, colon), text.substr(colon + 1)};
}

bool is_loopback(const std::string& host) {
  const std::optional<IpAddress> address = parse_ip_address(host);
  if (!address) return host == "localhost";
  return address->bits == 32 ? address->bytes[0] == 127 : address == parse_ip_address("::1");
}

// An entry of $NO_PROXY is "*", a CIDR block, or an address or domain with an optional port. A domain covers
// its subdomains, and itself unless it starts with "." or "*.".
bool no_proxy_entry_covers(const std::string& entry, const HostAndPort& target) {
  if (entry == "*") return true;
  const std::optional<IpAddress> address = parse_ip_address(target.host);
  if (const std::size_t slash = entry.find('/'); slash != std::string::npos) {
    const std::optional<IpAddress> network = parse_ip_address(entry.substr(0, slash));
    std::size_t length = 0;
    return address && network && absl::SimpleAtoi(entry.substr(slash + 1), &length) &&
           address->shares_prefix(*network, length);
  }
  const HostAndPort listed = split_host_and_port(entry);
  if (listed.host.empty() || (!listed.port.empty() && listed.port != target.port)) return false;
  if (address) return address == parse_ip_address(listed.host);
  if (listed.host.starts_with("*.")) return target.host.ends_with(listed.host.substr(1));
  if (listed.host.starts_with('.')) return target.host.ends_with(listed.host);
  return target.host == listed.host || target.host.ends_with('.' + listed.host);
}

std::string first_variable_set(const char* upper_case, const char* lower_case) {
  for (const char* name : {upper_case, lower_case}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return {};
}

}  // namespace

std::string proxy_from_environment(const std::string& url) {
  const ParsedUrl parsed(url);
  std::string proxy = parsed.get(CURLUPART_SCHEME) == "https"
                          ? first_variable_set("HTTPS_PROXY", "https_proxy")
                          : first_variable_set("HTTP_PROXY", "http_proxy");
  if (proxy.empty()) return {};
  const HostAndPort target = split_host_and_port(absl::AsciiStrToLower(parsed.get(CURLUPART_HOST)) + ':' +
                                                 parsed.get(CURLUPART_PORT, CURLU_DEFAULT_PORT));
  if (is_loopback(target.host)) return {};
  const std::string exclusions = absl::AsciiStrToLower(first_variable_set("NO_PROXY", "no_proxy"));
  for (const absl::string_view entry : absl::StrSplit(exclusions, ',')) {
    if (no_proxy_entry_covers(std::string(absl::StripAsciiWhitespace(entry)), target)) return {};
  }
  return proxy;
}

std::string proxy_for_libcurl(std::string_view address) {
  const bool has_scheme = address.find("://") != std::string_view::npos;
  ParsedUrl url((has_scheme ? "" : "http://") + std::string(address), CURLU_NON_SUPPORT_SCHEME);
  const std::string scheme = url.get(CURLUPART_SCHEME);
  if (scheme == "socks5" || scheme == "socks5h") {
    url.set(CURLUPART_SCHEME, "socks5h", CURLU_NON_SUPPORT_SCHEME);  // The proxy resolves names.
  } else if (scheme == "http" || scheme == "https") {
    url.set(CURLUPART_PORT, url.get(CURLUPART_PORT, CURLU_DEFAULT_PORT));  // libcurl's default is 1080.
  } else {
    throw HttpError("a proxy's scheme must be http, https or socks5");
  }
  return url.get(CURLUPART_URL);
}

}  // namespace stowage::kube
