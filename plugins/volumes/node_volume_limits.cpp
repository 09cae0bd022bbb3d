#include <algorithm>
#include <utility>

#include "engine/framework/attempt_error.h"
#include "plugins/volumes/attach_limits.h"
#include "plugins/volumes/attachments.h"
#include "plugins/volumes/plugins.h"

namespace stowage::plugins {
namespace volumes {
namespace {

// A CSI driver of some of the incoming pod's volumes.
struct WantedDriver {
  Symbol name;
  Symbol limit_resource;  // Empty unless the release reads limits from a node's allocatable.
  bool must_be_installed = false;
};

// In order of name.
std::vector<WantedDriver> drivers_of(const std::vector<Attachable>& volumes, const Cluster& cluster) {
  const model::Release& release = cluster.kubernetes();
  std::vector<WantedDriver> drivers;
  for (const Attachable& volume : volumes) {
    if (std::ranges::count(drivers, volume.driver, &WantedDriver::name) != 0) continue;
    const auto* object =
        release.volume_limits_need_driver ? cluster.objects().find<model::CSIDriver>(volume.driver) : nullptr;
    drivers.push_back(
        {volume.driver,
         release.volume_limits_from_allocatable ? attach_limit_resource(volume.driver) : Symbol(),
         object != nullptr && object->prevent_pod_scheduling_if_missing});
  }
  std::ranges::sort(drivers, {}, &WantedDriver::name);
  return drivers;
}

class LimitsRule final : public engine::RuleWith<engine::Filter> {
 public:
  LimitsRule(std::vector<Attachable> volumes, const Attachments& attachments, const Cluster& cluster)
      : volumes_(std::move(volumes)),
        drivers_(drivers_of(volumes_, cluster)),
        attachments_(attachments),
        cluster_(cluster) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    const Attachments::OnNode& attached = attachments_.on(node.index());
    for (std::size_t i = 0; i < drivers_.size(); ++i) {
      if (is_missing(drivers_[i], attached.csi_node))
        return engine::Verdict::unschedulable(kFirstMissingDriver + i);
    }
    const std::int64_t added = volume_count(node.added);
    if (std::ssize(volumes_) + added <= attached.least_room) return engine::Verdict::pass();
    if (attached.resolved && added == 0 && volume_count(node.removed) == 0) {
      return check(node.node(), attached.csi_node, *attached.resolved);
    }
    return check(node.node(), attached.csi_node,
                 attachments_.resolve(node.record.name, node.pods, cluster_.objects()));
  }

  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    if (verdict.reasons == kOverLimit) return {"node(s) exceed max volume count"};
    return {drivers_[verdict.reasons - kFirstMissingDriver].name.str() +
            " CSI driver is not installed on the node"};
  }

  // Evicting the pod that shares a volume would make that volume count as a new one.
  engine::EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const override {
    const bool may_be_shared = std::ssize(volumes_) > Attachments::kAmpleRoom ||
                               std::ranges::any_of(volumes_, [&](const Attachable& volume) {
                                 return attachments_.is_in_use_on_tight_node(volume, volumes_.size());
                               });
    return may_be_shared ? engine::EvictionEffect::any : engine::EvictionEffect::only_helps;
  }

  // Unless a volume is already on a node that is nearly full, only its driver matters.
  bool column_key(KeyWriter& key) const override {
    if (std::ssize(volumes_) > Attachments::kAmpleRoom) return false;
    key.write(volumes_.size());
    for (const Attachable& volume : volumes_) {
      const bool is_shared = attachments_.is_in_use_on_tight_node(volume, volumes_.size());
      key.write(volume.driver, volume.in_tree != nullptr, is_shared);
      if (is_shared) key.write(volume.handle, volume.claim_ns);
    }
    for (const WantedDriver& driver : drivers_) key.write(driver.must_be_installed);
    return true;
  }

 private:
  static constexpr std::uint64_t kOverLimit = 1;
  static constexpr std::uint64_t kFirstMissingDriver = 2;  // Plus its position in `drivers_`.

  bool counts_for(const WantedDriver& driver, const Attachable& volume,
                  const model::CSINode* csi_node) const {
    return volume.driver == driver.name && volume.counts_on(csi_node, cluster_.kubernetes());
  }

  bool is_missing(const WantedDriver& driver, const model::CSINode* csi_node) const {
    return driver.must_be_installed && find_driver(csi_node, driver.name) == nullptr &&
           std::ranges::any_of(
               volumes_, [&](const Attachable& volume) { return counts_for(driver, volume, csi_node); });
  }

  static std::optional<std::int64_t> limit_of(const WantedDriver& driver, const model::Node& node,
                                              const model::CSINode* csi_node) {
    const model::CSINode::Driver* installed = find_driver(csi_node, driver.name);
    if (installed != nullptr && installed->allocatable_count) return *installed->allocatable_count;
    const model::Quantity* limit =
        driver.limit_resource.empty() ? nullptr : find(node.allocatable, driver.limit_resource);
    return limit != nullptr ? std::optional(limit->units()) : std::nullopt;
  }

