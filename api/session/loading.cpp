#include "api/session/loading.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "api/session/access.h"
#include "api/session/input_limits.h"
#include "controllers/admission/admission.h"
#include "controllers/workloads/expansion.h"
#include "controllers/workloads/ownership.h"

namespace stowage::api {
namespace {

using controllers::Arrival;
using model::Kind;
using NewObject = std::shared_ptr<model::Object>;
using NewPod = std::shared_ptr<model::Pod>;

template <class Visit>
void for_each_object(std::vector<kube::Manifest>& manifests, Visit visit) {
  for (kube::Manifest& manifest : manifests) {
    for (kube::Manifest::Entry& entry : manifest.entries) {
      if (entry.object) visit(entry.object);
    }
  }
}

controllers::WorkloadName workload_name(const model::Object& object) {
  return {object.kind, object.ns, object.name};
}

// Takes one call's manifests into a replica. Nothing here refuses them.
class Loader {
 public:
  explicit Loader(ClusterReplica& replica) : replica_(replica), cluster_(replica.cluster()) {}

  void add_state(std::vector<kube::Manifest>& manifests) {
    add_all_but_pods(manifests, Arrival::state);
    const bool may_update = cluster_.pod_count() > 0;
    controllers::PodAdmission admission(cluster_.objects());
    for_each_object(manifests, [&](NewObject& object) {
      if (object->kind != Kind::Pod) return;
      NewPod pod = std::static_pointer_cast<model::Pod>(std::move(object));
      if (controllers::Rejection rejection = admission.admit(*pod, Arrival::state)) {
        batch_.rejected.push_back({std::move(pod), std::move(*rejection)});
      } else if (const engine::PodRecord* old = may_update ? replica_.find_version_of(*pod) : nullptr) {
        replica_.update(*old, pod);
        note_if_waiting(*replica_.find_version_of(*pod));
      } else {
        note_if_waiting(cluster_.pod(cluster_.put_pod(std::move(pod))));
      }
    });
  }

  void apply(std::vector<kube::Manifest>& manifests, const std::vector<const model::Node*>& nodes) {
    add_all_but_pods(manifests, Arrival::applied);
    controllers::WorkloadSet workloads;
    for_each_object(manifests, [&](const NewObject& object) {
      if (!model::is_workload(object->kind)) return;
      workloads.add(static_cast<const model::Workload&>(*object));
      given_.insert(object.get());
    });

    controllers::QuotaLedger quotas = quotas_in_use();
    const std::set<controllers::WorkloadName> spoken_for = workloads_with_pods(manifests, workloads);
    remove_what_they_control(workloads, quotas);
    std::vector<NewPod> pods = expand(manifests, nodes, spoken_for);
    if (!quotas.empty()) {
      for (const NewPod& pod : pods) remove_namesakes(*pod, quotas);
      batch_.quotas = quotas;
    }
    create(pods, quotas);
  }

  Batch finish(std::vector<std::string> warnings) {
    // A later object may have replaced a pod.
    std::erase_if(batch_.pods, [](const auto& entry) { return entry.record->pod != entry.pod; });
    for (std::string& text : warnings_.texts()) warnings.push_back(std::move(text));
    batch_.warnings = std::move(warnings);
    batch_.replica = replica_.weak_from_this();
    return Access::batch(std::move(batch_));
  }

 private:
  void note_if_waiting(const engine::PodRecord& record) {
    if (record.is_waiting()) batch_.pods.push_back({record.pod, &record});
  }

  void add(const NewObject& object, Arrival arrival) {
    controllers::admit_object(*object, arrival, cluster_.objects());
    cluster_.put(object);
  }

  void add_all_but_pods(std::vector<kube::Manifest>& manifests, Arrival arrival) {
    std::vector<NewObject> claims;  // Last, as they get the default StorageClass.
    for_each_object(manifests, [&](const NewObject& object) {
      if (object->kind == Kind::PersistentVolumeClaim) {
        claims.push_back(object);
      } else if (object->kind != Kind::Pod) {
        add(object, arrival);
      }
    });
    for (const NewObject& claim : claims) {
      if (arrival == Arrival::applied && keeps_its_volume(*claim)) continue;
      add(claim, arrival);
      if (arrival == Arrival::applied) batch_.applied_claims.push_back(claim);
    }
  }

