#include "kube/config/extenders.h"

#include <absl/strings/escaping.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "kube/config/fields.h"

namespace stowage::kube {
namespace {

std::string read_pem_data(Value value) {
  std::string bytes;
  if (!absl::Base64Unescape(std::string(value.string()), &bytes)) value.fail("is not base64");
  return bytes;
}

// Checked now, as upstream does: an ignorable extender that fails each call would go unnoticed.
std::string read_pem_path(Value value, Value overriding_data) {
  std::string path(value.string());
  if (!path.empty() && overriding_data.string().empty() && access(path.c_str(), R_OK) != 0) {
    const std::string reason = std::generic_category().message(errno);
    value.fail("cannot read " + quote(path) + ": " + reason);
  }
  return path;
}

model::ExtenderConfig::Tls read_extender_tls(Value value) {
  allow_fields(value,
               {"insecure", "serverName", "certFile", "keyFile", "caFile", "certData", "keyData", "caData"});
  model::ExtenderConfig::Tls tls{
      .insecure = value["insecure"].boolean(),
      .server_name = std::string(value["serverName"].string()),
      .cert_file = read_pem_path(value["certFile"], value["certData"]),
      .key_file = read_pem_path(value["keyFile"], value["keyData"]),
      .ca_file = read_pem_path(value["caFile"], value["caData"]),
      .cert_data = read_pem_data(value["certData"]),
      .key_data = read_pem_data(value["keyData"]),
      .ca_data = read_pem_data(value["caData"]),
  };
  if (tls.insecure && !(tls.ca_file.empty() && tls.ca_data.empty())) {
    value["insecure"].fail("cannot be combined with caFile or caData");
  }
  return tls;
}

// All but `managedResources`.
model::ExtenderConfig read_extender(Value item) {
  allow_fields(
      item, {"urlPrefix", "filterVerb", "prioritizeVerb", "preemptVerb", "bindVerb", "weight", "enableHTTPS",
             "tlsConfig", "httpTimeout", "nodeCacheCapable", "ignorable", "managedResources"});
  model::ExtenderConfig extender{
      .url_prefix = std::string(item["urlPrefix"].string()),
      .filter_verb = std::string(item["filterVerb"].string()),
      .prioritize_verb = std::string(item["prioritizeVerb"].string()),
      .preempt_verb = std::string(item["preemptVerb"].string()),
      .bind_verb = std::string(item["bindVerb"].string()),
      .weight = item["weight"].integer(),
      .enable_https = item["enableHTTPS"].boolean(),
      .tls = read_extender_tls(item["tlsConfig"]),
      .node_cache_capable = item["nodeCacheCapable"].boolean(),
      .ignorable = item["ignorable"].boolean(),
  };
  if (const auto timeout = read_duration(item["httpTimeout"]); timeout.count() != 0)
    extender.timeout = timeout;
  if (!extender.prioritize_verb.empty() && extender.weight <= 0) {
    item.required("weight").fail("must be positive for an extender with a prioritizeVerb");
  }
  return extender;
}

}  // namespace

void read_extenders(Value extenders, model::Configuration& configuration) {
  std::set<model::Symbol> managed;
  std::vector<model::Symbol> ignored;
  bool has_binder = false;
  for (const Value item : extenders.items()) {
    model::ExtenderConfig& extender = configuration.extenders.emplace_back(read_extender(item));
    if (!extender.bind_verb.empty() && std::exchange(has_binder, true)) {
      item["bindVerb"].fail("only one extender may bind");
    }
    for (const Value resource : item["managedResources"].items()) {
      allow_fields(resource, {"name", "ignoredByScheduler"});
      const Value field = resource.required("name");
      const model::Symbol name(field.string());
      if (!model::is_extended_resource(name.view())) {
        field.fail(quote(name.view()) + " is not an extended resource, such as example.com/gpu");
      }
      if (!managed.insert(name).second) field.fail(quote(name.view()) + " is already managed by an extender");
      extender.managed_resources.push_back(name);
      if (resource["ignoredByScheduler"].boolean()) ignored.push_back(name);
    }
  }
  std::stable_partition(configuration.extenders.begin(), configuration.extenders.end(),
                        [](const model::ExtenderConfig& extender) { return !extender.ignorable; });
  if (ignored.empty()) return;
  // Upstream replaces the profile's own list, and does not add to it.
  for (model::Profile& profile : configuration.profiles) profile.args.fit.ignored_resources = ignored;
}

}  // namespace stowage::kube
