#include "perf/scheduler_perf/op_reader.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "kube/input/limits.h"

namespace stowage::perf {
namespace {

using kube::Value;
using model::Kind;
using Syntax = ObjectTemplate::Syntax;

constexpr std::int64_t kMaxPods = kube::Limits{}.pods;
constexpr std::int64_t kMaxNodes = kube::Limits{}.nodes;
constexpr std::int64_t kMaxOps = 1'000'000;
constexpr std::chrono::hours kMaxDuration{24};

constexpr std::string_view kDefaultPod = R"({"metadata": {"generateName": "pod-"}, "spec": {"containers": [
  {"name": "pause", "image": "registry.k8s.io/pause:3.10.1", "ports": [{"containerPort": 80}],
   "resources": {"requests": {"cpu": "100m", "memory": "500Mi"}, "limits": {"cpu": "100m", "memory": "500Mi"}}}]}})";

TemplateRef built_in_template(std::string_view json) {
  return std::make_shared<const ObjectTemplate>(std::string(json), "the default template", Syntax::literal);
}

TemplateRef default_node(std::size_t position) {
  return built_in_template(R"({"metadata": {"generateName": "node-)" + std::to_string(position) +
                           R"(-"}, "status": {"capacity": {"cpu": "4", "memory": "32Gi", "pods": "110"}}})");
}

std::int64_t natural(Value value, std::int64_t most, std::int64_t fallback = 0) {
  const std::int64_t number = value.integer(fallback);
  if (number < 0 || number > most) value.fail(fmt::format("must be from 0 to {}", most));
  return number;
}

Duration read_duration(Value value) {
  absl::Duration duration;
  if (!absl::ParseDuration(std::string(value.string()), &duration) || duration < absl::ZeroDuration() ||
      duration > absl::FromChrono(kMaxDuration)) {
    value.fail("must be a duration such as 10s, of at most 24h");
  }
  return absl::ToChronoNanoseconds(duration);
}

Duration interval_for(Value per_second) {
  const std::int64_t rate = natural(per_second, std::nano::den);
  return rate == 0 ? Duration::zero() : Duration(std::nano::den / rate);
}

Symbol read_name(Value value, const std::string& fallback = {}) {
  const std::string_view name = value.string();
  if (name.empty()) return Symbol(fallback);
  if (!model::is_dns_subdomain(name)) value.fail(kube::quote(name) + " is not a valid name");
  return Symbol(name);
}

std::string read_prefix(Value value) {
  std::string prefix(value.string());
  if (!model::is_dns_subdomain(prefix + "-0")) value.fail(kube::quote(prefix) + " cannot start a name");
  return prefix;
}

std::vector<Symbol> read_symbols(Value list) {
  std::vector<Symbol> symbols;
  for (const Value item : list.items()) symbols.emplace_back(item.string());
  return symbols;
}

Labels read_selector(Value map) {
  Labels labels;
  for (const auto [key, value] : map.members()) model::set(labels, Symbol(key), Symbol(value.string()));
  return labels;
}

op::CreateNodes::AddCsiNode read_allocatable_strategy(Value strategy) {
  // The API server discards `nodeAllocatable`, as upstream patches it outside the status subresource.
  allow_only(strategy, {"nodeAllocatable", "csiNodeAllocatable", "migratedPlugins"});
  op::CreateNodes::AddCsiNode result;
  for (const auto [driver, limit] : strategy["csiNodeAllocatable"].members()) {
    allow_only(limit, {"count"});
    result.drivers.push_back({Symbol(driver)});
    if (limit["count"]) result.drivers.back().allocatable_count = limit["count"].int32();
  }
  for (const Value plugin : strategy["migratedPlugins"].items()) {
    result.migrated_plugins.append(result.migrated_plugins.empty() ? "" : ",").append(plugin.string());
  }
  return result;
}

