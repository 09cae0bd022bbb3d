#include <absl/strings/ascii.h>

#include <algorithm>

#include "cel/selector.h"
#include "kube/decode/devices/parts.h"
#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

DeviceGate partitions_gate(const DecodeContext& context) {
  return {context.release().partitionable_devices, "DRAPartitionableDevices"};
}

void read_attribute_value(DecodeContext& context, Value fields, model::DeviceAttribute& attribute,
                          model::Device& device) {
  using Type = model::DeviceAttribute::Type;
  constexpr std::size_t kLongestValue = 64;
  int count = 0;
  for (const auto [key, value] : fields.members()) {
    if (!value) continue;
    if (key == "string" || key == "version") {
      attribute.type = key == "string" ? Type::String : Type::Version;
      attribute.value = context.symbol(value);
    } else if (key == "int") {
      attribute.type = Type::Int;
      attribute.value = model::Symbol(std::to_string(value.integer()));
    } else if (key == "bool") {
      attribute.type = Type::Bool;
      attribute.value = value.boolean() ? "true" : "false";
    } else {
      continue;
    }
    ++count;
  }
  if (!context.is_manifest) {
    device.has_list_attributes |= count == 0;
    return;
  }
  if (count != 1) fields.fail("must have exactly one of int, bool, string and version");
  if (attribute.value.view().size() > kLongestValue) fields.fail("may be at most 64 bytes long");
  if (attribute.type != Type::Version) return;
  if (const std::optional<std::string> fault = cel::version_fault(attribute.value.view()))
    fields["version"].fail(quote(attribute.value.view()) + " is not a version such as 1.2.3: " + *fault);
}

// Of an entry that is given both with and without the driver's domain, the one with it counts.
template <class Entry, class Read>
std::vector<Entry> read_device_entries(DecodeContext& context, Value map, const model::Symbol& driver,
                                       Read read) {
  std::vector<Entry> entries;
  entries.reserve(map.size());
  for (const Member member : map.members()) {
    Entry entry;
    std::tie(entry.domain, entry.id) = split_attribute_name(context, member.key, member.value);
    const bool is_bare = entry.domain.empty();
    if (is_bare) entry.domain = driver;
    read(member, entry);
    const auto earlier = std::find_if(entries.begin(), entries.end(), [&](const Entry& it) {
      return it.id == entry.id && it.domain == entry.domain;
    });
    if (earlier == entries.end()) {
      entries.push_back(std::move(entry));
    } else if (!is_bare) {
      *earlier = std::move(entry);
    }
  }
  return entries;
}

std::shared_ptr<const model::CapacityRequestPolicy> read_request_policy(DecodeContext& context,
                                                                        Value fields) {
  if (!fields) return nullptr;
  const Value range = fields["validRange"];
  model::CapacityRequestPolicy policy{
      .default_amount = read_optional_quantity(context, fields["default"]),
      .valid_values = read_list(context, fields["validValues"],
                                [&](DecodeContext&, Value it) { return read_quantity(context, it); }),
      .min = range ? read_optional_quantity(context, range.required("min")) : std::nullopt,
      .max = read_optional_quantity(context, range["max"]),
      .step = read_optional_quantity(context, range["step"])};
  if (policy.step && policy.step->is_zero()) range["step"].fail("must be above 0");
  if (context.is_manifest) {
    if (range && !policy.valid_values.empty()) fields.fail("may have only one of validValues and validRange");
    if (range || !policy.valid_values.empty()) fields.required("default");
    if (!std::is_sorted(policy.valid_values.begin(), policy.valid_values.end()))
      fields["validValues"].fail("must be in ascending order");
  }
  return std::make_shared<const model::CapacityRequestPolicy>(std::move(policy));
}

void read_capacity(DecodeContext& context, const Member& member, model::DeviceCapacity& capacity,
                   model::Device& device) {
  // v1alpha3 has the quantity itself here.
  const bool is_bare = !member.value.is_object() && !is_current_device_manifest(context);
  const Value amount = is_bare ? member.value : member.value.required("value");
  capacity.name = context.symbols.intern(member.key);
  capacity.amount = read_quantity(context, amount);
  const std::string spelling = amount.is_string() ? std::string(amount.string()) : amount.json();
  capacity.spelling = context.symbols.intern(std::string(absl::StripAsciiWhitespace(spelling)));
  if (is_bare) return;
  const DeviceGate gate{context.release().consumable_capacity, "DRAConsumableCapacity"};
  capacity.policy = read_request_policy(
      context, read_gated(context, member.value["requestPolicy"], gate, device.needs_gate));
}

