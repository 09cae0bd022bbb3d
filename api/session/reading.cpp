#include "api/session/access.h"

// The calls of a Session that only read.
namespace stowage {
namespace {

PodInfo info_of(const engine::PodRecord& record) {
  const model::Pod& pod = *record.pod;
  return {.ns = pod.ns.str(),
          .name = pod.name.str(),
          .uid = pod.uid.str(),
          .node = record.node != nullptr ? record.node->name.str() : "",
          .nominated_node = record.nominated != nullptr ? record.nominated->name.str() : "",
          .scheduler_name = pod.spec->scheduler_name.str(),
          .priority = record.priority,
          .waiting = record.is_waiting(),
          .assumed = api::ClusterReplica::is_assumed(record)};
}

std::vector<PodInfo> infos_of(const std::vector<const engine::PodRecord*>& records) {
  std::vector<PodInfo> infos;
  infos.reserve(records.size());
  for (const engine::PodRecord* record : records) infos.push_back(info_of(*record));
  return infos;
}

}  // namespace

std::vector<std::string> Session::feasible_nodes(std::string_view pod) const {
  const engine::FeasibleNodes fit = [&] {
    const api::Call call(*this, api::Intent::brief_question);
    return call.scheduler().feasible_nodes(call.waiting_pod(pod).id);
  }();
  if (fit.refusal) api::refuse_unless_answered(*fit.refusal);
  std::vector<std::string> names;
  names.reserve(fit.nodes.size());
  for (const model::Symbol& name : fit.nodes) names.push_back(name.str());
  return names;
}

std::vector<std::string> Session::nodes() const {
  const api::Call call(*this, api::Intent::look);
  call.cluster().renumber();
  std::vector<std::string> names;
  names.reserve(call.cluster().node_count());
  for (const engine::NodeRecord* node : call.cluster().nodes()) {
    if (node->live) names.push_back(node->name.str());
  }
  return names;
}

std::vector<PodInfo> Session::pods() const {
  const api::Call call(*this, api::Intent::look);
  return infos_of(call.cluster().pods());
}

std::vector<PodInfo> Session::pods_on(std::string_view node) const {
  const api::Call call(*this, api::Intent::look);
  return infos_of(api::in_arrival_order(call.node(node)));
}

std::optional<PodInfo> Session::find_pod(std::string_view pod) const {
  const api::Call call(*this, api::Intent::look);
  const engine::PodRecord* record = call.replica().find_pod(pod);
  if (record == nullptr) return std::nullopt;
  return info_of(*record);
}

std::size_t Session::node_count() const { return api::Call(*this, api::Intent::look).cluster().node_count(); }

std::size_t Session::pod_count() const { return api::Call(*this, api::Intent::look).cluster().pod_count(); }

bool Session::handles(std::string_view scheduler_name) const {
  return api::Call(*this, api::Intent::look).scheduler().handles(model::Symbol(scheduler_name));
}

std::vector<std::string> Session::self_check() const {
  return api::Call(*this, api::Intent::look).scheduler().self_check();
}

}  // namespace stowage
