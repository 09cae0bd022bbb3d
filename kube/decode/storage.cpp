#include <algorithm>
#include <array>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

using SourceType = model::VolumeSource::Type;

struct SourceField {
  std::string_view name;
  SourceType type;
  std::string_view id;
};

constexpr auto kSourceFields = std::to_array<SourceField>({
    {"persistentVolumeClaim", SourceType::PersistentVolumeClaim, "claimName"},
    {"ephemeral", SourceType::Ephemeral, ""},
    {"csi", SourceType::CSI, "volumeHandle"},
    {"awsElasticBlockStore", SourceType::AWSElasticBlockStore, "volumeID"},
    {"gcePersistentDisk", SourceType::GCEPersistentDisk, "pdName"},
    {"azureDisk", SourceType::AzureDisk, "diskURI"},
    {"azureFile", SourceType::AzureFile, "shareName"},
    {"cinder", SourceType::Cinder, "volumeID"},
    {"portworxVolume", SourceType::Portworx, "volumeID"},
    {"vsphereVolume", SourceType::VSphere, "volumePath"},
    {"iscsi", SourceType::ISCSI, "iqn"},
    {"rbd", SourceType::RBD, "image"},
});

enum class Holder : bool { pod, persistent_volume };

model::VolumeSource read_source(DecodeContext& context, Value parent, Holder holder) {
  const SourceField* field = nullptr;
  Value details;
  for (const auto [key, value] : parent.members()) {
    for (const SourceField& known : kSourceFields) {
      if (!value || key != known.name) continue;
      if (field != nullptr && field != &known) value.fail("a volume has one source, and this is a second");
      field = &known;
      details = value;
    }
  }
  // A pod's inline CSI volume is never attached, so placement does not count it.
  if (field == nullptr || (holder == Holder::pod && field->type == SourceType::CSI)) return {};

  model::VolumeSource source{.type = field->type, .read_only = details["readOnly"].boolean()};
  if (!field->id.empty()) {
    source.id = context.symbol(details[field->id]);
    if (source.id.empty() && context.is_manifest) details.fail_at(field->id, "is required");
  }
  if (source.type == SourceType::CSI) source.driver = context.symbol(details.required("driver"));
  if (source.type == SourceType::AzureDisk) {
    source.azure_disk_kind = read_enum(details["kind"], {"Managed", "Shared", "Dedicated"},
                                       model::VolumeSource::AzureDiskKind::Shared);
  }
  if (source.type == SourceType::RBD) {
    source.pool = details["pool"].string().empty() ? "rbd" : context.symbol(details["pool"]);
    source.monitors = read_symbols(context, details["monitors"]);
  }
  return source;
}

model::AccessModes read_access_modes(Value list) {
  constexpr std::array<std::string_view, 4> kModes = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                                      "ReadWriteOncePod"};
  constexpr std::array kBits = {model::kReadWriteOnce, model::kReadOnlyMany, model::kReadWriteMany,
                                model::kReadWriteOncePod};
  model::AccessModes modes = 0;
  for (const Value mode : list.items()) {
    if (mode) modes |= kBits[read_choice(mode, kModes)];
  }
  return modes;
}

model::VolumeMode read_volume_mode(Value value) {
  return read_enum(value, {"Filesystem", "Block"}, model::VolumeMode::Filesystem);
}

model::Symbol read_attributes_class(DecodeContext& context, Value spec) {
  const Value name = spec["volumeAttributesClassName"];
  if (context.release().volume_attributes_classes) return context.symbol(name);
  if (!name.string().empty()) context.warn_of_dropped_field("VolumeAttributesClass", name);
  return {};
}

void read_image_volume(DecodeContext& context, Value image, model::PodSpec& spec) {
  if (!context.release().image_volumes) return context.warn_of_dropped_field("ImageVolume", image);
  if (image) spec.volume_images.push_back(context.symbol(image["reference"]));
}

void read_claim_spec(DecodeContext& context, Value spec, model::PersistentVolumeClaim& claim) {
  claim.access_modes = read_access_modes(spec["accessModes"]);
  claim.volume_mode = read_volume_mode(spec["volumeMode"]);
  if (const Value name = spec["storageClassName"]) {
    claim.storage_class_name = read_name(context, Syntax::dns_subdomain, name);
  }
  claim.volume_name = context.symbol(spec["volumeName"]);
  claim.volume_attributes_class_name = read_attributes_class(context, spec);
  claim.requested_storage = read_optional_quantity(context, spec["resources"]["requests"]["storage"]);
  claim.selector = read_label_selector(context, spec["selector"]);
}

model::LabelSelector read_topology_term(DecodeContext& context, Value term) {
  return {read_list(context, term["matchLabelExpressions"], [](DecodeContext& inner, Value expression) {
    return model::Requirement{.key = read_required_name(inner, Syntax::qualified_name, expression, "key"),
                              .values = read_symbols(inner, expression.required("values"))};
  })};
}

}  // namespace

