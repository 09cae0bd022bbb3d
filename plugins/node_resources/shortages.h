#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/framework/miss_explainer.h"

namespace stowage::plugins {

// A verdict of NodeResourcesFit has a bit for each thing that the node is short of. For a pod that asks for
// too many kinds of resource for that, this numbers the sets of shortages instead. Any thread may use it.
class ShortageCodes {
 public:
  static constexpr std::size_t kMostInBits = 64;

  std::uint64_t code_of(std::vector<std::size_t> shortages);  // 0 for none.
  std::vector<std::size_t> shortages_of(std::uint64_t code) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::vector<std::size_t>, std::uint64_t> codes_;
  std::vector<const std::vector<std::size_t>*> by_code_;  // From 1.
};

// `codes` is null if the reasons are bits.
std::vector<std::size_t> shortages_in(std::uint64_t reasons, const ShortageCodes* codes);

// Explains NodeResourcesFit's misses. Shortage i is of `requests[i]`.
std::shared_ptr<const engine::MissExplainer> explain_shortages(std::vector<engine::ScalarRequest> requests,
                                                               std::shared_ptr<const ShortageCodes> codes);

}  // namespace stowage::plugins
