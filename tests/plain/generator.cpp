#include "tests/plain/generator.h"

#include <algorithm>

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

using model::TaintEffect;
using testing::TestNode;
using testing::TestPod;
using Text = std::string_view;

constexpr int kApps = 8;
constexpr const char* kGpu = "example.com/gpu";

}  // namespace

Generator::Generator(std::uint64_t seed, int node_count) : random(seed), node_count_(node_count) {
  on_ = {random.percent(50), random.percent(50), random.percent(60), random.percent(50),
         random.percent(50), random.percent(35), random.percent(50), node_count < 100 && random.percent(35)};
  release_ = on_.devices ? model::default_release() : any_release();
  rack_count_ = random.pick({4, node_count});
  for (int i = 0; i < kApps; ++i) apps_.push_back(app(Symbol("app" + std::to_string(i))));
}

Symbol Generator::numbered(const std::string& prefix, int count) {
  return Symbol(prefix + std::to_string(random.between(0, count - 1)));
}

Symbol Generator::node_name() { return numbered("n", node_count_ + node_count_ / 8 + 1); }

Symbol Generator::any_topology() { return random.pick<Symbol>({kHostname, kHostname, kZone, kZone, "rack"}); }

NodeRef Generator::node(const Symbol& name) {
  TestNode node(name.view());
  node.cpu(random.pick<Text>({"2", "3930m", "4", "4", "8"}))
      .memory(random.pick<Text>({"4Gi", "7812345Ki", "16Gi"}));
  node.label("pool", numbered("pool", 3)).label("generation", numbered("", 12));
  if (random.percent(92)) node.zone(random.percent(3) ? Symbol() : numbered("zone", 3));
  if (random.percent(90)) node.label("rack", numbered("rack", rack_count_));
  if (random.percent(4)) node.label(kOldZone, numbered("zone", 4));
  if (random.percent(4)) node.label(kRegion, "far");
  if (random.percent(2)) node.without_label(kHostname);
  if (random.percent(2)) node.label(kHostname, node_name());
  if (sometimes(on_.resources, 20)) node.pods(random.pick<Text>({"2", "4"}));
  if (sometimes(on_.resources, 50)) node.allocatable(kGpu, random.pick<Text>({"0", "1", "4"}));
  if (sometimes(on_.resources, 80)) node.allocatable("ephemeral-storage", "30Gi");
  if (sometimes(on_.resources, 3)) node.memory("0");
  if (sometimes(on_.nodes || on_.spread, 10)) {
    node.taint("dedicated", numbered("team", 2),
               random.pick({TaintEffect::NoSchedule, TaintEffect::NoExecute}));
  }
  if (sometimes(on_.nodes, 25)) node.taint("spot", "", TaintEffect::PreferNoSchedule);
  if (sometimes(on_.nodes, 15)) node.taint("old", "", TaintEffect::PreferNoSchedule);
  if (sometimes(on_.nodes, 5)) node.unschedulable();
  for (const char* image : {"app0:latest", "app1:latest", "host:5000/app:v1"}) {
    if (sometimes(on_.nodes, 30)) node.image(image, std::int64_t{random.between(1, 2500)} << 20);
  }
  if (sometimes(on_.nodes, 10)) node.taint("reliability", numbered("", 10), TaintEffect::NoSchedule);
  if (sometimes(on_.volumes, 30))
    node.allocatable("attachable-volumes-csi-ebs.csi.aws.com", random.pick<Text>({"0", "1", "2"}));
  auto built = std::make_shared<Node>(*node.build());
  built->declared_features = static_cast<model::DeclaredFeatures>(random.between(0, 3));
  return built;
}

NodeRef Generator::edited(const Node& node) {
  auto result = std::make_shared<Node>(node);
  const NodeRef other = this->node(node.name);
  if (random.percent(30)) result->labels = other->labels;
  if (random.percent(30)) result->taints = other->taints;
  if (random.percent(30)) result->allocatable = other->allocatable;
  if (random.percent(30)) result->images = other->images;
  if (random.percent(15)) result->unschedulable = !node.unschedulable;
  return result;
}

