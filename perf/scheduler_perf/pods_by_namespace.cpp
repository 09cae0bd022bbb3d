#include "perf/scheduler_perf/pods_by_namespace.h"

#include <algorithm>

namespace stowage::perf {

void PodsByNamespace::add(const engine::PodRecord& pod, DeletionDelays deletion_delays, Stage stage) {
  if (engine::raw(pod.id) >= entries_.size()) entries_.resize(engine::raw(pod.id) + 1);
  std::vector<const engine::PodRecord*>& members = namespaces_[pod.pod->ns];
  entries_[engine::raw(pod.id)] = {members.size(), deletion_delays, stage};
  members.push_back(&pod);
  recount(pod);
}

void PodsByNamespace::remove(const engine::PodRecord& pod) {
  const Entry& entry = entries_[engine::raw(pod.id)];
  if (pod.pod->ns == watch_.ns && entry.counted) --watched_count_;
  std::vector<const engine::PodRecord*>& members = namespaces_[pod.pod->ns];
  entries_[engine::raw(members.back()->id)].position = entry.position;
  members[entry.position] = members.back();
  members.pop_back();
}

void PodsByNamespace::update(const engine::PodRecord& pod, Stage stage) {
  Entry& entry = entries_[engine::raw(pod.id)];
  entry.stage = std::max(entry.stage, stage);
  recount(pod);
}

std::vector<const engine::PodRecord*> PodsByNamespace::select(const Symbol& ns,
                                                              const Labels& selector) const {
  std::vector<const engine::PodRecord*> pods;
  if (const auto found = namespaces_.find(ns); found != namespaces_.end()) pods = found->second;
  std::erase_if(
      pods, [&](const engine::PodRecord* pod) { return !model::contains_all(pod->pod->labels, selector); });
  std::ranges::sort(pods, {}, &engine::PodRecord::arrival);
  return pods;
}

void PodsByNamespace::watch(Watch watch) {
  watch_ = std::move(watch);
  watched_count_ = 0;
  for (const engine::PodRecord* pod : namespaces_[watch_.ns]) {
    entries_[engine::raw(pod->id)].counted = false;
    recount(*pod);
  }
}

void PodsByNamespace::recount(const engine::PodRecord& pod) {
  if (pod.pod->ns != watch_.ns) return;
  Entry& entry = entries_[engine::raw(pod.id)];
  const bool counts = entry.stage >= watch_.stage && model::contains_all(pod.pod->labels, watch_.selector);
  watched_count_ += int{counts} - int{entry.counted};
  entry.counted = counts;
}

}  // namespace stowage::perf
