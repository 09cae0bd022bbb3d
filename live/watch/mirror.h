#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "kube/client/reflector.h"
#include "kube/input/document.h"
#include "live/pod_waker.h"
#include "live/watch/record.h"
#include "stowage/cluster.h"

namespace stowage::live {

// The API server's objects, as far as the watches have told of them, held in a Cluster.
class Mirror final : public kube::Reflector::Store {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    // `before` is null for a new object, and `after` and `object` for one that is gone. An object that is
    // made again under its name first goes.
    virtual void object_changed(model::Kind kind, const Record* before, const Record* after,
                                kube::Value object) = 0;
    virtual void kind_listed(model::Kind kind, kube::Clock::time_point asked_at) = 0;
  };

  Mirror(const Options& options, Observer& observer, PodWaker& waker);

  void list_begins(model::Kind kind) override;
  void list_ends(model::Kind kind, kube::Clock::time_point asked_at) override;
  void put(model::Kind kind, kube::Value object) override;
  void remove(model::Kind kind, kube::Value object) override;
  void trouble(model::Kind kind, const std::string& what) override;

  // With every change so far in it.
  Cluster& cluster();
  // Frees the room of an assumed pod.
  void forget(const std::string& uid);

  // A ResourceClaim that is in the mirror, as the API server has it.
  kube::Document stored_claim(std::string_view ns, std::string_view name) const;
  // Shows the engine this manifest in place of the server's versions, until the claim is unpinned or gone.
  void pin_claim(std::string_view ns, std::string_view name, std::string manifest);
  void unpin_claim(std::string_view ns, std::string_view name);

  const Record* find(model::Kind kind, std::string_view ns, std::string_view name) const;
  const Record* find_node(std::string_view name) const { return find(model::Kind::Node, {}, name); }
  // Null too if another pod has its name now.
  const Record* find_pod(const PodReference& pod) const;
  std::size_t count(model::Kind kind) const { return table(kind).size(); }
  // Why the engine refused the newest version of this object, or null. No update may be held: call cluster().
  const std::string* why_unreadable(const std::string& uid) const;

 private:
  using Name = std::pair<model::Symbol, model::Symbol>;
  struct Entry {
    Record record;
    bool listed = true;  // False while a list is being read that has not shown it yet.
  };
  using Table = absl::flat_hash_map<Name, Entry>;
  struct Update {
    model::Symbol uid;
    std::string manifest;
  };

  struct StoredClaim {
    std::string manifest;
    bool is_pinned = false;
  };

  static Name name_of(kube::Value object);
  Table& table(model::Kind kind) { return tables_[static_cast<std::size_t>(kind)]; }
  const Table& table(model::Kind kind) const { return tables_[static_cast<std::size_t>(kind)]; }
  void erase(model::Kind kind, const Name& name);
  void hold_update(const PodWaker::Change& change, bool is_new, bool bears_on_fit, std::string manifest);
  void apply_updates();
  void hand_over(const std::string& manifests);

  Cluster cluster_;
  Observer& observer_;
  PodWaker& waker_;
  std::array<Table, model::kKindCount> tables_;
  absl::flat_hash_map<Name, StoredClaim> claims_;
  std::vector<Update> updates_;            // Not yet in the cluster, which takes many at once more cheaply.
  std::vector<PodWaker::Change> changes_;  // Those of the updates that can decide whether a pod fits.
  absl::flat_hash_map<model::Symbol, std::string> unreadable_;
  std::set<std::string> warned_;
};

}  // namespace stowage::live
