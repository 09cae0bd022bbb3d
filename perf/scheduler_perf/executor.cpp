#include "perf/scheduler_perf/executor.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "perf/scheduler_perf/device_ops.h"
#include "perf/scheduler_perf/failure.h"

namespace stowage::perf {
namespace {

// Upstream gives a whole wait this long. Here it restarts with each pod, so that no size is too large.
constexpr std::chrono::minutes kPatience{10};

ObjectKey key_of(const engine::PodRecord& record) {
  return {model::Kind::Pod, record.pod->ns, record.pod->name};
}

Symbol claim_name(std::int64_t index) { return Symbol(fmt::format("pvc-{}", index)); }

void bind_together(model::PersistentVolumeClaim& claim, model::PersistentVolume& volume, std::int64_t index) {
  volume.name = Symbol(fmt::format("{}-vol-{}", claim.ns.view(), index));
  if (volume.source.type == model::VolumeSource::Type::CSI) volume.source.id = volume.name;
  if (volume.source.type == model::VolumeSource::Type::AWSElasticBlockStore) {
    volume.source.id = Symbol(fmt::format("vol-{}", index));
  }
  volume.claim_ref = {.ns = claim.ns, .name = claim.name};
  volume.phase = model::PersistentVolume::Phase::Bound;
  claim.volume_name = volume.name;
  claim.phase = model::PersistentVolumeClaim::Phase::Bound;
}

// One template's share of a churn op.
class ChurnLane {
 public:
  ChurnLane(ControlPlane& plane, const op::Churn& churn, TemplateRef source)
      : plane_(plane),
        ns_(churn.ns),
        recreate_(churn.recreate),
        drafter_(std::move(source), 1, {}, plane.release()) {}

  void create() {
    const std::optional<ObjectKey> key = plane_.create(drafter_.make(0), ns_);
    if (key && recreate_) created_.push_back(*key);
  }
  void remove_oldest() {
    if (removed_ == created_.size()) return;
    plane_.remove(created_[removed_++]);
    if (removed_ < created_.size()) return;
    created_.clear();
    removed_ = 0;
  }