  engine::Verdict check(const model::Node& node, const model::CSINode* csi_node,
                        const Attachments::Volumes& attached) const {
    const std::vector<Attachable>& of_pods = attached.of_pods;
    for (const WantedDriver& driver : drivers_) {
      const std::optional<std::int64_t> limit = limit_of(driver, node, csi_node);
      if (!limit) continue;
      const auto counts = [&](const Attachable& volume) { return counts_for(driver, volume, csi_node); };
      const auto counts_besides_pods = [&](const Attachable& volume) {
        return counts(volume) && std::ranges::none_of(of_pods, [&](const Attachable& used) {
                 return used.is_same(volume) && counts(used);
               });
      };
      const std::int64_t added = std::ranges::count_if(volumes_, counts_besides_pods);
      if (added == 0) continue;
      const std::int64_t used = std::ranges::count_if(of_pods, counts) +
                                std::ranges::count_if(attached.by_attachment, counts_besides_pods);
      if (used + added > *limit) return engine::Verdict::unschedulable(kOverLimit);
    }
    return engine::Verdict::pass();
  }

  std::vector<Attachable> volumes_;
  std::vector<WantedDriver> drivers_;
  const Attachments& attachments_;
  const Cluster& cluster_;
};

// Seen only if the configuration disables VolumeBinding, which refuses such a pod sooner.
class MissingClaimRule final : public engine::RuleWith<engine::Filter> {
 public:
  MissingClaimRule(const Symbol& ns, const Symbol& name)
      : message_("looking up PVC " + ns.str() + "/" + name.str() + ": " +
                 not_found_message("persistentvolumeclaim", name)) {}
  engine::Verdict check(const engine::NodeView& /*node*/) const override { return engine::Verdict::never(); }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {message_};
  }

 private:
  std::string message_;
};

// Upstream's Filter fails with an error, but only if no PreFilter refuses the pod first.
class FaultyVolumeRule final : public engine::RuleWith<engine::Filter> {
 public:
  explicit FaultyVolumeRule(std::string error) : error_(std::move(error)) {}
  engine::Verdict check(const engine::NodeView& /*node*/) const override {
    throw engine::AttemptError("running \"NodeVolumeLimits\" filter plugin: " + error_);
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {error_};
  }

 private:
  std::string error_;
};

// Null if every volume of the pod can be counted.
std::unique_ptr<engine::Rule> rule_for_fault(const Pod& pod, const ObjectStore& objects) {
  for (const model::Volume& volume : pod.spec->volumes) {
    if (has_claim(volume)) {
      const Symbol name = claim_name(pod, volume);
      const auto* claim = objects.find<Claim>(pod.ns, name);
      if (claim == nullptr) return std::make_unique<MissingClaimRule>(pod.ns, name);
      if (may_use(pod, volume, *claim)) continue;
      return std::make_unique<FaultyVolumeRule>(not_owner_message(pod, *claim));
    }
    const std::string error = translate_handle(volume.source, {}).error;
    if (error.empty() || objects.all(Kind::CSINode).empty()) continue;
    return std::make_unique<FaultyVolumeRule>("converting volume(" + volume.name.str() +
                                              ") from inline to csi: " + error);
  }
  return nullptr;
}

class NodeVolumeLimits final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const Cluster& /*cluster*/, KeyWriter& key) const override {
    const auto may_count = [](const model::Volume& volume) {
      return has_claim(volume) || find_in_tree_plugin(volume.source.type) != nullptr;
    };
    if (std::ranges::any_of(pod.pod->spec->volumes, may_count)) key.write(true);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, Cluster& cluster) override {
    const ObjectStore& objects = cluster.objects();
    if (auto rule = rule_for_fault(*pod.pod, objects)) return rule;
    const model::Release& release = cluster.kubernetes();
    const bool reads_only_csi_nodes =
        !release.volume_limits_from_allocatable && !release.volume_limits_need_driver;
    if (reads_only_csi_nodes && objects.all(Kind::CSINode).empty()) return nullptr;
    std::vector<Attachable> volumes;
    add_attachables(*pod.pod, objects, volumes);
    if (volumes.empty()) return nullptr;
    attachments_.catch_up(cluster);
    return std::make_unique<LimitsRule>(std::move(volumes), attachments_, cluster);
  }

  const engine::Journal* affected_nodes() const override { return &attachments_.affected_nodes(); }

 private:
  Attachments attachments_;
};

}  // namespace
}  // namespace volumes

engine::PluginInfo node_volume_limits() {
  return {.name = "NodeVolumeLimits",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_pods,
          .reads_kinds = {model::Kind::PersistentVolumeClaim, model::Kind::PersistentVolume,
                          model::Kind::StorageClass, model::Kind::CSINode, model::Kind::VolumeAttachment},
          .prepared_each_attempt = true,
          .only_for_pods_with = engine::kVolumes,
          .make = [](const model::PluginArgs&) { return std::make_unique<volumes::NodeVolumeLimits>(); }};
}

}  // namespace stowage::plugins
