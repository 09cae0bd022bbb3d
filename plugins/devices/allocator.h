#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "plugins/devices/requests.h"
#include "plugins/devices/usage.h"

namespace stowage::plugins::devices {

// One node, and all that a search on it reads.
struct Site {
  const model::Release& release;
  const Inventory& inventory;
  const Usage& usage;
  const NodeDevices& seen;
  const model::Node& node;

  std::size_t size() const { return seen.devices.size(); }
  const ListedDevice& at(std::size_t position) const { return inventory.devices()[seen.devices[position]]; }
  bool is_elsewhere(std::size_t position) const {
    return position < seen.is_elsewhere.size() && seen.is_elsewhere[position];
  }
  bool leaves_out(const Request& request) const;
};

// A device that the search has given to a request.
struct Choice {
  const Alternative* alternative;
  std::size_t position;  // Among the site's devices.
};
using Choices = absl::InlinedVector<Choice, 8>;

struct SearchResult {
  enum class Outcome : std::uint8_t {
    allocated,
    no_solution,
    error,    // It ends the pod's attempt.
    unknown,  // The search met something that is not modelled, or passed its bound.
  };

  Outcome outcome = Outcome::no_solution;
  Choices choices;  // In the order of the claims' results.
  // The words of an error or of `unknown`. If `claim` is set, they continue "claim <namespace>/<name>".
  std::string text;
  std::optional<std::size_t> claim;
  std::size_t steps = 0;  // How many devices it looked at.
};

// Finds what kube-scheduler's structured allocator finds: the first solution, or the first error, of a
// depth-first search over claims, requests and devices. It changes nothing, so threads may search at once.
SearchResult search(const Requests& requests, const Site& site);

// What the choices come to for one of the claims.
model::Allocation make_allocation(std::size_t claim, const Choices& choices, const Site& site);

}  // namespace stowage::plugins::devices
