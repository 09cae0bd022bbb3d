#include "plugins/volumes/migration.h"

#include <algorithm>
#include <array>
#include <set>

namespace stowage::plugins::volumes {
namespace {

constexpr std::array<InTreePlugin, 7> kInTreePlugins{{
    {SourceType::AWSElasticBlockStore, "kubernetes.io/aws-ebs", "ebs.csi.aws.com",
     "topology.ebs.csi.aws.com/zone", false},
    {SourceType::GCEPersistentDisk, "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "topology.gke.io/zone",
     false},
    {SourceType::AzureDisk, "kubernetes.io/azure-disk", "disk.csi.azure.com", "", false},
    {SourceType::Cinder, "kubernetes.io/cinder", "cinder.csi.openstack.org",
     "topology.cinder.csi.openstack.org/zone", false},
    {SourceType::Portworx, "kubernetes.io/portworx-volume", "pxd.portworx.com", "", true},
    {SourceType::AzureFile, "kubernetes.io/azure-file", "", "", false},
    {SourceType::VSphere, "kubernetes.io/vsphere-volume", "", "", false},
}};

// The id is bare, or a URL such as aws://us-east-1a/vol-123.
TranslatedHandle ebs_handle(const Symbol& id) {
  constexpr std::string_view kScheme = "aws://";
  std::string_view path = id.view();
  if (!path.starts_with(kScheme)) return {.handle = id};
  path.remove_prefix(std::min(path.size(), path.find('/', kScheme.size())));
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.starts_with("vol-") && path.find('/') == std::string_view::npos) return {.handle = Symbol(path)};
  return {.error = "failed to translate Kubernetes ID to EBS Volume ID Invalid format for AWS volume (" +
                   id.str() + ")"};
}

// The handle names the disk's zone or, if it has several, their region.
TranslatedHandle gce_handle(const Symbol& disk, const model::Labels& labels) {
  const auto handle_in = [&](const std::string& place) {
    return TranslatedHandle{.handle = Symbol("projects/UNSPECIFIED/" + place + "/disks/" + disk.str())};
  };
  const Symbol* label = find_label(labels, kBetaZoneLabel);
  if (label == nullptr || label->empty()) label = find_label(labels, kZoneLabel);
  if (label == nullptr || label->empty()) return handle_in("zones/UNSPECIFIED");
  const std::vector<Symbol> zones = split(*label, "__");
  if (zones.size() == 1) return handle_in("zones/" + label->str());

  const std::string failure = "failed to get region from zones: ";
  std::set<std::string> regions;
  for (const Symbol& zone : zones) {
    const std::vector<Symbol> parts = split(zone, "-");
    if (parts.size() != 3) {
      return {.error = failure +
                       "zone in unexpected format, expected: {locale}-{region}-{zone}, got: " + zone.str()};
    }
    regions.insert(parts[0].str() + "-" + parts[1].str());
  }
  if (regions.size() > 1) return {.error = failure + "multiple or no regions gotten from zones"};
  return handle_in("regions/" + *regions.begin());
}

std::vector<model::Requirement*> requirements_on(std::optional<model::NodeSelector>& selector,
                                                 std::string_view key) {
  std::vector<model::Requirement*> found;
  if (!selector) return found;
  for (model::NodeSelectorTerm& term : selector->terms) {
    for (model::Requirement& requirement : term.match_expressions) {
      if (requirement.key == key) found.push_back(&requirement);
    }
  }
  return found;
}

// Does nothing, and says so, unless some requirement lists values for the key.
bool rename_key(std::optional<model::NodeSelector>& selector, std::string_view from, std::string_view to) {
  const std::vector<model::Requirement*> found = requirements_on(selector, from);
  if (std::ranges::all_of(found, [](const auto* requirement) { return requirement->values.empty(); })) {
    return false;
  }
  for (model::Requirement* requirement : found) requirement->key = Symbol(to);
  return true;
}

void require_zones(std::optional<model::NodeSelector>& selector, std::string_view key, const Symbol& label) {
  std::vector<Symbol> zones = split(label, "__");
  std::erase(zones, Symbol());
  if (zones.empty()) return;
  if (!selector) selector.emplace();
  if (selector->terms.empty()) selector->terms.emplace_back();
  for (model::NodeSelectorTerm& term : selector->terms) {
    term.match_expressions.push_back({Symbol(key), model::Operator::In, zones});
  }
}

}  // namespace

const InTreePlugin* find_in_tree_plugin(SourceType type) {
  const auto* found = std::ranges::find(kInTreePlugins, type, &InTreePlugin::type);
  return found == kInTreePlugins.end() ? nullptr : found;
}

const InTreePlugin* find_in_tree_plugin(const Symbol& provisioner) {
  const auto* found = std::ranges::find(kInTreePlugins, provisioner.view(), &InTreePlugin::name);
  return found == kInTreePlugins.end() ? nullptr : found;
}

bool is_marked_migrated(const model::CSINode* node, const InTreePlugin& plugin) {
  if (node == nullptr) return false;
  const Symbol* marked = find_label(node->annotations, "storage.alpha.kubernetes.io/migrated-plugins");
  if (marked == nullptr) return false;
  for (std::string_view rest = marked->view();;) {
    const std::size_t comma = rest.find(',');
    if (rest.substr(0, comma) == plugin.name) return true;
    if (comma == std::string_view::npos) return false;
    rest.remove_prefix(comma + 1);
  }
}

TranslatedHandle translate_handle(const model::VolumeSource& source, const model::Labels& labels) {
  if (source.type == SourceType::AWSElasticBlockStore) return ebs_handle(source.id);
  if (source.type == SourceType::GCEPersistentDisk) return gce_handle(source.id, labels);
  using DiskKind = model::VolumeSource::AzureDiskKind;
  if (source.azure_disk_kind != DiskKind::Managed) {
    const std::string kind = source.azure_disk_kind == DiskKind::Shared ? "Shared" : "Dedicated";
    return {.error = "kind(" + kind + ") is not supported in csi migration"};
  }
  return {.handle = source.id};
}

std::optional<model::NodeSelector> translate_affinity(const PersistentVolume& volume,
                                                      const InTreePlugin& plugin) {
  std::optional<model::NodeSelector> affinity = volume.node_affinity;
  if (plugin.zone_key.empty()) return affinity;

  // The affinity decides which generation of labels the volume uses and, failing that, its own labels do.
  const bool beta = requirements_on(affinity, kZoneLabel).empty() &&
                    (!requirements_on(affinity, kBetaZoneLabel).empty() ||
                     (!find_label(volume.labels, kZoneLabel) && find_label(volume.labels, kBetaZoneLabel)));
  const std::string_view zone_label = beta ? kBetaZoneLabel : kZoneLabel;
  if (!rename_key(affinity, zone_label, plugin.zone_key)) {
    if (const Symbol* zones = find_label(volume.labels, zone_label)) {
      require_zones(affinity, plugin.zone_key, *zones);
    }
  }
  if (beta) rename_key(affinity, kBetaRegionLabel, kRegionLabel);
  return affinity;
}

}  // namespace stowage::plugins::volumes