  // Applying a chart again does not unbind its claims.
  bool keeps_its_volume(const model::Object& claim) const {
    const auto* old = cluster_.objects().find<model::PersistentVolumeClaim>(claim.ns, claim.name);
    return old != nullptr && !old->volume_name.empty() &&
           static_cast<const model::PersistentVolumeClaim&>(claim).volume_name.empty();
  }

  void add_unless_present(const NewObject& object) {
    if (cluster_.objects().find(object->kind, object->ns, object->name) != nullptr) return;
    object->applied = true;
    add(object, Arrival::applied);
    if (object->kind == Kind::PersistentVolumeClaim) batch_.applied_claims.push_back(object);
  }

  controllers::QuotaLedger quotas_in_use() const {
    controllers::QuotaLedger quotas(cluster_.objects());
    if (quotas.empty()) return quotas;
    for (const engine::PodRecord* record : cluster_.pods()) {
      if (record->pod->applied) {
        quotas.charge(*record->pod);  // No quota's status has seen it.
      } else {
        quotas.count_existing(*record->pod);
      }
    }
    return quotas;
  }

  // A controller adopts the pods that it finds, so a dump given as -f must not get each pod twice.
  std::set<controllers::WorkloadName> workloads_with_pods(std::vector<kube::Manifest>& manifests,
                                                          const controllers::WorkloadSet& workloads) const {
    std::set<controllers::WorkloadName> names;
    if (workloads.empty()) return names;
    for_each_object(manifests, [&](const NewObject& object) {
      if (object->kind != Kind::Pod || !workloads.controls(*object, cluster_.objects())) return;
      if (const auto top = controllers::top_workload(*object, cluster_.objects())) names.insert(*top);
    });
    return names;
  }

  void remove_what_they_control(const controllers::WorkloadSet& workloads, controllers::QuotaLedger& quotas) {
    if (workloads.empty()) return;
    for (const engine::PodRecord* record : cluster_.pods()) {
      if (workloads.controls(*record->pod, cluster_.objects())) remove(*record, quotas);
    }
    std::erase_if(batch_.rejected,
                  [&](const RejectedPod& row) { return workloads.controls(*row.pod, cluster_.objects()); });
    for (const Kind kind : {Kind::ReplicaSet, Kind::Job}) {
      std::vector<model::ObjectName> old;
      for (const auto& [name, object] : cluster_.objects().all(kind)) {
        if (!given_.contains(object.get()) && workloads.controls(*object, cluster_.objects()))
          old.push_back(name);
      }
      for (const model::ObjectName& name : old) cluster_.remove(kind, name.ns, name.name);
    }
  }

  // The pods of the manifests, with each workload's in its place.
  std::vector<NewPod> expand(std::vector<kube::Manifest>& manifests,
                             const std::vector<const model::Node*>& nodes,
                             const std::set<controllers::WorkloadName>& spoken_for) {
    std::vector<NewPod> pods;
    for_each_object(manifests, [&](NewObject& object) {
      if (object->kind == Kind::Pod) {
        pods.push_back(std::static_pointer_cast<model::Pod>(std::move(object)));
      } else if (model::is_workload(object->kind) && makes_pods(*object, spoken_for)) {
        controllers::Expansion made =
            controllers::expand(static_cast<const model::Workload&>(*object), nodes);
        for (const NewObject& part : made.objects) add_unless_present(part);
        pods.insert(pods.end(), std::move_iterator(made.pods.begin()), std::move_iterator(made.pods.end()));
      }
    });
    return pods;
  }

  bool makes_pods(const model::Object& workload, const std::set<controllers::WorkloadName>& spoken_for) {
    const model::ObjectStore& objects = cluster_.objects();
    if (objects.find(workload.kind, workload.ns, workload.name) != &workload) {
      warn_of_double(workload);
      return false;
    }
    const std::optional<controllers::WorkloadName> top = controllers::top_workload(workload, objects);
    if (spoken_for.contains(top.value_or(workload_name(workload)))) {
      warnings_.add("own pods",
                    kube::describe(workload) + " is applied with pods of its own, so it makes no more");
      return false;
    }
    // A ReplicaSet beside its Deployment stands for the same pods.
    return !top || !given_.contains(objects.find(top->kind, top->ns, top->name));
  }

