#include <algorithm>
#include <array>
#include <utility>

#include "engine/cluster/cohorts.h"
#include "engine/framework/attempt_error.h"
#include "model/go_quote.h"
#include "plugins/volumes/capacity_score.h"
#include "plugins/volumes/delayed_claims.h"
#include "plugins/volumes/local_hosts.h"
#include "plugins/volumes/migration.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {
namespace volumes {
namespace {

// The bits of a verdict, in the order in which upstream lists them.
enum BindingReason : std::uint8_t { kWrongNode = 1, kNoVolume = 2, kNoRoom = 4, kLostVolume = 8 };
constexpr std::array<const char*, 4> kBindingReasons = {
    "node(s) didn't match PersistentVolume's node affinity",
    "node(s) didn't find available persistent volumes to bind",
    "node(s) did not have enough free storage",
    "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
};

// What the volume of a bound claim asks of a node.
struct BoundVolume {
  bool exists = false;
  Reach reach;
  // Set if the answer differs on a node whose CSINode marks this plugin migrated.
  const InTreePlugin* plugin = nullptr;
  Reach migrated_reach;
  std::string migration_error;

  explicit BoundVolume(const PersistentVolume* volume) : exists(volume != nullptr) {
    if (!exists) return;
    reach = Reach::of(volume->node_affinity);
    const InTreePlugin* in_tree = find_in_tree_plugin(volume->source.type);
    if (in_tree == nullptr || in_tree->csi_driver.empty()) return;
    migrated_reach = Reach::of(translate_affinity(*volume, *in_tree));
    migration_error = translate_handle(volume->source, volume->labels).error;
    if (migrated_reach != reach || !migration_error.empty()) plugin = in_tree;
  }

  bool fits_anywhere() const { return exists && plugin == nullptr && reach.is_everywhere(); }
};

class BindingRule final : public engine::RuleWith<engine::Filter, engine::NodeScorer, engine::Reserver> {
 public:
  BindingRule(std::vector<BoundVolume> bound, const std::vector<const Claim*>& delayed, Cluster& cluster,
              DelayedClaims::Indices& indices, const CapacityScore* score)
      : objects_(cluster.objects()),
        release_(cluster.kubernetes()),
        bound_(std::move(bound)),
        delayed_(delayed, cluster, indices),
        score_(score) {
    if (score == nullptr || delayed_.empty()) skip_score();
    if (bound_.empty() && delayed_.fit_anywhere()) skip_filter();
    if (delayed_.empty()) skip_reserve();
    for (const BoundVolume& volume : bound_) {
      may_fail_on_a_node |= !volume.migration_error.empty();
      if (volume.plugin == nullptr && !few_nodes_) few_nodes_ = indices.locator.locate(cluster, volume.reach);
    }
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    std::uint64_t reasons = check_bound(node.record);
    const DelayedClaims::Outcome outcome = delayed_.check(node.record);
    if (outcome == DelayedClaims::Outcome::no_volume) reasons |= kNoVolume;
    if (outcome == DelayedClaims::Outcome::no_room) reasons |= kNoRoom;
    return reasons == 0 ? engine::Verdict::pass() : engine::Verdict::never(reasons);
  }

  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    std::vector<std::string> words;
    for (std::size_t bit = 0; bit < kBindingReasons.size(); ++bit) {
      if ((verdict.reasons >> bit & 1) != 0) words.emplace_back(kBindingReasons[bit]);
    }
    if ((verdict.reasons & kWrongNode) != 0 && release_.says_volume_node_affinity_conflict) {
      words[0] = "node(s) had volume node affinity conflict";
    }
    return words;
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    return score_->of(delayed_.supplies(node.record));
  }

  void narrow(const Cluster& cluster, engine::NodeSet& nodes) const override {
    if (!few_nodes_) {
      Filter::narrow(cluster, nodes);
      return;
    }
    std::vector<NodeIndex> passing = *few_nodes_;
    std::erase_if(passing, [&](NodeIndex node) {
      return !nodes.contains(node) || !check(engine::NodeView(cluster.node(node))).passed();
    });
    nodes.clear();
    for (const NodeIndex node : passing) nodes.insert(node);
  }

  void split_rejected(Cluster& /*cluster*/, const parallel::Workers& /*workers*/,
                      engine::Cohorts& rejected) const override {
    // Bound volumes that exist have one way to reject a node.
    if (!delayed_.empty() || !std::ranges::all_of(bound_, &BoundVolume::exists)) rejected.isolate_all();
  }

  bool column_key(KeyWriter& key) const override {
    if (few_nodes_) return false;
    key.write(bound_.size());
    for (const BoundVolume& volume : bound_) {
      key.write(volume.exists, volume.reach.terms, volume.plugin != nullptr);
      if (volume.plugin == nullptr) continue;
      key.write(volume.plugin->type, volume.migrated_reach.terms, volume.migration_error.empty(),
                objects_.version(Kind::CSINode));
    }
    delayed_.write_key(key);
    if (as_scorer() != nullptr) delayed_.write_supplies_key(key);
    return true;
  }

  std::vector<model::ObjectRef> reserve(const engine::PodRecord& /*pod*/,
                                        const engine::NodeView& node) const override {
    return delayed_.bind(node.record);
  }

