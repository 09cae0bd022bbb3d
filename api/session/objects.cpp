#include <fmt/core.h>

#include <algorithm>

#include "api/json/plain_objects.h"
#include "api/session/access.h"
#include "api/session/loading.h"
#include "controllers/cluster/displacing.h"

// The calls of a Session that add, change and remove objects.
namespace stowage {
namespace {

model::Kind kind_named(std::string_view text) {
  std::vector<model::Kind> found;
  for (std::size_t index = 0; index < model::kKindCount; ++index) {
    const auto kind = static_cast<model::Kind>(index);
    const model::KindInfo& info = model::info(kind);
    if (!text.starts_with(info.name)) continue;
    const std::string_view group = info.api_version.substr(0, info.api_version.find('/'));
    if (text == info.name || text == fmt::format("{}.{}", info.name, group)) found.push_back(kind);
  }
  if (found.size() == 1) return found.front();
  throw Error(Error::Code::invalid_input,
              found.empty() ? kube::quote(text) + " is not a kind that placement reads"
                            : fmt::format("several groups have a {0}: write {0}.<group>", text));
}

bool may_be_rejected(const kube::Manifest::Entry& entry) {
  return entry.object->kind == model::Kind::Pod && entry.object->uid.empty();
}

}  // namespace

Batch Session::load(std::span<const Input> inputs) {
  return api::load(*this, inputs, api::Access::setup(*this).apply);
}

Batch Session::load(const Input& input) { return load(std::span(&input, 1)); }

Batch Session::put(std::string_view json_or_yaml) {
  const Input input = Input::from_bytes(json_or_yaml);
  const api::Setup& setup = api::Access::setup(*this);
  api::Manifests manifests = api::read_inputs(setup, {&input, 1}, setup.apply);
  const auto& entries = manifests.state.front().entries;

  const api::Call call(*this, api::Intent::change);
  std::optional<api::Undo> undo;
  if (std::any_of(entries.begin(), entries.end(), may_be_rejected)) undo.emplace(call.replica());
  Batch batch = api::add_objects(call.replica(), std::move(manifests));
  if (const auto& rejected = api::Access::data(batch).rejected; !rejected.empty()) {
    throw Error(Error::Code::rejected,
                kube::describe(*rejected.front().pod) + ": " + rejected.front().message);
  }
  if (undo) undo->keep();
  return batch;
}

Batch Session::put(const Node& node) { return put(api::manifest_of(node)); }

Batch Session::put(const Pod& pod) { return put(api::manifest_of(pod)); }

bool Session::remove(std::string_view kind_name, std::string_view ns, std::string_view name) {
  const model::Kind kind = kind_named(kind_name);
  const model::Symbol scope(!model::info(kind).namespaced ? "" : ns.empty() ? "default" : ns);
  const api::Call call(*this, api::Intent::change);
  if (kind != model::Kind::Pod) return call.cluster().remove(kind, scope, model::Symbol(name));
  const engine::PodRecord* record = call.cluster().find_pod(scope, model::Symbol(name));
  if (record != nullptr) call.replica().remove(*record);
  return record != nullptr;
}

bool Session::remove_pod(std::string_view pod) {
  const api::Call call(*this, api::Intent::change);
  const engine::PodRecord* record = call.replica().find_pod(pod);
  if (record != nullptr) call.replica().remove(*record);
  return record != nullptr;
}

Batch Session::displace(std::string_view node) {
  const api::Call call(*this, api::Intent::change);
  api::Access::BatchData batch{.replica = call.replica().weak_from_this()};
  for (const engine::PodRecord* record : controllers::movable_pods(call.node(node))) {
    if (record->pod->terminating) continue;
    call.replica().displace(*record);
    batch.pods.push_back({record->pod, record});
  }
  return api::Access::batch(std::move(batch));
}

}  // namespace stowage
