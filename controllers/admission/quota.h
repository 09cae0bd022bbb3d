#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "controllers/admission/admission.h"
#include "model/object_store.h"
#include "model/policy.h"

namespace stowage::controllers {

class QuotaUsage;

// What pods have used of each ResourceQuota. All pods come admitted. Copying it is a savepoint.
class QuotaLedger {
 public:
  explicit QuotaLedger(const model::ObjectStore& objects);

  // If so, every other call does nothing.
  bool empty() const { return accounts_.empty(); }

  // Call it for every pod of the state. It counts wherever a quota's status does not say what is used.
  void count_existing(const model::Pod& pod);
  // For a pod that was counted or charged and now goes, such as one that a new workload replaces.
  void give_back(const model::Pod& pod);
  // Charges a new pod to every quota that covers it, or to none if one refuses it.
  Rejection charge(const model::Pod& pod);

  // How many more times the whole set of pods could be charged. Empty if no quota limits that.
  std::optional<std::int64_t> copies_allowed(std::span<const model::Pod* const> pods) const;

 private:
  struct Line {
    model::Symbol resource;
    model::Quantity hard;
    model::Quantity used;
    bool from_status = false;
  };
  struct Account {
    std::shared_ptr<const model::ResourceQuota> quota;
    std::vector<Line> lines;  // In name order.

    Rejection check_stated(const model::Pod& pod) const;
    Rejection check_room(const QuotaUsage& usage) const;
  };

  // Calls `change(line, what the pod uses of it)` for each line of each quota that covers the pod.
  template <class Change>
  void for_each_line(const model::Pod& pod, Change change);

  std::map<model::Symbol, std::vector<Account>> accounts_;  // By namespace, in name order.
};

}  // namespace stowage::controllers
