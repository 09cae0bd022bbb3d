#pragma once

#include <cstddef>
#include <vector>

#include "plugins/devices/allocator.h"

namespace stowage::plugins::devices {

// The devices that a search has chosen so far, and the tests of whether another can join them.
class ChosenDevices {
 public:
  explicit ChosenDevices(const Site& site) : site_(site) {}

  bool is_chosen(std::size_t position) const;
  std::size_t count_for_claim(std::size_t claim) const;

  // Taken or chosen, so that the request passes over the device before any selector runs.
  bool is_busy(const Alternative& alternative, std::size_t position) const {
    if (!alternative.spec->admin_access && site_.usage.is_taken(site_.at(position))) return true;
    return !choices_.empty() && is_chosen_against(alternative, position);
  }
  bool has_capacity(const Alternative& alternative, const ListedDevice& listed) const {
    return (!listed.features && alternative.spec->capacity.empty()) || has_capacity_left(alternative, listed);
  }
  static bool tolerates(const Alternative& alternative, const ListedDevice& listed) {
    return !listed.features ||
           model::tolerates_hard_taints(alternative.spec->tolerations, listed.features->taints);
  }
  bool meets_constraints(const Alternative& alternative, const ListedDevice& listed) const;

  // Draws the device's counters, unless some counter of their slice or pool would then be below zero.
  bool draw_counters(std::size_t position);
  // Upstream does this for a choice that it undoes, but not for a device that a taint or constraint rejects.
  void return_counters(std::size_t position);

  void push(const Alternative& alternative, std::size_t position) {
    choices_.push_back({&alternative, position});
  }
  void pop() { choices_.pop_back(); }
  Choices take_choices() { return std::move(choices_); }

 private:
  struct CountersLeft {
    const SharedCounters* counters;
    std::vector<model::Quantity> amounts;
  };

  bool is_chosen_against(const Alternative& alternative, std::size_t position) const;
  bool has_capacity_left(const Alternative& alternative, const ListedDevice& listed) const;
  bool has_drawn_already(std::size_t position) const;
  std::vector<model::Quantity>& left_of(const SharedCounters& counters);

  const Site& site_;
  Choices choices_;
  std::vector<CountersLeft> counters_left_;
};

}  // namespace stowage::plugins::devices
