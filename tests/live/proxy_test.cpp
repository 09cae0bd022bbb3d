#include "kube/http/proxy.h"

#include <doctest/doctest.h>

#include "tests/live/scratch.h"

namespace stowage::live {
namespace {

TEST_CASE("NO_PROXY is matched as Go matches it") {
  struct Row {
    std::string exclusions, url;
    bool is_excluded;
  };
  const Row rows[] = {
      {"", "https://api.example", false},
      {"other, *", "https://api.example", true},
      {"example", "https://API.example", true},
      {"Api.Example", "https://api.example:6443", true},
      {"pi.example", "https://api.example", false},
      {".api.example", "https://api.example", false},
      {".example", "https://api.example", true},
      {"*.example", "https://api.example", true},
      {"*.api.example", "https://api.example", false},
      {"api.example:6443", "https://api.example:6443", true},
      {"api.example:6443", "https://api.example", false},
      {"api.example:443", "https://api.example", true},
      {"a.example b.example", "https://b.example", false},
      {"192.0.2.0/25", "https://192.0.2.127", true},
      {"192.0.2.0/25", "https://192.0.2.128", false},
      {"192.0.2.1:6443", "https://192.0.2.1:6443", true},
      {"2001:db8::/32", "https://[2001:db8::1]:6443", true},
      {"2001:db8:0::1", "https://[2001:db8::1]", true},
      {"[2001:db8::1]:80", "https://[2001:db8::1]", false},
      {"", "https://localhost", true},
      {"", "https://127.3.2.1", true},
      {"", "https://[::1]", true},
  };
  const ScratchVariable proxy("HTTPS_PROXY", "proxy.example:3128");
  const ScratchVariable unused("no_proxy", "");
  for (const Row& row : rows) {
    CAPTURE(row.exclusions);
    CAPTURE(row.url);
    const ScratchVariable exclusions("NO_PROXY", row.exclusions);
    CHECK(kube::proxy_from_environment(row.url).empty() == row.is_excluded);
  }
}

TEST_CASE("A proxy is chosen by the scheme, in upper case first, and never from ALL_PROXY") {
  const ScratchVariable variables[] = {{"ALL_PROXY", "all"}, {"HTTP_PROXY", "upper"}, {"http_proxy", "lower"},
                                       {"HTTPS_PROXY", ""},  {"https_proxy", ""},     {"NO_PROXY", ""},
                                       {"no_proxy", ""}};
  CHECK(kube::proxy_from_environment("http://api.example") == "upper");
  CHECK(kube::proxy_from_environment("https://api.example").empty());
  const ScratchVariable lower("https_proxy", "secure");
  CHECK(kube::proxy_from_environment("https://api.example") == "secure");
}

TEST_CASE("A proxy's address means what it means to Go") {
  CHECK(kube::proxy_for_libcurl("proxy.example") == "http://proxy.example:80/");
  CHECK(kube::proxy_for_libcurl("https://ann:pw@proxy.example") == "https://ann:pw@proxy.example:443/");
  CHECK(kube::proxy_for_libcurl("socks5://proxy.example:9") == "socks5h://proxy.example:9/");
  CHECK(mentions(error_from([] { kube::proxy_for_libcurl("socks4://proxy.example"); }), "scheme"));
}

}  // namespace
}  // namespace stowage::live