std::optional<LabelSelector> Generator::pod_selector(const Symbol& app) {
  switch (random.between(0, 17)) {
    case 16:
    case 17:  // As mismatchLabelKeys makes it, to keep other tenants away.
      return testing::selector_of({testing::exists("app"), testing::not_in("app", {app})});
    case 0:
      return random.percent(30) ? std::nullopt : std::optional(LabelSelector{});
    case 1:
      return testing::selector_of({testing::not_in("tier", {numbered("tier", 3)})});
    case 2:
      return testing::selector_of({testing::exists("canary")});
    case 3:
      return testing::selector_of({testing::in("app", {app, numbered("app", kApps)})});
    case 4:
      return testing::selector_of({testing::in("app", {app}), testing::does_not_exist("canary")});
    case 5:
      return testing::selector_of(
          {random.pick({testing::in(kZone, {numbered("zone", 3)}), testing::not_in(kZone, {"zone0"})})});
    case 6:
      return testing::selector("tier", numbered("tier", 3));
    case 7:
    case 8:
      return testing::selector("app", numbered("app", kApps));
    default:
      return testing::selector("app", app);
  }
}

model::NodeSelectorTerm Generator::node_term() {
  model::NodeSelectorTerm term;
  do {
    term.match_expressions.push_back(
        random.pick({testing::in("pool", {numbered("pool", 3), "pool0"}),
                     testing::not_in(kZone, {numbered("zone", 3)}), testing::exists("rack"),
                     testing::greater_than("generation", "3"), testing::less_than("generation", "9")}));
  } while (random.percent(30));
  return term;
}

testing::TestTerm Generator::pod_term(const Symbol& app) {
  const Symbol key = any_topology();
  testing::TestTerm term(key, pod_selector(app));
  if (random.percent(15)) term.namespaces({any_namespace(), "shop"});
  if (random.percent(25)) {
    term.namespace_selector(random.pick({LabelSelector{}, testing::selector("team", "team0"),
                                         testing::selector_of({testing::not_in("team", {"team1"})})}));
  }
  return term;
}

void Generator::add_requests(TestPod& pod) {
  if (random.percent(90)) pod.cpu(random.pick<Text>({"0", "100m", "500m", "1", "1", "1500m", "2", "3"}));
  if (random.percent(90)) pod.memory(random.pick<Text>({"64Mi", "500M", "1Gi", "3Gi", "5Gi"}));
  if (sometimes(on_.resources, 20)) pod.request(kGpu, random.pick<Text>({"1", "2"}));
  if (sometimes(on_.resources, 15)) pod.request("ephemeral-storage", "12Gi");
  if (sometimes(on_.resources, 15)) pod.sidecar({{"cpu", "250m"}});
  if (sometimes(on_.resources, 15)) pod.init_container({{"cpu", "1"}, {"memory", "2Gi"}});
  if (sometimes(on_.resources && release_.pod_level_resources, 10)) pod.pod_level({{"cpu", "3"}});
  if (sometimes(on_.resources, 10)) pod.overhead({{"memory", "160Mi"}});
}

void Generator::add_node_rules(TestPod& pod) {
  const bool filters = on_.nodes || on_.spread;
  pod.image(random.pick<Symbol>({"app0", "app1:latest", "host:5000/app:v1", "other"}));
  if (sometimes(filters, 25)) pod.tolerate("dedicated", "team0");
  if (sometimes(filters, 15))
    pod.tolerate(random.pick<Symbol>({"", "spot", "node.kubernetes.io/unschedulable"}));
  if (sometimes(filters, 12)) pod.node_selector("pool", numbered("pool", 3));
  while (sometimes(filters, 15)) pod.require_node(node_term());
  while (sometimes(on_.nodes, 30)) pod.prefer_node(7 * serial_++ % 100 + 1, node_term());
  if (sometimes(on_.nodes, 25)) {
    const auto protocol = random.pick({model::Protocol::TCP, model::Protocol::TCP, model::Protocol::UDP});
    pod.host_port(80, protocol, random.pick<Symbol>({"", "192.0.2.1", "192.0.2.2"}));
  }
  model::PodSpec& spec = pod.spec();
  for (model::Container& container : spec.init_containers) {
    if (sometimes(on_.nodes, 30)) container.ports.push_back({80, 80});
  }
  if (sometimes(release_.image_volumes, 20)) spec.volume_images = {"app0"};
  if (sometimes(release_.node_declared_features && on_.nodes, 20))
    spec.needed_features = random.pick({model::kRestartAllContainers, model::kUserNamespacesWithHostNetwork});
  if (sometimes(release_.toleration_comparisons, 50)) {
    using Comparison = model::Toleration::Comparison;
    spec.tolerations.push_back(
        {.key = "reliability", .value = "4", .comparison = random.pick({Comparison::Gt, Comparison::Lt})});
  }
}

