#include "kube/decode/template_defaults.h"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace stowage::kube::decode {
namespace {

struct FieldDefault {
  std::string_view field;
  std::string_view text;
  std::string_view parent = {};  // Empty: any.
};

// In order of field. A zero is listed where upstream cannot tell it from an absent field.
constexpr auto kFieldDefaults = std::to_array<FieldDefault>({
    {"apiVersion", "v1", "fieldRef"},
    {"cachingMode", "ReadWrite"},
    {"chapAuthDiscovery", "false"},
    {"chapAuthSession", "false"},
    {"defaultMode", "420"},
    {"divisor", "0"},
    {"dnsPolicy", "ClusterFirst"},
    {"expirationSeconds", "3600"},
    {"failureThreshold", "0"},
    {"failureThreshold", "3"},
    {"fsType", "ext4", "azureDisk"},
    {"fsType", "xfs", "scaleIO"},
    {"hostIPC", "false"},
    {"hostNetwork", "false"},
    {"hostPID", "false"},
    {"hostPort", "0"},
    {"initialDelaySeconds", "0"},
    {"iscsiInterface", "default"},
    {"keyring", "/etc/ceph/keyring"},
    {"kind", "Shared", "azureDisk"},
    {"lun", "0", "iscsi"},
    {"optional", "false", "fileKeyRef"},
    {"partition", "0"},
    {"path", "/", "httpGet"},
    {"periodSeconds", "0"},
    {"periodSeconds", "10"},
    {"pool", "rbd", "rbd"},
    {"protocol", "TCP", "ports"},
    {"readOnly", "false"},
    {"restartPolicy", "Always", "spec"},
    {"schedulerName", "default-scheduler"},
    {"scheme", "HTTP"},
    {"sslEnabled", "false"},
    {"stdin", "false"},
    {"stdinOnce", "false"},
    {"storageMode", "ThinProvisioned"},
    {"successThreshold", "0"},
    {"successThreshold", "1"},
    {"terminationGracePeriodSeconds", "30", "spec"},
    {"terminationMessagePath", "/dev/termination-log"},
    {"terminationMessagePolicy", "File"},
    {"timeoutSeconds", "0"},
    {"timeoutSeconds", "1"},
    {"tty", "false"},
    {"user", "admin", "rbd"},
    {"volumeMode", "Filesystem"},
});
static_assert(std::ranges::is_sorted(kFieldDefaults, {}, &FieldDefault::field));

bool is_among_fields(std::string_view field, std::initializer_list<std::string_view> fields) {
  return std::ranges::find(fields, field) != fields.end();
}

std::string_view default_pull_policy(Value reference) {
  std::string_view image = reference.is_string() ? reference.string() : "";
  const std::size_t digest = image.find('@');
  image = image.substr(0, digest);
  const std::size_t colon = image.find(':', image.rfind('/') + 1);
  const bool is_latest = colon == std::string_view::npos ? digest == std::string_view::npos && !image.empty()
                                                         : image.substr(colon + 1) == "latest";
  return is_latest ? "Always" : "IfNotPresent";
}

}  // namespace

bool is_map_field(std::string_view field) {
  return is_among_fields(field, {"labels", "annotations", "requests", "limits", "nodeSelector", "matchLabels",
                                 "overhead", "volumeAttributes", "options"});
}

bool is_quantity_field(std::string_view parent, std::string_view field) {
  return is_among_fields(parent, {"requests", "limits", "overhead"}) ||
         (parent == "emptyDir" && field == "sizeLimit") ||
         (parent == "resourceFieldRef" && field == "divisor");
}

bool is_default_value(std::string_view parent, Value object, std::string_view field, std::string_view text) {
  if (text.empty()) return field != "storageClassName";
  if (field == "imagePullPolicy") return text == default_pull_policy(object["image"]);
  if (field == "pullPolicy") return text == default_pull_policy(object["reference"]);
  const auto candidates = std::ranges::equal_range(kFieldDefaults, field, {}, &FieldDefault::field);
  return std::ranges::any_of(candidates, [&](const FieldDefault& known) {
    return known.text == text && (known.parent.empty() || known.parent == parent);
  });
}

bool is_default_when_empty(std::string_view parent, std::string_view field) {
  return is_map_field(field) || is_among_fields(field, {"metadata", "resources", "emptyDir"}) ||
         (parent == "spec" && field == "securityContext");
}

std::string_view merge_key_of(std::string_view list) {
  if (list == "volumeMounts") return "mountPath";
  if (list == "ports") return "containerPort";
  return is_among_fields(list, {"containers", "initContainers", "env", "volumes", "imagePullSecrets"})
             ? "name"
             : "";
}

}  // namespace stowage::kube::decode