 private:
  std::uint64_t check_bound(const engine::NodeRecord& node) const {
    for (const BoundVolume& volume : bound_) {
      if (!volume.exists) return kLostVolume;
      const bool migrated = volume.plugin != nullptr &&
                            is_marked_migrated(objects_.find<model::CSINode>(node.name), *volume.plugin);
      if (migrated && !volume.migration_error.empty()) {
        throw engine::AttemptError("running \"VolumeBinding\" filter plugin: could not translate pv: " +
                                   volume.migration_error);
      }
      if (!(migrated ? volume.migrated_reach : volume.reach).includes(*node.node)) return kWrongNode;
    }
    return 0;
  }

  const ObjectStore& objects_;
  const model::Release& release_;
  std::vector<BoundVolume> bound_;  // Without those that fit anywhere.
  DelayedClaims delayed_;
  const CapacityScore* score_;
  std::optional<std::vector<NodeIndex>> few_nodes_;  // A local volume rules out all others.
};

// Why the pod cannot use this volume on any node. Empty if it can.
std::string fault_of(const Pod& pod, const model::Volume& volume, const Symbol& name, const Claim* claim) {
  const auto subject = [&] { return "persistentvolumeclaim " + model::go_quote(name.view()); };
  if (claim == nullptr) {
    if (volume.source.type != SourceType::Ephemeral) return not_found_message("persistentvolumeclaim", name);
    return "waiting for ephemeral volume controller to create the " + subject();
  }
  if (claim->phase == Claim::Phase::Lost) {
    return subject() + " bound to non-existent persistentvolume " +
           model::go_quote(claim->volume_name.view());
  }
  if (claim->terminating) return subject() + " is being deleted";
  return may_use(pod, volume, *claim) ? std::string() : not_owner_message(pod, *claim);
}

bool is_delayed(const Claim& claim, const ObjectStore& objects) {
  if (!claim.volume_name.empty()) return false;
  const auto* storage_class = objects.find<model::StorageClass>(class_name(claim));
  return storage_class != nullptr && storage_class->wait_for_first_consumer;
}

class VolumeBinding final : public engine::Plugin {
 public:
  explicit VolumeBinding(const model::PluginArgs& args) : shape_(args.volume_binding_shape) {}

  void key(const engine::PodRecord& pod, const Cluster& /*cluster*/, KeyWriter& key) const override {
    if (std::ranges::any_of(pod.pod->spec->volumes, has_claim)) key.write(true);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& record, Cluster& cluster) override {
    const Pod& pod = *record.pod;
    const ObjectStore& objects = cluster.objects();
    std::vector<BoundVolume> bound;
    std::vector<const Claim*> delayed;
    bool has_immediate = false;
    for (const model::Volume& volume : pod.spec->volumes) {
      if (!has_claim(volume)) continue;
      const Symbol name = claim_name(pod, volume);
      const auto* claim = objects.find<Claim>(pod.ns, name);
      if (std::string fault = fault_of(pod, volume, name, claim); !fault.empty()) {
        return refuse(std::move(fault));
      }
      if (!claim->volume_name.empty() && find_label(claim->annotations, kBindCompletedAnnotation)) {
        BoundVolume demand(objects.find<PersistentVolume>(claim->volume_name));
        if (!demand.fits_anywhere()) bound.push_back(std::move(demand));
      } else if (is_delayed(*claim, objects)) {
        delayed.push_back(claim);
      } else {
        has_immediate = true;
      }
    }
    if (has_immediate) return refuse("pod has unbound immediate PersistentVolumeClaims");
    std::optional<std::vector<Symbol>> hosts;
    if (cluster.kubernetes().local_volumes_name_nodes) hosts = hosts_of_bound_volumes(pod, objects);
    if (hosts && hosts->empty()) return refuse("node(s) didn't satisfy plugin VolumeBinding");
    if (bound.empty() && delayed.empty()) return nullptr;
    indices_.locator.catch_up(cluster);
    const model::Release& release = cluster.kubernetes();
    if (!score_ && CapacityScore::is_enabled(release)) score_.emplace(shape_, release);
    auto rule = std::make_unique<BindingRule>(std::move(bound), delayed, cluster, indices_,
                                              score_ ? &*score_ : nullptr);
    rule->only_nodes = std::move(hosts);
    return rule;
  }

  const engine::Journal* affected_nodes() const override { return &indices_.free_volumes.affected_nodes(); }

 private:
  ScoreShape shape_;
  std::optional<CapacityScore> score_;
  DelayedClaims::Indices indices_;
};

}  // namespace
}  // namespace volumes

engine::PluginInfo volume_binding() {
  return {
      .name = "VolumeBinding",
      .points = engine::kPreFilter | engine::kFilter | engine::kPreScore | engine::kScore | engine::kReserve |
                engine::kPreBind,
      .reads = engine::Reads::node_spec,
      // The other kinds are in the column key.
      .reads_kinds = {model::Kind::PersistentVolume},
      .prepared_each_attempt = true,
      .only_for_pods_with = engine::kVolumes,
      .error_without_pre_filter = "not found",
      .make = [](const model::PluginArgs& args) { return std::make_unique<volumes::VolumeBinding>(args); }};
}

}  // namespace stowage::plugins