void read_volumes(DecodeContext& context, Value value, model::PodSpec& spec) {
  spec.volumes.clear();  // The field may be there twice, and then the last counts.
  spec.volume_images.clear();
  spec.local_volumes.clear();
  for (const Value item : value.items()) {
    model::VolumeSource source = read_source(context, item, Holder::pod);
    if (source.type == SourceType::Other) {
      read_image_volume(context, item["image"], spec);
      if (item["hostPath"] ||
          (item["emptyDir"] && !item["emptyDir"]["medium"].string().starts_with("Memory")))
        spec.local_volumes.push_back(context.symbol(item["name"]));
      continue;
    }
    model::Volume volume{.name = read_required_name(context, Syntax::dns_label, item, "name"),
                         .source = std::move(source)};
    if (volume.source.type == SourceType::Ephemeral) {
      volume.claim_template = std::make_shared<const model::PersistentVolumeClaim>(
          read_claim_template(context, item["ephemeral"].required("volumeClaimTemplate")));
    }
    spec.volumes.push_back(std::move(volume));
  }
}

model::PersistentVolumeClaim read_claim_template(DecodeContext& context, Value value) {
  model::PersistentVolumeClaim claim;
  read_template_metadata(context, value["metadata"], claim);
  read_claim_spec(context, value["spec"], claim);
  return claim;
}

void read_object(DecodeContext& context, Value object, model::PersistentVolumeClaim& claim) {
  read_claim_spec(context, object["spec"], claim);
  claim.phase = read_phase(context, object["status"]["phase"], {"Pending", "Bound", "Lost"},
                           model::PersistentVolumeClaim::Phase::Pending);
}

void read_object(DecodeContext& context, Value object, model::PersistentVolume& volume) {
  const Value spec = object["spec"];
  volume.access_modes = read_access_modes(spec["accessModes"]);
  volume.volume_mode = read_volume_mode(spec["volumeMode"]);
  volume.phase =
      read_phase(context, object["status"]["phase"], {"Pending", "Available", "Bound", "Released", "Failed"},
                 model::PersistentVolume::Phase::Failed);
  volume.storage_class_name = read_name(context, Syntax::dns_subdomain, spec["storageClassName"]);
  volume.volume_attributes_class_name = read_attributes_class(context, spec);
  volume.capacity = read_optional_quantity(context, spec["capacity"]["storage"]).value_or(model::Quantity());
  if (const Value claim = spec["claimRef"]) {
    volume.claim_ref = {context.symbol(claim["namespace"]), context.symbol(claim["name"]),
                        context.symbol(claim["uid"])};
  }
  volume.node_affinity = read_node_selector(context, spec["nodeAffinity"]["required"]);
  volume.source = read_source(context, spec, Holder::persistent_volume);
}

void read_object(DecodeContext& context, Value object, model::StorageClass& storage_class) {
  storage_class.provisioner = context.symbol(object["provisioner"]);
  storage_class.wait_for_first_consumer =
      read_enum(object["volumeBindingMode"], {"Immediate", "WaitForFirstConsumer"}, false);
  storage_class.allowed_topologies =
      read_list_with_nulls(context, object["allowedTopologies"], read_topology_term);
}

void read_object(DecodeContext& context, Value object, model::CSINode& node) {
  node.drivers = read_list(context, object["spec"]["drivers"], [](DecodeContext& inner, Value driver) {
    return model::CSINode::Driver{inner.symbol(driver.required("name")),
                                  read_count(driver["allocatable"]["count"]),
                                  read_symbols(inner, driver["topologyKeys"])};
  });
}

void read_object(DecodeContext& context, Value object, model::CSIDriver& driver) {
  const Value spec = object["spec"];
  driver.storage_capacity = spec["storageCapacity"].boolean();
  const model::Release& release = context.release();
  const Value opts_in = spec["preventPodSchedulingIfMissing"];
  driver.prevent_pod_scheduling_if_missing =
      release.volume_limits_need_driver && (opts_in.boolean() || !release.csi_drivers_opt_in);
  if (opts_in.boolean() && !release.volume_limits_need_driver)
    context.warn_of_dropped_field("VolumeLimitScaling", opts_in);
}

void read_object(DecodeContext& context, Value object, model::CSIStorageCapacity& capacity) {
  capacity.storage_class_name =
      read_required_name(context, Syntax::dns_subdomain, object, "storageClassName");
  capacity.node_topology = read_label_selector(context, object["nodeTopology"]);
  capacity.capacity = read_optional_quantity(context, object["capacity"]);
  capacity.maximum_volume_size = read_optional_quantity(context, object["maximumVolumeSize"], Sign::any);
}

void read_object(DecodeContext& context, Value object, model::VolumeAttachment& attachment) {
  const Value spec = object["spec"];
  attachment.attacher = context.symbol(spec["attacher"]);
  attachment.node_name = context.symbol(spec["nodeName"]);
  attachment.persistent_volume_name = context.symbol(spec["source"]["persistentVolumeName"]);
}

}  // namespace stowage::kube::decode