  void create(std::vector<NewPod>& pods, controllers::QuotaLedger& quotas) {
    std::vector<NewObject> claims;
    {
      controllers::PodAdmission admission(cluster_.objects());
      for (NewPod& pod : pods) {
        pod->applied = true;
        remove_namesakes(*pod, quotas);
        if (controllers::Rejection rejection = admission.admit(*pod, Arrival::applied)) {
          batch_.rejected.push_back({std::move(pod), std::move(*rejection)});
          continue;
        }
        if (controllers::Rejection rejection = quotas.charge(*pod)) {
          batch_.rejected.push_back({std::move(pod), std::move(*rejection), true});
          continue;
        }
        for (auto& claim : controllers::ephemeral_claims(*pod)) claims.push_back(std::move(claim));
        const engine::PodRecord& record = cluster_.pod(cluster_.put_pod(std::move(pod)));
        first_created_ = std::min(first_created_, record.arrival);
        note_if_waiting(record);
      }
    }
    for (const NewObject& claim : claims) add_unless_present(claim);
  }

  void remove_namesakes(const model::Pod& pod, controllers::QuotaLedger& quotas) {
    while (const engine::PodRecord* old = cluster_.find_pod(pod.ns, pod.name)) {
      if (old->arrival >= first_created_) warn_of_double(pod);
      remove(*old, quotas);
    }
  }

  void remove(const engine::PodRecord& record, controllers::QuotaLedger& quotas) {
    quotas.give_back(*record.pod);
    replica_.remove(record);
  }

  void warn_of_double(const model::Object& object) {
    warnings_.add("twice", kube::describe(object) + " is applied more than once; the last one counts");
  }

  ClusterReplica& replica_;
  engine::Cluster& cluster_;
  std::set<const model::Object*> given_;      // The workloads that are being applied.
  std::uint64_t first_created_ = UINT64_MAX;  // The arrival of the first applied pod.
  Access::BatchData batch_;
  kube::Warnings warnings_;
};

}  // namespace

Manifests read_inputs(const Setup& setup, std::span<const Input> inputs) {
  return refusing_bad_input([&] {
    Manifests manifests;
    kube::Reader reader(*setup.workers);
    for (const Input& input : inputs) {
      const bool applied = input.role == Input::Role::apply;
      kube::Manifest manifest = reader.read({.path = input.bytes && input.path.empty() ? "input" : input.path,
                                             .bytes = input.bytes,
                                             .recursive = input.recursive,
                                             .selector = input.selector,
                                             .decode = {.default_namespace = input.default_namespace,
                                                        .applied = applied,
                                                        .keep_json = !setup.configuration.extenders.empty(),
                                                        .keep_annotations = !setup.custom_plugins.empty(),
                                                        .release = setup.configuration.release}});
      if (applied) {
        for (const kube::Manifest::Entry& entry : manifest.entries) entry.object->applied = true;
      }
      (applied ? manifests.applied : manifests.state).push_back(std::move(manifest));
    }
    manifests.warnings = reader.warnings();
    return manifests;
  });
}

Batch add_objects(ClusterReplica& replica, Manifests manifests, const kube::Limits& limits) {
  bool has_daemon_set = false;
  for_each_object(manifests.applied,
                  [&](const NewObject& object) { has_daemon_set |= object->kind == Kind::DaemonSet; });
  std::vector<const model::Node*> nodes;
  if (has_daemon_set) nodes = nodes_after(replica.cluster(), manifests);
  refusing_bad_input([&] { check_limits(replica.cluster(), manifests, nodes, limits); });

  std::size_t pods = 0;
  std::size_t new_nodes = 0;
  for (std::vector<kube::Manifest>* role : {&manifests.state, &manifests.applied}) {
    for_each_object(*role, [&](const NewObject& object) {
      pods += object->kind == Kind::Pod ? 1 : 0;
      new_nodes += object->kind == Kind::Node ? 1 : 0;
    });
  }
  replica.cluster().expect_pods(pods);

  Loader loader(replica);
  loader.add_state(manifests.state);
  manifests.state.clear();
  if (!manifests.applied.empty()) loader.apply(manifests.applied, nodes);
  // Nodes that come a few at a time are numbered and indexed when they are next needed.
  if (2 * new_nodes > replica.cluster().node_count()) replica.scheduler().catch_up();
  return loader.finish(std::move(manifests.warnings));
}

}  // namespace stowage::api