std::vector<model::CounterSet> read_counter_sets(DecodeContext& context, Value list,
                                                 std::string_view name_field) {
  return read_list(context, list, [&](DecodeContext&, Value set) {
    const auto read_amount = [&](const Member& counter) {
      return read_quantity(context, counter.value.required("value"));
    };
    return model::CounterSet{read_required_name(context, Syntax::dns_label, set, name_field),
                             read_map<model::Resource>(context, set["counters"], read_amount)};
  });
}

// Nothing for an effect that does not keep a device from being allocated.
std::optional<model::Taint> read_device_taint(DecodeContext& context, Value fields) {
  model::Taint taint{.key = read_required_name(context, Syntax::qualified_name, fields, "key"),
                     .value = read_name(context, Syntax::label_value, fields["value"])};
  const std::string_view effect = fields["effect"].string();
  if (effect == "NoExecute") taint.effect = model::TaintEffect::NoExecute;
  if (effect == "NoExecute" || effect == "NoSchedule") return taint;
  if (context.is_manifest && !(effect == "None" && context.release().device_taint_effect_none))
    fields.fail_at("effect", "must be NoSchedule or NoExecute");
  return std::nullopt;
}

// Of a slice or a device. `others` counts the further ways in which it may say where it is.
model::NodeSelection read_placement(DecodeContext& context, Value fields, int others) {
  const Value selector = fields["nodeSelector"];
  model::NodeSelection nodes;
  if (const std::optional<model::NodeSelector> read = read_node_selector(context, selector)) {
    if (read->terms.size() != 1) selector.fail_at("nodeSelectorTerms", "must have exactly one term");
    nodes.selector = std::make_shared<const model::NodeSelector>(read->well_formed());
  }
  nodes.node_name = read_name(context, Syntax::dns_subdomain, fields["nodeName"]);
  const int ways =
      others + !nodes.node_name.empty() + (nodes.selector != nullptr) + fields["allNodes"].boolean();
  if (context.is_manifest && ways != 1)
    fields.fail("must have exactly one of nodeName, nodeSelector and allNodes");
  // A way of a later release selects no node, as it does for a scheduler that does not know it.
  if (ways == 0) nodes.selector = std::make_shared<const model::NodeSelector>();
  return nodes;
}

void read_gated_device_fields(DecodeContext& context, Value fields, model::Device& device) {
  const model::Release& release = context.release();
  const DeviceGate binding{release.device_binding_conditions, "DRADeviceBindingConditions"};
  for (const auto [key, value] : fields.members()) {
    const auto gated = [&, field = value](DeviceGate gate) {
      return read_gated(context, field, gate, device.needs_gate);
    };
    if (key == "taints") {
      for (const Value item : gated({release.device_taints, "DRADeviceTaints"}).items()) {
        if (std::optional<model::Taint> taint = read_device_taint(context, item))
          device.taints.push_back(std::move(*taint));
      }
    } else if (key == "consumesCounters") {
      device.consumes_counters = read_counter_sets(context, gated(partitions_gate(context)), "counterSet");
    } else if (key == "allowMultipleAllocations") {
      device.allows_multiple_allocations =
          gated({release.consumable_capacity, "DRAConsumableCapacity"}).boolean();
    } else if (key == "bindsToNode") {
      device.binds_to_node = gated(binding).boolean();
    } else if (key == "bindingConditions") {
      device.binding_conditions = read_symbols(context, gated(binding));
    } else if (key == "bindingFailureConditions") {
      device.binding_failure_conditions = read_symbols(context, gated(binding));
    } else if (key == "nodeAllocatableResourceMappings") {
      gated({false, "DRANodeAllocatableResources"});
    }
  }
}

model::Device read_device(DecodeContext& context, Value item, const model::ResourceSlice& slice) {
  constexpr std::size_t kMostEntries = 32;
  const Value basic = item["basic"];
  if (basic && is_current_device_manifest(context))
    basic.fail("exists only in v1beta1; in this version its fields stand in the device itself");
  const Value fields = basic ? basic : item;
  model::Device device{.name = read_required_name(context, Syntax::dns_label, item, "name")};
  const Value attributes = fields["attributes"];
  const Value capacity = fields["capacity"];
  if (attributes.size() + capacity.size() > kMostEntries)
    fields.fail("may have at most 32 attributes and capacities in all");
  device.attributes = read_device_entries<model::DeviceAttribute>(
      context, attributes, slice.driver, [&](const Member& member, model::DeviceAttribute& it) {
        read_attribute_value(context, member.value, it, device);
      });
  device.capacity = read_device_entries<model::DeviceCapacity>(
      context, capacity, slice.driver,
      [&](const Member& member, model::DeviceCapacity& it) { read_capacity(context, member, it, device); });
  read_gated_device_fields(context, fields, device);
  if (slice.per_device_node_selection) device.nodes = read_placement(context, fields, 0);
  return device;
}