void Generator::add_counting_rules(TestPod& pod, const Symbol& app) {
  for (const Symbol& key : {kZone, kHostname, Symbol("rack")}) {
    for (const bool hard : {true, false}) {
      if (!sometimes(on_.spread, hard ? 12 : 18)) continue;
      testing::TestSpread spread(key, pod_selector(app));
      spread.max_skew(random.pick({1, 1, 2, 3}));
      if (!hard) spread.schedule_anyway();
      if (sometimes(hard, 15)) spread.min_domains(random.between(2, 5));
      if (random.percent(20)) spread.ignore_node_affinity();
      if (random.percent(30)) spread.honor_node_taints();
      if (random.percent(15)) spread.match_label_keys({"canary", "absent"});
      pod.spread(spread);
    }
  }
  while (sometimes(on_.affinity, 15)) pod.affinity(pod_term(app));
  while (sometimes(on_.affinity, 20)) pod.anti_affinity(pod_term(app));
  while (sometimes(on_.affinity, 25)) pod.prefer_affinity(7 * serial_++ % 100 + 1, pod_term(app));
  while (sometimes(on_.affinity, 25)) pod.prefer_anti_affinity(7 * serial_++ % 100 + 1, pod_term(app));
}

TestPod Generator::app(const Symbol& name) {
  TestPod pod(name.view());
  pod.ns(any_namespace()).label("app", name).label("tier", numbered("tier", 3));
  if (random.percent(50)) pod.owner(random.pick({Kind::ReplicaSet, Kind::StatefulSet}), name);
  if (on_.priorities)
    pod.priority(random.pick({std::numeric_limits<std::int32_t>::min(), 0, 0, 10, 10, 100}));
  if (sometimes(on_.priorities, 10)) pod.never_preempts();
  if (sometimes(on_.configuration, 30)) pod.scheduler("second");
  add_requests(pod);
  add_node_rules(pod);
  add_counting_rules(pod, name);
  if (sometimes(on_.volumes, 60)) add_volumes(pod);
  if (sometimes(on_.devices, 70)) pod.spec().resource_claims = devices_.entries();
  return pod;
}

TestPod Generator::replica(const TestPod& app) {
  TestPod pod = app;
  pod.name(pod.pod.ns.str() + "-" + std::to_string(++serial_)).uid(pod.pod.name);
  pod.label("instance", pod.pod.name);
  if (random.percent(15)) pod.label("canary", numbered("", 2));
  if (sometimes(on_.resources, 15)) pod.cpu(std::to_string(random.between(1, 3000)) + "m");
  return pod;
}

PodRef Generator::running_pod() {
  TestPod pod = replica(random.pick(apps_));
  pod.on(node_name()).phase(random.percent(4) ? model::PodPhase::Succeeded : model::PodPhase::Running);
  if (on_.priorities && random.percent(60)) pod.priority(random.pick({-5, 0, 5}));
  if (random.percent(80)) pod.started(random.between(1, 20));
  if (random.percent(3)) pod.pod.labels.clear();
  if (random.percent(8)) pod.terminating().pod.status.preempted_by_scheduler = random.percent(70);
  return pod.build();
}

PodRef Generator::edited(const PodState& running) {
  auto pod = std::make_shared<Pod>(*running.pod);
  pod->node_name = running.node;
  pod->status.start_time = random.between(1, 20);
  if (random.percent(40)) model::set(pod->labels, "tier", numbered("tier", 3));
  if (random.percent(20)) pod->terminating = pod->status.preempted_by_scheduler = true;
  if (random.percent(10)) pod->status.phase = model::PodPhase::Failed;
  if (sometimes(release_.container_resize, 30))
    pod->status.containers = {{"main-0", testing::resources({{"cpu", "1700m"}})}};
  return pod;
}

ObjectRef Generator::object() {
  if (sometimes(on_.devices, 50)) {
    const Symbol ns = any_namespace();
    return devices_.object(ns, node_name());
  }
  if (sometimes(on_.volumes, 60)) return storage_object();
  const Pod& app = random.pick(apps_).pod;
  if (sometimes(on_.priorities, 50)) {
    const std::optional<LabelSelector> selector = pod_selector(app.name);
    return testing::budget(numbered("budget", 4), selector, random.pick({0, 0, 1, 3}), app.ns);
  }
  if (sometimes(on_.spread, 35)) {
    return testing::service(numbered("service", 4), {random.pick(app.labels)}, app.ns);
  }
  if (sometimes(on_.spread, 50)) {
    const Kind kind = random.pick({Kind::ReplicaSet, Kind::StatefulSet});
    return testing::controller(kind, app.name, LabelSelector::from_map({random.pick(app.labels)}), app.ns);
  }
  const Symbol name = any_namespace();
  return testing::namespace_with(name, {{"team", numbered("team", 2)}});
}

