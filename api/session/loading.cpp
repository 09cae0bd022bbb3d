#include "api/session/loading.h"

#include <algorithm>

#include "api/session/access.h"
#include "api/session/admin_access.h"
#include "api/session/input_limits.h"
#include "controllers/admission/admission.h"
#include "controllers/apply/applying.h"
#include "controllers/kinds/stand_ins.h"

namespace stowage::api {
namespace {

using controllers::Arrival;
using model::Kind;
using NewObject = std::shared_ptr<model::Object>;
using NewPod = std::shared_ptr<model::Pod>;

template <class Visit>
void for_each_object(std::vector<kube::Manifest>& manifests, Visit visit) {
  for_each_entry_in(manifests, [&](const kube::Manifest& /*manifest*/, kube::Manifest::Entry& entry) {
    visit(entry.object);
  });
}

// Takes one call's manifests into a replica. Nothing here refuses them.
class Loader {
 public:
  explicit Loader(ClusterReplica& replica) : replica_(replica), cluster_(replica.cluster()) {}

  void add_state(std::vector<kube::Manifest>& manifests) {
    std::vector<NewPod> pods = add_all_but_pods(manifests);
    const bool may_update = cluster_.pod_count() > 0;
    controllers::PodAdmission admission(cluster_.objects(), replica_.setup().admission);
    std::vector<const model::Pod*> next;
    for (std::size_t i = 0; i < pods.size(); ++i) {
      if (i % engine::Cluster::kPodsFetchedTogether == 0) {
        next.clear();
        for (std::size_t j = i; j < std::min(pods.size(), i + engine::Cluster::kPodsFetchedTogether); ++j)
          next.push_back(pods[j].get());
        cluster_.prefetch_to_put(next);
      }
      NewPod pod = std::move(pods[i]);
      if (controllers::Rejection rejection = admission.admit(*pod, Arrival::state)) {
        batch_.rejected.push_back({std::move(pod), std::move(*rejection)});
      } else if (const engine::PodRecord* old = may_update ? replica_.find_version_of(*pod) : nullptr) {
        replica_.update(*old, pod);
        note_if_waiting(*replica_.find_version_of(*pod));
      } else {
        note_if_waiting(cluster_.pod(cluster_.put_pod(std::move(pod))));
      }
    }
  }

  void apply(Manifests& manifests, const std::vector<const model::Node*>& nodes) {
    const ApplyOptions& options = manifests.options;
    const controllers::FittedStandIns fitted =
        controllers::fit_stand_ins(replica_, manifests.custom, manifests.applied, options);
    std::vector<NewObject> objects;
    for_each_object(manifests.applied, [&](NewObject& object) { objects.push_back(std::move(object)); });
    controllers::Applied applied = controllers::apply_objects(replica_, std::move(objects), nodes, options);

    std::erase_if(batch_.rejected, [&](const RejectedPod& row) {
      return applied.replaced.controls(*row.pod, cluster_.objects());
    });
    std::ranges::move(applied.rejected, std::back_inserter(batch_.rejected));
    batch_.pods.reserve(batch_.pods.size() + applied.waiting.size());
    for (auto& [pod, record] : applied.waiting) batch_.pods.push_back({std::move(pod), record});
    batch_.warnings = std::move(applied.warnings);
    std::ranges::copy(fitted.warnings, std::back_inserter(batch_.warnings));
    if (applied.plan) std::ranges::copy(fitted.rows, std::back_inserter(applied.plan->rows));
    if (applied.plan)
      controllers::check_unread_objects(manifests.unread, cluster_.objects(), applied.plan->rows,
                                        batch_.warnings);
    batch_.plan = std::move(applied.plan);
    batch_.quotas = std::move(applied.quotas);
    batch_.applied_claims = std::move(applied.claims);
  }

  Batch finish(std::vector<std::string> warnings) {
    // A later object may have replaced a pod.
    std::erase_if(batch_.pods, [](const auto& entry) { return entry.record->pod != entry.pod; });
    batch_.warnings.insert(batch_.warnings.begin(), warnings.begin(), warnings.end());
    batch_.replica = replica_.weak_from_this();
    return Access::batch(std::move(batch_));
  }

 private:
  void note_if_waiting(const engine::PodRecord& record) {
    if (record.is_waiting()) batch_.pods.push_back({record.pod, &record});
  }

  void add(const NewObject& object) {
    controllers::admit_object(*object, Arrival::state, cluster_.objects());
    cluster_.put(object);
  }

