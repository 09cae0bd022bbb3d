#include "controllers/kinds/takeover.h"

#include <algorithm>
#include <map>

#include "controllers/apply/updates.h"
#include "controllers/workloads/ownership.h"
#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

bool containers_match(const std::vector<model::Container>& wanted,
                      const std::vector<model::Container>& running) {
  return std::ranges::all_of(wanted, [&](const model::Container& container) {
    const auto namesake = std::ranges::find(running, container.name, &model::Container::name);
    if (namesake == running.end() || (!container.image.empty() && container.image != namesake->image))
      return false;
    const auto is_met = [&](const model::Resource& request) {
      return std::ranges::count(namesake->resources.requests, request) > 0;
    };
    const auto is_met_or_requested = [&](const model::Resource& limit) {
      return find(container.resources.requests, limit.name) != nullptr || is_met(limit);
    };
    return std::ranges::all_of(container.resources.requests, is_met) &&
           std::ranges::all_of(container.resources.limits, is_met_or_requested);
  });
}

// Operators add labels of their own to the terms between pods, so only their topologies are compared.
bool rules_match(const model::PodSpec& wanted, const model::PodSpec& running) {
  const model::Affinity none;
  const model::Affinity& next = wanted.affinity ? *wanted.affinity : none;
  const model::Affinity& now = running.affinity ? *running.affinity : none;
  const auto has_topologies = [](const auto& terms, const auto& others) {
    return std::ranges::all_of(terms, [&](const auto& term) {
      return std::ranges::any_of(others,
                                 [&](const auto& other) { return other.topology_key == term.topology_key; });
    });
  };
  return model::contains_all(running.node_selector, wanted.node_selector) &&
         (!next.node.required || next.node.required == now.node.required) &&
         has_topologies(next.pod.required, now.pod.required) &&
         has_topologies(next.pod_anti.required, now.pod_anti.required) &&
         has_topologies(wanted.topology_spread_constraints, running.topology_spread_constraints) &&
         std::ranges::all_of(wanted.tolerations, [&](const auto& each) {
           return std::ranges::count(running.tolerations, each) > 0;
         });
}

// The operator fills in much that the table does not, so what the stand-in's template leaves out is not
// compared.
bool looks_like(const model::Workload& stand_in, const model::PodSpec& running) {
  const model::PodSpec& wanted = *stand_in.pod_template.spec;
  return containers_match(wanted.containers, running.containers) &&
         containers_match(wanted.init_containers, running.init_containers) && rules_match(wanted, running) &&
         (wanted.priority_class_name.empty() || wanted.priority_class_name == running.priority_class_name);
}

std::vector<model::Volume> claims_of(const model::Pod& pod) {
  std::vector<model::Volume> claims = pod.spec->volumes;
  std::erase_if(claims, [](const model::Volume& volume) {
    return volume.source.type != model::VolumeSource::Type::PersistentVolumeClaim;
  });
  return claims;
}

void name_resource(model::Workload& workload, const model::OwnerReference& resource) {
  set(workload.pod_template.annotations, kCustomResourceAnnotation,
      model::Symbol(resource.kind.str() + '/' + resource.name.str()));
}

class SetTakeover {
 public:
  SetTakeover(const PodSet& set, const PodRecords& running, const model::Workload* before, bool replaces_all,
              ApiServer& api)
      : stand_in_(set.stand_in),
        on_change_(replaces_all ? OnChange::replace : set.on_change),
        running_(running),
        before_(before),
        replaces_all_(replaces_all),
        api_(api),
        objects_(api.cluster().objects()) {}

  Takeover run() {
    name_resource(*stand_in_, *stand_in_->controller);
    const auto* stored =
        static_cast<const model::Workload*>(objects_.find(stand_in_->kind, stand_in_->ns, stand_in_->name));
    if (stored != nullptr) {
      take_over_workload(*stored);
    } else if (const std::vector<const model::Workload*> replica_sets = holding_replica_sets();
               !replica_sets.empty()) {
      take_over_replica_sets(replica_sets);
    } else {
      take_over_pods();
    }
    return std::move(result_);
  }

