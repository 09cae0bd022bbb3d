#include <algorithm>
#include <cmath>

#include "engine/cluster/cohorts.h"
#include "model/requests.h"
#include "plugins/devices/extended_resources.h"
#include "plugins/node_resources/demand.h"
#include "plugins/node_resources/shortages.h"
#include "plugins/plugins.h"
#include "plugins/score_shape.h"

namespace stowage::plugins {
namespace {

using FitArgs = model::NodeResourcesFitArgs;

const model::Symbol kCpu = "cpu";
const model::Symbol kMemory = "memory";

// The filter and the score count a pod differently.
struct FitRequests {
  FitRequests(const engine::PodRecord& pod, const model::Release& release) {
    if (pod.has_plain_requests) {
      filtered = scored = pod.requests;
      scored.cpu_milli = pod.non_zero_cpu_milli;
      scored.memory_bytes = pod.non_zero_memory_bytes;
      return;
    }
    filtered = engine::Requests::from(model::pod_requests(*pod.pod));
    scored = engine::Requests::from(
        model::pod_requests(*pod.pod, {.use_pod_level = release.fit_scores_pod_level_requests,
                                       .default_cpu = true,
                                       .default_memory = true}));
  }

  engine::Requests filtered;
  engine::Requests scored;
};

bool is_ignored_resource(const FitArgs& args, const model::Symbol& name) {
  if (args.ignored_resources.empty() && args.ignored_resource_groups.empty()) return false;
  const auto lists = [](const std::vector<model::Symbol>& list, std::string_view text) {
    return std::find(list.begin(), list.end(), text) != list.end();
  };
  const std::string_view text = name.view();
  return model::is_extended_resource(text) &&
         (lists(args.ignored_resources, text) ||
          lists(args.ignored_resource_groups, text.substr(0, text.find('/'))));
}

// Whether DynamicResources provides the resource on the nodes that have no device plugin for it.
bool is_device_class(const model::Symbol& resource, const engine::Cluster& cluster) {
  return cluster.kubernetes().device_extended_resources &&
         devices::class_for_resource(resource, cluster.objects(), cluster.kubernetes()) != nullptr;
}

class FitRule final : public engine::RuleWith<engine::Filter, engine::Ranker> {
 public:
  FitRule(const FitArgs& args, const ScoreByPercent& shape, const FitRequests& requests,
          const engine::Cluster& cluster)
      : args_(args),
        shape_(shape),
        release_(cluster.kubernetes()),
        excess_is_unresolvable_(release_.request_above_allocatable_is_unresolvable) {
    const auto need = [&](const model::Symbol& name, std::int64_t amount) {
      if (amount > 0) needed_.emplace_back(name, amount);
    };
    need(kCpu, requests.filtered.cpu_milli);
    need(kMemory, requests.filtered.memory_bytes);
    if (requests.filtered.ephemeral_bytes > 0) need("ephemeral-storage", requests.filtered.ephemeral_bytes);
    for (const auto& [name, amount] : requests.filtered.scalars) {
      if (!is_ignored_resource(args, name)) need(name, amount);
    }
    for (const auto& [name, weight] : args.resources) add_scored(scored_, name, weight, requests.scored);
    has_default_score_ = args.strategy == FitArgs::Strategy::LeastAllocated && is_cpu_and_memory(scored_) &&
                         scored_[0].weight == scored_[1].weight;
    if (!requests.filtered.scalars.empty()) find_device_classes(cluster);
    if (needed_.size() >= ShortageCodes::kMostInBits) codes_ = std::make_shared<ShortageCodes>();
  }

  // Shortage 0 is of the number of pods, and shortage i + 1 of needed_[i].
  engine::Verdict check(const engine::NodeView& node) const override {
    if (codes_) return check_many(node);
    engine::Verdict verdict;
    verdict.unresolvable =
        for_each_shortage(node, [&](std::size_t i) { verdict.reasons |= std::uint64_t{1} << i; });
    return verdict;
  }
  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    std::vector<std::string> reasons;
    for (const std::size_t i : shortages_in(verdict.reasons, codes_.get())) {
      reasons.push_back(i == 0 ? "Too many pods" : "Insufficient " + needed_[i - 1].name.str());
    }
    return reasons;
  }

