#pragma once

#include <cstddef>
#include <vector>

#include "plugins/devices/allocator.h"

// What lets a search skip part of upstream's work and still find the same first solution or first error.
namespace stowage::plugins::devices {

// Whether merely trying a device can change what upstream finds later, so that nothing may be skipped. That
// is so if it can lose counters to a rejected device, or if 1.34 checks the capacity of the wrong device.
bool depends_on_every_try(const Requests& requests, const Site& site);

// For each position, the nearest earlier one whose device no request can tell from this one, or else itself.
// Where one of two such twins has failed, the other would fail alike. Not for requests that want all devices.
std::vector<std::size_t> find_twins(const Requests& requests, const Site& site);

// Whether the search is sure to end without a solution and without an error, because the requests could not
// each get devices of their own even with no constraint. Not for requests that want all devices.
bool is_hopeless(const Requests& requests, const Site& site);

}  // namespace stowage::plugins::devices
