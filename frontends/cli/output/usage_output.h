#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontends/cli/output/report.h"
#include "stowage/questions.h"

namespace stowage::cli {

// One resource, summed over the nodes.
struct Room {
  std::string number(double amount) const;

  std::string_view title;
  int decimals = 0;
  double allocatable = 0;
  double free = 0;
  double usable = 0;
  std::string usable_for = {};  // The size of the pod that `usable` is for.
};
// CPU, memory and, if `with_gpus`, GPUs.
std::vector<Room> room_in(const Usage& usage, bool with_gpus);
bool has_gpus(const Usage& usage);
// How many of the free GPUs pods of each size could use, if they needed nothing else.
std::string gpus_by_pod_size(const Usage& usage);

Report usage_report(const Usage& usage, Detail detail);

}  // namespace stowage::cli
