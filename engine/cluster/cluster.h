#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <cassert>
#include <utility>
#include "engine/cluster/change.h"
#include "engine/cluster/journal.h"
#include "engine/cluster/node_set.h"
#include "engine/cluster/records.h"
#include "model/object_store.h"

namespace stowage::engine {

class Counters;
class GangIndex;
class PodIndex;
class PodTable;

// Nodes, pods and the other objects, with all that is kept current as they change.
//
// It has one writer. While nothing changes it, any number of threads may call its const functions.
class Cluster {
 public:
  explicit Cluster(const model::Release& kubernetes = model::default_release());
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // Whether resource claims are made and released as pods come and go; see claim_controller.h. A cluster that
  // follows a real one leaves that to the real controller.
  bool runs_claim_controller() const { return runs_claim_controller_; }
  void set_runs_claim_controller(bool runs) { runs_claim_controller_ = runs; }

  // ---- Changes. Objects come defaulted and admitted.

  // Adds or replaces an object of any kind.
  void put(ObjectRef object);
  // Removes an object of any kind; of pods with that name, the newest. False if there is none.
  bool remove(Kind kind, const Symbol& ns, const Symbol& name);

  // A node's pods stay when it goes. They count nowhere until a node of that name comes back.
  void put_node(NodeRef node);
  bool remove_node(const Symbol& name);

  // Replaces the pod that has its UID or, if it has none, its name. The pod is on its `node_name`, or waits.
  PodId put_pod(PodRef pod);
  // Adds a waiting pod that has no UID, and keeps any others of its name. Unlike put_pod() it never starts
  // an epoch, so it can be called during a batch.
  const PodRecord& add_namesake(PodRef pod);
  void remove_pod(PodId id);
  // Reserves room for this many more pods.
  void expect_pods(std::size_t count);
  // Changing a pod mostly waits for memory. So a loop over many gives these up to kPodsFetchedTogether at a
  // time, whose cache misses then overlap. The first is for pods to put; the second, to move or remove.
  static constexpr std::size_t kPodsFetchedTogether = 24;
  void prefetch_to_put(std::span<const Pod* const> pods) const;
  void prefetch_to_move(std::span<const PodRecord* const> pods) const;

  // Puts a waiting pod on a node, unchecked, and drops its nomination.
  void bind(PodId id, NodeIndex node);
  void bind(PodId id, const Symbol& node_name);
  // Makes a pod wait again.
  void unbind(PodId id);
  // An empty name drops the nomination.
  void nominate(PodId id, const Symbol& node_name);

  // ---- Trials. Savepoints nest; closing one closes those opened after it.

  struct Savepoint {
    std::size_t depth = 0;
    std::size_t undo_size = 0;
  };
  Savepoint savepoint();
  // Undoes every change since, at the cost of making them. Pods come back under their old ids.
  void rollback(Savepoint savepoint);
  // Keeps the changes.
  void release(Savepoint savepoint);

  // ---- Copies.

  // The changes that turn an empty cluster into this one, pod ids included.
  std::vector<Change> contents() const;
  // From now on appends every change, those of rollbacks too, to `feed`. Null stops that.
  void feed_changes_to(std::vector<Change>* feed) { feed_ = feed; }
  void apply(const Change& change);
  // The inverse of each change since the outermost open savepoint. A copy that applies them last to first
  // is as this cluster was before that savepoint.
  std::span<const Change> undo_log() const { return undo_; }

  // ---- Reading by name or id.

  // The release of Kubernetes that it stands for.
  const model::Release& kubernetes() const { return kubernetes_; }
  const model::ObjectStore& objects() const { return objects_; }
  // Null unless the node is live, which means that its Node object exists.
  const NodeRecord* find_node(const Symbol& name) const;
  std::size_t node_count() const { return live_count_; }

  const PodRecord& pod(PodId id) const;
  const PodRecord* find_pod(const Symbol& ns, const Symbol& name) const;  // The newest of that name.
  const PodRecord* find_pod_by_uid(const Symbol& uid) const;
  std::size_t pod_count() const;
  std::size_t pod_id_limit() const;  // Every id is below it.
  // These two are in input order, and cost as much as the cluster has pods.
  std::vector<const PodRecord*> pods() const;
  std::vector<PodId> waiting_pods() const;

  // ---- Reading by index. Call renumber() first, after any change to nodes or namespaces.

  // Gives new nodes their indices. A few fit into spare ones, and may push their neighbours along, which the
  // journals show as edits. Otherwise, or if an epoch is due, it numbers all nodes afresh.
  void renumber();
  // Starts a new epoch, to free what has piled up for pods that are gone.
  void forget_derived();
  // An epoch lasts until all nodes are numbered afresh. Counters, classes and cached columns are valid for
  // one.
  std::uint64_t epoch() const { return epoch_; }

