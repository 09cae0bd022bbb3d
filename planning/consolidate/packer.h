#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "planning/consolidate/layout.h"

namespace stowage::planning {

// Where each pod is to be in the end.
struct Packing {
  std::vector<NodeIndex> leaving;  // In the order in which room was found for their pods.
  std::vector<NodeIndex> targets;  // By pod number.
};

// Finds room for the pods of nodes that are to go.
//
// Their pods go into a pool. The heaviest takes a node that has room, or else pushes lighter pods off one and
// into the pool. A pod grows heavier each time that it has to push, so the search does not go round in
// circles.
class Packer {
 public:
  // It moves the layout's pods as it goes. They must all be at home, and send_home() takes them back.
  // Once its work() has passed `most_work`, it pushes no more.
  Packer(Layout& layout, std::optional<std::int64_t> max_evictions, std::uint64_t most_work);

  // Which of the nodes that have room a pod takes.
  enum class Fit : std::uint8_t {
    alike,     // The one whose free room is shaped most like the pod, so that little is stranded.
    roomiest,  // This keeps some room on every node, for small pods that must be apart.
  };
  // If it finds no room within so many pushes, it leaves all as it was.
  bool close(std::span<const NodeIndex> nodes, std::size_t most_pushes, Fit fit = Fit::alike);
  // Spares the evictions that have turned out not to be needed, with about so much more work.
  void tidy(std::uint64_t most_work);
  void send_home();

  const Packing& packing() const { return packing_; }
  std::size_t evictions() const { return evictions_; }
  // How much it has looked at so far, in units of a few nanoseconds.
  std::uint64_t work() const { return work_; }

 private:
  using PodNumber = Layout::PodNumber;
  struct Bin {
    Amounts free;
    // A pod whose own node stays may use only the room that was free at the start. So such pods can all move
    // first, and none waits for another.
    Amounts free_for_residents;
    std::vector<PodNumber> pods;
  };
  struct Push {
    NodeIndex node = engine::kNoNode;
    absl::InlinedVector<PodNumber, 4> pods = {};
    double weight = std::numeric_limits<double>::infinity();
  };
  // What the search for a push reads of each pod, in one cache line.
  struct alignas(64) Load {
    Amounts requests;
    NodeIndex home;
    double hardness = 1;
  };
  struct Move {
    PodNumber pod;
    NodeIndex from;
    bool was_resident;
  };
  // One of the pods that a push could take off a node.
  struct Occupant {
    Amounts requests;
    double weight;
    PodNumber pod;
  };

  bool empty_pool(std::size_t most_pushes);
  void bring_home(PodNumber pod, std::size_t most_pushes);
  void make(PodNumber pod, const Push& push);
  void weigh_resources();
  double weight_of(PodNumber pod) const { return units_.dot(loads_[pod].requests) * loads_[pod].hardness; }
  bool is_resident(PodNumber pod) const { return open_.contains(layout_.pods[pod].home); }
  bool may_take(NodeIndex node, PodNumber pod) const;
  bool has_room(NodeIndex node, PodNumber pod);
  template <class Visit>
  void visit_from_anywhere(PodNumber pod, Visit visit);

  NodeIndex find_room(PodNumber pod, std::size_t most_visited);
  Push find_push(PodNumber pod, bool moves_residents);
  bool examine_push(PodNumber pod, NodeIndex node, bool moves_residents, Push& best);
  void cover_by_one_or_two(const Amounts& need, Push& push);
  void cover_greedily(Amounts need, Push& push);

  void add_to_pool(PodNumber pod);
  PodNumber take_from_pool();
  void record(PodNumber pod, NodeIndex node, bool as_resident);
  void move(PodNumber pod, NodeIndex node);
  void undo_moves();

  Layout& layout_;
  std::optional<std::int64_t> max_evictions_;
  std::uint64_t most_work_;
  Packing packing_;
  std::vector<Bin> bins_;  // By index.
  engine::NodeSet open_;   // The nodes that stay.
  std::vector<bool> came_as_resident_;
  std::size_t evictions_ = 0;

  Fit fit_ = Fit::alike;
  Amounts units_;                                   // The weight of one unit of each resource.
  std::vector<Load> loads_;                         // By pod.
  std::vector<std::pair<double, PodNumber>> pool_;  // A heap.
  std::vector<Move> moves_;                         // Of this call of close().
  std::vector<NodeIndex> vacated_;  // Where bring_home() has made room. A search looks there first.
  std::vector<Occupant> occupants_;
  Random random_{1};
  std::uint64_t work_ = 0;
};

}  // namespace stowage::planning
