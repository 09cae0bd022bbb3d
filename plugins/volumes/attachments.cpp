#include "plugins/volumes/attachments.h"

#include <algorithm>
#include <utility>

#include "plugins/volumes/attach_limits.h"

namespace stowage::plugins::volumes {
namespace {

Attachable migrated(const InTreePlugin& plugin, Symbol handle) {
  return {.driver = Symbol(plugin.csi_driver), .handle = std::move(handle), .in_tree = &plugin};
}

// These three leave the driver or the handle empty if the volume does not count.
Attachable in_tree_attachable(const model::VolumeSource& source, const model::Labels& labels) {
  const InTreePlugin* plugin = find_in_tree_plugin(source.type);
  return plugin ? migrated(*plugin, translate_handle(source, labels).handle) : Attachable{};
}

Attachable unprovisioned_attachable(const Claim& claim, const ObjectStore& objects) {
  const auto* storage_class = objects.find<model::StorageClass>(class_name(claim));
  if (storage_class == nullptr) return {};
  const InTreePlugin* plugin = find_in_tree_plugin(storage_class->provisioner);
  Attachable volume =
      plugin ? migrated(*plugin, claim.name) : Attachable{storage_class->provisioner, claim.name};
  volume.claim_ns = claim.ns;
  return volume;
}

Attachable attachable_of(const Pod& pod, const model::Volume& volume, const ObjectStore& objects,
                         std::vector<ObjectName>* read) {
  if (!has_claim(volume)) return in_tree_attachable(volume.source, {});
  const Symbol name = claim_name(pod, volume);
  if (read != nullptr) read->push_back({pod.ns, name});
  const auto* claim = objects.find<Claim>(pod.ns, name);
  if (claim == nullptr || !may_use(pod, volume, *claim)) return {};
  if (claim->volume_name.empty()) return unprovisioned_attachable(*claim, objects);

  if (read != nullptr) read->push_back({{}, claim->volume_name});
  const auto* bound = objects.find<PersistentVolume>(claim->volume_name);
  if (bound == nullptr) return unprovisioned_attachable(*claim, objects);
  if (bound->source.type == SourceType::CSI) return {bound->source.driver, bound->source.id};
  return in_tree_attachable(bound->source, bound->labels);
}

void add_once(Attachable volume, std::vector<Attachable>& volumes) {
  if (volume.driver.empty() || volume.handle.empty()) return;
  const auto listed = std::ranges::find_if(volumes, [&](const auto& other) { return other.is_same(volume); });
  if (listed == volumes.end()) {
    volumes.push_back(std::move(volume));
  } else if (volume.in_tree == nullptr) {
    listed->in_tree = nullptr;
  }
}

// Of any driver. Nothing if the node has no limit.
std::optional<std::int64_t> least_limit_on(const engine::NodeRecord& node, const model::CSINode* csi_node,
                                           const model::Release& release) {
  std::optional<std::int64_t> least;
  if (node.live && release.volume_limits_from_allocatable) least = least_allocatable_limit(*node.node);
  if (csi_node == nullptr) return least;
  for (const model::CSINode::Driver& driver : csi_node->drivers) {
    if (driver.allocatable_count && (!least || *driver.allocatable_count < *least))
      least = *driver.allocatable_count;
  }
  return least;
}

}  // namespace

std::int64_t volume_count(engine::NodeView::Pods pods) {
  std::int64_t count = 0;
  for (const engine::PodRecord* pod : pods) count += pod->volume_count;
  return count;
}

void add_attachables(const Pod& pod, const ObjectStore& objects, std::vector<Attachable>& volumes,
                     std::vector<ObjectName>* read) {
  for (const model::Volume& volume : pod.spec->volumes) {
    add_once(attachable_of(pod, volume, objects, read), volumes);
  }
}

void Attachments::catch_up(const Cluster& cluster) {
  const ObjectStore& objects = cluster.objects();
  counts_attachments_ = cluster.kubernetes().volume_limits_count_attachments;
  const bool objects_followed = follow_objects(cluster);
  const auto changed = changed_nodes_.advance(cluster, cluster.volumes_journal());
  const auto affected = affected_reader_.advance(cluster, affected_nodes_);
  if (objects_followed && changed && affected) {
    for (const NodeIndex node : *affected) read(cluster.node(node), cluster);
    for (const NodeIndex node : *changed) read(cluster.node(node), cluster);
    return;
  }

  affected_nodes_.restart(cluster.nodes().size());
  affected_reader_.advance(cluster, affected_nodes_);
  attachments_.clear();
  std::vector<const model::VolumeAttachment*> all;
  objects.for_each_in_any_order<model::VolumeAttachment>([&](const auto& one) { all.push_back(&one); });
  parallel::pipeline(
      all.size(), 8, [&](std::size_t i) { parallel::prefetch(all[i]->node_name); },
      [&](std::size_t i) { all[i]->node_name.prefetch_text(); },
      [&](std::size_t i) { attachments_[all[i]->node_name].push_back(all[i]); });
  nodes_.assign(cluster.nodes().size(), {});
  objects_read_.reset(nodes_.size());
  in_use_.reset(nodes_.size());
  const std::span<const engine::NodeRecord* const> nodes = cluster.nodes();
  const auto csi_node = [&](std::size_t i) -> const model::CSINode*& { return nodes_[i].csi_node; };
  parallel::pipeline(
      nodes.size(), 6, [&](std::size_t i) { parallel::prefetch(*nodes[i]); },
      [&](std::size_t i) {
        parallel::prefetch_items(nodes[i]->pods_with_volumes);
        csi_node(i) = objects.find<model::CSINode>(nodes[i]->name);
        if (csi_node(i) != nullptr) parallel::prefetch(csi_node(i)->drivers);
      },
      [&](std::size_t i) {
        if (csi_node(i) != nullptr) parallel::prefetch_items(csi_node(i)->drivers);
        for (const engine::PodRecord* pod : nodes[i]->pods_with_volumes)
          parallel::prefetch_line(&pod->volume_count);
      },
      [&](std::size_t i) { read(*nodes[i], cluster); });
}

bool Attachments::is_in_use_on_tight_node(const Attachable& volume, std::size_t new_volumes) const {
  return std::ranges::any_of(in_use_.nodes({volume.driver, volume.handle}),
                             [&](NodeIndex node) { return std::cmp_less(on(node).least_room, new_volumes); });
}

// Lists the nodes that edited objects concern. False if the edits cannot be traced to single nodes.
bool Attachments::follow_objects(const Cluster& cluster) {
  const ObjectStore& objects = cluster.objects();
  const auto claims = claim_edits_.advance(objects);
  const auto volumes = volume_edits_.advance(objects);
  const auto classes = class_edits_.advance(objects);
  const auto csi_nodes = csi_node_edits_.advance(objects);
  const auto attachments = attachment_edits_.advance(objects);
  const bool renumbered = std::exchange(epoch_, cluster.epoch()) != cluster.epoch();
  if (renumbered || !claims || !volumes || !classes || !csi_nodes || !attachments || !classes->empty()) {
    return false;
  }

  const auto note_node = [&](const Symbol& name) {
    if (const engine::NodeRecord* node = cluster.find_node(name)) affected_nodes_.append(node->index);
  };
  for (const auto edits : {*claims, *volumes, *csi_nodes}) {
    for (const auto& [before, after] : edits) {
      const model::Object* object = before ? before.get() : after.get();
      if (object == nullptr) continue;
      if (object->kind == Kind::CSINode) {
        note_node(object->name);
        continue;
      }
      for (const NodeIndex node : objects_read_.nodes({object->ns, object->name})) {
        affected_nodes_.append(node);
      }
    }
  }
  for (const auto& [before, after] : *attachments) {
    if (const auto* old = static_cast<const model::VolumeAttachment*>(before.get())) {
      const auto listed = attachments_.find(old->node_name);
      listed->second.erase(std::ranges::find(listed->second, old));
      if (listed->second.empty()) attachments_.erase(listed);
      note_node(old->node_name);
    }
    if (const auto* added = static_cast<const model::VolumeAttachment*>(after.get())) {
      attachments_[added->node_name].push_back(added);
      note_node(added->node_name);
    }
  }
  return true;
}

std::span<const model::VolumeAttachment* const> Attachments::attachments_of(const Symbol& node) const {
  const auto listed = attachments_.find(node);
  if (listed == attachments_.end() || !counts_attachments_) return {};
  return listed->second;
}

Attachments::Volumes Attachments::resolve(const Symbol& node, engine::NodeView::Pods pods,
                                          const ObjectStore& objects, std::vector<ObjectName>* read) const {
  Volumes volumes;
  for (const engine::PodRecord* pod : pods) {
    if ((pod->features & engine::kVolumes) != 0) add_attachables(*pod->pod, objects, volumes.of_pods, read);
  }
  for (const model::VolumeAttachment* attachment : attachments_of(node)) {
    if (read != nullptr) read->push_back({{}, attachment->persistent_volume_name});
    const auto* volume = objects.find<PersistentVolume>(attachment->persistent_volume_name);
    if (volume == nullptr || volume->source.type != SourceType::CSI) continue;
    add_once({attachment->attacher, volume->source.id}, volumes.by_attachment);
  }
  return volumes;
}

void Attachments::read(const engine::NodeRecord& node, const Cluster& cluster) {
  const ObjectStore& objects = cluster.objects();
  OnNode& on_node = nodes_[raw(node.index)];
  on_node = {.csi_node = node.live ? objects.find<model::CSINode>(node.name) : nullptr};

  std::vector<ObjectName> objects_read;
  std::vector<ObjectName> in_use;
  if (const std::optional<std::int64_t> limit =
          least_limit_on(node, on_node.csi_node, cluster.kubernetes())) {
    on_node.least_room = *limit - volume_count(node.pods_with_volumes) - volume_count(node.nominees) -
                         std::ssize(attachments_of(node.name));
    if (on_node.least_room < kAmpleRoom) {
      on_node.resolved = resolve(node.name, node.pods_with_volumes, objects, &objects_read);
      std::vector<Attachable> used = on_node.resolved->of_pods;
      for (const auto* pod : node.nominees) add_attachables(*pod->pod, objects, used, &objects_read);
      for (const Attachable& volume : used) in_use.push_back({volume.driver, volume.handle});
      on_node.least_room = *limit - std::ssize(used) - std::ssize(on_node.resolved->by_attachment);
    }
  }
  objects_read_.set(node.index, std::move(objects_read));
  in_use_.set(node.index, std::move(in_use));
}

}  // namespace stowage::plugins::volumes
