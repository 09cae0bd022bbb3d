#include "perf/benchmarks/shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "model/workload.h"

namespace stowage::perf {
namespace {

using model::Symbol;

// The distributions of <random> differ between standard libraries. The engine's output does not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  std::size_t below(std::size_t bound) { return engine_() % bound; }
  std::int64_t between(std::int64_t low, std::int64_t past) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(past - low)));
  }
  std::int64_t one_of(std::initializer_list<std::int64_t> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937_64 engine_;
};

enum class AppRule : std::uint8_t {
  none,
  service,
  pool,
  spread,
  anti_affinity,
  preferred_affinity,
  preferred_anti_affinity,
};

struct App {
  Symbol name;
  AppRule rule;
  model::ResourceList requests;
};

AppRule rule_for(Shape shape, Dice& dice) {
  switch (shape) {
    case Shape::basic:
    case Shape::distinct:
      return AppRule::none;
    case Shape::deployment:
      return AppRule::service;
    case Shape::spread:
      return AppRule::spread;
    case Shape::anti_affinity:
      return AppRule::anti_affinity;
    case Shape::preferred_affinity:
      return AppRule::preferred_affinity;
    case Shape::production:
      break;
  }
  const std::size_t percent = dice.below(100);
  if (percent < 15) return AppRule::none;
  if (percent < 55) return AppRule::service;
  if (percent < 65) return AppRule::pool;
  if (percent < 80) return AppRule::spread;
  return percent < 90 ? AppRule::anti_affinity : AppRule::preferred_anti_affinity;
}

bool has_service(Shape shape, AppRule rule) {
  if (shape != Shape::production) return rule == AppRule::service;
  return rule != AppRule::none && rule != AppRule::pool;
}

void apply_rule(const App& app, model::PodSpec& spec) {
  const auto replicas = [&] { return model::LabelSelector::from_map({{"app", app.name}}); };
  const auto on_host = [&](std::int32_t weight) {
    return std::vector<model::PodAffinityTerm>{
        {.label_selector = replicas(), .topology_key = kHostLabel, .weight = weight}};
  };
  const auto set_affinity = [&](model::Affinity affinity) {
    spec.affinity = std::make_shared<const model::Affinity>(std::move(affinity));
  };
  switch (app.rule) {
    case AppRule::none:
    case AppRule::service:
      break;
    case AppRule::pool:
      spec.node_selector = {{"pool", "batch"}};
      spec.tolerations.insert(spec.tolerations.begin(), {.key = "batch", .exists = true});
      break;
    case AppRule::spread:
      spec.topology_spread_constraints = {{.topology_key = kZoneLabel, .label_selector = replicas()}};
      break;
    case AppRule::anti_affinity:
      set_affinity({.pod_anti = {.required = on_host(0)}});
      break;
    case AppRule::preferred_affinity:
      set_affinity({.pod = {.preferred = on_host(1)}});
      break;
    case AppRule::preferred_anti_affinity:
      set_affinity({.pod_anti = {.preferred = on_host(100)}});
      break;
  }
}

void add_nodes(Scenario& scenario, const Size& size, Dice& dice) {
  for (std::size_t index = 0; index < size.nodes; ++index) {
    const std::int64_t cpus = dice.one_of({16, 32, 64, 96});
    const bool batch = dice.below(100) < 15;
    auto node =
        make_node(fmt::format("node-{:06}", index), cpu_and_memory(cpus * 1000 - 110, cpus * 3900 * kMiB));
    static const Symbol zone_label = kZoneLabel;
    node->labels.push_back({zone_label, Symbol(fmt::format("zone-{}", index % size.zones))});
    node->labels.push_back({"pool", batch ? "batch" : "general"});
    if (batch) node->taints = {{.key = "batch"}};

    for (int n = 0; n < 2; ++n) {
      const Symbol app(fmt::format("running-{}", dice.below(200)));
      const std::int64_t cpu_milli = dice.between(1, 30) * 100;
      auto pod = make_pod(fmt::format("running-{}-{}", index, n), app,
                          cpu_and_memory(cpu_milli, dice.between(1, 48) * 128 * kMiB));
      pod->node_name = node->name;
      scenario.running.push_back(std::move(pod));
    }
    scenario.nodes.push_back(std::move(node));
  }
}

std::size_t app_count(Shape shape, std::size_t pods) {
  if (shape == Shape::basic || shape == Shape::distinct) return 1;
  return std::max<std::size_t>(1, shape == Shape::production ? pods / 25 : (pods + 1999) / 2000);
}

std::vector<App> add_apps(Scenario& scenario, Shape shape, std::size_t count, Dice& dice) {
  std::vector<App> apps;
  for (std::size_t index = 0; index < count; ++index) {
    const AppRule rule = rule_for(shape, dice);
    const std::int64_t cpu_milli = dice.one_of({100, 250, 500, 1000, 2000});
    apps.push_back({Symbol(fmt::format("app-{}", index)), rule,
                    cpu_and_memory(cpu_milli, dice.one_of({128, 512, 1024, 2048, 4096}) * kMiB)});
    if (!has_service(shape, rule)) continue;
    auto service = std::make_shared<model::Service>();
    service->ns = "default";
    service->name = apps.back().name;
    service->selector = {{"app", service->name}};
    scenario.objects.push_back(std::move(service));
  }
  return apps;
}

}  // namespace

