#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "controllers/admission/admission.h"
#include "model/object_store.h"
#include "model/policy.h"

namespace stowage::controllers {

class QuotaUsage;

// What is used of each ResourceQuota. All pods and objects come admitted. Copying it is a savepoint, and
// costs only as much as the namespaces that have changed since share().
class QuotaLedger {
 public:
  explicit QuotaLedger(const model::ObjectStore& objects);

  // If so, every other call does nothing.
  bool empty() const { return shared_->empty(); }
  bool covers(const model::Symbol& ns) const { return shared_->contains(ns); }
  bool counts_resource_claims(const model::Symbol& ns) const;
  // Whether count_existing() could change anything.
  bool needs_counting() const;

  // Call it for every pod and object of the cluster. It counts wherever a quota's status has not seen it.
  void count_existing(const model::Object& object);
  // For one that was counted or charged and now goes, such as a pod that a new workload replaces.
  void give_back(const model::Object& object);
  // Charges a new pod or object to every quota that covers it, or to none if one refuses it.
  // One that replaces `stored` pays only for what it needs beyond that.
  Rejection charge(const model::Object& object, const model::Object* stored = nullptr);

  // Makes copies of it cheap, whatever has changed so far.
  void share();

  // The quotas whose status is behind, as the quota controller would rewrite them.
  std::vector<model::ObjectRef> updated_quotas() const;

  // How many more times the whole set could be charged. Empty if no quota limits that.
  std::optional<std::int64_t> copies_allowed(std::span<const model::Object* const> set) const;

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

  // Calls `change(line, what the object uses of it, the quota)` for each line of each quota that covers it.
  template <class Change>
  void for_each_line(const model::Object& object, Change change);

  // These two give null for a namespace without quotas.
  const std::vector<Account>* accounts_in(const model::Symbol& ns) const;
  std::vector<Account>* accounts_to_change(const model::Symbol& ns);

  using Accounts = std::map<model::Symbol, std::vector<Account>>;  // By namespace, in name order.
  std::shared_ptr<const Accounts> shared_;                         // Every namespace that has quotas.
  Accounts changed_;  // These take the place of their entries there.
};

}  // namespace stowage::controllers
