#include "plugins/devices/inventory.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "plugins/devices/selector_answers.h"

namespace stowage::plugins::devices {
namespace {

bool has_gated_features(const model::Device& device) {
  return !device.taints.empty() || !device.consumes_counters.empty() || !device.binding_conditions.empty() ||
         device.allows_multiple_allocations || device.needs_gate != nullptr;
}

std::string needs_gate_message(const ListedDevice& listed, const char* gate) {
  return fmt::format(
      "the device {} depends on the feature gate {}, which is off; if the cluster has it on, pass "
      "--feature-gates {}=true",
      listed.full_name(), gate, gate);
}

bool matches_names(const model::DeviceTaintRule& rule, const ListedDevice& listed) {
  return (rule.driver.empty() || rule.driver == listed.slice->driver) &&
         (rule.pool.empty() || rule.pool == listed.slice->pool) &&
         (rule.device.empty() || rule.device == listed.device->name);
}

template <class Range, class Item>
void add_unless_last(Range& range, Item item) {
  if (range.empty() || range.back() != item) range.push_back(item);
}

}  // namespace

std::string ListedDevice::full_name() const {
  return fmt::format("{}/{}/{}", slice->driver.view(), slice->pool.view(), device->name.view());
}

Inventory::Inventory(const model::ObjectStore& objects, const model::Release& release) : release_(release) {
  const model::ObjectStore::Table& slices = objects.all(model::Kind::ResourceSlice);
  std::size_t count = 0;
  objects.for_each<model::ResourceSlice>(
      [&](const model::ResourceSlice& slice) { count += slice.devices.size(); });
  devices_.reserve(count);
  identities_.reserve(count);
  pools_.reserve(slices.size());
  pools_by_name_.reserve(slices.size());
  pools_by_node_.reserve(slices.size());
  for (const auto& [name, slice] : slices)
    add_slice(std::static_pointer_cast<const model::ResourceSlice>(slice));
  for (Pool& pool : pools_) judge_pool(pool);
  objects.for_each<model::DeviceTaintRule>(
      [&](const model::DeviceTaintRule& rule) { apply_taint_rule(rule, objects); });
}

void Inventory::add_slice(std::shared_ptr<const model::ResourceSlice> slice) {
  const PoolId pool = pools_by_name_.try_emplace({slice->driver, slice->pool}, pools_.size()).first->second;
  if (pool == pools_.size()) pools_.emplace_back();
  if (slice->nodes.node_name.empty()) {
    add_unless_last(network_pools_, pool);
  } else {
    add_unless_last(pools_by_node_[slice->nodes.node_name], pool);
  }
  const auto first = static_cast<DeviceId>(devices_.size());
  for (const model::Device& device : slice->devices) {
    const auto id = static_cast<DeviceId>(devices_.size());
    const DeviceId identity = identities_.try_emplace({pool, device.name}, id).first->second;
    has_repeated_names_ |= identity != id;
    const ListedDevice& listed = devices_.emplace_back(ListedDevice{&device, slice.get(), identity, pool});
    if (has_gated_features(device)) features_of(id).taints = device.taints;
    if (device.needs_gate != nullptr)
      features_of(id).why_unknown = needs_gate_message(listed, device.needs_gate);
  }
  pools_[pool].slices.push_back({std::move(slice), first});
}

DeviceFeatures& Inventory::features_of(DeviceId id) {
  std::unique_ptr<DeviceFeatures>& features = devices_[id].features;
  if (!features) features = std::make_unique<DeviceFeatures>();
  return *features;
}

void Inventory::judge_pool(Pool& pool) {
  for (const Pool::Slice& slice : pool.slices)
    pool.newest_generation = std::max(pool.newest_generation, slice.object->generation);
  Slices newest;
  for (const Pool::Slice& slice : pool.slices) {
    if (slice.object->generation == pool.newest_generation) newest.push_back(&slice);
    if (!release_.device_counters_span_pool) link_counters({&slice});
  }
  if (newest.empty()) return;
  pool.is_incomplete = std::ssize(newest) != newest[0]->object->slices_in_pool;
  pool.is_invalid = find_duplicate_name(newest).has_value();
  if (release_.device_counters_span_pool && release_.partitionable_devices)
    pool.is_invalid |= !link_counters(newest);
}

bool Inventory::link_counters(const Slices& slices) {
  std::shared_ptr<SharedCounters> counters;
  std::map<model::Symbol, std::map<model::Symbol, std::size_t>> positions;
  bool is_valid = true;
  for (const Pool::Slice* slice : slices) {
    for (const model::CounterSet& set : slice->object->shared_counters) {
      if (!counters) counters = std::make_shared<SharedCounters>();
      is_valid &= positions.try_emplace(set.name).second;
      for (const model::Resource& counter : set.counters) {
        positions[set.name][counter.name] = counters->totals.size();
        counters->totals.push_back(counter.amount);
      }
    }
  }
  for (const Pool::Slice* slice : slices) {
    for (DeviceId id = slice->first_device; id < slice->first_device + slice->object->devices.size(); ++id) {
      if (!devices_[id].features) continue;
      DeviceFeatures& features = *devices_[id].features;
      for (const model::CounterSet& set : devices_[id].device->consumes_counters) {
        for (const model::Resource& counter : set.counters) {
          const auto at = positions[set.name].find(counter.name);
          if (at != positions[set.name].end()) {
            features.draws.push_back({at->second, counter.amount});
            continue;
          }
          is_valid = false;
          features.why_unknown = fmt::format(
              "the device {} consumes counters that its slice lacks, as it may from "
              "Kubernetes 1.35; see --kubernetes-version",
              devices_[id].full_name());
        }
      }
      if (features.draws.empty()) continue;
      features.counters = counters;
      counters->consumers.push_back(id);
    }
  }
  return is_valid;
}

void Inventory::apply_taint_rule(const model::DeviceTaintRule& rule, const model::ObjectStore& objects) {
  if (!rule.taint) return;
  std::vector<model::Symbol> expressions;
  if (!rule.device_class_name.empty()) {
    const auto* device_class = objects.find<model::DeviceClass>(rule.device_class_name);
    if (device_class == nullptr) return;
    expressions = device_class->selectors;
  }
  expressions.insert(expressions.end(), rule.selectors.begin(), rule.selectors.end());
  std::vector<SelectorAnswers> selectors;
  selectors.reserve(expressions.size());
  for (const model::Symbol& expression : expressions) selectors.emplace_back(expression, *this);

  for (DeviceId id = 0; id < devices_.size(); ++id) {
    if (!matches_names(rule, devices_[id])) continue;
    Answer answer = Answer::yes;
    for (std::size_t i = 0; i < selectors.size() && answer == Answer::yes; ++i) answer = selectors[i].of(id);
    if (answer == Answer::no || answer == Answer::error) continue;  // Upstream only logs such an error.
    DeviceFeatures& features = features_of(id);
    features.taints.push_back(*rule.taint);
    if (answer == Answer::unknown)
      features.why_unknown =
          fmt::format("stowage cannot evaluate a selector of the DeviceTaintRule {}", rule.name.view());
    if (rule.needs_gate != nullptr) features.why_unknown = needs_gate_message(devices_[id], rule.needs_gate);
  }
}

std::optional<DeviceId> Inventory::find(const model::AllocatedDevice& allocated) const {
  if (allocated.hint < devices_.size()) {
    const ListedDevice& likely = devices_[allocated.hint];
    if (likely.device->name == allocated.device && likely.slice->pool == allocated.pool &&
        likely.slice->driver == allocated.driver)
      return likely.identity;
  }
  const auto pool = pools_by_name_.find(std::pair(allocated.driver, allocated.pool));
  if (pool == pools_by_name_.end()) return std::nullopt;
  const auto device = identities_.find(std::pair(pool->second, allocated.device));
  return device == identities_.end() ? std::nullopt : std::optional(device->second);
}

// Up to 1.34, a newer generation counts only if one of its slices reaches the node.
Inventory::Slices Inventory::visible_slices(const Pool& pool, const model::Node& node) const {
  Slices visible;
  for (const Pool::Slice& slice : pool.slices) {
    const std::int64_t generation = slice.object->generation;
    if (release_.skips_invalid_device_pools && generation != pool.newest_generation) continue;
    if (!slice.object->reaches(node)) continue;
    if (!visible.empty() && generation > visible[0]->object->generation) visible.clear();
    if (visible.empty() || generation == visible[0]->object->generation) visible.push_back(&slice);
  }
  return visible;
}

std::optional<model::Symbol> Inventory::find_duplicate_name(const Slices& slices) const {
  if (!has_repeated_names_) return std::nullopt;
  absl::flat_hash_set<model::Symbol> names;
  for (const Pool::Slice* slice : slices) {
    for (const model::Device& device : slice->object->devices) {
      if (!names.insert(device.name).second) return device.name;
    }
  }
  return std::nullopt;
}

NodeDevices Inventory::devices_of(const model::Node& node) const {
  struct Visible {
    PoolId pool;
    Slices slices;
    bool has_binding_conditions = false;
  };
  absl::InlinedVector<Visible, 4> pools;
  const auto consider = [&](PoolId id) {
    Visible visible{id, visible_slices(pools_[id], node)};
    if (visible.slices.empty()) return;
    if (std::any_of(pools.begin(), pools.end(), [&](const Visible& it) { return it.pool == id; })) return;
    for (const Pool::Slice* slice : visible.slices) {
      const auto first = devices_.begin() + slice->first_device;
      visible.has_binding_conditions |= std::any_of(
          first, first + std::ssize(slice->object->devices),
          [](const ListedDevice& it) { return it.features && !it.device->binding_conditions.empty(); });
    }
    pools.push_back(std::move(visible));
  };
  if (const auto own = pools_by_node_.find(node.name); own != pools_by_node_.end())
    std::for_each(own->second.begin(), own->second.end(), consider);
  std::for_each(network_pools_.begin(), network_pools_.end(), consider);

  const auto order = [&](const Visible& it) {
    return std::tie(it.has_binding_conditions, pools_[it.pool].driver(), pools_[it.pool].name());
  };
  std::sort(pools.begin(), pools.end(),
            [&](const Visible& a, const Visible& b) { return order(a) < order(b); });
  NodeDevices seen;
  for (const Visible& visible : pools) append_pool(visible.pool, visible.slices, node, seen);
  return seen;
}

void Inventory::append_pool(PoolId id, const Slices& slices, const model::Node& node,
                            NodeDevices& seen) const {
  const bool judges_whole_pool = release_.skips_invalid_device_pools;
  if (seen.first_invalid_pool && !judges_whole_pool) return;
  const std::optional<model::Symbol> duplicate = find_duplicate_name(slices);
  const bool is_incomplete =
      judges_whole_pool ? pools_[id].is_incomplete : std::ssize(slices) != slices[0]->object->slices_in_pool;
  const bool is_invalid = judges_whole_pool ? pools_[id].is_invalid && !is_incomplete : duplicate.has_value();
  if ((is_incomplete || is_invalid) && !seen.first_unready_pool)
    seen.first_unready_pool = {id, seen.devices.size(), is_incomplete};
  if (is_invalid && !seen.first_invalid_pool) seen.first_invalid_pool = {id, duplicate.value_or("")};
  if (is_invalid || (is_incomplete && judges_whole_pool)) return;

  seen.pools.push_back(id);
  for (const Pool::Slice* slice : slices) {
    for (DeviceId device = slice->first_device; device < slice->first_device + slice->object->devices.size();
         ++device) {
      seen.devices.push_back(device);
      seen.has_features |= devices_[device].features != nullptr;
      if (!slice->object->per_device_node_selection) continue;
      seen.is_elsewhere.resize(seen.devices.size());
      seen.is_elsewhere.back() = !devices_[device].device->nodes.matches(node);
    }
  }
}

}  // namespace stowage::plugins::devices