class OpReader {
 public:
  OpReader(Value test_case, Params& params, TemplateFiles& files, const model::Release& release)
      : case_(test_case), params_(params), files_(files), release_(release) {}

  std::vector<Op> read_all() {
    const Value list = case_.required("workloadTemplate");
    for (const Value value : list.items()) read(value);
    if (collecting_) list.fail("startCollectingMetrics has no stopCollectingMetrics");
    if (!measures_) list.fail("no op collects metrics");
    return std::move(ops_);
  }

 private:
  void read(Value value) {
    const std::string opcode(value.required("opcode").string());
    const auto add = [&](auto action) { ops_.push_back({opcode, std::move(action)}); };
    if (opcode == "createNodes") return add(create_nodes(value));
    if (opcode == "createNamespaces") return add(create_namespaces(value));
    if (opcode == "createPods") return add(create_pods(value));
    if (opcode == "createPodSets") return unroll_pod_sets(value);
    if (opcode == "barrier") return add(barrier(value));
    if (opcode == "deletePods") return add(delete_pods(value));
    if (opcode == "churn") return add(churn(value));
    if (opcode == "createAny") return add(create_any(value));
    if (opcode == "updateAny") return add(update_any(value));
    if (opcode == "startCollectingMetrics") return add(start_collecting(value));
    if (opcode == "stopCollectingMetrics") return add(stop_collecting(value));
    if (opcode == "sleep") return add(sleep(value));
    if (opcode == "createResourceDriver") return add(create_resource_driver(value));
    if (opcode == "createResourceClaims") return add(create_resource_claims(value));
    if (opcode == "allocResourceClaims") return add(alloc_resource_claims(value));
    value["opcode"].fail("unknown opcode " + kube::quote(opcode));
  }

