#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stowage::kube {

// Messages for the user in the order in which they arose, one for each cause.
class Warnings {
 public:
  // Whether add() would keep a message. Ask first if it is costly to make.
  bool wants(std::string_view cause) const;
  void add(std::string cause, std::string text);
  void merge(Warnings other);

  std::vector<std::string> texts() const;

 private:
  struct Warning {
    std::string cause;
    std::string text;
  };
  std::vector<Warning> warnings_;
};

}  // namespace stowage::kube
