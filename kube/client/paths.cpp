#include "kube/client/paths.h"

#include <absl/strings/ascii.h>

namespace stowage::kube {

std::string url_escape(std::string_view text) {
  static constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const unsigned char byte : text) {
    if (absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~') {
      escaped += static_cast<char>(byte);
    } else {
      escaped += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return escaped;
}

std::string collection_path(model::Kind kind, std::string_view ns) {
  const model::KindInfo& about = model::info(kind);
  std::string path = about.api_version == "v1" ? "/api/" : "/apis/";
  path += about.api_version;
  if (!ns.empty()) path.append("/namespaces/").append(url_escape(ns));
  return path.append("/").append(about.plural);
}

std::string object_path(model::Kind kind, std::string_view ns, std::string_view name) {
  return collection_path(kind, ns) + '/' + url_escape(name);
}

std::string group_suffix(model::Kind kind) {
  const std::string_view version = model::info(kind).api_version;
  return version == "v1" ? "" : '.' + std::string(version.substr(0, version.find('/')));
}

std::string resource_name(model::Kind kind) {
  return std::string(model::info(kind).plural) + group_suffix(kind);
}

}  // namespace stowage::kube
