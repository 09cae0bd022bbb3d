#include "plugins/devices/pruning.h"

#include <algorithm>
#include <limits>
#include <string>

#include "model/key_writer.h"
#include "plugins/devices/chosen_devices.h"

namespace stowage::plugins::devices {
namespace {

// Gives each place of a request one device of its own, moving earlier places aside where that helps.
class Matching {
 public:
  explicit Matching(std::size_t device_count) : owners_(device_count) {}

  bool add_place(const std::vector<std::size_t>& candidates) {
    visited_.assign(owners_.size(), false);
    return find_device(candidates);
  }

 private:
  bool find_device(const std::vector<std::size_t>& candidates) {
    for (const bool may_move_others : {false, true}) {
      for (const std::size_t device : candidates) {
        if (visited_[device] || (owners_[device] != nullptr && !may_move_others)) continue;
        visited_[device] = true;
        if (owners_[device] != nullptr && !find_device(*owners_[device])) continue;
        owners_[device] = &candidates;
        return true;
      }
    }
    return false;
  }

  std::vector<const std::vector<std::size_t>*> owners_;  // The candidates of the place that has each device.
  std::vector<bool> visited_;
};

// The devices that any of the request's alternatives could take. Nothing if looking at one raises an error.
std::optional<std::vector<std::size_t>> find_candidates(const Request& request, const Site& site) {
  const ChosenDevices none(site);
  std::vector<std::size_t> candidates;
  for (std::size_t position = 0; position < site.size(); ++position) {
    const ListedDevice& listed = site.at(position);
    bool suits = false;
    for (const Alternative& alternative : request.alternatives) {
      const Answer answer = none.is_busy(alternative, position)
                                ? Answer::no
                                : alternative.select(site.seen.devices[position]).answer;
      if (answer == Answer::no) continue;
      if (answer != Answer::yes || (listed.features && !listed.features->why_unknown.empty()))
        return std::nullopt;
      suits |= none.has_capacity(alternative, listed) && ChosenDevices::tolerates(alternative, listed);
    }
    if (suits && !site.is_elsewhere(position)) candidates.push_back(position);
  }
  return candidates;
}

bool slice_has_shareable_device(const ListedDevice& listed) {
  return std::any_of(listed.slice->devices.begin(), listed.slice->devices.end(),
                     [](const model::Device& it) { return it.allows_multiple_allocations; });
}

void write_what_is_seen(const Alternative& alternative, std::size_t position, const Site& site,
                        model::KeyWriter& key) {
  const ListedDevice& listed = site.at(position);
  const Answer answer = alternative.select(site.seen.devices[position]).answer;
  key.write(answer);
  if (answer != Answer::yes) return;
  key.write(ChosenDevices(site).has_capacity(alternative, listed));
  for (const model::DeviceConstraint* constraint : alternative.constraints) {
    const model::DeviceAttribute* attribute =
        listed.device->find_attribute(constraint->domain, constraint->id);
    key.write(attribute != nullptr);
    if (attribute != nullptr) key.write(attribute->type, attribute->value);
  }
}

}  // namespace

bool depends_on_every_try(const Requests& requests, const Site& site) {
  const bool checks_wrong_device =
      site.release.consumable_capacity && !site.release.consumable_capacity_is_mended;
  if (!site.seen.has_features && !checks_wrong_device) return false;
  for (const Request& request : requests.all()) {
    for (const Alternative& alternative : request.alternatives) {
      if (checks_wrong_device && !alternative.spec->capacity.empty()) return true;
      for (std::size_t position = 0; site.seen.has_features && position < site.size(); ++position) {
        if (alternative.select(site.seen.devices[position]).answer != Answer::yes) continue;
        const ListedDevice& listed = site.at(position);
        const bool may_be_rejected =
            !alternative.constraints.empty() || !ChosenDevices::tolerates(alternative, listed);
        if (listed.features && listed.features->counters && may_be_rejected) return true;
        if (checks_wrong_device && slice_has_shareable_device(listed)) return true;
      }
    }
  }
  return false;
}

std::vector<std::size_t> find_twins(const Requests& requests, const Site& site) {
  std::vector<std::size_t> twins(site.size());
  absl::flat_hash_map<std::string, std::size_t> latest;
  model::KeyWriter key;
  for (std::size_t position = 0; position < site.size(); ++position) {
    twins[position] = position;
    const ListedDevice& listed = site.at(position);
    if (listed.features) continue;
    key.clear();
    key.write(site.usage.is_taken(listed), site.is_elsewhere(position));
    for (const Request& request : requests.all()) {
      for (const Alternative& alternative : request.alternatives)
        write_what_is_seen(alternative, position, site, key);
    }
    std::size_t& last = latest.try_emplace(std::string(key.bytes()), position).first->second;
    twins[position] = std::exchange(last, position);
  }
  return twins;
}

bool is_hopeless(const Requests& requests, const Site& site) {
  if (site.seen.first_invalid_pool && !site.release.skips_invalid_device_pools) return false;
  std::vector<std::vector<std::size_t>> candidates;
  candidates.reserve(requests.all().size());  // The matching points into it.
  Matching matching(site.size());
  for (const Request& request : requests.all()) {
    if (site.leaves_out(request)) continue;
    std::optional<std::vector<std::size_t>> found = find_candidates(request, site);
    if (!found) return false;
    const std::vector<std::size_t>& own = candidates.emplace_back(std::move(*found));
    if (own.empty()) return true;  // The search never gets past this request, so later errors do not count.
    const bool may_share =
        request.alternatives[0].spec->admin_access ||
        std::any_of(own.begin(), own.end(), [&](std::size_t it) { return site.at(it).is_shareable(); });
    if (may_share) continue;
    std::int64_t places = std::numeric_limits<std::int64_t>::max();
    for (const Alternative& alternative : request.alternatives)
      places = std::min(places, alternative.spec->count);
    for (; places > 0; --places) {
      if (!matching.add_place(own)) return true;
    }
  }
  return false;
}

}  // namespace stowage::plugins::devices
