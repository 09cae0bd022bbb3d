#include "controllers/kinds/custom_resources.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "controllers/apply/hooks.h"
#include "controllers/kinds/pod_signs.h"
#include "kube/input/document.h"
#include "model/names.h"

namespace stowage::controllers {
namespace {

struct InputResource : ParsedResource {
  const KindTable::Row* row = nullptr;
  std::string sign_of_pods;  // The field that shows them, if it has no row.
  const kube::CustomResource* source = nullptr;
  std::size_t manifest = 0;
};

// Group, kind, namespace and name, so that those of one kind in one namespace are neighbours.
using ResourceKey = std::tuple<std::string, std::string, model::Symbol, model::Symbol>;

ResourceKey key_of(const ParsedResource& resource) {
  const model::OwnerReference& reference = *resource.reference;
  return {std::string(model::api_group(reference.api_version.view())), reference.kind.str(), resource.ns,
          reference.name};
}

// False for a hook that runs only on a test, a rollback or a deletion.
bool runs_on_apply(kube::Value metadata) {
  model::Object object(model::Kind::Job);
  for (const auto [key, value] : metadata["annotations"].members()) {
    if (value.is_string()) object.annotations.push_back({model::Symbol(key), model::Symbol(value.string())});
  }
  return !hook_turns(object).empty();
}

// The custom resources of the state, or of what is applied. Of two with one name, the last counts.
class InputResources {
 public:
  InputResources(const KindTable& table, const std::vector<kube::Manifest>& manifests) {
    for (std::size_t i = 0; i < manifests.size(); ++i) {
      for (const kube::CustomResource& source : manifests[i].custom) add(table, source, i);
    }
  }

  // In input order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const InputResource& resource : all_) {
      if (find(key_of(resource)) == &resource) visit(resource);
    }
  }

  const InputResource* find(const ResourceKey& key) const {
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? found->second : nullptr;
  }

  // Those of `kind` in the group and namespace of `beside`.
  void list(const ParsedResource& beside, const std::string& kind, Data::List& found) const {
    const std::string group(model::api_group(beside.reference->api_version.view()));
    for (auto at = by_key_.lower_bound({group, kind, beside.ns, {}}); at != by_key_.end(); ++at) {
      if (at->first != ResourceKey(group, kind, beside.ns, at->second->reference->name)) break;
      found.push_back(at->second->data);
    }
  }

 private:
  void add(const KindTable& table, const kube::CustomResource& source, std::size_t manifest) {
    const kube::Document document = kube::Document::parse_json(source.json, "");
    const kube::Value root = document.root();
    if (!runs_on_apply(root["metadata"])) return;
    model::Symbol name(root["metadata"]["name"].string());
    if (name.empty()) name = model::generate_name(root["metadata"]["generateName"].string(), all_.size());
    const model::OwnerReference reference{model::Symbol(root["apiVersion"].string()),
                                          model::Symbol(root["kind"].string()), name};

    InputResource& resource = all_.emplace_back();
    resource.ns = model::Symbol(source.ns);
    resource.reference = std::make_shared<const model::OwnerReference>(reference);
    resource.row = table.find(reference.api_version.view(), reference.kind.view());
    resource.source = &source;
    resource.manifest = manifest;
    if (resource.row != nullptr) {
      resource.data = Data(root);
    } else {
      resource.sign_of_pods = find_sign_of_pods(root).path();
    }
    by_key_[key_of(resource)] = &resource;
  }

  std::deque<InputResource> all_;
  std::map<ResourceKey, const InputResource*> by_key_;
};

// `nearest` are the resources that it is applied or stored with, and `state` is null for one of the state.
Translation translate_input(const InputResource& resource, const InputResources& nearest,
                            const InputResources* state, kube::Decoder& decoder) {
  if (resource.row == nullptr) {
    return {.unknown = fmt::format(
                "it holds {}, and the table of kinds lacks {}.{}; add it with --kinds, or pass --ignore-kind",
                resource.sign_of_pods, resource.reference->kind.view(),
                model::api_group(resource.reference->api_version.view()))};
  }
  const auto find_resources = [&](const std::string& kind, bool applied_only) {
    Data::List found;
    nearest.list(resource, kind, found);
    if (state != nullptr && !applied_only) state->list(resource, kind, found);
    return Data(std::move(found));
  };
  return translate(resource, *resource.row, {.find_resources = find_resources}, decoder);
}

// `additions` are in order of their positions.
void insert_entries(std::vector<kube::Manifest::Entry>& entries,
                    std::vector<std::pair<std::size_t, kube::Manifest::Entry>>&& additions) {
  if (additions.empty()) return;
  std::vector<kube::Manifest::Entry> merged;
  merged.reserve(entries.size() + additions.size());
  std::size_t next = 0;
  for (auto& [position, entry] : additions) {
    while (next < position) merged.push_back(std::move(entries[next++]));
    merged.push_back(std::move(entry));
  }
  while (next < entries.size()) merged.push_back(std::move(entries[next++]));
  entries = std::move(merged);
}

}  // namespace

CustomResources translate_custom_resources(const KindTable& table, const kube::DecodeOptions& options,
                                           const std::vector<kube::Manifest>& state,
                                           std::vector<kube::Manifest>& applied) {
  CustomResources result;
  if (applied.empty()) return result;
  const InputResources stored(table, state);
  const InputResources given(table, applied);
  kube::Decoder decoder(options);

  std::vector<std::vector<std::pair<std::size_t, kube::Manifest::Entry>>> additions(applied.size());
  given.for_each([&](const InputResource& resource) {
    AppliedResource& made = result.applied.emplace_back();
    made.resource = resource;
    made.translation = translate_input(resource, given, &stored, decoder);
    if (const InputResource* before = stored.find(key_of(resource)))
      made.before = translate_input(*before, stored, nullptr, decoder);
    const auto add = [&](std::shared_ptr<model::Object> object) {
      const kube::CustomResource& source = *resource.source;
      additions[resource.manifest].push_back(
          {source.position, {std::move(object), source.file, source.line}});
    };
    for (const auto& object : made.translation.objects) add(object);
    for (const PodSet& set : made.translation.pod_sets) add(set.stand_in);
  });
  for (std::size_t i = 0; i < applied.size(); ++i)
    insert_entries(applied[i].entries, std::move(additions[i]));

  stored.for_each([&](const InputResource& resource) {
    if (!resource.row->makes_objects || given.find(key_of(resource)) != nullptr) return;
    for (const auto& object : translate_input(resource, stored, nullptr, decoder).objects) {
      if (object->kind == model::Kind::HorizontalPodAutoscaler) result.state_autoscalers.push_back(object);
    }
  });
  return result;
}

}  // namespace stowage::controllers