std::vector<ObjectRef> Generator::cluster() {
  std::vector<ObjectRef> objects = on_.volumes ? storage() : std::vector<ObjectRef>{};
  for (int i = 0; i < node_count_; ++i) objects.push_back(node(Symbol("n" + std::to_string(i))));
  if (on_.devices) {
    for (const ObjectRef& object : devices_.setup({"default", "ml", "shop"})) objects.push_back(object);
    for (int i = 0; i < node_count_; ++i) {
      for (const char* driver : {"gpu", "nic"})
        objects.push_back(devices_.slice(Symbol("n" + std::to_string(i)), driver, 4));
    }
  }
  for (int i = 0; i < 12; ++i) objects.push_back(object());
  const int pods = node_count_ * random.between(on_.priorities ? 2 : 0, node_count_ < 100 ? 4 : 2);
  for (int i = 0; i < pods; ++i) objects.push_back(running_pod());
  return objects;
}

std::vector<ObjectRef> Generator::burst() {
  if (random.percent(10)) apps_[serial_ % kApps] = app(apps_[serial_ % kApps].pod.name);
  std::vector<ObjectRef> objects;
  do {
    const TestPod& app = random.pick(apps_);
    for (int count = random.between(1, 4); count > 0; --count) {
      TestPod pod = replica(app);
      if (random.percent(20)) pod.created(random.between(1, 3));
      if (random.percent(2)) pod.gate("example.com/gate");
      if (random.percent(2)) pod.scheduler("another");
      if (sometimes(on_.priorities, 8)) pod.nominated(node_name());
      if (sometimes(on_.nodes, 8)) {
        pod.affinities().node.required.reset();
        do {
          model::NodeSelectorTerm term = testing::node_named(node_name());
          if (random.percent(15)) term.match_fields.push_back(testing::in("metadata.name", {node_name()}));
          pod.require_node(term);
        } while (random.percent(50));
      }
      add_own_claims(pod, objects);
      objects.push_back(pod.build());
    }
  } while (random.percent(40));
  return objects;
}

std::vector<ObjectRef> Generator::gang() {
  const Symbol name = numbered("gang", 9);
  TestPod app = random.pick(apps_);
  const int size = random.between(1, 5);
  const int minimum = random.between(1, size + 1);
  std::vector<ObjectRef> objects;
  // A name always stands for the same declarer and the same topology key.
  if (name <= Symbol("gang1")) {
    app.label("kueue.x-k8s.io/pod-group-name", name).annotation("kueue.x-k8s.io/pod-group-total-count", "3");
  } else if (name == "gang8") {
    app.label("pod-group.scheduling.sigs.k8s.io/name", name)
        .label("pod-group.scheduling.sigs.k8s.io/min-available", "2");
  } else {
    const bool is_volcano = name >= Symbol("gang4") && name <= Symbol("gang6");
    const bool is_kai = name == "gang7";
    auto group = std::make_shared<model::PodGroup>(is_volcano ? Kind::VolcanoPodGroup
                                                   : is_kai   ? Kind::KaiPodGroup
                                                              : Kind::PodGroup);
    group->ns = app.pod.ns;
    group->name = name;
    group->min_member = minimum;
    if (is_volcano && random.percent(60)) group->roles = {{"role0", random.between(0, 2)}, {"role1", 1}};
    if (random.percent(90)) objects.push_back(group);
    if (is_volcano) app.annotation("scheduling.k8s.io/group-name", name);
    if (is_kai) app.annotation("pod-group-name", name);
    if (!is_volcano && !is_kai) app.label("scheduling.x-k8s.io/pod-group", name);
  }
  // Trying every domain is slow without a cache.
  if (name.view().back() % 2 == 0 && node_count_ < 20) {
    app.scheduler("default-scheduler");  // The other profile may have room for copies without end.
    app.annotation("kueue.x-k8s.io/podset-required-topology", name == "gang2" ? "rack" : kZone);
  }
  for (int i = 0; i < size; ++i) {
    TestPod pod = replica(app);
    pod.annotation("volcano.sh/task-spec", numbered("role", 3));
    add_own_claims(pod, objects);
    objects.push_back(pod.build());
  }
  return objects;
}

}  // namespace stowage::plain
