#include <algorithm>

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

using Source = model::VolumeSource;
using Type = Source::Type;

struct VolumeRestrictions : Plugin {
  using Plugin::Plugin;

  static bool is_disk(const Source& source) {
    return source.type == Type::AWSElasticBlockStore || source.type == Type::GCEPersistentDisk ||
           source.type == Type::ISCSI || source.type == Type::RBD;
  }

  static bool clash(const Source& a, const Source& b) {
    if (!is_disk(a) || a.type != b.type || a.id != b.id) return false;
    if (a.type == Type::AWSElasticBlockStore) return true;
    if (a.read_only && b.read_only) return false;
    if (a.type != Type::RBD) return true;
    return a.pool == b.pool && std::ranges::find_first_of(a.monitors, b.monitors) != a.monitors.end();
  }

  static std::int64_t uses(const Pod& user, const Symbol& claim) {
    return std::ranges::count_if(user.spec->volumes, [&](const model::Volume& volume) {
      return volume.source.type == Type::PersistentVolumeClaim && volume.source.id == claim;
    });
  }

  bool is_in_use(const Symbol& claim) const {
    for (const NodeInfo& info : nodes) {
      for (const PodState* other : info.pods) {
        if (other->pod->ns == pod.ns && uses(*other->pod, claim) > 0) return true;
      }
    }
    return false;
  }

  PreFilter pre_filter() override {
    bool has_disk = false;
    for (const model::Volume& volume : pod.spec->volumes) {
      has_disk |= is_disk(volume.source);
      if (volume.source.type != Type::PersistentVolumeClaim) continue;
      const auto* claim = objects.find<model::PersistentVolumeClaim>(pod.ns, volume.source.id);
      if (!claim) return {.rejection = "persistentvolumeclaim \"" + volume.source.id.str() + "\" not found"};
      if (claim->access_modes & model::kReadWriteOncePod) exclusive.insert(claim->name);
    }
    for (const Symbol& claim : exclusive) in_use += is_in_use(claim);
    return {.skip = !has_disk && in_use == 0};
  }

  Verdict filter(const NodeInfo& info) const override {
    for (const PodState* other : info.pods) {
      for (const model::Volume& theirs : other->pod->spec->volumes) {
        for (const model::Volume& ours : pod.spec->volumes) {
          if (clash(ours.source, theirs.source))
            return Verdict::unschedulable("node(s) had no available disk");
        }
      }
    }
    std::int64_t conflicts = in_use;
    for (const auto& [other, delta] : info.edits) {
      for (const Symbol& claim : exclusive) conflicts += delta * uses(*other, claim);
    }
    if (conflicts <= 0) return {};
    if (release.says_node_has_pod_using_claim) {
      return Verdict::unschedulable(
          "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode");
    }
    return Verdict::unschedulable(
        "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use "
        "by "
        "another pod");
  }

  std::set<Symbol> exclusive;
  std::int64_t in_use = 0;
};

struct NodeVolumeLimits : Plugin {
  using Plugin::Plugin;
  using Handles = std::set<Symbol>;

  static Symbol driver_of(const Source& source) {
    if (source.type == Type::AWSElasticBlockStore) return "ebs.csi.aws.com";
    if (source.type == Type::GCEPersistentDisk) return "pd.csi.storage.gke.io";
    return source.driver;
  }

  void collect(const Pod& user, const Symbol& driver, const NodeInfo& info, Handles& handles) const {
    // In-tree volumes count only on a node that has a CSINode.
    const auto counts = [&](const Source& source) {
      return driver_of(source) == driver &&
             (source.type == Type::CSI || objects.find<model::CSINode>(info.node->name) != nullptr);
    };
    for (const model::Volume& volume : user.spec->volumes) {
      if (counts(volume.source)) handles.insert(volume.source.id);
      const auto* claim = objects.find<model::PersistentVolumeClaim>(user.ns, claim_name(user, volume));
      if (claim == nullptr) continue;
      if (const auto* bound = objects.find<model::PersistentVolume>(claim->volume_name)) {
        if (counts(bound->source)) handles.insert(bound->source.id);
      } else if (const auto* type =
                     objects.find<model::StorageClass>(claim->storage_class_name.value_or(""))) {
        if (type->provisioner == driver) handles.emplace(claim->full_name());
      }
    }
  }

  // By driver, with nothing for a driver that is installed without a limit.
  std::map<Symbol, std::optional<std::int64_t>> installed_on(const NodeInfo& info) const {
    std::map<Symbol, std::optional<std::int64_t>> drivers;
    if (const auto* csi_node = objects.find<model::CSINode>(info.node->name)) {
      for (const model::CSINode::Driver& driver : csi_node->drivers)
        drivers[driver.name] = driver.allocatable_count;
    }
    return drivers;
  }

