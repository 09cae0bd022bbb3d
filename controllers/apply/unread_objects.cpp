#include "controllers/apply/unread_objects.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "kube/input/document.h"
#include "model/policy.h"

namespace stowage::controllers {
namespace {

// For objects of one kind and namespace.
void check_against_quota(std::span<const UnreadObject> applied, const model::ResourceQuota& quota,
                         std::vector<WorkloadResult>& rows, std::vector<std::string>& warnings) {
  const std::string plural = absl::AsciiStrToLower(applied.front().kind) + 's';
  for (const auto& [resource, hard] : quota.hard) {
    if (!quota.scopes.empty() || (resource.view() != plural && resource.view() != "count/" + plural))
      continue;
    const model::Quantity* used = find(quota.used, resource);
    const std::int64_t in_use = used != nullptr ? used->units() : 0;
    const std::int64_t count = std::ssize(applied);
    if (count > std::max(hard.units(), in_use)) {
      const UnreadObject& last = applied.back();
      rows.push_back(
          {.ns = last.ns,
           .kind = last.kind,
           .name = last.name,
           .status = WorkloadStatus::stuck,
           .message = fmt::format("the API server refuses it: quota {} allows {} {}, and {} are applied",
                                  quota.name.view(), hard.units(), plural, count)});
    } else if (in_use + count > hard.units()) {
      warnings.push_back(
          fmt::format("quota {} has room for {} more {}; the answer assumes that no more than that of the {} "
                      "applied are new",
                      quota.full_name(), std::max<std::int64_t>(hard.units() - in_use, 0), plural, count));
    }
  }
}

}  // namespace

bool is_unread_object(kube::Value object) {
  const std::string_view kind = object["kind"].string();
  return (kind == "ConfigMap" || kind == "Secret" || kind == "ServiceAccount") &&
         object["apiVersion"].string() == "v1";
}

std::vector<UnreadObject> take_unread_objects(std::vector<kube::Manifest>& manifests) {
  std::vector<UnreadObject> taken;
  for (kube::Manifest& manifest : manifests) {
    std::erase_if(manifest.custom, [&](const kube::CustomResource& resource) {
      const kube::Document document =
          kube::Document::parse_json(resource.json, manifest.files[resource.file]);
      const kube::Value object = document.root();
      if (!is_unread_object(object)) return false;
      taken.push_back({resource.ns, std::string(object["kind"].string()),
                       std::string(object["metadata"]["name"].string())});
      return true;
    });
  }
  std::ranges::sort(taken);
  taken.erase(std::unique(taken.begin(), taken.end()), taken.end());
  return taken;
}

void check_unread_objects(const std::vector<UnreadObject>& applied, const model::ObjectStore& objects,
                          std::vector<WorkloadResult>& rows, std::vector<std::string>& warnings) {
  for (auto first = applied.begin(); first != applied.end();) {
    const auto last = std::find_if(first, applied.end(), [&](const UnreadObject& object) {
      return object.ns != first->ns || object.kind != first->kind;
    });
    objects.for_each_in<model::ResourceQuota>(model::Symbol(first->ns),
                                              [&](const model::ResourceQuota& quota) {
                                                check_against_quota({first, last}, quota, rows, warnings);
                                              });
    first = last;
  }
}

}  // namespace stowage::controllers