 private:
  // For these, a change that placement does not read still needs room for more pods.
  bool needs_whole_template() const {
    return on_change_ == OnChange::alongside || on_change_ == OnChange::unknown ||
           (on_change_ == OnChange::roll_out && stand_in_->kind == model::Kind::Deployment);
  }

  bool is_unchanged(const model::PodSpec& running) {
    if (on_change_ == OnChange::keep || (before_ != nullptr && has_same_template(*stand_in_, *before_)))
      return true;
    if (!looks_like(*stand_in_, running)) return false;
    result_.assumes_change |= needs_whole_template() && before_ == nullptr;
    return !needs_whole_template();
  }

  void follow_change() {
    result_.is_unknown = on_change_ == OnChange::unknown;
    if (on_change_ == OnChange::replace && stand_in_->kind == model::Kind::Deployment) {
      stand_in_->strategy.type = model::UpdateStrategy::Type::Recreate;
    }
  }

  void take_over_workload(const model::Workload& stored) {
    // The operator would make its workload anew to change what is immutable, and a uid asks for that check.
    auto before = std::make_shared<model::Workload>(stored);
    before->uid = {};
    name_resource(*before, *stand_in_->controller);
    for (const model::Label& label : stored.pod_template.labels) {
      if (find(stand_in_->pod_template.labels, label.key) == nullptr)
        stand_in_->pod_template.labels.push_back(label);
    }
    stand_in_->selector = stored.selector;
    if (!stored.claim_templates.empty()) stand_in_->claim_templates = stored.claim_templates;
    if (has_same_template(*stand_in_, stored) || is_unchanged(*stored.pod_template.spec)) {
      stand_in_->digests = stored.digests;
    } else if (on_change_ == OnChange::alongside) {
      return start_alongside();
    } else {
      follow_change();
    }
    api_.cluster().put(std::move(before));
    result_.stand_ins.push_back(stand_in_);
  }

  // Empty unless ReplicaSets of the resource hold every running pod.
  std::vector<const model::Workload*> holding_replica_sets() const {
    std::map<model::Symbol, const model::Workload*> by_name;
    for (const engine::PodRecord* record : running_) {
      const std::optional<WorkloadName> owner = direct_workload(*record->pod);
      const model::Object* set = owner ? objects_.find(owner->kind, owner->ns, owner->name) : nullptr;
      if (stand_in_->kind != model::Kind::Deployment || set == nullptr ||
          set->kind != model::Kind::ReplicaSet || !set->controller ||
          !is_same_resource(*set->controller, *stand_in_->controller)) {
        return {};
      }
      by_name[set->name] = static_cast<const model::Workload*>(set);
    }
    std::vector<const model::Workload*> sets;
    sets.reserve(by_name.size());
    for (const auto& [name, set] : by_name) sets.push_back(set);
    std::ranges::stable_sort(sets, {}, &model::Workload::created);
    return sets;
  }

  // Makes the cluster look as if the stand-in had made these ReplicaSets. They are oldest first.
  void take_over_replica_sets(const std::vector<const model::Workload*>& replica_sets) {
    const model::Workload& newest = *replica_sets.back();
    const bool is_same = has_same_template(*stand_in_, newest) ||
                         (before_ != nullptr && has_same_template(*stand_in_, *before_));
    if (!stand_in_->replicas) stand_in_->replicas = newest.replicas;
    if (is_same) stand_in_->digests = newest.digests;
    if (!is_same && on_change_ == OnChange::alongside) return start_alongside();
    if (!is_same) follow_change();

    auto before = std::make_shared<model::Workload>(*stand_in_);
    before->applied = false;
    before->pod_template = newest.pod_template;
    before->digests = newest.digests;
    before->replicas = newest.replicas;
    name_resource(*before, *stand_in_->controller);
    for (const model::Workload* set : replica_sets) {
      auto adopted = std::make_shared<model::Workload>(*set);
      adopted->controller = controller_reference(*stand_in_);
      name_resource(*adopted, *stand_in_->controller);
      api_.cluster().put(std::move(adopted));
    }
    api_.cluster().put(std::move(before));
    result_.stand_ins.push_back(stand_in_);
  }

