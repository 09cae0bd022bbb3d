#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/node.h"
#include "model/object.h"
#include "model/quantity.h"

// What drivers and administrators publish for Dynamic Resource Allocation. model/resource_claim.h has what
// pods ask for.
//
// A stored object can have a field whose feature gate is off. It then comes from a cluster that runs with
// other gates, and `needs_gate` names that gate: a pod whose answer depends on the object is `unknown`.
namespace stowage::model {

// The nodes from which a device or an allocation can be used. With neither member, all of them.
struct NodeSelection {
  Symbol node_name;
  std::shared_ptr<const NodeSelector> selector;  // Its terms are well formed.

  bool matches(const Node& node) const {
    return node_name.empty() ? !selector || selector->matches(node) : node_name == node.name;
  }
};

struct DeviceAttribute {
  enum class Type : std::uint8_t { Int, Bool, String, Version };

  Symbol id;
  Symbol domain;  // The driver's name, if the slice gives none.
  Symbol value;   // As JSON spells it, without quotes.
  Type type = Type::String;

  bool has_value_of(const DeviceAttribute& other) const { return type == other.type && value == other.value; }
};

// How a request for part of a capacity is rounded up.
struct CapacityRequestPolicy {
  std::optional<Quantity> default_amount;
  std::vector<Quantity> valid_values;  // Ascending. There are either these or a range.
  std::optional<Quantity> min;
  std::optional<Quantity> max;
  std::optional<Quantity> step;
};

struct DeviceCapacity {
  Symbol id;
  Symbol domain;
  Symbol name;      // As the slice spells it, which is how a request must.
  Symbol spelling;  // Of the amount. Selectors can tell 1.5Gi from 1536Mi.
  Quantity amount;
  std::shared_ptr<const CapacityRequestPolicy> policy;
};

// What a slice offers to its devices, or what one of them draws on.
struct CounterSet {
  Symbol name;
  ResourceList counters;
};

struct Device {
  Symbol name;
  std::vector<DeviceAttribute> attributes;  // No two have the same domain and id.
  std::vector<DeviceCapacity> capacity;
  std::vector<Taint> taints;  // Only NoSchedule and NoExecute.
  std::vector<CounterSet> consumes_counters;
  std::vector<Symbol> binding_conditions;
  std::vector<Symbol> binding_failure_conditions;
  NodeSelection nodes;  // Only if the slice has `per_device_node_selection`.
  bool allows_multiple_allocations = false;
  bool binds_to_node = false;
  bool has_list_attributes = false;  // Their values are not read, so no selector can be judged.
  const char* needs_gate = nullptr;

  const DeviceAttribute* find_attribute(const Symbol& domain, const Symbol& id) const;
};

struct ResourceSlice : ObjectOf<Kind::ResourceSlice> {
  Symbol driver;
  Symbol pool;
  std::int64_t generation = 0;
  std::int64_t slices_in_pool = 1;
  NodeSelection nodes;
  bool per_device_node_selection = false;
  std::vector<Device> devices;
  std::vector<CounterSet> shared_counters;

  const NodeSelection& nodes_of(const Device& device) const {
    return per_device_node_selection ? device.nodes : nodes;
  }
  bool reaches(const Node& node) const;
};

struct DeviceClass : ObjectOf<Kind::DeviceClass> {
  std::vector<Symbol> selectors;  // CEL expressions.
  std::vector<Symbol> config;     // Each entry's `opaque`, as JSON. It is only copied into allocations.
  Symbol extended_resource_name;
};

struct DeviceTaintRule : ObjectOf<Kind::DeviceTaintRule> {
  std::optional<Taint> taint;  // Nothing if the rule has no effect on placement.
  // Those that are not empty must all match.
  Symbol driver;
  Symbol pool;
  Symbol device;
  Symbol device_class_name;       // These two exist up to 1.34.
  std::vector<Symbol> selectors;  // CEL expressions.
  const char* needs_gate = nullptr;
};

}  // namespace stowage::model
