#include "plugins/devices/chosen_devices.h"

#include <algorithm>

#include "plugins/devices/consumable_capacity.h"

namespace stowage::plugins::devices {

bool ChosenDevices::is_chosen(std::size_t position) const {
  return std::any_of(choices_.begin(), choices_.end(),
                     [&](const Choice& it) { return it.position == position; });
}

std::size_t ChosenDevices::count_for_claim(std::size_t claim) const {
  return std::count_if(choices_.begin(), choices_.end(),
                       [&](const Choice& it) { return it.alternative->claim == claim; });
}

// Admin access gives way only to the requests of its own claim.
bool ChosenDevices::is_chosen_against(const Alternative& alternative, std::size_t position) const {
  return !site_.at(position).is_shareable() &&
         std::any_of(choices_.begin(), choices_.end(), [&](const Choice& it) {
           return it.position == position &&
                  (!alternative.spec->admin_access || it.alternative->claim == alternative.claim);
         });
}

bool ChosenDevices::has_capacity_left(const Alternative& alternative, const ListedDevice& listed) const {
  std::optional<model::ResourceList> total = capacity_consumed_by(*alternative.spec, *listed.device);
  if (!total) return false;
  const auto add = [&](const model::ResourceList& amounts) {
    for (const model::Resource& part : amounts) model::entry(*total, part.name) += part.amount;
  };
  if (const model::ResourceList* consumed = site_.usage.consumed_capacity(listed)) add(*consumed);
  for (const Choice& choice : choices_) {
    if (listed.is_shareable() && &site_.at(choice.position) == &listed)
      add(*capacity_consumed_by(*choice.alternative->spec, *listed.device));
  }
  return std::all_of(
      listed.device->capacity.begin(), listed.device->capacity.end(),
      [&](const model::DeviceCapacity& it) { return *model::find(*total, it.name) <= it.amount; });
}

bool ChosenDevices::meets_constraints(const Alternative& alternative, const ListedDevice& listed) const {
  for (const model::DeviceConstraint* constraint : alternative.constraints) {
    const model::DeviceAttribute* own = listed.device->find_attribute(constraint->domain, constraint->id);
    if (own == nullptr) return false;
    for (const Choice& choice : choices_) {
      const auto& covering = choice.alternative->constraints;
      // Two claims can share a spec, and then their constraints have one address.
      if (choice.alternative->claim != alternative.claim ||
          std::find(covering.begin(), covering.end(), constraint) == covering.end()) {
        continue;
      }
      const model::DeviceAttribute* other =
          site_.at(choice.position).device->find_attribute(constraint->domain, constraint->id);
      if (constraint->rule == model::DeviceConstraint::Rule::MatchAttribute) {
        if (!own->has_value_of(*other)) return false;
        break;  // The others have the same value.
      }
      // 1.34 compares the addresses of the values.
      if (site_.release.consumable_capacity_is_mended ? own->has_value_of(*other) : own == other)
        return false;
    }
  }
  return true;
}

// A device with several allocations draws its counters once.
bool ChosenDevices::has_drawn_already(std::size_t position) const {
  const ListedDevice& listed = site_.at(position);
  return listed.is_shareable() && (site_.usage.consumed_capacity(listed) != nullptr || is_chosen(position));
}

std::vector<model::Quantity>& ChosenDevices::left_of(const SharedCounters& counters) {
  for (CountersLeft& left : counters_left_) {
    if (left.counters == &counters) return left.amounts;
  }
  std::vector<model::Quantity>& amounts =
      counters_left_.emplace_back(CountersLeft{&counters, counters.totals}).amounts;
  for (const DeviceId id : counters.consumers) {
    const ListedDevice& listed = site_.inventory.devices()[id];
    if (!site_.usage.is_taken(listed) && site_.usage.consumed_capacity(listed) == nullptr) continue;
    for (const DeviceFeatures::Draw& draw : listed.features->draws)
      amounts[draw.counter] = amounts[draw.counter] - draw.amount;
  }
  return amounts;
}

bool ChosenDevices::draw_counters(std::size_t position) {
  const DeviceFeatures* features = site_.at(position).features.get();
  if (features == nullptr || !features->counters || has_drawn_already(position)) return true;
  std::vector<model::Quantity>& left = left_of(*features->counters);
  for (const DeviceFeatures::Draw& draw : features->draws)
    left[draw.counter] = left[draw.counter] - draw.amount;
  if (std::none_of(left.begin(), left.end(), [](model::Quantity it) { return it < model::Quantity(); }))
    return true;
  return_counters(position);
  return false;
}

void ChosenDevices::return_counters(std::size_t position) {
  const DeviceFeatures* features = site_.at(position).features.get();
  if (features == nullptr || !features->counters || has_drawn_already(position)) return;
  std::vector<model::Quantity>& left = left_of(*features->counters);
  for (const DeviceFeatures::Draw& draw : features->draws) left[draw.counter] += draw.amount;
}

}  // namespace stowage::plugins::devices