std::string_view name_of(Shape shape) {
  constexpr std::array<std::string_view, kShapes.size()> kNames = {
      "basic", "deployment", "spread", "anti-affinity", "preferred-affinity", "production", "distinct"};
  return kNames[static_cast<std::size_t>(shape)];
}

model::ResourceList cpu_and_memory(std::int64_t cpu_milli, std::int64_t memory_bytes) {
  return {{"cpu", model::Quantity::from_milli(cpu_milli)},
          {"memory", model::Quantity::from_units(memory_bytes)}};
}

std::shared_ptr<model::Node> make_node(std::string_view name, model::ResourceList allocatable) {
  static const Symbol host_label = kHostLabel;
  auto node = std::make_shared<model::Node>();
  node->name = Symbol(name);
  node->labels = {{host_label, node->name}};
  node->allocatable = std::move(allocatable);
  node->allocatable.push_back({"pods", model::Quantity::from_units(110)});
  return node;
}

std::shared_ptr<model::Pod> make_pod(std::string_view name, const Symbol& app, model::ResourceList requests) {
  // Long symbols are copied from here, so that pods share their text as parsed ones do.
  static const model::PodSpec defaults = {
      .containers = {{.name = "main", .image = "registry.example/app:v1"}},
      .tolerations = {{"node.kubernetes.io/not-ready", {}, true, model::TaintEffect::NoExecute},
                      {"node.kubernetes.io/unreachable", {}, true, model::TaintEffect::NoExecute}},
      .scheduler_name = "default-scheduler",
      .priority = 0,
      .preemption_policy = model::PreemptionPolicy::PreemptLowerPriority,
  };
  auto pod = std::make_shared<model::Pod>();
  pod->ns = "default";
  pod->name = Symbol(name);
  pod->labels = {{"app", app}, {"instance", pod->name}};
  model::PodSpec& spec = pod->spec.edit();
  spec = defaults;
  spec.containers.front().resources.requests = std::move(requests);
  return pod;
}

Scenario make_scenario(Shape shape, Size size) {
  Dice dice(size.seed * kShapes.size() + static_cast<std::uint64_t>(shape));
  Scenario scenario;
  add_nodes(scenario, size, dice);
  const std::vector<App> apps = add_apps(scenario, shape, app_count(shape, size.pods), dice);

  for (std::size_t index = 0; index < size.pods; ++index) {
    const App& app =
        apps[shape == Shape::production ? dice.below(apps.size()) : index * apps.size() / size.pods];
    model::ResourceList requests = app.requests;
    if (shape == Shape::distinct) {
      const std::int64_t cpu_milli = dice.between(50, 2000);
      requests = cpu_and_memory(cpu_milli, dice.between(128, 4096) * kMiB + static_cast<std::int64_t>(index));
    }
    auto pod = make_pod(fmt::format("pod-{:07}", index), app.name, std::move(requests));
    apply_rule(app, pod->spec.edit());
    scenario.waiting.push_back(std::move(pod));
  }
  return scenario;
}

Scenario make_running_scenario(std::size_t nodes, std::uint64_t seed) {
  Scenario scenario = make_scenario(Shape::production, {.nodes = nodes, .pods = nodes * 20, .seed = seed});
  scenario.running.clear();

  // A node appears once for each 16 CPUs, so larger ones get more pods.
  std::vector<Symbol> general_slots;
  std::vector<Symbol> batch_slots;
  for (const model::NodeRef& node : scenario.nodes) {
    std::vector<Symbol>& slots = node->taints.empty() ? general_slots : batch_slots;
    const std::int64_t shares = (model::find(node->allocatable, "cpu")->milli() + 8'000) / 16'000;
    slots.insert(slots.end(), static_cast<std::size_t>(shares), node->name);
  }
  if (batch_slots.empty()) batch_slots = general_slots;
  if (general_slots.empty()) general_slots = batch_slots;

  Dice dice(seed);
  std::map<Symbol, std::set<Symbol>> hosts_of_app;
  for (const model::PodRef& replica : std::exchange(scenario.waiting, {})) {
    auto pod = std::make_shared<model::Pod>(*replica);
    const Symbol app = *model::find(pod->labels, "app");
    const std::vector<Symbol>& slots = pod->spec->node_selector.empty() ? general_slots : batch_slots;
    for (int tries = 0; tries < 8; ++tries) {
      pod->node_name = slots[dice.below(slots.size())];
      if (hosts_of_app[app].insert(pod->node_name).second) break;
    }
    pod->controller = std::make_shared<const model::OwnerReference>(
        model::OwnerReference{"apps/v1", "ReplicaSet", app, app});
    scenario.running.push_back(std::move(pod));
  }
  return scenario;
}

}  // namespace stowage::perf
