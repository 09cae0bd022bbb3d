#include "live/write/allocation_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <span>

#include "kube/extender/affinity_json.h"
#include "kube/json/writer.h"

namespace stowage::live {
namespace {

using kube::JsonWriter;
using kube::Value;

std::string device_entry(std::string_view request, std::string_view driver, std::string_view pool,
                         std::string_view device) {
  return fmt::format("{} {} {} {}\n", request, driver, pool, device);
}

std::string random_uuid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{:08x}", random(), random() & 0xffff,
                     random() & 0xfff, random() & 0xfff, random() & 0xffff, random());
}

// The `exactly` or the subrequest that a result names.
Value stored_request(Value claim, std::string_view result_name) {
  const std::string_view name = result_name.substr(0, result_name.find('/'));
  for (const Value request : claim["spec"]["devices"]["requests"].items()) {
    if (request["name"].string() != name) continue;
    if (name == result_name) return request["exactly"];
    for (const Value alternative : request["firstAvailable"].items()) {
      if (alternative["name"].string() == result_name.substr(name.size() + 1)) return alternative;
    }
  }
  return {};
}

void add_result(JsonWriter& json, const model::AllocatedDevice& device, Value claim) {
  json.add("request", device.request).add("driver", device.driver).add("pool", device.pool);
  json.add("device", device.device).add_unless_empty("adminAccess", device.admin_access);
  // The eviction controller reads them from here.
  if (const Value tolerations = stored_request(claim, device.request.view())["tolerations"])
    json.add("tolerations", tolerations);
  if (!device.is_share) return;
  json.add("shareID", random_uuid()).key("consumedCapacity").open_map();
  for (const model::Resource& each : device.consumed_capacity) json.add(each.name.view(), each.amount.str());
  json.close();
}

bool has_result_for(const model::Allocation& allocation, std::string_view request) {
  return std::ranges::any_of(allocation.devices, [&](const model::AllocatedDevice& device) {
    const std::string_view name = device.request.view();
    return name == request || name.substr(0, name.find('/')) == request;
  });
}

void add_class_config(JsonWriter& json, const model::ResourceClaim& claim,
                      const model::ObjectStore& objects) {
  for (const model::DeviceRequest& request : claim.spec->requests) {
    for (const model::DeviceSubRequest& alternative : request.alternatives) {
      const auto* device_class = objects.find<model::DeviceClass>({}, alternative.class_name);
      if (device_class == nullptr || !has_result_for(*claim.allocation, alternative.result_name.view()))
        continue;
      for (const model::Symbol& opaque : device_class->config) {
        json.open_map()
            .add("source", "FromClass")
            .add_list("requests", std::span(&alternative.result_name, 1));
        json.add("opaque", kube::RawJson{opaque.view()}).close();
      }
    }
  }
}

// Without the entries that are only for subrequests which were passed over.
void add_claim_config(JsonWriter& json, const model::Allocation& allocation, Value claim) {
  for (const Value config : claim["spec"]["devices"]["config"].items()) {
    bool applies = config["requests"].size() == 0;
    for (const Value request : config["requests"].items())
      applies |= has_result_for(allocation, request.string());
    if (applies) json.open_map().add("source", "FromClaim").add_all(config).close();
  }
}

model::NodeSelector selector_for_node(const model::Symbol& name) {
  return {
      .terms = {{.match_fields = {{.key = "metadata.name", .op = model::Operator::In, .values = {name}}}}}};
}

}  // namespace

std::string allocation_json(const model::ResourceClaim& claim, Value stored,
                            const model::ObjectStore& objects) {
  const model::Allocation& allocation = *claim.allocation;
  JsonWriter json;
  json.key("devices").open_map();
  json.add_rows("results", allocation.devices, [&](const auto& device) { add_result(json, device, stored); });
  json.key("config").open_list();
  add_class_config(json, claim, objects);
  add_claim_config(json, allocation, stored);
  json.close().close();
  if (!allocation.nodes.node_name.empty()) {
    json.add("nodeSelector", kube::node_selector_json(selector_for_node(allocation.nodes.node_name)));
  } else if (allocation.nodes.selector) {
    json.add("nodeSelector", kube::node_selector_json(*allocation.nodes.selector));
  }
  return json.str();
}

std::string allocated_devices(const model::Allocation& allocation) {
  std::string text;
  for (const model::AllocatedDevice& each : allocation.devices)
    text += device_entry(each.request.view(), each.driver.view(), each.pool.view(), each.device.view());
  return text;
}

std::string allocated_devices(Value allocation) {
  std::string text;
  for (const Value each : allocation["devices"]["results"].items()) {
    text += device_entry(each["request"].string(), each["driver"].string(), each["pool"].string(),
                         each["device"].string());
  }
  return text;
}

}  // namespace stowage::live
