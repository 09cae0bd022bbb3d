#include "plugins/devices/selector_answers.h"

#include <algorithm>

#include "parallel/prefetch.h"

namespace stowage::plugins::devices {

SelectorAnswers::SelectorAnswers(const model::Symbol& expression, const Inventory& inventory)
    : selector_(expression.view()) {
  if (selector_.ids_read()) ids_read_.emplace(selector_.ids_read()->begin(), selector_.ids_read()->end());

  // Nearly every device has some unique attribute, such as a serial number, so only what is read is compared.
  absl::flat_hash_map<std::string, Answer> known;
  model::KeyWriter key;
  std::string last_key;
  answers_.reserve(inventory.devices().size());
  const bool reads_entries = !ids_read_ || !ids_read_->empty();  // A class mostly asks only for the driver.
  for (const ListedDevice& listed : inventory.devices()) {
    constexpr std::size_t kAhead = 6;
    if (answers_.size() + 2 * kAhead < inventory.devices().size()) {
      parallel::prefetch(*(&listed + 2 * kAhead)->device);
      if (reads_entries) {
        parallel::prefetch_items((&listed + kAhead)->device->attributes);
        parallel::prefetch_items((&listed + kAhead)->device->capacity);
      }
    }
    const model::Device& device = *listed.device;
    key.clear();
    key.write(listed.slice->driver, device.allows_multiple_allocations, device.has_list_attributes);
    if (reads_entries) write_entries(device, key);
    if (key.bytes() == last_key) {  // Neighbours are mostly alike.
      answers_.push_back(answers_.back());
      continue;
    }
    last_key = key.bytes();
    const auto [at, is_new] = known.try_emplace(last_key);
    if (is_new) at->second = evaluate(listed).answer;
    answers_.push_back(at->second);
  }
  evaluations_ = known.size();
}

void SelectorAnswers::write_entries(const model::Device& device, model::KeyWriter& key) const {
  for (const model::DeviceAttribute& it : device.attributes) {
    if (reads(it.id)) key.write('a', it.domain, it.id, it.type, it.value);
  }
  for (const model::DeviceCapacity& it : device.capacity) {
    if (reads(it.id)) key.write('c', it.domain, it.id, it.spelling);
  }
}

cel::Verdict SelectorAnswers::evaluate(const ListedDevice& listed) const {
  using Type = cel::Device::Type;
  const model::Device& device = *listed.device;
  if (device.has_list_attributes && !(ids_read_ && ids_read_->empty()))
    return {Answer::unknown, "reads a device whose attributes are lists"};
  cel::Device seen{listed.slice->driver.view(), device.allows_multiple_allocations};
  constexpr Type kTypes[] = {Type::integer, Type::boolean, Type::string, Type::version};
  for (const model::DeviceAttribute& it : device.attributes) {
    if (reads(it.id))
      seen.entries.push_back(
          {it.domain.view(), it.id.view(), kTypes[static_cast<int>(it.type)], it.value.view()});
  }
  for (const model::DeviceCapacity& it : device.capacity) {
    if (reads(it.id))
      seen.entries.push_back({it.domain.view(), it.id.view(), Type::capacity, it.spelling.view()});
  }
  return selector_.evaluate(seen);
}

std::shared_ptr<const SelectorAnswers> SelectorCache::get(const model::Symbol& expression) {
  if (const auto at = answers_.find(expression); at != answers_.end()) return at->second;
  // A scheduler that runs for months may see a new expression with every claim.
  constexpr std::size_t kMostKept = 1024;
  if (answers_.size() == kMostKept) answers_.clear();
  return answers_[expression] = std::make_shared<const SelectorAnswers>(expression, inventory_);
}

}  // namespace stowage::plugins::devices