  engine::Room needed_room() const override {
    engine::Room room;
    for (const Demand& demand : needed_) {
      if (demand.slot == Demand::Slot::cpu) room.cpu_milli = demand.amount;
      if (demand.slot == Demand::Slot::memory) room.memory_bytes = demand.amount;
    }
    return room;
  }
  bool needs_only_room() const override {
    return std::ranges::all_of(needed_, [](const Demand& demand) {
      return demand.slot == Demand::Slot::cpu || demand.slot == Demand::Slot::memory;
    });
  }

  engine::EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const override {
    return engine::EvictionEffect::only_helps;
  }

  void split_rejected(engine::Cluster& cluster, const parallel::Workers& workers,
                      engine::Cohorts& rejected) const override {
    if (!before_fill(cluster, workers) || rare_) return rejected.isolate_all();
    engine::NodeSet& unsure = rejected.scratch();
    unsure.clear();
    const auto split_by = [&](const std::vector<float>& amounts, const ResourceFloats& floats,
                              std::int64_t request) {
      if (floats.least_anywhere > static_cast<float>(request) || floats.lacks_everywhere(request)) return;
      engine::NodeSet& enough = rejected.scratch() = rejected.nodes();
      keep_with_room(amounts.data(), floats.least_free.data(), request,
                     {enough.data(), unsure.data(), enough.words()});
      rejected.split(enough);
    };
    split_by(slots_->free, *slots_, 1);
    for (const Demand& demand : needed_) {
      split_by(demand.floats->free, *demand.floats, demand.amount);
      if (excess_is_unresolvable_) split_by(demand.floats->allocatable, *demand.floats, demand.amount);
    }
    rejected.isolate(unsure);
  }

  std::shared_ptr<const engine::MissExplainer> explainer(const engine::PodRecord& /*pod*/,
                                                         const engine::Cluster& /*cluster*/) const override {
    std::vector<engine::ScalarRequest> requests = {{"pods", 1}};
    for (const Demand& demand : needed_) requests.push_back({demand.name, demand.amount});
    return explain_shortages(std::move(requests), codes_);
  }

  void rank(std::span<const engine::NodeRecord* const> nodes, std::int64_t weight,
            std::int64_t* sums) const override {
    if (!has_default_score_) {
      rank_plainly(this, nodes, weight, sums);
    } else if (is_cpu_and_memory(needed_)) {
      rank_by_default(nodes, weight, sums,
                      [cpu = needed_[0].amount, memory = needed_[1].amount](const engine::NodeRecord& node) {
                        const engine::NodeUsage& usage = node.usage;
                        return usage.pods.requested < usage.pods.allocatable &&
                               cpu <= usage.cpu_milli.allocatable - usage.cpu_milli.requested &&
                               memory <= usage.memory_bytes.allocatable - usage.memory_bytes.requested;
                      });
    } else {
      rank_by_default(nodes, weight, sums,
                      [&](const engine::NodeRecord& node) { return check(engine::NodeView(node)).passed(); });
    }
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    const bool by_shape = args_.strategy == FitArgs::Strategy::RequestedToCapacityRatio;
    std::int64_t sum = 0;
    std::int64_t weights = 0;
    for (const Demand& demand : scored_) {
      const auto [allocatable, requested] = demand.non_zero_on(node.usage);
      if (allocatable == 0) continue;
      const std::int64_t used = std::min(requested + demand.amount, allocatable);
      const bool least = args_.strategy == FitArgs::Strategy::LeastAllocated;
      std::int64_t score = (least ? allocatable - used : used) * engine::kMaxScore / allocatable;
      if (by_shape) {
        score = along_shape(args_.shape, score);
        if (score <= 0) continue;
      }
      sum += score * demand.weight;
      weights += demand.weight;
    }
    if (weights == 0) return 0;
    if (by_shape) return std::llround(static_cast<double>(sum) / static_cast<double>(weights));
    return sum / weights;
  }

  bool before_fill(engine::Cluster& cluster, const parallel::Workers& workers) const override {
    if (has_device_class_) return false;
    auto& index = cluster.shared_index<ResourceFloatsIndex>();
    // A resource that few nodes offer gets no floats: those few are checked exactly.
    constexpr std::size_t kRareShare = 16;
    rare_.reset();
    for (const Demand& demand : needed_) {
      if (demand.slot != Demand::Slot::scalar) continue;
      const std::span<const engine::NodeIndex> nodes = index.offering(cluster, demand.name);
      if (nodes.size() * kRareShare >= cluster.nodes().size()) continue;
      rare_ = nodes;
      return true;
    }
    slots_ = &index.pod_slots(cluster, workers);
    for (const Demands* demands : {&needed_, &scored_}) {
      for (const Demand& demand : *demands) demand.floats = &index.read(cluster, demand.name, workers);
    }
    return true;
  }

