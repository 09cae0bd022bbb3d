#include "live/watch/mirror.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "api/session/call.h"
#include "kube/client/paths.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

constexpr std::size_t kMostHeldUpdates = 128;
constexpr std::size_t kMostRememberedWarnings = 1000;

}  // namespace

Mirror::Mirror(const Options& options, Observer& observer, PodWaker& waker)
    : cluster_(options), observer_(observer), waker_(waker) {
  // A device is free only once the cluster's own controller has said so.
  api::Call(cluster_, api::Intent::change).cluster().set_runs_claim_controller(false);
}

Mirror::Name Mirror::name_of(kube::Value object) {
  const kube::Value metadata = object["metadata"];
  return {model::Symbol(metadata["namespace"].string()), model::Symbol(metadata.required("name").string())};
}

void Mirror::list_begins(model::Kind kind) {
  for (auto& [name, entry] : table(kind)) entry.listed = false;
}

void Mirror::list_ends(model::Kind kind, kube::Clock::time_point asked_at) {
  std::vector<Name> gone;
  for (const auto& [name, entry] : table(kind)) {
    if (!entry.listed) gone.push_back(name);
  }
  for (const Name& name : gone) erase(kind, name);
  observer_.kind_listed(kind, asked_at);
}

void Mirror::put(model::Kind kind, kube::Value object) {
  const Name name = name_of(object);
  if (kind == model::Kind::Pod && is_irrelevant(object)) return erase(kind, name);
  const Record after = make_record(kind, object);
  std::optional<Record> before;
  if (const auto known = table(kind).find(name); known != table(kind).end()) {
    Entry& entry = known->second;
    entry.listed = true;
    if (entry.record.uid != after.uid) {
      erase(kind, name);
    } else if (entry.record.version == after.version && entry.record.digest == after.digest) {
      return;  // The version alone is not enough: a restored etcd gives out old numbers again.
    } else {
      before = entry.record;
    }
  }

  // A restore has undone its binding. If that update were still held, this one would take its place, and the
  // engine would go on taking the pod for assumed.
  if (before && !before->node.empty() && after.node.empty()) cluster();

  table(kind)[name].record = after;
  unreadable_.erase(after.uid);
  std::string manifest = kube::manifest_of(kind, object);
  if (kind == model::Kind::ResourceClaim) claims_[name].manifest = manifest;
  if (kind != model::Kind::ResourceClaim || !claims_[name].is_pinned) {
    hold_update({kind, name.first, name.second, after.uid}, !before,
                !before || before->digest != after.digest, std::move(manifest));
  }
  observer_.object_changed(kind, before ? &*before : nullptr, &after, object);
}

void Mirror::hold_update(const PodWaker::Change& change, bool is_new, bool bears_on_fit,
                         std::string manifest) {
  if (updates_.size() >= kMostHeldUpdates) cluster();
  auto held = is_new ? updates_.end() : std::ranges::find(updates_, change.uid, &Update::uid);
  if (held == updates_.end()) held = updates_.insert(held, {.uid = change.uid});
  held->manifest = std::move(manifest);
  if (bears_on_fit) changes_.push_back(change);
}

kube::Document Mirror::stored_claim(std::string_view ns, std::string_view name) const {
  return kube::Document::parse_json(claims_.at({model::Symbol(ns), model::Symbol(name)}).manifest, "a claim");
}

void Mirror::pin_claim(std::string_view ns, std::string_view name, std::string manifest) {
  const Name key{model::Symbol(ns), model::Symbol(name)};
  claims_.at(key).is_pinned = true;
  const model::Symbol uid = find(model::Kind::ResourceClaim, ns, name)->uid;
  hold_update({model::Kind::ResourceClaim, key.first, key.second, uid}, false, false, std::move(manifest));
}

void Mirror::unpin_claim(std::string_view ns, std::string_view name) {
  const Name key{model::Symbol(ns), model::Symbol(name)};
  const auto claim = claims_.find(key);
  if (claim == claims_.end() || !std::exchange(claim->second.is_pinned, false)) return;
  const model::Symbol uid = find(model::Kind::ResourceClaim, ns, name)->uid;
  hold_update({model::Kind::ResourceClaim, key.first, key.second, uid}, false, true, claim->second.manifest);
}

void Mirror::remove(model::Kind kind, kube::Value object) { erase(kind, name_of(object)); }

void Mirror::erase(model::Kind kind, const Name& name) {
  const auto entry = table(kind).extract(name);
  if (!entry) return;
  if (kind == model::Kind::ResourceClaim) claims_.erase(name);
  const std::string group = model::is_pod_group(kind) ? kube::group_suffix(kind) : "";
  const PodWaker::Change change{kind, name.first, name.second, entry.mapped().record.uid, true};
  waker_.follow(cluster(), {&change, 1}, [&] {
    cluster_.remove(std::string(model::info(kind).name) + group, name.first.view(), name.second.view());
  });
  unreadable_.erase(entry.mapped().record.uid);
  observer_.object_changed(kind, &entry.mapped().record, nullptr, {});
}

void Mirror::trouble(model::Kind kind, const std::string& what) {
  log(Level::warning, "trouble following the API server",
      JsonWriter().add("resource", kube::resource_name(kind)).add("error", what));
}

Cluster& Mirror::cluster() {
  if (!updates_.empty()) waker_.follow(cluster_, std::exchange(changes_, {}), [this] { apply_updates(); });
  return cluster_;
}

void Mirror::forget(const std::string& uid) {
  const PodWaker::Change change{.kind = model::Kind::Pod, .uid = model::Symbol(uid)};
  waker_.follow(cluster(), {&change, 1}, [&] { cluster_.forget(uid); });
}

void Mirror::apply_updates() {
  std::string list = R"({"apiVersion":"v1","kind":"List","items":[)";
  for (const Update& update : updates_) list.append(update.manifest).append(",");
  list.back() = ']';
  try {
    hand_over(list + '}');
  } catch (const Error&) {  // One object that a newer Kubernetes wrote must not keep the others out.
    for (const Update& update : updates_) {
      try {
        hand_over(update.manifest);
      } catch (const Error& error) {
        log(Level::error, "cannot read an object", JsonWriter().add("error", error.what()));
        unreadable_[update.uid] = error.what();
      }
    }
  }
  updates_.clear();
}

void Mirror::hand_over(const std::string& manifests) {
  const Batch batch = cluster_.put(manifests);
  for (const std::string& warning : batch.warnings()) {
    if (warning.starts_with("the state has no ")) continue;  // The other kinds come in other calls.
    if (warned_.size() < kMostRememberedWarnings && warned_.insert(warning).second)
      log(Level::warning, "an object is odd", JsonWriter().add("warning", warning));
  }
}

const Record* Mirror::find(model::Kind kind, std::string_view ns, std::string_view name) const {
  const auto found = table(kind).find(Name{model::Symbol(ns), model::Symbol(name)});
  return found == table(kind).end() ? nullptr : &found->second.record;
}

const Record* Mirror::find_pod(const PodReference& pod) const {
  const Record* record = find(model::Kind::Pod, pod.ns, pod.name);
  return record != nullptr && record->uid == std::string_view(pod.uid) ? record : nullptr;
}

const std::string* Mirror::why_unreadable(const std::string& uid) const {
  assert(updates_.empty());
  if (unreadable_.empty()) return nullptr;
  const auto found = unreadable_.find(model::Symbol(uid));
  return found == unreadable_.end() ? nullptr : &found->second;
}

}  // namespace stowage::live
