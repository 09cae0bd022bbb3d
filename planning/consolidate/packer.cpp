#include "planning/consolidate/packer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "parallel/prefetch.h"

namespace stowage::planning {
namespace {

using engine::kNoNode;

constexpr std::uint64_t kWorkOfAMove = 300;
constexpr std::uint64_t kWorkOfACheck = 40;

Amounts lacking(const Amounts& requests, const Amounts& free) {
  Amounts need;
  for (std::size_t r = 0; r < Amounts::kSize; ++r)
    need[r] = requests[r] > 0 ? std::max(requests[r] - free[r], 0.0) : 0;
  return need;
}

}  // namespace

Packer::Packer(Layout& layout, std::optional<std::int64_t> max_evictions, std::uint64_t most_work)
    : layout_(layout),
      max_evictions_(max_evictions),
      most_work_(most_work),
      open_(layout.live),
      came_as_resident_(layout.pods.size()) {
  for (const Layout::Pod& pod : layout.pods) loads_.push_back({pod.requests, pod.home});
  for (const Layout::Pod& pod : layout.pods) packing_.targets.push_back(pod.home);
  for (const Layout::Node& node : layout.nodes) {
    Amounts free = node.room;
    for (const PodNumber pod : node.pods) free -= layout.pods[pod].requests;
    bins_.push_back({free, free, node.pods});
  }
}

bool Packer::close(std::span<const NodeIndex> nodes, std::size_t most_pushes, Fit fit) {
  fit_ = fit;
  moves_.clear();
  pool_.clear();
  for (const NodeIndex node : nodes) open_.erase(node);
  weigh_resources();
  for (const NodeIndex node : nodes) {
    while (!bins_[raw(node)].pods.empty()) add_to_pool(bins_[raw(node)].pods.back());
  }
  const bool has_room =
      empty_pool(most_pushes) && std::cmp_less_equal(evictions_, max_evictions_.value_or(INT64_MAX));
  for (const Move& made : moves_) loads_[made.pod].hardness = 1;
  if (has_room) {
    packing_.leaving.insert(packing_.leaving.end(), nodes.begin(), nodes.end());
    return true;
  }
  for (const NodeIndex node : nodes) open_.insert(node);
  undo_moves();
  return false;
}

// An average pod weighs about 1 for each resource that is nearly used up, and little for the others.
void Packer::weigh_resources() {
  Amounts demand;
  Amounts capacity;
  layout_.live.for_each([&](NodeIndex node) {
    demand += layout_.node(node).room - bins_[raw(node)].free;
    if (open_.contains(node)) capacity += layout_.node(node).room;
  });
  work_ += bins_.size();
  for (std::size_t r = 0; r < Amounts::kSize; ++r) {
    const double tightness = demand[r] < capacity[r] ? demand[r] / capacity[r] : 1;
    const double squared = tightness * tightness;
    units_[r] = demand[r] > 0 ? squared * squared * demand[Dimensions::kPods] / demand[r] : 0;
  }
}

bool Packer::empty_pool(std::size_t most_pushes) {
  constexpr double kHardening = 1.25;
  // A pool this large is mostly small pods. They must soon push large ones, or the room that is stranded
  // beside those stays so.
  constexpr std::size_t kLargePool = 1000;
  constexpr double kHardeningInALargePool = 3;
  constexpr std::size_t kMostVisitedInACrowd = 256;
  // A pod whose node stays costs an eviction if it is pushed, so the search first goes without those.
  const std::size_t pushes_without_residents =
      max_evictions_ ? most_pushes : std::min(most_pushes / 8, 200 + pool_.size());
  for (std::size_t pushes = 0; !pool_.empty();) {
    const PodNumber pod = take_from_pool();
    if (!layout_.lift(pod)) return false;
    // While there is much pushing there is little room, and to look for it everywhere would take most of the
    // time.
    Push push = {.node = find_room(pod, pushes > pushes_without_residents ? kMostVisitedInACrowd : SIZE_MAX)};
    if (push.node == kNoNode) {
      if (++pushes > most_pushes || work_ > most_work_) return false;
      push = find_push(pod, pushes > pushes_without_residents);
      if (push.node == kNoNode && !max_evictions_) push = find_push(pod, true);
      if (push.node == kNoNode) push.node = find_room(pod, SIZE_MAX);
      if (push.node == kNoNode) return false;
      loads_[pod].hardness *= pool_.size() < kLargePool ? kHardening : kHardeningInALargePool;
    }
    make(pod, push);
  }
  return true;
}

// For the pod in hand.
void Packer::make(PodNumber pod, const Push& push) {
  for (const PodNumber pushed : push.pods) add_to_pool(pushed);
  if (!push.pods.empty()) layout_.lift(pod);
  layout_.probe().put(push.node);
  move(pod, push.node);
}

// For the pod in hand.
bool Packer::has_room(NodeIndex node, PodNumber pod) {
  return loads_[pod].requests.fits_in(bins_[raw(node)].free) && layout_.probe().fits(node);
}

bool Packer::may_take(NodeIndex node, PodNumber pod) const {
  const Layout::Pod& one = layout_.pods[pod];
  return node == one.home || !is_resident(pod) || one.requests.fits_in(bins_[raw(node)].free_for_residents);
}

// Visits the open nodes that the pod is allowed on, until `visit` returns false.
template <class Visit>
void Packer::visit_from_anywhere(PodNumber pod, Visit visit) {
  const engine::NodeSet& allowed = layout_.sets[layout_.pods[pod].allowed];
  for (const NodeIndex node : vacated_) {
    if (allowed.contains(node) && !visit(node)) return;
  }
  const std::size_t words = (bins_.size() + engine::kWordBits - 1) / engine::kWordBits;
  const std::size_t start = random_.below(words * engine::kWordBits);
  const int turn = static_cast<int>(start % engine::kWordBits);
  for (std::size_t i = 0; i < words; ++i) {
    const std::size_t word = (start / engine::kWordBits + i) % words;
    for (engine::Word bits = std::rotr(allowed.data()[word] & open_.data()[word], turn); bits != 0;
         bits &= bits - 1) {
      ++work_;
      if (!visit(static_cast<NodeIndex>(word * engine::kWordBits +
                                        (std::countr_zero(bits) + turn) % engine::kWordBits)))
        return;
    }
  }
}

NodeIndex Packer::find_room(PodNumber pod, std::size_t most_visited) {
  constexpr std::size_t kMostCompared = 128;
  const Layout::Pod& one = layout_.pods[pod];
  engine::Probe& probe = layout_.probe();
  if (is_resident(pod) && has_room(one.home, pod)) return one.home;
  NodeIndex best = kNoNode;
  double best_merit = -1;
  std::size_t compared = 0;
  visit_from_anywhere(pod, [&](NodeIndex node) {
    if (most_visited-- == 0) return false;
    const Amounts& free = bins_[raw(node)].free;
    if (!one.requests.fits_in(free) || !may_take(node, pod)) return true;
    double product = 0;
    double length = 1e-12;
    for (std::size_t r = 0; r < Amounts::kSize; ++r) {
      product += one.requests[r] * free[r] * units_[r] * units_[r];
      length += free[r] * free[r] * units_[r] * units_[r];
    }
    if (const double merit = fit_ == Fit::alike ? product * product / length : product; merit > best_merit) {
      work_ += kWorkOfACheck;
      if (!probe.fits(node)) return true;
      best = node;
      best_merit = merit;
    }
    return ++compared < kMostCompared;
  });
  return best;
}

// The lightest pods, on some of the nodes, whose room would do.
Packer::Push Packer::find_push(PodNumber pod, bool moves_residents) {
  constexpr std::size_t kMostExamined = 12;
  Push best;
  std::size_t examined = 0;
  visit_from_anywhere(pod, [&](NodeIndex node) {
    if (!examine_push(pod, node, moves_residents, best)) return true;
    return ++examined < kMostExamined || best.node == kNoNode;
  });
  return best;
}

// Improves on `best` with pods of this node, if it can. False if they were not worth a look.
bool Packer::examine_push(PodNumber pod, NodeIndex node, bool moves_residents, Push& best) {
  const Amounts need = lacking(loads_[pod].requests, bins_[raw(node)].free);
  // Without a need, something other than room keeps the pod off this node.
  if (need == Amounts{} || units_.dot(need) >= best.weight || !may_take(node, pod)) return false;
  occupants_.clear();
  for (const PodNumber other : bins_[raw(node)].pods) parallel::prefetch_line(&loads_[other]);
  for (const PodNumber other : bins_[raw(node)].pods) {
    if (!moves_residents && loads_[other].home == node) continue;
    // A pod that is still at home counts a little more, as it would be one more eviction.
    const double weight = weight_of(other) * (loads_[other].home == node ? 1.02 : 1);
    if (weight < best.weight) occupants_.push_back({loads_[other].requests, weight, other});
  }
  work_ += 4 * bins_[raw(node)].pods.size();
  Push push = {.node = node, .weight = best.weight};
  cover_by_one_or_two(need, push);
  if (push.pods.empty()) cover_greedily(need, push);
  if (push.pods.empty()) return true;
  absl::InlinedVector<engine::PodId, 4> ids;
  for (const PodNumber pushed : push.pods) ids.push_back(layout_.pods[pushed].id);
  work_ += 2 * kWorkOfACheck;
  if (layout_.probe().fits(node, ids)) best = std::move(push);
  return true;
}

// These two improve on `push` with some of `occupants_`, if they can.
void Packer::cover_by_one_or_two(const Amounts& need, Push& push) {
  for (auto first = occupants_.begin(); first != occupants_.end(); ++first) {
    if (first->weight >= push.weight) continue;
    const Amounts rest = lacking(need, first->requests);
    if (rest == Amounts{}) {
      push.pods = {first->pod};
      push.weight = first->weight;
      continue;
    }
    const double least = units_.dot(rest);
    work_ += (occupants_.end() - first) / 2;
    for (auto second = first + 1; second != occupants_.end(); ++second) {
      const double weight = first->weight + second->weight;
      if (weight >= push.weight || second->weight < least || !rest.fits_in(second->requests)) continue;
      push.pods = {first->pod, second->pod};
      push.weight = weight;
    }
  }
}

void Packer::cover_greedily(Amounts need, Push& push) {
  Push greedy = {.node = push.node, .weight = 0};
  const auto yield = [&](const Occupant& one) {
    return units_.dot(smaller_of(need, one.requests)) / one.weight;
  };
  while (need != Amounts{}) {
    if (occupants_.empty() || greedy.weight + units_.dot(need) >= push.weight) return;
    work_ += 3 * occupants_.size();
    // Of those that waste as little, the largest.
    const auto next = std::ranges::max_element(
        occupants_, {}, [&](const Occupant& one) { return yield(one) + 1e-6 * one.weight; });
    if (yield(*next) <= 0) return;
    need = lacking(need, next->requests);
    greedy.pods.push_back(next->pod);
    greedy.weight += next->weight;
    *next = occupants_.back();
    occupants_.pop_back();
  }
  if (greedy.weight < push.weight) push = std::move(greedy);
}

void Packer::add_to_pool(PodNumber pod) {
  layout_.lift(pod);
  move(pod, kNoNode);
  pool_.emplace_back(weight_of(pod), pod);
  std::ranges::push_heap(pool_);
}

Packer::PodNumber Packer::take_from_pool() {
  std::ranges::pop_heap(pool_);
  const PodNumber pod = pool_.back().second;
  pool_.pop_back();
  return pod;
}

void Packer::move(PodNumber pod, NodeIndex node) {
  moves_.push_back({pod, packing_.targets[pod], came_as_resident_[pod]});
  record(pod, node, node != kNoNode && node != layout_.pods[pod].home && is_resident(pod));
  work_ += kWorkOfAMove;
}

// Keeps the books. The caller moves the pod in the engine.
void Packer::record(PodNumber pod, NodeIndex node, bool as_resident) {
  const Layout::Pod& one = layout_.pods[pod];
  const NodeIndex from = std::exchange(packing_.targets[pod], node);
  evictions_ += (from == one.home ? 1 : 0) - (node == one.home ? 1 : 0);
  if (from != kNoNode) {
    Bin& bin = bins_[raw(from)];
    bin.free += one.requests;
    if (came_as_resident_[pod]) bin.free_for_residents += one.requests;
    *std::ranges::find(bin.pods, pod) = bin.pods.back();
    bin.pods.pop_back();
  }
  came_as_resident_[pod] = as_resident;
  if (node == kNoNode) return;
  Bin& bin = bins_[raw(node)];
  bin.free -= one.requests;
  if (as_resident) bin.free_for_residents -= one.requests;
  bin.pods.push_back(pod);
}

// All leave before any comes back, so that each finds its devices free.
void Packer::undo_moves() {
  std::ranges::stable_sort(moves_, {}, &Move::pod);
  moves_.erase(std::ranges::unique(moves_, {}, &Move::pod).begin(), moves_.end());
  for (const Move& first : moves_) layout_.lift(first.pod);
  for (const Move& first : moves_) {
    layout_.lift(first.pod);
    layout_.probe().put(first.from);
    record(first.pod, first.from, first.was_resident);
  }
  work_ += kWorkOfAMove * moves_.size();
}

void Packer::tidy(std::uint64_t most_work) {
  most_work += work_;
  weigh_resources();
  // Swaps come first, as they take the least work.
  for (const std::size_t most_pushes : {0, 2, 8}) {
    for (std::size_t before = SIZE_MAX; before - evictions_ > evictions_ / 100;) {
      before = evictions_;
      for (PodNumber pod = 0; pod < layout_.pods.size() && work_ < most_work; ++pod) {
        if (packing_.targets[pod] != layout_.pods[pod].home && is_resident(pod)) bring_home(pod, most_pushes);
      }
    }
  }
}

// The pods that are in its way have left their homes anyway, so to move them again costs no eviction.
void Packer::bring_home(PodNumber pod, std::size_t most_pushes) {
  constexpr std::size_t kMostVisited = 32;
  moves_.clear();
  pool_.clear();
  const NodeIndex home = layout_.pods[pod].home;
  vacated_ = {packing_.targets[pod]};
  const bool can_be_tried = layout_.lift(pod);
  move(pod, kNoNode);
  Push push;
  if (can_be_tried && has_room(home, pod)) push.node = home;
  if (can_be_tried && push.node == kNoNode) examine_push(pod, home, false, push);
  for (std::size_t pushes = 0; push.node != kNoNode;) {
    make(pod, push);
    if (!push.pods.empty()) vacated_.push_back(push.node);
    if (pool_.empty()) {
      moves_.clear();
      break;
    }
    pod = take_from_pool();
    if (!layout_.lift(pod)) break;
    push = {.node = find_room(pod, kMostVisited)};
    if (push.node == kNoNode && pushes++ < most_pushes) push = find_push(pod, false);
  }
  undo_moves();
  vacated_.clear();
}

void Packer::send_home() {
  moves_.clear();
  for (PodNumber pod = 0; pod < layout_.pods.size(); ++pod) {
    if (packing_.targets[pod] != layout_.pods[pod].home)
      moves_.push_back({pod, layout_.pods[pod].home, false});
  }
  undo_moves();
  open_ = layout_.live;
  packing_.leaving.clear();
}

}  // namespace stowage::planning