  void fill(const engine::Cluster& cluster, const engine::Tile& tile) const override {
    UnsureNodes unsure(tile);
    if (rare_) {
      if (tile.filter) keep_only(*rare_, tile);
      unsure.add_all();
    } else {
      if (tile.filter) filter_by_floats(tile, unsure);
      if (tile.scores != nullptr) score_by_floats(tile, unsure);
    }
    unsure.recheck(cluster, *this, this);
  }

 private:
  // Returns whether evicting pods cannot help.
  template <class Visit>
  bool for_each_shortage(const engine::NodeView& node, Visit visit) const {
    if (node.usage.pods.requested >= node.usage.pods.allocatable) visit(0);
    bool exceeds_allocatable = false;
    std::size_t shortage = 0;
    for (const Demand& demand : needed_) {
      ++shortage;
      const auto [allocatable, requested] = demand.on(node.usage);
      if (demand.amount <= allocatable - requested || is_left_to_devices(demand, node)) continue;
      visit(shortage);
      exceeds_allocatable |= demand.amount > allocatable;
    }
    return exceeds_allocatable && excess_is_unresolvable_;
  }

  [[gnu::noinline]] engine::Verdict check_many(const engine::NodeView& node) const {
    std::vector<std::size_t> shortages;
    const bool unresolvable = for_each_shortage(node, [&](std::size_t i) { shortages.push_back(i); });
    return {codes_->code_of(std::move(shortages)), unresolvable};
  }

  void find_device_classes(const engine::Cluster& cluster) {
    for (Demand& demand : needed_)
      has_device_class_ |= demand.is_device_class = is_device_class(demand.name, cluster);
    for (const Demand& demand : scored_) {
      if (!release_.device_classes_are_resources || !is_device_class(demand.name, cluster)) continue;
      refusal = {engine::Refusal::Kind::unknown,
                 "NodeResourcesFit scores " + demand.name.str() +
                     ", and stowage does not model how it counts the devices of a class"};
    }
  }
  bool is_left_to_devices(const Demand& demand, const engine::NodeView& node) const {
    return demand.is_device_class && !devices::has_device_plugin_for(node.node(), demand.name, release_);
  }

  // The default strategy, written out. score_node() says what it computes.
  template <class Fits>
  void rank_by_default(std::span<const engine::NodeRecord* const> nodes, std::int64_t weight,
                       std::int64_t* sums, Fits fits) const {
    const std::int64_t cpu = scored_[0].amount;
    const std::int64_t memory = scored_[1].amount;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const engine::NodeUsage& usage = nodes[i]->usage;
      const std::int64_t cpu_offered = usage.cpu_milli.allocatable;
      const std::int64_t memory_offered = usage.memory_bytes.allocatable;
      const std::int64_t cpu_left = cpu_offered - (usage.non_zero_cpu_milli + cpu);
      const std::int64_t memory_left = memory_offered - (usage.non_zero_memory_bytes + memory);
      if (!fits(*nodes[i])) {
        sums[i] = kUnranked;
      } else if (divides_exactly(cpu_left, cpu_offered) && divides_exactly(memory_left, memory_offered)) {
        sums[i] += weight * ((percent(cpu_left, cpu_offered) + percent(memory_left, memory_offered)) >> 1);
      } else {
        rank_plainly(this, nodes.subspan(i, 1), weight, sums + i);
      }
    }
  }

  // Doubles divide faster than integers, and below 2^46 they cannot round a percentage up to a whole one.
  static bool divides_exactly(std::int64_t part, std::int64_t whole) {
    return static_cast<std::uint64_t>(part) < static_cast<std::uint64_t>(whole) && whole >> 46 == 0;
  }
  static std::int64_t percent(std::int64_t part, std::int64_t whole) {
    return static_cast<std::int64_t>(static_cast<double>(part * engine::kMaxScore) /
                                     static_cast<double>(whole));
  }

