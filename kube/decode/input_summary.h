#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/object.h"

namespace stowage::kube {

// Counts the objects of each kind and notes the kubelet versions, to warn of what no single object shows:
// that a dump is of another version, or lacks a kind that its objects refer to.
class InputSummary {
 public:
  void count(const model::Object& object, bool applied);
  std::uint64_t of(model::Kind kind) const { return counts_[static_cast<std::size_t>(kind)]; }
  std::vector<std::string> warnings(bool is_version_assumed) const;

 private:
  // What shows another version than the default, or nothing.
  std::string other_version_shown() const;
  void need(model::Kind kind) { needed_[static_cast<std::size_t>(kind)] = true; }

  std::array<std::uint64_t, model::kKindCount> counts_{};
  std::array<bool, model::kKindCount> in_state_{};
  std::array<bool, model::kKindCount> needed_{};
  bool has_dumped_nodes_ = false;
  model::Symbol server_version_;
  std::map<model::Symbol, std::uint64_t> nodes_by_other_version_;
};

// The command that dumps every built-in kind that placement reads.
std::string full_dump_command(bool with_devices = false);

}  // namespace stowage::kube
