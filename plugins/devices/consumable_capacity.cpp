#include "plugins/devices/consumable_capacity.h"

#include <algorithm>

namespace stowage::plugins::devices {
namespace {

// Upstream counts steps in whole units.
std::optional<model::Quantity> round_into_range(model::Quantity wanted,
                                                const model::CapacityRequestPolicy& policy) {
  if (wanted < *policy.min) {
    wanted = *policy.min;
  } else if (policy.step) {
    const __int128_t step = policy.step->units();
    const __int128_t steps = (wanted.units() - policy.min->units() + step - 1) / step;
    wanted = model::Quantity::from_milli((policy.min->units() + steps * step) * 1000);
  }
  return policy.max && wanted > *policy.max ? std::nullopt : std::optional(wanted);
}

std::optional<model::Quantity> amount_consumed(const model::Quantity* wanted,
                                               const model::DeviceCapacity& capacity) {
  const model::CapacityRequestPolicy* policy = capacity.policy.get();
  if (wanted == nullptr)
    return policy != nullptr ? policy->default_amount.value_or(capacity.amount) : capacity.amount;
  if (policy != nullptr && policy->min) return round_into_range(*wanted, *policy);
  if (policy == nullptr || policy->valid_values.empty()) return *wanted;
  const auto valid = std::lower_bound(policy->valid_values.begin(), policy->valid_values.end(), *wanted);
  return valid == policy->valid_values.end() ? std::nullopt : std::optional(*valid);
}

}  // namespace

std::optional<model::ResourceList> capacity_consumed_by(const model::DeviceSubRequest& request,
                                                        const model::Device& device) {
  model::ResourceList consumed;
  std::size_t named = 0;
  for (const model::DeviceCapacity& capacity : device.capacity) {
    const model::Quantity* wanted = model::find(request.capacity, capacity.name);
    const std::optional<model::Quantity> amount = amount_consumed(wanted, capacity);
    if (!amount) return std::nullopt;
    consumed.push_back({capacity.name, *amount});
    named += wanted != nullptr;
  }
  return named == request.capacity.size() ? std::optional(std::move(consumed)) : std::nullopt;
}

}  // namespace stowage::plugins::devices