  op::CreateNodes create_nodes(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "nodeTemplatePath", "labelNodePrepareStrategy",
                       "uniqueNodeLabelStrategy", "nodeAllocatableStrategy"});
    op::CreateNodes result{.count = count(value)};
    const Value path = value["nodeTemplatePath"];
    result.node =
        path ? load(path, Syntax::go_template, result.count, Kind::Node) : default_node(ops_.size());
    nodes_ += result.count;
    if (nodes_ > kMaxNodes) value.fail("the workload has more than 1,000,000 nodes");

    const auto choose = [&](auto strategy) {
      if (result.strategy.index() != 0) value.fail("an op takes one node strategy");
      result.strategy = std::move(strategy);
    };
    if (const Value strategy = value["labelNodePrepareStrategy"]) {
      allow_only(strategy, {"labelKey", "labelValues"});
      if (strategy["labelValues"].size() == 0) strategy.fail("labelValues must not be empty");
      choose(op::CreateNodes::RotateLabel{Symbol(strategy.required("labelKey").string()),
                                          read_symbols(strategy["labelValues"])});
    }
    if (const Value strategy = value["uniqueNodeLabelStrategy"]) {
      allow_only(strategy, {"labelKey"});
      choose(op::CreateNodes::UniqueLabel{Symbol(strategy.required("labelKey").string())});
    }
    if (const Value strategy = value["nodeAllocatableStrategy"]) choose(read_allocatable_strategy(strategy));
    return result;
  }

  op::CreateNamespaces create_namespaces(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "prefix", "namespaceTemplatePath"});
    const Value path = value["namespaceTemplatePath"];
    return {
        read_prefix(value.required("prefix")), count(value),
        path ? load(path, Syntax::literal, 1, Kind::Namespace) : built_in_template(R"({"metadata": {}})")};
  }

  op::CreatePods create_pods(Value value) {
    op::CreatePods result = pod_op(value);
    count_pods(value, result.count);
    return result;
  }

  op::CreatePods pod_op(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "namespace", "podTemplatePath",
                       "persistentVolumeTemplatePath", "persistentVolumeClaimTemplatePath", "collectMetrics",
                       "skipWaitToCompletion", "steadyState", "duration", "durationParam"});
    op::CreatePods result{.count = count(value),
                          .ns = namespace_of(value),
                          .collect_metrics = value["collectMetrics"].boolean(),
                          .wait = !value["skipWaitToCompletion"].boolean()};
    const Value path = value["podTemplatePath"] ? value["podTemplatePath"] : case_["defaultPodTemplatePath"];
    result.pod =
        path ? load(path, Syntax::go_template, result.count, Kind::Pod) : built_in_template(kDefaultPod);
    if (const Value claim = value["persistentVolumeClaimTemplatePath"]) {
      result.claim = load(claim, Syntax::literal, 1, Kind::PersistentVolumeClaim);
    }
    if (const Value volume = value["persistentVolumeTemplatePath"]) {
      if (!result.claim) volume.fail("needs persistentVolumeClaimTemplatePath too");
      result.volume = load(volume, Syntax::literal, 1, Kind::PersistentVolume);
    }
    const Value duration = params_.resolve(value, "duration");
    if (value["steadyState"].boolean()) {
      if (!duration) value.fail("steadyState needs a duration");
      result.steady_state = read_duration(duration);
    }
    if (!result.wait && (result.collect_metrics || result.steady_state)) {
      value.fail("skipWaitToCompletion goes with neither collectMetrics nor steadyState");
    }
    if (result.collect_metrics) begin_measurement(value);
    return result;
  }

  void unroll_pod_sets(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "namespacePrefix", "createPodsOp"});
    const std::string prefix = read_prefix(value.required("namespacePrefix"));
    const std::int64_t sets = count(value);
    op::CreatePods set = pod_op(value.required("createPodsOp"));
    count_pods(value, sets * set.count);
    if (std::ssize(ops_) + sets > kMaxOps) value.fail("the workload has more than 1,000,000 ops");
    for (std::int64_t index = 0; index < sets; ++index) {
      set.ns = Symbol(fmt::format("{}-{}", prefix, index));
      ops_.push_back({"createPods", set});
    }
  }

  static op::Barrier barrier(Value value) {
    allow_only(value, {"opcode", "namespaces", "labelSelector", "stageRequirement"});
    const std::string_view stage = value["stageRequirement"].string("Scheduled");
    if (stage != "Scheduled" && stage != "Attempted")
      value["stageRequirement"].fail("must be Scheduled or Attempted");
    return {read_symbols(value["namespaces"]), read_selector(value["labelSelector"]), stage == "Attempted"};
  }

  static op::DeletePods delete_pods(Value value) {
    allow_only(value,
               {"opcode", "namespace", "labelSelector", "deletePodsPerSecond", "skipWaitToCompletion"});
    return {read_name(value.required("namespace")), read_selector(value["labelSelector"]),
            interval_for(value["deletePodsPerSecond"]), !value["skipWaitToCompletion"].boolean()};
  }

  op::Churn churn(Value value) {
    allow_only(value, {"opcode", "mode", "templatePaths", "number", "intervalMilliseconds", "namespace"});
    const std::string_view mode = value["mode"].string("create");
    if (mode != "create" && mode != "recreate") value["mode"].fail("must be create or recreate");
    const std::int64_t milliseconds =
        natural(value["intervalMilliseconds"], std::chrono::milliseconds(kMaxDuration).count());
    op::Churn result{.recreate = mode == "recreate",
                     .number = natural(value["number"], kMaxPods),
                     .interval = std::chrono::milliseconds(milliseconds == 0 ? 500 : milliseconds),
                     .ns = namespace_of(value)};
    if (result.recreate && result.number == 0) value.fail("the mode recreate needs a number above 0");
    for (const Value path : value["templatePaths"].items())
      result.sources.push_back(load(path, Syntax::literal, 1));
    if (result.sources.empty()) value.fail("templatePaths must not be empty");
    return result;
  }

  op::CreateAny create_any(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "namespace", "templatePath"});
    const std::int64_t objects = count(value, 1);
    return {objects, read_name(value["namespace"]),
            load(value.required("templatePath"), Syntax::go_template, objects)};
  }

  op::UpdateAny update_any(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "namespace", "templatePath", "updatePerSecond",
                       "subresources"});
    op::UpdateAny result{.count = count(value, 1),
                         .ns = read_name(value["namespace"]),
                         .interval = interval_for(value["updatePerSecond"])};
    for (const Value subresource : value["subresources"].items()) {
      if (subresource.string() != "resize") subresource.fail("the only subresource is resize");
      result.resize = true;
    }
    result.source = load(value.required("templatePath"), Syntax::go_template, result.count,
                         result.resize ? std::optional(Kind::Pod) : std::nullopt);
    return result;
  }

  op::StartCollectingMetrics start_collecting(Value value) {
    allow_only(value, {"opcode", "name", "namespaces", "labelSelector"});
    if (value["namespaces"].size() == 0) value.fail("namespaces must not be empty");
    begin_measurement(value);
    collecting_ = true;
    return {std::string(value["name"].string()), read_symbols(value["namespaces"]),
            read_selector(value["labelSelector"])};
  }

  op::StopCollectingMetrics stop_collecting(Value value) {
    allow_only(value, {"opcode"});
    if (!std::exchange(collecting_, false)) value.fail("no startCollectingMetrics comes before it");
    return {};
  }

  op::Sleep sleep(Value value) {
    allow_only(value, {"opcode", "duration", "durationParam"});
    return {read_duration(params_.resolve(value, "duration"))};
  }

  op::CreateResourceDriver create_resource_driver(Value value) {
    constexpr std::int64_t kMostDevicesInSlice = 128;
    allow_only(value, {"opcode", "driverName", "nodes", "maxClaimsPerNode", "maxClaimsPerNodeParam"});
    return {read_name(value.required("driverName")), std::string(value.required("nodes").string()),
            natural(params_.resolve(value, "maxClaimsPerNode"), kMostDevicesInSlice)};
  }

  op::CreateAny create_resource_claims(Value value) {
    allow_only(value, {"opcode", "count", "countParam", "namespace", "templatePath"});
    const std::int64_t claims = count(value);
    return {claims, read_name(value.required("namespace")),
            load(value.required("templatePath"), Syntax::literal, claims, Kind::ResourceClaim)};
  }

  static op::AllocResourceClaims alloc_resource_claims(Value value) {
    allow_only(value, {"opcode", "namespace"});
    return {read_name(value.required("namespace"))};
  }

  std::int64_t count(Value value, std::int64_t fallback = 0) {
    return natural(params_.resolve(value, "count"), kMaxPods, fallback);
  }
  void count_pods(Value value, std::int64_t pods) {
    pods_ += pods;
    if (pods_ > kMaxPods) value.fail("the workload has more than 10,000,000 pods");
  }
  Symbol namespace_of(Value value) const {
    return read_name(value["namespace"], fmt::format("namespace-{}", ops_.size()));
  }
  void begin_measurement(Value value) {
    if (collecting_) value.fail("metrics are already being collected");
    measures_ = true;
  }
  TemplateRef load(Value path, Syntax syntax, std::int64_t objects, std::optional<Kind> kind = {}) {
    TemplateRef source = files_.load(path, syntax);
    if (objects > 0) Drafter(source, objects, kind, release_).make(0);
    return source;
  }

  Value case_;
  Params& params_;
  TemplateFiles& files_;
  const model::Release& release_;
  std::vector<Op> ops_;
  std::int64_t nodes_ = 0;
  std::int64_t pods_ = 0;
  bool collecting_ = false;
  bool measures_ = false;
};

}  // namespace

std::vector<Op> read_ops(Value test_case, Params& params, TemplateFiles& files,
                         const model::Release& release) {
  return OpReader(test_case, params, files, release).read_all();
}

}  // namespace stowage::perf