  static void keep_only(std::span<const engine::NodeIndex> nodes, const engine::Tile& tile) {
    auto next = std::lower_bound(nodes.begin(), nodes.end(), tile.node(0));
    for (std::size_t word = 0; word < tile.words; ++word) {
      engine::Word listed = 0;
      for (; next != nodes.end() && raw(*next) / engine::kWordBits == tile.first_word + word; ++next) {
        listed |= engine::Word{1} << raw(*next) % engine::kWordBits;
      }
      tile.nodes[word] &= listed;
    }
  }

  void filter_by_floats(const engine::Tile& tile, UnsureNodes& unsure) const {
    const auto keep = [&](const ResourceFloats& floats, std::int64_t amount) {
      if (floats.least_anywhere > static_cast<float>(amount)) return;
      if (floats.lacks_everywhere(amount)) {
        std::fill_n(tile.nodes, tile.words, 0);
        return;
      }
      keep_with_room(&floats.free[raw(tile.node(0))], &floats.least_free[tile.first_word], amount,
                     unsure.words());
    };
    keep(*slots_, 1);
    for (const Demand& demand : needed_) keep(*demand.floats, demand.amount);
  }

  void score_by_floats(const engine::Tile& tile, UnsureNodes& unsure) const {
    if (scored_.empty() || scored_.size() > kMostKernelResources) {
      unsure.add_all();
      return;
    }
    Utilisation resources[kMostKernelResources];
    for (std::size_t i = 0; i < scored_.size(); ++i)
      resources[i] = scored_[i].utilisation(scored_[i].floats->percent_non_zero, tile);
    if (args_.strategy == FitArgs::Strategy::RequestedToCapacityRatio)
      return ratio_scores({resources, scored_.size()}, shape_, unsure.words(), tile.scores);
    allocation_scores({resources, scored_.size()}, args_.strategy == FitArgs::Strategy::MostAllocated,
                      unsure.words(), tile.scores);
  }

  const FitArgs& args_;
  const ScoreByPercent& shape_;
  const model::Release& release_;
  Demands needed_;
  Demands scored_;
  bool has_default_score_ = false;
  bool has_device_class_ = false;
  bool excess_is_unresolvable_;
  std::shared_ptr<ShortageCodes> codes_;  // Null while the shortages fit in the bits of a verdict.
  // Set by before_fill().
  mutable const ResourceFloats* slots_ = nullptr;
  mutable std::optional<std::span<const engine::NodeIndex>> rare_;
};

class NodeResourcesFit final : public engine::Plugin {
 public:
  explicit NodeResourcesFit(const model::PluginArgs& args) : args_(args.fit) {
    if (args_.shape.empty()) return;
    for (std::size_t percent = 0; percent < shape_.size(); ++percent)
      shape_[percent] = static_cast<float>(along_shape(args_.shape, static_cast<std::int64_t>(percent)));
  }

  void key(const engine::PodRecord& pod, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    const engine::Requests& own = pod.requests;
    if (pod.has_plain_requests && own.scalars.empty()) {
      key.write(true, own.cpu_milli, own.memory_bytes, own.ephemeral_bytes, pod.non_zero_cpu_milli,
                pod.non_zero_memory_bytes);
      return;
    }
    const bool reads_classes = !own.scalars.empty() && cluster.kubernetes().device_extended_resources;
    key.write(false, reads_classes ? cluster.objects().version(model::Kind::DeviceClass) : 0,
              pod.has_plain_requests);
    if (pod.has_plain_requests) {
      write_requests(own, key);
      key.write(pod.non_zero_cpu_milli, pod.non_zero_memory_bytes);
      return;
    }
    const FitRequests requests(pod, cluster.kubernetes());
    write_requests(requests.filtered, key);
    write_requests(requests.scored, key);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    return std::make_unique<FitRule>(args_, shape_, FitRequests(pod, cluster.kubernetes()), cluster);
  }

 private:
  FitArgs args_;
  ScoreByPercent shape_{};
};

}  // namespace

engine::PluginInfo node_resources_fit() {
  return {
      .name = "NodeResourcesFit",
      .points = kFiltersAndScores,
      .reads = engine::Reads::node_pods,
      .ranks = true,
      .error_without_pre_filter = R"(error reading "PreFilterNodeResourcesFit" from cycleState: not found)",
      .make = construct<NodeResourcesFit>};
}

}  // namespace stowage::plugins