  std::map<Symbol, std::optional<std::int64_t>> limits_on(const NodeInfo& info) const {
    constexpr std::string_view kPrefix = "attachable-volumes-csi-";
    auto limits = installed_on(info);
    for (const auto& [name, amount] : info.allocatable.entries) {
      if (!release.volume_limits_from_allocatable || !name.view().starts_with(kPrefix)) continue;
      std::optional<std::int64_t>& limit = limits[Symbol(name.view().substr(kPrefix.size()))];
      if (!limit) limit = amount;
    }
    return limits;
  }

  Verdict filter(const NodeInfo& info) const override {
    for (const auto& [name, object] : objects.all(Kind::CSIDriver)) {
      Handles added;
      collect(pod, name.name, info, added);
      if (static_cast<const model::CSIDriver&>(*object).prevent_pod_scheduling_if_missing && !added.empty() &&
          !installed_on(info).contains(name.name)) {
        return Verdict::unschedulable(name.name.str() + " CSI driver is not installed on the node");
      }
    }
    for (const auto& entry : limits_on(info)) {
      const model::CSINode::Driver driver{entry.first, entry.second};
      Handles added;
      Handles used;
      collect(pod, driver.name, info, added);
      if (added.empty() || !driver.allocatable_count) continue;
      for (const PodState* other : info.pods) collect(*other->pod, driver.name, info, used);
      for (const Symbol& handle : used) added.erase(handle);
      objects.for_each<model::VolumeAttachment>([&](const model::VolumeAttachment& attachment) {
        if (!release.volume_limits_count_attachments) return;
        if (attachment.node_name != info.node->name || attachment.attacher != driver.name) return;
        const auto* volume = objects.find<model::PersistentVolume>(attachment.persistent_volume_name);
        if (volume != nullptr && volume->source.type == Type::CSI) used.insert(volume->source.id);
      });
      if (!added.empty() && std::ssize(used) + std::ssize(added) > *driver.allocatable_count) {
        return Verdict::unschedulable("node(s) exceed max volume count");
      }
    }
    return {};
  }
};

struct VolumeZone : Plugin {
  using Plugin::Plugin;

  static bool is_topology(const model::Label& label) {
    return label.key == kZone || label.key == kRegion || label.key == kOldZone || label.key == kOldRegion;
  }

  static bool lists(const Symbol& set, const Symbol& element) {
    return ("__" + set.str() + "__").find("__" + element.str() + "__") != std::string::npos;
  }

  PreFilter pre_filter() override {
    for (const model::Volume& volume : pod.spec->volumes) {
      if (volume.source.type != Type::PersistentVolumeClaim) continue;
      const Symbol& name = objects.find<model::PersistentVolumeClaim>(pod.ns, volume.source.id)->volume_name;
      if (name.empty()) continue;
      const auto* bound = objects.find<model::PersistentVolume>(name);
      if (bound == nullptr) return {.rejection = "persistentvolume \"" + name.str() + "\" not found"};
      for (const model::Label& label : bound->labels) {
        if (is_topology(label) && !lists(label.value, "")) wanted.push_back(label);
      }
    }
    return {.skip = wanted.empty()};
  }

  Verdict filter(const NodeInfo& info) const override {
    if (std::ranges::none_of(info.node->labels, is_topology)) return {};
    for (const auto& [key, set] : wanted) {
      const Symbol* value = info.label(key);
      if (value == nullptr && key == kOldZone) value = info.label(kZone);
      if (value == nullptr && key == kOldRegion) value = info.label(kRegion);
      if (value == nullptr || !lists(set, *value))
        return Verdict::never("node(s) had no available volume zone");
    }
    return {};
  }

  std::vector<model::Label> wanted;
};

}  // namespace

Symbol claim_name(const Pod& pod, const model::Volume& volume) {
  if (volume.source.type == Type::Ephemeral) return Symbol(pod.name.str() + "-" + volume.name.str());
  return volume.source.type == Type::PersistentVolumeClaim ? volume.source.id : Symbol();
}

void add_volume_plugins(Plugins& plugins, const PluginContext& context) {
  plugins["VolumeRestrictions"] = std::make_unique<VolumeRestrictions>(context);
  plugins["NodeVolumeLimits"] = std::make_unique<NodeVolumeLimits>(context);
  plugins["VolumeZone"] = std::make_unique<VolumeZone>(context);
}

}  // namespace stowage::plain