  // Every index, in name order. Some are not live: spare ones, and those of nodes that were removed.
  std::span<const NodeRecord* const> nodes() const {
    assert(is_numbered_ && !has_new_nodes_);
    return nodes_;
  }
  const NodeRecord& node(NodeIndex index) const { return *nodes()[raw(index)]; }
  const NodeSet& live() const {
    assert(is_numbered_ && !has_new_nodes_);
    return live_;
  }
  // The nodes that have nominees, live or not.
  std::span<const NodeRecord* const> nominated_nodes() const { return nominated_nodes_; }
  // Whether any pod that is on a node has a lower priority than this. If none has, preemption is futile.
  bool has_pod_below(std::int32_t priority) const;
  // Whether any nominee holds its room against pods of this priority.
  bool has_nominee_from(std::int32_t priority) const;

  // The indices whose node was added, edited, removed, brought back or moved.
  const Journal& spec_journal() const { return spec_journal_; }
  // The nodes of the spec journal, and those that gained or lost a pod or a nominee.
  const Journal& pods_journal() const { return pods_journal_; }
  // The nodes of the spec journal, and those that gained or lost a nominee or a pod with volumes.
  const Journal& volumes_journal() const { return volumes_journal_; }
  Counters& counters() { return *counters_; }
  const Counters& counters() const { return *counters_; }
  const PodIndex& pod_index() const { return *pod_index_; }
  const GangIndex& gangs() const { return *gangs_; }

  // The one `Index` of this cluster, made on first use, for plugins and profiles that share it. The cluster
  // only keeps it: its users bring it up to date.
  template <class Index>
  Index& shared_index() {
    static char tag;  // Its address stands for the type.
    for (const auto& [type, index] : shared_indices_) {
      if (type == &tag) return *static_cast<Index*>(index.get());
    }
    auto index = std::make_shared<Index>();
    shared_indices_.emplace_back(&tag, index);
    return *index;
  }

 private:
  struct Tables;

  void set(const PodChange& change);
  void set(const NodeChange& change);
  void set(const ObjectChange& change);
  void set(const PortsChange& change);

  static PodChange state_of(const PodRecord& record);
  void remember(const PodRecord& record, const NodeRecord* destination, const Pod* next);
  void bind_to(PodRecord& record, NodeRecord* node);
  void move_to(PodRecord& record, NodeRecord* node);
  void set_nomination(PodRecord& record, NodeRecord* node);
  void set_live(NodeRecord& record, bool live);
  NodeRecord* record_named(const Symbol& name);
  void drop_if_unused(NodeRecord* record);
  bool is_counted(const NodeRecord& record) const {
    return is_numbered_ && record.live && record.index != kNoNode;
  }

  // In cluster_numbering.cpp.
  void require_renumbering();
  void number_afresh();
  bool fit_in(NodeRecord& record);
  NodeRecord* vacate(std::size_t index);
  bool occupy(std::size_t index, NodeRecord& record);
  NodeRecord* take_spare();
  void set_entry(std::size_t index, NodeRecord* record);

  void sweep_ownerless_terms();
  void prefetch_to_undo(std::span<const Change> changes) const;
  void note_pods_changed(const NodeRecord& record, bool may_concern_volumes = true) {
    if (!is_numbered_ || record.index == kNoNode) return;
    pods_journal_.append(record.index);
    if (may_concern_volumes) volumes_journal_.append(record.index);
  }
  bool in_trial() const { return open_savepoints_ > 0 && !undoing_; }

  const model::Release kubernetes_;
  bool runs_claim_controller_ = true;
  model::ObjectStore objects_;
  std::unique_ptr<Tables> tables_;
  std::unique_ptr<PodTable> pods_;
  std::unique_ptr<PodIndex> pod_index_;
  std::unique_ptr<Counters> counters_;
  std::unique_ptr<GangIndex> gangs_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> shared_indices_;

  std::vector<const NodeRecord*> nodes_;
  std::vector<const NodeRecord*> nominated_nodes_;
  NodeSet live_;
  std::size_t live_count_ = 0;
  bool is_numbered_ = true;     // No epoch is due.
  bool has_new_nodes_ = false;  // Some may wait for an index.
  std::uint64_t epoch_ = 0;
  Journal spec_journal_;
  Journal pods_journal_;
  Journal volumes_journal_;

  model::Time last_start_ = model::kNoTime;
  std::uint64_t last_arrival_ = 0;

  std::vector<Change> undo_;
  std::size_t open_savepoints_ = 0;
  bool undoing_ = false;
  std::vector<Change>* feed_ = nullptr;
};

}  // namespace stowage::engine