  // The old pods are not the stand-in's, so they keep their room.
  void start_alongside() {
    if (objects_.find(stand_in_->kind, stand_in_->ns, stand_in_->name) != nullptr) {
      stand_in_->name = model::Symbol(stand_in_->name.str() + "-next");
    }
    result_.stand_ins.push_back(stand_in_);
  }

  void take_over_pods() {
    std::int64_t missing = stand_in_->replicas.value_or(std::max<std::int32_t>(std::ssize(running_), 1));
    std::int64_t next_ordinal = stand_in_->first_ordinal;
    for (const engine::PodRecord* record : running_) {
      const model::PodRef pod = record->pod;
      const bool is_same = !replaces_all_ && is_unchanged(*pod->spec);
      result_.is_unknown |= !is_same && on_change_ == OnChange::unknown;
      // Without a workload to roll out, making every new pod first is the bound that holds for any strategy.
      if (!is_same && needs_whole_template()) continue;
      const std::string_view name = pod->name.view();
      next_ordinal =
          std::max(next_ordinal, model::parse_integer(name.substr(name.rfind('-') + 1)).value_or(-1) + 1);
      if (is_same && missing > 0 && record->node != nullptr) {
        ++result_.kept;
        --missing;
        continue;
      }
      // A job that has grown by itself, as Spark does with dynamic allocation, is not cut back.
      if (is_same && missing == 0 && stand_in_->kind == model::Kind::Job) continue;
      result_.removes_pods = true;
      api_.delete_pod(*record);
      if (missing > 0 && !stand_in_->claim_templates.empty() && !claims_of(*pod).empty()) {
        result_.stand_ins.push_back(successor_of(*pod));
        --missing;
      }
    }
    if (missing == 0 && !running_.empty()) return;
    stand_in_->replicas = missing;
    if (result_.kept > 0 || !result_.stand_ins.empty()) {
      stand_in_->first_ordinal =
          static_cast<std::int32_t>(std::min<std::int64_t>(next_ordinal, INT32_MAX - missing));
    }
    result_.stand_ins.push_back(stand_in_);
  }

  // Makes one pod of the new template, with the claims of an old pod, whatever the operator named those.
  std::shared_ptr<model::Workload> successor_of(const model::Pod& old) const {
    auto successor = std::make_shared<model::Workload>(*stand_in_);
    successor->name = old.name;
    successor->replicas = 1;
    successor->first_ordinal = 0;
    successor->claim_templates.clear();
    std::vector<model::Volume>& volumes = successor->pod_template.spec.edit().volumes;
    for (const model::Volume& claim : claims_of(old)) {
      if (std::ranges::count(volumes, claim.name, &model::Volume::name) == 0) volumes.push_back(claim);
    }
    return successor;
  }

  const std::shared_ptr<model::Workload>& stand_in_;
  OnChange on_change_;
  const PodRecords& running_;
  const model::Workload* before_;
  bool replaces_all_;
  ApiServer& api_;
  const model::ObjectStore& objects_;
  Takeover result_;
};

}  // namespace

Takeover take_over(const PodSet& set, const PodRecords& running, const model::Workload* before,
                   bool replaces_all, ApiServer& api) {
  return SetTakeover(set, running, before, replaces_all, api).run();
}

bool may_take_over(const model::Workload& stand_in, const model::Object& stored, const PodRecords& running,
                   const model::ObjectStore& objects) {
  if (running.empty()) return stored.controller && is_same_resource(*stored.controller, *stand_in.controller);
  return std::ranges::all_of(running, [&](const engine::PodRecord* record) {
    return top_workload(*record->pod, objects) == name_of_workload(stored);
  });
}

}  // namespace stowage::controllers