// Up to 1.34 a device draws on counters of its own slice. Later, counters have slices to themselves.
void check_counter_layout(const DecodeContext& context, Value spec, const model::ResourceSlice& slice) {
  if (context.release().device_counters_span_pool) {
    if (!slice.shared_counters.empty() && !slice.devices.empty())
      spec.fail("may have only one of sharedCounters and devices in this release of Kubernetes");
    return;
  }
  for (const model::Device& device : slice.devices) {
    for (const model::CounterSet& drawn : device.consumes_counters) {
      const auto offers_it = [&](const model::CounterSet& set) {
        return set.name == drawn.name &&
               std::all_of(drawn.counters.begin(), drawn.counters.end(), [&](const model::Resource& it) {
                 return model::find(set.counters, it.name) != nullptr;
               });
      };
      if (std::none_of(slice.shared_counters.begin(), slice.shared_counters.end(), offers_it))
        spec.fail_at("sharedCounters",
                     "lacks counters that the device " + quote(device.name.view()) + " consumes");
    }
  }
}

}  // namespace

void read_object(DecodeContext& context, Value object, model::ResourceSlice& slice) {
  constexpr std::size_t kMostDevices = 128;
  const Value spec = context.is_manifest ? object.required("spec") : object["spec"];
  const Value pool = spec["pool"];
  slice.driver = context.symbol(spec["driver"]);
  slice.pool = context.symbol(pool["name"]);
  slice.generation = pool["generation"].integer();
  slice.slices_in_pool = pool["resourceSliceCount"].integer();
  if (context.is_manifest) {
    check_syntax(context, Syntax::dns_subdomain,
                 absl::AsciiStrToLower(std::string(spec.required("driver").string())), spec["driver"]);
    if (slice.pool.empty()) spec.required("pool").fail_at("name", "is required");
    if (slice.generation < 0) pool["generation"].fail("must not be negative");
    if (slice.slices_in_pool < 1) pool.fail_at("resourceSliceCount", "must be at least 1");
  }
  const char* needs_gate = nullptr;
  const DeviceGate gate = partitions_gate(context);
  slice.per_device_node_selection =
      read_gated(context, spec["perDeviceNodeSelection"], gate, needs_gate).boolean();
  slice.shared_counters =
      read_counter_sets(context, read_gated(context, spec["sharedCounters"], gate, needs_gate), "name");
  slice.nodes = read_placement(context, spec, slice.per_device_node_selection ? 1 : 0);
  const Value devices = with_at_most(context, kMostDevices, spec["devices"]);
  require_distinct_names(context, devices);
  slice.devices = read_list(context, devices, [&](DecodeContext&, Value item) {
    model::Device device = read_device(context, item, slice);
    if (needs_gate != nullptr && slice.per_device_node_selection) device.needs_gate = needs_gate;
    return device;
  });
  if (context.is_manifest) check_counter_layout(context, spec, slice);
}

void read_object(DecodeContext& context, Value object, model::DeviceClass& device_class) {
  const Value spec = object["spec"];
  device_class.selectors = read_device_selectors(context, spec["selectors"]);
  device_class.config = read_list(context, spec["config"], [](DecodeContext&, Value item) {
    return model::Symbol(item["opaque"].json());
  });
  const char* needs_gate = nullptr;  // The plugin sees for itself that the gate is off.
  const DeviceGate gate{context.release().device_extended_resources, "DRAExtendedResource"};
  const Value resource = read_gated(context, spec["extendedResourceName"], gate, needs_gate);
  device_class.extended_resource_name = context.symbol(resource);
  if (context.is_manifest && resource && !model::is_extended_resource(resource.string()))
    resource.fail(quote(resource.string()) +
                  " is not the name of an extended resource, such as example.com/gpu");
}

void read_object(DecodeContext& context, Value object, model::DeviceTaintRule& rule) {
  const model::Release& release = context.release();
  const DeviceGate gate{release.device_taint_rules,
                        release.device_taints ? "DRADeviceTaintRules" : "DRADeviceTaints"};
  const Value spec = read_gated(context, object["spec"], gate, rule.needs_gate);
  if (!spec) return;
  const Value selector = spec["deviceSelector"];
  rule.taint = read_device_taint(context, spec.required("taint"));
  if (!selector)
    rule.taint.reset();  // An empty selector matches every device, but a missing one matches none.
  rule.driver = context.symbol(selector["driver"]);
  rule.pool = context.symbol(selector["pool"]);
  rule.device = context.symbol(selector["device"]);
  rule.device_class_name = context.symbol(selector["deviceClassName"]);
  rule.selectors = read_device_selectors(context, selector["selectors"]);
}

}  // namespace stowage::kube::decode
