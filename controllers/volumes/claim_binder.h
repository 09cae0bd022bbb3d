#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "engine/cluster/cluster.h"
#include "kube/decode/warnings.h"
#include "model/storage.h"

namespace stowage::controllers {

// The volume controller and the provisioners, for claims that bind before any pod is placed.
// No PersistentVolume may be added or freed while it lives.
class ClaimBinder {
 public:
  explicit ClaimBinder(engine::Cluster& cluster) : cluster_(cluster) {}

  // Binds a new claim, which is not yet in the cluster, if a volume or a provisioner would take it at once.
  void bind(model::PersistentVolumeClaim& claim, kube::Warnings& warnings);

 private:
  using Volume = std::shared_ptr<const model::PersistentVolume>;
  using Claim = model::PersistentVolumeClaim;

  void index_volumes();
  bool is_current(const Volume& volume) const;
  Volume named_volume(const Claim& claim) const;
  Volume promised_volume(const Claim& claim) const;
  Volume take_free_volume(const Claim& claim);
  Volume provision(const Claim& claim, const model::StorageClass& storage_class, kube::Warnings& warnings);
  bool may_choose_zone(const model::StorageClass& storage_class);

  engine::Cluster& cluster_;
  bool is_indexed_ = false;
  std::map<std::tuple<model::Symbol, model::Quantity, model::Symbol>, Volume> free_;  // Class, size, name.
  std::multimap<model::ObjectName, Volume> promised_;                                 // By claim.
  std::map<model::Symbol, bool> chooses_zone_;                                        // By class.
};

}  // namespace stowage::controllers
