#include "controllers/kinds/pod_signs.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>
#include <string>

namespace stowage::controllers {
namespace {

bool has_any_member(kube::Value map, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return !map[key].is_null(); });
}

bool names_compute_resource(kube::Value amounts) {
  if (!amounts.is_object()) return false;
  for (const auto [name, amount] : amounts.members()) {
    const bool is_resource = name == "cpu" || name == "memory" || name == "gpu" ||
                             name == "ephemeral-storage" || name.starts_with("hugepages-") ||
                             name.find('/') != std::string_view::npos;
    if (is_resource && (amount.is_string() || amount.is_number())) return true;
  }
  return false;
}

// Operators vary the names: `sidecarContainers`, `workerPodTemplate`, `proxyResources`.
bool is_sign_of_pods(const std::string& key, kube::Value value) {
  if ((!value.is_object() && !value.is_array()) || value.size() == 0) return false;
  if (key.ends_with("containers")) return true;
  if (!value.is_object()) return false;
  for (const std::string_view ending : {"podtemplate", "podtemplatespec", "podspec", "jobtemplate"}) {
    if (key.ends_with(ending)) return true;
  }
  if (names_compute_resource(value["requests"]) || names_compute_resource(value["limits"])) return true;
  if (key.find("resource") != std::string::npos && has_any_member(value, {"cpu", "memory", "gpu"})) {
    return names_compute_resource(value);
  }
  return value["image"] &&
         (key.ends_with("container") || has_any_member(value, {"command", "args", "script", "replicas"}));
}

kube::Value find_sign_within(const std::string& key, kube::Value value) {
  if (is_sign_of_pods(key, value)) return value;
  if (value.is_array()) {
    for (const kube::Value item : value.items()) {
      if (const kube::Value sign = find_sign_within(key, item)) return sign;
    }
  } else if (value.is_object()) {
    for (const auto [inner_key, member] : value.members()) {
      if (!member.is_object() && !member.is_array()) continue;
      if (const kube::Value sign = find_sign_within(absl::AsciiStrToLower(std::string(inner_key)), member))
        return sign;
    }
  }
  return {};
}

}  // namespace

kube::Value find_sign_of_pods(kube::Value resource) {
  for (const auto [key, value] : resource.members()) {
    if (key == "metadata" || key == "status") continue;
    if (const kube::Value sign = find_sign_within(absl::AsciiStrToLower(std::string(key)), value))
      return sign;
  }
  return {};
}

}  // namespace stowage::controllers
