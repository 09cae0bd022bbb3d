#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cel/selector.h"
#include "model/key_writer.h"
#include "plugins/devices/inventory.h"

namespace stowage::plugins::devices {

using Answer = cel::Verdict::Answer;

// What one CEL expression says of every device of an inventory. An error is kept like any other answer, as
// it counts only if a search gets to that device.
class SelectorAnswers {
 public:
  SelectorAnswers(const model::Symbol& expression, const Inventory& inventory);

  Answer of(DeviceId device) const { return answers_[device]; }
  // The text that goes with an error or an unknown answer.
  std::string explain(const ListedDevice& listed) const { return evaluate(listed).text; }
  // How often the expression was run: once for all devices that agree on what it reads.
  std::size_t evaluations() const { return evaluations_; }

 private:
  bool reads(const model::Symbol& id) const {
    if (!ids_read_) return true;
    for (const model::Symbol& read : *ids_read_) {
      if (read == id) return true;
    }
    return false;
  }
  void write_entries(const model::Device& device, model::KeyWriter& key) const;
  cel::Verdict evaluate(const ListedDevice& listed) const;

  cel::Selector selector_;
  std::optional<std::vector<model::Symbol>> ids_read_;
  std::vector<Answer> answers_;
  std::size_t evaluations_ = 0;
};

// Makes each expression's answers when they are first needed.
class SelectorCache {
 public:
  explicit SelectorCache(const Inventory& inventory) : inventory_(inventory) {}
  std::shared_ptr<const SelectorAnswers> get(const model::Symbol& expression);

 private:
  const Inventory& inventory_;
  absl::flat_hash_map<model::Symbol, std::shared_ptr<const SelectorAnswers>> answers_;
};

}  // namespace stowage::plugins::devices
