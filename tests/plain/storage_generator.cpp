#include "tests/plain/generator.h"
#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

using SourceType = model::VolumeSource::Type;

constexpr int kClaims = 8;
constexpr int kVolumes = 10;
constexpr const char* kDriver = "ebs.csi.aws.com";

template <class T>
std::shared_ptr<T> named(const Symbol& name, const Symbol& ns = {}) {
  auto object = std::make_shared<T>();
  object->name = name;
  object->ns = ns;
  return object;
}

model::Quantity gibibytes(int count) { return model::Quantity::from_units(std::int64_t{count} << 30); }

}  // namespace

void Generator::add_volumes(testing::TestPod& pod) {
  if (random.percent(35)) pod.claim(numbered("claim", kClaims));
  if (random.percent(35)) pod.claim("own");
  if (random.percent(25)) pod.volume({.type = SourceType::Ephemeral});
  if (!random.percent(30)) return;
  const SourceType type = random.pick(
      {SourceType::AWSElasticBlockStore, SourceType::GCEPersistentDisk, SourceType::ISCSI, SourceType::RBD});
  model::VolumeSource disk{.type = type, .read_only = random.percent(50), .id = numbered("disk", 2)};
  if (type == SourceType::RBD) disk.monitors = {numbered("monitor", 2)};
  pod.volume(disk);
}

void Generator::add_own_claims(testing::TestPod& pod, std::vector<ObjectRef>& objects) {
  for (std::size_t i = 0; i < pod.pod.spec->volumes.size(); ++i) {
    if (pod.pod.spec->volumes[i].source.id == "own") {
      pod.spec().volumes[i].source.id = Symbol("of-" + pod.pod.name.str());
    } else if (pod.pod.spec->volumes[i].source.type != SourceType::Ephemeral) {
      continue;
    }
    if (random.percent(95))
      objects.push_back(claim(pod.pod.ns, claim_name(pod.pod, pod.pod.spec->volumes[i]), &pod.pod));
  }
}

ObjectRef Generator::claim(const Symbol& ns, const Symbol& name, const Pod* owner) {
  auto claim = named<model::PersistentVolumeClaim>(name, ns);
  if (owner != nullptr) {
    claim->controller = std::make_shared<model::OwnerReference>("v1", "Pod", owner->name, owner->uid);
  }
  claim->access_modes = random.percent(25) ? model::kReadWriteOncePod : model::kReadWriteOnce;
  claim->storage_class_name = random.percent(4) ? "immediate" : random.pick<Symbol>({"local", "late"});
  claim->terminating = random.percent(2);
  if (random.percent(95)) claim->requested_storage = gibibytes(random.between(1, 5));
  if (random.percent(8)) claim->selector = testing::selector("speed", "fast");
  if (random.percent(4)) claim->volume_mode = model::VolumeMode::Block;
  if (random.percent(40)) {
    claim->volume_name = numbered("bound", kVolumes);
    if (random.percent(95)) claim->annotations = {{kBindCompleted, "yes"}};
    if (random.percent(3)) claim->phase = model::PersistentVolumeClaim::Phase::Lost;
  } else if (random.percent(5)) {
    claim->annotations = {{kSelectedNode, node_name()}};
  }
  return claim;
}

ObjectRef Generator::volume(const Symbol& name, bool is_bound) {
  using Phase = model::PersistentVolume::Phase;
  auto volume = named<model::PersistentVolume>(name);
  volume->access_modes = model::kReadWriteOnce | (random.percent(50) ? model::kReadWriteOncePod : 0);
  volume->storage_class_name = random.pick<Symbol>({"local", "local", "late"});
  volume->capacity = gibibytes(random.between(2, 6));
  volume->phase = is_bound ? Phase::Bound : random.percent(90) ? Phase::Available : Phase::Released;
  volume->terminating = random.percent(3);
  if (random.percent(30)) volume->labels = {{"speed", "fast"}};
  if (random.percent(70)) volume->source = {.type = SourceType::CSI, .id = name, .driver = kDriver};
  if (sometimes(!is_bound, 8)) volume->claim_ref = {"default", numbered("claim", kClaims)};
  if (sometimes(is_bound, 30)) {
    const Symbol key = random.pick({kZone, kOldZone});
    model::set(volume->labels, key, random.pick<Symbol>({"zone0", "zone1__zone2", "zone1__"}));
  }
  if (random.percent(is_bound ? 40 : 85)) {
    const model::Requirement place =
        random.pick({testing::in(kHostname, {node_name()}), testing::in(kZone, {numbered("zone", 3)})});
    volume->node_affinity = model::NodeSelector{{testing::node_term({place})}};
  }
  return volume;
}

ObjectRef Generator::storage_class(const Symbol& name) {
  auto type = named<model::StorageClass>(name);
  type->provisioner = name == "local" ? "kubernetes.io/no-provisioner" : kDriver;
  type->wait_for_first_consumer = name != "immediate";
  if (random.percent(40)) type->allowed_topologies = {testing::selector(kZone, numbered("zone", 3))};
  return type;
}

ObjectRef Generator::csi_node(const Symbol& name) {
  auto limits = named<model::CSINode>(name);
  limits->drivers = {{kDriver, random.between(0, 3)}, {"pd.csi.storage.gke.io"}};
  if (random.percent(50)) limits->drivers[1].allocatable_count = 1;
  return limits;
}

ObjectRef Generator::storage_object() {
  switch (random.between(0, 7)) {
    case 0: {
      const Symbol ns = any_namespace();
      return claim(ns, numbered("claim", kClaims));
    }
    case 1:
      return volume(numbered("bound", kVolumes), true);
    case 2:
      return storage_class(random.pick<Symbol>({"local", "late"}));
    case 3:
      return csi_node(node_name());
    case 4: {
      auto driver = named<model::CSIDriver>(kDriver);
      driver->storage_capacity = random.percent(50);
      driver->prevent_pod_scheduling_if_missing = sometimes(release_.volume_limits_need_driver, 50);
      return driver;
    }
    case 5: {
      auto room = named<model::CSIStorageCapacity>(numbered("room", 3), "default");
      room->storage_class_name = "late";
      room->capacity = gibibytes(random.between(2, 6));
      if (random.percent(30)) room->maximum_volume_size = gibibytes(3);
      if (random.percent(90)) room->node_topology = testing::selector("pool", numbered("pool", 3));
      return room;
    }
    case 6: {
      auto attachment = named<model::VolumeAttachment>(numbered("attachment", 6));
      attachment->attacher = kDriver;
      attachment->node_name = node_name();
      attachment->persistent_volume_name = numbered("bound", kVolumes);
      return attachment;
    }
    default:
      return volume(numbered("free", 2 * kVolumes), false);
  }
}

std::vector<ObjectRef> Generator::storage() {
  std::vector<ObjectRef> objects = {storage_class("local"), storage_class("late"),
                                    storage_class("immediate")};
  for (int i = 0; i < node_count_; ++i) objects.push_back(csi_node(node_name()));
  for (int i = 0; i < 2 * kVolumes; ++i) objects.push_back(volume(numbered("free", 2 * kVolumes), false));
  for (int i = 1; i < kVolumes; ++i) objects.push_back(volume(Symbol("bound" + std::to_string(i)), true));
  for (const char* ns : {"default", "ml", "shop"}) {
    for (int i = 0; i < kClaims; ++i) objects.push_back(claim(ns, Symbol("claim" + std::to_string(i))));
  }
  return objects;
}

}  // namespace stowage::plain