  // Returns the pods, which it takes out of the manifests.
  std::vector<NewPod> add_all_but_pods(std::vector<kube::Manifest>& manifests) {
    std::vector<NewPod> pods;
    std::vector<NewObject> claims;  // Last, as they get the default StorageClass.
    for_each_object(manifests, [&](NewObject& object) {
      if (object->kind == Kind::PersistentVolumeClaim) {
        claims.push_back(object);
      } else if (object->kind == Kind::Pod) {
        pods.push_back(std::static_pointer_cast<model::Pod>(std::move(object)));
      } else {
        add(object);
      }
    });
    for (const NewObject& claim : claims) add(claim);
    return pods;
  }

  ClusterReplica& replica_;
  engine::Cluster& cluster_;
  Access::BatchData batch_;
};

kube::DecodeOptions decode_options(const Setup& setup, const ApplyOptions& applying, bool applied,
                                   const std::string& default_namespace) {
  kube::DecodeOptions options = {.default_namespace = default_namespace,
                                 .applied = applied,
                                 .keep_json = setup.keeps_manifests || !setup.configuration.extenders.empty(),
                                 .keep_annotations = !setup.custom_plugins.empty(),
                                 .release = setup.configuration.release,
                                 .keep_manifests = setup.keeps_manifests};
  if (applying.controllers) {
    options.keeps_other_kind = [&setup, applied](kube::Value object) {
      return setup.kinds.needs(object, applied) || (applied && controllers::is_unread_object(object));
    };
  }
  return options;
}

}  // namespace

Manifests read_inputs(const Setup& setup, std::span<const Input> inputs, const ApplyOptions& applying) {
  return refusing_bad_input([&] {
    Manifests manifests = {.options = applying};
    kube::Reader reader(*setup.workers);
    for (const Input& input : inputs) {
      const bool applied = input.role == Input::Role::apply;
      kube::Manifest manifest = reader.read(
          {.path = input.bytes && input.path.empty() ? "input" : input.path,
           .bytes = input.bytes,
           .recursive = input.recursive,
           .selector = input.selector,
           .decode = decode_options(setup, applying, applied,
                                    input.default_namespace.empty() ? "default" : input.default_namespace)});
      if (applied) {
        for (const kube::Manifest::Entry& entry : manifest.entries) entry.object->applied = true;
      }
      (applied ? manifests.applied : manifests.state).push_back(std::move(manifest));
    }
    manifests.unread = controllers::take_unread_objects(manifests.applied);
    manifests.custom = controllers::translate_custom_resources(
        setup.kinds, decode_options(setup, applying, true, {}), manifests.state, manifests.applied);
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
  refusing_bad_input([&] {
    check_limits(replica.cluster(), manifests, nodes, limits);
    check_admin_access(replica.cluster(), manifests);
  });

  std::size_t pods = 0;
  std::size_t new_nodes = 0;
  for_each_entry(manifests, [&](const kube::Manifest& /*manifest*/, const kube::Manifest::Entry& entry) {
    pods += entry.object->kind == Kind::Pod ? 1 : 0;
    new_nodes += entry.object->kind == Kind::Node ? 1 : 0;
  });
  replica.cluster().expect_pods(pods);

  Loader loader(replica);
  loader.add_state(manifests.state);
  manifests.state.clear();
  if (!manifests.applied.empty()) loader.apply(manifests, nodes);
  // Nodes that come a few at a time are numbered and indexed when they are next needed.
  if (2 * new_nodes > replica.cluster().node_count()) replica.scheduler().catch_up();
  return loader.finish(std::move(manifests.warnings));
}

Batch load(Session& session, std::span<const Input> inputs, const ApplyOptions& applying) {
  Manifests manifests = read_inputs(Access::setup(session), inputs, applying);
  const Call call(session, Intent::change);
  return add_objects(call.replica(), std::move(manifests));
}

Batch with_every_waiting_pod(const Session& session, const Batch& batch) {
  const Call call(session, Intent::question);
  Access::BatchData data = Access::data(batch);
  data.replica = call.replica().weak_from_this();
  data.pods.clear();
  for (const engine::PodId id : call.cluster().waiting_pods()) {
    const engine::PodRecord& record = call.cluster().pod(id);
    data.pods.push_back({record.pod, &record});
  }
  return Access::batch(std::move(data));
}

}  // namespace stowage::api