 private:
  ControlPlane& plane_;
  Symbol ns_;
  bool recreate_;
  Drafter drafter_;
  std::vector<ObjectKey> created_;
  std::size_t removed_ = 0;
};

}  // namespace

Executor::Executor(const model::Configuration& configuration, engine::SchedulerOptions options,
                   const std::function<void()>& heartbeat)
    : heartbeat_(heartbeat), plane_(configuration, std::move(options)), simulation_(plane_, heartbeat) {}

void Executor::run(const Op& op) {
  std::visit([this](const auto& action) { execute(action); }, op.action);
}

void Executor::execute(const op::CreateNodes& op) {
  const Symbol host_label = "kubernetes.io/hostname";
  Drafter drafter = drafter_for(op.node, op.count, model::Kind::Node);
  for (std::int64_t index = 0; index < op.count; ++index) {
    Draft draft = drafter.make(index);
    plane_.name(draft);
    model::set(draft.object->labels, host_label, draft.object->name);
    plane_.create(std::move(draft), {});
    beat_at(index);
  }
  if (!std::holds_alternative<std::monostate>(op.strategy)) prepare_nodes(op);
  prepared_nodes_ += static_cast<std::size_t>(op.count);
}

// As upstream, this goes by position among all nodes in name order, not by which op made a node.
void Executor::prepare_nodes(const op::CreateNodes& op) {
  cluster().renumber();
  std::vector<model::NodeRef> nodes;
  for (const engine::NodeRecord* record : cluster().nodes()) {
    if (record->live) nodes.push_back(record->node);
  }
  const std::size_t end = std::min(nodes.size(), prepared_nodes_ + static_cast<std::size_t>(op.count));
  for (std::size_t position = prepared_nodes_; position < end; ++position) {
    const auto label = [&](const Symbol& key, Symbol value) {
      auto node = std::make_shared<model::Node>(*nodes[position]);
      model::set(node->labels, key, std::move(value));
      plane_.update({std::move(node)}, {});
    };
    if (const auto* rotate = std::get_if<op::CreateNodes::RotateLabel>(&op.strategy)) {
      label(rotate->key, rotate->values[(position - prepared_nodes_) % rotate->values.size()]);
    } else if (const auto* unique = std::get_if<op::CreateNodes::UniqueLabel>(&op.strategy)) {
      label(unique->key, Symbol(fmt::format("00000000-0000-4000-8000-{:012x}", position)));
    } else {
      const auto& strategy = std::get<op::CreateNodes::AddCsiNode>(op.strategy);
      auto csi_node = std::make_shared<model::CSINode>();
      csi_node->name = nodes[position]->name;
      csi_node->drivers = strategy.drivers;
      csi_node->annotations = {
          {"storage.alpha.kubernetes.io/migrated-plugins", Symbol(strategy.migrated_plugins)}};
      plane_.remove({model::Kind::CSINode, {}, csi_node->name});
      plane_.create({std::move(csi_node)}, {});
    }
  }
}

void Executor::execute(const op::CreateNamespaces& op) {
  Drafter drafter = drafter_for(op.source, op.count, model::Kind::Namespace);
  for (std::int64_t index = 0; index < op.count; ++index) {
    Draft draft = drafter.make(index);
    draft.object->name = Symbol(fmt::format("{}-{}", op.prefix, index));
    if (!plane_.exists({model::Kind::Namespace, {}, draft.object->name})) plane_.create(std::move(draft), {});
    beat_at(index);
  }
}

void Executor::execute(const op::CreatePods& op) {
  plane_.ensure_namespace(op.ns);
  if (op.collect_metrics) execute(op::StartCollectingMetrics{.name = op.ns.str(), .namespaces = {op.ns}});
  if (op.steady_state) {
    hold_steady_state(op);
  } else {
    create_pods(op);
    if (op.wait) {
      wait_for({.ns = op.ns}, op.count);
    } else {
      tallies_[op.ns] += op.count;
    }
  }
  if (op.collect_metrics) execute(op::StopCollectingMetrics{});
}

void Executor::create_pods(const op::CreatePods& op) {
  if (op.claim) create_volumes(op);
  Drafter drafter = drafter_for(op.pod, op.count, model::Kind::Pod);
  for (std::int64_t index = 0; index < op.count; ++index) {
    Draft draft = drafter.make(index);
    if (op.claim) {
      const model::VolumeSource source{.type = model::VolumeSource::Type::PersistentVolumeClaim,
                                       .id = claim_name(index)};
      static_cast<model::Pod&>(*draft.object).spec.edit().volumes = {{.name = "vol", .source = source}};
    }
    plane_.create(std::move(draft), op.ns);
    beat_at(index);
  }
}

void Executor::create_volumes(const op::CreatePods& op) {
  Drafter claims = drafter_for(op.claim, op.count, model::Kind::PersistentVolumeClaim);
  std::optional<Drafter> volumes;
  if (op.volume) volumes.emplace(drafter_for(op.volume, op.count, model::Kind::PersistentVolume));
  for (std::int64_t index = 0; index < op.count; ++index) {
    const Symbol name = claim_name(index);
    // An earlier op in this namespace made it, and the pods then share it.
    if (plane_.exists({model::Kind::PersistentVolumeClaim, op.ns, name})) continue;
    Draft claim = claims.make(index);
    claim.object->ns = op.ns;
    claim.object->name = name;
    if (volumes) {
      Draft volume = volumes->make(index);
      bind_together(static_cast<model::PersistentVolumeClaim&>(*claim.object),
                    static_cast<model::PersistentVolume&>(*volume.object), index);
      plane_.create(std::move(volume), {});
    }
    plane_.create(std::move(claim), op.ns);
    beat_at(index);
  }
}

void Executor::hold_steady_state(const op::CreatePods& op) {
  const Duration end = simulation_.now() + *op.steady_state;
  for (bool is_first_round = true; simulation_.now() < end; is_first_round = false) {
    const Duration round_began = simulation_.now();
    create_pods(op);
    wait_for({.ns = op.ns}, op.count, end);
    if (is_first_round && op.count > 0 && plane_.pods().watched_count() == 0)
      time_out({.ns = op.ns}, op.count, "in the whole steady state");
    for (const engine::PodRecord* pod : plane_.pods().select(op.ns, {})) {
      plane_.remove(key_of(*pod), ControlPlane::Grace::none);
    }
    // A round that needs no attempt must still take time.
    if (simulation_.now() == round_began) simulation_.run_for(kAttemptTime);
  }
}

void Executor::execute(const op::Barrier& op) {
  std::vector<Symbol> namespaces = op.namespaces;
  if (namespaces.empty()) {
    for (const auto& [ns, tally] : tallies_) namespaces.push_back(ns);
  }
  const PodsByNamespace::Stage stage =
      op.attempted_is_enough ? PodsByNamespace::Stage::attempted : PodsByNamespace::Stage::scheduled;
  for (const Symbol& ns : namespaces) {
    if (!plane_.exists({model::Kind::Namespace, {}, ns}))
      throw WorkloadFailure("unknown namespace " + kube::quote(ns.view()));
    wait_for({ns, op.selector, stage}, tallies_[ns]);
    if (!op.attempted_is_enough) tallies_.erase(ns);
  }
}

void Executor::execute(const op::DeletePods& op) {
  std::vector<ObjectKey> targets;
  for (const engine::PodRecord* pod : plane_.pods().select(op.ns, op.selector))
    targets.push_back(key_of(*pod));
  const std::int64_t count = std::ssize(targets);
  pace(count, op.interval, op.wait, [this, targets = std::move(targets)](std::int64_t index) {
    plane_.remove(targets[static_cast<std::size_t>(index)]);
  });
}

void Executor::execute(const op::Churn& op) {
  plane_.ensure_namespace(op.ns);
  auto lanes = std::make_shared<std::vector<ChurnLane>>();
  for (const TemplateRef& source : op.sources) lanes->emplace_back(plane_, op, source);
  simulation_.every(op.interval,
                    [lanes, recreate = op.recreate, number = op.number, tick = std::int64_t{0}]() mutable {
                      const bool removing = recreate && tick / number % 2 == 1;
                      for (ChurnLane& lane : *lanes) removing ? lane.remove_oldest() : lane.create();
                      return ++tick != number || recreate;
                    });
}

void Executor::execute(const op::CreateAny& op) {
  plane_.ensure_namespace(op.ns);
  Drafter drafter = drafter_for(op.source, op.count);
  pace(op.count, {}, true, [&](std::int64_t index) { plane_.create(drafter.make(index), op.ns); });
}

void Executor::execute(const op::UpdateAny& op) {
  plane_.ensure_namespace(op.ns);
  Drafter drafter =
      drafter_for(op.source, op.count, op.resize ? std::optional(model::Kind::Pod) : std::nullopt);
  pace(op.count, op.interval, true, [&](std::int64_t index) {
    op.resize ? plane_.resize(drafter.make(index), op.ns) : plane_.update(drafter.make(index), op.ns);
  });
}

void Executor::execute(const op::StartCollectingMetrics& op) {
  simulation_.collector.emplace(op, simulation_.now(), WallClock::now());
}

void Executor::execute(const op::StopCollectingMetrics&) {
  measurements_.push_back(simulation_.collector->finish(WallClock::now()));
  simulation_.collector.reset();
}

void Executor::execute(const op::Sleep& op) { simulation_.run_for(op.duration); }

void Executor::execute(const op::CreateResourceDriver& op) {
  cluster().renumber();
  std::vector<Symbol> nodes;
  for (const engine::NodeRecord* record : cluster().nodes()) {
    if (record->live && fnmatch(op.nodes.c_str(), record->name.str().c_str(), 0) == 0)
      nodes.push_back(record->name);
  }
  for (const Symbol& node : nodes) plane_.create(test_driver_slice(op, node), {});
}

void Executor::execute(const op::AllocResourceClaims& op) { plane_.allocate_claims(op.ns); }

void Executor::pace(std::int64_t count, Duration interval, bool wait, std::function<void(std::int64_t)> act) {
  if (count == 0 || interval == Duration::zero()) {
    for (std::int64_t index = 0; index < count; ++index) {
      act(index);
      beat_at(index);
    }
    return;
  }
  simulation_.every(interval, [count, act = std::move(act), index = std::int64_t{0}]() mutable {
    act(index);
    return ++index < count;
  });
  if (wait) simulation_.run_for(interval * count);
}

void Executor::wait_for(const PodsByNamespace::Watch& watch, std::int64_t count, Duration until) {
  PodsByNamespace& pods = plane_.pods();
  pods.watch(watch);
  std::int64_t most_seen = -1;
  Duration deadline{};
  while (pods.watched_count() < count && simulation_.now() < until) {
    if (pods.watched_count() > most_seen) {
      most_seen = pods.watched_count();
      deadline = simulation_.now() + kPatience;
    }
    if (simulation_.now() >= deadline)
      time_out(watch, count, fmt::format("and no more in {} simulated minutes", kPatience.count()));
    simulation_.step(std::min(deadline, until));
  }
}

void Executor::time_out(const PodsByNamespace::Watch& watch, std::int64_t count, const std::string& ending) {
  std::string message =
      fmt::format("{} of {} pods in {} were {}, {}", plane_.pods().watched_count(), count, watch.ns.view(),
                  watch.stage == PodsByNamespace::Stage::scheduled ? "scheduled" : "attempted", ending);
  for (const engine::PodRecord* pod : plane_.pods().select(watch.ns, watch.selector)) {
    if (pod->node != nullptr) continue;
    message += fmt::format("; {}: {}", pod->pod->name.view(), plane_.diagnose(*pod));
    break;
  }
  throw WorkloadFailure(message);
}

void Executor::beat_at(std::int64_t index) const {
  if (index % 1024 == 1023) heartbeat_();
}

}  // namespace stowage::perf
